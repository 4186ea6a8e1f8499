//! Functions that call a callback on each element.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use crate::element::{is_plain_list, shaped_like};

pub const ARRAY_FILTER_USE_BOTH: i64 = 1;
pub const ARRAY_FILTER_USE_KEY: i64 = 2;

#[php_function]
fn array_map(
    vm: &mut Vm,
    #[required] callback: Option<Callable>,
    array: &Array,
    #[ty("array")] arrays: &[Value],
) -> Result<Array> {
    if !arrays.is_empty() {
        return map_together(vm, callback.as_ref(), array, arrays);
    }
    let Some(callback) = callback.filter(|_| !array.is_empty()) else { return Ok(array.clone()) };
    let mut mapped = shaped_like(array, array.len());
    if let Some(values) = array.as_list() {
        for value in values {
            mapped.push(vm.call_with(&callback, &[value])?);
        }
    } else {
        for (key, value) in array {
            mapped.add_new(key, vm.call_with(&callback, &[value])?);
        }
    }
    Ok(mapped)
}

fn map_together(vm: &mut Vm, callback: Option<&Callable>, first: &Array, others: &[Value]) -> Result<Array> {
    let arrays = core::iter::once(first).chain(others.iter().filter_map(Value::as_array));
    let mut columns: Vec<_> = arrays.map(Array::values).collect();
    let len = columns.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    let (mut mapped, mut row, null) = (Array::with_capacity(len), Vec::new(), Value::NULL);
    for _ in 0..len {
        row.clear();
        row.extend(columns.iter_mut().map(|column| column.next().unwrap_or(&null)));
        mapped.push(match callback {
            Some(callback) => vm.call_with(callback, &row)?,
            None => row.iter().map(|&value| value.clone()).collect::<Array>().into(),
        });
    }
    Ok(mapped)
}

/// A callback's answer is nearly always a boolean already.
#[inline(always)]
fn is_true(vm: &mut Vm, answer: impl FnOnce(&mut Vm) -> Result<Value>) -> Result<bool> {
    let answer = answer(vm)?;
    Ok(answer.as_bool().unwrap_or_else(|| vm.to_bool(&answer)))
}

#[php_function]
fn array_filter(vm: &mut Vm, array: &Array, callback: Option<Callable>, #[default(0)] mode: i64) -> Result<Array> {
    match (&callback, mode) {
        (None, _) => filter(array, |_, value| Ok(value.as_bool().unwrap_or_else(|| vm.to_bool(value)))),
        (Some(callback), 0) => filter(array, |_, value| is_true(vm, |vm| vm.call_with(callback, &[value]))),
        (Some(callback), ARRAY_FILTER_USE_KEY) => {
            filter(array, |key, _| is_true(vm, |vm| vm.call_with(callback, &[&key.to_value()])))
        }
        (Some(callback), _) => {
            filter(array, |key, value| is_true(vm, |vm| vm.call_with(callback, &[value, &key.to_value()])))
        }
    }
}

#[inline(always)]
fn filter(array: &Array, mut keeps: impl FnMut(KeyRef<'_>, &Value) -> Result<bool>) -> Result<Array> {
    let Some(list) = array.as_list().filter(|_| is_plain_list(array)) else {
        let mut kept = Array::new();
        for (key, value) in array {
            if keeps(key, value)? {
                kept.add_new(key, value.copied_element());
            }
        }
        return Ok(kept);
    };
    // Nothing is copied until an element is dropped, so that a list that loses none is shared.
    let mut changed = None::<Array>;
    for (index, value) in list.iter().enumerate() {
        let key = KeyRef::Int(index as i64);
        let is_kept = keeps(key, value)?;
        if !is_kept || value.tag() == Tag::Ref {
            changed
                .get_or_insert_with(|| if index == 0 { Array::new() } else { list[..index].iter().cloned().collect() });
        }
        if let (Some(kept), true) = (&mut changed, is_kept) {
            kept.add_new(key, value.copied_element());
        }
    }
    Ok(changed.unwrap_or_else(|| array.clone()))
}

#[php_function]
fn array_reduce(vm: &mut Vm, array: &Array, callback: &Callable, #[default(null)] initial: &Value) -> Result<Value> {
    array.values().try_fold(initial.clone(), |carry, value| vm.call_giving(callback, carry, value))
}

/// The first element for which the callback's answer is `wanted`.
fn find<'a>(
    vm: &mut Vm,
    array: &'a Array,
    callback: &Callable,
    wanted: bool,
) -> Result<Option<(KeyRef<'a>, &'a Value)>> {
    for (key, value) in array {
        if is_true(vm, |vm| vm.call_with(callback, &[value, &key.to_value()]))? == wanted {
            return Ok(Some((key, value)));
        }
    }
    Ok(None)
}

#[php_function]
fn array_find(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<Value> {
    Ok(find(vm, array, callback, true)?.map(|(_, value)| value.copied()).into())
}

#[php_function]
fn array_find_key(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<Value> {
    Ok(find(vm, array, callback, true)?.map(|(key, _)| key.to_key()).into())
}

#[php_function]
fn array_any(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<bool> {
    Ok(find(vm, array, callback, true)?.is_some())
}

#[php_function]
fn array_all(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<bool> {
    Ok(find(vm, array, callback, false)?.is_none())
}
