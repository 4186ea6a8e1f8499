//! Carrying elements from one array to another.

use core::ops::Range;

use phpr_engine::prelude::*;

/// Changes the array behind a by-reference parameter in place. `change` must not run PHP code.
#[inline(always)]
pub fn change<T: Default>(variable: &Ref, change: impl FnOnce(&mut Array) -> T) -> T {
    variable.with(|value| value.as_array_mut().map(change).unwrap_or_default())
}

/// Adds an element as merging does: a string key is kept, and an integer key is replaced by the next one.
#[inline(always)]
pub fn add_renumbered(array: &mut Array, key: KeyRef<'_>, value: Value) {
    match key {
        KeyRef::Int(_) => array.push(value),
        name => array.set(name, value),
    }
}

#[inline]
pub fn append_renumbered(array: &mut Array, source: &Array) {
    match source.as_list() {
        Some(values) => array.append_elements(values),
        None => source.iter().for_each(|(key, value)| add_renumbered(array, key, value.copied_element())),
    }
}

/// A list with something of each element.
#[inline(always)]
pub fn list_of(array: &Array, part: impl Fn(KeyRef<'_>, &Value) -> Value) -> Array {
    match (array.as_list(), array.as_buckets()) {
        (Some(values), _) => {
            values.iter().enumerate().map(|(index, value)| part(KeyRef::Int(index as i64), value)).collect()
        }
        (_, Some(buckets)) => buckets.iter().map(|bucket| part(bucket.key(), &bucket.value)).collect(),
        _ => array.iter().map(|(key, value)| part(key, value)).collect(),
    }
}

/// An empty array with room for `len` elements under keys like those of `model`.
pub fn shaped_like(model: &Array, len: usize) -> Array {
    if model.storage().is_packed() { Array::with_capacity(len) } else { Array::with_hash_capacity(len) }
}

/// An empty array with room for an element under each value of `keys`.
pub fn keyed_by_values_of(keys: &Array) -> Array {
    match keys.values().next().map(Value::view) {
        None => Array::new(),
        Some(View::Int(0..4)) => Array::with_capacity(keys.len()),
        _ => Array::with_hash_capacity(keys.len()),
    }
}

/// Whether it is a list that can stand for a fresh copy of itself.
#[inline]
pub fn is_plain_list(array: &Array) -> bool {
    array.as_list().is_some() && array.cursor().0 == 0
}

/// Lends `action` the key that a value stands for where it is first made a string.
#[inline(always)]
pub fn with_text_key<T>(vm: &mut Vm, value: &Value, action: impl FnOnce(KeyRef<'_>) -> T) -> Result<T> {
    let text;
    let key = match exact_key(value) {
        Some(key) => key,
        None => {
            text = vm.to_str(value)?;
            KeyRef::normalized(&text)
        }
    };
    Ok(action(key))
}

/// An integer's or a string's key; `None` for any other value.
#[inline(always)]
pub fn exact_key(value: &Value) -> Option<KeyRef<'_>> {
    match value.view() {
        View::Int(index) => Some(KeyRef::Int(index)),
        View::Str(text) => Some(KeyRef::normalized(text)),
        _ => None,
    }
}

/// The elements that an offset and a length select, where negative ones count from the end.
pub fn span(len: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let len = len as i64;
    let start = if offset < 0 { len.saturating_add(offset).max(0) } else { offset.min(len) };
    let end = match length {
        None => len,
        Some(length @ ..0) => len.saturating_add(length).max(start),
        Some(length) => start.saturating_add(length).min(len),
    };
    start as usize..end as usize
}

/// Asks for the memory of a list whose length a script chose.
pub fn reserve_elements(vm: &mut Vm, len: usize) -> Result {
    vm.reserve_memory(len.saturating_mul(size_of::<Value>()))
}
