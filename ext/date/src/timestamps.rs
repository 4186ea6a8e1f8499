//! The functions that work on plain Unix timestamps.

use phpr_engine::prelude::*;

use crate::format::{self, MONTHS, WEEKDAYS};
use crate::moment::{Civil, Moment, is_valid_date};
use crate::parse;
use crate::zone::{Rule, Zone, default_zone};

#[php_function]
fn time(vm: &mut Vm) -> i64 {
    vm.host.now().as_secs() as i64
}

pub fn local(vm: &mut Vm, timestamp: Option<i64>) -> Moment {
    Moment::at(timestamp.unwrap_or_else(|| time(vm)), default_zone(vm))
}

pub fn universal(vm: &mut Vm, timestamp: Option<i64>) -> Moment {
    let zone = Zone::Abbreviation(static_str!("GMT"), Rule { offset: 0, is_summer: false });
    Moment::at(timestamp.unwrap_or_else(|| time(vm)), zone)
}

#[php_function]
fn date(vm: &mut Vm, format: &[u8], timestamp: Option<i64>) -> Str {
    format::format(format, &local(vm, timestamp))
}

#[php_function]
fn gmdate(vm: &mut Vm, mut format: &[u8], timestamp: Option<i64>) -> StrBuf {
    let (moment, mut text) = (universal(vm, timestamp), StrBuf::new());
    let civil = moment.civil();
    while !format.is_empty() {
        let piece;
        (piece, format) = format.split_at(if format[0] == b'\\' { format.len().min(2) } else { 1 });
        // The zone is abbreviated as GMT, but is UTC in every other way.
        match piece {
            b"e" => text.append("UTC"),
            b"p" => text.push(b'Z'),
            _ => format::append(&mut text, piece, &moment, &civil),
        }
    }
    text
}

#[php_function]
fn idate(vm: &mut Vm, format: &[u8], timestamp: Option<i64>) -> OrFalse<i32> {
    let moment = local(vm, timestamp);
    let number = match *format {
        [letter] => format::number_for(letter, &moment, &moment.civil())
            .filter(|_| !b"uv".contains(&letter))
            .ok_or("Unrecognized date format token"),
        _ => Err("idate format is one char"),
    };
    number.map(|(number, _)| number as i32).map_err(|complaint| vm.function_warning(complaint)).ok()
}

fn make(now: &Moment, hour: i64, [minute, second, month, day, year]: [Option<i64>; 5]) -> i64 {
    let year = year.map(|year| match year {
        0..70 => year + 2000,
        70..=100 => year + 1900,
        _ => year,
    });
    let change = |now: Civil| Civil {
        year: year.unwrap_or(now.year),
        month: month.unwrap_or(now.month),
        day: day.unwrap_or(now.day),
        hour,
        minute: minute.unwrap_or(now.minute),
        second: second.unwrap_or(now.second),
        microsecond: 0,
    };
    now.zone.timestamp_of(change(now.civil()).local_seconds(), None)
}

#[php_function]
fn mktime(
    vm: &mut Vm,
    hour: i64,
    minute: Option<i64>,
    second: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    year: Option<i64>,
) -> OrFalse<i64> {
    Some(make(&local(vm, None), hour, [minute, second, month, day, year]))
}

#[php_function]
fn gmmktime(
    vm: &mut Vm,
    hour: i64,
    minute: Option<i64>,
    second: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    year: Option<i64>,
) -> OrFalse<i64> {
    Some(make(&universal(vm, None), hour, [minute, second, month, day, year]))
}

#[php_function(pure)]
fn checkdate(month: i64, day: i64, year: i64) -> bool {
    (1..=32767).contains(&year) && is_valid_date(year, month, day)
}

#[php_function]
fn getdate(vm: &mut Vm, timestamp: Option<i64>) -> Array {
    let (moment, mut parts) = (local(vm, timestamp), Array::new());
    let civil = moment.civil();
    parts.set_named("seconds", civil.second);
    parts.set_named("minutes", civil.minute);
    parts.set_named("hours", civil.hour);
    parts.set_named("mday", civil.day);
    parts.set_named("wday", civil.weekday());
    parts.set_named("mon", civil.month);
    parts.set_named("year", civil.year);
    parts.set_named("yday", civil.day_of_year());
    parts.set_named("weekday", WEEKDAYS[civil.weekday() as usize]);
    parts.set_named("month", MONTHS[civil.month as usize - 1]);
    parts.push(moment.timestamp);
    parts
}

#[php_function]
fn localtime(vm: &mut Vm, timestamp: Option<i64>, #[default(false)] associative: bool) -> Array {
    let (moment, mut parts) = (local(vm, timestamp), Array::new());
    let civil = moment.civil();
    for (name, part) in [
        ("tm_sec", civil.second),
        ("tm_min", civil.minute),
        ("tm_hour", civil.hour),
        ("tm_mday", civil.day),
        ("tm_mon", civil.month - 1),
        ("tm_year", civil.year - 1900),
        ("tm_wday", civil.weekday()),
        ("tm_yday", civil.day_of_year()),
        ("tm_isdst", moment.is_summer().into()),
    ] {
        if associative { parts.set_named(name, part) } else { parts.push(part) }
    }
    parts
}

#[php_function]
fn strtotime(vm: &mut Vm, datetime: &Str, #[name("baseTimestamp")] base: Option<i64>) -> OrFalse<i64> {
    let (parsed, now) = (parse::text(vm, datetime), local(vm, base));
    parsed.errors.is_empty().then(|| parsed.resolve(&now, parse::MissingTime::Midnight).timestamp)
}
