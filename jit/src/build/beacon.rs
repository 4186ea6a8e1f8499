//! Making a tree tell a profiler where it is.
//!
//! A sample in the tree's own code finds its line from its address. So the tree only has to say which frame is its root
//! and, when it calls a routine, from which line. That is added to the finished tree, so a profiled run inlines, peels and
//! optimizes just as any other does.

use std::mem::{self, offset_of};
use std::ptr;

use hashbrown::HashMap;
use phpr_engine::code::Ins;
use phpr_engine::frame::SLOT;
use phpr_engine::observe::{NativeSite, SiteMark};
use phpr_engine::{Func, Vm};
use phpr_opt::trace::{Address, BlockId, Emitter, Op, Range, Region, Type, ValueId, Width};

use super::Builder;

/// Which line each operation came from: each site, after the first node that was built for it. Empty unless watched.
#[derive(Default)]
pub struct Origins(Vec<(ValueId, SiteMark)>);

impl Origins {
    pub fn of(&self, node: ValueId) -> Option<SiteMark> {
        let later = self.0.partition_point(|run| run.0 <= node);
        self.0.get(later.saturating_sub(1)).map(|run| run.1).filter(|&site| site != SiteMark::NONE)
    }
}

/// An instruction of a site.
type Place = (SiteMark, *const Ins);

#[derive(Default)]
pub(super) struct OriginLog {
    pub origins: Origins,
    /// By the call that was inlined to get there, if any, and the function and line.
    sites: HashMap<(Option<Place>, *const Func, u32), SiteMark>,
    /// Where each open scope is.
    open: Vec<Place>,
}

impl Builder<'_> {
    /// Says that the nodes built from now on are for the present instruction.
    pub(super) fn note_origin(&mut self) {
        if !self.vm.interp.beacon.is_watched() {
            return;
        }
        let (scope, log) = (&self.scopes[self.scopes.len() - 1], &mut self.origin_log);
        log.open.truncate(self.scopes.len() - 1);
        let key = (log.open.last().copied(), ptr::from_ref(scope.func), self.site.instr.line);
        let site = *log.sites.entry(key).or_insert_with(|| {
            let places = log.open.iter().map(|open| open.1).chain([ptr::from_ref(self.site.ins)]);
            let frames = self.scopes.iter().map(|scope| scope.func).zip(places).collect();
            self.vm.interp.beacon.add_site(NativeSite { frames, innermost_offset: scope.base * SLOT })
        });
        log.open.push((site, self.site.ins));
        // Building a loop again takes nodes back.
        let (next, runs) = (ValueId(self.ir.trace.nodes.len() as u32), &mut log.origins.0);
        while runs.pop_if(|run| run.0 >= next).is_some() {}
        if runs.last().is_none_or(|run| run.1 != site) {
            runs.push((next, site));
        }
    }

    fn publish_root(&mut self) {
        let address = Address { base: self.vm_pointer(), offset: offset_of!(Vm, fp) as i32, region: Region::Volatile };
        self.ir.push(Op::Store(Width::Word, address, Emitter::FRAME), Type::Void, Range::FULL);
    }

    /// Whatever is handed the VM may run other frames, which publish themselves.
    fn may_run_frames(&mut self, op: Op) -> bool {
        let vm = self.vm_pointer();
        matches!(op, Op::Call(call) | Op::CallForValue(call) if call.args().contains(&vm))
    }

    /// If a profiler watches, has the finished tree publish its root at the start, and after each call that may change it.
    pub(super) fn light_beacon(&mut self) {
        if !self.vm.interp.beacon.is_watched() {
            return;
        }
        self.origin_log.origins.0.push((ValueId(self.ir.trace.nodes.len() as u32), SiteMark::NONE));
        for block in self.ir.trace.reverse_postorder() {
            let (index, mut has_lost_root) = (block.0 as usize, block == BlockId(0));
            self.ir.at.block = block;
            for node in mem::take(&mut self.ir.trace.blocks[index].body) {
                let op = self.ir.trace[node].op;
                if !matches!(op, Op::Second(_)) && mem::take(&mut has_lost_root) {
                    self.publish_root();
                }
                self.ir.trace.blocks[index].body.push(node);
                has_lost_root |= self.may_run_frames(op);
            }
            if has_lost_root {
                self.publish_root();
            }
        }
    }
}
