//! The built-ins that are a few operations of IR, for the argument types that need no coercion.

use phpr_bytecode::Intrinsic;
use phpr_engine::Func;
use phpr_engine::code::Field;
use phpr_opt::trace::{Binary, Condition, Unary};
use phpr_value::{BinaryOp, Cast, Tag, TagSet, Value};

use super::Builder;
use super::places::{Need, Place};
use super::slots::{Header, VARIABLES, Val};
use crate::exit::ExitReason;

fn tags_tested_by(name: &[u8]) -> Option<TagSet> {
    Some(match name {
        b"is_null" => TagSet::NULL,
        b"is_bool" => TagSet::BOOL,
        b"is_int" => TagSet::INT,
        b"is_float" => TagSet::FLOAT,
        b"is_string" => TagSet::STR,
        b"is_array" => TagSet::ARRAY,
        b"is_object" => TagSet::OBJECT,
        b"is_scalar" => TagSet::SCALAR,
        _ => return None,
    })
}

/// Whether some calls of a built-in become IR.
pub(super) fn may_be_intrinsic(func: &Func) -> bool {
    const NAMES: &[&str] = &[
        "strlen",
        "count",
        "ord",
        "chr",
        "get_class",
        "intval",
        "floatval",
        "sqrt",
        "floor",
        "ceil",
        "abs",
        "array_pop",
        "min",
        "max",
        "intdiv",
        "pow",
        "array_key_exists",
    ];
    func.scope.is_none() && (tags_tested_by(&func.name).is_some() || NAMES.iter().any(|&name| func.name == name))
}

impl Builder<'_> {
    fn apply(&mut self, which: Intrinsic, value: Val) -> Option<Val> {
        let bits = match (which, value.tags.single()?) {
            (Intrinsic::Strlen, Tag::Str) => self.string_length(value),
            (Intrinsic::Count, Tag::Array) => self.array_length(value),
            (Intrinsic::Ord, Tag::Str) => self.only_byte(value)?,
            (Intrinsic::GetClass, Tag::Object) => {
                let class = self.class_of(value);
                return Some(self.name_of_class(class));
            }
            (Intrinsic::Chr, Tag::Int) => {
                let is_byte = self.ir.compare_with(Condition::Below, value.bits, 256);
                return self.decide(is_byte, true, false, ExitReason::Bounds).then(|| self.byte_string(value.bits));
            }
            _ => return None,
        };
        Some(self.typed(Tag::Int, bits))
    }

    pub(super) fn intrinsic(&mut self, which: Intrinsic) -> Option<()> {
        let (destination, value) = (self.destination(Field::Dst)?, self.read(Field::A, Need::Exact)?);
        let result = self.apply(which, value)?;
        self.finish(destination, result)
    }

    fn unary_builtin(&mut self, name: &[u8], base: usize) -> Option<Val> {
        if let Some(tags) = tags_tested_by(name) {
            let value = self.load(Place::Frame(base + VARIABLES), TagSet::MIXED, Need::Presence)?;
            let answer = self.tag_test(value.tag, value.tags, tags);
            return Some(self.boolean(answer));
        }
        let float_op = match name {
            b"strlen" => return self.argument(base, 0).and_then(|value| self.apply(Intrinsic::Strlen, value)),
            b"count" => return self.argument(base, 0).and_then(|value| self.apply(Intrinsic::Count, value)),
            b"ord" => return self.argument(base, 0).and_then(|value| self.apply(Intrinsic::Ord, value)),
            b"chr" => return self.argument(base, 0).and_then(|value| self.apply(Intrinsic::Chr, value)),
            b"get_class" => return self.argument(base, 0).and_then(|value| self.apply(Intrinsic::GetClass, value)),
            b"intval" => return self.argument(base, 0).and_then(|value| self.convert(Cast::Int, value)),
            b"floatval" => return self.argument(base, 0).and_then(|value| self.convert(Cast::Float, value)),
            b"sqrt" => Unary::Sqrt,
            b"floor" => Unary::Floor,
            b"ceil" => Unary::Ceil,
            b"abs" => Unary::Abs,
            _ => return None,
        };
        let value = self.argument(base, 0)?;
        if float_op == Unary::Abs && value.is(Tag::Int) {
            let is_least = self.ir.compare_with(Condition::Equal, value.bits, i64::MIN);
            self.guard(is_least, false, ExitReason::Overflow);
            let sign = self.ir.binary_with(Binary::ShiftRight, value.bits, 63);
            let flipped = self.ir.binary(Binary::Xor, value.bits, sign);
            let size = self.ir.binary(Binary::Sub, flipped, sign);
            self.ir.bounded(size, phpr_opt::trace::Range::NON_NEGATIVE);
            return Some(self.typed(Tag::Int, size));
        }
        let bits = self.as_float(value).map(|float| self.ir.unary(float_op, float))?;
        Some(self.typed(Tag::Float, bits))
    }

    /// `min` or `max` of numbers of one type. NaN makes the answer depend on how it is computed, so it leaves.
    fn extreme(&mut self, base: usize, argc: usize, is_max: bool) -> Option<Val> {
        let values = (0..argc).map(|position| self.argument(base, position)).collect::<Option<Vec<_>>>()?;
        let mut best = *values
            .first()
            .filter(|first| first.tags.within(TagSet::NUMBER) && values.iter().all(|value| value.tags == first.tags))?;
        for value in &values[1..] {
            if best.is(Tag::Float) {
                let ordered =
                    [(best, *value), (*value, best)].map(|(a, b)| self.ir.compare(Condition::Less, a.bits, b.bits));
                let differ = self.ir.binary(Binary::Or, ordered[0], ordered[1]);
                let words = [best, *value].map(|side| self.word(side));
                let same = self.ir.compare(Condition::Equal, words[0], words[1]);
                let is_clear = self.ir.binary(Binary::Or, differ, same);
                self.guard(is_clear, true, ExitReason::Type);
            }
            let (low, high) = if is_max { (best.bits, value.bits) } else { (value.bits, best.bits) };
            let is_better = self.ir.compare(Condition::Less, low, high);
            best.bits = self.ir.select(is_better, value.bits, best.bits);
        }
        Some(best)
    }

    pub(super) fn call_intrinsic(&mut self, base: usize, header: Header, func: &'static Func) -> Option<()> {
        let result = match (func.name.as_bytes(), header.argc) {
            _ if func == self.vm.no_constructor() => self.constant(&Value::NULL),
            _ if !may_be_intrinsic(func) => return None,
            (b"array_pop", 1) => self.pop(base + VARIABLES)?,
            (name, 1) => self.unary_builtin(name, base)?,
            (name @ (b"min" | b"max"), argc @ 2..=4) => self.extreme(base, argc as usize, name == b"max")?,
            (b"intdiv", 2) => {
                let (dividend, divisor) = (self.argument(base, 0)?, self.argument(base, 1)?);
                (dividend.is(Tag::Int) && divisor.is(Tag::Int)).then(|| self.guard_divisor(divisor.bits))?;
                let quotient = self.ir.binary(Binary::Div, dividend.bits, divisor.bits);
                self.typed(Tag::Int, quotient)
            }
            (b"pow", 2) => {
                let (number, exponent) = (self.argument(base, 0)?, self.argument(base, 1)?);
                let are_numbers = number.tags.or(exponent.tags).within(TagSet::NUMBER);
                are_numbers.then(|| self.operate(BinaryOp::Pow, number, exponent, self.site.seen.result))??
            }
            (b"array_key_exists", 2) => {
                let (key, array) = (self.argument(base, 0)?, self.argument(base, 1)?);
                let exists = self.key_exists(array, key)?;
                self.boolean(exists)
            }
            _ => return None,
        };
        self.drop_call(base);
        self.deliver(result);
        Some(())
    }
}
