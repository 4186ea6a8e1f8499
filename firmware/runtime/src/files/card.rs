//! Reading the first partition of a card, which is FAT16 or FAT32. Names are long ones, in any case.
//!
//! Nothing here allocates once the card is mounted, so running out of memory cannot leave a file open.

use alloc::boxed::Box;
use core::cell::RefCell;
use core::fmt;
use core::ops::ControlFlow;

use embedded_sdmmc::{
    Block, BlockCount, BlockDevice, BlockIdx, DirEntry, LfnBuffer, Mode, RawDirectory, RawVolume, TimeSource,
    Timestamp, VolumeIdx, VolumeManager,
};

use super::Entry;
use crate::board::Card;
use crate::single::Global;

static VOLUME: Global<Option<&'static Volume>> = Global::new(None);

/// 255 units of UTF-16, as UTF-8.
const LONGEST_NAME: usize = 765;

struct Device(RefCell<&'static mut dyn Card>);

impl BlockDevice for Device {
    type Error = fmt::Error;

    fn read(&self, blocks: &mut [Block], first: BlockIdx) -> fmt::Result {
        let mut card = self.0.borrow_mut();
        let read = |(block, index): (&mut Block, u32)| index < card.blocks() && card.read(index, &mut block.contents);
        blocks.iter_mut().zip(first.0..=u32::MAX).all(read).then_some(()).ok_or(fmt::Error)
    }

    fn write(&self, _blocks: &[Block], _first: BlockIdx) -> fmt::Result {
        Err(fmt::Error)
    }

    fn num_blocks(&self) -> Result<BlockCount, fmt::Error> {
        Ok(BlockCount(self.0.borrow().blocks()))
    }
}

/// Only writing asks for the time.
struct NoClock;

impl TimeSource for NoClock {
    fn get_timestamp(&self) -> Timestamp {
        Timestamp::from_fat(0, 0)
    }
}

struct Volume {
    manager: VolumeManager<Device, NoClock>,
    handle: RawVolume,
}

/// Compares what is written to it with a name, ignoring case.
struct Comparison<'a>(&'a [u8]);

impl fmt::Write for Comparison<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.0
            .split_off(..piece.len())
            .filter(|own| own.eq_ignore_ascii_case(piece.as_bytes()))
            .map(drop)
            .ok_or(fmt::Error)
    }
}

fn is_spelled(name: &[u8], spelling: impl fmt::Display) -> bool {
    let mut comparison = Comparison(name);
    fmt::write(&mut comparison, format_args!("{spelling}")).is_ok() && comparison.0.is_empty()
}

impl Volume {
    fn entry_in(&self, directory: RawDirectory, name: &[u8]) -> Option<DirEntry> {
        let (mut room, mut found) = ([0; LONGEST_NAME], None);
        let visit = |entry: &DirEntry, long_name: Option<&str>| {
            let is_wanted = long_name.map_or_else(|| is_spelled(name, entry.name), |long| is_spelled(name, long));
            if is_wanted && !entry.attributes.is_volume() {
                found = Some(entry.clone());
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        };
        self.manager.iterate_dir_lfn(directory, &mut LfnBuffer::new(&mut room), visit).ok()?;
        found
    }

    /// Lends `action` the entry that a relative path leads to, and the directory that holds it.
    fn with_entry<T>(&self, path: &[u8], action: impl FnOnce(RawDirectory, DirEntry) -> Option<T>) -> Option<T> {
        let (mut parts, mut directory) =
            (path.split(|&byte| byte == b'/'), self.manager.open_root_dir(self.handle).ok()?);
        let last = parts.next_back().unwrap_or_default();
        for part in parts {
            let inner =
                self.entry_in(directory, part).and_then(|entry| self.manager.open_dir(directory, entry.name).ok());
            _ = self.manager.close_dir(directory);
            directory = inner?;
        }
        let result = self.entry_in(directory, last).and_then(|entry| action(directory, entry));
        _ = self.manager.close_dir(directory);
        result
    }
}

/// Tells whether the card has a volume that can be read.
pub fn mount(card: &'static mut dyn Card) -> bool {
    let manager = VolumeManager::new(Device(RefCell::new(card)), NoClock);
    let volume = manager.open_raw_volume(VolumeIdx(0)).ok().map(|handle| Volume { manager, handle });
    VOLUME.set(volume.map(|volume| &*Box::leak(Box::new(volume))));
    VOLUME.get().is_some()
}

pub(super) fn look_up(path: &[u8]) -> Option<Entry> {
    VOLUME.get()?.with_entry(path, |_, entry| {
        Some(if entry.attributes.is_directory() { Entry::Directory } else { Entry::OnCard { size: entry.size } })
    })
}

/// Fills all of `bytes` from `offset` in the file.
pub(super) fn read(path: &[u8], offset: u32, bytes: &mut [u8]) -> Option<()> {
    let volume = VOLUME.get()?;
    volume.with_entry(path, |directory, entry| {
        let manager = &volume.manager;
        let file = manager.open_file_in_dir(directory, entry.name, Mode::ReadOnly).ok()?;
        let count = manager.file_seek_from_start(file, offset).and_then(|()| manager.read(file, bytes));
        _ = manager.close_file(file);
        (count.ok()? == bytes.len()).then_some(())
    })
}
