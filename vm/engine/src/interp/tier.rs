//! Where the interpreter meets the JIT.
//!
//! An *anchor* is an instruction at which native code can start: `Enter`, `Loop` or `Resume`. Its first cache word
//! counts down. The first time that it runs out, the function starts recording; the next time, the JIT is asked.

use phpr_bytecode::{Op, Pc};
use phpr_value::Value;

use super::{fast, record};
use crate::code::Ins;
use crate::func::NativeEntry;
use crate::observe::{Chore, TreeAccount};
use crate::{Frame, Func, Vm, call};

/// How often an anchor runs before each step.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub calls_to_record: usize,
    pub iterations_to_record: usize,
    pub calls_to_compile: usize,
    pub iterations_to_compile: usize,
    /// An anchor that runs less often than this, in a worker that serves many requests, stays cold.
    pub runs_per_request: usize,
    /// How many times each instruction is recorded.
    pub observations: u8,
}

impl Thresholds {
    fn runs_to_record(&self, anchor: &Ins) -> usize {
        if anchor.op == Op::Enter { self.calls_to_record } else { self.iterations_to_record }
    }
}

/// The anchors whose first countdown took too many requests, each with the request in which it was started again.
pub(super) type ColdAnchors = hashbrown::HashMap<*const Ins, u64>;

pub trait Jit {
    /// The anchor at `pc` has run out again. Returns how many more runs should pass before the next request.
    fn anchor_is_hot(&mut self, vm: &mut Vm, func: &'static Func, pc: Pc) -> usize;

    /// The JIT's interrupt was raised.
    fn poll(&mut self, vm: &mut Vm);

    /// Something that trees take for granted about names has changed.
    fn drop_trees(&mut self, vm: &mut Vm);

    /// Every tree that was built, oldest first.
    fn explain(&self) -> alloc::vec::Vec<TreeAccount>;
}

const COUNTDOWN: usize = 0;
pub const NATIVE_CODE: usize = 1;

#[inline(always)]
pub fn is_anchor(op: Op) -> bool {
    matches!(op, Op::Enter | Op::Loop | Op::Resume)
}

/// Starts an anchor's countdown. With no JIT it stays at zero, and wraps round to never.
pub(super) fn arm(vm: &Vm, ins: &Ins) {
    if let Some(thresholds) = vm.interp.thresholds.filter(|_| is_anchor(ins.op)) {
        ins.cache[COUNTDOWN].set(thresholds.runs_to_record(ins));
    }
}

/// Counts a run of an anchor, and tells whether the countdown has ended.
#[inline(always)]
pub(super) fn count(ins: &Ins) -> bool {
    let left = ins.cache[COUNTDOWN].get().wrapping_sub(1);
    ins.cache[COUNTDOWN].set(left);
    left == 0
}

/// Whether the anchor's first countdown has ended only because so many requests have passed. Such code has left the
/// processor's caches each time that it runs, and is no faster for being compiled.
fn is_spread_thin(vm: &mut Vm, anchor: &Ins, thresholds: &Thresholds) -> bool {
    let now = vm.request_number();
    let requests = now - vm.interp.cold_anchors.get(&core::ptr::from_ref(anchor)).unwrap_or(&0);
    let is_thin =
        requests.saturating_mul(thresholds.runs_per_request as u64) > thresholds.runs_to_record(anchor) as u64;
    if is_thin {
        vm.interp.cold_anchors.insert(anchor, now);
    }
    is_thin
}

/// Acts on a countdown that has ended, and has the anchor run again.
#[cold]
pub(super) unsafe extern "C" fn anchor_ran_out(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let (vm, ins, func) = (&mut *vm, &*ip, (*fp).func);
    let (Some(thresholds), body) = (vm.interp.thresholds, vm.body_of(func)) else { return ip };
    let is_warm = body.recording.get().is_some_and(|recording| recording.is_warm(body.pc_of(ip)));
    if !is_warm && is_spread_thin(vm, ins, &thresholds) {
        ins.cache[COUNTDOWN].set(thresholds.runs_to_record(ins));
        return ip;
    }
    let recording = record::start(vm, func);
    let runs = if recording.note_warm(body.pc_of(ip)) {
        if ins.op == Op::Enter { thresholds.calls_to_compile } else { thresholds.iterations_to_compile }
    } else {
        vm.with_jit(|jit, vm| jit.anchor_is_hot(vm, func, body.pc_of(ip))).unwrap_or(1)
    };
    ins.cache[COUNTDOWN].set(runs.saturating_add(1));
    ip
}

pub(super) fn is_native(ins: &Ins) -> bool {
    is_anchor(ins.op) && ins.cache[NATIVE_CODE].get() != 0
}

/// Makes an anchor run `code`; or, given none, count `runs` times and then ask the JIT again.
pub fn install(func: &'static Func, ins: &Ins, code: Option<NativeEntry>, runs: usize) {
    ins.cache[NATIVE_CODE].set(code.map_or(0, |code| code as usize));
    ins.cache[COUNTDOWN].set(runs);
    // A generator's tree takes the frame out of the generator itself, so only resuming that enters it.
    ins.handler.set(if code.is_some() && ins.op != Op::Resume { run_native } else { fast::select(func, ins) });
    if ins.op == Op::Enter {
        func.entry.set(code.unwrap_or(call::interpreted_entry));
    }
}

/// The native code installed at an anchor.
#[inline(always)]
pub fn native_code(ins: &Ins) -> Option<NativeEntry> {
    // SAFETY: an anchor's second word is zero or comes from `install`.
    is_anchor(ins.op).then(|| unsafe { core::mem::transmute(ins.cache[NATIVE_CODE].get()) })?
}

unsafe extern "C" fn run_native(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let Some(code) = native_code(&*ip).filter(|_| !(*vm).native_stack_is_short()) else {
        return super::general_handler(ip, fp, vm);
    };
    let result: Value = code(vm, fp);
    if result.is_undef() { (*vm).interp.resume } else { (*vm).deliver(fp, result) }
}

impl Vm {
    /// Lends the JIT out, unless there is none or it is busy further up the stack.
    pub fn with_jit<T>(&mut self, action: impl FnOnce(&mut dyn Jit, &mut Vm) -> T) -> Option<T> {
        let mut jit = self.interp.jit.take()?;
        let result = self.do_chore(Chore::CompilingTraces, |vm| action(&mut *jit, vm));
        self.interp.jit = Some(jit);
        Some(result)
    }

    /// How much native stack traces leave unused. Deeper calls are interpreted, on the VM stack alone.
    pub const TRACE_STACK_MARGIN: usize = 128 << 10;

    #[inline(always)]
    fn native_stack_is_short(&self) -> bool {
        let marker = 0u8;
        (&raw const marker).addr() < self.native_stack_limit + Self::TRACE_STACK_MARGIN
    }
}
