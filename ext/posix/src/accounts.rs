//! Users and groups.

use std::ffi::{CStr, CString};

use nix::errno::Errno;
use nix::unistd::{self, Gid, Group, Uid, User};
use phpr_engine::prelude::*;
use phpr_ext_files::system::text_of;

use crate::{noting, noting_status, table};

#[php_function]
fn posix_getuid() -> i64 {
    unistd::getuid().as_raw().into()
}

#[php_function]
fn posix_geteuid() -> i64 {
    unistd::geteuid().as_raw().into()
}

#[php_function]
fn posix_getgid() -> i64 {
    unistd::getgid().as_raw().into()
}

#[php_function]
fn posix_getegid() -> i64 {
    unistd::getegid().as_raw().into()
}

#[php_function]
fn posix_setuid(vm: &mut Vm, user_id: i64) -> bool {
    noting(vm, unistd::setuid(Uid::from_raw(user_id as _))).is_some()
}

#[php_function]
fn posix_seteuid(vm: &mut Vm, user_id: i64) -> bool {
    noting(vm, unistd::seteuid(Uid::from_raw(user_id as _))).is_some()
}

#[php_function]
fn posix_setgid(vm: &mut Vm, group_id: i64) -> bool {
    noting(vm, unistd::setgid(Gid::from_raw(group_id as _))).is_some()
}

#[php_function]
fn posix_setegid(vm: &mut Vm, group_id: i64) -> bool {
    noting(vm, unistd::setegid(Gid::from_raw(group_id as _))).is_some()
}

#[php_function]
fn posix_getgroups(vm: &mut Vm) -> OrFalse<Array> {
    // SAFETY: with no room it only counts, and otherwise it is told how much room there is.
    let mut groups = vec![0; noting_status(vm, unsafe { libc::getgroups(0, std::ptr::null_mut()) })? as usize];
    let count = noting_status(vm, unsafe { libc::getgroups(groups.len() as _, groups.as_mut_ptr()) })?;
    Some(groups.into_iter().take(count as usize).collect())
}

#[php_function]
fn posix_initgroups(username: &[u8], group_id: i64) -> bool {
    let name = CString::new(username).ok().filter(|name| !name.is_empty());
    // SAFETY: the name is a C string.
    name.is_some_and(|name| unsafe { libc::initgroups(name.as_ptr(), group_id as _) } == 0)
}

#[php_function]
fn posix_getlogin(vm: &mut Vm) -> OrFalse<Str> {
    // SAFETY: the result is null or a C string, which is copied at once.
    let name = unsafe { libc::getlogin().as_ref().map(|name| Str::new(CStr::from_ptr(name).to_bytes())) };
    noting(vm, name.ok_or_else(Errno::last))
}

/// An entry that does not exist is a failure with the code zero.
fn found<T>(vm: &mut Vm, outcome: nix::Result<Option<T>>) -> Option<T> {
    noting(vm, outcome.and_then(|entry| entry.ok_or(Errno::UnknownErrno)))
}

fn describe_group(group: Group) -> Array {
    table([
        ("name", group.name.into()),
        ("passwd", group.passwd.as_bytes().into()),
        ("members", group.mem.into_iter().collect::<Array>().into()),
        ("gid", group.gid.as_raw().into()),
    ])
}

fn describe_user(user: User) -> Array {
    table([
        ("name", user.name.into()),
        ("passwd", user.passwd.as_bytes().into()),
        ("uid", user.uid.as_raw().into()),
        ("gid", user.gid.as_raw().into()),
        ("gecos", user.gecos.as_bytes().into()),
        ("dir", text_of(user.dir).into()),
        ("shell", text_of(user.shell).into()),
    ])
}

#[php_function]
fn posix_getgrnam(vm: &mut Vm, name: &[u8]) -> OrFalse<Array> {
    found(vm, Group::from_name(&String::from_utf8_lossy(name))).map(describe_group)
}

#[php_function]
fn posix_getgrgid(vm: &mut Vm, group_id: i64) -> OrFalse<Array> {
    found(vm, Group::from_gid(Gid::from_raw(group_id as _))).map(describe_group)
}

#[php_function]
fn posix_getpwnam(vm: &mut Vm, username: &[u8]) -> OrFalse<Array> {
    found(vm, User::from_name(&String::from_utf8_lossy(username))).map(describe_user)
}

#[php_function]
fn posix_getpwuid(vm: &mut Vm, user_id: i64) -> OrFalse<Array> {
    found(vm, User::from_uid(Uid::from_raw(user_id as _))).map(describe_user)
}
