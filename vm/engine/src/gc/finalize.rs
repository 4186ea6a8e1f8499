//! Running destructors.

use alloc::vec::Vec;

use phpr_bytecode::{Scope, Visibility};
use phpr_value::heap::{self, Interrupt};
use phpr_value::{Object, ObjectFlags};

use crate::{ObjectExt, Result, Unwind, Vm};

impl Vm {
    /// Runs the destructors of the objects on the heap's queue. An exception that is already pending is set aside
    /// meanwhile, and becomes the previous one of any that they throw.
    pub fn run_finalizers(&mut self) -> Result {
        // The queue is emptied before each destructor, and what an object held goes ahead of its siblings: the order
        // is that of freeing recursively.
        let mut waiting = Vec::new();
        loop {
            heap::take_interrupt(Interrupt::Finalize);
            // SAFETY: the heap is this thread's, and nothing is dropped while the queue is borrowed.
            let queue = unsafe { &mut (*self.heap).finalize_queue };
            let first = queue.pop_front();
            waiting.extend(queue.drain(..).rev());
            let Some(object) = first.or_else(|| waiting.pop()) else { return self.check() };
            self.destruct(&object);
            if object.refcount() == 1 {
                self.clear_weak_holders(&object);
            }
        }
    }

    /// Runs an object's destructor, if it still needs it. What that throws is left pending.
    pub(super) fn destruct(&mut self, object: &Object) {
        if !object.has_flag(ObjectFlags::NEEDS_DESTRUCTOR) {
            return;
        }
        object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
        if matches!(self.unwinding, Some(Unwind::Fatal)) {
            return;
        }
        let earlier = self.unwinding.take();
        _ = self.call_destructor(object);
        match (self.unwinding.take(), earlier) {
            (Some(Unwind::Exception(thrown)), Some(Unwind::Exception(previous))) => {
                self.chain_exception(&thrown, previous);
                self.unwinding = Some(Unwind::Exception(thrown));
            }
            (thrown, earlier) => self.unwinding = thrown.or(earlier),
        }
    }

    fn call_destructor(&mut self, object: &Object) -> Result {
        let class = object.class();
        if let Some(destruct) = class.handlers.destruct {
            return destruct(self, object);
        }
        let Some(destructor) = class.magic.destruct else { return Ok(()) };
        let (scope, root) = (self.scope(), destructor.prototype.get().unwrap_or(destructor).scope.unwrap_or(class));
        let is_visible = match destructor.visibility {
            Visibility::Public => true,
            Visibility::Protected => scope.is_some_and(|scope| scope.is_a(root) || root.is_a(scope)),
            Visibility::Private => scope == Some(class),
        };
        if is_visible {
            return self.call_method(object, destructor, &[]).map(drop);
        }
        let call = alloc::format!("Call to {} {class}::__destruct() from", destructor.visibility.keyword());
        match scope {
            Some(scope) => Err(self.error(format_args!("{call} scope {scope}"))),
            None if self.user_frame().is_some() => Err(self.error(format_args!("{call} global scope"))),
            None => {
                self.warning(format_args!("{call} global scope during shutdown ignored"));
                Ok(())
            }
        }
    }

    /// Unsets, newest first, the globals that are the only holder of an object. Tells whether there were any.
    fn release_sole_globals(&mut self) -> Result<bool> {
        let mut released = false;
        for name in self.variable_names(Scope::Global).iter().rev() {
            let variable = self.find_variable(name, Scope::Global);
            if variable
                .is_some_and(|mut place| place.contents().as_object().is_some_and(|object| object.refcount() == 1))
            {
                released = true;
                self.unset_variable(name, Scope::Global);
                self.run_finalizers()?;
            }
        }
        Ok(released)
    }

    /// At the end of a request: destroys the globals and then every other object, in PHP's order.
    pub fn run_shutdown_destructors(&mut self) -> Result {
        self.run_finalizers()?;
        while self.release_sole_globals()? {}
        while self.destruct_all()? {}
        Ok(())
    }

    /// Tells whether any object needed its destructor. One that a destructor makes may get an id that has been passed.
    fn destruct_all(&mut self) -> Result<bool> {
        let mut found = false;
        // SAFETY: a plain read of this thread's heap.
        for id in 1..=unsafe { (*self.heap).objects.highest_id() } {
            if let Some(object) = Object::with_id(id).filter(|object| object.has_flag(ObjectFlags::NEEDS_DESTRUCTOR)) {
                found = true;
                self.destruct(&object);
                drop(object);
                self.check()?;
                self.run_finalizers()?;
            }
        }
        Ok(found)
    }
}
