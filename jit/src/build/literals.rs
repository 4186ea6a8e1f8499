//! Making arrays: literals, and the lists that `...` adds to.

use phpr_bytecode::Operand;
use phpr_engine::code::Field;
use phpr_engine::frame::SLOT;
use phpr_opt::trace::{Op, Region, Regions, ValueId};
use phpr_value::array::storage::Bucket;
use phpr_value::{Array, Tag};

use super::Builder;
use super::arrays::{DATA, HASH_LEN, LEN, PACKED_LEN};
use super::places::{Need, Place};
use super::slots::Val;
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn new_array(&mut self) -> Option<()> {
        let (destination, room) = (self.destination(Field::Dst)?, self.ir.int(self.site.instr.a.number().into()));
        if self.ir.constant(room) == Some(0) {
            let empty = self.constant(&Array::new().into());
            return self.finish(destination, empty);
        }
        let bits = self.call_helper(runtime::new_array as _, &[room]);
        let array = self.fresh(Tag::Array, bits);
        self.finish(destination, array)
    }

    pub(super) fn add_element(&mut self) -> Option<()> {
        // The elements before the first computed one are a literal.
        let array = self.unshare(Place::Frame(self.index_of(self.site.instr.a)?))?;
        let value = self.read_unbound(Field::C)?;
        if self.site.instr.b == Operand::Unused {
            return self.is_packed(array).then(|| self.push_operand(array, value));
        }
        let key = self.read(Field::B, Need::Exact).and_then(|key| self.key(key))?;
        // The key may repeat an earlier one, whose value is then released.
        let address = self.insert(array, key);
        let value = self.consume_into(Field::C, value);
        self.put(Place::Heap(address), value);
        self.consume(Field::B);
        Some(())
    }

    /// Appends `value`, which is the operand `c`, to an array that is unshared and packed.
    pub(super) fn push_operand(&mut self, array: ValueId, value: Val) {
        let (address, value) = (self.extend_packed(array), self.consume_into(Field::C, value));
        let value = self.owned(value);
        self.initialize(address, value);
    }

    pub(super) fn spread_elements(&mut self) -> Option<()> {
        let literal = self.index_of(self.site.instr.a)?;
        let array = Some(self.peek(literal)).filter(|array| array.is(Tag::Array))?;
        self.is_packed(array.bits).then(|| self.spread_into(literal))?
    }

    /// Adds `...c`, if that is a list with no references, to the packed array in a slot.
    pub(super) fn spread_into(&mut self, index: usize) -> Option<()> {
        let source = self.read(Field::C, Need::Exact).filter(|source| source.is(Tag::Array))?;
        let target = Some(self.peek(index)).filter(|target| target.is(Tag::Array))?;
        let is_plain = self.query(runtime::is_plain_list as _, &[source.bits], Region::Volatile);
        let is_plain = self.is_nonzero(is_plain);
        self.guard(is_plain, true, ExitReason::Layout);
        // An argument list is only read, so it may be the source itself.
        let is_first = self.known_value(target).is_some_and(|known| known.as_array().is_some_and(Array::is_empty));
        let list = if is_first && self.site.instr.op == phpr_bytecode::Op::SpreadArguments {
            self.consume_into(Field::C, source)
        } else {
            self.count_borrows(Tag::Array);
            self.own(index);
            let bits = self.call_helper(runtime::append_list as _, &[target.bits, source.bits]);
            self.ir.at.facts.forget(Regions::of(Region::Uniqueness));
            self.consume(Field::C);
            self.fresh(Tag::Array, bits)
        };
        self.set(index, list);
        Some(())
    }

    /// Moves the values of some slots into a new array's run of elements.
    fn fill(&mut self, array: ValueId, slots: std::ops::Range<usize>, stride: usize) -> Val {
        let data = self.array_field(array, DATA, Region::ArrayShape);
        for (position, index) in slots.enumerate() {
            let value = self.take(index);
            let value = self.owned(value);
            self.initialize(self.ir.address(data, position * stride, Region::Element), value);
        }
        self.fresh(Tag::Array, array)
    }

    /// Moves the values of some slots into a new list.
    pub(super) fn list_of(&mut self, slots: std::ops::Range<usize>) -> Val {
        let size = self.ir.int(slots.len() as i64);
        let bits = self.call_helper(runtime::new_list as _, &[size]);
        let none = self.ir.int(0);
        for ((width, offset), known) in [(PACKED_LEN, size), (LEN, size), (HASH_LEN, none)] {
            self.ir.at.facts.remember(Op::Load(width, self.ir.address(bits, offset, Region::ArrayShape)), known);
        }
        self.fill(bits, slots, SLOT)
    }

    pub(super) fn make_array(&mut self) -> Option<()> {
        let (destination, first) = (self.destination(Field::Dst)?, self.index_of(self.site.instr.a)?);
        let array = match self.site.instr.b {
            Operand::Const(id) => {
                let keys: &Array =
                    self.scope().body.code.literal(id).as_array().filter(|keys| keys.end().0 as usize == keys.len())?;
                let stride = if keys.storage().is_packed() { SLOT } else { size_of::<Bucket>() };
                let template = self.ir.int(keys.address() as i64);
                let bits = self.call_helper(runtime::new_record as _, &[template]);
                self.fill(bits, first..first + keys.len(), stride)
            }
            count => self.list_of(first..first + count.number() as usize),
        };
        self.finish(destination, array)
    }
}
