//! Counting characters, and cutting between them.

use alloc::vec::Vec;

use phpr_charsets::{UTF_8, pivot};
use phpr_engine::prelude::*;
use phpr_ext_strings::bytes::reserve;
use phpr_ext_strings::slice::window;

use crate::settings::{EncodingRef, encoded, encoding_at};

fn length_of(encoding: EncodingRef, string: &[u8]) -> usize {
    let width = encoding.fixed_width().or((encoding.name == "UUENCODE").then_some(1));
    width.map_or_else(|| pivot::count(&encoding.decode(string)), |width| string.len() / width)
}

#[php_function(pure)]
fn mb_strlen(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<usize> {
    Ok(length_of(encoding_at(vm, 2, encoding)?, string))
}

#[php_function(pure)]
fn mb_substr(vm: &mut Vm, string: &Str, start: i64, length: Option<i64>, encoding: Option<&[u8]>) -> Result<Str> {
    if let Some(index) = [Some(start), length].iter().position(|&number| number == Some(i64::MIN)) {
        return Err(vm.argument_error(2 + index, format_args!("must be between {} and {}", -i64::MAX, i64::MAX)));
    }
    let encoding = encoding_at(vm, 4, encoding)?;
    if let Some(width) = encoding.fixed_width().or((encoding.is_utf8() && string.is_ascii()).then_some(1)) {
        let part = window(string.len() / width, start, length);
        return Ok(string.slice(part.start * width..part.end * width));
    }
    let text = encoding.decode(string);
    let clamped =
        |text: &[u8], position| pivot::offset_of(text, position).unwrap_or(if position < 0 { 0 } else { text.len() });
    let rest = &text[clamped(&text, start)..];
    Ok(encoded(vm, encoding, &rest[..length.map_or(rest.len(), |length| clamped(rest, length))]))
}

#[php_function]
fn mb_strcut(vm: &mut Vm, string: &Str, start: i64, length: Option<i64>, encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = encoding_at(vm, 4, encoding)?;
    let from = window(string.len(), start, None).start;
    let most = length.map_or(string.len(), |length| match length {
        ..0 => window(string.len(), start, Some(length)).len(),
        _ => length.min(string.len() as i64) as usize,
    });
    if let Some(part) = encoding.cut(string, from, most) {
        return Ok(string.slice(part));
    }
    // With escapes, the size of a part is known only by encoding it.
    let mut longest_within = |text: &[u8], limit: usize| {
        let ends: Vec<_> = pivot::boundaries(text).collect();
        ends[ends.partition_point(|&end| encoded(vm, encoding, &text[..end]).len() <= limit).max(1) - 1]
    };
    let text = encoding.decode(string);
    let before = encoding.decode(&string[..from]);
    let agreeing = text.iter().zip(&*before).take_while(|(one, other)| one == other).count();
    let rest = &text[pivot::boundaries(&text).rfind(|&boundary| boundary <= agreeing).unwrap_or(0)..];
    let end = longest_within(rest, most.min(string.len() - from));
    Ok(encoded(vm, encoding, &rest[..end]))
}

#[php_function(pure)]
fn mb_str_split(vm: &mut Vm, string: &[u8], #[default(1)] length: i64, encoding: Option<&[u8]>) -> Result<Array> {
    match length {
        ..1 => return Err(vm.argument_error(2, "must be greater than 0")),
        0x4000_0000.. => return Err(vm.argument_error(2, "is too large")),
        _ => {}
    }
    let encoding = encoding_at(vm, 3, encoding)?;
    if let Some(width) = encoding.fixed_width() {
        return Ok(string.chunks(width * length as usize).collect());
    }
    // Where first bytes tell lengths, the text is cut by those alone, valid or not.
    let is_cut_raw = encoding.length_by_first_byte(0).is_some();
    let (text, form) = if is_cut_raw { (string.into(), encoding) } else { (encoding.decode(string), &UTF_8) };
    let first_len = |text: &[u8]| text.first().and_then(|&first| form.length_by_first_byte(first)).unwrap_or(0);
    let (mut pieces, mut rest) = (Array::new(), &text[..]);
    while !rest.is_empty() {
        let steps = 0..(length as usize).min(rest.len());
        let (piece, after) = rest.split_at(steps.fold(0, |end, _| rest.len().min(end + first_len(&rest[end..]))));
        pieces.push(if is_cut_raw { Str::new(piece) } else { encoded(vm, encoding, piece) });
        rest = after;
    }
    Ok(pieces)
}

/// The code points at which stretches of wide characters start and end.
static WIDE_EDGES: &[u8] = include_bytes!("../data/wide-characters.bin");

fn width_of(character: Option<char>) -> usize {
    let edges_before = |code| WIDE_EDGES.as_chunks().0.partition_point(|&edge| u32::from_le_bytes(edge) <= code);
    1 + character.filter(|&it| it >= '\u{1100}').map_or(0, |it| edges_before(it.into()) % 2)
}

fn text_width(text: &[u8]) -> usize {
    pivot::characters(text).map(width_of).sum()
}

#[php_function(pure)]
fn mb_strwidth(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<usize> {
    Ok(text_width(&encoding_at(vm, 2, encoding)?.decode(string)))
}

#[php_function]
fn mb_strimwidth(
    vm: &mut Vm,
    string: &[u8],
    start: i64,
    width: i64,
    #[default("")] trim_marker: &[u8],
    encoding: Option<&[u8]>,
) -> Result<Str> {
    let encoding = encoding_at(vm, 5, encoding)?;
    let (text, marker) = (encoding.decode(string), encoding.decode(trim_marker));
    let text = &text[pivot::offset_of(&text, start).ok_or_else(|| vm.argument_error(2, "is out of range"))?..];
    let full = text_width(text) as i64;
    if width < 0 {
        vm.function_deprecated("passing a negative integer to argument #3 ($width) is deprecated");
    }
    let mut room = match if width < 0 { full + width } else { width } {
        ..0 => return Err(vm.argument_error(3, "is out of range")),
        width if width >= full => return Ok(encoded(vm, encoding, text)),
        width => width - text_width(&marker) as i64,
    };
    let fits = |&character: &Option<char>| {
        room -= width_of(character) as i64;
        room >= 0
    };
    let end = pivot::offset_of(text, pivot::characters(text).take_while(fits).count() as i64).unwrap_or(0);
    Ok(Str::concat(&[&encoded(vm, encoding, &text[..end]), trim_marker]))
}

#[php_function]
fn mb_str_pad(
    vm: &mut Vm,
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &Str,
    #[default(1)]
    #[constant("STR_PAD_RIGHT")]
    pad_type: i64,
    encoding: Option<&[u8]>,
) -> Result<Str> {
    let (name, encoding) = (encoding, encoding_at(vm, 5, encoding)?);
    let (missing, unit) =
        (length.saturating_sub(length_of(encoding, string) as i64), length_of(encoding, pad_string) as i64);
    let left = match pad_type {
        _ if missing <= 0 => return Ok(string.clone()),
        0..=2 if unit > 0 => [missing, 0, missing / 2][pad_type as usize],
        _ if pad_string.is_empty() || (0..=2).contains(&pad_type) => {
            return Err(vm.argument_error(3, "must not be empty"));
        }
        _ => return Err(vm.argument_error(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH")),
    };
    if (missing / unit).checked_mul(pad_string.len() as i64).is_none() {
        return Err(vm.error("String size overflow"));
    }
    let mut padded = StrBuf::with_capacity(reserve(vm, pad_string.len(), missing / unit, string.len())?);
    for (count, after) in [(left, &string[..]), (missing - left, &[])] {
        (0..count / unit).for_each(|_| padded.append(pad_string));
        padded.append(mb_substr(vm, pad_string, 0, Some(count % unit), name)?);
        padded.append(after);
    }
    Ok(padded.finish())
}

#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Left,
    Right,
    Both,
}

fn trim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, encoding: Option<&[u8]>, ends: Ends) -> Result<Str> {
    let encoding = encoding_at(vm, 3, encoding)?;
    let listed: Option<Vec<_>> = characters.map(|characters| pivot::characters(&encoding.decode(characters)).collect());
    let is_blank = |character: char| character.is_whitespace() || matches!(character, '\0' | '\u{180E}');
    let is_trimmed =
        |it: &&Option<char>| listed.as_ref().map_or(it.is_some_and(is_blank), |listed| listed.contains(it));
    let text = encoding.decode(string);
    let all: Vec<_> = pivot::characters(&text).collect();
    let left = all.iter().take_while(|it| ends != Ends::Right && is_trimmed(it)).count();
    let right = all[left..].iter().rev().take_while(|it| ends != Ends::Left && is_trimmed(it)).count();
    if left + right == 0 {
        return Ok(string.clone());
    }
    let [start, end] = [left, all.len() - right].map(|position| pivot::offset_of(&text, position as i64).unwrap_or(0));
    Ok(encoded(vm, encoding, &text[start..end]))
}

#[php_function]
fn mb_trim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, encoding: Option<&[u8]>) -> Result<Str> {
    trim(vm, string, characters, encoding, Ends::Both)
}

#[php_function]
fn mb_ltrim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, encoding: Option<&[u8]>) -> Result<Str> {
    trim(vm, string, characters, encoding, Ends::Left)
}

#[php_function]
fn mb_rtrim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, encoding: Option<&[u8]>) -> Result<Str> {
    trim(vm, string, characters, encoding, Ends::Right)
}
