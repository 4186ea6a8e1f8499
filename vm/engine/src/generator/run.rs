//! Starting, resuming and closing a generator.

use core::mem;

use phpr_bytecode::{FunctionFlags, HandlerKind};
use phpr_value::{Object, ObjectFlags, Value};

use super::{Gen, Status, saved_frame, slot};
use crate::code::Ins;
use crate::interp::tier;
use crate::{Frame, Result, Throw, Unwind, Vm};

/// The first half of `yield`: gives the running generator its next element. An absent key is the next integer.
///
/// # Safety
/// The running frame must be a generator's.
#[inline(always)]
pub unsafe fn set_element(vm: &mut Vm, value: Value, key: Value) {
    let generator = vm.running_generator();
    let generator = Gen::new(&generator);
    let largest = generator.get(slot::LARGEST_KEY).bits() as i64;
    let key = if key.is_undef() { Value::int(largest.wrapping_add(1)) } else { key };
    if let Some(index) = key.as_int() {
        generator.overwrite(slot::LARGEST_KEY, Value::int(largest.max(index)));
    }
    generator.set(slot::VALUE, value);
    generator.set(slot::KEY, key);
}

/// Moves the running generator's frame into it. The frame's entry must then return null.
///
/// # Safety
/// `frame` must be that of the running generator, which is not closing, at the instruction before `resume` with its
/// operands consumed. It owns nothing afterwards.
#[inline(always)]
pub unsafe fn suspend(vm: &mut Vm, frame: *mut Frame, resume: *const Ins) {
    saved_frame::save(Gen::new(&vm.running_generator()), frame, resume);
}

impl Gen<'_> {
    /// Runs its own frame until that yields or finishes. `sent` is the value of the `yield` it stopped at.
    #[inline(always)]
    pub(super) fn run(self, vm: &mut Vm, sent: Value, status: Status) -> Result {
        let frame = vm.stack_top();
        let end = frame.cast::<u8>().wrapping_add(self.func().frame_size.get() as usize);
        if vm.ensure_stack(end).is_err() || vm.native_stack_is_low() {
            return Err(self.overflow(vm));
        }
        if vm.unwinding.is_none() {
            vm.generators.sent = sent;
        }
        self.set_status(status);
        let outer = mem::replace(&mut vm.generators.running, self.0.address());
        // SAFETY: the generator was suspended at that instruction, and there is room for its frame.
        let result = unsafe {
            match tier::native_code(&*self.resume_at())
                .filter(|_| vm.unwinding.is_none() && saved_frame::is_usual(self))
            {
                Some(code) => vm.run_linked(frame, |vm| code(vm, frame)),
                None => self.interpret(vm, frame),
            }
        };
        vm.generators.running = outer;
        self.note_stop(result)
    }

    /// Takes in what its frame's entry has returned.
    #[inline(always)]
    fn note_stop(self, result: Result<Value>) -> Result {
        if self.is(Status::Suspended) {
            return result.map(drop);
        }
        self.set_status(Status::Finished);
        self.0.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
        result.map(|returned| self.set(slot::RETURNED, returned.into_target()))
    }

    #[inline(never)]
    unsafe fn interpret(self, vm: &mut Vm, frame: *mut Frame) -> Result<Value> {
        saved_frame::restore(self, frame);
        vm.resume_frame(frame, self.resume_at())
    }

    #[cold]
    fn overflow(self, vm: &mut Vm) -> Throw {
        saved_frame::discard(self);
        vm.check().map_or(Throw, |()| vm.native_stack_overflow())
    }

    /// Goes on to the next value. An exception that is pending is thrown at the `yield`.
    #[inline(always)]
    pub(super) fn resume(self, vm: &mut Vm, sent: Value) -> Result {
        self.overwrite(slot::AT_FIRST_YIELD, Value::FALSE);
        if !self.is(Status::Suspended) || !self.get(slot::DELEGATE).is_undef() {
            return self.resume_through_delegates(vm, sent);
        }
        self.run(vm, sent, Status::Running).and_then(|()| self.find_value(vm))
    }

    /// For one whose own frame has just stopped, perhaps at a `yield from`.
    #[inline(always)]
    fn find_value(self, vm: &mut Vm) -> Result {
        if self.get(slot::DELEGATE).is_undef() { Ok(()) } else { self.enter_delegate(vm) }
    }

    /// Runs it to its first `yield`, unless it has started.
    #[inline(always)]
    pub(super) fn start(self, vm: &mut Vm) -> Result {
        if self.is(Status::Created) { self.run_to_first_yield(vm) } else { Ok(()) }
    }

    #[inline(never)]
    fn run_to_first_yield(self, vm: &mut Vm) -> Result {
        self.set_status(Status::Suspended);
        let started = self.resume(vm, Value::NULL);
        self.overwrite(slot::AT_FIRST_YIELD, Value::TRUE);
        started
    }

    pub(super) fn rewind(self, vm: &mut Vm) -> Result {
        self.start(vm)?;
        if self.get(slot::AT_FIRST_YIELD).as_bool() != Some(true) {
            return Err(vm.throw_new("Exception", "Cannot rewind a generator that was already run"));
        }
        Ok(())
    }

    /// For a generator that is being destroyed: runs the `finally` blocks around its `yield`.
    pub(super) fn close(self, vm: &mut Vm) -> Result {
        let Some(body) = self.func().body.get().filter(|_| self.is(Status::Suspended)) else { return Ok(()) };
        self.drop_delegate();
        let pc = body.pc_of(self.resume_at());
        let mut around = body.code.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&pc));
        if !around.any(|handler| handler.kind == HandlerKind::Finally) {
            saved_frame::discard(self);
            return Ok(());
        }
        vm.unwinding = Some(Unwind::Close);
        let closed = self.run(vm, Value::NULL, Status::Closing);
        vm.unwinding.take_if(|reason| matches!(reason, Unwind::Close)).map_or(closed, |_| Ok(()))
    }
}

impl Vm {
    /// PHP's errors for starting a `foreach` over a generator that is closed, or by reference over one that is not.
    pub fn check_generator_for_foreach(&mut self, generator: &Object, by_reference: bool) -> Result {
        let generator = Gen::new(generator);
        if generator.is(Status::Finished) {
            return Err(self.throw_new("Exception", "Cannot traverse an already closed generator"));
        }
        if by_reference && !generator.func().has(FunctionFlags::RETURNS_REFERENCE) {
            let message = "You can only iterate a generator by-reference if it declared that it yields by-reference";
            return Err(self.throw_new("Exception", message));
        }
        Ok(())
    }

    /// The end of [`Self::step_generator_for_foreach`], for a trace that has run the generator's frame by itself.
    pub fn end_generator_step(&mut self, generator: &Object, returned: Value) -> Result<bool> {
        let generator = Gen::new(generator);
        generator.note_stop(if returned.is_undef() { Err(Throw) } else { Ok(returned) })?;
        generator.find_value(self).map(|()| !generator.is(Status::Finished))
    }

    /// Rewinds (`first`) or advances, and tells whether there is a current value. The caller keeps its share of the
    /// generator meanwhile.
    #[inline(always)]
    pub fn step_generator_for_foreach(&mut self, generator: &Object, first: bool) -> Result<bool> {
        let generator = Gen::new(generator);
        if first {
            generator.rewind(self)?;
        } else {
            generator.resume(self, Value::NULL)?;
        }
        Ok(!generator.is(Status::Finished))
    }
}
