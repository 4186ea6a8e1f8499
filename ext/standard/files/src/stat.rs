//! What is known about a file without opening it. As in PHP, the last answer is kept until a file is used.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use nix::unistd::{self, AccessFlags};
use phpr_engine::prelude::*;
use phpr_engine::runtime::url_scheme;

use crate::backend::user::{Instance, STREAM_URL_STAT_LINK, STREAM_URL_STAT_QUIET};
use crate::basedir;
use crate::bundle::{self, Node};
use crate::system::{as_path, refuse_nul};
use crate::wrapper::{self, Wrapper};

const NAMES: [&str; 13] =
    ["dev", "ino", "mode", "nlink", "uid", "gid", "rdev", "size", "atime", "mtime", "ctime", "blksize", "blocks"];

/// Indices into [`NAMES`].
#[derive(Clone, Copy)]
enum Field {
    Device = 0,
    Inode = 1,
    Mode = 2,
    Owner = 4,
    Group = 5,
    Size = 7,
    Accessed = 8,
    Modified = 9,
    Changed = 10,
}

#[derive(Clone)]
pub struct Stat(pub [i64; NAMES.len()]);

impl From<&Metadata> for Stat {
    fn from(file: &Metadata) -> Stat {
        let (mode, owner, group) = (file.mode().into(), file.uid().into(), file.gid().into());
        let (accessed, modified, changed) = (file.atime() as u64, file.mtime() as u64, file.ctime() as u64);
        let fields = [
            file.dev(),
            file.ino(),
            mode,
            file.nlink(),
            owner,
            group,
            file.rdev(),
            file.size(),
            accessed,
            modified,
            changed,
            file.blksize(),
            file.blocks(),
        ];
        Stat(fields.map(|field| field as i64))
    }
}

impl Stat {
    pub fn of_memory(size: usize, is_writable: bool) -> Stat {
        Stat([12, 0, if is_writable { 0o100666 } else { 0o100444 }, 1, 0, 0, -1, size as i64, 0, 0, 0, -1, -1])
    }

    pub fn from_array(vm: &mut Vm, array: &Array) -> Stat {
        Stat(NAMES.map(|name| array.get_named(name).map_or(0, |field| vm.to_int(field))))
    }

    pub fn to_array(&self) -> Array {
        let mut array = Array::from_iter(self.0);
        NAMES.iter().zip(self.0).for_each(|(name, field)| array.set_named(name, field));
        array
    }

    fn get(&self, field: Field) -> i64 {
        self.0[field as usize]
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self.get(Field::Mode) & 0o170000 {
            0o010000 => "fifo",
            0o020000 => "char",
            0o040000 => "dir",
            0o060000 => "block",
            0o100000 => "file",
            0o120000 => "link",
            0o140000 => "socket",
            _ => "unknown",
        }
    }

    pub fn is_directory(&self) -> bool {
        self.kind() == "dir"
    }

    pub fn is_same_file(&self, other: &Stat) -> bool {
        self.get(Field::Inode) != 0
            && [Field::Device, Field::Inode].iter().all(|&field| self.get(field) == other.get(field))
    }

    fn permits(&self, access: AccessFlags) -> bool {
        let is_owner = self.get(Field::Owner) == i64::from(unistd::getuid().as_raw());
        let is_in_group = self.get(Field::Group) == i64::from(unistd::getgid().as_raw());
        let shift = if is_owner { 6 } else { 3 * i64::from(is_in_group) };
        let wanted = i64::from(access.bits());
        self.get(Field::Mode) >> shift & wanted == wanted
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

/// The last path that was asked about and its answer, for each way of treating links.
#[derive(Default)]
struct Remembered([Option<(Str, Stat)>; 2]);

/// To be called when a file may have changed.
#[inline]
pub fn forget(vm: &mut Vm) {
    vm.state::<Remembered>().0 = [None, None];
}

fn remembered_or_fresh(vm: &mut Vm, path: &[u8], links: Links, quietly: bool) -> Option<Stat> {
    if let Some((_, stat)) = vm.state::<Remembered>().0[links as usize].as_ref().filter(|(last, _)| last[..] == *path) {
        return Some(stat.clone());
    }
    let stat = wrapper::locate(vm, path).and_then(|location| stat_through(vm, location, links, quietly))?;
    let (entry, remembered) = (Some((Str::new(path), stat.clone())), &mut vm.state::<Remembered>().0);
    if stat.kind() != "link" {
        remembered[Links::Follow as usize].clone_from(&entry);
    }
    remembered[links as usize] = entry;
    Some(stat)
}

fn stat_through(vm: &mut Vm, (wrapper, path): (Wrapper, &[u8]), links: Links, quietly: bool) -> Option<Stat> {
    match (wrapper, links) {
        (Wrapper::File, _)
            if url_scheme(path).is_some()
                && let Some(shorter) = basedir::past_missing_directory(path) =>
        {
            shorter.metadata().ok().as_ref().map(Stat::from)
        }
        (Wrapper::File, Links::Follow) => bundle::stat(path, || as_path(path).metadata().ok().as_ref().map(Stat::from)),
        (Wrapper::File, Links::Keep) => {
            bundle::stat(path, || as_path(path).symlink_metadata().ok().as_ref().map(Stat::from))
        }
        (Wrapper::Provided(protocol), _) => (protocol.tree?.stat)(vm, path),
        (Wrapper::User { class, .. }, _) => {
            let mut flags = if quietly { STREAM_URL_STAT_QUIET } else { 0 };
            flags |= if links == Links::Keep { STREAM_URL_STAT_LINK } else { 0 };
            let answer = Instance::new(vm, class, None)?.call(vm, "url_stat", &[path.into(), flags.into()])?;
            Some(Stat::from_array(vm, answer.as_array()?))
        }
        _ => None,
    }
}

pub fn stat_of(vm: &mut Vm, path: &[u8], links: Links, quietly: bool) -> Option<Stat> {
    if path.is_empty() || path.contains(&0) {
        if !quietly && !path.is_empty() {
            vm.function_warning("Filename contains null byte");
        }
        return None;
    }
    if !wrapper::passes_basedir(vm, path) {
        return None;
    }
    let stat = remembered_or_fresh(vm, path, links, quietly);
    if stat.is_none() && !quietly && vm.check().is_ok() {
        let call = if links == Links::Keep { "Lstat" } else { "stat" };
        vm.function_warning(format_args!("{call} failed for {}", Str::new(path)));
    }
    stat
}

fn permits(vm: &mut Vm, path: &[u8], access: AccessFlags) -> bool {
    match wrapper::locate(vm, path) {
        Some(location @ (Wrapper::File, local)) if url_scheme(local).is_some() => {
            basedir::allows(vm, local)
                && stat_through(vm, location, Links::Follow, true).is_some_and(|stat| stat.permits(access))
        }
        Some((Wrapper::File, local)) if local.contains(&0) || !basedir::allows(vm, local) => false,
        Some((Wrapper::File, local)) => match bundle::node(local) {
            Some(Node::File(_)) => AccessFlags::R_OK.contains(access),
            directory => unistd::access(local, access).is_ok() || directory.is_some() && access != AccessFlags::W_OK,
        },
        Some(_) => stat_of(vm, path, Links::Follow, true).is_some_and(|stat| stat.permits(access)),
        None => false,
    }
}

#[php_function]
fn stat(vm: &mut Vm, filename: &[u8]) -> OrFalse<Array> {
    stat_of(vm, filename, Links::Follow, false).map(|stat| stat.to_array())
}

#[php_function]
fn lstat(vm: &mut Vm, filename: &[u8]) -> OrFalse<Array> {
    stat_of(vm, filename, Links::Keep, false).map(|stat| stat.to_array())
}

#[php_function]
fn filetype(vm: &mut Vm, filename: &[u8]) -> OrFalse<Str> {
    stat_of(vm, filename, Links::Keep, false).map(|stat| stat.kind().into())
}

macro_rules! questions {
    (fields { $($getter:ident: $field:ident,)* } access { $($check:ident: $access:ident,)* }
     kinds { $($test:ident: $kind:literal, $links:ident,)* }) => {
        $(#[php_function]
        fn $getter(vm: &mut Vm, filename: &[u8]) -> OrFalse<i64> {
            stat_of(vm, filename, Links::Follow, false).map(|stat| stat.get(Field::$field))
        })*
        $(#[php_function]
        pub fn $check(vm: &mut Vm, filename: &[u8]) -> bool {
            permits(vm, filename, AccessFlags::$access)
        })*
        $(#[php_function]
        fn $test(vm: &mut Vm, filename: &[u8]) -> bool {
            stat_of(vm, filename, Links::$links, true).is_some_and(|stat| stat.kind() == $kind)
        })*
    };
}

questions! {
    fields {
        filesize: Size, fileperms: Mode, fileinode: Inode, fileowner: Owner, filegroup: Group,
        fileatime: Accessed, filemtime: Modified, filectime: Changed,
    }
    access { file_exists: F_OK, is_readable: R_OK, is_writable: W_OK, is_executable: X_OK, }
    kinds { is_file: "file", Follow, is_dir: "dir", Follow, is_link: "link", Keep, }
}

#[php_function]
fn clearstatcache(vm: &mut Vm, #[default(false)] clear_realpath_cache: bool, #[default("")] filename: &[u8]) -> Result {
    forget(vm);
    if clear_realpath_cache {
        vm.host.forget_real_paths();
    }
    refuse_nul(vm, 2, filename)
}

/// The key of System V's shared memory and queues, made as the C library makes it.
#[php_function]
fn ftok(vm: &mut Vm, filename: &[u8], project_id: &[u8]) -> Result<i64> {
    refuse_nul(vm, 1, filename)?;
    if filename.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let &[project] = project_id else {
        return Err(vm.argument_error(2, "must be a single character"));
    };
    let complain =
        |vm: &mut Vm, error| vm.function_warning(format_args!("ftok() failed - {}", crate::system::reason(&error)));
    let file =
        basedir::allows(vm, filename).then(|| as_path(filename).metadata().map_err(|error| complain(vm, error)).ok());
    let key_of =
        |file: Metadata| i32::from_be_bytes([project, file.dev() as u8, (file.ino() >> 8) as u8, file.ino() as u8]);
    Ok(file.flatten().map_or(-1, key_of).into())
}

/// Not from memory, and with no warning of its own.
pub fn fresh_stat(vm: &mut Vm, path: &[u8]) -> Option<Stat> {
    wrapper::locate(vm, path).and_then(|location| stat_through(vm, location, Links::Follow, true))
}
