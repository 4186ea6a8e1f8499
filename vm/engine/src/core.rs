//! The table of what the engine itself declares.

use crate::class::{standard, standard_attributes};
use crate::prelude::*;
use crate::runtime::{constants::CORE_CONSTANTS, settings::CORE_SETTINGS, throwable};

pub static CORE: Extension = Extension {
    name: "Core",
    functions: functions![
        crate::gc::functions::{gc_collect_cycles, gc_disable, gc_enable, gc_enabled, gc_mem_caches, gc_status},
    ],
    classes: &[
        standard::StdClass::CLASS,
        standard::Traversable::CLASS,
        standard::IteratorAggregate::CLASS,
        standard::Iterator::CLASS,
        standard::Serializable::CLASS,
        standard::ArrayAccess::CLASS,
        standard::Countable::CLASS,
        standard::Stringable::CLASS,
        standard::UnitEnum::CLASS,
        standard::BackedEnum::CLASS,
        standard_attributes::Attribute::CLASS,
        standard_attributes::ReturnTypeWillChange::CLASS,
        standard_attributes::AllowDynamicProperties::CLASS,
        standard_attributes::SensitiveParameter::CLASS,
        standard_attributes::SensitiveParameterValue::CLASS,
        standard_attributes::Override::CLASS,
        standard_attributes::Deprecated::CLASS,
        standard_attributes::NoDiscard::CLASS,
        standard_attributes::DelayedTargetValidation::CLASS,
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
    ini_access: crate::runtime::settings::CORE_ACCESS,
    ..Extension::EMPTY
};
