//! Assignments of every kind, and `++` and `--`.

use phpr_bytecode::{self as bytecode, Access, Op, Operand, ReferenceUse, Test, Update};
use phpr_syntax::ast::{BinaryOperator, Expr, ExprKind, Step};
use phpr_value::TagSet;

use super::condition::Question;
use super::operator::binary_op;
use super::place::{Link, Place, appends};
use super::{is_variable_named, plain_variable};
use crate::body::{Dest, Mark, peek};
use crate::{Compiler, Result};

impl<'a> Compiler<'a> {
    fn check_assignable(&self, target: &Expr) -> Result<()> {
        if is_variable_named(target, "this") {
            fail!(self, "Cannot re-assign $this");
        }
        self.check_writable(target)
    }

    /// Emits the fetches of `place` and the instruction that changes it.
    fn update(&mut self, mark: Mark, dest: Dest, place: &Place, update: Update, value: Operand) -> Operand {
        let access = if matches!(update, Update::Set | Update::Bind) { Access::Write } else { Access::ReadWrite };
        let dest = dest.without_variable();
        let (op, a, b) = match place.last_link() {
            Some(Link::Static { class, name }) => (Op::AssignStatic(update), class, name),
            Some(Link::Property(name)) => (Op::AssignProp(update), self.fetch_container(place, access), name),
            Some(Link::Element(key)) if !matches!(update, Update::Step(_)) => {
                (Op::AssignDim(update), self.fetch_container(place, access), key)
            }
            _ => {
                let target = self.fetch(self.mark(), Dest::Operand, place, access, Operand::Unused);
                // `$this++` only ever fails, so a copy serves.
                let target = if target == Operand::This { self.deliver(mark, Dest::Operand, target) } else { target };
                (Op::Assign(update), target, Operand::Unused)
            }
        };
        self.produce(mark, dest, op, [a, b, value])
    }

    /// The value for an assignment to `place`. In `$a[0] = $a`, it is read before the write separates `$a`.
    fn assigned_value(&mut self, place: &Place, value: &Expr<'a>) -> Result<Operand> {
        let mark = self.mark();
        let value = self.value(value)?;
        let is_own_container = matches!(value, Operand::Var(_))
            && value == place.root
            && matches!(place.last_link(), Some(Link::Element(_)));
        Ok(if is_own_container { self.deliver(mark, Dest::Operand, value) } else { value })
    }

    pub(super) fn assign(&mut self, target: &Expr<'a>, value: &Expr<'a>, dest: Dest) -> Result<Operand> {
        if let ExprKind::Array(..) = target.kind {
            return self.assign_to_pattern(target, value, dest);
        }
        if let (Some(name), Dest::Nowhere) = (plain_variable(target), dest) {
            // PHP numbers the target first, and `get_defined_vars` shows the order.
            let variable = self.variable(name);
            let mark = self.mark();
            let value = self.expression(value, Dest::Variable(variable))?;
            self.line = target.line;
            return Ok(self.deliver(mark, Dest::Variable(variable), value));
        }
        self.check_assignable(target)?;
        let mark = self.mark();
        let place = self.place(target, Access::Write)?;
        let value = self.assigned_value(&place, value)?;
        self.line = target.line;
        Ok(self.update(mark, dest, &place, Update::Set, value))
    }

    /// Assigns an operand that is already evaluated. With [`Update::Bind`], it is a reference.
    pub(crate) fn assign_operand(&mut self, target: &Expr<'a>, update: Update, value: Operand) -> Result<()> {
        let mark = self.mark();
        if let ExprKind::Array(..) = target.kind {
            self.destructure(target, value)?;
            self.free_temporary(value);
        } else if let (Some(name), Update::Set) = (plain_variable(target), update) {
            let variable = self.variable(name);
            self.deliver(mark, Dest::Variable(variable), value);
        } else {
            self.check_assignable(target)?;
            let place = self.place(target, Access::Write)?;
            self.update(mark, Dest::Nowhere, &place, update, value);
        }
        Ok(())
    }

    pub(super) fn assign_reference(&mut self, target: &Expr<'a>, source: &Expr<'a>, dest: Dest) -> Result<Operand> {
        self.check_assignable(target)?;
        if is_variable_named(source, "GLOBALS") {
            fail!(self, "Cannot acquire reference to $GLOBALS");
        }
        let mark = self.mark();
        let place = self.place(target, Access::Write)?;
        let reference = self.reference(source, ReferenceUse::Assign)?;
        Ok(self.update(mark, dest, &place, Update::Bind, reference))
    }

    pub(super) fn assign_operation(
        &mut self,
        operator: BinaryOperator,
        target: &Expr<'a>,
        value: &Expr<'a>,
        dest: Dest,
    ) -> Result<Operand> {
        self.check_writable(target)?;
        let op = binary_op(operator).expect("there is no `xor=`");
        let mark = self.mark();
        let place = self.place(target, Access::ReadWrite)?;
        let place_line = self.line;
        let value = self.assigned_value(&place, value)?;
        match (place.last_link(), place.root, dest) {
            (None, Operand::Var(variable), Dest::Nowhere) => {
                return Ok(self.produce(mark, Dest::Variable(variable), Op::Binary(op), [place.root, value]));
            }
            (None, ..) => {}
            (Some(_), ..) => self.line = place_line,
        }
        Ok(self.update(mark, dest, &place, Update::Binary(op), value))
    }

    pub(super) fn step(&mut self, step: Step, target: &Expr<'a>, dest: Dest) -> Result<Operand> {
        self.check_writable(target)?;
        let is_used = dest != Dest::Nowhere;
        let step = match step {
            Step::PostIncrement if is_used => bytecode::Step::PostIncrement,
            Step::PostDecrement if is_used => bytecode::Step::PostDecrement,
            Step::PreIncrement | Step::PostIncrement => bytecode::Step::PreIncrement,
            Step::PreDecrement | Step::PostDecrement => bytecode::Step::PreDecrement,
        };
        let mark = self.mark();
        let place = self.place(target, Access::ReadWrite)?;
        Ok(self.update(mark, dest, &place, Update::Step(step), Operand::Unused))
    }

    /// `??=` evaluates the operands of its target once, and fetches it twice.
    pub(super) fn assign_coalesce(&mut self, target: &Expr<'a>, value: &Expr<'a>, dest: Dest) -> Result<Operand> {
        self.check_assignable(target)?;
        if appends(target) {
            fail!(self, "Cannot use [] for reading");
        }
        let (mark, is_set, end) = (self.mark(), self.label(), self.label());
        if let Some(name) = plain_variable(target) {
            let variable = self.variable(name);
            self.jump_on(Question::new(Test::Isset, Operand::Var(variable), Operand::Unused), true, end);
            self.store(value, variable)?;
            self.bind(end);
            let result = if dest == Dest::Nowhere { Operand::Unused } else { Operand::Var(variable) };
            return Ok(self.deliver(mark, dest, result));
        }
        let place = self.place(target, Access::Write)?;
        let result_mark = self.mark();
        let current = self.fetch(result_mark, Dest::Operand, &place.peeked(), Access::Quiet, Operand::Unused);
        self.jump_on(Question::has_type(peek(current), TagSet::NULL), false, is_set);
        self.release(result_mark);
        let value = self.assigned_value(&place, value)?;
        let assigned = self.update(mark, dest, &place, Update::Set, value);
        self.deliver(mark, dest, assigned);
        self.jump(end);
        self.bind(is_set);
        self.abandon(&place);
        let result = self.deliver(mark, dest, current);
        self.bind(end);
        Ok(result)
    }
}
