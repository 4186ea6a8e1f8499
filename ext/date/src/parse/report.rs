//! Telling a script what was read, and what was wrong with it.

use std::rc::Rc;

use phpr_engine::prelude::*;

use super::Parsed;
use crate::moment::MILLION;
use crate::relative::{DayOfMonth, Relative, Special};
use crate::zone::Zone;

#[derive(Default)]
struct LastRead(Option<Rc<Parsed>>);

/// For `date_get_last_errors`.
pub fn remember(vm: &mut Vm, parsed: &Rc<Parsed>) {
    vm.state::<LastRead>().0 = Some(parsed.clone());
}

fn add_complaints(report: &mut Array, parsed: &Parsed) {
    for (count, list, complaints) in
        [("warning_count", "warnings", &parsed.warnings), ("error_count", "errors", &parsed.errors)]
    {
        let mut by_position = Array::new();
        complaints.iter().for_each(|complaint| by_position.set(complaint.position as i64, complaint.message));
        report.set_named(count, complaints.len());
        report.set_named(list, by_position);
    }
}

fn add_zone(report: &mut Array, zone: Option<&Zone>) {
    report.set_named("zone_type", zone.map_or(0, Zone::kind));
    match zone {
        Some(Zone::Region(region)) => {
            if region.name == "UTC" {
                report.set_named("tz_abbr", "UTC");
            }
            report.set_named("tz_id", &region.name);
        }
        Some(fixed) => {
            let rule = fixed.rule_at(0);
            report.set_named("zone", rule.offset - 3600 * i64::from(rule.is_summer));
            report.set_named("is_dst", rule.is_summer);
            if let Zone::Abbreviation(name, _) = fixed {
                report.set_named("tz_abbr", name);
            }
        }
        None => {}
    }
}

const FIELDS: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];

fn describe_relative(mut relative: Relative) -> Array {
    let mut report = Array::new();
    FIELDS.iter().zip(relative.amounts()).for_each(|(name, amount)| report.set_named(name, *amount));
    if let Some(weekday) = relative.weekday {
        report.set_named("weekday", weekday);
    }
    if let Some(Special::BusinessDays(count)) = relative.special {
        report.set_named("weekdays", count);
    }
    match relative.day_of_month {
        Some(DayOfMonth::First) => report.set_named("first_day_of_month", true),
        Some(DayOfMonth::Last) => report.set_named("last_day_of_month", true),
        None => {}
    }
    report
}

fn describe(parsed: &Parsed) -> Array {
    let mut report = Array::new();
    for (name, field) in
        FIELDS.iter().zip([parsed.year, parsed.month, parsed.day, parsed.hour, parsed.minute, parsed.second])
    {
        report.set_named(name, field.map_or(Value::FALSE, Value::int));
    }
    report
        .set_named("fraction", parsed.microsecond.map_or(Value::FALSE, |count| (count as f64 / MILLION as f64).into()));
    add_complaints(&mut report, parsed);
    report.set_named("is_localtime", parsed.zones > 0);
    if parsed.zones > 0 {
        add_zone(&mut report, parsed.zone.as_ref());
    }
    if let Some(relative) = parsed.relative {
        report.set_named("relative", describe_relative(relative));
    }
    report
}

#[php_function]
fn date_parse(vm: &mut Vm, datetime: &Str) -> Array {
    describe(&super::text(vm, datetime))
}

#[php_function]
fn date_parse_from_format(vm: &mut Vm, format: &[u8], datetime: &[u8]) -> Result<Array> {
    if datetime.contains(&0) {
        return Err(vm.argument_error(2, "must not contain any null bytes"));
    }
    Ok(describe(&super::with_format(vm, format, datetime)))
}

#[php_function]
pub fn date_get_last_errors(vm: &mut Vm) -> OrFalse<Array> {
    let parsed =
        vm.state::<LastRead>().0.as_ref().filter(|last| !last.errors.is_empty() || !last.warnings.is_empty())?;
    let mut report = Array::new();
    add_complaints(&mut report, parsed);
    Some(report)
}
