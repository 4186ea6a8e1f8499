//! What the instructions that write share: reading their other operands while they hold a place.

use phpr_bytecode::{Access, Op, Passing, Update};
use phpr_value::{Tag, Value};

use crate::access::{Place, PlaceUse};
use crate::code::{Field, Ins, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::{Result, Vm};

impl Exec<'_> {
    /// As [`Self::optional_value`]. The place is pinned before a warning.
    #[inline]
    pub(super) fn value_beside(&mut self, field: Field, place: &mut Place) -> Option<Value> {
        self.is_used(field).then(|| self.operand_beside(field, Update::Set, place))
    }

    /// The right-hand side of an update: null if there is none, and a reference only for binding.
    #[inline]
    pub(super) fn operand_beside(&mut self, field: Field, update: Update, place: &mut Place) -> Value {
        let value = self.take(field);
        match (value.tag(), self.ins.kind(field)) {
            (Tag::Undef, Kind::Var) => {
                place.pin(self.vm);
                self.warn_if_variable(field);
                Value::NULL
            }
            (Tag::Undef, _) => Value::NULL,
            (_, Kind::Tmp) if update == Update::Bind => value,
            _ => value.into_target(),
        }
    }

    /// Settles `access`. Only now may a literal `a` turn out to be part of an argument that is taken by reference.
    #[inline]
    pub(super) fn settle_for_container(&mut self, access: Access) -> crate::Result<Access> {
        let access = self.settle(access);
        if self.ins.kind(Field::A) == Kind::Const && !matches!(access, Access::Read | Access::Quiet) {
            self.take(Field::B);
            return Err(self.vm.error("Cannot use temporary expression in write context"));
        }
        Ok(access)
    }

    /// Runs an update and stores its result. That of `=&` is read after the destructor of what it replaced.
    #[inline]
    pub(super) fn finish_update(
        &mut self,
        operand: Value,
        update: impl FnOnce(&mut Vm, Value) -> Result<Value>,
    ) -> Result<Flow> {
        let bound = operand.as_reference().filter(|_| self.is_used(Field::Dst)).cloned();
        let mut result = update(self.vm, operand)?;
        if let Some(reference) = bound {
            drop(result);
            self.vm.run_finalizers()?;
            result = reference.get().clone();
        }
        self.store(result)
    }

    /// The place `a`, with a warning if it is an undefined variable and `reads` it.
    #[inline]
    pub(super) fn subject(&mut self, reads: bool) -> Place {
        let mut place = self.place(Field::A);
        if reads && place.contents().is_undef() {
            self.warn_if_variable(Field::A);
        }
        place
    }
}

/// What the place that `fetch` yields is for. Its user follows it directly.
pub(super) fn use_of_place(fetch: &Ins, access: Access) -> PlaceUse {
    if access == Access::Reference {
        return PlaceUse::Reference;
    }
    let first = core::ptr::with_exposed_provenance::<Ins>(core::ptr::from_ref(fetch).addr());
    // SAFETY: a body ends in a return or a jump, so the search stays inside it.
    let user = (1..).map(|ahead| unsafe { (*first.add(ahead)).op }).find(|&op| op != Op::Nop);
    match user {
        Some(Op::AssignProp(_) | Op::FetchProp(_) | Op::UnsetProp) => PlaceUse::Property,
        Some(Op::Assign(Update::Step(_))) => PlaceUse::Step,
        Some(Op::MakeReference(_) | Op::IterInit(Passing::ByReference)) => PlaceUse::Reference,
        _ => PlaceUse::Element,
    }
}
