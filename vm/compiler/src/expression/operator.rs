//! Arithmetic, concatenation and casts, folded where their operands are literals.

use phpr_bytecode::{Op, Operand, Outcome, Test};
use phpr_syntax::ast::{BinaryOperator, CastType, Expr, ExprKind, UnaryOperator};
use phpr_value::{BinaryOp, Cast, Value};

use super::plain_variable;
use crate::body::{Dest, Mark};
use crate::{Compiler, Result, fold};

/// `None` for `xor`, which is a comparison of two truths.
pub(super) fn binary_op(operator: BinaryOperator) -> Option<BinaryOp> {
    Some(match operator {
        BinaryOperator::Add => BinaryOp::Add,
        BinaryOperator::Subtract => BinaryOp::Sub,
        BinaryOperator::Multiply => BinaryOp::Mul,
        BinaryOperator::Divide => BinaryOp::Div,
        BinaryOperator::Modulo => BinaryOp::Mod,
        BinaryOperator::Power => BinaryOp::Pow,
        BinaryOperator::Concat => BinaryOp::Concat,
        BinaryOperator::ShiftLeft => BinaryOp::ShiftLeft,
        BinaryOperator::ShiftRight => BinaryOp::ShiftRight,
        BinaryOperator::BitAnd => BinaryOp::BitAnd,
        BinaryOperator::BitOr => BinaryOp::BitOr,
        BinaryOperator::BitXor => BinaryOp::BitXor,
        BinaryOperator::LogicalXor => return None,
    })
}

/// PHP puts the greater operand of a commutative operator first, which shows in the order of warnings and in messages.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Literal,
    Expression,
    Call,
    Variable,
}

impl<'a> Compiler<'a> {
    pub(super) fn constants_of(&self, left: Operand, right: Operand) -> Option<(&Value, &Value)> {
        self.constant_of(left).zip(self.constant_of(right))
    }

    fn binary(&mut self, mark: Mark, dest: Dest, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        if let Some(value) = self.constants_of(left, right).and_then(|(left, right)| fold::binary(op, left, right)) {
            return self.literal(value);
        }
        let operands = match op {
            BinaryOp::Concat => [left, right].map(|operand| self.concatenated(operand)),
            BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor
                if self.origin(left) < self.origin(right) =>
            {
                [right, left]
            }
            _ => [left, right],
        };
        self.produce(mark, dest, Op::Binary(op), operands)
    }

    /// A literal array is converted ahead of the operator, so its warning comes before the other operand's conversion.
    fn concatenated(&mut self, operand: Operand) -> Operand {
        match self.constant_of(operand).and_then(Value::as_array) {
            Some(_) => self.produce(self.mark(), Dest::Operand, Op::Cast(Cast::String), [operand]),
            None => self.stringified(operand),
        }
    }

    fn origin(&self, operand: Operand) -> Origin {
        let writer = || {
            self.body
                .decl
                .code
                .instrs
                .iter()
                .rfind(|instr| instr.dst == operand || instr.writes_b() && instr.b == operand)
        };
        match operand {
            Operand::Const(_) => Origin::Literal,
            Operand::Var(_) => Origin::Variable,
            Operand::Tmp(_) if writer().is_some_and(|instr| instr.ends_call() || instr.op == Op::New) => Origin::Call,
            _ => Origin::Expression,
        }
    }

    /// Converts a literal that will be used as a string now, if that is safe.
    pub(super) fn stringified(&mut self, operand: Operand) -> Operand {
        let unconverted = self.constant_of(operand).filter(|value| value.as_str().is_none());
        unconverted.and_then(|value| fold::cast(Cast::String, value)).map_or(operand, |text| self.literal(text))
    }

    pub(super) fn binary_chain(
        &mut self,
        first: &Expr<'a>,
        rest: &[(BinaryOperator, Expr<'a>)],
        dest: Dest,
    ) -> Result<Operand> {
        let mark = self.mark();
        let mut left = self.value(first)?;
        for (index, (operator, right)) in rest.iter().enumerate() {
            let dest = if index + 1 == rest.len() { dest } else { Dest::Operand };
            let right = self.value(right)?;
            left = match binary_op(*operator) {
                Some(op) => self.binary(mark, dest, op, left, right),
                None => self.exclusive_or(mark, dest, left, right),
            };
        }
        Ok(left)
    }

    fn exclusive_or(&mut self, mark: Mark, dest: Dest, left: Operand, right: Operand) -> Operand {
        if let Some((left, right)) =
            self.constants_of(left, right).and_then(|(a, b)| fold::truth(a).zip(fold::truth(b)))
        {
            return self.literal(Value::bool(left != right));
        }
        let truth = Op::Test(Test::Truthy, Outcome::Value);
        let truths = [left, right].map(|operand| self.produce(self.mark(), Dest::Operand, truth, [operand]));
        self.produce(mark, dest, Op::Test(Test::Identical, Outcome::Negated), truths)
    }

    pub(super) fn spaceship(&mut self, left: &Expr<'a>, right: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(match self.constants_of(left, right).and_then(|(left, right)| fold::spaceship(left, right)) {
            Some(order) => self.literal(order),
            None => self.produce(mark, dest, Op::Spaceship, [left, right]),
        })
    }

    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let operand = self.value(operand)?;
        if operator != UnaryOperator::BitNot {
            let factor = self.literal(Value::int(if operator == UnaryOperator::Minus { -1 } else { 1 }));
            return Ok(self.binary(mark, dest, BinaryOp::Mul, operand, factor));
        }
        Ok(match self.constant_of(operand).and_then(fold::bit_not) {
            Some(value) => self.literal(value),
            None => self.produce(mark, dest, Op::BitNot, [operand]),
        })
    }

    pub(super) fn cast(&mut self, cast: CastType, operand: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let operand = self.value(operand)?;
        let cast = match cast {
            CastType::Int => Cast::Int,
            CastType::Float => Cast::Float,
            CastType::String => Cast::String,
            CastType::Array => Cast::Array,
            CastType::Object => Cast::Object,
            CastType::Bool => unreachable!("a cast to bool is a test"),
            CastType::Unset => fail!(self, "The (unset) cast is no longer supported"),
        };
        Ok(self.convert(mark, dest, cast, operand))
    }

    fn convert(&mut self, mark: Mark, dest: Dest, cast: Cast, operand: Operand) -> Operand {
        match self.constant_of(operand).and_then(|value| fold::cast(cast, value)) {
            Some(value) => self.literal(value),
            None => self.produce(mark, dest, Op::Cast(cast), [operand]),
        }
    }

    pub(super) fn interpolation(&mut self, parts: &[Expr<'a>], dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let is_pair = parts.len() == 2;
        let mut parts =
            parts.iter().filter(|part| !matches!(part.kind, ExprKind::String(text) if text.is_empty())).peekable();
        let mut text = self.optional_value(parts.next())?;
        match parts.peek() {
            None => return Ok(self.convert(mark, dest, Cast::String, text)),
            Some(second)
                if is_pair || matches!(second.kind, ExprKind::String(_)) || plain_variable(second).is_some() => {}
            // From three parts up, each becomes a string before the next one runs.
            Some(_) => text = self.convert(mark, Dest::Operand, Cast::String, text),
        }
        while let Some(part) = parts.next() {
            let part = self.value(part)?;
            let dest = if parts.peek().is_none() { dest } else { Dest::Operand };
            text = self.binary(mark, dest, BinaryOp::Concat, text, part);
        }
        Ok(text)
    }

    pub(super) fn dollar_braces(&mut self, variable: &Expr<'a>) -> Result<Operand> {
        self.deprecate(match variable.kind {
            ExprKind::VariableVariable(_) => {
                "Using ${expr} (variable variables) in strings is deprecated, use {${expr}} instead"
            }
            _ => "Using ${var} in strings is deprecated, use {$var} instead",
        });
        self.value(variable)
    }
}
