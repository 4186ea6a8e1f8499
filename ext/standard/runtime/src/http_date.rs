//! Times as HTTP headers give them.

use core::fmt;

use phpr_engine::runtime::calendar::date_from_days;

/// Seconds since the Unix epoch, shown as `Thu, 01 Jan 1970 00:00:01 GMT`.
#[derive(Clone, Copy)]
pub struct HttpDate(pub i64);

const WEEKDAYS_FROM_EPOCH: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

impl fmt::Display for HttpDate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, seconds) = (self.0.div_euclid(86_400), self.0.rem_euclid(86_400));
        let (year, month, day) = date_from_days(days);
        let (weekday, month) = (WEEKDAYS_FROM_EPOCH[days.rem_euclid(7) as usize], MONTHS[month as usize - 1]);
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        write!(f, "{weekday}, {day:02} {month} {year:04} {hour:02}:{minute:02}:{second:02} GMT")
    }
}
