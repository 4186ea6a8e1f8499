//! Turning a branch between two short computations into a choice between their results.
//!
//! A tree has a branch only where both ways have run, and one wrong prediction costs more than doing both. A guard on
//! either way stays, and fails only if that way was the one to take.

use alloc::vec;
use alloc::vec::Vec;

use super::{Binary, BlockId, End, Node, Op, Range, Trace, Type, Unary, ValueId};

/// Roughly in cycles.
const COSTLIEST_ARM: u32 = 8;
const MOST_CHOICES: usize = 3;

/// One way from a branch to where it rejoins the other.
struct Arm {
    blocks: Vec<BlockId>,
    join: BlockId,
    args: Vec<ValueId>,
}

/// What it costs to run an operation needlessly; `None` if that could fault or would be slow.
fn speculation_cost(node: &Node) -> Option<u32> {
    match node.op {
        _ if node.ty == Type::Float => None,
        Op::Binary(Binary::Div | Binary::Rem, ..) => None,
        Op::Binary(Binary::Mul | Binary::MulHigh, ..) | Op::Checked(Binary::Mul, ..) => Some(3),
        Op::Binary(..) | Op::Checked(..) | Op::Compare(..) | Op::Select(..) => Some(1),
        Op::Unary(Unary::Not | Unary::BoolToInt | Unary::BoolToTag, _) | Op::Second(_) => Some(0),
        Op::Guard(..) => Some(1),
        _ => None,
    }
}

impl Trace {
    fn arm(&self, mut block: BlockId, entries: &[u32]) -> Option<Arm> {
        let (mut blocks, mut cost) = (Vec::new(), 0);
        loop {
            let source = &self.blocks[block.0 as usize];
            let End::Jump(next, args) = &source.end else { return None };
            for &id in &source.body {
                cost += speculation_cost(&self[id])?;
            }
            (cost <= COSTLIEST_ARM && entries[block.0 as usize] == 1).then(|| blocks.push(block))?;
            if entries[next.0 as usize] > 1 || !args.is_empty() {
                return Some(Arm { blocks, join: *next, args: args.clone() });
            }
            block = *next;
        }
    }

    fn append(&mut self, block: BlockId, op: Op, ty: Type) -> ValueId {
        let id = ValueId(self.nodes.len() as u32);
        self.nodes.push(Node { op, ty, range: Range::FULL, was_bounded: false });
        self.blocks[block.0 as usize].body.push(id);
        id
    }

    /// A value that is true where `condition` is `expected`.
    fn being(&mut self, block: BlockId, condition: ValueId, expected: bool) -> ValueId {
        if expected { condition } else { self.append(block, Op::Unary(Unary::Not, condition), Type::Bool) }
    }

    /// Moves an arm that runs where `condition` is `taken` to the end of `block`.
    fn hoist(&mut self, block: BlockId, arm: &Arm, condition: ValueId, taken: bool) {
        let body: Vec<_> =
            arm.blocks.iter().flat_map(|id| core::mem::take(&mut self.blocks[id.0 as usize]).body).collect();
        for id in body {
            if let Op::Guard(guarded, expected, snapshot) = self[id].op {
                // The guard's own condition is the predictable one, and so is tested first.
                let both =
                    Op::Binary(Binary::And, self.being(block, guarded, !expected), self.being(block, condition, taken));
                self.nodes[id.0 as usize].op = Op::Guard(self.append(block, both, Type::Bool), false, snapshot);
            }
            self.blocks[block.0 as usize].body.push(id);
        }
    }
}

/// Runs after dead-code elimination.
pub fn select_instead_of_branching(trace: &mut Trace) {
    let (order, mut entries) = (trace.reverse_postorder(), vec![0; trace.blocks.len()]);
    order.iter().for_each(|block| trace.blocks[block.0 as usize].end.successors(|next| entries[next.0 as usize] += 1));
    for block in order.into_iter().rev() {
        let End::Branch(condition, if_true, if_false) = trace.blocks[block.0 as usize].end else { continue };
        let (Some(yes), Some(no)) = (trace.arm(if_true, &entries), trace.arm(if_false, &entries)) else { continue };
        let choices = || yes.args.iter().zip(&no.args).filter(|(yes, no)| yes != no);
        // Cranelift chooses between floats with a branch.
        if yes.join != no.join
            || choices().count() > MOST_CHOICES
            || choices().any(|(&yes, _)| trace[yes].ty == Type::Float)
        {
            continue;
        }
        trace.hoist(block, &yes, condition, true);
        trace.hoist(block, &no, condition, false);
        let choose = |(&yes, &no): (&ValueId, &ValueId)| match yes == no {
            true => yes,
            false => trace.append(block, Op::Select(condition, yes, no), trace[yes].ty),
        };
        let args = yes.args.iter().zip(&no.args).map(choose).collect();
        trace.blocks[block.0 as usize].end = End::Jump(yes.join, args);
        entries[yes.join.0 as usize] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Condition, Emitter, Snapshot};
    use super::*;

    /// `x < 0 ? op(x, x) : x`, with a guard on the first result.
    fn branches_left_after(op: Binary) -> usize {
        let mut ir = Emitter::default();
        let (input, join) = (ir.param(BlockId(0), Type::Int, Range::FULL), ir.new_block());
        let (is_negative, exit) = (ir.compare_with(Condition::Less, input, 0), ir.snapshot(Snapshot::default()));
        let other = ir.branch(is_negative, true);
        let changed = ir.push(Op::Binary(op, input, input), Type::Int, Range::FULL);
        let is_zero = ir.compare_with(Condition::Equal, changed, 0);
        ir.guard(is_zero, false, exit);
        ir.end(End::Jump(join, vec![changed]));
        ir.at = other;
        ir.end(End::Jump(join, vec![input]));
        let (bits, tag) = (ir.param(join, Type::Int, Range::FULL), ir.int(4));
        ir.trace.blocks[join.0 as usize].end = End::Return { tag, bits };
        select_instead_of_branching(&mut ir.trace);
        let ends = ir.trace.reverse_postorder().into_iter().map(|block| &ir.trace.blocks[block.0 as usize].end);
        ends.filter(|end| matches!(end, End::Branch(..))).count()
    }

    #[test]
    fn a_product_is_chosen_and_a_quotient_is_not() {
        assert_eq!([Binary::Mul, Binary::Div].map(branches_left_after), [0, 1]);
    }
}
