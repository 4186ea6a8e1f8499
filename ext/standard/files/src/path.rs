//! Taking paths apart, the working directory, and temporary names.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use phpr_engine::prelude::*;
use phpr_engine::value::ops::directory_of;

use crate::system::{as_path, reason, refuse_nul, text_of};

pub const PATHINFO_DIRNAME: i64 = 1;
pub const PATHINFO_BASENAME: i64 = 2;
pub const PATHINFO_EXTENSION: i64 = 4;
pub const PATHINFO_FILENAME: i64 = 8;
pub const PATHINFO_ALL: i64 = 15;

fn last_component(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').find(|component| !component.is_empty()).unwrap_or_default()
}

#[php_function(pure)]
fn basename(path: &[u8], #[default("")] suffix: &[u8]) -> Str {
    let name = last_component(path);
    name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).into()
}

#[php_function(pure)]
fn dirname(vm: &mut Vm, path: &[u8], #[default(1)] levels: i64) -> Result<Str> {
    if levels < 1 {
        return Err(vm.argument_error(2, "must be greater than or equal to 1"));
    }
    Ok((0..levels.min(path.len() as i64)).fold(path, |path, _| directory_of(path)).into())
}

#[php_function(pure, returns = "array|string")]
fn pathinfo(
    path: &[u8],
    #[default(PATHINFO_ALL)]
    #[constant("PATHINFO_ALL")]
    flags: i64,
) -> Value {
    let name = last_component(path);
    let dot = memchr::memrchr(b'.', name);
    let parts = [
        (PATHINFO_DIRNAME, "dirname", Some(directory_of(path)).filter(|directory| !directory.is_empty())),
        (PATHINFO_BASENAME, "basename", Some(name)),
        (PATHINFO_EXTENSION, "extension", dot.map(|dot| &name[dot + 1..])),
        (PATHINFO_FILENAME, "filename", Some(&name[..dot.unwrap_or(name.len())])),
    ];
    let mut wanted = parts.iter().filter_map(|&(flag, key, part)| Some((key, part.filter(|_| flags & flag != 0)?)));
    if flags != PATHINFO_ALL {
        return wanted.next().map_or(&[][..], |(_, part)| part).into();
    }
    let mut info = Array::new();
    wanted.for_each(|(key, part)| info.set_named(key, part));
    info.into()
}

#[php_function]
fn realpath(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<Str>> {
    refuse_nul(vm, 1, path)?;
    Ok(vm.host.real_path(if path.is_empty() { b"." } else { path }).map(Str::from))
}

#[php_function]
fn getcwd() -> OrFalse<Str> {
    std::env::current_dir().ok().map(text_of)
}

#[php_function]
fn chdir(vm: &mut Vm, directory: &[u8]) -> Result<bool> {
    refuse_nul(vm, 1, directory)?;
    let outcome = std::env::set_current_dir(as_path(directory));
    if let Err(error) = &outcome {
        vm.function_warning(format_args!("{} (errno {})", reason(error), error.raw_os_error().unwrap_or(0)));
    }
    Ok(outcome.is_ok())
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
    let created = create_unique(vm, directory, prefix).or_else(|| {
        if !directory.is_empty() {
            vm.function_notice("file created in the system's temporary directory");
        }
        let fallback = temporary_directory(vm);
        create_unique(vm, &fallback, prefix)
    });
    Ok(created.map(|(path, _)| text_of(path)))
}
