//! Functions that make an array out of keys and values.

use core::iter::repeat_n;

use phpr_engine::prelude::*;

use crate::element::{append_renumbered, keyed_by_values_of, reserve_elements, with_text_key};

#[php_function(pure)]
fn array_fill(vm: &mut Vm, start_index: i64, count: i64, value: &Value) -> Result<Array> {
    let len = match usize::try_from(count) {
        _ if count < 0 => return Err(vm.argument_error(2, "must be greater than or equal to 0")),
        Ok(0) => return Ok(Array::new()),
        Ok(len @ ..Array::MAX_LEN) => len,
        _ => return Err(vm.argument_error(2, "is too large")),
    };
    let last = start_index.checked_add(count - 1).ok_or_else(|| vm.next_element_is_occupied())?;
    reserve_elements(vm, len)?;
    if start_index == 0 {
        return Ok(repeat_n(value, len).cloned().collect());
    }
    let mut filled = Array::with_capacity(len + 1);
    (start_index..=last).for_each(|index| filled.set(index, value.clone()));
    Ok(filled)
}

#[php_function(pure)]
fn array_fill_keys(vm: &mut Vm, keys: &Array, value: &Value) -> Result<Array> {
    let mut filled = keyed_by_values_of(keys);
    for key in keys.values() {
        with_text_key(vm, key, |key| filled.set(key, value.clone()))?;
    }
    Ok(filled)
}

#[php_function(pure)]
fn array_combine(vm: &mut Vm, keys: &Array, values: &Array) -> Result<Array> {
    if keys.len() != values.len() {
        return Err(vm.argument_error(1, "and argument #2 ($values) must have the same number of elements"));
    }
    let mut combined = keyed_by_values_of(keys);
    for (key, value) in keys.values().zip(values.values()) {
        with_text_key(vm, key, |key| combined.set(key, value.copied_element()))?;
    }
    Ok(combined)
}

#[php_function(pure)]
fn array_pad(vm: &mut Vm, array: &Array, length: i64, value: &Value) -> Result<Array> {
    if length.unsigned_abs() > Array::MAX_LEN as u64 {
        return Err(vm.argument_error(2, "must not exceed the maximum allowed array size"));
    }
    let len = length.unsigned_abs() as usize;
    if len <= array.len() {
        return Ok(array.clone());
    }
    reserve_elements(vm, len)?;
    let padding = |wanted: bool| repeat_n(value, if wanted { len - array.len() } else { 0 }).cloned();
    let mut padded = Array::with_capacity(len);
    padded.extend(padding(length < 0));
    append_renumbered(&mut padded, array);
    padded.extend(padding(length > 0));
    Ok(padded)
}
