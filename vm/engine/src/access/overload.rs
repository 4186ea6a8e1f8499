//! Undeclared and virtual properties that a built-in class handles itself.

use phpr_bytecode::Access;
use phpr_value::{Object, Str, Value};

use super::{Lookup, Presence};
use crate::{ObjectExt, Result, Vm};

pub struct PropertyOverload {
    /// Whether the other functions handle this name, in place of dynamic properties and magic methods.
    pub claims: fn(&Object, &Str) -> bool,
    /// For an access that writes, gives a reference if the change is to last.
    pub get: fn(&mut Vm, &Object, &Str, Access) -> Result<Value>,
    pub set: fn(&mut Vm, &Object, &Str, Value) -> Result,
    pub has: fn(&mut Vm, &Object, &Str, Presence) -> Result<bool>,
    pub unset: fn(&mut Vm, &Object, &Str) -> Result,
}

#[inline]
pub(super) fn overload_of(object: &Object, name: &Str, found: Lookup) -> Option<&'static PropertyOverload> {
    let overload = object.class().handlers.overload?;
    let has_value = |property: &crate::class::Property| match property.storage {
        crate::class::PropertyStorage::Slot(slot) => {
            object.slots()[slot as usize].absence() != Some(phpr_value::Absence::Unset)
        }
        crate::class::PropertyStorage::Virtual => property.has_hooks(),
        crate::class::PropertyStorage::Static => true,
    };
    (!matches!(found, Lookup::Declared(property) if has_value(property)) && (overload.claims)(object, name))
        .then_some(overload)
}

/// Whether the class would answer for the name in place of a declared property that is out of sight.
#[inline]
pub(super) fn is_overloaded(object: &Object, name: &Str) -> bool {
    overload_of(object, name, Lookup::Dynamic).is_some()
}
