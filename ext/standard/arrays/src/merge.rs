//! Merging arrays, and replacing the elements of one with another's.

use phpr_engine::prelude::*;

use crate::element::{append_renumbered, is_plain_list, reserve_elements, shaped_like};

#[php_function(pure)]
fn array_merge(vm: &mut Vm, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    let mut parts = arrays.iter().filter_map(|array| array.as_array().filter(|array| !array.is_empty()));
    let len = parts.clone().map(Array::len).sum();
    let Some(first) = parts.clone().next() else { return Ok(Array::new()) };
    let has_only_names = first.cursor().0 == 0 && first.keys().all(|key| matches!(key, KeyRef::Str(_)));
    if len == first.len() && (is_plain_list(first) || has_only_names) {
        return Ok(first.clone());
    }
    reserve_elements(vm, len)?;
    let mut merged = match first.keys().next() {
        Some(KeyRef::Int(_)) => Array::with_capacity(len),
        // Copying a table is quicker than hashing its keys again.
        _ if len <= first.storage().hash_capacity as usize && has_only_names => {
            parts.next().cloned().unwrap_or_default()
        }
        _ if has_only_names => {
            let mut names = shaped_like(first, len);
            parts.next().into_iter().flatten().for_each(|(key, value)| names.add_new(key, value.copied_element()));
            names
        }
        _ => shaped_like(first, len),
    };
    parts.for_each(|part| append_renumbered(&mut merged, part));
    Ok(merged)
}

/// The arrays that a recursive function is inside, reached through references: meeting one again is a cycle.
#[derive(Default)]
struct Path(Trail);

impl Path {
    fn within(&mut self, vm: &mut Vm, element: &Value, work: impl FnOnce(&mut Vm, &mut Self) -> Result) -> Result {
        let link = element.as_reference().map(Ref::address);
        vm.require_native_stack()?;
        if link.is_some_and(|link| !self.0.enter(link)) {
            return Err(vm.error("Recursion detected"));
        }
        let done = work(vm, self);
        link.inspect(|&link| self.0.leave(link));
        done
    }
}

#[php_function]
fn array_merge_recursive(vm: &mut Vm, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    let mut merged = Array::new();
    for array in arrays.iter().filter_map(Value::as_array) {
        merge_into(vm, &mut merged, array, &mut Path::default())?;
    }
    Ok(merged)
}

fn merge_into(vm: &mut Vm, target: &mut Array, source: &Array, path: &mut Path) -> Result {
    for (key, value) in source {
        let earlier = match key {
            KeyRef::Int(_) => {
                target.try_push(value.copied_element()).ok_or_else(|| vm.next_element_is_occupied())?;
                continue;
            }
            name => target.get_mut(name).map(core::mem::take),
        };
        let Some(earlier) = earlier else {
            target.set(key, value.copied_element());
            continue;
        };
        let mut both = if earlier.target().is_null() { Array::from_iter([()]) } else { vm.to_array(&earlier)? };
        let link = if earlier.tag() == Tag::Ref { earlier } else { Value::NULL };
        match value.view() {
            View::Array(_) | View::Object(_) => {
                let inner = vm.to_array(value)?;
                path.within(vm, &link, |vm, path| merge_into(vm, &mut both, &inner, path))?;
            }
            _ => _ = both.try_push(value.copied()).ok_or_else(|| vm.next_element_is_occupied())?,
        }
        target.set(key, both);
    }
    Ok(())
}

#[php_function(pure)]
fn array_replace(array: &Array, #[ty("array")] replacements: &[Value]) -> Array {
    let mut replaced = array.clone();
    for (key, value) in replacements.iter().filter_map(Value::as_array).flatten() {
        replaced.set(key, value.copied_element());
    }
    replaced
}

#[php_function]
fn array_replace_recursive(vm: &mut Vm, array: &Array, #[ty("array")] replacements: &[Value]) -> Result<Array> {
    let mut replaced = array.clone();
    for replacement in replacements.iter().filter_map(Value::as_array) {
        replace_in(vm, &mut replaced, replacement, &mut Path::default())?;
    }
    Ok(replaced)
}

fn replace_in(vm: &mut Vm, target: &mut Array, source: &Array, path: &mut Path) -> Result {
    for (key, value) in source {
        match (value.target().as_array(), target.get(key).and_then(|earlier| earlier.target().as_array()).cloned()) {
            (Some(inner), Some(mut earlier)) => {
                target.set(key, ());
                path.within(vm, value, |vm, path| replace_in(vm, &mut earlier, inner, path))?;
                target.set(key, earlier);
            }
            _ => target.set(key, value.copied_element()),
        }
    }
    Ok(())
}
