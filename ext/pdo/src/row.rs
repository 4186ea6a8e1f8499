//! `PDORow`: a view of whichever row its statement is on.

use std::rc::Rc;

use phpr_engine::access::{Presence, PropertyOverload};
use phpr_engine::class::{ObjectHandlers, Purpose};
use phpr_engine::prelude::*;

use crate::statement::Statement;
use crate::statement::columns::Keys;

pub struct PdoRow {
    statement: Rc<Statement>,
    /// The statement's object, through which the collector sees what the statement holds.
    owner: Value,
}

impl NativeData for PdoRow {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.owner);
    }
}

impl Drop for PdoRow {
    fn drop(&mut self) {
        self.statement.lazy_row.set(None);
    }
}

/// A statement has one at a time.
pub fn of(vm: &mut Vm, owner: &Object) -> Result<Object> {
    let statement = Statement::of(vm, owner)?;
    Ok(statement.lazy_row.get().and_then(Object::with_id).unwrap_or_else(|| {
        let row = vm.builtin_class(PdoRow::CLASS).allocate(&[]);
        statement.lazy_row.set(Some(row.id()));
        row.set_native(Box::new(PdoRow { statement, owner: owner.into() }));
        row
    }))
}

/// By a column's name or number; null if there is none.
fn read(this: &Object, name: &Str) -> Value {
    let Some(row) = this.native::<PdoRow>() else { return Value::NULL };
    let columns = row.statement.columns();
    let column = match ops::parse_number(name) {
        _ if *name == "queryString" => return (&row.statement.sql).into(),
        Some(Number::Int(number)) => usize::try_from(number).ok().filter(|&column| column < columns.names.len()),
        _ => columns.position_of(name),
    };
    column.map(|column| row.statement.value(column)).unwrap_or_default()
}

fn properties(_: &mut Vm, this: &Object, purpose: Purpose) -> Result<Option<Array>> {
    Ok(this.native::<PdoRow>().filter(|_| matches!(purpose, Purpose::Debug)).map(|row| {
        let mut all = Array::new();
        all.set_named("queryString", &row.statement.sql);
        ops::union(&mut all, &row.statement.keyed_row(Keys::Properties, 0));
        all
    }))
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|vm, _| Err(crate::error::throw(vm, "You may not create a PDORow manually"))),
    properties: Some(properties),
    compare: Some(|_, _, _| Ok(None)),
    overload: Some(&PropertyOverload {
        claims: |_, _| true,
        get: |_, this, name, _| Ok(read(this, name)),
        set: |vm, _, _, _| Err(vm.error("Cannot write to PDORow property")),
        has: |_, this, name, presence| {
            let value = read(this, name);
            Ok(if presence == Presence::Truthy { ops::is_truthy(&value) } else { !value.is_null() })
        },
        unset: |vm, _, _| Err(vm.error("Cannot unset PDORow property")),
    }),
    offset_methods: Some(|| Offsets::CLASS),
    cloneable: false,
    serializable: false,
    ..ObjectHandlers::DEFAULT
};

#[php_class(name = "PDORow", final, handlers = HANDLERS)]
#[property(name = "queryString", ty = "string", virtual)]
impl PdoRow {}

struct Offsets;

#[php_class(name = "PDORow")]
impl Offsets {
    fn offset_exists(vm: &mut Vm, this: &Object, offset: &Value) -> Result<bool> {
        Ok(!Offsets::offset_get(vm, this, offset)?.is_null())
    }

    fn offset_get(vm: &mut Vm, this: &Object, offset: &Value) -> Result<Value> {
        Ok(read(this, &vm.to_str(offset)?))
    }

    fn offset_set(vm: &mut Vm, _this: &Object, offset: &Value, _value: &Value) -> Result {
        Err(vm.error(if offset.is_null() { "Cannot append to PDORow offset" } else { "Cannot write to PDORow offset" }))
    }

    fn offset_unset(vm: &mut Vm, _this: &Object, _offset: &Value) -> Result {
        Err(vm.error("Cannot unset PDORow offset"))
    }
}
