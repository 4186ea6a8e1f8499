//! `Class::$name`.

use phpr_bytecode::{Access, ClassKind, Update};
use phpr_value::{Str, Tag, Value};

use super::typed::Named;
use super::update::{outcome, overflowed, try_update};
use super::{ClassScope, Place, PlaceUse};
use crate::class::{Property, PropertyStorage};
use crate::{Class, Result, Vm};

fn place_of(property: &'static Property) -> Place {
    // SAFETY: a static property's cell is never freed.
    unsafe { Place::at(property.request_value.get()) }
}

impl Vm {
    /// The property, ready to use, or PHP's error.
    pub fn static_property(
        &mut self,
        class: &'static Class,
        name: &Str,
        scope: ClassScope,
    ) -> Result<&'static Property> {
        let property = match class.properties.get(name) {
            Some(property) if !property.is_readable_from(scope) => return Err(self.hidden_property(class, property)),
            Some(&property) if property.storage == PropertyStorage::Static => property,
            _ => return Err(self.error(format_args!("Access to undeclared static property {class}::${name}"))),
        };
        self.initialize_statics(class)?;
        if class.decl.kind == ClassKind::Trait {
            self.deprecated(format_args!(
                "Accessing static trait property {class}::${name} is deprecated, it should only be accessed on a class \
                 using the trait"
            ));
        }
        self.check().map(|()| property)
    }

    /// `Class::$name ?? null`.
    pub fn peek_static(&mut self, class: &'static Class, name: &Str, scope: ClassScope) -> Result<Value> {
        let usable =
            |property: &&Property| property.storage == PropertyStorage::Static && property.is_readable_from(scope);
        if !class.properties.get(name).is_some_and(usable) {
            return Ok(Value::NULL);
        }
        let value = place_of(self.static_property(class, name, scope)?).contents().copied();
        Ok(if value.is_undef() { Value::NULL } else { value })
    }

    /// The value of a property from [`Self::static_property`].
    pub fn read_static(&mut self, property: &'static Property) -> Result<Value> {
        let value = place_of(property).contents().copied();
        if value.is_undef() {
            let name = Named(property);
            return Err(
                self.error(format_args!("Typed static property {name} must not be accessed before initialization"))
            );
        }
        Ok(value)
    }

    /// Assigns a value that is no reference, whatever the scope, and gives what was stored.
    pub fn write_static(&mut self, property: &'static Property, value: Value) -> Result<Value> {
        let value = self.checked_for_property(property, value, self.runs_strictly())?;
        self.assign_place(&mut place_of(property), value)
    }

    pub(crate) fn fetch_static(
        &mut self,
        property: &'static Property,
        scope: ClassScope,
        access: Access,
        usage: PlaceUse,
    ) -> Result<Value> {
        let mut place = place_of(property);
        if access == Access::ReadWrite {
            self.read_static(property)?;
        }
        if !property.is_writable_from(scope) {
            match place.contents().tag() {
                Tag::Object => return Ok(super::element_write::as_fetched(place.contents().clone(), access)),
                Tag::Undef if access == Access::Unset => return Ok(Value::NULL),
                _ => self.require_writable(property, scope, "indirectly modify")?,
            }
        }
        self.fetch_slot(place.contents(), Some(property), None, access, usage)
    }

    pub(crate) fn update_static(
        &mut self,
        property: &'static Property,
        scope: ClassScope,
        update: Update,
        operand: Value,
    ) -> Result<Value> {
        if matches!(update, Update::Binary(_) | Update::Step(_)) {
            self.read_static(property)?;
        }
        self.require_writable(property, scope, if update == Update::Set { "modify" } else { "indirectly modify" })?;
        let mut place = place_of(property);
        match (update, operand.as_reference()) {
            (Update::Bind, Some(reference)) => {
                self.check_binding(property, reference, self.runs_strictly())?;
                place.contents().set(operand.clone());
                property.bind_type(None, reference);
                return Ok(operand.copied());
            }
            (Update::Set | Update::Bind, _) => return self.write_static(property, operand.into_target()),
            _ => {}
        }
        if let Some(result) = try_update(place.contents(), update, &operand) {
            return Ok(result);
        }
        let old = self.read_static(property)?;
        let new = self.updated(&old, update, &operand)?;
        if overflowed(update, &old, &new) {
            self.check_overflow(place.contents(), Some(property), &old)?;
        }
        let is_shared = place.contents().as_reference().is_some_and(|reference| reference.refcount() > 1);
        let new = if is_shared { self.assign_place(&mut place, new)? } else { self.write_static(property, new)? };
        Ok(outcome(update, old, new))
    }
}
