//! Fast handlers for numbers and strings.

use phpr_bytecode::{Intrinsic, Op, Update};
use phpr_value::ops::{self, IntText};
use phpr_value::{BinaryOp, Cast, Str, Tag, TagSet, Value};

use super::{Fast, Next, SLOT, TMP, control, handler, pick};
use crate::code::{Field, Ins, Kind};
use crate::interp::Handler;

const OPERATORS: [BinaryOp; 11] = {
    use BinaryOp::*;
    [Add, Sub, Mul, Div, Mod, Pow, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor]
};

#[inline(always)]
pub(super) fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or_else(|| value.as_int().map(|int| int as f64))
}

/// An operator on two numbers, where it gives no diagnostic.
#[inline(always)]
pub(super) fn numeric(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    match (left.as_int(), right.as_int()) {
        (Some(left), Some(right)) => on_ints(op, left, right),
        _ => on_floats(op, as_number(left)?, as_number(right)?),
    }
}

#[inline(always)]
fn on_ints(op: BinaryOp, left: i64, right: i64) -> Option<Value> {
    match op {
        BinaryOp::Add => Some(ops::add_ints(left, right)),
        BinaryOp::Sub => Some(ops::subtract_ints(left, right)),
        BinaryOp::Mul => Some(ops::multiply_ints(left, right)),
        BinaryOp::Div => ops::divide_ints(left, right),
        BinaryOp::Mod => ops::modulo_ints(left, right).map(Value::int),
        BinaryOp::ShiftLeft => ops::shift_left(left, right).map(Value::int),
        BinaryOp::ShiftRight => ops::shift_right(left, right).map(Value::int),
        BinaryOp::BitAnd => Some(Value::int(left & right)),
        BinaryOp::BitOr => Some(Value::int(left | right)),
        BinaryOp::BitXor => Some(Value::int(left ^ right)),
        BinaryOp::Pow | BinaryOp::Concat => None,
    }
}

#[inline(always)]
fn on_floats(op: BinaryOp, left: f64, right: f64) -> Option<Value> {
    match op {
        BinaryOp::Add => Some(left + right),
        BinaryOp::Sub => Some(left - right),
        BinaryOp::Mul => Some(left * right),
        BinaryOp::Div if right != 0.0 => Some(left / right),
        _ => None,
    }
    .map(Value::float)
}

handler! {
    fn binary<OP, A, B, D>(x) {
        if D == SLOT && (*x.slot(Field::Dst)).tag().is_counted() {
            return x.rarely(binary_through_references);
        }
        let (op, left, right) = (OPERATORS[OP as usize], x.get::<A>(Field::A), x.get::<B>(Field::B));
        // Each way writes its own result, so that it is one straight run of code.
        if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
            let Some(result) = on_ints(op, left, right) else { return x.rarely(binary_through_references) };
            x.slot(Field::Dst).write(result);
        } else if let (Some(left), Some(right)) = (left.as_float(), right.as_float()) {
            x.slot(Field::Dst).write(on_floats(op, left, right)?);
            core::hint::black_box(());
        } else {
            core::hint::cold_path();
            let (Some(left), Some(right)) = (as_number(left), as_number(right)) else {
                return x.rarely(binary_through_references);
            };
            x.slot(Field::Dst).write(on_floats(op, left, right)?);
        }
        Some(Next::Step)
    }
}

/// Any kind of operand, where the handler is not worth an instance for each.
#[inline(always)]
pub(super) unsafe fn operand(x: &Fast, field: Field) -> &'static Value {
    match x.ins.kind(field) {
        Kind::Const => x.ins.literal(field),
        Kind::Tmp => x.get::<TMP>(field),
        _ => x.read::<SLOT>(field),
    }
}

handler! {
    #[inline(never)]
    fn binary_through_references(x) {
        let Op::Binary(op) = x.ins.op else { return None };
        let result = numeric(op, operand(x, Field::A), operand(x, Field::B))?;
        if x.ins.kind(Field::Dst) == Kind::Tmp { x.finish_scalar::<TMP>(result) } else { x.finish_scalar::<SLOT>(result) }
    }
}

const TEXTUAL: TagSet = TagSet::STR.or(TagSet::INT);

#[inline(never)]
pub(super) fn append(text: &mut Str, more: &Value) {
    match more.as_str() {
        Some(more) => text.append_str(more),
        None => text.append(&IntText::new(more.bits() as i64)),
    }
}

#[inline(never)]
fn joined(left: &Value, right: &Value) -> Str {
    match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) if left.is_empty() => right.clone(),
        _ => ops::join(&[left, right]),
    }
}

/// Whether `more` can be appended to `target` in place. The limit on memory is polled later, so long strings, which
/// could pass it in one step, go the general way.
#[inline(always)]
pub(super) fn can_append(target: &Value, more: &Value) -> bool {
    target.tag() == Tag::Str && is_short_text(more) && target.bits() != more.bits()
}

#[inline(always)]
fn is_short_text(value: &Value) -> bool {
    value.as_str().map_or(value.tag() == Tag::Int, |text| text.len() < 1 << 20)
}

handler! {
    fn concat<A, B, D>(x) {
        let (left, right) = (x.read::<A>(Field::A), x.read::<B>(Field::B));
        let destination = x.destination::<D>(Field::Dst)?;
        if !TEXTUAL.has(left.tag()) || !is_short_text(right) {
            return None;
        }
        let spent_right = x.spent::<B>(Field::B);
        if D == SLOT && core::ptr::eq(left, destination) && can_append(left, right) {
            append(&mut *destination.cast(), right);
        } else if A == TMP && can_append(left, right) {
            append(&mut *x.slot(Field::A).cast(), right);
            x.put::<D>(destination, x.spent::<A>(Field::A));
        } else {
            let (result, spent_left) = (joined(left, right), x.spent::<A>(Field::A));
            x.put::<D>(destination, result.into());
            x.release(1, spent_left);
        }
        x.release(2, spent_right);
        Some(Next::Step)
    }
}

/// Adds or subtracts one in place, and writes the instruction's result if it has one.
#[inline(always)]
pub(super) unsafe fn step_int(x: &mut Fast, slot: *mut Value, step: phpr_bytecode::Step) -> Option<Next> {
    let old = (*slot).as_int()?;
    let new = old.checked_add(if step.is_increment() { 1 } else { -1 })?;
    slot.write(Value::int(new));
    if x.ins.kind(Field::Dst) == Kind::Tmp {
        x.slot(Field::Dst).write(Value::int(if step.yields_old_value() { old } else { new }));
    }
    Some(Next::Step)
}

handler! {
    #[inline(never)]
    fn step<A>(x) {
        let Op::Assign(Update::Step(step)) = x.ins.op else { return None };
        let slot = Fast::through(x.place::<A>(Field::A)?)?;
        step_int(x, slot, step)
    }
}

handler! {
    fn increment(x) {
        let slot = x.slot(Field::A);
        let Some(old) = (*slot).as_int() else { return x.rarely(step::<SLOT>) };
        slot.cast::<i64>().write(old.checked_add(1)?);
        // The end of a `for` loop, which saves a dispatch.
        let next = &*x.following();
        if cfg!(sibling_calls) && core::ptr::fn_addr_eq(next.handler.get(), control::loop_back as Handler) {
            x.ins = next;
            return control::go_round(x);
        }
        Some(Next::Step)
    }
}

handler! {
    fn cast<A, D>(x) {
        let (value, destination) = (x.read::<A>(Field::A), x.destination::<D>(Field::Dst)?);
        let result = match (x.ins.op, value.tag()) {
            (Op::Cast(Cast::Int), Tag::Int) | (Op::Cast(Cast::String), Tag::Str) | (Op::Cast(Cast::Array), Tag::Array) => {
                Fast::own::<A>(value)
            }
            (Op::Cast(Cast::Int), Tag::Float) => {
                Value::int(value.as_float().filter(|&float| ops::float_fits_int(float))? as i64)
            }
            (Op::Cast(Cast::Int), Tag::False | Tag::True) => Value::int((value.tag() == Tag::True).into()),
            (Op::Cast(Cast::Float), Tag::Int | Tag::Float) => Value::float(as_number(value)?),
            (Op::Cast(Cast::String), Tag::Int) => int_text(value.bits() as i64).into(),
            (Op::BitNot, Tag::Int) => Value::int(!value.bits() as i64),
            _ => return None,
        };
        x.put::<D>(destination, result);
        Some(Next::Step)
    }
}

#[inline(never)]
fn int_text(number: i64) -> Str {
    ops::int_to_str(number)
}

const INTRINSICS: [Intrinsic; 6] = {
    use Intrinsic::*;
    [Strlen, Count, Ord, Chr, GetClass, ClassExists]
};

handler! {
    fn intrinsic<WHICH, A, D>(x) {
        let (value, destination) = (x.read::<A>(Field::A), x.destination::<D>(Field::Dst)?);
        let result = match INTRINSICS[WHICH as usize] {
            Intrinsic::Strlen => value.as_str()?.len().into(),
            Intrinsic::Count => value.as_array()?.len().into(),
            Intrinsic::GetClass => value.as_object()?.class_name().into(),
            Intrinsic::ClassExists => Value::bool(x.vm.loaded_class_named(value.as_str()?)?.counts_as_class()),
            Intrinsic::Ord => match **value.as_str()? {
                [byte] => Value::int(byte.into()),
                _ => return None,
            },
            Intrinsic::Chr => Str::byte(u8::try_from(value.as_int()?).ok()?).into(),
        };
        let spent = x.spent::<A>(Field::A);
        x.put::<D>(destination, result);
        x.release(1, spent);
        Some(Next::Step)
    }
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    macro_rules! operators {
        ($op:ident: $($name:ident)*) => {
            match $op {
                $(BinaryOp::$name => pick!(ins, binary, {BinaryOp::$name as u8}, A: scalar, B: scalar, Dst: frame),)*
                BinaryOp::Concat => pick!(ins, concat, A: any, B: any, Dst: frame),
                BinaryOp::Pow => None,
            }
        };
    }
    macro_rules! intrinsics {
        ($which:ident: $($name:ident)*) => {
            match $which {
                $(Intrinsic::$name => pick!(ins, intrinsic, {Intrinsic::$name as u8}, A: frame, Dst: frame),)*
            }
        };
    }
    match ins.op {
        Op::Binary(op) => operators!(op: Add Sub Mul Div Mod ShiftLeft ShiftRight BitAnd BitOr BitXor),
        Op::Assign(Update::Step(kind)) => match (ins.kind(Field::Dst), ins.kind(Field::A)) {
            (Kind::Unused, Kind::Var) if kind.is_increment() => Some(increment),
            (Kind::Unused | Kind::Tmp, Kind::Var | Kind::Tmp) => pick!(ins, step, A: frame),
            _ => None,
        },
        Op::Cast(_) | Op::BitNot => pick!(ins, cast, A: frame, Dst: frame),
        Op::Intrinsic(which) => intrinsics!(which: Strlen Count Ord Chr GetClass ClassExists),
        _ => None,
    }
}
