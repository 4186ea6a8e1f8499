//! A statement's life: preparing it, running it and moving through its rows.

mod binding;
pub mod class;
pub mod columns;
mod fetch;
mod iterator;
pub mod mode;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use binding::Bindings;
use columns::Columns;
use mode::FetchMode;
use phpr_engine::prelude::*;
use phpr_sqlite::Step;

use crate::attributes::StatementClass;
use crate::database::Database;
use crate::error::{Reporter, SqlState};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cursor {
    NeverRun,
    /// Running the statement has reached its first row, which has not been fetched.
    BeforeFirstRow,
    OnRow,
    Finished,
}

pub struct Statement {
    compiled: phpr_sqlite::Statement,
    pub database: Rc<Database>,
    pub sql: Str,
    pub state: Cell<SqlState>,
    cursor: Cell<Cursor>,
    changed_rows: Cell<i64>,
    columns: RefCell<Rc<Columns>>,
    parameters: RefCell<Bindings>,
    bound_columns: RefCell<Bindings>,
    pub mode: RefCell<FetchMode>,
    /// Whether a fetch is running the script's code.
    is_calling_out: Cell<bool>,
    /// The id of its `PDORow`, while that lives.
    pub lazy_row: Cell<Option<u32>>,
    /// Its `PDO` object, which must outlive it.
    owner: Value,
}

/// What a `PDOStatement` holds. One that a script made has no statement, and may be given a query string.
#[derive(Default)]
pub struct Handle {
    statement: Option<Rc<Statement>>,
    query_string: Option<Str>,
}

impl NativeData for Handle {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        let Some(statement) = &self.statement else { return };
        visitor(&statement.owner);
        statement.parameters.borrow().visit(visitor);
        statement.bound_columns.borrow().visit(visitor);
        statement.mode.borrow().visit(visitor);
    }
}

/// An object that has not been constructed yet; `None` for a failure that was not thrown.
pub fn prepare(
    vm: &mut Vm,
    owner: &Object,
    database: Rc<Database>,
    class: &StatementClass,
    sql: &Str,
) -> Result<Option<Object>> {
    if class.class.magic.construct.is_none() && !class.arguments.is_null() {
        return Err(vm.error("User-supplied statement does not accept constructor arguments"));
    }
    let (object, compiled) = (vm.instantiate(class.class)?, database.connection.prepare(vm, sql));
    let Some(compiled) = database.reporter().outcome(vm, compiled)? else { return Ok(None) };
    let statement = Statement {
        compiled,
        mode: RefCell::new(FetchMode::bare(database.fetch_mode.get())),
        database,
        sql: sql.clone(),
        state: Cell::default(),
        cursor: Cell::new(Cursor::NeverRun),
        changed_rows: Cell::new(0),
        columns: RefCell::default(),
        parameters: RefCell::default(),
        bound_columns: RefCell::default(),
        is_calling_out: Cell::new(false),
        lazy_row: Cell::new(None),
        owner: owner.into(),
    };
    object.set_native(Box::new(Handle { statement: Some(Rc::new(statement)), query_string: None }));
    Ok(Some(object))
}

pub fn construct(vm: &mut Vm, object: Object, class: &StatementClass) -> Result<Object> {
    let sql = Statement::of(vm, &object)?.sql.clone();
    vm.write_property(&object, &static_str!("queryString"), sql.into())?;
    call_constructor(vm, &object, &class.arguments).map(|()| object)
}

/// Whatever its visibility. `arguments` is an array, or null.
fn call_constructor(vm: &mut Vm, object: &Object, arguments: &Value) -> Result {
    let Some(constructor) = object.class().magic.construct else { return Ok(()) };
    match arguments.as_array() {
        Some(arguments) => vm.call_with_list(&Callable::new(constructor, object.into()), arguments).map(drop),
        None => vm.call_method(object, constructor, &[]).map(drop),
    }
}

impl Statement {
    #[inline]
    pub fn of(vm: &mut Vm, object: &Object) -> Result<Rc<Statement>> {
        object
            .native::<Handle>()
            .and_then(|handle| handle.statement.clone())
            .ok_or_else(|| crate::uninitialized(vm, object))
    }

    /// As [`Self::of`], for an operation that starts by forgetting the last error.
    #[inline]
    pub fn afresh(vm: &mut Vm, object: &Object) -> Result<Rc<Statement>> {
        Statement::of(vm, object).inspect(|statement| statement.state.set(SqlState::Success))
    }

    fn reporter(&self) -> Reporter<'_> {
        Reporter { database: &self.database, state: &self.state }
    }

    pub fn columns(&self) -> Rc<Columns> {
        self.columns.borrow().clone()
    }

    fn close_cursor(&self, vm: &mut Vm) {
        if matches!(self.cursor.get(), Cursor::BeforeFirstRow | Cursor::OnRow) {
            self.cursor.set(Cursor::Finished);
            self.compiled.reset(vm);
        }
    }

    pub fn execute(&self, vm: &mut Vm) -> Result<bool> {
        self.close_cursor(vm);
        if !self.send_parameters(vm)? || self.compiled.is_empty() {
            return Ok(false);
        }
        let outcome = self.compiled.step(vm);
        if let Ok(step) = outcome {
            self.cursor.set(if step == Step::Row { Cursor::BeforeFirstRow } else { Cursor::Finished });
            if step == Step::Done {
                self.changed_rows.set(self.database.connection.changes());
            }
            if self.compiled.column_count() != self.columns.borrow().names.len() {
                self.columns.replace(Rc::new(Columns::of(&self.compiled, self.database.case.get())));
            }
        }
        Ok(self.reporter().outcome(vm, outcome)?.is_some())
    }

    /// Moves to the next row, and tells whether there is one.
    #[inline]
    fn advance(&self, vm: &mut Vm) -> Result<bool> {
        match self.cursor.get() {
            Cursor::NeverRun | Cursor::Finished => return Ok(false),
            Cursor::BeforeFirstRow => self.cursor.set(Cursor::OnRow),
            Cursor::OnRow => match self.compiled.step(vm) {
                Ok(Step::Row) => vm.check()?,
                outcome => {
                    self.cursor.set(Cursor::Finished);
                    return self.reporter().outcome(vm, outcome).map(|_| false);
                }
            },
        }
        if !self.bound_columns.borrow().is_empty() {
            self.fill_bound_columns(vm)?;
        }
        Ok(true)
    }
}
