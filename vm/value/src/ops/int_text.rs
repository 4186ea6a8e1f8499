//! Integers in decimal.

use core::ops::Deref;

use crate::{Str, StrBuf};

static PAIRS: [[u8; 2]; 100] = {
    let mut pairs = [[0; 2]; 100];
    let mut pair = 0;
    while pair < 100 {
        pairs[pair] = [b'0' + pair as u8 / 10, b'0' + pair as u8 % 10];
        pair += 1;
    }
    pairs
};

/// An integer's digits, on the stack.
pub struct IntText {
    bytes: [u8; Self::ROOM],
    start: usize,
}

impl IntText {
    const ROOM: usize = 24;

    #[inline]
    pub fn new(value: i64) -> Self {
        let mut text = Self::unsigned(value.unsigned_abs());
        if value < 0 {
            text.start -= 1;
            text.bytes[text.start] = b'-';
        }
        text
    }

    #[inline]
    pub fn unsigned(mut value: u64) -> Self {
        let mut bytes = [0; Self::ROOM];
        let len = value.checked_ilog10().unwrap_or(0) as usize + 1;
        for group in bytes.as_chunks_mut::<4>().0.iter_mut().rev() {
            let low = (value % 10_000) as usize;
            let ([a, b], [c, d]) = (PAIRS[low / 100], PAIRS[low % 100]);
            *group = [a, b, c, d];
            value /= 10_000;
            if value == 0 {
                break;
            }
        }
        Self { bytes, start: Self::ROOM - len }
    }
}

impl Deref for IntText {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

#[inline]
pub fn int_to_str(value: i64) -> Str {
    match value {
        0..=9 => Str::byte(b'0' + value as u8),
        _ => Str::new(&IntText::new(value)),
    }
}

impl StrBuf {
    #[inline]
    pub fn append_int(&mut self, value: i64) {
        self.append(&*IntText::new(value));
    }
}
