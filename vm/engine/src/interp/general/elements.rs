//! Elements of arrays, strings and `ArrayAccess` objects.

use phpr_bytecode::*;

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn assign_dim(_x: &mut Exec<'_>, _update: Update) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_dim(_x: &mut Exec<'_>, _access: Access) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_list(_x: &mut Exec<'_>, _passing: Passing) -> Result<Flow> {
    todo!()
}

pub(super) fn unset_dim(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
