//! Jump tables and exceptions.

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn switch(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn match_error(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn throw(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn rethrow(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn chain_exception(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
