//! One run of memory for code, classes and names, which are never freed.
//!
//! A large program touches a little of each of them in every request. Packed together, and in huge pages once there are
//! enough, they cost fewer misses of the caches.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::huge_pages::{self, HUGE_PAGE};

/// Address space. Once it is used up, the rest is allocated as usual.
const SIZE: usize = 256 << 20;
/// What comes before the first huge page, which a small script would only pay for clearing.
const IN_SMALL_PAGES: usize = 256 << 10;
/// Anything larger is likely to be a table that will grow again.
const LARGEST_BLOCK: usize = 32 << 10;

/// Far from any address until there is a run.
static START: AtomicUsize = AtomicUsize::new(usize::MAX - SIZE);

thread_local! {
    static IS_LASTING: Cell<bool> = const { Cell::new(false) };
    /// The first free byte, on the one thread that owns the run.
    static NEXT: Cell<usize> = const { Cell::new(0) };
}

/// Makes the run, for this thread's heap. Without the address space, or a second time, it does nothing.
pub fn start() {
    if START.load(Relaxed) != usize::MAX - SIZE {
        return;
    }
    let (protection, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE);
    // SAFETY: a fresh mapping, which stays for the life of the process.
    let mapping = unsafe { libc::mmap(ptr::null_mut(), SIZE + HUGE_PAGE, protection, flags, -1, 0) };
    if mapping == libc::MAP_FAILED {
        return;
    }
    let start = (mapping.expose_provenance() + IN_SMALL_PAGES).next_multiple_of(HUGE_PAGE) - IN_SMALL_PAGES;
    huge_pages::advise_span(start + IN_SMALL_PAGES..start + SIZE);
    START.store(start, Relaxed);
    NEXT.set(start);
    phpr_value::heap::set_lasting_hook(|is_lasting| IS_LASTING.replace(is_lasting));
}

#[inline(always)]
pub fn holds(block: *mut u8) -> bool {
    block.addr().wrapping_sub(START.load(Relaxed)) < SIZE
}

#[inline(always)]
pub fn allocate(layout: Layout) -> Option<*mut u8> {
    if !IS_LASTING.get() || layout.size() > LARGEST_BLOCK {
        return None;
    }
    let block = (NEXT.get() + layout.align() - 1) & !(layout.align() - 1);
    (block + layout.size() <= START.load(Relaxed) + SIZE).then(|| NEXT.set(block + layout.size()))?;
    Some(ptr::with_exposed_provenance_mut(block))
}

/// Only the latest block can be used again.
#[inline(always)]
pub fn free(block: *mut u8, size: usize) {
    if block.addr() + size == NEXT.get() {
        NEXT.set(block.addr());
    }
}
