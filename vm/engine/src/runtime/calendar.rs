//! Days since 1970 to and from dates of the proleptic Gregorian calendar.
//!
//! Years are counted from March, which puts the leap day last, in cycles of 400.

const DAYS_IN_CYCLE: i64 = 146_097;
/// From 1 March of the year 0 to 1 January 1970.
const DAYS_TO_EPOCH: i64 = 719_468;

/// The year, the month from 1, and the day from 1.
pub fn date_from_days(days: i64) -> (i64, i64, i64) {
    let days = days.saturating_add(DAYS_TO_EPOCH);
    let (cycle, day_of_cycle) = (days.div_euclid(DAYS_IN_CYCLE), days.rem_euclid(DAYS_IN_CYCLE));
    let year_of_cycle = (day_of_cycle - day_of_cycle / 1460 + day_of_cycle / 36_524 - day_of_cycle / 146_096) / 365;
    let day_of_year = day_of_cycle - (365 * year_of_cycle + year_of_cycle / 4 - year_of_cycle / 100);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let month = (months_since_march + 2) % 12 + 1;
    let day = day_of_year - (153 * months_since_march + 2) / 5 + 1;
    (cycle * 400 + year_of_cycle + i64::from(month <= 2), month, day)
}

/// A month or a day out of range carries over. The result wraps for years that no timestamp can hold.
pub fn days_from_date(year: i64, month: i64, day: i64) -> i64 {
    let months_since_march = month.wrapping_sub(3);
    let year = year.wrapping_add(months_since_march.div_euclid(12));
    let (cycle, year_of_cycle) = (year.div_euclid(400), year.rem_euclid(400));
    let day_of_year = (153 * months_since_march.rem_euclid(12) + 2) / 5;
    let day_of_cycle = 365 * year_of_cycle + year_of_cycle / 4 - year_of_cycle / 100 + day_of_year;
    cycle.wrapping_mul(DAYS_IN_CYCLE).wrapping_add(day_of_cycle - DAYS_TO_EPOCH - 1).wrapping_add(day)
}
