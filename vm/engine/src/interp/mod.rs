//! The interpreter.

pub mod exec;
pub mod general;

use crate::code::{Body, Ins};
use crate::{Frame, Func, Vm};

pub type Handler = unsafe extern "C" fn(*const Ins, *mut Frame, *mut Vm) -> *const Ins;

#[derive(Default)]
pub struct State {}

pub(crate) unsafe extern "C" fn general_handler(_ip: *const Ins, _fp: *mut Frame, _vm: *mut Vm) -> *const Ins {
    todo!()
}

pub(crate) fn specialize(_vm: &mut Vm, _func: &'static Func, _body: &'static Body) {}
