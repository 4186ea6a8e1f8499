//! The time at the start of a line in a log file.

use core::fmt;

/// Seconds since the Unix epoch.
pub struct LogStamp(pub u64);

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

impl fmt::Display for LogStamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, day) = super::calendar::date_from_days((self.0 / 86_400) as i64);
        let (hour, minute, second) = (self.0 / 3600 % 24, self.0 / 60 % 60, self.0 % 60);
        write!(f, "{day:02}-{}-{year} {hour:02}:{minute:02}:{second:02} UTC", MONTHS[month as usize - 1])
    }
}
