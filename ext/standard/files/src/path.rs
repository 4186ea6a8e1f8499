//! Real paths, the working directory, and temporary names.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use phpr_engine::prelude::*;
use phpr_ext_strings::path::last_component;

use crate::basedir;
use crate::system::{as_path, reason, refuse_nul, text_of};

#[php_function]
fn realpath(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<Str>> {
    refuse_nul(vm, 1, path)?;
    let real = vm.host.real_path(if path.is_empty() { b"." } else { path });
    Ok(real.filter(|real| basedir::allows(vm, real)).map(Str::from))
}

/// Tells the host what the settings allow it to remember. As in PHP, `open_basedir` allows nothing, since a link that
/// has changed could lead out of it.
pub fn limit_real_paths(vm: &mut Vm) {
    let is_confined = vm.ini("open_basedir").is_some_and(|directories| !directories.is_empty());
    let size = if is_confined { 0 } else { vm.ini_int("realpath_cache_size").try_into().unwrap_or(0) };
    let seconds = Some(vm.ini_int("realpath_cache_ttl")).filter(|&seconds| seconds != 0);
    vm.host.limit_real_paths(phpr_engine::runtime::RealPathLimits { size, seconds });
}

#[php_function]
fn realpath_cache_get(vm: &mut Vm) -> Array {
    let mut all = Array::new();
    for (given, real) in vm.host.remembered_real_paths() {
        let (given, mut entry) = (Str::from(given), Array::new());
        let key = given.iter().fold(2_166_136_261_u64, |hash, &byte| hash.wrapping_mul(16_777_619) ^ byte as i8 as u64);
        entry.set_named("key", i64::try_from(key).map_or(Value::from(key as f64), Value::int));
        entry.set_named("is_dir", real.is_directory);
        entry.set_named("realpath", Str::from(real.path));
        entry.set_named("expires", real.expires.unwrap_or(-1));
        all.set(&given, entry);
    }
    all
}

#[php_function]
fn realpath_cache_size(vm: &mut Vm) -> usize {
    vm.host.remembered_real_paths().iter().map(|(given, real)| real.size(given)).sum()
}

#[php_function]
fn getcwd() -> OrFalse<Str> {
    std::env::current_dir().ok().map(text_of)
}

fn enter(vm: &mut Vm, directory: &[u8], change: fn(&Path) -> io::Result<()>) -> Result<bool> {
    refuse_nul(vm, 1, directory)?;
    if !basedir::allows(vm, directory) {
        return Ok(false);
    }
    let outcome = change(as_path(directory));
    if let Err(error) = &outcome {
        vm.function_warning(format_args!("{} (errno {})", reason(error), error.raw_os_error().unwrap_or(0)));
    }
    crate::stat::forget(vm);
    Ok(outcome.is_ok())
}

#[php_function]
fn chdir(vm: &mut Vm, directory: &[u8]) -> Result<bool> {
    enter(vm, directory, |path| std::env::set_current_dir(path))
}

#[php_function]
fn chroot(vm: &mut Vm, directory: &[u8]) -> Result<bool> {
    vm.host.forget_real_paths();
    enter(vm, directory, |path| std::os::unix::fs::chroot(path).and_then(|()| std::env::set_current_dir("/")))
}

pub fn temporary_directory(vm: &mut Vm) -> Str {
    let configured = vm.ini("sys_temp_dir").filter(|path| !path.is_empty());
    let chosen = configured.or_else(|| phpr_ext_runtime::environment::variable(vm, &static_str!("TMPDIR")));
    chosen
        .filter(|path| !path.is_empty())
        .map_or(static_str!("/tmp"), |path| path.strip_suffix(b"/").unwrap_or(&path).into())
}

#[php_function]
fn sys_get_temp_dir(vm: &mut Vm) -> Str {
    temporary_directory(vm)
}

/// A new file that only its owner can read.
pub fn create_unique(vm: &mut Vm, directory: &[u8], prefix: &[u8]) -> Option<(PathBuf, File)> {
    const LETTERS: &[u8; 32] = b"0123456789abcdefghijklmnopqrstuv";
    let directory = fs::canonicalize(as_path(directory)).ok()?;
    loop {
        let mut noise = [0; 19];
        vm.host.fill_random(&mut noise).then_some(())?;
        let path = directory.join(as_path(&[prefix, &noise.map(|byte| LETTERS[usize::from(byte) % 32])].concat()));
        match File::options().read(true).write(true).create_new(true).mode(0o600).open(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            outcome => return outcome.ok().map(|file| (path, file)),
        }
    }
}

#[php_function]
fn tempnam(vm: &mut Vm, directory: &[u8], prefix: &[u8]) -> Result<OrFalse<Str>> {
    refuse_nul(vm, 1, directory).and_then(|()| refuse_nul(vm, 2, prefix))?;
    let prefix = last_component(prefix);
    let prefix = &prefix[..prefix.len().min(63)];
    if !directory.is_empty() && !basedir::allows(vm, directory) {
        return Ok(None);
    }
    let created = create_unique(vm, directory, prefix).or_else(|| {
        if !directory.is_empty() {
            vm.function_notice("file created in the system's temporary directory");
        }
        let fallback = temporary_directory(vm);
        basedir::allows(vm, &fallback).then(|| create_unique(vm, &fallback, prefix))?
    });
    Ok(created.map(|(path, _)| text_of(path)))
}
