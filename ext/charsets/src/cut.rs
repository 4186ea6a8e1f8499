//! Cutting text near a byte offset without decoding it.

use core::ops::Range;

use crate::units::{Order, Units};
use crate::{Encoding, Form};

fn cut_utf8(bytes: &[u8], from: usize, most: usize) -> Range<usize> {
    let floor = |least, offset| {
        (least..=offset).rfind(|&at| bytes.get(at).is_none_or(|byte| byte & 0xC0 != 0x80)).unwrap_or(least)
    };
    let start = floor(0, from);
    start..floor(start, bytes.len().min(start + most))
}

/// A mark is left behind, and so is the first half of a pair at the end.
fn cut_utf16(bytes: &[u8], order: Order, from: usize, most: usize) -> Range<usize> {
    let (order, from) = match (order, bytes) {
        (Order::Marked, [0xFF, 0xFE, ..]) => (Order::Little, from.max(2)),
        (Order::Marked, [0xFE, 0xFF, ..]) => (Order::Big, from.max(2)),
        _ => (order, from),
    };
    let (start, len) = (from & !1, most.min(bytes.len() - from) & !1);
    let ends_midway = len > 0 && bytes[start + len - 2 + usize::from(order == Order::Little)] & 0xFC == 0xD8;
    start..start + len - if ends_midway { 2 } else { 0 }
}

/// Walks from the start, with `length` telling how long the character is that starts some bytes.
fn cut_by_walking(bytes: &[u8], from: usize, most: usize, length: impl Fn(&[u8]) -> usize) -> Range<usize> {
    let floor = |start: usize, limit: usize| {
        let next = |&at: &usize| (at < bytes.len()).then(|| at + length(&bytes[at..]));
        core::iter::successors(Some(start), next).take_while(|&at| at <= limit).last().unwrap_or(start)
    };
    let start = floor(0, from);
    start..if start + most >= bytes.len() { bytes.len() } else { floor(start, start + most) }
}

impl Encoding {
    /// Whole characters from about `from`, in no more than `most` bytes. Neither is beyond the text's length.
    /// `None` if only decoding can tell.
    pub fn cut(&self, bytes: &[u8], from: usize, most: usize) -> Option<Range<usize>> {
        Some(match self.form {
            Form::Utf8 => cut_utf8(bytes, from, most),
            Form::Units(Units { has_pairs: true, order, .. }) => cut_utf16(bytes, order, from, most),
            _ if let Some(width) = self.fixed_width() => {
                let start = from / width * width;
                start..start + most.min(bytes.len() - start) / width * width
            }
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) if mapped.is_utf8_variant() => cut_utf8(bytes, from, most),
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) if mapped.is_gb18030() => {
                cut_by_walking(bytes, from, most.min(bytes.len() - from), |rest| match rest {
                    [0x81..=0xFE, b'0'..=b'9', ..] => 4,
                    [0x81..=0xFE, ..] => 2,
                    _ => 1,
                })
            }
            _ => {
                self.length_by_first_byte(0)?;
                cut_by_walking(bytes, from, most, |rest| self.length_by_first_byte(rest[0]).unwrap_or(1))
            }
        })
    }
}
