//! Comparison where objects take part.

use core::cmp::Ordering;

use phpr_bytecode::ClassKind;
use phpr_value::ops::{self, Failure, ObjectComparer, UNCOMPARABLE};
use phpr_value::{Cast, Object, ObjectFlags, Value, View};

use crate::{ObjectExt, Result, Throw, Vm};

impl ObjectComparer for Vm {
    type Error = Throw;

    fn compare_objects(&mut self, left: &Value, right: &Value) -> Result<Ordering> {
        if left.as_bool().is_some() || right.as_bool().is_some() {
            return Ok(ops::is_truthy(left).cmp(&ops::is_truthy(right)));
        }
        let Some(object) = left.as_object().or(right.as_object()) else { return Ok(UNCOMPARABLE) };
        if object.class().decl.kind == ClassKind::Enum {
            return Ok(UNCOMPARABLE);
        }
        match object.class().handlers.compare {
            Some(compare) => match compare(self, left, right)? {
                Some(order) => Ok(order),
                None if left.tag() == right.tag() => Ok(UNCOMPARABLE),
                None => self.compare_ordinarily(left, right),
            },
            None => self.compare_ordinarily(left, right),
        }
    }

    fn fail(&mut self, failure: Failure) -> Throw {
        self.throw_failure(failure)
    }
}

impl Vm {
    /// `<=>`.
    #[inline]
    pub fn compare(&mut self, left: &Value, right: &Value) -> Result<Ordering> {
        ops::compare(left, right, self)
    }

    /// `==`.
    #[inline]
    pub fn equal(&mut self, left: &Value, right: &Value) -> Result<bool> {
        ops::loose_equal(left, right, self)
    }

    /// Compares an object as if its class had no handler for that; a handler can fall back on this.
    pub fn compare_ordinarily(&mut self, left: &Value, right: &Value) -> Result<Ordering> {
        match (left.as_object(), right.as_object()) {
            (Some(left), Some(right)) => self.compare_instances(left, right),
            (Some(object), None) => match self.converted_like(object, right)? {
                Some(left) => self.compare(&left, right),
                None => Ok(Ordering::Greater),
            },
            (None, Some(object)) => match self.converted_like(object, left)? {
                Some(right) => self.compare(left, &right),
                None => Ok(Ordering::Less),
            },
            (None, None) => self.compare(left, right),
        }
    }

    fn converted_like(&mut self, object: &Object, other: &Value) -> Result<Option<Value>> {
        let (cast, one) = match other.view() {
            View::Str(_) => return Ok(self.stringify(object)?.map(Value::from)),
            View::Int(_) => (Cast::Int, Value::int(1)),
            View::Float(_) => (Cast::Float, Value::float(1.0)),
            _ => return Ok(None),
        };
        Ok(self.native_cast(&object.into(), cast).or_else(|| {
            let (class, target) = (object.class(), ops::type_name(other));
            self.notice(format_args!("Object of class {class} could not be converted to {target}"));
            Some(one)
        }))
    }

    fn compare_instances(&mut self, left: &Object, right: &Object) -> Result<Ordering> {
        if left.class() != right.class() {
            return Ok(UNCOMPARABLE);
        }
        let (left, right) = (self.initialized(left)?, self.initialized(right)?);
        if left.is_same(&right) {
            return Ok(Ordering::Equal);
        }
        if left.has_flag(ObjectFlags::VISITING) || self.native_stack_is_low() {
            return Err(self.error("Nesting level too deep - recursive dependency?"));
        }
        left.set_flag(ObjectFlags::VISITING, true);
        let order = self.compare_properties(&left, &right);
        left.set_flag(ObjectFlags::VISITING, false);
        order
    }

    fn compare_properties(&mut self, left: &Object, right: &Object) -> Result<Ordering> {
        let dynamic = |object: &Object| object.dynamic_properties().cloned().unwrap_or_default();
        let (left_dynamic, right_dynamic) = (dynamic(left), dynamic(right));
        if left_dynamic.len() != right_dynamic.len() {
            return Ok(left_dynamic.len().cmp(&right_dynamic.len()));
        }
        for slot in 0..left.class().slots.len().min(right.slots().len()) {
            let (left, right) = (left.slots()[slot].clone(), right.slots()[slot].clone());
            if left.is_undef() != right.is_undef() {
                return Ok(UNCOMPARABLE);
            }
            let order = self.compare(&left, &right)?;
            if order.is_ne() {
                return Ok(order);
            }
        }
        self.compare(&left_dynamic.into(), &right_dynamic.into())
    }
}
