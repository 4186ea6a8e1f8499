//! Functions and closures, and the part of methods and hooks that they share.

use alloc::format;
use alloc::vec::Vec;

use phpr_bytecode::{Capture, FunctionDecl, FunctionFlags, Op, Operand, Passing, PseudoTypes, TypeDecl};
use phpr_syntax::ast::{Body, Function, FunctionKind, SymbolKind, Text};
use phpr_value::{Str, TagSet};

use super::Target;
use super::attribute::{has_attribute, has_checked_attribute};
use crate::body::Dest;
use crate::names::{is_superglobal, is_word};
use crate::{Compiler, Result};

fn can_hold_generator(declared: &TypeDecl) -> bool {
    let is_supertype = |name: &Str| ["Traversable", "Iterator", "Generator"].iter().any(|known| is_word(name, known));
    declared.tags.overlaps(TagSet::OBJECT) || declared.classes.iter().flatten().any(is_supertype)
}

/// The declaration of `function` as far as its heading tells.
pub(super) fn heading(function: &Function, name: Str) -> FunctionDecl {
    let mut flags = FunctionFlags::empty();
    flags.set(FunctionFlags::RETURNS_REFERENCE, function.returns_reference);
    flags.set(FunctionFlags::GENERATOR, function.is_generator);
    flags.set(FunctionFlags::CLOSURE, matches!(function.kind, FunctionKind::Closure | FunctionKind::Arrow));
    FunctionDecl {
        name,
        flags,
        visibility: super::visibility(function.modifiers),
        modifiers: super::modifiers(function.modifiers),
        start_line: function.start_line,
        end_line: function.end_line,
        doc_comment: super::doc_comment(function.doc_comment),
        ..FunctionDecl::default()
    }
}

impl<'a> Compiler<'a> {
    pub(crate) fn named_function_declaration(&mut self, function: &'a Function<'a>) -> Result<FunctionDecl> {
        let name = self.declare_symbol(SymbolKind::Function, function.name)?;
        if is_word(&name, "__autoload") {
            fail!(self, "__autoload() is no longer supported, use spl_autoload_register() instead");
        }
        if is_word(function.name, "assert") {
            fail!(self, "Defining a custom assert() function is not allowed, as the function has special semantics");
        }
        // A function declared inside a method does not belong to the class.
        let class = self.class.take();
        let (decl, _) = self.function(function, heading(function, name))?;
        self.class = class;
        Ok(decl)
    }

    pub(crate) fn add_function(&mut self, function: FunctionDecl) -> Operand {
        self.line = function.start_line;
        let functions = &mut self.body.tables().functions;
        functions.push(function);
        Operand::Number(functions.len() as u32 - 1)
    }

    pub(crate) fn conditional_function(&mut self, function: &'a Function<'a>) -> Result<()> {
        let function = self.named_function_declaration(function)?;
        let number = self.add_function(function);
        self.perform(Op::DeclareFunction, [number]);
        Ok(())
    }

    fn closure_name(&self, line: u32) -> Str {
        let enclosing = &self.body.function_name;
        let place = match (self.body.function.map(|function| function.kind), &self.class) {
            (None, _) => self.file.to_vec(),
            (Some(FunctionKind::Closure | FunctionKind::Arrow), _) => enclosing.to_vec(),
            (Some(_), Some(class)) => [&class.decl.name[..], b"::", enclosing, b"()"].concat(),
            (Some(_), None) => [enclosing, &b"()"[..]].concat(),
        };
        Str::intern([&b"{closure:"[..], &place, format!(":{line}}}").as_bytes()].concat())
    }

    pub(crate) fn closure(&mut self, function: &'a Function<'a>, dest: Dest) -> Result<Operand> {
        for (index, capture) in function.captures.iter().enumerate() {
            match capture.name {
                name if name == "this" => fail!(self, "Cannot use $this as lexical variable"),
                name if is_superglobal(name) => fail!(self, "Cannot use auto-global as lexical variable"),
                name if function.captures[..index].iter().any(|earlier| earlier.name == name) => {
                    fail!(self, "Cannot use variable ${name} twice")
                }
                _ => {}
            }
        }
        let (mut decl, implicit) =
            self.function(function, heading(function, self.closure_name(function.start_line)))?;
        for capture in function.captures {
            let passing = if capture.by_reference { Passing::ByReference } else { Passing::ByValue };
            decl.captures.push(Capture { outer: self.variable(capture.name), passing, implicit: false });
        }
        for name in implicit {
            decl.captures.push(Capture { outer: self.variable(name), passing: Passing::ByValue, implicit: true });
        }
        let number = self.add_function(decl);
        let closure = self.produce(self.mark(), dest, Op::MakeClosure, [number]);
        self.line = function.end_line;
        Ok(closure)
    }

    /// Completes `decl`. For an arrow function, also returns what it captures: every variable but its parameters.
    pub(super) fn function(
        &mut self,
        function: &'a Function<'a>,
        decl: FunctionDecl,
    ) -> Result<(FunctionDecl, Vec<Text<'a>>)> {
        let outer = self.begin_body(decl);
        (self.body.function, self.body.function_name) = (Some(function), self.body.decl.name.clone());
        self.line = function.start_line;
        self.signature(function)?;
        if !matches!(function.body, Body::Absent) {
            self.function_body(function)?;
        }
        let parameters = self.body.decl.params.len();
        let captured = if function.kind == FunctionKind::Arrow {
            self.variable_names()[parameters..].to_vec()
        } else {
            Vec::new()
        };
        Ok((self.finish_body(outer), captured))
    }

    fn signature(&mut self, function: &'a Function<'a>) -> Result<()> {
        let is_member = matches!(function.kind, FunctionKind::Method | FunctionKind::Hook);
        let target = if is_member { Target::METHOD } else { Target::FUNCTION };
        self.body.decl.attributes = self.attributes(function.attributes, target, Target::empty())?;
        if let Some(written) = &function.return_type {
            self.body.decl.return_type = Some(self.type_declaration(written)?);
        }
        let returns = self.body.decl.return_type.as_ref().map_or(PseudoTypes::empty(), |declared| declared.pseudo);
        if function.returns_reference && returns.contains(PseudoTypes::VOID) {
            self.deprecate(format!(
                "{}(): Returning by reference from a void function is deprecated",
                self.function_title()
            ));
        }
        self.parameters(function)?;
        self.line = function.start_line;
        if let Some(declared) = &self.body.decl.return_type
            && function.is_generator
            && !can_hold_generator(declared)
        {
            fail!(self, "Generator return type must be a supertype of Generator, {declared} given");
        }
        self.check_no_discard(function, returns)?;
        for capture in function.captures {
            if self.has_variable(capture.name) {
                fail!(self, "Cannot use lexical variable ${} as a parameter name", capture.name);
            }
            self.variable(capture.name);
        }
        Ok(())
    }

    fn check_no_discard(&self, function: &Function, returns: PseudoTypes) -> Result<()> {
        let attributes = &self.body.decl.attributes;
        if function.kind == FunctionKind::Hook && has_checked_attribute(attributes, "NoDiscard") {
            fail!(self, "#[\\NoDiscard] is not supported for property hooks");
        }
        if function.kind == FunctionKind::Hook || !has_attribute(attributes, "NoDiscard") {
            return Ok(());
        }
        let what = if self.class.is_some() { "method" } else { "function" };
        for (pseudo, adjective) in [(PseudoTypes::VOID, "void"), (PseudoTypes::NEVER, "never returning")] {
            if returns.contains(pseudo) {
                fail!(self, "A {adjective} {what} does not return a value, but #[\\NoDiscard] requires a return value");
            }
        }
        Ok(())
    }

    /// The current function as messages name it.
    pub(super) fn function_title(&self) -> alloc::string::String {
        match &self.class {
            Some(class) if !self.body.has(FunctionFlags::CLOSURE) => {
                format!("{}::{}", class.decl.name, self.body.decl.name)
            }
            _ => format!("{}", self.body.decl.name),
        }
    }

    fn function_body(&mut self, function: &'a Function<'a>) -> Result<()> {
        self.perform(Op::Enter, []);
        if function.is_generator {
            self.perform(Op::StartGenerator, []);
            self.perform(Op::Resume, []);
        }
        self.assign_promoted_parameters(function);
        let never_returns =
            self.body.decl.return_type.as_ref().is_some_and(|declared| declared.pseudo == PseudoTypes::NEVER);
        match function.body {
            Body::Absent => {}
            Body::Block(statements) => {
                self.body.statements = statements;
                self.block(statements)?;
            }
            Body::Expression(value) if function.kind == FunctionKind::Hook && is_word(function.name, "set") => {
                self.short_set_hook(value)?;
            }
            Body::Expression(value) if never_returns => self.discard(value)?,
            Body::Expression(value) => self.return_statement(Some(value))?,
        }
        self.line = function.end_line;
        self.implicit_return()
    }
}
