//! Suspending and resuming a generator's frame, which is always a tree's root.

use phpr_bytecode::{FunctionFlags, HandlerKind};
use phpr_engine::code::Field;
use phpr_engine::frame::SLOT;
use phpr_opt::trace::{End, Region};
use phpr_value::{TagSet, Value};

use super::Builder;
use super::places::{Need, Place};
use super::slots::{Slot, Stale, Val};
use crate::runtime;

impl Builder<'_> {
    fn optional_operand(&mut self, field: Field, default: &Value) -> Option<Val> {
        match self.site.operand(field) {
            phpr_bytecode::Operand::Unused => Some(self.constant(default)),
            _ => self.read(field, Need::Presence),
        }
    }

    pub(super) fn yield_value(&mut self) -> Option<()> {
        let (func, body) = (self.scope().func, self.scope().body);
        // Only a `finally` block can yield while the generator is being closed, which is an error.
        if func.has(FunctionFlags::RETURNS_REFERENCE)
            || body.code.handlers.iter().any(|handler| handler.kind == HandlerKind::Finally)
        {
            return None;
        }
        let (value, key) =
            (self.optional_operand(Field::A, &Value::NULL)?, self.optional_operand(Field::B, &Value::UNDEF)?);
        let past_frame = func.frame_size.get() as usize / SLOT;
        for (index, field, part) in [(past_frame, Field::A, value), (past_frame + 1, Field::B, key)] {
            let part = self.consume_into(field, part);
            self.replace(index, Slot::Value(part, Stale::Both));
        }
        self.collect_garbage();
        (0..self.slots.len()).for_each(|index| self.spill(index));
        let resume = std::ptr::from_ref(self.site.ins).wrapping_add(1);
        let args = [self.vm_pointer(), self.frame_pointer(0), self.pointer(resume), self.frame_pointer(past_frame)];
        self.call_helper(runtime::suspend as _, &args);
        let null = self.constant(&Value::NULL);
        self.ir.end(End::Return { tag: null.tag, bits: null.bits });
        Some(())
    }

    pub(super) fn resume_generator(&mut self) -> Option<()> {
        let (destination, sent) = (self.destination(Field::Dst)?, self.pointer(&raw const self.vm.generators.sent));
        let address = self.ir.address(sent, 0, Region::Static);
        let seen = if destination.is_some() { self.site.seen.result } else { TagSet::NULL.or(TagSet::STR) };
        let (value, null) = (self.load(Place::Heap(address), seen, Need::Presence)?, self.constant(&Value::NULL));
        self.overwrite(address, value, null);
        self.finish(destination, Val { owned: true, ..value })
    }
}
