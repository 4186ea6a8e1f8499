//! Calling PHP code and built-ins from Rust and from native code.

pub mod arguments;
pub mod enter;
pub mod notices;

use core::ptr;

use phpr_bytecode::Op;
use phpr_value::{Array, Object, Ref, Value};

use crate::code::Ins;
use crate::frame::{FrameFlags, HEADER, SLOT};
use crate::{Callable, Frame, Func, Result, Throw, Vm};

/// The entry of a PHP function that has no trace.
///
/// # Safety
/// See [`NativeEntry`](crate::func::NativeEntry).
pub unsafe extern "C" fn interpreted_entry(vm: *mut Vm, fp: *mut Frame) -> Value {
    let vm = &mut *vm;
    vm.fp = fp;
    let first = vm.body_of((*fp).func).instructions().as_ptr();
    let result = vm.execute(first);
    vm.interp.resume = ptr::null();
    result
}

/// Runs a built-in, and releases its frame.
///
/// # Safety
/// See [`NativeEntry`](crate::func::NativeEntry).
#[inline]
pub unsafe extern "C" fn builtin_entry(vm: *mut Vm, fp: *mut Frame) -> Value {
    let result = (*fp).func.builtin.unwrap_unchecked()(&mut *vm, &*fp);
    for index in 0..(*fp).argc {
        drop((*fp).slot(index).read());
    }
    Frame::release_header(fp);
    result
}

/// Completes an entry frame for which an entry returned an absent value. Absent again means that it threw.
///
/// # Safety
/// Must directly follow that return.
#[inline(never)]
pub unsafe extern "C" fn finish(vm: *mut Vm) -> Value {
    (*vm).execute((*vm).interp.resume)
}

/// Writes a header that has yet to be linked.
///
/// # Safety
/// `frame` must be unused room on the VM stack.
#[inline(always)]
pub unsafe fn write_header(frame: *mut Frame, func: &'static Func, this: Value, argc: u32, flags: FrameFlags) {
    (&raw mut (*frame).this).write(this);
    (&raw mut (*frame).func).write(func);
    (*frame).argc = argc;
    (*frame).flags = flags;
}

/// As [`write_header`], for a resolved callable.
///
/// # Safety
/// As for [`write_header`].
#[inline(always)]
pub unsafe fn write_callable(frame: *mut Frame, callable: &Callable, argc: u32, flags: FrameFlags) {
    write_header(frame, callable.func, callable.this.clone(), argc, flags);
    if let Some(closure) = &callable.closure {
        (*frame).flags |= FrameFlags::CLOSURE;
        (*frame).closure.write(closure.clone());
    }
    if let Some(name) = &callable.magic_name {
        core::hint::cold_path();
        (*frame).set_magic_name(name.clone());
    }
}

impl Vm {
    /// Calls with copies of `args`. A reference among them is kept for a by-reference parameter.
    #[inline]
    pub fn call(&mut self, callable: &Callable, args: &[Value]) -> Result<Value> {
        self.call_for_reference(callable, args).map(Value::into_target)
    }

    /// As `call`, with borrowed arguments from anywhere. Each caller gets a copy, for loops over callbacks.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn call_with(&mut self, callable: &Callable, args: &[&Value]) -> Result<Value> {
        self.call_positionally(callable, args.iter().copied()).map(Value::into_target)
    }

    /// As `call_with`, but gives the first argument away, so that the callee can change it without a copy.
    #[inline]
    pub fn call_giving(&mut self, callable: &Callable, first: Value, second: &Value) -> Result<Value> {
        if callable.func.needs_general_call || callable.magic_name.is_some() {
            return self.call_with(callable, &[&first, second]);
        }
        let frame = self.room_for_call(2)?;
        // SAFETY: as in `call_positionally`.
        unsafe {
            write_callable(frame, callable, 2, FrameFlags::CALLED_BY_RUST);
            (*frame).slot(0).write(first.into_target());
            (*frame).slot(1).write(second.copied());
            self.run_frame(frame).map(Value::into_target)
        }
    }

    /// As `call`, but a reference that the callee returns stays one.
    pub fn call_for_reference(&mut self, callable: &Callable, args: &[Value]) -> Result<Value> {
        self.call_positionally(callable, args.iter())
    }

    pub fn call_method(&mut self, object: &Object, method: &'static Func, args: &[Value]) -> Result<Value> {
        let this = if method.is_static() {
            crate::frame::class_as_this(crate::ObjectExt::class(object))
        } else {
            object.into()
        };
        self.call(&Callable::new(method, this), args)
    }

    /// As `call_with`, for an instance method.
    #[inline(always)]
    pub fn call_method_with<const N: usize>(
        &mut self,
        object: &Object,
        method: &'static Func,
        args: [&Value; N],
    ) -> Result<Value> {
        if method.needs_general_call {
            return self.call_method(object, method, &args.map(Value::clone));
        }
        let frame = self.room_for_call(N)?;
        // SAFETY: as in `call_positionally`.
        unsafe {
            write_header(frame, method, object.into(), N as u32, FrameFlags::CALLED_BY_RUST);
            args.into_iter().zip(0..).for_each(|(value, index)| (*frame).slot(index).write(value.copied()));
            self.run_frame(frame).map(Value::into_target)
        }
    }

    /// As `call`; string keys name their parameters.
    pub fn call_with_list(&mut self, callable: &Callable, args: &Array) -> Result<Value> {
        self.call_generally(callable, args).map(Value::into_target)
    }

    /// The arguments with references exactly where the callee takes them, and the diagnostics of the call given.
    fn list_for(&mut self, callable: &Callable, args: &Array) -> Result<Array> {
        let mut list = Array::with_capacity(args.len());
        let func = callable.func;
        for (key, value) in args {
            let name = if let phpr_value::KeyRef::Str(name) = key { Some(name) } else { None };
            let position = arguments::position_of(func, name, &list);
            let value = match func.takes_by_reference(position) {
                true if value.as_reference().is_some() => value.clone(),
                true => {
                    if !arguments::prefers_reference(func, position) {
                        let argument = arguments::Described(func, position);
                        self.warning(format_args!("{argument} must be passed by reference, value given"));
                    }
                    Ref::new(value.clone()).into()
                }
                // `__call` receives references as they are.
                false if callable.magic_name.is_some() => value.copied_element(),
                false => value.copied(),
            };
            if name.is_none() && list.keys().next_back().is_some_and(|last| matches!(last, phpr_value::KeyRef::Str(_)))
            {
                return Err(self.error("Cannot use positional argument after named argument"));
            }
            self.add_argument(&mut list, name, value)?;
        }
        self.give_call_notices(func, true).map(|()| list)
    }

    /// Checks that a call may start, and returns where its frame goes.
    #[inline(always)]
    fn room_for_call(&mut self, argc: usize) -> Result<*mut Frame> {
        self.check()?;
        if self.native_stack_is_low() {
            return Err(self.native_stack_overflow());
        }
        let frame = self.stack_top();
        self.ensure_stack(frame.cast::<u8>().wrapping_add(HEADER + (argc + 2) * SLOT)).map(|()| frame)
    }

    #[cold]
    pub fn native_stack_overflow(&mut self) -> Throw {
        self.error("Maximum call stack size reached. Infinite recursion?")
    }

    #[inline(always)]
    fn call_positionally<'a>(
        &mut self,
        callable: &Callable,
        args: impl ExactSizeIterator<Item = &'a Value> + Clone,
    ) -> Result<Value> {
        if callable.func.needs_general_call || callable.magic_name.is_some() {
            return self.call_unusually(callable, args);
        }
        let frame = self.room_for_call(args.len())?;
        // SAFETY: the room was checked, and nothing runs before the frame is linked.
        unsafe {
            write_callable(frame, callable, args.len() as u32, FrameFlags::CALLED_BY_RUST);
            args.zip(0..).for_each(|(value, index)| (*frame).slot(index).write(value.copied()));
            self.run_frame(frame)
        }
    }

    /// A callee that only takes references, and is given them, needs no argument list.
    #[inline(never)]
    fn call_unusually<'a>(
        &mut self,
        callable: &Callable,
        args: impl ExactSizeIterator<Item = &'a Value> + Clone,
    ) -> Result<Value> {
        let func = callable.func;
        let is_ready =
            |(value, index): (&Value, u32)| !func.takes_by_reference(index) || value.as_reference().is_some();
        if callable.magic_name.is_some() || func.has_call_notices || !args.clone().zip(0..).all(is_ready) {
            return self.call_generally(callable, &args.cloned().collect());
        }
        let frame = self.room_for_call(args.len())?;
        // SAFETY: as in `call_positionally`.
        unsafe {
            write_callable(frame, callable, args.len() as u32, FrameFlags::CALLED_BY_RUST);
            for (value, index) in args.zip(0..) {
                (*frame).slot(index).write(if func.takes_by_reference(index) { value.clone() } else { value.copied() });
            }
            self.run_frame(frame)
        }
    }

    #[inline(never)]
    fn call_generally(&mut self, callable: &Callable, args: &Array) -> Result<Value> {
        let list = self.list_for(callable, args)?;
        let frame = self.room_for_call(list.len())?;
        // SAFETY: as in `call_positionally`.
        unsafe {
            write_callable(frame, callable, 0, FrameFlags::CALLED_BY_RUST);
            self.bind_list(frame, list)?;
            self.run_frame(frame)
        }
    }

    /// Links an entry frame whose arguments are in place, and runs it to its end.
    ///
    /// # Safety
    /// The frame must be at the top of the stack.
    #[inline(always)]
    pub unsafe fn run_frame(&mut self, frame: *mut Frame) -> Result<Value> {
        self.run_linked(frame, |vm| (*frame).func.entry.get()(vm, frame))
    }

    #[inline(always)]
    pub(crate) unsafe fn run_linked(&mut self, frame: *mut Frame, run: impl FnOnce(&mut Vm) -> Value) -> Result<Value> {
        let (caller, ip) = (self.fp, self.ip);
        ((*frame).caller, (*frame).return_ip) = (caller, ip);
        let mut result = run(self);
        if result.is_undef() {
            result = finish(self);
        }
        (self.fp, self.ip) = (caller, ip);
        if result.is_undef() { Err(Throw) } else { Ok(result) }
    }

    /// Runs a generator's frame, which has been moved to [`Vm::stack_top`], from `ip` until it yields or returns.
    /// With something pending in [`Vm::unwinding`], unwinds from `ip` instead. Links and unlinks the frame; releases
    /// it unless it yields.
    ///
    /// # Safety
    /// The frame must be valid for that instruction.
    #[inline]
    pub unsafe fn resume_frame(&mut self, fp: *mut Frame, ip: *const Ins) -> Result<Value> {
        (*fp).flags |= FrameFlags::ENTRY;
        self.run_linked(fp, |vm| {
            vm.fp = fp;
            if vm.unwinding.is_some() {
                // The exception belongs to the `yield`, which may be the last instruction of a `try` block.
                let at = if (*ip).op == Op::Resume { ip.sub(1) } else { ip };
                vm.interp.resume = vm.unwind(at, Some(ip));
                return Value::UNDEF;
            }
            vm.interp.resume = ip;
            Value::UNDEF
        })
    }
}
