//! Suspending and resuming generators.

use phpr_value::Value;

use crate::Result;
use crate::code::{Field, Ins};
use crate::generator::{self, Gen, Status};
use crate::interp::exec::{Exec, Flow};

fn following_resume(x: &Exec<'_>) -> *const Ins {
    core::ptr::with_exposed_provenance::<Ins>(core::ptr::from_ref(x.ins).addr()).wrapping_add(1)
}

pub(super) fn start_generator(x: &mut Exec<'_>) -> Result<Flow> {
    let resume = following_resume(x);
    // SAFETY: `Resume` follows, and the frame is abandoned.
    Ok(Flow::Suspend(unsafe { generator::new_generator(x.vm, x.fp, resume) }.into()))
}

#[inline]
pub(super) fn yield_value(x: &mut Exec<'_>) -> Result<Flow> {
    let value = if x.is_used(Field::A) { x.value_or_reference(Field::A) } else { Value::NULL };
    let key = x.optional_value(Field::B);
    x.vm.check()?;
    // SAFETY: only a generator's body yields.
    let generator = unsafe { x.vm.running_generator() };
    let generator = Gen::new(&generator);
    if generator.is(Status::Closing) {
        return Err(x.vm.error("Cannot yield from finally in a force-closed generator"));
    }
    let resume = following_resume(x);
    // SAFETY: `Resume` follows, the operands are consumed, and the frame is abandoned.
    unsafe {
        generator::set_element(x.vm, value, key.unwrap_or(Value::UNDEF));
        generator::suspend(x.vm, x.fp, resume);
    }
    Ok(Flow::Suspend(Value::NULL))
}

pub(super) fn yield_from(x: &mut Exec<'_>) -> Result<Flow> {
    let source = x.value(Field::A);
    x.vm.check()?;
    // SAFETY: only a generator's body yields.
    let generator = unsafe { x.vm.running_generator() };
    let generator = Gen::new(&generator);
    if generator.is(Status::Closing) {
        return Err(x.vm.error("Cannot use \"yield from\" in a force-closed generator"));
    }
    generator.delegate_to(x.vm, &source)?;
    let resume = following_resume(x);
    // SAFETY: as in `yield_value`.
    unsafe { generator::suspend(x.vm, x.fp, resume) };
    Ok(Flow::Suspend(Value::NULL))
}

#[inline]
pub(super) fn resume(x: &mut Exec<'_>) -> Result<Flow> {
    let sent = core::mem::take(&mut x.vm.generators.sent);
    x.store(sent)
}
