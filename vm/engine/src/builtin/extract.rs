//! The fast path from a frame's arguments to Rust ones, for the declaration macros. `None` sends the call to
//! [`coerce_and_run`](super::coerce_and_run).

use phpr_value::ops::Number;
use phpr_value::{Array, Object, Ref, Resource, Str, TagSet, Value};

pub use super::arguments::{callable, check_declared};
use crate::Frame;

pub trait FromArgument<'a>: Sized {
    fn from_argument(value: &'a Value) -> Option<Self>;
}

macro_rules! argument_types {
    ($($rust:ty => |$value:ident| $body:expr;)*) => {$(
        impl<'a> FromArgument<'a> for $rust {
            #[inline(always)]
            fn from_argument($value: &'a Value) -> Option<Self> {
                $body
            }
        }
    )*};
}

argument_types! {
    bool => |value| value.as_bool();
    i64 => |value| value.as_int();
    f64 => |value| Number::from_argument(value).map(Number::to_float);
    Number => |value| value.as_float().map(Number::Float).or(value.as_int().map(Number::Int));
    &'a Str => |value| value.as_str();
    &'a [u8] => |value| value.as_str().map(Str::as_bytes);
    &'a Array => |value| value.as_array();
    &'a Object => |value| value.as_object();
    &'a Resource => |value| value.as_resource();
}

#[inline(always)]
pub fn at(args: &[Value], index: usize) -> Option<&Value> {
    args.get(index).filter(|value| !value.is_undef())
}

#[inline(always)]
pub fn or<'a>(args: &'a [Value], index: usize, default: &'a Value) -> Option<&'a Value> {
    Some(at(args, index).unwrap_or(default))
}

#[inline(always)]
pub fn plain<'a, T>(value: Option<&'a Value>, read: impl FnOnce(&'a Value) -> Option<T>) -> Option<T> {
    read(value?)
}

#[inline(always)]
pub fn nullable<'a, T>(value: Option<&'a Value>, read: impl FnOnce(&'a Value) -> Option<T>) -> Option<Option<T>> {
    optional(Some(value?).filter(|value| !value.is_null()), read)
}

#[inline(always)]
pub fn optional<'a, T>(value: Option<&'a Value>, read: impl FnOnce(&'a Value) -> Option<T>) -> Option<Option<T>> {
    value.map_or(Some(None), |value| read(value).map(Some))
}

#[inline(always)]
pub fn tagged(value: &Value, tags: TagSet) -> Option<&Value> {
    (tags == TagSet::MIXED || tags.has(value.target().tag())).then_some(value)
}

#[inline(always)]
pub fn reference(value: &Value, tags: TagSet) -> Option<&Ref> {
    tagged(value, tags)?.as_reference()
}

#[inline(always)]
pub fn rest(args: &[Value], index: usize, tags: TagSet) -> Option<&[Value]> {
    let rest = args.get(index..).unwrap_or_default();
    rest.iter().all(|value| tagged(value, tags).is_some()).then_some(rest)
}

#[inline(always)]
pub fn has_no_unknown_names(frame: &Frame) -> bool {
    frame.extras().is_none_or(|extras| extras.arguments.is_empty())
}
