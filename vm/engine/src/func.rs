//! Function instances: one for each declaration and class scope. They last as long as the worker.

use alloc::boxed::Box;
use core::cell::{Cell, OnceCell, RefCell};
use core::sync::atomic::{AtomicPtr, Ordering};

use phpr_bytecode::{FunctionDecl, FunctionFlags, Modifiers, Visibility};
use phpr_value::{Array, Str, Value};

use crate::builtin::{BuiltinFn, BuiltinFunction};
use crate::code::{Body, Ins};
use crate::frame::{HEADER, SLOT};
use crate::{Class, Frame, Vm, call};

/// Runs a frame whose header is complete and whose arguments are in place. Returns the result, or an absent value if
/// the frame is not finished: see [`call::finish`].
pub type NativeEntry = unsafe extern "C" fn(*mut Vm, *mut Frame) -> Value;

/// What a call looks at comes first, in one line of the processor's cache.
#[repr(C)]
#[cfg_attr(not(target_os = "none"), repr(align(64)))]
pub struct Func {
    /// How native code and Rust call it: a compiled trace, the interpreter, or a built-in.
    pub entry: Cell<NativeEntry>,
    /// Null until the first call.
    pub first_instruction: Cell<*const Ins>,
    pub builtin: Option<BuiltinFn>,
    /// In bytes.
    pub frame_size: Cell<u32>,
    /// The declared variables, and after them [`Self::spare_variables`].
    pub variable_count: u32,
    /// Parameters, not counting a variadic one.
    pub fixed_params: u32,
    /// It takes an argument by reference, or has attributes such as `Deprecated`: calls go the general way.
    pub needs_general_call: bool,
    /// It has such attributes.
    pub has_call_notices: bool,
    pub is_closure: bool,
    /// False for a named function that only an earlier request has declared.
    pub is_declared: Cell<bool>,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    /// Bit `i`: argument `i` is taken by reference. The last bit stands for all the rest.
    pub by_reference: u64,
    pub decl: &'static FunctionDecl,
    /// The declared name, or a trait alias.
    pub name: Str,
    pub scope: Option<&'static Class>,
    /// The topmost method that this one overrides or implements.
    pub prototype: Cell<Option<&'static Func>>,
    pub descriptor: Option<&'static BuiltinFunction>,
    pub body: OnceCell<Body>,
    /// References, by number. A closure keeps its own.
    pub static_variables: RefCell<Array>,
    /// The instance that was leaked before this one.
    pub older: *const Func,
}

static NEWEST: AtomicPtr<Func> = AtomicPtr::new(core::ptr::null_mut());

impl Func {
    /// Callers of a callback often give it a key or a context that it does not ask for.
    pub const SPARE_IN_CLOSURE: u32 = 2;

    /// An instance of PHP code. Adjust it, then [`leak`](Self::leak) it.
    pub fn new(decl: &'static FunctionDecl, scope: Option<&'static Class>) -> Func {
        if decl.name.starts_with(b"$") {
            phpr_value::heap::note_observer(phpr_value::heap::Observers::HOOKS);
        }
        let variadic = decl.params.last().filter(|param| param.variadic);
        let takes_references = decl.params.iter().any(|param| param.by_reference);
        let by_reference = (0..if takes_references { 64 } else { 0 })
            .filter(|&index| decl.params.get(index).or(variadic).is_some_and(|param| param.by_reference))
            .fold(0, |mask, index| mask | 1 << index);
        let variable_count = decl.tables.variables.len() as u32
            + match variadic {
                Some(_) => 1,
                None if decl.flags.contains(FunctionFlags::CLOSURE) => Func::SPARE_IN_CLOSURE,
                None => 0,
            };
        let noticed = |name: &Str| name.eq_ignore_ascii_case(b"Deprecated") || name.eq_ignore_ascii_case(b"NoDiscard");
        let has_call_notices = decl.attributes.iter().any(|attribute| noticed(&attribute.name));
        Func {
            entry: Cell::new(call::interpreted_entry),
            first_instruction: Cell::new(core::ptr::null()),
            builtin: None,
            frame_size: Cell::new((HEADER + variable_count as usize * SLOT) as u32),
            variable_count,
            fixed_params: decl.params.len() as u32 - u32::from(variadic.is_some()),
            needs_general_call: takes_references || has_call_notices,
            has_call_notices,
            is_closure: decl.flags.contains(FunctionFlags::CLOSURE),
            is_declared: Cell::new(true),
            visibility: decl.visibility,
            modifiers: decl.modifiers,
            by_reference,
            decl,
            name: decl.name.clone(),
            scope,
            prototype: Cell::new(None),
            descriptor: None,
            body: OnceCell::new(),
            static_variables: RefCell::default(),
            older: core::ptr::null(),
        }
    }

    /// An instance of a built-in, given the declaration that was derived from its descriptor.
    pub fn new_builtin(
        descriptor: &'static BuiltinFunction,
        decl: &'static FunctionDecl,
        scope: Option<&'static Class>,
    ) -> Func {
        Func {
            entry: Cell::new(call::builtin_entry),
            builtin: Some(descriptor.handler),
            descriptor: Some(descriptor),
            ..Func::new(decl, scope)
        }
    }

    /// The constant that a built-in's parameter defaults to.
    pub fn default_name(&self, position: usize) -> Option<&'static str> {
        self.descriptor?.params.get(position)?.default_name
    }

    pub fn leak(self) -> &'static Func {
        let func = Box::into_raw(phpr_value::heap::lastingly(|| Box::new(self)));
        // SAFETY: it is never freed, and nothing else sees it until it is at the head of the list.
        unsafe {
            _ = NEWEST.fetch_update(Ordering::AcqRel, Ordering::Acquire, |older| {
                (*func).older = older;
                Some(func)
            });
            &*func
        }
    }

    /// Every instance in the process, so that a sampler can tell one from a stale word of the stack.
    pub fn newest_first() -> impl Iterator<Item = &'static Func> {
        // SAFETY: the list has only instances that were leaked.
        let at = |func: *const Func| unsafe { func.as_ref() };
        core::iter::successors(at(NEWEST.load(Ordering::Acquire)), move |func| at(func.older))
    }

    #[inline(always)]
    pub fn takes_by_reference(&self, position: u32) -> bool {
        self.by_reference >> position.min(63) & 1 != 0
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.modifiers.contains(Modifiers::STATIC)
    }

    #[inline]
    pub fn is_abstract(&self) -> bool {
        self.modifiers.contains(Modifiers::ABSTRACT)
    }

    #[inline]
    pub fn is_variadic(&self) -> bool {
        self.decl.params.len() > self.fixed_params as usize
    }

    /// Variables with no name, which keep the arguments past the fixed parameters for backtraces and `func_get_args`:
    /// in a variadic function as one array, and otherwise one each.
    #[inline]
    pub fn spare_variables(&self) -> core::ops::Range<u32> {
        self.decl.tables.variables.len() as u32..self.variable_count
    }

    /// Whether the parameters and the spare variables can hold this many arguments.
    #[inline]
    pub fn has_room_for(&self, argc: u32) -> bool {
        argc <= self.fixed_params + self.spare_variables().len() as u32 || self.is_variadic()
    }

    #[inline]
    pub fn has(&self, flags: FunctionFlags) -> bool {
        self.decl.flags.intersects(flags)
    }
}

impl PartialEq for Func {
    fn eq(&self, other: &Func) -> bool {
        core::ptr::eq(self, other)
    }
}

impl Eq for Func {}

/// `Class::method` or `function`, as messages name it.
impl core::fmt::Display for Func {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self.scope {
            Some(class) => write!(f, "{class}::{}", self.name),
            None => self.name.fmt(f),
        }
    }
}
