//! The flash that a board provides.

use embedded_storage_async::nor_flash::{self as nor, NorFlashErrorKind};

/// The unit of erasing, in bytes.
pub const SECTOR: u32 = 4096;
/// Reads and writes start and end at multiples of this.
pub const WORD: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct FlashFault;

/// The store's own part of a NOR flash, from offset zero. Erasing sets bits, and writing can only clear them.
pub trait Flash {
    fn sectors(&self) -> u32;
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), FlashFault>;
    /// A word may be written more than once between erasures.
    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), FlashFault>;
    fn erase(&mut self, sector: u32) -> Result<(), FlashFault>;
}

/// Nothing here ever waits, so the futures are ready when first polled.
pub(crate) struct Adapter<'f>(pub &'f mut dyn Flash);

impl Adapter<'_> {
    /// The map takes a sector for empty if its ends are, but an erasure that was cut short can leave old items between.
    fn is_half_erased(&mut self, start: u32) -> Result<bool, FlashFault> {
        let mut piece = [0; 64];
        for offset in (start..start + SECTOR).step_by(piece.len()) {
            self.0.read(offset, &mut piece)?;
            if piece != [0xff; _] {
                return Ok(offset != start || piece[..WORD] == [0xff; WORD]);
            }
        }
        Ok(false)
    }
}

impl nor::NorFlashError for FlashFault {
    fn kind(&self) -> NorFlashErrorKind {
        NorFlashErrorKind::Other
    }
}

impl nor::ErrorType for Adapter<'_> {
    type Error = FlashFault;
}

impl nor::ReadNorFlash for Adapter<'_> {
    const READ_SIZE: usize = WORD;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), FlashFault> {
        self.0.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        (self.0.sectors() * SECTOR) as usize
    }
}

impl nor::NorFlash for Adapter<'_> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = SECTOR as usize;

    async fn erase(&mut self, from: u32, to: u32) -> Result<(), FlashFault> {
        (from / SECTOR..to / SECTOR).try_for_each(|sector| self.0.erase(sector))
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), FlashFault> {
        if offset.is_multiple_of(SECTOR) && self.is_half_erased(offset)? {
            self.0.erase(offset / SECTOR)?;
        }
        self.0.write(offset, bytes)
    }
}

impl nor::MultiwriteNorFlash for Adapter<'_> {}
