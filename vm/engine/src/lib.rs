//! The engine: classes, the collector, the call VM, and the API for extensions and hosts.

#![no_std]

extern crate alloc;
extern crate self as phpr_engine;

pub mod access;
pub mod builtin;
pub mod call;
pub mod callable;
pub mod class;
pub mod code;
#[path = "core.rs"]
mod core_table;
pub mod frame;
pub mod func;
pub mod gc;
pub mod generator;
pub mod interp;
mod name_cache;
pub mod observe;
pub mod prelude;
pub mod runtime;
mod states;
mod trail;
mod vm;

pub use callable::Callable;
pub use class::{Class, ObjectExt};
pub use core_table::CORE;
pub use frame::Frame;
pub use func::Func;
pub use phpr_bytecode as bytecode;
pub use phpr_value as value;
pub use trail::Trail;
pub use vm::{NameTable, Result, Throw, Unwind, Vm};
