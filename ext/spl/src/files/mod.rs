//! The file and directory classes. They are written on the file functions, so they work through every stream wrapper.

pub mod directory;
pub mod file;
pub mod info;
mod lines;

use alloc::boxed::Box;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::state::with;

#[derive(Clone, Default)]
struct Entry {
    /// The whole path; for a directory iterator, that of its directory. `None` until the constructor has run.
    path: Option<Str>,
    flags: i64,
    info_class: Option<&'static Class>,
    file_class: Option<&'static Class>,
    listing: Option<directory::Listing>,
    stream: Option<file::Stream>,
}

impl NativeData for Entry {
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(self.clone()))
    }
}

static HANDLERS: ObjectHandlers = ObjectHandlers { serializable: false, ..ObjectHandlers::DEFAULT };
static UNCLONEABLE: ObjectHandlers =
    ObjectHandlers { cloneable: false, serializable: false, ..ObjectHandlers::DEFAULT };

fn with_entry<T>(this: &Object, action: impl FnOnce(&mut Entry) -> T) -> T {
    with(this, action)
}

fn not_constructed(vm: &mut Vm) -> Throw {
    vm.error("The parent constructor was not called: the object is in an invalid state")
}

fn not_initialized(vm: &mut Vm) -> Throw {
    vm.error("Object not initialized")
}

fn without_trailing_slashes(path: &Str) -> Str {
    let len = path.iter().rposition(|&byte| byte != b'/').map_or(path.len().min(1), |last| last + 1);
    path.slice(0..len)
}

impl Entry {
    /// What comes before the file's own name.
    fn directory(&self) -> Str {
        let path = self.path.clone().unwrap_or_default();
        match &self.listing {
            Some(listing) => listing.directory(path),
            None if self.stream.as_ref().is_some_and(|stream| stream.is_temporary) => Str::empty(),
            None => path.slice(0..path.iter().rposition(|&byte| byte == b'/').unwrap_or(0)),
        }
    }

    fn pathname(&self) -> Option<Str> {
        let Some(listing) = &self.listing else { return self.path.clone() };
        let directory = self.directory();
        Some(Str::concat(&[&directory, if directory.is_empty() { b"" } else { b"/" }, &listing.name()]))
    }

    fn filename(&self) -> Option<Str> {
        let (path, skipped) = (self.pathname()?, self.directory().len());
        Some(if skipped > 0 && skipped < path.len() { path.slice(skipped + 1..path.len()) } else { path })
    }
}

fn pathname(vm: &mut Vm, this: &Object) -> Result<Str> {
    with_entry(this, |entry| entry.pathname()).ok_or_else(|| not_initialized(vm))
}

fn filename(vm: &mut Vm, this: &Object) -> Result<Str> {
    with_entry(this, |entry| entry.filename()).ok_or_else(|| not_initialized(vm))
}

fn require_path(vm: &mut Vm, path: &Str) -> Result {
    if path.contains(&0) { Err(vm.argument_error(1, "must not contain any null bytes")) } else { Ok(()) }
}

/// As [`Vm::call_on_behalf`], with warnings thrown as instances of `class`.
fn call_throwing(vm: &mut Vm, class: &'static str, function: &str, args: &[Value]) -> Result<Value> {
    vm.with_warnings_thrown(class, |vm| vm.call_on_behalf(function, args))
}

/// A new object of `class` that makes further ones of the same classes as `model` does.
fn derive(vm: &mut Vm, model: &Object, class: &'static Class, args: &[Value]) -> Result<Object> {
    let (object, classes) = (vm.instantiate(class)?, with_entry(model, |entry| (entry.info_class, entry.file_class)));
    with_entry(&object, |entry| (entry.info_class, entry.file_class) = classes);
    class.magic.construct.map(|constructor| vm.call_method(&object, constructor, args)).transpose()?;
    Ok(object)
}
