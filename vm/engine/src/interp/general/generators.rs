//! Suspending and resuming generators.

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn start_generator(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn yield_value(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn yield_from(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn resume(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
