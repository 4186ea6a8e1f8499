//! How a recursive walk over a script's data notices a cycle.

use alloc::vec::Vec;

use foldhash::fast::FixedState;
use hashbrown::HashSet;

/// A board's stack allows none.
const HAS_DEEP_WALKS: bool = cfg!(not(target_os = "none"));
/// So many addresses are searched in order.
const SHALLOW: usize = 32;

/// The addresses of the containers that a walk is inside. A step takes constant time at any depth.
#[derive(Default)]
pub struct Trail {
    shallow: Vec<usize>,
    deep: HashSet<usize, FixedState>,
}

impl Trail {
    pub fn contains(&self, address: usize) -> bool {
        self.shallow.contains(&address) || HAS_DEEP_WALKS && self.deep.contains(&address)
    }

    /// Tells whether it did: not if the walk is already inside.
    pub fn enter(&mut self, address: usize) -> bool {
        if self.shallow.contains(&address) {
            return false;
        }
        if HAS_DEEP_WALKS && (self.shallow.len() == SHALLOW || !self.deep.is_empty()) {
            return self.deep.insert(address);
        }
        self.shallow.push(address);
        true
    }

    /// Walks that fibers interleave may leave in any order.
    pub fn leave(&mut self, address: usize) {
        let was_deep = HAS_DEEP_WALKS && !self.deep.is_empty() && self.deep.remove(&address);
        if !was_deep && let Some(index) = self.shallow.iter().rposition(|&known| known == address) {
            self.shallow.swap_remove(index);
        }
    }
}
