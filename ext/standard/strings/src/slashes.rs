//! Backslash escapes.

use phpr_engine::prelude::*;

use crate::bytes::{ByteSet, escape, hex_digit, unescape};

const NAMED_CONTROLS: &[u8; 7] = b"abtnvfr";
const FIRST_NAMED_CONTROL: u8 = 7;

#[php_function(pure)]
pub fn addslashes(string: &Str) -> Str {
    let is_special = |byte| matches!(byte, 0 | b'\'' | b'"' | b'\\');
    escape(string, is_special, |escaped, byte| escaped.append([b'\\', if byte == 0 { b'0' } else { byte }]))
}

#[php_function(pure)]
fn stripslashes(string: &Str) -> Str {
    unescape(string, b'\\', |plain, rest| {
        let Some(&byte) = rest.first() else { return 0 };
        plain.push(if byte == b'0' { 0 } else { byte });
        1
    })
}

#[php_function(pure)]
fn addcslashes(vm: &mut Vm, string: &Str, characters: &[u8]) -> Str {
    if string.is_empty() {
        return Str::empty();
    }
    let set = ByteSet::with_ranges(vm, characters);
    let write = |escaped: &mut StrBuf, byte| match byte {
        32..=126 => escaped.append([b'\\', byte]),
        7..=13 => escaped.append([b'\\', NAMED_CONTROLS[usize::from(byte - FIRST_NAMED_CONTROL)]]),
        _ => write!(escaped, "\\{byte:03o}"),
    };
    escape(string, |byte| set.has(byte), write)
}

/// The byte that up to `most` digits spell, and how many there were.
fn leading_digits(text: &[u8], radix: u8, most: usize) -> (u8, usize) {
    let digits = text.iter().take(most).map_while(|&byte| hex_digit(byte).filter(|&digit| digit < radix));
    digits.fold((0, 0), |(sum, len), digit| (sum.wrapping_mul(radix).wrapping_add(digit), len + 1))
}

#[php_function(pure)]
fn stripcslashes(string: &Str) -> Str {
    unescape(string, b'\\', |plain, rest| {
        let (byte, used) = match *rest {
            [] => (b'\\', 0),
            [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                let (byte, len) = leading_digits(&rest[1..], 16, 2);
                (byte, len + 1)
            }
            [b'0'..=b'7', ..] => leading_digits(rest, 8, 3),
            [letter, ..] => {
                let control = NAMED_CONTROLS.iter().position(|&name| name == letter);
                (control.map_or(letter, |index| FIRST_NAMED_CONTROL + index as u8), 1)
            }
        };
        plain.push(byte);
        used
    })
}

#[php_function(pure)]
fn quotemeta(string: &Str) -> Str {
    const SPECIAL: ByteSet = ByteSet::of(b".\\+*?[^$()]");
    escape(string, |byte| SPECIAL.has(byte), |escaped, byte| escaped.append([b'\\', byte]))
}
