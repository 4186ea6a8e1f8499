//! Properties and their hooks.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_bytecode::{
    ClassKind, FunctionFlags, Modifiers, Op, Operand, PropertyDecl, PseudoTypes, TypeDecl, Update, Visibility,
};
use phpr_syntax::ast::{self, Body, Expr, ExprKind, Function, FunctionKind, Group, Parameter, Property, Text};
use phpr_value::{Str, TagSet};

use super::function::heading;
use super::types::{is_intersection, is_only_for_functions, misfit};
use super::{Context, Target};
use crate::body::Dest;
use crate::expression::is_variable_named;
use crate::names::{is_word, lowercase};
use crate::{Compiler, Result};

impl<'a> Compiler<'a> {
    pub(super) fn properties(&mut self, group: &Group<'a, Property<'a>>) -> Result<()> {
        self.line = group.line;
        self.check_property_modifiers(group.modifiers)?;
        for property in group.items {
            self.line = property.line;
            let class = &self.current_class().decl;
            if property.hooks.is_none() && class.kind == ClassKind::Interface {
                fail!(self, "Interfaces may only include hooked properties");
            }
            if property.hooks.is_none() && group.modifiers.contains(ast::Modifiers::ABSTRACT) {
                fail!(self, "Only hooked properties may be declared abstract");
            }
            let type_decl = self.optional_type(group.declared_type.as_ref())?;
            let mut decl = self.property_heading(property.name, group.modifiers, type_decl)?;
            self.current_class_mut().property = Some(property.name);
            decl.default = property.default.map(|value| self.initializer(value, Context::Member)).transpose()?;
            self.check_property_default(&mut decl)?;
            self.check_property(&decl)?;
            decl.doc_comment = super::doc_comment(property.doc_comment);
            decl.attributes = self.attributes(group.attributes, Target::PROPERTY, Target::empty())?;
            self.add_property(decl, property.hooks)?;
        }
        Ok(())
    }

    pub(super) fn promoted_property(&mut self, parameter: &Parameter<'a>, type_decl: Option<TypeDecl>) -> Result<()> {
        self.check_property_modifiers(parameter.modifiers - ast::Modifiers::FINAL)?;
        let mut decl = self.property_heading(parameter.name, parameter.modifiers, type_decl)?;
        self.check_property(&decl)?;
        self.current_class_mut().property = Some(parameter.name);
        decl.promoted = true;
        decl.doc_comment = super::doc_comment(parameter.doc_comment);
        decl.attributes = self.attributes(parameter.attributes, Target::PROPERTY, Target::PARAMETER)?;
        self.add_property(decl, parameter.hooks)
    }

    fn check_property_modifiers(&self, written: ast::Modifiers) -> Result<()> {
        let class = &self.current_class().decl;
        let has = |modifier| written.contains(modifier);
        match class.kind {
            ClassKind::Enum => fail!(self, "Enum {} cannot include properties", class.name),
            _ if has(ast::Modifiers::FINAL | ast::Modifiers::PRIVATE) => {
                fail!(self, "Property cannot be both final and private")
            }
            ClassKind::Interface if has(ast::Modifiers::FINAL) => fail!(self, "Property in interface cannot be final"),
            ClassKind::Interface if super::visibility(written) != Visibility::Public => {
                fail!(self, "Property in interface cannot be protected or private")
            }
            ClassKind::Interface if has(ast::Modifiers::ABSTRACT) => fail!(
                self,
                "Property in interface cannot be explicitly abstract. All interface members are implicitly abstract"
            ),
            _ => Ok(()),
        }
    }

    fn property_heading(
        &mut self,
        name: Text<'a>,
        written: ast::Modifiers,
        type_decl: Option<TypeDecl>,
    ) -> Result<PropertyDecl> {
        let is_new = self.current_class_mut().property_names.insert(name);
        let class = &self.current_class().decl;
        if let Some(declared) = type_decl.as_ref().filter(|declared| is_only_for_functions(declared)) {
            fail!(self, "Property {}::${name} cannot have type {declared}", class.name);
        }
        if !is_new {
            fail!(self, "Cannot redeclare {}::${name}", class.name);
        }
        let mut modifiers = super::modifiers(written) | (class.modifiers & Modifiers::READONLY);
        if class.kind == ClassKind::Interface {
            modifiers |= Modifiers::ABSTRACT;
        }
        Ok(PropertyDecl {
            name: Str::intern(name),
            visibility: super::visibility(written),
            set_visibility: super::set_visibility(written),
            modifiers,
            type_decl,
            line: self.line,
            ..PropertyDecl::default()
        })
    }

    fn check_property_default(&self, property: &mut PropertyDecl) -> Result<()> {
        let (Some(declared), Some(default)) = (&property.type_decl, &mut property.default) else { return Ok(()) };
        let Some(value) = misfit(declared, default) else { return Ok(()) };
        if value.is_null() && !is_intersection(declared) {
            let nullable = TypeDecl { tags: declared.tags.or(TagSet::NULL), ..declared.clone() };
            fail!(
                self,
                "Default value for property of type {declared} may not be null. Use the nullable type {nullable} to allow null default value"
            );
        }
        let (given, class, name) = (phpr_value::ops::type_name(value), &self.current_class().decl.name, &property.name);
        fail!(self, "Cannot use {given} as default value for property {class}::${name} of type {declared}")
    }

    fn check_property(&self, property: &PropertyDecl) -> Result<()> {
        let (class, name) = (&self.current_class().decl.name, &property.name);
        let is_readonly = property.modifiers.contains(Modifiers::READONLY);
        match (&property.type_decl, &property.default, property.set_visibility) {
            (None, ..) if is_readonly => fail!(self, "Readonly property {class}::${name} must have type"),
            (_, Some(_), _) if is_readonly => {
                fail!(self, "Readonly property {class}::${name} cannot have default value")
            }
            _ if is_readonly && property.modifiers.contains(Modifiers::STATIC) => {
                fail!(self, "Static property {class}::${name} cannot be readonly")
            }
            (None, _, Some(_)) => fail!(self, "Property with asymmetric visibility {class}::${name} must have type"),
            (_, _, Some(set)) if set < property.visibility => {
                fail!(self, "Visibility of property {class}::${name} must not be weaker than set visibility")
            }
            _ => Ok(()),
        }
    }

    fn add_property(&mut self, mut property: PropertyDecl, hooks: Option<&'a [Function<'a>]>) -> Result<()> {
        if let Some(hooks) = hooks {
            self.hooks(&mut property, hooks)?;
        }
        let class = self.current_class_mut();
        class.property = None;
        class.decl.properties.push(property);
        Ok(())
    }

    fn hooks(&mut self, property: &mut PropertyDecl, hooks: &'a [Function<'a>]) -> Result<()> {
        if property.modifiers.contains(Modifiers::READONLY) {
            fail!(self, "Hooked properties cannot be readonly");
        }
        if hooks.is_empty() {
            fail!(self, "Property hook list must not be empty");
        }
        let class = self.current_class_mut();
        (class.property_type, class.property_is_backed) = (property.type_decl.clone(), false);
        hooks.iter().try_for_each(|hook| self.hook(property, hook))?;
        self.line = property.line;
        let class = self.current_class();
        property.is_virtual = !class.property_is_backed;
        let has_abstract_hook = hooks.iter().any(|hook| matches!(hook.body, Body::Absent));
        if property.modifiers.contains(Modifiers::ABSTRACT) && !has_abstract_hook {
            fail!(
                self,
                "Abstract property {}::${} must specify at least one abstract hook",
                class.decl.name,
                property.name
            );
        }
        Ok(())
    }

    fn check_hook_modifiers(&self, property: &PropertyDecl, hook: &Function) -> Result<()> {
        let (is_final, is_private) =
            (hook.modifiers.contains(ast::Modifiers::FINAL), property.visibility == Visibility::Private);
        let has_body = !matches!(hook.body, Body::Absent);
        let in_interface = self.current_class().decl.kind == ClassKind::Interface;
        let is_abstract = in_interface || (property.modifiers.contains(Modifiers::ABSTRACT) && !has_body);
        let problem = match () {
            () if property.modifiers.contains(Modifiers::STATIC) => "Cannot declare hooks for static property",
            () if is_final && is_private => "Property hook cannot be both final and private",
            () if is_abstract && has_body => "Abstract property hook cannot have body",
            () if is_abstract && is_private => "Property hook cannot be both abstract and private",
            () if is_abstract && is_final => "Property hook cannot be both abstract and final",
            () if !is_abstract && !has_body => "Non-abstract property hook must have a body",
            () => return Ok(()),
        };
        fail!(self, "{problem}")
    }

    fn check_hook_parameters(&self, property: &PropertyDecl, hook: &Function) -> Result<()> {
        let (class, name, kind) = (&self.current_class().decl.name, &property.name, hook.name);
        let is_get = is_word(kind, "get");
        let parameter = match hook.parameters {
            _ if !is_get && !is_word(kind, "set") => {
                fail!(self, "Unknown hook \"{kind}\" for property {class}::${name}, expected \"get\" or \"set\"")
            }
            None => return Ok(()),
            Some(_) if is_get => fail!(self, "get hook of property {class}::${name} must not have a parameter list"),
            Some([parameter]) => parameter,
            Some(_) => fail!(self, "{kind} hook of property {class}::${name} must accept exactly one parameters"),
        };
        let value = parameter.name;
        let problem = match () {
            () if parameter.by_reference => "must not be pass-by-reference",
            () if parameter.variadic => "must not be variadic",
            () if parameter.default.is_some() => "must not have a default value",
            () if parameter.declared_type.is_some() != property.type_decl.is_some() => {
                fail!(
                    self,
                    "Type of parameter ${value} of hook {class}::${name}::set must be compatible with property type"
                )
            }
            () => return Ok(()),
        };
        fail!(self, "Parameter ${value} of {kind} hook {class}::${name} {problem}")
    }

    fn hook(&mut self, property: &mut PropertyDecl, hook: &'a Function<'a>) -> Result<()> {
        self.line = hook.start_line;
        self.check_hook_modifiers(property, hook)?;
        self.check_hook_parameters(property, hook)?;
        let is_get = is_word(hook.name, "get");
        let mut decl = heading(hook, Str::intern([&b"$"[..], &property.name, b"::", &lowercase(hook.name)].concat()));
        decl.visibility = property.visibility;
        decl.modifiers.set(Modifiers::ABSTRACT, matches!(hook.body, Body::Absent));
        let void = || TypeDecl { tags: TagSet::NULL, pseudo: PseudoTypes::VOID, classes: Vec::new() };
        decl.return_type = if is_get { property.type_decl.clone() } else { Some(void()) };
        let (decl, _) = self.function(hook, decl)?;
        let slot = if is_get { &mut property.get_hook } else { &mut property.set_hook };
        if slot.replace(Box::new(decl)).is_some() {
            self.line = hook.start_line;
            fail!(self, "Cannot redeclare property hook \"{}\"", hook.name);
        }
        Ok(())
    }

    /// `set => value` stores the value in the property.
    pub(super) fn short_set_hook(&mut self, value: &Expr<'a>) -> Result<()> {
        self.body.decl.flags |= FunctionFlags::USES_THIS;
        let class = self.current_class_mut();
        class.property_is_backed = true;
        let property = class.property.unwrap_or_default();
        let mark = self.mark();
        let operands = [Operand::This, self.string(property), self.value(value)?];
        self.produce(mark, Dest::Nowhere, Op::AssignProp(Update::Set), operands);
        Ok(())
    }

    /// A hooked property has a value of its own only if one of its hooks mentions it.
    pub(crate) fn note_property_use(&mut self, object: &Expr, name: &Expr) {
        if let Some(class) = &mut self.class
            && self.body.function.is_some_and(|function| function.kind == FunctionKind::Hook)
            && is_variable_named(object, "this")
        {
            class.property_is_backed |= matches!(name.kind, ExprKind::String(name) if class.property == Some(name));
        }
    }
}
