//! Scalar coercion for type declarations.
//!
//! The `weak_` functions give `None` where PHP throws a `TypeError`. They refuse null, which only built-ins accept,
//! and objects, which need `__toString`.

use super::convert::float_string_to_int;
use super::{Diagnostics, Number, float_fits_int, float_to_int_implicitly, parse_number, to_bool, to_str};
use crate::{Str, TagSet, Value, View};

/// The `strict_types` mode of the code that supplies a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Typing {
    Weak,
    Strict,
}

pub fn weak_number(value: &Value) -> Option<Number> {
    match value.view() {
        View::Int(value) => Some(Number::Int(value)),
        View::Float(value) => Some(Number::Float(value)),
        View::Bool(value) => Some(Number::Int(value.into())),
        View::Str(text) => parse_number(text),
        _ => None,
    }
}

pub fn weak_int(value: &Value, diagnostics: &mut Diagnostics) -> Option<i64> {
    match (weak_number(value)?, value.view()) {
        (Number::Int(value), _) => Some(value),
        (Number::Float(value), _) if !float_fits_int(value) => None,
        (Number::Float(value), View::Str(text)) => Some(float_string_to_int(value, text, diagnostics)),
        (Number::Float(value), _) => Some(float_to_int_implicitly(value, diagnostics)),
    }
}

pub fn weak_float(value: &Value) -> Option<f64> {
    weak_number(value).map(Number::to_float)
}

pub fn weak_str(value: &Value, diagnostics: &mut Diagnostics) -> Option<Str> {
    TagSet::SCALAR.has(value.target().tag()).then(|| to_str(value, diagnostics))
}

pub fn weak_bool(value: &Value, diagnostics: &mut Diagnostics) -> Option<bool> {
    TagSet::SCALAR.has(value.target().tag()).then(|| to_bool(value, diagnostics))
}

/// Converts a value whose tag is not among those `accepted` to the first of int, float, string and bool that is, and
/// that can hold it.
pub fn coerce_scalar(value: &Value, accepted: TagSet, typing: Typing, diagnostics: &mut Diagnostics) -> Option<Value> {
    let accepts = |tags: TagSet| tags.within(accepted);
    if typing == Typing::Strict {
        return value.target().as_int().filter(|_| accepts(TagSet::FLOAT)).map(|whole| Value::float(whole as f64));
    }
    if accepts(TagSet::NUMBER)
        && let Some(number) = weak_number(value)
    {
        Some(number.into())
    } else if accepts(TagSet::INT)
        && let Some(whole) = weak_int(value, diagnostics)
    {
        Some(whole.into())
    } else if accepts(TagSet::FLOAT)
        && let Some(float) = weak_float(value)
    {
        Some(float.into())
    } else if accepts(TagSet::STR) {
        weak_str(value, diagnostics).map(Value::from)
    } else if accepts(TagSet::BOOL) {
        weak_bool(value, diagnostics).map(Value::from)
    } else {
        None
    }
}
