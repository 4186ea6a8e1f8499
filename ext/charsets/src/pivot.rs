//! Reading and writing pivot text.

use alloc::vec::Vec;

pub const MALFORMED: u8 = 0xFF;

pub fn push(text: &mut Vec<u8>, character: Option<char>) {
    match character {
        Some(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        None => text.push(MALFORMED),
    }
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
    if position < 0 { boundaries(text).nth_back(distance) } else { boundaries(text).nth(distance) }
}
