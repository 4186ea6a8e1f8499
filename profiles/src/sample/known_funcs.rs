//! Telling a function's address from any other word, without reading through it and without allocating.

use std::ptr;

use phpr_engine::Func;

const INDEX_BITS: u32 = 18;
const SLOTS: usize = 1 << INDEX_BITS;

/// A set with open addressing. Once it is three quarters full, further functions stay unknown.
pub struct KnownFuncs {
    slots: Vec<Option<&'static Func>>,
    count: usize,
    newest: Option<&'static Func>,
}

impl KnownFuncs {
    pub fn new() -> Self {
        Self { slots: vec![None; SLOTS], count: 0, newest: None }
    }

    /// Where `address` is, or would go.
    fn position(&self, address: usize) -> usize {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let mut index = ((address as u64).wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - INDEX_BITS)) as usize;
        while self.slots[index].is_some_and(|func| ptr::from_ref(func).addr() != address) {
            index = (index + 1) % SLOTS;
        }
        index
    }

    /// Takes in the functions that were made since the last time.
    pub fn catch_up(&mut self) {
        let known = std::mem::replace(&mut self.newest, Func::newest_first().next());
        for func in Func::newest_first().take_while(|&func| Some(func) != known).take(SLOTS / 4 * 3 - self.count) {
            let position = self.position(ptr::from_ref(func).addr());
            self.slots[position] = Some(func);
            self.count += 1;
        }
    }

    pub fn get(&self, address: usize) -> Option<&'static Func> {
        self.slots[self.position(address)]
    }
}
