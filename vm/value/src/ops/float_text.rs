//! Floats in decimal, as `echo`, `var_dump` and `%G` write them.

use core::fmt::{self, Write};
use core::ops::Deref;

use super::IntText;
use crate::Str;
use crate::heap::heap;

/// How many significant digits a float is written with.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Precision {
    /// The fewest that read back as the same float.
    Shortest,
    Digits(u16),
}

impl Precision {
    pub const DEFAULT: Self = Self::Digits(14);

    /// The meaning of the `precision` or `serialize_precision` setting.
    pub fn from_setting(setting: i64) -> Self {
        if setting < 0 { Self::Shortest } else { Self::Digits(setting.clamp(1, Decimal::MAX_DIGITS as i64) as u16) }
    }
}

/// This thread's `precision` setting.
#[inline]
pub fn precision() -> Precision {
    // SAFETY: a plain field of this thread's heap.
    unsafe { (*heap()).precision }
}

pub fn set_precision(precision: Precision) {
    // SAFETY: as in `precision`.
    unsafe { (*heap()).precision = precision };
}

/// Text on the stack. What does not fit is dropped.
struct Bytes<const ROOM: usize> {
    bytes: [u8; ROOM],
    len: usize,
}

impl<const ROOM: usize> Bytes<ROOM> {
    fn new() -> Self {
        Self { bytes: [0; ROOM], len: 0 }
    }

    fn extend(&mut self, bytes: &[u8]) {
        let taken = bytes.len().min(ROOM - self.len);
        self.bytes[self.len..][..taken].copy_from_slice(&bytes[..taken]);
        self.len += taken;
    }

    fn zeros(&mut self, count: usize) {
        (0..count).for_each(|_| self.extend(b"0"));
    }
}

impl<const ROOM: usize> Write for Bytes<ROOM> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.extend(text.as_bytes());
        Ok(())
    }
}

/// The magnitude of a finite float as `0.DIGITS × 10^point`, with no zero at either end. Zero is "0" with point 1.
pub struct Decimal {
    digits: [u8; Self::MAX_DIGITS],
    len: usize,
    pub point: i32,
}

impl Decimal {
    pub const MAX_DIGITS: usize = 64;

    pub fn new(value: f64, precision: Precision) -> Self {
        let value = value.abs();
        let shortest = Self::parse(zmij::Buffer::new().format_finite(value).as_bytes());
        let Precision::Digits(wanted) = precision else { return shortest };
        let wanted = usize::from(wanted).clamp(1, Self::MAX_DIGITS);
        // The shortest form is nearer to a normal float than any rounding boundary of up to 15 digits, unless it is
        // such a boundary itself.
        let is_tie = shortest.len == wanted + 1 && shortest.digits[wanted] == b'5';
        if wanted <= 15 && value.is_normal() && !is_tie {
            return shortest.rounded(wanted);
        }
        let mut exact = Bytes::<{ Self::MAX_DIGITS + 8 }>::new();
        let _ = write!(exact, "{value:.*e}", wanted - 1);
        Self::parse(&exact.bytes[..exact.len])
    }

    pub fn digits(&self) -> &[u8] {
        &self.digits[..self.len]
    }

    fn parse(text: &[u8]) -> Self {
        let mut decimal = Self { digits: [b'0'; Self::MAX_DIGITS], len: 0, point: 0 };
        let mut in_fraction = false;
        for (index, &byte) in text.iter().enumerate() {
            match byte {
                b'.' => in_fraction = true,
                b'e' => {
                    decimal.point += super::str_to_int(&text[index + 1..]) as i32;
                    break;
                }
                b'0' if decimal.len == 0 => decimal.point -= i32::from(in_fraction),
                _ => {
                    decimal.digits[decimal.len] = byte;
                    decimal.len += 1;
                    decimal.point += i32::from(!in_fraction);
                }
            }
        }
        decimal.drop_trailing(b'0');
        if decimal.len == 0 {
            (decimal.len, decimal.point) = (1, 1);
        }
        decimal
    }

    fn drop_trailing(&mut self, digit: u8) {
        while self.digits().last() == Some(&digit) {
            self.len -= 1;
        }
    }

    fn rounded(mut self, wanted: usize) -> Self {
        if self.len <= wanted {
            return self;
        }
        self.len = wanted;
        if self.digits[wanted] < b'5' {
            self.drop_trailing(b'0');
            return self;
        }
        self.drop_trailing(b'9');
        match self.len {
            0 => (self.digits[0], self.len, self.point) = (b'1', 1, self.point + 1),
            len => self.digits[len - 1] += 1,
        }
        self
    }
}

/// A float's text, on the stack: `1.5`, `100`, `1.0E+25`, `-0`, `INF`, `NAN`.
pub struct FloatText(Bytes<{ Decimal::MAX_DIGITS + 8 }>);

impl FloatText {
    pub fn new(value: f64, precision: Precision) -> Self {
        let mut text = Bytes::new();
        if value.is_sign_negative() && !value.is_nan() {
            text.extend(b"-");
        }
        if !value.is_finite() {
            text.extend(if value.is_nan() { b"NAN" } else { b"INF" });
            return Self(text);
        }
        let widest = match precision {
            Precision::Shortest => 17,
            Precision::Digits(digits) => i32::from(digits).clamp(1, Decimal::MAX_DIGITS as i32),
        };
        let whole = value.abs() as u32;
        if f64::from(whole) == value.abs() && widest >= 10 {
            text.extend(&IntText::unsigned(whole.into()));
            return Self(text);
        }
        let decimal = Decimal::new(value, precision);
        let (digits, point) = (decimal.digits(), decimal.point);
        if point < -3 || point > widest {
            text.extend(&[digits[0], b'.']);
            text.extend(if digits.len() > 1 { &digits[1..] } else { b"0" });
            text.extend(if point > 0 { b"E+" } else { b"E-" });
            text.extend(&IntText::unsigned((point - 1).unsigned_abs().into()));
        } else if point <= 0 {
            text.extend(b"0.");
            text.zeros(point.unsigned_abs() as usize);
            text.extend(digits);
        } else if digits.len() <= point as usize {
            text.extend(digits);
            text.zeros(point as usize - digits.len());
        } else {
            text.extend(&digits[..point as usize]);
            text.extend(b".");
            text.extend(&digits[point as usize..]);
        }
        Self(text)
    }

    /// As messages and `var_dump` show a float.
    pub fn shortest(value: f64) -> Self {
        Self::new(value, Precision::Shortest)
    }

    /// As `var_export` shows a float: a whole number gets `.0`.
    pub fn with_fraction(mut self) -> Self {
        if self.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-')) {
            self.0.extend(b".0");
        }
        self
    }
}

impl Deref for FloatText {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0.bytes[..self.0.len]
    }
}

impl fmt::Display for FloatText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|&byte| f.write_char(byte.into()))
    }
}

/// `(string) $value`, under this thread's `precision`, without the warning for NAN.
pub fn float_to_str(value: f64) -> Str {
    Str::new(&FloatText::new(value, precision()))
}
