//! `DateInterval`.

use std::cmp::Ordering;

use phpr_engine::access::{Presence, PropertyOverload};
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use super::{State, create, peek, state_of, store};
use crate::difference::{self, Difference};
use crate::moment::{MILLION, Moment};
use crate::parse::{self, duration};
use crate::relative::Relative;

/// In the order of [`Relative::amounts`], and then the rest.
const FIELDS: [&str; 9] = ["y", "m", "d", "h", "i", "s", "f", "invert", "days"];

#[derive(Clone, Default)]
pub struct Interval {
    pub amount: Relative,
    /// Scripts can store any number here.
    pub invert: i64,
    /// Known only for the difference of two dates.
    total_days: Option<i64>,
    /// The phrase that it was made from.
    text: Option<Str>,
    /// Made from an ISO 8601 duration, whose hours are time that really passes.
    is_duration: bool,
}

impl Interval {
    pub const CANNOT_SUBTRACT: &str = "Only non-special relative time specifications are supported for subtraction";

    pub fn of(amount: Relative) -> Interval {
        Interval { amount, ..Interval::default() }
    }

    pub fn between(from: &Moment, to: &Moment) -> Interval {
        let Difference { amount, is_inverted, total_days } = difference::between(from, to);
        Interval { amount, invert: is_inverted.into(), total_days: Some(total_days), ..Interval::default() }
    }

    /// The error is PHP's complaint.
    pub fn from_text(vm: &mut Vm, text: &Str) -> std::result::Result<Interval, String> {
        let parsed = parse::text(vm, text);
        match parsed.errors.first() {
            Some(first) => Err(format!("Unknown or bad format ({text}) {first}")),
            None if parsed.has_date || parsed.times > 0 || parsed.zones > 0 => {
                Err(format!("String '{text}' contains non-relative elements"))
            }
            None => Ok(Interval { text: Some(text.clone()), ..Interval::of(parsed.relative.unwrap_or_default()) }),
        }
    }

    fn moved(&self, moment: &Moment, amount: Relative) -> Moment {
        if self.is_duration { amount.elapse(moment) } else { moment.with_civil(|civil| amount.apply(civil)) }
    }

    /// How a period sees it: never as a phrase.
    pub fn in_numbers(self) -> Interval {
        Interval { text: None, ..self }
    }

    pub fn added_to(&self, moment: &Moment) -> Moment {
        let amount = match self.amount {
            irregular if irregular.is_irregular() => irregular,
            // "First day of" and "last day of" count only beside a weekday.
            amount => Relative { day_of_month: None, ..if self.invert == 0 { amount } else { amount.reversed() } },
        };
        self.moved(moment, amount)
    }

    pub fn taken_from(&self, moment: &Moment) -> Option<Moment> {
        let amount =
            Relative { day_of_month: None, ..if self.invert == 0 { self.amount.reversed() } else { self.amount } };
        (!amount.is_irregular()).then(|| self.moved(moment, amount))
    }

    fn field(mut self, name: &[u8]) -> Value {
        match name {
            b"f" => Value::float(self.amount.microseconds as f64 / MILLION as f64),
            b"invert" => self.invert.into(),
            b"days" => self.total_days.map_or(Value::FALSE, Value::int),
            _ => self.whole_field(name).map(|field| *field).into(),
        }
    }

    fn whole_field(&mut self, name: &[u8]) -> Option<&mut i64> {
        FIELDS.iter().zip(self.amount.amounts()).find_map(|(known, field)| (known.as_bytes() == name).then_some(field))
    }

    fn set_field(&mut self, vm: &mut Vm, name: &[u8], value: &Value) {
        match name {
            b"f" => {
                let microseconds = (vm.to_float(value) * MILLION as f64).round();
                self.amount.microseconds = vm.to_int(&microseconds.into());
            }
            b"invert" => self.invert = vm.to_int(value),
            _ => self.whole_field(name).into_iter().for_each(|field| *field = vm.to_int(value)),
        }
    }

    pub fn format(&self, mut format: &[u8]) -> StrBuf {
        let (mut text, amount) = (StrBuf::new(), &self.amount);
        while let Some(&byte) = format.split_off_first() {
            let Some(&letter) = (byte == b'%').then(|| format.split_off_first()).flatten() else {
                text.push(byte);
                continue;
            };
            let width = |padded| if letter.is_ascii_uppercase() { padded } else { 0 };
            match (letter, letter.to_ascii_lowercase()) {
                (_, b'f') => write!(text, "{:01$}", amount.microseconds, width(6)),
                (_, b'y') => write!(text, "{:01$}", amount.years, width(2)),
                (_, b'm') => write!(text, "{:01$}", amount.months, width(2)),
                (_, b'd') => write!(text, "{:01$}", amount.days, width(2)),
                (_, b'h') => write!(text, "{:01$}", amount.hours, width(2)),
                (_, b'i') => write!(text, "{:01$}", amount.minutes, width(2)),
                (_, b's') => write!(text, "{:01$}", amount.seconds, width(2)),
                (_, b'r') if self.invert != 0 => text.push(b'-'),
                (b'R', _) => text.push(b'+'),
                (b'r', _) => {}
                (b'a', _) => text.append(self.total_days.map_or(static_str!("(unknown)"), ops::int_to_str)),
                (b'%', _) => text.push(b'%'),
                _ => text.append([b'%', letter]),
            }
        }
        text
    }
}

impl State for Interval {
    const PROPERTIES: &[&str] = &["y", "m", "d", "h", "i", "s", "f", "invert", "days", "from_string", "date_string"];

    fn describe(&self, _vm: &mut Vm, properties: &mut Array) -> Result {
        if self.text.is_none() {
            FIELDS.iter().for_each(|name| properties.set_named(name, self.clone().field(name.as_bytes())));
        }
        properties.set_named("from_string", self.text.is_some());
        self.text.iter().for_each(|text| properties.set_named("date_string", text));
        Ok(())
    }

    fn restore(vm: &mut Vm, properties: &Array) -> Option<Interval> {
        if let Some(text) = properties.get_named("date_string").and_then(Value::as_str) {
            let parsed = parse::text(vm, text);
            if let Some(first) = parsed.errors.first() {
                let (place, reason) = (first.position, first.message);
                let byte = first.byte.max(b' ') as char;
                vm.error(format_args!(
                    "Unknown or bad format ({text}) at position {place} ({byte}) while unserializing: {reason}"
                ));
            }
            return Some(Interval { text: Some(text.clone()), ..Interval::of(parsed.relative.unwrap_or_default()) });
        }
        let scalar = |name: &str| properties.get_named(name).map(Value::copied).filter(|value| value.tag() <= Tag::Str);
        let mut interval = Interval::default();
        for name in &FIELDS[..8] {
            let missing = Value::int(if matches!(*name, "f" | "invert") { 0 } else { -1 });
            interval.set_field(vm, name.as_bytes(), &scalar(name).unwrap_or(missing));
        }
        interval.total_days =
            scalar("days").map_or(Some(-1), |days| (days.as_bool() != Some(false)).then(|| vm.to_int(&days)));
        Some(interval)
    }
}

static FIELDS_AS_PROPERTIES: PropertyOverload = PropertyOverload {
    claims: |object, name| FIELDS.iter().any(|field| name == field) && peek::<Interval>(object).is_some(),
    get: |vm, object, name, _| state_of::<Interval>(vm, object).map(|interval| interval.field(name)),
    set: |vm, object, name, value| {
        let mut interval = state_of::<Interval>(vm, object)?;
        interval.set_field(vm, name, &value);
        store(object, interval);
        Ok(())
    },
    has: |vm, object, name, presence| {
        Ok(matches!(presence, Presence::Set) || ops::is_truthy(&state_of::<Interval>(vm, object)?.field(name)))
    },
    // As in PHP, the field is there again at the next look.
    unset: |_, _, _| Ok(()),
};

fn compare(vm: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let class = vm.builtin_class(DateInterval::CLASS);
    if ![left, right].iter().all(|side| side.as_object().is_some_and(|side| side.class().is_a(class))) {
        return vm.compare_ordinarily(left, right).map(Some);
    }
    vm.warning("Cannot compare DateInterval objects");
    Ok(None)
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(super::properties::<Interval>),
    compare: Some(compare),
    overload: Some(&FIELDS_AS_PROPERTIES),
    ..ObjectHandlers::DEFAULT
};

pub struct DateInterval;

#[php_class(handlers = HANDLERS)]
impl DateInterval {
    fn __construct(vm: &mut Vm, this: &Object, duration: &Str) -> Result {
        let interval = match duration::parse(duration) {
            Some(duration::Specification { duration: Some(amount), .. }) => {
                Ok(Interval { is_duration: true, ..Interval::of(amount) })
            }
            Some(duration::Specification { start: Some(start), end: Some(end), .. }) => {
                Ok(Interval::between(&start, &end))
            }
            Some(_) => Err("Failed to parse interval"),
            None => Err("Unknown or bad format"),
        };
        let complain = |why| vm.throw_new("DateMalformedIntervalStringException", format_args!("{why} ({duration})"));
        interval.map(|interval| store(this, interval)).map_err(complain)
    }

    #[php(returns = "DateInterval")]
    fn create_from_date_string(vm: &mut Vm, datetime: &Str) -> Result<Object> {
        let interval = Interval::from_text(vm, datetime)
            .map_err(|why| vm.throw_new("DateMalformedIntervalStringException", why))?;
        let class = vm.builtin_class(Self::CLASS);
        create(vm, class, interval)
    }

    fn format(vm: &mut Vm, this: &Object, format: &[u8]) -> Result<StrBuf> {
        state_of::<Interval>(vm, this).map(|interval| interval.format(format))
    }

    #[php(firm_return)]
    fn __serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
        super::serialize::<Interval>(vm, this)
    }

    #[php(firm_return)]
    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        super::unserialize::<Interval>(vm, this, data)
    }

    #[php(deprecated(
        since = "8.5",
        message = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"
    ))]
    fn __wakeup(vm: &mut Vm, this: &Object) -> Result {
        super::wake_up::<Interval>(vm, this)
    }

    #[php(name = "__set_state", returns = "DateInterval")]
    fn set_state(vm: &mut Vm, frame: &Frame, array: &Array) -> Result<Object> {
        super::from_exported::<Interval>(vm, frame, array)
    }
}
