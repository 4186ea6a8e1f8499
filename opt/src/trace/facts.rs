//! What is known at one point of a trace: available expressions, the contents of memory, and bounds.
//!
//! Facts flow forward with the code as it is built. Where paths join, only those on every path survive, so each one
//! dominates its uses.

use alloc::vec::Vec;

use phpr_value::TagSet;

use super::{Op, Range, ValueId, Width};

/// A part of memory. A store changes only its own region.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Region {
    /// Never changes while the trace can see it: an object's class, a closure's captures.
    Immutable,
    /// Never remembered: frames, counts and flags.
    Volatile,
    /// The lengths and storage of arrays, and where their keys are.
    ArrayShape,
    /// The same, for an array that a `foreach` holds a share of.
    IteratedShape,
    /// Whether an array is unshared.
    Uniqueness,
    StringBytes,
    Element,
    /// The payloads of elements that are known to be counted.
    ElementHandle,
    Reference,
    /// The typed properties bound to references.
    Binding,
    Static,
    /// By slot.
    Property(u32),
}

/// A set of regions. In those that hold PHP values, the tags count apart from the payloads.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Regions(u64);

impl Regions {
    /// Everything that PHP code can change.
    pub const MUTABLE: Self = Self(!Self::of(Region::IteratedShape).0);

    /// Every property's slot.
    pub const PROPERTIES: Self = {
        let bits = u32::MAX as u64 & !(Self::bit(Region::Property(0)) - 1);
        Self(bits | bits << 32)
    };

    const fn bit(region: Region) -> u64 {
        1 << match region {
            Region::Immutable | Region::Volatile => return 0,
            Region::ArrayShape => 0,
            Region::IteratedShape => 1,
            Region::Uniqueness => 2,
            Region::StringBytes => 3,
            Region::Element => 4,
            Region::Reference => 5,
            Region::Static => 6,
            Region::ElementHandle => 7,
            Region::Binding => 8,
            Region::Property(slot) => 9 + slot % 23,
        }
    }

    pub const fn of(region: Region) -> Self {
        Self(Self::bit(region) | Self::bit(region) << 32)
    }

    pub const fn payloads(region: Region) -> Self {
        Self::accessed(region, Width::Word)
    }

    pub(super) const fn accessed(region: Region, width: Width) -> Self {
        Self(Self::bit(region) << if matches!(width, Width::Byte) { 32 } else { 0 })
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
struct Available {
    /// Compared first, since most searches fail.
    digest: u32,
    op: Op,
    value: ValueId,
    depends_on: Regions,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    available: Vec<Available>,
    ranges: Vec<(ValueId, Range)>,
    tags: Vec<(ValueId, TagSet)>,
    /// What has been changed since this was last reset; a loop's header may rely on the rest.
    pub changed: Regions,
}

/// Old facts are dropped past this many: they would cost more in registers and in copying than they save.
const CAPACITY: usize = 64;

fn digest(op: &Op) -> u32 {
    let mut digest = if let Op::Load(_, address) = op { address.offset as u32 } else { 0 };
    op.operands(|value| digest = digest.wrapping_mul(0x9E37_79B1).wrapping_add(value.0));
    digest
}

fn push_capped<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= CAPACITY {
        list.drain(..CAPACITY / 4);
    }
    list.push(item);
}

/// In a list that is sorted by value, whose oldest entries are therefore the ones to be dropped.
#[inline]
fn lookup<T: Copy>(list: &[(ValueId, T)], value: ValueId) -> Option<T> {
    list.iter().rev().find(|known| known.0 <= value).filter(|known| known.0 == value).map(|known| known.1)
}

fn set<T>(list: &mut Vec<(ValueId, T)>, value: ValueId, fact: T) {
    if list.len() >= 2 * CAPACITY {
        list.drain(..CAPACITY / 2);
    }
    match list.iter().rposition(|known| known.0 <= value) {
        Some(index) if list[index].0 == value => list[index].1 = fact,
        before => list.insert(before.map_or(0, |index| index + 1), (value, fact)),
    }
}

/// Keeps the entries that both sorted lists have, combined.
fn intersect<T: Copy>(ours: &mut Vec<(ValueId, T)>, theirs: &[(ValueId, T)], combine: fn(T, T) -> T) {
    let mut theirs = theirs.iter().peekable();
    ours.retain_mut(|(value, fact)| {
        while theirs.next_if(|other| other.0 < *value).is_some() {}
        theirs.next_if(|other| other.0 == *value).map(|other| *fact = combine(*fact, other.1)).is_some()
    });
}

impl Facts {
    pub fn find(&self, op: &Op) -> Option<ValueId> {
        let digest = digest(op);
        self.available.iter().rev().find(|known| known.digest == digest && known.op == *op).map(|known| known.value)
    }

    pub fn remember(&mut self, op: Op, value: ValueId) {
        let digest = digest(&op);
        match self.available.iter_mut().rev().find(|known| known.digest == digest && known.op == op) {
            Some(known) => known.value = value,
            None => self.learn(op, value),
        }
    }

    /// As [`Self::remember`], for an operation that is not known yet.
    pub(super) fn learn(&mut self, op: Op, value: ValueId) {
        let depends_on = match op {
            Op::Load(_, address) if address.region == Region::Volatile => return,
            Op::Query(_, Region::Volatile) => return,
            Op::Load(width, address) => Regions::accessed(address.region, width),
            Op::Query(_, region) => Regions::of(region),
            _ => Regions::default(),
        };
        push_capped(&mut self.available, Available { digest: digest(&op), op, value, depends_on });
    }

    /// Makes everything that yields `old` yield `new`, which is known to be equal.
    pub(super) fn substitute(&mut self, old: ValueId, new: ValueId) {
        self.available.iter_mut().filter(|known| known.value == old).for_each(|known| known.value = new);
    }

    pub fn forget(&mut self, regions: Regions) {
        self.forget_unless(regions, |_| false);
    }

    pub(super) fn forget_unless(&mut self, regions: Regions, is_spared: impl Fn(&Op) -> bool) {
        self.changed = self.changed.or(regions);
        self.available.retain(|known| !known.depends_on.overlaps(regions) || is_spared(&known.op));
    }

    /// Keeps only the expressions for which `keep` holds, given their values.
    pub(super) fn retain_values(&mut self, keep: impl Fn(ValueId) -> bool) {
        self.available.retain(|known| keep(known.value));
    }

    #[inline]
    pub(super) fn range(&self, value: ValueId) -> Option<Range> {
        lookup(&self.ranges, value)
    }

    pub(super) fn bound(&mut self, value: ValueId, range: Range) {
        set(&mut self.ranges, value, range);
    }

    /// The tags that a tag value can be.
    #[inline]
    pub fn tags(&self, tag: ValueId) -> TagSet {
        lookup(&self.tags, tag).unwrap_or(TagSet::ALL)
    }

    pub fn restrict(&mut self, tag: ValueId, tags: TagSet) {
        set(&mut self.tags, tag, tags);
    }

    /// Keeps what also holds on another path.
    pub fn join(&mut self, other: &Facts) {
        self.changed = self.changed.or(other.changed);
        // Both lists are in the order of learning, so the next match is usually at or just after the last.
        let mut rest = &other.available[..];
        self.available.retain(|fact| {
            let found = rest.iter().position(|known| known.digest == fact.digest && known == fact);
            found.map(|index| rest = &rest[index + 1..]).is_some()
        });
        intersect(&mut self.ranges, &other.ranges, Range::union);
        intersect(&mut self.tags, &other.tags, TagSet::or);
    }
}
