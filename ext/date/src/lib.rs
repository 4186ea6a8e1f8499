//! Dates, times and time zones. Zone data comes from jiff; the grammar and the arithmetic are PHP's.

#![forbid(unsafe_code)]

mod classes;
mod difference;
mod format;
mod moment;
mod parse;
mod procedural;
mod relative;
mod strftime;
mod sun;
mod timestamps;
mod zone;

use classes::{date_time, errors, interval, period, time_zone};
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "date",
    functions: functions![
        timestamps::{time, date, gmdate, idate, mktime, gmmktime, checkdate, getdate, localtime, strtotime},
        strftime::{strftime, gmstrftime},
        zone::{date_default_timezone_get, date_default_timezone_set},
        zone::catalog::{timezone_identifiers_list, timezone_name_from_abbr},
        zone::catalog::{timezone_abbreviations_list, timezone_version_get},
        sun::{date_sunrise, date_sunset, date_sun_info},
        parse::report::{date_parse, date_parse_from_format, date_get_last_errors},
        procedural::{
            date_create, date_create_immutable, date_create_from_format, date_create_immutable_from_format, date_format,
            date_modify, date_add, date_sub, date_timezone_get, date_timezone_set, date_offset_get, date_diff,
            date_time_set, date_date_set, date_isodate_set, date_timestamp_set, date_timestamp_get, timezone_open,
            timezone_name_get, timezone_offset_get, timezone_transitions_get, date_interval_create_from_date_string,
            date_interval_format, timezone_location_get
        }
    ],
    classes: &[
        date_time::DateTimeInterface::CLASS,
        date_time::DateTime::CLASS,
        date_time::DateTimeImmutable::CLASS,
        time_zone::DateTimeZone::CLASS,
        interval::DateInterval::CLASS,
        period::DatePeriod::CLASS,
        errors::DateError::CLASS,
        errors::DateObjectError::CLASS,
        errors::DateRangeError::CLASS,
        errors::DateException::CLASS,
        errors::DateInvalidTimeZoneException::CLASS,
        errors::DateInvalidOperationException::CLASS,
        errors::DateMalformedStringException::CLASS,
        errors::DateMalformedIntervalStringException::CLASS,
        errors::DateMalformedPeriodStringException::CLASS,
    ],
    constants: constants![
        format::{
            DATE_ATOM, DATE_COOKIE, DATE_ISO8601, DATE_ISO8601_EXPANDED, DATE_RFC822, DATE_RFC850, DATE_RFC1036,
            DATE_RFC1123, DATE_RFC7231, DATE_RFC2822, DATE_RFC3339, DATE_RFC3339_EXTENDED, DATE_RSS, DATE_W3C
        },
        SUNFUNCS_RET_TIMESTAMP = deprecated(sun::AS_TIMESTAMP, "8.4", sun::WHY_DEPRECATED),
        SUNFUNCS_RET_STRING = deprecated(sun::AS_TEXT, "8.4", sun::WHY_DEPRECATED),
        SUNFUNCS_RET_DOUBLE = deprecated(sun::AS_HOURS, "8.4", sun::WHY_DEPRECATED),
    ],
    ini: &[
        ("date.timezone", Some("UTC")),
        ("date.default_latitude", Some("31.7667")),
        ("date.default_longitude", Some("35.2333")),
        ("date.sunset_zenith", Some("90.833333")),
        ("date.sunrise_zenith", Some("90.833333")),
    ],
    info: Some(|vm| {
        vec![
            ("date/time support", "enabled".into()),
            ("timelib version", "none".into()),
            ("\"Olson\" Timezone Database Version", zone::catalog::timezone_version_get().into()),
            ("Timezone Database", "internal".into()),
            ("Default timezone", zone::default_zone(vm).name()),
        ]
    }),
    ini_validators: &[("date.timezone", zone::accepts_setting)],
    ..Extension::EMPTY
};
