//! The virtual machine's state, and how failure travels through it.

use alloc::boxed::Box;
use core::any::Any;

use phpr_value::heap::{self, Heap};
use phpr_value::{Object, Str};

use crate::builtin::Extension;
use crate::code::Ins;
use crate::frame::{Frame, Stack};
use crate::runtime::{Host, Loader};
use crate::{access, callable, class, gc, generator, interp, runtime};

/// Proof that the VM is unwinding: the reason is in [`Vm::unwinding`]. Pass it up with `?`.
#[derive(Clone, Copy, Debug)]
pub struct Throw;

pub type Result<T = ()> = core::result::Result<T, Throw>;

/// An insertion-ordered table by name.
pub type NameTable<T> = indexmap::IndexMap<Str, T, foldhash::fast::FixedState>;

#[derive(Debug)]
pub enum Unwind {
    Exception(Object),
    /// A suspended generator or fiber is being destroyed: only `finally` blocks run.
    Close,
    /// `exit`: no handler runs, but frames are released, so destructors do.
    Exit,
    /// A fatal error, already reported: nothing more runs but shutdown functions.
    Fatal,
}

/// Native code reads the fields up to `native_stack_limit`, so a `Vm` stays in its box.
#[repr(C)]
pub struct Vm {
    /// The running frame and, if it is PHP code, its instruction. Both are published before anything can look.
    pub fp: *mut Frame,
    pub ip: *const Ins,
    pub heap: *mut Heap,
    pub stack: Stack,
    /// Calls into PHP code from Rust or native code fail below this native stack address.
    pub native_stack_limit: usize,
    /// Warnings do not return a `Result`, though their handler may throw. Code goes on, as in PHP; no PHP code runs
    /// while this is set, and the instruction fails when it ends.
    pub unwinding: Option<Unwind>,
    pub extensions: &'static [&'static Extension],
    /// All that they provide, since each `include` asks.
    pub(crate) provided: alloc::rc::Rc<[(core::any::TypeId, &'static dyn Any)]>,
    pub host: Box<dyn Host>,
    pub loader: Box<dyn Loader>,
    pub interp: interp::State,
    pub classes: class::Registry,
    pub functions: callable::Registry,
    pub variables: access::Variables,
    pub generators: generator::State,
    pub collector: gc::State,
    pub runtime: runtime::State,
    pub(crate) reuse: runtime::Reuse,
    pub(crate) states: crate::states::States,
    worker_states: crate::states::States,
}

impl Vm {
    /// `stack_size` bytes of address space are reserved for PHP's frames.
    pub fn new(
        host: Box<dyn Host>,
        loader: Box<dyn Loader>,
        extensions: &'static [&'static Extension],
        stack_size: usize,
    ) -> Box<Vm> {
        let provided = extensions.iter().flat_map(|extension| extension.provides);
        let mut vm = Box::new(Vm {
            fp: core::ptr::null_mut(),
            ip: core::ptr::null(),
            heap: heap::heap(),
            stack: Stack::new(stack_size),
            native_stack_limit: 0,
            unwinding: None,
            extensions,
            provided: provided.map(|&item| item as &dyn Any).map(|item| (item.type_id(), item)).collect(),
            host,
            loader,
            interp: Default::default(),
            classes: Default::default(),
            functions: Default::default(),
            variables: Default::default(),
            generators: Default::default(),
            collector: Default::default(),
            runtime: Default::default(),
            reuse: Default::default(),
            states: Default::default(),
            worker_states: Default::default(),
        });
        vm.collector.since = vm.host.monotonic_time();
        vm
    }

    /// An extension's state for this request, made on first use.
    #[inline]
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        self.states.get()
    }

    /// An extension's state for all requests. It must hold no value of a request's heap: only interned strings.
    #[inline]
    pub fn worker_state<T: Any + Default>(&mut self) -> &mut T {
        self.worker_states.get()
    }

    /// Fails if something, such as a warning's handler, has thrown.
    #[inline(always)]
    pub fn check(&self) -> Result {
        if self.unwinding.is_some() { Err(Throw) } else { Ok(()) }
    }

    /// Throws if the native stack is nearly used up, or the time or the memory is.
    #[inline]
    pub fn require_native_stack(&mut self) -> Result {
        if self.native_stack_is_low() { Err(self.native_stack_overflow()) } else { self.poll_limits() }
    }

    /// Whether the native stack is nearly used up. Recursive Rust code asks before going deeper.
    #[inline(always)]
    pub fn native_stack_is_low(&self) -> bool {
        let marker = 0u8;
        (&raw const marker).addr() < self.native_stack_limit
    }
}
