//! From SSA to running machine code.

pub mod arena;
pub mod lower;
pub mod worker;
