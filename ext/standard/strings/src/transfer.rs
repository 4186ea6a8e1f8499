//! Encodings that carry bytes as text: hexadecimal, base64, quoted-printable and uuencode.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use phpr_engine::prelude::*;

use crate::bytes::{LOWER_HEX, UPPER_HEX, hex_byte, hex_pair, unescape};

#[php_function(pure)]
pub fn bin2hex(string: &[u8]) -> Str {
    Str::build(string.len() * 2, |hex| {
        hex.as_chunks_mut().0.iter_mut().zip(string).for_each(|(pair, &byte)| *pair = hex_pair(byte, LOWER_HEX));
    })
}

#[php_function(pure)]
fn hex2bin(vm: &mut Vm, string: &[u8]) -> OrFalse<Str> {
    if string.len() % 2 == 1 {
        vm.function_warning("Hexadecimal input string must have an even length");
        return None;
    }
    let mut binary = StrBuf::with_capacity(string.len() / 2);
    if string.chunks(2).try_for_each(|pair| hex_byte(pair).map(|byte| binary.push(byte))).is_none() {
        vm.function_warning("Input string must be hexadecimal string");
        return None;
    }
    Some(binary.finish())
}

#[php_function(pure)]
pub fn base64_encode(string: &[u8]) -> Str {
    Str::build(string.len().div_ceil(3) * 4, |encoded| {
        // The buffer has exactly the length that is needed.
        let _ = STANDARD.encode_slice(string, encoded);
    })
}

#[php_function(pure)]
pub fn base64_decode(string: &[u8], #[default(false)] strict: bool) -> OrFalse<Str> {
    let mut decoded = StrBuf::with_capacity(0);
    decoded.repeat(0, string.len().div_ceil(4) * 3);
    if let Ok(len) = STANDARD.decode_slice(string, &mut decoded) {
        decoded.truncate(len);
        return Some(decoded.finish());
    }
    decoded.truncate(0);
    let (mut bits, mut digits, mut padding) = (0u32, 0usize, 0);
    for &byte in string {
        let digit = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            b'=' => {
                padding += 1;
                continue;
            }
            _ if !strict || matches!(byte, b' ' | b'\t' | b'\r' | b'\n') => continue,
            _ => return None,
        };
        if strict && padding > 0 {
            return None;
        }
        bits = bits << 6 | u32::from(digit);
        if digits % 4 != 0 {
            decoded.push((bits >> (6 - digits % 4 * 2)) as u8);
        }
        digits += 1;
    }
    let is_malformed = digits % 4 == 1 || (padding > 0 && (padding > 2 || (digits + padding) % 4 != 0));
    (!(strict && is_malformed)).then(|| decoded.finish())
}

#[php_function(pure)]
pub fn quoted_printable_encode(string: &[u8]) -> StrBuf {
    const LINE: usize = 75;
    let (mut encoded, mut column, mut rest) = (StrBuf::with_capacity(string.len() * 2), 0, string);
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        if let (b'\r', [b'\n', after @ ..]) = (byte, after) {
            encoded.append("\r\n");
            (column, rest) = (0, after);
            continue;
        }
        let is_plain = matches!(byte, 32..=126) && byte != b'=' && !(byte == b' ' && after.starts_with(b"\r"));
        // A line is broken before a UTF-8 sequence that might not fit, never inside one.
        let (width, room_after) = match byte {
            _ if is_plain => (1, Some(0)),
            0..=0x7F => (3, Some(0)),
            0x80..=0xDF => (3, Some(3)),
            0xE0..=0xEF => (3, Some(6)),
            0xF0..=0xF4 => (3, Some(9)),
            _ => (3, None),
        };
        column += width;
        if room_after.is_some_and(|room| column + room > LINE) {
            encoded.append("=\r\n");
            column = width;
        }
        encoded.push(if is_plain { byte } else { b'=' });
        if !is_plain {
            encoded.append(hex_pair(byte, UPPER_HEX));
        }
    }
    encoded
}

#[php_function(pure)]
pub fn quoted_printable_decode(string: &Str) -> Str {
    let string = string.slice(0..memchr::memchr(0, string).unwrap_or(string.len()));
    unescape(&string, b'=', |decoded, rest| {
        let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match (hex_byte(rest), &rest[blanks..]) {
            (Some(byte), _) => {
                decoded.push(byte);
                2
            }
            (_, []) => blanks,
            (_, [b'\r', b'\n', ..]) => blanks + 2,
            (_, [b'\r' | b'\n', ..]) => blanks + 1,
            _ => {
                decoded.push(b'=');
                0
            }
        }
    })
}

const UUENCODE_LINE: usize = 45;

#[php_function(pure)]
fn convert_uuencode(string: &[u8]) -> StrBuf {
    let digit = |bits: u32| if bits & 63 == 0 { b'`' } else { b' ' + (bits & 63) as u8 };
    let mut encoded = StrBuf::with_capacity(string.len() * 3 / 2 + 8);
    for line in string.chunks(UUENCODE_LINE) {
        encoded.push(digit(line.len() as u32));
        for group in line.chunks(3) {
            let bits = (0..3).fold(0, |bits, index| bits << 8 | u32::from(group.get(index).copied().unwrap_or(0)));
            encoded.append([18, 12, 6, 0].map(|shift| digit(bits >> shift)));
        }
        encoded.push(b'\n');
    }
    encoded.append("`\n");
    encoded
}

fn uudecode(mut text: &[u8]) -> Option<Str> {
    let value = |digit: u8| digit.wrapping_sub(b' ') & 63;
    let mut decoded = StrBuf::with_capacity(text.len());
    while let Some((&first, rest)) = text.split_first() {
        let (len, start) = (usize::from(value(first)), decoded.len());
        let (line, rest) = rest.split_at_checked(len.div_ceil(3) * 4)?;
        for group in line.chunks(4) {
            let bits = group.iter().fold(0u32, |bits, &digit| bits << 6 | u32::from(value(digit)));
            decoded.append(&bits.to_be_bytes()[1..]);
        }
        decoded.truncate(start + len);
        text = if len < UUENCODE_LINE { &[] } else { rest.get(1..).unwrap_or_default() };
    }
    Some(decoded.finish())
}

#[php_function(pure)]
fn convert_uudecode(vm: &mut Vm, string: &[u8]) -> OrFalse<Str> {
    let decoded = uudecode(string).filter(|_| !string.is_empty());
    if decoded.is_none() {
        vm.function_warning("Argument #1 ($data) is not a valid uuencoded string");
    }
    decoded
}
