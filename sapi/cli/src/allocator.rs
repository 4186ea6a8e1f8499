//! The allocator for what is not on the request heap.

use std::alloc::{GlobalAlloc, Layout};

use libmimalloc_sys::{mi_free, mi_malloc};
use mimalloc::MiMalloc;

/// mimalloc, but by its shorter way in where that gives the alignment anyway.
pub struct Allocator;

// SAFETY: mimalloc aligns every block to a word, and to two if its size is a multiple of that.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.align() <= 2 * size_of::<usize>() && layout.size() & (layout.align() - 1) == 0 {
            true => mi_malloc(layout.size()).cast(),
            false => MiMalloc.alloc(layout),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        mi_free(block.cast());
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        MiMalloc.alloc_zeroed(layout)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        MiMalloc.realloc(block, layout, size)
    }
}
