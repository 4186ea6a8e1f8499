//! The differential tester.
//!
//! The plain interpreter is the simplest way phpr has to run a program, so it is the reference: the optimizer and the
//! JIT are right when nothing a script prints can tell them from it.

mod compare;
mod generate;
mod grammar;
mod program;
mod shrink;

pub use compare::{Difference, Mode, Tester};
pub use generate::generate;
pub use program::Node;
pub use shrink::shrink;
