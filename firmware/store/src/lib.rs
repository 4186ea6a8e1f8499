//! Keys and values in NOR flash. A power cut at any write leaves each key with its old value or its new one.
//!
//! # Format 1
//!
//! The first sector holds the version, as four little-endian bytes, and then [`MAGIC`]. The other sectors are a map of
//! `sequential-storage` 8, whose items are a length byte, the key, and the value. `tests/store/format.rs` holds a sample
//! that every later release must open.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod flash;
mod key;

use alloc::vec;
use alloc::vec::Vec;

use embassy_futures::block_on;
use sequential_storage::cache::{Cache, Uncached};
use sequential_storage::map::{MapConfig, MapStorage};

use flash::Adapter;
pub use flash::{Flash, FlashFault, SECTOR, WORD};
pub use key::Key;

pub const LONGEST_VALUE: usize = 4000;
const VERSION: u32 = 1;
const MAGIC: [u8; 12] = *b"phpr store\r\n";
/// The header's, one for data, and one that the map keeps empty.
const FEWEST_SECTORS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Error {
    /// A later release wrote the store. It is left as it is.
    UnknownVersion(u32),
    TooLong,
    Full,
    /// The flash has failed, or holds what no power cut could have left.
    Damaged,
}

impl<E> From<sequential_storage::Error<E>> for Error {
    fn from(error: sequential_storage::Error<E>) -> Error {
        if matches!(error, sequential_storage::Error::FullStorage) { Error::Full } else { Error::Damaged }
    }
}

impl From<FlashFault> for Error {
    fn from(_: FlashFault) -> Error {
        Error::Damaged
    }
}

type Map<'f> = MapStorage<Key, Adapter<'f>, Cache<Uncached, Uncached, Uncached, Key>>;

/// All its state is in the flash, so it can be opened for each use.
pub struct Store<'f> {
    map: Map<'f>,
    /// Flash without the header is an empty store, whatever else it holds.
    is_formatted: bool,
    item: Vec<u8>,
}

impl<'f> Store<'f> {
    /// Writes nothing.
    pub fn open(flash: &'f mut dyn Flash) -> Result<Self, Error> {
        if flash.sectors() < FEWEST_SECTORS {
            return Err(Error::Full);
        }
        let mut header = [0; WORD + MAGIC.len()];
        flash.read(0, &mut header)?;
        let [a, b, c, d, magic @ ..] = header;
        let (version, is_formatted) = (u32::from_le_bytes([a, b, c, d]), magic == MAGIC);
        if is_formatted && version != VERSION {
            return Err(Error::UnknownVersion(version));
        }
        let config = MapConfig::new(SECTOR..flash.sectors() * SECTOR);
        let map = MapStorage::new(Adapter(flash), config, Cache::new_uncached());
        Ok(Store { map, is_formatted, item: vec![0; SECTOR as usize] })
    }

    /// The magic goes last, so a store that has it is whole.
    fn format(&mut self) -> Result<(), Error> {
        let flash = &mut *self.map.flash().0;
        (0..flash.sectors()).try_for_each(|sector| flash.erase(sector))?;
        flash.write(0, &VERSION.to_le_bytes())?;
        flash.write(WORD as u32, &MAGIC)?;
        self.is_formatted = true;
        Ok(())
    }

    pub fn get(&mut self, key: &Key) -> Result<Option<&[u8]>, Error> {
        if self.is_formatted { Ok(block_on(self.map.fetch_item(&mut self.item, key))?) } else { Ok(None) }
    }

    pub fn set(&mut self, key: &Key, value: &[u8]) -> Result<(), Error> {
        if value.len() > LONGEST_VALUE {
            return Err(Error::TooLong);
        }
        if !self.is_formatted {
            self.format()?;
        }
        // Flash wears out, and a loop may store the same thing at every tick.
        if self.get(key)? == Some(value) {
            return Ok(());
        }
        Ok(block_on(self.map.store_item(&mut self.item, key, &value))?)
    }

    /// Tells whether the key was there.
    pub fn delete(&mut self, key: &Key) -> Result<bool, Error> {
        let is_there = self.get(key)?.is_some();
        if is_there {
            block_on(self.map.remove_item(&mut self.item, key))?;
        }
        Ok(is_there)
    }

    pub fn clear(&mut self) -> Result<(), Error> {
        if self.is_formatted { Ok(block_on(self.map.remove_all_items(&mut self.item))?) } else { Ok(()) }
    }

    /// In the order of their bytes.
    pub fn keys(&mut self) -> Result<Vec<Key>, Error> {
        let mut keys = Vec::new();
        if self.is_formatted {
            // A search visits every sector and mends one that a power cut left half erased. Listing does not mend.
            self.get(&Key::IMPOSSIBLE)?;
            let mut items = block_on(self.map.fetch_all_items(&mut self.item))?;
            while let Some((key, _)) = block_on(items.next::<&[u8]>(&mut self.item))? {
                if let Err(place) = keys.binary_search_by(|known: &Key| known.bytes().cmp(key.bytes())) {
                    keys.insert(place, key);
                }
            }
        }
        Ok(keys)
    }
}
