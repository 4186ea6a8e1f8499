//! The values of number and string literals.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use bumpalo::collections::Vec as ArenaVec;

use crate::lexer::{count_lines, is_blank};
use crate::{Arena, ErrorClass, Severity, SyntaxError, Warning};

/// The radix that a leading `0x`, `0b` or `0o` selects.
pub(crate) fn prefix_radix(text: &[u8]) -> Option<u32> {
    match text {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'b' | b'B', ..] => Some(2),
        [b'0', b'o' | b'O', ..] => Some(8),
        _ => None,
    }
}

/// The radix of an integer literal, and its digits up to the first that the radix lacks.
fn digits(text: &[u8]) -> (u32, impl Iterator<Item = u32>) {
    let (radix, digits) = match prefix_radix(text) {
        Some(radix) => (radix, &text[2..]),
        None => (if text.starts_with(b"0") { 8 } else { 10 }, text),
    };
    (radix, digits.iter().filter(|&&byte| byte != b'_').map_while(move |&byte| char::from(byte).to_digit(radix)))
}

/// The value of an integer literal, unless it overflows.
pub(crate) fn integer(text: &[u8]) -> Option<i64> {
    let (radix, mut digits) = digits(text);
    digits.try_fold(0i64, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.into()))
}

fn is_all_digits(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'_'))
}

pub(crate) fn is_bad_octal(text: &[u8]) -> bool {
    text.starts_with(b"0") && is_all_digits(text) && text.iter().any(|byte| matches!(byte, b'8' | b'9'))
}

/// The value of a float literal, or of an integer literal that overflows.
pub(crate) fn float(text: &[u8]) -> f64 {
    if prefix_radix(text).is_some() || (text.starts_with(b"0") && is_all_digits(text)) {
        let (radix, digits) = digits(text);
        // Outside hexadecimal, PHP adds the digit's character and then subtracts `0`, which rounds twice.
        let bias = if radix == 16 { 0.0 } else { f64::from(b'0') };
        return digits.fold(0.0, |value, digit| value * f64::from(radix) + (f64::from(digit) + bias) - bias);
    }
    let decimal: String = text.iter().filter(|&&byte| byte != b'_').map(|&byte| char::from(byte)).collect();
    decimal.parse().expect("the lexer only passes decimal floats")
}

fn parse_error(message: impl Into<String>, line: u32) -> SyntaxError {
    SyntaxError { class: ErrorClass::ParseError, message: message.into(), line }
}

pub(crate) fn unescape_single_quoted<'a>(raw: &'a [u8], arena: &'a Arena) -> &'a [u8] {
    if !raw.contains(&b'\\') {
        return raw;
    }
    let mut text = ArenaVec::with_capacity_in(raw.len(), arena);
    let mut rest = raw;
    while let [b'\\', byte @ (b'\\' | b'\''), tail @ ..] | [byte, tail @ ..] = rest {
        text.push(*byte);
        rest = tail;
    }
    text.into_bump_slice()
}

/// Reads up to `limit` leading digits, saturating. Gives their value and their count.
fn leading_number(text: &[u8], radix: u32, limit: usize) -> (u32, usize) {
    let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0u32, 0), |(value, count), digit| (value.saturating_mul(radix).saturating_add(digit), count + 1))
}

/// UTF-8, with surrogates encoded like any other code point.
fn push_code_point(text: &mut ArenaVec<u8>, code_point: u32) {
    let continuation = |shift: u32| 0x80 | (code_point >> shift & 0x3f) as u8;
    match char::from_u32(code_point) {
        Some(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        None => text.extend_from_slice(&[0xe0 | (code_point >> 12) as u8, continuation(6), continuation(0)]),
    }
}

/// Decodes the escapes of an interpolating string that starts on `line`. A heredoc has no `quote`.
pub(crate) fn unescape<'a>(
    raw: &'a [u8],
    quote: Option<u8>,
    line: u32,
    arena: &'a Arena,
    warnings: &mut Vec<Warning>,
) -> Result<&'a [u8], SyntaxError> {
    if !raw.contains(&b'\\') {
        return Ok(raw);
    }
    let line_at = |rest: &[u8]| line + count_lines(&raw[..raw.len() - rest.len()]);
    let mut text = ArenaVec::with_capacity_in(raw.len(), arena);
    let mut rest = raw;
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        text.extend_from_slice_copy(&rest[..backslash]);
        rest = &rest[backslash + 1..];
        let (byte, length) = match *rest {
            [b'n', ..] => (b'\n', 1),
            [b'r', ..] => (b'\r', 1),
            [b't', ..] => (b'\t', 1),
            [b'v', ..] => (0x0b, 1),
            [b'f', ..] => (0x0c, 1),
            [b'e', ..] => (0x1b, 1),
            [byte, ..] if matches!(byte, b'\\' | b'$') || Some(byte) == quote => (byte, 1),
            [b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
                let (value, count) = leading_number(&rest[1..], 16, 2);
                (value as u8, count + 1)
            }
            [b'0'..=b'7', ..] => {
                let (value, count) = leading_number(rest, 8, 3);
                if value > 0xff {
                    let message = format!("Octal escape sequence overflow \\{value:o} is greater than \\377");
                    warnings.push(Warning { severity: Severity::CompileWarning, message, line: line_at(rest) });
                }
                (value as u8, count)
            }
            [b'u', b'{', ..] => {
                const INVALID: &str = "Invalid UTF-8 codepoint escape sequence";
                let (code_point, count) = leading_number(&rest[2..], 16, usize::MAX);
                if count == 0 || rest.get(2 + count) != Some(&b'}') {
                    return Err(parse_error(INVALID, line_at(rest)));
                }
                if code_point > u32::from(char::MAX) {
                    return Err(parse_error(format!("{INVALID}: Codepoint too large"), line_at(rest)));
                }
                push_code_point(&mut text, code_point);
                rest = &rest[count + 3..];
                continue;
            }
            _ => (b'\\', 0),
        };
        text.push(byte);
        rest = &rest[length..];
    }
    text.extend_from_slice_copy(rest);
    Ok(text.into_bump_slice())
}

/// The whitespace before a heredoc's closing label, which every line of its body loses.
#[derive(Clone, Copy)]
pub(crate) struct Indentation<'s>(&'s [u8]);

/// A run of text in a heredoc, between its ends and its interpolations.
pub(crate) struct HeredocPiece<'s> {
    pub text: &'s [u8],
    pub line: u32,
    pub is_first: bool,
    pub is_last: bool,
}

impl<'s> Indentation<'s> {
    const MIXED: &'static str = "Invalid indentation - tabs and spaces cannot be mixed";

    /// `line` is the one that PHP blames for a mixture.
    pub(crate) fn of_closing_label(closing: &'s [u8], line: u32) -> Result<Self, SyntaxError> {
        let blanks = &closing[..closing.iter().take_while(|&&byte| is_blank(byte)).count()];
        if blanks.iter().any(|&byte| byte != blanks[0]) {
            return Err(parse_error(Self::MIXED, line));
        }
        Ok(Indentation(blanks))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn missing_on(self, line: u32) -> SyntaxError {
        let width = self.0.len();
        parse_error(
            format!("Invalid body indentation level (expecting an indentation level of at least {width})"),
            line,
        )
    }

    /// Removes the indentation, and from the last piece the line end before the label.
    pub(crate) fn strip(self, piece: &HeredocPiece<'s>, arena: &'s Arena) -> Result<&'s [u8], SyntaxError> {
        let body = match piece.text {
            [body @ .., b'\r', b'\n'] | [body @ .., b'\r' | b'\n'] if piece.is_last => body,
            body => body,
        };
        if self.is_empty() {
            return Ok(body);
        }
        let mut stripped = ArenaVec::with_capacity_in(body.len(), arena);
        let (mut rest, mut at_line_start) = (body, piece.is_first);
        loop {
            let line = || piece.line + count_lines(&body[..body.len() - rest.len()]);
            let mut skipped = 0;
            while at_line_start && skipped < self.0.len() {
                match rest.get(skipped) {
                    Some(b'\n' | b'\r') => break,
                    None if piece.is_last => break,
                    Some(&byte) if byte == self.0[0] => skipped += 1,
                    Some(&byte) if is_blank(byte) => return Err(parse_error(Self::MIXED, line())),
                    _ => return Err(self.missing_on(line())),
                }
            }
            let Some(newline) = memchr::memchr2(b'\n', b'\r', rest) else {
                stripped.extend_from_slice_copy(&rest[skipped..]);
                return Ok(stripped.into_bump_slice());
            };
            stripped.extend_from_slice_copy(&rest[skipped..=newline]);
            (rest, at_line_start) = (&rest[newline + 1..], true);
        }
    }
}
