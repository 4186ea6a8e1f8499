//! A trait object that can be downcast with no virtual call, which would be much of the cost of a container's method.

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::ops::Deref;

pub struct TypedBox<D: ?Sized> {
    id: TypeId,
    contents: Box<D>,
}

impl<D: ?Sized> TypedBox<D> {
    /// # Safety
    /// `id` must be that of the type behind the trait object.
    pub(crate) unsafe fn new(id: TypeId, contents: Box<D>) -> Self {
        Self { id, contents }
    }

    #[inline(always)]
    pub(crate) fn downcast_mut<T: Any>(&mut self) -> Option<&mut T> {
        // SAFETY: by the contract of `new`.
        (self.id == TypeId::of::<T>()).then(|| unsafe { &mut *(&raw mut *self.contents).cast() })
    }

    pub fn into_box(self) -> Box<D> {
        self.contents
    }
}

impl<D: ?Sized> Deref for TypedBox<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.contents
    }
}
