//! The declared types of properties, and of the references that are bound to them.

use alloc::vec::Vec;
use core::fmt;
use core::ptr::NonNull;

use phpr_bytecode::FunctionFlags;
use phpr_value::ops::{self, value_name};
use phpr_value::reference::TypeSource;
use phpr_value::{Object, Ref, Tag, Value};

use crate::class::{Property, PropertyStorage, TypeContext};
use crate::{ObjectExt, Result, Vm};

/// `Class::$name`.
pub(super) struct Named(pub &'static Property);

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::${}", self.0.class, self.0.name)
    }
}

/// `property Class::$name of type T`.
struct Typed(&'static Property);

impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "property {}", Named(self.0))?;
        self.0.type_decl.map_or(Ok(()), |type_decl| write!(f, " of type {type_decl}"))
    }
}

fn allows(property: &Property, tag: Tag) -> bool {
    property.type_decl.is_none_or(|type_decl| type_decl.tags.has(tag))
}

fn property_of(source: &TypeSource) -> &'static Property {
    // SAFETY: `bind_type` made the source from a property, and those are never freed.
    unsafe { source.property.cast().as_ref() }
}

fn still_holds(source: &TypeSource, reference: &Ref) -> bool {
    let property = property_of(source);
    let is_it = |slot: &Value| slot.as_reference().is_some_and(|held| held.is_same(reference));
    match property.storage {
        PropertyStorage::Slot(slot) => Object::with_id(source.object_id).is_some_and(|object| {
            object.class().slots.get(slot as usize).is_some_and(|&declared| core::ptr::eq(declared, property))
                && is_it(&object.slots()[slot as usize])
        }),
        // SAFETY: the cell is only borrowed for a moment, here as everywhere.
        _ => is_it(unsafe { &*property.request_value.get() }),
    }
}

/// The typed properties that hold the reference now.
fn holders(reference: &Ref) -> Vec<&'static Property> {
    reference.with_type_sources(|sources| {
        sources.retain(|source| still_holds(source, reference));
        sources.iter().map(property_of).collect()
    })
}

fn first_holder_refusing(slot: &Value, tag: Tag) -> Option<&'static Property> {
    let reference = slot.as_reference().filter(|reference| reference.may_be_typed())?;
    holders(reference).into_iter().find(|holder| !allows(holder, tag))
}

impl Property {
    /// Records that this property, of `owner` or static, holds the reference, which must from now on obey its type.
    pub fn bind_type(&'static self, owner: Option<&Object>, reference: &Ref) {
        if self.type_decl.is_none() {
            return;
        }
        let source = TypeSource { property: NonNull::from(self).cast(), object_id: owner.map_or(0, Object::id) };
        reference.with_type_sources(|sources| {
            // Dropping stale sources only when the list is full keeps binding cheap and the list bounded.
            if sources.len() == sources.capacity() {
                sources.retain(|source| still_holds(source, reference));
            }
            if !sources.iter().rev().take(8).any(|known| *known == source) {
                sources.push(source);
            }
        });
    }
}

impl Vm {
    /// Whether the running function declares `strict_types`. A built-in does not.
    #[inline]
    pub fn runs_strictly(&self) -> bool {
        self.activations().next().is_some_and(|active| active.frame.func.has(FunctionFlags::STRICT_TYPES))
    }

    #[inline]
    pub(super) fn fits(&mut self, property: &'static Property, value: &mut Value, strict: bool) -> Result<bool> {
        match property.type_decl {
            Some(type_decl) if !type_decl.tags.has(value.tag()) => {
                let context = TypeContext { scope: Some(property.class), called_class: None, strict };
                let fits = self.coerce(value, type_decl, context)?;
                self.check().map(|()| fits)
            }
            _ => Ok(true),
        }
    }

    /// `value`, which is no reference, coerced to the property's type; or PHP's error.
    #[inline]
    pub fn checked_for_property(
        &mut self,
        property: &'static Property,
        mut value: Value,
        strict: bool,
    ) -> Result<Value> {
        if self.fits(property, &mut value, strict)? {
            return Ok(value);
        }
        Err(self.type_error(format_args!("Cannot assign {} to {}", value_name(&value), Typed(property))))
    }

    /// Makes sure that the property can hold the reference, whose value is coerced if no other type depends on it.
    pub fn check_binding(&mut self, property: &'static Property, reference: &Ref, strict: bool) -> Result {
        let old = reference.get().clone();
        let new = self.checked_for_property(property, old.clone(), strict)?;
        if new.tag() == old.tag() {
            return Ok(());
        }
        if let Some(&holder) = holders(reference).first() {
            return Err(self.type_error(format_args!(
                "Reference with value of type {} held by {} is not compatible with {}",
                ops::type_name(&old),
                Typed(holder),
                Typed(property)
            )));
        }
        reference.replace(new);
        Ok(())
    }

    /// Assigns through a reference, obeying the typed properties bound to it.
    #[inline]
    pub fn assign_reference(&mut self, reference: &Ref, value: Value) -> Result {
        if reference.may_be_typed() {
            self.assign_typed_reference(reference, value.into_target())?;
        } else {
            reference.replace(value.into_target());
        }
        Ok(())
    }

    /// Gives what was stored.
    pub(super) fn assign_typed_reference(&mut self, reference: &Ref, value: Value) -> Result<Value> {
        let keeps_type = value.tag() == reference.get().tag() && value.tag() != Tag::Object;
        let value = if keeps_type { value } else { self.checked_for_reference(reference, value)? };
        reference.replace(value.clone());
        Ok(value)
    }

    fn checked_for_reference(&mut self, reference: &Ref, value: Value) -> Result<Value> {
        let strict = self.user_frame().is_some_and(|frame| frame.func.has(FunctionFlags::STRICT_TYPES));
        let mut first: Option<(&'static Property, Value)> = None;
        for holder in holders(reference) {
            let mut coerced = value.clone();
            if !self.fits(holder, &mut coerced, strict)? {
                let name = value_name(&value);
                return Err(
                    self.type_error(format_args!("Cannot assign {name} to reference held by {}", Typed(holder)))
                );
            }
            match &first {
                Some((other, agreed)) if agreed.tag() != coerced.tag() => {
                    return Err(self.type_error(format_args!(
                        "Cannot assign {} to reference held by {} and {}, as this would result in an inconsistent \
                         type conversion",
                        value_name(&value),
                        Typed(other),
                        Typed(holder)
                    )));
                }
                Some(_) => {}
                None => first = Some((holder, coerced)),
            }
        }
        Ok(first.map_or(value, |(_, coerced)| coerced))
    }

    /// Whether a typed property is still bound to the reference.
    pub fn is_typed_reference(&mut self, reference: &Ref) -> bool {
        reference.may_be_typed()
            && reference.with_type_sources(|sources| {
                while sources.last().is_some_and(|source| !still_holds(source, reference)) {
                    sources.pop();
                }
                !sources.is_empty()
            })
    }

    /// Fails unless the slot, whose integer `old` was stepped out of range, can hold a float.
    #[cold]
    pub(super) fn check_overflow(&mut self, slot: &Value, property: Option<&'static Property>, old: &Value) -> Result {
        let (verb, limit) =
            if old.as_int() == Some(i64::MAX) { ("increment", "maximal") } else { ("decrement", "minimal") };
        let (through, property) = match first_holder_refusing(slot, Tag::Float) {
            Some(holder) => ("a reference held by ", Some(holder)),
            None => ("", property.filter(|property| !allows(property, Tag::Float))),
        };
        property.map_or(Ok(()), |property| {
            Err(self.type_error(format_args!("Cannot {verb} {through}{} past its {limit} value", Typed(property))))
        })
    }

    /// Fails unless every type that is bound to the slot's reference allows an array.
    pub(super) fn check_reference_takes_array(&mut self, slot: &Value) -> Result {
        first_holder_refusing(slot, Tag::Array).map_or(Ok(()), |holder| {
            let holder = Typed(holder);
            Err(self.type_error(format_args!("Cannot auto-initialize an array inside a reference held by {holder}")))
        })
    }

    /// Readies a property's slot for an element to be written inside it.
    #[inline]
    pub(super) fn prepare_for_element(&mut self, property: &'static Property, slot: &mut Value) -> Result {
        if slot.target().tag() > Tag::False {
            return Ok(());
        }
        if !allows(property, Tag::Array) {
            return Err(self.type_error(format_args!("Cannot auto-initialize an array inside {}", Typed(property))));
        }
        if slot.is_undef() {
            *slot = phpr_value::Array::new().into();
        }
        Ok(())
    }

    /// A reference to a declared property's slot.
    pub(super) fn reference_to_property(
        &mut self,
        property: &'static Property,
        owner: Option<&Object>,
        slot: &mut Value,
    ) -> Result<Value> {
        if slot.is_undef() && !allows(property, Tag::Null) {
            let name = Named(property);
            return Err(
                self.error(format_args!("Cannot access uninitialized non-nullable property {name} by reference"))
            );
        }
        let reference = slot.make_reference().clone();
        property.bind_type(owner, &reference);
        Ok(reference.into())
    }
}
