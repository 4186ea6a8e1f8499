//! Sorting values that are all numbers or all strings.
//!
//! Their order is total, so the result does not depend on the algorithm: each becomes an unsigned key, and the
//! standard library's sort does the rest.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use super::{Collation, Direction, Item};

const SIGN: u64 = 1 << 63;
/// Integers up to this size are exact as floats.
const EXACT: u64 = 1 << 53;

impl Direction {
    /// What to flip in a key.
    fn mask(self) -> u64 {
        if self == Direction::Descending { u64::MAX } else { 0 }
    }
}

fn float_key(value: &Value) -> Option<u64> {
    let number = match value.view() {
        View::Int(number) if number.unsigned_abs() <= EXACT => number as f64,
        // Adding zero makes the two zeros one.
        View::Float(number) if !number.is_nan() => number + 0.0,
        _ => return None,
    };
    Some(if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | SIGN })
}

fn by_key(values: &[Item], direction: Direction, key: impl Fn(&Value) -> Option<u64>) -> Option<Vec<u32>> {
    let mut keyed = Vec::with_capacity(values.len());
    for ((value, _), index) in values.iter().zip(0u32..) {
        keyed.push(u128::from(key(value)? ^ direction.mask()) << 32 | u128::from(index));
    }
    keyed.sort_unstable();
    Some(keyed.into_iter().map(|key| key as u32).collect())
}

fn by_text(values: &[Item], collation: Collation, direction: Direction) -> Option<Vec<u32>> {
    let texts =
        values.iter().map(|(value, _)| value.target().as_str().map(Str::as_bytes)).collect::<Option<Vec<_>>>()?;
    // Two numeric strings compare as numbers.
    if collation == Collation::Regular && texts.iter().filter(|text| ops::parse_number(text).is_some()).nth(1).is_some()
    {
        return None;
    }
    let first = texts.first()?;
    let shared =
        texts.iter().fold(first.len(), |len, text| first[..len].iter().zip(*text).take_while(|(a, b)| a == b).count());
    let key = |text: &[u8]| {
        let mut start = [0; 8];
        start.iter_mut().zip(&text[shared..]).for_each(|(slot, &byte)| *slot = byte);
        u64::from_be_bytes(start) ^ direction.mask()
    };
    let mut keyed: Vec<(u64, u32)> = texts.iter().map(|text| key(text)).zip(0..).collect();
    keyed.sort_unstable_by_key(|&(key, _)| key);
    for level in keyed.chunk_by_mut(|left, right| left.0 == right.0).filter(|level| level.len() > 1) {
        level.sort_unstable_by(|&(_, left), &(_, right)| {
            direction.apply(texts[left as usize].cmp(texts[right as usize])).then(left.cmp(&right))
        });
    }
    Some(keyed.into_iter().map(|(_, index)| index).collect())
}

/// The indices of `values` in sorted order, if they are of one kind.
pub(super) fn ranking(values: &[Item], collation: Collation, direction: Direction) -> Option<Vec<u32>> {
    match (values.first()?.0.view(), collation) {
        (View::Int(_) | View::Float(_), Collation::Regular) => {
            let int_key = |value: &Value| value.target().as_int().map(|number| number as u64 ^ SIGN);
            by_key(values, direction, int_key).or_else(|| by_key(values, direction, float_key))
        }
        (_, Collation::Numeric) => by_key(values, direction, float_key),
        (_, Collation::Regular | Collation::Text) => by_text(values, collation, direction),
        _ => None,
    }
}

/// Sorts a list of integers in place, and tells whether it was one. Equal integers cannot be told apart.
pub(super) fn sort_integers(array: &mut Array, direction: Direction) -> bool {
    let is_integers = array.as_list().is_some_and(|list| list.iter().all(|value| value.tag() == Tag::Int));
    let Some(list) = is_integers.then(|| array.as_list_mut()).flatten() else { return false };
    let mask = direction.mask() as i64;
    if list.len() <= 32 {
        list.sort_unstable_by_key(|value| value.bits() as i64 ^ mask);
    } else {
        let mut numbers: Vec<i64> = list.iter().map(|value| value.bits() as i64 ^ mask).collect();
        numbers.sort_unstable();
        list.iter_mut().zip(numbers).for_each(|(value, number)| *value = Value::int(number ^ mask));
    }
    array.set_cursor(Default::default());
    true
}
