//! Resources: counted handles to something that an extension owns.

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::cell::{Cell, RefCell, RefMut};
use core::fmt;
use core::ptr::NonNull;

use crate::heap::{counted_handle, heap};
use crate::typed_box::TypedBox;

/// What a resource holds. Dropping it closes it.
pub trait ResourceData: Any {
    /// The name that `get_resource_type` gives.
    fn type_name(&self) -> &'static str;
}

#[repr(C)]
pub struct ResourceBox {
    count: Cell<i32>,
    id: u32,
    /// Without an id, its place in the heap's table of such resources.
    place: Cell<u32>,
    type_name: Cell<&'static str>,
    data: RefCell<Option<TypedBox<dyn ResourceData>>>,
}

#[repr(transparent)]
pub struct Resource(NonNull<ResourceBox>);
counted_handle!(Resource);

impl Resource {
    const CLOSED: &'static str = "Unknown";

    pub fn new(data: impl ResourceData) -> Resource {
        // SAFETY: a plain field of this thread's heap.
        let id = unsafe {
            (*heap()).last_resource_id += 1;
            (*heap()).last_resource_id
        };
        let resource = Self::with_id(id, data);
        // SAFETY: as above.
        unsafe { (*heap()).resources.insert(id, resource.0.as_ptr().expose_provenance()) };
        resource
    }

    /// The live resources, in the order of their ids.
    pub fn all() -> alloc::vec::Vec<Resource> {
        // SAFETY: the table holds only live resources; the borrowed shares are not given up.
        unsafe {
            (*heap())
                .resources
                .values()
                .map(|&address| Resource::clone(&core::mem::ManuallyDrop::new(Resource::from_address(address))))
                .collect()
        }
    }

    /// A resource for the engine's own use, which does not disturb the numbers that scripts see.
    pub fn without_id(data: impl ResourceData) -> Resource {
        let resource = Self::with_id(0, data);
        // SAFETY: a plain field of this thread's heap.
        resource.inner().place.set(unsafe { (*heap()).unnumbered_resources.insert(resource.address()) });
        resource
    }

    /// Closes and frees every resource, newest first, whoever holds it.
    pub(crate) unsafe fn free_all() {
        let unnumbered = &raw mut (*heap()).unnumbered_resources;
        let addresses = (1..=(*unnumbered).highest_id()).filter_map(|place| (*unnumbered).address_of(place));
        let mut all = Self::all();
        all.extend(
            addresses.map(|address| Resource::clone(&core::mem::ManuallyDrop::new(Self::from_address(address)))),
        );
        all.iter().rev().for_each(|resource| drop(resource.close()));
        all.into_iter().for_each(|resource| Self::destroy(core::mem::ManuallyDrop::new(resource).0));
        (*unnumbered).clear(usize::MAX);
        (*heap()).last_resource_id = 0;
    }

    fn with_id<T: ResourceData>(id: u32, data: T) -> Resource {
        let type_name = Cell::new(data.type_name());
        let resource = ResourceBox {
            count: Cell::new(1),
            id,
            place: Cell::new(0),
            type_name,
            // SAFETY: the contents are a `T`.
            data: RefCell::new(Some(unsafe { TypedBox::new(TypeId::of::<T>(), Box::new(data)) })),
        };
        Resource(NonNull::from(Box::leak(Box::new(resource))))
    }

    #[inline]
    fn inner(&self) -> &ResourceBox {
        // SAFETY: the handle keeps it alive.
        unsafe { self.0.as_ref() }
    }

    pub fn id(&self) -> u32 {
        self.inner().id
    }

    pub fn type_name(&self) -> &'static str {
        self.inner().type_name.get()
    }

    pub fn is_closed(&self) -> bool {
        self.type_name() == Self::CLOSED
    }

    /// The contents, if the resource is open, is a `T`, and is not borrowed.
    #[inline]
    pub fn data<T: ResourceData>(&self) -> Option<RefMut<'_, T>> {
        let data = self.inner().data.try_borrow_mut().ok()?;
        RefMut::filter_map(data, |data| data.as_mut()?.downcast_mut()).ok()
    }

    /// Closes the resource and returns its contents, unless it is closed or borrowed.
    pub fn close(&self) -> Option<Box<dyn ResourceData>> {
        let data = self.inner().data.try_borrow_mut().ok()?.take();
        self.inner().type_name.set(Self::CLOSED);
        data.map(TypedBox::into_box)
    }

    #[inline(never)]
    pub(crate) unsafe fn destroy(resource: NonNull<ResourceBox>) {
        match resource.as_ref().id {
            0 => (*heap()).unnumbered_resources.remove(resource.as_ref().place.get()),
            id => _ = (*heap()).resources.remove(&id),
        }
        drop(Box::from_raw(resource.as_ptr()));
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "resource({})", self.id())
    }
}
