//! Searching and classifying bytes.

use memchr::{memchr, memmem, memrchr};
use phpr_engine::prelude::*;
use phpr_engine::value::string::bytes_equal;

/// Setting up a search for a whole needle costs as much as several false starts at its first byte.
const FALSE_STARTS: usize = 6;

/// Up to this many places, comparing words is quicker than calling a vector search.
const SHORT_SEARCH: usize = 48;
/// Separators and repeated words tend to come again within this many places.
const NEARBY: usize = 16;

/// The high bit of each of the eight bytes from `start` on that is `byte`.
#[inline(always)]
fn places_of(byte: u8, text: &[u8], start: usize) -> u64 {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7F; 8]);
    let Some(&word) = text.get(start..).and_then(<[u8]>::first_chunk) else { return 0 };
    let differences = u64::from_le_bytes(word) ^ (u64::from(byte) * u64::from_ne_bytes([1; 8]));
    !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS)
}

/// Tries the first `places` starts, at all of which the needle must fit.
#[inline(always)]
fn find_nearby(haystack: &[u8], needle: &[u8], places: usize) -> Option<usize> {
    let (first, last) = (*needle.first()?, *needle.last()?);
    let is_at = |start: usize| bytes_equal(&haystack[start..][..needle.len()], needle);
    let Some(last_word) = places.checked_sub(8) else {
        return (0..places).find(|&start| haystack[start] == first && is_at(start));
    };
    let mut word = 0;
    loop {
        let mut likely = places_of(first, haystack, word) & places_of(last, haystack, word + needle.len() - 1);
        while likely != 0 {
            let start = word + likely.trailing_zeros() as usize / 8;
            if needle.len() <= 2 || is_at(start) {
                return Some(start);
            }
            likely &= likely - 1;
        }
        if word == last_word {
            return None;
        }
        word = last_word.min(word + 8);
    }
}

#[inline(always)]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let places = haystack.len().checked_sub(needle.len())? + 1;
    let nearby = if places <= SHORT_SEARCH { places } else { NEARBY };
    let found = match *needle {
        [] => Some(0),
        [byte] => find_nearby(haystack, &[byte], nearby),
        _ => find_nearby(haystack, needle, nearby),
    };
    if found.is_some() || nearby == places {
        return found;
    }
    find_far(&haystack[nearby..], needle).map(|start| nearby + start)
}

/// As [`find`], for a needle that is not expected to be near.
#[inline(always)]
pub fn find_anywhere(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    if haystack.len() > 8 * SHORT_SEARCH { find_far(haystack, needle) } else { find(haystack, needle) }
}

#[inline(never)]
fn find_far(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let Some((&first, others)) = needle.split_first() else { return Some(0) };
    let (starts, mut from) = (haystack.get(..haystack.len().checked_sub(others.len())?)?, 0);
    for _ in 0..FALSE_STARTS {
        let start = from + memchr(first, &starts[from..])?;
        if bytes_equal(&haystack[start + 1..][..others.len()], others) {
            return Some(start);
        }
        from = start + 1;
    }
    memmem::find(&haystack[from..], needle).map(|start| from + start)
}

pub fn find_last(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [byte] => memrchr(byte, haystack),
        _ => memmem::rfind(haystack, needle),
    }
}

pub fn find_ignoring_case(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(first) = needle.first() else { return Some(0) };
    let starts = haystack.get(..(haystack.len() + 1).checked_sub(needle.len())?)?;
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), starts)
        .find(|&start| haystack[start..][..needle.len()].eq_ignore_ascii_case(needle))
}

#[inline]
pub fn count_byte(haystack: &[u8], byte: u8) -> usize {
    if haystack.len() > SHORT_SEARCH {
        return memchr::memchr_iter(byte, haystack).count();
    }
    haystack.iter().fold(0u8, |count, &other| count + u8::from(other == byte)).into()
}

/// The starts of the matches of a needle that is not empty. They do not overlap.
#[inline]
pub fn matches<'a>(haystack: &'a [u8], needle: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    let mut from = 0;
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let start = from + find(&haystack[from..], needle)?;
            from = start + needle.len();
            Some(start)
        },
    )
}

#[derive(Clone, Copy, Default)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    #[inline]
    pub const fn of(bytes: &[u8]) -> Self {
        let (mut set, mut index) = (Self([0; 4]), 0);
        while index < bytes.len() {
            set.insert(bytes[index]);
            index += 1;
        }
        set
    }

    /// A list in which `a..z` stands for a range, as `trim` takes it.
    #[inline]
    pub fn with_ranges(vm: &mut Vm, list: &[u8]) -> Self {
        if list.contains(&b'.') { Self::expanded(vm, list) } else { Self::of(list) }
    }

    fn expanded(vm: &mut Vm, list: &[u8]) -> Self {
        let (mut set, mut index) = (Self::default(), 0);
        while index < list.len() {
            match list[index..] {
                [low, b'.', b'.', high, ..] if low <= high => {
                    (low..=high).for_each(|byte| set.insert(byte));
                    index += 3;
                }
                [b'.', b'.', ..] => Self::report_range(vm, &list[..index], &list[index + 2..]),
                _ => set.insert(list[index]),
            }
            index += 1;
        }
        set
    }

    #[cold]
    fn report_range(vm: &mut Vm, before: &[u8], after: &[u8]) {
        let reason = match (before.last(), after.first()) {
            (None, _) => ", no character to the left of '..'",
            (_, None) => ", no character to the right of '..'",
            (low, high) if low > high => ", '..'-range needs to be incrementing",
            _ => "",
        };
        vm.function_warning(format_args!("Invalid '..'-range{reason}"));
    }

    #[inline(always)]
    pub const fn insert(&mut self, byte: u8) {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
    }

    #[inline(always)]
    pub const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize / 64] >> (byte % 64) & 1 != 0
    }
}

pub const LOWER_HEX: &[u8; 16] = b"0123456789abcdef";
pub const UPPER_HEX: &[u8; 16] = b"0123456789ABCDEF";

#[inline]
pub fn hex_pair(byte: u8, digits: &[u8; 16]) -> [u8; 2] {
    [digits[usize::from(byte >> 4)], digits[usize::from(byte & 15)]]
}

#[inline]
pub fn hex_digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|digit| digit as u8)
}

/// The byte that the first two bytes of `text` spell in hexadecimal.
#[inline]
pub fn hex_byte(text: &[u8]) -> Option<u8> {
    let [high, low] = *text.first_chunk()?;
    Some(hex_digit(high)? << 4 | hex_digit(low)?)
}

/// Rewrites each byte that `is_special` picks; a string with none is shared.
#[inline]
pub fn escape(text: &Str, is_special: impl Fn(u8) -> bool, mut write: impl FnMut(&mut StrBuf, u8)) -> Str {
    let Some(first) = text.iter().position(|&byte| is_special(byte)) else { return text.clone() };
    let mut escaped = StrBuf::with_capacity(text.len() + text.len() / 4 + 8);
    escaped.append(&text[..first]);
    for &byte in &text[first..] {
        if is_special(byte) { write(&mut escaped, byte) } else { escaped.push(byte) }
    }
    escaped.finish()
}

/// Rewrites each sequence that starts with `marker`. `read` gets what follows it and returns how much it used.
#[inline]
pub fn unescape(text: &Str, marker: u8, mut read: impl FnMut(&mut StrBuf, &[u8]) -> usize) -> Str {
    if memchr(marker, text).is_none() {
        return text.clone();
    }
    let (mut plain, mut rest) = (StrBuf::with_capacity(text.len()), text.as_bytes());
    while let Some(start) = memchr(marker, rest) {
        plain.append(&rest[..start]);
        rest = &rest[start + 1..];
        rest = &rest[read(&mut plain, rest)..];
    }
    plain.append(rest);
    plain.finish()
}

/// Reserves `size × count + extra` bytes, or stops the script as PHP does.
#[inline(always)]
pub fn reserve(vm: &mut Vm, size: usize, count: i64, extra: usize) -> Result<usize> {
    match usize::try_from(count).ok().and_then(|count| size.checked_mul(count)?.checked_add(extra)) {
        Some(total @ ..4096) => Ok(total),
        Some(total) => vm.reserve_memory(total).map(|()| total),
        None => Err(vm.fatal(format_args!("Possible integer overflow in memory allocation ({size} * {count} + 32)"))),
    }
}
