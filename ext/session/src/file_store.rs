//! Sessions in files named `sess_ID`. A file stays locked from when it is read until the session is closed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::SystemTime;

use nix::fcntl::OFlag;
use nix::unistd::{geteuid, getuid};
use phpr_engine::prelude::*;
use phpr_ext_files::basedir;
use phpr_ext_files::system::{as_path, reason};

use crate::id;

const PREFIX: &[u8] = b"sess_";
const LONGEST_PATH: usize = 4096;

/// What `session.save_path` says: `[depth;[mode;]]directory`.
#[derive(Clone)]
struct Layout {
    directory: Str,
    /// How many of an id's first letters name the folders that lead to its file.
    depth: usize,
    mode: u32,
}

#[derive(Default)]
struct FileStore {
    /// `None` while the store is closed.
    layout: Option<Layout>,
    locked: Option<(Str, File)>,
}

fn store(vm: &mut Vm) -> &mut FileStore {
    vm.state()
}

fn described(error: &io::Error) -> String {
    format!("{} ({})", reason(error), error.raw_os_error().unwrap_or(0))
}

impl Layout {
    /// The error is the place of the part that is wrong.
    fn parse(save_path: &[u8]) -> std::result::Result<Layout, &'static str> {
        let mut parts: Vec<_> = save_path.splitn(3, |&byte| byte == b';').collect();
        let directory = parts.pop().unwrap_or_default().into();
        let depth = parts.first().map_or(Ok(0), |depth| usize::try_from(ops::str_to_int(depth))).or(Err("first"))?;
        let mode = parts.get(1).map_or(Some(0o600), |digits| {
            let mut octal = digits.iter().map_while(|&digit| char::from(digit).to_digit(8));
            let mode = octal.try_fold(0, |mode, digit| Some(mode * 8 + digit).filter(|&mode| mode <= 0o7777));
            mode.filter(|_| !digits.starts_with(b"-"))
        });
        Ok(Layout { directory, depth, mode: mode.ok_or("second")? })
    }

    /// Only a valid id has a path, so none can lead out of the directory.
    fn path_of(&self, id: &[u8]) -> Option<PathBuf> {
        let folders = id.get(..self.depth).filter(|_| id.len() > self.depth && id::is_valid(id))?;
        let mut path = self.directory.to_vec();
        folders.iter().for_each(|&letter| path.extend([b'/', letter]));
        path.extend([b"/", PREFIX, id].concat());
        (path.len() < LONGEST_PATH).then(|| as_path(&path).into())
    }

    /// The error is the warning to give.
    fn open(&self, id: &[u8]) -> std::result::Result<File, String> {
        if !id::is_valid(id) {
            return Err(format!("Session ID is too long or contains illegal characters. {}", id::VALID_CHARACTERS));
        }
        let path = self.path_of(id).ok_or_else(|| {
            format!(
                "Failed to create session data file path. Too short session ID, invalid save_path or path length \
                 exceeds {LONGEST_PATH} characters"
            )
        })?;
        let mut options = File::options();
        options.read(true).write(true).create(true).mode(self.mode).custom_flags(OFlag::O_NOFOLLOW.bits());
        let opened = options.open(&path);
        let file = opened.map_err(|error| format!("open({}, O_RDWR) failed: {}", path.display(), described(&error)))?;
        // Another user's application may share the directory.
        let trusted = [0, getuid().as_raw(), geteuid().as_raw()];
        if !getuid().is_root() && !file.metadata().is_ok_and(|metadata| trusted.contains(&metadata.uid())) {
            return Err("Session data file is not created by your uid".into());
        }
        Ok(file)
    }
}

/// `open_basedir` binds a script's choice of directory, and not that of the configuration.
pub fn accepts_save_path(vm: &mut Vm, save_path: &[u8]) -> bool {
    let directory = save_path.splitn(3, |&byte| byte == b';').last().unwrap_or_default();
    vm.runtime.settings.is_starting || directory.is_empty() || basedir::allows(vm, directory)
}

pub fn open(vm: &mut Vm, save_path: &Str) -> bool {
    let is_chosen = !save_path.is_empty();
    let save_path = if is_chosen { save_path.clone() } else { phpr_ext_files::path::temporary_directory(vm) };
    if !is_chosen && !basedir::allows(vm, &save_path) {
        return false;
    }
    match Layout::parse(&save_path) {
        Ok(layout) => *store(vm) = FileStore { layout: Some(layout), locked: None },
        Err(place) => {
            vm.warning(format_args!("The {place} parameter in session.save_path is invalid"));
            return false;
        }
    }
    true
}

pub fn close(vm: &mut Vm) {
    *store(vm) = FileStore::default();
}

fn path_of(vm: &mut Vm, id: &[u8]) -> Option<PathBuf> {
    store(vm).layout.as_ref()?.path_of(id)
}

/// Acts on a session's file, after waiting for its lock. `verb` starts the warning if that fails.
fn with_file<T>(vm: &mut Vm, id: &Str, verb: &str, action: impl FnOnce(&mut File) -> io::Result<T>) -> Option<T> {
    store(vm).locked.take_if(|(locked_id, _)| locked_id != id);
    if store(vm).locked.is_none() {
        let opened = store(vm).layout.as_ref()?.open(id);
        let file = opened.map_err(|warning| vm.function_warning(warning)).ok()?;
        // As in PHP, a file system that has no locks still holds sessions.
        while file.lock().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {}
        store(vm).locked = Some((id.clone(), file));
    }
    let outcome = action(&mut store(vm).locked.as_mut()?.1);
    outcome.map_err(|error| vm.function_warning(format_args!("{verb} failed: {}", described(&error)))).ok()
}

pub fn read(vm: &mut Vm, id: &Str) -> Option<Str> {
    with_file(vm, id, "Read", |file| {
        let mut data = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut data)).map(|_| data.into())
    })
}

pub fn write(vm: &mut Vm, id: &Str, data: &[u8]) -> bool {
    with_file(vm, id, "Write", |file| file.write_all_at(data, 0).and_then(|()| file.set_len(data.len() as u64)))
        .is_some()
}

/// Marks a session as used, without writing it if it is there.
pub fn touch(vm: &mut Vm, id: &Str, data: &[u8]) -> bool {
    let locked = store(vm).locked.as_ref().filter(|(locked_id, _)| locked_id == id);
    locked.is_some_and(|(_, file)| file.set_modified(SystemTime::now()).is_ok()) || write(vm, id, data)
}

pub fn destroy(vm: &mut Vm, id: &Str) -> bool {
    let Some(path) = path_of(vm, id) else { return false };
    store(vm).locked.take().is_none_or(|_held| fs::remove_file(&path).is_ok() || !path.exists())
}

pub fn has(vm: &mut Vm, id: &Str) -> bool {
    path_of(vm, id).is_some_and(|path| path.exists())
}

/// Removes the sessions that have not been used for `lifetime` seconds, and counts them. A tree of folders is left
/// to the administrator.
pub fn collect(vm: &mut Vm, lifetime: i64) -> Option<i64> {
    let Layout { directory, .. } = store(vm).layout.clone().filter(|layout| layout.depth == 0)?;
    let complain = |error| {
        vm.function_notice(format_args!("ps_files_cleanup_dir: opendir({directory}) failed: {}", described(&error)));
    };
    let entries = fs::read_dir(as_path(&directory)).map_err(complain).ok()?.flatten();
    let now = vm.host.now().as_secs() as i64;
    let expired = entries.filter(|entry| {
        entry.file_name().as_bytes().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|metadata| now - metadata.mtime() > lifetime)
    });
    Some(expired.filter(|entry| fs::remove_file(entry.path()).is_ok()).count() as i64)
}
