//! Constants, by name.

use phpr_engine::bytecode::RelativeClass;
use phpr_engine::prelude::*;

/// `Class::NAME`, in its two parts.
#[inline]
fn split_class_constant(name: &Str) -> Option<(Str, Str)> {
    // Without an early exit, the scan is done in vectors.
    name.iter().fold(false, |has_colon, &byte| has_colon | (byte == b':')).then_some(())?;
    let colons = name.windows(2).rposition(|pair| pair == b"::")?;
    Some((name.slice(0..colons), name.slice(colons + 2..name.len())))
}

fn named_class(vm: &mut Vm, name: &Str) -> Result<Option<&'static Class>> {
    match RelativeClass::from_name(name) {
        Some(relative) => {
            let (scope, called) = (vm.scope(), vm.user_frame().and_then(Frame::called_class));
            vm.relative_class(relative, scope, called).map(Some)
        }
        None => vm.find_class(name),
    }
}

/// A copy with no references in it, so that nothing can change it. `open` holds the references being copied.
fn frozen(vm: &mut Vm, value: &Value, open: &mut Trail) -> Result<Value> {
    let Some(array) = value.target().as_array() else { return Ok(value.copied()) };
    let link = value.as_reference().map(Ref::address);
    if link.is_some_and(|link| !open.enter(link)) {
        return Err(vm.argument_error(2, "cannot be a recursive array"));
    }
    vm.require_native_stack()?;
    let mut copy = Array::with_capacity(array.len());
    for (key, element) in array {
        copy.set(key, frozen(vm, element, open)?);
    }
    link.inspect(|&link| open.leave(link));
    Ok(copy.into())
}

#[php_function]
fn define(vm: &mut Vm, constant_name: &Str, value: &Value, #[default(false)] case_insensitive: bool) -> Result<bool> {
    if split_class_constant(constant_name).is_some() {
        return Err(vm.argument_error(1, "cannot be a class constant"));
    }
    if case_insensitive {
        vm.function_warning("Argument #3 ($case_insensitive) is ignored since declaration of case-insensitive constants is no longer supported");
    }
    let value = frozen(vm, value, &mut Trail::default())?;
    Ok(vm.define_constant(constant_name, value, &[]))
}

#[php_function]
fn defined(vm: &mut Vm, constant_name: &Str) -> Result<bool> {
    vm.recalls_constant(constant_name).map_or_else(|| is_defined(vm, constant_name), Ok)
}

#[inline(never)]
fn is_defined(vm: &mut Vm, constant_name: &Str) -> Result<bool> {
    let Some((class, name)) = split_class_constant(constant_name) else { return Ok(vm.has_constant(constant_name)) };
    let constant =
        named_class(vm, &class)?.filter(|class| !class.is_trait()).and_then(|class| class.constants.get(&name));
    match constant.filter(|constant| constant.is_visible_from(vm.scope())) {
        Some(constant) => vm.constant_value(constant).map(|_| true),
        None => Ok(false),
    }
}

#[php_function]
fn constant(vm: &mut Vm, name: &Str) -> Result<Value> {
    let Some((spelling, name)) = split_class_constant(name) else {
        return vm.use_constant(name)?.ok_or_else(|| vm.error(format_args!("Undefined constant \"{name}\"")));
    };
    let class = named_class(vm, &spelling)?.ok_or_else(|| vm.error(format_args!("Class \"{spelling}\" not found")))?;
    vm.class_constant_spelled(class, spelling, &name)
}

#[php_function]
fn get_defined_constants(vm: &mut Vm, #[default(false)] categorize: bool) -> Array {
    let mut all = Array::new();
    let mut add = |category: &str, name: &Str, value: Value| {
        if !categorize {
            return all.set(name, value);
        }
        let group = all.entry(&Str::from(category));
        let mut constants = group.take().into_array().unwrap_or_default();
        constants.set(name, value);
        group.set(constants.into());
    };
    for extension in vm.extensions {
        for name in extension.constants.iter().map(|&(name, _)| Str::from(name)) {
            add(extension.name, &name, vm.find_constant(&name).unwrap_or(Value::NULL));
        }
    }
    vm.classes.defined_constants().for_each(|constant| add("user", &constant.name, constant.value.clone()));
    all
}
