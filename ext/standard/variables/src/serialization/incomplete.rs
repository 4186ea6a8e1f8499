//! What `unserialize` makes of an object whose class is unknown: it keeps the data, and lets nothing use it.

use phpr_engine::access::PropertyOverload;
use phpr_engine::bytecode::Access;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

pub(super) const NAME_PROPERTY: &str = "__PHP_Incomplete_Class_Name";

pub struct IncompleteClass;

#[php_class(name = "__PHP_Incomplete_Class", final, handlers = HANDLERS)]
impl IncompleteClass {}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    overload: Some(&PropertyOverload {
        claims: |_, _| true,
        get: |vm, object, _, access| match access {
            Access::Read | Access::Quiet => warn(vm, object).map(|()| Value::NULL),
            _ => Err(refuse(vm, object, "modify a property")),
        },
        set: |vm, object, _, _| Err(refuse(vm, object, "modify a property")),
        has: |vm, object, _, _| warn(vm, object).map(|()| false),
        unset: |vm, object, _| Err(refuse(vm, object, "modify a property")),
    }),
    missing_method: Some(|vm, object| refuse(vm, object, "call a method")),
    ..ObjectHandlers::DEFAULT
};

/// The class that an incomplete object stands for.
pub(super) fn original_name(object: &Object) -> Option<Str> {
    object.class().descriptor.filter(|&descriptor| core::ptr::eq(descriptor, IncompleteClass::CLASS))?;
    object.dynamic_properties()?.get_named(NAME_PROPERTY)?.as_str().cloned()
}

fn explanation(object: &Object, action: &str) -> alloc::string::String {
    let name = original_name(object).unwrap_or(static_str!("unknown"));
    alloc::format!(
        "The script tried to {action} on an incomplete object. Please ensure that the class definition \"{name}\" of \
         the object you are trying to operate on was loaded _before_ unserialize() gets called or provide an \
         autoloader to load the class definition"
    )
}

fn warn(vm: &mut Vm, object: &Object) -> Result {
    vm.function_warning(explanation(object, "access a property"));
    vm.check()
}

fn refuse(vm: &mut Vm, object: &Object, action: &str) -> Throw {
    vm.error(explanation(object, action))
}
