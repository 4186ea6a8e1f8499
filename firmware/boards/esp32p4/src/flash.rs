//! The `store` partition of partitions.csv.

use esp_storage::FlashStorage;
use phpr_firmware::board::{Flash, FlashFault, SECTOR};

const START: u32 = 0x41_0000;
const SECTORS: u32 = 32;

pub struct Partition(pub FlashStorage<'static>);

impl Flash for Partition {
    fn sectors(&self) -> u32 {
        SECTORS
    }

    // The ROM's routines run with the cache off, when PSRAM cannot be reached. So data goes by way of the stack.
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), FlashFault> {
        for (piece, address) in bytes.chunks_mut(Staging::SIZE).zip((START + offset..).step_by(Staging::SIZE)) {
            let staged = &mut Staging([0; _]).0[..piece.len()];
            self.0.read_nor(address, staged).map_err(|_| FlashFault)?;
            piece.copy_from_slice(staged);
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), FlashFault> {
        for (piece, address) in bytes.chunks(Staging::SIZE).zip((START + offset..).step_by(Staging::SIZE)) {
            let staged = &mut Staging([0; _]).0[..piece.len()];
            staged.copy_from_slice(piece);
            self.0.write_nor(address, staged).map_err(|_| FlashFault)?;
        }
        Ok(())
    }

    fn erase(&mut self, sector: u32) -> Result<(), FlashFault> {
        self.0.erase(START + sector * SECTOR, START + (sector + 1) * SECTOR).map_err(|_| FlashFault)
    }
}

#[repr(align(4))]
struct Staging([u8; Staging::SIZE]);

impl Staging {
    const SIZE: usize = 256;
}
