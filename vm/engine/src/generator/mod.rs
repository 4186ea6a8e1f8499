//! Generators.
//!
//! A generator keeps everything, its suspended frame included, as ordinary values in its object's [`slot`]s. So it is
//! one allocation, and freeing it and collecting it need no code of their own. Resuming moves the frame onto the VM
//! stack and leaves those slots absent; yielding moves it back.

mod class;
mod delegate;
mod iterator;
mod run;
mod saved_frame;

use core::mem::ManuallyDrop;

pub use class::{ClosedGeneratorException, Generator};
pub use delegate::{Delegator, try_delegate};
use phpr_value::{Object, Value};
pub use run::{set_element, suspend};
pub use saved_frame::{COUNT_AND_FLAGS, FUNC, new_generator};

use crate::code::Ins;
use crate::{Class, Func, ObjectExt, Vm};

/// The slots of a generator.
pub mod slot {
    /// What was last yielded; absent before that. A generator that delegates has a copy of its delegate's.
    pub const VALUE: u32 = 0;
    pub const KEY: u32 = 1;
    /// A raw [`Status`](super::Status).
    pub const STATUS: u32 = 2;
    /// A raw pointer to the `Resume` instruction to go on from.
    pub const RESUME_AT: u32 = 3;
    /// The largest integer key so far, or -1.
    pub const LARGEST_KEY: u32 = 4;
    /// True until it is resumed a second time.
    pub const AT_FIRST_YIELD: u32 = 5;
    /// What it yields from: absent, an array, a generator, or true for the iterator in its native state.
    pub const DELEGATE: u32 = 6;
    /// The next position in a delegate array; or, as a list, the chain of generators that it delegates through.
    pub const PROGRESS: u32 = 7;
    /// Absent unless it has returned.
    pub const RETURNED: u32 = 8;
    /// The frame follows, slot for slot. A temporary that it does not own is absent. Its header, and that of a call
    /// being prepared, is four values: `this`, the raw function, the raw argument count with the flags above it,
    /// and the closure (absent if there is none; a list of it and the extras if there are extras).
    pub const FRAME: u32 = 9;
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    Created,
    Suspended,
    Running,
    /// Running its `finally` blocks because it is being destroyed.
    Closing,
    Finished,
}

#[derive(Default)]
#[repr(C)]
pub struct State {
    /// What the next `Resume` takes; null the rest of the time.
    pub sent: Value,
    /// The address of the innermost running generator, whose share its resumer holds; zero if there is none.
    pub running: usize,
    class: Option<&'static Class>,
    /// For each running frame that was resumed through `yield from`: its address, and the generator being consumed.
    consumers: alloc::vec::Vec<(usize, Object)>,
}

/// An object that is known to be a generator.
#[derive(Clone, Copy)]
pub(crate) struct Gen<'a>(&'a Object);

impl<'a> Gen<'a> {
    /// # Panics
    /// If the object is too small to be a generator.
    #[inline(always)]
    pub(crate) fn new(object: &'a Object) -> Self {
        assert!(object.slot_count() > slot::FRAME);
        Self(object)
    }

    #[inline(always)]
    pub(crate) fn get(self, index: u32) -> &'a Value {
        debug_assert!(index < self.0.slot_count());
        // SAFETY: `new` checked that the named slots exist.
        unsafe { &*self.0.slot_pointer(index) }
    }

    #[inline(always)]
    pub(crate) fn set(self, index: u32, value: Value) {
        // SAFETY: as in `get`.
        drop(unsafe { self.0.slot_pointer(index).replace(value) });
    }

    /// As `set`, for a slot that never holds a counted value.
    #[inline(always)]
    pub(crate) fn overwrite(self, index: u32, value: Value) {
        // SAFETY: as in `get`.
        unsafe { self.0.slot_pointer(index).write(value) };
    }

    #[inline(always)]
    pub(crate) fn is(self, status: Status) -> bool {
        self.get(slot::STATUS).bits() == status as u64
    }

    #[inline(always)]
    pub(crate) fn set_status(self, status: Status) {
        self.overwrite(slot::STATUS, Value::raw(status as u64));
    }

    fn is_running(self) -> bool {
        self.is(Status::Running) || self.is(Status::Closing)
    }

    #[inline(always)]
    fn resume_at(self) -> *const Ins {
        self.get(slot::RESUME_AT).pointer()
    }

    #[inline(always)]
    fn func(self) -> &'static Func {
        // SAFETY: the saved header keeps the address of its function, which is never freed, even after it finishes.
        unsafe { &*self.get(slot::FRAME + saved_frame::FUNC).pointer() }
    }
}

/// The value of the latest `yield`; a reference, if the generator yields those.
#[inline(always)]
pub fn current(generator: &Object) -> Value {
    Gen::new(generator).get(slot::VALUE).clone()
}

#[inline(always)]
pub fn key(generator: &Object) -> Value {
    Gen::new(generator).get(slot::KEY).clone()
}

pub fn func_of(generator: &Object) -> &'static Func {
    Gen::new(generator).func()
}

pub fn is_finished(generator: &Object) -> bool {
    Gen::new(generator).is(Status::Finished)
}

/// The line of the `yield` at which it last stopped.
pub fn line_of(generator: &Object) -> u32 {
    let generator = Gen::new(generator);
    generator.func().body.get().map_or(0, |body| body.line_of(generator.resume_at()))
}

/// A suspended generator's `this`, as [`Frame::this`](crate::Frame::this).
pub fn this_of(generator: &Object) -> Value {
    Gen::new(generator).get(slot::FRAME).clone()
}

/// The present values of a suspended generator's parameters.
pub fn parameters_of(generator: &Object) -> phpr_value::Array {
    let first = (slot::FRAME + phpr_bytecode::CALL_HEADER_SLOTS) as usize;
    let values = generator.slots().iter().skip(first).take(func_of(generator).fixed_params as usize);
    values.filter(|value| !value.is_undef()).map(Value::copied).collect()
}

impl Vm {
    #[inline(always)]
    pub fn is_generator(&self, object: &Object) -> bool {
        self.generators.class == Some(object.class())
    }

    #[inline]
    pub fn generator_class(&mut self) -> &'static Class {
        if let Some(class) = self.generators.class {
            return class;
        }
        let class = self.builtin_class(Generator::CLASS);
        self.generators.class.insert(class)
    }

    /// # Safety
    /// The running frame must be a generator's.
    #[inline(always)]
    pub(crate) unsafe fn running_generator(&self) -> ManuallyDrop<Object> {
        ManuallyDrop::new(Object::from_address(self.generators.running))
    }
}
