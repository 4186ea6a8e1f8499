//! `++` and `--`.

use alloc::format;

use super::diagnostic::{deprecate, warn};
use super::{Diagnostics, ErrorClass, Failure, Number, add_ints, parse_number, type_name, value_name};
use crate::{Str, Value, View};

fn stepped(value: &Value, step: i64) -> Option<Value> {
    let number = match value.view() {
        View::Int(value) => Number::Int(value),
        View::Float(value) => Number::Float(value),
        View::Str(text) => parse_number(text)?,
        _ => return None,
    };
    Some(match number {
        Number::Int(value) => add_ints(value, step),
        Number::Float(value) => Value::float(value + step as f64),
    })
}

fn without_effect(action: &str, value: &Value, diagnostics: &mut Diagnostics) -> Value {
    let name = type_name(value);
    warn(
        diagnostics,
        format!("{action} on type {name} has no effect, this will change in the next major version of PHP"),
    );
    value.copied()
}

/// The value after `++`.
pub fn increment(value: &Value, diagnostics: &mut Diagnostics) -> Result<Value, Failure> {
    match (stepped(value, 1), value.view()) {
        (Some(next), _) => Ok(next),
        (_, View::Null) => Ok(Value::int(1)),
        (_, View::Bool(_)) => Ok(without_effect("Increment", value, diagnostics)),
        (_, View::Str(text)) => {
            deprecate(diagnostics, "Increment on non-numeric string is deprecated, use str_increment() instead");
            Ok(increment_alphanumeric(text).into())
        }
        _ => Err(Failure::new(ErrorClass::TypeError, format!("Cannot increment {}", value_name(value)))),
    }
}

/// The value after `--`.
pub fn decrement(value: &Value, diagnostics: &mut Diagnostics) -> Result<Value, Failure> {
    match (stepped(value, -1), value.view()) {
        (Some(next), _) => Ok(next),
        (_, View::Null) => Ok(without_effect("Decrement", &Value::NULL, diagnostics)),
        (_, View::Bool(_)) => Ok(without_effect("Decrement", value, diagnostics)),
        (_, View::Str(text)) if text.is_empty() => {
            deprecate(diagnostics, "Decrement on empty string is deprecated as non-numeric");
            Ok(Value::int(-1))
        }
        (_, View::Str(text)) => {
            deprecate(diagnostics, "Decrement on non-numeric string has no effect and is deprecated");
            Ok(text.into())
        }
        _ => Err(Failure::new(ErrorClass::TypeError, format!("Cannot decrement {}", value_name(value)))),
    }
}

/// Counts on in letters and digits: `Az` becomes `Ba`, `zz` becomes `aaa`. Any other byte absorbs the carry.
pub fn increment_alphanumeric(text: &Str) -> Str {
    let mut next = text.clone();
    let mut carried = b'1';
    for byte in next.make_mut().iter_mut().rev() {
        (*byte, carried) = match *byte {
            b'z' => (b'a', b'a'),
            b'Z' => (b'A', b'A'),
            b'9' => (b'0', b'1'),
            other => {
                *byte += u8::from(other.is_ascii_alphanumeric());
                return next;
            }
        };
    }
    Str::concat(&[&[carried], &next])
}
