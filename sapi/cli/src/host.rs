//! The operating system, as the engine sees it.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use phpr_engine::runtime::{Host, NameKind};
use phpr_ext_files::bundle;

use crate::{stdout, time_limit};

#[derive(Default)]
pub struct CommandLine {
    /// Resolving costs a system call for each component, and a program's files share a few directories.
    real_directories: HashMap<PathBuf, PathBuf>,
    /// A server goes without, since it must see at once that a requested script is gone.
    real_files: Option<HashMap<Vec<u8>, RealPath>>,
}

struct RealPath {
    path: Vec<u8>,
    found_at: libc::time_t,
}

const MOST_REAL_FILES: usize = 8192;
/// PHP's default `realpath_cache_ttl`.
const REAL_FILE_SECONDS: libc::time_t = 120;

const MOST_REAL_DIRECTORIES: usize = 4096;

impl CommandLine {
    pub fn remembering_files() -> Self {
        Self { real_files: Some(HashMap::new()), ..Self::default() }
    }

    /// As in PHP, an absolute path that was found is trusted for a while, and one that was not is tried again.
    fn recall_or_resolve(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        // SAFETY: with a null pointer, the call only gives its result.
        let now = unsafe { libc::time(std::ptr::null_mut()) };
        let known = self.real_files.as_ref().and_then(|files| files.get(path));
        if let Some(known) = known.filter(|known| (0..REAL_FILE_SECONDS).contains(&(now - known.found_at))) {
            return Some(known.path.clone());
        }
        let real = self.resolve(OsStr::from_bytes(path).as_ref()).ok()?.into_os_string().into_vec();
        if let Some(files) = self.real_files.as_mut().filter(|_| path.starts_with(b"/")) {
            if files.len() == MOST_REAL_FILES {
                files.clear();
            }
            files.insert(path.to_vec(), RealPath { path: real.clone(), found_at: now });
        }
        Some(real)
    }

    fn resolve(&mut self, path: &Path) -> io::Result<PathBuf> {
        // `Path` overlooks a final slash or dot, which only a directory may have.
        let name = path.file_name().filter(|name| path.as_os_str().as_bytes().ends_with(name.as_bytes()));
        let (Some(directory), Some(name)) = (path.parent().filter(|parent| parent.is_absolute()), name) else {
            return fs::canonicalize(path);
        };
        if path.symlink_metadata()?.is_symlink() {
            return fs::canonicalize(path);
        }
        if self.real_directories.len() == MOST_REAL_DIRECTORIES {
            self.real_directories.clear();
        }
        Ok(match self.real_directories.entry(directory.to_owned()) {
            Entry::Occupied(known) => known.get().join(name),
            Entry::Vacant(room) => room.insert(fs::canonicalize(directory)?).join(name),
        })
    }
}

/// The system's words alone, as PHP prints them.
fn reason(error: io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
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

    fn set_ignore_disconnection(&mut self, ignore: bool) {
        stdout::set_outlives_reader(ignore);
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
        file.and_then(|mut file| file.write_all(bytes)).map_err(reason)
    }

    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        bundle::real_path(path, || self.recall_or_resolve(path))
    }

    fn forget_real_paths(&mut self) {
        self.real_directories.clear();
        self.real_files.iter_mut().for_each(HashMap::clear);
    }

    fn remembered_real_paths(&mut self) -> Vec<(Vec<u8>, Vec<u8>)> {
        let bytes = |path: &PathBuf| path.as_os_str().as_bytes().to_vec();
        self.real_directories.iter().map(|(given, real)| (bytes(given), bytes(real))).collect()
    }

    fn note_undefined(&mut self, kind: NameKind, name: &[u8]) {
        crate::absent_extensions::note(kind, name);
    }

    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String> {
        bundle::contents(path)
            .map_or_else(|| fs::read(OsStr::from_bytes(path)).map_err(reason), |text| Ok(text.to_vec()))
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
