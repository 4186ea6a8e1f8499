//! NOR flash in a file. Each write reaches the file before the next begins, so ending QEMU is a power cut.

use core::marker::PhantomData;

use phpr_firmware::board::{Flash, FlashFault, SECTOR};

use crate::{File, Processor, write_all};

const SECTORS: u32 = 32;
const SIZE: usize = (SECTORS * SECTOR) as usize;

pub struct FileFlash<P> {
    file: File,
    /// A copy of the file, which stands for the chip and so is no part of the heap.
    cells: &'static mut [u8; SIZE],
    processor: PhantomData<P>,
}

impl<P: Processor> FileFlash<P> {
    /// # Safety
    /// Call it once.
    pub unsafe fn load(file: File) -> Option<Self> {
        static mut CELLS: [u8; SIZE] = [0; SIZE];
        let cells = (&raw mut CELLS).as_mut()?;
        (P::read(file, cells) == SIZE).then_some(FileFlash { file, cells, processor: PhantomData })
    }

    fn change(&mut self, offset: u32, length: usize, change: impl FnOnce(&mut [u8])) -> Result<(), FlashFault> {
        let cells = self.cells.get_mut(offset as usize..offset as usize + length).ok_or(FlashFault)?;
        change(cells);
        (P::seek(self.file, offset as usize) && write_all::<P>(self.file, cells)).then_some(()).ok_or(FlashFault)
    }
}

impl<P: Processor> Flash for FileFlash<P> {
    fn sectors(&self) -> u32 {
        SECTORS
    }

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), FlashFault> {
        bytes.copy_from_slice(self.cells.get(offset as usize..offset as usize + bytes.len()).ok_or(FlashFault)?);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), FlashFault> {
        self.change(offset, bytes.len(), |cells| cells.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte))
    }

    fn erase(&mut self, sector: u32) -> Result<(), FlashFault> {
        self.change(sector * SECTOR, SECTOR as usize, |cells| cells.fill(0xff))
    }
}
