//! Orders and distances between strings.

use alloc::vec::Vec;
use core::cmp::Ordering;

use phpr_engine::prelude::*;

/// The difference of the first bytes that differ, or else the order of the lengths.
#[inline]
fn difference(left: &[u8], right: &[u8], fold: impl Fn(&u8) -> u8) -> i64 {
    let first =
        left.iter().zip(right).map(|(left, right)| (fold(left), fold(right))).find(|(left, right)| left != right);
    first.map_or(left.len().cmp(&right.len()) as i64, |(left, right)| i64::from(left) - i64::from(right))
}

#[php_function(pure)]
fn strlen(string: &[u8]) -> usize {
    string.len()
}

#[php_function(pure)]
fn strcmp(string1: &[u8], string2: &[u8]) -> i64 {
    let words = string1.as_chunks::<8>().0.iter().zip(string2.as_chunks::<8>().0);
    let common = 8 * words.take_while(|(left, right)| left == right).count();
    difference(&string1[common..], &string2[common..], |&byte| byte)
}

#[php_function(pure)]
fn strcasecmp(string1: &[u8], string2: &[u8]) -> i64 {
    difference(string1, string2, u8::to_ascii_lowercase)
}

#[inline]
fn prefix<'a>(vm: &mut Vm, string: &'a [u8], length: i64) -> Result<&'a [u8]> {
    if length < 0 {
        return Err(vm.argument_error(3, "must be greater than or equal to 0"));
    }
    Ok(&string[..length.min(string.len() as i64) as usize])
}

#[php_function(pure)]
fn strncmp(vm: &mut Vm, string1: &[u8], string2: &[u8], length: i64) -> Result<i64> {
    Ok(strcmp(prefix(vm, string1, length)?, prefix(vm, string2, length)?))
}

#[php_function(pure)]
fn strncasecmp(vm: &mut Vm, string1: &[u8], string2: &[u8], length: i64) -> Result<i64> {
    Ok(strcasecmp(prefix(vm, string1, length)?, prefix(vm, string2, length)?))
}

#[php_function(pure)]
fn substr_compare(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    offset: i64,
    length: Option<i64>,
    #[default(false)] case_insensitive: bool,
) -> Result<i64> {
    match length {
        Some(0) => return Ok(0),
        Some(..0) => return Err(vm.argument_error(4, "must be greater than or equal to 0")),
        _ if offset > haystack.len() as i64 => {
            return Err(vm.argument_error(3, "must be contained in argument #1 ($haystack)"));
        }
        _ => {}
    }
    let left = &haystack[crate::slice::window(haystack.len(), offset, length)];
    let right = &needle[crate::slice::window(needle.len(), 0, length)];
    Ok(if case_insensitive { strcasecmp(left, right) } else { strcmp(left, right) })
}

/// Orders runs of digits by their value, and ignores white space; each byte goes through `fold` first.
pub fn natural_order<'a>(mut left: &'a [u8], mut right: &'a [u8], fold: impl Fn(&u8) -> u8) -> Ordering {
    if left.is_empty() || right.is_empty() {
        return left.len().cmp(&right.len());
    }
    for text in [&mut left, &mut right] {
        while let [b'0', b'0'..=b'9', ..] = **text {
            *text = &text[1..];
        }
    }
    let run = |text: &[u8], belongs: fn(u8) -> bool| text.iter().take_while(|&&byte| belongs(byte)).count();
    loop {
        (left, right) = (&left[run(left, ops::is_space)..], &right[run(right, ops::is_space)..]);
        let digits = [left, right].map(|text| &text[..run(text, |byte| byte.is_ascii_digit())]);
        if let [[first, ..], [second, ..]] = digits {
            // With a leading zero, the run is taken for a fraction.
            let is_fraction = *first == b'0' || *second == b'0';
            let by_length = if is_fraction { Ordering::Equal } else { digits[0].len().cmp(&digits[1].len()) };
            (left, right) = (&left[digits[0].len()..], &right[digits[1].len()..]);
            let order = by_length.then(digits[0].cmp(digits[1]));
            if order.is_ne() || left.is_empty() || right.is_empty() {
                return order.then(left.len().cmp(&right.len()));
            }
        }
        let order = left.first().map_or(0, &fold).cmp(&right.first().map_or(0, &fold));
        (left, right) = (left.get(1..).unwrap_or_default(), right.get(1..).unwrap_or_default());
        if order.is_ne() || left.is_empty() || right.is_empty() {
            return order.then(left.len().cmp(&right.len()));
        }
    }
}

#[php_function(pure)]
fn strnatcmp(string1: &[u8], string2: &[u8]) -> i64 {
    natural_order(string1, string2, |&byte| byte) as i64
}

#[php_function(pure)]
fn strnatcasecmp(string1: &[u8], string2: &[u8]) -> i64 {
    natural_order(string1, string2, u8::to_ascii_uppercase) as i64
}

#[php_function(pure)]
fn levenshtein(
    string1: &[u8],
    string2: &[u8],
    #[default(1)] insertion_cost: i64,
    #[default(1)] replacement_cost: i64,
    #[default(1)] deletion_cost: i64,
) -> i64 {
    let mut row: Vec<i64> = (0..=string2.len() as i64).map(|len| len.wrapping_mul(insertion_cost)).collect();
    for &from in string1 {
        let mut diagonal = row[0];
        row[0] = diagonal.wrapping_add(deletion_cost);
        let mut left = row[0];
        for (cell, &to) in row[1..].iter_mut().zip(string2) {
            let replaced = diagonal.wrapping_add(if from == to { 0 } else { replacement_cost });
            left = replaced.min(cell.wrapping_add(deletion_cost)).min(left.wrapping_add(insertion_cost));
            diagonal = core::mem::replace(cell, left);
        }
    }
    row[string2.len()]
}

/// The first of the longest common substrings: its start in each string, and its length.
fn longest_common(left: &[u8], right: &[u8]) -> (usize, usize, usize) {
    let mut best = (0, 0, 0);
    for left_start in 0..left.len() {
        for right_start in 0..right.len() {
            let len = left[left_start..].iter().zip(&right[right_start..]).take_while(|(a, b)| a == b).count();
            if len > best.2 {
                best = (left_start, right_start, len);
            }
        }
    }
    best
}

#[php_function]
fn similar_text(vm: &mut Vm, string1: &[u8], string2: &[u8], percent: Option<&Ref>) -> Result<usize> {
    let (mut pending, mut common) = (alloc::vec![(string1, string2)], 0);
    while let Some((left, right)) = pending.pop() {
        if let (left_start, right_start, len @ 1..) = longest_common(left, right) {
            common += len;
            pending.push((&left[..left_start], &right[..right_start]));
            pending.push((&left[left_start + len..], &right[right_start + len..]));
        }
    }
    if let Some(percent) = percent {
        let total = (string1.len() + string2.len()).max(1);
        vm.assign_reference(percent, (common as f64 * 200.0 / total as f64).into())?;
    }
    Ok(common)
}
