//! NOR flash whose power can fail.

use std::ops::Range;

use phpr_store::{Flash, FlashFault, SECTOR, WORD};

/// Which write or erasure the power fails in, and what share of its bytes are done by then.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub after: usize,
    pub share: f32,
}

#[derive(Clone)]
pub struct Memory {
    pub bytes: Vec<u8>,
    pub cut: Option<Cut>,
    pub has_power: bool,
}

impl Memory {
    pub fn blank(sectors: usize) -> Memory {
        Memory { bytes: vec![0xff; sectors * SECTOR as usize], cut: None, has_power: true }
    }

    fn change(&mut self, range: Range<usize>, new: impl Fn(usize, u8) -> u8) -> Result<(), FlashFault> {
        assert!(range.start.is_multiple_of(WORD) && range.end.is_multiple_of(WORD));
        let done = match &mut self.cut {
            _ if !self.has_power => 0,
            Some(Cut { after: 0, share }) => {
                self.has_power = false;
                (range.len() as f32 * *share) as usize
            }
            cut => {
                cut.iter_mut().for_each(|cut| cut.after -= 1);
                range.len()
            }
        };
        self.bytes[range][..done].iter_mut().enumerate().for_each(|(index, byte)| *byte = new(index, *byte));
        self.has_power.then_some(()).ok_or(FlashFault)
    }
}

impl Flash for Memory {
    fn sectors(&self) -> u32 {
        self.bytes.len() as u32 / SECTOR
    }

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), FlashFault> {
        assert!((offset as usize).is_multiple_of(WORD) && bytes.len().is_multiple_of(WORD));
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), FlashFault> {
        self.change(offset as usize..offset as usize + bytes.len(), |index, old| old & bytes[index])
    }

    fn erase(&mut self, sector: u32) -> Result<(), FlashFault> {
        self.change((sector * SECTOR) as usize..((sector + 1) * SECTOR) as usize, |_, _| 0xff)
    }
}
