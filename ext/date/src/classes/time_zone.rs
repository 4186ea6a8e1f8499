//! `DateTimeZone`.

use std::cmp::Ordering;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use super::{State, peek, state_of, store};
use crate::format::{DATE_ISO8601_EXPANDED, format};
use crate::moment::Moment;
use crate::parse::Cursor;
use crate::zone::location::Location;
use crate::zone::{Zone, catalog};

pub const LAST_LISTED_TRANSITION: i64 = i32::MAX as i64;

/// The error is PHP's complaint.
pub fn named(vm: &mut Vm, name: &Str) -> std::result::Result<Zone, String> {
    let mut text = Cursor(name);
    match text.zone(vm).filter(|_| text.0.is_empty()) {
        Some(Zone::Offset(offset)) if offset.abs() >= 100 * 3600 => {
            Err(format!("Timezone offset is out of range ({name})"))
        }
        zone => zone.ok_or_else(|| format!("Unknown or bad timezone ({name})")),
    }
}

impl State for Zone {
    const PROPERTIES: &[&str] = &["timezone_type", "timezone"];

    fn describe(&self, _vm: &mut Vm, properties: &mut Array) -> Result {
        properties.set_named("timezone_type", self.kind());
        properties.set_named("timezone", self.name());
        Ok(())
    }

    fn restore(vm: &mut Vm, properties: &Array) -> Option<Zone> {
        let name = properties.get_named("timezone")?.as_str()?;
        match properties.get_named("timezone_type")?.as_int()? {
            1 | 2 => named(vm, name).ok(),
            3 => crate::zone::region(vm, name).or_else(|| named(vm, name).ok()),
            _ => None,
        }
    }
}

fn compare(vm: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let class = vm.builtin_class(DateTimeZone::CLASS);
    let [Some(first), Some(second)] =
        [left, right].map(|side| side.as_object().filter(|side| side.class().is_a(class)))
    else {
        return vm.compare_ordinarily(left, right).map(Some);
    };
    let (Some(left), Some(right)) = (peek::<Zone>(first), peek::<Zone>(second)) else {
        return Err(vm.throw_new("DateObjectError", "Trying to compare uninitialized DateTimeZone objects"));
    };
    if left.kind() != right.kind() {
        return Err(vm.throw_new("DateException", "Cannot compare two different kinds of DateTimeZone objects"));
    }
    Ok((left.name() == right.name()).then_some(Ordering::Equal))
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(super::hidden_properties::<Zone>),
    compare: Some(compare),
    ..ObjectHandlers::DEFAULT
};

pub fn offset_at(vm: &mut Vm, zone: &Object, moment: &Object) -> Result<i64> {
    Ok(state_of::<Zone>(vm, zone)?.rule_at(state_of::<Moment>(vm, moment)?.timestamp).offset)
}

pub fn transitions(vm: &mut Vm, zone: &Object, begin: i64, end: i64) -> Result<Option<Array>> {
    let zone = state_of::<Zone>(vm, zone)?;
    let Zone::Region(region) = &zone else { return Ok(None) };
    let describe = |timestamp: i64| {
        let (rule, mut transition) = (zone.rule_at(timestamp), Array::new());
        transition.set_named("ts", timestamp);
        transition
            .set_named("time", format(DATE_ISO8601_EXPANDED.replace('X', "x"), &Moment::at(timestamp, Zone::UTC)));
        transition.set_named("offset", rule.offset);
        transition.set_named("isdst", rule.is_summer);
        transition.set_named("abbr", zone.abbreviation_at(timestamp));
        transition
    };
    let changes = region.transitions_after(begin).take_while(|&timestamp| timestamp < end);
    Ok(Some(std::iter::once(begin).chain(changes).map(describe).collect()))
}

pub fn location(vm: &mut Vm, zone: &Object) -> Result<Option<Array>> {
    let Zone::Region(region) = state_of::<Zone>(vm, zone)? else { return Ok(None) };
    Ok(Some(Location::of(&region.name).describe()))
}

pub struct DateTimeZone;

#[php_class(handlers = HANDLERS)]
impl DateTimeZone {
    const AFRICA: i64 = 1;
    const AMERICA: i64 = 2;
    const ANTARCTICA: i64 = 4;
    const ARCTIC: i64 = 8;
    const ASIA: i64 = 16;
    const ATLANTIC: i64 = 32;
    const AUSTRALIA: i64 = 64;
    const EUROPE: i64 = 128;
    const INDIAN: i64 = 256;
    const PACIFIC: i64 = 512;
    const UTC: i64 = catalog::GROUP_UTC;
    const ALL: i64 = catalog::GROUP_ALL;
    const ALL_WITH_BC: i64 = catalog::GROUP_ALL_WITH_ALIASES;
    const PER_COUNTRY: i64 = catalog::GROUP_BY_COUNTRY;

    fn __construct(vm: &mut Vm, this: &Object, timezone: &Str) -> Result {
        if timezone.contains(&0) {
            return Err(vm.argument_error(1, "must not contain any null bytes"));
        }
        named(vm, timezone).map(|zone| store(this, zone)).map_err(|complaint| {
            vm.throw_new("DateInvalidTimeZoneException", format_args!("DateTimeZone::__construct(): {complaint}"))
        })
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        state_of::<Zone>(vm, this).map(|zone| zone.name())
    }

    fn get_offset(vm: &mut Vm, this: &Object, #[ty("DateTimeInterface")] datetime: &Object) -> Result<i64> {
        offset_at(vm, this, datetime)
    }

    fn get_transitions(
        vm: &mut Vm,
        this: &Object,
        #[default(i64::MIN)]
        #[constant("PHP_INT_MIN")]
        timestamp_begin: i64,
        #[default(LAST_LISTED_TRANSITION)] timestamp_end: i64,
    ) -> Result<OrFalse<Array>> {
        transitions(vm, this, timestamp_begin, timestamp_end)
    }

    fn get_location(vm: &mut Vm, this: &Object) -> Result<OrFalse<Array>> {
        location(vm, this)
    }

    fn list_abbreviations() -> Array {
        catalog::timezone_abbreviations_list()
    }

    fn list_identifiers(
        vm: &mut Vm,
        #[default(catalog::GROUP_ALL)]
        #[constant("DateTimeZone::ALL")]
        timezone_group: i64,
        country_code: Option<&[u8]>,
    ) -> Result<Array> {
        catalog::timezone_identifiers_list(vm, timezone_group, country_code)
    }

    #[php(firm_return)]
    fn __serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
        super::serialize::<Zone>(vm, this)
    }

    #[php(firm_return)]
    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        super::unserialize::<Zone>(vm, this, data)
    }

    #[php(deprecated(
        since = "8.5",
        message = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"
    ))]
    fn __wakeup(vm: &mut Vm, this: &Object) -> Result {
        super::wake_up::<Zone>(vm, this)
    }

    #[php(name = "__set_state", returns = "DateTimeZone")]
    fn set_state(vm: &mut Vm, frame: &Frame, array: &Array) -> Result<Object> {
        super::from_exported::<Zone>(vm, frame, array)
    }
}
