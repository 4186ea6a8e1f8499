//! Numeric strings.

use crate::Value;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    #[inline(always)]
    pub fn to_float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl From<Number> for Value {
    #[inline(always)]
    fn from(number: Number) -> Value {
        match number {
            Number::Int(value) => Value::int(value),
            Number::Float(value) => Value::float(value),
        }
    }
}

/// How much of a string is a number. White space around it does not count.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Numeric {
    Whole(Number),
    /// Other text follows, as in `"12 apples"`.
    Leading(Number),
    No,
}

#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Eight ASCII digits at once.
#[inline(always)]
fn eight_digits(chunk: [u8; 8]) -> Option<u64> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let word = u64::from_le_bytes(chunk);
    let digits = word.wrapping_sub(ONES * 0x30);
    if (digits | word.wrapping_add(ONES * 0x46)) & (ONES * 0x80) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let quads = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((quads & 0xFFFF) * 10_000 + (quads >> 32))
}

#[inline(always)]
fn count_digits(text: &[u8]) -> usize {
    let whole = 8 * text.as_chunks().0.iter().take_while(|&&chunk| eight_digits(chunk).is_some()).count();
    whole + text[whole..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The common case: one to eighteen digits and nothing else.
#[inline(always)]
fn plain_digits(mut text: &[u8]) -> Option<i64> {
    if !(1..=18).contains(&text.len()) {
        return None;
    }
    let mut sum = 0;
    while let Some((chunk, rest)) = text.split_first_chunk() {
        sum = sum * 100_000_000 + eight_digits(*chunk)?;
        text = rest;
    }
    for byte in text {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        sum = sum * 10 + u64::from(digit);
    }
    Some(sum as i64)
}

#[inline]
pub fn parse_numeric(text: &[u8]) -> Numeric {
    match text.first() {
        None | Some(b':'..) => Numeric::No,
        _ => plain_digits(text).map_or_else(|| parse_any(text), |value| Numeric::Whole(Number::Int(value))),
    }
}

/// The number, if the string is nothing else: `is_numeric`.
#[inline]
pub fn parse_number(text: &[u8]) -> Option<Number> {
    match parse_numeric(text) {
        Numeric::Whole(number) => Some(number),
        _ => None,
    }
}

/// A number's text at the start of a string, with its sign.
struct Literal<'a> {
    text: &'a [u8],
    is_integer: bool,
    rest: &'a [u8],
}

impl<'a> Literal<'a> {
    #[inline(always)]
    fn scan(text: &'a [u8]) -> Option<Self> {
        let text = &text[text.iter().position(|&byte| !is_space(byte))?..];
        let after_digits = |start: usize| start + count_digits(&text[start..]);
        let after_sign = |start: usize| start + usize::from(matches!(text.get(start), Some(b'+' | b'-')));
        let start = after_sign(0);
        let integer_end = after_digits(start);
        let mut end = integer_end;
        if text.get(end) == Some(&b'.') {
            end = after_digits(end + 1);
        }
        if integer_end == start && end <= start + 1 {
            return None;
        }
        if matches!(text.get(end), Some(b'e' | b'E')) {
            let exponent = after_sign(end + 1);
            end = Some(after_digits(exponent)).filter(|&after| after > exponent).unwrap_or(end);
        }
        Some(Self { text: &text[..end], is_integer: end == integer_end, rest: &text[end..] })
    }

    /// The value, if it is written as an integer and fits one.
    #[inline(always)]
    fn integer(&self) -> Option<i64> {
        let digits = &self.text[self.text.iter().take_while(|byte| matches!(byte, b'+' | b'-' | b'0')).count()..];
        if !self.is_integer || digits.len() > 19 {
            return None;
        }
        let magnitude = digits.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
        if self.text[0] == b'-' { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
    }

    fn float(&self) -> f64 {
        fast_float2::parse(self.text).unwrap_or(0.0)
    }
}

fn parse_any(text: &[u8]) -> Numeric {
    let Some(literal) = Literal::scan(text) else { return Numeric::No };
    let number = literal.integer().map_or_else(|| Number::Float(literal.float()), Number::Int);
    if literal.rest.iter().all(|&byte| is_space(byte)) { Numeric::Whole(number) } else { Numeric::Leading(number) }
}

/// Whether a string that parsed as a float is written as an integer, and so was too large for one.
pub(super) fn is_overflowed_integer(text: &[u8]) -> bool {
    Literal::scan(text).is_some_and(|literal| literal.is_integer)
}

/// `(int) $text`.
#[inline]
pub fn str_to_int(text: &[u8]) -> i64 {
    match parse_numeric(text) {
        Numeric::Whole(Number::Int(value)) | Numeric::Leading(Number::Int(value)) => value,
        Numeric::Whole(Number::Float(value)) | Numeric::Leading(Number::Float(value)) => saturate(value),
        Numeric::No => 0,
    }
}

/// A float that was read from a string saturates, where any other wraps.
pub(super) fn saturate(value: f64) -> i64 {
    if value.is_finite() { value as i64 } else { 0 }
}

/// `(float) $text`.
#[inline]
pub fn str_to_float(text: &[u8]) -> f64 {
    match plain_digits(text) {
        Some(value) => value as f64,
        None => Literal::scan(text).map_or(0.0, |literal| literal.float()),
    }
}
