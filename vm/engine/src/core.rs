//! The table of what the engine itself declares.

use crate::prelude::*;
use crate::runtime::{constants::CORE_CONSTANTS, settings::CORE_SETTINGS, throwable};

pub static CORE: Extension = Extension {
    name: "Core",
    functions: functions![
        crate::gc::functions::{gc_collect_cycles, gc_disable, gc_enable, gc_enabled, gc_mem_caches, gc_status},
    ],
    classes: &[
        throwable::Throwable::CLASS,
        throwable::Exception::CLASS,
        throwable::ErrorException::CLASS,
        throwable::Error::CLASS,
        throwable::CompileError::CLASS,
        throwable::ParseError::CLASS,
        throwable::TypeError::CLASS,
        throwable::ArgumentCountError::CLASS,
        throwable::ValueError::CLASS,
        throwable::ArithmeticError::CLASS,
        throwable::DivisionByZeroError::CLASS,
        throwable::UnhandledMatchError::CLASS,
        throwable::RequestParseBodyException::CLASS,
        crate::builtin::InternalIterator::CLASS,
        crate::callable::Closure::CLASS,
        crate::generator::Generator::CLASS,
        crate::generator::ClosedGeneratorException::CLASS,
        crate::gc::WeakReference::CLASS,
        crate::gc::WeakMap::CLASS,
    ],
    constants: CORE_CONSTANTS,
    ini: CORE_SETTINGS,
    ..Extension::EMPTY
};
