//! Conversions and operators, with their warnings reported and their objects asked.

use phpr_value::ops::{self, Diagnostics, Failure, Level};
use phpr_value::{Array, BinaryOp, Cast, KeyRef, Object, Str, Tag, Value, View, static_str};

use crate::class::Purpose;
use crate::{ObjectExt, Result, Throw, Vm};

impl Vm {
    /// Runs an operation of [`ops`] and reports its warnings.
    #[inline]
    pub fn diagnosed<T>(&mut self, operation: impl FnOnce(&mut Diagnostics) -> T) -> T {
        let mut diagnostics = Diagnostics::new();
        let result = operation(&mut diagnostics);
        if !diagnostics.is_empty() {
            self.raise_all(diagnostics);
        }
        result
    }

    /// As [`Self::diagnosed`], and throws its error.
    #[inline]
    pub fn attempt<T>(
        &mut self,
        operation: impl FnOnce(&mut Diagnostics) -> core::result::Result<T, Failure>,
    ) -> Result<T> {
        let result = self.diagnosed(operation);
        self.check()?;
        result.map_err(|failure| self.throw_failure(failure))
    }

    #[cold]
    pub(super) fn raise_all(&mut self, diagnostics: Diagnostics) {
        for diagnostic in diagnostics {
            match diagnostic.level {
                Level::Warning => self.warning(diagnostic.message),
                Level::Notice => self.notice(diagnostic.message),
                Level::Deprecated => self.deprecated(diagnostic.message),
            }
        }
    }

    #[cold]
    pub fn throw_failure(&mut self, failure: Failure) -> Throw {
        self.throw_new(failure.class.name(), failure.message)
    }

    #[inline]
    pub fn to_str(&mut self, value: &Value) -> Result<Str> {
        match value.view() {
            View::Str(text) => Ok(text.clone()),
            _ => self.other_to_str(value),
        }
    }

    fn other_to_str(&mut self, value: &Value) -> Result<Str> {
        let View::Object(object) = value.view() else {
            return self.attempt(|diagnostics| Ok(ops::to_str(value, diagnostics)));
        };
        let class = object.class();
        self.stringify(&object.clone())?
            .ok_or_else(|| self.error(format_args!("Object of class {class} could not be converted to string")))
    }

    /// The object's string form, if it has one.
    pub fn stringify(&mut self, object: &Object) -> Result<Option<Str>> {
        let text = match object.class().magic.to_string {
            Some(method) => Some(self.call_method(object, method, &[])?),
            None => self.native_cast(&object.into(), Cast::String),
        };
        Ok(text.and_then(Value::into_str))
    }

    #[inline]
    pub(super) fn native_cast(&mut self, value: &Value, cast: Cast) -> Option<Value> {
        let object = value.target().as_object()?;
        object.class().handlers.cast?(self, &object.clone(), cast)
    }

    #[inline]
    pub fn to_bool(&mut self, value: &Value) -> bool {
        let native = value.target().as_object().and_then(|object| Some(object.class().handlers.truth?(object)));
        native.unwrap_or_else(|| self.diagnosed(|diagnostics| ops::to_bool(value, diagnostics)))
    }

    #[inline]
    pub fn to_int(&mut self, value: &Value) -> i64 {
        let converted = self.native_cast(value, Cast::Int);
        self.diagnosed(|diagnostics| ops::to_int(converted.as_ref().unwrap_or(value), diagnostics))
    }

    #[inline]
    pub fn to_float(&mut self, value: &Value) -> f64 {
        let converted = self.native_cast(value, Cast::Float);
        self.diagnosed(|diagnostics| ops::to_float(converted.as_ref().unwrap_or(value), diagnostics))
    }

    pub fn to_array(&mut self, value: &Value) -> Result<Array> {
        let View::Object(object) = value.view() else {
            let array = self.attempt(|diagnostics| Ok(ops::cast(Cast::Array, value, diagnostics)))?;
            return Ok(array.and_then(Value::into_array).unwrap_or_default());
        };
        if object.class() == self.closure_class() {
            return Ok(Array::from_iter([object]));
        }
        self.properties_of(&object.clone(), Purpose::ArrayCast).map(with_normalized_keys)
    }

    /// `(object) $value`.
    pub fn to_object(&mut self, value: &Value) -> Result<Object> {
        let properties = match value.view() {
            View::Object(object) => return Ok(object.clone()),
            View::Null => Array::new(),
            View::Array(array) => with_string_keys(array),
            scalar => {
                let mut properties = Array::new();
                properties.set(&static_str!("scalar"), value.copied());
                if matches!(scalar, View::Float(number) if number.is_nan()) {
                    self.diagnosed(|diagnostics| ops::nan_coerced("object", diagnostics));
                }
                properties
            }
        };
        let object = self.new_std_object();
        if !properties.is_empty() {
            object.with_dynamic_properties(|table| *table = properties);
        }
        Ok(object)
    }

    /// The digits that dumps and serializations give a float.
    pub fn serialize_precision(&mut self) -> ops::Precision {
        ops::Precision::from_setting(self.ini_int("serialize_precision"))
    }

    pub fn cast(&mut self, cast: Cast, value: &Value) -> Result<Value> {
        Ok(match cast {
            Cast::Int => self.to_int(value).into(),
            Cast::Float => self.to_float(value).into(),
            Cast::String => self.to_str(value)?.into(),
            Cast::Array => self.to_array(value)?.into(),
            Cast::Object => self.to_object(value)?.into(),
        })
    }

    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        let is_object = |value: &Value| value.target().tag() == Tag::Object;
        if op == BinaryOp::Concat && (is_object(left) || is_object(right)) {
            let right = right.copied();
            let (left, right) = (self.to_str(left)?, self.to_str(&right)?);
            return Ok(Str::concat(&[&left, &right]).into());
        }
        if !is_object(left) && !is_object(right) {
            return self.attempt(|diagnostics| ops::binary(op, left, right, diagnostics));
        }
        if let Some(operate) =
            [left, right].into_iter().find_map(|side| side.target().as_object()?.class().handlers.operate)
            && let Some(result) = operate(self, op, &left.copied(), &right.copied())?
        {
            return Ok(result);
        }
        // An object that casts natively counts as the number that its text starts with.
        let mut number =
            |value| Some(Value::from(ops::to_number(&self.native_cast(value, Cast::String)?, &mut Diagnostics::new())));
        let numbers = (number(left), number(right));
        let (left, right) = (numbers.0.as_ref().unwrap_or(left), numbers.1.as_ref().unwrap_or(right));
        self.attempt(|diagnostics| ops::binary(op, left, right, diagnostics))
    }
}

/// A table of properties as an array: `"5"` becomes `5`.
pub(super) fn with_normalized_keys(table: Array) -> Array {
    fn normalized(key: KeyRef<'_>) -> KeyRef<'_> {
        if let KeyRef::Str(name) = key { KeyRef::normalized(name) } else { key }
    }
    if table.keys().all(|key| matches!((key, normalized(key)), (KeyRef::Int(_), _) | (_, KeyRef::Str(_)))) {
        return table;
    }
    let mut array = Array::new();
    table.iter().for_each(|(key, value)| array.set(normalized(key), value.copied_element()));
    array
}

fn with_string_keys(array: &Array) -> Array {
    if array.keys().all(|key| matches!(key, KeyRef::Str(_))) {
        return array.clone();
    }
    let mut table = Array::with_hash_capacity(array.len());
    for (key, value) in array {
        match key {
            KeyRef::Int(index) => table.set(&ops::int_to_str(index), value.copied_element()),
            name => table.set(name, value.copied_element()),
        }
    }
    table
}
