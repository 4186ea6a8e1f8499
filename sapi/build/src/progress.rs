//! What `--verbose` prints.

use std::fmt::Arguments;
use std::time::{Duration, Instant};

use phpr_engine::Vm;

pub struct Progress {
    is_verbose: bool,
    since: Instant,
}

/// The most that this process or any of its children has held so far, in bytes.
fn peak_memory() -> u64 {
    let peak_of = |who| {
        // SAFETY: the structure is plain numbers, which the call fills in.
        unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage.ru_maxrss as u64
        }
    };
    // On Linux the call also counts the process that ours was started from.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let own = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    own.unwrap_or_else(|| peak_of(libc::RUSAGE_SELF)).max(peak_of(libc::RUSAGE_CHILDREN))
        * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

impl Progress {
    pub fn new(is_verbose: bool) -> Progress {
        Progress { is_verbose, since: Instant::now() }
    }

    /// The time since the last call.
    pub fn lap(&mut self) -> Duration {
        std::mem::replace(&mut self.since, Instant::now()).elapsed()
    }

    pub fn report(&self, vm: &mut Vm, pass: &str, time: Duration, work: Arguments<'_>) {
        if self.is_verbose {
            let (milliseconds, megabytes) = (time.as_secs_f64() * 1e3, peak_memory() as f64 / 1e6);
            vm.host.write_error(format!("{pass:<9}{milliseconds:9.1} ms{megabytes:8.1} MB  {work}\n").as_bytes());
        }
    }

    pub fn finish_pass(&mut self, vm: &mut Vm, pass: &str, work: Arguments<'_>) {
        let time = self.lap();
        self.report(vm, pass, time, work);
    }
}
