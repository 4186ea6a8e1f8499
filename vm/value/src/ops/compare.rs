//! `===`, `==` and `<=>`.
//!
//! Values that have no order compare as [`UNCOMPARABLE`] from both sides, so `a > b` must be asked as `b < a`.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::numeric::is_overflowed_integer;
use super::{ErrorClass, Failure, FloatText, IntText, Number, is_truthy, parse_number, precision, to_number};
use crate::{Array, Position, Str, Tag, Value, View};

pub const UNCOMPARABLE: Ordering = Ordering::Greater;

/// The part of comparison that may run PHP code.
pub trait ObjectComparer {
    type Error;

    /// Orders two values, neither a reference, of which at least one is an object. They are not the same object, and
    /// neither is null.
    fn compare_objects(&mut self, left: &Value, right: &Value) -> Result<Ordering, Self::Error>;

    fn fail(&mut self, failure: Failure) -> Self::Error;
}

/// For constants, which hold no objects.
pub struct NoObjects;

impl ObjectComparer for NoObjects {
    type Error = Failure;

    fn compare_objects(&mut self, _: &Value, _: &Value) -> Result<Ordering, Failure> {
        Err(Failure::new(ErrorClass::Error, "Objects cannot be compared here"))
    }

    fn fail(&mut self, failure: Failure) -> Failure {
        failure
    }
}

#[inline(always)]
pub fn compare_floats(left: f64, right: f64) -> Ordering {
    left.partial_cmp(&right).unwrap_or(UNCOMPARABLE)
}

#[inline(always)]
pub fn compare_numbers(left: Number, right: Number) -> Ordering {
    match (left, right) {
        (Number::Int(left), Number::Int(right)) => left.cmp(&right),
        _ => compare_floats(left.to_float(), right.to_float()),
    }
}

/// `None` when the strings must be compared as bytes: one is not numeric, or floats cannot tell them apart.
#[inline]
fn compare_numeric_strings(left: &[u8], right: &[u8]) -> Option<Ordering> {
    match (parse_number(left)?, parse_number(right)?) {
        (Number::Int(_), Number::Float(large)) if is_overflowed_integer(right) => Some(compare_floats(0.0, large)),
        (Number::Float(large), Number::Int(_)) if is_overflowed_integer(left) => Some(compare_floats(large, 0.0)),
        (Number::Float(first), Number::Float(second))
            if first == second
                && (first.is_infinite() || is_overflowed_integer(left) && is_overflowed_integer(right)) =>
        {
            None
        }
        (left, right) => Some(compare_numbers(left, right)),
    }
}

/// `<=>` on two strings.
#[inline]
pub fn compare_strings(left: &[u8], right: &[u8]) -> Ordering {
    let is_word = |text: &[u8]| text.first().is_some_and(|&first| first > b'9');
    if is_word(left) || is_word(right) { compare_bytes(left, right) } else { compare_any_strings(left, right) }
}

fn compare_any_strings(left: &[u8], right: &[u8]) -> Ordering {
    compare_numeric_strings(left, right).unwrap_or_else(|| left.cmp(right))
}

/// `memcmp`, without the call where the strings differ early.
#[inline]
pub fn compare_bytes(left: &[u8], right: &[u8]) -> Ordering {
    let early = left.iter().zip(right).take(8).find(|(left, right)| left != right);
    early.map_or_else(|| left.cmp(right), |(left, right)| left.cmp(right))
}

#[inline]
pub fn strings_loosely_equal(left: &Str, right: &Str) -> bool {
    let may_be_numeric = |text: &Str| text.first().is_some_and(|&byte| byte <= b'9');
    left == right || (may_be_numeric(left) && may_be_numeric(right) && compare_strings(left, right).is_eq())
}

fn compare_number_with_string(number: Number, text: &[u8]) -> Ordering {
    match (parse_number(text), number) {
        (Some(other), _) => compare_numbers(number, other),
        (None, Number::Int(value)) => (*IntText::new(value)).cmp(text),
        (None, Number::Float(value)) => (*FloatText::new(value, precision())).cmp(text),
    }
}

/// `$left <=> $right`.
#[inline]
pub fn compare<C: ObjectComparer>(left: &Value, right: &Value, objects: &mut C) -> Result<Ordering, C::Error> {
    match (left.as_int(), right.as_int()) {
        (Some(left), Some(right)) => Ok(left.cmp(&right)),
        _ => compare_any(left.target(), right.target(), objects),
    }
}

fn compare_any<C: ObjectComparer>(left: &Value, right: &Value, objects: &mut C) -> Result<Ordering, C::Error> {
    match (left.view(), right.view()) {
        (View::Float(left), View::Float(right)) => Ok(compare_floats(left, right)),
        (View::Int(left), View::Float(right)) => Ok(compare_floats(left as f64, right)),
        (View::Float(left), View::Int(right)) => Ok(compare_floats(left, right as f64)),
        (View::Str(left), View::Str(right)) => Ok(compare_strings(left, right)),
        (View::Array(left), View::Array(right)) if left.len() != right.len() => Ok(left.len().cmp(&right.len())),
        (View::Array(left), View::Array(right)) if let Some(order) = compare_tuples(left, right) => Ok(order),
        (View::Array(left), View::Array(right)) => {
            walk(left, right, Pairing::ByKey, &mut |left, right| compare(left, right, objects))
                .unwrap_or_else(|Cycle| Err(objects.fail(Cycle.into())))
        }
        (View::Object(left), View::Object(right)) if left.is_same(right) => Ok(Ordering::Equal),
        (View::Object(_), View::Null) => Ok(Ordering::Greater),
        (View::Null, View::Object(_)) => Ok(Ordering::Less),
        (View::Object(_), _) | (_, View::Object(_)) => objects.compare_objects(&left.clone(), &right.clone()),
        _ => Ok(compare_plain(left, right)),
    }
}

/// Lists, as sorts and heaps compare them, are mostly settled by their leading numbers and strings.
#[inline(always)]
fn compare_tuples(left: &Array, right: &Array) -> Option<Ordering> {
    let (ours, theirs) = (left.as_list()?, right.as_list()?);
    // An array equals itself even if it holds NaN.
    (ours.len() == theirs.len() && !left.is_same(right)).then_some(())?;
    for (ours, theirs) in ours.iter().zip(theirs) {
        let order = match (ours.tag(), theirs.tag()) {
            (Tag::Int, Tag::Int) => ours.as_int().cmp(&theirs.as_int()),
            (Tag::Float, Tag::Float) => compare_floats(ours.as_float()?, theirs.as_float()?),
            _ => compare_strings(ours.as_str()?, theirs.as_str()?),
        };
        if order.is_ne() {
            return Some(order);
        }
    }
    Some(Ordering::Equal)
}

/// Neither is an object, and at most one is an array or a string.
fn compare_plain(left: &Value, right: &Value) -> Ordering {
    let number = |value| to_number(value, &mut Vec::new());
    match (left.view(), right.view()) {
        (View::Null, View::Str(text)) => 0.cmp(&text.len()),
        (View::Str(text), View::Null) => text.len().cmp(&0),
        (View::Null | View::Bool(_), _) | (_, View::Null | View::Bool(_)) => is_truthy(left).cmp(&is_truthy(right)),
        (View::Float(nan), View::Str(_)) | (View::Str(_), View::Float(nan)) if nan.is_nan() => UNCOMPARABLE,
        (View::Int(_) | View::Float(_), View::Str(text)) => compare_number_with_string(number(left), text),
        (View::Str(text), View::Int(_) | View::Float(_)) => compare_number_with_string(number(right), text).reverse(),
        (View::Array(_), _) => Ordering::Greater,
        (_, View::Array(_)) => Ordering::Less,
        _ => compare_numbers(number(left), number(right)),
    }
}

/// `$left == $right`.
#[inline]
pub fn loose_equal<C: ObjectComparer>(left: &Value, right: &Value, objects: &mut C) -> Result<bool, C::Error> {
    match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) => Ok(strings_loosely_equal(left, right)),
        _ => compare(left, right, objects).map(Ordering::is_eq),
    }
}

/// `$left === $right`; false for arrays that contain themselves, where [`try_identical`] fails.
#[inline]
pub fn identical(left: &Value, right: &Value) -> bool {
    let (left, right) = (left.target(), right.target());
    if left.tag() != right.tag() {
        return left.is_null() && right.is_null();
    }
    match left.tag() {
        Tag::Int | Tag::Object | Tag::Resource => left.bits() == right.bits(),
        Tag::Str => left.as_str() == right.as_str(),
        Tag::Float => left.as_float() == right.as_float(),
        Tag::Array => try_identical(left, right).unwrap_or(false),
        _ => true,
    }
}

/// `$left === $right`.
pub fn try_identical(left: &Value, right: &Value) -> Result<bool, Failure> {
    let (View::Array(left), View::Array(right)) = (left.view(), right.view()) else {
        return Ok(identical(left, right));
    };
    let ints = |(left, right): (&Value, &Value)| Some(left.as_int()? == right.as_int()?);
    if let Some((left, right)) = left.as_list().zip(right.as_list()).filter(|(left, right)| left.len() == right.len())
        && let Some(are_equal) = left.iter().zip(right).map(ints).find(|&same| same != Some(true)).unwrap_or(Some(true))
    {
        return Ok(are_equal);
    }
    let mut leaves =
        |left: &Value, right: &Value| Ok(if identical(left, right) { Ordering::Equal } else { UNCOMPARABLE });
    walk(left, right, Pairing::InOrder, &mut leaves)?.map(Ordering::is_eq)
}

#[derive(Clone, Copy)]
enum Pairing {
    ByKey,
    InOrder,
}

struct Cycle;

impl From<Cycle> for Failure {
    fn from(_: Cycle) -> Failure {
        Failure::new(ErrorClass::Error, "Nesting level too deep - recursive dependency?")
    }
}

/// Two arrays part-way through their comparison. It owns them, since comparing objects may run PHP code.
struct Level {
    arrays: (Array, Array),
    next: (Position, Position),
}

impl Level {
    fn new(left: &Array, right: &Array) -> Self {
        Self { arrays: (left.clone(), right.clone()), next: Default::default() }
    }

    /// The next element on the left, and its partner if it has one.
    #[inline]
    fn advance(&mut self, pairing: Pairing) -> Option<(&Value, Option<&Value>)> {
        let (left, right) = &self.arrays;
        let position = left.next_from(self.next.0)?;
        self.next.0 = position.next();
        let (key, value) = left.at(position)?;
        let partner = match pairing {
            Pairing::ByKey => right.get(key),
            Pairing::InOrder => {
                let position = right.next_from(self.next.1)?;
                self.next.1 = position.next();
                right.at(position).filter(|(other, _)| *other == key).map(|(_, partner)| partner)
            }
        };
        Some((value, partner))
    }
}

/// Compares nested arrays without native recursion; `leaves` orders each pair that is not two arrays.
fn walk<E>(
    left: &Array,
    right: &Array,
    pairing: Pairing,
    leaves: &mut dyn FnMut(&Value, &Value) -> Result<Ordering, E>,
) -> Result<Result<Ordering, E>, Cycle> {
    if left.is_same(right) || left.len() != right.len() {
        return Ok(Ok(left.len().cmp(&right.len())));
    }
    let mut outer = Vec::<Level>::new();
    let mut level = Level::new(left, right);
    loop {
        let inner = match level.advance(pairing) {
            None => {
                let Some(resumed) = outer.pop() else { return Ok(Ok(Ordering::Equal)) };
                level = resumed;
                continue;
            }
            Some((_, None)) => return Ok(Ok(UNCOMPARABLE)),
            Some((left, Some(right))) => match (left.view(), right.view()) {
                (View::Array(left), View::Array(right)) if left.is_same(right) => continue,
                (View::Array(left), View::Array(right)) if left.len() == right.len() => Level::new(left, right),
                (View::Array(left), View::Array(right)) => return Ok(Ok(left.len().cmp(&right.len()))),
                _ => match leaves(left, right) {
                    Ok(Ordering::Equal) => continue,
                    decided => return Ok(decided),
                },
            },
        };
        outer.push(core::mem::replace(&mut level, inner));
        // An endless descent repeats itself, so in time it meets the array that is half as deep.
        if outer[outer.len() / 2].arrays.0.is_same(&level.arrays.0) {
            return Err(Cycle);
        }
    }
}
