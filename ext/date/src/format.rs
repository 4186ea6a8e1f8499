//! The letters of `date`.

use phpr_engine::builtin::{DeprecatedStr, Deprecation};
use phpr_engine::prelude::*;

use crate::moment::{Civil, DAY, Moment, days_in_month, is_leap};
use crate::zone::offset_text;

pub const DATE_ATOM: &str = r"Y-m-d\TH:i:sP";
pub const DATE_COOKIE: &str = "l, d-M-Y H:i:s T";
pub const DATE_ISO8601: &str = r"Y-m-d\TH:i:sO";
pub const DATE_ISO8601_EXPANDED: &str = r"X-m-d\TH:i:sP";
pub const DATE_RFC822: &str = "D, d M y H:i:s O";
pub const DATE_RFC850: &str = "l, d-M-y H:i:s T";
pub const DATE_RFC1036: &str = DATE_RFC822;
pub const DATE_RFC1123: &str = "D, d M Y H:i:s O";
pub const DATE_RFC7231: &DeprecatedStr = &DeprecatedStr(
    r"D, d M Y H:i:s \G\M\T",
    Deprecation {
        since: Some("8.5"),
        message: Some("as this format ignores the associated timezone and always uses GMT"),
    },
);
pub const DATE_RFC2822: &str = DATE_RFC1123;
pub const DATE_RFC3339: &str = DATE_ATOM;
pub const DATE_RFC3339_EXTENDED: &str = r"Y-m-d\TH:i:s.vP";
pub const DATE_RSS: &str = DATE_RFC1123;
pub const DATE_W3C: &str = DATE_ATOM;

pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// What a letter that stands for a number gives, and the width that zeros pad it to.
pub fn number_for(letter: u8, moment: &Moment, civil: &Civil) -> Option<(i64, usize)> {
    Some(match letter {
        b'd' => (civil.day, 2),
        b'j' => (civil.day, 0),
        b'w' => (civil.weekday(), 0),
        b'N' => (civil.iso_weekday(), 0),
        b'z' => (civil.day_of_year(), 0),
        b'W' => (civil.iso_week().1, 2),
        b'o' => (civil.iso_week().0, 0),
        b'm' => (civil.month, 2),
        b'n' => (civil.month, 0),
        b't' => (days_in_month(civil.year, civil.month), 0),
        b'L' => (is_leap(civil.year).into(), 0),
        b'y' => (civil.year % 100, 2),
        b'Y' => (civil.year, 4),
        b'B' => (moment.timestamp.wrapping_add(3600).rem_euclid(DAY) * 10 / 864, 3),
        b'g' => ((civil.hour + 11) % 12 + 1, 0),
        b'h' => ((civil.hour + 11) % 12 + 1, 2),
        b'G' => (civil.hour, 0),
        b'H' => (civil.hour, 2),
        b'i' => (civil.minute, 2),
        b's' => (civil.second, 2),
        b'u' => (civil.microsecond, 6),
        b'v' => (civil.microsecond / 1000, 3),
        b'I' => (moment.is_summer().into(), 0),
        b'Z' => (moment.offset(), 0),
        b'U' => (moment.timestamp, 0),
        _ => return None,
    })
}

fn append_number(text: &mut StrBuf, (number, width): (i64, usize)) {
    let digits = ops::IntText::unsigned(number.unsigned_abs());
    text.append(if number < 0 { "-" } else { "" });
    text.repeat(b'0', width.saturating_sub(digits.len()));
    text.append(&*digits);
}

fn ordinal_suffix(day: i64) -> &'static str {
    match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    }
}

pub fn append(text: &mut StrBuf, mut format: &[u8], moment: &Moment, civil: &Civil) {
    while let Some(&letter) = format.split_off_first() {
        match letter {
            b'D' => text.append(&WEEKDAYS[civil.weekday() as usize][..3]),
            b'l' => text.append(WEEKDAYS[civil.weekday() as usize]),
            b'S' => text.append(ordinal_suffix(civil.day)),
            b'M' => text.append(&MONTHS[civil.month as usize - 1][..3]),
            b'F' => text.append(MONTHS[civil.month as usize - 1]),
            b'x' | b'X' => {
                text.append(if civil.year >= if letter == b'x' { 10_000 } else { 0 } { "+" } else { "" });
                append_number(text, (civil.year, 4));
            }
            b'a' => text.append(if civil.hour < 12 { "am" } else { "pm" }),
            b'A' => text.append(if civil.hour < 12 { "AM" } else { "PM" }),
            b'p' if ["UTC", "Z", "GMT+0000"]
                .iter()
                .any(|name| moment.zone.abbreviation_at(moment.timestamp) == *name) =>
            {
                text.push(b'Z');
            }
            b'p' | b'P' => text.append(offset_text(moment.offset(), ":", false)),
            b'O' => text.append(offset_text(moment.offset(), "", false)),
            b'T' => text.append(moment.zone.abbreviation_at(moment.timestamp)),
            b'e' => text.append(moment.zone.name()),
            b'c' | b'r' => {
                let (before, after) = if letter == b'c' { ("", r"-m-d\TH:i:sP") } else { ("D, d M ", " H:i:s O") };
                append(text, before.as_bytes(), moment, civil);
                write!(text, "{:04}", civil.year);
                append(text, after.as_bytes(), moment, civil);
            }
            b'\\' => text.push(format.split_off_first().copied().unwrap_or(0)),
            _ => match number_for(letter, moment, civil) {
                Some(number) => append_number(text, number),
                None => text.push(letter),
            },
        }
    }
}

pub fn format(format: impl AsRef<[u8]>, moment: &Moment) -> Str {
    let mut text = StrBuf::with_capacity(32);
    append(&mut text, format.as_ref(), moment, &moment.civil());
    text.finish()
}
