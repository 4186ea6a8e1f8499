//! Destructors, weak references and the cycle collector.

use crate::{Result, Vm};

#[derive(Default)]
pub struct State {}

impl Vm {
    /// Runs the destructors of the objects on the heap's queue. An exception that is already pending is set aside
    /// meanwhile, and becomes the previous one of any that they throw.
    pub fn run_finalizers(&mut self) -> Result {
        todo!()
    }
    /// Returns the number of values freed.
    pub fn collect_cycles(&mut self) -> Result<usize> {
        todo!()
    }
    /// The heap has grown enough to ask for a collection: collects, if enabled, and sets the next threshold.
    pub fn collect_when_due(&mut self) -> Result {
        todo!()
    }
    /// At the end of a request: destroys the globals and then every other object, in PHP's order.
    pub fn run_shutdown_destructors(&mut self) -> Result {
        todo!()
    }
}
