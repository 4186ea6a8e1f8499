//! The methods and properties of a class.

use phpr_engine::bytecode::Visibility;
use phpr_engine::class::Property;
use phpr_engine::prelude::*;

use crate::classes::{class_of, required_class_of};

fn subject_class(vm: &mut Vm, object_or_class: &Value) -> Result<Option<&'static Class>> {
    if !matches!(object_or_class.view(), View::Object(_) | View::Str(_)) {
        let given = ops::value_name(object_or_class);
        return Err(vm.argument_type_error(1, format_args!("must be of type object|string, {given} given")));
    }
    class_of(vm, object_or_class)
}

#[php_function]
fn method_exists(vm: &mut Vm, #[ty("")] object_or_class: &Value, method: &Str) -> Result<bool> {
    let Some(class) = subject_class(vm, object_or_class)? else { return Ok(false) };
    Ok(match class.method(method) {
        // An ancestor's private method counts only for an object.
        Some(found) => {
            found.visibility != Visibility::Private
                || found.scope == Some(class)
                || object_or_class.as_object().is_some()
        }
        None if object_or_class.as_object().is_some_and(|object| vm.forwarding_target(object, method).is_some()) => {
            true
        }
        None => class == vm.closure_class() && method.eq_ignore_ascii_case(b"__invoke"),
    })
}

#[php_function]
fn property_exists(vm: &mut Vm, #[ty("")] object_or_class: &Value, property: &Str) -> Result<bool> {
    let Some(class) = subject_class(vm, object_or_class)? else { return Ok(false) };
    if let (Some(object), Some(overload)) = (object_or_class.as_object(), class.handlers.overload)
        && (overload.claims)(object, property)
        && (overload.has)(vm, object, property, phpr_engine::access::Presence::Set)?
    {
        return Ok(true);
    }
    let declared = class.properties.get(property);
    // The running class's own private property counts on an instance of a subclass.
    let owner = if object_or_class.as_object().is_some() { vm.scope() } else { None };
    let dynamic = object_or_class.as_object().and_then(Object::dynamic_properties);
    Ok(declared.is_some_and(|found| {
        found.visibility != Visibility::Private || found.class == class || Some(found.class) == owner
    }) || dynamic.is_some_and(|table| table.contains(property)))
}

#[php_function]
fn get_class_methods(
    vm: &mut Vm,
    #[ty("object|string")]
    #[unchecked]
    object_or_class: &Value,
) -> Result<Array> {
    let (class, scope) = (required_class_of(vm, object_or_class)?, vm.scope());
    let visible = class.methods.values().filter(|method| method.is_visible_from(scope));
    Ok(visible.map(|method| &method.name).collect())
}

#[php_function]
fn get_class_vars(vm: &mut Vm, class: &Str) -> Result<Array> {
    let Some(class) = vm.find_class(class)? else {
        return Err(vm.argument_type_error(1, format_args!("must be a valid class name, {class} given")));
    };
    vm.initialize_statics(class)?;
    let scope = vm.scope();
    let is_listed = |property: &&&Property| !property.is_virtual() && property.class.shows(property.visibility, scope);
    let mut defaults = Array::new();
    for statics in [false, true] {
        for property in class.properties.values().filter(is_listed).filter(|property| property.is_static() == statics) {
            let value = vm.property_default(property)?;
            defaults.set(&property.name, if value.is_undef() { Value::NULL } else { value });
        }
    }
    Ok(defaults)
}
