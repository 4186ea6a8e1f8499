//! Functions that boil an array down to a number or to one of its elements.

use alloc::vec;
use core::cmp::Ordering;

use phpr_engine::prelude::*;
use phpr_engine::value::{BinaryOp, TagSet};

use crate::element::exact_key;

pub const COUNT_NORMAL: i64 = 0;
pub const COUNT_RECURSIVE: i64 = 1;

#[php_function(pure)]
fn count(
    vm: &mut Vm,
    #[ty("Countable|array")] value: &Value,
    #[default(COUNT_NORMAL)]
    #[constant("COUNT_NORMAL")]
    mode: i64,
) -> Result<i64> {
    match (value.view(), mode) {
        (View::Array(array), COUNT_NORMAL) => Ok(array.len() as i64),
        (View::Array(array), COUNT_RECURSIVE) => Ok(count_recursively(vm, array)),
        (View::Object(object), COUNT_NORMAL | COUNT_RECURSIVE) => {
            let counted = object.class().magic.count.map(|count| vm.call_method(object, count, &[])).transpose()?;
            Ok(vm.to_int(&counted.unwrap_or_default()))
        }
        _ => Err(vm.argument_error(2, "must be either COUNT_NORMAL or COUNT_RECURSIVE")),
    }
}

/// The elements of an array and of all the arrays in it.
pub fn count_recursively(vm: &mut Vm, array: &Array) -> i64 {
    let (mut total, mut cycles) = (array.len(), 0);
    let (mut path, mut trail) = (vec![(array, array.values())], Trail::default());
    trail.enter(array.address());
    while let Some((outer, values)) = path.last_mut() {
        let Some(value) = values.next() else {
            trail.leave(outer.address());
            path.pop();
            continue;
        };
        let Some(inner) = value.target().as_array() else { continue };
        if vm.poll_limits().is_err() {
            return 0;
        } else if trail.enter(inner.address()) {
            total += inner.len();
            path.push((inner, inner.values()));
        } else {
            cycles += 1;
        }
    }
    (0..cycles).for_each(|_| vm.function_warning("Recursion detected"));
    total as i64
}

#[php_function(pure)]
fn array_count_values(vm: &mut Vm, array: &Array) -> Array {
    let mut counts = Array::new();
    for value in array.values() {
        match exact_key(value) {
            Some(key) => {
                let count = counts.entry(key);
                *count = Value::int(count.as_int().unwrap_or(0) + 1);
            }
            None => vm.function_warning("Can only count string and integer values, entry skipped"),
        }
    }
    counts
}

#[php_function(pure, returns = "int|float")]
fn array_sum(vm: &mut Vm, array: &Array) -> Result<Value> {
    let mut whole = 0i64;
    let mut add = |value: &Value| value.as_int().and_then(|term| whole.checked_add(term)).map(|sum| whole = sum);
    let list = array.as_list().unwrap_or_default();
    let summed = list.iter().take_while(|value| add(value).is_some()).count();
    if summed == array.len() {
        return Ok(whole.into());
    }
    let add_float = |sum: f64, value: &Value| match value.tag() {
        Tag::Float => Some(sum + f64::from_bits(value.bits())),
        _ => value.as_int().map(|term| sum + term as f64),
    };
    if list.get(summed).is_some_and(|value| value.tag() == Tag::Float)
        && let Some(sum) = list[summed..].iter().try_fold(whole as f64, add_float)
    {
        return Ok(sum.into());
    }
    array
        .values()
        .skip(summed)
        .try_fold(Value::int(whole), |sum, value| combine(vm, BinaryOp::Add, "Addition", sum, value))
}

#[php_function(pure, returns = "int|float")]
fn array_product(vm: &mut Vm, array: &Array) -> Result<Value> {
    array
        .values()
        .try_fold(Value::int(1), |product, value| combine(vm, BinaryOp::Mul, "Multiplication", product, value))
}

#[inline(always)]
fn combine(vm: &mut Vm, op: BinaryOp, noun: &str, total: Value, value: &Value) -> Result<Value> {
    ops::quiet_arithmetic(op, &total, value).map_or_else(|| combine_any(vm, op, noun, total, value), Ok)
}

fn combine_any(vm: &mut Vm, op: BinaryOp, noun: &str, total: Value, value: &Value) -> Result<Value> {
    let stand_in = match value.view() {
        View::Array(_) | View::Object(_) => None,
        View::Resource(resource) => Some(resource.id()),
        View::Str(text) if ops::parse_numeric(text) == ops::Numeric::No => Some(0),
        _ => return vm.binary(op, &total, value),
    };
    let name = ops::type_name(value);
    vm.function_warning(format_args!("{noun} is not supported on type {name}"));
    match stand_in {
        Some(number) => vm.binary(op, &total, &number.into()),
        None => Ok(total),
    }
}

#[php_function(pure)]
fn min(vm: &mut Vm, value: &Value, values: &[Value]) -> Result<Value> {
    extreme(vm, value, values, Ordering::Less)
}

#[php_function(pure)]
fn max(vm: &mut Vm, value: &Value, values: &[Value]) -> Result<Value> {
    extreme(vm, value, values, Ordering::Greater)
}

#[inline(always)]
fn extreme(vm: &mut Vm, first: &Value, others: &[Value], wanted: Ordering) -> Result<Value> {
    if others.is_empty() {
        return extreme_element(vm, first, wanted);
    }
    let better = |best: i64, other: &Value| {
        other.as_int().map(|other| if wanted.is_lt() { best.min(other) } else { best.max(other) })
    };
    if let Some(best) = first.as_int().and_then(|first| others.iter().try_fold(first, better)) {
        return Ok(Value::int(best));
    }
    if let [second] = others {
        return extreme_of_two(vm, first, second, wanted);
    }
    // While all are numbers, PHP compares them as the machine does, so `NAN` never wins.
    let (mut best, mut are_numbers) = (first, TagSet::NUMBER.has(first.tag()));
    for value in others {
        are_numbers &= TagSet::NUMBER.has(value.tag());
        let is_better = match (value.view(), best.view()) {
            (View::Int(value), View::Int(best)) => value.cmp(&best) == wanted,
            (View::Float(value), View::Float(best)) if are_numbers => value.partial_cmp(&best) == Some(wanted),
            (View::Float(nan), _) | (_, View::Float(nan)) if are_numbers && nan.is_nan() => false,
            _ => vm.compare(value, best)? == wanted,
        };
        best = if is_better { value } else { best };
    }
    Ok(best.clone())
}

/// PHP compiles a call with two arguments to `a < b ? a : b` or `a >= b ? a : b`, which settles ties and NAN its own way.
#[inline(always)]
fn extreme_of_two(vm: &mut Vm, first: &Value, second: &Value, wanted: Ordering) -> Result<Value> {
    let is_nan = |value: &Value| value.as_float().is_some_and(f64::is_nan);
    let is_number = |value: &Value| matches!(value.view(), View::Int(_) | View::Float(_));
    let unordered = is_nan(first) && is_number(second) || is_nan(second) && is_number(first);
    let first_wins = !unordered && vm.compare(first, second)?.is_lt() == wanted.is_lt();
    Ok(if first_wins { first } else { second }.clone())
}

fn extreme_element(vm: &mut Vm, array: &Value, wanted: Ordering) -> Result<Value> {
    let Some(array) = array.as_array() else {
        return Err(vm.argument_type_error(1, format_args!("must be of type array, {} given", ops::value_name(array))));
    };
    let mut values = array.values();
    let mut best = values.next().ok_or_else(|| vm.argument_error(1, "must contain at least one element"))?;
    for value in values {
        let order = match (best.tag(), value.tag()) {
            (Tag::Int, Tag::Int) => (best.bits() as i64).cmp(&(value.bits() as i64)),
            (Tag::Float, Tag::Float) => ops::compare_floats(f64::from_bits(best.bits()), f64::from_bits(value.bits())),
            _ => vm.compare(best, value)?,
        };
        best = if order == wanted.reverse() { value } else { best };
    }
    Ok(best.copied())
}
