//! Guards, and the snapshots that rebuild the interpreter's frames when one fails.

use std::mem::offset_of;

use phpr_engine::Frame;
use phpr_engine::code::Ins;
use phpr_engine::frame::SLOT;
use phpr_opt::trace::{Binary, Condition, Emitter, End, Region, Snapshot, SnapshotId, ValueId, Width};
use phpr_value::Tag;
use phpr_value::heap::Heap;

use super::Builder;
use super::slots::{HEADER, Header, Slot, Stale, VARIABLES, frame_address};
use crate::exit::{Exit, ExitReason, Resumption, Write};
use crate::tunables;

/// A word of a header.
enum Word {
    Value(ValueId),
    Constant(u64),
    /// The address of the frame at this slot.
    Frame(usize),
}

fn header_words(header: Header) -> impl Iterator<Item = (usize, Word)> {
    const { assert!(offset_of!(Frame, flags) == offset_of!(Frame, argc) + 4) };
    let counts = Word::Constant(u64::from(header.argc) | u64::from(header.flags.bits()) << 32);
    let links = header.link.into_iter().flat_map(|(caller, call)| {
        [
            (offset_of!(Frame, caller), Word::Frame(caller)),
            (offset_of!(Frame, return_ip), Word::Constant(call.expose_provenance() as u64)),
        ]
    });
    let name = header.magic_name.map(|name| (offset_of!(Frame, extras), Word::Value(name)));
    [(offset_of!(Frame, func), Word::Value(header.func)), (offset_of!(Frame, argc), counts)]
        .into_iter()
        .chain(links)
        .chain(name)
}

impl Builder<'_> {
    pub(super) fn frame_pointer(&mut self, base: usize) -> ValueId {
        self.ir.binary_with(Binary::Add, Emitter::FRAME, (base * SLOT) as i64)
    }

    pub(super) fn store_header(&mut self, base: usize, header: Header) {
        for (offset, word) in header_words(header) {
            let value = match word {
                Word::Value(value) => value,
                Word::Constant(bits) => self.ir.int(bits as i64),
                Word::Frame(caller) => self.frame_pointer(caller),
            };
            self.ir.store(Width::Word, frame_address(base).plus(offset), value);
        }
        self.describe(base + HEADER, Slot::Header(Header { is_stored: true, ..header }));
    }

    pub(super) fn snapshot(&mut self, reason: ExitReason, resumption: Resumption) -> SnapshotId {
        let (mut snapshot, mut writes) = (Snapshot::default(), Vec::new());
        let mut store = |writes: &mut Vec<Write>, width, offset: i32, value| match (self.ir.constant(value), width) {
            (Some(byte), Width::Byte) => writes.push(Write::Byte(offset, byte as u8)),
            (Some(bits), _) => writes.push(Write::Word(offset, bits as u64)),
            (None, _) => snapshot.stores.push((width, offset, value)),
        };
        for (index, slot) in self.slots.iter().enumerate() {
            match *slot {
                Slot::Value(value, stale) => {
                    for (width, address, part) in self.stores_for(index, value, stale) {
                        store(&mut writes, width, address.offset, part);
                    }
                    if !value.owned && value.may_be_counted() {
                        writes.push(Write::Retain((index * SLOT) as i32));
                    }
                }
                Slot::Header(header) if !header.is_stored => {
                    for (offset, word) in header_words(header) {
                        let offset = ((index - HEADER) * SLOT + offset) as i32;
                        match word {
                            Word::Value(value) => store(&mut writes, Width::Word, offset, value),
                            Word::Constant(bits) => writes.push(Write::Word(offset, bits)),
                            Word::Frame(caller) => writes.push(Write::Frame(offset, (caller * SLOT) as i32)),
                        }
                    }
                }
                _ => {}
            }
        }
        let scope = self.scope();
        let exit = Exit::new(writes, scope.base * SLOT, scope.func, self.site.pc, reason, resumption);
        self.exits.push(exit.within(self.scopes.iter().filter_map(|scope| scope.awaited).collect()));
        self.ir.snapshot(snapshot)
    }

    /// An exit to the start of the present instruction, or to the rest of one that is midway.
    pub(super) fn exit(&mut self, reason: ExitReason) -> SnapshotId {
        self.open_exits.iter().find(|open| open.0 == reason).map(|open| open.1).unwrap_or_else(|| {
            let snapshot = self.snapshot(reason, self.midway.unwrap_or(Resumption::Retry));
            self.open_exits.push((reason, snapshot));
            snapshot
        })
    }

    /// Ends the path, and leaves the present instruction to the interpreter.
    pub(super) fn leave(&mut self, reason: ExitReason) {
        if !self.ir.at.is_dead {
            let exit = self.exit(reason);
            self.ir.end(End::Exit(exit));
        }
    }

    pub(super) fn guard(&mut self, condition: ValueId, expected: bool, reason: ExitReason) {
        if self.ir.constant(condition) != Some(expected.into()) {
            self.fail_at_random(|this| this.exit(ExitReason::Stress));
            let exit = self.exit(reason);
            self.ir.guard(condition, expected, exit);
        }
    }

    /// Under `--jit=stress`, a guard that fails now and then.
    fn fail_at_random(&mut self, exit: impl FnOnce(&mut Self) -> SnapshotId) {
        if let Some(state) = self.knowledge.stress {
            let state = self.pointer(state);
            let draw = self.call_helper(crate::runtime::draw_for_stress as _, &[state]);
            let (fails, exit) = (self.ir.compare_with(Condition::Equal, draw, 0), exit(self));
            self.ir.guard(fails, false, exit);
        }
    }

    /// Settles a condition from what was recorded. If both answers were, this path takes `true`, and the instruction
    /// is translated again for `false`.
    pub(super) fn decide(&mut self, condition: ValueId, saw_true: bool, saw_false: bool, reason: ExitReason) -> bool {
        if let Some(known) = self.ir.constant(condition) {
            return known != 0;
        }
        if saw_true && saw_false && self.midway.is_none() {
            let other = self.ir.branch(condition, true);
            self.forks.push(self.diverted(other));
        } else {
            self.guard(condition, saw_true || !saw_false, reason);
        }
        saw_true || !saw_false
    }

    pub(super) fn load_global<T>(&mut self, width: Width, address: *const T) -> ValueId {
        let base = self.pointer(address);
        self.ir.load(width, self.ir.address(base, 0, Region::Volatile))
    }

    pub(super) fn interrupt_flag(&mut self) -> ValueId {
        self.load_global(Width::Half, self.vm.heap.wrapping_byte_add(offset_of!(Heap, interrupt)))
    }

    /// Leaves the trace if the interrupt flag is up, between the instructions `done` and `next`.
    pub(super) fn poll(&mut self, done: *const Ins, next: *const Ins) {
        let flag = self.interrupt_flag();
        let is_clear = self.ir.compare_with(Condition::Equal, flag, 0);
        let exit = self.snapshot(ExitReason::Interrupt, Resumption::Between { done, next });
        self.ir.guard(is_clear, true, exit);
        self.fail_at_random(|_| exit);
        self.poll_after = None;
    }

    pub(super) fn before_instruction(&mut self) {
        let holds_address =
            || self.slots.iter().any(|slot| matches!(slot, Slot::Value(value, _) if value.is(Tag::Indirect)));
        if let Some(done) = self.poll_after.filter(|_| !holds_address()) {
            self.poll(done, self.site.ins);
        }
        if self.loops.is_tight() {
            return;
        }
        // A variable that stays unstored for long costs a register, and a store in every exit.
        let (scope, now) = (self.scope(), self.ir.trace.nodes.len());
        for index in scope.base + VARIABLES..scope.base + VARIABLES + scope.func.variable_count as usize {
            if let Slot::Value(value, Stale::Payload | Stale::Both) = self.slot(index)
                && self.ir.trace.constant(value.bits).is_none()
                && now - value.bits.0 as usize > tunables::LONGEST_UNSTORED
            {
                self.flush(index);
            }
        }
    }
}
