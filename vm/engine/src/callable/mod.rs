//! The function table, closures, and what a callable value means.

use alloc::string::String;

use phpr_bytecode::FunctionDecl;
use phpr_value::{Object, Str, Value};

use crate::{Class, Func, Result, Vm};

#[derive(Default)]
pub struct Registry {}

/// A resolved callable: all that a frame's header needs.
#[derive(Clone)]
pub struct Callable {
    pub func: &'static Func,
    /// As [`Frame::this`](crate::Frame::this).
    pub this: Value,
    /// The closure whose captures and static variables the function uses.
    pub closure: Option<Object>,
    /// Set if `func` is `__call` or `__callStatic`.
    pub magic_name: Option<Str>,
}

/// A closure keeps everything in object slots, where traces and the collector find it.
pub mod closure_slot {
    /// A raw pointer to the function instance.
    pub const FUNC: u32 = 0;
    /// As [`Frame::this`](crate::Frame::this).
    pub const THIS: u32 = 1;
    /// Null; or an array of the static variables' references, by number; or, for a closure over a magic call, the
    /// method's name.
    pub const STATE: u32 = 2;
    /// The captures follow: values, references, or absent.
    pub const CAPTURES: u32 = 3;
}

impl Callable {
    #[inline]
    pub fn new(func: &'static Func, this: Value) -> Self {
        Self { func, this, closure: None, magic_name: None }
    }
}

impl Vm {
    /// By name in any case.
    pub fn find_function(&mut self, _name: &[u8]) -> Option<&'static Func> {
        todo!()
    }
    pub fn declare_function(&mut self, _decl: &'static FunctionDecl) -> Result {
        todo!()
    }
    /// The one instance of a closure's, an initializer's or top-level code's declaration in a scope.
    pub fn instance_of(&mut self, _decl: &'static FunctionDecl, _scope: Option<&'static Class>) -> &'static Func {
        todo!()
    }
    /// Resolves a callback as the running scope sees it. The inner error is PHP's reason why it is not one.
    pub fn resolve_callable(&mut self, _value: &Value) -> Result<core::result::Result<Callable, String>> {
        todo!()
    }
    /// Resolves `$value(...)`, with the errors of that syntax.
    pub fn resolve_dynamic_call(&mut self, _value: &Value) -> Result<Callable> {
        todo!()
    }
    pub fn closure_class(&mut self) -> &'static Class {
        todo!()
    }
    /// `callable(...)`.
    pub fn closure_from(&mut self, _callable: Callable) -> Object {
        todo!()
    }
}
