//! Signal handlers. The system's handler only queues what arrived; the script's run later, between instructions.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32, AtomicUsize};

use phpr_engine::prelude::*;
use phpr_engine::value::heap::{self, Interrupt, Observers};

use crate::note_failure;

const SIGNAL_COUNT: i64 = if cfg!(target_os = "linux") { 65 } else { 32 };
const QUEUE_LENGTH: usize = 256;

/// What the system says of a signal. The number is written last, and zero marks a free place.
struct Arrival {
    number: AtomicI32,
    /// The error, the code, a child's status and two times, and the sender's process and user.
    details: [AtomicI32; 7],
}

static QUEUE: [Arrival; QUEUE_LENGTH] =
    [const { Arrival { number: AtomicI32::new(0), details: [const { AtomicI32::new(0) }; 7] } }; QUEUE_LENGTH];
static QUEUED: AtomicUsize = AtomicUsize::new(0);
static TAKEN: AtomicUsize = AtomicUsize::new(0);
/// That of the thread that runs the script.
static INTERRUPT_FLAG: AtomicPtr<AtomicU32> = AtomicPtr::new(ptr::null_mut());

/// As in PHP, a signal that finds the queue full is dropped.
unsafe extern "C" fn enqueue(number: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    let has_room =
        |queued: usize| (queued.wrapping_sub(TAKEN.load(Acquire)) < QUEUE_LENGTH).then_some(queued.wrapping_add(1));
    if let Ok(place) = QUEUED.fetch_update(Relaxed, Relaxed, has_room) {
        let (arrival, info) = (&QUEUE[place % QUEUE_LENGTH], &*info);
        let [user_time, system_time] = cfg_select! {
            target_os = "linux" => { [info.si_utime() as i32, info.si_stime() as i32] }
            _ => { [0; 2] }
        };
        let details = [
            info.si_errno,
            info.si_code,
            info.si_status(),
            user_time,
            system_time,
            info.si_pid(),
            info.si_uid() as i32,
        ];
        arrival.details.iter().zip(details).for_each(|(slot, detail)| slot.store(detail, Relaxed));
        arrival.number.store(number, Release);
    }
    if let Some(flag) = INTERRUPT_FLAG.load(Relaxed).as_ref() {
        flag.fetch_or(Interrupt::Signal as u32, Release);
    }
}

fn dequeue() -> Option<(c_int, [i32; 7])> {
    let arrival = &QUEUE[TAKEN.load(Relaxed) % QUEUE_LENGTH];
    let number = Some(arrival.number.swap(0, Acquire)).filter(|&number| number != 0)?;
    let details = arrival.details.each_ref().map(|detail| detail.load(Relaxed));
    TAKEN.fetch_add(1, Release);
    Some((number, details))
}

pub fn forget_pending() {
    while dequeue().is_some() {}
}

#[derive(Default)]
struct Signals {
    /// As the script gave each, and what it resolved to unless it is `SIG_DFL` or `SIG_IGN`.
    handlers: BTreeMap<c_int, (Value, Option<Callable>)>,
    /// What the process did before the script changed it.
    originals: BTreeMap<c_int, libc::sigaction>,
    is_asynchronous: bool,
    is_dispatching: bool,
    has_alarm: bool,
}

impl Drop for Signals {
    fn drop(&mut self) {
        // SAFETY: each action is one that the system gave, and `alarm` takes a plain number.
        unsafe {
            self.has_alarm.then(|| libc::alarm(0));
            self.originals.iter().for_each(|(&number, action)| _ = libc::sigaction(number, action, ptr::null_mut()));
        }
        forget_pending();
    }
}

fn describe(number: c_int, [error, code, status, user_time, system_time, process, user]: [i32; 7]) -> Array {
    let mut fields = vec![("signo", number), ("errno", error), ("code", code)];
    if number == libc::SIGCHLD {
        fields.push(("status", status));
        if cfg!(target_os = "linux") {
            fields.extend([("utime", user_time), ("stime", system_time)]);
        }
    }
    let is_real_time = cfg_select! {
        target_os = "linux" => { number >= libc::SIGRTMIN() }
        _ => { false }
    };
    if matches!(number, libc::SIGCHLD | libc::SIGUSR1 | libc::SIGUSR2) || is_real_time {
        fields.extend([("pid", process), ("uid", user)]);
    }
    let mut description = Array::new();
    fields.into_iter().for_each(|(name, detail)| description.set_named(name, i64::from(detail)));
    description
}

fn dispatch(vm: &mut Vm) -> Result {
    if std::mem::replace(&mut vm.state::<Signals>().is_dispatching, true) {
        return Ok(());
    }
    // A handler runs in the middle of other code, which is not ready for a fiber to be switched.
    let was_ticking = std::mem::replace(&mut vm.runtime.is_ticking, true);
    let outcome = std::iter::from_fn(dequeue).try_for_each(|(number, details)| {
        let handler = vm.state::<Signals>().handlers.get(&number).and_then(|(_, handler)| handler.clone());
        handler.map_or(Ok(()), |handler| {
            vm.call(&handler, &[Value::int(number.into()), describe(number, details).into()]).map(drop)
        })
    });
    (vm.runtime.is_ticking, vm.state::<Signals>().is_dispatching) = (was_ticking, false);
    outcome
}

pub fn dispatch_if_asynchronous(vm: &mut Vm) -> Result {
    if vm.state::<Signals>().is_asynchronous { dispatch(vm) } else { Ok(()) }
}

#[php_function]
fn pcntl_signal_dispatch(vm: &mut Vm) -> Result<bool> {
    dispatch(vm).map(|()| true)
}

#[php_function]
fn pcntl_async_signals(vm: &mut Vm, enable: Option<bool>) -> bool {
    if enable == Some(true) {
        // From now on PHP code may run wherever a destructor could.
        heap::note_observer(Observers::FINALIZERS);
    }
    let is_asynchronous = &mut vm.state::<Signals>().is_asynchronous;
    std::mem::replace(is_asynchronous, enable.unwrap_or(*is_asynchronous))
}

/// `declare(ticks)` is the older way to have handlers run by themselves.
fn dispatch_at_ticks(vm: &mut Vm) {
    use phpr_engine::runtime::{Deferred, UserCallback};
    let Some(func) = vm.find_function(b"pcntl_signal_dispatch") else { return };
    if !vm.runtime.tick_functions.iter().any(|deferred| deferred.callback.callable.func == func) {
        let callback = UserCallback { value: Value::NULL, callable: Callable::new(func, Value::NULL) };
        vm.runtime.tick_functions.push(Deferred { callback, arguments: Vec::new() });
    }
}

#[php_function]
fn pcntl_signal(
    vm: &mut Vm,
    frame: &Frame,
    signal: i64,
    #[ty("")] handler: &Value,
    #[default(true)] restart_syscalls: bool,
) -> Result<bool> {
    let number = match signal {
        ..1 => return Err(vm.argument_error(1, "must be greater than or equal to 1")),
        SIGNAL_COUNT.. => return Err(vm.argument_error(1, format_args!("must be less than {SIGNAL_COUNT}"))),
        _ => signal as c_int,
    };
    let (disposition, callable) = match handler.as_int().map(|constant| constant as libc::sighandler_t) {
        Some(constant @ (libc::SIG_DFL | libc::SIG_IGN)) => (constant, None),
        Some(_) => return Err(vm.argument_error(2, "must be either SIG_DFL or SIG_IGN when an integer value is given")),
        None => match vm.resolve_callable(handler)? {
            Ok(callable) => (enqueue as *const () as libc::sighandler_t, Some(callable)),
            Err(_) => {
                let given = ops::value_name(handler);
                return Err(vm.argument_type_error(2, format_args!("must be of type callable|int, {given} given")));
            }
        },
    };
    // An alarm is nearly always meant to end a wait.
    let restarts = restart_syscalls && (number != libc::SIGALRM || frame.argc > 2);
    // SAFETY: the flag lasts as long as its thread's heap, an action is plain numbers, and `enqueue` only uses atomics.
    let (status, original) = unsafe {
        INTERRUPT_FLAG.store(&raw mut (*vm.heap).interrupt, Relaxed);
        let (mut action, mut original): (libc::sigaction, _) = std::mem::zeroed();
        action.sa_sigaction = disposition;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | if restarts { libc::SA_RESTART } else { 0 };
        libc::sigfillset(&mut action.sa_mask);
        (libc::sigaction(number, &action, &mut original), original)
    };
    if status != 0 {
        note_failure(vm);
        return Err(vm.fatal(format_args!("Error installing signal handler for {number}")));
    }
    dispatch_at_ticks(vm);
    let signals = vm.state::<Signals>();
    signals.originals.entry(number).or_insert(original);
    signals.handlers.insert(number, (handler.clone(), callable));
    Ok(true)
}

#[php_function(returns = "")]
fn pcntl_signal_get_handler(vm: &mut Vm, signal: i64) -> Result<Value> {
    if !(1..SIGNAL_COUNT).contains(&signal) {
        return Err(vm.argument_error(1, format_args!("must be between 1 and {}", SIGNAL_COUNT - 1)));
    }
    let handler = vm.state::<Signals>().handlers.get(&(signal as c_int));
    Ok(handler.map_or(Value::int(libc::SIG_DFL as i64), |(given, _)| given.clone()))
}

#[php_function]
fn pcntl_alarm(vm: &mut Vm, seconds: i64) -> i64 {
    vm.state::<Signals>().has_alarm = true;
    // SAFETY: it takes a plain number.
    unsafe { libc::alarm(seconds as _) }.into()
}
