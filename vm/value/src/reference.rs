//! PHP references: a shared box around a value.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr::NonNull;

use crate::Value;
use crate::heap::{self, counted_handle, heap};

/// A typed property bound to a reference, as the engine identifies it. It binds only while that object's slot still
/// holds the reference, which the engine checks on use, so that freeing an object need not tell its references.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TypeSource {
    /// The property's description.
    pub property: NonNull<()>,
    /// Zero for a static property.
    pub object_id: u32,
}

#[derive(Default)]
pub struct TypeSources(pub Vec<TypeSource>);

#[repr(C)]
pub struct RefBox {
    pub count: i32,
    id: u32,
    pub value: Value,
    pub type_sources: Option<Box<TypeSources>>,
}

#[repr(transparent)]
pub struct Ref(NonNull<RefBox>);
counted_handle!(Ref);

impl Ref {
    /// `value` must be neither absent nor a reference.
    #[inline]
    pub fn new(value: Value) -> Ref {
        let block = heap::allocate(size_of::<RefBox>()).cast::<RefBox>();
        // SAFETY: the block is fresh and large enough.
        unsafe {
            let id = (*heap()).references.insert(block.as_ptr().expose_provenance());
            block.write(RefBox { count: 1, id, value, type_sources: None });
        }
        Ref(block)
    }

    /// Its place in the heap's table of references.
    #[inline(always)]
    pub fn id(&self) -> u32 {
        // SAFETY: the handle keeps the box alive.
        unsafe { self.0.as_ref().id }
    }

    /// The value, to read at once: PHP code may replace it.
    #[inline(always)]
    pub fn get(&self) -> &Value {
        // SAFETY: the handle keeps the box alive.
        unsafe { &*self.slot() }
    }

    /// The value's address. As with an object's slot, do not hold a borrow of it while PHP code runs.
    #[inline(always)]
    pub fn slot(&self) -> *mut Value {
        self.0.as_ptr().wrapping_byte_add(core::mem::offset_of!(RefBox, value)).cast()
    }

    /// Replaces the value with no type check.
    #[inline]
    pub fn replace(&self, value: Value) -> Value {
        // SAFETY: the handle keeps the box alive.
        unsafe { self.slot().replace(value) }
    }

    /// Changes the value in place with no type check. `change` must not run PHP code.
    #[inline(always)]
    pub fn with<T>(&self, change: impl FnOnce(&mut Value) -> T) -> T {
        // SAFETY: see `slot`.
        change(unsafe { &mut *self.slot() })
    }

    /// Whether a typed property may be bound to this.
    #[inline(always)]
    pub fn may_be_typed(&self) -> bool {
        // SAFETY: the handle keeps the box alive.
        unsafe { self.0.as_ref().type_sources.is_some() }
    }

    pub fn with_type_sources<T>(&self, change: impl FnOnce(&mut Vec<TypeSource>) -> T) -> T {
        // SAFETY: the list is out of the box while it is lent.
        unsafe {
            let mut sources = (*self.0.as_ptr()).type_sources.take().unwrap_or_default();
            let result = change(&mut sources.0);
            (*self.0.as_ptr()).type_sources = Some(sources).filter(|sources| !sources.0.is_empty());
            result
        }
    }

    pub(crate) fn drop_type_sources(&self) {
        // SAFETY: the handle keeps the box alive, and the list is out of it while it is lent.
        drop(unsafe { (*self.0.as_ptr()).type_sources.take() });
    }

    #[inline(never)]
    pub(crate) unsafe fn destroy(block: NonNull<RefBox>) {
        let reference = block.as_ptr();
        (*heap()).references.remove((*reference).id);
        drop((*reference).type_sources.take());
        heap::drop_children(&raw mut (*reference).value, 1, 0);
        heap::free(block.cast(), size_of::<RefBox>());
    }
}
