//! Numeric character references, under a script's map of code points.

use alloc::vec::Vec;

use phpr_charsets::pivot;
use phpr_engine::prelude::*;
use phpr_ext_strings::bytes::unescape;

use crate::settings::{encoded, encoding_at};

/// Each range is its first and last code points, an offset and a mask.
fn ranges(vm: &mut Vm, map: &Array) -> Result<Vec<[u32; 4]>> {
    if !map.len().is_multiple_of(4) {
        return Err(vm.argument_error(2, "must have a multiple of 4 elements"));
    }
    let numbers: Option<Vec<_>> =
        map.values().map(|value| Some(ops::weak_int(value, &mut Vec::new())? as u32)).collect();
    Ok(numbers
        .ok_or_else(|| vm.argument_error(2, "must only be composed of values of type int"))?
        .as_chunks()
        .0
        .to_vec())
}

#[php_function]
fn mb_encode_numericentity(
    vm: &mut Vm,
    string: &[u8],
    map: &Array,
    encoding: Option<&[u8]>,
    #[default(false)] hex: bool,
) -> Result<Str> {
    let (encoding, ranges, mut text) = (encoding_at(vm, 3, encoding)?, ranges(vm, map)?, Vec::new());
    for character in pivot::codes(&encoding.decode_leniently(string)) {
        // A map can name malformed input by the highest number.
        let number = character.unwrap_or(u32::MAX);
        let range = ranges.iter().find(|[first, last, ..]| (*first..=*last).contains(&number));
        let code = range.map(|[.., offset, mask]| number.wrapping_add(*offset) & mask);
        match code {
            Some(code) if hex => text.extend(alloc::format!("&#x{code:X};").bytes()),
            Some(code) => text.extend(alloc::format!("&#{code};").bytes()),
            None => pivot::push_code(&mut text, character),
        }
    }
    Ok(encoded(vm, encoding, &text))
}

/// The code after an ampersand, and the length of its text. The semicolon is optional.
fn reference(text: &[u8]) -> Option<(u32, usize)> {
    let (start, radix, most) =
        if text.starts_with(b"#x") || text.starts_with(b"#X") { (2, 16, 8) } else { (1, 10, 10) };
    let len =
        text.strip_prefix(b"#")?[start - 1..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    let code =
        u32::from_str_radix(core::str::from_utf8(&text[start..][..len]).ok().filter(|_| len <= most)?, radix).ok()?;
    Some((code, start + len + usize::from(text.get(start + len) == Some(&b';'))))
}

#[php_function]
fn mb_decode_numericentity(vm: &mut Vm, string: &[u8], map: &Array, encoding: Option<&[u8]>) -> Result<Str> {
    let (encoding, ranges) = (encoding_at(vm, 3, encoding)?, ranges(vm, map)?);
    let unmapped = |(code, len): (u32, usize)| {
        let within = |&[first, last, offset, _]: &[u32; 4]| {
            Some(code.wrapping_sub(offset)).filter(|it| (first..=last).contains(it))
        };
        Some((ranges.iter().find_map(within)?, len))
    };
    let mut piece = Vec::new();
    let text = unescape(&Str::new(&encoding.decode_leniently(string)), b'&', |text, rest| {
        let (code, len) = reference(rest).and_then(unmapped).unwrap_or(('&'.into(), 0));
        piece.clear();
        pivot::push_code(&mut piece, Some(code));
        text.append(&piece);
        len
    });
    Ok(encoded(vm, encoding, &text))
}
