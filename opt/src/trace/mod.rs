//! The SSA form of traces, and its optimizations.
//!
//! It is a machine-level IR that knows nothing of PHP's instructions or of Cranelift. Constant folding, range
//! analysis, sharing of common subexpressions, guard removal and load forwarding all happen in [`Emitter`] as each
//! operation is emitted; dead code, and the shortest branches, go in one pass each at the end.

mod dead;
mod emit;
mod facts;
mod fold;
mod ir;
mod print;
mod range;
mod select;

pub use dead::eliminate_dead_code;
pub use emit::{Checkpoint, Cursor, Emitter};
pub use facts::{Facts, Region, Regions};
pub use ir::*;
pub use range::Range;
pub use select::select_instead_of_branching;
