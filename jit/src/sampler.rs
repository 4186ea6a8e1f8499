//! Measures the share of time spent in native code, by sampling the program counter.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static CODE: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
static SAMPLES: AtomicUsize = AtomicUsize::new(0);
static NATIVE_SAMPLES: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn set_code_range(start: usize, size: usize) {
    CODE[0].store(start, Relaxed);
    CODE[1].store(size, Relaxed);
}

/// The samples that fell in the traces' own code, and all of them.
pub(crate) fn counts() -> (usize, usize) {
    (NATIVE_SAMPLES.load(Relaxed), SAMPLES.load(Relaxed))
}

/// Starts sampling the calling thread, once for each millisecond of its time, or each tick if those are longer.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) fn start() {
    unsafe extern "C" fn sample(_: i32, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
        #[cfg(target_arch = "x86_64")]
        let address = (*context).uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
        #[cfg(target_arch = "aarch64")]
        let address = (*context).uc_mcontext.pc as usize;
        SAMPLES.fetch_add(1, Relaxed);
        NATIVE_SAMPLES.fetch_add((address.wrapping_sub(CODE[0].load(Relaxed)) < CODE[1].load(Relaxed)).into(), Relaxed);
    }

    // SAFETY: zero is valid for these structures, and the handler touches only atomics.
    unsafe {
        let (mut action, mut event, mut timer): (libc::sigaction, libc::sigevent, libc::timer_t) = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (sample as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGRTMIN());
        event.sigev_notify_thread_id = libc::gettid();
        let period = libc::timespec { tv_sec: 0, tv_nsec: 1_000_000 };
        if libc::sigaction(event.sigev_signo, &action, std::ptr::null_mut()) == 0
            && libc::timer_create(libc::CLOCK_THREAD_CPUTIME_ID, &mut event, &mut timer) == 0
        {
            libc::timer_settime(
                timer,
                0,
                &libc::itimerspec { it_interval: period, it_value: period },
                std::ptr::null_mut(),
            );
        }
    }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub(crate) fn start() {}
