//! The request heap: size-class free lists over chunks, the tables of live objects and references, and the
//! interrupt flag.
//!
//! There is one heap per thread; or one in all, on a board or with the `one-thread` feature. Nothing here calls back into code that could touch the heap
//! while a borrow of it is live, which is what makes [`heap`] sound to use.

mod reset;
mod table;

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error, realloc};
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::cell::UnsafeCell;
use core::hash::{BuildHasherDefault, Hasher};
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicU32, Ordering};

pub use reset::reset;
pub use table::LiveTable;

use crate::array::iterators::TrackedIterator;
use crate::{Object, Str, Value};

pub const ALIGN: usize = 16;
/// Up to this size, classes are [`ALIGN`] bytes apart; above it there are four to each power of two.
pub const LINEAR_LIMIT: usize = 256;
const POOLED_LIMIT: usize = 4096;
/// With the `system-heap` feature every block is an allocation of its own, which a memory checker can follow. Blocks
/// keep their rounded sizes, since traces read whole words from strings.
const HAS_POOLS: bool = !cfg!(feature = "system-heap");
const CLASSES: usize = 33;
const CHUNK: usize = if cfg!(target_os = "none") { 8 << 10 } else { 256 << 10 };
/// How deep freeing may recurse before the rest is queued.
const FREE_DEPTH: u32 = if cfg!(target_os = "none") { 24 } else { 400 };

/// Why the interrupt flag is up.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum Interrupt {
    /// Objects wait for their destructors.
    Finalize = 1,
    Collect = 2,
    MemoryLimit = 4,
    TimeLimit = 8,
    /// The JIT has code to install or to drop.
    Jit = 16,
    Signal = 32,
    /// The host has found that nobody reads the output any more.
    Disconnected = 64,
}

bitflags::bitflags! {
    /// The ways in which PHP code has ever been set up to run where no call is written. Traces leave out the checks
    /// for those that have not appeared, and are dropped when one does.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    #[repr(transparent)]
    pub struct Observers: u8 {
        /// An object with a destructor or a weak reference.
        const FINALIZERS = 1;
        /// An error handler, or an output handler, which sees diagnostics too.
        const ERROR_HANDLER = 2;
        const HOOKS = 4;
    }
}

/// Is told of each new block of a chunk's size or more, before it is touched, and of the heap's whole size.
pub type GrowthHook = fn(block: core::ops::Range<usize>, reserved: usize);

/// Is told whether this thread is now in [`lastingly`], and gives what it was told before.
pub type LastingHook = fn(bool) -> bool;

#[repr(C)]
pub struct Heap {
    /// A set of [`Interrupt`] bits. Other threads and signal handlers may add to it.
    pub interrupt: AtomicU32,
    pub observers: Observers,
    free_depth: u32,
    /// The first free block of each class; a free block starts with the address of the next.
    pub free_lists: [*mut u8; CLASSES],
    pub objects: LiveTable,
    pub references: LiveTable,
    bump: *mut u8,
    bump_left: usize,
    chunks: Vec<NonNull<u8>>,
    on_growth: Option<GrowthHook>,
    on_lasting: Option<LastingHook>,
    /// Chunks that an earlier request used.
    spare_chunks: Vec<NonNull<u8>>,
    /// The address and size of each block that is an allocation of its own.
    large: hashbrown::HashTable<(usize, usize)>,
    reserved: usize,
    peak: usize,
    limit: usize,
    /// Reserving more than this asks for a collection, since a few objects in a cycle can hold much memory.
    collect_above: usize,
    is_metered: bool,
    postponed: Vec<Value>,
    /// Objects whose count reached zero while they still needed the engine's attention, oldest first.
    pub finalize_queue: VecDeque<Object>,
    pub(crate) iterators: Vec<TrackedIterator>,
    pub(crate) interned: hashbrown::HashTable<Str>,
    pub(crate) last_resource_id: u32,
    /// The addresses of the numbered resources, by id.
    pub(crate) resources: alloc::collections::BTreeMap<u32, usize>,
    pub(crate) unnumbered_resources: LiveTable,
    pub(crate) precision: crate::ops::Precision,
    /// The addresses of the arrays that may have a tracked position.
    pub(crate) marked_arrays: hashbrown::HashSet<usize, BuildHasherDefault<AddressHasher>>,
}

struct HeapCell(UnsafeCell<ManuallyDrop<Heap>>);

impl HeapCell {
    const fn new() -> Self {
        Self(UnsafeCell::new(ManuallyDrop::new(Heap {
            interrupt: AtomicU32::new(0),
            observers: Observers::empty(),
            free_depth: 0,
            free_lists: [ptr::null_mut(); CLASSES],
            objects: LiveTable::new(LiveTable::FIRST_COLLECTION),
            references: LiveTable::new(LiveTable::FIRST_COLLECTION),
            bump: ptr::null_mut(),
            bump_left: 0,
            chunks: Vec::new(),
            on_growth: None,
            on_lasting: None,
            spare_chunks: Vec::new(),
            large: hashbrown::HashTable::new(),
            reserved: 0,
            peak: 0,
            limit: usize::MAX,
            collect_above: usize::MAX,
            is_metered: true,
            postponed: Vec::new(),
            finalize_queue: VecDeque::new(),
            iterators: Vec::new(),
            interned: hashbrown::HashTable::new(),
            last_resource_id: 0,
            resources: alloc::collections::BTreeMap::new(),
            unnumbered_resources: LiveTable::new(usize::MAX),
            precision: crate::ops::Precision::DEFAULT,
            marked_arrays: hashbrown::HashSet::with_hasher(BuildHasherDefault::new()),
        })))
    }
}

#[cfg(not(any(target_os = "none", feature = "one-thread")))]
std::thread_local!(static HEAP: HeapCell = const { HeapCell::new() });

// SAFETY: a board runs the engine on one thread, and so does a program that turns on the feature.
#[cfg(any(target_os = "none", feature = "one-thread"))]
unsafe impl Sync for HeapCell {}
#[cfg(any(target_os = "none", feature = "one-thread"))]
static HEAP: HeapCell = HeapCell::new();

/// This thread's heap. The address is stable for the life of the thread.
#[inline(always)]
pub fn heap() -> *mut Heap {
    #[cfg(not(any(target_os = "none", feature = "one-thread")))]
    return HEAP.with(|cell| cell.0.get().cast());
    #[cfg(any(target_os = "none", feature = "one-thread"))]
    return HEAP.0.get().cast();
}

/// Empties the heap without freeing or reading any of it, for a board that resets its allocator.
///
/// # Safety
/// No value may be used or dropped afterwards, of any lifetime.
#[cfg(target_os = "none")]
pub unsafe fn forget_everything() {
    HEAP.0.get().write(HeapCell::new().0.into_inner());
}

/// The size of the block that a request for `size` bytes gets. Growing by classes is amortised constant time, so a
/// string needs no capacity field.
#[inline]
pub const fn block_size(size: usize) -> usize {
    if size <= LINEAR_LIMIT { size.next_multiple_of(ALIGN) } else { large_block_size(size) }
}

/// Whether the block for `old` bytes also holds the larger size `new`. It needs no search for the highest bit, and a
/// `false` proves nothing.
#[inline(always)]
pub const fn surely_has_room(old: usize, new: usize) -> bool {
    (old - 1) ^ (new - 1) <= (old - 1) >> 4 | (ALIGN - 1)
}

/// Out of line, or the slow search for the highest bit is made for small sizes too.
#[inline(never)]
const fn large_block_size(size: usize) -> usize {
    let step = 1 << ((size - 1).ilog2() - 2);
    size.saturating_add(step - 1) & !(step - 1)
}

/// The free list for blocks of `size` bytes, which must be pooled.
#[inline]
pub const fn size_class(size: usize) -> usize {
    if size <= LINEAR_LIMIT {
        return size.div_ceil(ALIGN);
    }
    let power = (size - 1).ilog2() as usize;
    13 + (power - 8) * 4 + ((size - 1) >> (power - 2))
}

const fn is_pooled(size: usize) -> bool {
    HAS_POOLS && size <= POOLED_LIMIT
}

#[derive(Default)]
pub(crate) struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(self.0 as usize ^ usize::from(byte)));
    }

    fn write_usize(&mut self, address: usize) {
        self.0 = hash_address(address);
    }
}

fn hash_address(address: usize) -> u64 {
    let mixed = (address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mixed ^ mixed >> 32
}

/// A size that no address space holds becomes one that the allocator will refuse, so that it fails as any other does.
fn layout(size: usize) -> Layout {
    // SAFETY: the alignment is a power of two, and rounding up to it cannot overflow.
    unsafe { Layout::from_size_align_unchecked(size.min(isize::MAX as usize + 1 - ALIGN), ALIGN) }
}

#[inline(always)]
pub fn allocate(size: usize) -> NonNull<u8> {
    // SAFETY: a free block starts with the link to the next one.
    unsafe {
        let heap = heap();
        if size <= LINEAR_LIMIT {
            let list = (&raw mut (*heap).free_lists).cast::<*mut u8>().add(size.div_ceil(ALIGN));
            if let Some(block) = NonNull::new(*list) {
                *list = *block.as_ptr().cast();
                return block;
            }
        }
        (*heap).allocate_slowly(size)
    }
}

/// # Safety
/// `block` must come from [`allocate`] with a size of the same class, and must not be used again.
#[inline(always)]
pub unsafe fn free(block: NonNull<u8>, size: usize) {
    if HAS_POOLS && size <= LINEAR_LIMIT {
        let list = (&raw mut (*heap()).free_lists).cast::<*mut u8>().add(size.div_ceil(ALIGN));
        *block.as_ptr().cast() = *list;
        *list = block.as_ptr();
    } else {
        (*heap()).free_slowly(block, size);
    }
}

/// Moves a block to another size, keeping its first `keep` bytes.
///
/// # Safety
/// As for [`free`]; `keep` must fit both sizes.
pub unsafe fn resize(block: NonNull<u8>, old: usize, new: usize, keep: usize) -> NonNull<u8> {
    let (old, new) = (block_size(old), block_size(new));
    if old == new {
        return block;
    }
    if old > POOLED_LIMIT && new > POOLED_LIMIT {
        (*heap()).forget_large(block, old);
        let moved = realloc(block.as_ptr(), layout(old), layout(new).size());
        return (*heap()).note_large(NonNull::new(moved).unwrap_or_else(|| handle_alloc_error(layout(new))), new);
    }
    let moved = allocate(new);
    ptr::copy_nonoverlapping(block.as_ptr(), moved.as_ptr(), keep);
    free(block, old);
    moved
}

/// Memory of script lifetime.
pub(crate) fn allocate_permanent(size: usize) -> NonNull<u8> {
    lastingly(|| allocate_from_system(size))
}

/// Does `work`, nearly all of whose allocations will never be freed, and which runs no PHP code. The host's allocator
/// may keep those together.
#[inline]
pub fn lastingly<T>(work: impl FnOnce() -> T) -> T {
    let outer = with(|heap| heap.on_lasting).map(|hook| (hook, hook(true)));
    let result = work();
    outer.map(|(hook, was_lasting)| hook(was_lasting));
    result
}

pub fn set_lasting_hook(hook: LastingHook) {
    with(|heap| heap.on_lasting = Some(hook));
}

fn allocate_from_system(size: usize) -> NonNull<u8> {
    // SAFETY: every caller asks for at least a header.
    NonNull::new(unsafe { alloc(layout(size)) }).unwrap_or_else(|| handle_alloc_error(layout(size)))
}

impl Heap {
    #[inline(never)]
    unsafe fn allocate_slowly(&mut self, size: usize) -> NonNull<u8> {
        if is_pooled(size)
            && let list = &mut self.free_lists[size_class(size)]
            && let Some(block) = NonNull::new(*list)
        {
            *list = *block.as_ptr().cast();
            return block;
        }
        self.allocate_anew(block_size(size))
    }

    #[inline(never)]
    unsafe fn allocate_anew(&mut self, size: usize) -> NonNull<u8> {
        if !is_pooled(size) {
            return self.note_large(allocate_from_system(size), size);
        }
        let class = size_class(size);
        if self.bump_left < size {
            // The old chunk's tail is too small for this block, but not for others.
            while self.bump_left > 0 {
                let piece = self.bump_left.min(LINEAR_LIMIT);
                self.bump_left -= piece;
                self.free_slowly(NonNull::new_unchecked(self.bump.add(self.bump_left)), piece);
            }
            let chunk = self.spare_chunks.pop().unwrap_or_else(|| allocate_from_system(CHUNK));
            self.account(chunk, CHUNK);
            self.chunks.push(chunk);
            (self.bump, self.bump_left) = (chunk.as_ptr(), CHUNK);
        }
        // Carving a run at a time keeps blocks of one size together and the next requests on the fast path.
        let count = (CHUNK / 64).min(self.bump_left).max(size) / size;
        let first = self.bump;
        for index in (1..count).rev() {
            let block = first.add(index * size);
            *block.cast() = self.free_lists[class];
            self.free_lists[class] = block;
        }
        self.bump = first.add(count * size);
        self.bump_left -= count * size;
        NonNull::new_unchecked(first)
    }

    #[inline(never)]
    unsafe fn free_slowly(&mut self, block: NonNull<u8>, size: usize) {
        if !is_pooled(size) {
            return self.free_large(block, block_size(size));
        }
        let list = &mut self.free_lists[size_class(size)];
        *block.as_ptr().cast() = *list;
        *list = block.as_ptr();
    }

    #[inline(never)]
    unsafe fn free_large(&mut self, block: NonNull<u8>, size: usize) {
        self.forget_large(block, size);
        dealloc(block.as_ptr(), layout(size));
    }

    fn note_large(&mut self, block: NonNull<u8>, size: usize) -> NonNull<u8> {
        let address = block.as_ptr().expose_provenance();
        self.large.insert_unique(hash_address(address), (address, size), |entry| hash_address(entry.0));
        self.account(block, size);
        block
    }

    fn forget_large(&mut self, block: NonNull<u8>, size: usize) {
        let address = block.addr().get();
        _ = self.large.find_entry(hash_address(address), |entry| entry.0 == address).map(|entry| entry.remove());
        self.reserved -= size;
    }

    fn account(&mut self, block: NonNull<u8>, size: usize) {
        self.reserved += size;
        if let Some(hook) = self.on_growth.filter(|_| size >= CHUNK) {
            hook(block.addr().get()..block.addr().get() + size, self.reserved);
        }
        self.peak = self.peak.max(self.reserved);
        if self.reserved > self.limit {
            self.interrupt.fetch_or(Interrupt::MemoryLimit as u32, Ordering::Relaxed);
        } else if self.reserved > self.collect_above {
            self.interrupt.fetch_or(Interrupt::Collect as u32, Ordering::Relaxed);
            self.collect_halfway_to_limit();
        }
    }

    fn collect_halfway_to_limit(&mut self) {
        let step = (self.limit.saturating_sub(self.reserved) / 2).max(self.limit / 16);
        self.collect_above = self.reserved.saturating_add(step);
    }
}

fn with<T>(action: impl FnOnce(&mut Heap) -> T) -> T {
    // SAFETY: the callers below only read and write plain fields.
    action(unsafe { &mut *heap() })
}

pub fn raise(reason: Interrupt) {
    with(|heap| heap.interrupt.fetch_or(reason as u32, Ordering::Relaxed));
}

#[inline(always)]
pub fn observers() -> Observers {
    with(|heap| heap.observers)
}

#[cold]
pub fn note_observer(kind: Observers) {
    if !observers().contains(kind) {
        with(|heap| heap.observers |= kind);
        raise(Interrupt::Jit);
    }
}

/// Lowers one reason's bit, and tells whether it was up.
pub fn take_interrupt(reason: Interrupt) -> bool {
    with(|heap| {
        heap.interrupt.load(Ordering::Relaxed) & reason as u32 != 0
            && heap.interrupt.fetch_and(!(reason as u32), Ordering::Relaxed) != 0
    })
}

/// Bytes taken from the system.
pub fn reserved() -> usize {
    with(|heap| heap.reserved)
}

/// Bytes in blocks that are in use. Walks the free lists.
pub fn in_use() -> usize {
    with(|heap| {
        let mut idle = heap.bump_left;
        let mut size = ALIGN;
        while size <= POOLED_LIMIT {
            let mut block = heap.free_lists[size_class(size)];
            while !block.is_null() {
                idle += size;
                // SAFETY: a free block starts with its link.
                block = unsafe { *block.cast() };
            }
            size = block_size(size + 1);
        }
        heap.reserved - idle
    })
}

pub fn peak() -> usize {
    with(|heap| heap.peak)
}

pub fn reset_peak() {
    with(|heap| heap.peak = heap.reserved);
}

pub fn set_growth_hook(hook: GrowthHook) {
    with(|heap| heap.on_growth = Some(hook));
}

pub fn limit() -> usize {
    with(|heap| heap.limit)
}

pub fn set_limit(bytes: usize) {
    with(|heap| {
        heap.limit = bytes;
        heap.collect_halfway_to_limit();
    });
}

/// After a collection that gave memory back, lowers the mark at which the next one is asked for.
pub fn note_collection() {
    with(Heap::collect_halfway_to_limit);
}

/// Whether `size` more bytes stay within the limit. Ask before an allocation whose size a script chooses.
pub fn has_room_for(size: usize) -> bool {
    with(|heap| size <= isize::MAX as usize / 2 && size <= heap.limit.saturating_sub(heap.reserved))
}

/// Runs `action`, whose blocks a host's allocator is not to hold against the limit, and may refuse.
pub fn unmetered<T>(action: impl FnOnce() -> T) -> T {
    let was_metered = with(|heap| core::mem::replace(&mut heap.is_metered, false));
    let result = action();
    with(|heap| heap.is_metered = was_metered);
    result
}

pub fn is_metered() -> bool {
    with(|heap| heap.is_metered)
}

/// Drops `count` values, `stride` bytes apart, without letting nested containers overflow the native stack.
///
/// # Safety
/// The values must be owned by the caller and never used again.
#[inline(always)]
pub(crate) unsafe fn drop_children(first: *mut Value, count: usize, stride: usize) {
    (0..count).for_each(|index| drop_child(first.byte_add(index * stride)));
}

/// # Safety
/// As for [`drop_children`].
#[inline(always)]
pub(crate) unsafe fn drop_child(child: *mut Value) {
    if (*child).tag().is_counted() && !(*child).release_if_shared() {
        match (*child).tag() {
            crate::Tag::Str => Str::destroy(NonNull::new_unchecked((*child).pointer())),
            _ => drop_last(child.read()),
        }
    }
}

#[inline(never)]
unsafe fn drop_last(child: Value) {
    let heap = heap();
    if (*heap).free_depth >= FREE_DEPTH {
        return (*heap).postponed.push(child);
    }
    (*heap).free_depth += 1;
    drop(child);
    if (*heap).free_depth == 1 {
        while let Some(next) = (*heap).postponed.pop() {
            drop(next);
        }
    }
    (*heap).free_depth -= 1;
}

/// The count at the start of every heap value.
pub(crate) mod count {
    pub const PERMANENT: i32 = i32::MIN;
    /// Permanent, and in the table of interned strings.
    pub const INTERNED: i32 = i32::MIN + 1;

    #[inline(always)]
    pub unsafe fn retain(count: *mut i32) {
        if *count > 0 {
            *count = (*count).wrapping_add(1);
        }
    }

    /// Gives up one share, unless it is the last: then the caller must free the value.
    #[inline(always)]
    pub unsafe fn release_is_last(count: *mut i32) -> bool {
        let shares = *count;
        if shares > 1 {
            *count = shares - 1;
        }
        shares == 1
    }
}

/// Implements `Clone` and `Drop` for a handle whose `destroy` frees the last share.
macro_rules! counted_handle {
    ($handle:ident) => {
        impl Clone for $handle {
            #[inline(always)]
            fn clone(&self) -> Self {
                // SAFETY: the handle keeps the value alive, and it starts with its count.
                unsafe { $crate::heap::count::retain(self.0.as_ptr().cast()) };
                Self(self.0)
            }
        }

        impl Drop for $handle {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: as in `clone`; the last share is the only way to the value.
                unsafe {
                    if $crate::heap::count::release_is_last(self.0.as_ptr().cast()) {
                        Self::destroy(self.0);
                    }
                }
            }
        }

        impl $handle {
            /// The number of owners; negative for a value of script lifetime.
            #[inline(always)]
            pub fn refcount(&self) -> i32 {
                // SAFETY: as in `clone`.
                unsafe { *self.0.as_ptr().cast() }
            }

            #[inline(always)]
            pub fn address(&self) -> usize {
                self.0.as_ptr().expose_provenance()
            }

            /// Whether both handles lead to the same allocation.
            #[inline(always)]
            pub fn is_same(&self, other: &Self) -> bool {
                self.0 == other.0
            }

            /// Gives up the handle, but not its share.
            #[inline(always)]
            pub fn into_address(self) -> usize {
                core::mem::ManuallyDrop::new(self).address()
            }

            /// # Safety
            /// `address` must be a live value of this type, and the handle takes over one of its shares.
            #[inline(always)]
            pub unsafe fn from_address(address: usize) -> Self {
                Self(core::ptr::NonNull::new_unchecked(core::ptr::with_exposed_provenance_mut(address)))
            }
        }
    };
}
pub(crate) use counted_handle;
