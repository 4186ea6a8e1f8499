//! Frames and the VM stack.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use alloc::boxed::Box;
use core::mem::MaybeUninit;

use bitflags::bitflags;
use phpr_bytecode::{CALL_HEADER_SLOTS, FunctionFlags, Op, Operand};
use phpr_value::{Array, Object, Str, Tag, Value};

use crate::callable::closure_slot;
use crate::code::Ins;
use crate::{Class, Func, ObjectExt, Vm};

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    #[repr(transparent)]
    pub struct FrameFlags: u32 {
        /// `closure` is set.
        const CLOSURE = 1;
        /// `extras` is set.
        const EXTRAS = 2;
        /// Rust or native code waits for this frame: returning leaves the interpreter.
        const ENTRY = 4;
        /// The callee was named at run time, which `compact` and its kin refuse.
        const DYNAMIC = 8;
        /// Not yet called: the call goes to `__call` or `__callStatic`, under [`Frame::magic_name`].
        const MAGIC = 16;
        /// Not yet called: the selected argument is taken by reference.
        const SELECTED_BY_REFERENCE = 32;
        /// Named arguments may have left some parameters absent.
        const GAPS = 64;
        /// The body of a generator.
        const GENERATOR = 128;
        /// Rust called it, so its arguments are coerced whatever the calling file declares.
        const FROM_RUST = 256;
        /// The double of a built-in's frame, with its arguments coerced.
        const COERCED = 512;
    }
}

impl FrameFlags {
    pub const CALLED_BY_RUST: Self = Self::ENTRY.union(Self::FROM_RUST).union(Self::DYNAMIC);
}

/// What few frames need.
#[derive(Default)]
pub struct FrameExtras {
    /// Arguments that a PHP function has no room for; for a variadic callee, the named ones that match no parameter.
    pub arguments: Array,
    /// Variables that were made by name and have no slot.
    pub variables: Array,
}

/// A frame's header. Its variables and temporaries follow; a built-in's frame has only its arguments.
///
/// A frame holds no pointer into itself, so a generator can move it.
#[repr(C, align(16))]
pub struct Frame {
    /// An object; or, as a raw pointer, the called class of a static method; or null.
    pub this: Value,
    pub func: &'static Func,
    pub argc: u32,
    pub flags: FrameFlags,
    pub caller: *mut Frame,
    /// The caller's instruction in progress. Meaningless if the caller is a built-in.
    pub return_ip: *const Ins,
    pub closure: MaybeUninit<Object>,
    /// A magic call has no extras until it starts, and keeps its name here.
    pub extras: MaybeUninit<Box<FrameExtras>>,
}

pub const SLOT: usize = size_of::<Value>();
pub const HEADER: usize = CALL_HEADER_SLOTS as usize * SLOT;
const _: () = assert!(size_of::<Frame>() <= HEADER);

/// A frame's `this` for a static call.
#[inline(always)]
pub fn class_as_this(class: &'static Class) -> Value {
    Value::raw(core::ptr::from_ref(class).expose_provenance() as u64)
}

/// The class that `static` means, given a frame's `this`.
#[inline]
pub fn called_class_of(this: &Value) -> Option<&'static Class> {
    match this.tag() {
        // SAFETY: a raw `this` comes from `class_as_this`.
        Tag::Raw => Some(unsafe { &*this.pointer() }),
        _ => this.as_object().map(ObjectExt::class),
    }
}

impl Frame {
    /// The address of a variable or an argument.
    #[inline(always)]
    pub fn slot(&self, index: u32) -> *mut Value {
        let address = core::ptr::from_ref(self).addr() + HEADER + index as usize * SLOT;
        core::ptr::with_exposed_provenance_mut(address)
    }

    /// A built-in's arguments. One that named arguments skipped is absent. By-value ones are never references.
    #[inline(always)]
    pub fn args(&self) -> &[Value] {
        let count = if self.func.builtin.is_some() { self.argc } else { 0 };
        // SAFETY: a built-in's arguments stay in their slots until it returns.
        unsafe { core::slice::from_raw_parts(self.slot(0), count as usize) }
    }

    #[inline(always)]
    pub fn this_object(&self) -> Option<&Object> {
        self.this.as_object()
    }

    #[inline]
    pub fn called_class(&self) -> Option<&'static Class> {
        called_class_of(&self.this)
    }

    #[inline(always)]
    pub fn closure(&self) -> Option<&Object> {
        // SAFETY: the flag says that it is set.
        self.flags.contains(FrameFlags::CLOSURE).then(|| unsafe { self.closure.assume_init_ref() })
    }

    #[inline]
    pub fn extras(&self) -> Option<&FrameExtras> {
        // SAFETY: the flag says that it is set.
        self.flags.contains(FrameFlags::EXTRAS).then(|| unsafe { &**self.extras.assume_init_ref() })
    }

    /// The name under which a call that has yet to start goes to `__call` or `__callStatic`.
    pub fn magic_name(&self) -> Option<&Str> {
        // SAFETY: the flag says that it is set.
        self.flags.contains(FrameFlags::MAGIC).then(|| unsafe { &*self.extras.as_ptr().cast() })
    }

    /// # Safety
    /// The frame must have neither extras nor such a name.
    #[inline]
    pub unsafe fn set_magic_name(&mut self, name: Str) {
        const { assert!(size_of::<Str>() == size_of::<Box<FrameExtras>>()) };
        self.flags |= FrameFlags::MAGIC;
        self.extras.as_mut_ptr().cast::<Str>().write(name);
    }

    #[inline]
    pub fn take_magic_name(&mut self) -> Option<Str> {
        // SAFETY: the flag goes with the name.
        let name = unsafe { core::ptr::read(self.magic_name()?) };
        self.flags.remove(FrameFlags::MAGIC);
        Some(name)
    }

    /// A static variable of the running function or closure, once it has its first value.
    ///
    /// # Safety
    /// The result must not be held while PHP code runs.
    #[inline(always)]
    pub unsafe fn static_variable<'a>(&self, number: u32) -> Option<&'a Value> {
        let variables = match self.closure().filter(|_| self.func.has(FunctionFlags::CLOSURE)) {
            Some(closure) => (*closure.slot_pointer(closure_slot::STATE)).as_array()?,
            None => &*self.func.static_variables.as_ptr(),
        };
        variables.get(i64::from(number))
    }

    pub fn extras_mut(&mut self) -> &mut FrameExtras {
        if !self.flags.contains(FrameFlags::EXTRAS) {
            self.flags |= FrameFlags::EXTRAS;
            self.extras.write(Box::default());
        }
        // SAFETY: it is set now.
        unsafe { self.extras.assume_init_mut() }
    }

    /// The present values of the arguments that were passed, as `func_get_args` and backtraces show them. Named
    /// arguments that a variadic parameter collected keep their names.
    pub fn passed_arguments(&self) -> Array {
        let fixed = if self.func.builtin.is_some() { self.argc } else { self.func.fixed_params.min(self.argc) };
        // SAFETY: these slots are parameters, which are valid while the frame is linked.
        let shown = |index| unsafe { Some(&*self.slot(index)).filter(|value| !value.is_undef()).map(Value::copied) };
        let mut all: Array = (0..fixed).map(shown).collect();
        let spare = if self.func.builtin.is_some() { 0..0 } else { self.func.spare_variables() };
        let rest = match self.func.is_variadic() {
            // SAFETY: as for the parameters.
            true if !spare.is_empty() => unsafe { (*self.slot(spare.start)).as_array() },
            false if self.func.has_room_for(self.argc) => {
                all.extend(spare.take((self.argc - fixed) as usize).map(shown));
                None
            }
            _ => self.extras().map(|extras| &extras.arguments),
        };
        for (key, value) in rest.into_iter().flatten() {
            match key {
                phpr_value::KeyRef::Int(_) => all.push(value.copied()),
                name => all.set(name, value.copied()),
            }
        }
        all
    }

    /// The frame's size in bytes, calls being prepared included.
    #[inline(always)]
    pub fn size(&self) -> usize {
        match self.func.builtin {
            Some(_) => HEADER + self.argc as usize * SLOT,
            None => self.func.frame_size.get() as usize,
        }
    }

    /// Releases `this`, the closure and the extras.
    ///
    /// # Safety
    /// The header must not be used again.
    #[inline(always)]
    pub unsafe fn release_header(frame: *mut Frame) {
        drop((&raw const (*frame).this).read());
        if (*frame).flags.contains(FrameFlags::CLOSURE) {
            (*frame).closure.assume_init_drop();
        }
        if (*frame).flags.intersects(FrameFlags::EXTRAS | FrameFlags::MAGIC) {
            Self::release_extras(frame);
        }
    }

    #[inline(never)]
    unsafe fn release_extras(frame: *mut Frame) {
        if (*frame).take_magic_name().is_none() {
            (*frame).extras.assume_init_drop();
        }
    }

    /// Releases the variables of a PHP function's frame, and its header; not its temporaries.
    ///
    /// # Safety
    /// The frame must have been entered, and must not be used again.
    #[inline(always)]
    pub unsafe fn release(frame: *mut Frame) {
        for index in 0..(*frame).func.variable_count {
            drop((*frame).slot(index).read());
        }
        Self::release_header(frame);
    }
}

/// Address space for frames. The system commits it as it is touched.
#[repr(C)]
pub struct Stack {
    /// A frame that ends past this must ask [`Vm::grow_stack`], which counts the stack against the memory limit.
    pub limit: *mut u8,
    pub base: *mut u8,
    size: usize,
}

impl Stack {
    pub fn new(size: usize) -> Stack {
        Self::try_new(size).unwrap_or_else(|| handle_alloc_error(Self::layout(size)))
    }

    pub fn try_new(size: usize) -> Option<Stack> {
        let size = size.max(32 * HEADER);
        // SAFETY: the size is not zero.
        let base =
            core::ptr::NonNull::new(phpr_value::heap::unmetered(|| unsafe { alloc(Self::layout(size)) }))?.as_ptr();
        base.expose_provenance();
        let mut stack = Stack { limit: base, base, size };
        stack.rewind();
        Some(stack)
    }

    /// Puts the limit where it is before anything has run.
    pub(crate) fn rewind(&mut self) {
        self.limit = self.base.wrapping_add((self.size / 2).min(1 << 20));
    }

    fn layout(size: usize) -> Layout {
        Layout::from_size_align(size, SLOT).unwrap_or(Layout::new::<Frame>())
    }

    #[inline(always)]
    pub fn contains(&self, frame: *const Frame) -> bool {
        frame.addr().wrapping_sub(self.base.addr()) < self.size
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: allocated in `new`.
        unsafe { dealloc(self.base, Self::layout(self.size)) };
    }
}

/// A linked frame, and the instruction that it is at if it is PHP code.
#[derive(Clone, Copy)]
pub struct Activation<'a> {
    pub frame: &'a Frame,
    pub ip: *const Ins,
}

impl Activation<'_> {
    /// Whether this is `call_user_func` or `call_user_func_array`, called by a name that can mean nothing else. PHP
    /// compiles such a call away, so its callback seems to be called by `caller`.
    fn is_elided(&self, caller: Activation<'_>) -> bool {
        let func = self.frame.func;
        let forwards = func.builtin.is_some()
            && func.scope.is_none()
            && matches!(&*func.name, b"call_user_func" | b"call_user_func_array");
        let Some(body) = caller.frame.func.body.get().filter(|_| forwards) else { return false };
        let Some((call, earlier)) = body.code.instrs.get(..=body.pc_of(caller.ip).index()).and_then(<[_]>::split_last)
        else {
            return false;
        };
        let init = earlier.iter().rfind(|instr| instr.starts_call() && instr.dst == call.a);
        matches!(call.op, Op::Call(_))
            && init.is_some_and(|init| init.op == Op::InitFunction && init.b == Operand::Unused)
    }

    /// The line being run; `None` in a built-in.
    pub fn line(&self) -> Option<u32> {
        self.frame.func.body.get().map(|body| body.line_of(self.ip))
    }
}

impl Vm {
    /// The linked frames, innermost first.
    pub fn activations(&self) -> impl Iterator<Item = Activation<'_>> {
        // SAFETY: a frame is linked only while it is valid.
        let at = |frame: *mut Frame, ip| unsafe { frame.as_ref().map(|frame| Activation { frame, ip }) };
        core::iter::successors(at(self.fp, self.ip), move |inner| at(inner.frame.caller, inner.frame.return_ip))
    }

    /// Whether the running built-in was called by PHP code that throws its result away.
    pub fn result_is_unused(&self) -> bool {
        self.activations().nth(1).is_some_and(|caller| {
            let call =
                caller.frame.func.body.get().and_then(|body| body.code.instrs.get(body.pc_of(caller.ip).index()));
            call.is_some_and(|call| call.op.call_result().is_some() && call.dst == Operand::Unused)
        })
    }

    /// As [`Self::activations`], without the frames that PHP would not have.
    pub fn visible_activations(&self) -> impl Iterator<Item = Activation<'_>> {
        let mut all = self.activations().peekable();
        core::iter::from_fn(move || {
            let active = all.next()?;
            all.next_if(|&caller| active.is_elided(caller)).or(Some(active))
        })
    }

    /// The innermost frame of PHP code.
    #[inline]
    pub fn user_frame(&self) -> Option<&Frame> {
        self.activations().map(|active| active.frame).find(|frame| frame.func.builtin.is_none())
    }

    /// The class whose private members the running code can see. A built-in function sees what its caller does.
    #[inline]
    pub fn scope(&self) -> Option<&'static Class> {
        let mut funcs = self.activations().map(|active| active.frame.func);
        funcs.find(|func| func.builtin.is_none() || func.scope.is_some())?.scope
    }

    /// Makes sure that frames may reach `end`. The last eighth of the stack is kept for reporting its overflow.
    #[inline(always)]
    pub fn ensure_stack(&mut self, end: *const u8) -> crate::Result {
        if end > self.stack.limit.cast_const() { self.grow_stack(end) } else { Ok(()) }
    }

    #[cold]
    fn grow_stack(&mut self, end: *const u8) -> crate::Result {
        let (needed, usable) = (end.addr() - self.stack.base.addr(), self.stack.size - self.stack.size / 8);
        let had = self.stack.limit;
        self.stack.limit = self.stack.base.wrapping_add(self.stack.size - self.stack.size / 16);
        let room = match needed <= usable {
            true => self.reserve_memory(needed),
            false => {
                Err(self.fatal(format_args!("Maximum call stack size of {usable} bytes reached. Infinite recursion?")))
            }
        };
        self.stack.limit = room.map_or(had, |()| self.stack.base.wrapping_add((needed + needed / 16).min(usable)));
        room
    }

    /// Where the next frame goes.
    #[inline(always)]
    pub fn stack_top(&self) -> *mut Frame {
        if self.stack.contains(self.fp) {
            // SAFETY: the running frame is valid.
            unsafe { self.fp.byte_add((*self.fp).size()) }
        } else {
            self.stack.base.cast()
        }
    }
}
