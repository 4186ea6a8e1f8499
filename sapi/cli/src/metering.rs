//! The last resort behind `memory_limit`, which every allocation passes.
//!
//! The limit is served between instructions, and built-ins ask before they allocate what a script sized. This ends the
//! process with PHP's error when the system refuses a block, or when one operation runs far past the limit regardless.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};

use phpr_engine::value::heap;

use crate::allocator::Allocator;
use crate::last_resort;

/// Smaller blocks are not counted. The request heap's chunks are larger.
const LARGE: usize = 64 << 10;
/// Beyond twice the limit, for what PHP does not count either: compiled code, and the working memory of libraries.
const ALLOWANCE: usize = 256 << 20;

/// Large blocks that were taken while a script ran. Freeing any large block lowers it, so it errs on the low side.
static CHARGED: AtomicUsize = AtomicUsize::new(0);

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

/// The system would promise such a block, and kill the process as it was filled.
fn exceeds_the_machine(size: usize) -> bool {
    // SAFETY: it only reads settings.
    let setting = |name| usize::try_from(unsafe { libc::sysconf(name) }).unwrap_or(usize::MAX);
    size >= 1 << 30 && size > setting(libc::_SC_PHYS_PAGES).saturating_mul(setting(libc::_SC_PAGESIZE))
}

#[cold]
fn charge(size: usize, growth: usize) {
    if last_resort::is_in_script() && heap::is_metered() {
        let charged = CHARGED.fetch_add(growth, Ordering::Relaxed).saturating_add(growth);
        if charged > heap::limit().saturating_mul(2).saturating_add(ALLOWANCE) {
            last_resort::end_over_memory_limit(size);
        } else if exceeds_the_machine(size) {
            last_resort::end_out_of_memory(size);
        }
    }
}

#[cold]
fn refund(size: usize) {
    _ = CHARGED.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |charged| Some(charged.saturating_sub(size)));
}

#[cold]
fn refused(size: usize) -> *mut u8 {
    if heap::is_metered() { last_resort::end_out_of_memory(size) } else { std::ptr::null_mut() }
}

#[inline(always)]
fn metered(old_size: usize, size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if (old_size | size) >= LARGE {
        let [before, after] = [old_size, size].map(|size| if size >= LARGE { size } else { 0 });
        if after > before { charge(size, after - before) } else { refund(before - after) }
    }
    let block = allocate();
    if block.is_null() { refused(size) } else { block }
}

// SAFETY: every block comes from and goes back to the one allocator.
unsafe impl GlobalAlloc for Metered {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        metered(0, layout.size(), || Allocator.alloc(layout))
    }

    #[inline(always)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // LLVM 22 can crash at link time once it has inlined this, if it then turns another allocation into a call of it.
        // It inlines nothing that calls itself.
        if std::hint::black_box(false) {
            return std::hint::black_box(std::alloc::alloc_zeroed(layout));
        }
        metered(0, layout.size(), || Allocator.alloc_zeroed(layout))
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        metered(layout.size(), size, || Allocator.realloc(block, layout, size))
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() >= LARGE {
            refund(layout.size());
        }
        Allocator.dealloc(block, layout);
    }
}
