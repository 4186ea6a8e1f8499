//! Telling a function's address from any other word, without reading through it and without allocating.

use std::ptr;

use phpr_engine::Func;

const FIRST_SLOTS: usize = 1 << 11;
const MOST_SLOTS: usize = 1 << 20;

/// A set with open addressing. It has all its room from the start, but touches only what it needs. Once that is half
/// full, further functions stay unknown.
pub struct KnownFuncs {
    slots: Vec<Option<&'static Func>>,
    count: usize,
    newest: Option<&'static Func>,
}

impl KnownFuncs {
    pub fn new() -> Self {
        let mut slots = Vec::with_capacity(MOST_SLOTS);
        slots.resize(FIRST_SLOTS, None);
        Self { slots, count: 0, newest: None }
    }

    /// Where `address` is, or would go.
    fn position(&self, address: usize) -> usize {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let mut index =
            ((address as u64).wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - self.slots.len().ilog2())) as usize;
        while self.slots[index].is_some_and(|func| ptr::from_ref(func).addr() != address) {
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }

    /// Takes in the functions that were made since the last time.
    pub fn catch_up(&mut self) {
        let mut known = std::mem::replace(&mut self.newest, Func::newest_first().next());
        let fresh = |known| Func::newest_first().take_while(move |&func| Some(func) != known);
        let wanted = (2 * (self.count + fresh(known).count())).next_power_of_two().min(MOST_SLOTS);
        if wanted > self.slots.len() {
            self.slots.clear();
            self.slots.resize(wanted, None);
            (self.count, known) = (0, None);
        }
        for func in fresh(known).take(MOST_SLOTS / 2 - self.count) {
            let position = self.position(ptr::from_ref(func).addr());
            self.slots[position] = Some(func);
            self.count += 1;
        }
    }

    pub fn get(&self, address: usize) -> Option<&'static Func> {
        self.slots[self.position(address)]
    }
}
