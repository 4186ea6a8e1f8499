//! Movements in time: `+1 month`, `next friday`, and what a `DateInterval` holds.

use phpr_engine::runtime::calendar::date_from_days;

use crate::moment::{Civil, Moment, seconds_of, weekday_of};

/// Where the search for a day of the week begins.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum WeekdaySearch {
    #[default]
    AfterToday,
    FromToday,
    /// Within the week, which starts on Monday.
    ThisWeek,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    BusinessDays(i64),
    /// The search for a weekday starts on the first of the month.
    FromStartOfMonth,
    FromEndOfMonth,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DayOfMonth {
    First,
    Last,
}

#[derive(Clone, Copy, Default)]
pub struct Relative {
    pub years: i64,
    pub months: i64,
    pub days: i64,
    pub hours: i64,
    pub minutes: i64,
    pub seconds: i64,
    pub microseconds: i64,
    /// Sunday is 0; negative after `ago`.
    pub weekday: Option<i64>,
    pub search: WeekdaySearch,
    pub special: Option<Special>,
    pub day_of_month: Option<DayOfMonth>,
}

fn after_business_days(days: i64, count: i64) -> i64 {
    let since_monday = (weekday_of(days) + 6) % 7;
    // A weekend counts as the Friday before it when going forwards, and otherwise as the Monday after.
    let target = count.wrapping_add(since_monday.min(if count > 0 { 4 } else { 5 }));
    days.wrapping_sub(since_monday)
        .wrapping_add(target.div_euclid(5).wrapping_mul(7))
        .wrapping_add(target.rem_euclid(5))
}

impl Relative {
    pub fn amounts(&mut self) -> [&mut i64; 7] {
        let Relative { years, months, days, hours, minutes, seconds, microseconds, .. } = self;
        [years, months, days, hours, minutes, seconds, microseconds]
    }

    pub fn reversed(mut self) -> Relative {
        self.amounts().into_iter().for_each(|amount| *amount = amount.wrapping_neg());
        self
    }

    pub fn is_irregular(&self) -> bool {
        self.weekday.is_some() || self.special.is_some()
    }

    fn days_to_weekday(&self, today: i64, weekday: i64) -> i64 {
        if self.search == WeekdaySearch::ThisWeek {
            let sunday_last = |day| if day == 0 { 7 } else { day };
            return sunday_last(weekday) - sunday_last(today);
        }
        let ahead = weekday - today;
        match weekday {
            ..0 => -weekday - today - 7,
            _ if ahead < 0 || (ahead == 0 && self.days >= 0 && self.search == WeekdaySearch::AfterToday) => ahead + 7,
            _ => ahead,
        }
    }

    fn pin_day(&self, civil: Civil) -> Civil {
        match self.day_of_month {
            Some(DayOfMonth::First) => Civil { day: 1, ..civil },
            Some(DayOfMonth::Last) => Civil { day: 0, month: civil.month.wrapping_add(1), ..civil },
            None => civil,
        }
        .normalized()
    }

    /// The part that moves along the calendar.
    fn move_date(&self, mut civil: Civil) -> Civil {
        let mut months = self.months;
        if let Some(from @ (Special::FromStartOfMonth | Special::FromEndOfMonth)) = self.special {
            let ahead = std::mem::take(&mut months).wrapping_add((from == Special::FromEndOfMonth).into());
            (civil.day, civil.month) = (1, civil.month.wrapping_add(ahead));
        }
        civil = self.pin_day(civil);
        if let Some(weekday) = self.weekday {
            civil = Civil { day: civil.day + self.days_to_weekday(civil.weekday(), weekday), ..civil }.normalized();
        }
        let (year, month) = (civil.year.wrapping_add(self.years), civil.month.wrapping_add(months));
        civil = self.pin_day(Civil { year, month, day: civil.day.wrapping_add(self.days), ..civil });
        if let Some(Special::BusinessDays(count)) = self.special {
            (civil.year, civil.month, civil.day) = date_from_days(after_business_days(civil.days(), count));
        }
        civil
    }

    /// Moves a wall clock, with no regard for its being put forward or back.
    pub fn apply(&self, civil: Civil) -> Civil {
        let civil = self.move_date(civil);
        let second = civil.second.wrapping_add(seconds_of(self.hours, self.minutes, self.seconds));
        Civil { second, microsecond: civil.microsecond.wrapping_add(self.microseconds), ..civil }.normalized()
    }

    /// As `apply`, except that hours and less are time that really passes.
    pub fn elapse(&self, moment: &Moment) -> Moment {
        let moves_date = [self.years, self.months, self.days] != [0; 3];
        let moment = if moves_date { moment.with_civil(|civil| self.move_date(civil)) } else { moment.clone() };
        moment.later_by(seconds_of(self.hours, self.minutes, self.seconds), self.microseconds)
    }
}
