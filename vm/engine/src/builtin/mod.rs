//! Built-ins: the static descriptors that the declaration macros emit.
//!
//! Start-up builds nothing for them. A function's or a class's declaration is derived from its descriptor when a
//! script first names it.

use phpr_bytecode::{ClassDecl, ClassKind, FunctionDecl, Modifiers, Visibility};
use phpr_value::Value;

use crate::class::ObjectHandlers;
use crate::{Frame, Result, Vm};

/// The frame is linked and holds the arguments, which the caller owns and releases. The function checks their number.
pub type BuiltinFn = fn(&mut Vm, &Frame) -> Result<Value>;

pub struct Extension {
    pub name: &'static str,
    pub functions: &'static [&'static BuiltinFunction],
    pub classes: &'static [&'static BuiltinClass],
    pub constants: &'static [(&'static str, ConstantValue)],
    /// Names and defaults.
    pub ini: &'static [(&'static str, Option<&'static str>)],
    pub on_request_end: Option<fn(&mut Vm)>,
}

#[derive(Clone, Copy)]
pub enum ConstantValue {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'static str),
    EmptyArray,
    Computed(fn(&mut Vm) -> Value),
}

pub struct BuiltinFunction {
    pub name: &'static str,
    pub handler: BuiltinFn,
    pub params: &'static [BuiltinParam],
    /// In PHP's syntax; empty for none.
    pub return_type: &'static str,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    /// Given arguments of exactly the declared types, none an object or holding one, it runs no PHP code except
    /// through diagnostics, and changes no value.
    pub pure: bool,
}

pub struct BuiltinParam {
    pub name: &'static str,
    pub type_name: &'static str,
    pub default: Option<ConstantValue>,
    pub by_reference: bool,
    /// By reference if it can be, with no complaint if not.
    pub prefers_reference: bool,
    pub variadic: bool,
}

pub struct BuiltinProperty {
    pub name: &'static str,
    pub type_name: &'static str,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub default: Option<ConstantValue>,
}

pub struct BuiltinClass {
    pub name: &'static str,
    pub kind: ClassKind,
    pub modifiers: Modifiers,
    pub parent: Option<&'static str>,
    pub interfaces: &'static [&'static str],
    /// For an enum, its cases, with null for no backing value.
    pub constants: &'static [(&'static str, ConstantValue)],
    pub properties: &'static [BuiltinProperty],
    pub methods: &'static [&'static BuiltinFunction],
    /// `None` inherits the parent's.
    pub handlers: Option<&'static ObjectHandlers>,
}

impl ConstantValue {
    pub fn get(self, _vm: &mut Vm) -> Value {
        todo!()
    }
}

impl BuiltinFunction {
    pub fn declaration(&self, _vm: &mut Vm) -> FunctionDecl {
        todo!()
    }
}

impl BuiltinClass {
    /// Method `i` of the declaration is `methods[i]`.
    pub fn declaration(&self, _vm: &mut Vm) -> ClassDecl {
        todo!()
    }
}
