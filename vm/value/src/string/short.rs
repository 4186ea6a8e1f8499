//! Handling strings of up to 16 bytes with no branch on their length, which a processor cannot predict.
//!
//! A whole word can be read that *ends* where a string does, since its header lies before its bytes. The length is the
//! header's last field, so such a word depends on nothing but the text.

use core::mem::MaybeUninit;

use super::{HEADER, Str};

pub const LONGEST_SHORT: usize = 16;
/// A board's header is narrower, and it has no room for the extra code.
pub(crate) const HAS_WIDE_HEADER: bool = HEADER == LONGEST_SHORT;

pub(super) type Chunk = MaybeUninit<[u8; LONGEST_SHORT]>;

/// What [`Str::last_words`] gives for a short string with these bytes.
#[inline(always)]
pub const fn short_words(bytes: &[u8]) -> [u64; 2] {
    let len = bytes.len();
    let gap = 8 * (8usize.wrapping_sub(len) & 7);
    if let (Some(first), Some(last)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>()) {
        [if len == 8 { 8 } else { u64::from_le_bytes(*first) << gap }, u64::from_le_bytes(*last)]
    } else if let (Some(first), Some(last)) = (bytes.first_chunk::<4>(), bytes.last_chunk::<4>()) {
        [len as u64, (u32::from_le_bytes(*first) as u64) << gap | (u32::from_le_bytes(*last) as u64) << 32]
    } else if len > 0 {
        let start = bytes[0] as u64 | (bytes[len / 2] as u64) << (8 * (len / 2));
        [len as u64, start << gap | (bytes[len - 1] as u64) << 56]
    } else {
        [0, 0]
    }
}

impl Str {
    /// The last two words of the length field and the bytes; or, for up to eight bytes, that field and the last word.
    /// Together with the length they tell short strings apart.
    #[inline(always)]
    pub(super) fn last_words(&self) -> [u64; 2] {
        if !HAS_WIDE_HEADER {
            return short_words(self);
        }
        // SAFETY: both words lie within the header and the bytes.
        [self.len().max(8), self.len() + 8].map(|offset| unsafe { self.0.byte_add(offset).cast().read_unaligned() })
    }

    /// Copies the bytes `start..end` to just before `to`, and may overwrite 16 bytes before them.
    ///
    /// # Safety
    /// The range must be within the string, and `to` must have the room.
    #[inline(always)]
    pub(crate) unsafe fn copy_backwards(&self, start: usize, end: usize, to: *mut u8) {
        if HAS_WIDE_HEADER && end - start <= LONGEST_SHORT {
            to.cast::<Chunk>().sub(1).write(self.data().add(end).cast::<Chunk>().sub(1).read());
        } else {
            core::ptr::copy_nonoverlapping(self.data().add(start), to.sub(end - start), end - start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_and_its_bytes_give_the_same_words() {
        let text = b"0123456789abcdefghij";
        let whole = Str::new(text);
        for len in 0..=LONGEST_SHORT {
            assert_eq!(whole.slice(3..3 + len).last_words(), short_words(&text[3..3 + len]), "{len} bytes");
            assert_eq!(whole.slice(3..3 + len).hash(), crate::string::hash_bytes(&text[3..3 + len]));
        }
    }
}
