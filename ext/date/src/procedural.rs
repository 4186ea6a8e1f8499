//! The functions that stand for the classes' methods. They warn where a method would throw.

use phpr_engine::builtin::BuiltinClass;
use phpr_engine::prelude::*;

use crate::classes::date_time::{self, Change, DateTime, DateTimeImmutable};
use crate::classes::interval::{DateInterval, Interval};
use crate::classes::time_zone::{self, DateTimeZone, LAST_LISTED_TRANSITION};
use crate::classes::{State, create, state_of, store};
use crate::format;
use crate::moment::Moment;
use crate::zone::Zone;

fn create_if_valid(vm: &mut Vm, class: &'static BuiltinClass, state: Option<impl State>) -> Result<Option<Object>> {
    let class = vm.builtin_class(class);
    state.map(|state| create(vm, class, state)).transpose()
}

#[php_function(returns = "DateTime|false")]
fn date_create(
    vm: &mut Vm,
    #[default("now")] datetime: &Str,
    #[ty("?DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    date_time::from_text(vm, datetime, timezone).and_then(|moment| create_if_valid(vm, DateTime::CLASS, moment.ok()))
}

#[php_function(returns = "DateTimeImmutable|false")]
fn date_create_immutable(
    vm: &mut Vm,
    #[default("now")] datetime: &Str,
    #[ty("?DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    date_time::from_text(vm, datetime, timezone)
        .and_then(|moment| create_if_valid(vm, DateTimeImmutable::CLASS, moment.ok()))
}

#[php_function(returns = "DateTime|false")]
fn date_create_from_format(
    vm: &mut Vm,
    format: &[u8],
    datetime: &[u8],
    #[ty("?DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    let class = vm.builtin_class(DateTime::CLASS);
    date_time::from_format(vm, class, format, datetime, timezone)
}

#[php_function(returns = "DateTimeImmutable|false")]
fn date_create_immutable_from_format(
    vm: &mut Vm,
    format: &[u8],
    datetime: &[u8],
    #[ty("?DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    let class = vm.builtin_class(DateTimeImmutable::CLASS);
    date_time::from_format(vm, class, format, datetime, timezone)
}

#[php_function]
fn date_format(vm: &mut Vm, #[ty("DateTimeInterface")] object: &Object, format: &[u8]) -> Result<Str> {
    state_of(vm, object).map(|moment| format::format(format, &moment))
}

#[php_function(returns = "DateTime|false")]
fn date_modify(vm: &mut Vm, #[ty("DateTime")] object: &Object, modifier: &Str) -> Result<OrFalse<Object>> {
    let moment = state_of(vm, object)?;
    let changed = date_time::modified(vm, &moment, modifier).map_err(|complaint| vm.function_warning(complaint));
    Ok(changed.map(|moment| store(object, moment)).ok().map(|()| object.clone()))
}

#[php_function(returns = "DateTime")]
fn date_add(vm: &mut Vm, #[ty("DateTime")] object: &Object, #[ty("DateInterval")] interval: &Object) -> Result<Object> {
    Change::Add(interval).in_place(vm, object)
}

#[php_function(returns = "DateTime")]
fn date_sub(vm: &mut Vm, #[ty("DateTime")] object: &Object, #[ty("DateInterval")] interval: &Object) -> Result<Object> {
    let moment = state_of(vm, object)?;
    match state_of::<Interval>(vm, interval)?.taken_from(&moment) {
        Some(moment) => store(object, moment),
        None => vm.function_warning(Interval::CANNOT_SUBTRACT),
    }
    Ok(object.clone())
}

#[php_function(returns = "DateTimeZone|false")]
fn date_timezone_get(vm: &mut Vm, #[ty("DateTimeInterface")] object: &Object) -> Result<Object> {
    date_time::zone_of(vm, object)
}

#[php_function(returns = "DateTime")]
fn date_timezone_set(
    vm: &mut Vm,
    #[ty("DateTime")] object: &Object,
    #[ty("DateTimeZone")] timezone: &Object,
) -> Result<Object> {
    Change::Zone(timezone).in_place(vm, object)
}

#[php_function]
fn date_offset_get(vm: &mut Vm, #[ty("DateTimeInterface")] object: &Object) -> Result<i64> {
    state_of::<Moment>(vm, object).map(|moment| moment.offset())
}

#[php_function(returns = "DateInterval")]
fn date_diff(
    vm: &mut Vm,
    #[name("baseObject")]
    #[ty("DateTimeInterface")]
    base: &Object,
    #[name("targetObject")]
    #[ty("DateTimeInterface")]
    target: &Object,
    #[default(false)] absolute: bool,
) -> Result<Object> {
    date_time::difference(vm, base, target, absolute)
}

#[php_function(returns = "DateTime")]
fn date_time_set(
    vm: &mut Vm,
    #[ty("DateTime")] object: &Object,
    hour: i64,
    minute: i64,
    #[default(0)] second: i64,
    #[default(0)] microsecond: i64,
) -> Result<Object> {
    Change::Time([hour, minute, second, microsecond]).in_place(vm, object)
}

#[php_function(returns = "DateTime")]
fn date_date_set(vm: &mut Vm, #[ty("DateTime")] object: &Object, year: i64, month: i64, day: i64) -> Result<Object> {
    Change::Date([year, month, day]).in_place(vm, object)
}

#[php_function(returns = "DateTime")]
fn date_isodate_set(
    vm: &mut Vm,
    #[ty("DateTime")] object: &Object,
    year: i64,
    week: i64,
    #[name("dayOfWeek")]
    #[default(1)]
    weekday: i64,
) -> Result<Object> {
    Change::IsoDate([year, week, weekday]).in_place(vm, object)
}

#[php_function(returns = "DateTime")]
fn date_timestamp_set(vm: &mut Vm, #[ty("DateTime")] object: &Object, timestamp: i64) -> Result<Object> {
    Change::Timestamp(timestamp).in_place(vm, object)
}

#[php_function]
fn date_timestamp_get(vm: &mut Vm, #[ty("DateTimeInterface")] object: &Object) -> Result<i64> {
    state_of::<Moment>(vm, object).map(|moment| moment.timestamp)
}

#[php_function(returns = "DateTimeZone|false")]
fn timezone_open(vm: &mut Vm, timezone: &Str) -> Result<OrFalse<Object>> {
    if timezone.contains(&0) {
        return Err(vm.argument_error(1, "must not contain any null bytes"));
    }
    let zone = time_zone::named(vm, timezone).map_err(|complaint| vm.function_warning(complaint));
    create_if_valid(vm, DateTimeZone::CLASS, zone.ok())
}

#[php_function]
fn timezone_name_get(vm: &mut Vm, #[ty("DateTimeZone")] object: &Object) -> Result<Str> {
    state_of::<Zone>(vm, object).map(|zone| zone.name())
}

#[php_function]
fn timezone_offset_get(
    vm: &mut Vm,
    #[ty("DateTimeZone")] object: &Object,
    #[ty("DateTimeInterface")] datetime: &Object,
) -> Result<i64> {
    time_zone::offset_at(vm, object, datetime)
}

#[php_function]
fn timezone_transitions_get(
    vm: &mut Vm,
    #[ty("DateTimeZone")] object: &Object,
    #[name("timestampBegin")]
    #[default(i64::MIN)]
    #[constant("PHP_INT_MIN")]
    begin: i64,
    #[name("timestampEnd")]
    #[default(LAST_LISTED_TRANSITION)]
    end: i64,
) -> Result<OrFalse<Array>> {
    time_zone::transitions(vm, object, begin, end)
}

#[php_function(returns = "DateInterval|false")]
fn date_interval_create_from_date_string(vm: &mut Vm, datetime: &Str) -> Result<OrFalse<Object>> {
    let interval = Interval::from_text(vm, datetime).map_err(|complaint| vm.function_warning(complaint));
    create_if_valid(vm, DateInterval::CLASS, interval.ok())
}

#[php_function]
fn date_interval_format(vm: &mut Vm, #[ty("DateInterval")] object: &Object, format: &[u8]) -> Result<StrBuf> {
    state_of::<Interval>(vm, object).map(|interval| interval.format(format))
}

#[php_function]
fn timezone_location_get(vm: &mut Vm, #[ty("DateTimeZone")] object: &Object) -> Result<OrFalse<Array>> {
    time_zone::location(vm, object)
}
