//! Variables, and the chains of indexing, member access and calls that extend them.

use super::expression::starts_expression;
use super::{Parser, Result, starts_class_name};
use crate::TokenKind as T;
use crate::ast::{Argument, Arguments, ArraySyntax, Expr, ExprKind};

/// What the grammar lets follow an expression.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// Nothing.
    Closed,
    /// `[` and `->`.
    Constant,
    /// Those, `::` and a call.
    Value,
    /// Those and assignment. Calls count: the compiler rejects writes to them.
    Variable,
}

impl Form {
    pub(super) fn is_variable(self) -> bool {
        self == Form::Variable
    }

    pub(super) fn can_index(self) -> bool {
        self != Form::Closed
    }

    /// Whether `expression` can be the left side of a destructuring assignment.
    pub(super) fn is_pattern(self, expression: &Expr) -> bool {
        matches!(expression.kind, ExprKind::Array(_, ArraySyntax::Short | ArraySyntax::List))
            && !expression.parenthesized
    }
}

fn starts_variable(kind: T) -> bool {
    starts_class_name(kind)
        || (T::MagicLine..=T::MagicNamespace).contains(&kind)
        || matches!(kind, T::Variable | T::Dollar | T::OpenParen | T::OpenBracket | T::Array | T::New | T::Readonly)
        || matches!(kind, T::QuotedString | T::DoubleQuote)
}

fn starts_argument(kind: T) -> bool {
    starts_expression(kind) || kind == T::Ellipsis || kind.is_semi_reserved()
}

/// The tokens that PHP lists when an expression stands where a variable must.
pub(super) const DEREFERENCES: &[T] = &[T::Arrow, T::NullsafeArrow, T::OpenBracket];

impl<'a> Parser<'a> {
    /// A variable that no operator may follow, so a wrong next token is reported here.
    pub(super) fn variable(&mut self) -> Result<Expr<'a>> {
        self.variable_or_pattern(false)
    }

    pub(super) fn variable_or_pattern(&mut self, allow_pattern: bool) -> Result<Expr<'a>> {
        if !(starts_variable(self.token.kind) || allow_pattern && self.at(T::List)) {
            return Err(self.unexpected(&[]));
        }
        let (expression, form) = self.nested(Self::postfix_expression)?;
        if form.is_variable() || (allow_pattern && form.is_pattern(expression)) {
            return Ok(*expression);
        }
        Err(self.unexpected(match (form, expression.kind) {
            (Form::Closed, ExprKind::New { .. }) => &[T::OpenParen],
            (Form::Closed, _) => &[],
            _ => DEREFERENCES,
        }))
    }

    /// Expects the token after a variable.
    pub(super) fn expect_after_variable(&mut self, kind: T) -> Result<()> {
        self.expect_listing(kind, DEREFERENCES).map(drop)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn postfix_expression(&mut self) -> Result<(&'a Expr<'a>, Form)> {
        let (mut expression, mut form) = match self.token.kind {
            T::Variable => {
                let variable = self.plain_variable();
                (self.boxed(variable), Form::Variable)
            }
            _ => self.primary()?,
        };
        loop {
            let line = expression.line;
            expression = match self.token.kind {
                T::OpenBracket if form >= Form::Constant => self.index(expression).map(|kind| self.node(kind, line))?,
                T::Arrow | T::NullsafeArrow if form >= Form::Constant => self.member(expression)?,
                T::DoubleColon if form >= Form::Value => {
                    self.static_member(expression).map(|kind| self.node(kind, line))?
                }
                T::OpenParen if form >= Form::Value => {
                    let line = if matches!(expression.kind, ExprKind::Name(_)) { line } else { self.token.line };
                    let arguments = self.arguments()?;
                    self.node(ExprKind::Call { callee: expression, arguments }, line)
                }
                _ => return Ok((expression, form)),
            };
            self.deepen()?;
            let is_constant = matches!(expression.kind, ExprKind::ClassConstant { .. } | ExprKind::ClassName(_));
            form = if is_constant { Form::Value } else { Form::Variable };
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn index(&mut self, base: &'a Expr<'a>) -> Result<ExprKind<'a>> {
        self.advance();
        let index = self.optional_expression()?;
        self.expect(T::CloseBracket)?;
        Ok(ExprKind::Index { base, index })
    }

    fn braced_expression(&mut self) -> Result<Expr<'a>> {
        self.advance();
        let expression = self.expression()?;
        self.expect_closing(T::CloseBrace)?;
        Ok(expression)
    }

    /// Consumes a variable token.
    #[inline(always)]
    pub(super) fn plain_variable(&mut self) -> Expr<'a> {
        let token = self.advance();
        Expr::new(ExprKind::Variable(&self.text(token)[1..]), token.line)
    }

    /// `$name`, `$$name` or `${expression}`.
    pub(super) fn simple_variable(&mut self) -> Result<Expr<'a>> {
        if self.at(T::Variable) {
            return Ok(self.plain_variable());
        }
        self.expect_listing(T::Dollar, &[T::Variable, T::Dollar])?;
        let name = match self.token.kind {
            T::OpenBrace => self.braced_expression()?,
            T::Variable | T::Dollar => self.nested(Self::simple_variable)?,
            _ => return Err(self.unexpected(&[T::Variable, T::OpenBrace, T::Dollar])),
        };
        Ok(self.variable_named_by(name))
    }

    pub(super) fn variable_named_by(&self, name: Expr<'a>) -> Expr<'a> {
        match name.kind {
            ExprKind::String(text) => Expr::new(ExprKind::Variable(text), name.line),
            _ => Expr::new(ExprKind::VariableVariable(self.boxed(name)), name.line),
        }
    }

    /// Consumes `->` or `?->` and a name. Says whether the operator was nullsafe.
    pub(super) fn property_name(&mut self) -> Result<(&'a Expr<'a>, bool)> {
        let nullsafe = self.advance().kind == T::NullsafeArrow;
        let name = match self.token.kind {
            T::Identifier => {
                let token = self.advance();
                return Ok((self.node(ExprKind::String(self.text(token)), token.line), nullsafe));
            }
            T::OpenBrace => self.braced_expression()?,
            T::Variable | T::Dollar => self.simple_variable()?,
            _ => return Err(self.unexpected(&[T::Identifier, T::Variable, T::OpenBrace, T::Dollar])),
        };
        Ok((self.boxed(name), nullsafe))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn member(&mut self, object: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let (name, nullsafe) = self.property_name()?;
        if !self.at(T::OpenParen) {
            return Ok(self.node(ExprKind::Property { object, name, nullsafe }, object.line));
        }
        let arguments = self.arguments()?;
        Ok(self.node(ExprKind::MethodCall { object, name, arguments, nullsafe }, object.line))
    }

    fn static_property(&self, class: &'a Expr<'a>, variable: Expr<'a>) -> ExprKind<'a> {
        let name = match variable.kind {
            ExprKind::Variable(name) => self.node(ExprKind::String(name), variable.line),
            ExprKind::VariableVariable(name) => name,
            _ => unreachable!("`simple_variable` gives one of the two"),
        };
        ExprKind::StaticProperty { class, name }
    }

    #[inline(never)]
    fn static_member(&mut self, class: &'a Expr<'a>) -> Result<ExprKind<'a>> {
        self.advance();
        let first = self.token;
        let name = match first.kind {
            T::Variable | T::Dollar => self.simple_variable()?,
            T::OpenBrace => self.braced_expression()?,
            _ => Expr::new(ExprKind::String(self.identifier()?), first.line),
        };
        Ok(match first.kind {
            _ if self.at(T::OpenParen) => {
                ExprKind::StaticCall { class, name: self.boxed(name), arguments: self.arguments()? }
            }
            T::Variable | T::Dollar => self.static_property(class, name),
            T::Class => ExprKind::ClassName(class),
            _ => ExprKind::ClassConstant { class, name: self.boxed(name) },
        })
    }

    /// The class after `new` or `instanceof`: a name, a variable without calls, or an expression in parentheses.
    pub(super) fn class_reference(&mut self) -> Result<&'a Expr<'a>> {
        let mut class = match self.token.kind {
            T::OpenParen => return self.parenthesized_expression().map(|class| self.boxed(class)),
            T::Variable | T::Dollar => self.simple_variable()?,
            _ => {
                let name = self.class_name()?;
                Expr::new(ExprKind::Name(name), name.line)
            }
        };
        loop {
            let is_variable = !matches!(class.kind, ExprKind::Name(_));
            let kind = match self.token.kind {
                T::OpenBracket if is_variable => self.index(self.boxed(class))?,
                T::Arrow | T::NullsafeArrow if is_variable => {
                    let (name, nullsafe) = self.property_name()?;
                    ExprKind::Property { object: self.boxed(class), name, nullsafe }
                }
                T::DoubleColon => {
                    self.advance();
                    let variable = self.simple_variable()?;
                    self.static_property(self.boxed(class), variable)
                }
                _ => return Ok(self.boxed(class)),
            };
            self.deepen()?;
            class = Expr::new(kind, class.line);
        }
    }

    pub(super) fn optional_arguments(&mut self) -> Result<&'a Arguments<'a>> {
        if self.at(T::OpenParen) { self.arguments() } else { Ok(&Arguments::List(&[])) }
    }

    pub(super) fn arguments(&mut self) -> Result<&'a Arguments<'a>> {
        self.expect(T::OpenParen)?;
        let arguments = match self.token.kind {
            T::CloseParen => &Arguments::List(&[]),
            T::Ellipsis if self.peek(1) == T::CloseParen => {
                self.advance();
                &Arguments::Placeholder
            }
            _ => {
                let list = self.comma_list(starts_argument, Self::argument)?;
                self.boxed(Arguments::List(list))
            }
        };
        self.expect(T::CloseParen)?;
        Ok(arguments)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn argument(&mut self) -> Result<Argument<'a>> {
        let mut name = None;
        if self.at_identifier() && (self.peek(1) == T::Colon || !starts_expression(self.token.kind)) {
            name = Some(self.identifier()?);
            self.expect(T::Colon)?;
        }
        let after_keyword = (name.is_none() && self.token.kind.is_semi_reserved()).then_some(self.position + 1);
        let spread = name.is_none() && self.eat(T::Ellipsis);
        match self.expression() {
            Ok(value) => Ok(Argument { name, value, spread }),
            // A keyword that starts no expression could still have named the argument.
            Err(_) if after_keyword == Some(self.position) => Err(self.unexpected(&[T::Colon])),
            Err(error) => Err(error),
        }
    }
}
