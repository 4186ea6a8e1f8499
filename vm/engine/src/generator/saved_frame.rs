//! Moving a frame between the VM stack and a generator's slots.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr::{self, NonNull};

use phpr_bytecode::ownership::Held;
use phpr_bytecode::{CALL_HEADER_SLOTS, HandlerKind};
use phpr_value::{Array, Object, ObjectFlags, Value};

use super::{Gen, Status, slot};
use crate::code::Ins;
use crate::frame::{FrameExtras, FrameFlags, SLOT};
use crate::{Frame, Func, Vm};

pub const FUNC: u32 = 1;
pub const COUNT_AND_FLAGS: u32 = 2;
const CLOSURE: u32 = 3;

/// What a frame owns at one `Resume` besides its variables, in slots from its start. It is kept in the
/// `cache[0]` of the instruction before.
struct Temporaries {
    values: Vec<u32>,
    calls: Vec<u32>,
}

#[inline(always)]
unsafe fn temporaries_at(func: &Func, resume: *const Ins) -> &'static Temporaries {
    if (*resume.sub(1)).cache[0].get() == 0 {
        find_temporaries(func, resume);
    }
    &*ptr::with_exposed_provenance((*resume.sub(1)).cache[0].get())
}

#[cold]
unsafe fn find_temporaries(func: &Func, resume: *const Ins) {
    let body = func.body.get().unwrap_unchecked();
    let owned = body.ownership().before(body.pc_of(resume));
    let slots = |kind| {
        owned.iter().filter(move |&&(_, held)| held == kind).map(|&(tmp, _)| (body.offset_of(tmp) / SLOT) as u32)
    };
    let found = Temporaries { values: slots(Held::Value).collect(), calls: slots(Held::Call).collect() };
    (*resume.sub(1)).cache[0].set(Box::into_raw(Box::new(found)).expose_provenance());
}

/// The source keeps its bits, but no longer owns anything.
#[inline(always)]
unsafe fn save_header(frame: *mut Frame, saved: *mut Value) {
    let flags = (*frame).flags;
    saved.write((&raw const (*frame).this).read());
    saved.add(FUNC as usize).write(Value::raw(ptr::from_ref((*frame).func).expose_provenance() as u64));
    saved.add(COUNT_AND_FLAGS as usize).write(Value::raw(u64::from((*frame).argc) | u64::from(flags.bits()) << 32));
    let mut closure = Value::UNDEF;
    if flags.contains(FrameFlags::CLOSURE) {
        closure = (*frame).closure.assume_init_read().into();
    }
    if flags.intersects(FrameFlags::EXTRAS | FrameFlags::MAGIC) {
        closure = pack_extras(closure, frame);
    }
    saved.add(CLOSURE as usize).write(closure);
}

#[inline(always)]
unsafe fn restore_header(saved: *mut Value, frame: *mut Frame) {
    let count_and_flags = (*saved.add(COUNT_AND_FLAGS as usize)).bits();
    let flags = FrameFlags::from_bits_retain((count_and_flags >> 32) as u32);
    (&raw mut (*frame).this).write((*saved).take());
    (&raw mut (*frame).func).write(&*(*saved.add(FUNC as usize)).pointer());
    (&raw mut (*frame).argc).write(count_and_flags as u32);
    (&raw mut (*frame).flags).write(flags);
    if flags.intersects(FrameFlags::CLOSURE | FrameFlags::EXTRAS | FrameFlags::MAGIC) {
        let mut closure = (*saved.add(CLOSURE as usize)).take();
        if flags.intersects(FrameFlags::EXTRAS | FrameFlags::MAGIC) {
            unpack_extras(&mut closure, frame);
        }
        if let Some(closure) = closure.into_object() {
            (*frame).closure.write(closure);
        }
    }
}

/// A list of the closure and then the magic name, or the parts of the extras.
#[cold]
unsafe fn pack_extras(closure: Value, frame: *mut Frame) -> Value {
    let closure = closure.into_object().into();
    if let Some(name) = (*frame).take_magic_name() {
        return Array::from_iter([closure, Value::from(name)]).into();
    }
    let FrameExtras { arguments, variables } = *(*frame).extras.assume_init_read();
    Array::from_iter([closure, arguments.into(), Value::from(variables)]).into()
}

/// Leaves only the closure in `packed`.
#[cold]
unsafe fn unpack_extras(packed: &mut Value, frame: *mut Frame) {
    let list = packed.take().into_array().unwrap_or_default();
    let [closure, first, second] = [0, 1, 2].map(|index| list.get(index).cloned().unwrap_or_default());
    *packed = closure;
    if let Some(name) = first.as_str() {
        return (*frame).set_magic_name(name.clone());
    }
    let [arguments, variables] = [first, second].map(|part| part.into_array().unwrap_or_default());
    (*frame).extras.write(Box::new(FrameExtras { arguments, variables }));
}

/// Moves the running frame into its generator, to go on from `resume`.
///
/// # Safety
/// `frame` must be a frame of the generator's function that is at the instruction before `resume`, with that
/// instruction's operands consumed. It owns nothing afterwards.
#[inline(always)]
pub(crate) unsafe fn save(generator: Gen<'_>, frame: *mut Frame, resume: *const Ins) {
    let (func, live, saved) = ((*frame).func, frame.cast::<Value>(), generator.0.slot_pointer(slot::FRAME));
    save_header(frame, saved);
    let temporaries = temporaries_at(func, resume);
    let move_slot = |index: u32| saved.add(index as usize).write(live.add(index as usize).read());
    (CALL_HEADER_SLOTS..CALL_HEADER_SLOTS + func.variable_count).for_each(move_slot);
    temporaries.values.iter().copied().for_each(move_slot);
    for &index in &temporaries.calls {
        save_header(live.add(index as usize).cast(), saved.add(index as usize));
    }
    generator.overwrite(slot::RESUME_AT, Value::raw(resume.expose_provenance() as u64));
    generator.set_status(Status::Suspended);
}

/// # Safety
/// The generator must hold a frame, and `frame` must have room for it.
#[inline(always)]
pub(super) unsafe fn restore(generator: Gen<'_>, frame: *mut Frame) {
    let (func, live, saved) = (generator.func(), frame.cast::<Value>(), generator.0.slot_pointer(slot::FRAME));
    restore_header(saved, frame);
    let temporaries = temporaries_at(func, generator.resume_at());
    let move_slot = |index: u32| live.add(index as usize).write((*saved.add(index as usize)).take());
    (CALL_HEADER_SLOTS..CALL_HEADER_SLOTS + func.variable_count).for_each(move_slot);
    temporaries.values.iter().copied().for_each(move_slot);
    for &index in &temporaries.calls {
        restore_header(saved.add(index as usize), live.add(index as usize).cast());
    }
}

/// Whether the saved header has a closure just if the function is one, and no extras, as trees expect.
#[inline(always)]
pub(super) fn is_usual(generator: Gen<'_>) -> bool {
    let flags = FrameFlags::from_bits_retain((generator.get(slot::FRAME + COUNT_AND_FLAGS).bits() >> 32) as u32);
    let expected = if generator.func().is_closure { FrameFlags::CLOSURE } else { FrameFlags::empty() };
    flags & (FrameFlags::CLOSURE | FrameFlags::EXTRAS) == expected
}

/// The present values of a suspended frame's parameters that were passed.
pub(super) fn arguments(generator: Gen<'_>) -> Array {
    let count = (generator.get(slot::FRAME + COUNT_AND_FLAGS).bits() as u32).min(generator.func().fixed_params);
    let parameters = (0..count).map(|index| generator.get(slot::FRAME + CALL_HEADER_SLOTS + index));
    parameters.map(|value| (!value.is_undef()).then(|| value.copied())).collect()
}

/// Releases a frame that will never run again: its variables and temporaries first, as a return would.
pub(super) fn discard(generator: Gen<'_>) {
    let header = [slot::FRAME, slot::FRAME + CLOSURE];
    for index in (slot::FRAME + CALL_HEADER_SLOTS..generator.0.slot_count()).chain(header) {
        generator.set(index, Value::UNDEF);
    }
    generator.set_status(Status::Finished);
}

/// Moves a frame that has just been entered into a new generator.
///
/// # Safety
/// `frame` must be at the `StartGenerator` before `resume`. It owns nothing afterwards.
pub unsafe fn new_generator(vm: &mut Vm, frame: *mut Frame, resume: *const Ins) -> Object {
    let func = (*frame).func;
    let has_finally = func.decl.code.handlers.iter().any(|handler| handler.kind == HandlerKind::Finally);
    let flags = if has_finally { ObjectFlags::NEEDS_DESTRUCTOR } else { ObjectFlags::NONE };
    let slot_count = slot::FRAME + func.frame_size.get() / SLOT as u32;
    let object = Object::uninitialized(NonNull::from(vm.generator_class()).cast(), flags, slot_count);
    (0..slot_count).for_each(|index| object.slot_pointer(index).write(Value::UNDEF));
    let generator = Gen::new(&object);
    save(generator, frame, resume);
    let kept = (*frame).flags & (FrameFlags::CLOSURE | FrameFlags::EXTRAS) | FrameFlags::GENERATOR;
    let count_and_flags = u64::from((*frame).argc) | u64::from(kept.bits()) << 32;
    generator.overwrite(slot::FRAME + COUNT_AND_FLAGS, Value::raw(count_and_flags));
    generator.overwrite(slot::LARGEST_KEY, Value::int(-1));
    generator.set_status(Status::Created);
    object
}
