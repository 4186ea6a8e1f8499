//! One engine for each request heap, since the end of a request drops all that is on it.

/// The right to use this thread's heap.
pub struct Claim(());

#[cfg(not(target_os = "none"))]
mod owners {
    use std::sync::{Mutex, PoisonError};
    use std::vec::Vec;

    /// By address, because a build may have one heap for all threads.
    static HEAPS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

    /// Returns whether the heap was taken before.
    pub fn set_taken(is_taken: bool) -> bool {
        let own = phpr_engine::value::heap::heap().addr();
        let mut heaps = HEAPS.lock().unwrap_or_else(PoisonError::into_inner);
        let was_taken = heaps.contains(&own);
        heaps.retain(|&heap| heap != own);
        heaps.extend(is_taken.then_some(own));
        was_taken
    }
}

#[cfg(target_os = "none")]
pub mod owners {
    use core::sync::atomic::{AtomicBool, Ordering};

    static IS_TAKEN: AtomicBool = AtomicBool::new(false);

    pub fn set_taken(is_taken: bool) -> bool {
        IS_TAKEN.swap(is_taken, Ordering::AcqRel)
    }
}

impl Claim {
    pub fn take() -> Option<Claim> {
        (!owners::set_taken(true)).then(|| Claim(()))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        owners::set_taken(false);
    }
}
