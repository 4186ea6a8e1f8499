//! The `iterator_*` functions.

use phpr_engine::prelude::*;

use super::{Inner, unwrap_aggregate};

#[php_function]
fn iterator_to_array(
    vm: &mut Vm,
    #[ty("Traversable|array")] iterator: &Value,
    #[default(true)] preserve_keys: bool,
) -> Result<Array> {
    let object = match iterator.view() {
        View::Object(object) => object,
        View::Array(array) if !preserve_keys => return Ok(array.values().map(Value::copied_element).collect()),
        _ => return vm.to_array(iterator),
    };
    let mut array = Array::new();
    let mut pass = vm.iterator_of(object)?;
    pass.rewind(vm)?;
    while let Some(value) = pass.current(vm)? {
        match preserve_keys.then(|| pass.key(vm)).transpose()? {
            Some(key) => array.set(&vm.array_key(&key)?, value.into_target()),
            None => array.push(value.into_target()),
        }
        pass.next(vm)?;
        vm.poll_limits()?;
    }
    Ok(array)
}

/// Counts the steps, without asking for values, until `goes_on` says to stop.
fn count_steps(vm: &mut Vm, object: &Object, mut goes_on: impl FnMut(&mut Vm) -> Result<bool>) -> Result<i64> {
    let mut inner = Inner(object.clone());
    while inner.0.class().magic.get_iterator.is_some() {
        vm.poll_limits()?;
        let unwrapped = unwrap_aggregate(vm, &inner.0)?;
        if core::mem::replace(&mut inner.0, unwrapped).is_same(&inner.0) {
            break;
        }
    }
    let mut count = 0;
    if vm.is_generator(&inner.0) {
        vm.check_generator_for_foreach(&inner.0, false)?;
        while vm.step_generator_for_foreach(&inner.0, count == 0)? {
            count += 1;
            if !goes_on(vm)? {
                break;
            }
        }
        return Ok(count);
    }
    inner.rewind(vm)?;
    while inner.valid(vm)? {
        count += 1;
        if !goes_on(vm)? {
            break;
        }
        inner.next(vm)?;
        vm.poll_limits()?;
    }
    Ok(count)
}

#[php_function]
fn iterator_count(vm: &mut Vm, #[ty("Traversable|array")] iterator: &Value) -> Result<i64> {
    match iterator.as_object() {
        Some(object) => count_steps(vm, object, |_| Ok(true)),
        None => Ok(vm.to_array(iterator)?.len() as i64),
    }
}

#[php_function]
fn iterator_apply(
    vm: &mut Vm,
    #[ty("Traversable")] iterator: &Object,
    callback: &Callable,
    args: Option<&Array>,
) -> Result<i64> {
    let args: alloc::vec::Vec<&Value> = args.into_iter().flat_map(Array::values).collect();
    count_steps(vm, iterator, |vm| Ok(ops::is_truthy(&vm.call_with(callback, &args)?)))
}
