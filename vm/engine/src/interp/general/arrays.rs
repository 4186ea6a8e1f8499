//! Array literals.

use crate::Result;
use crate::interp::exec::{Exec, Flow};

pub(super) fn make_list(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn make_record(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn new_array(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn add_element(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}

pub(super) fn spread_elements(_x: &mut Exec<'_>) -> Result<Flow> {
    todo!()
}
