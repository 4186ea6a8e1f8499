//! Reading a date by an explicit format, as `createFromFormat` does.

use phpr_engine::prelude::*;
use phpr_engine::runtime::calendar::{date_from_days, days_from_date};

use super::actions::UNKNOWN_ZONE;
use super::cursor::{Cursor, weekday_named};
use super::{Complaint, Parsed};
use crate::moment::Civil;
use crate::relative::WeekdaySearch;
use crate::zone::Zone;

const SEPARATORS: &[u8] = b";:/.,-()";

type Outcome<T = ()> = std::result::Result<T, &'static str>;

fn exactly(digits: Option<(i64, usize)>, length: usize) -> Option<i64> {
    digits.filter(|&(_, found)| found == length).map(|(number, _)| number)
}

impl Parsed {
    fn fill_from_epoch(&mut self) {
        self.set_civil(self.civil_over(Civil::from_local(0, 0)));
    }

    fn set_civil(&mut self, civil: Civil) {
        (self.year, self.month, self.day) = (Some(civil.year), Some(civil.month), Some(civil.day));
        (self.hour, self.minute, self.second) = (Some(civil.hour), Some(civil.minute), Some(civil.second));
        self.microsecond = Some(civil.microsecond);
    }

    fn read_date_field(&mut self, letter: u8, text: &mut Cursor<'_>) -> Outcome {
        match letter {
            b'd' | b'j' => self.day = Some(text.number(2).ok_or("A two digit day could not be found")?),
            b'm' | b'n' => self.month = Some(text.number(2).ok_or("A two digit month could not be found")?),
            b'M' | b'F' => self.month = Some(text.month_name().ok_or("A textual month could not be found")?),
            b'y' => self.year = Some(text.year(2).ok_or("A two digit year could not be found")?),
            b'Y' => self.year = Some(text.number(4).ok_or("A four digit year could not be found")?),
            b'z' => {
                let day = text.number(3).ok_or("A three digit day-of-year could not be found")?;
                let year = self.year.ok_or("A 'day of year' can only come after a year has been found")?;
                let (year, month, day) = date_from_days(days_from_date(year, 1, day + 1));
                (self.year, self.month, self.day) = (Some(year), Some(month), Some(day));
            }
            _ => self.year = Some(text.signed_number(19).ok_or("An expanded digit year could not be found")?),
        }
        self.has_date = true;
        Ok(())
    }

    fn read_time_field(&mut self, letter: u8, text: &mut Cursor<'_>) -> Outcome {
        match letter {
            b'g' | b'h' | b'G' | b'H' => {
                let hour = *self.hour.insert(text.number(2).ok_or("A two digit hour could not be found")?);
                (hour <= 12 || letter.is_ascii_uppercase()).then_some(()).ok_or("Hour cannot be higher than 12")?;
            }
            b'i' => self.minute = Some(exactly(text.digits(2), 2).ok_or("A two digit minute could not be found")?),
            b's' => self.second = Some(exactly(text.digits(2), 2).ok_or("A two digit second could not be found")?),
            b'u' | b'v' => {
                let (most, complaint) = match letter {
                    b'u' => (6, "A six digit microsecond could not be found"),
                    _ => (3, "A three digit millisecond could not be found"),
                };
                let (digits, length) = text.digits(most).ok_or(complaint)?;
                self.microsecond = Some(digits * 10i64.pow(6 - length as u32));
            }
            _ => {
                let hour = text.meridian(self.hour.unwrap_or(0));
                self.hour.ok_or("Meridian can only come after an hour has been found")?;
                self.hour = Some(hour.ok_or("A meridian could not be found")?);
            }
        }
        self.times = 1;
        Ok(())
    }

    fn read_field(&mut self, vm: &mut Vm, letter: u8, format: &mut &[u8], text: &mut Cursor<'_>) -> Outcome {
        let require = |holds: bool, complaint| if holds { Ok(()) } else { Err(complaint) };
        match letter {
            b'd' | b'j' | b'm' | b'n' | b'M' | b'F' | b'y' | b'Y' | b'x' | b'X' | b'z' => {
                self.read_date_field(letter, text)?
            }
            b'g' | b'h' | b'G' | b'H' | b'i' | b's' | b'u' | b'v' | b'a' | b'A' => {
                self.read_time_field(letter, text)?
            }
            b'D' | b'l' => {
                let weekday = weekday_named(text.word()).ok_or("A textual day could not be found")?;
                (self.relative().weekday, self.relative().search) = (Some(weekday), WeekdaySearch::FromToday);
            }
            b'S' => _ = text.skip_ordinal_suffix(),
            b'U' => {
                let timestamp = text.signed_number(24).ok_or("Number out of range")?;
                self.set_civil(Civil::from_local(timestamp, self.microsecond.unwrap_or(0)));
                (self.zone, self.zones) = (Some(Zone::UTC), 1);
            }
            b'e' | b'P' | b'p' | b'T' | b'O' => {
                self.zones = 1;
                self.zone = Some(text.zone(vm).ok_or(UNKNOWN_ZONE)?);
            }
            b' ' => text.skip_spaces(),
            b'#' => require(text.eat(SEPARATORS), "The separation symbol ([;:/.,-]) could not be found")?,
            _ if SEPARATORS.contains(&letter) => {
                require(text.eat(&[letter]), "The separation symbol could not be found")?
            }
            b'!' => {
                self.set_civil(Civil::from_local(0, 0));
                (self.zone, self.zones) = (None, 0);
            }
            b'|' => self.fill_from_epoch(),
            b'?' => _ = text.take(1, |_| true),
            b'*' => {
                text.take(1, |_| true);
                text.take_while(|byte| !b" \t.,:;/-0123456789".contains(byte));
            }
            b'\\' => {
                let escaped = format.split_off_first().ok_or("Escaped character expected")?;
                require(text.eat(&[*escaped]), "The escaped character could not be found")?;
            }
            b'+' => {}
            _ => require(text.take(1, |_| true) == [letter], "The format separator does not match")?,
        }
        Ok(())
    }
}

pub fn with_format(vm: &mut Vm, mut format: &[u8], whole: &[u8]) -> Parsed {
    let (mut parsed, mut text, mut allows_more) = (Parsed::default(), Cursor(whole), false);
    let at = |text: Cursor<'_>, message| Complaint {
        position: whole.len() - text.0.len(),
        byte: text.peek().unwrap_or(0),
        message,
    };
    while let Some(&letter) = format.split_off_first() {
        let start = text;
        allows_more |= letter == b'+';
        let Some(next) = text.peek().or(b"!|+*".contains(&letter).then_some(0)) else {
            parsed.errors.push(at(text, "Not enough data available to satisfy format"));
            break;
        };
        let may_be_signed = b"UxX".contains(&letter) && b"+-".contains(&next);
        if b"djmnyYxXzghGHisuvU".contains(&letter) && !next.is_ascii_digit() && !may_be_signed {
            parsed.errors.push(at(text, "Unexpected data found."));
        }
        if let Err(message) = parsed.read_field(vm, letter, &mut format, &mut text) {
            parsed.errors.push(at(start, message));
        }
    }
    if !text.0.is_empty() {
        if allows_more { &mut parsed.warnings } else { &mut parsed.errors }.push(at(text, "Trailing data"));
    }
    let time = [&mut parsed.hour, &mut parsed.minute, &mut parsed.second, &mut parsed.microsecond];
    if time.iter().any(|field| field.is_some()) {
        time.into_iter().for_each(|field| _ = field.get_or_insert(0));
    }
    let end = at(text, "");
    parsed.warn_if_impossible(end.position, end.byte);
    parsed
}
