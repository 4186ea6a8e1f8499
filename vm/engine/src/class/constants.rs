//! Class constants and constant expressions.

use core::fmt::Display;

use phpr_bytecode::{FunctionFlags, Initializer};
use phpr_value::{Str, Value, ops};

use super::{Class, ClassConstant, RequestStage, TypeContext, find_attribute};
use crate::frame::class_as_this;
use crate::runtime::{Origin, RequestValue};
use crate::{Callable, Result, Vm};

impl ClassConstant {
    pub(super) fn new(class: &'static Class, decl: &'static phpr_bytecode::ConstantDecl) -> Self {
        Self {
            class,
            decl,
            request_value: Default::default(),
            awaited: Default::default(),
            reporting: Default::default(),
        }
    }

    pub fn is_visible_from(&self, scope: Option<&Class>) -> bool {
        self.class.shows(self.decl.visibility, scope)
    }

    pub fn is_deprecated(&self) -> bool {
        find_attribute(&self.decl.attributes, "Deprecated").is_some()
    }
}

impl Class {
    /// Where the value of `Class::name` is kept, if fetching it in `scope` does nothing else once it is known.
    pub fn plain_constant(&'static self, name: &Str, scope: Option<&Class>) -> Option<&'static RequestValue> {
        let constant = self.constants.get(name)?;
        let plain = constant.is_visible_from(scope)
            && !self.is_trait()
            && !constant.is_deprecated()
            && (!self.is_enum() || self.decl.backing_type.is_none() || self.request_cases.last_tag().is_some());
        plain.then_some(&constant.request_value)
    }
}

impl Vm {
    pub fn evaluate(&mut self, initializer: &'static Initializer, scope: Option<&'static Class>) -> Result<Value> {
        match initializer {
            Initializer::Value(value) => Ok(value.clone()),
            Initializer::Code(code) => self.run_initializer(&code.function, scope),
        }
    }

    pub(crate) fn run_initializer(
        &mut self,
        code: &'static phpr_bytecode::FunctionDecl,
        scope: Option<&'static Class>,
    ) -> Result<Value> {
        let func = self.instance_of(code, scope);
        self.call(&Callable::new(func, scope.map_or(Value::NULL, class_as_this)), &[])
    }

    /// `class::name`, as the running scope sees it.
    pub fn class_constant(&mut self, class: &'static Class, name: &Str) -> Result<Value> {
        self.class_constant_spelled(class, class, name)
    }

    /// As [`Self::class_constant`]; errors call the class by `spelling`.
    pub fn class_constant_spelled(
        &mut self,
        class: &'static Class,
        spelling: impl Display,
        name: &Str,
    ) -> Result<Value> {
        let Some(&constant) = class.constants.get(name) else {
            return Err(self.error(format_args!("Undefined constant {spelling}::{name}")));
        };
        if !constant.is_visible_from(self.scope()) {
            let visibility = constant.decl.visibility.keyword();
            return Err(self.error(format_args!("Cannot access {visibility} constant {spelling}::{name}")));
        }
        if class.is_trait() {
            return Err(self.error(format_args!("Cannot access trait constant {spelling}::{name} directly")));
        }
        if let Some(attribute) = find_attribute(&constant.decl.attributes, "Deprecated")
            && !constant.reporting.replace(true)
        {
            let noun = if constant.decl.is_case { "Enum case" } else { "Constant" };
            let subject = format_args!("{noun} {}::{name}", constant.class);
            let reported = self.report_deprecated_use(subject, attribute, Some(constant.class));
            constant.reporting.set(false);
            reported?;
        }
        if !class.has_reached(RequestStage::Initialized)
            && class.decl.backing_type.is_some()
            && class.descriptor.is_none()
            && !self.in_constant_expression()
        {
            self.initialize_statics(class)?;
        }
        if let Some(value) = constant.request_value.get() {
            return Ok(value.clone());
        }
        let computed = matches!(constant.decl.value, Some(Initializer::Code(_)));
        if !computed || !self.in_constant_expression() {
            return self.constant_value(constant);
        }
        if constant.awaited.replace(true) {
            return Err(self.error(format_args!("Cannot declare self-referencing constant {spelling}::{name}")));
        }
        let value = self.constant_value(constant);
        constant.awaited.set(false);
        value
    }

    pub(crate) fn in_constant_expression(&self) -> bool {
        self.user_frame().is_some_and(|frame| frame.func.has(FunctionFlags::INITIALIZER))
    }

    /// A constant's value or an enum case's object, whoever asks.
    pub fn constant_value(&mut self, constant: &'static ClassConstant) -> Result<Value> {
        if let Some(value) = constant.request_value.get() {
            return Ok(value.clone());
        }
        let ClassConstant { class, decl, .. } = *constant;
        let mut value = decl.value.as_ref().map_or(Ok(Value::NULL), |value| self.evaluate(value, Some(class)))?;
        if decl.is_case {
            value = self.make_enum_case(constant, value)?.into();
        } else if let Some(type_decl) = &decl.type_decl
            && !self.coerce(&mut value, type_decl, TypeContext::strict_in(class))?
        {
            let (given, name) = (ops::type_name(&value), &decl.name);
            let message = format_args!("Cannot assign {given} to class constant {class}::{name} of type {type_decl}");
            return Err(self.type_error(message));
        }
        let origin = decl.value.as_ref().map_or(Origin::Literal, Origin::of);
        Ok(self.settle(&constant.request_value, value, origin).clone())
    }
}
