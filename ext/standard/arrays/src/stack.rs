//! Adding and removing elements in place.

use core::ops::Range;

use phpr_engine::prelude::*;

use crate::element::{add_renumbered, change, span};

#[php_function]
fn array_push(vm: &mut Vm, #[ty("array")] array: &Ref, values: &[Value]) -> Result<usize> {
    let push_all =
        |array: &mut Array| values.iter().all(|value| array.try_push(value.clone()).is_some()).then(|| array.len());
    change(array, push_all).ok_or_else(|| vm.next_element_is_occupied())
}

#[php_function]
fn array_pop(#[ty("array")] array: &Ref) -> Value {
    change(array, Array::pop).map_or(Value::NULL, Value::into_target)
}

#[php_function]
fn array_shift(#[ty("array")] array: &Ref) -> Value {
    change(array, Array::shift).map_or(Value::NULL, Value::into_target)
}

#[php_function]
fn array_unshift(#[ty("array")] array: &Ref, values: &[Value]) -> usize {
    change(array, |array| {
        splice(array, 0..0, values.iter().cloned());
        array.len()
    })
}

#[php_function]
fn array_splice(
    vm: &mut Vm,
    #[ty("array")] array: &Ref,
    offset: i64,
    length: Option<i64>,
    #[default([])] replacement: &Value,
) -> Result<Array> {
    let replacement = vm.to_array(replacement)?;
    Ok(change(array, |array| splice(array, span(array.len(), offset, length), replacement.values().cloned())))
}

/// Replaces a span of elements, renumbers the integer keys, and returns what was there.
fn splice(array: &mut Array, span: Range<usize>, replacement: impl ExactSizeIterator<Item = Value>) -> Array {
    let added = replacement.len();
    let moved = |before: usize| if before < span.start { before } else { before.max(span.end) - span.len() + added };
    if array.as_list().is_some() {
        return array.splice_list(span.clone(), replacement, moved);
    }
    let (mut rebuilt, mut removed) = (Array::with_capacity(array.len() - span.len() + added), Array::new());
    let mut elements = array.iter();
    let mut carry = |count, target: &mut Array| {
        elements.by_ref().take(count).for_each(|(key, value)| add_renumbered(target, key, value.copied_element()));
    };
    carry(span.start, &mut rebuilt);
    carry(span.len(), &mut removed);
    rebuilt.extend(replacement);
    carry(usize::MAX, &mut rebuilt);
    array.replace_keeping_iterators(rebuilt, moved);
    removed
}
