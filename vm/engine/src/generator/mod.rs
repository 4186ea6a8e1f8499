//! Generators.

use phpr_value::{Object, Value};

use crate::{Result, Vm};

#[derive(Default)]
pub struct State {}

/// The value of the latest `yield`; a reference, if the generator yields those.
pub fn current(_generator: &Object) -> Value {
    todo!()
}

pub fn key(_generator: &Object) -> Value {
    todo!()
}

impl Vm {
    pub fn is_generator(&self, _object: &Object) -> bool {
        todo!()
    }
    /// PHP's errors for starting a `foreach` over a generator that is closed, or by reference over one that is not.
    pub fn check_generator_for_foreach(&mut self, _generator: &Object, _by_reference: bool) -> Result {
        todo!()
    }
    /// Rewinds (`first`) or advances, and tells whether there is a current value.
    pub fn step_generator_for_foreach(&mut self, _generator: &Object, _first: bool) -> Result<bool> {
        todo!()
    }
}
