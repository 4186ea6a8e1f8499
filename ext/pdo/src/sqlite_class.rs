//! `Pdo\Sqlite`, and the older methods that every `PDO` object has once it is connected to SQLite.

use std::rc::Rc;

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;
use phpr_sqlite::{BlobAccess, BlobAddress, Connection, Dialect, Failure};

use crate::database::{Database, Handle};
use crate::error::throw;

static DIALECT: Dialect = Dialect {
    final_row_number: |rows| rows + 1,
    refuse_order: |vm, answer| refuse_answer(vm, "collation", answer),
    refuse_verdict: |vm, answer| refuse_answer(vm, "authorizer", answer),
};

fn refuse_answer(vm: &mut Vm, role: &str, answer: &Value) {
    let subject = format!("{}(): Return value of the {role} callback", vm.running_function());
    match answer.view() {
        View::Int(_) => vm.value_error(format_args!(
            "{subject} must be one of Pdo\\Sqlite::OK, Pdo\\Sqlite::DENY, or Pdo\\Sqlite::IGNORE"
        )),
        _ => vm.type_error(format_args!("{subject} must be of type int, {} returned", ops::value_name(answer))),
    };
}

fn connection(vm: &mut Vm, object: &Object) -> Result<Rc<Connection>> {
    match object.native::<DriverMethods>() {
        Some(methods) => Ok(methods.0.clone()),
        None => Ok(Database::of(vm, object)?.connection.clone()),
    }
}

pub struct Sqlite;

#[php_class(name = "Pdo\\Sqlite", extends = "PDO", firm_returns)]
impl Sqlite {
    pub const DETERMINISTIC: i64 = 2048;
    pub const OPEN_READONLY: i64 = 1;
    pub const OPEN_READWRITE: i64 = 2;
    pub const OPEN_CREATE: i64 = 4;
    pub const ATTR_OPEN_FLAGS: i64 = 1000;
    pub const ATTR_READONLY_STATEMENT: i64 = 1001;
    pub const ATTR_EXTENDED_RESULT_CODES: i64 = 1002;
    pub const ATTR_BUSY_STATEMENT: i64 = 1003;
    pub const ATTR_EXPLAIN_STATEMENT: i64 = 1004;
    pub const ATTR_TRANSACTION_MODE: i64 = 1005;
    const TRANSACTION_MODE_DEFERRED: i64 = 0;
    const TRANSACTION_MODE_IMMEDIATE: i64 = 1;
    const TRANSACTION_MODE_EXCLUSIVE: i64 = 2;
    pub const EXPLAIN_MODE_PREPARED: i64 = 0;
    const EXPLAIN_MODE_EXPLAIN: i64 = 1;
    pub const EXPLAIN_MODE_EXPLAIN_QUERY_PLAN: i64 = 2;
    const OK: i64 = 0;
    const DENY: i64 = 1;
    const IGNORE: i64 = 2;

    fn create_aggregate(
        vm: &mut Vm,
        this: &Object,
        name: &[u8],
        step: Callable,
        finalize: Callable,
        #[default(-1)] num_args: i64,
    ) -> Result<bool> {
        Ok(connection(vm, this)?.create_function(name, num_args, 0, vec![step, finalize], &DIALECT))
    }

    fn create_collation(vm: &mut Vm, this: &Object, name: &[u8], callback: Callable) -> Result<bool> {
        Ok(connection(vm, this)?.create_collation(name, callback, &DIALECT))
    }

    fn create_function(
        vm: &mut Vm,
        this: &Object,
        #[name("function_name")] name: &[u8],
        callback: Callable,
        #[name("num_args")]
        #[default(-1)]
        arity: i64,
        #[default(0)] flags: i64,
    ) -> Result<bool> {
        Ok(connection(vm, this)?.create_function(name, arity, flags, vec![callback], &DIALECT))
    }

    fn load_extension(vm: &mut Vm, this: &Object, name: &Str) -> Result {
        refuse_nul(vm, 1, name)?;
        if name.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        let Some(path) = vm.host.real_path(name) else {
            return Err(throw(vm, format_args!("Unable to load extension \"{name}\"")));
        };
        connection(vm, this)?.load_extension(&path).map_err(|message| throw(vm, message))
    }

    #[php(returns = "")]
    fn open_blob(
        vm: &mut Vm,
        this: &Object,
        table: &[u8],
        column: &[u8],
        rowid: i64,
        #[ty("?string")]
        #[default("main")]
        dbname: &Value,
        #[default(Sqlite::OPEN_READONLY)]
        #[constant("Pdo\\Sqlite::OPEN_READONLY")]
        flags: i64,
    ) -> Result<Value> {
        let address = BlobAddress { database: dbname.as_str().map_or(b"main", |name| name), table, column, row: rowid };
        let opened = connection(vm, this)?.open_blob(vm, address, BlobAccess::from_open_flags(flags), "PDOSQLite");
        let complain = |failure: Failure| vm.warning(format_args!("Unable to open blob: {}", failure.text()));
        Ok(opened.map_err(complain).map_or(Value::FALSE, Value::from))
    }

    fn set_authorizer(vm: &mut Vm, this: &Object, #[required] callback: Option<Callable>) -> Result {
        connection(vm, this).map(|connection| connection.set_authorizer(callback, &DIALECT))
    }
}

/// Receives the calls that `PDO` has no method for. It bears that name for the sake of messages; scripts cannot
/// name it.
struct DriverMethods(Rc<Connection>);

impl NativeData for DriverMethods {}

pub fn driver_methods_of(vm: &mut Vm, object: &Object) -> Option<Object> {
    object.native::<Handle>()?;
    let (connection, methods) = (connection(vm, object).ok()?, vm.builtin_class(DriverMethods::CLASS).allocate(&[]));
    methods.set_native(Box::new(DriverMethods(connection)));
    Some(methods)
}

#[php_class(name = "PDO", final)]
impl DriverMethods {
    #[php(deprecated(since = "8.5", message = "use Pdo\\Sqlite::createFunction() instead"))]
    fn sqlite_create_function(
        vm: &mut Vm,
        this: &Object,
        name: &[u8],
        callback: Callable,
        #[default(-1)] num_args: i64,
        #[default(0)] flags: i64,
    ) -> Result<bool> {
        Sqlite::create_function(vm, this, name, callback, num_args, flags)
    }

    #[php(deprecated(since = "8.5", message = "use Pdo\\Sqlite::createAggregate() instead"))]
    fn sqlite_create_aggregate(
        vm: &mut Vm,
        this: &Object,
        name: &[u8],
        step: Callable,
        finalize: Callable,
        #[default(-1)] num_args: i64,
    ) -> Result<bool> {
        Sqlite::create_aggregate(vm, this, name, step, finalize, num_args)
    }

    #[php(deprecated(since = "8.5", message = "use Pdo\\Sqlite::createCollation() instead"))]
    fn sqlite_create_collation(vm: &mut Vm, this: &Object, name: &[u8], callback: Callable) -> Result<bool> {
        Sqlite::create_collation(vm, this, name, callback)
    }
}
