//! Changing many elements at once.

use core::ops::Range;
use core::ptr;

use super::storage::leading_scalars;
use super::{Array, KeyRef, iterators};
use crate::Value;

/// Appends, as [`Array::push`] does.
impl<T: Into<Value>> Extend<T> for Array {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let mut values = values.into_iter();
        let expected = values.size_hint().0.min(Self::MAX_LEN) as u32;
        if expected > 1 && !self.storage().is_packed() {
            self.reserve_hashed(expected);
            let (first, storage) = (self.next_key(), self.separate());
            for (key, value) in (first..first.saturating_add(expected.into())).zip(&mut values) {
                // SAFETY: the storage is unshared, and no key at or past the next one is in use.
                unsafe { storage.insert_new(KeyRef::Int(key), value.into()) };
            }
        }
        if expected > 0 && self.storage().is_packed() {
            self.reserve_packed(expected);
            let storage = self.separate();
            let (first, mut written) = (storage.packed(storage.packed_len), 0);
            while written < expected
                && let Some(value) = values.next()
            {
                // SAFETY: there is room for `expected` values after those in use, and the array is borrowed.
                unsafe { first.add(written as usize).write(value.into()) };
                written += 1;
            }
            storage.packed_len += written;
            storage.len += written;
        }
        values.for_each(|value| self.push(value));
    }
}

impl Array {
    /// Makes room for `more` elements in a hashed array.
    fn reserve_hashed(&mut self, more: u32) {
        let storage = self.separate();
        if storage.hash_capacity - storage.hash_len < more {
            // SAFETY: the storage is unshared.
            unsafe { storage.rehash(storage.len + more) };
        }
    }

    /// Adds an element under a key that the caller knows to be missing, with no search.
    #[inline]
    pub fn add_new(&mut self, key: KeyRef<'_>, value: Value) {
        debug_assert!(!self.contains(key));
        // SAFETY: the storage is unshared. A key that is there after all would only be listed twice.
        unsafe { self.separate().insert_new(key, value) };
    }

    /// Makes room for `more` values in a packed array.
    #[inline]
    fn reserve_packed(&mut self, more: u32) {
        let storage = self.separate();
        if storage.packed_capacity - storage.packed_len < more {
            // SAFETY: the storage is unshared and packed.
            unsafe { storage.reserve_packed(storage.packed_len + more.max(storage.packed_len / 2)) };
        }
    }

    /// Whether [`Self::as_list`] gives values, and none is a reference.
    #[inline]
    pub fn is_plain_list(&self) -> bool {
        self.as_list().is_some_and(|values| values.iter().all(|value| value.as_reference().is_none()))
    }

    /// Appends what [`Self::as_list`] gives for `source`, as `...` does.
    #[inline]
    pub fn append_list(&mut self, source: &Array) {
        self.append_elements(source.as_list().unwrap_or_default());
    }

    /// Appends what a copy of an array holds for each of these elements.
    #[inline]
    pub fn append_elements(&mut self, elements: &[Value]) {
        if !self.storage().is_packed() || elements.is_empty() {
            return elements.iter().for_each(|element| self.push(element.copied_element()));
        }
        self.reserve_packed(elements.len() as u32);
        let storage = self.separate();
        let (first, scalars) = (storage.packed(storage.packed_len), leading_scalars(elements));
        // SAFETY: there is room for them after the values in use, and a scalar needs no counting.
        unsafe {
            if scalars != 0 {
                ptr::copy_nonoverlapping(elements.as_ptr(), first, scalars);
            }
            (scalars..elements.len()).for_each(|index| first.add(index).write(elements[index].copied_element()));
        }
        storage.packed_len += elements.len() as u32;
        storage.len += elements.len() as u32;
    }

    /// A list of what a copy of an array holds for each of these elements.
    #[inline]
    pub fn of_elements(elements: &[Value]) -> Array {
        let mut list = Array::with_capacity(elements.len());
        list.append_elements(elements);
        list
    }

    /// Replaces a span of a list in place, and returns what was there. `moved` is as for
    /// [`replace_keeping_iterators`](Self::replace_keeping_iterators).
    ///
    /// # Panics
    /// Unless [`Self::as_list`] gives a slice that has the span.
    pub fn splice_list(
        &mut self,
        span: Range<usize>,
        replacement: impl ExactSizeIterator<Item = Value>,
        moved: impl Fn(usize) -> usize,
    ) -> Array {
        let list = self.as_list_mut().expect("only a list is spliced in place");
        let (removed, tail) = (list[span.clone()].iter_mut().map(Value::take).collect(), list.len() - span.end);
        let added = replacement.len();
        self.reserve_packed(added.saturating_sub(span.len()) as u32);
        let storage = self.separate();
        let gap = storage.packed(span.start as u32);
        // SAFETY: the span owns nothing now, there is room for the new length, and the gap is filled with exactly
        // `added` values.
        unsafe {
            ptr::copy(gap.add(span.len()), gap.add(added), tail);
            let filling = replacement.chain(core::iter::repeat(Value::NULL));
            filling.take(added).enumerate().for_each(|(index, value)| gap.add(index).write(value));
        }
        storage.len = (span.start + added + tail) as u32;
        (storage.packed_len, storage.cursor) = (storage.len, 0);
        iterators::move_positions(storage, |from| moved(from as usize) as u32);
        removed
    }

    /// For a hashed rearrangement of `original`: appending goes on from the same key.
    pub fn keep_next_key_of(&mut self, original: &Array) {
        if original.next_key() > self.next_key() {
            self.separate().next_key = original.next_key();
        }
    }
}
