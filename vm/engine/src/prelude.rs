//! What nearly every file of an extension needs.

pub use phpr_macros::{constants, functions, php_class, php_function};
pub use phpr_value::ops::{self, Number};
pub use phpr_value::{
    Array, Key, KeyRef, NativeData, Object, Ref, Resource, Str, StrBuf, Tag, Value, View, static_str,
};

pub use crate::builtin::{Extension, OrFalse};
pub use crate::{Callable, Class, Frame, ObjectExt, Result, Throw, Trail, Vm};
