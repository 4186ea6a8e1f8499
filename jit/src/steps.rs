//! Running one instruction for a trace: through its general implementation, or a shorter way to the same definitions.
//!
//! Each function needs the instruction's operands in the frame, and the frames around it complete.

use std::ptr;

use phpr_engine::class::ElementHandlers;
use phpr_engine::code::{Field, Ins, Kind};
use phpr_engine::frame::FrameFlags;
use phpr_engine::interp::exec::{Exec, Flow};
use phpr_engine::interp::{general, store_call_result};
use phpr_engine::{Frame, Func, ObjectExt, Result, Vm, access, call, generator};
use phpr_value::heap::{self, Observers};
use phpr_value::{Object, Tag, TagSet, Value};

#[repr(u64)]
pub enum Stepped {
    Next,
    Jumped,
    /// The trace must leave; `Vm::interp.resume` has the next instruction, or null if this one threw.
    Left,
}

/// Publishes the instruction, does its work, and tells the trace how to go on.
#[inline(always)]
unsafe fn perform(
    vm: &mut Vm,
    fp: *mut Frame,
    ins: &'static Ins,
    observers: Observers,
    work: impl FnOnce(&mut Exec<'_>) -> Result<Flow>,
) -> Stepped {
    (vm.fp, vm.ip) = (fp, ins);
    let (next, outcome) = match work(&mut Exec { vm, fp, ins }) {
        Ok(Flow::Next) => (ptr::from_ref(ins).wrapping_add(1), Stepped::Next),
        Ok(Flow::Jump) => (ins.target(), Stepped::Jumped),
        Ok(Flow::To(next)) => (next, Stepped::Left),
        // The instructions that end a frame never come here.
        _ => (ptr::null(), Stepped::Left),
    };
    vm.interp.resume = next;
    let is_due = observers.contains(Observers::FINALIZERS) && vm.is_interrupted();
    if vm.unwinding.is_none() && heap::observers() == observers && !is_due { outcome } else { Stepped::Left }
}

/// Any instruction, and any call that it makes.
#[inline(never)]
pub unsafe extern "C" fn general(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, observers: Observers) -> Stepped {
    perform(vm, fp, ins, observers, |x| match general::run(x)? {
        Flow::Call(callee) if x.vm.native_stack_is_low() => {
            call::arguments::abandon(callee);
            Err(x.vm.native_stack_overflow())
        }
        Flow::Call(callee) => {
            (*callee).flags |= FrameFlags::ENTRY;
            store_call_result(fp, ins, x.vm.run_frame(callee)?);
            Ok(Flow::Next)
        }
        flow => Ok(flow),
    })
}

#[inline(always)]
unsafe fn store(x: &mut Exec<'_>, field: Field, value: Value) -> Result {
    let slot = x.ins.slot(x.fp, field);
    match x.ins.kind(field) {
        Kind::Tmp if x.vm.unwinding.is_none() => slot.write(value),
        Kind::Var if x.vm.unwinding.is_none() && (*slot).tag() != Tag::Ref => (*slot).set(value),
        Kind::Unused => {}
        _ => x.store_in(field, value)?,
    }
    Ok(())
}

/// A `foreach` by value that has been seen to go over a generator.
pub unsafe extern "C" fn generator(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, observers: Observers) -> Stepped {
    let iterator = ins.slot(fp, Field::A);
    let Some(subject) = (*iterator).as_object().filter(|object| vm.is_generator(object)) else {
        return general(vm, fp, ins, observers);
    };
    perform(vm, fp, ins, observers, |x| {
        if !x.vm.step_generator_for_foreach(subject, iterator.add(1).cast::<u64>().replace(1) == 0)? {
            return Ok(Flow::Jump);
        }
        store(x, Field::Dst, generator::current(subject).into_target())?;
        if x.is_used(Field::B) {
            store(x, Field::B, generator::key(subject))?;
        }
        Ok(Flow::Next)
    })
}

/// A `foreach` by reference.
pub unsafe extern "C" fn by_reference(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, observers: Observers) -> Stepped {
    let Some(next) = access::next_element_by_reference(&*ins.slot(fp, Field::A)) else {
        return general(vm, fp, ins, observers);
    };
    perform(vm, fp, ins, observers, |x| {
        let Some((value, key)) = next else { return Ok(Flow::Jump) };
        store(x, Field::Dst, value)?;
        store(x, Field::B, key).map(|()| Flow::Next)
    })
}

/// An operand that has a value, as it is.
#[inline(always)]
unsafe fn defined(fp: *mut Frame, ins: &Ins, field: Field) -> Option<&'static Value> {
    let value = match ins.kind(field) {
        Kind::Const => ins.literal(field),
        Kind::Var | Kind::Tmp | Kind::Peek => &*ins.slot(fp, field),
        _ => return None,
    };
    let value = if value.tag() == Tag::Indirect { &*value.pointer() } else { value };
    Some(value.target()).filter(|value| TagSet::MIXED.has(value.tag()))
}

/// The object in `a`, one of its `ArrayAccess` methods, and the handlers that stand in for that.
#[inline(always)]
unsafe fn offset_target(
    fp: *mut Frame,
    ins: &Ins,
    is_write: bool,
) -> Option<(Object, &'static Func, Option<&'static ElementHandlers>)> {
    let object = defined(fp, ins, Field::B).and(defined(fp, ins, Field::A))?.as_object()?;
    let methods = object.class().magic.array_access.as_ref()?;
    let method = if is_write { methods.set } else { methods.get };
    Some((object.clone(), method, object.class().element_handlers(method)))
}

/// `$object[$key]`.
pub unsafe extern "C" fn read_offset(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, observers: Observers) -> Stepped {
    let Some((object, method, handlers)) = offset_target(fp, ins, false) else {
        return general(vm, fp, ins, observers);
    };
    perform(vm, fp, ins, observers, move |x| {
        let (_container, key) = (x.take(Field::A), x.take(Field::B).into_target());
        let value = match handlers {
            Some(handlers) => (handlers.read)(x.vm, &object, &key)?,
            None => x.vm.call_method(&object, method, &[key])?,
        };
        store(x, Field::Dst, value.into_target()).map(|()| Flow::Next)
    })
}

/// `$object[$key] = $value`.
pub unsafe extern "C" fn write_offset(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, observers: Observers) -> Stepped {
    let is_plain = ins.kind(Field::Dst) == Kind::Unused && defined(fp, ins, Field::C).is_some();
    let Some((object, method, handlers)) = offset_target(fp, ins, true).filter(|_| is_plain) else {
        return general(vm, fp, ins, observers);
    };
    perform(vm, fp, ins, observers, move |x| {
        let (_container, key, value) =
            (x.take(Field::A), x.take(Field::B).into_target(), x.take(Field::C).into_target());
        match handlers {
            Some(handlers) => (handlers.write)(x.vm, &object, Some(&key), value)?,
            None => drop(x.vm.call_method(&object, method, &[key, value])?),
        }
        Ok(Flow::Next)
    })
}
