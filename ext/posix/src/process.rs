//! Processes, their groups and sessions, and the machine.

use nix::sys::utsname::uname;
use nix::unistd::{self, Pid};
use phpr_engine::prelude::*;
use phpr_ext_files::system::text_of;

use crate::{noting, noting_status, table};

/// A number that was cut down to fit could name another process, or all of them.
fn process_argument(vm: &mut Vm, position: usize, id: i64, least: i32) -> Result<Pid> {
    let fitting = i32::try_from(id).ok().filter(|&id| id >= least).map(Pid::from_raw);
    fitting.ok_or_else(|| vm.argument_error(position, format_args!("must be between {least} and {}", i32::MAX)))
}

fn number_of(id: Pid) -> i64 {
    id.as_raw().into()
}

#[php_function]
fn posix_kill(vm: &mut Vm, process_id: i64, signal: i64) -> Result<bool> {
    let process = process_argument(vm, 1, process_id, i32::MIN)?;
    // The signal may end this process, or have another one write to the same place.
    vm.host.flush();
    // SAFETY: it takes plain numbers.
    let status = unsafe { libc::kill(process.as_raw(), i32::try_from(signal).unwrap_or(-1)) };
    Ok(noting_status(vm, status).is_some())
}

#[php_function]
fn posix_getpid() -> i64 {
    number_of(unistd::getpid())
}

#[php_function]
fn posix_getppid() -> i64 {
    number_of(unistd::getppid())
}

#[php_function]
fn posix_getpgrp() -> i64 {
    number_of(unistd::getpgrp())
}

#[php_function]
fn posix_setsid() -> i64 {
    unistd::setsid().map_or(-1, number_of)
}

#[php_function]
fn posix_setpgid(vm: &mut Vm, process_id: i64, process_group_id: i64) -> Result<bool> {
    let (process, group) = (process_argument(vm, 1, process_id, 0)?, process_argument(vm, 2, process_group_id, 0)?);
    Ok(noting(vm, unistd::setpgid(process, group)).is_some())
}

#[php_function]
fn posix_getpgid(vm: &mut Vm, process_id: i64) -> OrFalse<i64> {
    noting(vm, unistd::getpgid(Some(Pid::from_raw(process_id as i32)))).map(number_of)
}

#[php_function]
fn posix_getsid(vm: &mut Vm, process_id: i64) -> Result<OrFalse<i64>> {
    let process = process_argument(vm, 1, process_id, 0)?;
    Ok(noting(vm, unistd::getsid(Some(process))).map(number_of))
}

#[php_function]
fn posix_uname(vm: &mut Vm) -> OrFalse<Array> {
    let names = noting(vm, uname())?;
    let fields = [
        ("sysname", names.sysname()),
        ("nodename", names.nodename()),
        ("release", names.release()),
        ("version", names.version()),
        ("machine", names.machine()),
        #[cfg(target_os = "linux")]
        ("domainname", names.domainname()),
    ];
    Some(table(fields.map(|(key, name)| (key, text_of(name).into()))))
}

#[php_function]
fn posix_times(vm: &mut Vm) -> OrFalse<Array> {
    let mut times = libc::tms { tms_utime: 0, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
    // SAFETY: it fills the structure that it is lent.
    let ticks = noting(vm, nix::errno::Errno::result(unsafe { libc::times(&mut times) } as isize))?;
    let fields = [
        ("ticks", ticks as libc::clock_t),
        ("utime", times.tms_utime),
        ("stime", times.tms_stime),
        ("cutime", times.tms_cutime),
        ("cstime", times.tms_cstime),
    ];
    Some(table(fields.map(|(key, ticks)| (key, Value::int(ticks as _)))))
}

#[php_function]
fn posix_getcwd(vm: &mut Vm) -> OrFalse<Str> {
    noting(vm, unistd::getcwd()).map(text_of)
}
