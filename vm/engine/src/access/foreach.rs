//! The kinds of `foreach` whose state does not fit in two values: by reference, over properties, and over a built-in
//! iterator. The state travels in a resource that no script sees.

use alloc::boxed::Box;

use phpr_bytecode::{FunctionFlags, Passing};
use phpr_value::array::iterators::TrackedPosition;
use phpr_value::{Array, Object, Ref, Resource, ResourceData, Value, ops};

use super::listing::{is_shadowed, is_visible};
use super::typed::Named;
use super::{ClassScope, ObjectIterator, unmangle};
use crate::class::{Property, PropertyStorage};
use crate::{Callable, ObjectExt, Result, Vm};

pub(crate) enum Foreach {
    /// By reference, over whatever array the variable holds at each step.
    Elements {
        variable: Ref,
        position: TrackedPosition,
    },
    Properties(Properties),
    Iterator {
        iterator: Box<dyn ObjectIterator>,
        started: bool,
        /// PHP's iterator is an object, and scripts can see that its id is taken.
        _identity: Object,
    },
}

pub(crate) struct Properties {
    object: Object,
    scope: ClassScope,
    declared: core::slice::Iter<'static, &'static Property>,
    /// The values and names of [`Vm::native_properties`], which come next.
    native: alloc::vec::IntoIter<(Value, Value)>,
    /// In the dynamic table, once the others are done.
    position: Option<TrackedPosition>,
}

impl ResourceData for Foreach {
    fn type_name(&self) -> &'static str {
        "foreach"
    }
}

/// The next element and its key, with the element made a reference if `passing` asks for one.
#[inline(always)]
fn advance(array: &mut Array, tracked: &TrackedPosition, passing: Passing) -> Option<(Value, Value)> {
    let position = array.next_from(tracked.get(array))?;
    let key = array.at(position)?.0.to_value();
    let value = match passing {
        Passing::ByValue => array.at(position)?.1.copied(),
        Passing::ByReference => match array.at(position)?.1 {
            bound if bound.as_reference().is_some() && array.refcount() == 1 => bound.clone(),
            _ => array.at_mut(position)?.make_reference().into(),
        },
    };
    tracked.set(array, position.next());
    Some((value, key))
}

impl Foreach {
    pub(crate) fn over_variable(variable: Ref) -> Value {
        let position = variable.with(|value| {
            let array = value.as_array_mut()?;
            array.unshare();
            Some(TrackedPosition::new(array))
        });
        position.map_or(Value::UNDEF, |position| Foreach::Elements { variable, position }.into_value())
    }

    pub(crate) fn over_object(vm: &mut Vm, object: &Object, passing: Passing) -> Result<Value> {
        let state = if object.class().is_traversable() {
            Foreach::Iterator {
                iterator: vm.open_iterator(object, passing == Passing::ByReference)?,
                started: false,
                _identity: vm.new_std_object(),
            }
        } else {
            let object = vm.initialized(object)?;
            Foreach::Properties(Properties::of(vm, object)?)
        };
        Ok(state.into_value())
    }

    fn into_value(self) -> Value {
        Resource::without_id(self).into()
    }

    /// The next value and its key. An iterator is asked for the key only if it is wanted.
    pub(crate) fn step(&mut self, vm: &mut Vm, passing: Passing, wants_key: bool) -> Result<Option<(Value, Value)>> {
        match self {
            Foreach::Elements { variable, position } => {
                let next = variable.with(|value| value.as_array_mut().map(|array| advance(array, position, passing)));
                match (next, variable.get().clone()) {
                    (Some(next), _) => Ok(next),
                    (None, other) => {
                        let Some(object) = other.as_object().filter(|object| !object.class().is_traversable()) else {
                            vm.warn_not_iterable(&other);
                            return Ok(None);
                        };
                        *self = Foreach::Properties(Properties::of(vm, object.clone())?);
                        self.step(vm, passing, wants_key)
                    }
                }
            }
            Foreach::Properties(properties) => properties.step(vm, passing),
            Foreach::Iterator { iterator, started, .. } => {
                if core::mem::replace(started, true) { iterator.next(vm) } else { iterator.rewind(vm) }?;
                let Some(mut value) = iterator.current(vm)? else { return Ok(None) };
                match passing {
                    Passing::ByValue => value = value.into_target(),
                    Passing::ByReference => _ = value.make_reference(),
                }
                Ok(Some((value, if wants_key { iterator.key(vm)?.into_target() } else { Value::NULL })))
            }
        }
    }
}

impl Properties {
    fn of(vm: &mut Vm, object: Object) -> Result<Self> {
        let native = vm.native_properties(&object)?;
        let native: alloc::vec::Vec<_> = native.iter().map(|(name, value)| (value.copied(), name.to_value())).collect();
        let declared = object.class().ordered_properties().iter();
        Ok(Properties { object, scope: vm.scope(), declared, native: native.into_iter(), position: None })
    }

    fn step(&mut self, vm: &mut Vm, passing: Passing) -> Result<Option<(Value, Value)>> {
        while let Some(&property) = self.declared.next() {
            if !is_visible(self.object.class(), property, self.scope) {
                continue;
            }
            let value = match passing {
                Passing::ByValue => vm.listed_value(&self.object, property)?.map(Value::into_target),
                Passing::ByReference => self.reference_to(vm, property)?,
            };
            if let Some(value) = value {
                return Ok(Some((value, (&property.name).into())));
            }
        }
        if let Some((mut value, name)) = self.native.next() {
            if passing == Passing::ByReference {
                value.make_reference();
            }
            return Ok(Some((value, name)));
        }
        if self.object.dynamic_properties().is_none() {
            return Ok(None);
        }
        loop {
            let next = self.object.with_dynamic_properties(|table| {
                table.unshare();
                advance(table, self.position.get_or_insert_with(|| TrackedPosition::new(table)), passing)
            });
            let Some((value, key)) = next else { return Ok(None) };
            match key.as_str() {
                Some(name) if is_shadowed(self.object.class(), name, self.scope) => {}
                Some(name) if name.first() == Some(&0) => {
                    return Ok(Some((value, unmangle(name).map_or(&**name, |key| key.name).into())));
                }
                _ => return Ok(Some((value, key))),
            }
        }
    }

    fn reference_to(&self, vm: &mut Vm, property: &'static Property) -> Result<Option<Value>> {
        let (object, name) = (&self.object, Named(property));
        match (property.get_hook, property.storage) {
            (Some(hook), _) if hook.has(FunctionFlags::RETURNS_REFERENCE) => {
                let mut value = vm.call_for_reference(&Callable::new(hook, object.into()), &[])?;
                Ok(Some(value.make_reference().into()))
            }
            (None, PropertyStorage::Virtual) => Ok(None),
            (None, PropertyStorage::Slot(slot)) if object.slots()[slot as usize].is_undef() => Ok(None),
            (_, PropertyStorage::Slot(slot)) if !property.has_hooks() => {
                if property.readonly {
                    return Err(vm.error(format_args!("Cannot acquire reference to readonly property {name}")));
                }
                // SAFETY: the slot is one of the class's, and no PHP code runs while it is borrowed.
                vm.reference_to_property(property, Some(object), unsafe { &mut *object.slot_pointer(slot) }).map(Some)
            }
            _ => Err(vm.error(format_args!(
                "Cannot create reference to property {}::${}",
                object.class(),
                property.name
            ))),
        }
    }
}

impl Vm {
    #[cold]
    pub(crate) fn warn_not_iterable(&mut self, subject: &Value) {
        self.warning(format_args!(
            "foreach() argument must be of type array|object, {} given",
            ops::value_name(subject)
        ));
    }
}

/// The common step of a `foreach` by reference: the next element of an array, as a reference. The outer `None` means
/// that the state is of another kind, and that nothing has been done.
#[inline]
pub fn next_element_by_reference(state: &Value) -> Option<Option<(Value, Value)>> {
    let state = state.as_resource()?.data::<Foreach>()?;
    let Foreach::Elements { variable, position } = &*state else { return None };
    variable.with(|value| value.as_array_mut().map(|array| advance(array, position, Passing::ByReference)))
}

/// The commonest step of all, to the very next element of a list. `None` means that nothing has been done.
#[inline(always)]
pub fn next_in_list_by_reference(state: &Value) -> Option<(Value, Value)> {
    let state = state.as_resource()?.data::<Foreach>()?;
    let Foreach::Elements { variable, position } = &*state else { return None };
    variable.with(|value| {
        let (index, element) = position.step_in_list(value.as_array_mut()?)?;
        Some((element.make_reference().into(), index.0.into()))
    })
}
