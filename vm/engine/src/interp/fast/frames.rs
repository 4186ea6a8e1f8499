//! Fast handlers for entering and leaving a function.

use core::mem::ManuallyDrop;
use core::ptr;

use phpr_bytecode::{FunctionFlags, Op, ReturnCheck};
use phpr_value::{Array, Tag, Value};

use super::{CONST, Fast, Next, SLOT, TMP, handler};
use crate::call::enter::{bind_captures, stow_surplus};
use crate::code::{Field, Ins, Kind, ParamCheck};
use crate::frame::FrameFlags;
use crate::interp::{Handler, tier};
use crate::{Frame, Func, ObjectExt, Vm};

/// Sets every variable past the arguments.
#[inline(always)]
unsafe fn clear_variables(frame: &Frame) {
    // Four at a time: what lies past them is unused, and within the stack's slack.
    let (mut slot, end) = (frame.slot(frame.argc), frame.slot(frame.func.variable_count));
    loop {
        (0..4).for_each(|index| slot.add(index).cast::<u8>().add(Value::TAG_OFFSET).write(Tag::Undef as u8));
        slot = slot.add(4);
        if slot >= end {
            return;
        }
        // Keeps the loop from being unrolled, which costs more than the few stores.
        core::hint::black_box(());
    }
}

handler! {
    /// For a call with exactly its parameters, each of a type that a tag settles.
    #[inline(never)]
    pub(super) fn enter(x) {
        let frame = &*x.fp;
        let is_plain = frame.argc == frame.func.fixed_params
            && !frame.flags.intersects(FrameFlags::CLOSURE | FrameFlags::GAPS)
            && (0..frame.argc).all(|index| x.ins.param_tags(index).has((*frame.slot(index)).tag()));
        if !is_plain || !may_enter(x) {
            return Some(Next::Handler(enter_with_defaults));
        }
        if tier::count(x.ins) {
            return Some(Next::Handler(tier::anchor_ran_out));
        }
        clear_variables(frame);
        Some(Next::Step)
    }
}

#[inline(always)]
unsafe fn may_enter(x: &Fast) -> bool {
    x.fp.cast::<u8>().add(x.func().frame_size.get() as usize) <= x.vm.stack.limit && !x.vm.is_interrupted()
}

/// Whether an argument is known to have its parameter's type as it is.
#[inline(always)]
unsafe fn passes(vm: &mut Vm, frame: &Frame, check: &ParamCheck, index: u32) -> bool {
    let value = (*frame.slot(index)).target();
    check.tags.has(value.tag())
        || value
            .as_object()
            .is_some_and(|object| vm.object_has_type_as(&check.last_given, object, check.type_decl, frame.func.scope))
}

handler! {
    #[inline(never)]
    pub(super) fn enter_with_defaults(x) {
        if tier::count(x.ins) {
            return Some(Next::Handler(tier::anchor_ran_out));
        }
        let frame = &*x.fp;
        let (func, body) = (frame.func, frame.func.body.get()?);
        if frame.flags.intersects(FrameFlags::GAPS | FrameFlags::EXTRAS) || !may_enter(x) {
            return None;
        }
        let (fixed, rest) = body.params.split_at_checked(func.fixed_params as usize)?;
        let (given, missing) = fixed.split_at(fixed.len().min(frame.argc as usize));
        for (check, index) in given.iter().zip(0..) {
            passes(x.vm, frame, check, index).then_some(())?;
        }
        if frame.argc > func.fixed_params {
            let all_pass = rest.iter().all(|check| (func.fixed_params..frame.argc).all(|index| passes(x.vm, frame, check, index)));
            (all_pass && func.has_room_for(frame.argc)).then(|| stow_surplus(frame))?;
        } else {
            missing.iter().all(|check| check.default.get().is_some()).then(|| clear_variables(frame))?;
            for (check, index) in missing.iter().zip(frame.argc..) {
                frame.slot(index).write(check.default.get()?.clone());
            }
            if !rest.is_empty() {
                frame.slot(func.fixed_params).write(Array::new().into());
            }
        }
        bind_captures(frame);
        Some(Next::Step)
    }
}

const NOTHING: u8 = 3;

handler! {
    fn return_value<A>(x) {
        let fp = x.fp;
        let null = ManuallyDrop::new(Value::NULL);
        let value = if A == NOTHING { &*null } else { x.defined::<A>(Field::A)? };
        if A != NOTHING
            && matches!(x.ins.op, Op::Return(ReturnCheck::Checked))
            && !x.ins.return_tags().has(value.tag())
            && !has_return_class(x.vm, &*fp, value)
        {
            return None;
        }
        let result = if A == SLOT { value.clone() } else { ptr::read(value) };
        Frame::release(fp);
        let (caller, call) = ((*fp).caller, (*fp).return_ip);
        x.vm.fp = caller;
        if (*fp).flags.contains(FrameFlags::ENTRY) {
            (&raw mut x.vm.interp.result).write(result);
            return Some(Next::Leave(ptr::null()));
        }
        if (*call).kind(Field::Dst) == Kind::Tmp {
            (*call).slot(caller, Field::Dst).write(result);
        } else {
            drop(result);
        }
        Some(if x.vm.is_interrupted() { Next::Leave(x.vm.after(call, call.add(1))) } else { Next::InFrame(call.add(1), caller) })
    }
}

/// Out of line because it lends out addresses on the stack, and a handler that does so cannot end in a jump.
#[inline(never)]
fn has_return_class(vm: &mut Vm, frame: &Frame, value: &Value) -> bool {
    let func = frame.func;
    let (Some(body), Some(object)) = (func.body.get(), value.as_object()) else { return false };
    returns_static(frame, value)
        || vm.object_has_type_as(&body.last_returned, object, func.decl.return_type.as_ref(), func.scope)
}

#[inline(always)]
fn returns_static(frame: &Frame, value: &Value) -> bool {
    frame
        .func
        .decl
        .return_type
        .as_ref()
        .is_some_and(|declared| declared.pseudo.contains(phpr_bytecode::PseudoTypes::STATIC))
        && value.as_object().map(ObjectExt::class) == frame.called_class()
}

pub(super) fn select(func: &Func, ins: &Ins) -> Option<Handler> {
    match (ins.op, ins.kind(Field::A)) {
        _ if func.has(FunctionFlags::TOP_LEVEL) => None,
        (Op::Enter, _)
            if func.is_variadic() || func.has(FunctionFlags::CLOSURE) || func.fixed_params > Ins::INLINE_PARAMS =>
        {
            Some(enter_with_defaults)
        }
        (Op::Enter, _) => Some(enter),
        (Op::Return(ReturnCheck::Unchecked), Kind::Unused) => Some(return_value::<NOTHING>),
        (Op::Return(_), Kind::Const) => Some(return_value::<CONST>),
        (Op::Return(_), Kind::Var | Kind::Peek) => Some(return_value::<SLOT>),
        (Op::Return(_), Kind::Tmp) => Some(return_value::<TMP>),
        _ => None,
    }
}
