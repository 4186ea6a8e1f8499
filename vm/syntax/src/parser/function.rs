//! Functions of every kind, with their parameters, types and attributes.

use bstr::BStr;

use super::modifier::Modified;
use super::{Parser, Result, starts_class_name};
use crate::TokenKind as T;
use crate::ast::{
    Attribute, Attributes, Body, Capture, Expr, ExprKind, Function, FunctionKind, Modifiers, Name, Parameter, Text,
    Type,
};

/// Whether `static` is a type here. Before a parameter or a property it is a modifier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StaticType {
    Allowed,
    Excluded,
}

fn is_type_name(kind: T) -> bool {
    kind.is_name() || matches!(kind, T::Array | T::Callable)
}

fn starts_type(kind: T) -> bool {
    is_type_name(kind) || matches!(kind, T::Question | T::OpenParen)
}

/// What precedes a function's parameter list.
struct Head<'a> {
    kind: FunctionKind,
    name: Text<'a>,
    attributes: Attributes<'a>,
    modifiers: Modifiers,
    returns_reference: bool,
    start_line: u32,
}

impl<'a> Parser<'a> {
    pub(super) fn attributes(&mut self) -> Result<Attributes<'a>> {
        let mut groups = self.list();
        while self.eat(T::Attribute) {
            groups.push(self.comma_list(starts_class_name, |parser| {
                let name = parser.class_name()?;
                let arguments = parser.at(T::OpenParen).then(|| parser.arguments()).transpose()?;
                Ok(Attribute { name, arguments })
            })?);
            self.expect(T::CloseBracket)?;
        }
        Ok(groups.into_bump_slice())
    }

    fn type_name(&mut self, static_type: StaticType) -> Result<Name<'a>> {
        if is_type_name(self.token.kind) || (self.at(T::Static) && static_type == StaticType::Allowed) {
            return Ok(self.take_name());
        }
        Err(self.unexpected(&[]))
    }

    fn intersection(&mut self, static_type: StaticType) -> Result<Type<'a>> {
        let names = self.separated(T::Ampersand, |parser| parser.type_name(static_type))?;
        if names.len() == 1 { Err(self.unexpected(&[T::Ampersand])) } else { Ok(Type::Intersection(names)) }
    }

    fn union_member(&mut self, static_type: StaticType) -> Result<Type<'a>> {
        if !self.eat(T::OpenParen) {
            return Ok(Type::Named(self.type_name(static_type)?));
        }
        let intersection = self.intersection(static_type)?;
        self.expect_listing(T::CloseParen, &[T::Ampersand, T::CloseParen])?;
        Ok(intersection)
    }

    pub(super) fn declared_type(&mut self, static_type: StaticType) -> Result<Type<'a>> {
        if self.eat(T::Question) {
            return Ok(Type::Nullable(self.type_name(static_type)?));
        }
        if self.at(T::OpenParen) || self.peek(1) == T::Bar {
            let members = self.separated(T::Bar, |parser| parser.union_member(static_type))?;
            return if members.len() == 1 { Err(self.unexpected(&[T::Bar])) } else { Ok(Type::Union(members)) };
        }
        if self.peek(1) == T::Ampersand {
            return self.intersection(static_type);
        }
        Ok(Type::Named(self.type_name(static_type)?))
    }

    /// The type of a parameter or a property, if it has one.
    pub(super) fn optional_type(&mut self) -> Result<Option<Type<'a>>> {
        starts_type(self.token.kind).then(|| self.declared_type(StaticType::Excluded)).transpose()
    }

    pub(super) fn type_after_colon(&mut self) -> Result<Option<Type<'a>>> {
        self.eat(T::Colon).then(|| self.declared_type(StaticType::Allowed)).transpose()
    }

    pub(super) fn initializer(&mut self) -> Result<Option<&'a Expr<'a>>> {
        self.eat(T::Assign).then(|| self.boxed_expression()).transpose()
    }

    fn parameters(&mut self) -> Result<&'a [Parameter<'a>]> {
        self.expect(T::OpenParen)?;
        let more = |kind| kind != T::CloseParen;
        let parameters = if more(self.token.kind) { self.comma_list(more, Self::parameter)? } else { &[] };
        self.expect(T::CloseParen)?;
        Ok(parameters)
    }

    fn parameter(&mut self) -> Result<Parameter<'a>> {
        let attributes = self.attributes()?;
        let modifiers = self.modifiers(Modified::Parameter)?;
        let line = self.token.line;
        Ok(Parameter {
            attributes,
            modifiers,
            line,
            declared_type: self.optional_type()?,
            by_reference: self.eat(T::AmpersandBeforeVariable),
            variadic: self.eat(T::Ellipsis),
            name: self.variable_name()?,
            doc_comment: self.take_doc_comment(),
            default: self.initializer()?,
            hooks: self.optional_hooks()?,
        })
    }

    fn captures(&mut self) -> Result<&'a [Capture<'a>]> {
        const STARTS: &[T] = &[T::Variable, T::AmpersandBeforeVariable, T::Ampersand];
        self.expect(T::OpenParen)?;
        if !STARTS.contains(&self.token.kind) {
            return Err(self.unexpected(STARTS));
        }
        let captures = self.comma_list(
            |kind| STARTS.contains(&kind),
            |parser| {
                let by_reference = parser.eat_ampersand();
                Ok(Capture { by_reference, line: parser.token.line, name: parser.variable_name()? })
            },
        )?;
        self.expect(T::CloseParen)?;
        Ok(captures)
    }

    fn body(&mut self, kind: FunctionKind) -> Result<Body<'a>> {
        Ok(match (kind, self.token.kind) {
            (FunctionKind::Arrow, _) => {
                self.expect(T::DoubleArrow)?;
                Body::Expression(self.boxed_expression()?)
            }
            (FunctionKind::Method | FunctionKind::Hook, T::Semicolon) => {
                self.advance();
                Body::Absent
            }
            (FunctionKind::Hook, T::DoubleArrow) => {
                self.advance();
                let expression = self.boxed_expression()?;
                self.expect_closing(T::Semicolon)?;
                Body::Expression(expression)
            }
            (_, T::OpenBrace) | (FunctionKind::Function | FunctionKind::Closure, _) => Body::Block(self.block()?),
            (FunctionKind::Method, _) => return Err(self.unexpected(&[T::Semicolon, T::OpenBrace])),
            (FunctionKind::Hook, _) => return Err(self.unexpected(&[T::DoubleArrow, T::Semicolon, T::OpenBrace])),
        })
    }

    #[inline(never)]
    fn function(&mut self, head: Head<'a>) -> Result<&'a Function<'a>> {
        let Head { kind, name, attributes, modifiers, returns_reference, start_line } = head;
        let doc_comment = self.take_doc_comment();
        let is_hook = kind == FunctionKind::Hook;
        let parameters = (!is_hook || self.at(T::OpenParen)).then(|| self.parameters()).transpose()?;
        let captures = if kind == FunctionKind::Closure && self.eat(T::Use) { self.captures()? } else { &[] };
        let return_type = if is_hook { None } else { self.type_after_colon()? };
        let outer_yields = core::mem::take(&mut self.saw_yield);
        let body = self.nested(|parser| parser.body(kind))?;
        Ok(self.arena.alloc(Function {
            kind,
            name,
            attributes,
            modifiers,
            returns_reference,
            parameters,
            captures,
            return_type,
            body,
            is_generator: core::mem::replace(&mut self.saw_yield, outer_yields),
            doc_comment,
            start_line,
            end_line: if kind == FunctionKind::Arrow { self.token.line } else { self.previous_line() },
        }))
    }

    /// Whether the current `function` token begins a declaration and not a closure.
    pub(super) fn at_named_function(&self) -> bool {
        let name = if matches!(self.peek(1), T::Ampersand | T::AmpersandBeforeVariable) { 2 } else { 1 };
        self.at(T::Function) && matches!(self.peek(name), T::Identifier | T::Readonly)
    }

    /// A function or a method, from its `function` keyword on.
    pub(super) fn named_function(
        &mut self,
        kind: FunctionKind,
        attributes: Attributes<'a>,
        modifiers: Modifiers,
    ) -> Result<&'a Function<'a>> {
        let start_line = self.advance().line;
        let returns_reference = self.eat_ampersand();
        let name = self.identifier()?;
        self.function(Head { kind, name, attributes, modifiers, returns_reference, start_line })
    }

    pub(super) fn attributed_closure(&mut self) -> Result<Expr<'a>> {
        let attributes = self.attributes()?;
        let is_static = self.eat(T::Static);
        let kind = match self.token.kind {
            T::Function => FunctionKind::Closure,
            T::Fn => FunctionKind::Arrow,
            _ if is_static => return Err(self.unexpected(&[T::Function, T::Fn])),
            _ => return Err(self.unexpected(&[T::Function, T::Fn, T::Static, T::Attribute])),
        };
        let modifiers = if is_static { Modifiers::STATIC } else { Modifiers::empty() };
        let start_line = self.advance().line;
        let returns_reference = self.eat_ampersand();
        let name = BStr::new("");
        let function = self.function(Head { kind, name, attributes, modifiers, returns_reference, start_line })?;
        Ok(Expr::new(ExprKind::Closure(function), start_line))
    }

    pub(super) fn optional_hooks(&mut self) -> Result<Option<&'a [Function<'a>]>> {
        if !self.eat(T::OpenBrace) {
            return Ok(None);
        }
        let mut hooks = self.list();
        while !self.eat(T::CloseBrace) {
            let attributes = self.attributes()?;
            let modifiers = self.modifiers(Modified::Hook)?;
            let returns_reference = self.eat_ampersand();
            let start_line = self.token.line;
            let name = self.plain_identifier()?;
            let head = Head { kind: FunctionKind::Hook, name, attributes, modifiers, returns_reference, start_line };
            hooks.push(*self.nested(|parser| parser.function(head))?);
        }
        Ok(Some(hooks.into_bump_slice()))
    }
}
