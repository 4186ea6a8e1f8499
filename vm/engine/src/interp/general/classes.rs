//! Classes and constants.

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn fetch_constant(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_class_constant(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn class_name(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn clone(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn declare_class(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn declare_constant(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
