//! Running one instruction for a trace: through its general implementation, or a shorter way to the same definitions.
//!
//! Each function needs the instruction's operands in the frame, and the frames around it complete.

use std::ptr;

use phpr_bytecode::Op;
use phpr_engine::access::{Magic, Stage, implicit_call};
use phpr_engine::class::ElementHandlers;
use phpr_engine::code::{Field, Ins, Kind};
use phpr_engine::frame::FrameFlags;
use phpr_engine::interp::exec::{Exec, Flow};
use phpr_engine::interp::{general, store_call_result};
use phpr_engine::{Class, Frame, Func, ObjectExt, Result, Vm, call};
use phpr_value::heap::{self, Observers};
use phpr_value::{Object, Str, Tag, TagSet, Value};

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

pub type Step = unsafe extern "C" fn(&mut Vm, *mut Frame, &'static Ins, Observers) -> Stepped;

/// Makes the call that an instruction has prepared, if it has.
#[inline(always)]
unsafe fn complete(x: &mut Exec<'_>, flow: Flow) -> Result<Flow> {
    let Flow::Call(callee) = flow else { return Ok(flow) };
    make_call(x, callee).map(|()| Flow::Next)
}

unsafe fn make_call(x: &mut Exec<'_>, callee: *mut Frame) -> Result {
    if x.vm.native_stack_is_low() {
        call::arguments::abandon(callee);
        return Err(x.vm.native_stack_overflow());
    }
    (*callee).flags |= FrameFlags::ENTRY;
    store_call_result(x.fp, x.ins, x.vm.run_frame(callee)?);
    Ok(())
}

/// Any instruction, and any call that it makes.
#[inline(never)]
unsafe extern "C" fn general(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, observers: Observers) -> Stepped {
    perform(vm, fp, ins, observers, |x| general::run(x).and_then(|flow| complete(x, flow)))
}

/// As [`general`], for one kind of instruction.
pub fn general_for(op: Op) -> Step {
    struct AsStep;
    impl general::Wrapper for AsStep {
        type Pointer = Step;

        fn around<I: general::Implementation>() -> Step {
            unsafe extern "C" fn step<I: general::Implementation>(
                vm: &mut Vm,
                fp: *mut Frame,
                ins: &'static Ins,
                observers: Observers,
            ) -> Stepped {
                perform(vm, fp, ins, observers, |x| I::run(x).and_then(|flow| complete(x, flow)))
            }
            step::<I>
        }
    }
    general::wrapped::<AsStep>(op)
}

/// Some steps go on to call PHP code through a pointer, which many virtual machines predict only by its last target. So
/// they come in copies, which the sites take in turn.
macro_rules! copies {
    ($step:ident) => {
        [$step::<0> as Step, $step::<1>, $step::<2>, $step::<3>]
    };
}

pub const GENERATOR: [Step; 4] = copies!(generator);
pub const READ_OFFSET: [Step; 4] = copies!(read_offset);
pub const HOOK: [Step; 4] = copies!(hook);
pub const MAGIC_GET: [Step; 4] = copies!(magic_get);
pub const MAGIC_SET: [Step; 4] = copies!(magic_set);

/// A `foreach` by value that has been seen to go over a generator.
#[expect(clippy::redundant_closure, reason = "only a closure can be inlined by force")]
unsafe extern "C" fn generator<const COPY: u8>(
    vm: &mut Vm,
    fp: *mut Frame,
    ins: &'static Ins,
    observers: Observers,
) -> Stepped {
    std::hint::black_box(COPY);
    perform(
        vm,
        fp,
        ins,
        observers,
        #[inline(always)]
        |x| general::next_by_value(x),
    )
}

/// The rest of such a step, once the trace has run the generator's frame and left its result in `Vm::interp.result`.
pub unsafe extern "C" fn generator_has_stopped(
    vm: &mut Vm,
    fp: *mut Frame,
    ins: &'static Ins,
    observers: Observers,
) -> Stepped {
    let (subject, returned) = ((*ins.slot(fp, Field::A)).payload::<Object>(), vm.interp.result.take());
    perform(vm, fp, ins, observers, |x| {
        if x.vm.end_generator_step(subject, returned)? { x.store_yielded(subject) } else { Ok(Flow::Jump) }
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
    let has_key = defined(fp, ins, Field::B).is_some() || (is_write && ins.kind(Field::B) == Kind::Unused);
    let object = defined(fp, ins, Field::A).filter(|_| has_key)?.as_object()?;
    let methods = object.class().magic.array_access.as_ref()?;
    let method = if is_write { methods.set } else { methods.get };
    Some((object.clone(), method, object.class().element_handlers(method)))
}

/// `$object[$key]`.
unsafe extern "C" fn read_offset<const COPY: u8>(
    vm: &mut Vm,
    fp: *mut Frame,
    ins: &'static Ins,
    observers: Observers,
) -> Stepped {
    std::hint::black_box(COPY);
    let Some((object, method, handlers)) = offset_target(fp, ins, false) else {
        return general(vm, fp, ins, observers);
    };
    perform(vm, fp, ins, observers, move |x| {
        let (_container, key) = (x.take(Field::A), x.take(Field::B).into_target());
        let value = match handlers {
            Some(handlers) => (handlers.read)(x.vm, &object, &key)?,
            None => x.vm.call_method_with(&object, method, [&key])?,
        };
        x.store_quickly(Field::Dst, value.into_target()).map(|()| Flow::Next)
    })
}

/// `$object[$key] = $value`.
pub unsafe extern "C" fn write_offset(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, observers: Observers) -> Stepped {
    let is_plain = ins.kind(Field::Dst) == Kind::Unused && defined(fp, ins, Field::C).is_some();
    let Some((object, method, handlers)) = offset_target(fp, ins, true).filter(|_| is_plain) else {
        return general(vm, fp, ins, observers);
    };
    perform(vm, fp, ins, observers, move |x| {
        let (_container, key, value) = (x.take(Field::A), x.optional_value(Field::B), x.take(Field::C).into_target());
        match handlers {
            Some(handlers) => (handlers.write)(x.vm, &object, key.as_ref(), value)?,
            None => drop(x.vm.call_method_with(&object, method, [&key.into(), &value])?),
        }
        Ok(Flow::Next)
    })
}

/// The object in `a`, the name in `b` and the magic method, if that is all that the access comes to.
#[inline(always)]
unsafe fn magic_target(vm: &Vm, fp: *mut Frame, ins: &Ins, magic: Magic) -> Option<(Object, Str, &'static Func)> {
    let (object, name) = (defined(fp, ins, Field::A)?.as_object()?, defined(fp, ins, Field::B)?.as_str()?);
    let method = vm.sole_magic(object, magic, name, (*fp).func.scope)?;
    Some((object.clone(), name.clone(), method))
}

/// Lets go of an operand that has been copied.
#[inline(always)]
fn consume(x: &mut Exec<'_>, field: Field) {
    if x.ins.kind(field) == Kind::Tmp {
        x.take(field);
    }
}

/// The hook that is all that an instruction which reads or assigns a property comes to.
#[inline(always)]
pub fn hook_at((func, ins): (&Func, &Ins), class: &'static Class) -> Option<&'static Func> {
    // SAFETY: it is a constant.
    let name = (ins.kind(Field::B) == Kind::Const).then(|| unsafe { ins.literal(Field::B) })?.as_str();
    let stage = if matches!(ins.op, Op::AssignProp(_)) { Stage::Write } else { Stage::Read };
    implicit_call((func, ins), class, name, stage).filter(|call| call.magic.is_none()).map(|call| call.func)
}

/// Reading or assigning a property that has been seen to have a hook for that.
unsafe extern "C" fn hook<const COPY: u8>(
    vm: &mut Vm,
    fp: *mut Frame,
    ins: &'static Ins,
    observers: Observers,
) -> Stepped {
    std::hint::black_box(COPY);
    let is_read = ins.kind(Field::C) == Kind::Unused;
    let object = defined(fp, ins, Field::A)
        .and_then(Value::as_object)
        .filter(|_| is_read || defined(fp, ins, Field::C).is_some());
    let target = object.and_then(|object| Some((hook_at(((*fp).func, ins), object.class())?, object.clone())));
    let Some((hook, object)) = target else { return general(vm, fp, ins, observers) };
    perform(vm, fp, ins, observers, move |x| {
        consume(x, Field::A);
        let result = if is_read {
            x.vm.call_method_with(&object, hook, [])?
        } else {
            let value = x.take(Field::C).into_target();
            x.vm.call_method_with(&object, hook, [&value]).map(|_| value)?
        };
        x.store_quickly(Field::Dst, result).map(|()| Flow::Next)
    })
}

/// Reading a property that has been seen to go to `__get`.
unsafe extern "C" fn magic_get<const COPY: u8>(
    vm: &mut Vm,
    fp: *mut Frame,
    ins: &'static Ins,
    observers: Observers,
) -> Stepped {
    std::hint::black_box(COPY);
    let Some((object, name, method)) = magic_target(vm, fp, ins, Magic::Get) else {
        return general(vm, fp, ins, observers);
    };
    perform(vm, fp, ins, observers, move |x| {
        [Field::A, Field::B].into_iter().for_each(|field| consume(x, field));
        let value = x
            .vm
            .inside_magic(&object, Magic::Get, &name, |vm| vm.call_method_with(&object, method, [&(&name).into()]))?;
        x.store_quickly(Field::Dst, value).map(|()| Flow::Next)
    })
}

/// Assigning to a property that has been seen to go to `__set`.
unsafe extern "C" fn magic_set<const COPY: u8>(
    vm: &mut Vm,
    fp: *mut Frame,
    ins: &'static Ins,
    observers: Observers,
) -> Stepped {
    std::hint::black_box(COPY);
    let target = defined(fp, ins, Field::C).and_then(|_| magic_target(vm, fp, ins, Magic::Set));
    let Some((object, name, method)) = target else { return general(vm, fp, ins, observers) };
    perform(vm, fp, ins, observers, move |x| {
        [Field::A, Field::B].into_iter().for_each(|field| consume(x, field));
        let value = x.take(Field::C).into_target();
        x.vm.inside_magic(&object, Magic::Set, &name, |vm| {
            vm.call_method_with(&object, method, [&(&name).into(), &value])
        })?;
        x.store_quickly(Field::Dst, value).map(|()| Flow::Next)
    })
}
