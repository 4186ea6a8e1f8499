//! What scripts see of the machine.

use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering};
use core::time::Duration;

use phpr_engine::value::heap::{self, Interrupt};

/// Source files, clocks and entropy. Each method's default is that of a machine that lacks the thing.
pub trait System {
    /// The one absolute name of a file or directory that exists.
    fn real_path(&mut self, _path: &[u8]) -> Option<Vec<u8>> {
        None
    }

    /// The error is the reason as a warning should give it.
    fn read_file(&mut self, _path: &[u8]) -> Result<Vec<u8>, String> {
        Err("No such file or directory".into())
    }

    /// Since the Unix epoch.
    fn now(&mut self) -> Duration {
        self.uptime()
    }

    /// Since some fixed moment. It never goes back.
    fn uptime(&mut self) -> Duration {
        Duration::ZERO
    }

    /// Fills `bytes` from a source fit for cryptography, and tells whether it could.
    fn fill_random(&mut self, _bytes: &mut [u8]) -> bool {
        false
    }

    /// Rings the alarm after the time, in place of any earlier one; `None` only cancels. Tells whether there is a
    /// timer: without one, `set_time_limit` does not exist.
    fn set_alarm(&mut self, _alarm: Option<(Duration, Alarm)>) -> bool {
        false
    }
}

/// Stops a request that has used up its `max_execution_time`.
pub struct Alarm(*const AtomicU32);

// SAFETY: it only leads to an atomic.
unsafe impl Send for Alarm {}

impl Alarm {
    pub(crate) fn of_this_thread() -> Alarm {
        // SAFETY: only a field's address is taken.
        Alarm(unsafe { &raw const (*heap::heap()).interrupt })
    }

    /// May be called from any thread, or from an interrupt handler.
    ///
    /// # Safety
    /// The alarm must not have been cancelled or replaced. An engine cancels its alarm before it goes.
    pub unsafe fn ring(&self) {
        (*self.0).fetch_or(Interrupt::TimeLimit as u32, Ordering::Relaxed);
    }
}
