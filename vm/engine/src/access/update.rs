//! Compound assignment, `++` and `--`.

use phpr_bytecode::Update;
use phpr_value::ops::{self, IntText};
use phpr_value::{BinaryOp, Tag, Value, View};

use super::Place;
use crate::{ObjectExt, Result, Vm};

/// Applies `op` to `target` if that warns of nothing, runs no PHP code and keeps the target's type, so that no
/// declared type can object. Tells whether it did.
#[inline]
pub(crate) fn update_in_place(target: &mut Value, op: BinaryOp, operand: &Value) -> bool {
    if let (BinaryOp::Concat, Some(text)) = (op, target.as_str_mut()) {
        match operand.view() {
            View::Str(more) => text.append(more),
            View::Int(number) => text.append(&IntText::new(number)),
            View::Float(number) if !number.is_nan() => text.append(&ops::FloatText::new(number, ops::precision())),
            View::Null | View::Bool(false) => {}
            View::Bool(true) => text.append(b"1"),
            _ => return false,
        }
        return true;
    }
    let result = match (op, target.view(), operand.view()) {
        (BinaryOp::Add, View::Array(_), View::Array(more)) => {
            return target.as_array_mut().map(|array| ops::union(array, more)).is_some();
        }
        (BinaryOp::Add, View::Int(left), View::Int(right)) => ops::add_ints(left, right),
        (BinaryOp::Sub, View::Int(left), View::Int(right)) => ops::subtract_ints(left, right),
        (BinaryOp::Mul, View::Int(left), View::Int(right)) => ops::multiply_ints(left, right),
        (BinaryOp::BitAnd, View::Int(left), View::Int(right)) => Value::int(left & right),
        (BinaryOp::BitOr, View::Int(left), View::Int(right)) => Value::int(left | right),
        (BinaryOp::BitXor, View::Int(left), View::Int(right)) => Value::int(left ^ right),
        (BinaryOp::Add, View::Float(left), View::Float(right)) => Value::float(left + right),
        (BinaryOp::Sub, View::Float(left), View::Float(right)) => Value::float(left - right),
        (BinaryOp::Mul, View::Float(left), View::Float(right)) => Value::float(left * right),
        _ => return false,
    };
    let keeps_type = result.tag() == target.tag();
    if keeps_type {
        *target = result;
    }
    keeps_type
}

/// As [`update_in_place`], for a slot that may hold a reference. Gives the expression's value.
#[inline]
pub(super) fn try_update(slot: &mut Value, update: Update, operand: &Value) -> Option<Value> {
    let target = slot.target_mut();
    match update {
        Update::Binary(op) => update_in_place(target, op, operand).then(|| target.clone()),
        Update::Step(step) => {
            let old = target.as_int()?;
            let new = old.checked_add(if step.is_increment() { 1 } else { -1 })?;
            *target = Value::int(new);
            Some(Value::int(if step.yields_old_value() { old } else { new }))
        }
        Update::Set | Update::Bind => None,
    }
}

/// The value of an update's expression.
pub(super) fn outcome(update: Update, old: Value, new: Value) -> Value {
    if matches!(update, Update::Step(step) if step.yields_old_value()) { old } else { new }
}

/// Whether an `++` or a `--` left the range of integers.
pub(super) fn overflowed(update: Update, old: &Value, new: &Value) -> bool {
    matches!(update, Update::Step(_)) && old.tag() == Tag::Int && new.tag() == Tag::Float
}

impl Vm {
    /// What `update` makes of `old`.
    pub(super) fn updated(&mut self, old: &Value, update: Update, operand: &Value) -> Result<Value> {
        match update {
            Update::Binary(op) => self.binary(op, old, operand),
            Update::Step(step) if old.as_object().is_some_and(|object| object.class().handlers.operate.is_some()) => {
                self.binary(if step.is_increment() { BinaryOp::Add } else { BinaryOp::Sub }, old, &Value::int(1))
            }
            Update::Step(step) if step.is_increment() => self.attempt(|diagnostics| ops::increment(old, diagnostics)),
            Update::Step(_) => self.attempt(|diagnostics| ops::decrement(old, diagnostics)),
            Update::Set | Update::Bind => Ok(operand.copied()),
        }
    }

    /// Updates a place that has no declared type of its own, and gives the expression's value.
    #[inline]
    pub(crate) fn update_place(&mut self, place: &mut Place, update: Update, operand: Value) -> Result<Value> {
        match update {
            Update::Bind if operand.tag() == Tag::Ref => {
                let value = operand.copied();
                place.contents().set(operand);
                Ok(value)
            }
            Update::Set | Update::Bind => self.assign_place(place, operand.into_target()),
            _ => match try_update(place.contents(), update, &operand) {
                Some(result) => Ok(result),
                None => self.update_place_slowly(place, update, &operand),
            },
        }
    }

    fn update_place_slowly(&mut self, place: &mut Place, update: Update, operand: &Value) -> Result<Value> {
        let old = if place.contents().is_undef() { Value::NULL } else { place.contents().copied() };
        let mut diagnostics = ops::Diagnostics::new();
        let quiet = match update {
            Update::Binary(op) if old.tag() != Tag::Object && operand.tag() != Tag::Object => {
                ops::binary(op, &old, operand, &mut diagnostics).ok()
            }
            Update::Step(step) if step.is_increment() => ops::increment(&old, &mut diagnostics).ok(),
            Update::Step(_) => ops::decrement(&old, &mut diagnostics).ok(),
            _ => None,
        };
        let new = match quiet.filter(|_| diagnostics.is_empty()) {
            Some(new) => new,
            None => {
                place.pin(self);
                self.updated(&old, update, operand)?
            }
        };
        if overflowed(update, &old, &new) {
            self.check_overflow(place.contents(), None, &old)?;
        }
        let new = self.assign_place(place, new)?;
        Ok(outcome(update, old, new))
    }

    /// Assigns a value that is no reference, and gives what was stored.
    #[inline]
    pub(super) fn assign_place(&mut self, place: &mut Place, value: Value) -> Result<Value> {
        match place.contents().as_reference() {
            Some(reference) if reference.may_be_typed() => self.assign_typed_reference(&reference.clone(), value),
            _ => {
                place.target().set(value.clone());
                Ok(value)
            }
        }
    }
}
