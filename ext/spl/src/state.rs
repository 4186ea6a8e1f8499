//! What the classes share: reaching their native state, showing it, and calling methods that scripts may override.

use alloc::boxed::Box;

use phpr_engine::Func;
use phpr_engine::builtin::BuiltinClass;
use phpr_engine::prelude::*;

/// Works on an object's native state, which is made on first use. `action` must not run PHP code.
#[inline(always)]
pub fn with<T: NativeData + Default, R>(this: &Object, action: impl FnOnce(&mut T) -> R) -> R {
    match this.native().or_else(|| first_use(this)) {
        Some(mut state) => action(&mut state),
        None => action(&mut T::default()),
    }
}

#[cold]
fn first_use<T: NativeData + Default>(this: &Object) -> Option<core::cell::RefMut<'_, T>> {
    this.set_native(Box::new(T::default()));
    this.native()
}

/// The object's properties, and after them its native state as private properties of `class`.
pub fn debug_info(this: &Object, class: &str, state: impl IntoIterator<Item = (&'static str, Value)>) -> Array {
    let mut shown = Vm::stored_properties(this);
    for (name, value) in state {
        shown.set(&Str::concat(&[b"\0", class.as_bytes(), b"\0", name.as_bytes()]), value);
    }
    shown
}

pub fn record<const N: usize>(fields: [(Str, Value); N]) -> Array {
    let mut record = Array::with_hash_capacity(N);
    fields.into_iter().for_each(|(name, value)| record.set(&name, value));
    record
}

/// Gives an object the properties that `__serialize` listed.
pub fn restore_properties(vm: &mut Vm, this: &Object, properties: &Array) -> Result {
    for (key, value) in properties {
        let key = vm.to_str(&key.to_value())?;
        let parts = phpr_engine::access::unmangle(&key);
        let owner = parts.as_ref().and_then(|parts| vm.loaded_class(parts.owner?));
        let name = parts.map_or(key.clone(), |parts| parts.name.into());
        vm.write_property_in(this, &name, value.copied(), owner.or(Some(this.class())))?;
    }
    Ok(())
}

pub fn ill_typed_data(vm: &mut Vm) -> Throw {
    vm.throw_new("UnexpectedValueException", "Incomplete or ill-typed serialization data")
}

/// The object's method, if a script's class supplies it. `name` is in lower case.
#[inline]
pub fn overridden(this: &Object, name: &Str) -> Option<&'static Func> {
    let class = Some(this.class()).filter(|class| class.descriptor.is_none())?;
    class.methods.get(name).copied().filter(|method| method.builtin.is_none())
}

pub fn call(vm: &mut Vm, object: &Object, name: &Str, args: &[Value]) -> Result<Value> {
    let method = object.class().method(name).ok_or_else(|| vm.method_error(object.class(), name, None))?;
    vm.call_method(object, method, args)
}

pub fn is_instance(vm: &mut Vm, object: &Object, class: &'static BuiltinClass) -> bool {
    object.class().is_a(vm.builtin_class(class))
}

/// Whether no script has overridden a method of `Iterator`, so that `foreach` need not call them.
pub fn iterates_natively(this: &Object) -> bool {
    let methods = this.class().magic.iterator.map(|all| [all.rewind, all.valid, all.current, all.key, all.next]);
    methods.is_some_and(|methods| methods.iter().all(|method| method.builtin.is_some()))
}

/// Asks for the memory that adding to a full collection of `T` takes.
#[cold]
pub fn reserve_growth<T>(vm: &mut Vm, len: usize) -> Result {
    vm.reserve_memory(len.saturating_mul(2 * size_of::<T>()))
}
