//! SQLSTATE codes, and reporting them as the connection's error mode asks.

use std::cell::Cell;

use phpr_engine::prelude::*;
use phpr_sqlite::{Failure, codes};

use crate::database::Database;

pub struct PdoException;

#[php_class(name = "PDOException", extends = "RuntimeException")]
#[property(name = "code", protected, default = 0)]
#[property(name = "errorInfo", ty = "?array", default = null)]
impl PdoException {}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum ErrorMode {
    Silent = 0,
    Warning = 1,
    #[default]
    Exception = 2,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum SqlState {
    /// Nothing has been done yet.
    #[default]
    Unset,
    Success,
    General,
    NotFound,
    Disconnected,
    NotImplemented,
    Truncated,
    Constraint,
    Unsupported,
    ParameterType,
}

impl SqlState {
    pub fn of(failure: &Failure) -> SqlState {
        match failure.code {
            codes::SQLITE_OK => SqlState::Success,
            codes::SQLITE_NOTFOUND => SqlState::NotFound,
            codes::SQLITE_INTERRUPT => SqlState::Disconnected,
            codes::SQLITE_NOLFS => SqlState::NotImplemented,
            codes::SQLITE_TOOBIG => SqlState::Truncated,
            codes::SQLITE_CONSTRAINT => SqlState::Constraint,
            _ => SqlState::General,
        }
    }

    fn code_and_meaning(self) -> (&'static str, &'static str) {
        match self {
            SqlState::Unset => ("", ""),
            SqlState::Success => ("00000", "No error"),
            SqlState::General => ("HY000", "General error"),
            SqlState::NotFound => ("42S02", "Base table or view not found"),
            SqlState::Disconnected => ("01002", "Disconnect error"),
            SqlState::NotImplemented => ("HYC00", "Optional feature not implemented"),
            SqlState::Truncated => ("22001", "String data, right truncated"),
            SqlState::Constraint => ("23000", "Integrity constraint violation"),
            SqlState::Unsupported => ("IM001", "Driver does not support this function"),
            SqlState::ParameterType => ("HY105", "Invalid parameter type"),
        }
    }

    /// As `errorCode` gives it.
    pub fn code(self) -> Option<&'static str> {
        (self != SqlState::Unset).then(|| self.code_and_meaning().0)
    }

    pub fn info(self, failure: Option<&Failure>) -> Array {
        let failure = failure.filter(|_| self != SqlState::Success);
        let (code, message) = (failure.map(|failure| i64::from(failure.code)), failure.map(Failure::text));
        [Value::from(self.code_and_meaning().0), code.into(), message.into()].into_iter().collect()
    }
}

pub fn throw(vm: &mut Vm, message: impl std::fmt::Display) -> Throw {
    vm.throw_new("PDOException", message)
}

fn throw_with_info(vm: &mut Vm, message: Str, code: Value, info: Array) -> Result {
    let exception = vm.new_exception("PDOException", message, 0)?;
    for (name, value) in [(static_str!("code"), code), (static_str!("errorInfo"), info.into())] {
        vm.write_property_in(&exception, &name, value, Some(exception.class()))?;
    }
    Err(vm.throw(exception))
}

/// Whatever the error mode.
pub fn throw_for_opening(vm: &mut Vm, failure: &Failure) -> Throw {
    let (state, code) = (SqlState::of(failure), failure.code);
    let message = format!("SQLSTATE[{}] [{code}] {}", state.code_and_meaning().0, failure.text());
    _ = throw_with_info(vm, message.into(), Value::int(code.into()), state.info(Some(failure)));
    Throw
}

/// Where a connection or a statement keeps its last outcome, and how it tells of a failure.
#[derive(Clone, Copy)]
pub struct Reporter<'a> {
    pub database: &'a Database,
    pub state: &'a Cell<SqlState>,
}

impl Reporter<'_> {
    fn tell(self, vm: &mut Vm, detail: &[u8], info: Array) -> Result {
        vm.check()?;
        let (code, meaning) = self.state.get().code_and_meaning();
        let message = Str::concat(&[format!("SQLSTATE[{code}]: {meaning}: ").as_bytes(), detail]);
        if self.database.error_mode.get() == ErrorMode::Exception {
            return throw_with_info(vm, message, code.into(), info);
        }
        vm.function_warning(message);
        vm.check()
    }

    /// A complaint of PDO's own, which is a warning even in the silent mode.
    #[cold]
    pub fn refuse(self, vm: &mut Vm, state: SqlState, detail: impl AsRef<[u8]>) -> Result {
        self.state.set(state);
        self.tell(vm, detail.as_ref(), [Value::from(state.code_and_meaning().0), Value::int(0)].into_iter().collect())
    }

    #[cold]
    pub fn fail(self, vm: &mut Vm, failure: Failure) -> Result {
        let state = SqlState::of(&failure);
        self.state.set(state);
        if state == SqlState::Success {
            return vm.check();
        }
        let (detail, info) =
            ([format!("{} ", failure.code).as_bytes(), &failure.message].concat(), state.info(Some(&failure)));
        self.database.last_failure.replace(Some(failure));
        if self.database.error_mode.get() == ErrorMode::Silent { vm.check() } else { self.tell(vm, &detail, info) }
    }

    /// `None` for a failure that was not thrown. What a callback threw is passed on, whatever SQLite made of it.
    #[inline]
    pub fn outcome<T>(self, vm: &mut Vm, outcome: std::result::Result<T, Failure>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => vm.check().map(|()| Some(value)),
            Err(failure) => self.fail(vm, failure).map(|()| None),
        }
    }

    pub fn info(self) -> Array {
        self.state.get().info(self.database.last_failure.borrow().as_ref())
    }
}
