//! Resolving paths, and remembering the answers as `realpath_cache_size` and `realpath_cache_ttl` allow.

use std::fs;
use std::os::unix::ffi::OsStringExt;

use hashbrown::HashMap;
use phpr_engine::runtime::{RealPath, RealPathLimits};
use phpr_ext_files::system::as_path;

/// As in PHP, an absolute path that was found is trusted for a while, and one that was not is tried again.
#[derive(Default)]
pub struct RealPaths {
    /// Directories are always kept: resolving costs a system call for each component, and a program's files share a
    /// few. A server keeps no files, since it must see at once that a requested script is gone.
    pub keeps_files: bool,
    limits: RealPathLimits,
    known: HashMap<Vec<u8>, RealPath>,
    size: usize,
    swept_at: i64,
}

fn canonical(path: &[u8]) -> Option<Vec<u8>> {
    Some(fs::canonicalize(as_path(path)).ok()?.into_os_string().into_vec())
}

fn has_expired(entry: &RealPath, now: i64) -> bool {
    entry.expires.is_some_and(|expires| expires < now)
}

impl RealPaths {
    pub fn limit(&mut self, limits: RealPathLimits) {
        self.limits = limits;
        self.forget();
    }

    pub fn forget(&mut self) {
        self.known.clear();
        self.size = 0;
    }

    pub fn entries(&self) -> Vec<(Vec<u8>, RealPath)> {
        self.known.iter().map(|(given, entry)| (given.clone(), entry.clone())).collect()
    }

    pub fn resolve(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        if !path.starts_with(b"/") {
            return canonical(path);
        }
        // SAFETY: with a null pointer, the call only gives its result.
        let now: i64 = unsafe { libc::time(std::ptr::null_mut()) } as _;
        if let Some(known) = self.recall(path, now).filter(|_| self.keeps_files) {
            return Some(known.path.clone());
        }
        let (directory, name) = path.split_at(path.iter().rposition(|&byte| byte == b'/')?);
        let kind = as_path(path).symlink_metadata().ok()?.file_type();
        let (real, is_directory) = match name {
            _ if kind.is_symlink() => (canonical(path)?, as_path(path).is_dir()),
            b"/" | b"/." | b"/.." => (canonical(path)?, true),
            _ => ([self.resolve_directory(directory, now)?.as_slice(), name].concat(), kind.is_dir()),
        };
        if self.keeps_files {
            self.remember(path, &real, is_directory, now);
        }
        Some(real)
    }

    /// The root is empty, both as the argument and as the answer.
    fn resolve_directory(&mut self, directory: &[u8], now: i64) -> Option<Vec<u8>> {
        let real = match self.recall(directory, now) {
            Some(known) => known.path.clone(),
            None if directory.is_empty() => Vec::new(),
            None => canonical(directory).inspect(|real| self.remember(directory, real, true, now))?,
        };
        Some(if real == b"/" { Vec::new() } else { real })
    }

    fn recall(&self, path: &[u8], now: i64) -> Option<&RealPath> {
        self.known.get(path).filter(|entry| !has_expired(entry, now))
    }

    fn remember(&mut self, given: &[u8], real: &[u8], is_directory: bool, now: i64) {
        let expires = self.limits.seconds.map(|seconds| now.saturating_add(seconds));
        let entry = RealPath { path: real.into(), is_directory, expires };
        self.size -= self.known.remove(given).map_or(0, |old| old.size(given));
        let size = entry.size(given);
        if self.size + size > self.limits.size && std::mem::replace(&mut self.swept_at, now) != now {
            let expired = self.known.extract_if(|_, entry| has_expired(entry, now));
            self.size -= expired.map(|(given, entry)| entry.size(&given)).sum::<usize>();
        }
        if self.size + size <= self.limits.size {
            self.size += size;
            self.known.insert(given.into(), entry);
        }
    }
}
