//! Destructors, weak references and the cycle collector.

mod collect;
mod finalize;
pub mod functions;
mod reachability;
mod weak;
mod weak_map;

pub use weak::WeakReference;
pub use weak_map::WeakMap;

#[derive(Default)]
pub struct State {
    collecting: bool,
    time: core::time::Duration,
    /// The host's clock when the VM was made.
    pub(crate) since: core::time::Duration,
    runs: usize,
    collected: usize,
    /// By the id of the object that they watch.
    watchers: hashbrown::HashMap<u32, weak::Watchers>,
}
