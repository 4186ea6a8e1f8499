//! The slots of the frames, as SSA values, and who owns what.
//!
//! A slot may *borrow* its value: hold it without a share. Copying a variable or reading an element borrows, so most
//! counting never happens. A borrow is safe while its owner lives, which leads to three rules. Before anything can
//! free a value, borrows take a share, unless another slot owns the very same SSA value. Before anything is changed
//! in place on the strength of its count, all borrows of that type take a share. And an exit takes the shares that
//! the interpreter expects.

use phpr_bytecode::{CALL_HEADER_SLOTS, Operand};
use phpr_engine::code::Ins;
use phpr_engine::frame::{FrameFlags, SLOT};
use phpr_opt::trace::{Address, Emitter, Op, Range, Region, Regions, Type, Unary, ValueId, Width};
use phpr_value::heap::Observers;
use phpr_value::{Tag, TagSet, Value};

use super::Builder;

/// A PHP value in SSA form. With one possible tag, `tag` is constant; if that tag is the float's, `bits` is a float.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Val {
    pub tags: TagSet,
    pub tag: ValueId,
    pub bits: ValueId,
    /// It holds a share, if it is counted.
    pub owned: bool,
}

impl Val {
    pub fn borrowed(self) -> Val {
        Val { owned: false, ..self }
    }

    pub fn is(self, tag: Tag) -> bool {
        self.tags == TagSet::of(tag)
    }

    pub fn may_be_counted(self) -> bool {
        self.tags.overlaps(TagSet::COUNTED)
    }
}

/// How much of a slot's memory is out of date.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Stale {
    Nothing,
    Payload,
    Both,
}

/// The words of a frame's header that are not values.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Header {
    pub func: ValueId,
    pub argc: u32,
    pub flags: FrameFlags,
    /// The caller's first slot and instruction, once the call has started.
    pub link: Option<(usize, *const Ins)>,
    pub magic_name: Option<ValueId>,
    pub is_stored: bool,
}

impl Header {
    pub fn new(func: ValueId, argc: u32, flags: FrameFlags) -> Header {
        Header { func, argc, flags, link: None, magic_name: None, is_stored: false }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Slot {
    Dead,
    /// Only in memory, which owns it, with one of these tags.
    Memory(TagSet),
    Value(Val, Stale),
    Header(Header),
}

/// Where a frame's parts are, in slots from its start. The closure's word is laid out like an object's payload.
pub(super) const THIS: usize = 0;
pub(super) const HEADER: usize = 1;
pub(super) const CLOSURE: usize = 3;
pub(super) const VARIABLES: usize = CALL_HEADER_SLOTS as usize;

const _: () = assert!(std::mem::offset_of!(phpr_engine::Frame, closure) == CLOSURE * SLOT);

/// What a variable can hold.
pub(super) const ANY_VARIABLE: TagSet = TagSet::MIXED.or(TagSet::UNDEF).or(TagSet::REF);
/// The tags whose payload means nothing.
pub(super) const BARE: TagSet = TagSet::UNDEF.or(TagSet::NULL).or(TagSet::BOOL);

pub(super) fn frame_address(index: usize) -> Address {
    Address { base: Emitter::FRAME, offset: (index * SLOT) as i32, region: Region::Volatile }
}

impl Builder<'_> {
    pub(super) fn index_of(&self, operand: Operand) -> Option<usize> {
        let scope = self.scope();
        Some(match operand {
            Operand::This => scope.base + THIS,
            Operand::Var(id) => scope.base + VARIABLES + id.0 as usize,
            Operand::Tmp(id) | Operand::Peek(id) => scope.base + scope.body.offset_of(id) / SLOT,
            _ => return None,
        })
    }

    /// The first slot after the innermost frame.
    pub(super) fn past_frame(&self) -> usize {
        self.scope().base + self.scope().func.frame_size.get() as usize / SLOT
    }

    pub(super) fn slot(&self, index: usize) -> Slot {
        self.slots.get(index).copied().unwrap_or(Slot::Dead)
    }

    /// Changes how a slot is described, in a way that the open exits would agree with.
    pub(super) fn describe(&mut self, index: usize, slot: Slot) {
        if self.slots.len() <= index {
            self.slots.resize(index + 1, Slot::Dead);
        }
        self.slots[index] = slot;
    }

    pub(super) fn replace(&mut self, index: usize, slot: Slot) {
        self.describe(index, slot);
        self.open_exits.clear();
    }

    /// Writes a slot, whose old contents the caller has dealt with.
    pub(super) fn set(&mut self, index: usize, value: Val) {
        let stored_tags = match self.slot(index) {
            Slot::Memory(tags) => tags,
            Slot::Value(old, Stale::Nothing | Stale::Payload) => old.tags,
            _ => TagSet::EMPTY,
        };
        let keeps_tag = stored_tags == value.tags && value.tags.single().is_some();
        self.replace(index, Slot::Value(value, if keeps_tag { Stale::Payload } else { Stale::Both }));
    }

    pub(super) fn typed(&mut self, tag: Tag, bits: ValueId) -> Val {
        Val { tags: TagSet::of(tag), tag: self.ir.int(tag as i64), bits, owned: false }
    }

    pub(super) fn fresh(&mut self, tag: Tag, bits: ValueId) -> Val {
        Val { owned: true, ..self.typed(tag, bits) }
    }

    pub(super) fn boolean(&mut self, truth: ValueId) -> Val {
        let (tag, bits) = (self.ir.unary(Unary::BoolToTag, truth), self.ir.int(0));
        self.refined(Val { tags: TagSet::BOOL, tag, bits, owned: false })
    }

    /// A value that something else keeps alive for the rest of the request.
    pub(super) fn constant(&mut self, value: &Value) -> Val {
        let bits = match value.as_float() {
            Some(float) => self.ir.float(float),
            None => self.ir.int(if BARE.has(value.tag()) { 0 } else { value.bits() as i64 }),
        };
        self.typed(value.tag(), bits)
    }

    /// The value that a constant stands for.
    pub(super) fn known_value(&self, value: Val) -> Option<std::mem::ManuallyDrop<Value>> {
        let (tag, bits) = (value.tags.single()?, self.ir.trace.constant(value.bits)?);
        // SAFETY: only `constant` makes a counted constant, and its share is only borrowed.
        Some(std::mem::ManuallyDrop::new(unsafe { Value::from_parts(tag, bits as u64) }))
    }

    /// The payload as a word.
    pub(super) fn word(&mut self, value: Val) -> ValueId {
        if self.ir.trace[value.bits].ty == Type::Float {
            self.ir.unary(Unary::FloatToBits, value.bits)
        } else {
            value.bits
        }
    }

    /// Applies what has been learnt about a value's tag.
    pub(super) fn refined(&mut self, value: Val) -> Val {
        let tags = self.possible_tags(value.tag, value.tags);
        let bits = match self.ir.trace[value.bits].ty {
            _ if tags.within(BARE) => self.ir.int(0),
            Type::Int if tags == TagSet::FLOAT => self.ir.unary(Unary::BitsToFloat, value.bits),
            _ => value.bits,
        };
        Val { tags, tag: tags.single().map_or(value.tag, |tag| self.ir.int(tag as i64)), bits, owned: value.owned }
    }

    pub(super) fn possible_tags(&self, tag: ValueId, tags: TagSet) -> TagSet {
        let known = match self.ir.constant(tag).and_then(|tag| Tag::ALL.get(tag as usize)) {
            Some(&tag) => TagSet::of(tag),
            None => self.ir.at.facts.tags(tag),
        };
        // They exclude each other only in code that cannot run.
        Some(tags.and(known)).filter(|both| !both.is_empty()).unwrap_or(tags)
    }

    /// A slot's value as it is, loaded if need be.
    pub(super) fn peek(&mut self, index: usize) -> Val {
        let address = frame_address(index);
        let (mut value, stale) = match self.slot(index) {
            Slot::Value(value, stale) => (value, stale),
            Slot::Memory(tags) => {
                let tag = match tags.single() {
                    Some(tag) => self.ir.int(tag as i64),
                    None => self.ir.load(Width::Byte, address.plus(Value::TAG_OFFSET)),
                };
                (Val { tags, tag, bits: self.ir.load(Width::Word, address), owned: true }, Stale::Nothing)
            }
            // An outer loop's iterator that a handler inherits, or code that cannot run.
            Slot::Dead | Slot::Header(_) => return self.constant(&Value::UNDEF),
        };
        let is_new_float =
            self.ir.trace[value.bits].ty == Type::Int && self.possible_tags(value.tag, value.tags) == TagSet::FLOAT;
        if is_new_float && stale == Stale::Nothing {
            value.bits = self.ir.load(Width::Float, address);
        }
        let value = self.refined(value);
        self.describe(index, Slot::Value(value, stale));
        value
    }

    /// Moves a value out of its slot.
    pub(super) fn take(&mut self, index: usize) -> Val {
        let value = self.peek(index);
        self.replace(index, Slot::Dead);
        value
    }

    /// Whether the value is known to have script lifetime, so that it needs no counting.
    fn is_permanent(&self, value: Val) -> bool {
        !value.may_be_counted()
            || self.known_value(value).is_some_and(|known| known.refcount().is_some_and(|count| count < 0))
            || (value.is(Tag::Str) && self.single_byte(value.bits).is_some())
    }

    /// The value with a share of its own.
    pub(super) fn owned(&mut self, value: Val) -> Val {
        if !value.owned && !self.is_permanent(value) {
            self.ir.push(Op::Retain { tag: value.tag, bits: value.bits }, Type::Void, Range::FULL);
            if value.tags.has(Tag::Array) {
                self.ir.at.facts.forget(Regions::of(Region::Uniqueness));
            }
        }
        Val { owned: true, ..value }
    }

    pub(super) fn own(&mut self, index: usize) {
        if let Slot::Value(value @ Val { owned: false, .. }, stale) = self.slot(index) {
            let value = self.refined(value);
            let value = self.owned(value);
            self.replace(index, Slot::Value(value, stale));
        }
    }

    /// Brings a slot's memory up to date.
    pub(super) fn flush(&mut self, index: usize) {
        match self.slot(index) {
            Slot::Value(value, stale @ (Stale::Payload | Stale::Both)) => {
                for (width, address, part) in self.stores_for(index, value, stale) {
                    self.ir.store(width, address, part);
                }
                self.describe(index, Slot::Value(value, Stale::Nothing));
            }
            Slot::Header(header) if !header.is_stored => self.store_header(index - HEADER, header),
            _ => {}
        }
    }

    pub(super) fn stores_for(
        &self,
        index: usize,
        value: Val,
        stale: Stale,
    ) -> impl Iterator<Item = (Width, Address, ValueId)> + use<> {
        let address = frame_address(index);
        let width = if self.ir.trace[value.bits].ty == Type::Float { Width::Float } else { Width::Word };
        let payload = (stale != Stale::Nothing && !value.tags.within(BARE)).then_some((width, address, value.bits));
        let tag = (stale == Stale::Both).then_some((Width::Byte, address.plus(Value::TAG_OFFSET), value.tag));
        payload.into_iter().chain(tag)
    }

    /// Hands a slot back to memory.
    pub(super) fn spill(&mut self, index: usize) {
        self.own(index);
        self.flush(index);
        if let Slot::Value(value, _) = self.slot(index) {
            self.describe(index, Slot::Memory(self.possible_tags(value.tag, value.tags)));
        }
    }

    fn find_slot(&self, is_wanted: impl Fn(Val) -> bool) -> Option<usize> {
        self.slots
            .iter()
            .position(|slot| matches!(slot, Slot::Value(value, _) if value.may_be_counted() && is_wanted(*value)))
    }

    fn has_owner(&self, bits: ValueId) -> bool {
        self.ir.trace.constant(bits).is_some() || self.find_slot(|other| other.owned && other.bits == bits).is_some()
    }

    /// Gives a share to each borrow that only the heap keeps alive.
    pub(super) fn secure_borrows(&mut self) {
        while let Some(index) =
            self.find_slot(|value| !value.owned && !self.is_permanent(value) && !self.has_owner(value.bits))
        {
            self.own(index);
        }
    }

    /// Makes the counts of all values with this tag true.
    pub(super) fn count_borrows(&mut self, tag: Tag) {
        let is_uncounted =
            |this: &Self, value: Val| this.ir.trace.constant(value.bits).is_none() && !this.is_permanent(value);
        while let Some(index) = self.find_slot(|value| !value.owned && value.tags.has(tag) && is_uncounted(self, value))
        {
            self.own(index);
        }
    }

    /// Gives up a value's share at the end of the instruction.
    pub(super) fn discard(&mut self, value: Val) {
        if value.owned && value.may_be_counted() {
            self.garbage.push(value);
        }
    }

    /// Collects garbage whose contents all live on in slots, so that no destructor can become due.
    pub(super) fn release_emptied(&mut self) {
        let poll_after = self.poll_after;
        self.collect_garbage();
        self.poll_after = poll_after;
    }

    pub(super) fn collect_garbage(&mut self) {
        let mut garbage = std::mem::take(&mut self.garbage);
        garbage.iter_mut().for_each(|value| *value = self.refined(*value));
        // A slot that borrows the same value inherits the share.
        garbage.retain(|&value| {
            let heir = self.find_slot(|other| !other.owned && other.bits == value.bits && other.tag == value.tag);
            if let Some((index, Slot::Value(other, stale))) = heir.map(|index| (index, self.slots[index])) {
                self.replace(index, Slot::Value(Val { owned: true, ..other }, stale));
            }
            heir.is_none() && !self.is_permanent(value)
        });
        if garbage.iter().any(|value| !self.has_owner(value.bits)) {
            self.secure_borrows();
        }
        for value in garbage {
            self.ir.push(Op::Release { tag: value.tag, bits: value.bits }, Type::Void, Range::FULL);
            if self.observers.contains(Observers::FINALIZERS) && !value.tags.and(TagSet::COUNTED).within(TagSet::STR) {
                self.poll_after = Some(self.site.ins);
            }
        }
    }
}
