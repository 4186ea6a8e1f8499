//! An open database.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::ptr;
use std::rc::Rc;

use libsqlite3_sys::*;
use phpr_engine::prelude::{Str, Vm};

use crate::callback::Callback;
use crate::{Statement, c_string};

/// It holds nothing of a request's, so it can stay with a persistent connection.
#[derive(Clone)]
pub struct Failure {
    pub code: i32,
    pub message: Vec<u8>,
}

impl Failure {
    pub fn text(&self) -> Str {
        Str::new(&self.message)
    }
}

/// Set while SQLite runs for a script, and null while it tidies up in a `Drop`, where no PHP code may run.
pub(crate) type LentVm = Rc<Cell<*mut Vm>>;

pub struct Connection {
    pub(crate) raw: *mut sqlite3,
    pub(crate) vm: LentVm,
    /// SQLite holds their addresses.
    pub(crate) callbacks: RefCell<Vec<Rc<Callback>>>,
}

// SAFETY, for each call below: `raw` is open until `Drop`, and C strings outlive the calls that they are lent to.
impl Connection {
    /// `flags` are SQLite's `SQLITE_OPEN_*`.
    pub fn open(path: &[u8], flags: i32) -> Result<Rc<Connection>, Failure> {
        let mut raw = ptr::null_mut();
        // A connection never leaves its thread.
        let flags = flags & !SQLITE_OPEN_FULLMUTEX | SQLITE_OPEN_NOMUTEX;
        let code = unsafe { sqlite3_open_v2(c_string(path).as_ptr(), &mut raw, flags, ptr::null()) };
        if raw.is_null() {
            return Err(Failure { code, message: unsafe { CStr::from_ptr(sqlite3_errstr(code)) }.to_bytes().into() });
        }
        let connection = Connection { raw, vm: Rc::default(), callbacks: RefCell::default() };
        if code != SQLITE_OK {
            return Err(connection.failure());
        }
        // The bundled build enforces foreign keys from the start; SQLite's own default, and so PHP's, is not to.
        unsafe { sqlite3_db_config(raw, SQLITE_DBCONFIG_ENABLE_FKEY, 0 as c_int, ptr::null_mut::<c_int>()) };
        connection.guard_attaching();
        Ok(Rc::new(connection))
    }

    /// Runs something that may call back.
    #[inline]
    pub(crate) fn lending<T>(&self, vm: &mut Vm, action: impl FnOnce() -> T) -> T {
        self.vm.set(vm);
        let outcome = action();
        self.vm.set(ptr::null_mut());
        outcome
    }

    /// The outcome of the last call, which may be success.
    pub fn failure(&self) -> Failure {
        unsafe {
            Failure {
                code: sqlite3_errcode(self.raw),
                message: CStr::from_ptr(sqlite3_errmsg(self.raw)).to_bytes().into(),
            }
        }
    }

    pub(crate) fn checked(&self, code: c_int) -> Result<(), Failure> {
        if code == SQLITE_OK { Ok(()) } else { Err(self.failure()) }
    }

    pub fn extended_code(&self) -> i32 {
        unsafe { sqlite3_extended_errcode(self.raw) }
    }

    pub fn use_extended_codes(&self, enabled: bool) {
        unsafe { sqlite3_extended_result_codes(self.raw, enabled.into()) };
    }

    pub fn set_busy_timeout(&self, milliseconds: i64) {
        unsafe { sqlite3_busy_timeout(self.raw, milliseconds.clamp(0, c_int::MAX.into()) as c_int) };
    }

    /// Keeps SQL from corrupting the file on purpose.
    pub fn be_defensive(&self) {
        unsafe { sqlite3_db_config(self.raw, SQLITE_DBCONFIG_DEFENSIVE, 1 as c_int, ptr::null_mut::<c_int>()) };
    }

    /// The rows that the last statement to change any changed.
    pub fn changes(&self) -> i64 {
        unsafe { sqlite3_changes64(self.raw) }
    }

    pub fn last_row_id(&self) -> i64 {
        unsafe { sqlite3_last_insert_rowid(self.raw) }
    }

    pub fn is_in_transaction(&self) -> bool {
        unsafe { sqlite3_get_autocommit(self.raw) == 0 }
    }

    fn run(&self, sql: &CStr) -> c_int {
        unsafe { sqlite3_exec(self.raw, sql.as_ptr(), None, ptr::null_mut(), ptr::null_mut()) }
    }

    /// Runs every statement in `sql`.
    pub fn execute(&self, vm: &mut Vm, sql: &[u8]) -> Result<(), Failure> {
        self.checked(self.lending(vm, || self.run(&c_string(sql))))
    }

    /// Leaves the connection fit for another request.
    pub fn tidy(&self) {
        self.forget_callbacks();
        if self.is_in_transaction() {
            self.run(c"ROLLBACK");
        }
    }

    /// Compiles the first statement in `sql`.
    pub fn prepare(self: &Rc<Self>, vm: &mut Vm, sql: &[u8]) -> Result<Statement, Failure> {
        let (mut raw, length) = (ptr::null_mut(), c_int::try_from(sql.len()).unwrap_or(c_int::MAX));
        let compile =
            || unsafe { sqlite3_prepare_v2(self.raw, sql.as_ptr().cast(), length, &mut raw, ptr::null_mut()) };
        self.checked(self.lending(vm, compile)).map(|()| Statement::new(self.clone(), raw))
    }

    /// SQL's own `load_extension()` stays off.
    pub fn load_extension(&self, path: &[u8]) -> Result<(), Str> {
        let mut message = ptr::null_mut();
        unsafe {
            let allow = |on: c_int| {
                sqlite3_db_config(self.raw, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, on, ptr::null_mut::<c_int>())
            };
            allow(1);
            let code = sqlite3_load_extension(self.raw, c_string(path).as_ptr(), ptr::null(), &mut message);
            allow(0);
            let text = crate::copied(message).unwrap_or_default();
            sqlite3_free(message.cast());
            if code == SQLITE_OK { Ok(()) } else { Err(text) }
        }
    }

    /// Copies one of this connection's databases over one of another's. The error is SQLite's code.
    pub fn back_up(&self, name: &[u8], target: &Connection, target_name: &[u8]) -> Result<(), i32> {
        unsafe {
            let backup =
                sqlite3_backup_init(target.raw, c_string(target_name).as_ptr(), self.raw, c_string(name).as_ptr());
            if backup.is_null() {
                return Err(sqlite3_errcode(target.raw));
            }
            match (sqlite3_backup_step(backup, -1), sqlite3_backup_finish(backup)) {
                (SQLITE_DONE, SQLITE_OK) => Ok(()),
                (SQLITE_DONE, code) | (code, _) => Err(code),
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Statements and blobs own the connection, so none is left to keep it open.
        unsafe { sqlite3_close(self.raw) };
    }
}
