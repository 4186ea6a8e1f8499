//! `DateTime` and `DateTimeImmutable`.

use std::cmp::Ordering;
use std::rc::Rc;

use phpr_engine::builtin::DeprecatedStr;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use super::interval::{DateInterval, Interval};
use super::time_zone::DateTimeZone;
use super::{State, called_class, create, peek, state_of, store};
use crate::format::{self, format};
use crate::moment::{Civil, MILLION, Moment, days_to_iso_date};
use crate::parse::{self, MissingTime, Parsed, report};
use crate::zone::{Zone, default_zone};

impl State for Moment {
    const PROPERTIES: &[&str] = &["date", "timezone_type", "timezone"];

    fn describe(&self, vm: &mut Vm, properties: &mut Array) -> Result {
        properties.set_named("date", format("x-m-d H:i:s.u", self));
        self.zone.describe(vm, properties)
    }

    fn restore(vm: &mut Vm, properties: &Array) -> Option<Moment> {
        let (date, zone) = (properties.get_named("date")?.as_str()?, Zone::restore(vm, properties)?);
        let parsed = parse::text(vm, date);
        parsed.errors.is_empty().then(|| parsed.resolve(&Moment::now(vm, zone), MissingTime::Midnight))
    }
}

fn compare(vm: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let interface = vm.builtin_class(DateTimeInterface::CLASS);
    let [Some(first), Some(second)] =
        [left, right].map(|side| side.as_object().filter(|side| side.class().is_a(interface)))
    else {
        return vm.compare_ordinarily(left, right).map(Some);
    };
    match (peek::<Moment>(first), peek::<Moment>(second)) {
        (Some(left), Some(right)) => Ok(Some(left.instant().cmp(&right.instant()))),
        _ => {
            Err(vm.throw_new("DateObjectError", "Trying to compare an incomplete DateTime or DateTimeImmutable object"))
        }
    }
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(super::hidden_properties::<Moment>),
    compare: Some(compare),
    ..ObjectHandlers::DEFAULT
};

/// `None` if the text had errors.
fn resolve(
    vm: &mut Vm,
    parsed: &Rc<Parsed>,
    zone: Option<&Object>,
    missing_time: MissingTime,
) -> Result<Option<Moment>> {
    report::remember(vm, parsed);
    let zone = match (zone, &parsed.zone) {
        (Some(given), _) => peek(given)
            .ok_or_else(|| vm.error("The DateTimeZone object has not been correctly initialized by its constructor"))?,
        (None, Some(named @ Zone::Region(_))) => named.clone(),
        (None, _) => default_zone(vm),
    };
    Ok(parsed.errors.is_empty().then(|| parsed.resolve(&Moment::now(vm, zone), missing_time)))
}

/// The inner error is PHP's complaint.
pub fn from_text(vm: &mut Vm, text: &Str, zone: Option<&Object>) -> Result<std::result::Result<Moment, String>> {
    let parsed = parse::text(vm, &if text.is_empty() { static_str!("now") } else { text.clone() });
    Ok(resolve(vm, &parsed, zone, MissingTime::Midnight)?.ok_or_else(|| failure(text, &parsed)))
}

fn failure(text: &Str, parsed: &Parsed) -> String {
    parsed.errors.first().map(|first| format!("Failed to parse time string ({text}) {first}")).unwrap_or_default()
}

pub fn from_format(
    vm: &mut Vm,
    class: &'static Class,
    format: &[u8],
    text: &[u8],
    zone: Option<&Object>,
) -> Result<Option<Object>> {
    if text.contains(&0) {
        return Err(vm.argument_error(2, "must not contain any null bytes"));
    }
    let parsed = Rc::new(parse::with_format(vm, format, text));
    resolve(vm, &parsed, zone, MissingTime::Kept)?.map(|moment| create(vm, class, moment)).transpose()
}

fn from_timestamp(vm: &mut Vm, timestamp: Number) -> Result<Moment> {
    match timestamp {
        Number::Int(seconds) => Ok(Moment::at(seconds, Zone::UTC)),
        Number::Float(seconds) if ops::float_fits_int(seconds.trunc()) => {
            Ok(Moment::at(seconds as i64, Zone::UTC).later_by(0, (seconds.fract() * MILLION as f64).round() as i64))
        }
        Number::Float(seconds) => {
            let (least, most, given) = (i64::MIN, i64::MAX, ops::FloatText::new(seconds, ops::Precision::Digits(6)));
            let demand = format_args!("must be a finite number between {least} and {most}.999999, {given} given");
            Err(vm.argument_exception("DateRangeError", 1, demand))
        }
    }
}

/// The error is PHP's complaint.
pub fn modified(vm: &mut Vm, moment: &Moment, text: &Str) -> std::result::Result<Moment, String> {
    let parsed = parse::text(vm, text);
    report::remember(vm, &parsed);
    if !parsed.errors.is_empty() {
        return Err(failure(text, &parsed));
    }
    let civil = parsed.civil_over(moment.civil());
    let is_timestamp = matches!(parsed.zone, Some(Zone::Offset(0))) && civil == Civil::from_local(0, 0);
    let zone = if is_timestamp { Zone::UTC } else { moment.zone.clone() };
    Ok(Moment::from_civil(parsed.moved(civil), zone, Some(moment.is_summer())))
}

/// A change that both classes offer, and the functions do.
pub enum Change<'a> {
    Text(&'a Str),
    Add(&'a Object),
    Subtract(&'a Object),
    Zone(&'a Object),
    Time([i64; 4]),
    Date([i64; 3]),
    IsoDate([i64; 3]),
    Timestamp(i64),
    Microsecond(i64),
}

impl Change<'_> {
    fn applied_to(self, vm: &mut Vm, moment: Moment) -> Result<Moment> {
        Ok(match self {
            Change::Text(text) => modified(vm, &moment, text).map_err(|complaint| {
                let message = format!("{}(): {complaint}", vm.running_function());
                vm.throw_new("DateMalformedStringException", message)
            })?,
            Change::Add(interval) => state_of::<Interval>(vm, interval)?.added_to(&moment),
            Change::Subtract(interval) => state_of::<Interval>(vm, interval)?.taken_from(&moment).ok_or_else(|| {
                let message = format!("{}(): {}", vm.running_function(), Interval::CANNOT_SUBTRACT);
                vm.throw_new("DateInvalidOperationException", message)
            })?,
            Change::Zone(zone) => Moment { zone: state_of(vm, zone)?, ..moment },
            Change::Time([hour, minute, second, microsecond]) => {
                moment.with_civil(|civil| Civil { hour, minute, second, microsecond, ..civil })
            }
            Change::Date([year, month, day]) => moment.with_civil(|civil| Civil { year, month, day, ..civil }),
            Change::IsoDate([year, week, weekday]) => {
                let day = days_to_iso_date(year, week, weekday).wrapping_add(1);
                moment.with_civil(|civil| Civil { year, month: 1, day, ..civil })
            }
            Change::Timestamp(timestamp) => Moment::at(timestamp, moment.zone),
            Change::Microsecond(microsecond @ 0..MILLION) => Moment { microsecond, ..moment },
            Change::Microsecond(given) => {
                let demand = format_args!("must be between 0 and 999999, {given} given");
                return Err(vm.argument_exception("DateRangeError", 1, demand));
            }
        })
    }

    pub fn in_place(self, vm: &mut Vm, object: &Object) -> Result<Object> {
        let moment = state_of(vm, object)?;
        store(object, self.applied_to(vm, moment)?);
        Ok(object.clone())
    }

    fn in_copy(self, vm: &mut Vm, object: &Object) -> Result<Object> {
        vm.clone_object(object).and_then(|copy| self.in_place(vm, &copy))
    }
}

pub fn zone_of(vm: &mut Vm, object: &Object) -> Result<Object> {
    let (moment, class) = (state_of::<Moment>(vm, object)?, vm.builtin_class(DateTimeZone::CLASS));
    create(vm, class, moment.zone)
}

pub fn difference(vm: &mut Vm, from: &Object, to: &Object, absolute: bool) -> Result<Object> {
    let mut interval = Interval::between(&state_of(vm, from)?, &state_of(vm, to)?);
    interval.invert &= i64::from(!absolute);
    let class = vm.builtin_class(DateInterval::CLASS);
    create(vm, class, interval)
}

fn converted(vm: &mut Vm, frame: &Frame, source: &Object) -> Result<Object> {
    let (moment, class) = (state_of::<Moment>(vm, source)?, called_class(vm, frame)?);
    create(vm, class, moment)
}

pub struct DateTimeInterface;

#[php_class(interface)]
impl DateTimeInterface {
    const ATOM: &str = format::DATE_ATOM;
    const COOKIE: &str = format::DATE_COOKIE;
    const ISO8601: &str = format::DATE_ISO8601;
    const ISO8601_EXPANDED: &str = format::DATE_ISO8601_EXPANDED;
    const RFC822: &str = format::DATE_RFC822;
    const RFC850: &str = format::DATE_RFC850;
    const RFC1036: &str = format::DATE_RFC1036;
    const RFC1123: &str = format::DATE_RFC1123;
    const RFC7231: &DeprecatedStr = format::DATE_RFC7231;
    const RFC2822: &str = format::DATE_RFC2822;
    const RFC3339: &str = format::DATE_RFC3339;
    const RFC3339_EXTENDED: &str = format::DATE_RFC3339_EXTENDED;
    const RSS: &str = format::DATE_RSS;
    const W3C: &str = format::DATE_W3C;

    fn format(this: &Object, format: &[u8]) -> Str;
    #[php(returns = "DateTimeZone|false")]
    fn get_timezone(this: &Object) -> Object;
    fn get_offset(this: &Object) -> i64;
    fn get_timestamp(this: &Object) -> i64;
    #[php(firm_return)]
    fn get_microsecond(this: &Object) -> i64;
    #[php(returns = "DateInterval")]
    fn diff(
        this: &Object,
        #[ty("DateTimeInterface")] target_object: &Object,
        #[default(false)] absolute: bool,
    ) -> Object;
    fn __wakeup(this: &Object);
    #[php(firm_return)]
    fn __serialize(this: &Object) -> Array;
    #[php(firm_return)]
    fn __unserialize(this: &Object, data: &Array);
}

/// Why the result of a change must be used, if it must.
macro_rules! notice {
    (in_place, $method:literal) => {
        None
    };
    (in_copy, $method:literal) => {
        Some(&concat!("as DateTimeImmutable::", $method, "() does not modify the object itself"))
    };
}

macro_rules! date_class {
    ($name:ident, $own:tt, $own_or_false:tt, $apply:ident, $convert:ident from $other:tt) => {
        pub struct $name;

        #[php_class(implements("DateTimeInterface"), handlers = HANDLERS)]
        impl $name {
            fn __construct(
                vm: &mut Vm,
                this: &Object,
                #[default("now")] datetime: &Str,
                #[ty("?DateTimeZone")] timezone: Option<&Object>,
            ) -> Result {
                let moment = from_text(vm, datetime, timezone)?;
                moment.map(|moment| store(this, moment)).map_err(|why| vm.throw_new("DateMalformedStringException", why))
            }

            #[php(firm_return)]
            fn __serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
                super::serialize::<Moment>(vm, this)
            }

            #[php(firm_return)]
            fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
                super::unserialize::<Moment>(vm, this, data)
            }

            #[php(deprecated(since = "8.5", message = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"))]
            fn __wakeup(vm: &mut Vm, this: &Object) -> Result {
                super::wake_up::<Moment>(vm, this)
            }

            #[php(name = "__set_state", returns = $own)]
            fn set_state(vm: &mut Vm, frame: &Frame, array: &Array) -> Result<Object> {
                super::from_exported::<Moment>(vm, frame, array)
            }

            #[php(returns = "static")]
            fn $convert(vm: &mut Vm, frame: &Frame, #[ty($other)] object: &Object) -> Result<Object> {
                converted(vm, frame, object)
            }

            #[php(returns = $own, firm_return)]
            fn create_from_interface(vm: &mut Vm, frame: &Frame, #[ty("DateTimeInterface")] object: &Object) -> Result<Object> {
                converted(vm, frame, object)
            }

            #[php(returns = $own_or_false)]
            fn create_from_format(
                vm: &mut Vm,
                frame: &Frame,
                format: &[u8],
                datetime: &[u8],
                #[ty("?DateTimeZone")] timezone: Option<&Object>,
            ) -> Result<OrFalse<Object>> {
                called_class(vm, frame).and_then(|class| from_format(vm, class, format, datetime, timezone))
            }

            #[php(returns = "static")]
            fn create_from_timestamp(vm: &mut Vm, frame: &Frame, timestamp: Number) -> Result<Object> {
                let (moment, class) = (from_timestamp(vm, timestamp)?, called_class(vm, frame)?);
                create(vm, class, moment)
            }

            fn get_last_errors(vm: &mut Vm) -> OrFalse<Array> {
                report::date_get_last_errors(vm)
            }

            fn format(vm: &mut Vm, this: &Object, format: &[u8]) -> Result<Str> {
                state_of(vm, this).map(|moment| format::format(format, &moment))
            }

            #[php(returns = $own, no_discard = notice!($apply, "modify"))]
            fn modify(vm: &mut Vm, this: &Object, modifier: &Str) -> Result<Object> {
                Change::Text(modifier).$apply(vm, this)
            }

            #[php(returns = $own, no_discard = notice!($apply, "add"))]
            fn add(vm: &mut Vm, this: &Object, #[ty("DateInterval")] interval: &Object) -> Result<Object> {
                Change::Add(interval).$apply(vm, this)
            }

            #[php(returns = $own, no_discard = notice!($apply, "sub"))]
            fn sub(vm: &mut Vm, this: &Object, #[ty("DateInterval")] interval: &Object) -> Result<Object> {
                Change::Subtract(interval).$apply(vm, this)
            }

            #[php(returns = "DateTimeZone|false")]
            fn get_timezone(vm: &mut Vm, this: &Object) -> Result<Object> {
                zone_of(vm, this)
            }

            #[php(returns = $own, no_discard = notice!($apply, "setTimezone"))]
            fn set_timezone(vm: &mut Vm, this: &Object, #[ty("DateTimeZone")] timezone: &Object) -> Result<Object> {
                Change::Zone(timezone).$apply(vm, this)
            }

            fn get_offset(vm: &mut Vm, this: &Object) -> Result<i64> {
                state_of::<Moment>(vm, this).map(|moment| moment.offset())
            }

            #[php(firm_return)]
            fn get_microsecond(vm: &mut Vm, this: &Object) -> Result<i64> {
                state_of::<Moment>(vm, this).map(|moment| moment.microsecond)
            }

            #[php(returns = $own, no_discard = notice!($apply, "setTime"))]
            fn set_time(
                vm: &mut Vm,
                this: &Object,
                hour: i64,
                minute: i64,
                #[default(0)] second: i64,
                #[default(0)] microsecond: i64,
            ) -> Result<Object> {
                Change::Time([hour, minute, second, microsecond]).$apply(vm, this)
            }

            #[php(returns = $own, no_discard = notice!($apply, "setDate"))]
            fn set_date(vm: &mut Vm, this: &Object, year: i64, month: i64, day: i64) -> Result<Object> {
                Change::Date([year, month, day]).$apply(vm, this)
            }

            #[php(name = "setISODate", returns = $own, no_discard = notice!($apply, "setISODate"))]
            fn set_iso_date(vm: &mut Vm, this: &Object, year: i64, week: i64, #[default(1)] day_of_week: i64) -> Result<Object> {
                Change::IsoDate([year, week, day_of_week]).$apply(vm, this)
            }

            #[php(returns = $own, no_discard = notice!($apply, "setTimestamp"))]
            fn set_timestamp(vm: &mut Vm, this: &Object, timestamp: i64) -> Result<Object> {
                Change::Timestamp(timestamp).$apply(vm, this)
            }

            #[php(returns = "static", firm_return, no_discard = notice!($apply, "setMicrosecond"))]
            fn set_microsecond(vm: &mut Vm, this: &Object, microsecond: i64) -> Result<Object> {
                Change::Microsecond(microsecond).$apply(vm, this)
            }

            fn get_timestamp(vm: &mut Vm, this: &Object) -> Result<i64> {
                state_of::<Moment>(vm, this).map(|moment| moment.timestamp)
            }

            #[php(returns = "DateInterval")]
            fn diff(
                vm: &mut Vm,
                this: &Object,
                #[ty("DateTimeInterface")] target_object: &Object,
                #[default(false)] absolute: bool,
            ) -> Result<Object> {
                difference(vm, this, target_object, absolute)
            }
        }
    };
}

date_class!(DateTime, "DateTime", "DateTime|false", in_place, create_from_immutable from "DateTimeImmutable");
date_class!(DateTimeImmutable, "DateTimeImmutable", "DateTimeImmutable|false", in_copy, create_from_mutable from "DateTime");
