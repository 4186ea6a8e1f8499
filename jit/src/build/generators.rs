//! Suspending and resuming a generator's frame, which is always a tree's root.

use std::mem::offset_of;

use phpr_bytecode::ownership::Held;
use phpr_bytecode::{FunctionFlags, HandlerKind};
use phpr_engine::Frame;
use phpr_engine::code::Field;
use phpr_engine::frame::{FrameFlags, SLOT};
use phpr_engine::generator::{COUNT_AND_FLAGS, Status, slot};
use phpr_opt::trace::{Address, Binary, Condition, End, Region, ValueId, Width};
use phpr_value::object::SLOTS_OFFSET;
use phpr_value::{Tag, TagSet, Value};

use super::places::{Need, Place};
use super::slots::{CLOSURE, Slot, Stale, THIS, VARIABLES, Val, frame_address};
use super::{Builder, Scope};
use crate::exit::ExitReason;
use crate::{runtime, tunables};

pub(super) fn generator_slot(generator: ValueId, index: usize) -> Address {
    Address { base: generator, offset: (SLOTS_OFFSET + index * SLOT) as i32, region: Region::Volatile }
}

impl Builder<'_> {
    /// Does what the engine's `restore` does, for a frame with no extras and no call in preparation, into registers.
    pub(super) fn restore_frame(&mut self) {
        let (func, body) = (self.scope().func, self.scope().body);
        let generator = self.load_global(Width::Word, &raw const self.vm.generators.running);
        let saved = |index: usize| generator_slot(generator, slot::FRAME as usize + index);
        let counts = self.ir.load(Width::Word, saved(COUNT_AND_FLAGS as usize));
        let counts = self.ir.binary_with(Binary::Or, counts, i64::from(FrameFlags::ENTRY.bits()) << 32);
        for (offset, word) in [(offset_of!(Frame, func), self.pointer(func)), (offset_of!(Frame, argc), counts)] {
            self.ir.store(Width::Word, frame_address(0).plus(offset), word);
        }
        if func.has(FunctionFlags::CLOSURE) {
            self.describe(CLOSURE, Slot::Memory(TagSet::OBJECT));
        }
        let absent = self.ir.int(Tag::Undef as i64);
        let fits_registers = func.variable_count as usize + body.ownership().before(self.site.pc).len()
            <= tunables::MOST_RESUMED_IN_REGISTERS;
        for index in 0..self.slots.len() {
            let Slot::Memory(tags) = self.slot(index) else { continue };
            let (tag, bits) = (self.load_tag(saved(index)), self.ir.load(Width::Word, saved(index)));
            self.ir.store(Width::Byte, saved(index).plus(Value::TAG_OFFSET), absent);
            let value = self.refined(Val { tags, tag, bits, owned: true });
            // The closure's word has no tag beside it.
            self.replace(index, Slot::Value(value, if index == CLOSURE { Stale::Payload } else { Stale::Both }));
            if !fits_registers || index < VARIABLES {
                self.spill(index);
            }
        }
    }

    /// The `Resume` that follows the present instruction.
    fn following_resume(&mut self) -> ValueId {
        self.pointer(self.scope().body.at(self.site.pc.next()))
    }

    fn spill_frame(&mut self) {
        self.collect_garbage();
        (0..self.slots.len()).for_each(|index| self.spill(index));
    }

    pub(super) fn start_generator(&mut self) -> Option<()> {
        self.spill_frame();
        let args = [self.vm_pointer(), self.frame_pointer(0), self.following_resume()];
        let (bits, tag) = (self.call_helper(runtime::new_generator as _, &args), self.ir.int(Tag::Object as i64));
        self.ir.end(End::Return { tag, bits });
        Some(())
    }

    /// Only a `finally` block can yield while the generator is being closed, which is an error.
    fn yields_plainly(&self) -> bool {
        let Scope { func, body, .. } = self.scope();
        !func.has(FunctionFlags::RETURNS_REFERENCE)
            && !body.code.handlers.iter().any(|handler| handler.kind == HandlerKind::Finally)
    }

    /// Whether [`Self::save_frame`] can be used. If so, it guards that the frame has no extras.
    fn settle_simple_frame(&mut self) -> bool {
        let (func, body) = (self.scope().func, self.scope().body);
        let has_pending_call = body.ownership().before(self.site.pc.next()).iter().any(|&(_, held)| held == Held::Call);
        if has_pending_call || Self::has_open_variables(func) || func.is_variadic() {
            return false;
        }
        let expected = if func.has(FunctionFlags::CLOSURE) { FrameFlags::CLOSURE } else { FrameFlags::empty() };
        let flags = self.root_flags(FrameFlags::CLOSURE | FrameFlags::EXTRAS);
        let is_usual = self.ir.compare_with(Condition::Equal, flags, expected.bits().into());
        self.guard(is_usual, true, ExitReason::Arguments);
        true
    }

    /// For an array, or a generator that has yet to finish.
    pub(super) fn yield_from(&mut self) -> Option<()> {
        let generator_class = self.vm.generator_class();
        let is_plain = self.yields_plainly() && self.site.seen.classes.iter().all(|class| class == generator_class);
        let source = is_plain.then(|| self.read(Field::A, Need::Presence))??;
        self.settle_simple_frame().then_some(())?;
        let args = [self.vm_pointer(), self.word(source), source.tag];
        let delegated = self.call_helper(runtime::delegate as _, &args);
        // Not through `guard`, which under stress also fails when the delegate has been set.
        let (has_delegated, exit) = (self.is_nonzero(delegated), self.exit(ExitReason::EndOfFrame));
        self.ir.guard(has_delegated, true, exit);
        self.consume(Field::A);
        let generator = self.load_global(Width::Word, &raw const self.vm.generators.running);
        self.save_frame(generator)
    }

    pub(super) fn yield_value(&mut self) -> Option<()> {
        self.yields_plainly().then_some(())?;
        let (value, key) =
            (self.optional_operand(Field::A, &Value::NULL)?, self.optional_operand(Field::B, &Value::UNDEF)?);
        if self.settle_simple_frame() {
            let generator = self.load_global(Width::Word, &raw const self.vm.generators.running);
            self.set_element(generator, value, key);
            return self.save_frame(generator);
        }
        let past_frame = self.past_frame();
        for (index, field, part) in [(past_frame, Field::A, value), (past_frame + 1, Field::B, key)] {
            let part = self.consume_into(field, part);
            self.replace(index, Slot::Value(part, Stale::Both));
        }
        self.spill_frame();
        let args = [self.vm_pointer(), self.frame_pointer(0), self.following_resume(), self.frame_pointer(past_frame)];
        self.call_helper(runtime::suspend as _, &args);
        let null = self.constant(&Value::NULL);
        self.ir.end(End::Return { tag: null.tag, bits: null.bits });
        Some(())
    }

    fn set_element(&mut self, generator: ValueId, value: Val, key: Val) {
        let slot = |index: usize| generator_slot(generator, index);
        let largest = self.ir.load(Width::Word, slot(slot::LARGEST_KEY as usize));
        let next = self.ir.binary_with(Binary::Add, largest, 1);
        let key = if key.is(Tag::Undef) { self.typed(Tag::Int, next) } else { key };
        if key.tags.has(Tag::Int) {
            let (is_int, is_larger) =
                (self.tag_test(key.tag, key.tags, TagSet::INT), self.ir.compare(Condition::Less, largest, key.bits));
            let is_record = self.ir.binary(Binary::And, is_int, is_larger);
            let largest = self.ir.select(is_record, key.bits, largest);
            self.ir.store(Width::Word, slot(slot::LARGEST_KEY as usize), largest);
        }
        for (index, field, part) in [(slot::VALUE, Field::A, value), (slot::KEY, Field::B, key)] {
            let (address, part) = (slot(index as usize), self.consume_into(field, part));
            let (tag, bits) = (self.load_tag(address), self.ir.load(Width::Word, address));
            self.discard(Val { tags: super::slots::ANY_VARIABLE, tag, bits, owned: true });
            let part = self.owned(part);
            self.initialize(address, part);
        }
    }

    /// Does what the engine's `suspend` does for a frame with no extras and no call in preparation, from registers.
    fn save_frame(&mut self, generator: ValueId) -> Option<()> {
        let (func, body, resume) = (self.scope().func, self.scope().body, self.site.pc.next());
        let (slot, is_closure) = (|index: usize| generator_slot(generator, index), func.has(FunctionFlags::CLOSURE));
        self.collect_garbage();
        if is_closure && self.slot(CLOSURE) == Slot::Dead {
            self.describe(CLOSURE, Slot::Memory(TagSet::OBJECT));
        }
        let temporaries = body.ownership().before(resume).iter().map(|&(tmp, _)| body.offset_of(tmp) / SLOT);
        let header = [THIS].into_iter().chain(is_closure.then_some(CLOSURE));
        for index in header.chain(VARIABLES..VARIABLES + func.variable_count as usize).chain(temporaries) {
            let saved = self.peek(index);
            let saved = self.owned(saved);
            self.initialize(slot(slot::FRAME as usize + index), saved);
        }
        let (resume, suspended) = (self.following_resume(), self.ir.int(Status::Suspended as i64));
        self.ir.store(Width::Word, slot(slot::RESUME_AT as usize), resume);
        self.ir.store(Width::Word, slot(slot::STATUS as usize), suspended);
        let null = self.constant(&Value::NULL);
        self.ir.end(End::Return { tag: null.tag, bits: null.bits });
        Some(())
    }

    pub(super) fn resume_generator(&mut self) -> Option<()> {
        let (destination, sent) = (self.destination(Field::Dst)?, self.pointer(&raw const self.vm.generators.sent));
        let address = self.ir.address(sent, 0, Region::Static);
        let seen = if destination.is_some() { self.site.seen.result } else { TagSet::NULL.or(TagSet::STR) };
        let (value, null) = (self.load(Place::Heap(address), seen, Need::Presence)?, self.constant(&Value::NULL));
        self.overwrite(address, value, null);
        self.finish(destination, Val { owned: true, ..value })
    }
}
