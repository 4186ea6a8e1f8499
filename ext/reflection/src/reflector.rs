//! What all reflectors share.

use alloc::boxed::Box;
use core::fmt::Display;

use phpr_engine::builtin::BuiltinClass;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

pub static HANDLERS: ObjectHandlers =
    ObjectHandlers { cloneable: false, serializable: false, ..ObjectHandlers::DEFAULT };
pub static SEALED: ObjectHandlers = ObjectHandlers { dynamic_properties: false, ..HANDLERS };

pub struct ReflectionException;

#[php_class(extends = "Exception")]
impl ReflectionException {}

pub struct Reflector;

#[php_class(interface, implements("Stringable"))]
impl Reflector {}

/// The thing that a reflector describes.
pub trait Subject: NativeData + Clone {
    /// The values of the reflector's own properties: `name`, and then `class`.
    fn labels(&self) -> [Option<&Str>; 2] {
        [None, None]
    }

    /// Fails if a subclass's constructor did not call its parent's.
    fn of(vm: &mut Vm, reflector: &Object) -> Result<Self> {
        let subject = reflector.native::<Self>().map(|subject| subject.clone());
        subject.ok_or_else(|| unattached(vm))
    }

    fn attach(self, reflector: &Object) {
        for (label, slot) in self.labels().into_iter().flatten().zip(0..reflector.slot_count()) {
            reflector.replace_slot(slot, label.into());
        }
        reflector.set_native(Box::new(self));
    }

    fn reflect_as(self, vm: &mut Vm, descriptor: &'static BuiltinClass) -> Result<Object> {
        let class = vm.builtin_class(descriptor);
        let reflector = vm.instantiate(class)?;
        self.attach(&reflector);
        Ok(reflector)
    }
}

pub fn unattached(vm: &mut Vm) -> Throw {
    vm.error("Internal error: Failed to retrieve the reflection object")
}

pub fn fail(vm: &mut Vm, message: impl Display) -> Throw {
    vm.throw_new("ReflectionException", message)
}

/// The class of an object, or the one that a string names. `code` goes in the exception if there is none.
pub fn named_class(vm: &mut Vm, object_or_name: &Value, code: i64) -> Result<&'static Class> {
    if let Some(object) = object_or_name.target().as_object() {
        return Ok(object.class());
    }
    let name = vm.to_str(object_or_name)?;
    let missing = |vm: &mut Vm| {
        vm.throw_with("ReflectionException", Str::concat(&[b"Class \"", &name, b"\" does not exist"]), code)
    };
    vm.find_class(&name)?.ok_or_else(|| missing(vm))
}

/// A qualified name's namespace and its last part.
pub fn split_name(name: &Str) -> (Str, Str) {
    match name.iter().rposition(|&byte| byte == b'\\') {
        Some(at) => (name.slice(0..at), name.slice(at + 1..name.len())),
        None => (Str::empty(), name.clone()),
    }
}

/// A declaration's file or line, which a built-in has none of.
pub fn if_in_file<T>(file: &Str, place: T) -> OrFalse<T> {
    (!file.is_empty()).then_some(place)
}

/// For the private `__clone` methods, which only Reflection itself can reach.
pub fn refuse_clone(vm: &mut Vm, _reflector: &Object) -> Result {
    Err(fail(vm, "Cannot clone object using __clone()"))
}
