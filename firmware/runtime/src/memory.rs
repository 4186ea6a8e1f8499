//! The global allocator.
//!
//! The heap is in two parts. The lasting part holds what outlives an engine: drivers' buffers, and `mem`. It may refuse
//! an allocation. The engine's part never does: it ends the request instead, and can then be reset as a whole.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::UnsafeCell;
use core::ops::Range;
use core::ptr::{self, NonNull};

use crate::single::Global;

/// One part in this many is lasting.
const LASTING_SHARE: usize = 16;
/// One part in this many is kept back for reporting that the rest has run out.
const RESERVE_SHARE: usize = 64;

struct Pool {
    blocks: rlsf::Tlsf<'static, u32, u16, 22, 16>,
    span: Range<usize>,
    used: usize,
    peak: usize,
    /// Using more than this asks for a collection.
    mark: usize,
}

struct Heap {
    lasting: UnsafeCell<Pool>,
    engine: UnsafeCell<Pool>,
}

// SAFETY: there is one thread, and interrupt handlers do not allocate.
unsafe impl Sync for Heap {}

#[global_allocator]
static HEAP: Heap = Heap { lasting: UnsafeCell::new(Pool::EMPTY), engine: UnsafeCell::new(Pool::EMPTY) };
static IS_LASTING: Global<bool> = Global::new(true);
/// The end of the engine's part, until it is needed.
static RESERVE: Global<Range<usize>> = Global::new(0..0);

impl Pool {
    #[allow(clippy::declare_interior_mutable_const)]
    const EMPTY: Pool = Pool { blocks: rlsf::Tlsf::new(), span: 0..0, used: 0, peak: 0, mark: usize::MAX };

    unsafe fn add(&mut self, span: Range<usize>) {
        let bytes = ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(span.start), span.len());
        NonNull::new(bytes).map(|bytes| self.blocks.insert_free_block_ptr(bytes));
    }

    /// Counts blocks as the allocator lays them out, header included.
    fn account(&mut self, freed: usize, taken: usize) {
        let whole = |size: usize| {
            if size == 0 { 0 } else { (size + rlsf::GRANULARITY / 2).next_multiple_of(rlsf::GRANULARITY) }
        };
        self.used = self.used - whole(freed) + whole(taken);
        self.peak = self.peak.max(self.used);
    }

    /// A script may have lifted `memory_limit`, which would otherwise see to collecting in time. The step is small,
    /// since the engine keeps the blocks that a collection frees, and so each round of garbage takes one step more.
    fn watch_for_garbage(&mut self) {
        let size = self.span.len();
        let next = (self.used + size / 1024).max(size / 8 * 7);
        if self.used > self.mark {
            phpr_embed::recovery::ask_for_collection();
            self.mark = next;
        }
        self.mark = self.mark.min(next);
    }
}

impl Heap {
    unsafe fn owner_of(&self, block: *mut u8) -> *mut Pool {
        if (*self.lasting.get()).span.contains(&block.addr()) { self.lasting.get() } else { self.engine.get() }
    }

    unsafe fn outcome(&self, pool: *mut Pool, block: Option<NonNull<u8>>, freed: usize, taken: usize) -> *mut u8 {
        match block {
            Some(_) => {
                (*pool).account(freed, taken);
                (*self.engine.get()).watch_for_garbage();
            }
            None if pool == self.engine.get() => {
                (*pool).add(RESERVE.take());
                crate::start::out_of_memory(taken)
            }
            None => {}
        }
        block.map_or(ptr::null_mut(), NonNull::as_ptr)
    }
}

// SAFETY: each block goes back to the pool that it came from.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let pool = if IS_LASTING.get() { self.lasting.get() } else { self.engine.get() };
        self.outcome(pool, (*pool).blocks.allocate(layout), 0, layout.size())
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let pool = &mut *self.owner_of(block);
        pool.blocks.deallocate(NonNull::new_unchecked(block), layout.align());
        pool.account(layout.size(), 0);
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let (pool, resized) = (self.owner_of(block), Layout::from_size_align_unchecked(size, layout.align()));
        self.outcome(pool, (*pool).blocks.reallocate(NonNull::new_unchecked(block), resized), layout.size(), size)
    }
}

/// Until [`start_engine_heap`], everything that is allocated is lasting.
///
/// # Safety
/// The addresses must be RAM that nothing else uses. Call it once.
pub unsafe fn init(span: Range<usize>) {
    let (border, lasting) = (span.start + span.len() / LASTING_SHARE, &mut *HEAP.lasting.get());
    lasting.span = span.start..border;
    lasting.add(span.start..border);
    (*HEAP.engine.get()).span = border..span.end;
}

/// Makes all of the engine's part free, and allocates from it from now on.
///
/// # Safety
/// Nothing that is in that part may be used or dropped again.
pub unsafe fn start_engine_heap() {
    let (pool, reserve) = (&mut *HEAP.engine.get(), size() / RESERVE_SHARE);
    let Range { start, end } = pool.span;
    *pool = Pool { span: start..end, peak: pool.peak, ..Pool::EMPTY };
    pool.add(start..end - reserve);
    RESERVE.set(end - reserve..end);
    IS_LASTING.set(false);
}

/// What `action` allocates outlives the engine. There may be no room, so it should use `try_reserve`.
pub fn lasting<T>(action: impl FnOnce() -> T) -> T {
    let before = IS_LASTING.replace(true);
    let result = action();
    IS_LASTING.set(before);
    result
}

fn total(measure: fn(&Pool) -> usize) -> usize {
    // SAFETY: the allocator is not running.
    unsafe { measure(&*HEAP.lasting.get()) + measure(&*HEAP.engine.get()) }
}

pub fn size() -> usize {
    total(|pool| pool.span.len())
}

#[cfg(feature = "network")]
pub fn used() -> usize {
    total(|pool| pool.used)
}

pub fn peak() -> usize {
    total(|pool| pool.peak)
}
