//! Integers in decimal.
//!
//! Digits are made eight at a time in a register and stored once, where they belong: reading back a buffer that was
//! filled in smaller pieces stalls the processor.

use core::ops::Deref;

use crate::{Str, StrBuf};

const GROUP: u64 = 100_000_000;
const ZEROS: u64 = 0x3030_3030_3030_3030;

/// The eight digits of a number under [`GROUP`], from zero to nine, the first in the lowest byte.
#[inline(always)]
fn spread(group: u64) -> u64 {
    let halves = (group / 10_000) | (group % 10_000) << 32;
    let hundreds = ((halves * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let pairs = hundreds | (halves - hundreds * 100) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    tens | (pairs - tens * 10) << 8
}

/// A magnitude as a head of one to eight digits and up to two full groups.
struct Digits {
    head: u64,
    head_len: usize,
    groups: [u64; 2],
    group_count: usize,
}

impl Digits {
    #[inline(always)]
    fn new(value: u64) -> Self {
        let (head, groups, group_count) = match value {
            ..GROUP => (value, [0; 2], 0),
            _ if value < GROUP * GROUP => (value / GROUP, [value % GROUP, 0], 1),
            _ => (value / (GROUP * GROUP), [value / GROUP % GROUP, value % GROUP], 2),
        };
        let head = spread(head);
        let unused = (head | 1 << 56).trailing_zeros() / 8;
        Self { head: head >> (8 * unused), head_len: 8 - unused as usize, groups, group_count }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.head_len + 8 * self.group_count
    }

    /// # Safety
    /// There must be room for the digits, and for at least eight bytes.
    #[inline(always)]
    unsafe fn write(&self, to: *mut u8) {
        to.cast::<[u8; 8]>().write((self.head | ZEROS).to_le_bytes());
        for index in 0..self.group_count {
            to.add(self.head_len + 8 * index)
                .cast::<[u8; 8]>()
                .write((spread(self.groups[index]) | ZEROS).to_le_bytes());
        }
    }
}

/// How many bytes an integer takes in decimal.
#[inline(always)]
pub(super) fn decimal_len(value: i64) -> usize {
    /// The least number with more digits than the index.
    static LEAST: [u64; 20] = {
        let (mut least, mut index) = ([0; 20], 1);
        while index < least.len() {
            least[index] = 10u64.pow(index as u32);
            index += 1;
        }
        least
    };
    let magnitude = value.unsigned_abs();
    // 1233 / 4096 is just over the logarithm of two.
    let estimate = (((magnitude | 1).ilog2() as usize + 1) * 1233) >> 12;
    estimate + usize::from(magnitude >= LEAST[estimate]) + usize::from(value < 0)
}

/// Writes an integer just before `end`, and returns where it starts.
///
/// # Safety
/// There must be room for it, and for seven bytes before it, which may be overwritten.
#[inline(always)]
pub(super) unsafe fn write_backwards(value: i64, end: *mut u8) -> *mut u8 {
    let (mut rest, mut group) = (value.unsigned_abs(), end.cast::<[u8; 8]>().sub(1));
    while rest >= GROUP {
        group.write((spread(rest % GROUP) | ZEROS).to_le_bytes());
        (rest, group) = (rest / GROUP, group.sub(1));
    }
    group.write((spread(rest) | ZEROS).to_le_bytes());
    let start = end.sub(decimal_len(value));
    if value < 0 {
        start.write(b'-');
    }
    start
}

/// An integer's digits, on the stack.
pub struct IntText {
    bytes: [u8; 24],
    len: usize,
}

impl IntText {
    /// Returning the buffer would read it back.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(value: i64) -> Self {
        Self::after_sign(value.unsigned_abs(), usize::from(value < 0))
    }

    #[inline]
    pub fn unsigned(value: u64) -> Self {
        Self::after_sign(value, 0)
    }

    #[inline(always)]
    fn after_sign(magnitude: u64, sign_len: usize) -> Self {
        let digits = Digits::new(magnitude);
        let mut text = Self { bytes: [b'-'; 24], len: sign_len + digits.len() };
        // SAFETY: there are at most twenty digits.
        unsafe { digits.write(text.bytes.as_mut_ptr().add(sign_len)) };
        text
    }
}

impl Deref for IntText {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

#[inline]
pub fn int_to_str(value: i64) -> Str {
    match value {
        0..=9 => Str::byte(b'0' + value as u8),
        // SAFETY: the digits fill the string.
        _ => unsafe { Str::build_backwards(decimal_len(value), |end| _ = write_backwards(value, end)) },
    }
}

impl StrBuf {
    #[inline]
    pub fn append_int(&mut self, value: i64) {
        self.append(&*IntText::new(value));
    }
}
