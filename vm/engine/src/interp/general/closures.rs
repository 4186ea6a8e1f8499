//! Closures and function declarations.

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn make_closure(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn callable_from_call(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn declare_function(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
