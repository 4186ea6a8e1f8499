//! The function table, closures, and what a callable value means.

pub mod closure;
mod closure_class;
mod functions;
mod resolve;

pub use closure_class::Closure;
pub use functions::Registry;
use phpr_value::{Object, Str, Value};
pub use resolve::callable_name;

use crate::Func;
use crate::class::Method;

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

    /// A call of the method that `name` resolved to.
    pub fn for_method(method: Method, name: &Str, this: Value) -> Self {
        match method {
            Method::Direct(func) => Self::new(func, this),
            Method::Magic(func) => Self { magic_name: Some(name.clone()), ..Self::new(func, this) },
        }
    }

    /// Shows the collector what this owns, for a [`NativeData`](phpr_value::NativeData) that keeps one.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.this);
        if let Some(closure) = &self.closure {
            visitor(&closure.into());
        }
    }
}
