//! Freeing garbage cycles, and deciding when to look for them.

use alloc::vec::Vec;

use phpr_value::heap::{self, Interrupt, LiveTable};
use phpr_value::{Object, ObjectFlags, Value};

use super::reachability::Graph;
use crate::{Result, Vm};

/// Garbage that had destructors to run is looked at once more, as in PHP.
const ROUNDS: usize = 2;

struct Sweep {
    /// The values freed.
    count: usize,
    live_edges: usize,
    /// The garbage that has destructors to run.
    to_destruct: Vec<Object>,
}

impl Vm {
    /// Returns the number of values freed.
    pub fn collect_cycles(&mut self) -> Result<usize> {
        if self.collector.collecting {
            return Ok(0);
        }
        self.collector.collecting = true;
        let (start, mut freed) = (self.host.monotonic_time(), 0);
        for _ in 0..ROUNDS {
            _ = self.run_finalizers();
            let Sweep { count, live_edges, to_destruct } =
                self.do_chore(crate::observe::Chore::Collecting, Self::free_garbage);
            freed += count;
            self.schedule_collection(live_edges);
            if to_destruct.is_empty() {
                break;
            }
            to_destruct.iter().for_each(|object| self.destruct(object));
            // Destructors that make more garbage would otherwise use up the room, and every new object would collect.
            self.schedule_collection(live_edges);
        }
        self.collector.collecting = false;
        self.collector.time += self.host.monotonic_time().saturating_sub(start);
        self.collector.runs += 1;
        self.collector.collected += freed;
        self.run_finalizers().map(|()| freed)
    }

    /// Frees the garbage that no destructor can see.
    fn free_garbage(&mut self) -> Sweep {
        // SAFETY: the heap is this thread's, and nothing is allocated or freed on it while the graph exists.
        let mut graph = Graph::analyze(unsafe { &*self.heap });
        let live_edges = graph.live_edges();
        let mut objects = graph.dead_objects();
        let needs_destructor = |object: &&Object| object.has_flag(ObjectFlags::NEEDS_DESTRUCTOR);
        let to_destruct: Vec<Object> = objects.iter().filter(needs_destructor).cloned().collect();
        if !to_destruct.is_empty() {
            graph.keep(&to_destruct);
            objects = graph.dead_objects();
        }
        let references = graph.dead_references();
        let count = objects.len() + graph.count_dead_arrays(&objects, &references);
        objects.iter().for_each(|object| self.clear_weak_holders(object));
        objects.iter().for_each(Object::clear);
        references.iter().for_each(|reference| drop(reference.replace(Value::NULL)));
        drop((objects, references));
        Sweep { count, live_edges, to_destruct }
    }

    /// Leaves room for as many new objects as this collection followed edges, so that each pays a constant share of
    /// the next one.
    fn schedule_collection(&mut self, live_edges: usize) {
        // SAFETY: plain fields of this thread's heap.
        for table in unsafe { [&mut (*self.heap).objects, &mut (*self.heap).references] } {
            let live = (1..=table.highest_id()).filter(|&id| table.address_of(id).is_some()).count();
            table.collect_at = live + LiveTable::FIRST_COLLECTION.max(live_edges.min(3 * live + live_edges / 8));
        }
        heap::note_collection();
        heap::take_interrupt(Interrupt::Collect);
    }

    /// The heap has grown enough to ask for a collection: collects, if enabled, and sets the next threshold.
    pub fn collect_when_due(&mut self) -> Result {
        if self.collection_is_enabled() && !self.collector.collecting {
            return self.collect_cycles().map(drop);
        }
        // SAFETY: plain fields of this thread's heap.
        for table in unsafe { [&mut (*self.heap).objects, &mut (*self.heap).references] } {
            table.collect_at = table.highest_id() as usize + LiveTable::FIRST_COLLECTION;
        }
        heap::take_interrupt(Interrupt::Collect);
        Ok(())
    }
}
