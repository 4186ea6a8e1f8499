//! Properties of objects and classes.

use phpr_bytecode::*;

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn assign_prop(_x: &mut Exec<'_>, _update: Update) -> Result<Flow> {
    todo!()
}

pub(super) fn assign_static(_x: &mut Exec<'_>, _update: Update) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_prop(_x: &mut Exec<'_>, _access: Access) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_static(_x: &mut Exec<'_>, _access: Access) -> Result<Flow> {
    todo!()
}

pub(super) fn unset_prop(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn unset_static(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
