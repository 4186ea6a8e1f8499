//! Output, other scripts, and the request's settings.

use phpr_bytecode::*;

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn echo(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn include(_x: &mut Exec<'_>, _kind: IncludeKind) -> Result<Flow> {
    todo!()
}

pub(super) fn begin_silence(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn end_silence(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn skip_assertion(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn tick(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
