//! The binary operators and `~`.

use alloc::format;

use super::convert::float_string_to_int;
use super::diagnostic::{deprecate, warn};
use super::{
    Diagnostics, ErrorClass, Failure, Number, Numeric, float_to_int_implicitly, parse_number, parse_numeric, to_str,
    type_name, value_name,
};
use crate::{Array, BinaryOp, Str, Value, View};

/// Keeps the compiler from working out both results and then choosing.
#[inline(always)]
fn overflowed(result: f64) -> Value {
    core::hint::cold_path();
    Value::float(result)
}

#[inline(always)]
pub fn add_ints(left: i64, right: i64) -> Value {
    left.checked_add(right).map_or_else(|| overflowed(left as f64 + right as f64), Value::int)
}

#[inline(always)]
pub fn subtract_ints(left: i64, right: i64) -> Value {
    left.checked_sub(right).map_or_else(|| overflowed(left as f64 - right as f64), Value::int)
}

#[inline(always)]
pub fn multiply_ints(left: i64, right: i64) -> Value {
    left.checked_mul(right).map_or_else(|| overflowed(left as f64 * right as f64), Value::int)
}

/// `None` when dividing by zero.
#[inline(always)]
pub fn divide_ints(left: i64, right: i64) -> Option<Value> {
    match left.checked_rem(right) {
        Some(0) => Some(Value::int(left / right)),
        _ => (right != 0).then(|| Value::float(left as f64 / right as f64)),
    }
}

/// `None` when dividing by zero.
#[inline(always)]
pub fn modulo_ints(left: i64, right: i64) -> Option<i64> {
    (right != 0).then(|| left.wrapping_rem(right))
}

/// `None` for a negative count.
#[inline(always)]
pub fn shift_left(value: i64, count: i64) -> Option<i64> {
    if (count as u64) < 64 { Some(value << count) } else { (count > 0).then_some(0) }
}

/// `None` for a negative count.
#[inline(always)]
pub fn shift_right(value: i64, count: i64) -> Option<i64> {
    (count >= 0).then(|| value >> count.min(63))
}

/// The system's `pow` where there is one, since PHP's last digit comes from it.
#[inline]
pub fn power_floats(base: f64, exponent: f64) -> f64 {
    #[cfg(not(target_os = "none"))]
    return base.powf(exponent);
    #[cfg(target_os = "none")]
    return super::power::pow(base, exponent);
}

/// Squares and multiplies, and goes on in floats from the step that overflows.
pub fn power_ints(mut base: i64, mut exponent: i64) -> Value {
    if exponent < 0 {
        return power_floats(base as f64, exponent as f64).into();
    }
    let mut product = 1i64;
    while exponent > 0 {
        if exponent % 2 == 1 {
            exponent -= 1;
            match product.checked_mul(base) {
                Some(next) => product = next,
                None => return (product as f64 * base as f64 * power_floats(base as f64, exponent as f64)).into(),
            }
        } else {
            exponent /= 2;
            match base.checked_mul(base) {
                Some(next) => base = next,
                None => return (product as f64 * power_floats(base as f64 * base as f64, exponent as f64)).into(),
            }
        }
    }
    product.into()
}

pub fn power(base: Number, exponent: Number, diagnostics: &mut Diagnostics) -> Value {
    if base.to_float() == 0.0 && exponent.to_float() < 0.0 {
        deprecate(diagnostics, "Power of base 0 and negative exponent is deprecated");
    }
    match (base, exponent) {
        (Number::Int(base), Number::Int(exponent)) => power_ints(base, exponent),
        _ => power_floats(base.to_float(), exponent.to_float()).into(),
    }
}

/// `$left += $right` on arrays.
pub fn union(left: &mut Array, right: &Array) {
    for (key, value) in right {
        if !left.contains(key) {
            left.add_new(key, value.copied_element());
        }
    }
}

/// `$left . $right`. The engine converts objects first.
#[inline]
pub fn concat(left: &Value, right: &Value, diagnostics: &mut Diagnostics) -> Str {
    let texts = |left: &Str, right: &Str| match (left.is_empty(), right.is_empty()) {
        (true, _) => right.clone(),
        (_, true) => left.clone(),
        _ => Str::concat(&[left, right]),
    };
    match (left.view(), right.view()) {
        (View::Str(left), View::Str(right)) => texts(left, right),
        (View::Str(_), View::Int(_)) | (View::Int(_), View::Str(_)) => super::join(&[left.target(), right.target()]),
        _ => texts(&to_str(left, diagnostics), &to_str(right, diagnostics)),
    }
}

#[inline(always)]
fn number_operand(value: &Value, diagnostics: &mut Diagnostics) -> Option<Number> {
    match value.view() {
        View::Int(value) => Some(Number::Int(value)),
        View::Float(value) => Some(Number::Float(value)),
        View::Null => Some(Number::Int(0)),
        View::Bool(value) => Some(Number::Int(value.into())),
        View::Str(text) => string_operand(text, diagnostics),
        _ => None,
    }
}

fn string_operand(text: &Str, diagnostics: &mut Diagnostics) -> Option<Number> {
    match parse_numeric(text) {
        Numeric::Whole(number) => Some(number),
        Numeric::Leading(number) => {
            warn(diagnostics, "A non-numeric value encountered");
            Some(number)
        }
        Numeric::No => None,
    }
}

#[inline]
fn int_operand(value: &Value, diagnostics: &mut Diagnostics) -> Option<i64> {
    Some(match (number_operand(value, diagnostics)?, value.view()) {
        (Number::Int(value), _) => value,
        (Number::Float(value), View::Str(text)) => float_string_to_int(value, text, diagnostics),
        (Number::Float(value), _) => float_to_int_implicitly(value, diagnostics),
    })
}

#[cold]
fn unsupported(op: BinaryOp, left: &Value, right: &Value) -> Failure {
    let message = format!("Unsupported operand types: {} {} {}", type_name(left), op.symbol(), type_name(right));
    Failure::new(ErrorClass::TypeError, message)
}

/// Combines the bytes that both strings have, over a copy of `base`.
fn combine_bytes(base: &[u8], other: &[u8], combine: impl Fn(u8, u8) -> u8) -> Value {
    let mut result = Str::concat(&[base]);
    result.make_mut().iter_mut().zip(other).for_each(|(byte, &other)| *byte = combine(*byte, other));
    result.into()
}

/// Any binary operator. For concatenation the engine converts objects first.
pub fn binary(op: BinaryOp, left: &Value, right: &Value, diagnostics: &mut Diagnostics) -> Result<Value, Failure> {
    use BinaryOp::*;
    match (op, left.view(), right.view()) {
        (Concat, ..) => Ok(concat(left, right, diagnostics).into()),
        (Add, View::Array(left), View::Array(right)) => {
            let mut sum = left.clone();
            union(&mut sum, right);
            Ok(sum.into())
        }
        (BitAnd | BitOr | BitXor, View::Str(left), View::Str(right)) => {
            let (short, long) = if left.len() <= right.len() { (left, right) } else { (right, left) };
            Ok(match op {
                BitAnd => combine_bytes(short, long, |left, right| left & right),
                BitOr => combine_bytes(long, short, |left, right| left | right),
                _ => combine_bytes(short, long, |left, right| left ^ right),
            })
        }
        (Add | Sub | Mul | Div | Pow, ..) => {
            let mut operand = |value| number_operand(value, diagnostics).ok_or_else(|| unsupported(op, left, right));
            let (left, right) = (operand(left)?, operand(right)?);
            on_numbers(op, left, right, diagnostics)
                .ok_or_else(|| Failure::new(ErrorClass::DivisionByZeroError, "Division by zero"))
        }
        _ => {
            let mut operand = |value| int_operand(value, diagnostics).ok_or_else(|| unsupported(op, left, right));
            on_ints(op, operand(left)?, operand(right)?).map(Value::int)
        }
    }
}

/// What [`binary`] gives for `+`, `-`, `*`, `/` or `**` on numbers and numeric strings, unless it has something to say.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn quiet_arithmetic(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    let number = |value: &Value| match value.as_str() {
        Some(text) => parse_number(text),
        None => value.as_int().map(Number::Int).or(value.as_float().map(Number::Float)),
    };
    let (left, right) = (number(left)?, number(right)?);
    let is_quiet = match op {
        BinaryOp::Pow => left.to_float() != 0.0,
        _ => matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div),
    };
    is_quiet.then(|| on_numbers(op, left, right, &mut core::mem::ManuallyDrop::new(Diagnostics::new())))?
}

#[inline(always)]
fn on_numbers(op: BinaryOp, left: Number, right: Number, diagnostics: &mut Diagnostics) -> Option<Value> {
    use Number::Int;
    Some(match (op, left, right) {
        (BinaryOp::Add, Int(left), Int(right)) => add_ints(left, right),
        (BinaryOp::Sub, Int(left), Int(right)) => subtract_ints(left, right),
        (BinaryOp::Mul, Int(left), Int(right)) => multiply_ints(left, right),
        (BinaryOp::Div, Int(left), Int(right)) => divide_ints(left, right)?,
        (BinaryOp::Add, ..) => (left.to_float() + right.to_float()).into(),
        (BinaryOp::Sub, ..) => (left.to_float() - right.to_float()).into(),
        (BinaryOp::Mul, ..) => (left.to_float() * right.to_float()).into(),
        (BinaryOp::Div, ..) => (right.to_float() != 0.0).then(|| left.to_float() / right.to_float())?.into(),
        _ => power(left, right, diagnostics),
    })
}

#[inline(always)]
fn on_ints(op: BinaryOp, left: i64, right: i64) -> Result<i64, Failure> {
    let negative_shift = || Failure::new(ErrorClass::ArithmeticError, "Bit shift by negative number");
    match op {
        BinaryOp::BitAnd => Ok(left & right),
        BinaryOp::BitOr => Ok(left | right),
        BinaryOp::BitXor => Ok(left ^ right),
        BinaryOp::ShiftLeft => shift_left(left, right).ok_or_else(negative_shift),
        BinaryOp::ShiftRight => shift_right(left, right).ok_or_else(negative_shift),
        _ => modulo_ints(left, right).ok_or_else(|| Failure::new(ErrorClass::DivisionByZeroError, "Modulo by zero")),
    }
}

pub fn bit_not(value: &Value, diagnostics: &mut Diagnostics) -> Result<Value, Failure> {
    match value.view() {
        View::Int(value) => Ok((!value).into()),
        View::Float(value) => Ok((!float_to_int_implicitly(value, diagnostics)).into()),
        View::Str(text) => Ok(combine_bytes(text, text, |byte, _| !byte)),
        _ => Err(Failure::new(ErrorClass::TypeError, format!("Cannot perform bitwise not on {}", value_name(value)))),
    }
}
