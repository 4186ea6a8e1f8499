//! Padding, repeating and wrapping.

use phpr_engine::prelude::*;

use crate::bytes::{self, ByteSet};

pub const STR_PAD_LEFT: i64 = 0;
pub const STR_PAD_RIGHT: i64 = 1;
pub const STR_PAD_BOTH: i64 = 2;

/// Fills `target` with copies of a pattern that is not empty, the last one cut short.
#[inline]
fn tile(target: &mut [u8], pattern: &[u8]) {
    if let [byte] = *pattern {
        return target.fill(byte);
    }
    let mut filled = pattern.len().min(target.len());
    target[..filled].copy_from_slice(&pattern[..filled]);
    while filled < target.len() {
        let more = filled.min(target.len() - filled);
        target.copy_within(..more, filled);
        filled += more;
    }
}

#[php_function(pure)]
fn str_repeat(vm: &mut Vm, string: &Str, times: i64) -> Result<Str> {
    match times {
        ..0 => Err(vm.argument_error(2, "must be greater than or equal to 0")),
        0 => Ok(Str::empty()),
        _ if times == 1 || string.is_empty() => Ok(string.clone()),
        _ => bytes::reserve(vm, string.len(), times, 0).map(|_| Str::repeated(string, times as usize)),
    }
}

#[php_function(pure)]
fn str_pad(
    vm: &mut Vm,
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &[u8],
    #[default(STR_PAD_RIGHT)]
    #[constant("STR_PAD_RIGHT")]
    pad_type: i64,
) -> Result<Str> {
    if length <= string.len() as i64 {
        return Ok(string.clone());
    }
    if pad_string.is_empty() {
        return Err(vm.argument_error(3, "must not be empty"));
    }
    let missing = usize::try_from(length - string.len() as i64).unwrap_or(usize::MAX);
    let left = match pad_type {
        STR_PAD_LEFT => missing,
        STR_PAD_RIGHT => 0,
        STR_PAD_BOTH => missing / 2,
        _ => return Err(vm.argument_error(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH")),
    };
    Ok(Str::build(bytes::reserve(vm, 1, length, 0)?, |padded| {
        tile(&mut padded[..left], pad_string);
        padded[left..][..string.len()].copy_from_slice(string);
        tile(&mut padded[left + string.len()..], pad_string);
    }))
}

#[php_function(pure)]
fn wordwrap(
    vm: &mut Vm,
    string: &Str,
    #[default(75)] width: i64,
    #[default("\n")] r#break: &[u8],
    #[default(false)] cut_long_words: bool,
) -> Result<Str> {
    match r#break {
        _ if string.is_empty() => Ok(Str::empty()),
        [] => Err(vm.argument_error(3, "must not be empty")),
        _ if width == 0 && cut_long_words => Err(vm.argument_error(4, "cannot be true when argument #2 ($width) is 0")),
        &[line_break] if !cut_long_words => Ok(wrap_in_place(string.clone(), width, line_break)),
        _ => {
            bytes::reserve(vm, r#break.len(), string.len() as i64 / width.max(1) + 1, string.len())?;
            Ok(wrap(string, width, r#break, cut_long_words))
        }
    }
}

/// Turns spaces into a one-byte break.
fn wrap_in_place(mut string: Str, width: i64, line_break: u8) -> Str {
    let (text, mut line_start, mut last_space) = (string.make_mut(), 0, 0);
    for index in 0..text.len() {
        let is_full = index as i64 - line_start as i64 >= width;
        if text[index] == line_break {
            (line_start, last_space) = (index + 1, index + 1);
        } else if text[index] == b' ' {
            if is_full {
                (text[index], line_start) = (line_break, index + 1);
            }
            last_space = index;
        } else if is_full && line_start != last_space {
            (text[last_space], line_start) = (line_break, last_space + 1);
        }
    }
    string
}

fn wrap(text: &[u8], width: i64, line_break: &[u8], cut_long_words: bool) -> Str {
    let mut wrapped = StrBuf::with_capacity(text.len() + text.len() / 8);
    let mut add_line = |line: &[u8]| {
        wrapped.append(line);
        wrapped.append(line_break);
    };
    let (mut line_start, mut last_space, mut index) = (0, 0, 0);
    while index < text.len() {
        let is_full = index as i64 - line_start as i64 >= width;
        if index + line_break.len() < text.len() && text[index..].starts_with(line_break) {
            add_line(&text[line_start..index]);
            index += line_break.len() - 1;
            (line_start, last_space) = (index + 1, index + 1);
        } else if text[index] == b' ' {
            if is_full {
                add_line(&text[line_start..index]);
                line_start = index + 1;
            }
            last_space = index;
        } else if is_full && cut_long_words && line_start >= last_space {
            add_line(&text[line_start..index]);
            (line_start, last_space) = (index, index);
        } else if is_full && line_start < last_space {
            add_line(&text[line_start..last_space]);
            (line_start, last_space) = (last_space + 1, last_space + 1);
        }
        index += 1;
    }
    wrapped.append(&text[line_start..]);
    wrapped.finish()
}

#[php_function(pure)]
fn nl2br(string: &Str, #[default(true)] use_xhtml: bool) -> Str {
    let (mut result, mut rest) = (StrBuf::with_capacity(string.len() + 16), string.as_bytes());
    while let Some(start) = memchr::memchr2(b'\r', b'\n', rest) {
        let len = if matches!(rest[start..], [b'\r', b'\n', ..] | [b'\n', b'\r', ..]) { 2 } else { 1 };
        result.append(&rest[..start]);
        result.append(if use_xhtml { "<br />" } else { "<br>" });
        result.append(&rest[start..start + len]);
        rest = &rest[start + len..];
    }
    result.append(rest);
    result.finish()
}

#[php_function(pure, returns = "array|int")]
fn str_word_count(vm: &mut Vm, string: &[u8], #[default(0)] format: i64, characters: Option<&[u8]>) -> Result<Value> {
    if !(0..=2).contains(&format) {
        return Err(vm.argument_error(2, "must be a valid format value"));
    }
    let extra = ByteSet::with_ranges(vm, characters.unwrap_or_default());
    let start = usize::from(matches!(string, [first @ (b'\'' | b'-'), ..] if !extra.has(*first)));
    let end = string.len() - usize::from(string.ends_with(b"-") && !extra.has(b'-'));
    let is_gap = |&byte: &u8| !(byte.is_ascii_alphabetic() || matches!(byte, b'\'' | b'-') || extra.has(byte));
    let words = string[start..end.max(start)].split(is_gap).filter(|word| !word.is_empty());
    Ok(match format {
        0 => words.count().into(),
        1 => words.collect::<Array>().into(),
        _ => {
            let mut by_position = Array::new();
            words.for_each(|word| by_position.set((word.as_ptr().addr() - string.as_ptr().addr()) as i64, word));
            by_position.into()
        }
    })
}
