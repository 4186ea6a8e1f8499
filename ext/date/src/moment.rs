//! Instants, and what a wall clock shows at them.
//!
//! Scripts can give any 64-bit number for any field. As in PHP, sums that do not fit wrap.

use phpr_engine::prelude::*;
use phpr_engine::runtime::calendar::{date_from_days, days_from_date};

use crate::zone::Zone;

pub const DAY: i64 = 86_400;
pub const MILLION: i64 = 1_000_000;

pub fn is_leap(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

pub fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + i64::from(is_leap(year)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

pub fn is_valid_date(year: i64, month: i64, day: i64) -> bool {
    (1..=12).contains(&month) && (1..=days_in_month(year, month)).contains(&day)
}

pub fn seconds_of(hours: i64, minutes: i64, seconds: i64) -> i64 {
    hours.wrapping_mul(3600).wrapping_add(minutes.wrapping_mul(60)).wrapping_add(seconds)
}

/// Sunday is 0.
pub fn weekday_of(days: i64) -> i64 {
    (days.rem_euclid(7) + 4) % 7
}

/// How many days after 1 January an ISO week date falls.
pub fn days_to_iso_date(year: i64, week: i64, weekday: i64) -> i64 {
    let first = weekday_of(days_from_date(year, 1, 1));
    week.wrapping_sub(1).wrapping_mul(7).wrapping_add(weekday).wrapping_sub(if first > 4 { first - 7 } else { first })
}

/// A reading of a wall clock. Fields out of range carry over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    pub microsecond: i64,
}

impl Civil {
    /// Given the seconds that the same reading would stand for in UTC.
    pub fn from_local(seconds: i64, microsecond: i64) -> Civil {
        let ((year, month, day), time) = (date_from_days(seconds.div_euclid(DAY)), seconds.rem_euclid(DAY));
        Civil { year, month, day, hour: time / 3600, minute: time / 60 % 60, second: time % 60, microsecond }
    }

    pub fn days(&self) -> i64 {
        days_from_date(self.year, self.month, self.day)
    }

    pub fn local_seconds(&self) -> i64 {
        self.days().wrapping_mul(DAY).wrapping_add(seconds_of(self.hour, self.minute, self.second))
    }

    pub fn normalized(&self) -> Civil {
        let seconds = self.local_seconds().wrapping_add(self.microsecond.div_euclid(MILLION));
        Civil::from_local(seconds, self.microsecond.rem_euclid(MILLION))
    }

    pub fn weekday(&self) -> i64 {
        weekday_of(self.days())
    }

    /// Monday is 1, and Sunday 7.
    pub fn iso_weekday(&self) -> i64 {
        (self.weekday() + 6) % 7 + 1
    }

    /// From 0.
    pub fn day_of_year(&self) -> i64 {
        self.days() - days_from_date(self.year, 1, 1)
    }

    /// The year and the week. A week belongs to the year of its Thursday.
    pub fn iso_week(&self) -> (i64, i64) {
        let thursday = self.days() + 4 - self.iso_weekday();
        let (year, _, _) = date_from_days(thursday);
        (year, (thursday - days_from_date(year, 1, 1)) / 7 + 1)
    }
}

#[derive(Clone)]
pub struct Moment {
    pub timestamp: i64,
    /// From 0 to 999,999.
    pub microsecond: i64,
    pub zone: Zone,
}

impl Moment {
    pub fn at(timestamp: i64, zone: Zone) -> Moment {
        Moment { timestamp, microsecond: 0, zone }
    }

    pub fn now(vm: &mut Vm, zone: Zone) -> Moment {
        let now = vm.host.now();
        Moment { timestamp: now.as_secs() as i64, microsecond: now.subsec_micros().into(), zone }
    }

    /// `prefers_summer` chooses between the two instants of an hour that the clock repeats.
    pub fn from_civil(civil: Civil, zone: Zone, prefers_summer: Option<bool>) -> Moment {
        let timestamp = zone.timestamp_of(civil.local_seconds(), prefers_summer);
        Moment::at(timestamp, zone).later_by(0, civil.microsecond)
    }

    pub fn later_by(self, seconds: i64, microseconds: i64) -> Moment {
        let microsecond = self.microsecond.wrapping_add(microseconds);
        let timestamp = self.timestamp.wrapping_add(seconds).wrapping_add(microsecond.div_euclid(MILLION));
        Moment { timestamp, microsecond: microsecond.rem_euclid(MILLION), ..self }
    }

    pub fn offset(&self) -> i64 {
        self.zone.rule_at(self.timestamp).offset
    }

    pub fn is_summer(&self) -> bool {
        self.zone.rule_at(self.timestamp).is_summer
    }

    pub fn civil(&self) -> Civil {
        Civil::from_local(self.timestamp.wrapping_add(self.offset()), self.microsecond)
    }

    pub fn with_civil(&self, change: impl FnOnce(Civil) -> Civil) -> Moment {
        Moment::from_civil(change(self.civil()), self.zone.clone(), Some(self.is_summer()))
    }

    pub fn instant(&self) -> (i64, i64) {
        (self.timestamp, self.microsecond)
    }
}
