//! Fast handlers for moves, jumps and constants.

use core::ptr;

use phpr_bytecode::Op;
use phpr_value::TagSet;

use super::{Fast, Next, handler, pick};
use crate::class::RequestStage;
use crate::code::{Field, Ins, Kind};
use crate::interp::{Handler, general_handler, tier};
use crate::runtime::RequestValue;
use crate::{Frame, Vm};

handler! {
    pub(super) fn copy<A, D>(x) {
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

#[inline(always)]
pub(super) fn go_round(x: &mut Fast) -> Option<Next> {
    if tier::count(x.ins) { x.rarely(tier::anchor_ran_out) } else { Some(Next::Poll(x.ins.target())) }
}

handler! {
    pub(super) fn loop_back(x) {
        go_round(x)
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

/// Where a constant's fetch finds its value. For a class constant, the other word is the class that it was found through.
///
/// # Safety
/// `ins` must fetch a constant.
#[inline(always)]
pub unsafe fn cached_constant(ins: &Ins) -> Option<&'static RequestValue> {
    ptr::with_exposed_provenance::<RequestValue>(ins.cache[1].get()).as_ref()
}

/// Runs a constant's fetch the general way, and caches the constant unless that gave a diagnostic.
#[cold]
pub unsafe extern "C" fn fill_constant(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let (ins, reported) = (&*ip, (*vm).runtime.diagnostics_raised);
    let next = general_handler(ip, fp, vm);
    if next != ip.add(1) || (*vm).fp != fp || (*vm).runtime.diagnostics_raised != reported {
        return next;
    }
    let cell = if matches!(ins.op, Op::FetchConstant) {
        let value = (*ins.slot(fp, Field::Dst)).copied();
        ins.literal(Field::A).as_str().map(|name| (*vm).remember_constant(name, value))
    } else {
        let found = super::objects::known_class(&mut *vm, ins, fp).zip(ins.literal(Field::B).as_str());
        found.and_then(|(class, name)| {
            let constant = class.constants.get(name)?;
            ins.cache[0].set(ptr::from_ref(class).expose_provenance());
            Some(&constant.request_value)
        })
    };
    cell.into_iter().for_each(|cell| ins.cache[1].set(ptr::from_ref(cell).expose_provenance()));
    next
}

handler! {
    fn constant<D>(x) {
        let holds = || x.ins.cache[0].get() == 0 || super::calls::cached_class(x).is_some_and(|class| class.has_reached(RequestStage::Declared));
        let Some(value) = cached_constant(x.ins).and_then(RequestValue::get).filter(|_| holds()) else {
            return Some(Next::Handler(fill_constant));
        };
        let destination = x.destination::<D>(Field::Dst)?;
        x.put::<D>(destination, value.clone());
        Some(Next::Step)
    }
}

handler! {
    fn echo<A>(x) {
        x.vm.try_echo(x.read::<A>(Field::A).as_str()?).then_some(())?;
        x.release(1, x.spent::<A>(Field::A));
        Some(Next::Poll(x.following()))
    }
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    match (ins.op, ins.kind(Field::A), ins.kind(Field::B)) {
        (Op::Copy, ..) => pick!(ins, copy, A: any, Dst: frame),
        (Op::Free, Kind::Tmp, _) => Some(free),
        (Op::Unset, Kind::Var, _) => Some(unset),
        (Op::Echo, ..) => pick!(ins, echo, A: any),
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
