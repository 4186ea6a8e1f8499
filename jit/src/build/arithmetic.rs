//! Operators and casts, and the assignments that apply them.

use phpr_bytecode::{Operand, TypeDecl, Update};
use phpr_engine::Class;
use phpr_engine::code::Field;
use phpr_opt::trace::{Binary, Condition, Op, Range, Region, Type, Unary, ValueId};
use phpr_value::{BinaryOp, Cast, Tag, TagSet};

use super::Builder;
use super::places::{Need, Place};
use super::slots::Val;
use crate::exit::ExitReason;
use crate::runtime;

/// A declared type, and the class that `self` means in it.
pub(super) type Constraint = (&'static TypeDecl, Option<&'static Class>);

/// What the helpers for operators take: values that no PHP code stands behind.
pub(super) const PLAIN: TagSet = TagSet::SCALAR.or(TagSet::NULL);

impl Builder<'_> {
    pub(super) fn as_float(&mut self, value: Val) -> Option<ValueId> {
        match value.tags.single()? {
            Tag::Float => Some(value.bits),
            Tag::Int => Some(self.ir.unary(Unary::IntToFloat, value.bits)),
            _ => None,
        }
    }

    /// Truncates a float, leaving the trace unless it is in range.
    pub(super) fn truncate(&mut self, float: ValueId) -> ValueId {
        let (size, limit) = (self.ir.unary(Unary::Abs, float), self.ir.float(9_223_372_036_854_775_808.0));
        let fits = self.ir.compare(Condition::Less, size, limit);
        self.guard(fits, true, ExitReason::Overflow);
        self.ir.unary(Unary::FloatToInt, float)
    }

    /// Guards that a divisor is neither 0 nor -1.
    pub(super) fn guard_divisor(&mut self, divisor: ValueId) {
        if self.ir.range(divisor).low <= 0 {
            let shifted = self.ir.binary_with(Binary::Add, divisor, 1);
            let is_awkward = self.ir.compare_with(Condition::Below, shifted, 2);
            self.guard(is_awkward, false, ExitReason::Divisor);
        }
    }

    /// `results` holds the tags that the result was seen to have.
    fn integer_operation(&mut self, op: BinaryOp, left: ValueId, right: ValueId, results: TagSet) -> Option<ValueId> {
        let saw_float = results.has(Tag::Float);
        let machine_op = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => {
                let op = [Binary::Add, Binary::Sub, Binary::Mul][op as usize];
                let (result, overflowed) = self.ir.checked(op, left, right);
                return (!self.decide(overflowed, saw_float, true, ExitReason::Overflow)).then_some(result);
            }
            BinaryOp::Div => {
                self.guard_divisor(right);
                let remainder = self.ir.binary(Binary::Rem, left, right);
                let is_exact = self.ir.compare_with(Condition::Equal, remainder, 0);
                self.decide(is_exact, true, saw_float, ExitReason::Type).then_some(())?;
                if let Some(power) = self.ir.constant(right).filter(|&divisor| divisor > 0 && divisor.count_ones() == 1)
                {
                    return Some(self.ir.binary_with(Binary::ShiftRight, left, power.ilog2().into()));
                }
                Binary::Div
            }
            BinaryOp::Mod => {
                self.guard_divisor(right);
                Binary::Rem
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                let is_small = self.ir.compare_with(Condition::Below, right, 64);
                if self.knowledge.has_failed(self.scope().func, self.site.pc) {
                    return Some(self.shift_by_any(op, left, right, is_small));
                }
                self.decide(is_small, true, false, ExitReason::Overflow).then_some(())?;
                if op == BinaryOp::ShiftLeft { Binary::ShiftLeft } else { Binary::ShiftRight }
            }
            BinaryOp::BitAnd => Binary::And,
            BinaryOp::BitOr => Binary::Or,
            BinaryOp::BitXor => Binary::Xor,
            BinaryOp::Pow if self.ir.constant(right) == Some(2) && !saw_float => {
                return self.integer_operation(BinaryOp::Mul, left, left, results);
            }
            BinaryOp::Pow | BinaryOp::Concat => return None,
        };
        Some(self.ir.binary(machine_op, left, right))
    }

    /// A shift whose count has been seen to pass 63.
    fn shift_by_any(&mut self, op: BinaryOp, left: ValueId, right: ValueId, is_small: ValueId) -> ValueId {
        let (is_negative, most) = (self.ir.compare_with(Condition::Less, right, 0), self.ir.int(63));
        self.guard(is_negative, false, ExitReason::Overflow);
        let count = self.ir.select(is_small, right, most);
        if op == BinaryOp::ShiftRight {
            return self.ir.binary(Binary::ShiftRight, left, count);
        }
        let (shifted, zero) = (self.ir.binary(Binary::ShiftLeft, left, count), self.ir.int(0));
        self.ir.select(is_small, shifted, zero)
    }

    fn float_operation(&mut self, op: BinaryOp, left: Val, right: Val) -> Option<ValueId> {
        let is_square =
            op == BinaryOp::Pow && left.is(Tag::Float) && right.is(Tag::Int) && self.ir.constant(right.bits) == Some(2);
        let (left, right) = (self.as_float(left)?, self.as_float(right)?);
        let machine_op = match op {
            _ if is_square => {
                let base = self.ir.unary(Unary::FloatToBits, left);
                let square = self.query(runtime::square as _, &[base], Region::Immutable);
                return Some(self.ir.unary(Unary::BitsToFloat, square));
            }
            BinaryOp::Add => Binary::FloatAdd,
            BinaryOp::Sub => Binary::FloatSub,
            BinaryOp::Mul => Binary::FloatMul,
            BinaryOp::Div => {
                let zero = self.ir.float(0.0);
                let is_zero = self.ir.compare(Condition::Equal, right, zero);
                self.guard(is_zero, false, ExitReason::Divisor);
                Binary::FloatDiv
            }
            _ => return None,
        };
        Some(self.ir.binary(machine_op, left, right))
    }

    /// Calls a helper that runs no PHP code and gives an owned value.
    pub(super) fn call_for_value(&mut self, function: *const (), args: &[ValueId], tags: TagSet) -> Val {
        let call = self.helper(function, args);
        let bits = self.ir.push(Op::CallForValue(call), Type::Int, Range::FULL);
        Val { tags, tag: self.ir.push(Op::Second(bits), Type::Int, Range::new(0, 15)), bits, owned: true }
    }

    /// Calls a helper that gives a new value, or an absent one where PHP would have something to say.
    pub(super) fn compute(&mut self, function: *const (), args: &[ValueId], tags: TagSet, seen: TagSet) -> Val {
        let Val { tag, bits, .. } = self.call_for_value(function, args, tags);
        // Leaving with a counted result would leak it.
        let expected =
            Some(tags.and(seen)).filter(|seen| !seen.is_empty() && !tags.overlaps(TagSet::COUNTED)).unwrap_or(tags);
        let tags = self.narrow(tag, tags.or(TagSet::UNDEF), expected, false);
        self.refined(Val { tags, tag, bits, owned: true })
    }

    /// An operator other than `.` on two values of exact tags. A counted result is fresh.
    pub(super) fn operate(&mut self, op: BinaryOp, left: Val, right: Val, results: TagSet) -> Option<Val> {
        let is_numeric = left.tags.or(right.tags).within(PLAIN.without(TagSet::STR));
        let [left, right] = [left, right].map(|side| match is_numeric && !side.tags.overlaps(TagSet::NUMBER) {
            true => self.convert(Cast::Int, side).unwrap_or(side),
            false => side,
        });
        if left.is(Tag::Int)
            && right.is(Tag::Int)
            && let Some(bits) = self.integer_operation(op, left.bits, right.bits, results)
        {
            return Some(self.typed(Tag::Int, bits));
        }
        if let Some(bits) = self.float_operation(op, left, right) {
            return Some(self.typed(Tag::Float, bits));
        }
        let tags = match op {
            _ if !left.tags.or(right.tags).within(PLAIN) => return None,
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor if left.is(Tag::Str) && right.is(Tag::Str) => {
                TagSet::STR
            }
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Pow => TagSet::NUMBER,
            _ => TagSet::INT,
        };
        let args = [self.word(left), left.tag, self.word(right), right.tag, self.ir.int(op as i64)];
        let function = if tags == TagSet::NUMBER { runtime::arithmetic as *const () } else { runtime::binary as _ };
        Some(self.compute(function, &args, tags, results))
    }

    pub(super) fn binary(&mut self, op: BinaryOp) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        if op == BinaryOp::Concat {
            return self.concat(destination);
        }
        let (left, right) = (self.read(Field::A, Need::Exact)?, self.read(Field::B, Need::Exact)?);
        let result = self.operate(op, left, right, self.site.seen.result)?;
        self.finish(destination, result)
    }

    pub(super) fn bit_not(&mut self) -> Option<()> {
        let (destination, value) = (self.destination(Field::Dst)?, self.read(Field::A, Need::Exact)?);
        let bits = value.is(Tag::Int).then(|| self.ir.binary_with(Binary::Xor, value.bits, -1))?;
        let result = self.typed(Tag::Int, bits);
        self.finish(destination, result)
    }

    pub(super) fn convert(&mut self, cast: Cast, value: Val) -> Option<Val> {
        let tag = [Tag::Int, Tag::Float, Tag::Str, Tag::Array, Tag::Object][cast as usize];
        let bits = match cast {
            _ if value.is(tag) => return Some(value),
            Cast::Int if value.is(Tag::Float) => self.truncate(value.bits),
            Cast::Int if value.tags.within(TagSet::BOOL.or(TagSet::NULL)) => {
                let truth = self.tag_test(value.tag, value.tags, TagSet::TRUE);
                self.ir.unary(Unary::BoolToInt, truth)
            }
            Cast::Float if value.is(Tag::Int) => self.as_float(value)?,
            Cast::String if value.is(Tag::Int) => {
                let text = self.call_helper(runtime::int_to_str as _, &[value.bits]);
                return Some(self.fresh(tag, text));
            }
            Cast::Int | Cast::Float | Cast::String if value.tags.within(PLAIN) => {
                let args = [self.word(value), value.tag, self.ir.int(cast as i64)];
                return Some(self.compute(runtime::cast as _, &args, TagSet::of(tag), TagSet::ALL));
            }
            _ => return None,
        };
        Some(self.typed(tag, bits))
    }

    pub(super) fn cast(&mut self, cast: Cast) -> Option<()> {
        let (destination, value) = (self.destination(Field::Dst)?, self.read(Field::A, Need::Exact)?);
        let result = self.convert(cast, value)?;
        self.finish(destination, result)
    }

    /// Applies an assignment to a place whose contents were `seen` to have certain tags.
    pub(super) fn update(
        &mut self,
        place: Place,
        seen: TagSet,
        update: Update,
        constraint: Option<Constraint>,
    ) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        let target = self.writable(place, seen, if update == Update::Set { Need::Disposal } else { Need::Exact })?;
        let old = self.contents(target);
        // What the place held next time round is the best record there is of these results.
        let results = seen.or(self.site.seen.result).or(TagSet::INT);
        let (value, result) = match update {
            Update::Set => (self.read(Field::C, Need::Presence)?, None),
            Update::Binary(BinaryOp::Concat) => {
                let more = self.read_text(Field::C)?;
                let result = self.append(target, &[more])?;
                return self.finish(destination, result);
            }
            Update::Binary(op) => {
                let right = self.read(Field::C, Need::Exact)?;
                (self.operate(op, old, right, results)?, None)
            }
            Update::Step(step) if old.tags.within(TagSet::NUMBER) => {
                let (op, one) = (if step.is_increment() { BinaryOp::Add } else { BinaryOp::Sub }, self.ir.int(1));
                let one = self.typed(Tag::Int, one);
                (self.operate(op, old, one, old.tags)?, step.yields_old_value().then_some(old))
            }
            _ => return None,
        };
        let value = match constraint {
            // A value that keeps its tag still has its type, and only such a result can be fresh and counted.
            Some(_) if update != Update::Set && value.tags == old.tags => value,
            Some(constraint) => self.check_type(value, constraint, self.seen(Field::C))?,
            None => value,
        };
        let is_operand = update == Update::Set && matches!(self.site.instr.c, Operand::Tmp(_));
        let value = if is_operand { self.consume_into(Field::C, value) } else { value };
        self.put(target, value);
        self.finish(destination, result.unwrap_or(value).borrowed())
    }
}
