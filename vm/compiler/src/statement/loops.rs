//! Loops and `switch`: the statements that `break` leaves.

use alloc::vec::Vec;

use phpr_bytecode::{Access, Op, Operand, Passing, Update};
use phpr_syntax::ast::{Block, Case, Comparison, Expr, ExprKind, For, Foreach};

use super::exit::{Breakable, Construct, Enclosing, Held};
use crate::body::{Dest, Label, peek};
use crate::expression::{is_short_circuited, is_variable, is_variable_named, pattern_has_references, plain_variable};
use crate::{Compiler, Result};

impl<'a> Compiler<'a> {
    fn loop_body(&mut self, body: Block<'a>, end: Label, next: Label, held: Held) -> Result<()> {
        let construct = Construct::Breakable(Breakable { end, next: Some(next) });
        self.within(Enclosing::new(construct, held, [body]), |compiler| compiler.block(body)).map(drop)
    }

    pub(super) fn while_loop(&mut self, condition: &Expr<'a>, body: Block<'a>) -> Result<()> {
        let (top, end) = (self.bound_label(), self.label());
        self.branch(condition, false, end)?;
        self.loop_body(body, end, top, Held::Nothing)?;
        self.line = condition.line;
        self.jump(top);
        self.bind(end);
        Ok(())
    }

    pub(super) fn do_while_loop(&mut self, body: Block<'a>, condition: &Expr<'a>) -> Result<()> {
        let (top, next, end) = (self.bound_label(), self.label(), self.label());
        self.loop_body(body, end, next, Held::Nothing)?;
        self.bind(next);
        self.branch(condition, false, end)?;
        self.jump(top);
        self.bind(end);
        Ok(())
    }

    fn discard_all(&mut self, expressions: &[Expr<'a>]) -> Result<()> {
        expressions.iter().try_for_each(|expr| self.discard(expr))
    }

    pub(super) fn for_loop(&mut self, for_loop: &For<'a>) -> Result<()> {
        self.discard_all(for_loop.initializers)?;
        let (top, next, end) = (self.bound_label(), self.label(), self.label());
        if let Some((condition, earlier)) = for_loop.conditions.split_last() {
            self.discard_all(earlier)?;
            self.branch(condition, false, end)?;
        }
        self.loop_body(for_loop.body, end, next, Held::Nothing)?;
        self.bind(next);
        self.discard_all(for_loop.steps)?;
        self.jump(top);
        self.bind(end);
        Ok(())
    }

    fn foreach_subject(&mut self, subject: &Expr<'a>, passing: Passing) -> Result<Operand> {
        if passing == Passing::ByValue {
            return self.value(subject);
        }
        let mut root = subject;
        while let ExprKind::Index { base, .. } | ExprKind::Property { object: base, .. } = root.kind {
            root = base;
        }
        let is_place = is_variable(subject)
            && (is_variable(root) || crate::expression::is_call(root))
            && !is_short_circuited(subject)
            && !is_variable_named(subject, "this");
        let mark = self.mark();
        let place = match subject.kind {
            _ if is_place => self.place(subject, Access::Reference)?,
            _ if crate::expression::is_call(subject) && !is_short_circuited(subject) => {
                return self.reference(subject, phpr_bytecode::ReferenceUse::Other);
            }
            _ => return self.push(subject),
        };
        Ok(self.fetch(mark, Dest::Operand, &place, Access::Reference, Operand::Unused))
    }

    pub(super) fn foreach_loop(&mut self, foreach: &Foreach<'a>) -> Result<()> {
        let (value, key) = (&foreach.value.variable, foreach.key.as_ref().map(|key| &key.variable));
        if foreach.key.is_some_and(|key| key.by_reference) {
            fail!(self, "Key element cannot be a reference");
        }
        if key.is_some_and(|key| matches!(key.kind, ExprKind::Array(..))) {
            fail!(self, "Cannot use list as key element");
        }
        let by_reference = foreach.value.by_reference || pattern_has_references(value);
        let passing = if by_reference { Passing::ByReference } else { Passing::ByValue };
        let mark = self.mark();
        let subject = self.foreach_subject(&foreach.subject, passing)?;
        let iterator = self.produce(mark, Dest::Operand, Op::IterInit(passing), [subject]);
        self.temporary();

        let (top, end, line) = (self.bound_label(), self.label(), self.line);
        // The value is assigned before the key, so the key goes straight to its variable only if the value does.
        let direct_value = plain_variable(value).filter(|_| !by_reference);
        let direct_key = direct_value.and(key).and_then(plain_variable);
        let mut slot =
            |name: Option<_>| name.map(|name| Operand::Var(self.variable(name))).unwrap_or_else(|| self.temporary());
        let value_slot = slot(direct_value);
        let key_slot = key.map_or(Operand::Unused, |_| slot(direct_key));
        self.emit(Op::IterNext(passing), value_slot, [peek(iterator), key_slot, end.operand()]);
        if direct_value.is_none() {
            self.assign_operand(value, if by_reference { Update::Bind } else { Update::Set }, value_slot)?;
        }
        if let (Some(key), None) = (key, direct_key) {
            self.assign_operand(key, Update::Set, key_slot)?;
        }
        self.release(mark.above(2));

        self.loop_body(foreach.body, end, top, Held::Iterator(iterator))?;
        self.line = line;
        self.jump(top);
        self.bind(end);
        self.perform(Op::IterFree, [iterator]);
        self.release(mark);
        Ok(())
    }

    pub(super) fn switch(&mut self, subject: &Expr<'a>, cases: &'a [Case<'a>]) -> Result<()> {
        let mark = self.mark();
        let subject = self.value(subject)?;
        let (end, line) = (self.label(), self.line);
        let labels: Vec<Label> = cases.iter().map(|_| self.label()).collect();
        let (mut default, mut tested) = (None, Vec::with_capacity(cases.len()));
        for (case, &label) in cases.iter().zip(&labels) {
            self.line = case.line;
            if case.ends_in_semicolon {
                self.deprecate("Case statements followed by a semicolon (;) are deprecated, use a colon (:) instead");
            }
            match &case.value {
                Some(value) => tested.push((value, label)),
                None if default.is_none() => default = Some(label),
                None => fail!(self, "Switch statements may only contain one default clause"),
            }
        }
        self.line = line;
        self.dispatch(Comparison::Equal, subject, &tested, default.unwrap_or(end))?;
        let held = if let Operand::Tmp(_) = subject { Held::Value(subject) } else { Held::Nothing };
        let construct = Construct::Breakable(Breakable { end, next: None });
        self.within(Enclosing::new(construct, held, cases.iter().map(|case| case.body)), |compiler| {
            cases.iter().zip(labels).try_for_each(|(case, label)| {
                compiler.bind(label);
                compiler.block(case.body)
            })
        })?;
        self.bind(end);
        self.free_temporary(subject);
        self.release(mark);
        Ok(())
    }
}
