//! Values as the host holds them: scalars by copy, the rest by handle.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::mem::ManuallyDrop;

use phpr_engine::value::{self as php, KeyRef, Str, View};

use crate::Error;

/// A PHP value. Two handles are equal if they lead to the very same thing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// PHP's strings are bytes.
    String(Vec<u8>),
    Array(Array),
    Object(Object),
    Resource(Resource),
}

/// An array of a request. It reads as empty once the request has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Array(Handle);

/// An object of a request. It keeps the object alive until the request ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Object(Handle);

/// A resource of a request, which the host can only hand back.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource(Handle);

/// Tells a request's handles whether its heap is still there.
#[derive(Clone)]
pub(crate) struct Lease(Rc<Cell<bool>>);

struct Handle {
    /// Dangles once the lease has ended.
    value: ManuallyDrop<php::Value>,
    lease: Lease,
}

impl Lease {
    pub fn new() -> Lease {
        Lease(Rc::new(Cell::new(true)))
    }

    pub fn end(&self) {
        self.0.set(false);
    }

    fn handle(&self, value: php::Value) -> Handle {
        Handle { value: ManuallyDrop::new(value), lease: self.clone() }
    }

    pub fn export_object(&self, object: php::Object) -> Object {
        Object(self.handle(object.into()))
    }

    pub fn export(&self, value: &php::Value) -> Value {
        match value.view() {
            View::Null => Value::Null,
            View::Bool(flag) => Value::Bool(flag),
            View::Int(number) => Value::Int(number),
            View::Float(number) => Value::Float(number),
            View::Str(text) => Value::String(text.to_vec()),
            View::Array(_) => Value::Array(Array(self.handle(value.copied()))),
            View::Object(_) => Value::Object(Object(self.handle(value.copied()))),
            View::Resource(_) => Value::Resource(Resource(self.handle(value.copied()))),
        }
    }

    pub fn import(&self, value: &Value) -> Result<php::Value, Error> {
        Ok(match value {
            Value::Null => php::Value::NULL,
            Value::Bool(flag) => (*flag).into(),
            Value::Int(number) => (*number).into(),
            Value::Float(number) => (*number).into(),
            Value::String(bytes) => Str::new(bytes).into(),
            Value::Array(Array(handle)) | Value::Object(Object(handle)) | Value::Resource(Resource(handle)) => {
                let own = handle.get().filter(|_| Rc::ptr_eq(&handle.lease.0, &self.0));
                own.ok_or_else(|| Error::Misuse("the value belongs to another request".into()))?.clone()
            }
        })
    }
}

impl Handle {
    fn get(&self) -> Option<&php::Value> {
        self.lease.0.get().then_some(&self.value)
    }
}

impl Clone for Handle {
    fn clone(&self) -> Handle {
        self.lease.handle(self.get().cloned().unwrap_or_default())
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.lease.0.get() {
            drop(self.value.take());
        }
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.get().zip(other.get()).is_some_and(|(left, right)| left.bits() == right.bits())
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.get().is_some() { ".." } else { "expired" })
    }
}

impl Array {
    /// The keys, which are integers or strings, and the values, in order.
    pub fn entries(&self) -> Vec<(Value, Value)> {
        let lease = &self.0.lease;
        let entry = |(key, value): (KeyRef<'_>, _)| (lease.export(&key.to_value()), lease.export(value));
        self.0.get().and_then(php::Value::as_array).into_iter().flatten().map(entry).collect()
    }
}

impl Object {
    /// `None` once the request has ended.
    pub fn class_name(&self) -> Option<String> {
        Some(String::from_utf8_lossy(self.0.get()?.as_object()?.class_name()).into())
    }
}

macro_rules! conversions {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Value {
                Value::$variant(source.into())
            }
        }
    )*};
}

conversions!(bool => Bool, i32 => Int, i64 => Int, f64 => Float, Array => Array, Object => Object);
conversions!(&str => String, String => String, &[u8] => String, Vec<u8> => String);
