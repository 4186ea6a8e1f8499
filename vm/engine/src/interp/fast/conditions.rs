//! Fast handlers for comparisons and the other tests.

use core::ptr;

use phpr_bytecode::{Op, Outcome, Test};
use phpr_value::{KeyRef, ObjectFlags, Tag, TagSet, Value, View, ops};

use super::arithmetic::as_number;
use super::{Fast, Next, SLOT, handler, pick};
use crate::code::{Field, Ins, Kind};
use crate::interp::Handler;
use crate::{Class, ObjectExt};

const VALUE: u8 = 0;
const IF_TRUE: u8 = 1;
const IF_FALSE: u8 = 2;

/// Releases the operands and acts on the answer.
#[inline(always)]
unsafe fn conclude<const O: u8, const A: u8, const B: u8>(x: &mut Fast, answer: bool) -> Option<Next> {
    if O == VALUE && x.ins.kind(Field::Dst) == Kind::Var && (*x.slot(Field::Dst)).tag().is_counted() {
        return None;
    }
    x.release(1, x.spent::<A>(Field::A));
    x.release(2, x.spent::<B>(Field::B));
    if O == VALUE {
        x.slot(Field::Dst).write(Value::bool(answer != matches!(x.ins.op, Op::Test(_, Outcome::Negated))));
    } else if answer == (O == IF_TRUE) {
        // Keeps this a branch, which predicts, and not a conditional move, which the next dispatch would wait for.
        core::hint::black_box(());
        return Some(Next::Goto(x.ins.target()));
    }
    Some(Next::Step)
}

#[inline(always)]
fn truth(value: &Value) -> Option<bool> {
    match value.tag() {
        Tag::True => Some(true),
        Tag::False | Tag::Null => Some(false),
        Tag::Int => Some(value.bits() != 0),
        Tag::Str | Tag::Array => Some(match value.as_str() {
            Some(text) => !matches!(**text, [] | [b'0']),
            None => !value.as_array()?.is_empty(),
        }),
        Tag::Object => value.as_object()?.class().handlers.cast.is_none().then_some(true),
        _ => None,
    }
}

handler! {
    fn truthy<EXPECTED, O, A>(x) {
        if let Some(answer) = x.get::<A>(Field::A).as_bool() {
            return conclude::<O, SLOT, SLOT>(x, answer == (EXPECTED != 0));
        }
        let answer = truth(x.read::<A>(Field::A))? == (EXPECTED != 0);
        conclude::<O, A, SLOT>(x, answer)
    }
}

handler! {
    fn has_type<O, A>(x) {
        let answer = TagSet(x.ins.number(Field::B) as u16).has(x.defined::<A>(Field::A)?.tag());
        conclude::<O, A, SLOT>(x, answer)
    }
}

handler! {
    fn isset<O, A>(x) {
        let answer = !x.get::<A>(Field::A).target().is_null();
        conclude::<O, A, SLOT>(x, answer)
    }
}

handler! {
    fn identical<O, A, B>(x) {
        if let (Some(left), Some(right)) = (x.get::<A>(Field::A).as_int(), x.get::<B>(Field::B).as_int()) {
            return conclude::<O, SLOT, SLOT>(x, left == right);
        }
        let (left, right) = (x.defined::<A>(Field::A)?, x.defined::<B>(Field::B)?);
        let answer = left.tag() == right.tag() && match left.tag() {
            Tag::Null | Tag::False | Tag::True => true,
            Tag::Float => left.as_float() == right.as_float(),
            _ if left.bits() == right.bits() => true,
            Tag::Str => {
                let (left, right) = (left.as_str()?, right.as_str()?);
                if left.len() == right.len() && left.len() > 16 {
                    return Some(Next::Handler(identical_long_strings::<O, A, B>));
                }
                left.len() <= 16 && left == right
            }
            Tag::Array if left.as_array()?.len() == right.as_array()?.len() => left.as_array()?.is_empty().then_some(true)?,
            _ => false,
        };
        conclude::<O, A, B>(x, answer)
    }
}

handler! {
    #[inline(never)]
    fn identical_long_strings<O, A, B>(x) {
        let answer = x.read::<A>(Field::A).as_str()? == x.read::<B>(Field::B).as_str()?;
        conclude::<O, A, B>(x, answer)
    }
}

handler! {
    fn equal<O, A, B>(x) {
        let (left, right) = (x.read::<A>(Field::A), x.read::<B>(Field::B));
        if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
            return conclude::<O, SLOT, SLOT>(x, left == right);
        }
        let answer = match (left.as_str(), right.as_str()) {
            (Some(left), Some(right)) => ops::strings_loosely_equal(left, right),
            _ if let (Some(left), Some(right)) = (left.as_object(), right.as_object()) => {
                (left.class().decl.kind == phpr_bytecode::ClassKind::Enum).then(|| left.is_same(right))?
            }
            _ if right.tag() == Tag::Null && matches!(left.tag(), Tag::Null | Tag::Object) => left.tag() == Tag::Null,
            _ => as_number(left)? == as_number(right)?,
        };
        conclude::<O, A, B>(x, answer)
    }
}

handler! {
    fn less<OR_EQUAL, O, A, B>(x) {
        let (left, right) = (x.get::<A>(Field::A), x.get::<B>(Field::B));
        let answer = match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => if OR_EQUAL != 0 { left <= right } else { left < right },
            _ => {
                let (left, right) = match (left.as_float(), right.as_float()) {
                    (Some(left), Some(right)) => (left, right),
                    _ => return x.rarely(less_otherwise::<OR_EQUAL, O, A, B>),
                };
                if OR_EQUAL != 0 { left <= right } else { left < right }
            }
        };
        conclude::<O, SLOT, SLOT>(x, answer)
    }
}

handler! {
    #[inline(never)]
    fn less_otherwise<OR_EQUAL, O, A, B>(x) {
        let (left, right) = (x.read::<A>(Field::A), x.read::<B>(Field::B));
        let order = match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => ops::compare_floats(as_number(left)?, as_number(right)?),
        };
        conclude::<O, SLOT, SLOT>(x, if OR_EQUAL != 0 { order.is_le() } else { order.is_lt() })
    }
}

#[inline(always)]
pub(super) fn key_of(value: &Value) -> Option<KeyRef<'_>> {
    match value.as_int() {
        Some(index) => Some(KeyRef::Int(index)),
        None => value.as_str().map(KeyRef::normalized),
    }
}

#[inline(always)]
fn is_set_or_empty(found: Option<&Value>, asks_empty: bool) -> Option<bool> {
    match found.map(Value::target) {
        None => Some(asks_empty),
        Some(value) if asks_empty => truth(value).map(|truth| !truth),
        Some(value) => Some(!value.is_null()),
    }
}

handler! {
    fn isset_element<O, A, B>(x) {
        let (container, key) = (x.read::<A>(Field::A), x.read::<B>(Field::B));
        let asks_empty = matches!(x.ins.op, Op::Test(Test::EmptyDim, _));
        let answer = match container.view() {
            View::Array(array) => is_set_or_empty(array.get(key_of(key)?), asks_empty)?,
            View::Str(text) if !asks_empty => usize::try_from(key.as_int()?).ok()? < text.len(),
            View::Null | View::Bool(_) | View::Int(_) => key_of(key).map(|_| asks_empty)?,
            _ => return None,
        };
        conclude::<O, A, B>(x, answer)
    }
}

handler! {
    fn key_exists<O, A, B>(x) {
        let answer = x.read::<B>(Field::B).as_array()?.contains(key_of(x.read::<A>(Field::A))?);
        conclude::<O, A, B>(x, answer)
    }
}

handler! {
    fn isset_property<O, A>(x) {
        let object = x.read::<A>(Field::A).as_object().filter(|object| !object.has_flag(ObjectFlags::LAZY))?;
        let slot = &*object.slot_pointer(x.vm.plain_slot(x.func(), x.ins, object.class())?.index());
        let answer = is_set_or_empty(Some((!slot.is_undef()).then_some(slot)?), matches!(x.ins.op, Op::Test(Test::EmptyProp, _)))?;
        conclude::<O, A, SLOT>(x, answer)
    }
}

handler! {
    fn instance_of<O, A>(x) {
        let answer = match x.defined::<A>(Field::A)?.as_object() {
            None => false,
            Some(object) => {
                let cached = ptr::with_exposed_provenance::<Class>(x.ins.cache[0].get()).as_ref();
                match (cached, x.ins.relative_class(Field::B)) {
                    (Some(class), _) => x.vm.is_instance(object.class(), class),
                    (None, None) => x.vm.is_instance_of_named(x.ins, object.class()),
                    (None, Some(phpr_bytecode::RelativeClass::SelfClass)) => x.vm.is_instance(object.class(), x.func().scope?),
                    _ => return None,
                }
            }
        };
        conclude::<O, A, SLOT>(x, answer)
    }
}

fn select_for<const O: u8>(ins: &Ins, test: Test) -> Option<Handler> {
    match (test, ins.kind(Field::B)) {
        (Test::Truthy, _) => pick!(ins, truthy, { 1 }, { O }, A: frame),
        (Test::Empty, _) => pick!(ins, truthy, { 0 }, { O }, A: frame),
        (Test::Type, _) => pick!(ins, has_type, { O }, A: frame),
        (Test::Isset, _) => pick!(ins, isset, { O }, A: frame),
        (Test::Identical, _) => pick!(ins, identical, { O }, A: any, B: any),
        (Test::Equal, _) => pick!(ins, equal, { O }, A: any, B: any),
        (Test::Less, _) => pick!(ins, less, { 0 }, { O }, A: scalar, B: scalar),
        (Test::LessOrEqual, _) => pick!(ins, less, { 1 }, { O }, A: scalar, B: scalar),
        (Test::IssetDim | Test::EmptyDim, _) => pick!(ins, isset_element, { O }, A: any, B: any),
        (Test::KeyExists, _) => pick!(ins, key_exists, { O }, A: any, B: frame),
        (Test::IssetProp | Test::EmptyProp, Kind::Const) => pick!(ins, isset_property, { O }, A: frame),
        (Test::InstanceOf, Kind::Const | Kind::Class) => pick!(ins, instance_of, { O }, A: frame),
        _ => None,
    }
}

pub(super) fn select(ins: &Ins, test: Test, outcome: Outcome) -> Option<Handler> {
    match outcome {
        Outcome::JumpIfTrue => select_for::<IF_TRUE>(ins, test),
        Outcome::JumpIfFalse => select_for::<IF_FALSE>(ins, test),
        _ if ins.kind(Field::Dst) == Kind::Unused => None,
        _ => select_for::<VALUE>(ins, test),
    }
}
