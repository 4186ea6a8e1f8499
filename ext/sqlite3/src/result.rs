//! The `SQLite3Result` class.

use std::cell::OnceCell;
use std::rc::Rc;

use phpr_engine::prelude::*;
use phpr_sqlite::{Statement, Step, StorageClass};

use crate::statement::Prepared;
use crate::{
    HANDLERS, SQLITE3_ASSOC, SQLITE3_BLOB, SQLITE3_BOTH, SQLITE3_FLOAT, SQLITE3_INTEGER, SQLITE3_NULL, SQLITE3_NUM,
    SQLITE3_TEXT, closed,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The statement is the result's alone.
    Query,
    Statement,
}

pub struct Sqlite3Result {
    prepared: Rc<Prepared>,
    origin: Origin,
    names: OnceCell<Rc<[Key]>>,
    /// The statement's object.
    owner: Value,
}

impl NativeData for Sqlite3Result {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.owner);
    }
}

/// As in PHP, the statement takes one step to show any failure, and starts again when the first row is fetched.
pub fn run(vm: &mut Vm, statement: &Object, origin: Origin) -> Result<Option<Object>> {
    let (prepared, compiled) = Prepared::of(vm, statement)?;
    let step = compiled.step(vm);
    if step.as_ref().is_ok_and(|&step| step == Step::Row) {
        compiled.reset(vm);
    }
    Ok(prepared.database.outcome(vm, "Unable to execute statement: ", step)?.map(|_| {
        let result = vm.builtin_class(Sqlite3Result::CLASS).allocate(&[]);
        result.set_native(Box::new(Sqlite3Result {
            prepared,
            origin,
            names: OnceCell::new(),
            owner: statement.into(),
        }));
        result
    }))
}

pub fn names_of(compiled: &Statement) -> Rc<[Key]> {
    (0..compiled.column_count())
        .map(|column| Key::normalized(compiled.column_name(column).unwrap_or_default()))
        .collect()
}

/// `mode` says which keys the row has.
pub fn row_of(compiled: &Statement, names: &[Key], mode: i64) -> Array {
    let mut row = Array::new();
    for (column, name) in names.iter().enumerate() {
        let value = compiled.value(column);
        if mode & SQLITE3_NUM != 0 {
            row.set(column as i64, value.clone());
        }
        if mode & SQLITE3_ASSOC != 0 {
            row.set(name, value);
        }
    }
    row
}

fn parts_of(vm: &mut Vm, this: &Object) -> Result<(Rc<Prepared>, Rc<Statement>)> {
    let parts =
        this.native::<Sqlite3Result>().and_then(|result| Some((result.prepared.clone(), result.prepared.compiled()?)));
    parts.ok_or_else(|| closed(vm, "SQLite3Result"))
}

/// The outer `None` is a failure that was not thrown, and the inner one the end.
fn next_row(vm: &mut Vm, this: &Object, mode: i64) -> Result<Option<Option<Array>>> {
    let (prepared, compiled) = parts_of(vm, this)?;
    let step = compiled.step(vm);
    Ok(prepared.database.outcome(vm, "Unable to execute statement: ", step)?.map(|step| {
        let result = this.native::<Sqlite3Result>().filter(|_| step == Step::Row)?;
        Some(row_of(&compiled, result.names.get_or_init(|| names_of(&compiled)), mode))
    }))
}

#[php_class(name = "SQLite3Result", handlers = HANDLERS)]
impl Sqlite3Result {
    #[php(private)]
    fn __construct(vm: &mut Vm, _this: &Object) -> Result {
        Err(vm.throw_new("Exception", "SQLite3Result cannot be directly instantiated"))
    }

    fn num_columns(vm: &mut Vm, this: &Object) -> Result<usize> {
        Ok(parts_of(vm, this)?.1.column_count())
    }

    fn column_name(vm: &mut Vm, this: &Object, column: i64) -> Result<OrFalse<Str>> {
        Ok(parts_of(vm, this)?.1.column_name(column as usize))
    }

    fn column_type(vm: &mut Vm, this: &Object, column: i64) -> Result<OrFalse<i64>> {
        let compiled = parts_of(vm, this)?.1;
        Ok((compiled.value_count() > 0).then(|| match compiled.storage_class(column as usize) {
            StorageClass::Int => SQLITE3_INTEGER,
            StorageClass::Float => SQLITE3_FLOAT,
            StorageClass::Text => SQLITE3_TEXT,
            StorageClass::Blob => SQLITE3_BLOB,
            StorageClass::Null => SQLITE3_NULL,
        }))
    }

    fn fetch_array(
        vm: &mut Vm,
        this: &Object,
        #[default(SQLITE3_BOTH)]
        #[constant("SQLITE3_BOTH")]
        mode: i64,
    ) -> Result<OrFalse<Array>> {
        next_row(vm, this, mode).map(Option::flatten)
    }

    #[php(firm_return)]
    fn fetch_all(
        vm: &mut Vm,
        this: &Object,
        #[default(SQLITE3_BOTH)]
        #[constant("SQLITE3_BOTH")]
        mode: i64,
    ) -> Result<OrFalse<Array>> {
        let mut rows = Array::new();
        loop {
            match next_row(vm, this, mode)? {
                Some(Some(row)) => rows.push(row),
                Some(None) => return Ok(Some(rows)),
                None => return Ok(None),
            }
            vm.serve_limits()?;
        }
    }

    fn reset(vm: &mut Vm, this: &Object) -> Result<bool> {
        parts_of(vm, this)?.1.reset(vm);
        this.native::<Sqlite3Result>().map(|mut result| result.names.take());
        Ok(true)
    }

    #[php(returns = "true")]
    fn finalize(vm: &mut Vm, this: &Object) -> Result<bool> {
        let (prepared, compiled) = parts_of(vm, this)?;
        compiled.reset(vm);
        if this.native::<Sqlite3Result>().is_some_and(|result| result.origin == Origin::Query) {
            prepared.close();
        }
        Ok(true)
    }
}

impl Drop for Sqlite3Result {
    /// Lets go of the locks that an unfinished statement holds.
    fn drop(&mut self) {
        self.prepared.compiled().inspect(|compiled| compiled.abandon());
    }
}
