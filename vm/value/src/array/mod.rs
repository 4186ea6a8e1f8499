//! PHP's array: ordered, copy-on-write, packed or hashed behind one API.
//!
//! Elements may be references; look through them with [`Value::view`] or [`Value::target`]. Every method that takes
//! `&mut self` first copies an array that is shared.

mod bulk;
mod collisions;
pub mod iterators;
mod key;
mod key_filter;
pub mod storage;

use alloc::vec::Vec;
use core::ptr::NonNull;
use core::{fmt, slice};

pub use key::{Key, KeyRef, integer_key, may_be_integer_key};
use storage::Storage;

use crate::heap::{self, count, counted_handle};
use crate::{Str, Value};

#[repr(transparent)]
pub struct Array(NonNull<Storage>);
counted_handle!(Array);

/// A place in an array's order. It may be a hole, or past the end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct Position(pub u32);

impl Position {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

struct EmptyArray(Storage);
// SAFETY: a permanent array is never written to.
unsafe impl Sync for EmptyArray {}
static EMPTY: EmptyArray = EmptyArray(Storage::empty(count::PERMANENT));

impl Array {
    /// The most elements that an array can hold.
    pub const MAX_LEN: usize = 1 << 30;

    /// The empty array. It allocates nothing.
    #[inline(always)]
    pub fn new() -> Array {
        Array(NonNull::from(&EMPTY.0))
    }

    #[inline(always)]
    fn allocate() -> Array {
        let header = heap::allocate(size_of::<Storage>()).cast();
        // SAFETY: the block is fresh and large enough.
        unsafe { header.write(Storage::empty(1)) };
        Array(header)
    }

    /// An empty array with room for a list of `capacity` values.
    #[inline]
    pub fn with_capacity(capacity: usize) -> Array {
        let mut array = Array::allocate();
        if capacity > 0 {
            let size = heap::block_size(capacity.min(Self::MAX_LEN).saturating_mul(size_of::<Value>()));
            // SAFETY: the array is new.
            let storage = unsafe { array.0.as_mut() };
            storage.data = heap::allocate(size).as_ptr();
            storage.packed_capacity = (size / size_of::<Value>()) as u32;
        }
        array
    }

    /// An empty array with room for `capacity` elements under string or scattered keys.
    pub fn with_hash_capacity(capacity: usize) -> Array {
        let mut array = Array::allocate();
        // SAFETY: the array is unshared.
        unsafe { array.separate().rehash(capacity.min(Self::MAX_LEN) as u32) };
        array
    }

    #[inline(always)]
    pub fn storage(&self) -> &Storage {
        // SAFETY: the handle keeps it alive.
        unsafe { self.0.as_ref() }
    }

    /// Makes this the only handle to its elements.
    #[inline(always)]
    pub fn unshare(&mut self) {
        self.separate();
    }

    #[inline(always)]
    fn separate(&mut self) -> &mut Storage {
        // SAFETY: after the copy, nothing else leads to the storage.
        unsafe {
            if self.refcount() != 1 {
                *self = Array(self.storage().duplicate());
            }
            self.0.as_mut()
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.storage().len as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values, if they are stored as one run with the keys `0..len`. A fast path: some lists are not.
    #[inline(always)]
    pub fn as_list(&self) -> Option<&[Value]> {
        let storage = self.storage();
        // SAFETY: a packed array without holes is `len` values.
        (storage.packed_len == storage.len && storage.is_packed())
            .then(|| unsafe { slice::from_raw_parts(storage.packed(0), self.len()) })
    }

    /// The elements, if they are stored as buckets with no holes. A fast path, as [`Self::as_list`] is.
    #[inline(always)]
    pub fn as_buckets(&self) -> Option<&[storage::Bucket]> {
        let storage = self.storage();
        // SAFETY: a hashed array without holes is `len` buckets.
        (storage.hash_len == storage.len && !storage.is_packed())
            .then(|| unsafe { slice::from_raw_parts(storage.bucket(0), self.len()) })
    }

    /// As [`Self::as_list`], to change or reorder.
    pub fn as_list_mut(&mut self) -> Option<&mut [Value]> {
        let len = self.as_list()?.len();
        // SAFETY: as in `as_list`, and the storage is unshared.
        Some(unsafe { slice::from_raw_parts_mut(self.separate().packed(0), len) })
    }

    /// Whether the keys are `0..len`, in order.
    pub fn is_list(&self) -> bool {
        self.as_list().is_some() || self.keys().zip(0..).all(|(key, index)| key == KeyRef::Int(index))
    }

    #[inline(always)]
    pub fn get<'k>(&self, key: impl Into<KeyRef<'k>>) -> Option<&Value> {
        // SAFETY: the slot lives as long as the borrow of the array.
        self.storage().find(key.into()).map(|slot| unsafe { slot.as_ref() })
    }

    /// Looks up a string key, as given, without making a [`Str`].
    pub fn get_named(&self, key: impl AsRef<[u8]>) -> Option<&Value> {
        // SAFETY: as in `get`.
        self.storage().find_bytes(key.as_ref()).map(|slot| unsafe { slot.as_ref() })
    }

    #[inline]
    pub fn contains<'k>(&self, key: impl Into<KeyRef<'k>>) -> bool {
        self.get(key).is_some()
    }

    #[inline]
    pub fn get_mut<'k>(&mut self, key: impl Into<KeyRef<'k>>) -> Option<&mut Value> {
        // SAFETY: as in `get`, and the storage is unshared.
        self.separate().find(key.into()).map(|mut slot| unsafe { slot.as_mut() })
    }

    /// The element under `key`, added as null if it is missing.
    #[inline]
    pub fn entry<'k>(&mut self, key: impl Into<KeyRef<'k>>) -> &mut Value {
        let (key, storage) = (key.into(), self.separate());
        // SAFETY: the storage is unshared, and only a missing key is inserted.
        unsafe {
            match storage.find(key) {
                Some(mut slot) => slot.as_mut(),
                None => &mut *storage.insert_new(key, Value::NULL),
            }
        }
    }

    /// Replaces or adds an element. A reference that was there is unbound, not written through.
    #[inline]
    pub fn set<'k>(&mut self, key: impl Into<KeyRef<'k>>, value: impl Into<Value>) {
        let (key, value, storage) = (key.into(), value.into(), self.separate());
        // SAFETY: as in `entry`.
        unsafe {
            match storage.find(key) {
                Some(mut slot) => slot.as_mut().set(value),
                None => _ = storage.insert_new(key, value),
            }
        }
    }

    /// Sets an element under a name that is not a decimal integer.
    pub fn set_named(&mut self, key: &str, value: impl Into<Value>) {
        self.set(&Str::from(key), value);
    }

    /// The key that appending would use.
    #[inline]
    pub fn next_key(&self) -> i64 {
        let storage = self.storage();
        match storage.next_key {
            _ if storage.is_packed() => storage.packed_len.into(),
            i64::MIN => 0,
            next => next,
        }
    }

    /// Appends, and returns the new element; `None` when the largest integer key is taken.
    #[inline(always)]
    pub fn try_push(&mut self, value: Value) -> Option<&mut Value> {
        if self.storage().is_packed() {
            // SAFETY: the storage is unshared and packed.
            return Some(unsafe { &mut *self.separate().push_packed(value) });
        }
        self.push_hashed(value)
    }

    #[inline(never)]
    fn push_hashed(&mut self, value: Value) -> Option<&mut Value> {
        let key = self.next_key();
        if key == i64::MAX && self.contains(key) {
            return None;
        }
        // SAFETY: the storage is unshared, and no key at or past the next one is in use.
        Some(unsafe { &mut *self.separate().insert_new(KeyRef::Int(key), value) })
    }

    /// Appends to an array whose keys the caller chose; for a script's array use [`Self::try_push`].
    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) {
        self.try_push(value.into());
    }

    pub fn remove<'k>(&mut self, key: impl Into<KeyRef<'k>>) -> Option<Value> {
        let position = self.position_of(key)?;
        let storage = self.separate();
        // SAFETY: separation keeps positions, and this one has an element.
        unsafe {
            let value = storage.remove_at(position.0);
            storage.shed_trailing_holes();
            Some(value)
        }
    }

    /// `array_pop`: removes the last element, gives its key back for appending, and resets the internal pointer.
    #[inline]
    pub fn pop(&mut self) -> Option<Value> {
        if self.as_list().is_none_or(<[_]>::is_empty) {
            return self.pop_anywhere();
        }
        let storage = self.separate();
        (storage.len, storage.packed_len, storage.cursor) = (storage.len - 1, storage.len - 1, 0);
        // SAFETY: that was the last value of the run.
        Some(unsafe { storage.packed(storage.len).read() })
    }

    fn pop_anywhere(&mut self) -> Option<Value> {
        let position = self.previous_from(self.end())?;
        let was_newest = self.at(position)?.0 == KeyRef::Int(self.next_key().wrapping_sub(1));
        let storage = self.separate();
        // SAFETY: as in `remove`.
        let value = unsafe { storage.remove_at(position.0) };
        match was_newest {
            true if storage.is_packed() => storage.packed_len -= 1,
            true => storage.next_key -= 1,
            false => {}
        }
        storage.cursor = 0;
        Some(value)
    }

    /// `array_shift`: removes the first element and renumbers the integer keys. Constant time on a list.
    pub fn shift(&mut self) -> Option<Value> {
        let first = self.next_from(Position(0))?;
        if !self.storage().is_packed() && self.storage().next_key == i64::MIN {
            return Some(self.shift_named(first));
        }
        if self.as_list().is_none() {
            let value = self.at(first)?.1.clone();
            let mut rest = Array::with_capacity(self.len());
            for (key, value) in self.iter().skip(1) {
                match key {
                    KeyRef::Int(_) => rest.push(value.clone()),
                    KeyRef::Str(_) => rest.set(key, value.clone()),
                }
            }
            self.replace_keeping_iterators(rest, |before| before.saturating_sub(1));
            return Some(value);
        }
        let storage = self.separate();
        // SAFETY: the list has a first value, which `data` now moves past.
        let value = unsafe { storage.packed(0).read() };
        storage.data = storage.packed(1).cast();
        storage.margin += 1;
        storage.packed_capacity -= 1;
        storage.packed_len -= 1;
        storage.len -= 1;
        storage.cursor = 0;
        iterators::move_positions(storage, |from| from.saturating_sub(1));
        Some(value)
    }

    /// With no integer key there is nothing to renumber. The holes are closed once passing them costs as much.
    fn shift_named(&mut self, first: Position) -> Value {
        let storage = self.separate();
        // SAFETY: the storage is unshared, and the position has an element.
        unsafe {
            let value = storage.remove_at(first.0);
            storage.cursor = 0;
            if first.0 / 4 > storage.len.isqrt() + 4 {
                storage.rehash(storage.len + storage.len / 8 + 1);
            }
            value
        }
    }

    #[inline]
    pub fn position_of<'k>(&self, key: impl Into<KeyRef<'k>>) -> Option<Position> {
        self.storage().find(key.into()).map(|slot| Position(self.storage().position_of(slot)))
    }

    /// The position after the last element.
    #[inline(always)]
    pub fn end(&self) -> Position {
        Position(self.storage().end())
    }

    /// The element at exactly this position.
    #[inline(always)]
    pub fn at(&self, position: Position) -> Option<(KeyRef<'_>, &Value)> {
        let storage = self.storage();
        // SAFETY: each arm checks that the position is in use.
        let (key, value) = unsafe {
            if position.0 < storage.packed_len {
                (KeyRef::Int(position.0.into()), &*storage.packed(position.0))
            } else if position.0 < storage.hash_len {
                let bucket = &*storage.bucket(position.0);
                (bucket.key(), &bucket.value)
            } else {
                return None;
            }
        };
        (!value.is_undef()).then_some((key, value))
    }

    #[inline]
    pub fn at_mut(&mut self, position: Position) -> Option<&mut Value> {
        self.at(position)?;
        // SAFETY: separation keeps positions.
        Some(unsafe { &mut *self.separate().slot(position.0) })
    }

    /// The first element's position at or after `start`.
    #[inline]
    pub fn next_from(&self, start: Position) -> Option<Position> {
        (start.0..self.end().0).map(Position).find(|&position| self.at(position).is_some())
    }

    /// The last element's position before `end`.
    #[inline]
    pub fn previous_from(&self, end: Position) -> Option<Position> {
        (0..end.0.min(self.end().0)).rev().map(Position).find(|&position| self.at(position).is_some())
    }

    /// The internal pointer. The current element is the first one at or after it.
    #[inline]
    pub fn cursor(&self) -> Position {
        Position(self.storage().cursor)
    }

    pub fn set_cursor(&mut self, position: Position) {
        if self.cursor() != position {
            self.separate().cursor = position.0;
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> Iter<'_> {
        Iter { array: self, front: 0, back: self.end().0, left: self.len() }
    }

    #[inline(always)]
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = KeyRef<'_>> + ExactSizeIterator + Clone {
        self.iter().map(|(key, _)| key)
    }

    #[inline(always)]
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let storage = &*self.separate();
        // SAFETY: the storage is unshared, and each position is visited once.
        (0..storage.end()).map(|position| unsafe { &mut *storage.slot(position) }).filter(|value| !value.is_undef())
    }

    /// A copy of script lifetime; see [`Value::to_permanent`].
    pub fn to_permanent(&self) -> Option<Array> {
        if self.refcount() < 0 {
            return Some(self.clone());
        }
        if self.end().0 == 0 {
            return Some(Array::new());
        }
        let values = self.values().map(Value::to_permanent).collect::<Option<Vec<_>>>()?;
        // SAFETY: there is one permanent value for each element.
        Some(Array(unsafe { self.storage().duplicate_permanently(values.into_iter()) }))
    }

    #[inline(never)]
    pub(crate) unsafe fn destroy(mut storage: NonNull<Storage>) {
        iterators::note_freed(storage.as_ref());
        storage.as_mut().drop_contents();
        heap::free(storage.cast(), size_of::<Storage>());
    }
}

#[derive(Clone)]
pub struct Iter<'a> {
    array: &'a Array,
    front: u32,
    back: u32,
    left: usize,
}

impl<'a> Iterator for Iter<'a> {
    type Item = (KeyRef<'a>, &'a Value);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.front < self.back {
            self.front += 1;
            if let Some(element) = self.array.at(Position(self.front - 1)) {
                self.left = self.left.saturating_sub(1);
                return Some(element);
            }
        }
        None
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl DoubleEndedIterator for Iter<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        while self.front < self.back {
            self.back -= 1;
            if let Some(element) = self.array.at(Position(self.back)) {
                self.left = self.left.saturating_sub(1);
                return Some(element);
            }
        }
        None
    }
}

impl ExactSizeIterator for Iter<'_> {}

impl<'a> IntoIterator for &'a Array {
    type Item = (KeyRef<'a>, &'a Value);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

/// Collects a list.
impl<T: Into<Value>> FromIterator<T> for Array {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Array {
        let values = values.into_iter();
        let mut array = Array::with_capacity(values.size_hint().0);
        array.extend(values);
        array
    }
}

impl Default for Array {
    fn default() -> Self {
        Array::new()
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_list() {
            return f.debug_list().entries(self.values()).finish();
        }
        f.debug_map().entries(self.iter().map(|(key, value)| (key.to_value(), value))).finish()
    }
}
