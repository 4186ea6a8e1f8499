//! Finding one string in another.

use phpr_engine::prelude::*;
use phpr_engine::value::string::bytes_equal;

use crate::bytes::{self, ByteSet};
use crate::slice::window;

/// An offset from either end that must lie within the haystack.
#[inline(always)]
fn contained(vm: &mut Vm, position: usize, len: usize, offset: i64) -> Result<usize> {
    let start = if offset < 0 { offset + len as i64 } else { offset };
    if (0..=len as i64).contains(&start) {
        return Ok(start as usize);
    }
    Err(vm.argument_error(position, "must be contained in argument #1 ($haystack)"))
}

#[php_function(pure)]
fn strpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let start = contained(vm, 3, haystack.len(), offset)?;
    Ok(bytes::find_anywhere(&haystack[start..], needle).map(|index| start + index))
}

#[php_function(pure)]
fn stripos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let start = contained(vm, 3, haystack.len(), offset)?;
    Ok(bytes::find_ignoring_case(&haystack[start..], needle).map(|index| start + index))
}

#[php_function(pure)]
fn strrpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let limit = contained(vm, 3, haystack.len(), offset)?;
    let range = if offset < 0 { 0..haystack.len().min(limit + needle.len()) } else { limit..haystack.len() };
    Ok(bytes::find_last(&haystack[range.clone()], needle).map(|index| range.start + index))
}

#[php_function(pure)]
fn strripos(vm: &mut Vm, haystack: &Str, needle: &Str, #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    strrpos(vm, &haystack.to_lowercase(), &needle.to_lowercase(), offset)
}

fn side(haystack: &Str, split: usize, before_needle: bool) -> Str {
    haystack.slice(if before_needle { 0..split } else { split..haystack.len() })
}

#[php_function(pure)]
fn strstr(haystack: &Str, needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<Str> {
    Some(side(haystack, bytes::find(haystack, needle)?, before_needle))
}

#[php_function(pure)]
fn stristr(haystack: &Str, needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<Str> {
    Some(side(haystack, bytes::find_ignoring_case(haystack, needle)?, before_needle))
}

#[php_function(pure)]
fn strrchr(haystack: &Str, needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<Str> {
    Some(side(haystack, memchr::memrchr(needle.first().copied().unwrap_or(0), haystack)?, before_needle))
}

#[php_function(pure)]
fn str_contains(haystack: &[u8], needle: &[u8]) -> bool {
    bytes::find(haystack, needle).is_some()
}

#[php_function(pure)]
fn str_starts_with(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.get(..needle.len()).is_some_and(|start| bytes_equal(start, needle))
}

#[php_function(pure)]
fn str_ends_with(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.len().checked_sub(needle.len()).is_some_and(|start| bytes_equal(&haystack[start..], needle))
}

#[php_function(pure)]
fn substr_count(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    length: Option<i64>,
) -> Result<usize> {
    if needle.is_empty() {
        return Err(vm.argument_error(2, "must not be empty"));
    }
    let mut part = &haystack[contained(vm, 3, haystack.len(), offset)?..];
    if let Some(length) = length {
        part = &part[..contained(vm, 4, part.len(), length)?];
    }
    Ok(match *needle {
        [byte] => bytes::count_byte(part, byte),
        _ => bytes::matches(part, needle).count(),
    })
}

/// The index of the first byte of `text` that is one of `characters`.
#[inline]
fn first_of(text: &[u8], characters: &[u8]) -> Option<usize> {
    match *characters {
        [only] => bytes::find(text, &[only]),
        [first, second] => memchr::memchr2(first, second, text),
        [first, second, third] => memchr::memchr3(first, second, third, text),
        _ => {
            let set = ByteSet::of(characters);
            text.iter().position(|&byte| set.has(byte))
        }
    }
}

#[php_function(pure)]
fn strspn(string: &[u8], characters: &[u8], #[default(0)] offset: i64, length: Option<i64>) -> usize {
    let (part, set) = (&string[window(string.len(), offset, length)], ByteSet::of(characters));
    part.iter().position(|&byte| !set.has(byte)).unwrap_or(part.len())
}

#[php_function(pure)]
fn strcspn(string: &[u8], characters: &[u8], #[default(0)] offset: i64, length: Option<i64>) -> usize {
    let part = &string[window(string.len(), offset, length)];
    first_of(part, characters).unwrap_or(part.len())
}

#[php_function(pure)]
fn strpbrk(vm: &mut Vm, string: &Str, characters: &[u8]) -> Result<OrFalse<Str>> {
    if characters.is_empty() {
        return Err(vm.argument_error(2, "must be a non-empty string"));
    }
    Ok(first_of(string, characters).map(|start| string.slice(start..string.len())))
}
