//! A connection with its attributes, and what a `PDO` object holds.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use phpr_engine::prelude::*;
use phpr_sqlite::{Connection, Failure};

use crate::attributes::StatementClass;
use crate::error::{ErrorMode, Reporter, SqlState};
use crate::pdo_class::Pdo;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Case {
    #[default]
    Natural = 0,
    Upper = 1,
    Lower = 2,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum TransactionMode {
    #[default]
    Deferred = 0,
    Immediate = 1,
    Exclusive = 2,
}

/// A persistent one outlives requests, so it keeps none of their values but the callbacks, which go with its last
/// object.
pub struct Database {
    pub connection: Rc<Connection>,
    pub is_persistent: bool,
    objects: Cell<usize>,
    pub state: Cell<SqlState>,
    /// Of the connection or any of its statements.
    pub last_failure: RefCell<Option<Failure>>,
    pub error_mode: Cell<ErrorMode>,
    pub case: Cell<Case>,
    /// One of `PDO::NULL_*`; PHP keeps any number.
    pub nulls: Cell<i64>,
    pub stringifies: Cell<bool>,
    /// PHP checks it only when it is used.
    pub fetch_mode: Cell<i64>,
    pub transaction_mode: Cell<TransactionMode>,
}

impl Database {
    pub fn new(connection: Rc<Connection>, is_persistent: bool) -> Database {
        Database {
            connection,
            is_persistent,
            objects: Cell::new(0),
            state: Cell::default(),
            last_failure: RefCell::default(),
            error_mode: Cell::default(),
            case: Cell::default(),
            nulls: Cell::new(Pdo::NULL_NATURAL),
            stringifies: Cell::new(false),
            fetch_mode: Cell::new(Pdo::FETCH_BOTH),
            transaction_mode: Cell::default(),
        }
    }

    pub fn of(vm: &mut Vm, object: &Object) -> Result<Rc<Database>> {
        object.native::<Handle>().map(|handle| handle.database.clone()).ok_or_else(|| crate::uninitialized(vm, object))
    }

    /// As [`Self::of`], for an operation that starts by forgetting the last error.
    pub fn afresh(vm: &mut Vm, object: &Object) -> Result<Rc<Database>> {
        Database::of(vm, object).inspect(|database| database.state.set(SqlState::Success))
    }

    pub fn reporter(&self) -> Reporter<'_> {
        Reporter { database: self, state: &self.state }
    }

    pub fn execute(&self, vm: &mut Vm, sql: &[u8]) -> Result<bool> {
        let outcome = self.connection.execute(vm, sql);
        Ok(self.reporter().outcome(vm, outcome)?.is_some())
    }
}

pub struct Handle {
    database: Rc<Database>,
    pub statement_class: Option<StatementClass>,
}

impl Handle {
    pub fn new(database: Rc<Database>) -> Handle {
        database.objects.update(|count| count + 1);
        Handle { database, statement_class: None }
    }
}

impl NativeData for Handle {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.statement_class.iter().for_each(|class| visitor(&class.arguments));
        if !self.database.is_persistent {
            self.database.connection.visit(visitor);
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.database.objects.update(|count| count - 1);
        if self.database.objects.get() == 0 {
            self.database.connection.tidy();
        }
    }
}
