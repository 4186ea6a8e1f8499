//! Properties of objects and classes.

use phpr_bytecode::{Access, Update};
use phpr_value::ops::value_name;
use phpr_value::{Object, Str, TagSet, Value};

use super::places::use_of_place;
use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::interp::lookup::PlainSlot;
use crate::{Class, ObjectExt, Result, Throw, Vm};

#[cold]
fn not_an_object(vm: &mut Vm, action: &str, subject: &Value, name: &Value) -> Throw {
    match vm.to_str(name) {
        Ok(name) => vm.error(format_args!("Attempt to {action} property \"{name}\" on {}", value_name(subject))),
        Err(thrown) => thrown,
    }
}

fn right_hand_side(x: &mut Exec<'_>, update: Update) -> Value {
    if update == Update::Bind { x.value_or_reference(Field::C) } else { x.value(Field::C) }
}

/// For `$object->$name`, which no fast handler takes.
#[inline(always)]
fn named_slot(x: &mut Exec<'_>, object: &Object, name: &Str) -> Option<PlainSlot> {
    let (class, func) = (object.class(), x.frame().func);
    (x.ins.kind(Field::B) != Kind::Const && class.handlers.overload.is_none())
        .then(|| x.vm.named_slot(func, x.ins, class, name))?
}

pub(super) fn assign_prop(x: &mut Exec<'_>, update: Update) -> Result<Flow> {
    let subject = match update {
        Update::Set | Update::Bind => x.quiet_value(Field::A),
        _ => x.value(Field::A),
    };
    let (operand, name) = (right_hand_side(x, update), x.value(Field::B));
    let Some(object) = subject.as_object() else {
        let action = match update {
            Update::Step(_) => "increment/decrement",
            Update::Bind => "modify",
            _ => "assign",
        };
        return Err(not_an_object(x.vm, action, &subject, &name));
    };
    let (name, scope) = (x.vm.to_str(&name)?, x.frame().func.scope);
    if update == Update::Set
        && let Some(plain) = named_slot(x, object, &name).filter(|plain| plain.accepted().has(operand.tag()))
        && TagSet::MIXED.has(object.slots()[plain.index() as usize].tag())
    {
        drop(object.replace_slot(plain.index(), operand.clone()));
        return x.store(operand);
    }
    x.finish_update(operand, |vm, operand| vm.update_property(object, &name, scope, update, operand))
}

pub(super) fn fetch_prop(x: &mut Exec<'_>, access: Access) -> Result<Flow> {
    let (access, scope) = (x.settle_for_container(access)?, x.frame().func.scope);
    let subject = match access {
        Access::Read | Access::ReadWrite | Access::Unset => x.value(Field::A),
        _ => x.quiet_value(Field::A),
    };
    let name = x.value(Field::B);
    let Some(object) = subject.as_object().cloned() else {
        match access {
            Access::Quiet | Access::Unset => {}
            Access::Read => {
                let name = x.vm.to_str(&name)?;
                x.vm.warning(format_args!("Attempt to read property \"{name}\" on {}", value_name(&subject)));
            }
            _ => return Err(not_an_object(x.vm, "modify", &subject, &name)),
        }
        return x.store(Value::NULL);
    };
    drop(subject);
    let name = x.vm.to_str(&name)?;
    if x.frame().func.has(phpr_bytecode::FunctionFlags::INITIALIZER) && !object.class().is_enum() {
        return Err(x.vm.error("Fetching properties on non-enums in constant expressions is not allowed"));
    }
    let fetched = match access {
        Access::Read | Access::Quiet
            if let Some(value) = named_slot(x, &object, &name).map(|plain| &object.slots()[plain.index() as usize])
                && !value.is_undef() =>
        {
            value.copied()
        }
        Access::Read => x.vm.read_property_in(&object, &name, scope)?,
        Access::Quiet => x.vm.peek_property(&object, &name, scope)?,
        _ => x.vm.fetch_property(object, &name, scope, access, use_of_place(x.ins, access))?,
    };
    x.store(fetched)
}

pub(super) fn unset_prop(x: &mut Exec<'_>) -> Result<Flow> {
    let (subject, name) = (x.quiet_value(Field::A), x.value(Field::B));
    if let Some(object) = subject.as_object() {
        let (name, scope) = (x.vm.to_str(&name)?, x.frame().func.scope);
        x.vm.unset_property(object, &name, scope)?;
    }
    Ok(Flow::Next)
}

fn class_and_name(x: &mut Exec<'_>) -> Result<(&'static Class, Str)> {
    let name = x.value(Field::B);
    Ok((x.class(Field::A)?, x.vm.to_str(&name)?))
}

pub(super) fn assign_static(x: &mut Exec<'_>, update: Update) -> Result<Flow> {
    let (operand, scope) = (right_hand_side(x, update), x.frame().func.scope);
    let (class, name) = class_and_name(x)?;
    let property = x.vm.static_property(class, &name, scope)?;
    x.finish_update(operand, |vm, operand| vm.update_static(property, scope, update, operand))
}

pub(super) fn fetch_static(x: &mut Exec<'_>, access: Access) -> Result<Flow> {
    let (access, scope) = (x.settle(access), x.frame().func.scope);
    let (class, name) = class_and_name(x)?;
    if access == Access::Quiet {
        let value = x.vm.peek_static(class, &name, scope)?;
        return x.store(value);
    }
    let property = x.vm.static_property(class, &name, scope)?;
    let fetched = match access {
        Access::Read => x.vm.read_static(property)?,
        _ => x.vm.fetch_static(property, scope, access, use_of_place(x.ins, access))?,
    };
    x.store(fetched)
}

pub(super) fn unset_static(x: &mut Exec<'_>) -> Result<Flow> {
    let (class, name) = class_and_name(x)?;
    Err(x.vm.error(format_args!("Attempt to unset static property {class}::${name}")))
}
