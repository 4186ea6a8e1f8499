//! Leaving enclosing statements early: `break`, `continue` and `return`.
//!
//! On its way out, an exit frees what each statement holds and runs each `finally`. A handler expects the temporaries
//! from before its range to be alive, so nothing of theirs may be freed inside that range. An exit that has such work
//! left jumps to just after the range, and goes on from there.

use alloc::format;
use alloc::vec::Vec;

use phpr_bytecode::{FunctionFlags, Op, Operand, PseudoTypes, ReferenceUse, ReturnCheck, TypeDecl};
use phpr_syntax::ast::{Block, Expr, ExprKind};
use phpr_value::{TagSet, Value};
use smallvec::SmallVec;

use super::try_catch::{FinallyEntry, Reason};
use crate::body::{Dest, Label};
use crate::{Compiler, Result};

/// What a statement keeps in temporaries while its body runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Held {
    Nothing,
    Value(Operand),
    Iterator(Operand),
}

#[derive(Clone, Copy)]
pub(super) struct Breakable {
    pub end: Label,
    /// Where `continue` goes. A `switch` has no such place.
    pub next: Option<Label>,
}

#[derive(Clone, Copy)]
pub(super) enum Construct {
    Breakable(Breakable),
    /// The body of a `try` that has `catch` clauses.
    Caught,
    /// The body and the `catch` clauses of a `try` that has a `finally`.
    BeforeFinally(FinallyEntry),
    Finally,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// Leaves all but the outermost `depth` enclosing statements.
    Jump {
        target: Label,
        depth: usize,
    },
    Return(Operand),
}

pub(crate) struct Enclosing<'a> {
    pub(super) construct: Construct,
    held: Held,
    /// The statements inside, where `goto` looks for its label.
    pub(super) blocks: SmallVec<[Block<'a>; 1]>,
    pub(super) label_sites: super::LabelSites<'a>,
    /// The exits that go on after this statement's handler range, each from its label.
    pub(super) deferred: Vec<(Label, Exit)>,
}

impl<'a> Enclosing<'a> {
    pub(super) fn new(construct: Construct, held: Held, blocks: impl IntoIterator<Item = Block<'a>>) -> Self {
        let blocks = blocks.into_iter().collect();
        Enclosing { construct, held, blocks, label_sites: Default::default(), deferred: Vec::new() }
    }

    fn has_exit_work(&self) -> bool {
        self.held != Held::Nothing || matches!(self.construct, Construct::BeforeFinally(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Break,
    Continue,
}

impl<'a> Compiler<'a> {
    /// Compiles the inside of a statement, and returns the exits that it must carry on.
    pub(super) fn within(
        &mut self,
        enclosing: Enclosing<'a>,
        compile: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<(Label, Exit)>> {
        self.body.enclosing.push(enclosing);
        compile(self)?;
        Ok(self.body.enclosing.pop().map(|enclosing| enclosing.deferred).unwrap_or_default())
    }

    pub(super) fn leave(&mut self, exit: Exit) {
        if !self.is_reachable() {
            return;
        }
        let depth = if let Exit::Jump { depth, .. } = exit { depth } else { 0 };
        for level in (depth..self.body.enclosing.len()).rev() {
            let Enclosing { construct, held, .. } = self.body.enclosing[level];
            match construct {
                Construct::Breakable(_) => self.free_held(held),
                Construct::BeforeFinally(entry) => return self.leave_through_finally(level, entry, exit),
                Construct::Caught if !self.body.enclosing[depth..level].iter().any(Enclosing::has_exit_work) => {}
                Construct::Caught | Construct::Finally => {
                    let label = self.label();
                    self.body.enclosing[level].deferred.push((label, exit));
                    return self.jump(label);
                }
            }
        }
        match exit {
            Exit::Jump { target, .. } => self.jump(target),
            Exit::Return(value) => {
                // A `finally` block may have changed what a reference holds.
                let may_differ = self.returns_reference() && self.checked_return_type().is_some();
                self.perform(
                    Op::Return(if may_differ { ReturnCheck::Checked } else { ReturnCheck::Unchecked }),
                    [value],
                );
            }
        }
    }

    fn free_held(&mut self, held: Held) {
        match held {
            Held::Nothing => {}
            Held::Value(value) => self.free(value),
            Held::Iterator(iterator) => self.perform(Op::IterFree, [iterator]),
        }
    }

    fn leave_through_finally(&mut self, level: usize, entry: FinallyEntry, exit: Exit) {
        let (value, exit) = match exit {
            Exit::Return(value) => (value, Exit::Return(entry.pending.temporary())),
            Exit::Jump { .. } => (self.literal(Value::NULL), exit),
        };
        let known = self.body.enclosing[level].deferred.iter().position(|&(_, known)| known == exit);
        let number = known.unwrap_or_else(|| {
            let label = self.label();
            let deferred = &mut self.body.enclosing[level].deferred;
            deferred.push((label, exit));
            deferred.len() - 1
        });
        self.enter_finally(entry, Reason::Exit(number), value);
    }

    pub(super) fn check_not_leaving_finally(&self, depth: usize) -> Result<()> {
        if self.body.enclosing[depth..].iter().any(|enclosing| matches!(enclosing.construct, Construct::Finally)) {
            fail!(self, "jump out of a finally block is disallowed");
        }
        Ok(())
    }

    pub(super) fn break_statement(&mut self, keyword: Keyword, levels: Option<&Expr>) -> Result<()> {
        let word = if keyword == Keyword::Break { "break" } else { "continue" };
        let levels = match levels.map(|levels| levels.kind) {
            None => 1,
            Some(ExprKind::Int(levels @ 1..)) => levels,
            Some(ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::String(_)) => {
                fail!(self, "'{word}' operator accepts only positive integers")
            }
            Some(_) => fail!(self, "'{word}' operator with non-integer operand is no longer supported"),
        };
        let enclosing = self.body.enclosing.iter().enumerate().rev();
        let mut breakables = enclosing.filter_map(|(level, enclosing)| match enclosing.construct {
            Construct::Breakable(breakable) => Some((level, breakable)),
            _ => None,
        });
        if breakables.clone().next().is_none() {
            fail!(self, "'{word}' not in the 'loop' or 'switch' context");
        }
        let Some((level, breakable)) = breakables.nth(usize::try_from(levels - 1).unwrap_or(usize::MAX)) else {
            fail!(self, "Cannot '{word}' {levels} level{}", if levels == 1 { "" } else { "s" });
        };
        if keyword == Keyword::Continue && breakable.next.is_none() {
            let count = if levels == 1 { "".into() } else { format!(" {levels}") };
            let mut message = format!("\"continue{count}\" targeting switch is equivalent to \"break{count}\"");
            if breakables.next().is_some() {
                message += &format!(". Did you mean to use \"continue {}\"?", levels + 1);
            }
            self.compile_warning(message);
        }
        self.check_not_leaving_finally(level)?;
        let target = breakable.next.filter(|_| keyword == Keyword::Continue).unwrap_or(breakable.end);
        self.leave(Exit::Jump { target, depth: level + 1 });
        Ok(())
    }

    /// The type that returned values are checked against. A generator's describes the generator.
    fn checked_return_type(&self) -> Option<&TypeDecl> {
        self.body.decl.return_type.as_ref().filter(|_| !self.body.has(FunctionFlags::GENERATOR))
    }

    fn returns_reference(&self) -> bool {
        self.body.has(FunctionFlags::RETURNS_REFERENCE) && !self.body.has(FunctionFlags::GENERATOR)
    }

    /// Says whether `value`, which is unused for a bare `return`, needs checking when the code runs.
    fn return_check(&self, value: Operand) -> Result<ReturnCheck> {
        let Some(declared) = self.checked_return_type() else { return Ok(ReturnCheck::Unchecked) };
        let function = if self.class.is_some() { "method" } else { "function" };
        let literal = self.constant_of(value);
        if declared.pseudo.contains(PseudoTypes::NEVER) {
            fail!(self, "A never-returning {function} must not return");
        }
        match (declared.pseudo.contains(PseudoTypes::VOID), value) {
            (true, Operand::Unused) => return Ok(ReturnCheck::Unchecked),
            (true, _) if literal.is_some_and(Value::is_null) => fail!(
                self,
                "A void {function} must not return a value (did you mean \"return;\" instead of \"return null;\"?)"
            ),
            (true, _) => fail!(self, "A void {function} must not return a value"),
            (false, Operand::Unused) if declared.tags.overlaps(TagSet::NULL) => fail!(
                self,
                "A {function} with return type must return a value (did you mean \"return null;\" instead of \"return;\"?)"
            ),
            (false, Operand::Unused) => fail!(self, "A {function} with return type must return a value"),
            (false, _) => {}
        }
        let always_passes = TagSet::MIXED.within(declared.tags)
            || literal.is_some_and(|literal| declared.tags.has(literal.tag()))
            || (value == Operand::This && self.this_always_passes(declared));
        Ok(if always_passes { ReturnCheck::Unchecked } else { ReturnCheck::Checked })
    }

    fn this_always_passes(&self, declared: &TypeDecl) -> bool {
        let own_name = self.known_class_name(phpr_bytecode::RelativeClass::SelfClass);
        declared.pseudo.contains(PseudoTypes::STATIC)
            || own_name.is_some_and(|own| declared.classes.iter().any(|names| names[..] == [own.clone()]))
    }

    pub(crate) fn return_statement(&mut self, expr: Option<&Expr<'a>>) -> Result<()> {
        let mark = self.mark();
        let is_place = |expr: &Expr| crate::expression::is_variable(expr) || crate::expression::is_call(expr);
        let place = expr.filter(|expr| self.returns_reference() && is_place(expr));
        let mut value = match place {
            Some(place) => self.reference(place, ReferenceUse::Return)?,
            None => self.optional_value(expr)?,
        };
        let check = self.return_check(value)?;
        if value == Operand::Unused {
            value = self.literal(Value::NULL);
        }
        if self.returns_reference() && place.is_none() {
            value = self.deliver(mark, Dest::Operand, value);
            value = self.produce(mark, Dest::Operand, Op::MakeReference(ReferenceUse::Return), [value]);
        }
        let enclosing = &self.body.enclosing;
        if enclosing.iter().all(|enclosing| matches!(enclosing.construct, Construct::Breakable(_)))
            || !enclosing.iter().any(Enclosing::has_exit_work)
        {
            for level in (0..enclosing.len()).rev() {
                self.free_held(self.body.enclosing[level].held);
            }
            self.perform(Op::Return(check), [value]);
        } else {
            let value = match (check, value) {
                (ReturnCheck::Checked, _) => self.produce(mark, Dest::Operand, Op::CheckReturn, [value]),
                (_, Operand::Var(_)) => self.deliver(mark, Dest::Operand, value),
                _ => value,
            };
            self.leave(Exit::Return(value));
        }
        self.release(mark);
        Ok(())
    }

    /// What happens when a function runs off its end.
    pub(crate) fn implicit_return(&mut self) -> Result<()> {
        match self.checked_return_type() {
            Some(declared) if !declared.pseudo.contains(PseudoTypes::VOID) => {
                self.perform(Op::Return(ReturnCheck::Checked), [])
            }
            _ if self.returns_reference() => self.return_statement(None)?,
            _ => self.perform(Op::Return(ReturnCheck::Unchecked), []),
        }
        Ok(())
    }
}
