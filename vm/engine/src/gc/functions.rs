//! The `gc_*` functions.

use crate::prelude::*;
use crate::runtime::settings::Stage;

const SWITCH: &str = "zend.enable_gc";

#[php_function]
fn gc_collect_cycles(vm: &mut Vm) -> Result<usize> {
    vm.collect_cycles()
}

#[php_function]
fn gc_enabled(vm: &mut Vm) -> bool {
    vm.collection_is_enabled()
}

#[php_function]
fn gc_enable(vm: &mut Vm) {
    vm.set_ini(SWITCH.as_bytes(), Some("1".into()), Stage::Running);
}

#[php_function]
fn gc_disable(vm: &mut Vm) {
    vm.set_ini(SWITCH.as_bytes(), Some("0".into()), Stage::Running);
}

/// The heap keeps its chunks until the request ends, so there are never bytes to give back.
#[php_function]
fn gc_mem_caches() -> i64 {
    0
}

/// There is no root buffer: the table of live objects stands in for it, and the collector's time is not split up.
#[php_function]
fn gc_status(vm: &mut Vm) -> Array {
    // SAFETY: a plain read of this thread's heap.
    let objects = unsafe { &(*vm.heap).objects };
    let mut status = Array::new();
    status.set_named("running", vm.collector.collecting);
    status.set_named("protected", false);
    status.set_named("full", false);
    status.set_named("runs", vm.collector.runs);
    status.set_named("collected", vm.collector.collected);
    status.set_named("threshold", objects.collect_at);
    status.set_named("buffer_size", objects.highest_id());
    status.set_named("roots", 0);
    status.set_named("application_time", vm.host.monotonic_time().saturating_sub(vm.collector.since).as_secs_f64());
    status.set_named("collector_time", vm.collector.time.as_secs_f64());
    status.set_named("destructor_time", 0.0);
    status.set_named("free_time", 0.0);
    status
}

impl Vm {
    pub(super) fn collection_is_enabled(&mut self) -> bool {
        self.ini_bool(SWITCH)
    }
}
