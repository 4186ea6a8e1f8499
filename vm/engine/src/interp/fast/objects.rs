//! Fast handlers for properties. A lazy object's slots are absent, so it never gets past these.

use core::ptr;

use phpr_bytecode::{Access, Op, RelativeClass, Update};
use phpr_value::{Absence, Object, ObjectFlags, Tag, TagSet, Value};

use super::arithmetic::step_int;
use super::arrays::combine;
use super::{Fast, Next, SLOT, TMP, handler, pick};
use crate::access::{PlainUse, plain_static_property};
use crate::class::{Property, RequestStage};
use crate::code::{Field, Ins, Kind};
use crate::interp::lookup::PlainSlot;
use crate::interp::{Handler, general_handler};
use crate::{Class, Frame, ObjectExt, Vm};

/// The answer in the instruction's own cache, which the common case needs no call to find.
#[inline(always)]
fn cached(x: &Fast, object: &Object) -> Option<PlainSlot> {
    (x.ins.cache[0].get() == object.class_header().addr().get()).then(|| PlainSlot(x.ins.cache[1].get()))
}

#[inline(always)]
unsafe fn deliver<const A: u8, const D: u8>(x: &mut Fast, slot: &Value) -> Option<Next> {
    if slot.is_undef() || x.fetches_reference() {
        return None;
    }
    let destination = x.destination::<D>(Field::Dst)?;
    let (result, object) = (slot.copied(), x.spent::<A>(Field::A));
    x.put::<D>(destination, result);
    x.release(1, object);
    Some(Next::Step)
}

handler! {
    fn fetch<A, D>(x) {
        let object = x.get::<A>(Field::A).as_object();
        match object {
            Some(object) if let Some(plain) = cached(x, object) && plain.0 != 0 => deliver::<A, D>(x, &*object.slot_pointer(plain.index())),
            _ => x.rarely(fetch_polymorphic::<A, D>),
        }
    }
}

handler! {
    #[inline(never)]
    fn fetch_polymorphic<A, D>(x) {
        let object = x.read::<A>(Field::A).as_object()?;
        let plain = x.vm.plain_slot(x.func(), x.ins, object.class())?;
        deliver::<A, D>(x, &*object.slot_pointer(plain.index()))
    }
}

/// The object at the place `a`. A temporary's object must have another owner, since
/// an address inside it may outlive the instruction.
#[inline(always)]
unsafe fn receiver<const A: u8>(x: &Fast) -> Option<&'static Object> {
    let value = x.get::<A>(Field::A);
    match value.tag() {
        Tag::Indirect if A == TMP => (*value.pointer::<Value>()).target().as_object(),
        _ if A == TMP => value.as_object().filter(|object| object.refcount() > 1),
        _ => value.target().as_object(),
    }
}

handler! {
    fn fetch_to_write<A>(x) {
        let object = receiver::<A>(x)?;
        let slot = object.slot_pointer(x.vm.plain_slot(x.func(), x.ins, object.class())?.index());
        // Anything else may have to be converted, which a type can forbid.
        if !TagSet::ARRAY.or(TagSet::OBJECT).or(TagSet::STR).has((*slot).target().tag()) {
            return None;
        }
        x.release(1, x.spent::<A>(Field::A));
        x.slot(Field::Dst).write(Value::indirect(slot));
        Some(Next::Step)
    }
}

#[inline(always)]
unsafe fn accepts(vm: &mut Vm, property: &Property, value: &Value) -> bool {
    let Property { last_accepted, type_decl, class, .. } = property;
    value.as_object().is_some_and(|object| vm.object_has_type_as(last_accepted, object, *type_decl, Some(class)))
}

handler! {
    fn assign<A, C>(x) {
        let (object, value) = (receiver::<A>(x)?, x.defined::<C>(Field::C)?);
        let (plain, first_only) = x.vm.assignable_slot(x.func(), x.ins, object.class())?;
        let slot = object.slot_pointer(plain.index());
        let is_writable = match (*slot).absence() {
            Some(absence) => absence == Absence::Uninitialized && !object.has_flag(ObjectFlags::LAZY),
            None => !first_only && (*slot).tag() != Tag::Ref,
        };
        if !is_writable || !(plain.accepted().has(value.tag()) || accepts(x.vm, object.class().slots.get(plain.index() as usize)?, value)) {
            return None;
        }
        x.release(0, slot.replace(Fast::own::<C>(value)));
        x.release(1, x.spent::<A>(Field::A));
        x.report(slot);
        Some(Next::Step)
    }
}

#[inline(always)]
unsafe fn modify<const C: u8>(x: &mut Fast, update: Update, slot: *mut Value, accepted: TagSet) -> Option<Next> {
    match update {
        Update::Step(step) => step_int(x, slot, step),
        Update::Binary(op) => combine::<C>(x, op, slot, accepted),
        _ => None,
    }
}

handler! {
    fn update<A, C>(x) {
        let (object, Op::AssignProp(update)) = (receiver::<A>(x)?, x.ins.op) else { return None };
        let plain = x.vm.plain_slot(x.func(), x.ins, object.class())?;
        let spent = core::mem::ManuallyDrop::new(x.spent::<A>(Field::A));
        let next = modify::<C>(x, update, object.slot_pointer(plain.index()), plain.accepted())?;
        x.release(1, core::mem::ManuallyDrop::into_inner(spent));
        Some(next)
    }
}

/// The class that a constant or relative class operand means, if it needs no loading and may be cached.
pub unsafe fn known_class(vm: &mut Vm, ins: &Ins, fp: *mut Frame) -> Option<&'static Class> {
    match ins.relative_class(Field::A) {
        Some(RelativeClass::SelfClass) => (*fp).func.scope,
        Some(RelativeClass::Parent) => (*fp).func.scope?.parent,
        Some(RelativeClass::Static) => (*fp).called_class(),
        None => vm.loaded_class_named(ins.literal(Field::A).as_str()?).filter(|class| vm.may_cache_class(ins, class)),
    }
}

/// Runs a static property's instruction the general way, which initialises it, and then caches the property.
#[cold]
pub unsafe extern "C" fn fill_static(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let (ins, next) = (&*ip, general_handler(ip, fp, vm));
    let is_read = !matches!(ins.op, Op::FetchStatic(Access::Write | Access::ReadWrite) | Op::AssignStatic(_));
    if next == ip.add(1)
        && (*vm).fp == fp
        && let Some((class, name)) = known_class(&mut *vm, ins, fp).zip(ins.literal(Field::B).as_str())
        && let Some(property) = plain_static_property(
            class,
            name,
            (*fp).func.scope,
            if is_read { PlainUse::Read } else { PlainUse::Modify },
        )
    {
        ins.cache[0].set(ptr::from_ref(class).expose_provenance());
        ins.cache[1].set(ptr::from_ref(property).expose_provenance());
    }
    next
}

/// The static property that an instruction has cached. The other word is the class that it was found through.
///
/// # Safety
/// `ins` must be a static property's instruction.
#[inline(always)]
pub unsafe fn cached_static(ins: &Ins) -> Option<&'static Property> {
    ptr::with_exposed_provenance::<Property>(ins.cache[1].get()).as_ref()
}

#[inline(always)]
unsafe fn static_property(x: &Fast) -> Option<&'static Property> {
    let class = super::calls::cached_class(x)?;
    cached_static(x.ins).filter(|_| class.has_reached(RequestStage::Initialized))
}

handler! {
    fn fetch_static<D>(x) {
        let Some(property) = static_property(x) else { return Some(Next::Handler(fill_static)) };
        let slot = property.request_value.get();
        if matches!(x.ins.op, Op::FetchStatic(Access::Write | Access::ReadWrite)) {
            TagSet::ARRAY.or(TagSet::OBJECT).has((*slot).target().tag()).then(|| x.slot(Field::Dst).write(Value::indirect(slot)))?;
            return Some(Next::Step);
        }
        deliver::<SLOT, D>(x, &*slot)
    }
}

handler! {
    fn assign_static<C>(x) {
        let Some(property) = static_property(x) else { return Some(Next::Handler(fill_static)) };
        let (slot, Op::AssignStatic(update)) = (property.request_value.get(), x.ins.op) else { return None };
        let accepted = property.type_decl.map_or(TagSet::MIXED, |declared| declared.tags);
        if update != Update::Set {
            return modify::<C>(x, update, slot, accepted);
        }
        let value = x.defined::<C>(Field::C).filter(|value| accepted.has(value.tag()) && (*slot).tag() != Tag::Ref)?;
        x.release(0, slot.replace(Fast::own::<C>(value)));
        Some(Next::Step)
    }
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    if ins.kind(Field::B) != Kind::Const {
        return None;
    }
    let has_result = ins.kind(Field::Dst) != Kind::Unused;
    let names_class = matches!(ins.kind(Field::A), Kind::Const | Kind::Class);
    match ins.op {
        Op::FetchProp(Access::Read | Access::Quiet | Access::Argument | Access::ArgumentBase) => {
            pick!(ins, fetch, A: frame, Dst: frame)
        }
        Op::FetchProp(Access::Write | Access::ReadWrite | Access::Unset) => pick!(ins, fetch_to_write, A: frame),
        Op::AssignProp(Update::Step(_)) => pick!(ins, update, A: frame, { SLOT }),
        Op::AssignProp(Update::Set) => pick!(ins, assign, A: frame, C: any),
        Op::AssignProp(Update::Binary(_)) if !has_result => pick!(ins, update, A: frame, C: any),
        Op::FetchStatic(Access::Reference | Access::Unset) => None,
        Op::FetchStatic(_) if names_class => pick!(ins, fetch_static, Dst: frame),
        Op::AssignStatic(Update::Step(_)) if names_class => Some(assign_static::<SLOT>),
        Op::AssignStatic(Update::Set | Update::Binary(_)) if names_class && !has_result => {
            pick!(ins, assign_static, C: any)
        }
        _ => None,
    }
}
