//! Running out of memory where there is no operating system.
//!
//! `memory_limit` stops most scripts in time. But a small heap can refuse a block that the limit allows, and the code
//! that asked for it cannot go on. As PHP does, the request then ends from where it stands.

use core::sync::atomic::{AtomicPtr, Ordering};

use phpr_engine::Vm;

static RUNNING: AtomicPtr<Vm> = AtomicPtr::new(core::ptr::null_mut());

pub(crate) fn watch(vm: *mut Vm) {
    RUNNING.store(vm, Ordering::Relaxed);
}

/// For a global allocator that cannot find `bytes`: reports PHP's fatal error, runs the shutdown functions, and gives
/// the exit status. That needs memory too, so free a reserve first. `None` if there is no engine, or if this is
/// already under way.
///
/// # Safety
/// The caller must never return to the code that asked for the memory, nor use the engine or its values again.
pub unsafe fn end_request(bytes: usize) -> Option<u8> {
    let vm = RUNNING.swap(core::ptr::null_mut(), Ordering::Relaxed).as_mut()?;
    vm.memory_exhausted(bytes);
    // No code will return to the frames, but they stay linked: the globals are in the outermost one.
    vm.unwinding = None;
    Some(vm.finish_request())
}

/// Forgets the engine and all its memory without freeing any, so that another can start on a heap that is reset.
///
/// # Safety
/// The engine and its values must never be used or dropped again.
pub unsafe fn forget_engine() {
    watch(core::ptr::null_mut());
    phpr_engine::value::heap::forget_everything();
    crate::claim::owners::set_taken(false);
}

/// Has garbage cycles collected soon. For an allocator that is filling up while `memory_limit` is still far off.
pub fn ask_for_collection() {
    phpr_engine::value::heap::raise(phpr_engine::value::heap::Interrupt::Collect);
}
