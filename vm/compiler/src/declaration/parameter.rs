//! Parameters, their defaults, and their promotion to properties.

use alloc::format;

use bstr::BStr;
use phpr_bytecode::{FunctionFlags, Initializer, Op, Operand, Param, PseudoTypes, ReferenceUse, TypeDecl, Update};
use phpr_syntax::ast::{Body, Function, FunctionKind, Parameter};
use phpr_value::{Str, TagSet};

use super::types::misfit;
use super::{Context, Target};
use crate::body::Dest;
use crate::names::{is_superglobal, is_word};
use crate::{Compiler, Result};

fn is_promoted(parameter: &Parameter) -> bool {
    !parameter.modifiers.is_empty() || parameter.hooks.is_some()
}

impl<'a> Compiler<'a> {
    pub(super) fn parameters(&mut self, function: &'a Function<'a>) -> Result<()> {
        let Some(parameters) = function.parameters else {
            if is_word(function.name, "set") {
                self.implicit_set_parameter(function.start_line);
            }
            return Ok(());
        };
        let required = parameters.iter().rposition(|parameter| parameter.default.is_none() && !parameter.variadic);
        self.body.decl.required_params = required.map_or(0, |last| last as u32 + 1);
        self.options.allocate_for_script(|| self.body.decl.params.reserve_exact(parameters.len()));
        for (position, parameter) in parameters.iter().enumerate() {
            self.line = parameter.line;
            self.check_parameter_name(parameter)?;
            let later_required = required.filter(|&last| last > position).map(|last| &parameters[last]);
            let param = self.parameter(parameter, later_required)?;
            if param.promoted {
                self.check_promotion(function, parameter)?;
                self.promoted_property(parameter, param.type_decl.clone())?;
            }
            self.body.decl.params.push(param);
        }
        Ok(())
    }

    /// A `set` hook without a parameter list takes `$value`, of its property's type.
    fn implicit_set_parameter(&mut self, line: u32) {
        self.variable(BStr::new("value"));
        let type_decl = self.current_class().property_type.clone();
        self.body.decl.params.push(Param { name: Str::intern("value"), type_decl, line, ..Param::default() });
        self.body.decl.required_params = 1;
    }

    fn check_parameter_name(&mut self, parameter: &Parameter<'a>) -> Result<()> {
        match parameter.name {
            name if is_superglobal(name) => fail!(self, "Cannot re-assign auto-global variable {name}"),
            name if self.has_variable(name) => fail!(self, "Redefinition of parameter ${name}"),
            name if name == "this" => fail!(self, "Cannot use $this as parameter"),
            name => self.variable(name),
        };
        if self.body.decl.params.last().is_some_and(|previous| previous.variadic) {
            fail!(self, "Only the last parameter can be variadic");
        }
        if parameter.variadic && parameter.default.is_some() {
            fail!(self, "Variadic parameter cannot have a default value");
        }
        Ok(())
    }

    /// A default before `later_required` can never be used, and is dropped.
    fn parameter(&mut self, parameter: &Parameter<'a>, later_required: Option<&Parameter>) -> Result<Param> {
        let (name, promoted) = (parameter.name, is_promoted(parameter));
        let mut default =
            parameter.default.map(|value| self.initializer(value, Context::ParameterDefault)).transpose()?;
        let defaults_to_null = matches!(&default, Some(Initializer::Value(value)) if value.is_null());
        let mut type_decl = self.optional_type(parameter.declared_type.as_ref())?;
        let implies_nullable =
            defaults_to_null && type_decl.as_ref().is_some_and(|declared| !declared.tags.overlaps(TagSet::NULL));
        if let Some(required) = later_required.filter(|_| default.is_some() && !implies_nullable) {
            self.deprecate(format!(
                "{}(): Optional parameter ${name} declared before required parameter ${} is implicitly treated as a required parameter",
                self.function_title(),
                required.name
            ));
        }
        if let Some(declared) = &mut type_decl {
            if implies_nullable && !promoted {
                self.deprecate(format!(
                    "{}(): Implicitly marking parameter ${name} as nullable is deprecated, the explicit nullable type must be used instead",
                    self.function_title()
                ));
                declared.tags = declared.tags.or(TagSet::NULL);
            }
            self.check_parameter_type(parameter, declared, default.as_mut())?;
        }
        let twin = if promoted { Target::PROPERTY } else { Target::empty() };
        Ok(Param {
            name: Str::intern(name),
            type_decl,
            default: default.filter(|_| later_required.is_none()),
            by_reference: parameter.by_reference,
            variadic: parameter.variadic,
            promoted,
            line: parameter.line,
            attributes: self.attributes(parameter.attributes, Target::PARAMETER, twin)?,
        })
    }

    fn check_parameter_type(
        &self,
        parameter: &Parameter,
        declared: &TypeDecl,
        default: Option<&mut Initializer>,
    ) -> Result<()> {
        if declared.pseudo.intersects(PseudoTypes::VOID | PseudoTypes::NEVER) {
            let word = if declared.pseudo.contains(PseudoTypes::VOID) { "void" } else { "never" };
            fail!(self, "{word} cannot be used as a parameter type");
        }
        if let Some(value) = default.and_then(|default| misfit(declared, default)) {
            let (given, name) = (phpr_value::ops::type_name(value), parameter.name);
            fail!(self, "Cannot use {given} as default value for parameter ${name} of type {declared}");
        }
        Ok(())
    }

    fn check_promotion(&self, function: &Function, parameter: &Parameter) -> Result<()> {
        if function.kind != FunctionKind::Method || !is_word(function.name, "__construct") {
            fail!(self, "Cannot declare promoted property outside a constructor");
        }
        if matches!(function.body, Body::Absent) {
            fail!(self, "Cannot declare promoted property in an abstract constructor");
        }
        if parameter.variadic {
            fail!(self, "Cannot declare variadic promoted property");
        }
        Ok(())
    }

    pub(super) fn assign_promoted_parameters(&mut self, function: &Function<'a>) {
        for parameter in function.parameters.into_iter().flatten().filter(|parameter| is_promoted(parameter)) {
            self.body.decl.flags |= FunctionFlags::USES_THIS;
            self.line = parameter.line;
            let mark = self.mark();
            let (name, mut value) = (self.string(parameter.name), Operand::Var(self.variable(parameter.name)));
            let update = if parameter.by_reference { Update::Bind } else { Update::Set };
            if parameter.by_reference {
                value = self.produce(mark, Dest::Operand, Op::MakeReference(ReferenceUse::Other), [value]);
            }
            self.produce(mark, Dest::Nowhere, Op::AssignProp(update), [Operand::This, name, value]);
        }
    }
}
