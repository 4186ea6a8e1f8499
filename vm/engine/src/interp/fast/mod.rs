//! Fast handlers: each instruction's common case, specialised by the kinds of its operands.
//!
//! A handler's body yields `None` to fall back on the general implementation, and so must change nothing before its
//! last `?`. It must also let no local's address escape and keep no value alive to its end, or its final jump would
//! silently become a call; CI checks the disassembly for that.

mod arithmetic;
mod arrays;
mod calls;
mod conditions;
mod control;
mod frames;
mod generators;
mod objects;
mod references;
mod whole_calls;

use core::mem;

pub use self::calls::cached_function;
pub use control::cached_constant;
pub use objects::cached_static;
use phpr_bytecode::Op;
use phpr_value::{Tag, Value};

use super::{Handler, general_handler};
use crate::code::{Field, Ins, Kind};
use crate::{Frame, Func, Vm};

/// Operand kinds, as const parameters.
const CONST: u8 = 0;
/// A variable, `$this`, or a peeked temporary.
const SLOT: u8 = 1;
const TMP: u8 = 2;

enum Next {
    Step,
    /// Goes on to the next instruction, which is likely to be part of the same call.
    StepInCall,
    Goto(*const Ins),
    /// Goes on there after looking at the interrupt flag.
    Poll(*const Ins),
    /// Goes on in another frame, which is published.
    InFrame(*const Ins, *mut Frame),
    /// The same, at the start of a function.
    Enter(*const Ins, *mut Frame),
    /// Hands over to another handler, or a result to the dispatch loop.
    Handler(Handler),
    Leave(*const Ins),
}

/// A fast handler's view of its instruction.
struct Fast {
    ins: &'static Ins,
    fp: *mut Frame,
    vm: &'static mut Vm,
    has_garbage: bool,
}

impl Fast {
    #[inline(always)]
    unsafe fn get<const K: u8>(&self, field: Field) -> &'static Value {
        if K == CONST { self.ins.literal(field) } else { &*self.slot(field) }
    }

    /// As [`Self::get`], through a variable's reference.
    #[inline(always)]
    unsafe fn read<const K: u8>(&self, field: Field) -> &'static Value {
        let value = self.get::<K>(field);
        if K == SLOT { value.target() } else { value }
    }

    /// The operand, unless it is an undefined variable or something that only a place can be.
    #[inline(always)]
    unsafe fn defined<const K: u8>(&self, field: Field) -> Option<&'static Value> {
        let value = self.read::<K>(field);
        (K == CONST || phpr_value::TagSet::MIXED.has(value.tag())).then_some(value)
    }

    #[inline(always)]
    fn slot(&self, field: Field) -> *mut Value {
        self.ins.slot(self.fp, field)
    }

    /// A share of an operand's value: a temporary's own, or a new one.
    #[inline(always)]
    unsafe fn own<const K: u8>(value: &Value) -> Value {
        if K == SLOT { value.clone() } else { core::ptr::read(value) }
    }

    /// What the operand owns, to be released: nothing unless it is a temporary.
    #[inline(always)]
    unsafe fn spent<const K: u8>(&self, field: Field) -> Value {
        if K == TMP { self.slot(field).read() } else { Value::UNDEF }
    }

    /// Lets go of a share. A last one waits in `bin`, so that the common path makes no call.
    #[inline(always)]
    unsafe fn release(&mut self, bin: usize, value: Value) {
        if value.tag().is_counted() && !value.release_if_shared() {
            (&raw mut self.vm.interp.garbage[bin]).write(value);
            self.has_garbage = true;
        } else {
            mem::forget(value);
        }
    }

    /// Where a plain write to `slot` lands: there, or in its reference if no typed property is bound to it.
    #[inline(always)]
    unsafe fn through(slot: *mut Value) -> Option<*mut Value> {
        if (*slot).tag() != Tag::Ref {
            return Some(slot);
        }
        core::hint::cold_path();
        (*slot).as_reference().filter(|reference| !reference.may_be_typed()).map(|reference| reference.slot())
    }

    #[inline(always)]
    unsafe fn destination<const D: u8>(&self, field: Field) -> Option<*mut Value> {
        if D == TMP { Some(self.slot(field)) } else { Self::through(self.slot(field)) }
    }

    #[inline(always)]
    unsafe fn put<const D: u8>(&mut self, destination: *mut Value, value: Value) {
        if D == TMP { destination.write(value) } else { self.release(0, destination.replace(value)) }
    }

    /// Writes a result that owns nothing and that consumed nothing counted.
    #[inline(always)]
    unsafe fn finish_scalar<const D: u8>(&mut self, value: Value) -> Option<Next> {
        let value = mem::ManuallyDrop::new(value);
        let destination = self.destination::<D>(Field::Dst)?;
        self.put::<D>(destination, mem::ManuallyDrop::into_inner(value));
        Some(Next::Step)
    }

    /// The slot that a place operand stands for: a variable, `$this`, or what a write fetch led to.
    #[inline(always)]
    unsafe fn place<const K: u8>(&self, field: Field) -> Option<*mut Value> {
        let slot = self.slot(field);
        if K == TMP { ((*slot).tag() == Tag::Indirect).then(|| (*slot).pointer()) } else { Some(slot) }
    }

    /// Hands over to a handler for less common cases.
    #[inline(always)]
    fn rarely(&self, handler: Handler) -> Option<Next> {
        core::hint::cold_path();
        Some(Next::Handler(handler))
    }

    /// Whether a fetch is for an argument that is taken by reference.
    #[inline(always)]
    unsafe fn fetches_reference(&self) -> bool {
        self.ins.kind(Field::C) == Kind::Argument && {
            core::hint::cold_path();
            self.ins.argument_is_by_reference(self.fp)
        }
    }

    /// Writes an assignment's result, if it has one, once its other temporaries have been read.
    #[inline(always)]
    unsafe fn report(&self, assigned: *const Value) {
        if self.ins.kind(Field::Dst) == Kind::Tmp {
            core::hint::cold_path();
            self.slot(Field::Dst).write((*assigned).clone());
        }
    }

    #[inline(always)]
    unsafe fn func(&self) -> &'static Func {
        (*self.fp).func
    }

    #[inline(always)]
    fn following(&self) -> *const Ins {
        core::ptr::from_ref(self.ins).wrapping_add(1)
    }
}

#[inline(always)]
unsafe fn dispatch(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    if cfg!(sibling_calls) { (*ip).handler.get()(ip, fp, vm) } else { ip }
}

/// As [`dispatch`], with a direct jump to any of a few likely handlers. Processors predict that from what came before,
/// and some predict an indirect one only by its last target.
macro_rules! dispatch_expecting {
    ($ip:expr, $fp:expr, $vm:expr; $($likely:expr),*) => {{
        $(if cfg!(sibling_calls) && core::ptr::fn_addr_eq((*$ip).handler.get(), $likely as Handler) {
            // Keeps the compiler from merging the two jumps again.
            core::hint::black_box(());
            return $likely($ip, $fp, $vm);
        })*
        dispatch($ip, $fp, $vm)
    }};
}

#[inline(always)]
unsafe fn proceed(ip: *const Ins, fp: *mut Frame, vm: *mut Vm, next: Option<Next>, has_garbage: bool) -> *const Ins {
    let next = match next {
        None => {
            core::hint::cold_path();
            return general_handler(ip, fp, vm);
        }
        Some(Next::Handler(handler)) => return handler(ip, fp, vm),
        Some(Next::Leave(next)) => return next,
        Some(Next::InFrame(ip, fp)) => return dispatch(ip, fp, vm),
        Some(Next::Enter(ip, fp)) => return dispatch_expecting!(ip, fp, vm; frames::enter, frames::enter_with_defaults),
        Some(Next::StepInCall) => return dispatch_expecting!(ip.add(1), fp, vm; calls::call, calls::send),
        Some(Next::Poll(next)) if (*vm).is_interrupted() => return sweep(ip, fp, vm, next),
        Some(Next::Goto(next) | Next::Poll(next)) => next,
        Some(Next::Step) => ip.add(1),
    };
    if has_garbage { sweep(ip, fp, vm, next) } else { dispatch(next, fp, vm) }
}

/// Frees what the instruction `done` let go of, and runs any destructors.
#[inline(never)]
unsafe extern "C" fn sweep(done: *const Ins, fp: *mut Frame, vm: *mut Vm, next: *const Ins) -> *const Ins {
    for bin in 0..3 {
        if (*vm).interp.garbage[bin].tag().is_counted() {
            let last = mem::ManuallyDrop::new((*vm).interp.garbage[bin].take());
            Value::destroy(last.bits(), last.tag());
        }
    }
    if (*vm).is_interrupted() { (*vm).after(done, next) } else { dispatch(next, fp, vm) }
}

macro_rules! handler {
    ($(#[$doc:meta])* $visibility:vis fn $name:ident$(<$($param:ident),*>)?($x:ident) $body:block) => {
        $(#[$doc])*
        $visibility unsafe extern "C" fn $name$(<$(const $param: u8),*>)?(
            ip: *const $crate::code::Ins,
            fp: *mut $crate::Frame,
            vm: *mut $crate::Vm,
        ) -> *const $crate::code::Ins {
            #[inline(always)]
            unsafe fn run$(<$(const $param: u8),*>)?($x: &mut Fast) -> Option<Next> $body
            let mut fast = Fast { ins: &*ip, fp, vm: &mut *vm, has_garbage: false };
            let next = run$(::<$($param),*>)?(&mut fast);
            super::proceed(fast.ins, fp, vm, next, fast.has_garbage)
        }
    };
}
use handler;

/// Picks a handler's instance. Each parameter is `{constant}`, or `Field: shape` for that operand's kind: `any`;
/// `frame`, which has no constant form; or `scalar`, for handlers that take no counted value and so consume none.
macro_rules! pick {
    ($ins:ident, $name:ident $(, $($rest:tt)*)?) => { pick!(@ $ins $name [] $($($rest)*)?) };
    (@ $ins:ident $name:ident [$($done:tt)*]) => { Some($name::<$($done),*> as Handler) };
    (@ $ins:ident $name:ident [$($done:tt)*] {$constant:expr} $(, $($rest:tt)*)?) => {
        pick!(@ $ins $name [$($done)* {$constant}] $($($rest)*)?)
    };
    (@ $ins:ident $name:ident [$($done:tt)*] $field:ident: $shape:ident $(, $($rest:tt)*)?) => {
        pick!(@$shape $ins.kind(Field::$field),
            pick!(@ $ins $name [$($done)* {super::CONST}] $($($rest)*)?),
            pick!(@ $ins $name [$($done)* {super::SLOT}] $($($rest)*)?),
            pick!(@ $ins $name [$($done)* {super::TMP}] $($($rest)*)?))
    };
    (@any $kind:expr, $constant:expr, $slot:expr, $tmp:expr) => {
        match $kind { Kind::Const => $constant, Kind::Var | Kind::Peek => $slot, Kind::Tmp => $tmp, _ => None }
    };
    (@frame $kind:expr, $constant:expr, $slot:expr, $tmp:expr) => {
        match $kind { Kind::Var | Kind::Peek => $slot, Kind::Tmp => $tmp, _ => None }
    };
    (@scalar $kind:expr, $constant:expr, $slot:expr, $tmp:expr) => {
        match $kind { Kind::Const => $constant, Kind::Var | Kind::Peek | Kind::Tmp => $slot, _ => None }
    };
}
use pick;

/// For an instruction whose cache the JIT reads: the general handler that also fills it.
pub(super) fn cache_filler(ins: &Ins) -> Option<Handler> {
    let is_named = matches!(ins.kind(Field::A), Kind::Const | Kind::Class) && ins.kind(Field::B) == Kind::Const;
    match ins.op {
        Op::FetchConstant | Op::FetchClassConstant if ins.kind(Field::Dst) == Kind::Unused => None,
        Op::FetchConstant => Some(control::fill_constant),
        Op::FetchClassConstant if is_named => Some(control::fill_constant),
        Op::FetchStatic(_) | Op::AssignStatic(_) if is_named => Some(objects::fill_static),
        _ => None,
    }
}

/// The handler that an instruction starts with.
pub(super) fn select(func: &Func, ins: &Ins) -> Handler {
    let chosen = match ins.op {
        Op::Test(test, outcome) => conditions::select(ins, test, outcome),
        // Only the general handler knows what a constant expression may not do with a property.
        Op::FetchProp(_) if func.has(phpr_bytecode::FunctionFlags::INITIALIZER) => None,
        _ if ins.kind(Field::Dst) == Kind::Peek => None,
        _ => arithmetic::select(ins)
            .or_else(|| calls::select(ins))
            .or_else(|| frames::select(func, ins))
            .or_else(|| objects::select(ins))
            .or_else(|| arrays::select(ins))
            .or_else(|| generators::select(ins))
            .or_else(|| references::select(ins))
            .or_else(|| control::select(ins)),
    };
    chosen.unwrap_or_else(|| super::general_handler_for(ins.op))
}
