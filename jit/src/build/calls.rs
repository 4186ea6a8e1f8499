//! Making calls: inlined, to a built-in, or natively to another tree.

use std::mem::offset_of;

use phpr_bytecode::{CallResult, FunctionFlags, Pc};
use phpr_engine::frame::{FrameFlags, Stack};
use phpr_engine::interp::record::Seen;
use phpr_engine::{Frame, Func, Vm};
use phpr_opt::trace::{Address, Binary, Call, Condition, Op, Range, Region, Type, ValueId, Width};
use phpr_value::heap::Observers;
use phpr_value::{Tag, TagSet};

use super::general::Reach;
use super::places::Place;
use super::slots::{HEADER, Header, Slot, Stale, THIS, VARIABLES, Val, frame_address};
use super::{Builder, Site, State};
use crate::exit::{Awaited, ExitReason, Resumption};
use crate::tunables;

impl Builder<'_> {
    pub(super) fn call(&mut self) -> Option<()> {
        let base = self.index_of(self.site.instr.a)?;
        let Slot::Header(header) = self.slot(base + HEADER) else { return self.call_as_prepared(base) };
        if header.magic_name.is_some() {
            return self.call_magically(header);
        }
        let Some(func) = self.known_func(header.func).or_else(|| self.settle_callee(header)) else {
            self.guard_plain_call(base, header);
            return self.call_natively(base, header, None);
        };
        let has_references = func.by_reference & self.values_passed(base, header.argc) == 0;
        if !has_references || func.has_call_notices {
            return None;
        }
        let header = Header { func: self.pointer(func), ..header };
        if func.has(FunctionFlags::RETURNS_REFERENCE) {
            let is_settled = self.site.instr.op.call_result() != Some(CallResult::Argument);
            (is_settled && self.is_worth_inlining(base, func, header.argc)).then(|| self.inline(base, header, func))?
        } else if func.builtin.is_some() {
            self.call_intrinsic(base, header, func).or_else(|| {
                let reach = if self.is_harmless(base, header.argc, func) { Reach::Nothing } else { Reach::Anything };
                self.call_builtin(base, header, func, reach)
            })
        } else if self.is_worth_inlining(base, func, header.argc) {
            self.inline(base, header, func)
        } else {
            self.call_natively(base, header, Some(func))
        }
    }

    /// The arguments that are not sure to be references, as in [`Func::by_reference`].
    fn values_passed(&mut self, base: usize, argc: u32) -> u64 {
        let is_reference = |position: &u32| match self.slot(base + VARIABLES + *position as usize) {
            Slot::Value(value, _) => self.possible_tags(value.tag, value.tags) == TagSet::REF,
            slot => slot == Slot::Memory(TagSet::REF),
        };
        (0..argc).filter(|position| !is_reference(position)).fold(0, |mask, position| mask | 1 << position.min(63))
    }

    /// Guards that an unknown callee has the references that it takes, and no notices to give.
    fn guard_plain_call(&mut self, base: usize, header: Header) {
        let takes_references = self.site.seen.callees.iter().any(|callee| callee.by_reference != 0);
        let values = self.values_passed(base, header.argc);
        let mut field = |width, offset| self.ir.load(width, self.ir.address(header.func, offset, Region::Immutable));
        let unusual = if takes_references {
            let notices = field(Width::Byte, offset_of!(Func, has_call_notices));
            let taken = field(Width::Word, offset_of!(Func, by_reference));
            let missing = self.ir.binary_with(Binary::And, taken, values as i64);
            self.ir.binary(Binary::Or, missing, notices)
        } else {
            field(Width::Byte, offset_of!(Func, needs_general_call))
        };
        let is_plain = self.ir.compare_with(Condition::Equal, unusual, 0);
        self.guard(is_plain, true, ExitReason::Callee);
    }

    /// Makes a call whose header the general implementation has written.
    fn call_as_prepared(&mut self, base: usize) -> Option<()> {
        let is_unusual = |func: &Func| func.needs_general_call || func.has(FunctionFlags::RETURNS_REFERENCE);
        if self.site.saw(Seen::UNUSUAL_CALL) || self.site.seen.callees.iter().any(is_unusual) {
            return None;
        }
        let field = |offset| frame_address(base).plus(offset);
        let func = self.ir.load(Width::Word, field(offset_of!(Frame, func)));
        let flags = self.ir.load(Width::Half, field(offset_of!(Frame, flags)));
        let is_general =
            self.ir.load(Width::Byte, self.ir.address(func, offset_of!(Func, needs_general_call), Region::Immutable));
        let is_magic = self.ir.binary_with(Binary::And, flags, FrameFlags::MAGIC.bits().into());
        let is_either = self.ir.binary(Binary::Or, is_general, is_magic);
        let is_plain = self.ir.compare_with(Condition::Equal, is_either, 0);
        self.guard(is_plain, true, ExitReason::Callee);
        self.check_stacks();
        let flags = self.ir.binary_with(Binary::Or, flags, FrameFlags::ENTRY.bits().into());
        let (caller, call) = (self.frame_pointer(self.scope().base), self.pointer(self.site.ins));
        self.ir.store(Width::Half, field(offset_of!(Frame, flags)), flags);
        self.ir.store(Width::Word, field(offset_of!(Frame, caller)), caller);
        self.ir.store(Width::Word, field(offset_of!(Frame, return_ip)), call);
        self.enter_callee(base, self.slots.len(), func, None)
    }

    /// Splits a call on its few recorded callees, if they can be inlined.
    pub(super) fn settle_callee(&mut self, header: Header) -> Option<&'static Func> {
        let (callees, base) = (self.site.seen.callees, self.index_of(self.site.instr.a)?);
        for callee in callees.iter().filter(|_| !callees.overflowed()) {
            let address = self.pointer(callee);
            let is_this = self.ir.compare(Condition::Equal, header.func, address);
            let is_last = callees.iter().last() == Some(callee);
            if (callee.needs_general_call
                || self.is_worth_inlining(base, callee, header.argc)
                || callees.only().is_some())
                && self.decide(is_this, true, !is_last || callees.only().is_none(), ExitReason::Callee)
            {
                return Some(callee);
            }
        }
        None
    }

    fn is_frequent(&self) -> bool {
        self.scope().body.recording.get().is_some_and(|recording| recording.is_frequent(self.site.pc))
    }

    pub(super) fn is_worth_inlining(&mut self, base: usize, func: &'static Func, argc: u32) -> bool {
        let Some(body) = func.body.get().filter(|body| Site::new(body, Pc(0)).saw(Seen::RAN)) else { return false };
        let is_unusual = func.has(FunctionFlags::GENERATOR) || Self::has_open_variables(func);
        let flow = self.knowledge.flow_of(func, body);
        let size = crate::flow::recorded_size(body, Pc(0)..Pc(body.code.instrs.len() as u32));
        let recursion = self.scopes.iter().filter(|scope| scope.func == func).count();
        let largest = match self.loops.is_inside() {
            _ if self.ir.trace.nodes.len() > tunables::LARGEST_INLINING_TREE || !self.is_frequent() => {
                tunables::ALWAYS_INLINED
            }
            _ if recursion > 0 => tunables::LARGEST_INLINED_RECURSIVELY,
            true => tunables::LARGEST_INLINED_IN_LOOP,
            false => tunables::LARGEST_INLINED,
        };
        !is_unusual
            && super::frames::takes_in_registers(func, argc)
            && size <= largest
            && (recursion == 0 || (recursion == 1 && !flow.has_loops()))
            && self.scopes.len() <= tunables::DEEPEST_INLINING
            && base < tunables::MOST_SLOTS
    }

    pub(super) fn link(&mut self, base: usize, header: Header, flags: FrameFlags) {
        let link = Some((self.scope().base, std::ptr::from_ref(self.site.ins)));
        self.replace(
            base + HEADER,
            Slot::Header(Header { link, flags: header.flags | flags, is_stored: false, ..header }),
        );
    }

    /// Translates the callee's code, which ends the present path. Gives the paths that return.
    pub(super) fn run_inlined(
        &mut self,
        base: usize,
        header: Header,
        func: &'static Func,
        awaited: Option<Awaited>,
    ) -> Vec<State> {
        let site = self.site;
        self.link(base, header, FrameFlags::empty());
        self.slots.truncate(base + VARIABLES + header.argc as usize);
        self.open_scope(func, base);
        self.scope_mut().awaited = awaited;
        self.go_to(Pc(0));
        self.run_scope(Pc(0));
        self.site = site;
        self.suspend();
        self.scopes.pop().map(|scope| scope.returns).unwrap_or_default()
    }

    pub(super) fn inline(&mut self, base: usize, header: Header, func: &'static Func) -> Option<()> {
        let site = self.site;
        for state in self.run_inlined(base, header, func, None) {
            self.resume(state);
            // A destructor that the return queued runs once the call is over.
            self.poll_after = self.poll_after.and(Some(site.ins));
            let result = self.take(base);
            if result.is(Tag::Ref) && site.instr.op.call_result() != Some(CallResult::Place) {
                let target = self.contents(self.referent(result.bits));
                self.discard(result);
                self.deliver(Val { tags: target.tags.and(TagSet::MIXED), ..target });
            } else {
                self.deliver(result);
            }
            self.collect_garbage();
            self.go_to(site.pc.next());
        }
        Some(())
    }

    pub(super) fn deliver(&mut self, result: Val) {
        match self.index_of(self.site.instr.dst) {
            Some(index) => self.put(Place::Frame(index), result),
            None => self.discard(result),
        }
    }

    /// Leaves the trace before a call if either stack is short or the interrupt flag is up. Once on a path is enough,
    /// since neither stack grows within a tree by more than the slack that both keep.
    pub(super) fn check_stacks(&mut self) {
        let checked = Op::Load(Width::Word, Address { base: self.vm_pointer(), offset: 0, region: Region::Immutable });
        if self.ir.at.facts.find(&checked).is_some() {
            return;
        }
        let frames_limit =
            self.load_global(Width::Word, (&raw const self.vm.stack).wrapping_byte_add(offset_of!(Stack, limit)));
        let native_limit = self.load_global(Width::Word, &raw const self.vm.native_stack_limit);
        let (frame, native) = (self.frame_pointer(0), self.ir.push(Op::StackPointer, Type::Int, Range::FULL));
        let native = self.ir.binary_with(Binary::Sub, native, Vm::TRACE_STACK_MARGIN as i64);
        let (flag, here) = (self.interrupt_flag(), std::ptr::from_ref(self.site.ins));
        let checks = [
            self.ir.compare(Condition::Below, frame, frames_limit),
            self.ir.compare(Condition::Below, native_limit, native),
            self.ir.compare_with(Condition::Equal, flag, 0),
        ];
        let exit = self.snapshot(ExitReason::Interrupt, Resumption::Between { done: here, next: here });
        checks.into_iter().for_each(|check| self.ir.guard(check, true, exit));
        let done = self.ir.int(1);
        self.ir.at.facts.remember(checked, done);
    }

    fn call_natively(&mut self, base: usize, header: Header, func: Option<&'static Func>) -> Option<()> {
        self.check_stacks();
        self.link(base, header, FrameFlags::ENTRY);
        self.enter_callee(base, base + VARIABLES + header.argc as usize, header.func, func)
    }

    /// Calls a linked frame, whose slots go up to `end`, through its function's entry.
    pub(super) fn enter_callee(
        &mut self,
        base: usize,
        end: usize,
        callee: ValueId,
        func: Option<&'static Func>,
    ) -> Option<()> {
        (base..self.slots.len().min(end)).for_each(|index| self.spill(index));
        self.slots.truncate(base);
        self.prepare_call_out(Reach::Anything);
        let entry = self.ir.load(Width::Word, self.ir.address(callee, offset_of!(Func, entry), Region::Volatile));
        let args = [self.vm_pointer(), self.frame_pointer(base)];
        let result = self.call_entry(Call::new(entry, &args), func);
        let result = self.await_result(base, result, Reach::Anything);
        self.deliver(result);
        Some(())
    }

    pub(super) fn call_entry(&mut self, call: Call, func: Option<&Func>) -> Val {
        let bits = self.ir.push(Op::CallForValue(call), Type::Int, Range::FULL);
        let tag = self.ir.push(Op::Second(bits), Type::Int, Range::new(0, 15));
        // A built-in's declared type is not enforced, and a generator's is not that of its `return`.
        let declared = func.filter(|func| func.builtin.is_none()).map(|func| match &func.decl.return_type {
            _ if func.has(FunctionFlags::GENERATOR) => TagSet::OBJECT,
            declared => declared.as_ref().map_or(TagSet::MIXED, |declared| declared.possible_tags()),
        });
        let unknown = if func.is_some() { TagSet::MIXED } else { TagSet::MIXED.or(TagSet::REF) };
        Val { tags: declared.filter(|tags| !tags.is_empty()).unwrap_or(unknown), tag, bits, owned: true }
    }

    /// Leaves the trace if the callee threw, or if anything else about its return needs the interpreter.
    fn await_result(&mut self, base: usize, result: Val, reach: Reach) -> Val {
        self.replace(base, Slot::Value(Val { tags: TagSet::ALL, ..result }, Stale::Both));
        let exit = self.snapshot(ExitReason::Unwinding, Resumption::Returned);
        self.replace(base, Slot::Dead);
        let tags = result.tags.without(TagSet::REF);
        let has_returned = self.tag_test(result.tag, result.tags.or(TagSet::UNDEF), tags);
        self.ir.guard(has_returned, true, exit);
        if reach == Reach::Anything {
            let attention = self.attention();
            let is_quiet = self.ir.compare_with(Condition::Equal, attention, 0);
            self.ir.guard(is_quiet, true, exit);
        }
        self.refined(Val { tags, ..result })
    }

    /// Whether a built-in, given these arguments, can run no PHP code and change no value.
    fn is_harmless(&mut self, base: usize, argc: u32, func: &Func) -> bool {
        let is_inert = |this: &mut Self, position: u32| {
            let (inert, value) = (TagSet::SCALAR.or(TagSet::NULL), this.peek(base + VARIABLES + position as usize));
            let seen =
                this.site.seen.operands.get(position as usize).map_or(TagSet::ALL, |seen| seen.and(TagSet::MIXED));
            value.tags.within(inert)
                || (seen.within(inert)
                    && value.tags.overlaps(inert)
                    && this.narrow(value.tag, value.tags, inert, false).within(inert))
        };
        func.descriptor.is_some_and(|descriptor| descriptor.pure)
            && !self.observers.contains(Observers::ERROR_HANDLER)
            && (0..argc).all(|position| is_inert(self, position))
    }

    pub(super) fn call_builtin(
        &mut self,
        base: usize,
        header: Header,
        func: &'static Func,
        reach: Reach,
    ) -> Option<()> {
        let entry = func.builtin?;
        let end = base + VARIABLES + header.argc as usize;
        self.link(base, header, FrameFlags::empty());
        (base..end).for_each(|index| self.flush(index));
        self.prepare_call_out(reach);
        let args = [self.vm_pointer(), self.frame_pointer(base)];
        let call = self.helper(entry as _, &args);
        let result = self.call_entry(call, Some(func));
        self.drop_call(base);
        self.collect_garbage();
        let result = self.await_result(base, result, reach);
        self.deliver(result);
        Some(())
    }

    /// Lets go of a call's header and arguments.
    pub(super) fn drop_call(&mut self, base: usize) {
        for index in (base + VARIABLES..self.slots.len()).chain([base + THIS, base + super::slots::CLOSURE]) {
            let value = self.take(index);
            self.discard(value);
        }
        self.slots.truncate(base);
    }

    /// A call's argument, with an exact tag.
    pub(super) fn argument(&mut self, base: usize, position: usize) -> Option<Val> {
        let seen = *self.site.seen.operands.get(position)?;
        self.load(Place::Frame(base + VARIABLES + position), seen, super::places::Need::Exact)
    }
}
