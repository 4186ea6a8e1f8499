//! Expressions with a boolean answer, as values and as branches.

use phpr_bytecode::{Access, Op, Operand, Outcome, Test};
use phpr_syntax::ast::{CastType, Comparison, Expr, ExprKind, Step, UnaryOperator};
use phpr_value::{Tag, TagSet, Value};

use super::place::{Link, is_variable};
use super::{is_variable_named, plain_variable};
use crate::body::{Dest, Label, Mark};
use crate::{Compiler, Result, fold};

/// A test whose operands are ready, and whose instruction waits to learn what becomes of the answer.
#[derive(Clone, Copy)]
pub(crate) enum Question {
    Known(bool),
    Open { test: Test, a: Operand, b: Operand, negated: bool },
}

impl Question {
    pub(crate) fn new(test: Test, a: Operand, b: Operand) -> Self {
        Question::Open { test, a, b, negated: false }
    }

    pub(crate) fn has_type(operand: Operand, tags: TagSet) -> Self {
        Question::new(Test::Type, operand, Operand::Number(tags.0.into()))
    }

    fn negated(self) -> Self {
        match self {
            Question::Known(answer) => Question::Known(!answer),
            Question::Open { test, a, b, negated } => Question::Open { test, a, b, negated: !negated },
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Isset,
    Empty,
}

/// Whether the value of `expr` is always `true` or `false`.
pub(super) fn is_boolean(expr: &Expr) -> bool {
    use ExprKind::*;
    match expr.kind {
        Compare(comparison, ..) => comparison != Comparison::Spaceship,
        And(_) | Or(_) | Instanceof { .. } | Isset(_) | Empty(_) => true,
        Unary(UnaryOperator::Not, _) | Cast(CastType::Bool, _) => true,
        _ => false,
    }
}

/// Whether evaluating `expr` cannot change a variable.
fn is_inert(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Int(_) | Float(_) | String(_) | Constant(_) | Variable(_))
}

impl<'a> Compiler<'a> {
    /// Jumps to `target` if the truth of `expr` is `when`.
    pub(crate) fn branch(&mut self, expr: &Expr<'a>, when: bool, target: Label) -> Result<()> {
        self.line = expr.line;
        match expr.kind {
            ExprKind::Unary(UnaryOperator::Not, operand) => self.branch(operand, !when, target),
            ExprKind::And(operands) => self.branch_on_run(operands, false, when, target, Self::branch),
            ExprKind::Or(operands) => self.branch_on_run(operands, true, when, target, Self::branch),
            ExprKind::Isset(variables) => {
                self.branch_on_run(variables, false, when, target, |compiler, variable, when, target| {
                    let mark = compiler.mark();
                    let question = compiler.presence(Presence::Isset, variable)?;
                    compiler.jump_on(question, when, target);
                    compiler.release(mark);
                    Ok(())
                })
            }
            _ => {
                let mark = self.mark();
                let question = self.question(expr)?;
                self.jump_on(question, when, target);
                self.release(mark);
                Ok(())
            }
        }
    }

    /// Branches on operands of which the first whose truth is `decisive` decides.
    fn branch_on_run(
        &mut self,
        operands: &[Expr<'a>],
        decisive: bool,
        when: bool,
        target: Label,
        branch: fn(&mut Self, &Expr<'a>, bool, Label) -> Result<()>,
    ) -> Result<()> {
        let skip = self.label();
        for (index, operand) in operands.iter().enumerate() {
            if index + 1 == operands.len() || when == decisive {
                branch(self, operand, when, target)?;
            } else {
                branch(self, operand, decisive, skip)?;
            }
        }
        self.bind(skip);
        Ok(())
    }

    pub(crate) fn jump_on(&mut self, question: Question, when: bool, target: Label) {
        match question {
            Question::Known(answer) if answer == when => self.jump(target),
            Question::Known(_) => {}
            Question::Open { test, a, b, negated } => {
                let outcome = if when != negated { Outcome::JumpIfTrue } else { Outcome::JumpIfFalse };
                self.jump_with(Op::Test(test, outcome), a, b, target);
            }
        }
    }

    pub(super) fn answer(&mut self, mark: Mark, dest: Dest, question: Question) -> Operand {
        match question {
            Question::Known(answer) => self.literal(Value::bool(answer)),
            Question::Open { test, a, b, negated } => self.produce(
                mark,
                dest,
                Op::Test(test, if negated { Outcome::Negated } else { Outcome::Value }),
                [a, b],
            ),
        }
    }

    pub(super) fn boolean(&mut self, expr: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let question = self.question(expr)?;
        Ok(self.answer(mark, dest, question))
    }

    /// The value of `&&`, `||`, or `isset` with several variables.
    pub(super) fn short_circuit_value(&mut self, expr: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let (mark, decided) = (self.mark(), self.label());
        let (ExprKind::And(operands) | ExprKind::Or(operands) | ExprKind::Isset(operands)) = expr.kind else {
            unreachable!("the caller matched these")
        };
        let decisive = matches!(expr.kind, ExprKind::Or(_));
        let mut last = Question::Known(!decisive);
        for operand in operands {
            match last {
                Question::Known(answer) if answer == decisive => break,
                _ => self.jump_on(last, decisive, decided),
            }
            self.release(mark);
            last = match expr.kind {
                ExprKind::Isset(_) => self.presence(Presence::Isset, operand)?,
                _ => self.question(operand)?,
            };
        }
        let result = self.answer(mark, dest, last);
        Ok(self.join_with_literal(mark, dest, result, decided, Value::bool(decisive)))
    }

    /// Merges `result` with the path that reaches `exit`, on which the value is `literal`.
    pub(super) fn join_with_literal(
        &mut self,
        mark: Mark,
        dest: Dest,
        result: Operand,
        exit: Label,
        literal: Value,
    ) -> Operand {
        if !self.is_used(exit) {
            return result;
        }
        let end = self.label();
        self.deliver(mark, dest, result);
        if dest != Dest::Nowhere {
            self.jump(end);
        }
        self.bind(exit);
        let literal = self.literal(literal);
        let result = self.deliver(mark, dest, literal);
        self.bind(end);
        result
    }

    /// As `value`, when nothing runs before the operand is used. An assignment can then stand for its variable.
    fn value_used_at_once(&mut self, expr: &Expr<'a>) -> Result<Operand> {
        match expr.kind {
            ExprKind::Assign { target, .. } | ExprKind::Step(Step::PreIncrement | Step::PreDecrement, target)
                if let Some(name) = plain_variable(target) =>
            {
                self.discard(expr)?;
                Ok(Operand::Var(self.variable(name)))
            }
            _ => self.value(expr),
        }
    }

    /// Asks for the truth of `expr`.
    fn question(&mut self, expr: &Expr<'a>) -> Result<Question> {
        self.line = expr.line;
        match expr.kind {
            ExprKind::Unary(UnaryOperator::Not, operand) => Ok(self.question(operand)?.negated()),
            ExprKind::Cast(CastType::Bool, operand) => self.question(operand),
            ExprKind::Compare(comparison, left, right) if comparison != Comparison::Spaceship => {
                let left = if is_inert(right) { self.value_used_at_once(left)? } else { self.value(left)? };
                let right = self.value_used_at_once(right)?;
                Ok(self.comparison(comparison, left, right))
            }
            ExprKind::Instanceof { value, class } => {
                let value = self.value(value)?;
                if self.constant_of(value).is_some() {
                    return Ok(Question::Known(false));
                }
                Ok(Question::new(Test::InstanceOf, value, self.class_operand(class)?))
            }
            ExprKind::Isset([variable]) => self.presence(Presence::Isset, variable),
            ExprKind::Empty(operand) if is_variable(operand) => self.presence(Presence::Empty, operand),
            ExprKind::Empty(operand) => Ok(self.question(operand)?.negated()),
            ExprKind::Call { callee, arguments }
                if let Some(question) = self.builtin_question(callee, arguments)? =>
            {
                Ok(question)
            }
            _ => {
                let operand = self.value_used_at_once(expr)?;
                Ok(self.truth(operand))
            }
        }
    }

    pub(super) fn truth(&self, operand: Operand) -> Question {
        let known = self.constant_of(operand).and_then(fold::truth);
        known.map_or(Question::new(Test::Truthy, operand, Operand::Unused), Question::Known)
    }

    pub(crate) fn comparison(&self, comparison: Comparison, left: Operand, right: Operand) -> Question {
        let (test, a, b) = match comparison {
            Comparison::NotEqual => return self.comparison(Comparison::Equal, left, right).negated(),
            Comparison::NotIdentical => return self.comparison(Comparison::Identical, left, right).negated(),
            Comparison::Equal => (Test::Equal, left, right),
            Comparison::Identical => (Test::Identical, left, right),
            Comparison::Less => (Test::Less, left, right),
            Comparison::LessOrEqual => (Test::LessOrEqual, left, right),
            Comparison::Greater => (Test::Less, right, left),
            Comparison::GreaterOrEqual => (Test::LessOrEqual, right, left),
            Comparison::Spaceship => unreachable!("`<=>` has no boolean answer"),
        };
        if let Some(answer) = self.constants_of(a, b).and_then(|(a, b)| fold::compare(test, a, b)) {
            return Question::Known(answer);
        }
        if matches!(test, Test::Less | Test::LessOrEqual) {
            return Question::new(test, a, b);
        }
        // Equality is symmetric, and later stages look for a literal on the right.
        let (a, b) = if self.constant_of(a).is_some() { (b, a) } else { (a, b) };
        match (test, self.constant_of(b).map(Value::tag)) {
            (Test::Identical, Some(tag @ (Tag::Null | Tag::False | Tag::True))) => {
                Question::has_type(a, TagSet::of(tag))
            }
            _ => Question::new(test, a, b),
        }
    }

    fn presence(&mut self, presence: Presence, variable: &Expr<'a>) -> Result<Question> {
        if !is_variable(variable) {
            fail!(
                self,
                "Cannot use isset() on the result of an expression (you can use \"null !== expression\" instead)"
            );
        }
        let is_isset = presence == Presence::Isset;
        if is_variable_named(variable, "GLOBALS") {
            return Ok(Question::Known(is_isset));
        }
        let mark = self.mark();
        let outer_exit = self.body.null_exit.take();
        let place = self.place(variable, Access::Quiet)?;
        let question = match place.last_link() {
            Some(Link::Element(key)) => {
                let test = if is_isset { Test::IssetDim } else { Test::EmptyDim };
                Question::new(test, self.fetch_container(&place, Access::Quiet), key)
            }
            Some(Link::Property(name)) => {
                let test = if is_isset { Test::IssetProp } else { Test::EmptyProp };
                Question::new(test, self.fetch_container(&place, Access::Quiet), name)
            }
            _ => {
                let value = self.fetch(mark, Dest::Operand, &place, Access::Quiet, Operand::Unused);
                Question::new(if is_isset { Test::Isset } else { Test::Empty }, value, Operand::Unused)
            }
        };
        let Some(exit) = core::mem::replace(&mut self.body.null_exit, outer_exit) else { return Ok(question) };
        let answer = self.answer(mark, Dest::Operand, question);
        let answer = self.join_with_literal(mark, Dest::Operand, answer, exit, Value::bool(!is_isset));
        Ok(self.truth(answer))
    }
}
