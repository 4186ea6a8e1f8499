//! Unicode's case mappings. Rust has the full upper and lower ones; the rest are derived from them.

use alloc::vec::Vec;

use phpr_charsets::pivot;
use phpr_engine::prelude::*;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::settings::{EncodingRef, encoded, encoding_at};

pub const MB_CASE_UPPER: i64 = 0;
pub const MB_CASE_LOWER: i64 = 1;
pub const MB_CASE_TITLE: i64 = 2;
pub const MB_CASE_FOLD: i64 = 3;
pub const MB_CASE_UPPER_SIMPLE: i64 = 4;
pub const MB_CASE_LOWER_SIMPLE: i64 = 5;
pub const MB_CASE_TITLE_SIMPLE: i64 = 6;
pub const MB_CASE_FOLD_SIMPLE: i64 = 7;

fn is_cased(character: char) -> bool {
    character.is_lowercase()
        || character.is_uppercase()
        || (!character.is_ascii() && character.general_category() == GeneralCategory::TitlecaseLetter)
}

#[inline]
fn is_case_ignorable(character: char) -> bool {
    use GeneralCategory::*;
    if character.is_ascii() {
        return matches!(character, '\'' | '.' | ':' | '^' | '`');
    }
    "·\u{387}՟״‘’․‧︓﹒﹕＇．：".contains(character)
        || matches!(
            character.general_category(),
            NonspacingMark | EnclosingMark | Format | ModifierLetter | ModifierSymbol
        )
}

/// The one character that is the title case of a digraph, or of a Greek vowel with an iota under it.
fn title_letter(character: char) -> Option<char> {
    match u32::from(character) {
        code @ 0x1C4..=0x1CC => char::from_u32(code - (code - 0x1C4) % 3 + 1),
        0x1F1..=0x1F3 => Some('\u{1F2}'),
        code @ 0x1F80..=0x1FAF => char::from_u32(code | 8),
        code @ (0x1FB3 | 0x1FC3 | 0x1FF3 | 0x1FBC | 0x1FCC | 0x1FFC) => char::from_u32(code & !15 | 12),
        // Georgian has capitals, but does not start words with them.
        0x10D0..=0x10FF => Some(character),
        _ => None,
    }
}

fn simple_upper(character: char) -> char {
    let mut full = character.to_uppercase();
    if full.len() == 1 { full.next() } else { title_letter(character) }.unwrap_or(character)
}

fn simple_lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn simple_fold(character: char) -> char {
    match character {
        'İ' | 'ı' => character,
        '\u{1FD3}' => '\u{390}',
        '\u{1FE3}' => '\u{3B0}',
        'ﬅ' => 'ﬆ',
        // Cherokee folds to its capitals, which Unicode had first.
        '\u{13A0}'..='\u{13FD}' | '\u{AB70}'..='\u{ABBF}' => simple_upper(character),
        _ => simple_lower(simple_upper(character)),
    }
}

fn write_mapped(character: char, mode: i64, write: &mut impl FnMut(char)) {
    match mode {
        MB_CASE_UPPER => character.to_uppercase().for_each(write),
        MB_CASE_LOWER => character.to_lowercase().for_each(write),
        MB_CASE_FOLD => character.to_lowercase().for_each(|lower| match lower {
            'ı' => write(lower),
            _ => lower.to_uppercase().map(simple_fold).for_each(&mut *write),
        }),
        MB_CASE_TITLE | MB_CASE_TITLE_SIMPLE if let Some(title) = title_letter(character) => write(title),
        MB_CASE_TITLE => {
            let mut has_capital = false;
            for upper in character.to_uppercase() {
                write(match upper {
                    '\u{399}' if has_capital => '\u{345}',
                    _ if has_capital => simple_lower(upper),
                    _ => upper,
                });
                has_capital |= upper.is_uppercase();
            }
        }
        MB_CASE_UPPER_SIMPLE | MB_CASE_TITLE_SIMPLE => write(simple_upper(character)),
        MB_CASE_LOWER_SIMPLE => write(simple_lower(character)),
        _ => write(simple_fold(character)),
    }
}

fn raises(mode: i64) -> bool {
    matches!(mode, MB_CASE_UPPER | MB_CASE_TITLE | MB_CASE_UPPER_SIMPLE | MB_CASE_TITLE_SIMPLE)
}

fn convert_ascii(text: &mut [u8], mode: i64) {
    match mode {
        MB_CASE_UPPER | MB_CASE_UPPER_SIMPLE => text.make_ascii_uppercase(),
        MB_CASE_TITLE | MB_CASE_TITLE_SIMPLE => {
            let mut is_in_word = false;
            for byte in text {
                *byte = if is_in_word { byte.to_ascii_lowercase() } else { byte.to_ascii_uppercase() };
                is_in_word = byte.is_ascii_alphabetic() || (is_in_word && is_case_ignorable(char::from(*byte)));
            }
        }
        _ => text.make_ascii_lowercase(),
    }
}

/// In Turkish, the dot is no part of the case.
fn turkish(character: char, mode: i64) -> Option<char> {
    match (character, raises(mode)) {
        ('i', true) => Some('İ'),
        ('I', false) => Some('ı'),
        ('İ', false) => Some('i'),
        _ => None,
    }
}

/// Pivot text, which came from `encoding`, in one of the `MB_CASE_` modes.
pub fn converted(text: &[u8], mode: i64, encoding: EncodingRef) -> Vec<u8> {
    /// PHP looks no further back for the letter before a sigma.
    const REACH: usize = 64;
    let (is_turkish, mut skipped) = (encoding.name == "ISO-8859-9", 0);
    let is_title = matches!(mode, MB_CASE_TITLE | MB_CASE_TITLE_SIMPLE);
    if text.is_ascii() && !is_turkish {
        let mut result = text.to_vec();
        convert_ascii(&mut result, mode);
        return result;
    }
    let tracks_words =
        is_title || (mode == MB_CASE_LOWER && phpr_ext_strings::bytes::find(text, "Σ".as_bytes()).is_some());
    let (mut result, mut rest, mut is_in_word) = (Vec::with_capacity(text.len()), pivot::characters(text), false);
    while let Some(next) = rest.next() {
        let Some(character) = next else {
            pivot::push(&mut result, None);
            is_in_word &= is_title;
            continue;
        };
        // Each title mode follows its lower mode.
        let mode = if is_title && is_in_word { mode - 1 } else { mode };
        let word_goes_on =
            || rest.clone().find(|it| !it.is_some_and(is_case_ignorable)).flatten().is_some_and(is_cased);
        let is_final_sigma =
            character == 'Σ' && mode == MB_CASE_LOWER && is_in_word && skipped < REACH && !word_goes_on();
        match is_final_sigma.then_some('ς').or(turkish(character, mode).filter(|_| is_turkish)) {
            None if character.is_ascii() && raises(mode) => result.push(character.to_ascii_uppercase() as u8),
            None if character.is_ascii() => result.push(character.to_ascii_lowercase() as u8),
            None => write_mapped(character, mode, &mut |it| pivot::push(&mut result, Some(it))),
            special => pivot::push(&mut result, special),
        }
        skipped += 1;
        if tracks_words && !is_case_ignorable(character) {
            (is_in_word, skipped) = (is_cased(character), 0);
        }
    }
    result
}

fn convert(vm: &mut Vm, string: &Str, mode: i64, position: usize, encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = encoding_at(vm, position, encoding)?;
    if !(MB_CASE_UPPER..=MB_CASE_FOLD_SIMPLE).contains(&mode) {
        return Err(vm.argument_error(2, "must be one of the MB_CASE_* constants"));
    }
    if encoding.is_utf8() && string.is_ascii() {
        if mode == MB_CASE_LOWER {
            return Ok(string.to_lowercase());
        }
        let mut result = string.clone();
        convert_ascii(result.make_mut(), mode);
        return Ok(result);
    }
    Ok(encoded(vm, encoding, &converted(&encoding.decode(string), mode, encoding)))
}

#[php_function(pure)]
fn mb_convert_case(vm: &mut Vm, string: &Str, mode: i64, encoding: Option<&[u8]>) -> Result<Str> {
    convert(vm, string, mode, 3, encoding)
}

#[php_function(pure)]
fn mb_strtoupper(vm: &mut Vm, string: &Str, encoding: Option<&[u8]>) -> Result<Str> {
    convert(vm, string, MB_CASE_UPPER, 2, encoding)
}

#[php_function(pure)]
fn mb_strtolower(vm: &mut Vm, string: &Str, encoding: Option<&[u8]>) -> Result<Str> {
    convert(vm, string, MB_CASE_LOWER, 2, encoding)
}

fn convert_first(vm: &mut Vm, string: &Str, mode: i64, encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = encoding_at(vm, 2, encoding)?;
    let text = encoding.decode(string);
    let (first, rest) = text.split_at(pivot::offset_of(&text, 1).unwrap_or(0));
    let changed = converted(first, mode, encoding);
    Ok(if changed == first { string.clone() } else { encoded(vm, encoding, &[&changed, rest].concat()) })
}

#[php_function]
fn mb_ucfirst(vm: &mut Vm, string: &Str, encoding: Option<&[u8]>) -> Result<Str> {
    convert_first(vm, string, MB_CASE_TITLE, encoding)
}

#[php_function]
fn mb_lcfirst(vm: &mut Vm, string: &Str, encoding: Option<&[u8]>) -> Result<Str> {
    convert_first(vm, string, MB_CASE_LOWER, encoding)
}
