//! Operators, casts and tests.

use phpr_bytecode::*;

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn binary(_x: &mut Exec<'_>, _op: phpr_value::BinaryOp) -> Result<Flow> {
    todo!()
}

pub(super) fn spaceship(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn bit_not(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn cast(_x: &mut Exec<'_>, _cast: phpr_value::Cast) -> Result<Flow> {
    todo!()
}

pub(super) fn intrinsic(_x: &mut Exec<'_>, _which: Intrinsic) -> Result<Flow> {
    todo!()
}

pub(super) fn test(_x: &mut Exec<'_>, _test: Test, _outcome: Outcome) -> Result<Flow> {
    todo!()
}
