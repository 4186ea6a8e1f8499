//! The defence against keys that were chosen to collide.
//!
//! Hashes are the same in every process, so anyone can find such keys. A table in which a chain gets long becomes
//! *keyed*: it chooses chains by a secret hash. Its heads are stored [`flip`]ped, which makes every chain look ended to
//! an ordinary search. So a hit in an ordinary table costs nothing more, and a miss one comparison.

use super::KeyRef;
use super::storage::{END_OF_CHAIN, Storage};

/// A board has no secret here, and too little memory for a table that would take long to search.
pub(super) const IS_ENABLED: bool = cfg!(not(target_os = "none"));
pub(super) const LONGEST_CHAIN: u32 = 32;

/// Its own inverse. No result is a position or [`END_OF_CHAIN`].
#[inline(always)]
pub(super) const fn flip(head: u32) -> u32 {
    (END_OF_CHAIN - 2).wrapping_sub(head)
}

#[inline(always)]
pub(super) const fn is_position(link: u32) -> bool {
    link.cast_signed() >= 0
}

#[cfg(not(target_os = "none"))]
pub(super) mod secret {
    use core::hash::BuildHasher;
    use core::sync::atomic::{AtomicU64, Ordering};
    use std::hash::RandomState;
    use std::sync::LazyLock;

    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static MULTIPLIER: AtomicU64 = AtomicU64::new(0);

    pub fn prepare() {
        MULTIPLIER.store(HASHER.hash_one(0) | 1, Ordering::Relaxed);
    }

    /// The top bits of a product, which are the well mixed ones. It makes no call, so that `find_int` makes none.
    #[inline(always)]
    pub fn hash_int(key: i64) -> u32 {
        (key as u64).wrapping_mul(MULTIPLIER.load(Ordering::Relaxed)).swap_bytes() as u32
    }

    #[cold]
    #[inline(never)]
    pub fn hash_bytes(key: &[u8]) -> u32 {
        HASHER.hash_one(key) as u32
    }
}

#[cfg(target_os = "none")]
pub(super) mod secret {
    pub use crate::array::storage::hash_int;
    pub use crate::string::hash_bytes;

    pub fn prepare() {}
}

impl Storage {
    #[inline(always)]
    pub(super) fn may_have_long_chain(&self) -> bool {
        IS_ENABLED && self.hash_capacity > LONGEST_CHAIN
    }

    #[inline(always)]
    pub(super) unsafe fn is_keyed(&self) -> bool {
        self.may_have_long_chain() && self.chain(0).read().cast_signed() < END_OF_CHAIN.cast_signed()
    }

    unsafe fn is_long(&self, mut position: u32) -> bool {
        for _ in 0..LONGEST_CHAIN {
            if position == END_OF_CHAIN {
                return false;
            }
            position = (*self.bucket(position)).next;
        }
        true
    }

    unsafe fn keyed_chain_of(&self, position: u32) -> *mut u32 {
        self.chain(match (*self.bucket(position)).key() {
            KeyRef::Int(index) => secret::hash_int(index),
            KeyRef::Str(text) => secret::hash_bytes(text),
        })
    }

    unsafe fn link_keyed(&mut self, position: u32) {
        let chain = self.keyed_chain_of(position);
        (*self.bucket(position)).next = flip(chain.replace(flip(position)));
    }

    #[cold]
    pub(super) unsafe fn unlink_keyed(&mut self, position: u32) {
        let (chain, next) = (self.keyed_chain_of(position), (*self.bucket(position)).next);
        let mut earlier = flip(*chain);
        if earlier == position {
            return chain.write(flip(next));
        }
        while (*self.bucket(earlier)).next != position {
            earlier = (*self.bucket(earlier)).next;
        }
        (*self.bucket(earlier)).next = next;
    }

    #[cold]
    unsafe fn make_keyed(&mut self) {
        secret::prepare();
        (0..2 * self.hash_capacity).for_each(|index| self.chain(index).write(flip(END_OF_CHAIN)));
        for position in 0..self.hash_len {
            if !(*self.bucket(position)).value.is_undef() {
                self.link_keyed(position);
            }
        }
    }

    /// After the last bucket has been linked in the ordinary way to a chain that did not look empty.
    #[inline(never)]
    pub(super) unsafe fn review_last_link(&mut self) {
        let position = self.hash_len - 1;
        let (hash, next) = ((*self.bucket(position)).hash, (*self.bucket(position)).next);
        if !is_position(next) {
            self.chain(hash).write(next);
            self.link_keyed(position);
        } else if self.is_long(next) {
            self.make_keyed();
        }
    }

    /// After the elements of `old` have been linked in the ordinary way. Only a table that shrinks joins chains.
    #[inline]
    pub(super) unsafe fn review_rehash(&mut self, old: &Storage) {
        let has_long_chain = || (0..2 * self.hash_capacity).any(|index| self.is_long(*self.chain(index)));
        if self.may_have_long_chain() && (old.is_keyed() || old.end() > self.hash_capacity && has_long_chain()) {
            self.make_keyed();
        }
    }
}
