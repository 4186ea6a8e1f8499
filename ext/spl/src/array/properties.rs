//! `ARRAY_AS_PROPS`: names that are not properties stand for elements.

use phpr_engine::access::PropertyOverload;
use phpr_engine::bytecode::Access;
use phpr_engine::prelude::*;

use super::{ARRAY_AS_PROPS, Wrapper, elements};
use crate::state::with;

pub(super) static OVERLOAD: PropertyOverload = PropertyOverload {
    claims: |this, name| {
        with(this, |state: &mut Wrapper| state.flags & ARRAY_AS_PROPS != 0)
            && !this.dynamic_properties().is_some_and(|properties| properties.contains(name))
    },
    get: |vm, this, name, access| match access {
        Access::Quiet => vm.peek_element(&this.into(), &name.into()),
        Access::Read => vm.read_element(&this.into(), &name.into()),
        _ if this.class().magic.array_access.is_some_and(|methods| methods.get.builtin.is_none()) => {
            vm.read_element(&this.into(), &name.into())
        }
        _ => elements::fetch(vm, this, Some(&name.into()), access),
    },
    set: |vm, this, name, value| {
        crate::state::call(vm, this, &static_str!("offsetset"), &[name.into(), value]).map(drop)
    },
    has: |vm, this, name, presence| vm.has_element(&this.into(), &name.into(), presence),
    unset: |vm, this, name| crate::state::call(vm, this, &static_str!("offsetunset"), &[name.into()]).map(drop),
};
