//! The memory and time limits.

use phpr_value::heap::{self, Interrupt};

use crate::{Result, Throw, Vm};

/// What the error's own report and the shutdown functions may use, once the limit is spent.
const HEADROOM: usize = if cfg!(target_os = "none") { 16 << 10 } else { 4 << 20 };

impl Vm {
    /// Serves the memory limit, time limit and disconnection interrupts.
    pub fn serve_limits(&mut self) -> Result {
        if heap::take_interrupt(Interrupt::Disconnected) && !self.ini_bool("ignore_user_abort") {
            return Err(self.exit());
        }
        if heap::take_interrupt(Interrupt::MemoryLimit) && heap::reserved() > heap::limit() {
            self.collect_when_due()?;
            if heap::in_use() > heap::limit() - heap::limit() / 8 {
                return Err(self.memory_exhausted(heap::reserved().saturating_sub(heap::limit())));
            }
        }
        self.serve_time_limit()
    }

    /// For a native loop that may run long or grow large. It collects nothing, so that no destructor runs.
    #[inline]
    pub fn poll_limits(&mut self) -> Result {
        if self.is_interrupted() { self.stop_at_limits() } else { Ok(()) }
    }

    #[cold]
    fn stop_at_limits(&mut self) -> Result {
        // The margin is for garbage. Under it, the interrupt waits for the end of the instruction.
        let excess = heap::reserved().saturating_sub(heap::limit());
        if excess > heap::limit() / 4 && heap::take_interrupt(Interrupt::MemoryLimit) && heap::in_use() > heap::limit()
        {
            return Err(self.memory_exhausted(excess));
        }
        self.serve_time_limit()
    }

    fn serve_time_limit(&mut self) -> Result {
        if heap::take_interrupt(Interrupt::TimeLimit) {
            let seconds = self.ini_int("max_execution_time");
            // Shutdown functions get the same time again, so that they cannot hang either.
            self.restart_time_limit(seconds);
            self.runtime.timed_out = true;
            let plural = if seconds == 1 { "" } else { "s" };
            return Err(self.fatal(format_args!("Maximum execution time of {seconds} second{plural} exceeded")));
        }
        Ok(())
    }

    /// A fatal error unless `bytes` more fit under the memory limit. Ask before allocating what a script sized.
    #[inline]
    pub fn reserve_memory(&mut self, bytes: usize) -> Result {
        // A small block may come from a free list, and crossing the limit raises the interrupt in any case.
        if bytes <= 4096 || heap::has_room_for(bytes) { Ok(()) } else { Err(self.memory_exhausted(bytes)) }
    }

    /// The fatal error for an allocation of `bytes` that does not fit.
    #[cold]
    pub fn memory_exhausted(&mut self, bytes: usize) -> Throw {
        let Some(limit) = self.runtime.settings.memory_limit else { return self.out_of_memory(bytes) };
        self.discard_output_layers();
        heap::set_limit(heap::reserved().max(limit).saturating_add(HEADROOM));
        self.fatal(format_args!("Allowed memory size of {limit} bytes exhausted (tried to allocate {bytes} bytes)"))
    }

    /// The fatal error for an allocation of `bytes` that the system refuses.
    #[cold]
    pub fn out_of_memory(&mut self, bytes: usize) -> Throw {
        self.discard_output_layers();
        let held = heap::reserved();
        self.fatal(format_args!("Out of memory (allocated {held} bytes) (tried to allocate {bytes} bytes)"))
    }

    pub(super) fn restart_time_limit(&mut self, seconds: i64) {
        let limit = u64::try_from(seconds).ok().filter(|&seconds| seconds > 0);
        self.host.set_time_limit(limit.map(core::time::Duration::from_secs));
    }
}
