//! Functions that give an array's elements another arrangement.

use phpr_engine::access::Presence;
use phpr_engine::prelude::*;

use crate::element::{add_renumbered, exact_key, is_plain_list, keyed_by_values_of, list_of, shaped_like, span};

pub const CASE_LOWER: i64 = 0;
pub const CASE_UPPER: i64 = 1;

#[php_function(pure)]
fn array_values(array: &Array) -> Array {
    if array.as_list().is_some() { array.clone() } else { list_of(array, |_, value| value.copied_element()) }
}

#[inline(always)]
fn gather<'a>(elements: impl Iterator<Item = (KeyRef<'a>, &'a Value)>, preserve_keys: bool) -> Array {
    let mut gathered = Array::with_capacity(elements.size_hint().0);
    for (key, value) in elements {
        match preserve_keys {
            true => gathered.set(key, value.copied_element()),
            false => add_renumbered(&mut gathered, key, value.copied_element()),
        }
    }
    gathered
}

#[php_function(pure)]
fn array_slice(array: &Array, offset: i64, length: Option<i64>, #[default(false)] preserve_keys: bool) -> Array {
    let span = span(array.len(), offset, length);
    match array.as_list() {
        _ if span.is_empty() => Array::new(),
        Some(list)
            if span.len() == array.len()
                && is_plain_list(array)
                && !list.iter().any(|value| value.tag() == Tag::Ref) =>
        {
            array.clone()
        }
        Some(list) if !preserve_keys || span.start == 0 => Array::of_elements(&list[span]),
        Some(list) => gather(span.map(|index| (KeyRef::Int(index as i64), &list[index])), true),
        None => gather(array.iter().skip(span.start).take(span.len()), preserve_keys),
    }
}

#[php_function(pure)]
fn array_reverse(array: &Array, #[default(false)] preserve_keys: bool) -> Array {
    match array.as_list() {
        Some(list) if !preserve_keys => list.iter().rev().map(Value::copied_element).collect(),
        _ => gather(array.iter().rev(), preserve_keys),
    }
}

#[php_function(pure)]
fn array_flip(vm: &mut Vm, array: &Array) -> Array {
    let mut flipped = keyed_by_values_of(array);
    for (key, value) in array {
        match exact_key(value) {
            Some(value) => flipped.set(value, key.to_key()),
            None => vm.function_warning("Can only flip string and integer values, entry skipped"),
        }
    }
    flipped
}

#[php_function(pure)]
fn array_change_key_case(
    array: &Array,
    #[default(CASE_LOWER)]
    #[constant("CASE_LOWER")]
    case: i64,
) -> Array {
    let mut changed = shaped_like(array, array.len());
    for (key, value) in array {
        let key = match key {
            KeyRef::Str(name) if case == CASE_LOWER => Key::Str(name.to_lowercase()),
            KeyRef::Str(name) => Key::Str(name.to_ascii_uppercase().into()),
            KeyRef::Int(index) => Key::Int(index),
        };
        changed.set(&key, value.copied_element());
    }
    changed
}

#[php_function(pure)]
fn array_chunk(vm: &mut Vm, array: &Array, length: i64, #[default(false)] preserve_keys: bool) -> Result<Array> {
    if length < 1 {
        return Err(vm.argument_error(2, "must be greater than 0"));
    }
    let (length, mut elements) = (usize::try_from(length).unwrap_or(usize::MAX), array.iter());
    let chunk = |_| match elements.by_ref().take(length) {
        chunk if preserve_keys => gather(chunk, true),
        chunk => chunk.map(|(_, value)| value.copied_element()).collect(),
    };
    Ok((0..array.len().div_ceil(length)).map(chunk).collect())
}

fn cell(vm: &mut Vm, row: &Value, column: &Value) -> Result<Option<Value>> {
    match (row.view(), exact_key(column)) {
        (View::Array(row), Some(column)) => Ok(row.get(column).map(Value::copied)),
        (View::Object(row), Some(_)) => {
            let (row, name) = (row.clone(), vm.to_str(column)?);
            let scope = vm.scope();
            let is_there = vm.has_property(&row, &name, scope, Presence::Set)?
                || vm.visible_properties(&row, scope)?.contains(KeyRef::normalized(&name));
            if is_there { vm.read_property(&row, &name).map(Some) } else { Ok(None) }
        }
        _ => Ok(None),
    }
}

#[php_function(pure)]
fn array_column(
    vm: &mut Vm,
    array: &Array,
    #[ty("int|string|null")] column_key: &Value,
    #[ty("int|string|null")]
    #[default(null)]
    index_key: &Value,
) -> Result<Array> {
    let mut column = Array::with_capacity(array.len());
    let plain_key = exact_key(column_key).filter(|_| index_key.is_null());
    for row in array.values() {
        if let (Some(row), Some(key)) = (row.as_array(), plain_key) {
            if let Some(value) = row.get(key) {
                column.push(value.copied());
            }
            continue;
        }
        let value = if column_key.is_null() { Some(row.copied()) } else { cell(vm, row, column_key)? };
        let Some(value) = value else { continue };
        match cell(vm, row, index_key)? {
            Some(key) => column.set(&vm.array_key(&key)?, value),
            None => _ = column.try_push(value).ok_or_else(|| vm.next_element_is_occupied())?,
        }
    }
    Ok(column)
}
