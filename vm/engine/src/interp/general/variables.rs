//! Variables: local, global, static and named at run time.

use phpr_bytecode::*;

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn assign(_x: &mut Exec<'_>, _update: Update) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_named(_x: &mut Exec<'_>, _access: Access, _scope: Scope) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_this(_x: &mut Exec<'_>, _access: Access) -> Result<Flow> {
    todo!()
}

pub(super) fn fetch_globals(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn make_reference(_x: &mut Exec<'_>, _usage: ReferenceUse) -> Result<Flow> {
    todo!()
}

pub(super) fn unset(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn unset_named(_x: &mut Exec<'_>, _scope: Scope) -> Result<Flow> {
    todo!()
}

pub(super) fn bind_global(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn bind_static(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn init_static_variable(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
