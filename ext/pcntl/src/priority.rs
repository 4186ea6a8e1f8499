//! Scheduling priorities.

use nix::errno::Errno;
use phpr_engine::prelude::*;

use crate::note_failure;

/// `mode_position` is that of the argument that says what kind of thing the id names.
fn complain(vm: &mut Vm, mode_position: usize) -> Result {
    let code = note_failure(vm);
    let reason = match code {
        libc::EINVAL => {
            return Err(vm.argument_error(mode_position, "must be one of PRIO_PGRP, PRIO_USER, or PRIO_PROCESS"));
        }
        libc::ESRCH => "No process was located using the given parameters",
        libc::EACCES => "Only a super user may attempt to increase the process priority",
        _ => {
            "A process was located, but neither its effective nor real user ID matched the effective user ID of the caller"
        }
    };
    vm.function_warning(format_args!("Error {code}: {reason}"));
    Ok(())
}

#[php_function]
fn pcntl_getpriority(
    vm: &mut Vm,
    process_id: Option<i64>,
    #[default(libc::PRIO_PROCESS as i64)]
    #[constant("PRIO_PROCESS")]
    mode: i64,
) -> Result<OrFalse<i64>> {
    // Any result may be a priority, so only the error code tells of failure.
    Errno::clear();
    // SAFETY: it takes plain numbers.
    let priority = unsafe { libc::getpriority(mode as _, process_id.unwrap_or(0) as _) };
    if Errno::last_raw() == 0 { Ok(Some(priority.into())) } else { complain(vm, 2).map(|()| None) }
}

#[php_function]
fn pcntl_setpriority(
    vm: &mut Vm,
    priority: i64,
    process_id: Option<i64>,
    #[default(libc::PRIO_PROCESS as i64)]
    #[constant("PRIO_PROCESS")]
    mode: i64,
) -> Result<bool> {
    // SAFETY: it takes plain numbers.
    let status = unsafe { libc::setpriority(mode as _, process_id.unwrap_or(0) as _, priority as _) };
    if status == 0 { Ok(true) } else { complain(vm, 3).map(|()| false) }
}
