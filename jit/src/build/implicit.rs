//! Inlining the [calls that no call instruction makes](phpr_engine::access::implicit_call).
//!
//! The instruction's operands move to the first slots past its frame, and each callee's frame lies above those, as an
//! entry frame. An exit inside it finishes that call in the interpreter, and then the instruction. Once a call has
//! run, the instruction cannot be tried again: it is *midway*, where an exit finishes it too, and nothing may fork.
//!
//! A magic method is marked as running only by an exit. So it is inlined only if it runs no other PHP code.

use std::mem::offset_of;

use phpr_bytecode::{Access, FunctionFlags, Op, Operand, Pc, Update};
use phpr_engine::Class;
use phpr_engine::access::{Held, ImplicitCall, Stage, implicit_call, names_element, names_property};
use phpr_engine::code::Field;
use phpr_engine::frame::{FrameFlags, SLOT};
use phpr_opt::trace::{Binary, Condition, Region, Width};
use phpr_value::object::ObjectHeader;
use phpr_value::{BinaryOp, ObjectFlags, Str, Tag, TagSet, Value};

use super::Builder;
use super::places::Need;
use super::slots::{Header, Slot, Stale, THIS, VARIABLES, Val};
use crate::exit::{Awaited, ExitReason, Resumption};

/// In slots from the end of the frame.
const OBJECT: usize = offset_of!(Held, object) / SLOT;
const KEY: usize = offset_of!(Held, key) / SLOT;
const OPERAND: usize = offset_of!(Held, operand) / SLOT;
const CALLEE: usize = size_of::<Held>() / SLOT;

impl Builder<'_> {
    pub(super) fn inline_implicit_calls(&mut self) -> Option<()> {
        let (site, caller) = (self.site, (self.scope().func, self.site.ins));
        let stages = Stage::all_of(site.ins);
        site.seen.classes.iter().next().and(stages.first())?;
        let name = names_property(site.instr.op).then(|| self.known_name()).flatten();
        let calls_on = |class: &'static Class| -> Option<Vec<ImplicitCall>> {
            stages.iter().map(|&stage| implicit_call(caller, class, name.as_ref(), stage)).collect()
        };
        site.seen.classes.iter().find_map(calls_on)?;
        let (field, object) = self.implicit_subject()?;
        let class = self.class_of(object);
        let calls = self.by_class(class, calls_on)??;
        stages.iter().zip(&calls).all(|(&stage, &call)| self.may_await(stage, call)).then_some(())?;
        let [key, operand] = self.other_operands(field)?;
        if calls[0].magic.is_some() {
            self.guard_sole_magic(object);
        }
        self.attempt(|this| {
            let base = this.past_frame();
            this.slots.truncate(base);
            for (index, (source, value)) in [(OBJECT, (Some(field), object)), (KEY, key), (OPERAND, operand)] {
                let value = source.map_or(value, |field| this.consume_into(field, value));
                this.replace(base + index, Slot::Value(value, Stale::Both));
            }
            this.release_emptied();
            for (&stage, &call) in stages.iter().zip(&calls) {
                let Some(result) = this.await_call(stage, call)? else { break };
                if stage != stages[stages.len() - 1] && this.poll_after.take().is_some() {
                    let flag = this.interrupt_flag();
                    let is_clear = this.ir.compare_with(Condition::Equal, flag, 0);
                    this.guard(is_clear, true, ExitReason::Interrupt);
                }
                this.use_result(stage, result, field)?;
            }
            Some(())
        })
    }

    /// The property's name, if it is a constant here.
    fn known_name(&mut self) -> Option<Str> {
        let has_magic = |class: &Class| class.magic.get.is_some() || class.magic.set.is_some();
        self.name(Field::B).cloned().or_else(|| {
            let name = self.site.seen.classes.iter().any(has_magic).then(|| self.read(Field::B, Need::Exact))??;
            self.known_value(name)?.as_str().cloned()
        })
    }

    /// The object whose methods are called, and its operand.
    fn implicit_subject(&mut self) -> Option<(Field, Val)> {
        let instr = self.site.instr;
        let field = match instr.op {
            Op::IterNext(_) => return Some((Field::A, self.started_iterator()?)),
            Op::FetchProp(access) | Op::FetchDim(access) => {
                let is_read = matches!(self.settle(access)?, Access::Read | Access::Quiet);
                (is_read && instr.b != Operand::Unused).then_some(Field::A)?
            }
            Op::AssignProp(update) | Op::AssignDim(update) => {
                let has_key = update == Update::Set || instr.b != Operand::Unused;
                (instr.dst == Operand::Unused && has_key).then_some(Field::A)?
            }
            // Holding the variable's text would make appending copy it.
            Op::Binary(_) if instr.dst == instr.a && matches!(instr.a, Operand::Var(_)) => return None,
            Op::Binary(_) if !self.seen(Field::A).has(Tag::Object) => Field::B,
            _ => Field::A,
        };
        Some((field, self.read(field, Need::Exact).filter(|object| object.is(Tag::Object))?))
    }

    /// What is held as the key and as the operand, and where each comes from.
    fn other_operands(&mut self, subject: Field) -> Option<[(Option<Field>, Val); 2]> {
        let op = self.site.instr.op;
        let key = match names_property(op) || names_element(op) {
            true => (Some(Field::B), self.optional_operand(Field::B, &Value::NULL)?),
            false => (None, self.constant(&Value::bool(subject == Field::A))),
        };
        let operand = match op {
            Op::Binary(_) => {
                let other = if subject == Field::A { Field::B } else { Field::A };
                (Some(other), self.read_text(other)?)
            }
            Op::AssignProp(update) | Op::AssignDim(update) => match update {
                Update::Step(_) => (None, self.constant(&Value::int(1))),
                Update::Binary(_) => (Some(Field::C), self.read(Field::C, Need::Exact)?),
                _ => (Some(Field::C), self.read(Field::C, Need::Presence)?),
            },
            _ => (None, self.constant(&Value::NULL)),
        };
        Some([key, operand])
    }

    /// Where the arguments of a call are held.
    fn held_arguments(&self, stage: Stage, call: ImplicitCall) -> &'static [usize] {
        match (call.magic.is_some() || names_element(self.site.instr.op), stage == Stage::Write) {
            (true, true) => &[KEY, OPERAND],
            (true, false) => &[KEY],
            (false, true) => &[OPERAND],
            (false, false) => &[],
        }
    }

    fn may_await(&mut self, stage: Stage, call: ImplicitCall) -> bool {
        let (func, argc) = (call.func, self.held_arguments(stage, call).len() as u32);
        let is_in_magic = self.scopes.iter().any(|scope| scope.awaited.is_some_and(|call| call.magic.is_some()));
        let calls_out = |this: &mut Self| {
            func.body.get().is_none_or(|body| this.calls_out(body, Pc(0)..Pc(body.code.instrs.len() as u32)))
        };
        !func.needs_general_call
            && !func.has(FunctionFlags::RETURNS_REFERENCE)
            && self.is_worth_inlining(self.past_frame() + CALLEE, func, argc)
            && (call.magic.is_none() || !(is_in_magic || calls_out(self)))
    }

    /// Guards that no magic method is running, and that the object has nothing but its declared properties.
    fn guard_sole_magic(&mut self, object: Val) {
        let running = self.load_global(Width::Word, self.vm.running_magic_count());
        let field = |offset| self.ir.address(object.bits, offset, Region::Volatile);
        let (extras, flags) = (field(offset_of!(ObjectHeader, extras)), field(offset_of!(ObjectHeader, flags)));
        let (extras, flags) = (self.ir.load(Width::Word, extras), self.ir.load(Width::Half, flags));
        let lazy = self.ir.binary_with(Binary::And, flags, ObjectFlags::LAZY.0.into());
        let unusual = [extras, lazy].into_iter().fold(running, |all, word| self.ir.binary(Binary::Or, all, word));
        let is_usual = self.ir.compare_with(Condition::Equal, unusual, 0);
        self.guard(is_usual, true, ExitReason::Class);
    }

    fn held(&mut self, index: usize) -> Val {
        self.peek(self.past_frame() + index).borrowed()
    }

    /// Inlines one call, after which the instruction is midway. The inner `None` means that no path returns.
    fn await_call(&mut self, stage: Stage, call: ImplicitCall) -> Option<Option<Val>> {
        if self.ir.at.is_dead {
            return Some(None);
        }
        let (base, arguments, call_outs) =
            (self.past_frame() + CALLEE, self.held_arguments(stage, call), self.call_outs);
        self.midway = None;
        for (index, &source) in
            [base + THIS].into_iter().chain(base + VARIABLES..).zip([OBJECT].iter().chain(arguments))
        {
            let value = self.held(source);
            self.replace(index, Slot::Value(value, Stale::Both));
        }
        let header = Header::new(self.pointer(call.func), arguments.len() as u32, FrameFlags::CALLED_BY_RUST);
        let awaited = Awaited { caller: self.scope().base * SLOT, ins: self.site.ins, stage, magic: call.magic };
        let returns = self.run_inlined(base, header, call.func, Some(awaited));
        (call.magic.is_none() || self.call_outs == call_outs).then_some(())?;
        if returns.is_empty() {
            return Some(None);
        }
        self.merge(returns);
        self.poll_after = self.poll_after.and(Some(self.site.ins));
        self.midway = Some(Resumption::Midway(stage));
        Some(Some(self.peek(base).borrowed()))
    }

    /// Replaces the held operand, and lets go of the call's result.
    fn hold(&mut self, operand: Val) {
        let base = self.past_frame();
        for index in [base + OPERAND, base + CALLEE] {
            let old = self.take(index);
            self.discard(old);
        }
        self.replace(base + OPERAND, Slot::Value(operand, Stale::Both));
        self.release_emptied();
    }

    /// Lets go of all that an instruction holds midway, if it is.
    pub(super) fn end_midway(&mut self) {
        if self.midway.take().is_some() {
            for index in (self.past_frame()..self.slots.len()).rev() {
                let value = self.take(index);
                self.discard(value);
            }
            self.slots.truncate(self.past_frame());
        }
    }

    fn store_midway(&mut self, result: Val) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        match destination {
            Some(place) => self.put(place, result),
            None => self.discard(result),
        }
        self.end_midway();
        Some(())
    }

    /// Goes on where `result` is true. Where it is not, `otherwise` ends the instruction.
    fn require_truth(&mut self, result: Val, otherwise: impl FnOnce(&mut Self) -> Option<Pc>) -> Option<()> {
        let (truth, midway) = (self.truth(result)?, self.midway);
        let rest = match self.ir.constant(truth) {
            Some(0) => None,
            Some(_) => return Some(()),
            None => Some(self.ir.branch(truth, false)).map(|cursor| self.diverted(cursor)),
        };
        let next = otherwise(self)?;
        self.end_midway();
        self.collect_garbage();
        self.go_to(next);
        if let Some(rest) = rest {
            self.resume(rest);
            self.midway = midway;
        }
        Some(())
    }

    /// What [`go_on_from`](phpr_engine::interp::exec::Exec::go_on_from) does, as far as the next call.
    fn use_result(&mut self, stage: Stage, result: Val, subject: Field) -> Option<()> {
        let (site, null) = (self.site, self.constant(&Value::NULL));
        match (stage, site.instr.op) {
            (Stage::Write, _) => self.end_midway(),
            (Stage::Exists, Op::Test(_, outcome)) => {
                let (destination, answer) = (self.destination(Field::Dst)?, self.truth(result)?);
                self.conclude_test(answer, outcome, destination, None)?;
            }
            (Stage::Exists | Stage::Validate | Stage::Advance, _) => {
                match stage {
                    Stage::Exists => {
                        self.require_truth(result, |this| this.store_midway(null).map(|()| site.pc.next()))?
                    }
                    Stage::Validate => self.require_truth(result, |_| site.instr.target())?,
                    _ => {}
                }
                // Only a scalar can go without a look at the destructors.
                (!result.tags.overlaps(TagSet::COUNTED)).then(|| self.hold(null))?;
            }
            (Stage::Read, Op::AssignProp(update) | Op::AssignDim(update)) => {
                let new = self.update_midway(result, update)?;
                self.hold(new);
            }
            (Stage::Read, Op::Intrinsic(_)) => result.is(Tag::Int).then(|| self.store_midway(result))??,
            (Stage::Read, Op::Binary(_)) => {
                let (destination, other) = (self.destination(Field::Dst)??, self.held(OPERAND));
                let text = if subject == Field::A { self.join(&[result, other]) } else { self.join(&[other, result]) };
                self.put(destination, text);
                self.end_midway();
            }
            (Stage::Read, _) => self.store_midway(result)?,
            (Stage::Current, _) if site.instr.b != Operand::Unused => self.hold(result),
            (Stage::Current, _) => self.store_element_midway(result, null)?,
            (Stage::Key, _) => {
                let value = self.held(OPERAND);
                self.store_element_midway(value, result)?;
            }
        }
        Some(())
    }

    pub(super) fn store_element_midway(&mut self, value: Val, key: Val) -> Option<()> {
        let destinations = [self.destination(Field::Dst)?, self.destination(Field::B)?];
        for (destination, part) in destinations.into_iter().zip([value, key]) {
            destination.into_iter().for_each(|place| self.put(place, part));
        }
        self.end_midway();
        Some(())
    }

    /// What a compound assignment makes of `old`, which is taken to have its operand's type unless it is known.
    fn update_midway(&mut self, old: Val, update: Update) -> Option<Val> {
        let operand = self.held(OPERAND);
        let likely = if update == Update::Binary(BinaryOp::Concat) { TagSet::STR } else { operand.tags };
        if old.tags.single().is_none() && old.tags.overlaps(likely) {
            self.narrow(old.tag, old.tags, likely, false);
        }
        let old = Some(self.refined(old)).filter(|old| old.tags.single().is_some())?;
        let op = match update {
            Update::Binary(BinaryOp::Concat) => {
                let is_text = old.is(Tag::Str) && operand.tags.within(TagSet::STR.or(TagSet::INT));
                return is_text.then(|| self.join(&[old, operand]));
            }
            Update::Binary(op) => op,
            Update::Step(step) if old.tags.within(TagSet::NUMBER) => match step.is_increment() {
                true => BinaryOp::Add,
                false => BinaryOp::Sub,
            },
            _ => return None,
        };
        self.operate(op, old, operand, old.tags.or(operand.tags))
    }
}
