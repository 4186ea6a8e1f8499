//! The `PDO` class.

use phpr_engine::builtin::{ConstantValue, Deprecation};
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::attributes::{self, StatementClass};
use crate::connect::{self, Credentials};
use crate::database::{Database, TransactionMode};
use crate::error::{ErrorMode, throw};
use crate::sqlite_class::{self, Sqlite};
use crate::statement::mode::FetchMode;
use crate::statement::{self, Statement};

pub struct Pdo;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    compare: Some(|_, _, _| Ok(None)),
    forward_calls: Some(sqlite_class::driver_methods_of),
    cloneable: false,
    serializable: false,
    ..ObjectHandlers::DEFAULT
};

/// A constant that has moved to the driver's class.
macro_rules! moved {
    ($name:ident) => {
        ConstantValue::Deprecated(
            Sqlite::$name,
            &Deprecation {
                since: Some("8.5"),
                message: Some(concat!("use Pdo\\Sqlite::", stringify!($name), " instead")),
            },
        )
    };
}

fn require_text(vm: &mut Vm, sql: &[u8]) -> Result {
    if sql.is_empty() { Err(vm.argument_error(1, "must not be empty")) } else { Ok(()) }
}

fn end_transaction(vm: &mut Vm, this: &Object, sql: &[u8]) -> Result<bool> {
    let database = Database::of(vm, this)?;
    if database.connection.is_in_transaction() {
        database.execute(vm, sql)
    } else {
        Err(throw(vm, "There is no active transaction"))
    }
}

#[php_class(name = "PDO", handlers = HANDLERS)]
impl Pdo {
    pub const PARAM_NULL: i64 = 0;
    pub const PARAM_BOOL: i64 = 5;
    pub const PARAM_INT: i64 = 1;
    pub const PARAM_STR: i64 = 2;
    pub const PARAM_LOB: i64 = 3;
    pub const PARAM_STMT: i64 = 4;
    pub const PARAM_INPUT_OUTPUT: i64 = 0x8000_0000;
    pub const PARAM_STR_NATL: i64 = 0x4000_0000;
    pub const PARAM_STR_CHAR: i64 = 0x2000_0000;
    pub const PARAM_EVT_ALLOC: i64 = 0;
    pub const PARAM_EVT_FREE: i64 = 1;
    pub const PARAM_EVT_EXEC_PRE: i64 = 2;
    pub const PARAM_EVT_EXEC_POST: i64 = 3;
    pub const PARAM_EVT_FETCH_PRE: i64 = 4;
    pub const PARAM_EVT_FETCH_POST: i64 = 5;
    pub const PARAM_EVT_NORMALIZE: i64 = 6;
    pub const FETCH_DEFAULT: i64 = 0;
    pub const FETCH_LAZY: i64 = 1;
    pub const FETCH_ASSOC: i64 = 2;
    pub const FETCH_NUM: i64 = 3;
    pub const FETCH_BOTH: i64 = 4;
    pub const FETCH_OBJ: i64 = 5;
    pub const FETCH_BOUND: i64 = 6;
    pub const FETCH_COLUMN: i64 = 7;
    pub const FETCH_CLASS: i64 = 8;
    pub const FETCH_INTO: i64 = 9;
    pub const FETCH_FUNC: i64 = 10;
    pub const FETCH_GROUP: i64 = 32;
    pub const FETCH_UNIQUE: i64 = 64;
    pub const FETCH_KEY_PAIR: i64 = 12;
    pub const FETCH_CLASSTYPE: i64 = 128;
    pub const FETCH_SERIALIZE: i64 = 512;
    pub const FETCH_PROPS_LATE: i64 = 256;
    pub const FETCH_NAMED: i64 = 11;
    pub const ATTR_AUTOCOMMIT: i64 = 0;
    pub const ATTR_PREFETCH: i64 = 1;
    pub const ATTR_TIMEOUT: i64 = 2;
    pub const ATTR_ERRMODE: i64 = 3;
    pub const ATTR_SERVER_VERSION: i64 = 4;
    pub const ATTR_CLIENT_VERSION: i64 = 5;
    pub const ATTR_SERVER_INFO: i64 = 6;
    pub const ATTR_CONNECTION_STATUS: i64 = 7;
    pub const ATTR_CASE: i64 = 8;
    pub const ATTR_CURSOR_NAME: i64 = 9;
    pub const ATTR_CURSOR: i64 = 10;
    pub const ATTR_ORACLE_NULLS: i64 = 11;
    pub const ATTR_PERSISTENT: i64 = 12;
    pub const ATTR_STATEMENT_CLASS: i64 = 13;
    pub const ATTR_FETCH_TABLE_NAMES: i64 = 14;
    pub const ATTR_FETCH_CATALOG_NAMES: i64 = 15;
    pub const ATTR_DRIVER_NAME: i64 = 16;
    pub const ATTR_STRINGIFY_FETCHES: i64 = 17;
    pub const ATTR_MAX_COLUMN_LEN: i64 = 18;
    pub const ATTR_EMULATE_PREPARES: i64 = 20;
    pub const ATTR_DEFAULT_FETCH_MODE: i64 = 19;
    pub const ATTR_DEFAULT_STR_PARAM: i64 = 21;
    pub const ERRMODE_SILENT: i64 = 0;
    pub const ERRMODE_WARNING: i64 = 1;
    pub const ERRMODE_EXCEPTION: i64 = 2;
    pub const CASE_NATURAL: i64 = 0;
    pub const CASE_LOWER: i64 = 2;
    pub const CASE_UPPER: i64 = 1;
    pub const NULL_NATURAL: i64 = 0;
    pub const NULL_EMPTY_STRING: i64 = 1;
    pub const NULL_TO_STRING: i64 = 2;
    const ERR_NONE: &str = "00000";
    pub const FETCH_ORI_NEXT: i64 = 0;
    pub const FETCH_ORI_PRIOR: i64 = 1;
    pub const FETCH_ORI_FIRST: i64 = 2;
    pub const FETCH_ORI_LAST: i64 = 3;
    pub const FETCH_ORI_ABS: i64 = 4;
    pub const FETCH_ORI_REL: i64 = 5;
    pub const CURSOR_FWDONLY: i64 = 0;
    pub const CURSOR_SCROLL: i64 = 1;
    const SQLITE_DETERMINISTIC: ConstantValue = moved!(DETERMINISTIC);
    const SQLITE_ATTR_OPEN_FLAGS: ConstantValue = moved!(ATTR_OPEN_FLAGS);
    const SQLITE_OPEN_READONLY: ConstantValue = moved!(OPEN_READONLY);
    const SQLITE_OPEN_READWRITE: ConstantValue = moved!(OPEN_READWRITE);
    const SQLITE_OPEN_CREATE: ConstantValue = moved!(OPEN_CREATE);
    const SQLITE_ATTR_READONLY_STATEMENT: ConstantValue = moved!(ATTR_READONLY_STATEMENT);
    const SQLITE_ATTR_EXTENDED_RESULT_CODES: ConstantValue = moved!(ATTR_EXTENDED_RESULT_CODES);

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        dsn: &Str,
        username: Option<&Str>,
        #[sensitive] password: Option<&Str>,
        options: Option<&Array>,
    ) -> Result {
        let path = connect::resolve(vm, dsn)?;
        connect::connect(vm, this, &path, Credentials { username, password }, options)
    }

    #[php(returns = "static", firm_return)]
    fn connect(
        vm: &mut Vm,
        frame: &Frame,
        dsn: &Str,
        username: Option<&Str>,
        #[sensitive] password: Option<&Str>,
        options: Option<&Array>,
    ) -> Result<Object> {
        let (path, base, driver) =
            (connect::resolve(vm, dsn)?, vm.builtin_class(Pdo::CLASS), vm.builtin_class(Sqlite::CLASS));
        let class = frame.called_class().filter(|&called| called != base).unwrap_or(driver);
        if !class.is_a(driver) {
            return Err(throw(
                vm,
                format_args!(
                    "{class}::connect() cannot be used for connecting to the \"sqlite\" driver, either call \
                     {driver}::connect() or PDO::connect() instead"
                ),
            ));
        }
        let object = vm.instantiate(class)?;
        connect::connect(vm, &object, &path, Credentials { username, password }, options).map(|()| object)
    }

    fn begin_transaction(vm: &mut Vm, this: &Object) -> Result<bool> {
        let database = Database::of(vm, this)?;
        if database.connection.is_in_transaction() {
            return Err(throw(vm, "There is already an active transaction"));
        }
        let sql = match database.transaction_mode.get() {
            TransactionMode::Deferred => "BEGIN DEFERRED",
            TransactionMode::Immediate => "BEGIN IMMEDIATE",
            TransactionMode::Exclusive => "BEGIN EXCLUSIVE",
        };
        database.execute(vm, sql.as_bytes())
    }

    fn commit(vm: &mut Vm, this: &Object) -> Result<bool> {
        end_transaction(vm, this, b"COMMIT")
    }

    fn error_code(vm: &mut Vm, this: &Object) -> Result<Option<&'static str>> {
        Ok(Database::of(vm, this)?.state.get().code())
    }

    fn error_info(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(Database::of(vm, this)?.reporter().info())
    }

    fn exec(vm: &mut Vm, this: &Object, statement: &[u8]) -> Result<OrFalse<i64>> {
        require_text(vm, statement)?;
        let database = Database::afresh(vm, this)?;
        Ok(database.execute(vm, statement)?.then(|| database.connection.changes()))
    }

    fn get_attribute(vm: &mut Vm, this: &Object, attribute: i64) -> Result<Value> {
        let database = Database::afresh(vm, this)?;
        attributes::get(vm, this, &database, attribute)
    }

    fn get_available_drivers() -> Array {
        crate::pdo_drivers()
    }

    fn in_transaction(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Database::of(vm, this)?.connection.is_in_transaction())
    }

    fn last_insert_id(vm: &mut Vm, this: &Object, _name: Option<&Str>) -> Result<OrFalse<Str>> {
        Ok(Some(ops::int_to_str(Database::afresh(vm, this)?.connection.last_row_id())))
    }

    #[php(returns = "PDOStatement|false")]
    fn prepare(vm: &mut Vm, this: &Object, query: &Str, #[default([])] options: &Array) -> Result<OrFalse<Object>> {
        let database = Database::afresh(vm, this)?;
        require_text(vm, query)?;
        let class = match options.get(Pdo::ATTR_STATEMENT_CLASS) {
            Some(chosen) => StatementClass::parse(vm, &chosen.copied(), None)?,
            None => StatementClass::default_of(vm, this),
        };
        // SQLite's cursors only go forward.
        if options.get(Pdo::ATTR_CURSOR).is_some_and(|cursor| vm.to_int(cursor) != Pdo::CURSOR_FWDONLY) {
            return Ok(None);
        }
        let Some(object) = statement::prepare(vm, this, database, &class, query)? else { return Ok(None) };
        statement::construct(vm, object, &class).map(Some)
    }

    #[php(returns = "PDOStatement|false")]
    fn query(
        vm: &mut Vm,
        this: &Object,
        query: &Str,
        fetch_mode: Option<i64>,
        fetch_mode_args: &[Value],
    ) -> Result<OrFalse<Object>> {
        let (database, class) = (Database::afresh(vm, this)?, StatementClass::default_of(vm, this));
        require_text(vm, query)?;
        let Some(object) = statement::prepare(vm, this, database.clone(), &class, query)? else { return Ok(None) };
        let statement = Statement::afresh(vm, &object)?;
        if let Some(mode) = fetch_mode {
            statement.mode.replace(FetchMode::for_statement(vm, &statement, mode, 2, fetch_mode_args)?);
        }
        let outcome = statement.execute(vm);
        if !matches!(outcome, Ok(true)) {
            database.state.set(statement.state.get());
        }
        outcome?.then(|| statement::construct(vm, object, &class)).transpose()
    }

    fn quote(
        vm: &mut Vm,
        this: &Object,
        string: &[u8],
        #[default(Pdo::PARAM_STR)]
        #[constant("PDO::PARAM_STR")]
        _type: i64,
    ) -> Result<OrFalse<Str>> {
        const REFUSAL: &str = "SQLite PDO::quote does not support null bytes";
        match Database::afresh(vm, this)?.error_mode.get() {
            _ if !string.contains(&0) => return Ok(Some(Str::concat(&[b"'", &phpr_sqlite::escaped(string), b"'"]))),
            ErrorMode::Exception => return Err(throw(vm, REFUSAL)),
            ErrorMode::Warning => vm.function_warning(REFUSAL),
            ErrorMode::Silent => {}
        }
        Ok(None)
    }

    fn roll_back(vm: &mut Vm, this: &Object) -> Result<bool> {
        end_transaction(vm, this, b"ROLLBACK")
    }

    fn set_attribute(vm: &mut Vm, this: &Object, attribute: i64, value: &Value) -> Result<bool> {
        let database = Database::afresh(vm, this)?;
        attributes::set(vm, this, &database, attribute, value, 2)
    }
}
