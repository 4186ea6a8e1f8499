//! Fast handlers for both sides of a generator: `yield`, and `foreach` over one.

use core::ptr;

use phpr_bytecode::Op;
use phpr_value::Value;

use super::{Fast, Next, handler, pick};
use crate::code::{Field, Ins, Kind};
use crate::generator::{self, Gen, Status};
use crate::interp::exec::Exec;
use crate::interp::{Handler, general, tier};

/// In place of an operand's kind.
const UNUSED: u8 = 3;

handler! {
    fn resume<D>(x) {
        if tier::count(x.ins) {
            return Some(Next::Handler(tier::anchor_ran_out));
        }
        let destination = if D == UNUSED { ptr::null_mut() } else { x.destination::<D>(Field::Dst)? };
        let sent = core::mem::take(&mut x.vm.generators.sent);
        if D == UNUSED { x.release(0, sent) } else { x.put::<D>(destination, sent) }
        Some(Next::Step)
    }
}

handler! {
    fn yield_value<A, B>(x) {
        let value = x.defined::<A>(Field::A)?;
        let key = if B == UNUSED { None } else { Some(x.defined::<B>(Field::B)?) };
        if Gen::new(&x.vm.running_generator()).is(Status::Closing) {
            return None;
        }
        let key = key.map_or(Value::UNDEF, |key| Fast::own::<B>(key));
        let resume = x.following();
        generator::set_element(x.vm, Fast::own::<A>(value), key);
        generator::suspend(x.vm, x.fp, resume);
        // A generator's frame is always an entry frame.
        (&raw mut x.vm.interp.result).write(Value::NULL);
        x.vm.fp = (*x.fp).caller;
        Some(Next::Leave(ptr::null()))
    }
}

handler! {
    #[inline(never)]
    fn iterate_object(x) {
        x.vm.ip = x.ins;
        let flow = general::next_by_value(&mut Exec { vm: x.vm, fp: x.fp, ins: x.ins });
        Some(Next::Leave(x.vm.follow(x.fp, x.ins, flow)))
    }
}

/// For `foreach` by value over anything but an array.
pub(super) const ITERATE_OBJECT: Handler = iterate_object;

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    match (ins.op, ins.kind(Field::Dst), ins.kind(Field::B)) {
        (Op::Resume, Kind::Unused, _) => Some(resume::<UNUSED>),
        (Op::Resume, ..) => pick!(ins, resume, Dst: frame),
        (Op::Yield, _, Kind::Unused) => pick!(ins, yield_value, A: any, { UNUSED }),
        (Op::Yield, ..) => pick!(ins, yield_value, A: any, B: any),
        _ => None,
    }
}
