//! Dropping the whole heap at the end of a request.

use alloc::alloc::dealloc;
use core::mem;
use core::ptr;
use core::sync::atomic::Ordering;

use super::{CHUNK, CLASSES, Interrupt, LiveTable, heap, layout};
use crate::{Object, Ref, Resource};

/// How much is kept for the next request, which would only ask the system for it again.
const SPARE_BYTES: usize = if cfg!(target_os = "none") { 0 } else { 16 << 20 };

/// Frees every value. What objects, references and resources own outside the heap is dropped first; no PHP code runs.
///
/// # Safety
/// No handle to a counted value may be used or dropped afterwards.
pub unsafe fn reset() {
    let heap = heap();
    (1..=(*heap).objects.highest_id()).filter_map(Object::with_id).for_each(|object| object.drop_extras());
    Resource::free_all();
    for address in (1..=(*heap).references.highest_id()).filter_map(|id| (*heap).references.address_of(id)) {
        mem::ManuallyDrop::new(Ref::from_address(address)).drop_type_sources();
    }

    let heap = &mut *heap;
    heap.finalize_queue.drain(..).for_each(mem::forget);
    heap.postponed.drain(..).for_each(mem::forget);
    heap.iterators.clear();
    heap.marked_arrays.clear();
    heap.objects.clear(LiveTable::FIRST_COLLECTION);
    heap.references.clear(LiveTable::FIRST_COLLECTION);
    for (address, size) in heap.large.drain() {
        dealloc(ptr::with_exposed_provenance_mut(address), layout(size));
    }
    while let Some(chunk) = heap.chunks.pop() {
        if cfg!(debug_assertions) {
            // Whatever still points here finds a length or a class that faults.
            chunk.write_bytes(0x7B, CHUNK);
        }
        if (heap.spare_chunks.len() + 1) * CHUNK <= SPARE_BYTES {
            heap.spare_chunks.push(chunk);
        } else {
            dealloc(chunk.as_ptr(), layout(CHUNK));
        }
    }
    heap.free_lists = [ptr::null_mut(); CLASSES];
    (heap.bump_left, heap.reserved, heap.peak, heap.free_depth) = (0, 0, 0, 0);
    heap.precision = crate::ops::Precision::DEFAULT;
    heap.interrupt.fetch_and(Interrupt::Jit as u32, Ordering::Relaxed);
}
