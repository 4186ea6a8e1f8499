//! Conversions, and the names of types in messages.

use alloc::format;

use super::diagnostic::{deprecate, warn};
use super::numeric::saturate;
use super::{
    Diagnostics, FloatText, Number, Numeric, float_to_str, int_to_str, parse_numeric, precision, str_to_float,
    str_to_int,
};
use crate::{Array, Cast, Key, Str, StrBuf, Value, View, static_str};

/// Truth, without the warning that NAN earns; see [`to_bool`].
#[inline]
pub fn is_truthy(value: &Value) -> bool {
    match value.view() {
        View::Null => false,
        View::Bool(value) => value,
        View::Int(value) => value != 0,
        View::Float(value) => value != 0.0,
        View::Str(text) => !matches!(**text, [] | [b'0']),
        View::Array(array) => !array.is_empty(),
        View::Object(_) | View::Resource(_) => true,
    }
}

#[cold]
pub fn nan_coerced(target: &str, diagnostics: &mut Diagnostics) {
    warn(diagnostics, format!("unexpected NAN value was coerced to {target}"));
}

#[inline]
fn check_nan(value: &Value, target: &str, diagnostics: &mut Diagnostics) {
    if value.target().as_float().is_some_and(f64::is_nan) {
        nan_coerced(target, diagnostics);
    }
}

#[inline]
pub fn to_bool(value: &Value, diagnostics: &mut Diagnostics) -> bool {
    check_nan(value, "bool", diagnostics);
    is_truthy(value)
}

#[inline(always)]
pub fn float_fits_int(value: f64) -> bool {
    (i64::MIN as f64..i64::MAX as f64).contains(&value)
}

/// Truncates, modulo 2^64; infinities and NAN give zero. Reports nothing.
#[inline]
pub fn float_to_int(value: f64) -> i64 {
    if float_fits_int(value) {
        return value as i64;
    }
    // From 2^63 up, a float is its 53-bit mantissa shifted left by at least eleven.
    let mantissa = (value.to_bits() & ((1 << 52) - 1)) | (1 << 52);
    let shift = ((value.to_bits() >> 52) & 0x7FF) as u32 - 1075;
    let magnitude = mantissa.checked_shl(shift).unwrap_or(0) as i64;
    if value < 0.0 { magnitude.wrapping_neg() } else { magnitude }
}

/// `(int) $value`.
#[inline]
pub fn float_to_int_explicitly(value: f64, diagnostics: &mut Diagnostics) -> i64 {
    if !float_fits_int(value) {
        unrepresentable(value, diagnostics);
    }
    float_to_int(value)
}

#[cold]
fn unrepresentable(value: f64, diagnostics: &mut Diagnostics) {
    let text = FloatText::shortest(value);
    warn(diagnostics, format!("The float {text} is not representable as an int, cast occurred"));
}

/// A float used as an array key or as an operand of an integer operator.
#[inline]
pub fn float_to_int_implicitly(value: f64, diagnostics: &mut Diagnostics) -> i64 {
    let whole = float_to_int_explicitly(value, diagnostics);
    if whole as f64 != value && (float_fits_int(value) || value.is_nan()) {
        float_loses_precision(value, diagnostics);
    }
    whole
}

#[cold]
fn float_loses_precision(value: f64, diagnostics: &mut Diagnostics) {
    let text = FloatText::shortest(value);
    deprecate(diagnostics, format!("Implicit conversion from float {text} to int loses precision"));
}

/// As [`float_to_int_implicitly`], for the float that `text` spells.
pub(super) fn float_string_to_int(value: f64, text: &Str, diagnostics: &mut Diagnostics) -> i64 {
    let whole = saturate(value);
    if whole as f64 != value {
        deprecate(diagnostics, format!("Implicit conversion from float-string \"{text}\" to int loses precision"));
    }
    whole
}

#[cold]
fn object_is_not_a_number(value: &Value, target: &str, diagnostics: &mut Diagnostics) {
    warn(diagnostics, format!("Object of class {} could not be converted to {target}", type_name(value)));
}

/// `(int) $value`.
#[inline]
pub fn to_int(value: &Value, diagnostics: &mut Diagnostics) -> i64 {
    match value.view() {
        View::Int(value) => value,
        View::Str(text) => str_to_int(text),
        View::Float(value) => float_to_int_explicitly(value, diagnostics),
        View::Resource(resource) => resource.id().into(),
        View::Object(_) => {
            object_is_not_a_number(value, "int", diagnostics);
            1
        }
        _ => is_truthy(value).into(),
    }
}

/// `(float) $value`.
#[inline]
pub fn to_float(value: &Value, diagnostics: &mut Diagnostics) -> f64 {
    match value.view() {
        View::Float(value) => value,
        View::Str(text) => str_to_float(text),
        View::Object(_) => {
            object_is_not_a_number(value, "float", diagnostics);
            1.0
        }
        _ => to_int(value, diagnostics) as f64,
    }
}

/// The nearest number, with no complaint about strings that are not numeric.
pub fn to_number(value: &Value, diagnostics: &mut Diagnostics) -> Number {
    match value.view() {
        View::Float(value) => Number::Float(value),
        View::Str(text) => match parse_numeric(text) {
            Numeric::Whole(number) | Numeric::Leading(number) => number,
            Numeric::No => Number::Int(0),
        },
        View::Object(_) => {
            object_is_not_a_number(value, "number", diagnostics);
            Number::Int(1)
        }
        _ => Number::Int(to_int(value, diagnostics)),
    }
}

/// `(string) $value`. The engine converts objects first; one that gets here gives its class's name.
#[inline]
pub fn to_str(value: &Value, diagnostics: &mut Diagnostics) -> Str {
    match value.view() {
        View::Str(text) => text.clone(),
        View::Int(value) => int_to_str(value),
        _ => other_to_str(value, diagnostics),
    }
}

fn other_to_str(value: &Value, diagnostics: &mut Diagnostics) -> Str {
    check_nan(value, "string", diagnostics);
    match value.view() {
        View::Bool(true) => Str::byte(b'1'),
        View::Float(value) => float_to_str(value),
        View::Array(_) => {
            warn(diagnostics, "Array to string conversion");
            static_str!("Array")
        }
        View::Resource(resource) => format!("Resource id #{}", resource.id()).into(),
        View::Object(_) => type_name(value),
        _ => Str::empty(),
    }
}

/// Appends what [`to_str`] gives, without making a string of a number first.
#[inline]
pub fn append_value(buffer: &mut StrBuf, value: &Value, diagnostics: &mut Diagnostics) {
    match value.view() {
        View::Str(text) => buffer.append(text),
        View::Int(value) => buffer.append_int(value),
        View::Float(value) if !value.is_nan() => buffer.append(&*FloatText::new(value, precision())),
        _ => buffer.append(other_to_str(value, diagnostics)),
    }
}

/// Whether the value's string form, or its order against a string, can change with the `precision` setting.
pub fn depends_on_precision(value: &Value) -> bool {
    match value.view() {
        View::Float(_) => true,
        View::Array(array) => array.values().any(depends_on_precision),
        _ => false,
    }
}

/// A cast. `None` when it makes an object or needs to look into one.
pub fn cast(target: Cast, value: &Value, diagnostics: &mut Diagnostics) -> Option<Value> {
    Some(match (target, value.view()) {
        (Cast::Int, _) => to_int(value, diagnostics).into(),
        (Cast::Float, _) => to_float(value, diagnostics).into(),
        (Cast::Object, View::Object(_)) | (Cast::Array, View::Array(_)) => value.copied(),
        (Cast::Object, _) | (_, View::Object(_)) => return None,
        (Cast::String, _) => to_str(value, diagnostics).into(),
        (Cast::Array, View::Null) => Array::new().into(),
        (Cast::Array, _) => {
            check_nan(value, "array", diagnostics);
            Array::from_iter([value.copied()]).into()
        }
    })
}

/// The key that `$array[$value]` uses. `None` for an array or an object: the message depends on the access.
#[inline]
pub fn to_key(value: &Value, diagnostics: &mut Diagnostics) -> Option<Key> {
    Some(match value.view() {
        View::Int(index) => Key::Int(index),
        View::Str(text) => Key::normalized(text.clone()),
        View::Bool(value) => Key::Int(value.into()),
        View::Float(value) => Key::Int(float_to_int_implicitly(value, diagnostics)),
        View::Null => {
            deprecate(diagnostics, "Using null as an array offset is deprecated, use an empty string instead");
            Key::Str(Str::empty())
        }
        View::Resource(resource) => {
            warn(diagnostics, format!("Resource ID#{0} used as offset, casting to integer ({0})", resource.id()));
            Key::Int(resource.id().into())
        }
        View::Array(_) | View::Object(_) => return None,
    })
}

/// The type as declarations spell it; for an object, its class.
pub fn type_name(value: &Value) -> Str {
    match value.view() {
        View::Null => static_str!("null"),
        View::Bool(_) => static_str!("bool"),
        View::Int(_) => static_str!("int"),
        View::Float(_) => static_str!("float"),
        View::Str(_) => static_str!("string"),
        View::Array(_) => static_str!("array"),
        View::Resource(_) => static_str!("resource"),
        View::Object(object) => {
            // An anonymous class's name goes on after a zero byte.
            let name = object.class_name();
            name.slice(0..name.iter().position(|&byte| byte == 0).unwrap_or(name.len()))
        }
    }
}

/// As [`type_name`], but `true` or `false` for a boolean: the word before "given" in a message.
pub fn value_name(value: &Value) -> Str {
    match value.view() {
        View::Bool(true) => static_str!("true"),
        View::Bool(false) => static_str!("false"),
        _ => type_name(value),
    }
}

/// The name that `gettype` gives.
pub fn legacy_type_name(value: &Value) -> Str {
    match value.view() {
        View::Null => static_str!("NULL"),
        View::Bool(_) => static_str!("boolean"),
        View::Int(_) => static_str!("integer"),
        View::Float(_) => static_str!("double"),
        View::Object(_) => static_str!("object"),
        View::Resource(resource) if resource.is_closed() => static_str!("resource (closed)"),
        _ => type_name(value),
    }
}
