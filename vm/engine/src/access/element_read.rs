//! Reading `$container[$key]`, and asking whether it is there.

use phpr_value::ops::{self, type_name, value_name};
use phpr_value::{Array, Key, KeyRef, Object, Str, Value, View};

use super::Presence;
use crate::class::ArrayAccessMethods;
use crate::{ObjectExt, Result, Throw, Vm};

/// The key, if it needs no conversion.
#[inline(always)]
pub(super) fn plain_key(key: &Value) -> Option<KeyRef<'_>> {
    match key.view() {
        View::Int(index) => Some(KeyRef::Int(index)),
        View::Str(text) => Some(KeyRef::normalized(text)),
        View::Bool(flag) => Some(KeyRef::Int(flag.into())),
        _ => None,
    }
}

impl Vm {
    /// The key that `$array[$key]` uses, with PHP's warnings and error.
    #[inline]
    pub fn array_key(&mut self, key: &Value) -> Result<Key> {
        self.key_or(key, "access", "on array")
    }

    #[inline]
    pub(super) fn key_or(&mut self, key: &Value, verb: &str, context: &str) -> Result<Key> {
        let converted = self.diagnosed(|diagnostics| ops::to_key(key, diagnostics));
        self.check()?;
        converted
            .ok_or_else(|| self.type_error(format_args!("Cannot {verb} offset of type {} {context}", type_name(key))))
    }

    #[cold]
    pub fn warn_undefined_key(&mut self, key: KeyRef<'_>) {
        match key {
            KeyRef::Int(index) => self.warning(format_args!("Undefined array key {index}")),
            KeyRef::Str(name) => self.warning(format_args!("Undefined array key \"{name}\"")),
        }
    }

    #[cold]
    pub fn next_element_is_occupied(&mut self) -> Throw {
        self.error("Cannot add element to the array as the next element is already occupied")
    }

    pub(super) fn array_access_of(&mut self, object: &Object) -> Result<ArrayAccessMethods> {
        let class = object.class();
        class.magic.array_access.ok_or_else(|| self.error(format_args!("Cannot use object of type {class} as array")))
    }

    #[inline]
    fn find_element<'a>(&mut self, array: &'a Array, key: &Value, context: &str) -> Result<Option<&'a Value>> {
        Ok(match plain_key(key) {
            Some(key) => array.get(key),
            None => array.get(&self.key_or(key, "access", context)?),
        })
    }

    /// `$container[$key]`. The caller owns `container`, which is no reference.
    pub fn read_element(&mut self, container: &Value, key: &Value) -> Result<Value> {
        match container.view() {
            View::Array(array) => {
                let key = self.array_key(key)?;
                Ok(array.get(&key).map(Value::copied).unwrap_or_else(|| {
                    self.warn_undefined_key((&key).into());
                    Value::NULL
                }))
            }
            View::Str(text) => self.read_string_offset(text, key),
            View::Object(object) => {
                let methods = self.array_access_of(object)?;
                match object.class().element_handlers(methods.get) {
                    Some(handlers) => (handlers.read)(self, object, key),
                    None => self.call_method(object, methods.get, core::slice::from_ref(key)),
                }
            }
            _ => {
                self.warning(format_args!("Trying to access array offset on {}", value_name(container)));
                Ok(Value::NULL)
            }
        }
    }

    /// `$container[$key] ?? null`.
    pub fn peek_element(&mut self, container: &Value, key: &Value) -> Result<Value> {
        match container.view() {
            View::Array(array) => Ok(self.find_element(array, key, "on array")?.map(Value::copied).into()),
            View::Str(text) => self.peek_string_offset(text, key),
            View::Object(_) if self.has_element(container, key, Presence::Set)? => self.read_element(container, key),
            _ => Ok(Value::NULL),
        }
    }

    /// `[$key => $x] = $container`.
    pub(crate) fn destructure(&mut self, container: &Value, key: &Value) -> Result<Value> {
        match container.view() {
            View::Array(_) | View::Object(_) => return self.read_element(container, key),
            View::Null => {}
            _ => self.warning(format_args!("Cannot use {} as array", type_name(container))),
        }
        Ok(Value::NULL)
    }

    /// `isset($container[$key])` or `!empty($container[$key])`.
    pub fn has_element(&mut self, container: &Value, key: &Value, presence: Presence) -> Result<bool> {
        let found = match container.view() {
            View::Array(array) => self.find_element(array, key, "in isset or empty")?.map(Value::copied),
            View::Str(text) => self.probe_string_offset(text, key),
            View::Object(object) => {
                let (methods, arguments) = (self.array_access_of(object)?, core::slice::from_ref(key));
                let exists = match object.class().element_handlers(methods.exists) {
                    Some(handlers) => (handlers.is_set)(self, object, key)?,
                    None => ops::is_truthy(&self.call_method(object, methods.exists, arguments)?),
                };
                if !exists || presence != Presence::Truthy {
                    return Ok(exists);
                }
                if let Some(truth) = object.class().handlers.element_truth.filter(|_| methods.get.builtin.is_some()) {
                    return truth(self, object, key);
                }
                Some(self.call_method(object, methods.get, arguments)?)
            }
            _ => None,
        };
        Ok(found.is_some_and(|value| self.satisfies(&value, presence)))
    }

    /// `array_key_exists`.
    pub fn key_exists(&mut self, key: &Value, array: &Array) -> Result<bool> {
        if key.target().is_null() {
            self.deprecated(
                "Using null as the key parameter for array_key_exists() is deprecated, use an empty string instead",
            );
            return Ok(array.contains(&Str::empty()));
        }
        Ok(self.find_element(array, key, "on array")?.is_some())
    }
}
