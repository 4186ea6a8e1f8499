//! Fast handlers for both sides of a generator: `yield`, and `foreach` over one.

use core::ptr;

use phpr_bytecode::Op;
use phpr_value::Value;

use super::{CONST, Fast, Next, TMP, handler, pick};
use crate::code::{Field, Ins, Kind};
use crate::generator::{self, Gen, Status, slot};
use crate::interp::{Handler, tier};

/// In place of an operand's kind.
const UNUSED: u8 = 3;
pub(super) const NO_KEY: u8 = CONST;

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
        generator::suspend(x.vm, x.fp, x.following(), Fast::own::<A>(value), key);
        // A generator's frame is always an entry frame.
        (&raw mut x.vm.interp.result).write(Value::NULL);
        x.vm.fp = (*x.fp).caller;
        Some(Next::Leave(ptr::null()))
    }
}

/// Steps the generator and stores its element; `Ok(false)` at its end.
#[inline(always)]
unsafe fn step<const D: u8, const K: u8>(x: &mut Fast, generator: &phpr_value::Object) -> crate::Result<bool> {
    x.vm.ip = x.ins;
    let is_first = x.slot(Field::A).add(1).replace(Value::raw(1)).bits() == 0;
    if !x.vm.step_generator_for_foreach(generator, is_first)? {
        return Ok(false);
    }
    store::<D>(x, Field::Dst, Gen::new(generator).get(slot::VALUE).copied())?;
    if K != NO_KEY {
        store::<K>(x, Field::B, generator::key(generator))?;
    }
    Ok(true)
}

#[inline(always)]
unsafe fn store<const D: u8>(x: &mut Fast, field: Field, value: Value) -> crate::Result {
    match x.destination::<D>(field) {
        Some(destination) if D == TMP => destination.write(value),
        Some(destination) => (*destination).set(value),
        None => crate::interp::exec::Exec { vm: x.vm, fp: x.fp, ins: x.ins }.store_in(field, value)?,
    }
    Ok(())
}

handler! {
    #[inline(never)]
    fn iterate<D, K>(x) {
        let generator = (*x.slot(Field::A)).as_object().filter(|object| x.vm.is_generator(object))?;
        // The loop that dispatches goes on, since the generator's frame came and went on the native stack.
        Some(Next::Leave(match step::<D, K>(x, generator) {
            Ok(true) => x.vm.after(x.ins, x.following()),
            Ok(false) => x.vm.after(x.ins, x.ins.target()),
            Err(_) => x.vm.unwind(x.ins, None),
        }))
    }
}

/// For `foreach` over anything but an array.
#[inline(always)]
pub(super) fn iterate_object<const D: u8, const K: u8>() -> Handler {
    iterate::<D, K>
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    match (ins.op, ins.kind(Field::Dst), ins.kind(Field::B)) {
        (Op::Resume, Kind::Unused, _) => Some(resume::<UNUSED>),
        (Op::Resume, ..) => pick!(ins, resume, Dst: frame),
        (Op::Yield, _, Kind::Unused) => pick!(ins, yield_value, A: any, { UNUSED }),
        (Op::Yield, ..) => pick!(ins, yield_value, A: any, B: any),
        _ => None,
    }
}
