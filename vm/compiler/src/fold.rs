//! Operations on literals. Each gives `None` where running it would report something, and is then left to run.
//!
//! As in PHP, a literal float becomes a string under the `precision` in force while compiling.

use phpr_bytecode::Test;
use phpr_value::ops::{self, Diagnostics, NoObjects};
use phpr_value::{Array, BinaryOp, Cast, Key, KeyRef, Str, Value};

/// Bytes or elements. Literals last for good, and a run of operations would leave one of each size on the way.
const LARGEST_GROWN: usize = 4096;

fn quietly<T>(operation: impl FnOnce(&mut Diagnostics) -> Option<T>) -> Option<T> {
    let mut diagnostics = Diagnostics::new();
    operation(&mut diagnostics).filter(|_| diagnostics.is_empty())
}

pub(crate) fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    let is_small = |value: &Value| value.as_str().is_none_or(|text| text.len() <= LARGEST_GROWN);
    quietly(|diagnostics| ops::binary(op, left, right, diagnostics).ok()).filter(is_small)
}

pub(crate) fn bit_not(value: &Value) -> Option<Value> {
    quietly(|diagnostics| ops::bit_not(value, diagnostics).ok())
}

pub(crate) fn cast(cast: Cast, value: &Value) -> Option<Value> {
    let waits_for_settings = cast == Cast::String && ops::depends_on_precision(value);
    quietly(|diagnostics| ops::cast(cast, value, diagnostics)).filter(|_| !waits_for_settings)
}

pub(crate) fn truth(value: &Value) -> Option<bool> {
    quietly(|diagnostics| Some(ops::to_bool(value, diagnostics)))
}

fn order(left: &Value, right: &Value) -> Option<core::cmp::Ordering> {
    ops::compare(left, right, &mut NoObjects).ok()
}

pub(crate) fn spaceship(left: &Value, right: &Value) -> Option<Value> {
    order(left, right).map(|order| Value::int(order as i64))
}

pub(crate) fn compare(test: Test, left: &Value, right: &Value) -> Option<bool> {
    match test {
        Test::Identical => Some(ops::identical(left, right)),
        Test::Equal => order(left, right).map(|order| order.is_eq()),
        Test::Less => order(left, right).map(|order| order.is_lt()),
        Test::LessOrEqual => order(left, right).map(|order| order.is_le()),
        _ => None,
    }
}

pub(crate) fn key(value: &Value) -> Option<Key> {
    quietly(|diagnostics| ops::to_key(value, diagnostics))
}

/// `container[offset]`, if there is such an element or byte.
pub(crate) fn element(container: &Value, offset: &Value) -> Option<Value> {
    if let Some(text) = container.as_str() {
        return text.get(usize::try_from(offset.as_int()?).ok()?).map(|&byte| Str::byte(byte).into());
    }
    container.as_array()?.get(&key(offset)?).cloned()
}

/// `...source`. Says whether it was done.
pub(crate) fn spread(array: &mut Array, source: &Array) -> bool {
    if source.len() > LARGEST_GROWN || array.next_key().checked_add(source.len() as i64).is_none() {
        return false;
    }
    for (key, value) in source {
        match key {
            KeyRef::Int(_) => array.push(value.clone()),
            KeyRef::Str(_) => array.set(key, value.clone()),
        }
    }
    true
}
