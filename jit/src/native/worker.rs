//! Compiling, on a thread of its own or in the foreground.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use phpr_opt::trace::Trace;
use phpr_value::heap::Interrupt;

use super::lower::{Backend, Links, MachineCode};
use crate::build::Origins;

/// It reads none of the VM's memory: the addresses in it are only numbers.
pub struct Job {
    pub number: usize,
    pub trace: Trace,
    pub origins: Origins,
    pub links: Links,
}

pub struct Finished {
    pub number: usize,
    pub code: Result<MachineCode, String>,
    pub time: Duration,
}

impl Job {
    pub fn run(self, backend: &mut Backend) -> Finished {
        let start = Instant::now();
        Finished {
            number: self.number,
            code: backend.compile(&self.trace, &self.origins, self.links),
            time: start.elapsed(),
        }
    }
}

pub struct Worker {
    pub jobs: Sender<Job>,
    pub finished: Receiver<Finished>,
}

impl Worker {
    /// The thread raises the JIT's bit in `interrupt` after each job, and ends with the worker.
    pub fn spawn(mut backend: Backend, interrupt: &'static AtomicU32) -> Option<Worker> {
        let ((jobs, inbox), (outbox, finished)) = (channel::<Job>(), channel());
        let work = move || {
            for job in inbox {
                if outbox.send(job.run(&mut backend)).is_ok() {
                    interrupt.fetch_or(Interrupt::Jit as u32, Ordering::Release);
                }
            }
        };
        std::thread::Builder::new().name("phpr-jit".into()).spawn(work).ok().map(|_| Worker { jobs, finished })
    }
}
