//! Between PHP's bytes and the operating system's paths and errors.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use phpr_engine::prelude::*;
use phpr_engine::runtime::ErrorLevel;

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn text_of(path: impl AsRef<OsStr>) -> Str {
    Str::new(path.as_ref().as_bytes())
}

/// The system's words alone, as PHP prints them.
pub fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}

/// A NUL byte would silently cut a path or a command short.
pub fn refuse_nul(vm: &mut Vm, position: usize, text: &[u8]) -> Result {
    if text.contains(&0) { Err(vm.argument_error(position, "must not contain any null bytes")) } else { Ok(()) }
}

/// The outcome, or `None` after the warning `function(subject): reason`.
pub fn or_warn<T>(vm: &mut Vm, subject: &[u8], outcome: io::Result<T>) -> Option<T> {
    outcome.map_err(|error| vm.raise_in_function(ErrorLevel::WARNING, subject, reason(&error))).ok()
}

/// PHP's error for a resource that is closed or of another kind.
pub fn wrong_resource(vm: &mut Vm, kind: &str) -> Throw {
    let function = vm.running_function();
    vm.type_error(format_args!("{function}(): supplied resource is not a valid {kind} resource"))
}
