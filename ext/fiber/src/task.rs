//! Running a callable on its own stacks, and switching to it and back.
//!
//! A value crosses a switch as the coroutine's message. An exception or an exit crosses by staying pending in the VM.

use std::mem::swap;
use std::ptr;
use std::rc::Rc;

use corosensei::stack::{DefaultStack, Stack as _};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use phpr_engine::bytecode::{FunctionDecl, FunctionFlags};
use phpr_engine::code::Ins;
use phpr_engine::frame::{FrameFlags, Stack};
use phpr_engine::prelude::*;
use phpr_engine::{Func, call};

pub const STACK_SIZE_SETTING: &str = "fiber.stack_size";
/// Stacks are address space, which the system commits as it is touched.
const NATIVE_STACK_SIZE: usize = 2 << 20;
/// Added to the native stack, for code that recurses without asking: the compiler, PCRE2, the C library.
const NATIVE_STACK_RESERVE: usize = 1 << 20;
const SMALLEST_NATIVE_STACK: i64 = 8192;
/// About what a task touches of its stacks, which counts against the memory limit.
const TOUCHED_BYTES: usize = 16 << 10;
const SPARE_STACKS: usize = 16;

/// The part of the VM that each fiber has for itself.
struct Context {
    stack: Stack,
    fp: *mut Frame,
    ip: *const Ins,
    native_stack_limit: usize,
    running_generator: usize,
    error_reporting: i64,
}

impl Context {
    fn exchange(&mut self, vm: &mut Vm) {
        swap(&mut self.stack, &mut vm.stack);
        swap(&mut self.fp, &mut vm.fp);
        swap(&mut self.ip, &mut vm.ip);
        swap(&mut self.native_stack_limit, &mut vm.native_stack_limit);
        swap(&mut self.running_generator, &mut vm.generators.running);
        swap(&mut self.error_reporting, &mut vm.runtime.error_reporting);
    }
}

#[derive(Default)]
struct Switchboard {
    /// How the running task hands control back. It lives on that task's native stack.
    yielder: Option<*const Yielder<Value, Value>>,
    /// Each task holds a share, so this counts them.
    tasks: Rc<()>,
    /// From tasks that have ended, with the size that the native one was asked for.
    spare_stacks: Vec<(usize, DefaultStack, Stack)>,
}

type Thread = Coroutine<Value, Value, Result<Value>>;

pub struct Task {
    /// `None` only while it is being taken apart.
    coroutine: Option<(Thread, Context)>,
    native_size: usize,
    _counted: Rc<()>,
}

pub enum Stop {
    Suspended(Task, Value),
    Ended(Result<Value>),
}

/// The function of the frame at the bottom of a task's stack, which links it to whoever resumed it last. It is a
/// built-in that backtraces leave out, and it is never called.
fn root_function(vm: &mut Vm) -> &'static Func {
    #[derive(Default)]
    struct Root(Option<&'static Func>);

    vm.worker_state::<Root>().0.get_or_insert_with(|| {
        let decl =
            FunctionDecl { name: Str::intern("{fiber}"), flags: FunctionFlags::INITIALIZER, ..Default::default() };
        Func { builtin: Some(phpr_engine::builtin::abstract_method), ..Func::new(Box::leak(Box::new(decl)), None) }
            .leak()
    })
}

/// The first few tasks get room for as deep a recursion as `memory_limit` usually allows. Later ones get less, and
/// much less if address space is limited, which the heap needs too.
fn frame_stack_size(live_tasks: usize) -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it only fills in the description.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    let space = usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX);
    let wanted = if live_tasks <= 16 { 256 << 20 } else { 32 << 20 };
    (space / 16 / live_tasks / live_tasks).clamp(256 << 10, wanted)
}

fn stacks(vm: &mut Vm, live_tasks: usize) -> Result<(usize, DefaultStack, Stack)> {
    let size = match vm.ini_int(STACK_SIZE_SETTING) {
        0 if vm.ini(STACK_SIZE_SETTING).is_none() => NATIVE_STACK_SIZE,
        size @ SMALLEST_NATIVE_STACK.. => usize::try_from(size).unwrap_or(usize::MAX).min(usize::MAX / 4),
        _ => {
            let message =
                format_args!("Fiber stack size is too small, it needs to be at least {SMALLEST_NATIVE_STACK} bytes");
            return Err(vm.throw_new("Exception", message));
        }
    };
    if let Some(spare) = vm.state::<Switchboard>().spare_stacks.pop().filter(|spare| spare.0 == size) {
        return Ok(spare);
    }
    let frames = || Stack::try_new(frame_stack_size(live_tasks)).ok_or(std::io::Error::from_raw_os_error(libc::ENOMEM));
    DefaultStack::new(size + NATIVE_STACK_RESERVE)
        .and_then(|native| Ok((size, native, frames()?)))
        .map_err(|error| vm.throw_new("Exception", format_args!("Fiber stack allocate failed: mmap failed: {error}")))
}

impl Task {
    pub fn new(vm: &mut Vm, callable: Callable, arguments: Array) -> Result<Task> {
        let live = Rc::clone(&vm.state::<Switchboard>().tasks);
        vm.reserve_memory(Rc::strong_count(&live) * TOUCHED_BYTES)?;
        let (native_size, native, stack) = stacks(vm, Rc::strong_count(&live) - 1)?;
        let root = stack.base.cast::<Frame>();
        // SAFETY: nothing is on this stack.
        unsafe { call::write_header(root, root_function(vm), Value::NULL, 0, FrameFlags::ENTRY) };
        let context = Context {
            stack,
            fp: root,
            ip: ptr::null(),
            native_stack_limit: native.limit().get() + NATIVE_STACK_RESERVE,
            running_generator: 0,
            error_reporting: vm
                .ini("error_reporting")
                .map_or(vm.runtime.error_reporting, |level| ops::str_to_int(&level)),
        };
        let vm = ptr::from_mut(vm);
        let coroutine = Coroutine::with_stack(native, move |yielder, _| {
            // SAFETY: the VM stays in its box, and whoever resumes a task does not touch it until the task stops.
            let vm = unsafe { &mut *vm };
            vm.state::<Switchboard>().yielder = Some(yielder);
            let result = vm.call_with_list(&callable, &arguments);
            drop((callable, arguments));
            vm.run_finalizers().and(result)
        });
        Ok(Task { coroutine: Some((coroutine, context)), native_size, _counted: live })
    }

    /// Runs it until it suspends or ends.
    pub fn resume(mut self, vm: &mut Vm, message: Value) -> Stop {
        let Some((mut coroutine, mut context)) = self.coroutine.take() else { return Stop::Ended(Ok(Value::NULL)) };
        // SAFETY: the root frame stays at the base of the stack until the task ends.
        let root = unsafe { &mut *context.stack.base.cast::<Frame>() };
        (root.caller, root.return_ip) = (vm.fp, vm.ip);
        let outer = vm.state::<Switchboard>().yielder;
        context.exchange(vm);
        let stop = coroutine.resume(message);
        context.exchange(vm);
        let switchboard = vm.state::<Switchboard>();
        switchboard.yielder = outer;
        match stop {
            CoroutineResult::Yield(value) => {
                // SAFETY: as above.
                unsafe { (*context.stack.base.cast::<Frame>()).caller = ptr::null_mut() };
                self.coroutine = Some((coroutine, context));
                Stop::Suspended(self, value)
            }
            CoroutineResult::Return(result) => {
                if switchboard.spare_stacks.len() < SPARE_STACKS {
                    switchboard.spare_stacks.push((self.native_size, coroutine.into_stack(), context.stack));
                }
                Stop::Ended(result)
            }
        }
    }

    /// Lets `look` see the task's frames as the running ones. It must not run PHP code.
    pub fn inspect<T>(&mut self, vm: &mut Vm, look: impl FnOnce(&Vm) -> T) -> T {
        let Some((_, context)) = &mut self.coroutine else { return look(vm) };
        context.exchange(vm);
        let seen = look(vm);
        context.exchange(vm);
        seen
    }
}

impl Drop for Task {
    /// Only a fatal error leaves a task unfinished. What is on its stacks is then left as it is.
    fn drop(&mut self) {
        if let Some((coroutine, _)) = self.coroutine.as_mut().filter(|(coroutine, _)| coroutine.started()) {
            // SAFETY: nothing outside the task refers to its native stack, so leaking its contents is harmless.
            unsafe { coroutine.force_reset() };
        }
    }
}

/// Hands `value` to whoever resumed the running task, and gives what it is next resumed with.
pub fn suspend(vm: &mut Vm, value: Value) -> Result<Value> {
    let yielder = vm.state::<Switchboard>().yielder;
    let yielder = yielder.ok_or_else(|| vm.throw_new("FiberError", "Cannot suspend outside of a fiber"))?;
    // SAFETY: it is the running task's, so its stack is this one.
    let message = unsafe { (*yielder).suspend(value) };
    vm.state::<Switchboard>().yielder = Some(yielder);
    vm.check().map(|()| message)
}
