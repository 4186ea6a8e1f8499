//! Calls whose arguments do not lie in their parameters' order: named ones, spread ones, and those that go to `__call`.
//!
//! While the header of a call with an argument list is in SSA values, that list is packed and holds no reference.

use std::mem::offset_of;

use phpr_bytecode::{FunctionFlags, Operand};
use phpr_engine::Func;
use phpr_engine::call::arguments::Arrangement;
use phpr_engine::code::Field;
use phpr_engine::frame::FrameFlags;
use phpr_opt::trace::{Condition, Region, Width};
use phpr_value::{Array, Tag, TagSet};

use super::Builder;
use super::general::Reach;
use super::places::{Need, Place};
use super::slots::{HEADER, Header, Slot, Stale, VARIABLES, Val};
use crate::exit::ExitReason;
use crate::tunables;

impl Builder<'_> {
    /// The base and the header of the call in `a`, unless that is in memory.
    fn call_in_progress(&self) -> Option<(usize, Header)> {
        let base = self.index_of(self.site.instr.a)?;
        let Slot::Header(header) = self.slot(base + HEADER) else { return None };
        Some((base, header))
    }

    /// The callee, if it is a built-in or has run, and takes and returns only values.
    fn plain_callee(&mut self, header: Header) -> Option<&'static Func> {
        let func = self.known_func(header.func).or_else(|| self.settle_callee(header))?;
        ((func.builtin.is_some() || func.body.get().is_some())
            && !func.needs_general_call
            && !func.has(FunctionFlags::RETURNS_REFERENCE))
        .then_some(func)
    }

    /// Makes a plain call with the `argc` values that `arrange` takes from the call's slots.
    fn call_rearranged(
        &mut self,
        func: &'static Func,
        argc: usize,
        arrange: impl FnOnce(&mut Self, usize) -> Vec<Val>,
    ) -> Option<()> {
        let ((base, header), callee) = (self.call_in_progress()?, self.pointer(func));
        let header = Header::new(callee, argc as u32, header.flags.difference(FrameFlags::MAGIC));
        let inlines = self.is_worth_inlining(base, func, header.argc);
        if !inlines {
            // Once the arguments have moved, the instruction cannot be tried again.
            self.check_stacks();
        }
        for (index, value) in (base + VARIABLES..).zip(arrange(self, base + VARIABLES)) {
            self.replace(index, Slot::Value(value, Stale::Both));
        }
        self.release_emptied();
        if inlines {
            return self.inline(base, header, func);
        }
        if func.builtin.is_some() {
            return self.call_builtin(base, header, func, Reach::Anything);
        }
        self.link(base, header, FrameFlags::ENTRY);
        self.enter_callee(base, base + VARIABLES + argc, callee, Some(func))
    }

    /// Puts named arguments in their parameters' places, with defaults in the gaps.
    pub(super) fn call_with_names(&mut self) -> Option<()> {
        let ((_, header), Operand::Const(names)) = (self.call_in_progress()?, self.site.instr.b) else { return None };
        let func = self.plain_callee(header).filter(|_| header.magic_name.is_none())?;
        let (order, params) =
            (Arrangement::of(func, self.scope().body.code.literal(names).as_array()?)?, &func.body.get()?.params);
        let mut defaults =
            order.gaps().map(|gap| self.request_value(&params[gap].default)).collect::<Option<Vec<_>>>()?.into_iter();
        self.call_rearranged(func, order.sources().len(), |this, first| {
            let take = |source: &Option<u8>| {
                source.map(|index| this.take(first + usize::from(index))).or_else(|| defaults.next())
            };
            order.sources().iter().filter_map(take).collect()
        })
    }

    /// Gives `__call` or `__callStatic` the name, and a list of the arguments.
    pub(super) fn call_magically(&mut self, header: Header) -> Option<()> {
        let (func, name) = (self.plain_callee(header)?, self.typed(Tag::Str, header.magic_name?));
        let has_list = matches!(self.site.instr.op, phpr_bytecode::Op::CallWithList(_));
        self.call_rearranged(func, 2, |this, first| {
            let list = match header.argc as usize {
                _ if has_list => this.take(first),
                0 => this.constant(&Array::new().into()),
                argc => this.list_of(first..first + argc),
            };
            vec![name, list]
        })
    }

    /// For a callee that takes nothing by reference, there is nothing to select.
    pub(super) fn select_argument(&mut self) -> Option<()> {
        let (_, Header { func, .. }) = self.call_in_progress()?;
        if let Some(known) = self.known_func(func) {
            return (known.by_reference == 0).then_some(());
        }
        let mask = self.ir.load(Width::Word, self.ir.address(func, offset_of!(Func, by_reference), Region::Immutable));
        let takes_values = self.ir.compare_with(Condition::Equal, mask, 0);
        self.guard(takes_values, true, ExitReason::Callee);
        Some(())
    }

    /// The slot of the argument list, for a callee that takes nothing by reference.
    fn argument_list(&mut self) -> Option<usize> {
        self.select_argument().and(self.call_in_progress()).map(|(base, _)| base + VARIABLES)
    }

    pub(super) fn add_argument(&mut self) -> Option<()> {
        let list = self.argument_list().filter(|_| self.name(Field::B).is_none())?;
        let (value, array) = (self.read_unbound(Field::C)?, self.unshare(Place::Frame(list))?);
        self.push_operand(array, value);
        Some(())
    }

    pub(super) fn spread_arguments(&mut self) -> Option<()> {
        let list = self.argument_list()?;
        self.spread_into(list)
    }

    /// Splits the call on the recorded lengths of its list, and passes the elements.
    pub(super) fn call_with_list(&mut self) -> Option<()> {
        let ((base, header), lengths) = (self.call_in_progress()?, self.site.seen.positions);
        if header.magic_name.is_some() {
            return self.call_magically(header);
        }
        let is_short = |length: Option<u16>| length.is_some_and(|length| length <= tunables::MOST_SPREAD);
        let func = (!lengths.overflowed() && lengths.iter().all(is_short)).then(|| self.plain_callee(header))??;
        let list = Some(self.peek(base + VARIABLES)).filter(|list| list.is(Tag::Array))?;
        let (length, last) = (self.array_length(list), lengths.iter().last()?);
        let argc = lengths.iter().flatten().find(|&count| {
            let is_this = self.ir.compare_with(Condition::Equal, length, count.into());
            self.decide(is_this, true, Some(count) != last, ExitReason::Arguments)
        })?;
        let mut values = Vec::new();
        for position in 0..usize::from(argc) {
            let (index, seen) = (self.ir.int(position as i64), self.site.seen.operands.get(position).copied());
            let element = Place::Heap(self.packed_element(list.bits, index));
            let value = self.load(element, seen.unwrap_or(TagSet::MIXED), Need::Presence)?;
            values.push(Some(value).filter(|value| value.tags.within(TagSet::MIXED))?);
        }
        self.call_rearranged(func, values.len(), |this, first| {
            let list = this.take(first);
            this.discard(list);
            values
        })
    }
}
