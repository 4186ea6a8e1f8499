//! Joining paths.
//!
//! A [`Shape`] says how one slot is held on every path into a block: as the same SSA value, in block parameters, or
//! in memory. Forward joins take the least shape that fits all their paths; a loop's header finds its own by trial.

use std::mem;

use phpr_opt::trace::{Address, BlockId, Cursor, End, Facts, Range, Type, ValueId};
use phpr_value::{Tag, TagSet, Value};

use super::slots::{BARE, Header, Slot, Stale, VARIABLES, Val};
use super::{Builder, State};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Shape {
    Same(Slot),
    Memory(TagSet),
    /// The bounds are those of an integer, or of a raw position.
    Params {
        tags: TagSet,
        bounds: Range,
        owned: bool,
        stale: Stale,
    },
}

impl Builder<'_> {
    fn params_for(&self, value: Val, stale: Stale) -> Shape {
        let tags = self.possible_tags(value.tag, value.tags);
        let is_number = matches!(tags.single(), Some(Tag::Int | Tag::Raw));
        let bounds = if is_number { self.ir.range(value.bits) } else { Range::FULL };
        Shape::Params { tags, bounds, owned: value.owned && value.may_be_counted(), stale }
    }

    /// Widens `shape` to fit a slot of the present path. `first` is what the shape's own value looked like on its
    /// path, whose facts are no longer at hand.
    pub(super) fn widen(&self, shape: Shape, first: Shape, slot: Slot) -> Shape {
        match (shape, slot) {
            (Shape::Same(Slot::Dead), _) | (_, Slot::Dead) => Shape::Same(Slot::Dead),
            (Shape::Same(Slot::Header(ours)), Slot::Header(theirs))
                if (ours.func, ours.flags) == (theirs.func, theirs.flags) =>
            {
                Shape::Same(Slot::Header(Header { is_stored: ours.is_stored && theirs.is_stored, ..ours }))
            }
            (Shape::Same(Slot::Value(ours, our_stale)), Slot::Value(theirs, stale))
                if (ours.tag, ours.bits) == (theirs.tag, theirs.bits) =>
            {
                let value = Val { tags: ours.tags.or(theirs.tags), owned: ours.owned || theirs.owned, ..ours };
                Shape::Same(Slot::Value(value, our_stale.max(stale)))
            }
            (Shape::Same(Slot::Value(..)), _) => self.widen(first, first, slot),
            (Shape::Memory(ours) | Shape::Params { tags: ours, .. }, Slot::Memory(theirs)) => {
                Shape::Memory(ours.or(theirs))
            }
            (Shape::Memory(ours), Slot::Value(theirs, _)) => {
                Shape::Memory(ours.or(self.possible_tags(theirs.tag, theirs.tags)))
            }
            (Shape::Params { tags, bounds, owned, stale }, Slot::Value(value, their_stale)) => {
                let Shape::Params { tags: more, bounds: wider, owned: also_owned, .. } = self.params_for(value, stale)
                else {
                    return shape;
                };
                let (all, stale) = (tags.or(more), stale.max(their_stale));
                // Nothing is gained by carrying, in two registers, what memory already has.
                if stale == Stale::Nothing && all.single().is_none() {
                    return Shape::Memory(all);
                }
                let stale = if stale == Stale::Payload && all.single().is_none() { Stale::Both } else { stale };
                let bounds = if all == tags && all == more { bounds.union(wider) } else { Range::FULL };
                Shape::Params { tags: all, bounds, owned: owned || also_owned, stale }
            }
            _ => Shape::Memory(TagSet::ALL),
        }
    }

    /// The narrowest shape of a slot, and the shape that it has once its value may differ.
    pub(super) fn shapes_of(&self, slot: Slot) -> (Shape, Shape) {
        match slot {
            Slot::Value(value, stale) => (Shape::Same(slot), self.params_for(value, stale)),
            Slot::Memory(tags) => (Shape::Memory(tags), Shape::Memory(tags)),
            _ => (Shape::Same(slot), Shape::Same(slot)),
        }
    }

    /// Whether a slot is a variable of the innermost frame that the code ahead overwrites before it reads.
    pub(super) fn is_dead_variable(&self, index: usize) -> bool {
        let scope = self.scope();
        let variable =
            index.checked_sub(scope.base + VARIABLES).filter(|&id| id < scope.func.spare_variables().start as usize);
        variable.is_some_and(|id| !scope.flow.is_live(self.site.pc, id))
    }

    /// Makes dead variables that hold nothing counted absent, where no script could tell.
    pub(super) fn drop_dead_scalars(&mut self) {
        let scope = self.scope();
        if Self::has_open_variables(scope.func) || !scope.body.code.handlers.is_empty() {
            return;
        }
        let first = scope.base + VARIABLES;
        for index in first + scope.func.decl.params.len()..first + scope.func.variable_count as usize {
            if matches!(self.slot(index), Slot::Value(value, _) if !value.may_be_counted())
                && self.is_dead_variable(index)
            {
                let absent = self.constant(&Value::UNDEF);
                self.replace(index, Slot::Value(absent, Stale::Both));
            }
        }
    }

    /// Makes a block whose parameters carry the shapes, and returns the slots as they are inside it.
    pub(super) fn open_join(&mut self, shapes: &[Shape]) -> (BlockId, Vec<Slot>) {
        let block = self.ir.new_block();
        let mut slot_for = |shape: &Shape| match *shape {
            Shape::Same(slot) => slot,
            Shape::Memory(tags) => Slot::Memory(tags),
            Shape::Params { tags, bounds, owned, stale } => {
                let tag = match tags.single() {
                    Some(tag) => self.ir.int(tag as i64),
                    None => self.ir.param(block, Type::Int, Range::new(0, 15)),
                };
                let ty = if tags == TagSet::FLOAT { Type::Float } else { Type::Int };
                let bits = if tags.within(BARE) { self.ir.int(0) } else { self.ir.param(block, ty, bounds) };
                Slot::Value(Val { tags, tag, bits, owned }, stale)
            }
        };
        (block, shapes.iter().map(&mut slot_for).collect())
    }

    /// Brings the present path's slots into the shapes, and returns the arguments for the jump.
    pub(super) fn conform(&mut self, shapes: &[Shape]) -> Vec<ValueId> {
        let mut args = Vec::new();
        for (index, shape) in shapes.iter().enumerate() {
            match *shape {
                Shape::Memory(_) => self.spill(index),
                // Where a header goes to memory, its closure goes with it.
                Shape::Same(Slot::Dead) if matches!(self.slot(index), Slot::Value(value, _) if value.may_be_counted()) => {
                    self.spill(index)
                }
                Shape::Same(Slot::Value(Val { owned: true, .. }, _)) | Shape::Params { owned: true, .. } => {
                    self.own(index)
                }
                _ => {}
            }
            if let Shape::Params { tags, .. } = *shape {
                let value = self.peek(index);
                if tags.single().is_none() {
                    args.push(value.tag);
                }
                if !tags.within(BARE) {
                    args.push(if tags == TagSet::FLOAT { value.bits } else { self.word(value) });
                }
            }
        }
        args
    }

    /// Where every path brings a write fetch's address in the same region, notes that the joined one is there too.
    fn join_addresses(&mut self, states: &[State], joined: &[Slot]) {
        for (index, slot) in joined.iter().enumerate() {
            let Slot::Value(value @ Val { bits, .. }, _) = *slot else { continue };
            if !value.is(Tag::Indirect) || self.known_address(bits).is_some() {
                continue;
            }
            let region_in = |state: &State| match state.slots.get(index)? {
                Slot::Value(value, _) => Some(self.known_address(value.bits)?.region),
                _ => None,
            };
            let common = states.iter().map(region_in).reduce(|one, other| one.filter(|_| one == other)).flatten();
            self.loops.addresses.extend(common.map(|region| (bits, Address { base: bits, offset: 0, region })));
        }
    }

    /// Makes the present path the join of `states`, of which there is at least one.
    pub(super) fn merge(&mut self, mut states: Vec<State>) {
        if states.len() == 1 {
            return self.resume(states.remove(0));
        }
        let size = states.iter().map(|state| state.slots.len()).max().unwrap_or(0);
        let (mut shapes, mut firsts) = (Vec::new(), Vec::new());
        for state in &mut states {
            self.resume(mem::replace(state, State { cursor: Cursor::default(), slots: Vec::new(), poll_after: None }));
            self.drop_dead_scalars();
            if shapes.is_empty() {
                (shapes, firsts) = (0..size).map(|index| self.shapes_of(self.slot(index))).unzip();
            }
            for (index, (shape, first)) in shapes.iter_mut().zip(&mut firsts).enumerate() {
                let slot = self.slot(index);
                (*shape, *first) = (self.widen(*shape, *first, slot), self.widen(*first, *first, slot));
            }
            *state = self.suspend();
        }
        let (block, slots) = self.open_join(&shapes);
        self.join_addresses(&states, &slots);
        let (mut facts, mut poll_after) = (None::<Facts>, None);
        for state in states {
            self.resume(state);
            let args = self.conform(&shapes);
            let ours = mem::take(&mut self.ir.at.facts);
            self.ir.end(End::Jump(block, args));
            match &mut facts {
                Some(facts) => facts.join(&ours),
                None => facts = Some(ours),
            }
            poll_after = poll_after.or(self.poll_after);
        }
        self.resume(State {
            cursor: Cursor { block, facts: facts.unwrap_or_default(), is_dead: false },
            slots,
            poll_after,
        });
    }
}
