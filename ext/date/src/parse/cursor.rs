//! Taking numbers, names and zones from the front of a text.

use phpr_engine::prelude::*;

use crate::format::{MONTHS, WEEKDAYS};
use crate::zone::{self, Zone, catalog};

pub const MONTH_NAMES: &[&str] = &MONTHS;
pub const DAY_NAMES: &[&str] = &WEEKDAYS;
pub const SHORT_MONTHS: [&str; 13] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "sept"];
pub const ROMAN_MONTHS: [&str; 12] = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];
pub const ORDINALS: [&str; 12] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
    "twelfth",
];

pub fn index_among(names: &[&str], word: &[u8]) -> Option<i64> {
    names.iter().position(|name| word.eq_ignore_ascii_case(name.as_bytes())).map(|index| index as i64)
}

/// Sunday is 0. The name may be shortened or plural.
pub fn weekday_named(word: &[u8]) -> Option<i64> {
    let is_start_of = |name: &&str| {
        let full = [name.as_bytes(), b"s"].concat();
        let is_usual = word.len() == 3
            || word.len() >= name.len()
            || index_among(&["tues", "wednes", "thur", "thurs"], word).is_some();
        is_usual && full.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    WEEKDAYS.iter().position(is_start_of).map(|index| index as i64)
}

fn offset_from(digits: &[u8]) -> Option<i64> {
    let (hours, minutes, seconds): (&[u8], &[u8], &[u8]) = match digits {
        [_] | [_, _] => (digits, b"", b""),
        [_, b':', _] | [_, b':', _, _] => (&digits[..1], &digits[2..], b""),
        [_, _, b':', _] | [_, _, b':', _, _] => (&digits[..2], &digits[3..], b""),
        [_, _, _] | [_, _, _, _] => (&digits[..digits.len() - 2], &digits[digits.len() - 2..], b""),
        [_, _, _, _, _, _] => (&digits[..2], &digits[2..4], &digits[4..]),
        [_, _, b':', _, _, b':', _, _] => (&digits[..2], &digits[3..5], &digits[6..]),
        _ => return None,
    };
    Some(ops::str_to_int(hours) * 3600 + ops::str_to_int(minutes) * 60 + ops::str_to_int(seconds))
}

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<u8> {
        self.0.first().copied()
    }

    pub fn take(&mut self, most: usize, passes: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take(most).take_while(|byte| passes(byte)).count());
        taken
    }

    pub fn take_while(&mut self, passes: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(usize::MAX, passes)
    }

    pub fn eat(&mut self, any_of: &[u8]) -> bool {
        !self.take(1, |byte| any_of.contains(byte)).is_empty()
    }

    pub fn skip_spaces(&mut self) {
        while let [b' ' | b'\t', rest @ ..] | [0xc2, 0xa0, rest @ ..] | [0xe2, 0x80, 0xaf, rest @ ..] = self.0 {
            self.0 = rest;
        }
    }

    /// The next number, wherever it is, and how many of at most `most` digits it had.
    pub fn digits(&mut self, most: usize) -> Option<(i64, usize)> {
        self.take_while(|byte| !byte.is_ascii_digit());
        let digits = self.take(most, u8::is_ascii_digit);
        (!digits.is_empty()).then(|| (ops::str_to_int(digits), digits.len()))
    }

    pub fn number(&mut self, most: usize) -> Option<i64> {
        self.digits(most).map(|(number, _)| number)
    }

    /// `None` also if it does not fit.
    pub fn signed_number(&mut self, most: usize) -> Option<i64> {
        let minuses = self.take_while(|byte| !byte.is_ascii_digit()).iter().filter(|&&byte| byte == b'-').count();
        let size: i128 = str::from_utf8(self.take(most, u8::is_ascii_digit)).ok()?.parse().ok()?;
        i64::try_from(if minuses % 2 == 1 { -size } else { size }).ok()
    }

    /// A short year is taken to be between 1970 and 2069.
    pub fn year(&mut self, most: usize) -> Option<i64> {
        self.digits(most).map(|(year, length)| match year {
            0..70 if length < 4 => year + 2000,
            70..100 if length < 4 => year + 1900,
            _ => year,
        })
    }

    /// Digits after a decimal point.
    pub fn microseconds(&mut self) -> i64 {
        let digits = self.take_while(u8::is_ascii_digit);
        digits.iter().chain(b"000000").take(6).fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))
    }

    pub fn skip_ordinal_suffix(&mut self) -> bool {
        let is_there = self.0.get(..2).is_some_and(|start| index_among(&["st", "nd", "rd", "th"], start).is_some());
        self.0 = &self.0[2 * usize::from(is_there)..];
        is_there
    }

    pub fn word(&mut self) -> &'a [u8] {
        self.take_while(|byte| byte.is_ascii_alphabetic() || "µ".as_bytes().contains(byte))
    }

    pub fn month_name(&mut self) -> Option<i64> {
        let word = self.take_while(u8::is_ascii_alphabetic);
        let index = [MONTH_NAMES, &SHORT_MONTHS, &ROMAN_MONTHS].iter().find_map(|names| index_among(names, word))?;
        Some(if index == 12 { 9 } else { index + 1 })
    }

    /// The hour of the day, given that on a 12-hour clock.
    pub fn meridian(&mut self, hour: i64) -> Option<i64> {
        self.take_while(|byte| !b"AaPp".contains(byte));
        let is_morning = self.take(1, |_| true).first()?.eq_ignore_ascii_case(&b'a');
        let has_points = self.eat(b".");
        let is_complete = self.eat(b"Mm") && (!has_points || self.eat(b"."));
        is_complete.then_some(if hour == 12 { 0 } else { hour } + if is_morning { 0 } else { 12 })
    }

    pub fn zone(&mut self, vm: &mut Vm) -> Option<Zone> {
        self.take_while(|byte| b" \t(".contains(byte));
        if let [b'G', b'M', b'T', b'+' | b'-', ..] = self.0 {
            self.0 = &self.0[3..];
        }
        let sign = if self.peek() == Some(b'-') { -1 } else { 1 };
        let zone = if self.eat(b"+-") {
            offset_from(self.take_while(|byte| byte.is_ascii_digit() || *byte == b':'))
                .map(|size| Zone::Offset(sign * size))
        } else {
            let name = Str::new(self.take_while(|byte| byte.is_ascii_alphanumeric() || b"/_-+".contains(byte)));
            let upper_case = name.to_ascii_uppercase();
            match catalog::abbreviation(&upper_case).filter(|_| name != "UTC") {
                Some(rule) => Some(Zone::Abbreviation(upper_case.into(), rule)),
                None => zone::region(vm, &name),
            }
        };
        self.take_while(|&byte| byte == b')');
        zone
    }
}
