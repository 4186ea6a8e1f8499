//! Fast handlers for making and binding references, global and static variables among them.

use phpr_bytecode::{Access, Op, Scope, Update};
use phpr_value::{Tag, Value};

use super::{Fast, Next, SLOT, TMP, handler, pick};
use crate::code::{Field, Ins, Kind};
use crate::interp::Handler;

handler! {
    fn make_reference<A>(x) {
        let reference = (*x.place::<A>(Field::A)?).make_reference().into();
        x.slot(Field::Dst).write(reference);
        Some(Next::Step)
    }
}

/// Makes the variable `a` hold the reference.
#[inline(always)]
unsafe fn rebind<const K: u8>(x: &mut Fast, reference: &Value) -> Option<Next> {
    (reference.tag() == Tag::Ref).then(|| x.release(0, x.slot(Field::A).replace(Fast::own::<K>(reference))))?;
    Some(Next::Step)
}

handler! {
    fn bind(x) {
        let reference = x.get::<TMP>(Field::C);
        rebind::<TMP>(x, reference)
    }
}

handler! {
    fn bind_global(x) {
        let global: *const Value = x.vm.global_slot(x.ins, Field::B)?;
        rebind::<SLOT>(x, &*global)
    }
}

handler! {
    fn bind_static(x) {
        rebind::<SLOT>(x, (*x.fp).static_variable(x.ins.number(Field::B))?)?;
        Some(Next::Goto(x.ins.target()))
    }
}

handler! {
    fn fetch_global(x) {
        let global = x.vm.global_slot(x.ins, Field::A).filter(|global| !global.is_undef())?;
        let fetched = match x.ins.op {
            Op::FetchNamed(Access::Read | Access::Quiet, _) => global.copied(),
            _ => Value::indirect(core::ptr::with_exposed_provenance_mut(core::ptr::from_ref(global).addr())),
        };
        x.slot(Field::Dst).write(fetched);
        Some(Next::Step)
    }
}

pub(super) fn select(ins: &Ins) -> Option<Handler> {
    match (ins.op, [Field::Dst, Field::A, Field::B, Field::C].map(|field| ins.kind(field))) {
        (Op::MakeReference(_), [_, Kind::Var | Kind::Tmp, ..]) => pick!(ins, make_reference, A: frame),
        (Op::Assign(Update::Bind), [Kind::Unused, Kind::Var, _, Kind::Tmp]) => Some(bind),
        (Op::BindGlobal, [_, Kind::Var, Kind::Const, _]) => Some(bind_global),
        (Op::BindStatic, [_, Kind::Var, ..]) => Some(bind_static),
        (
            Op::FetchNamed(Access::Read | Access::Quiet | Access::Write | Access::ReadWrite, Scope::Global),
            [Kind::Tmp, Kind::Const, ..],
        ) => Some(fetch_global),
        _ => None,
    }
}
