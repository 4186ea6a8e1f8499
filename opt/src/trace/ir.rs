//! The operations, blocks and snapshots of a trace tree.

use alloc::vec::Vec;

use super::{Range, Region};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct ValueId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct SnapshotId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// 64 bits; also addresses and tags.
    Int,
    Float,
    Bool,
    Void,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The divisor is neither 0 nor -1.
    Div,
    Rem,
    /// The upper half of the signed product.
    MulHigh,
    /// These three also take booleans.
    And,
    Or,
    Xor,
    /// The count is below 64.
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Unary {
    /// The same number, in a live range of its own.
    Copy,
    Not,
    BoolToInt,
    /// The tag of a PHP boolean.
    BoolToTag,
    IntToFloat,
    /// Truncates; the result is unspecified unless it fits.
    FloatToInt,
    FloatToBits,
    BitsToFloat,
    Sqrt,
    Abs,
    Floor,
    Ceil,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned.
    Below,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Width {
    Byte,
    /// 32 bits, unsigned.
    Half,
    Word,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Address {
    pub base: ValueId,
    pub offset: i32,
    pub region: Region,
}

impl Address {
    #[inline]
    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

/// A call of a C function with up to five word or float arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Call {
    pub target: ValueId,
    args: [ValueId; 5],
    count: u8,
}

impl Call {
    pub fn new(target: ValueId, given: &[ValueId]) -> Self {
        let mut args = [target; 5];
        args[..given.len()].copy_from_slice(given);
        Self { target, args, count: given.len() as u8 }
    }

    pub fn args(&self) -> &[ValueId] {
        &self.args[..self.count.into()]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    /// The bits of a constant of any type. Constants are in no block.
    Const(i64),
    /// The address of the tree's first frame. It is in no block.
    Frame,
    Param,
    /// The native stack pointer.
    StackPointer,
    Binary(Binary, ValueId, ValueId),
    /// `Add`, `Sub` or `Mul`, wrapping, with a `Second` that says whether it overflowed.
    Checked(Binary, ValueId, ValueId),
    Unary(Unary, ValueId),
    /// On two integers, two floats or two booleans.
    Compare(Condition, ValueId, ValueId),
    Select(ValueId, ValueId, ValueId),
    /// The other result of a `Checked`, or the tag of the PHP value that a `CallForValue` returned.
    Second(ValueId),
    Load(Width, Address),
    /// A call that changes nothing, and whose result holds as long as the region does.
    Query(Call, Region),

    Store(Width, Address, ValueId),
    Call(Call),
    /// Its result is the payload.
    CallForValue(Call),
    /// `condition ? call : otherwise`, where the call is rare.
    CallIf {
        condition: ValueId,
        call: Call,
        otherwise: Option<ValueId>,
    },
    /// Leaves the trace unless the condition has the given value.
    Guard(ValueId, bool, SnapshotId),
    /// Takes a share of a payload, if the tag is counted.
    Retain {
        tag: ValueId,
        bits: ValueId,
    },
    /// Gives one up, and frees the value if that was the last.
    Release {
        tag: ValueId,
        bits: ValueId,
    },
}

impl Op {
    pub fn has_effect(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Store(..) | Call(_) | CallForValue(_) | CallIf { .. } | Guard(..) | Retain { .. } | Release { .. }
        )
    }

    /// Calls `visit` with each operand, not counting a snapshot's.
    pub fn operands(&self, mut visit: impl FnMut(ValueId)) {
        match *self {
            Op::Const(_) | Op::Frame | Op::Param | Op::StackPointer => {}
            Op::Unary(_, a) | Op::Second(a) | Op::Guard(a, ..) | Op::Load(_, Address { base: a, .. }) => visit(a),
            Op::Binary(_, a, b)
            | Op::Checked(_, a, b)
            | Op::Compare(_, a, b)
            | Op::Store(_, Address { base: a, .. }, b)
            | Op::Retain { tag: a, bits: b }
            | Op::Release { tag: a, bits: b } => [a, b].into_iter().for_each(visit),
            Op::Select(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Op::Query(call, _) | Op::Call(call) | Op::CallForValue(call) => {
                call.args().iter().copied().chain([call.target]).for_each(visit);
            }
            Op::CallIf { condition, call, otherwise } => {
                call.args().iter().copied().chain([call.target, condition]).chain(otherwise).for_each(visit);
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
    pub range: Range,
    /// Some path has known narrower bounds, so that it is worth looking for them.
    pub(super) was_bounded: bool,
}

#[derive(Clone, Debug, Default)]
pub enum End {
    /// Still being built, or never reached.
    #[default]
    Open,
    Jump(BlockId, Vec<ValueId>),
    /// The targets of these two have no parameters.
    Branch(ValueId, BlockId, BlockId),
    Switch(ValueId, Vec<(i64, BlockId)>, BlockId),
    Exit(SnapshotId),
    Return {
        tag: ValueId,
        bits: ValueId,
    },
}

impl End {
    pub fn successors(&self, mut visit: impl FnMut(BlockId)) {
        match self {
            End::Jump(target, _) => visit(*target),
            End::Branch(_, first, second) => [*first, *second].into_iter().for_each(visit),
            End::Switch(_, cases, default) => cases.iter().map(|case| case.1).chain([*default]).for_each(visit),
            End::Open | End::Exit(_) | End::Return { .. } => {}
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<ValueId>,
    pub body: Vec<ValueId>,
    pub end: End,
}

/// What an exit's code has to store in the frames. Whatever is constant stays in the exit's table.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Offsets are from [`Op::Frame`].
    pub stores: Vec<(Width, i32, ValueId)>,
}

/// A tree of traces, merged where they rejoin. It starts at block 0.
/// It reads no memory of the VM's, so any thread can compile it.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub snapshots: Vec<Snapshot>,
}

impl core::ops::Index<ValueId> for Trace {
    type Output = Node;

    #[inline]
    fn index(&self, id: ValueId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Trace {
    #[inline]
    pub fn constant(&self, id: ValueId) -> Option<i64> {
        if let Op::Const(bits) = self[id].op { Some(bits) } else { None }
    }

    /// The blocks that can run, each after its dominators.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let (mut order, mut reached) = (Vec::new(), alloc::vec![false; self.blocks.len()]);
        let mut work = alloc::vec![(BlockId(0), false)];
        while let Some((block, is_finished)) = work.pop() {
            if is_finished {
                order.push(block);
            } else if !core::mem::replace(&mut reached[block.0 as usize], true) {
                work.push((block, true));
                self.blocks[block.0 as usize].end.successors(|next| work.push((next, false)));
            }
        }
        order.reverse();
        order
    }
}
