//! Entering and leaving frames.

use std::mem::offset_of;

use phpr_bytecode::ownership::Held;
use phpr_bytecode::{FunctionFlags, Operand, Pc, PseudoTypes, ReturnCheck};
use phpr_engine::callable::closure_slot;
use phpr_engine::code::Field;
use phpr_engine::frame::{FrameFlags, SLOT};
use phpr_engine::{Frame, Func};
use phpr_opt::trace::{Binary, Condition, End, ValueId, Width};
use phpr_value::{Array, Tag, TagSet, Value};

use super::Builder;
use super::places::{Need, Place};
use super::slots::{ANY_VARIABLE, CLOSURE, HEADER, Slot, Stale, THIS, VARIABLES, Val, frame_address};
use crate::exit::ExitReason;
use crate::{runtime, tunables};

/// Whether `Enter` has a specialised form for this many arguments.
pub(super) fn takes_in_registers(func: &Func, argc: u32) -> bool {
    argc <= func.fixed_params
        || (func.has_room_for(argc) && func.by_reference == 0 && argc - func.fixed_params <= tunables::MOST_SURPLUS)
}

impl Builder<'_> {
    /// Describes the frame as the interpreter has it on reaching `start`.
    pub(super) fn assume_root_frame(&mut self, start: Pc) {
        let (func, body) = (self.scope().func, self.scope().body);
        let this = match func.scope {
            _ if func.has(FunctionFlags::CLOSURE | FunctionFlags::TOP_LEVEL | FunctionFlags::INITIALIZER) => {
                TagSet::ALL
            }
            Some(_) if func.is_static() => TagSet::of(Tag::Raw),
            Some(_) => TagSet::OBJECT,
            None => TagSet::NULL,
        };
        self.describe(THIS, Slot::Memory(this));
        if start == Pc(0) {
            return;
        }
        (0..func.variable_count as usize)
            .for_each(|variable| self.describe(VARIABLES + variable, Slot::Memory(ANY_VARIABLE)));
        for &(tmp, held) in body.ownership().before(start) {
            self.describe(body.offset_of(tmp) / SLOT, Slot::Memory(TagSet::ALL));
            if held == Held::Call {
                self.describe(body.offset_of(tmp) / SLOT + HEADER, Slot::Memory(TagSet::ALL));
            }
        }
    }

    pub(super) fn root_flags(&mut self, mask: FrameFlags) -> ValueId {
        let flags = self.ir.load(Width::Half, frame_address(0).plus(offset_of!(Frame, flags)));
        self.ir.binary_with(Binary::And, flags, mask.bits().into())
    }

    /// Settles how many arguments the root frame has, and guards that nothing about its call is unusual.
    fn root_argument_count(&mut self) -> Option<u32> {
        let (func, counts) = (self.scope().func, self.scope().body.recording.get()?.argument_counts.get());
        if !counts.checked_ilog2().is_some_and(|most| most < 31 && takes_in_registers(func, most)) {
            return None;
        }
        let expected = if func.has(FunctionFlags::CLOSURE) { FrameFlags::CLOSURE } else { FrameFlags::empty() };
        let names = if func.is_variadic() { FrameFlags::EXTRAS } else { FrameFlags::empty() };
        let flags = self.root_flags(FrameFlags::GAPS | names | expected);
        let is_usual = self.ir.compare_with(Condition::Equal, flags, expected.bits().into());
        self.guard(is_usual, true, ExitReason::Arguments);
        // Later cases have to see the same load.
        let address = frame_address(0).plus(offset_of!(Frame, argc));
        let argc = self
            .ir
            .load(Width::Half, phpr_opt::trace::Address { region: phpr_opt::trace::Region::Immutable, ..address });
        (0..31).rev().filter(|count| counts >> count & 1 != 0).find(|&count| {
            let is_this = self.ir.compare_with(Condition::Equal, argc, count.into());
            self.decide(is_this, true, counts & ((1 << count) - 1) != 0, ExitReason::Arguments)
        })
    }

    /// Guards that the arguments past the fixed parameters need no coercion.
    fn check_surplus(&mut self, slots: std::ops::Range<usize>) -> Option<()> {
        let (func, body) = (self.scope().func, self.scope().body);
        let position = func.fixed_params as usize;
        for index in slots {
            if self.slot(index) == Slot::Dead {
                self.describe(index, Slot::Memory(TagSet::MIXED));
            }
            if let Some(declared) = body.params.get(position).and_then(|check| check.type_decl) {
                let (given, seen) = (self.peek(index), body.recording.get()?.argument_tags(position));
                let value = self.check_type(given, (declared, func.scope), seen)?;
                (value.tags == self.refined(given).tags).then_some(())?;
            }
        }
        Some(())
    }

    pub(super) fn enter(&mut self) -> Option<()> {
        let (func, body, base) = (self.scope().func, self.scope().body, self.scope().base);
        if func.has(FunctionFlags::TOP_LEVEL) {
            return None;
        }
        let (first, recording) = (base + VARIABLES, body.recording.get()?);
        let argc = match self.slot(base + HEADER) {
            Slot::Header(header) => header.argc as usize,
            _ => self.root_argument_count()? as usize,
        };
        let mut variables = Vec::new();
        for (position, check) in body.params[..func.fixed_params as usize].iter().enumerate() {
            let index = first + position;
            if position >= argc {
                variables.push(Some(self.request_value(&check.default)?));
                continue;
            }
            let by_reference = func.decl.params[position].by_reference;
            if self.slot(index) == Slot::Dead {
                self.describe(index, Slot::Memory(if by_reference { TagSet::REF } else { TagSet::MIXED }));
            }
            let (Some(declared), seen) = (check.type_decl, recording.argument_tags(position)) else {
                variables.push(None);
                continue;
            };
            let given =
                if by_reference { self.load(Place::Frame(index), seen, Need::Presence)? } else { self.peek(index) };
            let value = self.check_type(given, (declared, func.scope), seen)?;
            let is_coerced = value.is(Tag::Float) && !given.tags.has(Tag::Float)
                || value.is(Tag::Float) && self.refined(given).is(Tag::Int);
            variables.push(if is_coerced { Some(Some(value).filter(|_| !by_reference)?) } else { None });
        }
        let surplus = first + func.fixed_params as usize..first + argc.max(func.fixed_params as usize);
        self.check_surplus(surplus.clone())?;
        let surplus: Vec<Val> = if func.is_variadic() {
            let rest = if surplus.is_empty() { self.constant(&Array::new().into()) } else { self.list_of(surplus) };
            variables.push(Some(rest));
            vec![rest.borrowed()]
        } else {
            surplus.map(|index| self.take(index)).collect()
        };
        let closure = match self.slot(base + CLOSURE) {
            Slot::Dead if func.has(FunctionFlags::CLOSURE) => {
                self.describe(base + CLOSURE, Slot::Memory(TagSet::OBJECT));
                self.peek(base + CLOSURE).bits
            }
            _ => self.peek(base + CLOSURE).bits,
        };
        for capture in 0..func.decl.captures.len() as u32 {
            let value = self.contents(Place::Heap(self.closure_slot(closure, closure_slot::CAPTURES + capture)));
            variables.push(Some(Val { tags: value.tags.and(ANY_VARIABLE), ..value }));
        }
        let absent = Some(self.constant(&Value::UNDEF));
        variables.resize(func.spare_variables().start as usize, absent);
        variables.extend(surplus.into_iter().map(Some));
        variables.resize(func.variable_count as usize, absent);
        for (index, value) in (first..).zip(variables) {
            value.into_iter().for_each(|value| self.replace(index, Slot::Value(value, Stale::Both)));
        }
        Some(())
    }

    /// Lets go of all that the innermost frame holds, and leaves `result` in its first slot.
    ///
    /// Whatever can hold an object goes in the interpreter's order, which decides that of destructors and of free ids.
    fn release_frame(&mut self, result: Val) {
        let (base, count) = (self.scope().base, self.scope().func.variable_count as usize);
        let (first, end) = (base + VARIABLES, base + VARIABLES + count);
        let parts = || (first..end).chain([base + THIS, base + CLOSURE]);
        let holders = TagSet::COUNTED.without(TagSet::STR);
        // Above the variables, the result can inherit a share from any of them.
        self.slots.truncate(end);
        self.replace(end, Slot::Value(result.borrowed(), Stale::Both));
        for index in parts() {
            if matches!(self.slot(index), Slot::Value(value, _) if !value.owned && !value.tags.overlaps(holders)) {
                self.replace(index, Slot::Dead);
            }
        }
        self.collect_garbage();

        let in_memory = |slot: Slot| matches!(slot, Slot::Memory(tags) if tags.overlaps(TagSet::COUNTED) && tags.single().is_none());
        let in_bulk = count <= 64 && (first..end).filter(|&index| in_memory(self.slot(index))).count() > 2;
        let mut bulk = 0u64;
        for index in parts() {
            if in_bulk && index >= first && in_memory(self.slot(index)) {
                bulk |= 1 << (index - first);
                self.replace(index, Slot::Dead);
            } else if self.peek(index).tags.overlaps(holders) {
                self.release_in_bulk(std::mem::take(&mut bulk));
                let old = self.take(index);
                self.discard(old);
                self.collect_garbage();
            }
        }
        self.release_in_bulk(bulk);
        for index in parts() {
            let old = self.take(index);
            self.discard(old);
        }
        let result = self.take(end);
        self.slots.truncate(base);
        self.replace(base, Slot::Value(result, Stale::Both));
        self.collect_garbage();
    }

    /// Releases the variables, all in memory, whose bits are set.
    fn release_in_bulk(&mut self, variables: u64) {
        if variables != 0 {
            self.secure_borrows();
            let args = [self.frame_pointer(self.scope().base), self.ir.int(variables as i64)];
            self.call_helper(runtime::release_variables as _, &args);
            if self.observers.contains(phpr_value::heap::Observers::FINALIZERS) {
                self.poll_after = Some(self.site.ins);
            }
        }
    }

    pub(super) fn check_return(&mut self) -> Option<()> {
        let func = Some(self.scope().func).filter(|func| !func.has(FunctionFlags::RETURNS_REFERENCE))?;
        let (destination, value) = (self.destination(Field::Dst)?, self.read(Field::A, Need::Presence)?);
        let value = self.check_type(value, (func.decl.return_type.as_ref()?, func.scope), self.seen(Field::A))?;
        self.finish(destination, value)
    }

    /// The operand of a `return` by reference, borrowed. A check of its type could have to convert what it refers to.
    fn returned_reference(&mut self, check: ReturnCheck) -> Option<Val> {
        let operand = Some(self.site.instr.a).filter(|operand| matches!(operand, Operand::Tmp(_)))?;
        let index = self.index_of(operand).filter(|_| check == ReturnCheck::Unchecked)?;
        let value = Some(self.peek(index)).filter(|value| value.tags.has(Tag::Ref))?;
        self.seen(Field::A).has(Tag::Ref).then(|| self.narrow(value.tag, value.tags, TagSet::REF, false))?;
        Some(self.peek(index).borrowed()).filter(|value| value.is(Tag::Ref))
    }

    pub(super) fn return_value(&mut self, check: ReturnCheck) -> Option<()> {
        let (func, base) = (self.scope().func, self.scope().base);
        if func.has(FunctionFlags::TOP_LEVEL) {
            return None;
        }
        let declared = func.decl.return_type.as_ref().filter(|_| check == ReturnCheck::Checked);
        let mut value = match self.site.instr.a {
            _ if func.has(FunctionFlags::RETURNS_REFERENCE) => self.returned_reference(check)?,
            Operand::Unused if declared.is_none_or(|declared| declared.pseudo.contains(PseudoTypes::VOID)) => {
                self.constant(&Value::NULL)
            }
            _ => self.read(Field::A, Need::Presence)?,
        };
        if let Some(declared) = declared {
            value = self.check_type(value, (declared, func.scope), self.seen(Field::A))?;
        }
        self.consume(Field::A);
        let holds_closure = self.slot(base + CLOSURE) != Slot::Dead;
        self.release_frame(value);
        if self.scopes.len() > 1 {
            let state = self.suspend();
            self.scope_mut().returns.extend(Some(state).filter(|state| !state.cursor.is_dead));
            return Some(());
        }
        self.own(base);
        let unreleased = if holds_closure { FrameFlags::EXTRAS } else { FrameFlags::CLOSURE | FrameFlags::EXTRAS };
        let (value, rest) = (self.peek(base), self.root_flags(unreleased));
        let (has_more, frame) = (self.is_nonzero(rest), self.frame_pointer(0));
        self.call_if(has_more, runtime::release_header_parts as _, &[frame, rest], None);
        let bits = self.word(value);
        self.ir.end(End::Return { tag: value.tag, bits });
        Some(())
    }
}
