//! Enums: their cases, and the members that every one has.

use alloc::boxed::Box;

use phpr_bytecode::{FunctionFlags, Modifiers, PropertyDecl, TypeDecl};
use phpr_value::TagSet;

use super::{ClassConstant, ObjectHandlers, TypeContext};
use crate::builtin::BuiltinFunction;
use crate::frame::FrameFlags;
use crate::prelude::*;

pub(super) static HANDLERS: ObjectHandlers = ObjectHandlers {
    compare: Some(|_, _, _| Ok(None)),
    cloneable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

/// The slots of a case.
pub const NAME_SLOT: usize = 0;
pub const VALUE_SLOT: usize = 1;

/// Not a class: the methods are copied into each enum.
struct EnumMethods;

#[php_class(firm_returns)]
impl EnumMethods {
    fn cases(vm: &mut Vm, frame: &Frame) -> Result<Array> {
        let constants = frame.func.scope.into_iter().flat_map(|class| class.constants.values());
        constants.filter(|constant| constant.decl.is_case).map(|case| vm.constant_value(case)).collect()
    }

    #[php(returns = "static")]
    fn from(vm: &mut Vm, frame: &Frame, #[ty("string|int")] value: &Value) -> Result<Value> {
        let (class, key, found) = look_up(vm, frame, value)?;
        found.ok_or_else(|| match key {
            Key::Int(number) => vm.value_error(format_args!("{number} is not a valid backing value for enum {class}")),
            Key::Str(text) => vm.value_error(format_args!("\"{text}\" is not a valid backing value for enum {class}")),
        })
    }

    #[php(returns = "?static")]
    fn try_from(vm: &mut Vm, frame: &Frame, #[ty("string|int")] value: &Value) -> Result<Value> {
        Ok(look_up(vm, frame, value)?.2.unwrap_or(Value::NULL))
    }
}

fn key_of(value: &Value) -> Option<Key> {
    value.as_int().map(Key::Int).or_else(|| value.as_str().cloned().map(Key::Str))
}

fn look_up(vm: &mut Vm, frame: &Frame, value: &Value) -> Result<(&'static Class, Key, Option<Value>)> {
    let Some((class, backing)) = frame.func.scope.and_then(|class| Some((class, class.decl.backing_type.as_ref()?)))
    else {
        return Err(vm.error("Only a backed enum has values"));
    };
    let mut value = value.clone();
    if !backing.tags.has(value.tag()) {
        let strict = !frame.flags.contains(FrameFlags::FROM_RUST)
            && vm.user_frame().is_some_and(|caller| caller.func.has(FunctionFlags::STRICT_TYPES));
        vm.coerce(&mut value, backing, TypeContext { scope: None, called_class: None, strict })?;
    }
    let Some(key) = key_of(&value).filter(|_| backing.tags.has(value.tag())) else {
        return Err(
            vm.argument_type_error(1, format_args!("must be of type {backing}, {} given", ops::value_name(&value)))
        );
    };
    vm.initialize_statics(class)?;
    let found = class.request_cases.get().and_then(|cases| cases.as_array()?.get(&key)).cloned();
    Ok((class, key, found))
}

pub(super) fn methods(class: &Class) -> impl Iterator<Item = &'static BuiltinFunction> + use<> {
    let count = if class.decl.backing_type.is_some() { usize::MAX } else { 1 };
    EnumMethods::CLASS.methods.iter().copied().take(count)
}

pub(super) fn properties(class: &Class) -> &'static [PropertyDecl] {
    let property = |name, type_decl| PropertyDecl {
        name,
        modifiers: Modifiers::READONLY,
        type_decl: Some(type_decl),
        ..Default::default()
    };
    let value = class.decl.backing_type.clone().map(|backing| property(static_str!("value"), backing));
    Box::leak([property(static_str!("name"), TypeDecl::of(TagSet::STR))].into_iter().chain(value).collect())
}

impl Vm {
    pub(super) fn make_enum_case(&mut self, case: &'static ClassConstant, value: Value) -> Result<Object> {
        let (class, name) = (case.class, Value::from(&case.decl.name));
        match &class.decl.backing_type {
            None => Ok(class.allocate(&[name])),
            Some(backing) if backing.tags.has(value.tag()) => Ok(class.allocate(&[name, value])),
            Some(backing) => {
                let given = ops::type_name(&value);
                Err(self.type_error(format_args!("Enum case type {given} does not match enum backing type {backing}")))
            }
        }
    }

    /// Builds the table from values to cases.
    pub(super) fn index_enum_cases(&mut self, class: &'static Class) -> Result {
        let mut cases = Array::new();
        for &constant in class.constants.values().filter(|constant| constant.decl.is_case) {
            let case = self.constant_value(constant)?;
            let Some(key) = case.as_object().and_then(|case| key_of(case.slots().get(VALUE_SLOT)?)) else { continue };
            if let Some(first) = cases.get(&key).and_then(|first| first.as_object()?.slots()[NAME_SLOT].as_str()) {
                let second = &constant.decl.name;
                return Err(self.error(format_args!("Duplicate value in enum {class} for cases {first} and {second}")));
            }
            cases.set(&key, case);
        }
        self.settle(&class.request_cases, cases.into(), crate::runtime::Origin::Computed);
        Ok(())
    }
}
