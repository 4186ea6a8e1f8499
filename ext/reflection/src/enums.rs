//! Enums and their cases.

use alloc::format;

use phpr_engine::class::ClassConstant;
use phpr_engine::class::enums::VALUE_SLOT;
use phpr_engine::prelude::*;

use crate::class::{Reflected, class_of, reflect_class};
use crate::class_constant::{Constant, attach_constant, constant_of};
use crate::reflector::{Subject, fail, named_class};
use crate::types::reflect_optional_type;

fn reflect_case(vm: &mut Vm, case: &'static ClassConstant) -> Result<Object> {
    let is_backed = case.class.decl.backing_type.is_some();
    Constant(case)
        .reflect_as(vm, if is_backed { ReflectionEnumBackedCase::CLASS } else { ReflectionEnumUnitCase::CLASS })
}

fn attach_case(vm: &mut Vm, this: &Object, class: &Value, name: &Str) -> Result<&'static ClassConstant> {
    let case = attach_constant(vm, this, class, name)?;
    if case.decl.is_case {
        Ok(case)
    } else {
        Err(fail(vm, format_args!("Constant {}::{name} is not a case", case.class)))
    }
}

pub fn backing_value(vm: &mut Vm, case: &'static ClassConstant) -> Result<Option<Value>> {
    Ok(vm.constant_value(case)?.as_object().and_then(|case| case.slots().get(VALUE_SLOT)).cloned())
}

pub struct ReflectionEnum;

#[php_class(extends = "ReflectionClass", firm_returns)]
impl ReflectionEnum {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("object|string")] object_or_class: &Value) -> Result {
        let class = named_class(vm, object_or_class, -1)?;
        Reflected { class, object: None }.attach(this);
        if class.is_enum() {
            Ok(())
        } else {
            Err(vm.throw_with("ReflectionException", format!("Class \"{class}\" is not an enum").into(), -1))
        }
    }

    fn has_case(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        Ok(class_of(vm, this)?.constants.get(name).is_some_and(|constant| constant.decl.is_case))
    }

    #[php(returns = "ReflectionEnumUnitCase")]
    fn get_case(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
        let class = class_of(vm, this)?;
        match class.constants.get(name) {
            Some(case) if case.decl.is_case => reflect_case(vm, case),
            Some(_) => Err(fail(vm, format_args!("{class}::{name} is not a case"))),
            None => Err(fail(vm, format_args!("Case {class}::{name} does not exist"))),
        }
    }

    fn get_cases(vm: &mut Vm, this: &Object) -> Result<Array> {
        class_of(vm, this)?
            .constants
            .values()
            .filter(|constant| constant.decl.is_case)
            .map(|case| reflect_case(vm, case))
            .collect()
    }

    fn is_backed(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(class_of(vm, this)?.decl.backing_type.is_some())
    }

    #[php(returns = "?ReflectionNamedType")]
    fn get_backing_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        class_of(vm, this).and_then(|class| reflect_optional_type(vm, class.decl.backing_type.as_ref()))
    }
}

pub struct ReflectionEnumUnitCase;

#[php_class(extends = "ReflectionClassConstant", firm_returns)]
impl ReflectionEnumUnitCase {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("object|string")] class: &Value, constant: &Str) -> Result {
        attach_case(vm, this, class, constant).map(drop)
    }

    #[php(returns = "ReflectionEnum")]
    fn get_enum(vm: &mut Vm, this: &Object) -> Result<Object> {
        constant_of(vm, this).and_then(|case| reflect_class(vm, case.class))
    }

    #[php(returns = "UnitEnum")]
    fn get_value(vm: &mut Vm, this: &Object) -> Result<Value> {
        constant_of(vm, this).and_then(|case| vm.constant_value(case))
    }
}

pub struct ReflectionEnumBackedCase;

#[php_class(extends = "ReflectionEnumUnitCase", firm_returns)]
impl ReflectionEnumBackedCase {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("object|string")] class: &Value, constant: &Str) -> Result {
        let class = attach_case(vm, this, class, constant)?.class;
        let is_backed = class.decl.backing_type.is_some();
        if is_backed {
            Ok(())
        } else {
            Err(fail(vm, format_args!("Enum case {class}::{constant} is not a backed case")))
        }
    }

    #[php(returns = "string|int")]
    fn get_backing_value(vm: &mut Vm, this: &Object) -> Result<Option<Value>> {
        constant_of(vm, this).and_then(|case| backing_value(vm, case))
    }
}
