//! `foreach`.

use std::mem::offset_of;

use phpr_bytecode::{Operand, Passing};
use phpr_engine::code::Field;
use phpr_engine::frame::SLOT;
use phpr_engine::interp::record::Seen;
use phpr_opt::trace::{Address, Binary, Condition, Range, Region, Regions, ValueId, Width};
use phpr_value::array::storage::Bucket;
use phpr_value::string::HASH_MARK;
use phpr_value::{Tag, TagSet};

use super::Builder;
use super::arrays::{DATA, HASH_LEN, PACKED_LEN};
use super::places::{Need, Place};
use super::slots::{Slot, Val};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn start_iterating(&mut self, passing: Passing) -> Option<()> {
        let array = (passing == Passing::ByValue).then(|| self.read(Field::A, Need::Exact))??;
        let (iterator, start) = (self.index_of(self.site.instr.dst).filter(|_| array.is(Tag::Array))?, self.ir.int(0));
        self.ir.at.facts.forget(Regions::of(Region::IteratedShape));
        let start = self.typed(Tag::Raw, start);
        self.finish(Some(Place::Frame(iterator)), array)?;
        self.put(Place::Frame(iterator + 1), start);
        Some(())
    }

    pub(super) fn stop_iterating(&mut self) -> Option<()> {
        let iterator = self.index_of(self.site.instr.a)?;
        for index in [iterator, iterator + 1] {
            let value = self.take(index);
            self.discard(value);
        }
        Some(())
    }

    /// The generator or `Iterator` that the loop goes over, on the paths where it has one and has started it.
    pub(super) fn started_iterator(&mut self) -> Option<Val> {
        let iterator = self.index_of(self.site.instr.a)?;
        for (index, also_seen) in
            [(iterator, self.seen(Field::A).and(TagSet::MIXED) != TagSet::OBJECT), (iterator + 1, true)]
        {
            let part = Some(self.peek(index)).filter(|part| part.tags.has(Tag::Object))?;
            (self.narrow(part.tag, part.tags, TagSet::OBJECT, also_seen) == TagSet::OBJECT).then_some(())?;
        }
        Some(self.peek(iterator).borrowed())
    }

    fn bucket_key(&mut self, bucket: Address) -> Val {
        let field = |offset| Address { region: Region::IteratedShape, ..bucket.plus(offset) };
        let hash = self.ir.load(Width::Half, field(offset_of!(Bucket, hash)));
        let is_int = self.ir.compare_with(Condition::Less, hash, HASH_MARK.into());
        let tags = (self.ir.int(Tag::Int as i64), self.ir.int(Tag::Str as i64));
        let (tag, bits) =
            (self.ir.select(is_int, tags.0, tags.1), self.ir.load(Width::Word, field(offset_of!(Bucket, key))));
        Val { tags: TagSet::INT.or(TagSet::STR), tag, bits, owned: false }
    }

    /// Branches off to the end of the loop unless `position` is below `end`.
    fn leave_loop_unless_below(&mut self, position: ValueId, end: ValueId) -> Option<()> {
        let (has_more, target) = (self.ir.compare(Condition::Less, position, end), self.site.instr.target()?);
        match self.ir.constant(has_more) {
            Some(0) => self.go_to(target),
            Some(_) => {}
            None => {
                let done = self.ir.branch(has_more, true);
                self.wait_at(target, self.diverted(done));
            }
        }
        Some(())
    }

    pub(super) fn iterate_by_reference(&mut self) -> Option<()> {
        let (iterator, target) = (self.index_of(self.site.instr.a)?, self.site.instr.target()?);
        let state = (!self.seen(Field::A).has(Tag::Object)).then(|| self.peek(iterator))?;
        let (destination, key_destination) = (self.destination(Field::Dst)??, self.destination(Field::B)?);
        // The step separates the array if it is shared.
        self.count_borrows(Tag::Array);
        let key_slot = self.past_frame();
        let key_address = if key_destination.is_some() { self.frame_pointer(key_slot) } else { self.ir.int(0) };
        let args = [self.word(state), state.tag, key_address];
        let next = self.call_for_value(runtime::next_by_reference as _, &args, TagSet::ALL);
        self.forget_arrays();
        self.ir.at.facts.forget(Regions::of(Region::Reference).or(Regions::of(Region::Uniqueness)));
        // Not through `guard`, which under stress also fails when the step has been taken.
        let (has_stepped, exit) = (self.is_nonzero(next.tag), self.exit(ExitReason::Type));
        self.ir.guard(has_stepped, true, exit);
        let has_element = self.ir.compare_with(Condition::Equal, next.tag, Tag::Ref as i64);
        let done = self.ir.branch(has_element, true);
        self.wait_at(target, self.diverted(done));
        let reference = self.fresh(Tag::Ref, next.bits);
        self.put(destination, reference);
        if let Some(place) = key_destination {
            self.describe(key_slot, Slot::Memory(TagSet::INT.or(TagSet::STR)));
            let key = self.take(key_slot);
            self.put(place, key);
        }
        Some(())
    }

    pub(super) fn iterate(&mut self) -> Option<()> {
        let iterator = self.index_of(self.site.instr.a)?;
        let subject = self.peek(iterator);
        if !subject.is(Tag::Array) && !self.seen(Field::A).has(Tag::Array) {
            return None;
        }
        let also_seen = self.seen(Field::A).and(TagSet::MIXED) != TagSet::ARRAY;
        (subject.tags.has(Tag::Array)
            && self.narrow(subject.tag, subject.tags, TagSet::ARRAY, also_seen) == TagSet::ARRAY)
            .then_some(())?;
        let (array, position) = (self.peek(iterator).bits, self.peek(iterator + 1));
        if position.tags.single().is_none() {
            self.ir.at.facts.restrict(position.tag, TagSet::of(Tag::Raw));
        }
        let mut position = self.ir.bounded(position.bits, Range::HALF);
        if self.site.saw(Seen::HOLES) {
            position = self.query(runtime::next_position as _, &[array, position], Region::IteratedShape);
            self.ir.bounded(position, Range::HALF);
        }
        let buckets = self.array_field(array, HASH_LEN, Region::IteratedShape);
        let is_packed = self.ir.compare_with(Condition::Equal, buckets, 0);
        let is_packed =
            self.decide(is_packed, self.site.saw(Seen::PACKED), self.site.saw(Seen::HASHED), ExitReason::Layout);
        let end = if is_packed { self.array_field(array, PACKED_LEN, Region::IteratedShape) } else { buckets };
        self.leave_loop_unless_below(position, end)?;
        if self.ir.at.is_dead || !super::Site::new(self.scope().body, self.site.pc.next()).saw(Seen::RAN) {
            self.leave(ExitReason::Unrecorded);
            return Some(());
        }
        let data = self.array_field(array, DATA, Region::IteratedShape);
        let address = self.nth(data, position, if is_packed { SLOT } else { size_of::<Bucket>() });
        let destinations = (self.destination(Field::Dst)?, self.destination(Field::B)?);
        let value = self
            .load(Place::Heap(address), self.site.seen.element, Need::Presence)
            .filter(|value| !value.is(Tag::Undef))?;
        let key = match self.site.instr.b {
            Operand::Unused => value,
            _ if is_packed => self.typed(Tag::Int, position),
            _ => self.bucket_key(address),
        };
        let next = self.ir.binary_with(Binary::Add, position, 1);
        let next = self.typed(Tag::Raw, next);
        self.peek(iterator + 1);
        self.set(iterator + 1, next);
        for (destination, value) in [(destinations.0, value), (destinations.1, key)] {
            destination.into_iter().for_each(|place| self.put(place, value));
        }
        Some(())
    }
}
