//! The operating system, as the engine sees it.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::time::{Duration, SystemTime};

use phpr_engine::runtime::{Host, NameKind, RealPath, RealPathLimits};
use phpr_ext_files::bundle;
use phpr_ext_files::system::reason;

use crate::real_paths::RealPaths;
use crate::{stdout, time_limit};

#[derive(Default)]
pub struct CommandLine {
    real_paths: RealPaths,
}

impl CommandLine {
    pub fn remembering_files() -> Self {
        let mut host = Self::default();
        host.real_paths.keeps_files = true;
        host
    }
}

/// As [`fs::read`], but a regular file that gives just its stated size when asked for more is not asked again.
fn read_whole(path: &[u8]) -> std::io::Result<Vec<u8>> {
    use std::io::Read;
    const LARGEST_AT_ONCE: u64 = 1 << 20;
    let mut file = fs::File::open(OsStr::from_bytes(path))?;
    let size = file.metadata().ok().filter(fs::Metadata::is_file).map(|status| status.len());
    let mut text = Vec::new();
    if let Some(size @ 1..=LARGEST_AT_ONCE) = size {
        text.resize(size as usize + 1, 0);
        let count = file.read(&mut text)?;
        text.truncate(count);
        if count as u64 == size {
            return Ok(text);
        }
    }
    file.read_to_end(&mut text).map(|_| text)
}

impl Host for CommandLine {
    fn name(&self) -> &'static str {
        "cli"
    }

    fn write(&mut self, bytes: &[u8]) {
        stdout::write(bytes);
    }

    fn flush(&mut self) {
        stdout::flush();
    }

    fn set_implicit_flush(&mut self, enabled: bool) {
        stdout::set_unbuffered(enabled);
    }

    fn is_disconnected(&self) -> bool {
        stdout::is_disconnected()
    }

    fn write_error(&mut self, bytes: &[u8]) {
        stdout::write_error(bytes);
    }

    fn append_file(&mut self, path: &[u8], bytes: &[u8]) -> Result<(), String> {
        // The file may be standard output under another name.
        stdout::flush();
        let file = fs::File::options().append(true).create(true).open(OsStr::from_bytes(path));
        file.and_then(|mut file| file.write_all(bytes)).map_err(|error| reason(&error))
    }

    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        bundle::real_path(path, || self.real_paths.resolve(path))
    }

    fn forget_real_paths(&mut self) {
        self.real_paths.forget();
    }

    fn limit_real_paths(&mut self, limits: RealPathLimits) {
        self.real_paths.limit(limits);
    }

    fn remembered_real_paths(&mut self) -> Vec<(Vec<u8>, RealPath)> {
        self.real_paths.entries()
    }

    fn note_undefined(&mut self, kind: NameKind, name: &[u8]) {
        crate::absent_extensions::note(kind, name);
    }

    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String> {
        bundle::contents(path)
            .map_or_else(|| read_whole(path).map_err(|error| reason(&error)), |text| Ok(text.to_vec()))
    }

    fn environment(&mut self) -> Vec<(Vec<u8>, Vec<u8>)> {
        std::env::vars_os().map(|(name, value)| (name.into_vec(), value.into_vec())).collect()
    }

    fn now(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn monotonic_time(&mut self) -> Duration {
        // `Instant` hides its origin, and scripts compare these readings across processes.
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call only fills in `time`.
        unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    fn fill_random(&mut self, bytes: &mut [u8]) -> bool {
        getrandom::fill(bytes).is_ok()
    }

    fn set_time_limit(&mut self, limit: Option<Duration>) {
        time_limit::set(limit);
    }
}
