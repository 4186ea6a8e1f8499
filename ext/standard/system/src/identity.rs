//! The machine, the process, and the main script's file.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use nix::sys::resource::{self, UsageWho};
use nix::unistd::{self, User};
use phpr_engine::prelude::*;

#[php_function]
fn php_uname(vm: &mut Vm, #[default("a")] mode: &[u8]) -> Result<Str> {
    let system = nix::sys::utsname::uname().map_err(|reason| vm.error(reason.desc()))?;
    let parts = [system.sysname(), system.nodename(), system.release(), system.version(), system.machine()];
    let parts = parts.map(OsStr::as_bytes);
    match mode {
        b"a" => Ok(parts.join(&b' ').into()),
        [letter] => match b"snrvm".iter().position(|known| known == letter) {
            Some(index) => Ok(parts[index].into()),
            None => Err(vm.argument_error(1, r#"must be one of "a", "m", "n", "r", "s", or "v""#)),
        },
        _ => Err(vm.argument_error(1, "must be a single character")),
    }
}

#[php_function]
fn gethostname() -> OrFalse<Str> {
    Some(unistd::gethostname().ok()?.as_bytes().into())
}

#[php_function]
fn getmypid() -> OrFalse<i64> {
    Some(std::process::id().into())
}

fn main_script(vm: &Vm) -> Option<Metadata> {
    std::fs::metadata(OsStr::from_bytes(vm.runtime.scripts.included.first()?.0)).ok()
}

pub fn owner(vm: &Vm) -> u32 {
    main_script(vm).map_or(unistd::getuid().as_raw(), |file| file.uid())
}

#[php_function]
fn getmyuid(vm: &mut Vm) -> OrFalse<i64> {
    Some(owner(vm).into())
}

#[php_function]
fn getmygid(vm: &mut Vm) -> OrFalse<i64> {
    Some(main_script(vm).map_or(unistd::getgid().as_raw(), |file| file.gid()).into())
}

#[php_function]
fn getmyinode(vm: &mut Vm) -> OrFalse<i64> {
    main_script(vm).map(|file| file.ino() as i64)
}

#[php_function]
fn getlastmod(vm: &mut Vm) -> OrFalse<i64> {
    main_script(vm).map(|file| file.mtime())
}

#[php_function]
fn get_current_user(vm: &mut Vm) -> String {
    User::from_uid(owner(vm).into()).ok().flatten().map(|user| user.name).unwrap_or_default()
}

#[php_function]
fn getrusage(#[default(0)] mode: i64) -> OrFalse<Array> {
    let usage = resource::getrusage(if mode == 1 { UsageWho::RUSAGE_CHILDREN } else { UsageWho::RUSAGE_SELF }).ok()?;
    let mut report = Array::new();
    report.set_named("ru_oublock", usage.block_writes());
    report.set_named("ru_inblock", usage.block_reads());
    report.set_named("ru_msgsnd", usage.ipc_sends());
    report.set_named("ru_msgrcv", usage.ipc_receives());
    report.set_named("ru_maxrss", usage.max_rss());
    report.set_named("ru_ixrss", usage.shared_integral());
    report.set_named("ru_idrss", usage.unshared_data_integral());
    report.set_named("ru_minflt", usage.minor_page_faults());
    report.set_named("ru_majflt", usage.major_page_faults());
    report.set_named("ru_nsignals", usage.signals());
    report.set_named("ru_nvcsw", usage.voluntary_context_switches());
    report.set_named("ru_nivcsw", usage.involuntary_context_switches());
    report.set_named("ru_nswap", usage.full_swaps());
    report.set_named("ru_utime.tv_usec", usage.user_time().tv_usec());
    report.set_named("ru_utime.tv_sec", usage.user_time().tv_sec());
    report.set_named("ru_stime.tv_usec", usage.system_time().tv_usec());
    report.set_named("ru_stime.tv_sec", usage.system_time().tv_sec());
    Some(report)
}
