//! Elements of arrays, strings and `ArrayAccess` objects.

use phpr_bytecode::{Access, Passing, Update};
use phpr_value::{Tag, Value};

use super::places::use_of_place;
use crate::access::{Place, PlaceUse};
use crate::class::ElementHandlers;
use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::{ObjectExt, Result};

/// The handlers of the place `a`, if it holds a built-in container that does its own writing.
#[inline(always)]
fn container_handlers(x: &Exec<'_>) -> Option<&'static ElementHandlers> {
    matches!(x.ins.kind(Field::A), Kind::Var | Kind::Tmp | Kind::Peek).then_some(())?;
    // SAFETY: such an operand is a slot, which holds a value or the address that a write fetch has just found.
    let place = unsafe {
        let slot = &*x.ins.slot(x.fp, Field::A);
        if slot.tag() == Tag::Indirect { &*slot.pointer() } else { slot }
    };
    let class = place.as_object()?.class();
    class.element_handlers(class.magic.array_access.as_ref()?.set)
}

pub(super) fn assign_dim(x: &mut Exec<'_>, update: Update) -> Result<Flow> {
    if let Some(handlers) = container_handlers(x).filter(|_| update == Update::Set) {
        let (container, key, value) = (x.value(Field::A), x.optional_value(Field::B), x.value(Field::C));
        x.vm.check()?;
        if let Some(container) = container.as_object() {
            (handlers.write)(x.vm, container, key.as_ref(), value.clone())?;
        }
        return x.store(value);
    }
    let mut place = x.subject(matches!(update, Update::Binary(_)));
    let key = x.value_beside(Field::B, &mut place);
    if update == Update::Set
        && x.ins.kind(Field::C) == Kind::Var
        && place.target().tag() == Tag::Array
        && x.place(Field::C).contents().is_undef()
    {
        // An array complains of its key before the value is looked at.
        let result = x.vm.update_element(&mut place, key.as_ref(), update, Value::NULL)?;
        x.warn_if_variable(Field::C);
        return x.store(result);
    }
    let operand = x.operand_beside(Field::C, update, &mut place);
    x.vm.check()?;
    x.finish_update(operand, |vm, operand| vm.update_element(&mut place, key.as_ref(), update, operand))
}

pub(super) fn fetch_dim(x: &mut Exec<'_>, access: Access) -> Result<Flow> {
    let fetched = match x.settle_for_container(access)? {
        access @ (Access::Read | Access::Quiet) => {
            let container = if access == Access::Quiet { x.quiet_value(Field::A) } else { x.value(Field::A) };
            match x.optional_value(Field::B) {
                _ if container.tag() == Tag::Object && x.vm.in_constant_expression() => {
                    return Err(x.vm.error("Cannot use [] on objects in constant expression"));
                }
                Some(key) if access == Access::Quiet => x.vm.peek_element(&container, &key)?,
                Some(key) => x.vm.read_element(&container, &key)?,
                None => return Err(x.vm.error("Cannot use [] for reading")),
            }
        }
        access => {
            let mut place = x.subject(matches!(access, Access::ReadWrite | Access::Unset));
            let (key, ins) = (x.value_beside(Field::B, &mut place), x.ins);
            x.vm.check()?;
            x.vm.fetch_element(place, key.as_ref(), access, || use_of_place(ins, access))?
        }
    };
    x.store(fetched)
}

pub(super) fn fetch_list(x: &mut Exec<'_>, passing: Passing) -> Result<Flow> {
    let (container, key) = (x.take(Field::A), x.value(Field::B));
    let fetched = match passing {
        Passing::ByReference if container.tag() == Tag::Ref => {
            x.vm.fetch_element(Place::holding(container), Some(&key), Access::Reference, || PlaceUse::Reference)?
        }
        _ => {
            if passing == Passing::ByReference {
                x.vm.notice("Attempting to set reference to non referenceable value");
            } else if container.is_undef() {
                x.warn_if_variable(Field::A);
            }
            x.vm.destructure(&container.into_target(), &key)?
        }
    };
    x.store(fetched)
}

pub(super) fn unset_dim(x: &mut Exec<'_>) -> Result<Flow> {
    let mut place = x.subject(true);
    let key = x.value_beside(Field::B, &mut place).unwrap_or_default();
    x.vm.unset_element(&mut place, &key).map(|()| Flow::Next)
}
