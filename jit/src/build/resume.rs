//! `foreach` over a generator, whose tree is called from the loop's own code.

use std::mem::offset_of;

use phpr_bytecode::Operand;
use phpr_engine::code::{Field, Ins};
use phpr_engine::frame::FrameFlags;
use phpr_engine::generator::{COUNT_AND_FLAGS, FUNC, Status, slot};
use phpr_engine::interp::tier;
use phpr_engine::{Frame, Func};
use phpr_opt::trace::{Binary, Call, Condition, Region, ValueId, Width};
use phpr_value::{Tag, TagSet, Value};

use super::Builder;
use super::general::Reach;
use super::generators::generator_slot;
use super::slots::{Val, frame_address};
use crate::exit::Resumption;
use crate::steps;

impl Builder<'_> {
    /// Goes on where all the conditions hold. Elsewhere `otherwise` does the rest of the instruction.
    fn unless_all(&mut self, conditions: &[ValueId], otherwise: impl FnOnce(&mut Self)) {
        let all = conditions[1..].iter().fold(conditions[0], |all, &next| self.ir.binary(Binary::And, all, next));
        let usual = self.ir.branch(all, false);
        let usual = self.diverted(usual);
        otherwise(self);
        self.go_to(self.site.pc.next());
        self.resume(usual);
    }

    /// Whether it is suspended, and whether at a `yield` of its own.
    fn waits_at_yield(&mut self, generator: ValueId) -> [ValueId; 2] {
        let status = self.ir.load(Width::Word, generator_slot(generator, slot::STATUS as usize));
        let delegate = self.load_tag(generator_slot(generator, slot::DELEGATE as usize));
        [(status, Status::Suspended as i64), (delegate, Tag::Undef as i64)]
            .map(|(value, expected)| self.ir.compare_with(Condition::Equal, value, expected))
    }

    /// Does what the engine's `resume` does for a generator that has a tree where it stopped.
    pub(super) fn iterate_generator(&mut self) -> Option<()> {
        let generator_class = self.vm.generator_class();
        self.site.seen.classes.iter().find(|&class| class == generator_class)?;
        let subject = self.started_iterator()?;
        let class = self.class_of(subject);
        self.by_class(class, |class| class == generator_class)?.then_some(())?;
        self.check_stacks();
        self.prepare_call_out(Reach::Anything);

        let (generator, slot) = (subject.bits, |index: u32| generator_slot(subject.bits, index as usize));
        let [func, counts, resume] = [slot::FRAME + FUNC, slot::FRAME + COUNT_AND_FLAGS, slot::RESUME_AT]
            .map(|index| self.ir.load(Width::Word, slot(index)));
        let code_offset = offset_of!(Ins, cache) + tier::NATIVE_CODE * size_of::<usize>();
        let code = self.ir.load(Width::Word, self.ir.address(resume, code_offset, Region::Volatile));
        let expected = self.ir.load(Width::Byte, self.ir.address(func, offset_of!(Func, is_closure), Region::Volatile));
        const { assert!(FrameFlags::CLOSURE.bits() == true as u32) };
        let flags = self.ir.binary_with(Binary::ShiftRightUnsigned, counts, 32);
        let flags = self.ir.binary_with(Binary::And, flags, (FrameFlags::CLOSURE | FrameFlags::EXTRAS).bits().into());
        let [is_suspended, is_own] = self.waits_at_yield(generator);
        let is_ready =
            [is_suspended, is_own, self.is_nonzero(code), self.ir.compare(Condition::Equal, flags, expected)];
        self.unless_all(&is_ready, Self::call_runtime);

        let (base, running) = (self.past_frame(), self.pointer(&raw const self.vm.generators.running));
        let running = self.ir.address(running, 0, Region::Volatile);
        let outer = self.ir.load(Width::Word, running);
        let no = self.ir.int(Tag::False as i64);
        self.ir.store(Width::Byte, slot(slot::AT_FIRST_YIELD).plus(Value::TAG_OFFSET), no);
        for (address, word) in [
            (slot(slot::STATUS), self.ir.int(Status::Running as i64)),
            (running, generator),
            (frame_address(base).plus(offset_of!(Frame, caller)), self.frame_pointer(self.scope().base)),
            (frame_address(base).plus(offset_of!(Frame, return_ip)), self.pointer(self.site.ins)),
        ] {
            self.ir.store(Width::Word, address, word);
        }
        let args = [self.vm_pointer(), self.frame_pointer(base)];
        let result = self.call_entry(Call::new(code, &args), None);
        self.ir.store(Width::Word, running, outer);

        let ([is_suspended, is_own], attention) = (self.waits_at_yield(generator), self.attention());
        let is_quiet = self.ir.compare_with(Condition::Equal, attention, 0);
        let has_yielded = [self.is_nonzero(result.tag), is_suspended, is_own, is_quiet];
        self.unless_all(&has_yielded, |this| {
            let address = this.pointer(&raw const this.vm.interp.result);
            this.initialize(this.ir.address(address, 0, Region::Volatile), Val { tags: TagSet::ALL, ..result });
            this.call_step(steps::generator_has_stopped);
        });

        self.midway = Some(Resumption::Yielded);
        let has_failed = self.knowledge.has_failed(self.scope().func, self.site.pc);
        let seen_key = self.seen(Field::B).without(TagSet::UNDEF);
        let (seen_value, wants_key) = (self.site.seen.result, self.site.instr.b != Operand::Unused);
        let mut yielded = |index: u32, seen: TagSet| {
            let address = self.ir.binary_with(Binary::Add, generator, slot(index).offset.into());
            self.load_once(address, if has_failed { TagSet::EMPTY } else { seen })
        };
        let value = yielded(slot::VALUE, seen_value);
        let key = if wants_key { yielded(slot::KEY, seen_key) } else { value };
        if self.store_element_midway(value, key).is_none() {
            self.leave(crate::exit::ExitReason::Type);
        }
        Some(())
    }
}
