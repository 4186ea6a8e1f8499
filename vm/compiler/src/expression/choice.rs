//! `?:`, `??` and `match`, and the dispatch that `match` shares with `switch`.

use alloc::vec::Vec;

use phpr_bytecode::{Access, JumpTable, Op, Operand, Test};
use phpr_syntax::ast::{Comparison, Expr, ExprKind, MatchArm};
use phpr_value::{Array, Tag, TagSet, Value};

use super::condition::{Question, is_boolean};
use crate::body::{Dest, Label, peek};
use crate::{Compiler, Result};

/// With fewer cases, comparing each is as quick as a table.
const FEWEST_IN_TABLE: usize = 3;

impl<'a> Compiler<'a> {
    fn check_conditional_nesting(&self, condition: &Expr, is_short: bool) -> Result<()> {
        let ExprKind::Conditional { then, .. } = condition.kind else { return Ok(()) };
        let (written, left, right) = match (then.is_none(), is_short) {
            _ if condition.parenthesized => return Ok(()),
            (true, true) => return Ok(()),
            (false, false) => ("a ? b : c ? d : e", "(a ? b : c) ? d : e", "a ? b : (c ? d : e)"),
            (false, true) => ("a ? b : c ?: d", "(a ? b : c) ?: d", "a ? b : (c ?: d)"),
            (true, false) => ("a ?: b ? c : d", "(a ?: b) ? c : d", "a ?: (b ? c : d)"),
        };
        fail!(self, "Unparenthesized `{written}` is not supported. Use either `{left}` or `{right}`")
    }

    pub(super) fn conditional(
        &mut self,
        condition: &Expr<'a>,
        then: Option<&Expr<'a>>,
        otherwise: &Expr<'a>,
        dest: Dest,
    ) -> Result<Operand> {
        self.check_conditional_nesting(condition, then.is_none())?;
        let Some(then) = then else { return self.short_conditional(condition, otherwise, dest) };
        let (mark, is_false, end) = (self.mark(), self.label(), self.label());
        if self.body.has(phpr_bytecode::FunctionFlags::INITIALIZER) {
            // A constant expression that folds needs no code at all.
            let condition = self.value(condition)?;
            match self.truth(condition) {
                Question::Known(answer) => return self.expression(if answer { then } else { otherwise }, dest),
                question => self.jump_on(question, false, is_false),
            }
            self.release(mark);
        } else {
            self.branch(condition, false, is_false)?;
        }
        let dest = if dest == Dest::Nowhere { Dest::Operand } else { dest };
        self.value_to(then, dest)?;
        self.jump(end);
        self.bind(is_false);
        self.release(mark);
        let result = self.value_to(otherwise, dest)?;
        self.bind(end);
        Ok(result)
    }

    fn short_conditional(&mut self, first: &Expr<'a>, otherwise: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let first = self.value(first)?;
        match self.truth(first) {
            Question::Known(true) => return Ok(first),
            Question::Known(false) => return self.expression(otherwise, dest),
            Question::Open { .. } => {}
        }
        let (first, end) = (self.deliver(mark, Dest::Operand, first), self.label());
        self.jump_on(self.truth(peek(first)), true, end);
        self.deliver(mark, Dest::Nowhere, first);
        let result = self.push(otherwise)?;
        self.bind(end);
        Ok(result)
    }

    pub(super) fn coalesce(&mut self, first: &Expr<'a>, otherwise: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let first = self.read(first, Access::Quiet, Dest::Operand)?;
        if let Some(value) = self.constant_of(first) {
            return if value.is_null() { self.expression(otherwise, dest) } else { Ok(first) };
        }
        let end = self.label();
        let result = if let Operand::Tmp(_) = first {
            self.jump_on(Question::has_type(peek(first), TagSet::NULL), false, end);
            self.release(mark);
            self.push(otherwise)?
        } else {
            let is_missing = self.label();
            self.jump_on(Question::new(Test::Isset, first, Operand::Unused), false, is_missing);
            self.deliver(mark, dest, first);
            self.jump(end);
            self.bind(is_missing);
            self.release(mark);
            self.value_to(otherwise, dest)?
        };
        self.bind(end);
        Ok(result)
    }

    pub(super) fn match_expression(
        &mut self,
        subject: &Expr<'a>,
        arms: &[MatchArm<'a>],
        dest: Dest,
    ) -> Result<Operand> {
        let mark = self.mark();
        let subject = self.value(subject)?;
        let labels: Vec<Label> = arms.iter().map(|_| self.label()).collect();
        let mut defaults = arms.iter().zip(&labels).filter(|(arm, _)| arm.conditions.is_empty());
        let default = defaults.next().map(|(_, &label)| label);
        if let Some((second, _)) = defaults.next() {
            self.line = second.result.line;
            fail!(self, "Match expressions may only contain one default arm");
        }
        let cases =
            arms.iter().zip(&labels).flat_map(|(arm, &label)| arm.conditions.iter().map(move |case| (case, label)));
        let (unmatched, end) = (default.unwrap_or_else(|| self.label()), self.label());
        self.dispatch(Comparison::Identical, subject, &cases.collect::<Vec<_>>(), unmatched)?;
        let mut result = Operand::Unused;
        if default.is_none() {
            self.bind(unmatched);
            self.perform(Op::MatchError, [subject]);
            let null = self.literal(Value::NULL);
            result = self.deliver(mark, dest, null);
        }
        for (arm, label) in arms.iter().zip(labels) {
            self.jump(end);
            self.bind(label);
            self.free_temporary(subject);
            self.release(mark);
            result = self.value_to(&arm.result, dest)?;
        }
        self.bind(end);
        Ok(result)
    }

    /// Jumps to the label of the first case that `subject` matches, leaving it unconsumed.
    pub(crate) fn dispatch(
        &mut self,
        comparison: Comparison,
        subject: Operand,
        cases: &[(&Expr<'a>, Label)],
        default: Label,
    ) -> Result<()> {
        let subject = peek(subject);
        let covers_all = self.jump_table(comparison, subject, cases, default);
        let subject_is_true = self.constant_of(subject).is_some_and(|value| value.tag() == Tag::True);
        for &(case, label) in cases.iter().filter(|_| !covers_all) {
            if subject_is_true && (comparison == Comparison::Equal || is_boolean(case)) {
                self.branch(case, true, label)?;
                continue;
            }
            let mark = self.mark();
            let line = self.line;
            let case = self.value(case)?;
            if comparison == Comparison::Identical && self.constant_of(case).is_some() {
                self.line = line;
            }
            self.jump_on(self.comparison(comparison, subject, case), true, label);
            self.release(mark);
        }
        self.jump(default);
        Ok(())
    }

    /// Emits a table if the cases allow one. Says whether it decides for every subject.
    fn jump_table(
        &mut self,
        comparison: Comparison,
        subject: Operand,
        cases: &[(&Expr<'a>, Label)],
        default: Label,
    ) -> bool {
        if cases.len() < FEWEST_IN_TABLE || self.constant_of(subject).is_some() || !self.is_reachable() {
            return false;
        }
        let is_strict = comparison == Comparison::Identical;
        let (mut table, mut tags) = (Array::new(), TagSet::EMPTY);
        for (index, (case, _)) in cases.iter().enumerate() {
            let Some(value) = self.simple_constant(case) else { return false };
            let slot = match (value.as_int(), value.as_str()) {
                (Some(number), _) => table.entry(number),
                (_, Some(text)) if is_strict || phpr_value::ops::parse_number(text).is_none() => table.entry(text),
                _ => return false,
            };
            if slot.as_int().is_none() {
                *slot = Value::int(index as i64);
            }
            tags = tags.or(TagSet::of(value.tag()));
        }
        if !is_strict && tags.single().is_none() {
            return false;
        }
        cases.iter().map(|&(_, label)| label).chain([default]).for_each(|label| self.use_label(label));
        let tables = &mut self.body.decl.code.jump_tables;
        tables.push(JumpTable {
            cases: table.to_permanent().expect("the table holds only integers"),
            targets: cases.iter().map(|(_, label)| label.0).collect(),
            default: default.0,
            subject: if is_strict { TagSet::ALL } else { tags },
        });
        let number = Operand::Number(tables.len() as u32 - 1);
        self.perform(Op::Switch, [subject, number]);
        is_strict
    }
}
