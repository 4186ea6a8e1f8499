//! Reading and writing pivot text.

use alloc::vec::Vec;

pub const MALFORMED: u8 = 0xFF;

pub fn push(text: &mut Vec<u8>, character: Option<char>) {
    match character {
        Some(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        None => text.push(MALFORMED),
    }
}

/// In lenient text, this byte and six continuation bytes stand for a number that is no Unicode character.
const NO_CHARACTER: u8 = 0xFE;

fn write_bits(text: &mut Vec<u8>, marker: u8, continuations: u32, code: u32) {
    let group = |index: u32| (u64::from(code) >> (6 * index)) as u8;
    text.push(marker | group(continuations));
    text.extend((0..continuations).rev().map(|index| 0x80 | group(index) & 0x3F));
}

/// As [`push`], into lenient text.
pub fn push_code(text: &mut Vec<u8>, code: Option<u32>) {
    match code {
        Some(code) if char::from_u32(code).is_none() && code != u32::MAX => write_bits(text, NO_CHARACTER, 6, code),
        _ => push(text, code.and_then(char::from_u32)),
    }
}

/// Writes a surrogate as if it were a character, as mbstring does.
pub(crate) fn write_utf8(bytes: &mut Vec<u8>, code: u32) {
    match char::from_u32(code) {
        None => write_bits(bytes, 0xE0, 2, code & 0xFFFF),
        character => push(bytes, character),
    }
}

/// The numbers in lenient text; `None` for each malformed sequence.
pub fn codes(mut text: &[u8]) -> impl Iterator<Item = Option<u32>> + Clone {
    core::iter::from_fn(move || {
        let first = *text.split_off_first()?;
        let continuations = match first {
            ..0x80 => return Some(Some(first.into())),
            0xC2..0xF5 | NO_CHARACTER => first.leading_ones() as usize - 1,
            _ => return Some(None),
        };
        let rest = text.split_off(..continuations);
        let start = u32::from(first) & 0x3F >> continuations;
        Some(rest.map(|rest| rest.iter().fold(start, |code, &byte| code << 6 | u32::from(byte & 0x3F))))
    })
}

/// Lenient text, with what is no character as malformed.
pub(crate) fn strict(text: Vec<u8>) -> Vec<u8> {
    if !text.contains(&NO_CHARACTER) {
        return text;
    }
    let mut checked = Vec::with_capacity(text.len());
    codes(&text).for_each(|code| push(&mut checked, code.and_then(char::from_u32)));
    checked
}

/// `None` for each malformed sequence.
#[inline]
pub fn characters(text: &[u8]) -> impl Iterator<Item = Option<char>> + Clone {
    text.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(Some).chain((!chunk.invalid().is_empty()).then_some(None)))
}

#[inline]
fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

#[inline]
pub fn count(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| starts_character(byte)).count()
}

/// Where each character starts, and then where the text ends.
#[inline]
pub fn boundaries(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    (0..text.len() + 1).filter(|&index| text.get(index).is_none_or(|&byte| starts_character(byte)))
}

/// The byte offset of a character that is counted from the start or, if negative, from the end.
#[inline]
pub fn offset_of(text: &[u8], position: i64) -> Option<usize> {
    let distance = usize::try_from(position.unsigned_abs()).ok()?;
    if position < 0 {
        return boundaries(text).nth_back(distance);
    }
    let (mut skipped, mut left) = (0, distance);
    for word in text.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes)) {
        const ONES: u64 = 0x0101_0101_0101_0101;
        let starts = (!word >> 7 | word >> 6) & ONES;
        let Some(rest) = left.checked_sub((starts.wrapping_mul(ONES) >> 56) as usize) else { break };
        (skipped, left) = (skipped + 8, rest);
    }
    boundaries(&text[skipped..]).nth(left).map(|offset| skipped + offset)
}
