//! Telling quickly that a constant table lacks a key.
//!
//! Class maps and lists of words are mostly asked for keys that they lack, and seldom enough to have left the
//! processor's cache. So a permanent hashed array has a Bloom filter right after its header, of one byte
//! for each bucket. A copy has none, and a board goes without.

use super::storage::Storage;

fn bits_of(hash: u32) -> u64 {
    1 << (hash & 63) | 1 << (hash >> 6 & 63)
}

impl Storage {
    /// How many words the filter of a permanent copy has: zero or a power of two.
    pub(super) fn filter_words_wanted(&self) -> u32 {
        if cfg!(target_os = "none") { 0 } else { self.hash_capacity.div_ceil(8) }
    }

    /// The filter lies outside the header, and so is reached by its address.
    #[inline(always)]
    fn filter_word(&self, hash: u32) -> *mut u64 {
        let start = core::ptr::with_exposed_provenance_mut::<u64>(core::ptr::from_ref(self).wrapping_add(1).addr());
        start.wrapping_add((hash >> 12 & (self.margin - 1)) as usize)
    }

    /// # Safety
    /// The header must be exposed, and be followed by room for [`Self::filter_words_wanted`].
    pub(super) unsafe fn add_filter(&mut self) {
        let words = self.filter_words_wanted();
        if words != 0 {
            self.margin = words;
            self.filter_word(0).write_bytes(0, words as usize);
            for hash in (0..self.hash_len).map(|position| (*self.bucket(position)).hash) {
                *self.filter_word(hash) |= bits_of(hash);
            }
        }
    }

    /// A `false` proves nothing.
    #[inline(always)]
    pub(super) fn surely_lacks(&self, hash: u32) -> bool {
        // SAFETY: a hashed array has a margin only if `add_filter` has filled it.
        self.margin != 0 && !self.is_packed() && unsafe { !*self.filter_word(hash) & bits_of(hash) != 0 }
    }
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use crate::{Array, Str, Value};

    #[test]
    fn a_filter_turns_away_most_strangers_and_no_key() {
        let name = |number| Str::from(format!("key {number}"));
        for size in [1, 8, 9, 100, 1000] {
            let mut table = Array::new();
            (0..size).for_each(|number| table.set(&name(number), Value::NULL));
            let constant = table.to_permanent().unwrap();
            assert!((0..size).all(|number| !constant.storage().surely_lacks(name(number).hash())));
            assert!(
                (size..size + 1000).filter(|&number| constant.storage().surely_lacks(name(number).hash())).count()
                    > 850
            );

            let mut copy = constant.clone();
            copy.set(&name(-1), Value::NULL);
            assert!(!copy.storage().surely_lacks(name(-1).hash()));
        }
    }
}
