//! Preparing calls, making them and returning.

use phpr_bytecode::*;

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn enter(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn init_function(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn init_method(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn init_static(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn init_parent_hook(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn init_dynamic(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn new(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn send_variable(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn call(_x: &mut Exec<'_>, _result: CallResult) -> Result<Flow> {
    todo!()
}

pub(super) fn select_argument(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn add_argument(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn spread_arguments(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn call_with_list(_x: &mut Exec<'_>, _result: CallResult) -> Result<Flow> {
    todo!()
}

pub(super) fn return_value(_x: &mut Exec<'_>, _check: ReturnCheck) -> Result<Flow> {
    todo!()
}

pub(super) fn check_return(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
