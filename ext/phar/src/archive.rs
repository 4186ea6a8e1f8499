//! An archive in memory, whatever its format.

use std::ops::{Deref, Range};
use std::rc::Rc;

use phpr_engine::NameTable;
use phpr_engine::prelude::*;
use phpr_ext_zlib::codec::{Flush, Format as Wrapping, Inflater, Status};

use crate::signature::{Signature, Signer};

/// The error is PHP's message.
pub type Outcome<T = ()> = std::result::Result<T, String>;

/// The directory that tar and zip archives keep a phar's own data in.
pub const MAGIC_DIRECTORY: &[u8] = b".phar";

/// Part of a buffer that entries share. It is outside the request's heap, as the file that it stands for would be.
#[derive(Clone, Default)]
pub struct Bytes {
    buffer: Rc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    pub fn part(&self, start: usize, length: usize) -> Option<Bytes> {
        self.get(start..start.checked_add(length)?)?;
        let start = self.range.start + start;
        Some(Bytes { buffer: self.buffer.clone(), range: start..start + length })
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(buffer: Vec<u8>) -> Bytes {
        Bytes { range: 0..buffer.len(), buffer: Rc::new(buffer) }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

/// The values are those of `Phar`'s constants.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Phar = 1,
    Tar = 2,
    Zip = 3,
}

/// The values are those of `Phar`'s constants, and of the flags in a manifest.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Compression {
    #[default]
    None = 0,
    Gzip = 0x1000,
    Bzip2 = 0x2000,
}

impl Compression {
    pub fn from_constant(constant: i64) -> Option<Compression> {
        [Self::None, Self::Gzip, Self::Bzip2].into_iter().find(|&known| known as i64 == constant)
    }
}

/// `None` if it is damaged, or longer than `limit`.
pub fn inflate(mut data: &[u8], wrapping: Wrapping, limit: usize) -> Option<Vec<u8>> {
    let mut output = Vec::new();
    let grant = |length: usize, wanted: usize| wanted.min(limit.saturating_add(1) - length);
    (Inflater::new(wrapping.window())?.add(&mut data, Flush::No, &mut output, grant) == Status::END).then_some(output)
}

pub fn deflate(data: &[u8], wrapping: Wrapping) -> Outcome<Vec<u8>> {
    phpr_ext_zlib::compress(data, wrapping, -1).ok_or_else(|| "phar error: unable to compress".into())
}

#[derive(Clone, Default)]
pub struct Entry {
    pub stored: Bytes,
    pub compression: Compression,
    pub size: usize,
    /// A tar archive has none.
    pub checksum: Option<u32>,
    pub time: i64,
    pub permissions: u32,
    /// Serialized; empty for none.
    pub metadata: Str,
    pub is_directory: bool,
    pub link: Option<Link>,
}

#[derive(Clone)]
pub struct Link {
    pub target: Str,
    pub is_symbolic: bool,
}

impl Entry {
    pub fn file(vm: &mut Vm, contents: Vec<u8>) -> Entry {
        let (size, checksum, time) = (contents.len(), Some(crc32fast::hash(&contents)), vm.host.now().as_secs() as i64);
        Entry { stored: contents.into(), size, checksum, time, permissions: 0o666, ..Entry::default() }
    }

    pub fn directory(vm: &mut Vm) -> Entry {
        Entry { is_directory: true, permissions: 0o777, ..Entry::file(vm, Vec::new()) }
    }

    /// `archive` and `name` are for messages.
    pub fn contents(&self, archive: &Str, name: &Str) -> Outcome<Bytes> {
        let corruption = |what| {
            format!("phar error: internal corruption of phar \"{archive}\" ({what} mismatch on file \"{name}\")")
        };
        let contents = match self.compression {
            Compression::None => Some(self.stored.clone()),
            Compression::Gzip => inflate(&self.stored, Wrapping::Raw, self.size).map(Bytes::from),
            Compression::Bzip2 => {
                return Err(format!(
                    "phar error: unable to read phar \"{archive}\" (cannot create bzip2.decompress filter)"
                ));
            }
        };
        let contents =
            contents.filter(|contents| contents.len() == self.size).ok_or_else(|| corruption("actual filesize"))?;
        match self.checksum {
            Some(expected) if expected != crc32fast::hash(&contents) => Err(corruption("crc32")),
            _ => Ok(contents),
        }
    }

    pub fn recompress(&mut self, compression: Compression, archive: &Str, name: &Str) -> Outcome {
        if compression != self.compression && !self.is_directory {
            let contents = self.contents(archive, name)?;
            self.checksum = Some(crc32fast::hash(&contents));
            self.stored =
                if compression == Compression::Gzip { deflate(&contents, Wrapping::Raw)?.into() } else { contents };
            self.compression = compression;
        }
        Ok(())
    }
}

#[derive(Clone)]
pub struct Archive {
    /// Real and absolute.
    pub path: Str,
    /// The one that the file records.
    pub alias: Option<Str>,
    pub format: Format,
    /// Of the whole file.
    pub compression: Compression,
    /// It has no stub, and `phar.readonly` does not apply to it.
    pub is_data: bool,
    pub stub: Bytes,
    pub metadata: Str,
    /// By a path that [`normalized`] leaves as it is.
    pub entries: NameTable<Entry>,
    pub signature: Option<Signature>,
    pub signer: Option<Signer>,
    /// Changes wait for `stopBuffering`.
    pub is_buffering: bool,
    pub is_modified: bool,
    /// Paths inside it, and what they stand for outside.
    pub mounts: Vec<(Str, Str)>,
}

/// With no dots and no slash at either end. It cannot lead out of the archive.
pub fn normalized(path: &[u8]) -> Str {
    let mut parts = Vec::new();
    for part in path.split(|&byte| byte == b'/') {
        match part {
            b"" | b"." => {}
            b".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join(&b'/').into()
}

/// What follows `directory/`, if `path` is below it.
pub fn below<'a>(directory: &[u8], path: &'a [u8]) -> Option<&'a [u8]> {
    if directory.is_empty() { Some(path) } else { path.strip_prefix(directory)?.strip_prefix(b"/") }
}

pub fn is_magic(name: &[u8]) -> bool {
    name == MAGIC_DIRECTORY || below(MAGIC_DIRECTORY, name).is_some()
}

impl Archive {
    pub fn new(path: Str, format: Format) -> Archive {
        Archive {
            path,
            alias: None,
            format,
            compression: Compression::None,
            is_data: false,
            stub: Bytes::default(),
            metadata: Str::empty(),
            entries: NameTable::default(),
            signature: None,
            signer: None,
            is_buffering: false,
            is_modified: false,
            mounts: Vec::new(),
        }
    }

    pub fn url_of(&self, name: &[u8]) -> Str {
        Str::concat(&[b"phar://", &self.path, if name.is_empty() { b"" } else { b"/" }, name])
    }

    /// A directory need not have an entry of its own.
    pub fn has_directory(&self, name: &Str) -> bool {
        match self.entries.get(name) {
            Some(entry) => entry.is_directory,
            None => name.is_empty() || self.entries.keys().any(|other| below(name, other).is_some()),
        }
    }

    pub fn has(&self, name: &Str) -> bool {
        self.entries.contains_key(name) || self.has_directory(name)
    }

    pub fn children_of(&self, directory: &[u8]) -> Vec<Str> {
        let paths = self.entries.keys().chain(self.mounts.iter().map(|(inside, _)| inside));
        let inside = paths.filter(|path| !is_magic(path)).filter_map(|path| below(directory, path));
        let mut names: Vec<&[u8]> = inside.filter_map(|rest| rest.split(|&byte| byte == b'/').next()).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(Str::new).collect()
    }

    /// The outside path that a name stands for.
    pub fn mounted(&self, name: &[u8]) -> Option<Str> {
        self.mounts.iter().find_map(|(inside, outside)| match below(inside, name) {
            Some(rest) => Some(Str::concat(&[outside, b"/", rest])),
            None => (inside[..] == *name).then(|| outside.clone()),
        })
    }

    /// Links are followed. One that leads nowhere is empty.
    pub fn contents_of(&self, name: &Str) -> Outcome<Bytes> {
        const MOST_LINKS: usize = 40;
        let mut name = name.clone();
        for _ in 0..MOST_LINKS {
            let Some(entry) = self.entries.get(&name) else { break };
            let Some(Link { target, is_symbolic }) = &entry.link else { return entry.contents(&self.path, &name) };
            name = if *is_symbolic { normalized(&[&name[..], b"/../", target].concat()) } else { normalized(target) };
        }
        Ok(Bytes::default())
    }

    /// Gives a file new contents, and keeps what else it had.
    pub fn put(&mut self, vm: &mut Vm, name: Str, contents: Vec<u8>) {
        let mut entry = Entry::file(vm, contents);
        if let Some(old) = self.entries.get(&name) {
            (entry.permissions, entry.metadata) = (old.permissions, old.metadata.clone());
        } else {
            entry.permissions &= !umask(vm);
        }
        self.entries.insert(name, entry);
    }

    pub fn is_read_only(&self, vm: &mut Vm) -> bool {
        !self.is_data && vm.ini_bool("phar.readonly")
    }

    /// Writes a change to the file, unless it is to wait.
    pub fn commit(&mut self, vm: &mut Vm) -> Outcome {
        self.is_modified = true;
        if self.is_buffering { Ok(()) } else { crate::format::save(vm, self) }
    }
}

fn umask(vm: &mut Vm) -> u32 {
    vm.call_on_behalf("umask", &[]).ok().and_then(|mask| mask.as_int()).unwrap_or(0) as u32
}
