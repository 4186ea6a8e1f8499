//! `max_execution_time`, by a timer on the process's processor time.

use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::time::Duration;

use phpr_engine::value::heap::{self, Interrupt};

/// The interrupt flag of the thread that runs the script. The signal may arrive on any thread.
static FLAG: AtomicPtr<AtomicU32> = AtomicPtr::new(ptr::null_mut());

extern "C" fn expire(_signal: libc::c_int) {
    // SAFETY: the flag is the main thread's, which lasts as long as the process.
    if let Some(flag) = unsafe { FLAG.load(Ordering::Relaxed).as_ref() } {
        flag.fetch_or(Interrupt::TimeLimit as u32, Ordering::Relaxed);
    }
}

pub fn set(limit: Option<Duration>) {
    let seconds = limit.map_or(0, |limit| limit.as_secs().min(i32::MAX as u64));
    let never = libc::timeval { tv_sec: 0, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: never, it_value: libc::timeval { tv_sec: seconds as _, ..never } };
    // SAFETY: the handler only touches an atomic, and the timer's description outlives the call.
    unsafe {
        if FLAG.swap(&raw mut (*heap::heap()).interrupt, Ordering::Relaxed).is_null() {
            libc::signal(libc::SIGPROF, expire as extern "C" fn(libc::c_int) as libc::sighandler_t);
        }
        libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut());
    }
}
