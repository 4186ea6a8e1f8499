//! Finding a built-in by name. A short script searches the static tables; an index is built once that would be slower.

use core::cell::{Cell, OnceCell};

use hashbrown::HashTable;

const SEARCHES_BEFORE_INDEXING: u8 = 24;

pub(crate) struct Index<T> {
    searches: Cell<u8>,
    table: OnceCell<HashTable<(&'static str, T)>>,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { searches: Cell::new(0), table: OnceCell::new() }
    }
}

/// The same for every case of a name. Length and both ends tell nearly all built-in names apart.
fn hash(name: &[u8]) -> u64 {
    let word = |bytes: &[u8]| bytes.iter().fold(0u64, |word, &byte| word << 8 | u64::from(byte | 0x20));
    let (head, tail) = (&name[..name.len().min(8)], &name[name.len().saturating_sub(8)..]);
    let mixed = (word(head).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ word(tail)).wrapping_add(name.len() as u64);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mixed ^ mixed >> 32
}

impl<T: Copy> Index<T> {
    /// `is_same` compares two names; `all` must give the same entries every time.
    pub fn find<I: Iterator<Item = (&'static str, T)>>(
        &self,
        name: &[u8],
        is_same: impl Fn(&[u8], &[u8]) -> bool,
        all: impl Fn() -> I,
    ) -> Option<T> {
        let is_it = |entry: &(&str, T)| is_same(entry.0.as_bytes(), name);
        // A board is shorter of memory than of time.
        if self.searches.get() < SEARCHES_BEFORE_INDEXING || cfg!(target_os = "none") {
            self.searches.set(self.searches.get().saturating_add(1));
            return all().find(is_it).map(|entry| entry.1);
        }
        let hash_of = |entry: &(&str, T)| hash(entry.0.as_bytes());
        let table = self.table.get_or_init(|| {
            let mut table = HashTable::with_capacity(all().count());
            all().for_each(|entry| _ = table.insert_unique(hash_of(&entry), entry, hash_of));
            table
        });
        table.find(hash(name), is_it).map(|entry| entry.1)
    }
}
