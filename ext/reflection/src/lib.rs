//! Reflection. Each reflector keeps what it describes as its native state.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod attribute;
mod class;
mod class_constant;
mod constant;
mod describe;
mod enums;
mod extension;
mod function;
mod generator;
mod lazy;
mod members;
mod method;
mod modifiers;
mod parameter;
mod property;
mod reference;
mod reflector;
mod types;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "Reflection",
    classes: &[
        reflector::ReflectionException::CLASS,
        modifiers::Reflection::CLASS,
        reflector::Reflector::CLASS,
        function::ReflectionFunctionAbstract::CLASS,
        function::ReflectionFunction::CLASS,
        generator::ReflectionGenerator::CLASS,
        parameter::ReflectionParameter::CLASS,
        types::ReflectionType::CLASS,
        types::ReflectionNamedType::CLASS,
        types::ReflectionUnionType::CLASS,
        types::ReflectionIntersectionType::CLASS,
        method::ReflectionMethod::CLASS,
        class::ReflectionClass::CLASS,
        class::ReflectionObject::CLASS,
        property::ReflectionProperty::CLASS,
        class_constant::ReflectionClassConstant::CLASS,
        extension::ReflectionExtension::CLASS,
        extension::ReflectionZendExtension::CLASS,
        reference::ReflectionReference::CLASS,
        attribute::ReflectionAttribute::CLASS,
        enums::ReflectionEnum::CLASS,
        enums::ReflectionEnumUnitCase::CLASS,
        enums::ReflectionEnumBackedCase::CLASS,
        constant::ReflectionConstant::CLASS,
        property::PropertyHookType::CLASS,
    ],
    info: Some(|_| alloc::vec![("Reflection", "enabled".into())]),
    ..Extension::EMPTY
};
