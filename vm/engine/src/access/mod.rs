//! Reading and writing elements, properties and named variables; conversions that may run PHP code.

use alloc::boxed::Box;

use phpr_value::{Array, BinaryOp, NativeData, Object, Ref, Str, Value};

use crate::class::{Property, Purpose};
use crate::{Class, Frame, Result, Vm};

#[derive(Default)]
pub struct Variables {}

/// One pass over a `Traversable`.
pub trait ObjectIterator: NativeData {
    fn rewind(&mut self, vm: &mut Vm) -> Result;
    /// The present value, which may be a reference; `None` at the end.
    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>>;
    fn key(&mut self, vm: &mut Vm) -> Result<Value>;
    fn next(&mut self, vm: &mut Vm) -> Result;
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PlainUse {
    /// Reading a slot that has a value.
    Read,
    /// Replacing or changing the value in a slot that has one.
    Modify,
    /// Giving an uninitialised (not unset, not lazy) slot its first value; readonly properties allow this one.
    Initialize,
}

/// The declared property that `$instance->name` means in `scope`, if that use of it involves nothing but its slot
/// and its type: no hook, magic method or error. Inline caches and traces rest on this.
pub fn plain_property(
    _class: &'static Class,
    _name: &Str,
    _scope: Option<&'static Class>,
    _usage: PlainUse,
) -> Option<&'static Property> {
    todo!()
}

/// As [`plain_property`], for `Class::$name`.
pub fn plain_static_property(
    _class: &'static Class,
    _name: &Str,
    _scope: Option<&'static Class>,
    _usage: PlainUse,
) -> Option<&'static Property> {
    todo!()
}

impl Vm {
    pub fn to_str(&mut self, _value: &Value) -> Result<Str> {
        todo!()
    }
    pub fn to_int(&mut self, _value: &Value) -> i64 {
        todo!()
    }
    pub fn to_float(&mut self, _value: &Value) -> f64 {
        todo!()
    }
    pub fn to_array(&mut self, _value: &Value) -> Result<Array> {
        todo!()
    }
    pub fn binary(&mut self, _op: BinaryOp, _left: &Value, _right: &Value) -> Result<Value> {
        todo!()
    }
    /// `<=>`.
    pub fn compare(&mut self, _left: &Value, _right: &Value) -> Result<core::cmp::Ordering> {
        todo!()
    }
    /// `==`.
    pub fn equal(&mut self, _left: &Value, _right: &Value) -> Result<bool> {
        todo!()
    }
    /// `$object->name`, as the running scope sees it.
    pub fn read_property(&mut self, _object: &Object, _name: &Str) -> Result<Value> {
        todo!()
    }
    pub fn write_property(&mut self, _object: &Object, _name: &Str, _value: Value) -> Result {
        todo!()
    }
    /// All the properties, under their mangled names.
    pub fn properties_of(&mut self, _object: &Object, _purpose: Purpose) -> Result<Array> {
        todo!()
    }
    /// Assigns through a reference, obeying the typed properties bound to it.
    pub fn assign_reference(&mut self, _reference: &Ref, _value: Value) -> Result {
        todo!()
    }
    /// Whether a typed property is still bound to the reference.
    pub fn is_typed_reference(&mut self, _reference: &Ref) -> bool {
        todo!()
    }
    /// For a `Traversable`.
    pub fn iterator_of(&mut self, _object: &Object) -> Result<Box<dyn ObjectIterator>> {
        todo!()
    }
    pub fn global(&mut self, _name: &Str) -> Option<Value> {
        todo!()
    }
    pub fn set_global(&mut self, _name: &Str, _value: Value) {
        todo!()
    }

    /// Called on entering top-level code, with its variables absent: moves in those of the scope that it shares,
    /// which is the calling frame's, or the global one if no PHP code included it.
    ///
    /// # Safety
    /// `frame` must be the running frame.
    pub unsafe fn attach_variables(&mut self, _frame: *mut Frame) {
        todo!()
    }

    /// Called on leaving top-level code: moves its variables back, and leaves its slots absent.
    ///
    /// # Safety
    /// `frame` must be the running frame.
    pub unsafe fn detach_variables(&mut self, _frame: *mut Frame) {
        todo!()
    }
}
