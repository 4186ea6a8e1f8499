//! Reading `$object->name`, and asking whether it is there.

use phpr_bytecode::Access;
use phpr_value::{Absence, Object, ObjectFlags, Str, Tag, Value, ops};

use super::magic::Magic;
use super::overload::{is_overloaded, overload_of};
use super::typed::Named;
use super::{ClassScope, Lookup, PlainUse, plain_property};
use crate::class::{Property, PropertyStorage};
use crate::{Callable, ObjectExt, Result, Throw, Vm};

/// What a test asks of an element or a property.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Presence {
    /// `isset`.
    Set,
    /// `!empty`.
    Truthy,
}

/// What there is under a name, before any magic method is asked.
enum Stored {
    /// It may be a reference.
    Value(Value),
    /// `magic` is false for a slot that never had a value.
    Missing { declared: Option<(&'static Property, u32)>, magic: bool },
}

fn is_write(access: Access) -> bool {
    !matches!(access, Access::Read | Access::Quiet)
}

/// The value of a declared property, if reading it involves nothing but its slot.
#[inline]
fn plain_value<'a>(object: &'a Object, name: &Str, scope: ClassScope) -> Option<&'a Value> {
    let class = Some(object.class()).filter(|class| class.handlers.overload.is_none())?;
    let PropertyStorage::Slot(slot) = plain_property(class, name, scope, PlainUse::Read)?.storage else { return None };
    object.slots().get(slot as usize).filter(|value| !value.is_undef())
}

impl Vm {
    /// `$object->name`, as the running scope sees it.
    pub fn read_property(&mut self, object: &Object, name: &Str) -> Result<Value> {
        self.read_property_in(object, name, self.scope())
    }

    pub fn read_property_in(&mut self, object: &Object, name: &Str, scope: ClassScope) -> Result<Value> {
        if let Some(value) = plain_value(object, name, scope) {
            return Ok(value.copied());
        }
        self.get_property(object, name, scope, Access::Read).map(Value::into_target)
    }

    /// `$object->name ?? null`.
    pub fn peek_property(&mut self, object: &Object, name: &Str, scope: ClassScope) -> Result<Value> {
        self.get_property(object, name, scope, Access::Quiet).map(Value::into_target)
    }

    /// The property's value, which may be a reference. A write access comes here when there is no slot to address.
    pub(super) fn get_property(
        &mut self,
        object: &Object,
        name: &Str,
        scope: ClassScope,
        access: Access,
    ) -> Result<Value> {
        let class = object.class();
        let found = self.resolve_property(
            class,
            name,
            scope,
            access == Access::Quiet || class.magic.get.is_some() || is_overloaded(object, name),
        )?;
        if let Some(overload) = overload_of(object, name, found) {
            return (overload.get)(self, object, name, access);
        }
        let (declared, magic) = match self.stored_property(object, name, found, scope, access)? {
            Stored::Value(value) => return Ok(value),
            Stored::Missing { declared, magic } => (declared, magic),
        };
        let property = declared.map(|(property, _)| property);
        if magic {
            if access == Access::Quiet
                && let Some(is_set) = self.call_magic(object, Magic::Isset, name, None)?
                && !ops::is_truthy(&is_set)
            {
                return Ok(Value::NULL);
            }
            if let Some(value) = self.call_magic(object, Magic::Get, name, None)? {
                return self.accept_magic_value(object, name, property, value, access);
            }
            if access != Access::Quiet {
                self.require_visible(class, found)?;
            }
        }
        if let Some(target) = self.lazy_target(object, declared.map(|(_, slot)| slot))? {
            return self
                .forwarded(object, &target, Magic::Get, name, |vm| vm.get_property(&target, name, scope, access));
        }
        if access != Access::Quiet {
            self.report_missing_property(object, name, property)?;
        }
        Ok(Value::NULL)
    }

    /// Runs an access on the instance behind a proxy, which counts as inside any magic method that the proxy is in.
    pub(super) fn forwarded<T>(
        &mut self,
        proxy: &Object,
        instance: &Object,
        magic: Magic,
        name: &Str,
        access: impl Fn(&mut Vm) -> Result<T>,
    ) -> Result<T> {
        if magic.of(proxy).is_some()
            && !self.can_call_magic(proxy, magic, name)
            && let Some(result) = self.guarded(instance, magic, name, &access)?
        {
            return Ok(result);
        }
        access(self)
    }

    #[cold]
    pub(super) fn report_missing_property(
        &mut self,
        object: &Object,
        name: &Str,
        property: Option<&'static Property>,
    ) -> Result {
        if let Some(property) = property.filter(|property| property.type_decl.is_some()) {
            let name = Named(property);
            return Err(self.error(format_args!("Typed property {name} must not be accessed before initialization")));
        }
        self.warning(format_args!("Undefined property: {}::${name}", object.class()));
        self.check()
    }

    fn accept_magic_value(
        &mut self,
        object: &Object,
        name: &Str,
        property: Option<&'static Property>,
        value: Value,
        access: Access,
    ) -> Result<Value> {
        let class = object.class();
        if is_write(access) && !matches!(value.tag(), Tag::Ref | Tag::Object) {
            self.notice(format_args!("Indirect modification of overloaded property {class}::${name} has no effect"));
        }
        let Some(property) = property else { return Ok(value) };
        let strict = class.magic.get.is_some_and(|get| get.has(phpr_bytecode::FunctionFlags::STRICT_TYPES));
        let mut coerced = value.copied();
        if let (false, Some(declared)) = (self.fits(property, &mut coerced, strict)?, property.type_decl) {
            return Err(self.type_error(format_args!("Value of type {} returned from {class}::__get() must be compatible with unset property {} of type {declared}", ops::type_name(&value), Named(property))));
        }
        match value.as_reference() {
            Some(reference) => self.check_binding(property, reference, strict).map(|()| value),
            None => Ok(coerced),
        }
    }

    #[inline]
    fn stored_property(
        &mut self,
        object: &Object,
        name: &Str,
        found: Lookup,
        scope: ClassScope,
        access: Access,
    ) -> Result<Stored> {
        let property = match found {
            Lookup::Declared(property) => property,
            _ => {
                let table = object.dynamic_properties().filter(|_| matches!(found, Lookup::Dynamic));
                let value = table.and_then(|table| table.get(name)).cloned();
                return Ok(value.map_or(Stored::Missing { declared: None, magic: true }, Stored::Value));
            }
        };
        let hooked = property.has_hooks() && !self.is_inside_hook(object, property);
        if let Some(hook) = property.get_hook.filter(|_| hooked) {
            let value = self.call_for_reference(&Callable::new(hook, object.into()), &[])?;
            if is_write(access) && !matches!(value.tag(), Tag::Ref | Tag::Object) {
                return Err(self.indirect_modification(object, name));
            }
            return Ok(Stored::Value(value));
        }
        let PropertyStorage::Slot(slot) = property.storage else {
            let class = object.class();
            return Err(match property.get_hook {
                Some(_) => self.error(format_args!("Must not read from virtual property {class}::${name}")),
                None => self.error(format_args!("Property {class}::${name} is write-only")),
            });
        };
        let value = object.slots()[slot as usize].clone();
        if is_write(access) && value.tag() != Tag::Object && value.absence() != Some(Absence::Lazy) {
            if property.readonly || !property.is_writable_from(scope) {
                if value.is_undef() && access == Access::Unset {
                    return Ok(Stored::Value(Value::NULL));
                }
                if property.readonly {
                    return Err(
                        self.error(format_args!("Cannot indirectly modify readonly property {}", Named(property)))
                    );
                }
                self.require_writable(property, scope, "indirectly modify")?;
            }
            if hooked && !value.is_undef() {
                return Err(self.indirect_modification(object, name));
            }
        }
        Ok(match value.absence() {
            Some(absence) => Stored::Missing { declared: Some((property, slot)), magic: absence == Absence::Unset },
            None => Stored::Value(value),
        })
    }

    #[cold]
    fn indirect_modification(&mut self, object: &Object, name: &Str) -> Throw {
        self.error(format_args!("Indirect modification of {}::${name} is not allowed", object.class()))
    }

    #[inline]
    pub(crate) fn satisfies(&mut self, value: &Value, presence: Presence) -> bool {
        match presence {
            Presence::Set => !value.target().is_null(),
            Presence::Truthy => self.to_bool(value),
        }
    }

    /// `isset($object->name)` or `!empty($object->name)`.
    pub fn has_property(&mut self, object: &Object, name: &Str, scope: ClassScope, presence: Presence) -> Result<bool> {
        let found = self.resolve_property(object.class(), name, scope, true)?;
        let class = object.class();
        let is_ordinary = class.handlers.overload.is_none() && !object.has_flag(ObjectFlags::LAZY);
        if is_ordinary && class.magic.isset.is_none() && matches!(found, Lookup::Hidden(_)) {
            return Ok(false);
        }
        if let Some(overload) = overload_of(object, name, found) {
            return (overload.has)(self, object, name, presence);
        }
        let (declared, magic) = match self.stored_property(object, name, found, scope, Access::Quiet)? {
            Stored::Value(value) => return Ok(self.satisfies(&value, presence)),
            Stored::Missing { declared, magic } => (declared, magic),
        };
        if magic && let Some(is_set) = self.call_magic(object, Magic::Isset, name, None)? {
            if !ops::is_truthy(&is_set) || presence == Presence::Set {
                return Ok(ops::is_truthy(&is_set));
            }
            let value = self.guarded(object, Magic::Isset, name, |vm| vm.call_magic(object, Magic::Get, name, None))?;
            return Ok(value.flatten().is_some_and(|value| self.to_bool(&value)));
        }
        match self.lazy_target(object, declared.map(|(_, slot)| slot))? {
            Some(target) => self
                .forwarded(object, &target, Magic::Isset, name, |vm| vm.has_property(&target, name, scope, presence)),
            None => Ok(false),
        }
    }
}
