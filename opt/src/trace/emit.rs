//! Building a trace, optimizing each operation as it is emitted.

use alloc::vec::Vec;

use super::*;

/// A place in a trace that is being built, with what is known there.
#[derive(Clone, Debug)]
pub struct Cursor {
    pub block: BlockId,
    pub facts: Facts,
    /// A guard that always fails came before, so nothing emitted here runs.
    pub is_dead: bool,
}

/// A dead cursor, in a block that nothing leads to.
impl Default for Cursor {
    fn default() -> Self {
        Self { block: BlockId(1), facts: Facts::default(), is_dead: true }
    }
}

/// The size of a trace at some moment, to go back to.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    nodes: usize,
    pub blocks: usize,
    pub snapshots: usize,
}

pub struct Emitter {
    pub trace: Trace,
    pub at: Cursor,
    constants: hashbrown::HashMap<(u8, i64), ValueId>,
}

/// Every trace starts with these integers, from zero, and then the two booleans: tags are asked for all the time.
const SMALL_INTS: u32 = 17;

impl Default for Emitter {
    fn default() -> Self {
        let frame = Node { op: Op::Frame, ty: Type::Int, range: Range::FULL, was_bounded: false };
        let trace =
            Trace { nodes: alloc::vec![frame], blocks: alloc::vec![Block::default(); 2], snapshots: Vec::new() };
        let at = Cursor { block: BlockId(0), is_dead: false, ..Cursor::default() };
        let mut emitter = Self { trace, at, constants: hashbrown::HashMap::new() };
        let common = (0..SMALL_INTS.into()).map(|bits| (Type::Int, bits)).chain([(Type::Bool, 0), (Type::Bool, 1)]);
        common.for_each(|(ty, bits)| _ = emitter.add(Op::Const(bits), ty, Range::new(bits, bits)));
        emitter
    }
}

impl Emitter {
    pub const FRAME: ValueId = ValueId(0);

    fn add(&mut self, op: Op, ty: Type, range: Range) -> ValueId {
        self.trace.nodes.push(Node { op, ty, range, was_bounded: false });
        ValueId(self.trace.nodes.len() as u32 - 1)
    }

    /// Appends an operation as it is.
    pub fn push(&mut self, op: Op, ty: Type, range: Range) -> ValueId {
        let id = self.add(op, ty, range);
        self.trace.blocks[self.at.block.0 as usize].body.push(id);
        id
    }

    /// Appends an operation that has no effect, unless its value is already at hand.
    pub fn share(&mut self, op: Op, ty: Type, range: Range) -> ValueId {
        self.at.facts.find(&op).unwrap_or_else(|| {
            let id = self.push(op, ty, range);
            self.at.facts.learn(op, id);
            id
        })
    }

    fn typed_constant(&mut self, ty: Type, bits: i64) -> ValueId {
        self.constants.get(&(ty as u8, bits)).copied().unwrap_or_else(|| {
            let id = self.add(Op::Const(bits), ty, Range::new(bits, bits));
            self.constants.insert((ty as u8, bits), id);
            id
        })
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> ValueId {
        if (value as u64) < SMALL_INTS.into() {
            ValueId(1 + value as u32)
        } else {
            self.typed_constant(Type::Int, value)
        }
    }

    pub fn float(&mut self, value: f64) -> ValueId {
        self.typed_constant(Type::Float, value.to_bits() as i64)
    }

    #[inline]
    pub fn bool(&mut self, value: bool) -> ValueId {
        ValueId(1 + SMALL_INTS + u32::from(value))
    }

    /// The value, if it is a constant or is known here to equal one.
    #[inline]
    pub fn constant(&self, id: ValueId) -> Option<i64> {
        self.trace.constant(id).or_else(|| {
            let range = self.range(id);
            (self.trace[id].ty != Type::Float && range.low == range.high).then_some(range.low)
        })
    }

    #[inline]
    pub fn range(&self, id: ValueId) -> Range {
        let node = &self.trace[id];
        if node.was_bounded { self.at.facts.range(id).unwrap_or(node.range) } else { node.range }
    }

    pub(super) fn bound(&mut self, id: ValueId, range: Range) {
        if self.trace.constant(id).is_none() {
            self.trace.nodes[id.0 as usize].was_bounded = true;
            self.at.facts.bound(id, range);
        }
    }

    /// An address, with a constant addend of its base moved into the offset.
    #[inline]
    pub fn address(&self, base: ValueId, offset: usize, region: Region) -> Address {
        match self.trace[base].op {
            Op::Binary(Binary::Add, inner, addend)
                if let Some(addend @ -0x100_0000..0x100_0000) = self.trace.constant(addend) =>
            {
                Address { base: inner, offset: offset as i32 + addend as i32, region }
            }
            _ => Address { base, offset: offset as i32, region },
        }
    }

    pub fn load(&mut self, width: Width, address: Address) -> ValueId {
        let (ty, range, other_view) = match width {
            Width::Byte => (Type::Int, Range::new(0, 255), None),
            Width::Half => (Type::Int, Range::HALF, None),
            Width::Word => (Type::Int, Range::FULL, Some((Width::Float, Unary::FloatToBits))),
            Width::Float => (Type::Float, Range::FULL, Some((Width::Word, Unary::BitsToFloat))),
        };
        if address.region == Region::Volatile {
            return self.push(Op::Load(width, address), ty, range);
        }
        if let Some((width, conversion)) = other_view
            && let Some(known) = self.at.facts.find(&Op::Load(width, address))
        {
            return self.unary(conversion, known);
        }
        self.share(Op::Load(width, address), ty, range)
    }

    pub fn store(&mut self, width: Width, address: Address, value: ValueId) {
        if address.region != Region::Volatile && self.at.facts.find(&Op::Load(width, address)) == Some(value) {
            return;
        }
        self.push(Op::Store(width, address, value), Type::Void, Range::FULL);
        if address.region != Region::Volatile {
            let is_apart = |op: &Op| matches!(op, Op::Load(_, other) if other.base == address.base && other.offset != address.offset);
            self.at.facts.forget_unless(Regions::accessed(address.region, width), is_apart);
            self.at.facts.remember(Op::Load(width, address), value);
        }
    }

    /// A store to memory that nothing has seen yet, which therefore changes no fact.
    pub fn initialize(&mut self, width: Width, address: Address, value: ValueId) {
        self.push(Op::Store(width, address, value), Type::Void, Range::FULL);
        self.at.facts.remember(Op::Load(width, address), value);
    }

    /// Forgets what a call into PHP code can change, and the values that would only be spilled around it.
    pub fn forget_across_call(&mut self) {
        self.at.facts.forget(Regions::MUTABLE);
        let trace = &self.trace;
        self.at.facts.retain_values(|value| trace.constant(value).is_some());
    }

    /// Leaves the trace unless `condition` is `expected`.
    pub fn guard(&mut self, condition: ValueId, expected: bool, snapshot: SnapshotId) {
        match self.constant(condition) {
            Some(known) if (known != 0) == expected => {}
            Some(_) => self.end(End::Exit(snapshot)),
            None => {
                if let Op::Unary(Unary::Not, inner) = self.trace[condition].op {
                    return self.guard(inner, !expected, snapshot);
                }
                self.push(Op::Guard(condition, expected, snapshot), Type::Void, Range::FULL);
                self.assume(condition, expected);
            }
        }
    }

    /// Records that a condition has a value from here on.
    pub fn assume(&mut self, condition: ValueId, holds: bool) {
        let known = self.bool(holds);
        self.at.facts.substitute(condition, known);
        self.bound(condition, Range::new(holds.into(), holds.into()));
        match self.trace[condition].op {
            Op::Unary(Unary::Not, inner) => self.assume(inner, !holds),
            Op::Binary(op @ (Binary::And | Binary::Or), left, right) if holds == (op == Binary::And) => {
                self.assume(left, holds);
                self.assume(right, holds);
            }
            Op::Second(checked) if !holds && let Op::Checked(op, left, right) = self.trace[checked].op => {
                let (range, _) = Range::checked(op, self.range(left), self.range(right));
                self.bound(checked, range);
            }
            Op::Compare(test, left, right) if self.trace[left].ty == Type::Int => {
                let (left_range, right_range) = Range::assume(test, holds, self.range(left), self.range(right));
                for (value, range) in [(left, left_range), (right, right_range)] {
                    if range != self.range(value) {
                        self.bound(value, range);
                    }
                }
                if holds && test == Condition::Equal && self.trace.constant(right).is_some() {
                    self.at.facts.substitute(left, right);
                }
            }
            _ => {}
        }
    }

    pub fn new_block(&mut self) -> BlockId {
        self.trace.blocks.push(Block::default());
        BlockId(self.trace.blocks.len() as u32 - 1)
    }

    pub fn param(&mut self, block: BlockId, ty: Type, range: Range) -> ValueId {
        let id = self.add(Op::Param, ty, range);
        self.trace.blocks[block.0 as usize].params.push(id);
        id
    }

    /// Ends the present block. What is emitted next is dead, until the cursor is moved.
    pub fn end(&mut self, end: End) {
        self.trace.blocks[self.at.block.0 as usize].end = end;
        (self.at.block, self.at.is_dead) = (self.new_block(), true);
    }

    /// Branches on a condition that is not constant: goes on where it is `taken`, and returns the other way.
    pub fn branch(&mut self, condition: ValueId, taken: bool) -> Cursor {
        let (here, there) = (self.new_block(), self.new_block());
        let (if_true, if_false) = if taken { (here, there) } else { (there, here) };
        self.trace.blocks[self.at.block.0 as usize].end = match self.trace[condition].op {
            Op::Unary(Unary::Not, inner) => End::Branch(inner, if_false, if_true),
            _ => End::Branch(condition, if_true, if_false),
        };
        let ours = Cursor { block: here, ..self.at.clone() };
        self.at.block = there;
        self.assume(condition, !taken);
        let other = core::mem::replace(&mut self.at, ours);
        self.assume(condition, taken);
        other
    }

    pub fn snapshot(&mut self, snapshot: Snapshot) -> SnapshotId {
        self.trace.snapshots.push(snapshot);
        SnapshotId(self.trace.snapshots.len() as u32 - 1)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            nodes: self.trace.nodes.len(),
            blocks: self.trace.blocks.len(),
            snapshots: self.trace.snapshots.len(),
        }
    }

    /// Drops all that was built since, none of which may have gone into an older block.
    pub fn roll_back(&mut self, to: Checkpoint) {
        self.trace.nodes.truncate(to.nodes);
        self.trace.blocks.truncate(to.blocks);
        self.trace.snapshots.truncate(to.snapshots);
        self.constants.retain(|_, id| (id.0 as usize) < to.nodes);
    }
}
