//! What a script was compiled from, and whether the file still holds that.

use std::fs::{File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;

pub use phpr_ext_files::system::as_path;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64;

/// A file's times come from a coarse clock, so a second write this soon after one may leave them as they were.
const CLOCK_GRAIN: Duration = Duration::from_millis(50);

/// A digest of the metadata that changes when a file does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(pub u64);

impl Stamp {
    /// Matches no file, so that the text is compared.
    const UNRELIABLE: Stamp = Stamp(0);

    pub fn of(file: &Metadata) -> Stamp {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        let facts = [times.map(i64::to_le_bytes).concat(), [file.ino(), file.size()].map(u64::to_le_bytes).concat()];
        Stamp(xxh3_64(&facts.concat()) | 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TextDigest(pub u64);

#[derive(Clone, Copy)]
pub struct Origin {
    pub stamp: Stamp,
    pub text: TextDigest,
    /// In seconds since the epoch.
    pub modified: u64,
}

impl Origin {
    /// With the text. `None` for anything but a regular file that can be read.
    pub fn read(path: &[u8]) -> Option<(Origin, Vec<u8>)> {
        // Opening a pipe would wait for its writer, and then lose what that wrote.
        let metadata = as_path(path).metadata().ok().filter(Metadata::is_file)?;
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        let is_settled = SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now > changed + CLOCK_GRAIN);
        let mut text = Vec::new();
        File::open(as_path(path)).ok()?.read_to_end(&mut text).ok()?;
        let stamp = if is_settled { Stamp::of(&metadata) } else { Stamp::UNRELIABLE };
        Some((Origin { stamp, text: TextDigest(xxh3_64(&text)), modified: metadata.mtime().max(0) as u64 }, text))
    }

    /// The file as it is now, if its text is unchanged.
    pub fn confirm(self, path: &[u8]) -> Option<Origin> {
        if Stamp::of(&as_path(path).metadata().ok()?) == self.stamp {
            return Some(self);
        }
        Origin::read(path).map(|(now, _)| now).filter(|now| now.text == self.text)
    }

    pub fn to_words(self) -> [u64; 3] {
        [self.stamp.0, self.text.0, self.modified]
    }

    pub fn from_words([stamp, text, modified]: [u64; 3]) -> Origin {
        Origin { stamp: Stamp(stamp), text: TextDigest(text), modified }
    }
}
