//! PHP's serialization format.
//!
//! Every value but a key and an `R:` is numbered from one, so that `r:` (the same object) and `R:` (the same
//! reference) can point back. A call made from inside `Serializable`'s methods goes on with its caller's numbers.

pub(crate) mod incomplete;
pub(crate) mod read;
mod read_object;
mod scanner;
pub(crate) mod write;

use phpr_engine::prelude::*;

pub use read::Reader;
pub use write::Writer;

fn is_serializable(class: &Class) -> bool {
    !class.decl.anonymous && class.ancestors.iter().all(|ancestor| ancestor.handlers.serializable)
}
