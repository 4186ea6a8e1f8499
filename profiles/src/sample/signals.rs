//! The timer that takes samples, and the signals that end a run early.
//!
//! Timers on processor time tick only as often as the kernel does. So the timer is monotonic whatever the profile's
//! clock, and each sample is weighted by how far that clock has moved.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering};
use std::time::Duration;
use std::{io, mem, ptr, thread};

use libc::c_int;

use super::{Interruption, Sampler};
use crate::Clock;

const ENDING_SIGNALS: [c_int; 2] = [libc::SIGINT, libc::SIGTERM];

/// Only the script's thread uses it, in handlers that exclude each other, until [`stop`] swaps it out.
static SAMPLER: AtomicPtr<Sampler> = AtomicPtr::new(ptr::null_mut());
static TIMER: AtomicPtr<libc::c_void> = AtomicPtr::new(ptr::null_mut());
static SCRIPT_THREAD: OnceLock<libc::pthread_t> = OnceLock::new();
/// Posted once the script's thread has stopped for good, because of `ENDED_BY`.
static HAS_STOPPED: AtomicPtr<libc::sem_t> = AtomicPtr::new(ptr::null_mut());
static ENDED_BY: AtomicI32 = AtomicI32::new(0);

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut libc::ucontext_t);

/// `--jit-stats` has the first real-time signal.
fn sampling_signal() -> c_int {
    libc::SIGRTMIN() + 1
}

fn checked(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn read_clock(clock: Clock) -> Duration {
    let id = if clock == Clock::Cpu { libc::CLOCK_THREAD_CPUTIME_ID } else { libc::CLOCK_MONOTONIC };
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`. It cannot fail for these clocks, so it leaves `errno` alone.
    unsafe { libc::clock_gettime(id, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn count_waits() -> u64 {
    // SAFETY: zero is valid for it. The call is a bare system call that writes only `usage`, and cannot fail.
    unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_nvcsw as u64
    }
}

#[cfg(target_arch = "x86_64")]
unsafe fn look_at(context: &libc::mcontext_t, look: impl FnOnce(&Interruption<'_>)) {
    use libc::*;
    const SYSCALL_LENGTH: usize = 2;
    let read = |register: c_int| context.gregs[register as usize] as usize;
    let registers = [
        REG_RDI, REG_RBX, REG_R14, REG_R15, REG_R12, REG_R13, REG_RBP, REG_RAX, REG_RCX, REG_RDX, REG_RSI, REG_R8,
        REG_R9, REG_R10, REG_R11,
    ];
    // `syscall` leaves its return address in rcx. The signal finds a call either over or about to be made again.
    let (address, after_call) = (read(REG_RIP), read(REG_RCX));
    let is_in_system_call = after_call == address || after_call == address + SYSCALL_LENGTH;
    look(&Interruption { address, registers: &registers.map(read), waits: is_in_system_call.then(count_waits) });
}

#[cfg(target_arch = "aarch64")]
unsafe fn look_at(context: &libc::mcontext_t, look: impl FnOnce(&Interruption<'_>)) {
    const SYSTEM_CALL: u32 = 0xD400_0001;
    let (address, registers) = (context.pc as usize, context.regs.map(|register| register as usize));
    // The signal finds a call either over or about to be made again. The running code's page is mapped.
    let is_call = |at: usize| at / 4096 == address / 4096 && *ptr::with_exposed_provenance::<u32>(at) == SYSTEM_CALL;
    let is_in_system_call = is_call(address) || is_call(address - 4);
    look(&Interruption { address, registers: &registers, waits: is_in_system_call.then(count_waits) });
}

unsafe extern "C" fn take_sample(_: c_int, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    if SCRIPT_THREAD.get() == Some(&libc::pthread_self())
        && let Some(sampler) = SAMPLER.load(Ordering::Acquire).as_mut()
    {
        look_at(&(*context).uc_mcontext, |interruption| sampler.sample(read_clock(sampler.clock), interruption));
    }
}

/// Stops the script's thread where it is, even in a wait, and leaves the writing, which a handler may not do, to another.
unsafe extern "C" fn end_early(signal: c_int, _: *mut libc::siginfo_t, _: *mut libc::ucontext_t) {
    match SCRIPT_THREAD.get() {
        Some(&script) if script != libc::pthread_self() => _ = libc::pthread_kill(script, signal),
        // The profile is being written, and the process is about to end anyway.
        _ if SAMPLER.load(Ordering::Acquire).is_null() => {}
        _ => {
            ENDED_BY.store(signal, Ordering::Release);
            libc::sem_post(HAS_STOPPED.load(Ordering::Acquire));
            loop {
                libc::pause();
            }
        }
    }
}

/// System calls are restarted after it, and no other handler interrupts it.
unsafe fn handle(signal: c_int, handler: Handler) -> io::Result<()> {
    let mut action: libc::sigaction = mem::zeroed();
    (action.sa_sigaction, action.sa_flags) = (handler as usize, libc::SA_SIGINFO | libc::SA_RESTART);
    libc::sigfillset(&mut action.sa_mask);
    checked(libc::sigaction(signal, &action, ptr::null_mut()))
}

unsafe fn watch_for_the_end(write_profile: fn()) -> io::Result<()> {
    let semaphore = Box::leak(Box::new(mem::zeroed()));
    checked(libc::sem_init(semaphore, 0, 0))?;
    HAS_STOPPED.store(semaphore, Ordering::Release);
    thread::Builder::new().name("phpr-profile".into()).spawn(move || {
        while libc::sem_wait(HAS_STOPPED.load(Ordering::Acquire)) != 0 {}
        let signal = ENDED_BY.load(Ordering::Acquire);
        write_profile();
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        // A container's first process is not ended by its own signals.
        libc::_exit(128 + signal);
    })?;
    for signal in ENDING_SIGNALS {
        let mut inherited: libc::sigaction = mem::zeroed();
        checked(libc::sigaction(signal, ptr::null(), &mut inherited))?;
        if inherited.sa_sigaction != libc::SIG_IGN {
            handle(signal, end_early)?;
        }
    }
    Ok(())
}

/// Samples the calling thread. If a signal ends the run, that thread is stopped and `write_profile` runs on another.
///
/// # Safety
/// The sampler's VM must be this thread's, and this must be the only call.
pub unsafe fn start(mut sampler: Sampler, write_profile: fn()) -> io::Result<()> {
    SCRIPT_THREAD.get_or_init(|| libc::pthread_self());
    let (mut event, mut timer): (libc::sigevent, libc::timer_t) = mem::zeroed();
    (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, sampling_signal());
    event.sigev_notify_thread_id = libc::gettid();
    handle(sampling_signal(), take_sample)?;
    checked(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer))?;
    TIMER.store(timer, Ordering::Release);

    // The kernel ticks at whole multiples of its own period, and a sample that falls on a tick shares its interrupt.
    let period = sampler.rate.period();
    let now = read_clock(Clock::Wall);
    let first = now + period - Duration::from_nanos((now.as_nanos() % period.as_nanos()) as u64);
    let [it_interval, it_value] =
        [period, first].map(|time| libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos().into() });
    sampler.last_reading = read_clock(sampler.clock);
    SAMPLER.store(Box::into_raw(Box::new(sampler)), Ordering::Release);
    watch_for_the_end(write_profile)?;
    checked(libc::timer_settime(
        timer,
        libc::TIMER_ABSTIME,
        &libc::itimerspec { it_interval, it_value },
        ptr::null_mut(),
    ))
}

/// Ends the sampling, and gives the sampler back.
///
/// # Safety
/// The script's thread must be this one, or stopped for good.
pub unsafe fn stop() -> Option<Box<Sampler>> {
    let sampler = ptr::NonNull::new(SAMPLER.swap(ptr::null_mut(), Ordering::AcqRel))?;
    libc::timer_delete(TIMER.load(Ordering::Acquire));
    Some(Box::from_raw(sampler.as_ptr()))
}
