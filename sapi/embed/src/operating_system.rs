//! The default [`System`] where there is `std`.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::string::{String, ToString};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};
use std::vec::Vec;

use crate::{Alarm, System};

pub struct OperatingSystem {
    start: Instant,
    /// Dropping the sender cancels the alarm.
    timer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl OperatingSystem {
    pub fn new() -> Self {
        OperatingSystem { start: Instant::now(), timer: None }
    }
}

/// The system's words alone, as PHP prints them.
pub fn reason(error: std::io::Error) -> String {
    error.to_string().split(" (os error").take(1).collect()
}

impl System for OperatingSystem {
    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        Some(std::fs::canonicalize(OsStr::from_bytes(path)).ok()?.into_os_string().into_vec())
    }

    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String> {
        std::fs::read(OsStr::from_bytes(path)).map_err(reason)
    }

    fn now(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn uptime(&mut self) -> Duration {
        self.start.elapsed()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) -> bool {
        getrandom::fill(bytes).is_ok()
    }

    fn set_alarm(&mut self, alarm: Option<(Duration, Alarm)>) -> bool {
        if let Some((cancel, timer)) = self.timer.take() {
            drop(cancel);
            _ = timer.join();
        }
        let Some((time, alarm)) = alarm else { return true };
        let (cancel, cancelled) = mpsc::channel();
        let timer = thread::Builder::new().spawn(move || {
            if cancelled.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
                // SAFETY: cancelling waits for this thread.
                unsafe { alarm.ring() }
            }
        });
        self.timer = timer.ok().map(|timer| (cancel, timer));
        self.timer.is_some()
    }
}
