//! One VM, many requests.
//!
//! Linked classes, function instances, inline caches and traces stay. Nothing in them is undone when a request ends;
//! instead each class, function and constant says whether the present request has it yet, and whatever relies on one
//! checks that. So a warm request costs nothing per call site, and two applications can use the same names.

use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};
use core::mem;

use phpr_bytecode::Script;
use phpr_value::{Array, Str, Tag, Value, heap};

use super::settings::Baseline;
use crate::{Class, Func, Vm};

/// Code is never freed, so a worker asks to be replaced once this much of it is of no more use.
const MOST_WASTE: usize = if cfg!(target_os = "none") { 1 << 20 } else { 48 << 20 };

/// A value that is worked out at most once in a request, at an address that lasts as long as the worker.
#[repr(C)]
pub struct RequestValue {
    /// Absent until it is worked out.
    value: UnsafeCell<Value>,
    /// What it held in the latest request that had it.
    last_tag: Cell<Tag>,
    is_lasting: Cell<bool>,
}

/// Where a [`RequestValue`] comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    /// Every request would get the same.
    Literal,
    Computed,
}

impl Origin {
    pub fn of(initializer: &phpr_bytecode::Initializer) -> Origin {
        if matches!(initializer, phpr_bytecode::Initializer::Value(_)) { Origin::Literal } else { Origin::Computed }
    }
}

impl Default for RequestValue {
    fn default() -> Self {
        Self { value: UnsafeCell::new(Value::UNDEF), last_tag: Cell::new(Tag::Undef), is_lasting: Cell::new(false) }
    }
}

impl RequestValue {
    #[inline(always)]
    pub fn get(&self) -> Option<&Value> {
        // SAFETY: it changes only while it is absent, and between requests.
        Some(unsafe { &*self.value.get() }).filter(|value| !value.is_undef())
    }

    /// The value, if no later request can have another.
    pub fn lasting(&self) -> Option<&Value> {
        self.get().filter(|_| self.is_lasting.get())
    }

    pub fn last_tag(&self) -> Option<Tag> {
        Some(self.last_tag.get()).filter(|&tag| tag != Tag::Undef)
    }

    pub fn address(&self) -> *const Value {
        self.value.get()
    }
}

/// What the end of the request has to undo.
#[derive(Default)]
pub struct Reuse {
    /// `None` in a VM that serves one request.
    baseline: Option<Baseline>,
    request_number: u64,
    waste: usize,
    values: Vec<&'static RequestValue>,
    pub(crate) classes: Vec<&'static Class>,
    pub(crate) with_static_variables: Vec<&'static Func>,
    /// A name has come to mean a new class, so traces that were built for the old one would keep exiting.
    pub(crate) has_stale_traces: bool,
    /// What every request starts with: classes under their lower-case names, and functions.
    preloaded_classes: Vec<(Str, &'static Class)>,
    preloaded_functions: Vec<&'static Func>,
}

pub(crate) fn is_permanent(value: &Value) -> bool {
    value.refcount().is_none_or(|count| count < 0)
}

impl Vm {
    /// Lets this VM serve more than one request. Call it before any script runs, and after the settings that every
    /// request is to start with.
    pub fn expect_many_requests(&mut self) {
        self.reuse.baseline = Some(self.runtime.settings.baseline());
        self.runtime.scripts.serves_many_requests = true;
    }

    #[inline]
    pub fn serves_many_requests(&self) -> bool {
        self.reuse.baseline.is_some()
    }

    /// How many requests came before this one.
    pub fn request_number(&self) -> u64 {
        self.reuse.request_number
    }

    /// Gives a cell its value, unless working that out has already led to one.
    pub(crate) fn settle(&mut self, cell: &'static RequestValue, value: Value, origin: Origin) -> &'static Value {
        if cell.get().is_none() {
            let is_lasting = !self.serves_many_requests() || (origin == Origin::Literal && is_permanent(&value));
            self.reuse.values.extend((!is_lasting).then_some(cell));
            cell.is_lasting.set(is_lasting);
            cell.last_tag.set(value.tag());
            // SAFETY: nothing borrows an absent value.
            unsafe { cell.value.get().write(value) };
        }
        // SAFETY: as in `RequestValue::get`.
        unsafe { &*cell.value.get() }
    }

    /// Has every later request start with the functions and named classes that this one has declared.
    pub fn keep_declarations(&mut self) {
        let named = self.classes.declared().filter(|(_, class)| !class.decl.anonymous);
        self.reuse.preloaded_classes = named.map(|(key, class)| (Str::intern(key), class)).collect();
        self.reuse.preloaded_functions = self.declared_functions().to_vec();
    }

    fn declare_preloaded(&mut self) {
        for index in 0..self.reuse.preloaded_classes.len() {
            let (key, class) = self.reuse.preloaded_classes[index].clone();
            self.bind_class_name(key, class);
        }
        self.functions.declare_again(&self.reuse.preloaded_functions);
    }

    /// Tells the VM that no request will run this script again. `bytes` is about what it and its linked code take.
    pub fn retire_script(&mut self, _script: &'static Script, bytes: usize) {
        self.note_waste(bytes);
    }

    /// Counts memory that will be neither used nor freed.
    pub fn note_waste(&mut self, bytes: usize) {
        self.reuse.waste = self.reuse.waste.saturating_add(bytes);
    }

    /// Whether enough dead code has piled up that a new worker should take over.
    pub fn wants_restart(&self) -> bool {
        self.reuse.waste > MOST_WASTE
    }

    /// Drops all that the request has made, its heap included, and gets ready for another. No PHP code runs, so
    /// [`Vm::finish_request`] comes first.
    ///
    /// # Safety
    /// No PHP code may be running. The caller must hold no counted value (a `Str`, `Array`, `Object`, ...), since
    /// they are all freed.
    ///
    /// # Panics
    /// Without [`Vm::expect_many_requests`].
    pub unsafe fn next_request(&mut self) {
        assert!(self.serves_many_requests(), "this VM was not told to expect many requests");
        self.drop_request_state();
        heap::reset();
        self.declare_preloaded();
        self.reuse.request_number += 1;
        self.collector.since = self.host.monotonic_time();
        if mem::take(&mut self.reuse.has_stale_traces) {
            self.with_jit(|jit, vm| jit.drop_trees(vm));
        }
        let baseline = self.reuse.baseline.clone();
        baseline.into_iter().for_each(|baseline| self.restore_settings(&baseline));
    }

    /// What holds nothing but values is forgotten, since the heap is about to go. The rest is dropped.
    unsafe fn drop_request_state(&mut self) {
        (self.fp, self.ip, self.unwinding) = (core::ptr::null_mut(), core::ptr::null(), None);
        self.stack.rewind();
        self.reuse.values.drain(..).for_each(|cell| cell.value.get().write(Value::UNDEF));
        self.reuse.classes.drain(..).for_each(|class| class.end_request());
        for func in self.reuse.with_static_variables.drain(..) {
            mem::forget(func.static_variables.replace(Array::new()));
        }
        mem::forget(mem::take(&mut self.variables.globals));
        self.variables = Default::default();
        self.generators = Default::default();
        self.collector = Default::default();
        self.interp.end_request();
        self.classes.end_request();
        self.functions.end_request();
        self.runtime.end_request();
        self.states.clear();
    }
}
