//! Terminals, special files and access rights.

use std::ffi::{CStr, CString, c_int, c_long};
use std::os::fd::{AsRawFd, RawFd};

use nix::errno::Errno;
use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;
use phpr_ext_files::{basedir, with_stream};

use crate::{noting, noting_status};

fn path_argument(vm: &mut Vm, path: &[u8]) -> Result<CString> {
    refuse_nul(vm, 1, path).map(|()| CString::new(path).unwrap_or_default())
}

/// `None` comes with a warning.
fn descriptor_of_stream(vm: &mut Vm, resource: &Resource) -> Result<Option<RawFd>> {
    with_stream(vm, resource, |vm, stream| {
        let descriptor = stream.backend.file().map(AsRawFd::as_raw_fd);
        if descriptor.is_none() {
            vm.function_warning(format_args!("Could not use stream of type '{}'", stream.backend.name()));
        }
        descriptor
    })
}

/// The error is the complaint about an argument that is neither a number nor a stream.
fn descriptor_argument(vm: &mut Vm, argument: &Value) -> Result<std::result::Result<Option<i64>, String>> {
    if let Some(resource) = argument.as_resource() {
        return Ok(Ok(descriptor_of_stream(vm, resource)?.map(i64::from)));
    }
    if argument.is_null() {
        vm.function_deprecated("Passing null to parameter #1 ($file_descriptor) of type int is deprecated");
        return Ok(Ok(Some(0)));
    }
    let number = vm.diagnosed(|diagnostics| ops::weak_int(argument, diagnostics));
    Ok(number.map(Some).ok_or_else(|| format!("must be of type int|resource, {} given", ops::value_name(argument))))
}

/// `None` comes with a warning.
fn in_range(vm: &mut Vm, number: i64) -> Option<RawFd> {
    let descriptor = RawFd::try_from(number).ok().filter(|&descriptor| descriptor >= 0);
    if descriptor.is_none() {
        vm.function_warning(format_args!("Argument #1 ($file_descriptor) must be between 0 and {}", RawFd::MAX));
    }
    noting(vm, descriptor.ok_or(Errno::EBADF))
}

#[php_function]
fn posix_ctermid() -> OrFalse<&'static str> {
    // POSIX gives the controlling terminal this name in every process.
    Some("/dev/tty")
}

#[php_function]
fn posix_ttyname(vm: &mut Vm, #[ty("")] file_descriptor: &Value) -> Result<OrFalse<Str>> {
    let number = descriptor_argument(vm, file_descriptor)?.unwrap_or_else(|complaint| {
        vm.function_warning(format_args!("Argument #1 ($file_descriptor) {complaint}"));
        Some(vm.to_int(file_descriptor))
    });
    let Some(descriptor) = number.and_then(|number| in_range(vm, number)) else { return Ok(None) };
    let mut name = [0u8; libc::PATH_MAX as usize];
    // SAFETY: it writes within the length that it is given.
    let outcome = match unsafe { libc::ttyname_r(descriptor, name.as_mut_ptr().cast(), name.len()) } {
        0 => Ok(Str::new(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_bytes())),
        error => Err(Errno::from_raw(error)),
    };
    Ok(noting(vm, outcome))
}

#[php_function]
fn posix_isatty(vm: &mut Vm, #[ty("")] file_descriptor: &Value) -> Result<bool> {
    let number = descriptor_argument(vm, file_descriptor)?.unwrap_or_else(|complaint| {
        vm.function_warning(format_args!("Argument #1 ($file_descriptor) {complaint}"));
        None
    });
    let Some(descriptor) = number.and_then(|number| in_range(vm, number)) else { return Ok(false) };
    // SAFETY: it takes a plain number.
    let is_terminal = unsafe { libc::isatty(descriptor) } == 1;
    Ok(noting(vm, is_terminal.then_some(()).ok_or_else(Errno::last)).is_some())
}

#[php_function]
fn posix_mkfifo(vm: &mut Vm, filename: &[u8], permissions: i64) -> Result<bool> {
    let path = path_argument(vm, filename)?;
    if !basedir::allows_quietly(vm, filename) {
        return Ok(false);
    }
    // SAFETY: the path outlives the call.
    Ok(noting_status(vm, unsafe { libc::mkfifo(path.as_ptr(), permissions as _) }).is_some())
}

#[php_function]
fn posix_mknod(
    vm: &mut Vm,
    filename: &[u8],
    flags: i64,
    #[default(0)] major: i64,
    #[default(0)] minor: i64,
) -> Result<bool> {
    let (path, mode) = (path_argument(vm, filename)?, flags as libc::mode_t);
    if !basedir::allows_quietly(vm, filename) {
        return Ok(false);
    }
    let is_device = matches!(mode & libc::S_IFMT, libc::S_IFCHR | libc::S_IFBLK);
    if is_device && major == 0 {
        return Err(vm.argument_error(3, "cannot be 0 for the POSIX_S_IFCHR and POSIX_S_IFBLK modes"));
    }
    let device = if is_device { libc::makedev(major as _, minor as _) } else { 0 };
    // SAFETY: the path outlives the call.
    Ok(noting_status(vm, unsafe { libc::mknod(path.as_ptr(), mode, device) }).is_some())
}

fn has_access(vm: &mut Vm, path: &CStr, rights: i64, options: c_int) -> bool {
    if !basedir::allows_quietly(vm, path.to_bytes()) {
        return noting::<()>(vm, Err(Errno::EPERM)).is_some();
    }
    // SAFETY: the path outlives the call.
    noting_status(vm, unsafe { libc::faccessat(libc::AT_FDCWD, path.as_ptr(), rights as _, options) }).is_some()
}

#[php_function]
fn posix_access(vm: &mut Vm, filename: &[u8], #[default(0)] flags: i64) -> Result<bool> {
    match path_argument(vm, filename)? {
        path if path.is_empty() => Ok(noting::<()>(vm, Err(Errno::EIO)).is_some()),
        path => Ok(has_access(vm, &path, flags, 0)),
    }
}

fn filled_path_argument(vm: &mut Vm, path: &[u8]) -> Result<CString> {
    if path.is_empty() { Err(vm.argument_error(1, "must not be empty")) } else { path_argument(vm, path) }
}

#[php_function]
fn posix_eaccess(vm: &mut Vm, filename: &[u8], #[default(0)] flags: i64) -> Result<bool> {
    let path = filled_path_argument(vm, filename)?;
    Ok(has_access(vm, &path, flags, libc::AT_EACCESS))
}

/// Without an error code, -1 means that there is no limit.
fn configured(vm: &mut Vm, ask: impl FnOnce() -> c_long) -> Option<i64> {
    Errno::clear();
    let limit = ask();
    noting(vm, if limit < 0 && Errno::last_raw() != 0 { Err(Errno::last()) } else { Ok(limit as _) })
}

#[php_function]
fn posix_pathconf(vm: &mut Vm, path: &[u8], name: i64) -> Result<OrFalse<i64>> {
    let path = filled_path_argument(vm, path)?;
    if !basedir::allows(vm, path.to_bytes()) {
        vm.function_warning(format_args!("Invalid path supplied: {}", Str::new(path.to_bytes())));
        return Ok(None);
    }
    // SAFETY: the path outlives the call.
    Ok(configured(vm, || unsafe { libc::pathconf(path.as_ptr(), name as _) }))
}

#[php_function]
fn posix_fpathconf(vm: &mut Vm, #[ty("")] file_descriptor: &Value, name: i64) -> Result<OrFalse<i64>> {
    let number = descriptor_argument(vm, file_descriptor)?.map_err(|complaint| vm.argument_type_error(1, complaint))?;
    let descriptor = number.and_then(|number| in_range(vm, number));
    // SAFETY: it takes plain numbers.
    Ok(descriptor.and_then(|descriptor| configured(vm, || unsafe { libc::fpathconf(descriptor, name as _) })))
}
