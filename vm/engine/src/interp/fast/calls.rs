//! Fast handlers for preparing and making calls.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr;

use phpr_bytecode::{Op, RelativeClass};
use phpr_value::{Tag, Value};

use super::whole_calls::{self, IN_STEPS, begin, by_shape};
use super::{Fast, Next, handler, pick};
use crate::call::arguments::Arrangement;
use crate::call::{self, write_header};
use crate::callable::closure_slot;
use crate::class::RequestStage;
use crate::code::{Field, Ins, Kind};
use crate::frame::{FrameFlags, class_as_this};
use crate::interp::{Handler, general_handler};
use crate::{Class, Frame, Func, ObjectExt, Vm};

#[inline(always)]
unsafe fn cached<T>(ins: &Ins, word: usize) -> Option<&'static T> {
    ptr::with_exposed_provenance::<T>(ins.cache[word].get()).as_ref()
}

/// The function that an `InitFunction` has cached. It holds for each request that has declared it.
///
/// # Safety
/// `ins` must be such an instruction.
#[inline(always)]
pub unsafe fn cached_function(ins: &Ins) -> Option<&'static Func> {
    cached(ins, 0)
}

handler! {
    fn init_function<ARGC>(x) {
        let func = cached_function(x.ins)?;
        if ARGC != IN_STEPS && func.builtin.is_some() {
            return Some(Next::Handler(whole_calls::builtin_function::<ARGC>));
        }
        func.is_declared.get().then(|| begin::<ARGC>(x, func, Value::NULL))?
    }
}

handler! {
    fn init_method<A, ARGC>(x) {
        let receiver = x.get::<A>(Field::A);
        match receiver.as_object().filter(|object| x.ins.cache[0].get() == object.class_header().addr().get()) {
            Some(_) => begin::<ARGC>(x, cached(x.ins, 1)?, Fast::own::<A>(receiver)),
            None => x.rarely(init_polymorphic_method::<A>),
        }
    }
}

handler! {
    #[inline(never)]
    fn init_polymorphic_method<A>(x) {
        let receiver = x.read::<A>(Field::A);
        let method = x.vm.plain_method(x.func(), x.ins, receiver.as_object()?.class())?;
        begin::<IN_STEPS>(x, method, Fast::own::<A>(receiver))
    }
}

/// Runs `Class::method()`'s preparation the general way, and caches the class and the method if nothing about it
/// was unusual.
#[cold]
unsafe extern "C" fn fill_static_call(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let (ins, reported) = (&*ip, (*vm).runtime.diagnostics_raised);
    let next = general_handler(ip, fp, vm);
    let call = ins.slot(fp, Field::Dst).cast::<Frame>();
    if next == ip.add(1)
        && (*vm).fp == fp
        && (*vm).runtime.diagnostics_raised == reported
        && (*call).flags.is_empty()
        && let Some(class) = super::objects::known_class(&mut *vm, ins, fp)
    {
        ins.cache[0].set(ptr::from_ref(class).expose_provenance());
        ins.cache[1].set(ptr::from_ref((*call).func).expose_provenance());
    }
    next
}

/// The cached class of the operand `a`, unless it is `static` and means another class this time.
#[inline(always)]
pub(super) unsafe fn cached_class(x: &Fast) -> Option<&'static Class> {
    let is_late = x.ins.relative_class(Field::A) == Some(RelativeClass::Static);
    cached(x.ins, 0).filter(|&class| !is_late || (*x.fp).called_class() == Some(class))
}

handler! {
    fn init_static<ARGC>(x) {
        let Some(class) = cached_class(x).filter(|class| class.has_reached(RequestStage::Declared)) else { return Some(Next::Handler(fill_static_call)) };
        let method: &Func = cached(x.ins, 1)?;
        let this = match (method.is_static(), x.ins.kind(Field::A)) {
            (true, Kind::Class) => class_as_this((*x.fp).called_class().unwrap_or(class)),
            (true, _) => class_as_this(class),
            (false, _) => (*x.fp).this_object().filter(|this| this.class().is_a(class))?.into(),
        };
        begin::<ARGC>(x, method, this)
    }
}

handler! {
    fn init_closure<A>(x) {
        let callee = x.read::<A>(Field::A);
        if callee.tag() == Tag::Str {
            return Some(Next::Handler(init_named_function::<A>));
        }
        let closure = callee.as_object().filter(|object| object.class() == x.vm.closure_class())?;
        if (*closure.slot_pointer(closure_slot::STATE)).tag() == Tag::Str {
            return None;
        }
        let (func, this) = (&*(*closure.slot_pointer(closure_slot::FUNC)).pointer(), &*closure.slot_pointer(closure_slot::THIS));
        let (call, closure) = (x.slot(Field::Dst).cast::<Frame>(), Fast::own::<A>(callee).into_object()?);
        write_header(call, func, this.clone(), x.ins.number(Field::C), FrameFlags::CLOSURE | FrameFlags::DYNAMIC);
        (*call).closure.write(closure);
        Some(Next::StepInCall)
    }
}

handler! {
    #[inline(never)]
    fn init_named_function<A>(x) {
        let func = x.vm.function_named(x.read::<A>(Field::A).as_str()?)?;
        x.release(1, x.spent::<A>(Field::A));
        write_header(x.slot(Field::Dst).cast(), func, Value::NULL, x.ins.number(Field::C), FrameFlags::DYNAMIC);
        Some(Next::Step)
    }
}

handler! {
    fn new(x) {
        let class = cached_class(x).filter(|class| class.handlers.create.is_none())?;
        let (constructor, object) = (cached(x.ins, 1)?, class.allocate(class.request_defaults()?));
        x.slot(Field::B).write((&object).into());
        begin::<IN_STEPS>(x, constructor, object.into())
    }
}

handler! {
    #[inline(never)]
    pub(super) fn send(x) {
        let variable = x.slot(Field::A);
        let value = match (x.ins.argument_is_by_reference(x.fp), (*variable).tag()) {
            (false, Tag::Undef) => return None,
            (false, _) => (*variable).copied(),
            (true, Tag::Ref) => (*variable).clone(),
            (true, _) => return Some(Next::Handler(send_new_reference)),
        };
        x.slot(Field::Dst).write(value);
        Some(Next::StepInCall)
    }
}

handler! {
    #[inline(never)]
    fn send_new_reference(x) {
        x.slot(Field::Dst).write((*x.slot(Field::A)).make_reference().into());
        Some(Next::Step)
    }
}

/// Whether a callee that needs the general way only for its by-reference parameters has been given references.
#[inline(always)]
unsafe fn has_its_references(callee: *const Frame) -> bool {
    let callee = &*callee;
    let is_ready = |index| !callee.func.takes_by_reference(index) || (*callee.slot(index)).tag() == Tag::Ref;
    !callee.flags.contains(FrameFlags::MAGIC) && !callee.func.has_call_notices && (0..callee.argc).all(is_ready)
}

handler! {
    #[inline(never)]
    pub(super) fn call(x) {
        let callee = x.slot(Field::A).cast::<Frame>();
        let func = (*callee).func;
        if (*callee).flags.contains(FrameFlags::MAGIC) || func.needs_general_call {
            core::hint::cold_path();
            has_its_references(callee).then_some(())?;
        }
        ((*callee).caller, (*callee).return_ip) = (x.fp, x.ins);
        if func.first_instruction.get().is_null() {
            return func.builtin.map(|_| Next::Handler(call_builtin));
        }
        x.vm.fp = callee;
        Some(Next::Enter(func.first_instruction.get(), callee))
    }
}

handler! {
    #[inline(never)]
    fn call_builtin(x) {
        let callee = x.slot(Field::A).cast::<Frame>();
        let result = ManuallyDrop::new(call::builtin_entry(x.vm, callee));
        whole_calls::deliver(x, result)
    }
}

handler! {
    fn select_argument(x) {
        ((*x.slot(Field::A).cast::<Frame>()).func.by_reference == 0).then_some(Next::StepInCall)
    }
}

handler! {
    fn call_with_names(x) {
        arrange_arguments(x.vm, x.ins, x.slot(Field::A).cast()).then_some(Next::Handler(call))
    }
}

/// Makes a call with names into one without, if its callee has run before and nothing about it is unusual.
#[inline(never)]
unsafe fn arrange_arguments(vm: &Vm, ins: &Ins, callee: *mut Frame) -> bool {
    let func = (*callee).func;
    let Some(order) = ins.literal(Field::B).as_array().and_then(|names| Arrangement::of(func, names)) else {
        return false;
    };
    let defaults = func.body.get().map(|body| &*body.params);
    let default = |position: usize| defaults?.get(position)?.default.get();
    let is_ready = func.builtin.is_some() || (defaults.is_some() && order.gaps().all(|gap| default(gap).is_some()));
    let argc = order.sources().len() as u32;
    if !is_ready || (*callee).flags.contains(FrameFlags::MAGIC) || (*callee).slot(argc).cast() > vm.stack.limit {
        return false;
    }
    let mut written = [const { MaybeUninit::<Value>::uninit() }; Arrangement::MOST];
    for (place, index) in written.iter_mut().zip(0..(*callee).argc) {
        place.write((*callee).slot(index).read());
    }
    for (position, source) in order.sources().iter().enumerate() {
        (*callee).slot(position as u32).write(match *source {
            Some(index) => written[usize::from(index)].assume_init_read(),
            None => default(position).cloned().unwrap_or(Value::UNDEF),
        });
    }
    (*callee).argc = argc;
    true
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    let names_class = matches!(ins.kind(Field::A), Kind::Const | Kind::Class);
    match (ins.op, ins.kind(Field::A)) {
        (Op::InitFunction, _) => by_shape!(ins, init_function),
        (Op::InitMethod, _) if ins.kind(Field::B) == Kind::Const => by_shape!(ins, init_method, A: frame),
        (Op::InitStatic, _) if names_class && ins.kind(Field::B) == Kind::Const => by_shape!(ins, init_static),
        (Op::InitDynamic, _) => pick!(ins, init_closure, A: frame),
        (Op::New, Kind::Const | Kind::Class | Kind::Number) => Some(new),
        (Op::SendVariable, Kind::Var) => Some(send),
        (Op::Call(_), _) => Some(call),
        (Op::SelectArgument, _) => Some(select_argument),
        (Op::CallWithNames(_), _) => Some(call_with_names),
        _ => None,
    }
}
