//! Converting between the full-width and half-width forms of Japanese text, and between hiragana and katakana.

use alloc::vec::Vec;

use phpr_charsets::pivot;
use phpr_engine::prelude::*;

use crate::settings::{encoded, encoding_at};

const FIRST_HALF_WIDTH: u32 = 0xFF61;
/// The full-width forms of the characters from `FIRST_HALF_WIDTH` on.
const FULL_WIDTH: &str = "。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワン゛゜";
const VOICED: char = 'ﾞ';
const SEMI_VOICED: char = 'ﾟ';
/// From a hiragana to its katakana.
const TO_KATAKANA: i32 = 0x60;
/// From ASCII to its full-width form.
const TO_FULL_WIDTH: i32 = 0xFEE0;

fn moved(character: char, distance: i32) -> char {
    char::from_u32(u32::from(character).wrapping_add_signed(distance)).unwrap_or(character)
}

fn widened(half: char) -> Option<char> {
    FULL_WIDTH.chars().nth(u32::from(half).checked_sub(FIRST_HALF_WIDTH)? as usize)
}

/// The one katakana for a half-width one and the mark after it.
fn joined(half: char, mark: char) -> Option<char> {
    match (half, mark) {
        ('ｶ'..='ﾄ' | 'ﾊ'..='ﾎ', VOICED) => Some(moved(widened(half)?, 1)),
        ('ﾊ'..='ﾎ', SEMI_VOICED) => Some(moved(widened(half)?, 2)),
        ('ｳ', VOICED) => Some('ヴ'),
        _ => None,
    }
}

fn narrowed(full: char) -> Option<(char, Option<char>)> {
    let plain = match full {
        'ヮ' => 'ワ',
        'ヰ' => 'イ',
        'ヱ' => 'エ',
        _ => full,
    };
    let single = ('｡'..='ﾟ').zip(FULL_WIDTH.chars()).find(|&(_, its)| its == plain).map(|(half, _)| (half, None));
    let mut pairs = ('ｳ'..='ﾎ').flat_map(|half| [(half, VOICED), (half, SEMI_VOICED)]);
    single
        .or_else(|| pairs.find(|&(half, mark)| joined(half, mark) == Some(full)).map(|(half, mark)| (half, Some(mark))))
}

/// The letters of a mode. A capital asks for the full-width form or for katakana.
struct Mode<'a>(&'a [u8]);

impl Mode<'_> {
    fn has(&self, letter: u8) -> bool {
        let all = if letter.is_ascii_uppercase() { b'A' } else { b'a' };
        self.0.contains(&letter) || (b"RrNn".contains(&letter) && self.0.contains(&all))
    }

    fn check(&self, vm: &mut Vm) -> Result {
        if let Some(&other) = self.0.iter().find(|letter| !b"AaRrNnSsKkHhMmCcV".contains(letter)) {
            return Err(vm.argument_error(2, format_args!("contains invalid flag: '{}'", Str::byte(other))));
        }
        let opposites = [b"Aa", b"Rr", b"Nn", b"Ss", b"Kk", b"Hh", b"Mm", b"Cc", b"HK", b"hC", b"hc", b"kC", b"kc"];
        let Some(pair) = opposites.into_iter().find(|pair| pair.iter().all(|&letter| self.has(letter))) else {
            return Ok(());
        };
        let given = |letter: u8| if self.0.contains(&letter) { letter } else { b'A' | letter & 0x20 };
        let [one, other] = pair.map(|letter| char::from(given(letter)));
        Err(vm.argument_error(2, format_args!("must not combine '{one}' and '{other}' flags")))
    }

    /// Whether an ASCII character is to change its width; `letters` has the three that can ask for it.
    fn covers(&self, ascii: char, [all, alphabetic, numeric]: [u8; 3]) -> bool {
        match ascii {
            'A'..='Z' | 'a'..='z' => self.has(alphabetic),
            '0'..='9' => self.has(numeric),
            '"' | '\'' | '\\' => false,
            _ => ('!'..='}').contains(&ascii) && self.has(all),
        }
    }

    fn converted(&self, character: char) -> (char, Option<char>) {
        let narrows_kana = self.has(b'k') || self.has(b'h');
        let single = match character {
            _ if self.covers(character, *b"ARN") => moved(character, TO_FULL_WIDTH),
            '！'..='｝' if self.covers(moved(character, -TO_FULL_WIDTH), *b"arn") => moved(character, -TO_FULL_WIDTH),
            '−' if self.has(b'a') => '-',
            ' ' if self.has(b'S') => '\u{3000}',
            '\u{3000}' if self.has(b's') => ' ',
            '｡'..='ﾟ' if self.has(b'K') || self.has(b'H') => {
                self.in_wanted_script(widened(character).unwrap_or(character))
            }
            '\\' | '¥' if self.has(b'M') => '￥',
            '~' | '‾' if self.has(b'M') => '￣',
            '\'' if self.has(b'M') => '’',
            '"' if self.has(b'M') => '”',
            '￥' | '＼' if self.has(b'm') => '\\',
            '￣' | '‾' if self.has(b'm') => '~',
            '‘' | '’' if self.has(b'm') => '\'',
            '“' | '”' if self.has(b'm') => '"',
            'ァ'..='ヴ'
                if self.has(b'k')
                    && let Some(narrow) = narrowed(character) =>
            {
                return narrow;
            }
            'ぁ'..='ん'
                if self.has(b'h')
                    && let Some(narrow) = narrowed(moved(character, TO_KATAKANA)) =>
            {
                return narrow;
            }
            '、' | '。' | '「' | '」' | '゛' | '゜' | 'ー' | '・'
                if narrows_kana && let Some(narrow) = narrowed(character) =>
            {
                return narrow;
            }
            'ぁ'..='ん' | 'ゝ' | 'ゞ' if self.has(b'C') => moved(character, TO_KATAKANA),
            'ァ'..='ン' | 'ヽ' | 'ヾ' if self.has(b'c') => moved(character, -TO_KATAKANA),
            _ => character,
        };
        (single, None)
    }

    fn in_wanted_script(&self, katakana: char) -> char {
        if self.has(b'H') && ('ァ'..='ン').contains(&katakana) { moved(katakana, -TO_KATAKANA) } else { katakana }
    }

    fn joined(&self, half: char, mark: char) -> Option<char> {
        let joins = self.has(b'V') && (self.has(b'K') || (self.has(b'H') && half != 'ｳ'));
        joined(half, mark).filter(|_| joins).map(|katakana| self.in_wanted_script(katakana))
    }
}

#[php_function]
fn mb_convert_kana(vm: &mut Vm, string: &[u8], #[default("KV")] mode: &[u8], encoding: Option<&[u8]>) -> Result<Str> {
    let mode = Mode(mode);
    mode.check(vm)?;
    let encoding = encoding_at(vm, 3, encoding)?;
    let text = encoding.decode(string);
    let (mut characters, mut result) = (pivot::characters(&text).peekable(), Vec::with_capacity(text.len()));
    while let Some(character) = characters.next() {
        let pair = character.zip(characters.peek().copied().flatten());
        if let Some(joined) = pair.and_then(|(half, mark)| mode.joined(half, mark)) {
            characters.next();
            pivot::push(&mut result, Some(joined));
            continue;
        }
        let (first, mark) = character.map(|character| mode.converted(character)).unzip();
        pivot::push(&mut result, first);
        mark.flatten().into_iter().for_each(|mark| pivot::push(&mut result, Some(mark)));
    }
    Ok(encoded(vm, encoding, &result))
}
