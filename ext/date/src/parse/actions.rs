//! What each phrase of free text means.

use phpr_engine::prelude::*;

use super::cursor::{Cursor, ORDINALS, index_among, weekday_named};
use super::grammar::{STARTING_OTHERWISE, STARTING_WITH_A_DIGIT};
use super::{Complaint, Parsed};
use crate::moment::days_to_iso_date;
use crate::relative::{DayOfMonth, Special, WeekdaySearch};
use crate::zone::Zone;

pub const UNKNOWN_ZONE: &str = "The timezone could not be found in the database";

/// The steps of a phrase take their parts from its text in order.
#[derive(Clone, Copy)]
pub enum Step {
    /// Notes that there is a date, of which there may be only one.
    Date,
    Year,
    SignedYear,
    Month,
    MonthName,
    Day,
    FirstDay,
    DayOfYear,
    IsoWeek,
    /// As much of hours, minutes, seconds and a fraction as there is.
    Time,
    /// Four digits.
    TimeOrYear,
    Meridian,
    /// Past the hour, or to it.
    Quarter(i64),
    Midnight,
    Noon,
    ZoneIfAny,
    Timestamp,
    DaysAhead(i64),
    PinDay(DayOfMonth),
    Weekday,
    WeekdayOfMonth,
    WithinWeek,
    Amount,
    CountedInWords,
    Ago,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TimeOfDay {
    Keep,
    Reset,
}

/// The error is the complaint about the phrase.
type Outcome = std::result::Result<(), &'static str>;

fn count_in_words(token: &mut Cursor<'_>) -> (i64, WeekdaySearch) {
    match &token.word().to_ascii_lowercase()[..] {
        b"this" => (0, WeekdaySearch::FromToday),
        b"last" | b"previous" => (-1, WeekdaySearch::AfterToday),
        b"eight" => (8, WeekdaySearch::AfterToday),
        word => (index_among(&ORDINALS, word).map_or(1, |index| index + 1), WeekdaySearch::AfterToday),
    }
}

impl Parsed {
    fn begin_time(&mut self) -> Outcome {
        if self.times > 0 {
            return Err("Double time specification");
        }
        self.times = 1;
        self.set_midnight();
        Ok(())
    }

    fn forget_time(&mut self) {
        self.times = 0;
        self.set_midnight();
    }

    fn read_time(&mut self, token: &mut Cursor<'_>) -> Outcome {
        self.begin_time()?;
        self.hour = token.number(2);
        for field in [&mut self.minute, &mut self.second] {
            if let [b':' | b'.', b'0'..=b'9', ..] | [b'0'..=b'9', ..] = token.0 {
                *field = token.number(2);
            }
        }
        if token.eat(b":.") {
            self.microsecond = Some(token.microseconds());
        }
        Ok(())
    }

    /// Whether this is the first zone. A second is only ignored.
    fn begin_zone(&mut self, here: &Complaint) -> std::result::Result<bool, &'static str> {
        let message = "Double timezone specification";
        self.zones = self.zones.saturating_add(1);
        match self.zones {
            1 => return Ok(true),
            2 => self.warnings.push(Complaint { message, ..*here }),
            _ => return Err(message),
        }
        Ok(false)
    }

    fn read_timestamp(&mut self, token: &mut Cursor<'_>, here: &Complaint) -> Outcome {
        self.relative();
        (self.has_date, self.year, self.month, self.day) = (false, None, None, None);
        self.forget_time();
        if self.begin_zone(here)? {
            let sign = if token.0.starts_with(b"@-") { -1 } else { 1 };
            (self.year, self.month, self.day, self.zone) = (Some(1970), Some(1), Some(1), Some(Zone::UTC));
            let (seconds, relative) = (token.signed_number(24).ok_or("Number out of range")?, self.relative());
            token.eat(b".");
            relative.seconds = relative.seconds.wrapping_add(seconds);
            relative.microseconds = sign * token.microseconds();
        }
        Ok(())
    }

    fn add_amount(&mut self, token: &mut Cursor<'_>, count: i64, search: WeekdaySearch, time: TimeOfDay) {
        token.skip_spaces();
        let (unit, relative) = (token.word().to_ascii_lowercase(), self.relative());
        let (field, size) = match unit.strip_suffix(b"s").unwrap_or(&unit) {
            b"usec" | b"microsecond" | b"\xc2\xb5" | b"\xc2\xb5sec" => (&mut relative.microseconds, 1),
            b"m" | b"msec" | b"millisecond" => (&mut relative.microseconds, 1000),
            b"sec" | b"second" => (&mut relative.seconds, 1),
            b"min" | b"minute" => (&mut relative.minutes, 1),
            b"hour" => (&mut relative.hours, 1),
            b"day" => (&mut relative.days, 1),
            b"week" => (&mut relative.days, 7),
            b"fortnight" | b"forthnight" => (&mut relative.days, 14),
            b"month" => (&mut relative.months, 1),
            b"year" => (&mut relative.years, 1),
            _ => {
                match weekday_named(&unit) {
                    Some(weekday) => {
                        relative.days = relative.days.wrapping_add((count - i64::from(count > 0)) * 7);
                        (relative.weekday, relative.search) = (Some(weekday), search);
                    }
                    None => relative.special = Some(Special::BusinessDays(count)),
                }
                return if time == TimeOfDay::Reset {
                    self.forget_time()
                };
            }
        };
        *field = field.wrapping_add(count * size);
    }

    fn reverse(&mut self) {
        let Some(relative) = &mut self.relative else { return };
        *relative = relative.reversed();
        relative.weekday = relative.weekday.map(|weekday| if weekday == 0 { -7 } else { -weekday });
        if let Some(Special::BusinessDays(count)) = &mut relative.special {
            *count = -*count;
        }
    }

    fn perform(&mut self, vm: &mut Vm, step: Step, token: &mut Cursor<'_>, here: &Complaint) -> Outcome {
        match step {
            Step::Date if self.has_date => return Err("Double date specification"),
            Step::Date => self.has_date = true,
            Step::Year => self.year = token.year(4),
            Step::SignedYear => self.year = Some(token.signed_number(19).ok_or("Number out of range")?),
            Step::Month => self.month = token.number(2),
            Step::MonthName => {
                token.take_while(|byte| !byte.is_ascii_alphabetic());
                self.month = token.month_name();
            }
            Step::Day => {
                self.day = token.number(2);
                token.skip_ordinal_suffix();
            }
            Step::FirstDay => self.day = Some(1),
            Step::DayOfYear => (self.month, self.day) = (Some(1), token.number(3)),
            Step::IsoWeek => {
                let (week, weekday) = (token.number(2).unwrap_or(1), token.number(1).unwrap_or(1));
                (self.month, self.day) = (Some(1), Some(1));
                self.relative().days = days_to_iso_date(self.year.unwrap_or(0), week, weekday);
            }
            Step::TimeOrYear if self.times == 1 => (self.year, self.times) = (token.number(4), 2),
            Step::TimeOrYear => {
                let microsecond = self.microsecond;
                self.read_time(token)?;
                self.microsecond = microsecond;
            }
            Step::Time => self.read_time(token)?,
            Step::Meridian => {
                // Here the points of `a.m.` are each optional.
                let is_afternoon = token.0.iter().find(|byte| b"AaPp".contains(byte)).map(|byte| b"Pp".contains(byte));
                if let (Some(hour), Some(is_afternoon)) = (&mut self.hour, is_afternoon) {
                    *hour = if *hour == 12 { 0 } else { *hour } + 12 * i64::from(is_afternoon);
                }
            }
            Step::Quarter(1) => self.minute = Some(15),
            Step::Quarter(_) => (self.hour, self.minute) = (self.hour.map(|hour| hour - 1), Some(45)),
            Step::Midnight => self.forget_time(),
            Step::Noon => {
                self.forget_time();
                (self.hour, self.times) = (Some(12), 1);
            }
            Step::ZoneIfAny => {
                if !token.0.is_empty() && self.begin_zone(here)? {
                    self.zone = Some(token.zone(vm).ok_or(UNKNOWN_ZONE)?);
                }
            }
            Step::Timestamp => self.read_timestamp(token, here)?,
            Step::DaysAhead(days) => self.relative().days = days,
            Step::PinDay(day) => self.relative().day_of_month = Some(day),
            Step::Weekday => {
                self.forget_time();
                let relative = self.relative();
                relative.weekday = weekday_named(token.word()).or(Some(1));
                if relative.search != WeekdaySearch::ThisWeek {
                    relative.search = WeekdaySearch::FromToday;
                }
            }
            Step::WeekdayOfMonth => {
                let (count, search) = count_in_words(token);
                let (from, search) = if count > 0 {
                    (Special::FromStartOfMonth, WeekdaySearch::FromToday)
                } else {
                    (Special::FromEndOfMonth, search)
                };
                self.relative().special = Some(from);
                self.add_amount(token, count, search, TimeOfDay::Reset);
            }
            Step::WithinWeek => {
                self.relative().search = WeekdaySearch::ThisWeek;
                self.relative().weekday.get_or_insert(1);
            }
            Step::Amount => {
                let count = token.signed_number(13).unwrap_or(0);
                self.add_amount(token, count, WeekdaySearch::FromToday, TimeOfDay::Keep);
            }
            Step::CountedInWords => {
                let (count, search) = count_in_words(token);
                self.add_amount(token, count, search, TimeOfDay::Reset);
            }
            Step::Ago => self.reverse(),
        }
        Ok(())
    }
}

pub fn scan(vm: &mut Vm, text: &[u8]) -> Parsed {
    let mut parsed = Parsed::default();
    if text.is_empty() {
        parsed.errors.push(Complaint { position: 0, byte: 0, message: "Empty string" });
    }
    let (text, mut position) = (text.trim_ascii(), 0);
    while let Some(&byte) = text.get(position) {
        let (rest, here) = (&text[position..], Complaint { position, byte, message: "" });
        let phrases = if byte.is_ascii_digit() { STARTING_WITH_A_DIGIT } else { STARTING_OTHERWISE };
        let matches = phrases.iter().rev().filter_map(|(pattern, steps)| Some((pattern.longest_match(rest)?, steps)));
        let longest = matches.max_by_key(|&(length, _)| length);
        let outcome = longest.ok_or("Unexpected character").and_then(|(length, steps)| {
            let mut token = Cursor(&rest[..length.min(rest.len())]);
            steps.iter().try_for_each(|&step| parsed.perform(vm, step, &mut token, &here))
        });
        parsed.errors.extend(outcome.err().map(|message| Complaint { message, ..here }));
        position += longest.map_or(1, |(length, _)| length);
    }
    parsed.warn_if_impossible(position + 1, 0);
    parsed
}
