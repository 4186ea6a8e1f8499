//! The project's files: those in flash, and behind them those on the card. Both appear in the project's folder, which
//! is the working directory.

#[cfg(feature = "card")]
pub mod card;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use phpr_embed::unstable::Kind;

use crate::start::program;

const MISSING: &str = "No such file or directory";

#[derive(Clone, Copy)]
pub enum Entry {
    Directory,
    Embedded(&'static [u8]),
    #[cfg(feature = "card")]
    OnCard {
        size: u32,
    },
}

impl Entry {
    /// `None` for a directory.
    pub fn size(self) -> Option<usize> {
        match self {
            Entry::Directory => None,
            Entry::Embedded(contents) => Some(contents.len()),
            #[cfg(feature = "card")]
            Entry::OnCard { size } => Some(size as usize),
        }
    }
}

/// The project's folder, with no final slash.
pub fn root() -> &'static [u8] {
    program().project.note("root").unwrap_or_default()
}

fn look_up(real: &[u8]) -> Option<Entry> {
    let image = program().project.image;
    let holds_a_file = || image.names(Kind::File, &[real, b"/"].concat()).next().map(|_| Entry::Directory);
    let embedded = image.get(Kind::File, real).map(Entry::Embedded).or_else(holds_a_file);
    let above_root = || matches!(root().strip_prefix(real)?, [] | [b'/', ..]).then_some(Entry::Directory);
    let found = embedded.or_else(above_root);
    #[cfg(feature = "card")]
    let found = found.or_else(|| card::look_up(real.strip_prefix(root())?.strip_prefix(b"/")?));
    found
}

/// The absolute path, free of dots, and what is there.
pub fn find(path: &[u8]) -> Option<(Vec<u8>, Entry)> {
    let mut real = Vec::from(if *path.first()? == b'/' { &[] } else { root() });
    for part in path.split(|&byte| byte == b'/') {
        if !matches!(part, b"" | b"." | b"..") {
            real.push(b'/');
            real.extend(part);
        } else if look_up(&real)?.size().is_some() {
            return None;
        } else if part == b".." {
            real.truncate(real.iter().rposition(|&byte| byte == b'/').unwrap_or(0));
        }
    }
    let entry = look_up(&real)?;
    Some((if real.is_empty() { b"/".into() } else { real }, entry))
}

/// Hands over a file that [`find`] has found, a piece at a time. It stops short if the card fails.
#[cfg(feature = "network")]
pub fn pour(_real: &[u8], entry: Entry, mut sink: impl FnMut(&[u8])) {
    match entry {
        Entry::Directory => {}
        Entry::Embedded(contents) => sink(contents),
        #[cfg(feature = "card")]
        Entry::OnCard { size } => {
            const PIECE: u32 = 16 << 10;
            let mut room = alloc::vec![0; PIECE.min(size) as usize];
            (0..size).step_by(PIECE as usize).try_for_each(|offset| {
                let piece = &mut room[..PIECE.min(size - offset) as usize];
                card::read(&_real[root().len() + 1..], offset, piece).map(|()| sink(piece))
            });
        }
    }
}

/// The error is worded as an operating system would.
pub fn read(path: &[u8]) -> Result<Cow<'static, [u8]>, &'static str> {
    match find(path).ok_or(MISSING)? {
        (_, Entry::Directory) => Err("Is a directory"),
        (_, Entry::Embedded(contents)) => Ok(contents.into()),
        #[cfg(feature = "card")]
        (real, Entry::OnCard { size }) => {
            let mut contents = alloc::vec![0; (size as usize).min(isize::MAX as usize)];
            card::read(&real[root().len() + 1..], 0, &mut contents)
                .map(|()| contents.into())
                .ok_or("Input/output error")
        }
    }
}
