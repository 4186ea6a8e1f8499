//! The distance between two moments, in calendar units.

use crate::moment::{Civil, DAY, MILLION, Moment, days_in_month};
use crate::relative::Relative;
use crate::zone::{Region, Zone};

pub struct Difference {
    pub amount: Relative,
    pub is_inverted: bool,
    pub total_days: i64,
}

fn subtract(early: Civil, late: Civil) -> Relative {
    Relative {
        years: late.year - early.year,
        months: late.month - early.month,
        days: late.day - early.day,
        hours: late.hour - early.hour,
        minutes: late.minute - early.minute,
        seconds: late.second - early.second,
        microseconds: late.microsecond - early.microsecond,
        ..Relative::default()
    }
}

/// Borrows until no field is negative. Missing days come from the months next to where the interval ends.
fn borrow(amount: &mut Relative, early: Civil, late: Civil, is_inverted: bool) {
    fn carry(from: &mut i64, into: &mut i64, size: i64) {
        *into += from.div_euclid(size);
        *from = from.rem_euclid(size);
    }
    carry(&mut amount.microseconds, &mut amount.seconds, MILLION);
    carry(&mut amount.seconds, &mut amount.minutes, 60);
    carry(&mut amount.minutes, &mut amount.hours, 60);
    carry(&mut amount.hours, &mut amount.days, 24);
    let (mut lender, step) =
        if is_inverted { (early.year * 12 + early.month - 1, 1) } else { (late.year * 12 + late.month - 2, -1) };
    while amount.days < 0 {
        amount.days += days_in_month(lender.div_euclid(12), lender.rem_euclid(12) + 1);
        amount.months -= 1;
        lender += step;
    }
    carry(&mut amount.months, &mut amount.years, 12);
}

fn whole_days(early: &Moment, late: &Moment) -> i64 {
    if !early.zone.is_same(&late.zone) {
        return (late.timestamp.abs_diff(early.timestamp) / DAY as u64) as i64;
    }
    let time_of_day = |civil: Civil| (civil.hour, civil.minute, civil.second, civil.microsecond);
    let (early, late) = (early.civil(), late.civil());
    ((late.days() - early.days()).abs() - i64::from(time_of_day(early) > time_of_day(late))).max(0)
}

/// Makes the hours those that really passed, where a change of the clocks falls within the last, incomplete day.
fn correct_for_transition(amount: &mut Relative, region: &Region, early: &Moment, late: &Moment) {
    let (shift, elapsed) = (late.offset() - early.offset(), late.timestamp.saturating_sub(early.timestamp));
    let on_the_clock = elapsed.saturating_add(shift);
    let is_in_last_day = match (early.is_summer(), late.is_summer()) {
        (true, false) => on_the_clock < DAY,
        (false, true) => region.last_transition(late.timestamp).is_some_and(|change| {
            let lands_in_gap = (change + 1..=change + shift).contains(&early.timestamp.saturating_add(DAY));
            !lands_in_gap && on_the_clock % DAY > late.timestamp - change
        }),
        _ => {
            let probe = late.timestamp.saturating_sub(late.offset());
            let coming_shift = early.offset() - late.zone.rule_at(probe).offset;
            let repeats = |change: i64| (change - coming_shift..change).contains(&late.timestamp);
            if elapsed >= DAY && region.last_transition(probe).is_some_and(repeats) {
                (amount.days, amount.hours) = (amount.days - 1, 24);
            }
            false
        }
    };
    if is_in_last_day {
        amount.hours -= shift / 3600;
        amount.minutes -= shift % 3600 / 60;
    }
}

pub fn between(from: &Moment, to: &Moment) -> Difference {
    let is_inverted = from.instant() > to.instant();
    let (early, late) = if is_inverted { (to, from) } else { (from, to) };
    let (early_clock, late_clock) = (early.civil(), late.civil());
    let mut amount = subtract(early_clock, late_clock);
    match &early.zone {
        // Within an hour that the clock repeats, its readings can be in the wrong order.
        Zone::Region(region) if early.zone.is_same(&late.zone) && early_clock <= late_clock => {
            borrow(&mut amount, early_clock, late_clock, is_inverted);
            correct_for_transition(&mut amount, region, early, late);
        }
        _ => {
            amount.seconds -= late.offset() - early.offset();
            borrow(&mut amount, early_clock, late_clock, is_inverted);
        }
    }
    Difference { amount, is_inverted, total_days: whole_days(early, late) }
}
