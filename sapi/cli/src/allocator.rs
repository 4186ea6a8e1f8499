//! The allocator for what is not on the request heap.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{c_int, c_long};
use std::ptr;

use libmimalloc_sys::{mi_free, mi_malloc};
use mimalloc::MiMalloc;

use crate::{growing, lasting};

/// mimalloc, but for what is [`lasting`] or [`growing`].
pub struct Allocator;

/// Sets mimalloc's defaults. Its environment variables still have the last word.
pub fn tune() {
    /// Free pages go back to the system sooner than after one second, in which compiling traces leaves megabytes of them.
    const PURGE_DELAY_MS: (c_int, c_long) = (15, 10);
    /// The VM's stack is mapped by itself, since a second arena costs a twentieth of a short run.
    const ARENA_MAX_OBJECT_KB: (c_int, c_long) = (45, 256 << 10);
    unsafe extern "C" {
        fn mi_option_set_default(option: c_int, value: c_long);
    }
    for (option, value) in [PURGE_DELAY_MS, ARENA_MAX_OBJECT_KB] {
        // SAFETY: it only stores a number, before the JIT has a thread, and ignores an option that it does not know.
        unsafe { mi_option_set_default(option, value) };
    }
}

// SAFETY: each block goes back to where it came from. mimalloc aligns every block to a word, and to two if its size is a
// multiple of that.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match lasting::allocate(layout) {
            Some(block) => block,
            // This way in is shorter than the crate's.
            None if layout.align() <= 2 * size_of::<usize>() && layout.size() & (layout.align() - 1) == 0 => {
                mi_malloc(layout.size()).cast()
            }
            None => MiMalloc.alloc(layout),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match growing::find(block, layout.size()) {
            Some(grown) => grown.free(),
            None if lasting::holds(block) => lasting::free(block, layout.size()),
            None => mi_free(block.cast()),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        MiMalloc.alloc_zeroed(layout)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let mapped = match growing::find(block, layout.size()).map(|grown| grown.resize(size)) {
            Some(Some(resized)) => return resized,
            Some(None) => None,
            None if size > layout.size()
                && let Some(mapped) = growing::allocate(size) =>
            {
                Some(mapped)
            }
            None if lasting::holds(block) => None,
            None => return MiMalloc.realloc(block, layout, size),
        };
        let moved = mapped.unwrap_or_else(|| self.alloc(Layout::from_size_align_unchecked(size, layout.align())));
        if !moved.is_null() {
            ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
            self.dealloc(block, layout);
        }
        moved
    }
}
