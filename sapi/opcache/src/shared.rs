//! The memory that a pool's workers share: a hash table of paths, each with the image of its script.
//!
//! An entry's bytes are a chain of equal blocks, so freed space is whole again at once. A worker copies an image out,
//! and so nothing here is ever pinned. The structure changes only under a lock; whether an entry is still there, and
//! its counters, need none. Zeroed memory is an empty cache, which costs nothing until it is used.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::{io, ptr};

use xxhash_rust::xxh3::xxh3_64;

use crate::backing::{Backing, Held, TABLE_LOCK};
use crate::origin::Origin;

const BLOCK: usize = 256;
/// How many entries are compared to find a cold one.
const EVICTION_SAMPLE: usize = 1024;

/// An index plus one, or zero for none.
#[repr(transparent)]
struct Link(AtomicU32);

impl Link {
    fn get(&self) -> Option<usize> {
        (self.0.load(Relaxed) as usize).checked_sub(1)
    }

    fn set(&self, index: Option<usize>) {
        self.0.store(index.map_or(0, |index| index as u32 + 1), Relaxed);
    }
}

#[repr(transparent)]
pub struct Number(AtomicU64);

impl Number {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    /// Returns the sum.
    pub fn add(&self, amount: i64) -> u64 {
        self.0.fetch_add(amount as u64, Relaxed).wrapping_add(amount as u64)
    }
}

/// Hands out the indices of slots or of blocks: those that were given back, and then new ones.
#[repr(C)]
struct Supply {
    first_free: Link,
    ever_taken: Number,
    in_use: Number,
}

impl Supply {
    /// The caller knows that there is one.
    fn take<'a>(&self, link_of: impl Fn(usize) -> &'a Link) -> usize {
        self.in_use.add(1);
        let Some(index) = self.first_free.get() else { return self.ever_taken.add(1) as usize - 1 };
        self.first_free.set(link_of(index).get());
        index
    }

    fn give_back(&self, index: usize, link: &Link) {
        self.in_use.add(-1);
        link.set(self.first_free.get());
        self.first_free.set(Some(index));
    }

    fn clear(&self) {
        self.first_free.set(None);
        self.ever_taken.set(0);
        self.in_use.set(0);
    }
}

#[repr(C)]
pub struct Statistics {
    pub hits: Number,
    pub misses: Number,
    /// Scripts that were evicted for want of a slot.
    pub hash_evictions: Number,
    /// Scripts that were evicted, or turned away, for want of memory.
    pub oom_evictions: Number,
    pub manual_restarts: Number,
    /// Times that the cache was emptied because a worker died while changing it.
    pub crash_restarts: Number,
    pub last_restart_time: Number,
}

#[repr(C)]
struct Header {
    /// Found set by the next holder of the lock, it means that the last one died in the middle.
    is_being_changed: AtomicBool,
    /// Orders uses, and numbers entries.
    clock: Number,
    eviction_hand: Number,
    slots: Supply,
    blocks: Supply,
    statistics: Statistics,
}

/// Stray writes to the public fields, by a worker that has not noticed an eviction, are harmless.
#[repr(C)]
pub struct Slot {
    /// Zero while the slot is free, and never the same for two entries.
    serial: AtomicU64,
    next: Link,
    first_block: Link,
    path_hash: Number,
    path_length: Number,
    image_length: Number,
    last_use: Number,
    origin: [Number; 3],
    pub hits: Number,
    /// This and the next are in seconds since the epoch.
    pub used_at: Number,
    pub checked_at: Number,
}

impl Slot {
    pub fn origin(&self) -> Origin {
        Origin::from_words(self.origin.each_ref().map(Number::get))
    }

    fn length(&self) -> usize {
        (self.path_length.get() + self.image_length.get()) as usize
    }

    pub fn memory(&self) -> usize {
        self.length().next_multiple_of(BLOCK)
    }
}

/// An entry, which may since have gone.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub slot: &'static Slot,
    serial: u64,
}

impl Ticket {
    fn of(slot: &'static Slot) -> Ticket {
        Ticket { slot, serial: slot.serial.load(Acquire) }
    }

    #[inline]
    pub fn is_valid(&self) -> bool {
        self.slot.serial.load(Acquire) == self.serial
    }
}

pub struct Shared {
    header: &'static Header,
    slots: &'static [Slot],
    buckets: &'static [Link],
    block_links: &'static [Link],
    blocks: *mut [u8; BLOCK],
    backing: Backing,
}

/// Takes `count` items off the front of a region.
///
/// # Safety
/// They must fit, be aligned, and be made of atomics only.
unsafe fn carve<T>(rest: &mut *mut u8, count: usize) -> &'static [T] {
    let items = std::slice::from_raw_parts(rest.cast::<T>(), count);
    *rest = rest.add(size_of_val(items));
    items
}

impl Shared {
    /// Those who give the same file and arguments get the same cache.
    pub fn new(backing: Backing, identity: u64, slot_count: usize, memory: usize) -> io::Result<Shared> {
        let block_count = (memory / BLOCK).min(u32::MAX as usize - 1);
        let tables =
            size_of::<Header>() + slot_count * size_of::<Slot>() + (slot_count + block_count) * size_of::<Link>();
        let identity = xxh3_64([identity, slot_count as u64, block_count as u64].map(u64::to_ne_bytes).as_flattened());
        let mut rest = backing.region(identity, tables + block_count * BLOCK)?;
        // SAFETY: those are the sizes that were added up, in order of falling alignment.
        unsafe {
            Ok(Shared {
                header: &carve(&mut rest, 1)[0],
                slots: carve(&mut rest, slot_count),
                buckets: carve(&mut rest, slot_count),
                block_links: carve(&mut rest, block_count),
                blocks: rest.cast(),
                backing,
            })
        }
    }

    pub fn statistics(&self) -> &'static Statistics {
        &self.header.statistics
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn script_count(&self) -> usize {
        self.header.slots.in_use.get() as usize
    }

    pub fn memory(&self) -> usize {
        self.block_links.len() * BLOCK
    }

    pub fn used_memory(&self) -> usize {
        self.header.blocks.in_use.get() as usize * BLOCK
    }

    #[inline]
    pub fn count_hit(&self, slot: &Slot, now: u64) {
        self.header.statistics.hits.add(1);
        slot.hits.add(1);
        slot.last_use.set(self.header.clock.add(1));
        slot.used_at.set(now);
    }

    /// Waits until no other worker is compiling this file.
    pub fn claim(&self, path: &[u8]) -> Option<Held<'_>> {
        self.backing.lock(TABLE_LOCK + 1 + (xxh3_64(path) >> 34) as u32)
    }

    pub fn lock(&self) -> Option<Table<'_>> {
        let table = Table { _held: self.backing.lock(TABLE_LOCK)?, shared: self };
        if self.header.is_being_changed.load(SeqCst) {
            table.clear();
            self.statistics().crash_restarts.add(1);
        }
        Some(table)
    }
}

/// The cache, with its lock held.
pub struct Table<'a> {
    shared: &'a Shared,
    _held: Held<'a>,
}

impl Table<'_> {
    fn changing<T>(&self, change: impl FnOnce() -> T) -> T {
        self.shared.header.is_being_changed.swap(true, SeqCst);
        let result = change();
        self.shared.header.is_being_changed.store(false, SeqCst);
        result
    }

    fn bucket(&self, path_hash: u64) -> &Link {
        &self.shared.buckets[(path_hash % self.shared.buckets.len() as u64) as usize]
    }

    fn blocks_of(&self, slot: &Slot) -> impl Iterator<Item = usize> {
        std::iter::successors(slot.first_block.get(), |&block| self.shared.block_links[block].get())
    }

    fn read(&self, slot: &Slot, length: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(length.next_multiple_of(BLOCK));
        for block in self.blocks_of(slot).take(length.div_ceil(BLOCK)) {
            // SAFETY: the block is in the mapping, and nobody writes to it without the lock.
            bytes.extend_from_slice(unsafe { &*self.shared.blocks.add(block) });
        }
        bytes.truncate(length);
        bytes
    }

    pub fn path_of(&self, slot: &Slot) -> Vec<u8> {
        self.read(slot, slot.path_length.get() as usize)
    }

    pub fn image_of(&self, slot: &Slot) -> Vec<u8> {
        self.read(slot, slot.length()).split_off(slot.path_length.get() as usize)
    }

    fn index_of(&self, path: &[u8]) -> Option<usize> {
        let (hash, slots) = (xxh3_64(path), self.shared.slots);
        std::iter::successors(self.bucket(hash).get(), |&index| slots[index].next.get())
            .find(|&index| slots[index].path_hash.get() == hash && self.path_of(&slots[index]) == path)
    }

    pub fn find(&self, path: &[u8]) -> Option<Ticket> {
        self.index_of(path).map(|index| Ticket::of(&self.shared.slots[index]))
    }

    fn slots_ever_used(&self) -> &'static [Slot] {
        &self.shared.slots[..self.shared.header.slots.ever_taken.get() as usize]
    }

    pub fn entries(&self) -> impl Iterator<Item = &'static Slot> {
        self.slots_ever_used().iter().filter(|slot| slot.serial.load(Relaxed) != 0)
    }

    /// Records that the file was found to hold what the entry was compiled from.
    pub fn confirm(&self, ticket: Ticket, origin: Origin) {
        if ticket.is_valid() {
            ticket.slot.origin.iter().zip(origin.to_words()).for_each(|(word, value)| word.set(value));
        }
    }

    fn free(&self, index: usize) {
        let Shared { header, slots, block_links, .. } = self.shared;
        let slot = &slots[index];
        slot.serial.store(0, Release);
        let mut link = self.bucket(slot.path_hash.get());
        while let Some(other) = link.get().filter(|&other| other != index) {
            link = &slots[other].next;
        }
        link.set(slot.next.get());
        let mut next = slot.first_block.get();
        while let Some(block) = next {
            next = block_links[block].get();
            header.blocks.give_back(block, &block_links[block]);
        }
        header.slots.give_back(index, &slot.next);
    }

    pub fn remove(&self, path: &[u8]) {
        if let Some(index) = self.index_of(path) {
            self.changing(|| self.free(index));
        }
    }

    fn evict_coldest(&self, reason: &Number) {
        let (slots, hand) = (self.slots_ever_used(), &self.shared.header.eviction_hand);
        let start = hand.add(EVICTION_SAMPLE as i64) as usize % slots.len();
        let taken = (start..slots.len()).chain(0..start).filter(|&index| slots[index].serial.load(Relaxed) != 0);
        if let Some(index) = taken.take(EVICTION_SAMPLE).min_by_key(|&index| slots[index].last_use.get()) {
            self.free(index);
            reason.add(1);
        }
    }

    /// Evicts what it must. `None` for an image that is larger than the whole cache.
    pub fn insert(&self, path: &[u8], image: &[u8], origin: Origin, now: u64) -> Option<Ticket> {
        let Shared { header, slots, block_links, .. } = self.shared;
        self.remove(path);
        let bytes = [path, image].concat();
        if bytes.len() > self.shared.memory() {
            header.statistics.oom_evictions.add(1);
            return None;
        }
        let slot = self.changing(|| {
            while self.shared.used_memory() + bytes.len() > self.shared.memory() {
                self.evict_coldest(&header.statistics.oom_evictions);
            }
            if self.shared.script_count() == slots.len() {
                self.evict_coldest(&header.statistics.hash_evictions);
            }
            let index = header.slots.take(|index| &slots[index].next);
            let (slot, hash) = (&slots[index], xxh3_64(path));
            let mut link = &slot.first_block;
            for piece in bytes.chunks(BLOCK) {
                let block = header.blocks.take(|block| &block_links[block]);
                link.set(Some(block));
                link = &block_links[block];
                // SAFETY: `block_links` has that index, so the block is in the mapping; and we hold the lock.
                unsafe { ptr::copy_nonoverlapping(piece.as_ptr(), self.shared.blocks.add(block).cast(), piece.len()) };
            }
            link.set(None);
            slot.path_hash.set(hash);
            slot.path_length.set(path.len() as u64);
            slot.image_length.set(image.len() as u64);
            slot.origin.iter().zip(origin.to_words()).for_each(|(word, value)| word.set(value));
            slot.hits.set(0);
            slot.used_at.set(now);
            slot.checked_at.set(now);
            slot.last_use.set(header.clock.add(1));
            slot.next.set(self.bucket(hash).get());
            self.bucket(hash).set(Some(index));
            slot.serial.store(header.clock.add(1), Release);
            slot
        });
        Some(Ticket::of(slot))
    }

    /// Follows no link, so it also mends a table that was left half changed.
    pub fn clear(&self) {
        let Shared { header, buckets, .. } = self.shared;
        self.changing(|| {
            self.slots_ever_used().iter().for_each(|slot| slot.serial.store(0, Release));
            buckets.iter().for_each(|bucket| bucket.set(None));
            header.slots.clear();
            header.blocks.clear();
        });
        let Statistics { hits, misses, hash_evictions, oom_evictions, .. } = &header.statistics;
        [hits, misses, hash_evictions, oom_evictions].iter().for_each(|count| count.set(0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn insert(shared: &Shared, path: &str, length: usize) -> Option<Ticket> {
        let image: Vec<u8> = path.bytes().cycle().take(length).collect();
        shared.lock().unwrap().insert(path.as_bytes(), &image, Origin::from_words([0; 3]), 0)
    }

    #[test]
    fn entries_stay_whole_as_space_is_reused() {
        let shared = Shared::new(Backing::new().unwrap(), 0, 7, 40 * BLOCK).unwrap();
        for round in 0..2000 {
            insert(&shared, &format!("/{}", round * 7 % 23), round * 131 % (12 * BLOCK)).unwrap();
            let table = shared.lock().unwrap();
            for slot in table.entries() {
                let (path, image) = (table.path_of(slot), table.image_of(slot));
                assert!(image.iter().zip(path.iter().cycle()).all(|(byte, expected)| byte == expected));
                assert!(table.find(&path).is_some_and(|found| ptr::eq(found.slot, slot)));
            }
            assert_eq!(table.entries().map(Slot::memory).sum::<usize>(), shared.used_memory());
        }
        assert!(shared.statistics().hash_evictions.get() > 0 && shared.statistics().oom_evictions.get() > 0);
        assert!(insert(&shared, "/huge", 40 * BLOCK).is_none());
    }

    #[test]
    fn a_worker_killed_in_the_middle_of_a_change_costs_only_the_contents() {
        let shared = Shared::new(Backing::new().unwrap(), 0, 7, 40 * BLOCK).unwrap();
        let ticket = insert(&shared, "/a", 1000).unwrap();
        // SAFETY: the child allocates nothing, and ends itself.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                let (_claim, table) = (shared.claim(b"/b"), shared.lock().unwrap());
                table.changing(|| {
                    shared.block_links[0].set(Some(0));
                    libc::raise(libc::SIGKILL)
                });
            }
            libc::waitpid(child, ptr::null_mut(), 0);
        }
        assert!(shared.claim(b"/b").is_some() && insert(&shared, "/b", 1000).is_some());
        assert!(!ticket.is_valid());
        assert_eq!((shared.script_count(), shared.statistics().crash_restarts.get()), (1, 1));
    }
}
