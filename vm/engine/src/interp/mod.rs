//! The interpreter.
//!
//! Each instruction has one [`general`] implementation. Most also have a [`fast`] handler for their common case,
//! which falls back on the general one. A handler returns the next instruction to the loop in [`Vm::execute`]; where
//! the build has sibling calls, a fast handler jumps to the next handler instead.

pub mod exec;
mod fast;
pub mod general;
pub mod lookup;
pub mod record;
pub mod tier;
mod unwind;

use alloc::boxed::Box;
use core::ptr;
use core::sync::atomic::Ordering;

use phpr_bytecode::{CallResult, Op};
use phpr_value::Value;
use phpr_value::heap::{self, Interrupt};

use self::exec::{Exec, Flow};
pub use self::fast::{cached_constant, cached_function, cached_static};
use crate::code::{Body, Field, Ins, Kind};
use crate::frame::FrameFlags;
use crate::{Frame, Func, Result, Vm};

/// Runs an instruction, and returns the next one, in the frame [`Vm::fp`]; or null once an entry frame has ended.
pub type Handler = unsafe extern "C" fn(*const Ins, *mut Frame, *mut Vm) -> *const Ins;

pub struct State {
    /// What the entry frame that just ended returned; absent if it threw.
    pub result: Value,
    /// Where the interpreter goes on after native code has left a frame unfinished; null if the frame has ended.
    pub resume: *const Ins,
    pub lookups: lookup::Lookups,
    pub jit: Option<Box<dyn tier::Jit>>,
    pub thresholds: Option<tier::Thresholds>,
    cold_anchors: tier::ColdAnchors,
    pub beacon: crate::observe::Beacon,
    pub(crate) no_constructor: Option<&'static Func>,
    /// Last shares that a fast handler has let go of, to be freed before the next instruction.
    garbage: [Value; 3],
}

impl Default for State {
    fn default() -> Self {
        Self {
            result: Value::UNDEF,
            resume: ptr::null(),
            lookups: lookup::Lookups::default(),
            jit: None,
            thresholds: None,
            cold_anchors: Default::default(),
            beacon: Default::default(),
            no_constructor: None,
            garbage: [Value::UNDEF, Value::UNDEF, Value::UNDEF],
        }
    }
}

impl State {
    pub(crate) fn end_request(&mut self) {
        (self.result, self.resume) = (Value::UNDEF, ptr::null());
        self.garbage.fill(Value::UNDEF);
    }
}

#[inline(never)]
pub(crate) unsafe extern "C" fn general_handler(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let vm = &mut *vm;
    vm.ip = ip;
    let flow = general::run(&mut Exec { vm, fp, ins: &*ip });
    vm.follow(fp, ip, flow)
}

/// As [`general_handler`], for one kind of instruction. A board has no room for so many.
fn general_handler_for(op: Op) -> Handler {
    struct AsHandler;
    impl general::Wrapper for AsHandler {
        type Pointer = Handler;

        fn around<I: general::Implementation>() -> Handler {
            unsafe extern "C" fn handler<I: general::Implementation>(
                ip: *const Ins,
                fp: *mut Frame,
                vm: *mut Vm,
            ) -> *const Ins {
                let vm = &mut *vm;
                vm.ip = ip;
                match I::run(&mut Exec { vm, fp, ins: &*ip }) {
                    Ok(Flow::Next) => vm.after(ip, ip.add(1)),
                    flow => follow(vm, fp, ip, flow),
                }
            }
            handler::<I>
        }
    }
    #[inline(never)]
    unsafe fn follow(vm: &mut Vm, fp: *mut Frame, ip: *const Ins, flow: Result<Flow>) -> *const Ins {
        vm.follow(fp, ip, flow)
    }
    if cfg!(target_os = "none") { general_handler } else { general::wrapped::<AsHandler>(op) }
}

/// Gives a new body its fast handlers.
pub(crate) fn specialize(vm: &mut Vm, func: &'static Func, body: &'static Body) {
    for ins in body.instructions() {
        ins.handler.set(fast::select(func, ins));
        tier::arm(vm, ins);
    }
}

impl Vm {
    /// Interprets from `ip`, in the running frame, until an entry frame ends. Absent means that it threw.
    ///
    /// # Safety
    /// `ip` must be null, or an instruction for which the running frame is valid.
    #[inline]
    pub unsafe fn execute(&mut self, mut ip: *const Ins) -> Value {
        while let Some(ins) = ip.as_ref() {
            ip = ins.handler.get()(ip, self.fp, self);
        }
        self.interp.result.take()
    }

    /// Acts on the outcome of an instruction's general implementation, and returns the next instruction.
    ///
    /// # Safety
    /// `flow` must come from running `ip` in `fp`, the running frame.
    #[inline]
    pub unsafe fn follow(&mut self, fp: *mut Frame, ip: *const Ins, flow: Result<Flow>) -> *const Ins {
        match flow {
            Ok(Flow::Next) => self.after(ip, ip.add(1)),
            Ok(Flow::Jump) => self.after(ip, (*ip).target()),
            Ok(Flow::To(next)) => self.after(ip, next),
            Ok(Flow::Call(callee)) => {
                self.fp = callee;
                self.body_of((*callee).func).instructions().as_ptr()
            }
            Ok(Flow::Return(value)) => {
                self.leave(fp);
                self.deliver(fp, value)
            }
            Ok(Flow::Suspend(value)) => self.deliver(fp, value),
            Err(_) => self.unwind(ip, None),
        }
    }

    /// Hands the result of the frame `fp`, which has ended, to its caller.
    ///
    /// # Safety
    /// The frame's links must be intact.
    #[inline]
    pub unsafe fn deliver(&mut self, fp: *mut Frame, value: Value) -> *const Ins {
        let (caller, call) = ((*fp).caller, (*fp).return_ip);
        self.fp = caller;
        if (*fp).flags.contains(FrameFlags::ENTRY) {
            self.interp.result = value;
            return ptr::null();
        }
        store_call_result(caller, &*call, value);
        self.after(call, call.add(1))
    }

    #[inline(always)]
    pub fn is_interrupted(&self) -> bool {
        // SAFETY: the heap outlives the VM.
        unsafe { (*self.heap).interrupt.load(Ordering::Relaxed) != 0 }
    }

    /// Ends the instruction `done`, which goes on to `next`: the point at which destructors and interrupts run.
    ///
    /// # Safety
    /// The running frame must be valid for `next`.
    #[inline(always)]
    pub unsafe fn after(&mut self, done: *const Ins, next: *const Ins) -> *const Ins {
        if self.is_interrupted() || self.unwinding.is_some() { self.attend(done, next) } else { next }
    }

    #[cold]
    unsafe fn attend(&mut self, done: *const Ins, next: *const Ins) -> *const Ins {
        self.ip = done;
        // The address that a write fetch yields is good only until PHP code runs.
        let holds_address = (*done).kind(Field::Dst) == Kind::Tmp
            && next == done.add(1)
            && !matches!((*done).op, Op::New)
            && (*(*done).slot(self.fp, Field::Dst)).tag() == phpr_value::Tag::Indirect;
        match self.check().and_then(|()| if holds_address { Ok(()) } else { self.serve_interrupts() }) {
            Ok(()) => next,
            Err(_) => self.unwind(done, Some(next)),
        }
    }

    /// Runs whatever raised the interrupt flag.
    pub fn serve_interrupts(&mut self) -> Result {
        if heap::take_interrupt(Interrupt::Jit) {
            self.with_jit(|jit, vm| jit.poll(vm));
        }
        if heap::take_interrupt(Interrupt::Finalize) {
            self.run_finalizers()?;
        }
        if heap::take_interrupt(Interrupt::Collect) {
            self.collect_when_due()?;
        }
        if heap::take_interrupt(Interrupt::Signal) {
            self.provided::<crate::builtin::SignalDispatcher>().try_for_each(|dispatcher| dispatcher.0(self))?;
        }
        if self.is_interrupted() { self.serve_limits() } else { Ok(()) }
    }
}

/// Puts a call's result where its instruction wants it.
///
/// # Safety
/// `fp` must be in the middle of `call`.
#[inline(always)]
pub unsafe fn store_call_result(fp: *mut Frame, call: &Ins, value: Value) {
    if call.kind(Field::Dst) == Kind::Tmp {
        let keeps_reference = match call.op.call_result() {
            Some(CallResult::Place) => true,
            Some(CallResult::Argument) => value.as_reference().is_some() && call.argument_is_by_reference(fp),
            _ => false,
        };
        call.slot(fp, Field::Dst).write(if keeps_reference { value } else { value.into_target() });
    }
}
