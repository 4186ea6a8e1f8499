//! `try`, `catch` and `finally`.
//!
//! A `finally` block is compiled once. It is entered with two temporaries set, a pending value and a [`Reason`], and
//! ends by branching on the reason.

use phpr_bytecode::{HandlerKind, Op, Operand, Test};
use phpr_syntax::ast::{Block, Catch, Try};
use phpr_value::Value;

use super::exit::{Construct, Enclosing, Exit, Held};
use crate::body::{Dest, Label, Mark, peek};
use crate::expression::Question;
use crate::names::relative_name;
use crate::{Compiler, Result};

#[derive(Clone, Copy)]
pub(super) struct FinallyEntry {
    label: Label,
    /// The exception or the value being returned, else null. The reason is in the next temporary.
    pub pending: Mark,
}

impl FinallyEntry {
    fn reason(self) -> Operand {
        self.pending.above(1).temporary()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Reason {
    Exception,
    Completion,
    /// The exit of this number among those that the `try` defers.
    Exit(usize),
}

impl Reason {
    fn code(self) -> Value {
        Value::int(match self {
            Reason::Exception => 0,
            Reason::Completion => 1,
            Reason::Exit(number) => 2 + number as i64,
        })
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn try_statement(&mut self, statement: &'a Try<'a>) -> Result<()> {
        match statement.finally {
            Some(finally) => self.try_finally(statement, finally),
            None if statement.catches.is_empty() => fail!(self, "Cannot use try without catch or finally"),
            None => self.try_catch(statement.body, statement.catches),
        }
    }

    fn try_catch(&mut self, body: Block<'a>, catches: &'a [Catch<'a>]) -> Result<()> {
        if catches.is_empty() {
            return self.block(body);
        }
        let (mark, start, handler, end) = (self.mark(), self.here(), self.label(), self.label());
        let deferred =
            self.within(Enclosing::new(Construct::Caught, Held::Nothing, [body]), |compiler| compiler.block(body))?;
        self.add_handler(HandlerKind::Catch, start..self.here(), handler, mark);
        self.jump(end);
        for (label, exit) in deferred {
            self.bind(label);
            self.leave(exit);
        }
        self.bind(handler);
        for catch in catches {
            let next = self.label();
            self.catch_clause(catch, mark, next)?;
            self.jump(end);
            self.bind(next);
        }
        self.perform(Op::Rethrow, [mark.temporary()]);
        self.bind(end);
        Ok(())
    }

    /// Goes to `next` unless the exception at `slot` is one that `catch` names.
    fn catch_clause(&mut self, catch: &Catch<'a>, slot: Mark, next: Label) -> Result<()> {
        let (exception, caught) = (slot.temporary(), self.label());
        for (index, class) in catch.classes.iter().enumerate() {
            self.line = class.line;
            if relative_name(class).is_some() {
                fail!(self, "Bad class name in the catch statement");
            }
            let class = self.resolve_class(class)?;
            let question = Question::new(Test::InstanceOf, peek(exception), self.literal(class));
            let is_last = index + 1 == catch.classes.len();
            self.jump_on(question, !is_last, if is_last { next } else { caught });
        }
        self.bind(caught);
        let dest = match catch.variable {
            Some(name) if name == "this" => fail!(self, "Cannot re-assign $this"),
            Some(name) => Dest::Variable(self.variable(name)),
            None => Dest::Nowhere,
        };
        self.deliver(slot, dest, exception);
        self.block(catch.body)
    }

    pub(super) fn enter_finally(&mut self, entry: FinallyEntry, reason: Reason, pending: Operand) {
        self.emit(Op::Copy, entry.pending.temporary(), [pending]);
        let code = self.literal(reason.code());
        self.emit(Op::Copy, entry.reason(), [code]);
        self.jump(entry.label);
    }

    fn has_reason(&mut self, entry: FinallyEntry, reason: Reason) -> Question {
        Question::new(Test::Identical, peek(entry.reason()), self.literal(reason.code()))
    }

    fn try_finally(&mut self, statement: &'a Try<'a>, finally: Block<'a>) -> Result<()> {
        let entry = FinallyEntry { label: self.label(), pending: self.mark() };
        let (pending, above) = (entry.pending.temporary(), entry.pending.above(2));
        self.release(above);

        let (start, handler) = (self.here(), self.label());
        let blocks = statement.catches.iter().map(|catch| catch.body).chain([statement.body]);
        let protected = Enclosing::new(Construct::BeforeFinally(entry), Held::Nothing, blocks);
        let exits = self.within(protected, |compiler| compiler.try_catch(statement.body, statement.catches))?;
        self.add_handler(HandlerKind::Finally, start..self.here(), handler, entry.pending);
        let null = self.literal(Value::NULL);
        self.enter_finally(entry, Reason::Completion, null);
        self.bind(handler);
        let code = self.literal(Reason::Exception.code());
        self.emit(Op::Copy, entry.reason(), [code]);
        self.bind(entry.label);

        let (start, threw, end) = (self.here(), self.label(), self.label());
        let inside = Enclosing::new(Construct::Finally, Held::Value(pending), [finally]);
        let returns = self.within(inside, |compiler| compiler.block(finally))?;
        self.add_handler(HandlerKind::Catch, start..self.here(), threw, above);

        let completed = self.has_reason(entry, Reason::Completion);
        self.jump_on(completed, true, end);
        for (number, &(label, _)) in exits.iter().enumerate() {
            let is_this_exit = self.has_reason(entry, Reason::Exit(number));
            self.jump_on(is_this_exit, true, label);
        }
        self.free(entry.reason());
        self.perform(Op::Rethrow, [pending]);
        for (label, exit) in exits.into_iter().chain(returns) {
            self.bind(label);
            self.free(entry.reason());
            if exit != Exit::Return(pending) {
                self.free(pending);
            }
            self.leave(exit);
        }
        self.bind(threw);
        self.replace_pending_exception(entry, above.temporary());
        self.bind(end);
        self.free(entry.reason());
        self.free(pending);
        self.release(entry.pending);
        Ok(())
    }

    /// An exception from the `finally` block takes over, and the pending one becomes its cause.
    fn replace_pending_exception(&mut self, entry: FinallyEntry, thrown: Operand) {
        let (pending, chained) = (entry.pending.temporary(), self.label());
        let was_throwing = self.has_reason(entry, Reason::Exception);
        self.jump_on(was_throwing, false, chained);
        self.perform(Op::ChainException, [peek(thrown), peek(pending)]);
        self.bind(chained);
        self.free(entry.reason());
        self.free(pending);
        self.perform(Op::Rethrow, [thrown]);
    }
}
