//! Operators, by precedence climbing.

use alloc::format;

use super::{Parser, Result};
use crate::ast::{BinaryOperator, CastType, Comparison, Expr, ExprKind, IncludeKind, Step, UnaryOperator};
use crate::token::by_table;
use crate::{Severity, TokenKind as T, Warning};

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Lowest,
    WordOr,
    WordXor,
    WordAnd,
    /// Also `print` and `yield`: no binary operator lies between them.
    Assignment,
    Conditional,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Ordering,
    Pipe,
    Concat,
    Shift,
    Additive,
    Multiplicative,
    Not,
    Instanceof,
    Unary,
    Power,
    Clone,
}

#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOperator),
    Compare(Comparison),
    And,
    Or,
    Coalesce,
    Conditional,
    Pipe,
    Instanceof,
}

#[inline]
fn infix(kind: T) -> Option<(Precedence, Infix)> {
    by_table!(infix_of(kind) -> Option<(Precedence, Infix)>)
}

const fn infix_of(kind: T) -> Option<(Precedence, Infix)> {
    use {BinaryOperator as B, Infix::*, Precedence as P};
    Some(match kind {
        T::Or => (P::WordOr, Or),
        T::Xor => (P::WordXor, Binary(B::LogicalXor)),
        T::And => (P::WordAnd, And),
        T::Question => (P::Conditional, Conditional),
        T::Coalesce => (P::Coalesce, Coalesce),
        T::BooleanOr => (P::Or, Or),
        T::BooleanAnd => (P::And, And),
        T::Bar => (P::BitOr, Binary(B::BitOr)),
        T::Caret => (P::BitXor, Binary(B::BitXor)),
        T::Ampersand | T::AmpersandBeforeVariable => (P::BitAnd, Binary(B::BitAnd)),
        T::Equal => (P::Equality, Compare(Comparison::Equal)),
        T::NotEqual => (P::Equality, Compare(Comparison::NotEqual)),
        T::Identical => (P::Equality, Compare(Comparison::Identical)),
        T::NotIdentical => (P::Equality, Compare(Comparison::NotIdentical)),
        T::Spaceship => (P::Equality, Compare(Comparison::Spaceship)),
        T::Less => (P::Ordering, Compare(Comparison::Less)),
        T::LessOrEqual => (P::Ordering, Compare(Comparison::LessOrEqual)),
        T::Greater => (P::Ordering, Compare(Comparison::Greater)),
        T::GreaterOrEqual => (P::Ordering, Compare(Comparison::GreaterOrEqual)),
        T::Pipe => (P::Pipe, Pipe),
        T::Dot => (P::Concat, Binary(B::Concat)),
        T::ShiftLeft => (P::Shift, Binary(B::ShiftLeft)),
        T::ShiftRight => (P::Shift, Binary(B::ShiftRight)),
        T::Plus => (P::Additive, Binary(B::Add)),
        T::Minus => (P::Additive, Binary(B::Subtract)),
        T::Star => (P::Multiplicative, Binary(B::Multiply)),
        T::Slash => (P::Multiplicative, Binary(B::Divide)),
        T::Percent => (P::Multiplicative, Binary(B::Modulo)),
        T::Instanceof => (P::Instanceof, Instanceof),
        T::Power => (P::Power, Binary(B::Power)),
        _ => return None,
    })
}

#[rustfmt::skip]
const fn is_prefix(kind: T) -> bool {
    use T::*;
    matches!(
        kind,
        Bang | Minus | Plus | Tilde | At | IntCast | FloatCast | StringCast | BoolCast | ArrayCast | ObjectCast | UnsetCast
            | Increment | Decrement | Print | Throw | Include | IncludeOnce | Require | RequireOnce | Yield | YieldFrom
    )
}

const fn compound_assignment(kind: T) -> Option<BinaryOperator> {
    Some(match kind {
        T::PlusAssign => BinaryOperator::Add,
        T::MinusAssign => BinaryOperator::Subtract,
        T::StarAssign => BinaryOperator::Multiply,
        T::SlashAssign => BinaryOperator::Divide,
        T::PercentAssign => BinaryOperator::Modulo,
        T::PowerAssign => BinaryOperator::Power,
        T::DotAssign => BinaryOperator::Concat,
        T::ShiftLeftAssign => BinaryOperator::ShiftLeft,
        T::ShiftRightAssign => BinaryOperator::ShiftRight,
        T::AmpersandAssign => BinaryOperator::BitAnd,
        T::BarAssign => BinaryOperator::BitOr,
        T::CaretAssign => BinaryOperator::BitXor,
        _ => return None,
    })
}

#[inline]
pub(super) fn starts_expression(kind: T) -> bool {
    by_table!(can_start_expression(kind) -> bool)
}

#[rustfmt::skip]
const fn can_start_expression(kind: T) -> bool {
    use T::*;
    const fn is_among(kind: T, first: T, last: T) -> bool {
        first as u16 <= kind as u16 && kind as u16 <= last as u16
    }
    is_among(kind, Integer, Variable)
        || is_among(kind, MagicLine, Attribute)
        || is_among(kind, Increment, UnsetCast)
        || is_among(kind, Include, RequireOnce)
        || matches!(
            kind,
            QuotedString | DoubleQuote | Backtick | HeredocStart | Dollar | OpenParen | OpenBracket | Plus | Minus
                | Bang | Tilde | At | Print | Yield | YieldFrom | New | Clone | Exit | Match | Function | Fn | Throw
                | Static | Readonly | Isset | Empty | List | Array
        )
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Result<Expr<'a>> {
        self.boxed_expression().copied()
    }

    pub(super) fn boxed_expression(&mut self) -> Result<&'a Expr<'a>> {
        self.operand(Precedence::Lowest)
    }

    pub(super) fn optional_expression(&mut self) -> Result<Option<&'a Expr<'a>>> {
        starts_expression(self.token.kind).then(|| self.boxed_expression()).transpose()
    }

    pub(super) fn parenthesized_expression(&mut self) -> Result<Expr<'a>> {
        self.expect(T::OpenParen)?;
        let expression = self.expression()?;
        self.expect_closing(T::CloseParen)?;
        Ok(expression)
    }

    /// An expression whose value is unused, which `(void)` may precede.
    pub(super) fn unused_expression(&mut self) -> Result<Expr<'a>> {
        if self.at(T::VoidCast) { self.prefix(Precedence::Lowest, ExprKind::Discard) } else { self.expression() }
    }

    /// An expression made of the operators that bind more tightly than `floor`.
    pub(super) fn operand(&mut self, floor: Precedence) -> Result<&'a Expr<'a>> {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            while let Some((precedence, operator)) = infix(parser.token.kind).filter(|found| found.0 > floor) {
                parser.deepen()?;
                left = parser.infix_operation(left, precedence, operator)?;
            }
            Ok(left)
        })
    }

    #[inline(never)]
    fn infix_operation(&mut self, left: &'a Expr<'a>, precedence: Precedence, operator: Infix) -> Result<&'a Expr<'a>> {
        let token = self.advance().kind;
        let kind = match operator {
            Infix::Binary(mut operator) => {
                let floor = if operator == BinaryOperator::Power { Precedence::Unary } else { precedence };
                let mut rest = self.list_with_room(1);
                loop {
                    rest.push((operator, *self.operand(floor)?));
                    match infix(self.token.kind) {
                        Some((next, Infix::Binary(next_operator))) if next == precedence => operator = next_operator,
                        _ => break,
                    }
                    self.advance();
                }
                ExprKind::Binary { first: left, rest: rest.into_bump_slice() }
            }
            Infix::And | Infix::Or => {
                let mut operands = self.list_with_room(2);
                operands.extend([*left, *self.operand(precedence)?]);
                while self.eat(token) {
                    operands.push(*self.operand(precedence)?);
                }
                let operands = operands.into_bump_slice();
                if matches!(operator, Infix::And) { ExprKind::And(operands) } else { ExprKind::Or(operands) }
            }
            Infix::Compare(comparison) => {
                let right = self.operand(precedence)?;
                if infix(self.token.kind).is_some_and(|(next, _)| next == precedence) {
                    return Err(self.unexpected(&[]));
                }
                ExprKind::Compare(comparison, left, right)
            }
            Infix::Coalesce => ExprKind::Coalesce(left, self.operand(Precedence::Conditional)?),
            Infix::Conditional => {
                let then = self.optional_expression()?;
                self.expect_closing(T::Colon)?;
                ExprKind::Conditional { condition: left, then, otherwise: self.operand(precedence)? }
            }
            Infix::Pipe => ExprKind::Pipe { value: left, callable: self.operand(precedence)? },
            Infix::Instanceof => ExprKind::Instanceof { value: left, class: self.class_reference()? },
        };
        Ok(self.node(kind, left.line))
    }

    /// Consumes a prefix operator and its operand.
    pub(super) fn prefix(
        &mut self,
        precedence: Precedence,
        build: impl FnOnce(&'a Expr<'a>) -> ExprKind<'a>,
    ) -> Result<Expr<'a>> {
        self.advance();
        let operand = self.operand(precedence)?;
        Ok(Expr::new(build(operand), operand.line))
    }

    fn unary_operation(&mut self, precedence: Precedence, operator: UnaryOperator) -> Result<Expr<'a>> {
        self.prefix(precedence, |operand| ExprKind::Unary(operator, operand))
    }

    fn include(&mut self, kind: IncludeKind) -> Result<Expr<'a>> {
        self.prefix(Precedence::Lowest, |path| ExprKind::Include(kind, path))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn unary(&mut self) -> Result<&'a Expr<'a>> {
        if !by_table!(is_prefix(self.token.kind) -> bool) {
            return self.assignment_or_primary();
        }
        self.prefix_operation()
    }

    #[inline(never)]
    fn prefix_operation(&mut self) -> Result<&'a Expr<'a>> {
        let operation = match self.token.kind {
            T::Bang => self.unary_operation(Precedence::Not, UnaryOperator::Not),
            T::Minus => self.unary_operation(Precedence::Unary, UnaryOperator::Minus),
            T::Plus => self.unary_operation(Precedence::Unary, UnaryOperator::Plus),
            T::Tilde => self.unary_operation(Precedence::Unary, UnaryOperator::BitNot),
            T::At => self.prefix(Precedence::Unary, ExprKind::Silence),
            T::IntCast => self.cast(CastType::Int),
            T::FloatCast => self.cast(CastType::Float),
            T::StringCast => self.cast(CastType::String),
            T::BoolCast => self.cast(CastType::Bool),
            T::ArrayCast => self.cast(CastType::Array),
            T::ObjectCast => self.cast(CastType::Object),
            T::UnsetCast => self.cast(CastType::Unset),
            T::Increment => self.pre_step(Step::PreIncrement),
            T::Decrement => self.pre_step(Step::PreDecrement),
            T::Print => self.prefix(Precedence::Assignment, ExprKind::Print),
            T::Throw => self.prefix(Precedence::Lowest, ExprKind::Throw),
            T::Include => self.include(IncludeKind::Include),
            T::IncludeOnce => self.include(IncludeKind::IncludeOnce),
            T::Require => self.include(IncludeKind::Require),
            T::RequireOnce => self.include(IncludeKind::RequireOnce),
            T::Yield => self.yield_expression(),
            T::YieldFrom => {
                self.saw_yield = true;
                self.prefix(Precedence::Assignment, ExprKind::YieldFrom)
            }
            _ => Err(self.unexpected(&[])),
        };
        Ok(self.boxed(operation?))
    }

    fn pre_step(&mut self, step: Step) -> Result<Expr<'a>> {
        self.advance();
        let target = self.variable()?;
        Ok(Expr::new(ExprKind::Step(step, self.boxed(target)), target.line))
    }

    #[inline(never)]
    fn cast(&mut self, cast: CastType) -> Result<Expr<'a>> {
        let text = self.text(self.token);
        let word = text[1..text.len() - 1].trim_ascii();
        let canonical = cast.spelling();
        if self.at_removed_cast() {
            return Err(self.unexpected(&[]));
        }
        if !word.eq_ignore_ascii_case(&canonical.as_bytes()[1..canonical.len() - 1]) {
            let word = bstr::BString::new(word.to_ascii_lowercase());
            let message = format!("Non-canonical cast ({word}) is deprecated, use the {canonical} cast instead");
            self.warnings.push(Warning { severity: Severity::Deprecated, message, line: self.token.line });
        }
        self.prefix(Precedence::Unary, |operand| ExprKind::Cast(cast, operand))
    }

    #[inline(never)]
    fn yield_expression(&mut self) -> Result<Expr<'a>> {
        self.advance();
        self.saw_yield = true;
        if !starts_expression(self.token.kind) {
            return Ok(Expr::new(ExprKind::Yield { key: None, value: None }, self.token.line));
        }
        let first = self.operand(Precedence::Assignment)?;
        let (key, value) =
            if self.eat(T::DoubleArrow) { (Some(first), self.operand(Precedence::Assignment)?) } else { (None, first) };
        Ok(Expr::new(ExprKind::Yield { key, value: Some(value) }, value.line))
    }

    /// An assignment takes the variable on its left whatever operator precedes that: `!$a = f()` is `!($a = f())`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn assignment_or_primary(&mut self) -> Result<&'a Expr<'a>> {
        let (expression, form) = self.postfix_expression()?;
        if form.is_variable() {
            return self.operation_on_variable(expression);
        }
        if form.is_pattern(expression) {
            if self.eat(T::Assign) {
                let value = self.operand(Precedence::Assignment)?;
                return Ok(self.node(ExprKind::Assign { target: expression, value }, expression.line));
            }
            if !form.can_index() {
                return Err(self.unexpected(&[T::Assign]));
            }
        }
        Ok(expression)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn operation_on_variable(&mut self, target: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let operator = self.token.kind;
        let compound = by_table!(compound_assignment(operator) -> Option<BinaryOperator>);
        if compound.is_none() && !matches!(operator, T::Assign | T::CoalesceAssign | T::Increment | T::Decrement) {
            return Ok(target);
        }
        self.advance();
        let kind = match operator {
            T::Increment => ExprKind::Step(Step::PostIncrement, target),
            T::Decrement => ExprKind::Step(Step::PostDecrement, target),
            T::Assign if self.eat_ampersand() => {
                let source = self.variable()?;
                ExprKind::AssignReference { target, source: self.boxed(source) }
            }
            _ => {
                let value = self.operand(Precedence::Assignment)?;
                match compound {
                    Some(operator) => ExprKind::AssignOperation { operator, target, value },
                    None if operator == T::Assign => ExprKind::Assign { target, value },
                    None => ExprKind::AssignCoalesce { target, value },
                }
            }
        };
        Ok(self.node(kind, target.line))
    }
}
