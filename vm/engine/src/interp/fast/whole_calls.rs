//! Making a call from its first instruction, when its few arguments are only variables and constants.
//!
//! The instructions that are passed over keep their own handlers, for whenever anything about the call is unusual.

use core::mem::ManuallyDrop;
use core::ptr;

use phpr_bytecode::Op;
use phpr_value::{Tag, TagSet, Value};

use super::{Fast, Next, SLOT, TMP, calls, control, handler};
use crate::call::write_header;
use crate::code::{Field, Ins, Kind};
use crate::frame::{self, FrameFlags, HEADER};
use crate::interp::{Handler, store_call_result};
use crate::{Frame, Func};

/// In place of a number of arguments, for any other call. It is one more than the most.
pub(super) const IN_STEPS: u8 = 4;

#[inline(always)]
unsafe fn ahead(ins: &Ins, distance: u8) -> &'static Ins {
    &*ptr::with_exposed_provenance::<Ins>(ptr::from_ref(ins).addr()).add(distance.into())
}

/// The number of arguments, if the call that `init` begins is of that kind.
pub(super) fn shape_of(init: &Ins) -> u8 {
    let (base, argc) = (init.number(Field::Dst), init.number(Field::C).min(IN_STEPS.into()) as u8);
    // SAFETY: a call's instruction comes after those of its arguments.
    let following = |position: u8| unsafe { ahead(init, position + 1) };
    let is_plain = |position: u8| {
        let send = following(position);
        matches!(
            (send.op, send.kind(Field::Dst), send.kind(Field::A)),
            (Op::Copy | Op::SendVariable, Kind::Tmp, Kind::Const | Kind::Var | Kind::Peek)
        ) && send.number(Field::Dst) as usize == base as usize + HEADER + usize::from(position) * frame::SLOT
    };
    let is_call = |call: &Ins| matches!(call.op, Op::Call(_)) && call.number(Field::A) == base;
    if (0..argc).all(is_plain) && is_call(following(argc)) { argc } else { IN_STEPS }
}

/// Writes and links the whole frame, and moves on to the call's own instruction. Takes `this` only if it does.
#[inline(always)]
unsafe fn fill<const ARGC: u8>(x: &mut Fast, func: &'static Func, this: &Value) -> Option<*mut Frame> {
    if ARGC == IN_STEPS || func.needs_general_call {
        return None;
    }
    let mut arguments = [const { ManuallyDrop::new(Value::NULL) }; IN_STEPS as usize - 1];
    for position in 0..ARGC {
        let send = ahead(x.ins, position + 1);
        let base = if send.kind(Field::A) == Kind::Const { ptr::from_ref(send).addr() } else { x.fp.addr() };
        let address = base.wrapping_add_signed(send.operands[Field::A as usize] as isize);
        let value = (*ptr::with_exposed_provenance::<Value>(address)).target();
        arguments[usize::from(position)] =
            ManuallyDrop::new(ptr::read(TagSet::MIXED.has(value.tag()).then_some(value)?));
    }
    let callee = x.slot(Field::Dst).cast::<Frame>();
    x.ins = ahead(x.ins, ARGC + 1);
    write_header(callee, func, ptr::read(this), ARGC.into(), FrameFlags::empty());
    ((*callee).caller, (*callee).return_ip) = (x.fp, x.ins);
    (0..ARGC)
        .for_each(|position| (*callee).slot(position.into()).write(Value::clone(&arguments[usize::from(position)])));
    Some(callee)
}

/// Prepares a call, and starts it too if it has `ARGC` plain arguments.
#[inline(always)]
pub(super) unsafe fn begin<const ARGC: u8>(x: &mut Fast, func: &'static Func, this: Value) -> Option<Next> {
    let (this, first) = (ManuallyDrop::new(this), func.first_instruction.get());
    let Some(callee) = fill::<ARGC>(x, func, &this) else {
        let (callee, argc) = (x.slot(Field::Dst).cast(), x.ins.number(Field::C));
        write_header(callee, func, ManuallyDrop::into_inner(this), argc, FrameFlags::empty());
        return Some(Next::StepInCall);
    };
    if first.is_null() {
        return Some(Next::Handler(calls::call));
    }
    x.vm.fp = callee;
    Some(Next::Enter(first, callee))
}

handler! {
    #[inline(never)]
    pub(super) fn builtin_function<ARGC>(x) {
        let (func, null) = (calls::cached_function(x.ins)?, ManuallyDrop::new(Value::NULL));
        let Some(callee) = fill::<ARGC>(x, func, &null) else { return begin::<IN_STEPS>(x, func, Value::NULL) };
        let result = ManuallyDrop::new(func.builtin.unwrap_unchecked()(x.vm, &*callee));
        (0..ARGC).for_each(|position| drop((*callee).slot(position.into()).read()));
        deliver(x, result)
    }
}

/// Ends the call of a built-in. A result that the next instruction only assigns goes straight to its variable.
#[inline(always)]
pub(super) unsafe fn deliver(x: &mut Fast, result: ManuallyDrop<Value>) -> Option<Next> {
    let next = ahead(x.ins, 1);
    match (result.tag(), x.ins.kind(Field::Dst)) {
        (Tag::Undef, _) => return Some(Next::Leave(x.vm.unwind(x.ins, None))),
        (Tag::Ref, _) => store_reference(x.fp, x.ins, ManuallyDrop::into_inner(result)),
        (_, Kind::Tmp) => {
            if ptr::fn_addr_eq(next.handler.get(), control::copy::<TMP, SLOT> as Handler)
                && next.number(Field::A) == x.ins.number(Field::Dst)
                && !x.vm.is_interrupted()
                && let Some(variable) = Fast::through(next.slot(x.fp, Field::Dst))
            {
                x.ins = next;
                x.put::<SLOT>(variable, ManuallyDrop::into_inner(result));
                return Some(Next::Step);
            }
            x.slot(Field::Dst).write(ManuallyDrop::into_inner(result));
        }
        _ => x.release(0, ManuallyDrop::into_inner(result)),
    }
    Some(Next::Poll(x.following()))
}

#[cold]
#[inline(never)]
unsafe fn store_reference(fp: *mut Frame, call: &Ins, result: Value) {
    store_call_result(fp, call, result);
}

/// Picks a handler's instance for the shape of the call that `$ins` begins, its last parameter. A board has room for one.
macro_rules! by_shape {
    ($ins:ident, $name:ident $(, $($rest:tt)*)?) => {
        match if cfg!(target_os = "none") { IN_STEPS } else { super::whole_calls::shape_of($ins) } {
            0 => pick!($ins, $name, $($($rest)*,)? { 0 }),
            1 => pick!($ins, $name, $($($rest)*,)? { 1 }),
            2 => pick!($ins, $name, $($($rest)*,)? { 2 }),
            3 => pick!($ins, $name, $($($rest)*,)? { 3 }),
            _ => pick!($ins, $name, $($($rest)*,)? { IN_STEPS }),
        }
    };
}
pub(super) use by_shape;
