//! ISO 8601 durations, and repeating intervals such as `R4/2012-07-01T00:00:00Z/P7D`.

use phpr_engine::value::ops;

use super::Cursor;
use crate::moment::{Civil, Moment};
use crate::relative::Relative;
use crate::zone::Zone;

#[derive(Default)]
pub struct Specification {
    pub start: Option<Moment>,
    pub end: Option<Moment>,
    pub duration: Option<Relative>,
    pub recurrences: i64,
}

/// The six numbers of a text that has the `shape`, where each of the letters `a` to `f` stands for a digit of one.
fn fields_of(text: &[u8], shape: &[u8]) -> Option<[i64; 6]> {
    let mut fields = [0; 6];
    for (&byte, &expected) in text.iter().zip(shape) {
        match fields.get_mut(usize::from(expected.wrapping_sub(b'a'))) {
            Some(field) => *field = *field * 10 + i64::from(char::from(byte).to_digit(10)?),
            None => (byte == expected).then_some(())?,
        }
    }
    let is_in_range = fields.iter().zip([9999, 12, 31, 24, 59, 59]).all(|(&field, most)| field <= most);
    (text.len() == shape.len() && is_in_range).then_some(fields)
}

fn instant(text: &[u8]) -> Option<Moment> {
    let [year, month, day, hour, minute, second] =
        fields_of(text, b"aaaabbccTddeeffZ").or_else(|| fields_of(text, b"aaaa-bb-ccTdd:ee:ffZ"))?;

    Some(Moment::from_civil(Civil { year, month, day, hour, minute, second, microsecond: 0 }, Zone::UTC, None))
}

/// Given what follows `P`.
fn duration(text: &[u8]) -> Option<Relative> {
    if let Some([years, months, days, hours, minutes, seconds]) = fields_of(text, b"aaaa-bb-ccTdd:ee:ff") {
        return Some(Relative { years, months, days, hours, minutes, seconds, ..Relative::default() });
    }
    let (mut amount, mut text, mut units, mut is_time) = (Relative::default(), Cursor(text), &b"YMWD"[..], false);
    loop {
        if !is_time && text.eat(b"T") {
            (units, is_time) = (b"HMS", true);
        }
        let count = Some(text.take(12, u8::is_ascii_digit)).filter(|digits| !digits.is_empty()).map(ops::str_to_int)?;
        let unit = *text.0.split_off_first()?;
        units = &units[units.iter().position(|&allowed| allowed == unit)? + 1..];
        match unit {
            b'Y' => amount.years = count,
            b'M' if is_time => amount.minutes = count,
            b'M' => amount.months = count,
            b'W' => amount.days += 7 * count,
            b'D' => amount.days += count,
            b'H' => amount.hours = count,
            _ => amount.seconds = count,
        }
        if text.0.is_empty() {
            return Some(amount);
        }
    }
}

pub fn parse(text: &[u8]) -> Option<Specification> {
    let mut found = Specification::default();
    for part in text.split(|byte| b"/ \t\n".contains(byte)).filter(|part| !part.is_empty()) {
        match part {
            [b'R', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                found.recurrences = ops::str_to_int(digits);
            }
            [b'P', rest @ ..] => found.duration = Some(duration(rest)?),
            _ if found.start.is_none() && found.duration.is_none() => found.start = Some(instant(part)?),
            _ => found.end = Some(instant(part)?),
        }
    }
    (!text.is_empty()).then_some(found)
}
