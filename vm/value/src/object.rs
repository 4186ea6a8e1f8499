//! Objects: one allocation with the declared properties in fixed slots.
//!
//! An object is shared and mutable, so its slots are reached through pointers. Whoever holds one must not run PHP
//! code or drop a value that could lead back to the same slot.

use alloc::boxed::Box;
use core::any::Any;
use core::cell::{self, RefCell};
use core::fmt;
use core::ptr::NonNull;

use crate::heap::{self, Interrupt, counted_handle, heap};
use crate::typed_box::TypedBox;
use crate::{Array, Str, Value};

/// What values know of a class. The engine's class starts with it.
#[repr(C)]
pub struct ClassHeader {
    pub name: Str,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[repr(transparent)]
pub struct ObjectFlags(pub u32);

impl ObjectFlags {
    pub const NONE: Self = Self(0);
    /// The destructor has yet to run.
    pub const NEEDS_DESTRUCTOR: Self = Self(1);
    pub const WEAKLY_HELD: Self = Self(2);
    pub const LAZY: Self = Self(4);
    /// A traversal (printing, comparing) is inside this object.
    pub const VISITING: Self = Self(8);
    /// Inside `__clone`, where readonly properties may be written once more.
    pub const CLONING: Self = Self(16);

    #[inline(always)]
    pub fn need_finalizing(self) -> bool {
        self.0 & (Self::NEEDS_DESTRUCTOR.0 | Self::WEAKLY_HELD.0) != 0
    }
}

/// The state of a built-in class's instance.
pub trait NativeData: Any {
    /// Shows the collector each value that this owns, once.
    fn visit(&self, _visitor: &mut dyn FnMut(&Value)) {}

    /// The state for a clone; `None` if it starts without any.
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        None
    }
}

/// The parts that most objects never need.
#[derive(Default)]
pub struct Extras {
    /// Keyed by strings only, even numeric ones.
    pub dynamic: Array,
    pub native: RefCell<Option<TypedBox<dyn NativeData>>>,
}

#[repr(C, align(8))]
pub struct ObjectHeader {
    pub count: i32,
    pub id: u32,
    pub class: NonNull<ClassHeader>,
    pub flags: ObjectFlags,
    pub slot_count: u32,
    pub extras: Option<Box<Extras>>,
}

/// Where the first slot starts.
pub const SLOTS_OFFSET: usize = size_of::<ObjectHeader>();

#[repr(transparent)]
pub struct Object(NonNull<ObjectHeader>);
counted_handle!(Object);

impl Object {
    /// # Safety
    /// `class` must outlive the object, and the caller must write every slot before anything else sees it.
    #[inline(always)]
    pub unsafe fn uninitialized(class: NonNull<ClassHeader>, flags: ObjectFlags, slot_count: u32) -> Object {
        if flags.need_finalizing() {
            heap::note_observer(heap::Observers::FINALIZERS);
        }
        let header = heap::allocate(SLOTS_OFFSET + slot_count as usize * size_of::<Value>()).cast::<ObjectHeader>();
        let id = (*heap()).objects.insert(header.as_ptr().expose_provenance());
        header.write(ObjectHeader { count: 1, id, class, flags, slot_count, extras: None });
        Object(header)
    }

    /// The live object with this id.
    pub fn with_id(id: u32) -> Option<Object> {
        // SAFETY: the table holds only live objects; the borrowed share is not given up.
        unsafe {
            let address = (*heap()).objects.address_of(id)?;
            Some(Object::clone(&core::mem::ManuallyDrop::new(Object::from_address(address))))
        }
    }

    #[inline(always)]
    fn header(&self) -> &ObjectHeader {
        // SAFETY: the handle keeps it alive.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.header().id
    }

    #[inline(always)]
    pub fn class_header(&self) -> NonNull<ClassHeader> {
        self.header().class
    }

    pub fn class_name(&self) -> &Str {
        // SAFETY: a class outlives its objects.
        unsafe { &self.header().class.as_ref().name }
    }

    #[inline(always)]
    pub fn has_flag(&self, flag: ObjectFlags) -> bool {
        self.header().flags.0 & flag.0 != 0
    }

    #[inline]
    pub fn set_flag(&self, flag: ObjectFlags, on: bool) {
        if on && flag.need_finalizing() {
            heap::note_observer(heap::Observers::FINALIZERS);
        }
        let others = self.header().flags.0 & !flag.0;
        // SAFETY: the flags are never borrowed.
        unsafe { (*self.0.as_ptr()).flags.0 = if on { others | flag.0 } else { others } };
    }

    #[inline(always)]
    pub fn slot_count(&self) -> u32 {
        self.header().slot_count
    }

    /// A slot's address, unchecked.
    #[inline(always)]
    pub fn slot_pointer(&self, index: u32) -> *mut Value {
        self.0.as_ptr().wrapping_add(1).cast::<Value>().wrapping_add(index as usize)
    }

    /// The slots, to read at once: see the module's rule.
    #[inline(always)]
    pub fn slots(&self) -> &[Value] {
        // SAFETY: `slot_count` values follow the header.
        unsafe { core::slice::from_raw_parts(self.slot_pointer(0), self.slot_count() as usize) }
    }

    /// Replaces a slot's contents, with no type check, and returns what it held.
    #[inline]
    pub fn replace_slot(&self, index: u32, value: Value) -> Value {
        assert!(index < self.slot_count());
        // SAFETY: the index was checked.
        unsafe { self.slot_pointer(index).replace(value) }
    }

    #[inline(always)]
    pub fn extras(&self) -> Option<&Extras> {
        self.header().extras.as_deref()
    }

    /// The dynamic properties, if there are any.
    #[inline]
    pub fn dynamic_properties(&self) -> Option<&Array> {
        self.extras().map(|extras| &extras.dynamic).filter(|table| !table.is_empty())
    }

    /// Changes the table of dynamic properties. `change` must not run PHP code.
    #[inline]
    pub fn with_dynamic_properties<T>(&self, change: impl FnOnce(&mut Array) -> T) -> T {
        // SAFETY: see the module's rule.
        change(unsafe { &mut (*self.0.as_ptr()).extras.get_or_insert_default().dynamic })
    }

    /// Gives the object its native state. Does nothing while the present state is borrowed.
    pub fn set_native(&self, data: Box<dyn NativeData>) {
        // SAFETY: the box, once made, never moves.
        let cell = unsafe { &(*self.0.as_ptr()).extras.get_or_insert_default().native };
        // SAFETY: the id is asked of the contents.
        let data = unsafe { TypedBox::new((&*data as &dyn Any).type_id(), data) };
        let old = cell.try_borrow_mut().map(|mut native| native.replace(data));
        drop(old);
    }

    /// The native state, if it is a `T` and not borrowed. Do not hold it across a call into PHP code.
    #[inline]
    pub fn native<T: NativeData>(&self) -> Option<cell::RefMut<'_, T>> {
        let native = self.extras()?.native.try_borrow_mut().ok()?;
        cell::RefMut::filter_map(native, |native| native.as_mut()?.downcast_mut()).ok()
    }

    /// Drops everything that the object holds, to break a cycle.
    pub fn clear(&self) {
        (0..self.slot_count()).for_each(|index| drop(self.replace_slot(index, Value::UNDEF)));
        self.drop_extras();
    }

    pub(crate) fn drop_extras(&self) {
        // SAFETY: it is called only on objects that no script can reach any more.
        drop(unsafe { (*self.0.as_ptr()).extras.take() });
    }

    #[inline(never)]
    pub(crate) unsafe fn destroy(header: NonNull<ObjectHeader>) {
        let object = header.as_ptr();
        if (*object).flags.need_finalizing() {
            (*heap()).finalize_queue.push_back(Object(header));
            return heap::raise(Interrupt::Finalize);
        }
        if let Some(extras) = (*object).extras.take() {
            let mut dynamic = core::mem::ManuallyDrop::new(Value::from(extras.dynamic));
            heap::drop_children(&raw mut *dynamic, 1, 0);
        }
        let slot_count = (*object).slot_count as usize;
        heap::drop_children(object.add(1).cast(), slot_count, size_of::<Value>());
        if !(*heap()).finalize_queue.is_empty() {
            return Self::queue_emptied(header);
        }
        (*heap()).objects.remove((*object).id);
        heap::free(header.cast(), SLOTS_OFFSET + slot_count * size_of::<Value>());
    }

    /// Ids are reused in the order in which they are given back, and scripts see them. So an object that dies after
    /// one that waits for its destructor waits too, with nothing left in it.
    #[cold]
    unsafe fn queue_emptied(header: NonNull<ObjectHeader>) {
        let slots = header.as_ptr().add(1).cast::<Value>();
        (0..(*header.as_ptr()).slot_count as usize).for_each(|index| slots.add(index).write(Value::UNDEF));
        (*heap()).finalize_queue.push_back(Object(header));
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "object({})#{}", self.class_name(), self.id())
    }
}
