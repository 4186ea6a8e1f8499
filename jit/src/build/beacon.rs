//! Making a tree tell a profiler where it is.
//!
//! The stores are added to the finished tree, so a profiled run inlines, peels and optimizes just as any other does.

use std::collections::HashMap;
use std::mem::{self, offset_of};
use std::ptr;

use phpr_engine::Vm;
use phpr_engine::code::Ins;
use phpr_engine::frame::SLOT;
use phpr_engine::observe::{NativeSite, SiteMark};
use phpr_opt::trace::{Address, BlockId, Emitter, End, Op, Range, Region, Type, ValueId, Width};

use super::Builder;

/// Which line each operation came from.
#[derive(Default)]
pub(super) struct Origins {
    /// Each site, after the first node that was built for it; ascending.
    runs: Vec<(ValueId, SiteMark)>,
    /// By the calls that were inlined to get there, and the function and line.
    sites: HashMap<(Vec<*const Ins>, usize, u32), SiteMark>,
    /// The instruction that each open scope is at.
    open: Vec<*const Ins>,
}

impl Origins {
    fn of(&self, node: ValueId) -> Option<SiteMark> {
        let later = self.runs.partition_point(|run| run.0 <= node);
        self.runs.get(later.saturating_sub(1)).map(|run| run.1)
    }
}

impl Builder<'_> {
    /// Says that the nodes built from now on are for the present instruction.
    pub(super) fn note_origin(&mut self) {
        if !self.vm.interp.beacon.is_watched() {
            return;
        }
        let (scope, origins) = (&self.scopes[self.scopes.len() - 1], &mut self.origins);
        origins.open.resize(self.scopes.len() - 1, ptr::null());
        let key = (origins.open.clone(), ptr::from_ref(scope.func).addr(), self.site.instr.line);
        origins.open.push(self.site.ins);
        let site = *origins.sites.entry(key).or_insert_with(|| {
            let frames = self.scopes.iter().map(|scope| scope.func).zip(origins.open.iter().copied()).collect();
            self.vm.interp.beacon.add_site(NativeSite { frames, innermost_offset: scope.base * SLOT })
        });
        // Building a loop again takes nodes back.
        let next = ValueId(self.ir.trace.nodes.len() as u32);
        origins.runs.truncate(origins.runs.partition_point(|run| run.0 < next));
        origins.runs.push((next, site));
    }

    fn publish_root(&mut self) {
        let address = Address { base: self.vm_pointer(), offset: offset_of!(Vm, fp) as i32, region: Region::Volatile };
        self.ir.push(Op::Store(Width::Word, address, Emitter::FRAME), Type::Void, Range::FULL);
    }

    fn publish_site(&mut self, site: SiteMark) {
        let (address, mark) = (super::slots::frame_address(0).plus(SiteMark::OFFSET), self.ir.int(site.0.into()));
        self.ir.push(Op::Store(Width::Half, address, mark), Type::Void, Range::FULL);
    }

    /// Whatever is handed the VM may run other frames, which publish themselves.
    fn may_run_frames(&mut self, op: Op) -> bool {
        let vm = self.vm_pointer();
        matches!(op, Op::Call(call) | Op::CallForValue(call) | Op::CallIf { call, .. } if call.args().contains(&vm))
    }

    /// Adds a block's stores, given the site that is published at its start, and returns the one at its end.
    fn light_block(&mut self, block: BlockId, mut published: Option<SiteMark>) -> Option<SiteMark> {
        let (index, mut has_lost_root) = (block.0 as usize, block == BlockId(0));
        self.ir.at.block = block;
        for node in mem::take(&mut self.ir.trace.blocks[index].body) {
            let (op, origin) = (self.ir.trace[node].op, self.origins.of(node));
            if !matches!(op, Op::Second(_)) {
                if mem::take(&mut has_lost_root) {
                    self.publish_root();
                }
                if let Some(site) = origin.filter(|_| origin != published) {
                    self.publish_site(site);
                    published = origin;
                }
            }
            self.ir.trace.blocks[index].body.push(node);
            has_lost_root |= self.may_run_frames(op);
        }
        if has_lost_root {
            self.publish_root();
        }
        if matches!(self.ir.trace.blocks[index].end, End::Return { .. }) {
            self.publish_site(SiteMark::NONE);
        }
        published
    }

    /// If a profiler watches, has the finished tree publish its site wherever that changes.
    pub(super) fn light_beacon(&mut self) {
        if !self.vm.interp.beacon.is_watched() {
            return;
        }
        let (order, count) = (self.ir.trace.reverse_postorder(), self.ir.trace.blocks.len());
        let (mut predecessors, mut at_end) = (vec![Vec::new(); count], vec![None; count]);
        for block in order.iter().map(|block| block.0 as usize) {
            self.ir.trace.blocks[block].end.successors(|next| predecessors[next.0 as usize].push(block));
        }
        for block in order {
            // A back edge has not been seen yet, and so disagrees.
            let arriving = predecessors[block.0 as usize].iter().map(|&from| at_end[from]);
            let agreed = arriving.reduce(|one, other| if one == other { one } else { None }).flatten();
            at_end[block.0 as usize] = self.light_block(block, agreed);
        }
    }
}
