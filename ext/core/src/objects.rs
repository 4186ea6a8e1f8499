//! An object's class, identity and properties.

use phpr_engine::prelude::*;

#[php_function]
fn clone(
    vm: &mut Vm,
    object: &Object,
    #[name("withProperties")]
    #[default([])]
    with_properties: &Array,
) -> Result<Object> {
    let copy = vm.clone_object(object)?;
    let written = vm.while_cloning(&copy, |vm| {
        with_properties.iter().try_for_each(|(key, value)| {
            if value.as_reference().is_some() && value.refcount() != Some(1) {
                return Err(vm.error("Cannot assign by reference when cloning with updated properties"));
            }
            let name = vm.to_str(&key.to_value())?;
            vm.write_property(&copy, &name, value.copied())
        })
    });
    written.map(|()| copy)
}

#[php_function]
fn get_class(vm: &mut Vm, #[optional] object: Option<&Object>) -> Result<Str> {
    if let Some(object) = object {
        return Ok(object.class_name().clone());
    }
    let scope =
        vm.scope().ok_or_else(|| vm.error("get_class() without arguments must be called from within a class"))?;
    vm.deprecated("Calling get_class() without arguments is deprecated");
    Ok(scope.name().clone())
}

#[php_function]
fn get_object_vars(vm: &mut Vm, object: &Object) -> Result<Array> {
    vm.visible_properties(object, vm.scope())
}

#[php_function]
fn get_mangled_object_vars(vm: &mut Vm, object: &Object) -> Result<Array> {
    let mut properties = Array::new();
    let holder = core::iter::successors(Some(object.clone()), phpr_engine::access::LazyState::instance_behind).last();
    let (stored, native) = (Vm::stored_properties(holder.as_ref().unwrap_or(object)), vm.native_properties(object)?);
    for (key, value) in stored.iter().chain(&native) {
        let key = if let KeyRef::Str(name) = key { KeyRef::normalized(name) } else { key };
        properties.set(key, value.copied_element());
    }
    Ok(properties)
}

#[php_function]
fn spl_object_id(object: &Object) -> i64 {
    object.id().into()
}

#[php_function]
fn spl_object_hash(object: &Object) -> Str {
    let (mut hash, id) = ([b'0'; 32], object.id());
    for (digit, place) in hash[8..16].iter_mut().rev().zip(0..) {
        *digit = b"0123456789abcdef"[(id >> (4 * place) & 15) as usize];
    }
    Str::new(&hash)
}
