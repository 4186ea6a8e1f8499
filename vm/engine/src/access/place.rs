//! Something to write to.

use phpr_value::{Tag, Value};

use crate::Vm;

pub struct Place {
    slot: *mut Value,
    /// What a temporary owned, when it held a value and not an address.
    held: Value,
}

/// What the next instruction does with a fetched place. Some errors depend on it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PlaceUse {
    Element,
    Property,
    Step,
    Reference,
}

impl Place {
    /// # Safety
    /// `slot` must be valid until PHP code runs, and for as long as the place lives if it is in a frame.
    #[inline]
    pub unsafe fn at(slot: *mut Value) -> Place {
        Place { slot, held: Value::UNDEF }
    }

    #[inline]
    pub fn holding(held: Value) -> Place {
        Place { slot: core::ptr::null_mut(), held }
    }

    /// The slot, which may be absent or hold a reference. Valid until PHP code runs or the place moves.
    #[inline]
    pub fn slot(&mut self) -> *mut Value {
        if self.slot.is_null() { &raw mut self.held } else { self.slot }
    }

    /// What the slot holds, which may be a reference.
    #[inline]
    pub(crate) fn contents(&mut self) -> &mut Value {
        // SAFETY: see `at`; whoever runs PHP code pins the place first.
        unsafe { &mut *self.slot() }
    }

    #[inline]
    pub(crate) fn target(&mut self) -> &mut Value {
        self.contents().target_mut()
    }

    /// Makes the place outlast any PHP code, by moving its value into a reference that it shares. A reference that
    /// is left with one owner behaves as a plain value.
    #[cold]
    pub(crate) fn pin(&mut self, vm: &Vm) {
        if !self.slot.is_null() && !vm.stack.contains(self.slot.cast()) {
            *self = Place::holding(self.contents().make_reference().into());
        }
    }

    /// Whether dropping the place frees its contents, so that an address inside them would dangle.
    pub fn is_last_owner(&self) -> bool {
        self.slot.is_null() && self.held.refcount() == Some(1)
    }

    /// Whether it is a mere value, such as a call's result.
    pub fn is_value(&self) -> bool {
        self.slot.is_null() && self.held.tag() != Tag::Ref
    }
}
