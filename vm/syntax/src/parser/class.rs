//! Classes, interfaces, traits, enums and their members.

use super::function::StaticType;
use super::modifier::{Modified, modifier};
use super::{Parser, Result};
use crate::TokenKind as T;
use crate::ast::{
    Adaptation, Attributes, Class, ClassKind, Constant, EnumCase, Expr, ExprKind, FunctionKind, Group, Member,
    Modifiers, Name, Property, Text,
};

impl<'a> Parser<'a> {
    pub(super) fn at_class_declaration(&self) -> bool {
        match self.token.kind {
            T::Class | T::Interface | T::Trait | T::Enum | T::Abstract | T::Final => true,
            T::Readonly => self.peek(1) != T::OpenParen,
            _ => false,
        }
    }

    #[inline(never)]
    pub(super) fn class_declaration(&mut self, attributes: Attributes<'a>) -> Result<&'a Class<'a>> {
        let modifiers = self.modifiers(Modified::Class)?;
        let kind = match self.token.kind {
            T::Class => ClassKind::Class,
            T::Interface if modifiers.is_empty() => ClassKind::Interface,
            T::Trait if modifiers.is_empty() => ClassKind::Trait,
            T::Enum if modifiers.is_empty() => ClassKind::Enum,
            _ => return Err(self.unexpected(&[T::Abstract, T::Final, T::Readonly, T::Class])),
        };
        let start_line = self.advance().line;
        let name = self.plain_identifier()?;
        self.class(kind, Some(name), attributes, modifiers, start_line)
    }

    /// What follows `new` when no class is named.
    pub(super) fn anonymous_class(&mut self) -> Result<Expr<'a>> {
        let attributes = self.attributes()?;
        let modifiers = self.modifiers(Modified::AnonymousClass)?;
        let line = self.expect(T::Class)?.line;
        let arguments = self.optional_arguments()?;
        let class = self.nested(|parser| parser.class(ClassKind::Class, None, attributes, modifiers, line))?;
        let class = self.node(ExprKind::AnonymousClass(class), line);
        Ok(Expr::new(ExprKind::New { class, arguments }, line))
    }

    fn class_names(&mut self) -> Result<&'a [Name<'a>]> {
        self.separated(T::Comma, Self::class_name)
    }

    fn class(
        &mut self,
        kind: ClassKind,
        name: Option<Text<'a>>,
        attributes: Attributes<'a>,
        modifiers: Modifiers,
        start_line: u32,
    ) -> Result<&'a Class<'a>> {
        let backing_type = if kind == ClassKind::Enum { self.type_after_colon()? } else { None };
        let parent = (kind == ClassKind::Class && self.eat(T::Extends)).then(|| self.class_name()).transpose()?;
        let lists_interfaces = match kind {
            ClassKind::Class | ClassKind::Enum => self.eat(T::Implements),
            ClassKind::Interface => self.eat(T::Extends),
            ClassKind::Trait => false,
        };
        let interfaces = if lists_interfaces { self.class_names()? } else { &[] };
        let doc_comment = self.take_doc_comment();
        self.expect(T::OpenBrace)?;
        let mut members = self.list();
        while !self.at(T::CloseBrace) {
            members.push(self.class_member()?);
        }
        Ok(self.arena.alloc(Class {
            kind,
            name,
            attributes,
            modifiers,
            parent,
            interfaces,
            backing_type,
            members: members.into_bump_slice(),
            doc_comment,
            start_line,
            end_line: self.advance().line,
        }))
    }

    fn class_member(&mut self) -> Result<Member<'a>> {
        if self.eat(T::Use) {
            return self.trait_use();
        }
        let attributes = self.attributes()?;
        match self.after_modifiers() {
            T::Function => {
                let modifiers = self.modifiers(Modified::Method)?;
                Ok(Member::Method(self.named_function(FunctionKind::Method, attributes, modifiers)?))
            }
            T::Const => self.class_constants(attributes),
            _ if self.eat(T::Case) => self.enum_case(attributes),
            _ if self.eat(T::Var) => self.properties(attributes, Modifiers::PUBLIC),
            _ if modifier(self.token.kind).is_none() => Err(self.unexpected(&[T::Function])),
            _ => {
                let modifiers = self.modifiers(Modified::Property)?;
                self.properties(attributes, modifiers)
            }
        }
    }

    #[inline(never)]
    fn properties(&mut self, attributes: Attributes<'a>, modifiers: Modifiers) -> Result<Member<'a>> {
        let line = self.token.line;
        let declared_type = self.optional_type()?;
        let mut items = self.list();
        loop {
            let mut property = Property {
                line: self.token.line,
                name: self.variable_name()?,
                default: self.initializer()?,
                doc_comment: self.take_doc_comment(),
                hooks: None,
            };
            if items.is_empty() {
                property.hooks = self.optional_hooks()?;
            }
            items.push(property);
            if property.hooks.is_some() {
                break;
            }
            if !self.eat(T::Comma) {
                self.expect_end_of_list()?;
                break;
            }
        }
        let items = items.into_bump_slice();
        Ok(Member::Properties(self.boxed(Group { attributes, modifiers, declared_type, items, line })))
    }

    /// The `= value` of a constant whose name has been read.
    pub(super) fn constant(&mut self, name: Text<'a>) -> Result<Constant<'a>> {
        let line = self.previous_line();
        self.expect(T::Assign)?;
        Ok(Constant { name, line, value: self.expression()?, doc_comment: self.take_doc_comment() })
    }

    #[inline(never)]
    fn class_constants(&mut self, attributes: Attributes<'a>) -> Result<Member<'a>> {
        let modifiers = self.modifiers(Modified::Constant)?;
        self.advance();
        let line = self.token.line;
        let can_be_type =
            !self.at_identifier() || matches!(self.token.kind, T::Identifier | T::Array | T::Callable | T::Static);
        let is_typed = can_be_type && self.peek(1) != T::Assign;
        let declared_type = is_typed.then(|| self.declared_type(StaticType::Allowed)).transpose()?;
        let items = self.separated(T::Comma, |parser| {
            let name = parser.identifier()?;
            parser.constant(name)
        })?;
        self.expect_end_of_list()?;
        Ok(Member::Constants(self.boxed(Group { attributes, modifiers, declared_type, items, line })))
    }

    fn enum_case(&mut self, attributes: Attributes<'a>) -> Result<Member<'a>> {
        let case = EnumCase {
            attributes,
            doc_comment: self.take_doc_comment(),
            line: self.token.line,
            name: self.identifier()?,
            value: self.initializer()?,
        };
        self.expect(T::Semicolon)?;
        Ok(Member::Case(self.boxed(case)))
    }

    #[inline(never)]
    fn trait_use(&mut self) -> Result<Member<'a>> {
        let traits = self.class_names()?;
        let mut adaptations = self.list();
        if !self.eat(T::Semicolon) {
            self.expect_listing(T::OpenBrace, &[T::Comma, T::Semicolon, T::OpenBrace])?;
            while !self.eat(T::CloseBrace) {
                adaptations.push(self.adaptation()?);
                self.expect(T::Semicolon)?;
            }
        }
        Ok(Member::TraitUse { traits, adaptations: adaptations.into_bump_slice() })
    }

    fn adaptation(&mut self) -> Result<Adaptation<'a>> {
        let mut source = None;
        if super::starts_class_name(self.token.kind) && !(self.at_identifier() && self.peek(1) == T::As) {
            source = Some(self.take_name());
            self.expect(T::DoubleColon)?;
        }
        let method = self.identifier()?;
        if let Some(source) = source
            && self.eat(T::Insteadof)
        {
            return Ok(Adaptation::Precedence { source, method, instead_of: self.class_names()? });
        }
        self.expect(T::As)?;
        let mut modifiers = Modifiers::empty();
        if modifier(self.token.kind).is_some() {
            modifiers = self.add_modifier(modifiers, Modified::Method)?;
        }
        let alias = (modifiers.is_empty() || self.at_identifier()).then(|| self.identifier()).transpose()?;
        Ok(Adaptation::Alias { source, method, modifiers, alias })
    }
}
