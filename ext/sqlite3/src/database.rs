//! The `SQLite3` class.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::{Rc, Weak};

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;
use phpr_sqlite::{BlobAccess, BlobAddress, Connection, Dialect, Failure, Step, codes};

use crate::statement::Prepared;
use crate::{
    HANDLERS, SQLITE3_ASSOC, SQLITE3_OPEN_CREATE, SQLITE3_OPEN_READONLY, SQLITE3_OPEN_READWRITE, closed, result,
};

static DIALECT: Dialect = Dialect {
    final_row_number: |_| 0,
    refuse_order: |vm, _| {
        vm.function_warning(
            "An error occurred while invoking the compare callback (invalid return type).  Collation behaviour is \
             undefined.",
        )
    },
    refuse_verdict: |vm, answer| match answer.as_int() {
        Some(verdict) => {
            vm.function_warning(format_args!("The authorizer callback returned an invalid value: {verdict}"))
        }
        None => vm.function_warning("The authorizer callback returned an invalid type: expected int"),
    },
};

#[derive(Default)]
pub struct Database {
    connection: RefCell<Option<Rc<Connection>>>,
    throws: Cell<bool>,
    /// They are closed with it.
    pub statements: RefCell<Vec<Weak<Prepared>>>,
}

pub struct Sqlite3(Rc<Database>);

impl NativeData for Sqlite3 {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.0.connection.borrow().iter().for_each(|connection| connection.visit(visitor));
    }
}

impl Database {
    pub fn of(object: &Object) -> Rc<Database> {
        object.native::<Sqlite3>().map(|handle| handle.0.clone()).unwrap_or_else(|| {
            let database = Rc::<Database>::default();
            object.set_native(Box::new(Sqlite3(database.clone())));
            database
        })
    }

    pub fn connection(&self, vm: &mut Vm) -> Result<Rc<Connection>> {
        self.connection.borrow().clone().ok_or_else(|| closed(vm, "SQLite3"))
    }

    /// By a warning or an exception, as the script chose.
    pub fn complain(&self, vm: &mut Vm, code: i32, message: impl Display) -> Result {
        vm.check()?;
        if self.throws.get() {
            return Err(vm.throw_with("SQLite3Exception", message.to_string().into(), code.into()));
        }
        vm.function_warning(message);
        vm.check()
    }

    /// `None` for a failure that was not thrown, whose message starts with `preface`.
    pub fn outcome<T>(
        &self,
        vm: &mut Vm,
        preface: &str,
        outcome: std::result::Result<T, Failure>,
    ) -> Result<Option<T>> {
        match outcome {
            Ok(value) => vm.check().map(|()| Some(value)),
            Err(failure) => self.complain(vm, failure.code, format_args!("{preface}{}", failure.text())).map(|()| None),
        }
    }
}

fn connection(vm: &mut Vm, this: &Object) -> Result<Rc<Connection>> {
    Database::of(this).connection(vm)
}

const USUAL_FLAGS: i64 = SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE;

#[php_class(name = "SQLite3", handlers = HANDLERS)]
impl Sqlite3 {
    const OK: i64 = 0;
    const DENY: i64 = 1;
    const IGNORE: i64 = 2;
    const CREATE_INDEX: i64 = 1;
    const CREATE_TABLE: i64 = 2;
    const CREATE_TEMP_INDEX: i64 = 3;
    const CREATE_TEMP_TABLE: i64 = 4;
    const CREATE_TEMP_TRIGGER: i64 = 5;
    const CREATE_TEMP_VIEW: i64 = 6;
    const CREATE_TRIGGER: i64 = 7;
    const CREATE_VIEW: i64 = 8;
    const DELETE: i64 = 9;
    const DROP_INDEX: i64 = 10;
    const DROP_TABLE: i64 = 11;
    const DROP_TEMP_INDEX: i64 = 12;
    const DROP_TEMP_TABLE: i64 = 13;
    const DROP_TEMP_TRIGGER: i64 = 14;
    const DROP_TEMP_VIEW: i64 = 15;
    const DROP_TRIGGER: i64 = 16;
    const DROP_VIEW: i64 = 17;
    const INSERT: i64 = 18;
    const PRAGMA: i64 = 19;
    const READ: i64 = 20;
    const SELECT: i64 = 21;
    const TRANSACTION: i64 = 22;
    const UPDATE: i64 = 23;
    const ATTACH: i64 = 24;
    const DETACH: i64 = 25;
    const ALTER_TABLE: i64 = 26;
    const REINDEX: i64 = 27;
    const ANALYZE: i64 = 28;
    const CREATE_VTABLE: i64 = 29;
    const DROP_VTABLE: i64 = 30;
    const FUNCTION: i64 = 31;
    const SAVEPOINT: i64 = 32;
    const COPY: i64 = 0;
    const RECURSIVE: i64 = 33;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        filename: &[u8],
        #[default(USUAL_FLAGS)]
        #[constant("SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE")]
        flags: i64,
        #[default("")] encryption_key: &[u8],
    ) -> Result {
        Sqlite3::open(vm, this, filename, flags, encryption_key)
    }

    fn open(
        vm: &mut Vm,
        this: &Object,
        filename: &[u8],
        #[default(USUAL_FLAGS)]
        #[constant("SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE")]
        flags: i64,
        #[default("")] _encryption_key: &[u8],
    ) -> Result {
        refuse_nul(vm, 1, filename)?;
        let database = Database::of(this);
        if database.connection.borrow().is_some() {
            return Err(vm.throw_new("Exception", "Already initialised DB Object"));
        }
        // This class takes no URIs, which the bundled build would see in any name that starts so.
        let path = if filename.starts_with(b"file:") { [b"./", filename].concat() } else { filename.to_vec() };
        if !matches!(filename, b"" | b":memory:") && !phpr_ext_files::basedir::allows_in_full(vm, &path) {
            let path = std::path::absolute(phpr_ext_files::system::as_path(&path)).unwrap_or_default();
            return Err(vm.throw_new("Exception", format_args!("open_basedir prohibits opening {}", path.display())));
        }
        let opened = Connection::open(&path, flags as i32);
        let connection = opened.map_err(|failure| {
            vm.throw_new("Exception", format_args!("Unable to open database: {}", failure.text()))
        })?;
        if vm.ini_bool("sqlite3.defensive") {
            connection.be_defensive();
        }
        database.connection.replace(Some(connection));
        Ok(())
    }

    fn close(this: &Object) -> bool {
        let database = Database::of(this);
        database.statements.take().iter().filter_map(Weak::upgrade).for_each(|statement| statement.close());
        // An open blob may keep the connection a while longer.
        database.connection.take().inspect(|connection| connection.tidy());
        true
    }

    fn version() -> Array {
        let (text, mut version) = (phpr_sqlite::version(), Array::new());
        version.set_named("versionString", text);
        version.set_named(
            "versionNumber",
            text.split('.').fold(0, |number, part| number * 1000 + ops::str_to_int(part.as_bytes())),
        );
        version
    }

    #[php(name = "lastInsertRowID")]
    fn last_insert_row_id(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(connection(vm, this)?.last_row_id())
    }

    fn last_error_code(this: &Object) -> i64 {
        Database::of(this).connection.borrow().as_ref().map_or(0, |connection| connection.failure().code.into())
    }

    fn last_extended_error_code(this: &Object) -> i64 {
        Database::of(this).connection.borrow().as_ref().map_or(0, |connection| connection.extended_code().into())
    }

    fn last_error_msg(this: &Object) -> Str {
        Database::of(this).connection.borrow().as_ref().map_or(Str::empty(), |connection| connection.failure().text())
    }

    fn changes(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(connection(vm, this)?.changes())
    }

    fn busy_timeout(vm: &mut Vm, this: &Object, milliseconds: i64) -> Result<bool> {
        connection(vm, this)?.set_busy_timeout(milliseconds);
        Ok(true)
    }

    fn load_extension(vm: &mut Vm, this: &Object, name: &[u8]) -> Result<bool> {
        refuse_nul(vm, 1, name)?;
        if name.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        let (connection, directory) = (connection(vm, this)?, vm.ini("sqlite3.extension_dir").unwrap_or_default());
        let folder = Str::concat(&[directory.strip_suffix(b"/").unwrap_or(&directory), b"/"]);
        let path = Str::concat(&[&folder, name]);
        let complaint: Str = match vm.host.real_path(&path) {
            _ if directory.is_empty() => "SQLite Extensions are disabled".into(),
            None => format!("Unable to load extension at '{path}'").into(),
            Some(real) if !real.starts_with(&folder) => {
                "Unable to open extensions outside the defined directory".into()
            }
            Some(real) => match connection.load_extension(&real) {
                Ok(()) => return Ok(true),
                Err(message) => message,
            },
        };
        Database::of(this).complain(vm, 0, complaint).map(|()| false)
    }

    fn backup(
        vm: &mut Vm,
        this: &Object,
        #[ty("SQLite3")] destination: &Object,
        #[default("main")] source_database: &[u8],
        #[default("main")] destination_database: &[u8],
    ) -> Result<bool> {
        refuse_nul(vm, 2, source_database).and_then(|()| refuse_nul(vm, 3, destination_database))?;
        let (source, target) = (connection(vm, this)?, connection(vm, destination)?);
        let Err(code) = source.back_up(source_database, &target, destination_database) else { return Ok(true) };
        let reason = match code {
            codes::SQLITE_BUSY => "source database is busy".into(),
            codes::SQLITE_LOCKED => "source database is locked".into(),
            _ => target.failure().text(),
        };
        Database::of(this).complain(vm, code, format_args!("Backup failed: {reason}")).map(|()| false)
    }

    fn escape_string(string: &[u8]) -> Str {
        phpr_sqlite::escaped(string.split(|&byte| byte == 0).next().unwrap_or_default()).into()
    }

    #[php(returns = "SQLite3Stmt|false")]
    fn prepare(vm: &mut Vm, this: &Object, query: &[u8]) -> Result<OrFalse<Object>> {
        Prepared::create(vm, this, query)
    }

    fn exec(vm: &mut Vm, this: &Object, query: &[u8]) -> Result<bool> {
        let outcome = connection(vm, this)?.execute(vm, query);
        Ok(Database::of(this).outcome(vm, "", outcome)?.is_some())
    }

    #[php(returns = "SQLite3Result|false")]
    fn query(vm: &mut Vm, this: &Object, query: &[u8]) -> Result<OrFalse<Object>> {
        // When nobody looks at the result, PHP runs every statement in the text.
        if !query.is_empty() && vm.result_is_unused() {
            return Sqlite3::exec(vm, this, query).map(|_| None);
        }
        let Some(statement) = Prepared::create(vm, this, query)? else { return Ok(None) };
        result::run(vm, &statement, result::Origin::Query)
    }

    fn query_single(vm: &mut Vm, this: &Object, query: &[u8], #[default(false)] entire_row: bool) -> Result<Value> {
        let (database, connection) = (Database::of(this), connection(vm, this)?);
        if query.is_empty() || vm.result_is_unused() {
            return Sqlite3::exec(vm, this, query).map(|_| Value::FALSE);
        }
        let compiled = connection.prepare(vm, query);
        let Some(compiled) = database.outcome(vm, "Unable to prepare statement: ", compiled)? else {
            return Ok(Value::FALSE);
        };
        let step = compiled.step(vm);
        Ok(match (database.outcome(vm, "Unable to execute statement: ", step)?, entire_row) {
            (Some(Step::Row), true) => result::row_of(&compiled, &result::names_of(&compiled), SQLITE3_ASSOC).into(),
            (Some(Step::Row), false) => compiled.value(0),
            (Some(Step::Done), true) => Array::new().into(),
            (Some(Step::Done), false) => Value::NULL,
            (None, _) => Value::FALSE,
        })
    }

    fn create_function(
        vm: &mut Vm,
        this: &Object,
        name: &[u8],
        callback: Callable,
        #[default(-1)] arg_count: i64,
        #[default(0)] flags: i64,
    ) -> Result<bool> {
        Ok(!name.is_empty() && connection(vm, this)?.create_function(name, arg_count, flags, vec![callback], &DIALECT))
    }

    fn create_aggregate(
        vm: &mut Vm,
        this: &Object,
        name: &[u8],
        step_callback: Callable,
        final_callback: Callable,
        #[default(-1)] arg_count: i64,
    ) -> Result<bool> {
        let callables = vec![step_callback, final_callback];
        Ok(!name.is_empty() && connection(vm, this)?.create_function(name, arg_count, 0, callables, &DIALECT))
    }

    fn create_collation(vm: &mut Vm, this: &Object, name: &[u8], callback: Callable) -> Result<bool> {
        Ok(!name.is_empty() && connection(vm, this)?.create_collation(name, callback, &DIALECT))
    }

    #[php(returns = "")]
    fn open_blob(
        vm: &mut Vm,
        this: &Object,
        table: &[u8],
        column: &[u8],
        rowid: i64,
        #[default("main")] database: &[u8],
        #[default(SQLITE3_OPEN_READONLY)]
        #[constant("SQLITE3_OPEN_READONLY")]
        flags: i64,
    ) -> Result<Value> {
        let address = BlobAddress { database, table, column, row: rowid };
        let opened = connection(vm, this)?.open_blob(vm, address, BlobAccess::from_open_flags(flags), "SQLite3");
        Ok(Database::of(this).outcome(vm, "Unable to open blob: ", opened)?.map_or(Value::FALSE, Value::from))
    }

    fn enable_exceptions(vm: &mut Vm, frame: &Frame, this: &Object, #[default(false)] enable: bool) -> bool {
        if !enable && frame.argc > 0 {
            vm.function_deprecated("Use of warnings for SQLite3 is deprecated");
        }
        Database::of(this).throws.replace(enable)
    }

    fn enable_extended_result_codes(vm: &mut Vm, this: &Object, #[default(true)] enable: bool) -> Result<bool> {
        connection(vm, this)?.use_extended_codes(enable);
        Ok(true)
    }

    fn set_authorizer(vm: &mut Vm, this: &Object, #[required] callback: Option<Callable>) -> Result<bool> {
        connection(vm, this)?.set_authorizer(callback, &DIALECT);
        Ok(true)
    }
}
