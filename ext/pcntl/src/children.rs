//! Forking, waiting, and replacing the process.

use std::ffi::CString;

use nix::unistd::execve;
use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;

use crate::{note_failure, pcntl_strerror, signals};

/// The child has no compiling thread, and shares the memory for native code with its parent. So it interprets.
fn abandon_jit(vm: &mut Vm) {
    vm.with_jit(|jit, vm| jit.drop_trees(vm));
    // A trace may have made this call, and needs what the JIT owns until it returns.
    std::mem::forget(vm.interp.jit.take());
}

#[php_function]
fn pcntl_fork(vm: &mut Vm) -> i64 {
    // Or both processes would write what is held back.
    vm.host.flush();
    // SAFETY: other threads only compile and sample. They share no lock with the script but the allocators', whose
    // state is per thread or is kept whole across a fork.
    let child = unsafe { libc::fork() };
    match child {
        0 => {
            abandon_jit(vm);
            signals::forget_pending();
        }
        -1 => match note_failure(vm) {
            code @ libc::EAGAIN => {
                vm.function_warning(format_args!("Error {code}: Reached the maximum limit of number of processes"))
            }
            code @ libc::ENOMEM => vm.function_warning(format_args!("Error {code}: Insufficient memory")),
            code => vm.function_warning(format_args!("Error {code}")),
        },
        _ => {}
    }
    child.into()
}

fn describe_usage(usage: &libc::rusage) -> Array {
    let fields = [
        ("oublock", usage.ru_oublock),
        ("inblock", usage.ru_inblock),
        ("msgsnd", usage.ru_msgsnd),
        ("msgrcv", usage.ru_msgrcv),
        ("maxrss", usage.ru_maxrss),
        ("ixrss", usage.ru_ixrss),
        ("idrss", usage.ru_idrss),
        ("minflt", usage.ru_minflt),
        ("majflt", usage.ru_majflt),
        ("nsignals", usage.ru_nsignals),
        ("nvcsw", usage.ru_nvcsw),
        ("nivcsw", usage.ru_nivcsw),
        ("nswap", usage.ru_nswap),
        ("utime.tv_usec", usage.ru_utime.tv_usec as _),
        ("utime.tv_sec", usage.ru_utime.tv_sec),
        ("stime.tv_usec", usage.ru_stime.tv_usec as _),
        ("stime.tv_sec", usage.ru_stime.tv_sec),
    ];
    let mut description = Array::new();
    fields.into_iter().for_each(|(name, amount)| description.set_named(&format!("ru_{name}"), Value::int(amount as _)));
    description
}

#[php_function]
fn pcntl_waitpid(
    vm: &mut Vm,
    process_id: i64,
    status: &Ref,
    #[default(0)] flags: i64,
    resource_usage: Option<&Ref>,
) -> Result<i64> {
    vm.host.flush();
    let mut raw_status = vm.to_int(&status.get().clone()) as i32;
    // SAFETY: the usage is plain numbers, and the call fills what it is lent.
    let (child, usage) = unsafe {
        let mut usage = std::mem::zeroed();
        (libc::wait4(process_id as i32, &mut raw_status, flags as i32, &mut usage), usage)
    };
    if child < 0 {
        note_failure(vm);
    }
    if let Some(variable) = resource_usage {
        vm.assign_reference(variable, if child > 0 { describe_usage(&usage) } else { Array::new() }.into())?;
    }
    vm.assign_reference(status, Value::int(raw_status.into())).map(|()| child.into())
}

#[php_function]
fn pcntl_wait(vm: &mut Vm, status: &Ref, #[default(0)] flags: i64, resource_usage: Option<&Ref>) -> Result<i64> {
    pcntl_waitpid(vm, -1, status, flags, resource_usage)
}

fn c_string(vm: &mut Vm, text: &[u8], position: usize, what: &str) -> Result<CString> {
    CString::new(text).map_err(|_| vm.argument_error(position, format_args!("{what} must not contain null bytes")))
}

#[php_function(returns = "false")]
fn pcntl_exec(
    vm: &mut Vm,
    frame: &Frame,
    path: &[u8],
    #[default([])] args: &Array,
    #[default([])] env_vars: &Array,
) -> Result<bool> {
    refuse_nul(vm, 1, path)?;
    let (mut arguments, mut environment) = (vec![c_string(vm, path, 1, "path")?], Vec::new());
    for argument in args.values() {
        let text = vm.to_str(argument)?;
        arguments.push(c_string(vm, &text, 2, "individual argument")?);
    }
    let inherits = frame.argc < 3;
    let variables = if inherits { phpr_ext_runtime::environment::variables(vm).clone() } else { env_vars.clone() };
    for (name, value) in &variables {
        let (name, value) = (vm.to_str(&name.to_value())?, vm.to_str(value)?);
        c_string(vm, &name, 3, "name for environment variable")?;
        environment.push(c_string(vm, &[&name[..], b"=", &value].concat(), 3, "value for environment variable")?);
    }
    vm.host.flush();
    // It returns only if it fails.
    _ = execve(&arguments[0], &arguments, &environment);
    let code = note_failure(vm);
    vm.function_warning(format_args!("Error has occurred: (errno {code}) {}", pcntl_strerror(code.into())));
    Ok(false)
}

#[php_function(pure)]
fn pcntl_wifexited(status: i64) -> bool {
    libc::WIFEXITED(status as i32)
}

#[php_function(pure)]
fn pcntl_wifstopped(status: i64) -> bool {
    libc::WIFSTOPPED(status as i32)
}

#[php_function(pure)]
fn pcntl_wifcontinued(status: i64) -> bool {
    libc::WIFCONTINUED(status as i32)
}

#[php_function(pure)]
fn pcntl_wifsignaled(status: i64) -> bool {
    libc::WIFSIGNALED(status as i32)
}

#[php_function(pure)]
fn pcntl_wexitstatus(status: i64) -> OrFalse<i64> {
    Some(libc::WEXITSTATUS(status as i32).into())
}

#[php_function(pure)]
fn pcntl_wtermsig(status: i64) -> OrFalse<i64> {
    Some(libc::WTERMSIG(status as i32).into())
}

#[php_function(pure)]
fn pcntl_wstopsig(status: i64) -> OrFalse<i64> {
    Some(libc::WSTOPSIG(status as i32).into())
}
