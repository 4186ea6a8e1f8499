//! Dead-code elimination: whatever no effect, snapshot or branch needs, block parameters included.

use alloc::vec;
use alloc::vec::Vec;

use super::{Block, End, Op, SnapshotId, Trace, ValueId};

pub fn eliminate_dead_code(trace: &mut Trace) {
    let mut reachable = vec![false; trace.blocks.len()];
    trace.reverse_postorder().into_iter().for_each(|block| reachable[block.0 as usize] = true);
    for (block, _) in trace.blocks.iter_mut().zip(reachable).filter(|(_, reached)| !reached) {
        *block = Block::default();
    }
    let mut incoming: Vec<Vec<ValueId>> = vec![Vec::new(); trace.nodes.len()];
    let mut work: Vec<ValueId> = Vec::new();
    let stored = |snapshot: SnapshotId| trace.snapshots[snapshot.0 as usize].stores.iter().map(|store| store.2);
    for block in &trace.blocks {
        work.extend(block.body.iter().filter(|&&id| trace[id].op.has_effect()));
        match &block.end {
            End::Jump(target, args) => {
                let params = &trace.blocks[target.0 as usize].params;
                params.iter().zip(args).for_each(|(param, &arg)| incoming[param.0 as usize].push(arg));
            }
            End::Branch(value, ..) | End::Switch(value, ..) => work.push(*value),
            End::Exit(snapshot) => work.extend(stored(*snapshot)),
            End::Return { tag, bits } => work.extend([tag, bits]),
            End::Open => {}
        }
    }
    let mut live = vec![false; trace.nodes.len()];
    while let Some(id) = work.pop() {
        if !core::mem::replace(&mut live[id.0 as usize], true) {
            trace[id].op.operands(|operand| work.push(operand));
            work.extend(&incoming[id.0 as usize]);
            if let Op::Guard(_, _, snapshot) = trace[id].op {
                work.extend(stored(snapshot));
            }
        }
    }
    let is_live = |id: &ValueId| live[id.0 as usize];
    let kept: Vec<Vec<bool>> = trace.blocks.iter().map(|block| block.params.iter().map(is_live).collect()).collect();
    for block in &mut trace.blocks {
        block.params.retain(is_live);
        block.body.retain(is_live);
        if let End::Jump(target, args) = &mut block.end {
            let mut kept = kept[target.0 as usize].iter();
            args.retain(|_| kept.next() == Some(&true));
        }
    }
}
