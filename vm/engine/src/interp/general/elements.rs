//! Elements of arrays, strings and `ArrayAccess` objects.

use phpr_bytecode::{Access, Passing, Update};
use phpr_value::{Tag, Value};

use super::places::use_of_place;
use crate::Result;
use crate::access::{Place, PlaceUse};
use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};

pub(super) fn assign_dim(x: &mut Exec<'_>, update: Update) -> Result<Flow> {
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
