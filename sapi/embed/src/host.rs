//! The builder's choices, as the engine asks for them.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use phpr_engine::runtime::Host;

use crate::{Alarm, System};

pub type Sink = Box<dyn FnMut(&[u8])>;

pub struct Embedder {
    pub name: &'static str,
    pub output: Sink,
    pub log: Sink,
    pub environment: Vec<(Vec<u8>, Vec<u8>)>,
    pub system: Box<dyn System>,
}

struct Nothing;

impl System for Nothing {}

impl Default for Embedder {
    fn default() -> Self {
        let bare = Embedder {
            name: "embed",
            output: Box::new(|_| ()),
            log: Box::new(|_| ()),
            environment: Vec::new(),
            system: Box::new(Nothing),
        };
        #[cfg(feature = "std")]
        let bare = {
            use std::io::Write;
            Embedder {
                output: Box::new(|bytes| _ = std::io::stdout().write_all(bytes)),
                log: Box::new(|bytes| _ = std::io::stderr().write_all(bytes)),
                system: Box::new(crate::operating_system::OperatingSystem::new()),
                ..bare
            }
        };
        bare
    }
}

// A sink gets every write at once and cannot refuse it, so there is nothing to flush and no reader to lose.
impl Host for Embedder {
    fn name(&self) -> &'static str {
        self.name
    }

    fn write(&mut self, bytes: &[u8]) {
        (self.output)(bytes);
    }

    fn flush(&mut self) {}

    fn set_implicit_flush(&mut self, _enabled: bool) {}

    fn is_disconnected(&self) -> bool {
        false
    }

    fn write_error(&mut self, bytes: &[u8]) {
        (self.log)(bytes);
    }

    #[cfg(feature = "std")]
    fn append_file(&mut self, path: &[u8], bytes: &[u8]) -> Result<(), String> {
        use std::io::Write;
        let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path);
        let file = std::fs::File::options().append(true).create(true).open(path);
        file.and_then(|mut file| file.write_all(bytes)).map_err(crate::operating_system::reason)
    }

    #[cfg(not(feature = "std"))]
    fn append_file(&mut self, _path: &[u8], _bytes: &[u8]) -> Result<(), String> {
        Err("Read-only file system".into())
    }

    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        self.system.real_path(path)
    }

    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String> {
        self.system.read_file(path)
    }

    fn environment(&mut self) -> Vec<(Vec<u8>, Vec<u8>)> {
        self.environment.clone()
    }

    fn now(&mut self) -> Duration {
        self.system.now()
    }

    fn monotonic_time(&mut self) -> Duration {
        self.system.uptime()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) -> bool {
        self.system.fill_random(bytes)
    }

    fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.system.set_alarm(limit.map(|time| (time, Alarm::of_this_thread())));
    }
}
