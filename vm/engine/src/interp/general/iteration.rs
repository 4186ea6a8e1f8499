//! `foreach`.

use phpr_bytecode::*;

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn iter_init(_x: &mut Exec<'_>, _passing: Passing) -> Result<Flow> {
    todo!()
}

pub(super) fn iter_next(_x: &mut Exec<'_>, _passing: Passing) -> Result<Flow> {
    todo!()
}

pub(super) fn iter_free(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
