//! The processor's instruction and cycle counters, which many virtual machines do not offer.

#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub instructions: u64,
    pub cycles: u64,
}

pub use platform::Counters;

#[cfg(target_os = "linux")]
mod platform {
    use perf_event::events::Hardware;
    use perf_event::{Builder, Counter};

    use super::Counts;

    /// Counts the user-mode work of the next child process, its threads included.
    ///
    /// The counters are opened disabled on this thread. The child inherits them and enables its copies by `exec`, and
    /// the kernel adds its totals to ours when it exits, so none of the harness's own work is counted.
    pub struct Counters {
        instructions: Counter,
        cycles: Counter,
    }

    impl Counters {
        pub fn for_next_child() -> Option<Counters> {
            let open = |event: Hardware| {
                let mut builder = Builder::new().kind(event);
                builder.inherit(true).enable_on_exec(true);
                builder.build().ok()
            };
            Some(Counters { instructions: open(Hardware::INSTRUCTIONS)?, cycles: open(Hardware::CPU_CYCLES)? })
        }

        pub fn finish(mut self) -> Option<Counts> {
            let counts = Counts { instructions: self.instructions.read().ok()?, cycles: self.cycles.read().ok()? };
            // Some hypervisors let a counter be opened and then never advance it.
            (counts.instructions > 0 && counts.cycles > 0).then_some(counts)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub enum Counters {}

    impl Counters {
        pub fn for_next_child() -> Option<Counters> {
            None
        }

        pub fn finish(self) -> Option<super::Counts> {
            match self {}
        }
    }
}
