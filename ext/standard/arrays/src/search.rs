//! Finding keys and values.

use phpr_engine::prelude::*;

use crate::element::list_of;

/// The key of the next of `elements` that is the needle, with a loop of its own for each common kind of needle.
#[inline(always)]
fn find<'a, K>(
    vm: &mut Vm,
    needle: &Value,
    strict: bool,
    elements: &mut impl Iterator<Item = (K, &'a Value)>,
) -> Result<Option<K>> {
    let mut is_needle =
        |value: &Value| if strict { Ok(ops::identical(needle, value)) } else { vm.equal(needle, value) };
    macro_rules! first_where {
        (|$value:ident| $quick:expr) => {
            for (key, $value) in elements {
                if $quick.map_or_else(|| is_needle($value), Ok)? {
                    return Ok(Some(key));
                }
            }
        };
    }
    match needle.view() {
        View::Int(number) => first_where!(|value| value.as_int().map(|other| other == number)),
        // Loosely too, a string that is not numeric equals only itself.
        View::Str(text) if strict || ops::parse_number(text).is_none() => {
            first_where!(|value| value.as_str().map(|other| other == text))
        }
        _ => first_where!(|value| None),
    }
    Ok(None)
}

fn key_of<'a>(vm: &mut Vm, needle: &Value, haystack: &'a Array, strict: bool) -> Result<Option<KeyRef<'a>>> {
    match haystack.as_list() {
        Some(list) => {
            Ok(find(vm, needle, strict, &mut list.iter().enumerate())?.map(|index| KeyRef::Int(index as i64)))
        }
        None => find(vm, needle, strict, &mut haystack.iter()),
    }
}

#[php_function(pure)]
fn in_array(vm: &mut Vm, needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Result<bool> {
    Ok(key_of(vm, needle, haystack, strict)?.is_some())
}

#[php_function(pure, returns = "int|string|false")]
fn array_search(vm: &mut Vm, needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Result<Value> {
    Ok(key_of(vm, needle, haystack, strict)?.map_or(Value::FALSE, KeyRef::to_value))
}

#[php_function(pure)]
fn array_keys(
    vm: &mut Vm,
    array: &Array,
    #[optional] filter_value: Option<&Value>,
    #[default(false)] strict: bool,
) -> Result<Array> {
    let Some(needle) = filter_value else {
        return Ok(match array.as_list() {
            Some(list) => (0..list.len()).map(|index| index as i64).collect(),
            None => list_of(array, |key, _| key.to_value()),
        });
    };
    let (mut keys, mut elements) = (Array::new(), array.iter());
    while let Some(key) = find(vm, needle, strict, &mut elements)? {
        keys.push(key.to_value());
    }
    Ok(keys)
}

#[php_function(pure)]
fn array_key_exists(vm: &mut Vm, #[ty("")] key: &Value, array: &Array) -> Result<bool> {
    match key.view() {
        View::Int(index) => Ok(array.contains(index)),
        View::Str(name) => Ok(array.contains(KeyRef::normalized(name))),
        View::Array(_) | View::Object(_) => Err(vm.argument_type_error(1, "must be a valid array offset type")),
        _ => vm.key_exists(key, array),
    }
}

#[php_function(pure, returns = "int|string|null")]
fn array_key_first(array: &Array) -> Value {
    array.keys().next().map(KeyRef::to_key).into()
}

#[php_function(pure, returns = "int|string|null")]
fn array_key_last(array: &Array) -> Value {
    array.keys().next_back().map(KeyRef::to_key).into()
}

#[php_function(pure)]
fn array_first(array: &Array) -> Value {
    array.values().next().map(Value::copied).into()
}

#[php_function(pure)]
fn array_last(array: &Array) -> Value {
    array.values().next_back().map(Value::copied).into()
}

#[php_function(pure)]
fn array_is_list(array: &Array) -> bool {
    array.is_list()
}
