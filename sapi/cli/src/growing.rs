//! Large blocks that have grown, each in a mapping of its own. The system then moves their pages, where an allocator
//! would clear new ones and copy the old.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::huge_pages::{self, HUGE_PAGE};

const SMALLEST: usize = HUGE_PAGE;

/// Their addresses, or zero. Past this many, blocks grow the usual way.
static BLOCKS: [AtomicUsize; 16] = [const { AtomicUsize::new(0) }; 16];

/// A block of this size that lives in such a mapping.
pub struct Grown(&'static AtomicUsize, usize);

#[inline(always)]
pub fn find(block: *mut u8, size: usize) -> Option<Grown> {
    #[cold]
    fn search(block: *mut u8) -> Option<&'static AtomicUsize> {
        BLOCKS.iter().find(|known| known.load(Relaxed) == block.addr())
    }
    Some(Grown((size >= SMALLEST).then(|| search(block))??, size))
}

fn mapped_size(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

/// A new block, if it is large enough and there is room for one more.
pub fn allocate(size: usize) -> Option<*mut u8> {
    let is_claimed = |entry: &&AtomicUsize| entry.compare_exchange(0, usize::MAX, Relaxed, Relaxed).is_ok();
    let entry = (cfg!(target_os = "linux") && size >= SMALLEST).then(|| BLOCKS.iter().find(is_claimed))??;
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a fresh mapping.
    let mapping = unsafe { libc::mmap(ptr::null_mut(), mapped_size(size), protection, flags, -1, 0) };
    let block = (mapping != libc::MAP_FAILED).then_some(mapping.cast::<u8>());
    entry.store(block.map_or(0, <*mut u8>::expose_provenance), Relaxed);
    block.inspect(|block| huge_pages::advise_span(block.addr()..block.addr() + mapped_size(size)))
}

impl Grown {
    /// Takes the block out of the table, before the system can give its address to another thread.
    fn withdraw(&self) -> *mut libc::c_void {
        ptr::with_exposed_provenance_mut(self.0.swap(usize::MAX, Relaxed))
    }

    /// `None`, with nothing changed, if the block would be too small or the system refuses.
    ///
    /// # Safety
    /// As for `realloc`.
    #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
    pub unsafe fn resize(self, size: usize) -> Option<*mut u8> {
        let (old, mut moved) = (self.withdraw(), libc::MAP_FAILED);
        #[cfg(target_os = "linux")]
        if size >= SMALLEST {
            moved = libc::mremap(old, mapped_size(self.1), mapped_size(size), libc::MREMAP_MAYMOVE);
        }
        let block = (moved != libc::MAP_FAILED).then_some(moved);
        self.0.store(block.unwrap_or(old).expose_provenance(), Relaxed);
        block.map(<*mut _>::cast)
    }

    /// # Safety
    /// As for `free`.
    pub unsafe fn free(self) {
        libc::munmap(self.withdraw(), mapped_size(self.1));
        self.0.store(0, Relaxed);
    }
}
