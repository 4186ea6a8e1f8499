//! PHP values: their layouts, the request heap, and every operation that runs no PHP code.
//!
//! Every heap value starts with an `i32` count. A negative count marks a value of script lifetime, which is never
//! written to and never freed. Dropping a value never runs PHP code: an object that needs its destructor is queued
//! on the heap, which raises the interrupt flag, and the engine runs it at the end of the current instruction.

#![no_std]

extern crate alloc;
#[cfg(not(target_os = "none"))]
extern crate std;

pub mod array;
pub mod heap;
pub mod object;
mod operator;
pub mod ops;
pub mod reference;
mod resource;
pub mod string;
mod typed_box;
mod value;

pub use array::{Array, Key, KeyRef, Position};
pub use object::{NativeData, Object, ObjectFlags};
pub use operator::{BinaryOp, Cast};
pub use reference::Ref;
pub use resource::{Resource, ResourceData};
pub use string::{Str, StrBuf};
pub use value::{Absence, Tag, TagSet, Value, View};
