//! The SSA optimizers. They know nothing of the machine that will run their output.

#![no_std]

extern crate alloc;

pub mod ops;
pub mod trace;

pub use ops::{optimize, optimize_script};
