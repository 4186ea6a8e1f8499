//! Writing to `$container[$key]`.

use phpr_bytecode::{Access, Update};
use phpr_value::{Array, Key, KeyRef, Object, Str, Tag, Value};

use super::element_read::plain_key;
use super::{Place, PlaceUse};
use crate::{Callable, ObjectExt, Result, Throw, Vm};

const FALSE_TO_ARRAY: &str = "Automatic conversion of false to array is deprecated";

/// What a place turns out to hold when an element of it is written.
enum Container {
    Array,
    String,
    Object(Object),
}

impl Vm {
    /// Makes an array of null or false.
    #[inline]
    fn container_in(&mut self, place: &mut Place) -> Result<Container> {
        let target = place.target();
        match target.tag() {
            Tag::Array => Ok(Container::Array),
            Tag::Str => Ok(Container::String),
            tag @ (Tag::Undef | Tag::Null | Tag::False) => {
                self.check_reference_takes_array(place.contents())?;
                place.target().set(Array::new().into());
                if tag == Tag::False {
                    place.pin(self);
                    self.deprecated(FALSE_TO_ARRAY);
                }
                self.check().map(|()| Container::Array)
            }
            _ => (target.as_object().cloned().map(Container::Object))
                .ok_or_else(|| self.error("Cannot use a scalar value as an array")),
        }
    }

    /// The address of an element of the array in `place`. `None` if it is missing under `Unset`, or if an error
    /// handler replaced the array.
    #[inline]
    fn element_address(
        &mut self,
        place: &mut Place,
        key: Option<&Value>,
        access: Access,
    ) -> Result<Option<*mut Value>> {
        let Some(key) = key else {
            let Some(array) = place.target().as_array_mut() else { return Ok(None) };
            return match array.try_push(Value::NULL) {
                Some(slot) => Ok(Some(slot)),
                None => Err(self.next_element_is_occupied()),
            };
        };
        let converted;
        let key = match plain_key(key) {
            Some(key) => key,
            None => {
                converted = self.converted_key(place, key)?;
                let Some(key) = &converted else { return Ok(None) };
                KeyRef::from(key)
            }
        };
        if matches!(access, Access::ReadWrite | Access::Unset) {
            let found = place.target().as_array_mut().and_then(|array| array.get_mut(key));
            if found.is_some() || access == Access::Unset {
                return Ok(found.map(core::ptr::from_mut));
            }
            let warn = |vm: &mut Vm| {
                vm.warn_undefined_key(key);
                vm.check()
            };
            if self.unless_disturbed(place, warn)?.is_none() {
                return Ok(None);
            }
        }
        Ok(place.target().as_array_mut().map(|array| core::ptr::from_mut(array.entry(key))))
    }

    /// Runs `warn` in the middle of a write to the array in `place`. As in PHP, the write is abandoned (`None`) if an
    /// error handler changes the array or takes a copy of it.
    #[cold]
    fn unless_disturbed<T>(&mut self, place: &mut Place, warn: impl FnOnce(&mut Vm) -> Result<T>) -> Result<Option<T>> {
        place.pin(self);
        let Some(array) = place.target().as_array_mut() else { return Ok(None) };
        array.unshare();
        let before = array.clone();
        let result = warn(self)?;
        let is_intact = before.refcount() == 2 && place.target().as_array().is_some_and(|now| now.is_same(&before));
        Ok(is_intact.then_some(result))
    }

    fn converted_key(&mut self, place: &mut Place, key: &Value) -> Result<Option<Key>> {
        match key.as_float() {
            Some(whole) if whole.abs() < 1e15 && whole as i64 as f64 == whole => Ok(Some(Key::Int(whole as i64))),
            _ => self.unless_disturbed(place, |vm| vm.array_key(key)),
        }
    }

    /// Fetches an element to be written to: an address, a reference, or a value whose changes go nowhere.
    pub(crate) fn fetch_element(
        &mut self,
        mut place: Place,
        key: Option<&Value>,
        access: Access,
        usage: impl FnOnce() -> PlaceUse,
    ) -> Result<Value> {
        if access == Access::Unset && !self.has_elements_to_unset(&mut place)? {
            return Ok(Value::NULL);
        }
        match self.container_in(&mut place)? {
            Container::Array => {
                let Some(slot) = self.element_address(&mut place, key, access)? else { return Ok(Value::NULL) };
                // SAFETY: the address was just found.
                let element = unsafe { &mut *slot };
                Ok(match access {
                    Access::Reference => element.make_reference().into(),
                    _ if place.is_last_owner() => element.clone(),
                    _ => Value::indirect(slot),
                })
            }
            Container::String if access == Access::Unset => Err(self.string_offset_unset(key, usage())),
            Container::String => Err(self.string_offset_misuse(key, Some(usage()))),
            Container::Object(object) => {
                let element = self.fetch_overloaded_element(&object, key, access)?;
                Ok(as_fetched(element, access))
            }
        }
    }

    fn fetch_overloaded_element(&mut self, object: &Object, key: Option<&Value>, access: Access) -> Result<Value> {
        let getter = Callable::new(self.array_access_of(object)?.get, object.into());
        let element = match object.class().element_handlers(getter.func).and_then(|handlers| handlers.fetch) {
            Some(fetch) => fetch(self, object, key, access)?,
            None => self.call_for_reference(&getter, &[key.cloned().into()])?,
        };
        if !matches!(element.tag(), Tag::Ref | Tag::Object) {
            self.notice(format_args!(
                "Indirect modification of overloaded element of {} has no effect",
                object.class()
            ));
        }
        Ok(element)
    }

    /// Updates `$place[$key]` or `$place[]`, and gives the expression's value.
    pub(crate) fn update_element(
        &mut self,
        place: &mut Place,
        key: Option<&Value>,
        update: Update,
        operand: Value,
    ) -> Result<Value> {
        let binds = update == Update::Bind && operand.tag() == Tag::Ref;
        let replaces = matches!(update, Update::Set | Update::Bind);
        match self.container_in(place)? {
            Container::Array => {
                let access = if replaces { Access::Write } else { Access::ReadWrite };
                let Some(slot) = self.element_address(place, key, access)? else { return Ok(Value::NULL) };
                // SAFETY: the address was just found.
                self.update_place(&mut unsafe { Place::at(slot) }, update, operand)
            }
            Container::String => match key {
                Some(key) if replaces && !binds => self.assign_string_offset(place, key, operand.target()),
                _ => Err(self.string_offset_misuse(key, binds.then_some(PlaceUse::Reference))),
            },
            Container::Object(object) if binds => Err(self.bind_overloaded_element(&object, key)),
            Container::Object(object) => {
                let methods = self.array_access_of(&object)?;
                let (key, mut new) = (key.cloned(), operand.into_target());
                if !replaces {
                    let old = self.call_method(&object, methods.get, &[key.clone().into()])?;
                    new = self.updated(&old, update, &new)?;
                }
                self.write_offset(&object, key.as_ref(), new.clone())?;
                Ok(new)
            }
        }
    }

    /// `$object[$key] = $value`, or `$object[] = $value`.
    pub(super) fn write_offset(&mut self, object: &Object, key: Option<&Value>, value: Value) -> Result {
        let method = self.array_access_of(object)?.set;
        match object.class().element_handlers(method) {
            Some(handlers) => (handlers.write)(self, object, key, value),
            None => self.call_method(object, method, &[key.cloned().into(), value]).map(drop),
        }
    }

    #[cold]
    fn bind_overloaded_element(&mut self, object: &Object, key: Option<&Value>) -> Throw {
        (self.fetch_overloaded_element(object, key, Access::Write).err())
            .unwrap_or_else(|| self.error("Cannot assign by reference to an array dimension of an object"))
    }

    fn has_elements_to_unset(&mut self, place: &mut Place) -> Result<bool> {
        match place.target().tag() {
            Tag::Array | Tag::Str | Tag::Object => return Ok(true),
            Tag::Undef | Tag::Null => {}
            Tag::False => self.deprecated(FALSE_TO_ARRAY),
            _ => return Err(self.error("Cannot unset offset in a non-array variable")),
        }
        Ok(false)
    }

    pub(crate) fn unset_element(&mut self, place: &mut Place, key: &Value) -> Result {
        if !self.has_elements_to_unset(place)? {
            return Ok(());
        }
        match self.container_in(place)? {
            Container::Array => {
                let key = match plain_key(key) {
                    Some(key) => key.to_key(),
                    None if key.is_null() => Key::Str(Str::empty()),
                    None => {
                        place.pin(self);
                        self.key_or(key, "unset", "on array")?
                    }
                };
                place.target().as_array_mut().and_then(|array| array.remove(&key));
                Ok(())
            }
            Container::String => Err(self.error("Cannot unset string offsets")),
            Container::Object(object) => {
                let methods = self.array_access_of(&object)?;
                self.call_method(&object, methods.unset, core::slice::from_ref(key)).map(drop)
            }
        }
    }
}

/// What a write fetch yields for a value that a method computed.
pub(super) fn as_fetched(mut value: Value, access: Access) -> Value {
    if access == Access::Reference {
        value.make_reference();
    }
    value
}
