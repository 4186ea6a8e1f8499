//! Making, moving, removing and changing files by path.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{self as unix, DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use nix::errno::Errno;
use nix::sys::stat::{Mode, utimes};
use nix::sys::time::TimeVal;
use nix::unistd::{Group, User};
use phpr_engine::prelude::*;

use crate::backend::user::*;
use crate::protocol::Protocol;
use crate::stat::Links;
use crate::system::{as_path, or_warn, reason, refuse_nul, text_of};
use crate::wrapper::{self, Wrapper};
use crate::{basedir, context};

/// An operation as a wrapper sees it.
struct Operation<'a> {
    method: &'static str,
    /// What follows the path.
    arguments: &'a [Value],
    context: Option<&'a Resource>,
}

/// Gives an operation to the script's wrapper for `path`, or does it on a plain file.
fn perform(
    vm: &mut Vm,
    path: &[u8],
    operation: Operation<'_>,
    on_file: impl FnOnce(&mut Vm, &Path) -> Option<()>,
) -> Result<bool> {
    refuse_nul(vm, 1, path)?;
    let context = context::chosen(vm, operation.context)?;
    let succeeded = match (wrapper::locate(vm, path), operation.method) {
        (Some((Wrapper::Provided(Protocol { tree: Some(tree), .. }), _)), method)
            if let Some(succeeded) = (tree.change)(vm, path, method, operation.arguments) =>
        {
            succeeded
        }
        (Some((Wrapper::File, local)), method) => {
            let succeeded = basedir::allows(vm, local) && on_file(vm, as_path(local)).is_some();
            if succeeded && method != "mkdir" {
                crate::stat::forget(vm);
            }
            succeeded
        }
        (Some((Wrapper::User { class, .. }, _)), method) => {
            Instance::perform(vm, class, Some(&context), method, &[&[path.into()], operation.arguments].concat())
        }
        (location, method) => {
            let label = location.map_or("Wrapper", |(wrapper, _)| wrapper.label());
            match method {
                "unlink" => vm.function_warning(format_args!("{label} does not allow unlinking")),
                "rename" => vm.function_warning(format_args!("{label} wrapper does not support renaming")),
                "stream_metadata" => {
                    let name = vm.running_function();
                    vm.function_warning(format_args!("Cannot call {name}() for a non-standard stream"));
                }
                _ => {}
            }
            false
        }
    };
    vm.host.forget_real_paths();
    vm.check().map(|()| succeeded)
}

fn change_metadata(
    vm: &mut Vm,
    path: &[u8],
    (option, value): (i64, Value),
    on_file: impl FnOnce(&mut Vm, &Path) -> Option<()>,
) -> Result<bool> {
    perform(
        vm,
        path,
        Operation { method: "stream_metadata", arguments: &[option.into(), value], context: None },
        on_file,
    )
}

#[php_function]
fn unlink(vm: &mut Vm, filename: &[u8], context: Option<&Resource>) -> Result<bool> {
    let operation = Operation { method: "unlink", arguments: &[], context };
    perform(vm, filename, operation, |vm, path| or_warn(vm, filename, fs::remove_file(path)))
}

#[php_function]
fn rename(vm: &mut Vm, from: &[u8], to: &[u8], context: Option<&Resource>) -> Result<bool> {
    refuse_nul(vm, 1, from).and_then(|()| refuse_nul(vm, 2, to))?;
    let (source, target) = (wrapper::locate(vm, from), wrapper::locate(vm, to));
    let can_rename = matches!(source, Some((Wrapper::File | Wrapper::User { .. } | Wrapper::Provided(_), _)));
    if can_rename && source.map(|(wrapper, _)| wrapper) != target.map(|(wrapper, _)| wrapper) {
        vm.function_warning("Cannot rename a file across wrapper types");
        return Ok(false);
    }
    let target = target.map_or(to, |(_, local)| local);
    perform(vm, from, Operation { method: "rename", arguments: &[to.into()], context }, |vm, source| {
        let target = basedir::allows(vm, target).then(|| as_path(target))?;
        let outcome = fs::rename(source, target).or_else(|error| match error.kind() {
            ErrorKind::CrossesDevices => fs::copy(source, target).and_then(|_| fs::remove_file(source)),
            _ => Err(error),
        });
        or_warn(vm, &[from, b",", to].concat(), outcome)
    })
}

#[php_function]
fn mkdir(
    vm: &mut Vm,
    directory: &[u8],
    #[default(0o777)]
    #[constant("0777")]
    permissions: i64,
    #[default(false)] recursive: bool,
    context: Option<&Resource>,
) -> Result<bool> {
    let options = STREAM_REPORT_ERRORS | if recursive { STREAM_MKDIR_RECURSIVE } else { 0 };
    let operation = Operation { method: "mkdir", arguments: &[permissions.into(), options.into()], context };
    perform(vm, directory, operation, |vm, path| {
        let outcome = match recursive && path.exists() {
            true => Err(Errno::EEXIST.into()),
            false => {
                DirBuilder::new().mode(permissions as u32).recursive(recursive && !directory.is_empty()).create(path)
            }
        };
        or_warn(vm, b"", outcome)
    })
}

#[php_function]
fn rmdir(vm: &mut Vm, directory: &[u8], context: Option<&Resource>) -> Result<bool> {
    let operation = Operation { method: "rmdir", arguments: &[STREAM_REPORT_ERRORS.into()], context };
    perform(vm, directory, operation, |vm, path| or_warn(vm, directory, fs::remove_dir(path)))
}

#[php_function]
fn touch(vm: &mut Vm, filename: &[u8], mtime: Option<i64>, atime: Option<i64>) -> Result<bool> {
    if filename.is_empty() {
        return Ok(false);
    }
    if mtime.is_none() && atime.is_some() {
        return Err(vm.argument_error(2, "cannot be null when argument #3 ($atime) is an integer"));
    }
    let times: Array = [mtime, atime.or(mtime)].into_iter().flatten().collect();
    change_metadata(vm, filename, (STREAM_META_TOUCH, times.into()), |vm, path| {
        if let Some(Err(error)) = (!path.exists()).then(|| File::create(path)) {
            vm.function_warning(format_args!("Unable to create file {} because {}", path.display(), reason(&error)));
            return None;
        }
        let now = vm.host.now();
        let time = |given: Option<i64>| {
            given.map_or(TimeVal::new(now.as_secs() as _, now.subsec_micros() as _), |seconds| {
                TimeVal::new(seconds as _, 0)
            })
        };
        let outcome = utimes(path, &time(atime.or(mtime)), &time(mtime));
        outcome.map_err(|error| vm.function_warning(format_args!("Utime failed: {}", reason(&error.into())))).ok()
    })
}

#[php_function]
fn chmod(vm: &mut Vm, filename: &[u8], permissions: i64) -> Result<bool> {
    change_metadata(vm, filename, (STREAM_META_ACCESS, permissions.into()), |vm, path| {
        or_warn(vm, b"", fs::set_permissions(path, Permissions::from_mode(permissions as u32)))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    User,
    Group,
}

fn change_holder(vm: &mut Vm, filename: &[u8], holder: Holder, given: &Value, links: Links) -> Result<bool> {
    let name = given.as_str().map(Str::to_string);
    let (option, kind) = match (holder, name.is_some()) {
        (Holder::User, true) => (STREAM_META_OWNER_NAME, "uid"),
        (Holder::User, false) => (STREAM_META_OWNER, "uid"),
        (Holder::Group, true) => (STREAM_META_GROUP_NAME, "gid"),
        (Holder::Group, false) => (STREAM_META_GROUP, "gid"),
    };
    change_metadata(vm, filename, (option, given.clone()), |vm, path| {
        let id = match (&name, holder) {
            (None, _) => given.as_int().map(|id| id as u32),
            (Some(name), Holder::User) => User::from_name(name).ok().flatten().map(|user| user.uid.as_raw()),
            (Some(name), Holder::Group) => Group::from_name(name).ok().flatten().map(|group| group.gid.as_raw()),
        };
        if id.is_none() {
            vm.function_warning(format_args!("Unable to find {kind} for {}", name.unwrap_or_default()));
            return None;
        }
        let (user, group) = if holder == Holder::User { (id, None) } else { (None, id) };
        or_warn(
            vm,
            b"",
            if links == Links::Follow { unix::chown(path, user, group) } else { unix::lchown(path, user, group) },
        )
    })
}

#[php_function]
fn chown(vm: &mut Vm, filename: &[u8], #[ty("string|int")] user: &Value) -> Result<bool> {
    change_holder(vm, filename, Holder::User, user, Links::Follow)
}

#[php_function]
fn lchown(vm: &mut Vm, filename: &[u8], #[ty("string|int")] user: &Value) -> Result<bool> {
    change_holder(vm, filename, Holder::User, user, Links::Keep)
}

#[php_function]
fn chgrp(vm: &mut Vm, filename: &[u8], #[ty("string|int")] group: &Value) -> Result<bool> {
    change_holder(vm, filename, Holder::Group, group, Links::Follow)
}

#[php_function]
fn lchgrp(vm: &mut Vm, filename: &[u8], #[ty("string|int")] group: &Value) -> Result<bool> {
    change_holder(vm, filename, Holder::Group, group, Links::Keep)
}

#[php_function]
fn umask(mask: Option<i64>) -> i64 {
    // The system has no way to read the mask without setting it.
    let old = nix::sys::stat::umask(Mode::from_bits_truncate(0o077));
    nix::sys::stat::umask(mask.map_or(old, |mask| Mode::from_bits_truncate((mask & 0o777) as _)));
    old.bits().into()
}

/// `reached` is the target as seen from the working directory.
fn make_link(
    vm: &mut Vm,
    verb: &str,
    [reached, link]: [&[u8]; 2],
    make: impl FnOnce() -> io::Result<()>,
) -> Result<bool> {
    refuse_nul(vm, 1, reached).and_then(|()| refuse_nul(vm, 2, link))?;
    if [reached, link].iter().any(|path| phpr_engine::runtime::url_scheme(path).is_some()) {
        vm.function_warning(format_args!("Unable to {verb} to a URL"));
        return Ok(false);
    }
    Ok(basedir::allows_in_full(vm, reached) && basedir::allows_in_full(vm, link) && or_warn(vm, b"", make()).is_some())
}

#[php_function]
fn link(vm: &mut Vm, target: &[u8], link: &[u8]) -> Result<bool> {
    make_link(vm, "link", [target, link], || fs::hard_link(as_path(target), as_path(link)))
}

#[php_function]
fn symlink(vm: &mut Vm, target: &[u8], link: &[u8]) -> Result<bool> {
    refuse_nul(vm, 1, target).and_then(|()| refuse_nul(vm, 2, link))?;
    let reached = text_of(as_path(link).parent().unwrap_or(Path::new("")).join(as_path(target)));
    make_link(vm, "symlink", [&reached, link], || unix::symlink(as_path(target), as_path(link)))
}

#[php_function]
fn readlink(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<Str>> {
    refuse_nul(vm, 1, path)?;
    Ok(basedir::allows(vm, path).then(|| or_warn(vm, b"", fs::read_link(as_path(path)))).flatten().map(text_of))
}

#[php_function]
fn linkinfo(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<i64>> {
    refuse_nul(vm, 1, path)?;
    let is_allowed = basedir::allows(vm, ops::directory_of(path));
    Ok(is_allowed.then(|| or_warn(vm, b"", as_path(path).symlink_metadata()).map_or(-1, |link| link.dev() as i64)))
}
