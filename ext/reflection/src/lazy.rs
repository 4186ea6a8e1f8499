//! Making objects lazy.

use phpr_engine::access::{LazyKind, LazyState};
use phpr_engine::prelude::*;
use phpr_engine::value::{Absence, ObjectFlags};

use crate::class::class_of;
use crate::reflector::fail;

pub const SKIP_INITIALIZATION_ON_SERIALIZE: i64 = 8;
pub const SKIP_DESTRUCTOR: i64 = 16;

/// The callback as it was given, and resolved.
type Initializer = (Value, Callable);

/// The reflected class, of which the first argument must be an instance.
pub fn class_with_instance(vm: &mut Vm, reflector: &Object, object: &Object) -> Result<&'static Class> {
    let class = class_of(vm, reflector)?;
    require_instance(vm, class, object).map(|()| class)
}

pub fn require_instance(vm: &mut Vm, class: &Class, object: &Object) -> Result {
    if object.class().is_a(class) {
        return Ok(());
    }
    Err(vm.argument_type_error(1, format_args!("must be of type {class}, {} given", object.class())))
}

/// The built-in ancestor that keeps a class from being lazy.
pub fn builtin_ancestor(class: &'static Class) -> Option<&'static Class> {
    class
        .ancestors
        .iter()
        .rev()
        .copied()
        .find(|ancestor| ancestor.descriptor.is_some_and(|builtin| builtin.name != "stdClass"))
}

fn state(
    vm: &mut Vm,
    class: &'static Class,
    kind: LazyKind,
    initializer: Initializer,
    options: i64,
) -> Result<LazyState> {
    let problem = "Cannot make instance of internal class lazy";
    match builtin_ancestor(class) {
        Some(builtin) if builtin == class => Err(vm.error(format_args!("{problem}: {class} is internal"))),
        Some(builtin) => Err(vm.error(format_args!("{problem}: {class} inherits internal class {builtin}"))),
        None => {
            let initializes_on_serialize = options & SKIP_INITIALIZATION_ON_SERIALIZE == 0;
            Ok(LazyState { kind, initializer: Some(initializer), instance: None, initializes_on_serialize })
        }
    }
}

fn check_options(vm: &mut Vm, position: usize, options: i64) -> Result {
    if options & !(SKIP_INITIALIZATION_ON_SERIALIZE | SKIP_DESTRUCTOR) == 0 {
        return Ok(());
    }
    Err(vm.argument_exception("ReflectionException", position, "contains invalid flags"))
}

/// An object is lazy only while some property is.
pub fn settle(vm: &mut Vm, object: &Object) -> Result {
    let waits = object.slots().iter().any(|value| value.absence() == Some(Absence::Lazy));
    if LazyState::is_pending(object) && !waits { vm.realize_lazy(object) } else { Ok(()) }
}

pub fn create(
    vm: &mut Vm,
    class: &'static Class,
    kind: LazyKind,
    initializer: Initializer,
    options: i64,
) -> Result<Object> {
    check_options(vm, 2, options)?;
    if options & SKIP_DESTRUCTOR != 0 {
        return Err(vm.argument_exception(
            "ReflectionException",
            2,
            "does not accept ReflectionClass::SKIP_DESTRUCTOR",
        ));
    }
    let state = state(vm, class, kind, initializer, options)?;
    let object = vm.instantiate(class)?;
    Vm::make_lazy(&object, state, class.slots.len());
    settle(vm, &object).map(|()| object)
}

pub fn reset(
    vm: &mut Vm,
    class: &'static Class,
    object: &Object,
    kind: LazyKind,
    initializer: Initializer,
    options: i64,
) -> Result {
    check_options(vm, 3, options)?;
    if LazyState::is_pending(object) {
        return Err(fail(vm, "Object is already lazy"));
    }
    let is_initializing = !object.has_flag(ObjectFlags::LAZY)
        && object.native::<LazyState>().is_some_and(|state| state.initializer.is_some());
    if is_initializing {
        return Err(vm.error("Can not reset an object while it is being initialized"));
    }
    let state = state(vm, object.class(), kind, initializer, options)?;
    if options & SKIP_DESTRUCTOR == 0
        && object.has_flag(ObjectFlags::NEEDS_DESTRUCTOR)
        && let Some(destructor) = object.class().magic.destruct
    {
        object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
        vm.call_method(object, destructor, &[])?;
    }
    if LazyState::instance_behind(object).is_some() {
        // The old instance is destroyed while this is an ordinary object.
        object.set_flag(ObjectFlags::LAZY, false);
        object.native::<LazyState>().and_then(|mut state| state.instance.take());
        vm.run_finalizers()?;
    }
    // Code that trusts a readonly property never to change must stay right.
    let is_fixed = |slot: usize| {
        let property = object.class().slots[slot];
        property.readonly
            && (property.class != object.class() || property.class.is_final())
            && !object.slots()[slot].is_undef()
    };
    let kept: alloc::vec::Vec<_> = (0..class.slots.len())
        .filter(|&slot| is_fixed(slot))
        .map(|slot| (slot as u32, object.slots()[slot].clone()))
        .collect();
    Vm::make_lazy(object, state, class.slots.len());
    kept.into_iter().for_each(|(slot, value)| drop(object.replace_slot(slot, value)));
    settle(vm, object)
}
