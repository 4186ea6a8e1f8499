//! The built-in attribute classes.

use alloc::vec;
use alloc::vec::Vec;

use phpr_bytecode::Initializer;

use super::{ObjectHandlers, Purpose};
use crate::prelude::*;

static SEALED: ObjectHandlers = ObjectHandlers { dynamic_properties: false, ..ObjectHandlers::DEFAULT };

static SECRET: ObjectHandlers = ObjectHandlers {
    properties: Some(|_, _, purpose| Ok((purpose != Purpose::ObjectVars).then(Array::new))),
    serializable: false,
    ..SEALED
};

/// The `#[Attribute]` flags of a built-in class, if it is an attribute.
fn attribute_flags(class: &str) -> Option<i64> {
    Some(match class {
        "Attribute" | "AllowDynamicProperties" => Attribute::TARGET_CLASS,
        "ReturnTypeWillChange" => Attribute::TARGET_METHOD,
        "SensitiveParameter" => Attribute::TARGET_PARAMETER,
        "Override" => Attribute::TARGET_METHOD | Attribute::TARGET_PROPERTY,
        "NoDiscard" => Attribute::TARGET_METHOD | Attribute::TARGET_FUNCTION,
        "Deprecated" => Attribute::TARGET_ALL & !(Attribute::TARGET_PROPERTY | Attribute::TARGET_PARAMETER),
        "DelayedTargetValidation" => Attribute::TARGET_ALL,
        _ => return None,
    })
}

/// The attribute that a built-in class has, if any.
pub(super) fn marker_of(class: &str) -> Option<phpr_bytecode::Attribute> {
    let (name, arguments) = match class {
        "stdClass" | "__PHP_Incomplete_Class" => (static_str!("AllowDynamicProperties"), Vec::new()),
        _ => (static_str!("Attribute"), vec![(None, Initializer::Value(attribute_flags(class)?.into()))]),
    };
    Some(phpr_bytecode::Attribute { name, arguments, ..Default::default() })
}

pub struct Attribute;

#[php_class(final)]
#[property(name = "flags", ty = "int")]
impl Attribute {
    pub const TARGET_CLASS: i64 = 1;
    pub const TARGET_FUNCTION: i64 = 2;
    pub const TARGET_METHOD: i64 = 4;
    pub const TARGET_PROPERTY: i64 = 8;
    pub const TARGET_CLASS_CONSTANT: i64 = 16;
    pub const TARGET_PARAMETER: i64 = 32;
    pub const TARGET_CONSTANT: i64 = 64;
    pub const TARGET_ALL: i64 = 127;
    pub const IS_REPEATABLE: i64 = 128;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[default(Attribute::TARGET_ALL)]
        #[constant("Attribute::TARGET_ALL")]
        flags: i64,
    ) -> Result {
        vm.write_property(this, &static_str!("flags"), flags.into())
    }
}

/// Attributes that say something just by being there.
macro_rules! markers {
    ($($name:ident),*) => {$(
        pub struct $name;

        #[php_class(final, handlers = SEALED)]
        impl $name {
            fn __construct(this: &Object) {
                let _ = this;
            }
        }
    )*};
}

markers!(ReturnTypeWillChange, AllowDynamicProperties, SensitiveParameter, Override);

pub struct DelayedTargetValidation;

#[php_class(final, handlers = SEALED)]
impl DelayedTargetValidation {}

pub struct Deprecated;

#[php_class(final, handlers = SEALED)]
#[property(name = "message", ty = "?string", readonly)]
#[property(name = "since", ty = "?string", readonly)]
impl Deprecated {
    fn __construct(vm: &mut Vm, this: &Object, message: Option<&Str>, since: Option<&Str>) -> Result {
        vm.write_property(this, &static_str!("message"), message.into())?;
        vm.write_property(this, &static_str!("since"), since.into())
    }
}

pub struct NoDiscard;

#[php_class(final, handlers = SEALED)]
#[property(name = "message", ty = "?string", readonly)]
impl NoDiscard {
    fn __construct(vm: &mut Vm, this: &Object, message: Option<&Str>) -> Result {
        vm.write_property(this, &static_str!("message"), message.into())
    }
}

/// What a backtrace shows in place of a sensitive argument.
pub struct SensitiveParameterValue;

#[php_class(final, handlers = SECRET)]
#[property(name = "value", ty = "mixed", private, readonly)]
impl SensitiveParameterValue {
    fn __construct(vm: &mut Vm, this: &Object, value: &Value) -> Result {
        vm.write_property(this, &static_str!("value"), value.clone())
    }

    fn get_value(vm: &mut Vm, this: &Object) -> Result<Value> {
        vm.read_property(this, &static_str!("value"))
    }

    fn __debug_info(this: &Object) -> Array {
        let _ = this;
        Array::new()
    }
}
