//! Which functions exist, and the arguments of the running one.

use phpr_engine::bytecode::FunctionFlags;
use phpr_engine::frame::FrameFlags;
use phpr_engine::prelude::*;

#[php_function]
fn function_exists(vm: &mut Vm, function: &Str) -> bool {
    vm.function_named(function).is_some()
}

#[php_function]
fn get_defined_functions(vm: &mut Vm, frame: &Frame, #[default(true)] _exclude_disabled: bool) -> Array {
    if !frame.args().is_empty() {
        vm.function_deprecated("The $exclude_disabled parameter has no effect since PHP 8.0");
    }
    let mut functions = Array::new();
    functions.set_named("internal", vm.builtin_functions().map(|function| function.name).collect::<Array>());
    functions.set_named("user", vm.declared_functions().iter().map(|func| func.name.to_lowercase()).collect::<Array>());
    functions
}

/// The positional arguments of the function that called the built-in in `frame`.
fn caller_arguments(vm: &mut Vm, frame: &Frame, complaint: &str) -> Result<Array> {
    let caller = vm.activations().nth(1).map(|active| active.frame);
    let is_dynamic = frame.flags.intersects(FrameFlags::DYNAMIC | FrameFlags::FROM_RUST);
    if is_dynamic && caller.is_none_or(|caller| !caller.func.has(FunctionFlags::TOP_LEVEL)) {
        return Err(vm.error(format_args!("Cannot call {}() dynamically", frame.func)));
    }
    let Some(arguments) =
        caller.filter(|caller| !caller.func.has(FunctionFlags::TOP_LEVEL)).map(Frame::passed_arguments)
    else {
        return Err(vm.error(format_args!("{}() {complaint}", frame.func)));
    };
    if arguments.is_list() {
        return Ok(arguments);
    }
    Ok(arguments.iter().filter(|(key, _)| matches!(key, KeyRef::Int(_))).map(|(_, value)| value.clone()).collect())
}

#[php_function]
fn func_get_args(vm: &mut Vm, frame: &Frame) -> Result<Array> {
    caller_arguments(vm, frame, "cannot be called from the global scope")
}

#[php_function]
fn func_num_args(vm: &mut Vm, frame: &Frame) -> Result<usize> {
    Ok(caller_arguments(vm, frame, "must be called from a function context")?.len())
}

#[php_function]
fn func_get_arg(vm: &mut Vm, frame: &Frame, position: i64) -> Result<Value> {
    if position < 0 {
        return Err(vm.argument_error(1, "must be greater than or equal to 0"));
    }
    caller_arguments(vm, frame, "cannot be called from the global scope")?.get(position).cloned().ok_or_else(|| {
        vm.argument_exception(
            "Error",
            1,
            "must be less than the number of the arguments passed to the currently executed function",
        )
    })
}
