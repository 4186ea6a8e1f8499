//! Fast handlers for calls and returns.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr;

use phpr_bytecode::{FunctionFlags, Op, RelativeClass, ReturnCheck};
use phpr_value::{Array, Tag, Value};

use super::{CONST, Fast, Next, SLOT, TMP, handler, pick};
use crate::call::arguments::Arrangement;
use crate::call::enter::{bind_captures, stow_surplus};
use crate::call::{self, write_header};
use crate::callable::closure_slot;
use crate::class::RequestStage;
use crate::code::{Field, Ins, Kind, ParamCheck};
use crate::frame::{FrameFlags, class_as_this};
use crate::interp::{Handler, general_handler, store_call_result, tier};
use crate::{Class, Frame, Func, ObjectExt, Vm};

#[inline(always)]
unsafe fn cached<T>(ins: &Ins, word: usize) -> Option<&'static T> {
    ptr::with_exposed_provenance::<T>(ins.cache[word].get()).as_ref()
}

#[inline(always)]
unsafe fn begin(x: &Fast, func: &'static Func, this: Value) -> Option<Next> {
    write_header(x.slot(Field::Dst).cast(), func, this, x.ins.number(Field::C), FrameFlags::empty());
    Some(Next::StepInCall)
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
    fn init_function(x) {
        begin(x, cached_function(x.ins).filter(|func| func.is_declared.get())?, Value::NULL)
    }
}

handler! {
    fn init_method<A>(x) {
        let receiver = x.get::<A>(Field::A);
        match receiver.as_object().filter(|object| x.ins.cache[0].get() == object.class_header().addr().get()) {
            Some(_) => begin(x, cached(x.ins, 1)?, Fast::own::<A>(receiver)),
            None => Some(Next::Handler(init_polymorphic_method::<A>)),
        }
    }
}

handler! {
    #[inline(never)]
    fn init_polymorphic_method<A>(x) {
        let receiver = x.read::<A>(Field::A);
        let method = x.vm.plain_method(x.func(), x.ins, receiver.as_object()?.class())?;
        begin(x, method, Fast::own::<A>(receiver))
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
    fn init_static(x) {
        let Some(class) = cached_class(x).filter(|class| class.has_reached(RequestStage::Declared)) else { return Some(Next::Handler(fill_static_call)) };
        let method: &Func = cached(x.ins, 1)?;
        let this = match (method.is_static(), x.ins.kind(Field::A)) {
            (true, Kind::Class) => class_as_this((*x.fp).called_class().unwrap_or(class)),
            (true, _) => class_as_this(class),
            (false, _) => (*x.fp).this_object().filter(|this| this.class().is_a(class))?.into(),
        };
        begin(x, method, this)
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
        begin(x, constructor, object.into())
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
    !callee.flags.contains(FrameFlags::MAGIC)
        && callee.func.decl.attributes.is_empty()
        && (0..callee.argc).all(is_ready)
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
        match (result.tag(), x.ins.kind(Field::Dst)) {
            (Tag::Undef, _) => return Some(Next::Leave(x.vm.unwind(x.ins, None))),
            (Tag::Ref, _) => store_reference(x.fp, x.ins, ManuallyDrop::into_inner(result)),
            (_, Kind::Tmp) => x.slot(Field::Dst).write(ManuallyDrop::into_inner(result)),
            _ => x.release(0, ManuallyDrop::into_inner(result)),
        }
        Some(Next::Poll(x.following()))
    }
}

#[cold]
#[inline(never)]
unsafe fn store_reference(fp: *mut Frame, call: &Ins, result: Value) {
    store_call_result(fp, call, result);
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

/// Sets every variable past the arguments.
#[inline(always)]
unsafe fn clear_variables(frame: &Frame) {
    // Four at a time: what lies past them is unused, and within the stack's slack.
    let (mut slot, end) = (frame.slot(frame.argc), frame.slot(frame.func.variable_count));
    loop {
        (0..4).for_each(|index| slot.add(index).cast::<u8>().add(Value::TAG_OFFSET).write(Tag::Undef as u8));
        slot = slot.add(4);
        if slot >= end {
            return;
        }
        // Keeps the loop from being unrolled, which costs more than the few stores.
        core::hint::black_box(());
    }
}

handler! {
    /// For a call with exactly its parameters, each of a type that a tag settles.
    #[inline(never)]
    pub(super) fn enter(x) {
        let frame = &*x.fp;
        let is_plain = frame.argc == frame.func.fixed_params
            && !frame.flags.intersects(FrameFlags::CLOSURE | FrameFlags::GAPS)
            && (0..frame.argc).all(|index| x.ins.param_tags(index).has((*frame.slot(index)).tag()));
        if !is_plain || !may_enter(x) {
            return Some(Next::Handler(enter_with_defaults));
        }
        if tier::count(x.ins) {
            return Some(Next::Handler(tier::anchor_ran_out));
        }
        clear_variables(frame);
        Some(Next::Step)
    }
}

#[inline(always)]
unsafe fn may_enter(x: &Fast) -> bool {
    x.fp.cast::<u8>().add(x.func().frame_size.get() as usize) <= x.vm.stack.limit && !x.vm.is_interrupted()
}

/// Whether an argument is known to have its parameter's type as it is.
#[inline(always)]
unsafe fn passes(vm: &mut Vm, frame: &Frame, check: &ParamCheck, index: u32) -> bool {
    let value = (*frame.slot(index)).target();
    check.tags.has(value.tag())
        || value
            .as_object()
            .is_some_and(|object| vm.object_has_type_as(&check.last_given, object, check.type_decl, frame.func.scope))
}

handler! {
    #[inline(never)]
    pub(super) fn enter_with_defaults(x) {
        if tier::count(x.ins) {
            return Some(Next::Handler(tier::anchor_ran_out));
        }
        let frame = &*x.fp;
        let (func, body) = (frame.func, frame.func.body.get()?);
        if frame.flags.intersects(FrameFlags::GAPS | FrameFlags::EXTRAS) || !may_enter(x) {
            return None;
        }
        let (fixed, rest) = body.params.split_at_checked(func.fixed_params as usize)?;
        let (given, missing) = fixed.split_at(fixed.len().min(frame.argc as usize));
        for (check, index) in given.iter().zip(0..) {
            passes(x.vm, frame, check, index).then_some(())?;
        }
        if frame.argc > func.fixed_params {
            let all_pass = rest.iter().all(|check| (func.fixed_params..frame.argc).all(|index| passes(x.vm, frame, check, index)));
            (all_pass && func.has_room_for(frame.argc)).then(|| stow_surplus(frame))?;
        } else {
            missing.iter().all(|check| check.default.get().is_some()).then(|| clear_variables(frame))?;
            for (check, index) in missing.iter().zip(frame.argc..) {
                frame.slot(index).write(check.default.get()?.clone());
            }
            if !rest.is_empty() {
                frame.slot(func.fixed_params).write(Array::new().into());
            }
        }
        bind_captures(frame);
        Some(Next::Step)
    }
}

const NOTHING: u8 = 3;

handler! {
    fn return_value<A>(x) {
        let fp = x.fp;
        let null = ManuallyDrop::new(Value::NULL);
        let value = if A == NOTHING { &*null } else { x.defined::<A>(Field::A)? };
        if A != NOTHING
            && matches!(x.ins.op, Op::Return(ReturnCheck::Checked))
            && !x.ins.return_tags().has(value.tag())
            && !has_return_class(x.vm, &*fp, value)
        {
            return None;
        }
        let result = if A == SLOT { value.clone() } else { ptr::read(value) };
        Frame::release(fp);
        let (caller, call) = ((*fp).caller, (*fp).return_ip);
        x.vm.fp = caller;
        if (*fp).flags.contains(FrameFlags::ENTRY) {
            (&raw mut x.vm.interp.result).write(result);
            return Some(Next::Leave(ptr::null()));
        }
        if (*call).kind(Field::Dst) == Kind::Tmp {
            (*call).slot(caller, Field::Dst).write(result);
        } else {
            drop(result);
        }
        Some(if x.vm.is_interrupted() { Next::Leave(x.vm.after(call, call.add(1))) } else { Next::InFrame(call.add(1), caller) })
    }
}

/// Out of line because it lends out addresses on the stack, and a handler that does so cannot end in a jump.
#[inline(never)]
fn has_return_class(vm: &mut Vm, frame: &Frame, value: &Value) -> bool {
    let func = frame.func;
    let (Some(body), Some(object)) = (func.body.get(), value.as_object()) else { return false };
    returns_static(frame, value)
        || vm.object_has_type_as(&body.last_returned, object, func.decl.return_type.as_ref(), func.scope)
}

#[inline(always)]
fn returns_static(frame: &Frame, value: &Value) -> bool {
    frame
        .func
        .decl
        .return_type
        .as_ref()
        .is_some_and(|declared| declared.pseudo.contains(phpr_bytecode::PseudoTypes::STATIC))
        && value.as_object().map(ObjectExt::class) == frame.called_class()
}

pub(super) fn select(func: &Func, ins: &Ins) -> Option<Handler> {
    let names_class = matches!(ins.kind(Field::A), Kind::Const | Kind::Class);
    let is_top_level = func.has(FunctionFlags::TOP_LEVEL);
    match (ins.op, ins.kind(Field::A)) {
        (Op::Enter | Op::Return(_), _) if is_top_level => None,
        (Op::Enter, _)
            if func.is_variadic() || func.has(FunctionFlags::CLOSURE) || func.fixed_params > Ins::INLINE_PARAMS =>
        {
            Some(enter_with_defaults)
        }
        (Op::Enter, _) => Some(enter),
        (Op::InitFunction, _) => Some(init_function),
        (Op::InitMethod, _) if ins.kind(Field::B) == Kind::Const => pick!(ins, init_method, A: frame),
        (Op::InitStatic, _) if names_class && ins.kind(Field::B) == Kind::Const => Some(init_static),
        (Op::InitDynamic, _) => pick!(ins, init_closure, A: frame),
        (Op::New, Kind::Const | Kind::Class | Kind::Number) => Some(new),
        (Op::SendVariable, Kind::Var) => Some(send),
        (Op::Call(_), _) => Some(call),
        (Op::SelectArgument, _) => Some(select_argument),
        (Op::CallWithNames(_), _) => Some(call_with_names),
        (Op::Return(ReturnCheck::Unchecked), Kind::Unused) => Some(return_value::<NOTHING>),
        (Op::Return(_), Kind::Const) => Some(return_value::<CONST>),
        (Op::Return(_), Kind::Var | Kind::Peek) => Some(return_value::<SLOT>),
        (Op::Return(_), Kind::Tmp) => Some(return_value::<TMP>),
        _ => None,
    }
}
