//! A compiled statement, its parameters and its current row.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use libsqlite3_sys::*;
use phpr_engine::prelude::{Str, Value, Vm};

use crate::{Connection, Failure, c_string, copied, copied_bytes};

pub enum Parameter {
    Null,
    Int(i64),
    Float(f64),
    Text(Str),
    Blob(Str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Row,
    Done,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StorageClass {
    Int,
    Float,
    Text,
    Blob,
    Null,
}

pub struct Statement {
    /// Null for SQL that holds no statement, and while the statement runs: a callback that reaches it then meets
    /// what SQLite does for no statement, in place of its half-changed state.
    raw: Cell<*mut sqlite3_stmt>,
    /// SQLite reads bound strings in place.
    bound_strings: RefCell<Vec<Str>>,
    connection: Rc<Connection>,
}

// SAFETY, for each call below: `raw` is valid or null, which all these functions accept, as they do any index.
impl Statement {
    pub(crate) fn new(connection: Rc<Connection>, raw: *mut sqlite3_stmt) -> Statement {
        Statement { raw: Cell::new(raw), bound_strings: RefCell::default(), connection }
    }

    pub fn is_empty(&self) -> bool {
        self.raw.get().is_null()
    }

    fn misuse() -> Failure {
        Failure { code: SQLITE_MISUSE, message: b"bad parameter or other API misuse".into() }
    }

    #[inline]
    fn run(&self, vm: &mut Vm, action: unsafe extern "C" fn(*mut sqlite3_stmt) -> c_int) -> c_int {
        let raw = self.raw.replace(ptr::null_mut());
        let code = self.connection.lending(vm, || unsafe { action(raw) });
        if !raw.is_null() {
            self.raw.set(raw);
        }
        code
    }

    /// After anything but a row, the statement is ready to run again.
    #[inline]
    pub fn step(&self, vm: &mut Vm) -> Result<Step, Failure> {
        let outcome = match self.run(vm, sqlite3_step) {
            SQLITE_ROW => return Ok(Step::Row),
            SQLITE_DONE => Ok(Step::Done),
            SQLITE_MISUSE => Err(Self::misuse()),
            _ => Err(self.connection.failure()),
        };
        self.reset(vm);
        outcome
    }

    pub fn reset(&self, vm: &mut Vm) {
        self.run(vm, sqlite3_reset);
    }

    /// As [`Self::reset`], where no PHP code may run.
    pub fn abandon(&self) {
        unsafe { sqlite3_reset(self.raw.get()) };
    }

    /// `position` counts from one.
    pub fn bind(&self, position: i64, parameter: Parameter) -> Result<(), Failure> {
        let (raw, index) = (self.raw.get(), c_int::try_from(position).unwrap_or(0));
        let code = unsafe {
            match &parameter {
                _ if raw.is_null() => return Err(Self::misuse()),
                Parameter::Null => sqlite3_bind_null(raw, index),
                Parameter::Int(number) => sqlite3_bind_int64(raw, index, *number),
                Parameter::Float(number) => sqlite3_bind_double(raw, index, *number),
                Parameter::Text(text) => sqlite3_bind_text64(
                    raw,
                    index,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    SQLITE_STATIC(),
                    SQLITE_UTF8 as u8,
                ),
                Parameter::Blob(bytes) => {
                    sqlite3_bind_blob64(raw, index, bytes.as_ptr().cast(), bytes.len() as u64, SQLITE_STATIC())
                }
            }
        };
        self.connection.checked(code)?;
        if let Parameter::Text(string) | Parameter::Blob(string) = parameter {
            let mut held = self.bound_strings.borrow_mut();
            if held.len() < index as usize {
                held.resize(index as usize, Str::empty());
            }
            held[index as usize - 1] = string;
        }
        Ok(())
    }

    pub fn clear_bindings(&self) {
        unsafe { sqlite3_clear_bindings(self.raw.get()) };
    }

    /// Counted from one; zero if there is no such parameter.
    pub fn position_of(&self, name: &[u8]) -> i64 {
        unsafe { sqlite3_bind_parameter_index(self.raw.get(), c_string(name).as_ptr()) }.into()
    }

    pub fn parameter_count(&self) -> usize {
        unsafe { sqlite3_bind_parameter_count(self.raw.get()) as usize }
    }

    pub fn column_count(&self) -> usize {
        unsafe { sqlite3_column_count(self.raw.get()) as usize }
    }

    /// Zero while there is no row.
    pub fn value_count(&self) -> usize {
        unsafe { sqlite3_data_count(self.raw.get()) as usize }
    }

    pub fn column_name(&self, column: usize) -> Option<Str> {
        unsafe { copied(sqlite3_column_name(self.raw.get(), column.try_into().ok()?)) }
    }

    pub fn declared_type(&self, column: usize) -> Option<Str> {
        unsafe { copied(sqlite3_column_decltype(self.raw.get(), column.try_into().ok()?)) }
    }

    pub fn table_name(&self, column: usize) -> Option<Str> {
        unsafe { copied(sqlite3_column_table_name(self.raw.get(), column.try_into().ok()?)) }
    }

    pub fn storage_class(&self, column: usize) -> StorageClass {
        match unsafe { sqlite3_column_type(self.raw.get(), column as c_int) } {
            SQLITE_INTEGER => StorageClass::Int,
            SQLITE_FLOAT => StorageClass::Float,
            SQLITE_TEXT => StorageClass::Text,
            SQLITE_BLOB => StorageClass::Blob,
            _ => StorageClass::Null,
        }
    }

    /// Null while there is no row.
    #[inline]
    pub fn value(&self, column: usize) -> Value {
        // The value is used on the connection's own thread, before anything else is asked of the statement.
        unsafe { value_of(sqlite3_column_value(self.raw.get(), column as c_int)) }
    }

    pub fn is_read_only(&self) -> bool {
        unsafe { sqlite3_stmt_readonly(self.raw.get()) != 0 }
    }

    pub fn is_busy(&self) -> bool {
        unsafe { sqlite3_stmt_busy(self.raw.get()) != 0 }
    }

    /// 0 for the statement itself, 1 for its program and 2 for its plan.
    pub fn explanation(&self) -> i64 {
        unsafe { sqlite3_stmt_isexplain(self.raw.get()) }.into()
    }

    pub fn set_explanation(&self, mode: i64) -> bool {
        !self.is_empty() && unsafe { sqlite3_stmt_explain(self.raw.get(), mode as c_int) } == SQLITE_OK
    }

    pub fn sql(&self) -> Option<Str> {
        unsafe { copied(sqlite3_sql(self.raw.get())) }
    }

    /// With the bound values in place of the parameters.
    pub fn expanded_sql(&self) -> Option<Str> {
        unsafe {
            let text = sqlite3_expanded_sql(self.raw.get());
            let copy = copied(text);
            sqlite3_free(text.cast());
            copy
        }
    }
}

impl Drop for Statement {
    fn drop(&mut self) {
        unsafe { sqlite3_finalize(self.raw.get()) };
    }
}

/// # Safety
/// `value` must be one of SQLite's, from a connection of this thread.
#[inline]
pub(crate) unsafe fn value_of(value: *mut sqlite3_value) -> Value {
    match sqlite3_value_type(value) {
        SQLITE_INTEGER => Value::int(sqlite3_value_int64(value)),
        SQLITE_FLOAT => Value::float(sqlite3_value_double(value)),
        SQLITE_NULL => Value::NULL,
        SQLITE_TEXT => copied_bytes(sqlite3_value_text(value).cast(), sqlite3_value_bytes(value)).into(),
        _ => copied_bytes(sqlite3_value_blob(value), sqlite3_value_bytes(value)).into(),
    }
}
