//! Calling a callback.

use phpr_engine::frame::{called_class_of, class_as_this};
use phpr_engine::prelude::*;

#[php_function]
fn call_user_func(vm: &mut Vm, frame: &Frame, callback: &Callable, args: &[Value]) -> Result<Value> {
    vm.forward_call(callback, args, frame)
}

#[php_function]
fn call_user_func_array(vm: &mut Vm, callback: &Callable, args: &Array) -> Result<Value> {
    match args.as_list() {
        Some(list) => vm.call(callback, list),
        None => vm.call_with_list(callback, args),
    }
}

/// Keeps the caller's meaning of `static`, if the callback's class is among its ancestors.
fn forwarded(vm: &Vm, mut callback: Callable) -> Callable {
    let called = vm.user_frame().and_then(Frame::called_class);
    if let (Some(called), Some(named), Tag::Raw) = (called, called_class_of(&callback.this), callback.this.tag())
        && called.is_a(named)
    {
        callback.this = class_as_this(called);
    }
    callback
}

#[php_function]
fn forward_static_call(vm: &mut Vm, callback: Callable, args: &[Value]) -> Result<Value> {
    if vm.scope().is_none() {
        return Err(vm.error("Cannot call forward_static_call() when no class scope is active"));
    }
    vm.call(&forwarded(vm, callback), args)
}

#[php_function]
fn forward_static_call_array(vm: &mut Vm, callback: Callable, args: &Array) -> Result<Value> {
    vm.call_with_list(&forwarded(vm, callback), args)
}
