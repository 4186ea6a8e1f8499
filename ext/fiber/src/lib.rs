//! Fibers. Each has a native stack and a VM stack of its own, so it can stop inside anything, native code included.

mod class;
mod reflection;
mod task;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "Core",
    classes: &[class::Fiber::CLASS, class::FiberError::CLASS],
    ini: &[(task::STACK_SIZE_SETTING, None)],
    ..Extension::EMPTY
};

pub static REFLECTION: Extension =
    Extension { name: "Reflection", classes: &[reflection::ReflectionFiber::CLASS], ..Extension::EMPTY };
