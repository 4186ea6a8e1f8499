//! The expressions that no operator introduces.

use bstr::BStr;

use super::expression::{Precedence, starts_expression};
use super::postfix::{DEREFERENCES, Form};
use super::{Parser, Result};
use crate::TokenKind as T;
use crate::ast::{
    ArrayItem, ArraySyntax, Expr, ExprKind, IncludeKind, ItemMode, MagicConstant, MatchArm, Name, NameKind,
};
use crate::literal;

fn magic_constant(kind: T) -> Option<MagicConstant> {
    Some(match kind {
        T::MagicLine => MagicConstant::Line,
        T::MagicFile => MagicConstant::File,
        T::MagicDir => MagicConstant::Dir,
        T::MagicClass => MagicConstant::Class,
        T::MagicTrait => MagicConstant::Trait,
        T::MagicMethod => MagicConstant::Method,
        T::MagicFunction => MagicConstant::Function,
        T::MagicProperty => MagicConstant::Property,
        T::MagicNamespace => MagicConstant::Namespace,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub(super) fn primary(&mut self) -> Result<(&'a Expr<'a>, Form)> {
        let line = self.token.line;
        let (expression, form) = match self.token.kind {
            T::Identifier | T::QualifiedName | T::FullyQualifiedName | T::RelativeName => {
                let name = self.take_name();
                return Ok(match self.token.kind {
                    T::OpenParen | T::DoubleColon => (self.node(ExprKind::Name(name), line), Form::Value),
                    _ => (self.node(ExprKind::Constant(name), line), Form::Constant),
                });
            }
            T::QuotedString => return self.quoted_string().map(|text| (self.boxed(text), Form::Value)),
            T::Integer | T::Float => return self.number().map(|number| (self.boxed(number), Form::Closed)),
            T::Variable | T::Dollar => (self.simple_variable()?, Form::Variable),
            T::OpenParen => (Expr { parenthesized: true, ..self.parenthesized_expression()? }, Form::Value),
            T::OpenBracket => (self.array(ArraySyntax::Short)?, Form::Value),
            _ => self.keyword_primary()?,
        };
        Ok((self.boxed(expression), form))
    }

    #[inline(never)]
    fn keyword_primary(&mut self) -> Result<(Expr<'a>, Form)> {
        let line = self.token.line;
        let closed = match self.token.kind {
            T::Array => return Ok((self.array(ArraySyntax::Long)?, Form::Value)),
            T::DoubleQuote => return Ok((self.double_quoted_string()?, Form::Value)),
            T::New => return self.new_expression(),
            T::Static if !matches!(self.peek(1), T::Function | T::Fn) => return self.keyword_name(T::DoubleColon),
            T::Readonly => return self.keyword_name(T::OpenParen),
            T::List => self.array(ArraySyntax::List),
            T::HeredocStart => self.heredoc(),
            T::Backtick => self.shell_command(),
            T::Static | T::Function | T::Fn | T::Attribute => self.attributed_closure(),
            T::Isset => self.isset(),
            T::Empty => self.construct_with_operand(ExprKind::Empty),
            T::Eval => self.construct_with_operand(|code| ExprKind::Include(IncludeKind::Eval, code)),
            T::Match => self.match_expression(),
            T::Clone if !self.clone_has_arguments() => self.prefix(Precedence::Clone, ExprKind::Clone),
            T::Exit | T::Clone => self.keyword_call(),
            kind => {
                let constant = magic_constant(kind).ok_or_else(|| self.unexpected(&[]))?;
                self.advance();
                return Ok((Expr::new(ExprKind::Magic(constant), line), Form::Constant));
            }
        };
        Ok((closed?, Form::Closed))
    }

    /// `static` as a class or `readonly` as a function, which `follower` must confirm.
    fn keyword_name(&mut self, follower: T) -> Result<(Expr<'a>, Form)> {
        if self.at(T::Readonly) {
            self.keywords_as_identifiers.push(self.token.start);
        }
        let name = self.take_name();
        if !self.at(follower) {
            return Err(self.unexpected(&[follower]));
        }
        Ok((Expr::new(ExprKind::Name(name), name.line), Form::Value))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn number(&mut self) -> Result<Expr<'a>> {
        let text = self.text(self.token);
        if literal::is_bad_octal(text) {
            return Err(self.parse_error("Invalid numeric literal"));
        }
        let token = self.advance();
        let integer = if token.kind == T::Integer { literal::integer(text) } else { None };
        Ok(Expr::new(integer.map_or_else(|| ExprKind::Float(literal::float(text)), ExprKind::Int), token.line))
    }

    fn construct_with_operand(&mut self, build: impl FnOnce(&'a Expr<'a>) -> ExprKind<'a>) -> Result<Expr<'a>> {
        self.advance();
        let operand = self.parenthesized_expression()?;
        Ok(Expr::new(build(self.boxed(operand)), operand.line))
    }

    fn isset(&mut self) -> Result<Expr<'a>> {
        self.advance();
        self.expect(T::OpenParen)?;
        let variables = self.comma_list(starts_expression, Self::expression)?;
        self.expect(T::CloseParen)?;
        Ok(Expr::new(ExprKind::Isset(variables), variables[0].line))
    }

    /// Whether the parentheses after `clone` hold anything other than one plain expression.
    fn clone_has_arguments(&self) -> bool {
        if self.peek(1) != T::OpenParen {
            return false;
        }
        if matches!(self.peek(2), T::CloseParen | T::Ellipsis) || self.peek(3) == T::Colon {
            return true;
        }
        let mut depth = 0u32;
        for token in &self.tokens[self.position + 2..] {
            match token.kind {
                T::OpenParen | T::OpenBracket | T::OpenBrace => depth += 1,
                T::Attribute | T::DollarOpenBrace | T::InterpolationBrace => depth += 1,
                T::CloseParen | T::CloseBracket | T::CloseBrace if depth == 0 => break,
                T::CloseParen | T::CloseBracket | T::CloseBrace => depth -= 1,
                T::Comma if depth == 0 => return true,
                _ => {}
            }
        }
        false
    }

    /// `exit` and `clone(...)` are calls of the functions of those names.
    fn keyword_call(&mut self) -> Result<Expr<'a>> {
        let keyword = self.advance();
        let line = keyword.line;
        let name = Name { text: BStr::new(keyword.kind.description()), kind: NameKind::FullyQualified, line };
        let callee = self.node(ExprKind::Name(name), line);
        Ok(Expr::new(ExprKind::Call { callee, arguments: self.optional_arguments()? }, line))
    }

    #[inline(never)]
    fn array(&mut self, syntax: ArraySyntax) -> Result<Expr<'a>> {
        self.advance();
        if syntax != ArraySyntax::Short {
            self.expect(T::OpenParen)?;
        }
        let mut items = self.list_with_room(2);
        loop {
            let item = self.array_item()?;
            let more = self.eat(T::Comma);
            if more || item.is_some() {
                items.push(item);
            }
            if !more {
                break;
            }
        }
        let closer = self.expect(if syntax == ArraySyntax::Short { T::CloseBracket } else { T::CloseParen })?;
        let line = items.iter().flatten().next().map_or(closer.line, |first| first.value.line);
        Ok(Expr::new(ExprKind::Array(items.into_bump_slice(), syntax), line))
    }

    fn array_item(&mut self) -> Result<Option<ArrayItem<'a>>> {
        if self.eat(T::Ellipsis) {
            return Ok(Some(ArrayItem { key: None, value: self.expression()?, mode: ItemMode::Spread }));
        }
        if !starts_expression(self.token.kind) && !matches!(self.token.kind, T::Ampersand | T::AmpersandBeforeVariable)
        {
            return Ok(None);
        }
        let (value, mode) = self.array_value()?;
        let can_be_key = mode == ItemMode::Value && !matches!(value.kind, ExprKind::Array(_, ArraySyntax::List));
        if !(can_be_key && self.eat(T::DoubleArrow)) {
            return Ok(Some(ArrayItem { key: None, value, mode }));
        }
        let key = Some(self.boxed(value));
        let (value, mode) = self.array_value()?;
        Ok(Some(ArrayItem { key, value, mode }))
    }

    fn array_value(&mut self) -> Result<(Expr<'a>, ItemMode)> {
        if self.eat_ampersand() {
            let variable = self.variable()?;
            if !matches!(self.token.kind, T::Comma | T::CloseBracket | T::CloseParen) {
                return Err(self.unexpected(DEREFERENCES));
            }
            return Ok((variable, ItemMode::Reference));
        }
        if !self.at(T::List) {
            return Ok((self.expression()?, ItemMode::Value));
        }
        // Only here may `list()` stand without an assignment.
        let pattern = self.nested(|parser| parser.array(ArraySyntax::List))?;
        if !self.eat(T::Assign) {
            return Ok((pattern, ItemMode::Value));
        }
        let value = self.operand(Precedence::Assignment)?;
        Ok((Expr::new(ExprKind::Assign { target: self.boxed(pattern), value }, pattern.line), ItemMode::Value))
    }

    #[inline(never)]
    fn match_expression(&mut self) -> Result<Expr<'a>> {
        self.advance();
        let subject = self.parenthesized_expression()?;
        self.expect(T::OpenBrace)?;
        let starts_arm = |kind| kind == T::Default || starts_expression(kind);
        let arms = if starts_arm(self.token.kind) { self.comma_list(starts_arm, Self::match_arm)? } else { &[] };
        self.expect(T::CloseBrace)?;
        Ok(Expr::new(ExprKind::Match { subject: self.boxed(subject), arms }, subject.line))
    }

    fn match_arm(&mut self) -> Result<MatchArm<'a>> {
        let conditions = if self.eat(T::Default) {
            self.eat(T::Comma);
            &[]
        } else {
            self.comma_list(starts_expression, Self::expression)?
        };
        self.expect(T::DoubleArrow)?;
        Ok(MatchArm { conditions, result: self.expression()? })
    }

    #[inline(never)]
    fn new_expression(&mut self) -> Result<(Expr<'a>, Form)> {
        self.advance();
        let kind = self.token.kind;
        if !(super::starts_class_name(kind) || matches!(kind, T::Variable | T::Dollar | T::OpenParen)) {
            return Ok((self.anonymous_class()?, Form::Value));
        }
        let class = self.class_reference()?;
        let form = if self.at(T::OpenParen) { Form::Value } else { Form::Closed };
        Ok((Expr::new(ExprKind::New { class, arguments: self.optional_arguments()? }, class.line), form))
    }
}
