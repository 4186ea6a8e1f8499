//! Compiled PHP: the instruction set, op arrays and declarations.
//!
//! Everything here has script lifetime. Every `Str` is interned and every `Value` is permanent.

#![no_std]

extern crate alloc;

mod declaration;
mod instruction;
mod op_array;
pub mod ownership;
mod print;
mod types;

pub use declaration::*;
pub use instruction::*;
pub use op_array::*;
pub use print::Listing;
pub use types::*;
