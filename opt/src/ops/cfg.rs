//! Basic blocks, in the order of their instructions, and the edges between them.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use phpr_bytecode::{Handler, HandlerKind, Op, OpArray, Pc};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct BlockId(pub u32);

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct EdgeId(pub u32);

impl EdgeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: BlockId,
    pub to: BlockId,
    /// To a handler, from anywhere in the block.
    pub exceptional: bool,
}

pub struct Cfg {
    /// Each block's first instruction, then the end of the code.
    starts: Vec<Pc>,
    /// Sorted by source.
    edges: Vec<Edge>,
    first_edge: Vec<u32>,
}

/// The handlers that lead to code.
pub fn catching(code: &OpArray) -> impl Iterator<Item = &Handler> {
    code.handlers.iter().filter(|handler| handler.kind != HandlerKind::Silence)
}

impl Cfg {
    pub fn new(code: &OpArray) -> Cfg {
        let length = code.instrs.len();
        let mut begins_block = vec![false; length + 1];
        (begins_block[0], begins_block[length]) = (true, true);
        for (pc, instr) in (0..).map(Pc).zip(&code.instrs) {
            code.jump_targets(pc, |target| begins_block[target.index()] = true);
            begins_block[pc.index() + 1] |=
                instr.target().is_some() || instr.op == Op::Switch || !instr.falls_through();
        }
        for pc in catching(code).flat_map(|handler| [handler.start, handler.end, handler.target]) {
            begins_block[pc.index()] = true;
        }

        let starts: Vec<Pc> = (0..=length as u32).map(Pc).filter(|pc| begins_block[pc.index()]).collect();
        let block_at = |pc: Pc| BlockId(starts.partition_point(|&start| start < pc) as u32);
        let (mut edges, mut first_edge) = (Vec::new(), vec![0]);
        for (from, bounds) in (0..).map(BlockId).zip(starts.windows(2)) {
            let mut add = |target: Pc, exceptional| edges.push(Edge { from, to: block_at(target), exceptional });
            let last = Pc(bounds[1].0 - 1);
            if code.instrs[last.index()].falls_through() && bounds[1].index() < length {
                add(bounds[1], false);
            }
            code.jump_targets(last, |target| add(target, false));
            for handler in catching(code).filter(|handler| (handler.start..handler.end).contains(&last)) {
                add(handler.target, true);
            }
            first_edge.push(edges.len() as u32);
        }
        Cfg { starts, edges, first_edge }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.len() as u32).map(BlockId)
    }

    pub fn start(&self, block: BlockId) -> Pc {
        self.starts[block.index()]
    }

    /// Indices into the op array's instructions.
    pub fn instrs(&self, block: BlockId) -> Range<usize> {
        self.starts[block.index()].index()..self.starts[block.index() + 1].index()
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn edges_from(&self, block: BlockId) -> impl Iterator<Item = (EdgeId, Edge)> {
        let ids = self.first_edge[block.index()]..self.first_edge[block.index() + 1];
        ids.map(|id| (EdgeId(id), self.edges[id as usize]))
    }

    pub fn reachable(&self) -> Vec<bool> {
        let mut reached = vec![false; self.len()];
        let mut work = vec![BlockId(0)];
        while let Some(block) = work.pop() {
            if !core::mem::replace(&mut reached[block.index()], true) {
                work.extend(self.edges_from(block).map(|(_, edge)| edge.to));
            }
        }
        reached
    }

    /// For each block that a backward edge leads to, the last block of its loop.
    pub fn loop_ends(&self) -> Vec<Option<BlockId>> {
        let mut ends = vec![None; self.len()];
        for edge in self.edges.iter().filter(|edge| edge.to <= edge.from) {
            ends[edge.to.index()] = Some(edge.from);
        }
        ends
    }

    /// Whether every loop is entered only at its top, as all are without `goto`.
    pub fn loops_are_structured(&self, loop_ends: &[Option<BlockId>]) -> bool {
        let mut allowed_sources = vec![BlockId(0)..=BlockId(u32::MAX); self.len()];
        for (top, end) in self.blocks().zip(loop_ends).filter_map(|(top, end)| Some((top, (*end)?))) {
            for sources in &mut allowed_sources[top.index() + 1..end.index() + 1] {
                *sources = top..=end.min(*sources.end());
            }
        }
        self.edges.iter().all(|edge| allowed_sources[edge.to.index()].contains(&edge.from))
    }
}
