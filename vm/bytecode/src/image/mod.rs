//! The image: compiled scripts and plain files in one run of bytes, read where it lies.
//!
//! It holds no address and nothing of a machine word's size, and needs no alignment, so one image serves every target.
//! Opening it allocates nothing. Loading a script decodes its declarations; a function's body stays in the image until
//! the function is first called.
//!
//! | Part | Contents, with numbers in little-endian order |
//! |---|---|
//! | Header | `MAGIC`, [`FORMAT`] (4 bytes), the whole length (4), the XXH3 of all that follows it (8), the number of entries (4) |
//! | Directory | For each entry, in order of kind and name: its kind (1 byte), and the offsets at which its name, its data and the next entry's name start (4 each) |
//! | Entries | Each name, followed by its data |
//!
//! The checksum guards against damage, not against an author: an image is trusted as an executable is.

mod codec;
mod schema;
mod values;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

pub(crate) use codec::StoredBody;
use xxhash_rust::xxh3::xxh3_64;

use crate::Script;

const MAGIC: [u8; 8] = *b"\x89phpr\r\n\x1a";
/// Goes up with any change to this layout, to `schema`, or to what an instruction means.
pub const FORMAT: u32 = 3;
const FORMAT_AT: usize = 8;
const LENGTH_AT: usize = 12;
const CHECKSUM_AT: usize = 16;
const COUNT_AT: usize = 24;
const DIRECTORY_AT: usize = 28;
const RECORD_SIZE: usize = 13;

type Record = [u8; RECORD_SIZE];

/// Each kind of entry has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Kind {
    /// Named by its `__FILE__`.
    Script,
    /// Named by its path.
    File,
    /// Whatever the image's writer has to tell its reader.
    Note,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ImageError {
    NotAnImage,
    OtherFormat(u32),
    Truncated,
    Damaged,
    TooLarge,
}

impl fmt::Display for ImageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAnImage => f.write_str("it is not a phpr image"),
            Self::OtherFormat(format) => write!(f, "the image has format {format}, and this engine reads {FORMAT}"),
            Self::Truncated => f.write_str("the image is cut short"),
            Self::Damaged => f.write_str("the image is damaged"),
            Self::TooLarge => f.write_str("an image cannot hold more than 4 GB"),
        }
    }
}

impl core::error::Error for ImageError {}

fn number_at(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]) as usize
}

fn bounds_of(record: &Record) -> [usize; 3] {
    [number_at(record, 1), number_at(record, 5), number_at(record, 9)]
}

/// An image that has been checked.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    bytes: &'a [u8],
    directory: &'a [Record],
}

impl<'a> Image<'a> {
    /// Checks the image that `bytes` starts with.
    pub fn open(bytes: &'a [u8]) -> Result<Self, ImageError> {
        if !bytes.starts_with(&MAGIC) {
            return Err(ImageError::NotAnImage);
        }
        let header = bytes.get(..DIRECTORY_AT).ok_or(ImageError::Truncated)?;
        match number_at(header, FORMAT_AT) as u32 {
            FORMAT => {}
            other => return Err(ImageError::OtherFormat(other)),
        }
        let bytes = bytes.get(..number_at(header, LENGTH_AT)).ok_or(ImageError::Truncated)?;
        if bytes.len() < DIRECTORY_AT || xxh3_64(&bytes[COUNT_AT..]).to_le_bytes() != header[CHECKSUM_AT..COUNT_AT] {
            return Err(ImageError::Damaged);
        }
        let lies_within = |record: &Record| {
            let [name, data, end] = bounds_of(record);
            name <= data && data <= end && end <= bytes.len()
        };
        let directory = bytes[DIRECTORY_AT..].as_chunks().0.get(..number_at(header, COUNT_AT));
        let directory = directory.filter(|records| records.iter().all(lies_within)).ok_or(ImageError::Damaged)?;
        Ok(Image { bytes, directory })
    }

    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The names and data of a kind's entries, in order, from the first whose name is not before `start`.
    fn entries_from(&self, kind: Kind, start: &[u8]) -> impl Iterator<Item = (&'a [u8], &'a [u8])> + use<'a> {
        let bytes = self.bytes;
        let parts = move |record: &Record| {
            let [name, data, end] = bounds_of(record);
            (&bytes[name..data], &bytes[data..end])
        };
        let first = self.directory.partition_point(|record| (record[0], parts(record).0) < (kind as u8, start));
        self.directory[first..].iter().take_while(move |record| record[0] == kind as u8).map(parts)
    }

    pub fn get(&self, kind: Kind, name: &[u8]) -> Option<&'a [u8]> {
        self.entries_from(kind, name).next().and_then(|(found, data)| (found == name).then_some(data))
    }

    /// The names that start with `prefix`, in order.
    pub fn names(&self, kind: Kind, prefix: &[u8]) -> impl Iterator<Item = &'a [u8]> {
        self.entries_from(kind, prefix).map(|(name, _)| name).take_while(move |name| name.starts_with(prefix))
    }
}

impl Image<'static> {
    /// Decodes a script, anew at each call. It goes on referring to the image.
    pub fn script(&self, name: &[u8]) -> Result<Option<Script>, ImageError> {
        self.get(Kind::Script, name).map(|data| codec::decode(data).ok_or(ImageError::Damaged)).transpose()
    }
}

/// The bytes of an image depend on its entries alone, and not on the order in which they were added.
#[derive(Default)]
pub struct ImageWriter {
    entries: BTreeMap<(Kind, Vec<u8>), Vec<u8>>,
}

impl ImageWriter {
    /// A script's data must come from another image.
    pub fn add(&mut self, kind: Kind, name: &[u8], data: impl Into<Vec<u8>>) {
        self.entries.insert((kind, name.to_vec()), data.into());
    }

    pub fn add_script(&mut self, script: &Script) {
        self.add(Kind::Script, &script.main.file, codec::encode(script));
    }

    pub fn finish(&self) -> Result<Vec<u8>, ImageError> {
        let mut offset = DIRECTORY_AT + self.entries.len() * RECORD_SIZE;
        let length = offset + self.entries.iter().map(|((_, name), data)| name.len() + data.len()).sum::<usize>();
        let stated_length = u32::try_from(length).map_err(|_| ImageError::TooLarge)?;
        let mut bytes = Vec::with_capacity(length);
        bytes.extend(MAGIC);
        bytes.extend(FORMAT.to_le_bytes());
        bytes.extend(stated_length.to_le_bytes());
        bytes.resize(COUNT_AT, 0);
        bytes.extend((self.entries.len() as u32).to_le_bytes());
        for ((kind, name), data) in &self.entries {
            bytes.push(*kind as u8);
            for step in [0, name.len(), data.len()] {
                offset += step;
                bytes.extend((offset as u32).to_le_bytes());
            }
        }
        for ((_, name), data) in &self.entries {
            bytes.extend_from_slice(name);
            bytes.extend_from_slice(data);
        }
        let checksum = xxh3_64(&bytes[COUNT_AT..]);
        bytes[CHECKSUM_AT..COUNT_AT].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }
}
