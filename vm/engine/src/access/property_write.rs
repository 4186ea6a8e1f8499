//! Writing to `$object->name`.

use phpr_bytecode::{Access, Update};
use phpr_value::{Absence, Object, ObjectFlags, Ref, Str, Tag, Value};

use super::element_write::as_fetched;
use super::magic::Magic;
use super::overload::{is_overloaded, overload_of};
use super::typed::Named;
use super::update::{outcome, overflowed, try_update};
use super::{ClassScope, Lookup, Place, PlaceUse};
use crate::class::{Property, PropertyStorage};
use crate::{ObjectExt, Result, Vm};

/// A property that can be changed where it is. The address is valid until PHP code runs.
struct Address {
    slot: *mut Value,
    /// Not the object that was asked, if that is a lazy proxy.
    owner: Object,
    property: Option<&'static Property>,
}

fn dynamic_slot(object: &Object, name: &Str) -> Option<*mut Value> {
    object.dynamic_properties()?;
    object.with_dynamic_properties(|table| table.get_mut(name).map(core::ptr::from_mut))
}

impl Vm {
    /// `$object->name = $value`, as the running scope sees it.
    pub fn write_property(&mut self, object: &Object, name: &Str, value: Value) -> Result {
        self.write_property_in(object, name, value.into_target(), self.scope()).map(drop)
    }

    /// Assigns a value that is no reference, and gives the expression's value.
    pub fn write_property_in(&mut self, object: &Object, name: &Str, value: Value, scope: ClassScope) -> Result<Value> {
        let class = object.class();
        let found =
            self.resolve_property(class, name, scope, class.magic.set.is_some() || is_overloaded(object, name))?;
        if let Some(overload) = overload_of(object, name, found) {
            return (overload.set)(self, object, name, value.clone()).map(|()| value);
        }
        match found {
            Lookup::Declared(property) => return self.write_declared(object, property, value, scope),
            Lookup::Dynamic => {
                if let Some(slot) = dynamic_slot(object, name) {
                    // SAFETY: the address was just found.
                    return self.assign_place(&mut unsafe { Place::at(slot) }, value);
                }
            }
            _ => {}
        }
        if self.call_magic(object, Magic::Set, name, Some(&value))?.is_some() {
            return Ok(value);
        }
        self.require_visible(class, found)?;
        if let Some(target) = self.lazy_target(object, None)? {
            let write = |vm: &mut Vm| vm.write_property_in(&target, name, value.clone(), scope);
            return self.forwarded(object, &target, Magic::Set, name, write);
        }
        self.announce_dynamic_property(object, name)?;
        object.with_dynamic_properties(|table| table.set(name, value.clone()));
        Ok(value)
    }

    fn write_declared(
        &mut self,
        object: &Object,
        property: &'static Property,
        value: Value,
        scope: ClassScope,
    ) -> Result<Value> {
        let (class, name) = (object.class(), &property.name);
        if let Some(hook) = property.set_hook
            && !self.is_inside_hook(object, property)
        {
            self.require_writable(property, scope, "modify")?;
            return self.call_method(object, hook, core::slice::from_ref(&value)).map(|_| value);
        }
        let PropertyStorage::Slot(slot) = property.storage else {
            return Err(match property.set_hook {
                Some(_) => self.error(format_args!("Must not write to virtual property {class}::${name}")),
                None => self.error(format_args!("Property {class}::${name} is read-only")),
            });
        };
        if object.slots()[slot as usize].absence() == Some(Absence::Unset)
            && self.call_magic(object, Magic::Set, name, Some(&value))?.is_some()
        {
            return Ok(value);
        }
        self.require_replaceable(object, property, slot, scope, "modify")?;
        if let Some(target) = self.lazy_target(object, Some(slot))? {
            let write = |vm: &mut Vm| vm.write_property_in(&target, name, value.clone(), scope);
            return self.forwarded(object, &target, Magic::Set, name, write);
        }
        self.write_slot(object, property, slot, value)
    }

    /// Assigns to a declared property's slot, obeying its type and nothing else. Gives what was stored.
    pub fn write_slot(
        &mut self,
        object: &Object,
        property: &'static Property,
        slot: u32,
        value: Value,
    ) -> Result<Value> {
        let value = self.checked_for_property(property, value, self.runs_strictly())?;
        if property.readonly && object.has_flag(ObjectFlags::CLONING) {
            self.variables.rewritten.push((object.id(), slot));
        }
        assert!(slot < object.slot_count());
        // SAFETY: the slot is in range, and the caller keeps the object alive.
        self.assign_place(&mut unsafe { Place::at(object.slot_pointer(slot)) }, value)
    }

    #[inline]
    fn require_replaceable(
        &mut self,
        object: &Object,
        property: &'static Property,
        slot: u32,
        scope: ClassScope,
        action: &str,
    ) -> Result {
        if property.readonly
            && !object.slots()[slot as usize].is_undef()
            && (!object.has_flag(ObjectFlags::CLONING) || self.variables.rewritten.contains(&(object.id(), slot)))
        {
            return Err(self.error(format_args!("Cannot {action} readonly property {}", Named(property))));
        }
        self.require_writable(property, scope, action)
    }

    /// Runs `action`, during which each readonly property of a fresh clone may be written once more.
    pub fn while_cloning<T>(&mut self, clone: &Object, action: impl FnOnce(&mut Vm) -> T) -> T {
        clone.set_flag(ObjectFlags::CLONING, true);
        // An uninitialised one has its one write left anyway.
        let uninitialized = (0..).zip(clone.slots()).filter(|(_, value)| value.is_undef());
        self.variables.rewritten.extend(uninitialized.map(|(slot, _)| (clone.id(), slot)));
        let result = action(self);
        clone.set_flag(ObjectFlags::CLONING, false);
        self.variables.rewritten.retain(|&(id, _)| id != clone.id());
        result
    }

    /// `None` if the property can only be read and written whole: through a hook or a magic method, or under a check.
    fn property_address(
        &mut self,
        object: &Object,
        name: &Str,
        scope: ClassScope,
        access: Access,
    ) -> Result<Option<Address>> {
        let class = object.class();
        let at = |slot, property| Ok(Some(Address { slot, owner: object.clone(), property }));
        let declared = match self.resolve_property(
            class,
            name,
            scope,
            class.magic.get.is_some() || is_overloaded(object, name),
        )? {
            Lookup::Declared(property) => match property.storage {
                PropertyStorage::Slot(slot) if !property.has_hooks() || self.is_inside_hook(object, property) => {
                    Some((property, slot))
                }
                _ => return Ok(None),
            },
            Lookup::Dynamic if overload_of(object, name, Lookup::Dynamic).is_none() => None,
            _ => return Ok(None),
        };
        let guarded = declared.is_some_and(|(property, _)| property.readonly || !property.is_writable_from(scope));
        let absence = match declared {
            Some((property, slot)) => match object.slots()[slot as usize].absence() {
                None if guarded => return Ok(None),
                None => return at(object.slot_pointer(slot), Some(property)),
                Some(absence) => absence,
            },
            None => match dynamic_slot(object, name) {
                Some(slot) => return at(slot, None),
                None => Absence::Unset,
            },
        };
        if absence == Absence::Unset && self.can_call_magic(object, Magic::Get, name) {
            return Ok(None);
        }
        if let Some(target) = self.lazy_target(object, declared.map(|(_, slot)| slot))? {
            return self
                .forwarded(object, &target, Magic::Get, name, |vm| vm.property_address(&target, name, scope, access));
        }
        if declared.is_none() {
            self.announce_dynamic_property(object, name)?;
        }
        if access == Access::ReadWrite {
            self.report_missing_property(object, name, declared.map(|(property, _)| property))?;
        }
        match declared {
            None => at(object.with_dynamic_properties(|table| core::ptr::from_mut(table.entry(name))), None),
            Some(_) if guarded => Ok(None),
            Some((property, slot)) => {
                if property.type_decl.is_none() && object.slots()[slot as usize].is_undef() {
                    object.replace_slot(slot, Value::NULL);
                }
                at(object.slot_pointer(slot), Some(property))
            }
        }
    }

    /// Fetches a property to be written to: an address, a reference, or a value whose changes go nowhere.
    pub(crate) fn fetch_property(
        &mut self,
        object: Object,
        name: &Str,
        scope: ClassScope,
        access: Access,
        usage: PlaceUse,
    ) -> Result<Value> {
        let Some(Address { slot, owner, property }) = self.property_address(&object, name, scope, access)? else {
            return Ok(as_fetched(self.get_property(&object, name, scope, access)?, access));
        };
        let is_doomed = object.refcount() == 1 + i32::from(object.is_same(&owner));
        // SAFETY: the address was just found.
        let fetched = self.fetch_slot(unsafe { &mut *slot }, property, Some(&owner), access, usage)?;
        // SAFETY: as above; no PHP code has run.
        Ok(if is_doomed && fetched.tag() == Tag::Indirect { unsafe { (*slot).clone() } } else { fetched })
    }

    /// What a write fetch yields for the slot of a property, static or not.
    #[inline]
    pub(super) fn fetch_slot(
        &mut self,
        slot: &mut Value,
        property: Option<&'static Property>,
        owner: Option<&Object>,
        access: Access,
        usage: PlaceUse,
    ) -> Result<Value> {
        match (property, usage) {
            (Some(property), PlaceUse::Reference) => return self.reference_to_property(property, owner, slot),
            (None, PlaceUse::Reference) => return Ok(slot.make_reference().into()),
            (Some(property), PlaceUse::Element) if access != Access::Unset => {
                self.prepare_for_element(property, slot)?
            }
            _ => {}
        }
        Ok(if slot.is_undef() { Value::NULL } else { Value::indirect(slot) })
    }

    /// Updates `$object->name`, and gives the expression's value.
    pub(crate) fn update_property(
        &mut self,
        object: &Object,
        name: &Str,
        scope: ClassScope,
        update: Update,
        operand: Value,
    ) -> Result<Value> {
        match (update, operand.as_reference()) {
            (Update::Bind, Some(reference)) => return self.bind_property(object, name, scope, reference),
            (Update::Set | Update::Bind, _) => {
                return self.write_property_in(object, name, operand.into_target(), scope);
            }
            _ => {}
        }
        let address = self.property_address(object, name, scope, Access::ReadWrite)?;
        let is_direct = address.is_some();
        let (stored, property) = match address {
            Some(Address { slot, property, .. }) => {
                // SAFETY: the address was just found.
                let slot = unsafe { &mut *slot };
                if let Some(result) = try_update(slot, update, &operand) {
                    return Ok(result);
                }
                (slot.clone(), property)
            }
            None => {
                let found = super::find_property(object.class(), name, scope);
                let access = if overload_of(object, name, found).is_some() { Access::ReadWrite } else { Access::Read };
                (self.get_property(object, name, scope, access)?, None)
            }
        };
        let old = stored.copied();
        let new = match is_direct {
            true => self.updated(&old, update, &operand)?,
            false => self.updated_or_restored(object, name, scope, &old, update, &operand)?,
        };
        if is_direct && overflowed(update, &old, &new) {
            self.check_overflow(&stored, property, &old)?;
        }
        let new = match stored.as_reference().filter(|reference| property.is_some() && reference.refcount() > 2) {
            Some(reference) => self.assign_typed_reference(reference, new)?,
            None => self.write_property_in(object, name, new, scope)?,
        };
        Ok(outcome(update, old, new))
    }

    /// What `update` makes of a value that a method gave for the property.
    pub(super) fn updated_or_restored(
        &mut self,
        object: &Object,
        name: &Str,
        scope: ClassScope,
        old: &Value,
        update: Update,
        operand: &Value,
    ) -> Result<Value> {
        match self.updated(old, update, operand) {
            // PHP goes on to write the old value back, which a guarded property refuses in its turn.
            Err(thrown) if matches!(update, Update::Step(_)) => {
                self.write_property_in(object, name, old.clone(), scope).and(Err(thrown))
            }
            new => new,
        }
    }

    /// `$object->name =& $reference`.
    pub fn bind_property(&mut self, object: &Object, name: &Str, scope: ClassScope, reference: &Ref) -> Result<Value> {
        let Some(Address { slot, owner, property }) = self.property_address(object, name, scope, Access::Write)? else {
            let found = super::find_property(object.class(), name, scope);
            let fetched = self.get_property(object, name, scope, Access::Write);
            if !matches!(found, Lookup::Declared(property) if property.get_hook.is_some()) {
                fetched?;
            }
            return Err(self.error("Cannot assign by reference to overloaded object"));
        };
        if let Some(property) = property {
            self.check_binding(property, reference, self.runs_strictly())?;
        }
        // SAFETY: only the check of a declared property runs PHP code, and its slot lives as long as its owner.
        unsafe { (*slot).set(reference.into()) };
        property.inspect(|property| property.bind_type(Some(&owner), reference));
        Ok(reference.get().clone())
    }

    /// `unset($object->name)`.
    pub fn unset_property(&mut self, object: &Object, name: &Str, scope: ClassScope) -> Result {
        let class = object.class();
        let found =
            self.resolve_property(class, name, scope, class.magic.unset.is_some() || is_overloaded(object, name))?;
        if let Some(overload) = overload_of(object, name, found) {
            return (overload.unset)(self, object, name);
        }
        let mut slot = None;
        match found {
            Lookup::Declared(property) => {
                let (PropertyStorage::Slot(index), false) = (property.storage, property.has_hooks()) else {
                    return Err(self.error(format_args!("Cannot unset hooked property {class}::${name}")));
                };
                let absence = object.slots()[index as usize].absence();
                if absence != Some(Absence::Unset) || !self.can_call_magic(object, Magic::Unset, name) {
                    self.require_replaceable(object, property, index, scope, "unset")?;
                    if absence != Some(Absence::Lazy) || !object.has_flag(ObjectFlags::LAZY) {
                        object.replace_slot(index, Value::absent(Absence::Unset));
                        return Ok(());
                    }
                }
                slot = Some((index, absence));
            }
            Lookup::Dynamic if dynamic_slot(object, name).is_some() => {
                object.with_dynamic_properties(|table| table.remove(name));
                return Ok(());
            }
            _ => {}
        }
        let is_lazy_slot = matches!(slot, Some((_, Some(Absence::Lazy))));
        if !is_lazy_slot && self.call_magic(object, Magic::Unset, name, None)?.is_some() {
            return Ok(());
        }
        self.require_visible(class, found)?;
        match self.lazy_target(object, slot.map(|(index, _)| index))? {
            Some(target) => {
                self.forwarded(object, &target, Magic::Unset, name, |vm| vm.unset_property(&target, name, scope))
            }
            None => Ok(()),
        }
    }
}
