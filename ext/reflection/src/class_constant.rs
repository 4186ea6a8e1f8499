//! Class constants.

use phpr_engine::class::ClassConstant;
use phpr_engine::class::standard_attributes::Attribute;
use phpr_engine::prelude::*;

use crate::attribute::Attributes;
use crate::class::reflect_class;
use crate::reflector::{HANDLERS, Subject, fail, named_class, refuse_clone};
use crate::types::reflect_optional_type;
use crate::{describe, modifiers};

#[derive(Clone)]
pub struct Constant(pub &'static ClassConstant);

impl NativeData for Constant {}

impl Subject for Constant {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(&self.0.decl.name), Some(self.0.class.name())]
    }
}

/// Does what the constructors of all constant reflectors share.
pub fn attach_constant(vm: &mut Vm, this: &Object, class: &Value, name: &Str) -> Result<&'static ClassConstant> {
    let class = named_class(vm, class, 0)?;
    let constant =
        class.constants.get(name).ok_or_else(|| fail(vm, format_args!("Constant {class}::{name} does not exist")))?;
    Constant(constant).attach(this);
    Ok(constant)
}

pub fn constant_of(vm: &mut Vm, this: &Object) -> Result<&'static ClassConstant> {
    Ok(Constant::of(vm, this)?.0)
}

fn bits(vm: &mut Vm, this: &Object) -> Result<i64> {
    constant_of(vm, this).map(modifiers::of_constant)
}

modifiers::member_reflector! {
    #[php_class(implements("Reflector"), handlers = HANDLERS)]
    #[property(name = "name", ty = "string")]
    #[property(name = "class", ty = "string")]
    impl ReflectionClassConstant {
        const IS_PUBLIC: i64 = modifiers::PUBLIC;
        const IS_PROTECTED: i64 = modifiers::PROTECTED;
        const IS_PRIVATE: i64 = modifiers::PRIVATE;
        const IS_FINAL: i64 = modifiers::FINAL;

        #[php(private, firm_return)]
        fn __clone(vm: &mut Vm, this: &Object) -> Result {
            refuse_clone(vm, this)
        }

        fn __construct(vm: &mut Vm, this: &Object, #[ty("object|string")] class: &Value, constant: &Str) -> Result {
            attach_constant(vm, this, class, constant).map(drop)
        }

        fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
            let constant = constant_of(vm, this)?;
            Self::get_name(vm, this)?;
            describe::text(vm, |page| page.class_constant(constant))
        }

        fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
            constant_of(vm, this)?;
            vm.read_property(this, &static_str!("name")).and_then(|name| vm.to_str(&name))
        }

        fn get_value(vm: &mut Vm, this: &Object) -> Result<Value> {
            constant_of(vm, this).and_then(|constant| vm.constant_value(constant))
        }

        #[php(returns = "ReflectionClass")]
        fn get_declaring_class(vm: &mut Vm, this: &Object) -> Result<Object> {
            constant_of(vm, this).and_then(|constant| reflect_class(vm, constant.class))
        }

        fn get_doc_comment(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
            Ok(constant_of(vm, this)?.decl.doc_comment.clone())
        }

        #[php(firm_return)]
        fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
            let constant = constant_of(vm, this)?;
            let (all, scope) = (&constant.decl.attributes, Some(constant.class));
            Attributes { all, scope, target: Attribute::TARGET_CLASS_CONSTANT }.list(vm, name, flags)
        }

        #[php(firm_return)]
        fn is_enum_case(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(constant_of(vm, this)?.decl.is_case)
        }

        #[php(firm_return)]
        fn is_deprecated(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(constant_of(vm, this)?.is_deprecated())
        }

        #[php(firm_return)]
        fn has_type(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(constant_of(vm, this)?.decl.type_decl.is_some())
        }

        #[php(firm_return, returns = "?ReflectionType")]
        fn get_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
            constant_of(vm, this).and_then(|constant| reflect_optional_type(vm, constant.decl.type_decl.as_ref()))
        }
    }

    modifiers = bits;
    #[php(firm_return)] is_final = FINAL;
}
