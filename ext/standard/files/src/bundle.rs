//! The files of a built program. They lie over the file system, at the paths that they had when it was built.

use std::os::unix::ffi::OsStringExt;
use std::sync::OnceLock;

use phpr_engine::bytecode::image::{Image, Kind};
use phpr_engine::prelude::*;

use crate::stat::Stat;
use crate::system::as_path;

/// With a symbolic link's path, names the note that holds the real path that it leads to.
pub const LINK_NOTE: &[u8] = b"link:";

struct Bundle {
    image: Image<'static>,
    modified: i64,
    has_links: bool,
}

static BUNDLE: OnceLock<Bundle> = OnceLock::new();

/// `modified` is the time that every file is to have.
pub fn mount(image: Image<'static>, modified: i64) {
    BUNDLE.get_or_init(|| Bundle { image, modified, has_links: image.names(Kind::Note, LINK_NOTE).next().is_some() });
}

#[derive(Clone, Copy)]
pub enum Node {
    File(&'static [u8]),
    Directory,
}

impl Bundle {
    /// The absolute path with no dots or links. The root is empty.
    fn resolve(&self, path: &[u8]) -> Option<Vec<u8>> {
        let mut real = match path.first()? {
            b'/' => Vec::with_capacity(path.len()),
            _ => std::env::current_dir().ok()?.into_os_string().into_vec(),
        };
        real.pop_if(|last| *last == b'/');
        for component in path.split(|&byte| byte == b'/') {
            match component {
                b"" | b"." => {}
                b".." => real.truncate(memchr::memrchr(b'/', &real).unwrap_or(0)),
                name => {
                    real.push(b'/');
                    real.extend_from_slice(name);
                    if self.has_links
                        && let Some(target) = self.image.get(Kind::Note, &[LINK_NOTE, &real].concat())
                    {
                        real = target.to_vec();
                    }
                }
            }
        }
        Some(real)
    }

    /// Whether `visit` accepts any file or link under a directory, given its path from there on.
    fn descendants(&self, directory: &[u8], visit: impl FnMut(&[u8]) -> bool) -> bool {
        let (files, links) = ([directory, b"/"].concat(), [LINK_NOTE, directory, b"/"].concat());
        let files = self.image.names(Kind::File, &files).map(|path| &path[files.len()..]);
        files.chain(self.image.names(Kind::Note, &links).map(|path| &path[links.len()..])).any(visit)
    }

    fn find(&self, path: &[u8]) -> Option<(Vec<u8>, Node)> {
        let real = self.resolve(path)?;
        let node = match self.image.get(Kind::File, &real) {
            Some(contents) => (!path.ends_with(b"/") && !path.ends_with(b"/.")).then_some(Node::File(contents))?,
            None => self.descendants(&real, |_| true).then_some(Node::Directory)?,
        };
        Some((if real.is_empty() { b"/".to_vec() } else { real }, node))
    }
}

pub fn node(path: &[u8]) -> Option<Node> {
    BUNDLE.get()?.find(path).map(|(_, node)| node)
}

/// A bundled file hides what is on the disk, but a bundled directory does not.
pub fn real_path(path: &[u8], on_disk: impl FnOnce() -> Option<Vec<u8>>) -> Option<Vec<u8>> {
    match BUNDLE.get().and_then(|bundle| bundle.find(path)) {
        Some((real, Node::File(_))) => Some(real),
        directory => on_disk().or(directory.map(|(real, _)| real)),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Regular,
    Directory,
    Other,
}

impl FileKind {
    /// What a path leads to, in the bundle or on the disk.
    pub fn of(path: &[u8]) -> Option<FileKind> {
        let on_disk = || as_path(path).metadata().ok().as_ref().map(Stat::from);
        Some(match stat(path, on_disk)?.kind() {
            "file" => FileKind::Regular,
            "dir" => FileKind::Directory,
            _ => FileKind::Other,
        })
    }
}

pub fn contents(path: &[u8]) -> Option<&'static [u8]> {
    if let Node::File(contents) = node(path)? { Some(contents) } else { None }
}

/// The names in a bundled directory, in order.
pub(crate) fn names_in(path: &[u8]) -> Option<Vec<Str>> {
    let (bundle, mut names) = (BUNDLE.get()?, std::collections::BTreeSet::new());
    bundle.descendants(&bundle.resolve(path)?, |rest| {
        names.extend(rest.split(|&byte| byte == b'/').next().map(<[u8]>::to_vec));
        false
    });
    (!names.is_empty()).then(|| names.into_iter().map(Str::from).collect())
}

/// With the same precedence as [`real_path`].
pub(crate) fn stat(path: &[u8], on_disk: impl FnOnce() -> Option<Stat>) -> Option<Stat> {
    match node(path) {
        Some(Node::File(contents)) => Some(stat_of(0o100444, contents.len() as i64)),
        directory => on_disk().or_else(|| directory.map(|_| stat_of(0o040555, 0))),
    }
}

fn stat_of(mode: i64, size: i64) -> Stat {
    let time = BUNDLE.get().map_or(0, |bundle| bundle.modified);
    Stat([0, 0, mode, 1, 0, 0, 0, size, time, time, time, 4096, (size + 511) / 512])
}
