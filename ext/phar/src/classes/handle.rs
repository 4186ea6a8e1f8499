//! From an object to its archive.
//!
//! The classes extend SPL's, whose state holds a `phar://` URL. That URL is all the state that they need.

use phpr_engine::prelude::*;

use crate::archive::{Archive, Outcome};
use crate::registry::{self, Shared};

pub const BAD_CALL: &str = "BadMethodCallException";
pub const UNEXPECTED: &str = "UnexpectedValueException";
pub const PHAR_ERROR: &str = "PharException";
pub const RUNTIME: &str = "RuntimeException";
pub const READ_ONLY: &str = "Write operations disabled by the php.ini setting phar.readonly";

/// Calls a built-in class's own method, whatever a subclass has put in its place.
pub fn call_inherited(vm: &mut Vm, this: &Object, [class, method]: [&str; 2], args: &[Value]) -> Result<Value> {
    match vm.find_class(&class.into())?.and_then(|class| class.method(&Str::from(method).to_lowercase())) {
        Some(method) => vm.call_method(this, method, args),
        None => Err(vm.error("The Phar classes need the SPL extension")),
    }
}

pub fn or_throw<T>(vm: &mut Vm, class: &str, outcome: Outcome<T>) -> Result<T> {
    vm.check()?;
    outcome.map_err(|why| vm.throw_new(class, why))
}

pub fn refuse_if(vm: &mut Vm, condition: bool, class: &str, message: impl std::fmt::Display) -> Result {
    if condition { Err(vm.throw_new(class, message)) } else { Ok(()) }
}

/// `accessor` is the method of `SplFileInfo` that gives the URL.
pub fn located(vm: &mut Vm, this: &Object, accessor: &str, class: &str) -> Result<(Shared, Str)> {
    let url = call_inherited(vm, this, ["SplFileInfo", accessor], &[])?.into_str().unwrap_or_default();
    let found = registry::find_open(vm, &url);
    found.ok_or_else(|| vm.throw_new(BAD_CALL, format_args!("Cannot call method on an uninitialized {class} object")))
}

pub fn archive_of(vm: &mut Vm, this: &Object) -> Result<Shared> {
    located(vm, this, "getPath", "Phar").map(|(archive, _)| archive)
}

pub fn look<T>(vm: &mut Vm, this: &Object, look: impl FnOnce(&Archive) -> T) -> Result<T> {
    archive_of(vm, this).map(|archive| look(&archive.borrow()))
}

/// `refusal` is the exception's class and message under `phar.readonly`.
pub fn writable(vm: &mut Vm, this: &Object, refusal: [&str; 2]) -> Result<Shared> {
    let archive = archive_of(vm, this)?;
    let is_read_only = archive.borrow().is_read_only(vm);
    refuse_if(vm, is_read_only, refusal[0], refusal[1]).map(|()| archive)
}

/// Makes a change and saves it. An error of `action` is a `BadMethodCallException`.
pub fn edit(vm: &mut Vm, archive: &Shared, action: impl FnOnce(&mut Vm, &mut Archive) -> Outcome) -> Result<bool> {
    let edited = action(vm, &mut archive.borrow_mut());
    or_throw(vm, BAD_CALL, edited)?;
    let saved = archive.borrow_mut().commit(vm);
    or_throw(vm, PHAR_ERROR, saved).map(|()| true)
}

pub fn serialized(vm: &mut Vm, metadata: &Value) -> Result<Str> {
    Ok(vm.call_on_behalf("serialize", std::slice::from_ref(metadata))?.into_str().unwrap_or_default())
}

/// Only asking for metadata unserializes it, so opening an archive makes no objects.
pub fn unserialized(vm: &mut Vm, metadata: Str, options: &Array) -> Result<Value> {
    if metadata.is_empty() {
        Ok(Value::NULL)
    } else {
        vm.call_on_behalf("unserialize", &[metadata.into(), options.into()])
    }
}
