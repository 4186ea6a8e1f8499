//! Compiled PHP: the instruction set, op arrays, declarations, and the image that stores them.
//!
//! Everything here has script lifetime. Every `Str` is interned and every `Value` is permanent.

#![no_std]

extern crate alloc;

mod declaration;
mod diagnostic;
pub mod image;
mod instruction;
mod op_array;
pub mod ownership;
mod print;
mod types;
mod visit;

pub use declaration::*;
pub use diagnostic::*;
pub use instruction::*;
pub use op_array::*;
pub use print::{Listing, script_listing};
pub use types::*;
