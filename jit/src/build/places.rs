//! Reading operands and writing results, with guards on the tags that were recorded.

use std::mem::offset_of;

use phpr_bytecode::{Operand, Update};
use phpr_engine::code::Field;
use phpr_engine::interp::record::DIRECT;
use phpr_opt::trace::{Address, Binary, Condition, Region, Regions, Type, Unary, ValueId, Width};
use phpr_value::reference::RefBox;
use phpr_value::{Tag, TagSet, Value};

use super::Builder;
use super::slots::{ANY_VARIABLE, BARE, Slot, Val};
use crate::exit::ExitReason;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Place {
    Frame(usize),
    Heap(Address),
}

/// How well a translation needs to know a value's tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// One tag, or the two booleans.
    Exact,
    /// Only whether it is absent.
    Presence,
    /// Nothing, since it is about to be replaced; but a guard is cheaper than code to release it.
    Disposal,
}

const UNCOUNTED: TagSet = TagSet::ALL.without(TagSet::COUNTED);

/// The first of the groups that exact translations tell apart.
fn first_kind(tags: TagSet) -> TagSet {
    let order = [TagSet::INT, TagSet::STR, TagSet::FLOAT, TagSet::ARRAY, TagSet::OBJECT, TagSet::BOOL];
    let kinds = order.into_iter().chain(Tag::ALL.map(TagSet::of));
    kinds.map(|kind| kind.and(tags)).find(|kind| !kind.is_empty()).unwrap_or(tags)
}

impl Builder<'_> {
    /// Whether a tag, known to be among `possible`, is among `wanted`.
    pub(super) fn tag_test(&mut self, tag: ValueId, possible: TagSet, wanted: TagSet) -> ValueId {
        let (inside, outside) = (possible.and(wanted), possible.without(wanted));
        let highest = |tags: TagSet| i64::from(tags.0.ilog2());
        let lowest = |tags: TagSet| i64::from(tags.0.trailing_zeros());
        if inside.is_empty() || outside.is_empty() {
            self.ir.bool(outside.is_empty())
        } else if let Some(only) = inside.single() {
            self.ir.compare_with(Condition::Equal, tag, only as i64)
        } else if highest(inside) < lowest(outside) {
            self.ir.compare_with(Condition::Less, tag, lowest(outside))
        } else if outside.single().is_some() || highest(outside) < lowest(inside) {
            let is_outside = self.tag_test(tag, possible, outside);
            self.ir.unary(Unary::Not, is_outside)
        } else if !outside.iter().any(|other| (lowest(inside)..=highest(inside)).contains(&(other as i64))) {
            let distance = self.ir.binary_with(Binary::Sub, tag, lowest(inside));
            self.ir.compare_with(Condition::Below, distance, highest(inside) - lowest(inside) + 1)
        } else {
            let mask = self.ir.int(outside.0.into());
            let shifted = self.ir.binary(Binary::ShiftRightUnsigned, mask, tag);
            let bit = self.ir.binary_with(Binary::And, shifted, 1);
            self.ir.compare_with(Condition::Equal, bit, 0)
        }
    }

    /// Goes on where the tag is among `wanted`. The rest is another case if it was `also_seen`, and otherwise an exit.
    pub(super) fn narrow(&mut self, tag: ValueId, possible: TagSet, wanted: TagSet, also_seen: bool) -> TagSet {
        let (condition, forks) = (self.tag_test(tag, possible, wanted), self.forks.len());
        let tags = match self.decide(condition, true, also_seen, ExitReason::Type) {
            true => possible.and(wanted),
            false if also_seen => possible.without(wanted),
            false => {
                self.leave(ExitReason::Type);
                wanted
            }
        };
        if let Some(fork) = self.forks.get_mut(forks) {
            fork.cursor.facts.restrict(tag, possible.without(wanted));
        }
        if tags != possible && self.ir.trace.constant(tag).is_none() {
            self.ir.at.facts.restrict(tag, tags);
        }
        tags
    }

    /// Guards a tag by what was recorded, as far as `need` asks. A reference is always told apart.
    pub(super) fn restrict(&mut self, tag: ValueId, possible: TagSet, seen: TagSet, need: Need) -> Option<TagSet> {
        let possible = self.possible_tags(tag, possible);
        let seen =
            if seen.has(Tag::Ref) && !seen.overlaps(DIRECT) && possible.has(Tag::Ref) { TagSet::REF } else { seen };
        let seen = if seen.overlaps(TagSet::BOOL) { seen.or(TagSet::BOOL) } else { seen };
        let likely = [seen, TagSet::MIXED, TagSet::ALL]
            .map(|tags| tags.and(possible))
            .into_iter()
            .find(|tags| !tags.is_empty())?;
        let wanted = match need {
            _ if likely.has(Tag::Ref) => TagSet::REF,
            Need::Disposal if likely.within(UNCOUNTED) && likely.single().is_none() => UNCOUNTED,
            Need::Disposal if likely.single().is_none() => possible.without(TagSet::REF),
            Need::Exact | Need::Presence if likely.has(Tag::Undef) => TagSet::UNDEF,
            Need::Exact if first_kind(likely) != likely && !seen.overlaps(possible) => return None,
            Need::Exact => first_kind(likely),
            Need::Presence if first_kind(likely) != likely && !likely.within(UNCOUNTED) => {
                possible.without(TagSet::UNDEF.or(TagSet::REF))
            }
            Need::Presence | Need::Disposal => likely,
        };
        let tags = self.narrow(tag, possible, wanted, !likely.within(wanted));
        if tags.within(wanted) { Some(tags) } else { self.restrict(tag, tags, likely.or(DIRECT), need) }
    }

    /// A handle among the elements cannot change when a number replaces a number, so it has a region of its own.
    fn payload_address(address: Address, tags: TagSet) -> Address {
        let is_handle = address.region == Region::Element && tags.within(TagSet::COUNTED);
        Address { region: if is_handle { Region::ElementHandle } else { address.region }, ..address }
    }

    pub(super) fn load_tag(&mut self, address: Address) -> ValueId {
        self.ir.load(Width::Byte, address.plus(Value::TAG_OFFSET))
    }

    /// What a place holds, borrowed.
    pub(super) fn contents(&mut self, place: Place) -> Val {
        match place {
            Place::Frame(index) => self.peek(index).borrowed(),
            Place::Heap(address) => {
                let tag = self.load_tag(address);
                let tags = self.possible_tags(tag, ANY_VARIABLE.or(TagSet::of(Tag::Raw)));
                let width = if tags == TagSet::FLOAT { Width::Float } else { Width::Word };
                let bits = if tags.within(BARE) {
                    self.ir.int(0)
                } else {
                    self.ir.load(width, Self::payload_address(address, tags))
                };
                self.refined(Val { tags, tag, bits, owned: false })
            }
        }
    }

    fn restrict_place(&mut self, place: Place, possible: TagSet, seen: TagSet, need: Need) -> Option<TagSet> {
        let (tag, tags) = match place {
            Place::Frame(index) => Some(self.peek(index)).map(|value| (value.tag, value.tags))?,
            Place::Heap(address) => (self.load_tag(address), possible),
        };
        let tags = self.restrict(tag, tags, seen, need)?;
        if self.ir.trace.constant(tag).is_none() {
            self.ir.at.facts.restrict(tag, tags);
        }
        Some(tags)
    }

    pub(super) fn referent(&self, reference: ValueId) -> Place {
        Place::Heap(self.ir.address(reference, offset_of!(RefBox, value), Region::Reference))
    }

    /// Guards a place's tag, and follows its reference if it holds one. Returns that reference too.
    fn resolve(&mut self, place: Place, seen: TagSet, need: Need) -> Option<(Place, Option<ValueId>)> {
        if self.restrict_place(place, ANY_VARIABLE, seen, need)? != TagSet::REF {
            return Some((place, None));
        }
        let reference = self.contents(place).bits;
        let target = self.referent(reference);
        self.restrict_place(target, TagSet::MIXED, seen.and(TagSet::MIXED), need)?;
        Some((target, Some(reference)))
    }

    /// Where a place's value is, to read it or to change what is inside it.
    pub(super) fn locate(&mut self, place: Place, seen: TagSet, need: Need) -> Option<Place> {
        self.resolve(place, seen, need).map(|(place, _)| place)
    }

    /// Where a place's value is, to replace it.
    pub(super) fn writable(&mut self, place: Place, seen: TagSet, need: Need) -> Option<Place> {
        let (place, reference) = self.resolve(place, seen, need)?;
        if let Some(reference) = reference {
            let sources = self.ir.address(reference, offset_of!(RefBox, type_sources), Region::Binding);
            let sources = self.ir.load(Width::Word, sources);
            let is_untyped = self.ir.compare_with(Condition::Equal, sources, 0);
            self.guard(is_untyped, true, ExitReason::TypedReference);
        }
        Some(place)
    }

    /// The value at a place, borrowed; it may be absent.
    pub(super) fn load(&mut self, place: Place, seen: TagSet, need: Need) -> Option<Val> {
        self.locate(place, seen, need).map(|place| self.contents(place))
    }

    pub(super) fn known_address(&self, bits: ValueId) -> Option<Address> {
        self.loops.addresses.iter().rfind(|known| known.0 == bits).map(|known| known.1)
    }

    /// The place that an operand stands for. A temporary's address is known only if this tree computed it.
    pub(super) fn place(&mut self, field: Field) -> Option<Place> {
        let index = self.index_of(self.site.operand(field))?;
        let value = self.peek(index);
        match self.known_address(value.bits) {
            Some(address) if value.is(Tag::Indirect) => Some(Place::Heap(address)),
            _ => (!value.tags.has(Tag::Indirect)).then_some(Place::Frame(index)),
        }
    }

    /// As [`Self::place`], unless it is a temporary's own value, which would not outlive the instruction.
    pub(super) fn lasting_place(&mut self, field: Field) -> Option<Place> {
        let is_variable = matches!(self.site.operand(field), Operand::Var(_));
        self.place(field).filter(|place| is_variable || matches!(place, Place::Heap(_)))
    }

    /// A write fetch's result.
    pub(super) fn address_value(&mut self, address: Address) -> Val {
        let bits = self.ir.binary_with(Binary::Add, address.base, address.offset.into());
        self.loops.addresses.push((bits, address));
        self.typed(Tag::Indirect, bits)
    }

    pub(super) fn seen(&self, field: Field) -> TagSet {
        self.site.seen.operands[field as usize]
    }

    /// An operand, borrowed; an undefined variable is absent.
    pub(super) fn read_quietly(&mut self, field: Field, need: Need) -> Option<Val> {
        if let Operand::Const(id) = self.site.operand(field) {
            return Some(self.constant(self.scope().body.code.literal(id)));
        }
        let place = self.place(field)?;
        self.load(place, self.seen(field), need)
    }

    pub(super) fn read(&mut self, field: Field, need: Need) -> Option<Val> {
        self.read_quietly(field, need).filter(|value| !value.tags.has(Tag::Undef))
    }

    pub(super) fn optional_operand(&mut self, field: Field, default: &Value) -> Option<Val> {
        match self.site.operand(field) {
            Operand::Unused => Some(self.constant(default)),
            _ => self.read(field, Need::Presence),
        }
    }

    /// An operand that is to be stored as it is, unless it is a temporary that may be a reference.
    pub(super) fn read_unbound(&mut self, field: Field) -> Option<Val> {
        let is_reference = matches!(self.site.operand(field), Operand::Tmp(_)) && self.seen(field).has(Tag::Ref);
        (!is_reference).then(|| self.read(field, Need::Presence))?
    }

    /// Lets go of an operand, if it is a temporary.
    pub(super) fn consume(&mut self, field: Field) {
        if let operand @ Operand::Tmp(_) = self.site.operand(field)
            && let Some(index) = self.index_of(operand)
        {
            let value = self.take(index);
            self.discard(value);
        }
    }

    /// Consumes an operand whose value is to be kept: a temporary's share goes with it.
    pub(super) fn consume_into(&mut self, field: Field, value: Val) -> Val {
        let garbage = self.garbage.len();
        self.consume(field);
        let is_same = self.garbage.get(garbage).is_some_and(|spent| spent.bits == value.bits);
        Val { owned: is_same && self.garbage.pop().is_some(), ..value }
    }

    /// Prepares to write a result. The inner `None` is an unused one.
    pub(super) fn destination(&mut self, field: Field) -> Option<Option<Place>> {
        let operand = self.site.operand(field);
        match (operand, self.index_of(operand).map(Place::Frame)) {
            (Operand::Var(_), Some(place)) => {
                // Trees make dead scalars absent, which the recorder seldom sees; and an exit from midway records nothing.
                let unseen = match self.midway {
                    Some(_) if self.knowledge.has_failed(self.scope().func, self.site.pc) => TagSet::MIXED,
                    None if self.seen(field).overlaps(TagSet::COUNTED) => TagSet::EMPTY,
                    _ => TagSet::UNDEF.or(TagSet::NULL),
                };
                self.writable(place, self.seen(field).or(unseen), Need::Disposal).map(Some)
            }
            (_, place) => Some(place),
        }
    }

    /// Replaces a place's contents.
    pub(super) fn put(&mut self, place: Place, value: Val) {
        match place {
            Place::Frame(index) => {
                let is_variable =
                    index < self.scope().base + super::slots::VARIABLES + self.scope().func.variable_count as usize;
                if is_variable {
                    let old = self.peek(index);
                    self.discard(old);
                } else {
                    self.describe(index, Slot::Dead);
                }
                self.set(index, value);
            }
            Place::Heap(address) => {
                let (old, value) = (self.contents(place), self.owned(value));
                self.overwrite(address, old, value);
                self.discard(Val { owned: true, ..old });
            }
        }
    }

    /// Stores a value on the heap, with no counting.
    pub(super) fn overwrite(&mut self, address: Address, old: Val, value: Val) {
        self.open_exits.clear();
        if address.region == Region::Element && (old.may_be_counted() || value.may_be_counted()) {
            self.ir.at.facts.forget(Regions::payloads(Region::Element).or(Regions::payloads(Region::ElementHandle)));
        }
        let width = if self.ir.trace[value.bits].ty == Type::Float { Width::Float } else { Width::Word };
        if !value.tags.within(BARE) {
            self.ir.store(width, Self::payload_address(address, value.tags), value.bits);
        }
        if old.tag != value.tag {
            self.ir.store(Width::Byte, address.plus(Value::TAG_OFFSET), value.tag);
        }
        if value.tags.single().is_none() {
            self.ir.at.facts.restrict(value.tag, value.tags);
        }
    }

    /// Stores a value, which it owns, in memory that held none.
    pub(super) fn initialize(&mut self, address: Address, value: Val) {
        let width = if self.ir.trace[value.bits].ty == Type::Float { Width::Float } else { Width::Word };
        if !value.tags.within(BARE) || value.tags.has(Tag::Undef) {
            self.ir.initialize(width, Self::payload_address(address, value.tags), value.bits);
        }
        self.ir.initialize(Width::Byte, address.plus(Value::TAG_OFFSET), value.tag);
    }

    /// Consumes the operands and writes the result.
    pub(super) fn finish(&mut self, destination: Option<Place>, result: Val) -> Option<()> {
        [Field::A, Field::B, Field::C].into_iter().for_each(|field| self.consume(field));
        match destination {
            Some(place) => self.put(place, result),
            None => self.discard(result),
        }
        Some(())
    }

    pub(super) fn copy(&mut self) -> Option<()> {
        let (destination, value) = (self.destination(Field::Dst)?, self.read_unbound(Field::A)?);
        self.finish(destination, value)
    }

    pub(super) fn free(&mut self) -> Option<()> {
        matches!(self.site.instr.a, Operand::Tmp(_)).then(|| self.consume(Field::A))
    }

    pub(super) fn unset(&mut self) -> Option<()> {
        let (index, absent) = (self.index_of(self.site.instr.a)?, self.constant(&Value::UNDEF));
        self.put(Place::Frame(index), absent);
        Some(())
    }

    pub(super) fn assign(&mut self, update: Update) -> Option<()> {
        let place = self.lasting_place(Field::A)?;
        self.update(place, self.seen(Field::A), update, None)
    }
}
