//! `max_execution_time`, by a timer on the process's processor time.

use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::time::Duration;

use phpr_engine::value::heap::{self, Interrupt};

use crate::last_resort;

/// The interrupt flag of the thread that runs the script. The signal may arrive on any thread.
static FLAG: AtomicPtr<AtomicU32> = AtomicPtr::new(ptr::null_mut());
static SECONDS: AtomicU32 = AtomicU32::new(0);
/// `hard_timeout`: the seconds that an operation gets to notice the flag. Zero is for ever.
static GRACE: AtomicU32 = AtomicU32::new(0);

extern "C" fn expire(_signal: libc::c_int) {
    // SAFETY: the flag is the main thread's, which lasts as long as the process.
    if let Some(flag) = unsafe { FLAG.load(Ordering::Relaxed).as_ref() } {
        let was_up = flag.fetch_or(Interrupt::TimeLimit as u32, Ordering::Relaxed) & Interrupt::TimeLimit as u32 != 0;
        if was_up && last_resort::is_in_script() {
            last_resort::end_out_of_time(SECONDS.load(Ordering::Relaxed), GRACE.load(Ordering::Relaxed));
        }
    }
}

pub fn set_grace(seconds: i64) {
    GRACE.store(seconds.clamp(0, i32::MAX.into()) as u32, Ordering::Relaxed);
    // The settings may have started the timer already.
    if let seconds @ 1.. = SECONDS.load(Ordering::Relaxed) {
        set(Some(Duration::from_secs(seconds.into())));
    }
}

pub fn set(limit: Option<Duration>) {
    let seconds = limit.map_or(0, |limit| limit.as_secs().min(i32::MAX as u64) as u32);
    SECONDS.store(seconds, Ordering::Relaxed);
    let [it_value, it_interval] =
        [seconds, GRACE.load(Ordering::Relaxed)].map(|seconds| libc::timeval { tv_sec: seconds as _, tv_usec: 0 });
    let timer = libc::itimerval { it_interval, it_value };
    // SAFETY: the handler neither allocates nor locks, and the timer's description outlives the call.
    unsafe {
        if FLAG.swap(&raw mut (*heap::heap()).interrupt, Ordering::Relaxed).is_null() {
            libc::signal(libc::SIGPROF, expire as extern "C" fn(libc::c_int) as libc::sighandler_t);
        }
        libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut());
    }
}
