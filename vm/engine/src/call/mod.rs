//! Calling PHP code and built-ins.

use phpr_value::{Array, Object, Value};

use crate::{Callable, Frame, Func, Result, Vm};

/// # Safety
/// See [`NativeEntry`](crate::func::NativeEntry).
pub unsafe extern "C" fn interpreted_entry(_vm: *mut Vm, _fp: *mut Frame) -> Value {
    todo!()
}

/// # Safety
/// See [`NativeEntry`](crate::func::NativeEntry).
pub unsafe extern "C" fn builtin_entry(_vm: *mut Vm, _fp: *mut Frame) -> Value {
    todo!()
}

impl Vm {
    /// Calls with copies of `args`. A reference among them is kept for a by-reference parameter.
    pub fn call(&mut self, _callable: &Callable, _args: &[Value]) -> Result<Value> {
        todo!()
    }
    /// As `call`, with borrowed arguments from anywhere.
    pub fn call_with(&mut self, _callable: &Callable, _args: &[&Value]) -> Result<Value> {
        todo!()
    }
    /// As `call`, but a reference that the callee returns stays one.
    pub fn call_for_reference(&mut self, _callable: &Callable, _args: &[Value]) -> Result<Value> {
        todo!()
    }
    /// As `call`; string keys name their parameters.
    pub fn call_with_list(&mut self, _callable: &Callable, _args: &Array) -> Result<Value> {
        todo!()
    }
    pub fn call_method(&mut self, _object: &Object, _method: &'static Func, _args: &[Value]) -> Result<Value> {
        todo!()
    }

    /// Runs a generator's frame, which has been moved to [`Vm::stack_top`], from `ip` until it yields or returns.
    /// With something pending in [`Vm::unwinding`], unwinds from `ip` instead. Links and unlinks the frame; releases
    /// it unless it yields.
    ///
    /// # Safety
    /// The frame must be valid for that instruction.
    pub unsafe fn resume_frame(&mut self, _fp: *mut Frame, _ip: *const crate::code::Ins) -> Result<Value> {
        todo!()
    }
}
