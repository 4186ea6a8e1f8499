//! Ending the script, and what runs around it.

use phpr_engine::prelude::*;
use phpr_engine::runtime::{Deferred, Stage};

#[php_function(returns = "never")]
fn exit(
    vm: &mut Vm,
    #[ty("string|int")]
    #[default(0)]
    status: &Value,
) -> Result {
    match status.view() {
        View::Str(message) => vm.echo(message),
        _ => vm.runtime.exit_status = vm.to_int(status),
    }
    vm.check()?;
    Err(vm.exit())
}

#[php_function]
fn register_shutdown_function(vm: &mut Vm, #[ty("callable")] callback: &Value, args: &[Value]) -> Result {
    let callback = crate::user_callback(vm, callback, "a valid callback")?;
    vm.runtime.shutdown_functions.push_back(Deferred { callback, arguments: args.to_vec() });
    Ok(())
}

#[php_function]
fn register_tick_function(vm: &mut Vm, #[ty("callable")] callback: &Value, args: &[Value]) -> Result<bool> {
    let callback = crate::user_callback(vm, callback, "a valid callback")?;
    vm.runtime.tick_functions.push(Deferred { callback, arguments: args.to_vec() });
    Ok(true)
}

#[php_function]
fn unregister_tick_function(vm: &mut Vm, #[ty("callable")] callback: &Value) -> Result {
    for (index, tick) in vm.runtime.tick_functions.clone().iter().enumerate() {
        if vm.equal(&tick.callback.value, callback)? {
            if vm.activations().any(|active| active.frame.func == tick.callback.callable.func) {
                return Err(vm.error("Registered tick function cannot be unregistered while it is being executed"));
            }
            if index < vm.runtime.tick_functions.len() {
                vm.runtime.tick_functions.remove(index);
            }
            break;
        }
    }
    Ok(())
}

#[php_function]
fn get_included_files(vm: &mut Vm) -> Array {
    vm.runtime.scripts.included.keys().collect()
}

#[php_function]
fn stream_resolve_include_path(vm: &mut Vm, filename: &[u8]) -> Result<OrFalse<Str>> {
    if filename.contains(&0) {
        return Err(vm.argument_error(1, "must not contain any null bytes"));
    }
    Ok(vm.resolve_include_path(if filename.is_empty() { b"." } else { filename }))
}

#[php_function]
fn set_time_limit(vm: &mut Vm, seconds: i64) -> bool {
    vm.set_ini(b"max_execution_time", Some(ops::int_to_str(seconds)), Stage::Running)
}

#[php_function]
fn connection_aborted(vm: &mut Vm) -> i64 {
    vm.host.is_disconnected().into()
}

#[php_function]
fn connection_status(vm: &mut Vm) -> i64 {
    i64::from(vm.host.is_disconnected()) | i64::from(vm.runtime.timed_out) << 1
}

#[php_function]
fn ignore_user_abort(vm: &mut Vm, enable: Option<bool>) -> i64 {
    let old = vm.ini_bool("ignore_user_abort");
    if let Some(enable) = enable {
        vm.set_ini(b"ignore_user_abort", Some(ops::int_to_str(enable.into())), Stage::Running);
    }
    old.into()
}
