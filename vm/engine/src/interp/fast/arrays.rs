//! Fast handlers for arrays, string offsets and `foreach`.

use phpr_bytecode::{Access, Op, Passing, Update};
use phpr_value::array::storage::Bucket;
use phpr_value::{Array, BinaryOp, Position, Str, Tag, Value};

use super::arithmetic::{append, can_append, numeric};
use super::conditions::key_of;
use super::generators::ITERATE_OBJECT;
use super::{Fast, Next, SLOT, TMP, handler, pick};
use crate::code::{Field, Ins, Kind};
use crate::interp::Handler;

/// The element at an integer key of a packed array.
#[inline(always)]
unsafe fn packed_element(array: &Array, key: &Value) -> Option<*mut Value> {
    let (storage, index) = (array.storage(), key.as_int()? as u64);
    (index < storage.packed_len.into()).then(|| storage.packed(index as u32)).filter(|&slot| !(*slot).is_undef())
}

#[inline(always)]
unsafe fn deliver<const A: u8, const B: u8, const D: u8>(x: &mut Fast, found: &Value) -> Option<Next> {
    let destination = x.destination::<D>(Field::Dst)?;
    let (result, container, key) = (found.copied(), x.spent::<A>(Field::A), x.spent::<B>(Field::B));
    x.put::<D>(destination, result);
    x.release(1, container);
    x.release(2, key);
    Some(Next::Step)
}

handler! {
    fn fetch<A, B, D>(x) {
        let container = x.read::<A>(Field::A).as_array();
        match container.and_then(|array| packed_element(array, x.get::<B>(Field::B))) {
            Some(found) if !x.fetches_reference() => deliver::<A, SLOT, D>(x, &*found),
            _ => Some(Next::Handler(search::<A, B, D>)),
        }
    }
}

handler! {
    #[inline(never)]
    fn search<A, B, D>(x) {
        let (container, key) = (x.read::<A>(Field::A), x.read::<B>(Field::B));
        if x.fetches_reference() {
            let is_last = matches!((x.ins.op, x.ins.kind(Field::A)), (Op::FetchDim(Access::Argument), Kind::Var));
            return (A == SLOT && is_last).then_some(Next::Handler(fetch_reference::<SLOT, B>));
        }
        if let Some(text) = container.as_str().filter(|_| matches!(x.ins.op, Op::FetchDim(_))) {
            let byte = Str::byte(*text.get(usize::try_from(key.as_int()?).ok()?)?);
            return deliver::<A, B, D>(x, &core::mem::ManuallyDrop::new(byte.into()));
        }
        match container.as_array()?.get(key_of(key)?) {
            Some(found) => deliver::<A, B, D>(x, found),
            None if matches!(x.ins.op, Op::FetchDim(Access::Quiet)) => deliver::<A, B, D>(x, &core::mem::ManuallyDrop::new(Value::NULL)),
            None => None,
        }
    }
}

/// The array at the place `a`.
#[inline(always)]
unsafe fn container<const A: u8>(x: &Fast) -> Option<&'static mut Array> {
    (*x.place::<A>(Field::A)?).target_mut().as_array_mut()
}

#[inline(never)]
fn entry(array: &mut Array, key: &Value, must_exist: bool) -> Option<*mut Value> {
    let key = key_of(key)?;
    if must_exist { array.get_mut(key).map(|slot| &raw mut *slot) } else { Some(array.entry(key)) }
}

/// The element to write to. Making it, or separating the array, is harmless if the handler then falls back.
#[inline(always)]
unsafe fn element<const A: u8, const B: u8>(x: &Fast, must_exist: bool) -> Option<*mut Value> {
    let (array, key) = (container::<A>(x)?, x.read::<B>(Field::B));
    packed_element(array, key).filter(|_| array.refcount() == 1).or_else(|| entry(array, key, must_exist))
}

handler! {
    fn fetch_to_write<A, B>(x) {
        let slot = element::<A, B>(x, !matches!(x.ins.op, Op::FetchDim(Access::Write)))?;
        let key = x.spent::<B>(Field::B);
        x.slot(Field::Dst).write(Value::indirect(slot));
        x.release(1, key);
        Some(Next::Step)
    }
}

handler! {
    fn fetch_reference<A, B>(x) {
        let reference = (*element::<A, B>(x, false)?).make_reference().into();
        x.release(1, x.spent::<B>(Field::B));
        x.slot(Field::Dst).write(reference);
        Some(Next::Step)
    }
}

/// The value to assign, unless it is the container itself, which would have to be separated from it first.
#[inline(always)]
unsafe fn assigned<const A: u8, const C: u8>(x: &Fast) -> Option<&'static Value> {
    let value = x.defined::<C>(Field::C)?;
    (C != SLOT || value.tag() != Tag::Array || value.bits() != container::<A>(x)?.address() as u64).then_some(value)
}

handler! {
    fn assign<A, B, C>(x) {
        let value = assigned::<A, C>(x)?;
        let slot = Fast::through(element::<A, B>(x, false)?)?;
        x.release(0, slot.replace(Fast::own::<C>(value)));
        x.release(1, x.spent::<B>(Field::B));
        x.report(slot);
        Some(Next::Step)
    }
}

handler! {
    fn push<A, C>(x) {
        let (value, array) = (assigned::<A, C>(x)?, container::<A>(x)?);
        if array.next_key() == i64::MAX {
            return None;
        }
        array.push(Fast::own::<C>(value));
        Some(Next::Step)
    }
}

/// `slot op= c`, if the result keeps the slot's type or is among `accepted`.
#[inline(always)]
pub(super) unsafe fn combine<const C: u8>(
    x: &mut Fast,
    op: BinaryOp,
    slot: *mut Value,
    accepted: phpr_value::TagSet,
) -> Option<Next> {
    let right = x.read::<C>(Field::C);
    if op == BinaryOp::Concat && can_append(&*slot, right) {
        append(&mut *slot.cast(), right);
        x.release(2, x.spent::<C>(Field::C));
    } else {
        let result = core::mem::ManuallyDrop::new(numeric(op, &*slot, right)?);
        accepted.has(result.tag()).then(|| slot.write(core::mem::ManuallyDrop::into_inner(result)))?;
    }
    Some(Next::Step)
}

handler! {
    fn update<A, B, C>(x) {
        let Op::AssignDim(Update::Binary(op)) = x.ins.op else { return None };
        let slot = Fast::through(element::<A, B>(x, true)?)?;
        let next = combine::<C>(x, op, slot, phpr_value::TagSet::MIXED)?;
        x.release(1, x.spent::<B>(Field::B));
        Some(next)
    }
}

#[inline(never)]
unsafe fn list_of(first: *mut Value, count: u32) -> Array {
    let mut list = Array::with_capacity(count as usize);
    (0..count as usize).for_each(|index| list.push(first.add(index).read()));
    list
}

handler! {
    fn make_list<D>(x) {
        let destination = x.destination::<D>(Field::Dst)?;
        x.put::<D>(destination, list_of(x.slot(Field::A), x.ins.number(Field::B)).into());
        Some(Next::Step)
    }
}

#[inline(never)]
unsafe fn record_of(template: &Array, first: *mut Value) -> Array {
    let record = template.storage().copy_of_permanent();
    let storage = record.storage();
    let stride = if storage.is_packed() { size_of::<Value>() } else { size_of::<Bucket>() };
    (0..record.len()).for_each(|index| storage.data.add(index * stride).cast::<Value>().write(first.add(index).read()));
    record
}

handler! {
    fn make_record<D>(x) {
        let template = x.ins.literal(Field::B).as_array().filter(|keys| keys.end().0 as usize == keys.len())?;
        let destination = x.destination::<D>(Field::Dst)?;
        x.put::<D>(destination, record_of(template, x.slot(Field::A)).into());
        Some(Next::Step)
    }
}

handler! {
    fn start_iterating<A>(x) {
        let array = Some(x.read::<A>(Field::A)).filter(|value| value.tag() == Tag::Array)?;
        let iterator = x.slot(Field::Dst);
        iterator.write(Fast::own::<A>(array));
        iterator.add(1).write(Value::raw(0));
        Some(Next::Step)
    }
}

handler! {
    fn iterate<D, K>(x) {
        let iterator = x.slot(Field::A);
        let Some(array) = (*iterator).as_array() else { return Some(Next::Handler(ITERATE_OBJECT)) };
        let mut position = Position((*iterator.add(1)).bits() as u32);
        let (key, value) = loop {
            match array.at(position) {
                Some(element) => break element,
                None if position >= array.end() => return Some(Next::Goto(x.ins.target())),
                None => position = position.next(),
            }
        };
        let destination = x.destination::<D>(Field::Dst)?;
        let key_destination = if K == NO_KEY { destination } else { x.destination::<K>(Field::B)? };
        iterator.add(1).cast::<u64>().write(position.next().0.into());
        x.put::<D>(destination, value.copied());
        match K {
            TMP => key_destination.write(key.to_value()),
            SLOT => x.release(1, key_destination.replace(key.to_value())),
            _ => {}
        }
        Some(Next::Step)
    }
}

const NO_KEY: u8 = super::CONST;

handler! {
    fn stop_iterating(x) {
        x.release(0, x.slot(Field::A).read());
        x.release(1, x.slot(Field::A).add(1).read());
        Some(Next::Step)
    }
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    let (has_result, has_b) = (ins.kind(Field::Dst) != Kind::Unused, ins.kind(Field::B) != Kind::Unused);
    let is_place = matches!(ins.kind(Field::A), Kind::Var | Kind::Tmp);
    match ins.op {
        Op::FetchDim(Access::Read | Access::Quiet | Access::Argument | Access::ArgumentBase) => {
            pick!(ins, fetch, A: any, B: any, Dst: frame)
        }
        Op::FetchList(Passing::ByValue) => pick!(ins, fetch, A: scalar, B: any, Dst: frame),
        Op::FetchDim(Access::Write | Access::ReadWrite) if is_place => pick!(ins, fetch_to_write, A: frame, B: any),
        Op::FetchDim(Access::Reference) if is_place => pick!(ins, fetch_reference, A: frame, B: any),
        Op::AssignDim(Update::Set) if has_b && is_place => pick!(ins, assign, A: frame, B: any, C: any),
        Op::AssignDim(_) if has_result || !is_place => None,
        Op::AssignDim(Update::Set) => pick!(ins, push, A: frame, C: any),
        Op::AssignDim(Update::Binary(_)) => pick!(ins, update, A: frame, B: any, C: any),
        Op::MakeList => pick!(ins, make_list, Dst: frame),
        Op::MakeRecord => pick!(ins, make_record, Dst: frame),
        Op::IterInit(Passing::ByValue) => pick!(ins, start_iterating, A: any),
        Op::IterNext(Passing::ByValue) if has_b => pick!(ins, iterate, Dst: frame, B: frame),
        Op::IterNext(Passing::ByValue) => pick!(ins, iterate, Dst: frame, { NO_KEY }),
        Op::IterFree => Some(stop_iterating),
        _ => None,
    }
}
