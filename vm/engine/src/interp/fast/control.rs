//! Fast handlers for moves, jumps and constants.

use core::ptr;

use alloc::boxed::Box;

use phpr_bytecode::{Op, RelativeClass};
use phpr_value::{Tag, TagSet, Value};

use super::{Fast, Next, handler, pick};
use crate::code::{Field, Ins, Kind};
use crate::interp::{Handler, general_handler, tier};
use crate::{Frame, Vm};

handler! {
    fn copy<A, D>(x) {
        let (value, destination) = (x.defined::<A>(Field::A)?, x.destination::<D>(Field::Dst)?);
        x.put::<D>(destination, Fast::own::<A>(value));
        Some(Next::Step)
    }
}

handler! {
    fn free(x) {
        x.release(0, x.slot(Field::A).read());
        Some(Next::Step)
    }
}

handler! {
    fn unset(x) {
        x.release(0, (*x.slot(Field::A)).take());
        Some(Next::Step)
    }
}

handler! {
    fn jump(x) {
        Some(Next::Goto(x.ins.target()))
    }
}

handler! {
    fn loop_back(x) {
        Some(if tier::count(x.ins) { Next::Handler(tier::anchor_ran_out) } else { Next::Poll(x.ins.target()) })
    }
}

handler! {
    fn switch<A>(x) {
        let subject = Some(x.read::<A>(Field::A)).filter(|value| TagSet::INT.or(TagSet::STR).has(value.tag()))?;
        let body = x.func().body.get()?;
        let table = body.code.jump_tables.get(x.ins.number(Field::B) as usize)?;
        Some(table.target(subject).map_or(Next::Step, |pc| Next::Goto(body.at(pc))))
    }
}

handler! {
    fn fetch_this<D>(x) {
        let (this, destination) = ((*x.fp).this_object()?, x.destination::<D>(Field::Dst)?);
        x.put::<D>(destination, this.into());
        Some(Next::Step)
    }
}

/// The value that a constant's fetch has cached. The other word is the called class that it holds for, or zero.
///
/// # Safety
/// `ins` must fetch a constant.
#[inline(always)]
pub unsafe fn cached_constant(ins: &Ins) -> Option<&'static Value> {
    ptr::with_exposed_provenance::<Value>(ins.cache[1].get()).as_ref()
}

#[inline(always)]
unsafe fn called_class_key(ins: &Ins, fp: *mut Frame) -> usize {
    let is_static = ins.relative_class(Field::A) == Some(RelativeClass::Static);
    (*fp).called_class().filter(|_| is_static).map_or(0, |class| ptr::from_ref(class).addr())
}

/// Runs a constant's fetch the general way, and caches the value unless that gave a diagnostic.
#[cold]
pub unsafe extern "C" fn fill_constant(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let (ins, reported) = (&*ip, (*vm).runtime.diagnostics_raised);
    let next = general_handler(ip, fp, vm);
    if next == ip.add(1) && (*vm).fp == fp && (*vm).runtime.diagnostics_raised == reported && ins.cache[1].get() == 0 {
        let value = (*ins.slot(fp, Field::Dst)).copied();
        // An enum case or an array is kept alive by its constant, so the cache borrows it.
        if value.refcount() != Some(1) && value.tag() != Tag::Resource {
            let borrowed = Box::leak(Box::new(Value::from_parts(value.tag(), value.bits())));
            ins.cache[0].set(called_class_key(ins, fp));
            ins.cache[1].set(ptr::from_ref(borrowed).expose_provenance());
        }
    }
    next
}

handler! {
    fn constant<D>(x) {
        let Some(value) = cached_constant(x.ins) else { return Some(Next::Handler(fill_constant)) };
        if x.ins.cache[0].get() != 0 && x.ins.cache[0].get() != called_class_key(x.ins, x.fp) {
            return None;
        }
        let destination = x.destination::<D>(Field::Dst)?;
        x.put::<D>(destination, value.clone());
        Some(Next::Step)
    }
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    match (ins.op, ins.kind(Field::A), ins.kind(Field::B)) {
        (Op::Copy, ..) => pick!(ins, copy, A: any, Dst: frame),
        (Op::Free, Kind::Tmp, _) => Some(free),
        (Op::Unset, Kind::Var, _) => Some(unset),
        (Op::Jump, ..) => Some(jump),
        (Op::Loop, ..) => Some(loop_back),

        (Op::Switch, ..) => pick!(ins, switch, A: scalar),
        (Op::FetchThis(_), ..) => pick!(ins, fetch_this, Dst: frame),
        (Op::FetchConstant, ..) | (Op::FetchClassConstant, Kind::Const | Kind::Class, Kind::Const) => {
            pick!(ins, constant, Dst: frame)
        }
        _ => None,
    }
}
