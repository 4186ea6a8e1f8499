//! The two layouts of an array.
//!
//! A *packed* array is a run of values whose positions are their keys; `Undef` marks a hole, and the next free key is
//! the run's length. A *hashed* array is a run of buckets in insertion order, with a table of chain heads growing
//! downwards from the first bucket. Each layout's lengths are zero in the other, so one comparison checks both the
//! layout and the bounds.

use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};

use super::collisions::{self, flip, is_position, secret};
use super::{KeyRef, iterators};
use crate::heap::{self, count};
use crate::string::{HASH_MARK, bytes_equal};
use crate::{Str, Tag, Value};

#[repr(C)]
pub struct Storage {
    pub count: i32,
    /// Elements, not counting holes.
    pub len: u32,
    pub packed_len: u32,
    pub packed_capacity: u32,
    pub data: *mut u8,
    /// Buckets in use, holes included.
    pub hash_len: u32,
    /// A power of two, or zero for a packed array.
    pub hash_capacity: u32,
    /// Hashed arrays only; `i64::MIN` before the first integer key.
    pub next_key: i64,
    /// The internal pointer.
    pub cursor: u32,
    /// In a packed array, the values shifted off the front, which `data` has moved past. In a hashed one, the words of
    /// its [filter](super::key_filter).
    pub margin: u32,
}

#[repr(C)]
pub struct Bucket {
    pub value: Value,
    /// An integer, or a string's address if the hash has [`HASH_MARK`].
    pub key: u64,
    pub hash: u32,
    pub next: u32,
}

pub const END_OF_CHAIN: u32 = u32::MAX;
const VALUE: usize = size_of::<Value>();
/// A bucket and its two chain heads.
const HASHED_ENTRY: usize = size_of::<Bucket>() + 2 * size_of::<u32>();
const SMALLEST: u32 = 4;

/// Neighbouring keys get neighbouring chains, while strides are scattered.
#[inline(always)]
pub const fn hash_int(key: i64) -> u32 {
    let scatter = ((key as u64 >> 8).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33) as u32;
    (key as u32).wrapping_add(scatter) & !HASH_MARK
}

/// How many of the first values surely need no counting. It looks at four at a time.
#[inline(always)]
pub(super) fn leading_scalars(values: &[Value]) -> usize {
    const { assert!((Tag::Str as u8).is_power_of_two()) };
    let are_scalars = |four: &&[Value; 4]| four.iter().fold(0, |tags, value| tags | value.tag() as u8) < Tag::Str as u8;
    4 * values.as_chunks().0.iter().take_while(are_scalars).count()
}

impl Bucket {
    #[inline(always)]
    pub fn key(&self) -> KeyRef<'_> {
        if self.hash & HASH_MARK == 0 {
            return KeyRef::Int(self.key as i64);
        }
        // SAFETY: a marked hash means that the key is a string that the bucket owns.
        KeyRef::Str(unsafe { &*(&raw const self.key).cast::<Str>() })
    }

    #[inline(always)]
    unsafe fn release_key(&mut self) {
        if self.hash & HASH_MARK != 0 {
            drop(Str::from_address(self.key as usize));
        }
    }
}

impl Storage {
    pub(super) const fn empty(count: i32) -> Self {
        Self {
            count,
            len: 0,
            packed_len: 0,
            packed_capacity: 0,
            data: ptr::dangling_mut::<Value>().cast(),
            hash_len: 0,
            hash_capacity: 0,
            next_key: i64::MIN,
            cursor: 0,
            margin: 0,
        }
    }

    #[inline(always)]
    pub fn is_packed(&self) -> bool {
        self.hash_capacity == 0
    }

    /// Positions in use, holes included.
    #[inline(always)]
    pub fn end(&self) -> u32 {
        self.packed_len | self.hash_len
    }

    #[inline(always)]
    pub fn packed(&self, position: u32) -> *mut Value {
        self.data.cast::<Value>().wrapping_add(position as usize)
    }

    #[inline(always)]
    pub fn bucket(&self, position: u32) -> *mut Bucket {
        self.data.cast::<Bucket>().wrapping_add(position as usize)
    }

    #[inline(always)]
    pub(super) fn slot(&self, position: u32) -> *mut Value {
        if self.is_packed() { self.packed(position) } else { self.bucket(position).cast() }
    }

    #[inline(always)]
    pub(super) fn chain(&self, hash: u32) -> *mut u32 {
        self.data.cast::<u32>().wrapping_sub(1 + (hash & (2 * self.hash_capacity - 1)) as usize)
    }

    /// The allocation behind `data`, and its size.
    fn block(&self) -> (*mut u8, usize) {
        let (before, size) = match self.hash_capacity as usize {
            0 => (self.margin as usize * VALUE, (self.margin + self.packed_capacity) as usize * VALUE),
            capacity => (capacity * 2 * size_of::<u32>(), capacity * HASHED_ENTRY),
        };
        (self.data.wrapping_sub(before), size)
    }

    #[inline]
    unsafe fn free_block(&mut self) {
        let (block, size) = self.block();
        if size != 0 {
            heap::free(NonNull::new_unchecked(block), size);
        }
    }

    #[inline(always)]
    fn search(&self, hash: u32, is_key: impl Fn(u64) -> bool, secret_hash: impl Fn() -> u32) -> Option<NonNull<Value>> {
        if self.is_packed() {
            return None;
        }
        // SAFETY: chains link only buckets that are in use.
        unsafe {
            let mut position = *self.chain(hash);
            loop {
                while is_position(position) {
                    let bucket = self.bucket(position);
                    if (*bucket).hash == hash && is_key((*bucket).key) {
                        return Some(NonNull::new_unchecked(bucket.cast()));
                    }
                    position = (*bucket).next;
                }
                if position == END_OF_CHAIN || !collisions::IS_ENABLED {
                    return None;
                }
                core::hint::cold_path();
                position = flip(*self.chain(secret_hash()));
            }
        }
    }

    #[inline(always)]
    pub fn find_int(&self, key: i64) -> Option<NonNull<Value>> {
        if (key as u64) < u64::from(self.packed_len) {
            let slot = self.packed(key as u32);
            // SAFETY: the position is in use.
            return unsafe { (!(*slot).is_undef()).then(|| NonNull::new_unchecked(slot)) };
        }
        self.search(hash_int(key), |known| known == key as u64, || secret::hash_int(key))
    }

    #[inline(always)]
    pub fn find_str(&self, key: &Str) -> Option<NonNull<Value>> {
        self.search(key.hash(), |known| *Self::string_key(known) == *key, || secret::hash_bytes(key))
    }

    /// As [`Self::find_str`], in code that makes no call and so saves no register. `None` if it would have to.
    #[inline(always)]
    pub fn try_find_str(&self, key: &Str) -> Option<Option<NonNull<Value>>> {
        let hash = key.quick_hash()?;
        if self.is_packed() || self.surely_lacks(hash) {
            return Some(None);
        }
        // SAFETY: as in `search`.
        unsafe {
            let mut position = *self.chain(hash);
            while is_position(position) {
                let bucket = self.bucket(position);
                if (*bucket).hash == hash && Self::string_key((*bucket).key).quick_eq(key)? {
                    return Some(Some(NonNull::new_unchecked(bucket.cast())));
                }
                position = (*bucket).next;
            }
            (position == END_OF_CHAIN).then_some(None)
        }
    }

    pub(super) fn find_bytes(&self, key: &[u8]) -> Option<NonNull<Value>> {
        let is_key = |known| bytes_equal(&Self::string_key(known), key);
        self.search(crate::string::hash_bytes(key), is_key, || secret::hash_bytes(key))
    }

    #[inline(always)]
    fn string_key(known: u64) -> ManuallyDrop<Str> {
        // SAFETY: the hashes matched, so the key is a string; its share is only borrowed.
        ManuallyDrop::new(unsafe { Str::from_address(known as usize) })
    }

    #[inline(always)]
    pub(super) fn find(&self, key: KeyRef<'_>) -> Option<NonNull<Value>> {
        match key {
            KeyRef::Int(index) => self.find_int(index),
            KeyRef::Str(text) => self.find_str(text),
        }
    }

    pub(super) fn position_of(&self, slot: NonNull<Value>) -> u32 {
        let stride = if self.is_packed() { VALUE } else { size_of::<Bucket>() };
        ((slot.addr().get() - self.data.addr()) / stride) as u32
    }

    /// Makes room for `capacity` values in a packed array.
    #[inline(never)]
    pub(super) unsafe fn reserve_packed(&mut self, capacity: u32) {
        let ((block, size), used) = (self.block(), self.packed_len as usize * VALUE);
        let new_size = heap::block_size((capacity as usize).saturating_mul(VALUE));
        if size != 0 && self.margin == 0 {
            self.data = heap::resize(NonNull::new_unchecked(block), size, new_size, used).as_ptr();
        } else {
            let data = heap::allocate(new_size).as_ptr();
            ptr::copy_nonoverlapping(self.data, data, used);
            self.free_block();
            (self.data, self.margin) = (data, 0);
        }
        self.packed_capacity = (new_size / VALUE) as u32;
    }

    /// # Safety
    /// The array must be packed and unshared.
    #[inline]
    pub unsafe fn grow_packed(&mut self) {
        self.reserve_packed(self.packed_len.saturating_mul(2).max(SMALLEST));
    }

    /// An unshared copy.
    ///
    /// # Safety
    /// The array must be permanent, so that nothing in it needs counting.
    #[inline]
    pub unsafe fn copy_of_permanent(&self) -> super::Array {
        super::Array(self.copy_bits(1, 0, heap::allocate))
    }

    #[inline(always)]
    pub(super) unsafe fn push_packed(&mut self, value: Value) -> *mut Value {
        if self.packed_len == self.packed_capacity {
            self.grow_packed();
        }
        let slot = self.packed(self.packed_len);
        slot.write(value);
        self.packed_len += 1;
        self.len += 1;
        slot
    }

    /// Moves the elements, in order and without holes, into a hashed layout with room for `capacity`.
    #[inline(never)]
    pub(super) unsafe fn rehash(&mut self, capacity: u32) {
        let mut old = ptr::read(self);
        let capacity = capacity.max(SMALLEST).next_power_of_two();
        let heads = capacity as usize * 2 * size_of::<u32>();
        let block = heap::allocate((capacity as usize).saturating_mul(HASHED_ENTRY)).as_ptr();
        block.write_bytes(0xFF, heads);
        *self = Self { data: block.add(heads), hash_capacity: capacity, ..Self::empty(old.count) };
        self.next_key = if old.packed_len > 0 { old.packed_len.into() } else { old.next_key };
        self.cursor = old.cursor;
        if old.len != old.end() {
            let compacted = |from: u32| (0..from.min(old.end())).filter(|&at| !(*old.slot(at)).is_undef()).count();
            self.cursor = compacted(old.cursor) as u32;
            iterators::move_positions(self, |from| compacted(from) as u32);
        }
        for position in 0..old.end() {
            let slot = old.slot(position);
            if (*slot).is_undef() {
                continue;
            }
            let (key, hash) = if old.is_packed() {
                (position.into(), hash_int(position.into()))
            } else {
                ((*old.bucket(position)).key, (*old.bucket(position)).hash)
            };
            self.link(key, hash, slot.read());
        }
        self.review_rehash(&old);
        old.free_block();
    }

    #[inline(always)]
    unsafe fn link(&mut self, key: u64, hash: u32, value: Value) -> *mut Value {
        let (bucket, chain) = (self.bucket(self.hash_len), self.chain(hash));
        bucket.write(Bucket { value, key, hash, next: *chain });
        *chain = self.hash_len;
        self.hash_len += 1;
        self.len += 1;
        bucket.cast()
    }

    /// Adds an element under a key that is not there yet.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) unsafe fn insert_new(&mut self, key: KeyRef<'_>, value: Value) -> *mut Value {
        if self.hash_len != self.hash_capacity {
            self.insert_hashed(key, value)
        } else if key == KeyRef::Int(self.packed_len.into()) && self.packed_len < self.packed_capacity {
            self.push_packed(value)
        } else {
            self.insert_without_bucket(key, value)
        }
    }

    /// What [`Self::rehash`] does to a packed array with no position in use, with no call.
    #[inline(always)]
    unsafe fn start_hashed(&mut self) {
        const HEADS: usize = 2 * SMALLEST as usize;
        self.free_block();
        let heads = heap::allocate(SMALLEST as usize * HASHED_ENTRY).cast::<[u32; HEADS]>();
        heads.write([END_OF_CHAIN; HEADS]);
        (self.data, self.hash_capacity, self.packed_capacity, self.margin) =
            (heads.add(1).as_ptr().cast(), SMALLEST, 0, 0);
    }

    /// For an array that is packed or full.
    #[inline(never)]
    unsafe fn insert_without_bucket(&mut self, key: KeyRef<'_>, value: Value) -> *mut Value {
        if let KeyRef::Int(index) = key
            && self.is_packed()
        {
            if index == i64::from(self.packed_len) {
                return self.push_packed(value);
            }
            if let Some(slot) = self.open_packed_slot(index) {
                slot.write(value);
                self.len += 1;
                return slot;
            }
        }
        if self.is_packed() && self.packed_len == 0 {
            self.start_hashed();
            return self.insert_hashed(key, value);
        }
        self.rehash((self.len + self.len / 8 + 1).max(if self.is_packed() { SMALLEST } else { 8 }));
        self.insert_hashed(key, value)
    }

    #[inline(always)]
    unsafe fn insert_hashed(&mut self, key: KeyRef<'_>, value: Value) -> *mut Value {
        let slot = match key {
            KeyRef::Int(index) => {
                self.next_key = self.next_key.max(index.saturating_add(1));
                self.link(index as u64, hash_int(index), value)
            }
            KeyRef::Str(text) => self.link(text.clone().into_address() as u64, text.hash(), value),
        };
        if self.may_have_long_chain() && (*slot.cast::<Bucket>()).next != END_OF_CHAIN {
            self.review_last_link();
        }
        slot
    }

    /// The slot for `index`, if using it keeps the array in key order and dense enough to stay packed.
    unsafe fn open_packed_slot(&mut self, index: i64) -> Option<*mut Value> {
        let index = u32::try_from(index).ok()?;
        if index < self.packed_len {
            let is_last =
                self.packed_len - index <= 8 && (index..self.packed_len).all(|at| (*self.packed(at)).is_undef());
            if is_last {
                // The element is new, so a loop that has passed its position must still meet it.
                iterators::move_positions(self, |from| from.min(index));
            }
            return is_last.then(|| self.packed(index));
        }
        if index / 3 > self.len + 2 {
            return None;
        }
        if index >= self.packed_capacity {
            self.reserve_packed(index.saturating_mul(2).max(SMALLEST));
        }
        (self.packed_len..index).for_each(|hole| self.packed(hole).write(Value::UNDEF));
        self.packed_len = index + 1;
        Some(self.packed(index))
    }

    /// Removes the element at a position that has one.
    pub(super) unsafe fn remove_at(&mut self, position: u32) -> Value {
        let value = (*self.slot(position)).take();
        self.len -= 1;
        if self.is_packed() {
            return value;
        }
        let mut link = self.chain((*self.bucket(position)).hash);
        if collisions::IS_ENABLED && !is_position(*link) {
            self.unlink_keyed(position);
        } else {
            while *link != position {
                link = &raw mut (*self.bucket(*link)).next;
            }
            *link = (*self.bucket(position)).next;
        }
        let bucket = &mut *self.bucket(position);
        bucket.release_key();
        (bucket.key, bucket.hash) = (0, 0);
        if position + 1 == self.hash_len {
            while self.hash_len > 0 && (*self.slot(self.hash_len - 1)).is_undef() {
                self.hash_len -= 1;
            }
            let end = self.hash_len;
            self.cursor = self.cursor.min(end);
            iterators::move_positions(self, |from| from.min(end));
        }
        value
    }

    /// A packed array cannot give up the holes at its end, since its length is its next key, and finding its last element
    /// passes over them all. So one that has many becomes hashed.
    #[inline]
    pub(super) unsafe fn shed_trailing_holes(&mut self) {
        const MOST_HOLES: u32 = 32;
        let Some(first) = self.packed_len.checked_sub(MOST_HOLES) else { return };
        if (first..self.packed_len).rev().all(|position| (*self.packed(position)).is_undef()) {
            self.rehash(self.len);
        }
    }

    /// A bitwise copy, with every position kept, whose elements and keys the caller must retain.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    unsafe fn copy_bits(
        &self,
        count: i32,
        filter_words: u32,
        allocate: impl Fn(usize) -> NonNull<u8>,
    ) -> NonNull<Storage> {
        let mut copy = Storage { count, margin: 0, ..ptr::read(self) };
        if !self.is_packed() {
            let (block, size) = self.block();
            let heads = self.data.addr() - block.addr();
            let new_block = allocate(size).as_ptr();
            ptr::copy_nonoverlapping(block, new_block, heads + self.hash_len as usize * size_of::<Bucket>());
            copy.data = new_block.add(heads);
        } else {
            let size = heap::block_size(self.packed_len.max(SMALLEST) as usize * VALUE);
            copy.data = allocate(size).as_ptr();
            copy.packed_capacity = (size / VALUE) as u32;
            if self.packed_len != 0 {
                ptr::copy_nonoverlapping(self.data, copy.data, self.packed_len as usize * VALUE);
            }
        }
        let header = allocate(size_of::<Storage>() + filter_words as usize * size_of::<u64>()).cast();
        header.write(copy);
        header
    }

    #[inline(never)]
    pub(super) unsafe fn duplicate(&self) -> NonNull<Storage> {
        let header = self.copy_bits(1, 0, heap::allocate);
        let copy = header.as_ref();
        let retain = |slot: *mut Value| match (*slot).as_reference() {
            // An array that refers to itself has to keep doing so.
            Some(link) if link.get().bits() == ptr::from_ref(self).addr() as u64 => slot.write((*slot).clone()),
            Some(_) => slot.write((*slot).copied_element()),
            None => core::mem::forget((*slot).clone()),
        };
        (copy.leading_scalars()..copy.packed_len).for_each(|position| retain(copy.packed(position)));
        for position in 0..copy.hash_len {
            let bucket = copy.bucket(position);
            retain(bucket.cast());
            core::mem::forget((*bucket).key().to_key());
        }
        iterators::note_copy(self, copy);
        header
    }

    /// A copy of script lifetime, given its elements in permanent form.
    pub(super) unsafe fn duplicate_permanently(&self, values: impl Iterator<Item = Value>) -> NonNull<Storage> {
        let mut header = self.copy_bits(count::PERMANENT, self.filter_words_wanted(), heap::allocate_permanent);
        header.expose_provenance();
        header.as_mut().add_filter();
        let copy = header.as_ref();
        for (position, value) in (0..copy.end()).filter(|&at| !(*self.slot(at)).is_undef()).zip(values) {
            copy.slot(position).write(value);
            if !copy.is_packed()
                && let KeyRef::Str(text) = (*self.bucket(position)).key()
            {
                (*copy.bucket(position)).key = text.interned().into_address() as u64;
            }
        }
        header
    }

    #[inline(always)]
    fn leading_scalars(&self) -> u32 {
        // SAFETY: those values are in use.
        leading_scalars(unsafe { core::slice::from_raw_parts(self.packed(0), self.packed_len as usize) }) as u32
    }

    #[inline]
    pub(super) unsafe fn drop_contents(&mut self) {
        if self.is_packed() {
            let first = self.leading_scalars();
            heap::drop_children(self.packed(first), (self.packed_len - first) as usize, VALUE);
        } else {
            for bucket in (0..self.hash_len).map(|position| self.bucket(position)) {
                (*bucket).release_key();
                heap::drop_child(bucket.cast());
            }
        }
        self.free_block();
    }
}
