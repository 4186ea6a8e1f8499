//! Loops.
//!
//! An inner loop's first iteration is peeled, so that its guards and loads are known in the rest. The body is then
//! built on the hope that nothing changes from one iteration to the next. Whatever the back edge shows to have
//! changed (a slot, its type, its bounds, a region of memory) is given up, and the body is built again.

use std::mem;

use hashbrown::HashMap;
use phpr_bytecode::{Op, Pc};
use phpr_engine::Func;
use phpr_engine::code::Body;
use phpr_opt::trace::{Address, BlockId, Checkpoint, Cursor, End, Range, Region, Regions, Unary, ValueId};
use phpr_value::TagSet;
use phpr_value::heap::Observers;

use super::general::Reach;
use super::merge::Shape;
use super::slots::{Slot, VARIABLES};
use super::{Builder, Site, State};
use crate::exit::ExitReason;
use crate::tunables;

/// What an earlier build of a loop ended with, to start the next one from.
struct Hint {
    shapes: Vec<Shape>,
    changed: Regions,
}

#[derive(Default)]
pub(super) struct Loops {
    /// A loop's tree ends with the outermost loop around it; what follows is for the function's own tree.
    pub last: Option<Pc>,
    /// The sizes of the loops being built, outermost first.
    active: Vec<usize>,
    hints: HashMap<(usize, usize, Pc), Hint>,
    /// What the results of write fetches point to. It lives here because rebuilding a loop has to rewind it.
    pub addresses: Vec<(ValueId, Address)>,
}

impl Loops {
    /// Whether the code being built is in a loop small enough to keep its variables in registers.
    pub fn is_tight(&self) -> bool {
        self.active.last().is_some_and(|&size| size <= tunables::LARGEST_PEELED_LOOP)
    }

    pub fn is_inside(&self) -> bool {
        !self.active.is_empty()
    }
}

impl Builder<'_> {
    /// Translates the innermost frame's code from `start`. If that is inside loops, each one's iteration is finished,
    /// from the inside out, before it is built from its top.
    pub(super) fn run_scope(&mut self, start: Pc) {
        for (header, end) in self.scope().flow.loops_around(start) {
            self.run(Pc(0), end);
            self.take_back_edges(header).into_iter().for_each(|state| self.wait_at(header, state));
        }
        let last = self.loops.last.filter(|_| self.scopes.len() == 1);
        self.run(Pc(0), last.unwrap_or(Pc(u32::MAX)));
        for (pc, states) in mem::take(&mut self.scope_mut().pending) {
            states.into_iter().for_each(|state| self.abandon(pc, state, ExitReason::EndOfLoop));
        }
        // Only `goto` leaves any.
        for (header, state) in mem::take(&mut self.scope_mut().back_edges) {
            self.abandon(header, state, ExitReason::Goto);
        }
    }

    pub(super) fn is_past_tree(&self, pc: Pc) -> bool {
        self.scopes.len() == 1 && self.loops.last.is_some_and(|last| pc > last)
    }

    fn abandon(&mut self, pc: Pc, state: State, reason: ExitReason) {
        self.resume(state);
        self.site = Site::new(self.scope().body, pc);
        self.before_instruction();
        self.leave(reason);
    }

    /// The `Loop` instruction.
    pub(super) fn jump_back(&mut self, header: Pc) {
        self.poll(self.site.ins, self.scope().body.at(header));
        let state = self.suspend();
        if !state.cursor.is_dead {
            self.scope_mut().back_edges.push((header, state));
        }
    }

    fn take_back_edges(&mut self, header: Pc) -> Vec<State> {
        self.scope_mut().back_edges.extract_if(.., |edge| edge.0 == header).map(|edge| edge.1).collect()
    }

    /// Builds one iteration, and makes the present path the one that goes round again, if any does.
    fn iterate_once(&mut self, header: Pc, end: Pc) -> bool {
        self.translate(header);
        self.run(header.next(), end);
        let again = self.take_back_edges(header);
        let goes_round = !again.is_empty();
        self.site = Site::new(self.scope().body, header);
        if goes_round {
            self.merge(again);
            self.drop_dead_scalars();
        }
        goes_round
    }

    pub(super) fn build_loop(&mut self, header: Pc, end: Pc) {
        let entry = self.suspend();
        let intruders: Vec<_> =
            self.scope_mut().pending.extract_if(header.next()..=end.max(header.next()), |pc, _| *pc <= end).collect();
        for (pc, states) in intruders {
            states.into_iter().for_each(|state| self.abandon(pc, state, ExitReason::Goto));
        }
        self.resume(entry);
        self.site = Site::new(self.scope().body, header);
        self.before_instruction();
        let size = crate::flow::recorded_size(self.scope().body, header..end);
        self.loops.active.push(size);
        let nodes = self.ir.trace.nodes.len();
        let peels =
            self.loops.is_tight() && self.scope().flow.is_innermost(header) && nodes < tunables::LARGEST_TREE / 2;
        if self.calls_out(self.scope().body, header..end) {
            self.expect_changes(header, end);
            self.close_loop(header, end, Regions::MUTABLE.or(Regions::of(Region::IteratedShape)));
        } else if !peels || self.peel(header, end) {
            self.close_loop(header, end, Regions::default());
        }
        self.loops.active.pop();
    }

    pub(super) fn calls_out(&mut self, body: &Body, range: std::ops::Range<Pc>) -> bool {
        let (nothing, is_observed) = (self.vm.no_constructor(), self.observers.contains(Observers::ERROR_HANDLER));
        let is_inert = |func: &'static Func| {
            let is_pure = func.descriptor.is_some_and(|descriptor| descriptor.pure);
            func == nothing || super::builtins::may_be_intrinsic(func) || (is_pure && !is_observed)
        };
        crate::flow::calls_out(body, range, tunables::DEEPEST_FORESIGHT, &is_inert)
    }

    /// Gives up in advance what a loop that calls out would lose anyway, so that it need be built only once.
    fn expect_changes(&mut self, header: Pc, end: Pc) {
        self.prepare_call_out(Reach::Anything);
        let (first, body) = (self.scope().base + VARIABLES, self.scope().body);
        for instr in &body.code.instrs[header.index()..end.index()] {
            crate::flow::assigned_variables(instr).for_each(|id| self.surrender(first + id.0 as usize));
            if let (Op::IterNext(_), Some(iterator)) = (instr.op, self.index_of(instr.a)) {
                self.spill(iterator + 1);
            }
        }
    }

    /// Builds the first iteration apart, and tells whether the loop goes on. If that iteration turns out to call PHP
    /// code, the rest could inherit little from it, and it is taken back.
    fn peel(&mut self, header: Pc, end: Pc) -> bool {
        let (entry, checkpoint, addresses) = (self.suspend(), self.ir.checkpoint(), self.loops.addresses.len());
        self.resume_in_new_block(entry.clone());
        let changed_before = mem::take(&mut self.ir.at.facts.changed);
        let goes_round = self.iterate_once(header, end);
        if goes_round && Regions::MUTABLE.within(self.ir.at.facts.changed) {
            self.roll_back(checkpoint, addresses);
            self.resume(entry);
            return true;
        }
        self.after_loop(checkpoint, changed_before);
        self.ir.at.facts.changed = self.ir.at.facts.changed.or(changed_before);
        goes_round
    }

    /// Runs a translation that may give up after it has made changes, which are then taken back. It must not fork.
    pub(super) fn attempt(&mut self, translate: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (entry, checkpoint, addresses) = (self.suspend(), self.ir.checkpoint(), self.loops.addresses.len());
        self.resume_in_new_block(entry.clone());
        translate(self).or_else(|| {
            self.roll_back(checkpoint, addresses);
            self.resume(entry);
            self.midway = None;
            self.garbage.clear();
            None
        })
    }

    /// Goes on in a block of its own, since an older one could not be rolled back.
    fn resume_in_new_block(&mut self, state: State) {
        self.resume(state);
        let block = self.ir.new_block();
        self.ir.trace.blocks[self.ir.at.block.0 as usize].end = End::Jump(block, Vec::new());
        self.ir.at.block = block;
    }

    /// The shapes to try first: every slot stored, so that those which do not change burden no exit.
    fn starting_shapes(&mut self, hint: Option<&Hint>) -> (Vec<Shape>, Vec<Shape>) {
        self.drop_dead_scalars();
        for index in 0..self.slots.len() {
            let is_hinted = hint.is_some_and(|hint| matches!(hint.shapes.get(index), Some(Shape::Params { .. })));
            if let Slot::Value(..) = self.slot(index)
                && let value = self.peek(index)
                && self.ir.trace.constant(value.bits).is_none()
            {
                match self.is_dead_variable(index) {
                    true if value.owned || !value.may_be_counted() => self.spill(index),
                    false if !is_hinted => self.flush(index),
                    _ => {}
                }
            }
        }
        let (mut shapes, firsts): (Vec<_>, Vec<_>) = self.slots.iter().map(|&slot| self.shapes_of(slot)).unzip();
        for ((shape, first), hinted) in shapes.iter_mut().zip(&firsts).zip(hint.iter().flat_map(|hint| &hint.shapes)) {
            *shape = match (*first, *hinted) {
                (
                    Shape::Params { tags, bounds, owned, stale },
                    Shape::Params { tags: more, bounds: wider, owned: held, stale: staler },
                ) if tags.within(more) => Shape::Params {
                    tags: more,
                    bounds: bounds.union(wider).widened(),
                    owned: owned || held,
                    stale: stale.max(staler),
                },
                (Shape::Params { tags, .. } | Shape::Memory(tags), Shape::Memory(more)) => Shape::Memory(tags.or(more)),
                _ => *shape,
            };
        }
        (shapes, firsts)
    }

    fn close_loop(&mut self, header: Pc, end: Pc, expected: Regions) {
        let key = (std::ptr::from_ref(self.scope().func).addr(), self.scope().base, header);
        let hint = self.loops.hints.remove(&key);
        let (mut shapes, firsts) = self.starting_shapes(hint.as_ref());
        let mut changed = hint.map_or(expected, |hint| hint.changed.or(expected));
        let entry = self.suspend();
        for attempt in 0.. {
            let (checkpoint, addresses) = (self.ir.checkpoint(), self.loops.addresses.len());
            let changed_before = self.enter_loop(entry.clone(), &shapes, changed);
            let block = self.ir.at.block;
            if !self.iterate_once(header, end) {
                self.after_loop(checkpoint, changed_before);
                break;
            }
            let widened: Vec<Shape> = (shapes.iter().zip(&firsts).enumerate())
                .map(|(index, (&shape, &first))| self.widen_for_loop(index, shape, first, attempt))
                .collect();
            if widened == shapes {
                let args = self.conform(&shapes);
                if self.ir.at.facts.changed.within(changed) {
                    self.ir.end(End::Jump(block, args));
                    self.after_loop(checkpoint, changed_before.or(changed));
                    self.copy_carried_numbers(block, checkpoint);
                    break;
                }
            }
            (shapes, changed) = (widened, changed.or(self.ir.at.facts.changed));
            self.roll_back(checkpoint, addresses);
        }
        self.loops.hints.insert(key, Hint { shapes, changed });
    }

    /// Jumps from `entry` to a new header, and returns what had changed before the loop.
    fn enter_loop(&mut self, entry: State, shapes: &[Shape], changed: Regions) -> Regions {
        self.resume_in_new_block(entry);
        let args = self.conform(shapes);
        let (block, slots) = self.open_join(shapes);
        let mut facts = mem::take(&mut self.ir.at.facts);
        self.ir.end(End::Jump(block, args));
        facts.forget(changed);
        let changed_before = mem::take(&mut facts.changed);
        self.resume(State { cursor: Cursor { block, facts, is_dead: false }, slots, poll_after: None });
        changed_before
    }

    fn widen_for_loop(&self, index: usize, shape: Shape, first: Shape, attempt: usize) -> Shape {
        match self.widen(shape, first, self.slot(index)) {
            widened if widened == shape => shape,
            Shape::Memory(_) if attempt >= tunables::PATIENT_ATTEMPTS => Shape::Memory(TagSet::ALL),
            Shape::Params { tags, owned, .. }
                if self.is_dead_variable(index) && (owned || !tags.overlaps(TagSet::COUNTED)) =>
            {
                Shape::Memory(tags)
            }
            Shape::Params { tags, bounds, owned, stale } => {
                let bounds = if attempt >= tunables::PATIENT_ATTEMPTS { Range::FULL } else { bounds.widened() };
                Shape::Params { tags, bounds, owned, stale }
            }
            widened => widened,
        }
    }

    fn waiting_paths(&mut self) -> impl Iterator<Item = &mut State> {
        let scope = self.scope_mut();
        let back_edges = scope.back_edges.iter_mut().map(|edge| &mut edge.1);
        scope.pending.values_mut().flatten().chain(back_edges).chain(&mut scope.returns)
    }

    /// Tells the paths that leave the loop what changed before it and in its earlier iterations.
    fn after_loop(&mut self, checkpoint: Checkpoint, changed: Regions) {
        for state in self.waiting_paths().filter(|state| state.cursor.block.0 as usize >= checkpoint.blocks) {
            state.cursor.facts.changed = state.cursor.facts.changed.or(changed);
        }
    }

    /// Gives the paths that leave a loop their own copies of the numbers that it carries. The register allocator
    /// would otherwise keep such a number on the stack throughout the loop, if it later has to survive a call.
    fn copy_carried_numbers(&mut self, header: BlockId, checkpoint: Checkpoint) {
        let carried = self.ir.trace.blocks[header.0 as usize].params.clone();
        let mut pending = mem::take(&mut self.scope_mut().pending);
        for state in pending.values_mut().flatten().filter(|state| state.cursor.block.0 as usize >= checkpoint.blocks) {
            mem::swap(&mut self.ir.at, &mut state.cursor);
            for slot in &mut state.slots {
                if let Slot::Value(value, _) = slot
                    && value.tags.within(TagSet::NUMBER)
                    && carried.contains(&value.bits)
                {
                    value.bits = self.ir.unary(Unary::Copy, value.bits);
                }
            }
            mem::swap(&mut self.ir.at, &mut state.cursor);
        }
        self.scope_mut().pending = pending;
    }

    fn roll_back(&mut self, checkpoint: Checkpoint, addresses: usize) {
        let is_older = |state: &State| (state.cursor.block.0 as usize) < checkpoint.blocks;
        let scope = self.scope_mut();
        scope.pending.values_mut().for_each(|states| states.retain(is_older));
        scope.pending.retain(|_, states| !states.is_empty());
        scope.back_edges.retain(|edge| is_older(&edge.1));
        scope.returns.retain(is_older);
        self.ir.roll_back(checkpoint);
        self.exits.truncate(checkpoint.snapshots);
        self.loops.addresses.truncate(addresses);
    }
}
