//! Huge pages for a large heap, which then takes far fewer page faults and misses of the translation cache. A small
//! script would only pay for clearing them.

use std::cell::Cell;
use std::ops::Range;

pub const HUGE_PAGE: usize = 2 << 20;
const SMALLEST_HEAP: usize = 4 << 20;

thread_local! {
    /// The last span that was advised, in which blocks come and go with no further system call.
    static ADVISED: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

pub fn advise(block: Range<usize>, heap_size: usize) {
    let (start, end) = (block.start & !(HUGE_PAGE - 1), block.end.next_multiple_of(HUGE_PAGE));
    let (low, high) = ADVISED.get();
    if heap_size < SMALLEST_HEAP || (low <= start && end <= high) {
        return;
    }
    ADVISED.set(if start <= high && low <= end { (low.min(start), high.max(end)) } else { (start, end) });
    advise_span(start..end);
}

#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn advise_span(Range { start, end }: Range<usize>) {
    #[cfg(target_os = "linux")]
    // SAFETY: it is only advice, and changes no contents. What is not mapped, or a system without them, ignores it.
    unsafe {
        libc::madvise(std::ptr::without_provenance_mut(start), end - start, libc::MADV_HUGEPAGE)
    };
}
