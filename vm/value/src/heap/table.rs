//! Tables of live objects and references.
//!
//! They give objects their ids, last freed first as in PHP, and give the cycle collector its starting points, so that
//! releasing a share needs no write barrier.

use alloc::vec::Vec;

use super::{Interrupt, raise};

pub struct LiveTable {
    /// An address, or `next_free << 1 | 1`. Id `n` is entry `n - 1`.
    entries: Vec<usize>,
    first_free: u32,
    /// Growing to this many entries asks for a collection.
    pub collect_at: usize,
}

impl LiveTable {
    pub const FIRST_COLLECTION: usize = 20_000;

    pub(super) const fn new(collect_at: usize) -> Self {
        Self { entries: Vec::new(), first_free: 0, collect_at }
    }

    pub(crate) fn clear(&mut self, collect_at: usize) {
        self.entries.clear();
        self.entries.shrink_to(Self::FIRST_COLLECTION);
        (self.first_free, self.collect_at) = (0, collect_at);
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, address: usize) -> u32 {
        let id = self.first_free;
        if id == 0 {
            return self.append(address);
        }
        // SAFETY: the free list holds only ids that were handed out.
        let entry = unsafe { self.entries.get_unchecked_mut(id as usize - 1) };
        self.first_free = (*entry >> 1) as u32;
        *entry = address;
        id
    }

    #[inline(never)]
    fn append(&mut self, address: usize) -> u32 {
        self.entries.push(address);
        if self.entries.len() >= self.collect_at {
            raise(Interrupt::Collect);
        }
        self.entries.len() as u32
    }

    /// # Safety
    /// `id` must be live.
    #[inline(always)]
    pub(crate) unsafe fn remove(&mut self, id: u32) {
        *self.entries.get_unchecked_mut(id as usize - 1) = (self.first_free as usize) << 1 | 1;
        self.first_free = id;
    }

    /// The highest id handed out so far.
    pub fn highest_id(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn address_of(&self, id: u32) -> Option<usize> {
        self.entries.get((id as usize).wrapping_sub(1)).copied().filter(|entry| entry & 1 == 0)
    }
}
