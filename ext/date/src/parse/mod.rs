//! Reading dates: free text, explicit formats, and ISO 8601 durations.

mod actions;
mod cursor;
pub mod duration;
mod grammar;
mod pattern;
pub mod report;
mod template;

use std::rc::Rc;

pub use cursor::Cursor;
use phpr_engine::NameTable;
use phpr_engine::prelude::*;
pub use template::with_format;

use crate::moment::{Civil, Moment, is_valid_date};
use crate::relative::Relative;
use crate::zone::Zone;

#[derive(Clone)]
pub struct Complaint {
    pub position: usize,
    /// Zero at the end of the text.
    pub byte: u8,
    pub message: &'static str,
}

impl std::fmt::Display for Complaint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "at position {} ({}): {}", self.position, self.byte.max(b' ') as char, self.message)
    }
}

/// What a text says, and no more.
#[derive(Default)]
pub struct Parsed {
    pub year: Option<i64>,
    pub month: Option<i64>,
    pub day: Option<i64>,
    pub hour: Option<i64>,
    pub minute: Option<i64>,
    pub second: Option<i64>,
    pub microsecond: Option<i64>,
    pub zone: Option<Zone>,
    pub relative: Option<Relative>,
    pub has_date: bool,
    /// A second time is allowed if it can be taken for a year.
    pub times: u8,
    /// Known or not.
    pub zones: u8,
    pub warnings: Vec<Complaint>,
    pub errors: Vec<Complaint>,
}

/// What a date with no time of day gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingTime {
    Midnight,
    Kept,
}

impl Parsed {
    fn relative(&mut self) -> &mut Relative {
        self.relative.get_or_insert_default()
    }

    fn set_midnight(&mut self) {
        (self.hour, self.minute, self.second, self.microsecond) = (Some(0), Some(0), Some(0), Some(0));
    }

    fn warn_if_impossible(&mut self, position: usize, byte: u8) {
        let mut warn = |message| self.warnings.push(Complaint { position, byte, message });
        if let (Some(hour), Some(minute), Some(second)) = (self.hour, self.minute, self.second)
            && (hour > 23 || minute > 59 || second > 59)
        {
            warn("The parsed time was invalid");
        }
        if let (Some(month), Some(day)) = (self.month, self.day)
            && !is_valid_date(self.year.unwrap_or(2000), month, day)
        {
            warn("The parsed date was invalid");
        }
    }

    /// The wall clock, with what the text leaves out taken from `base`.
    pub fn civil_over(&self, base: Civil) -> Civil {
        Civil {
            year: self.year.unwrap_or(base.year),
            month: self.month.unwrap_or(base.month),
            day: self.day.unwrap_or(base.day),
            hour: self.hour.unwrap_or(base.hour),
            minute: self.minute.unwrap_or(base.minute),
            second: self.second.unwrap_or(base.second),
            microsecond: self.microsecond.unwrap_or(base.microsecond),
        }
    }

    pub fn moved(&self, civil: Civil) -> Civil {
        self.relative.map_or(civil, |relative| relative.apply(civil))
    }

    pub fn resolve(&self, now: &Moment, missing_time: MissingTime) -> Moment {
        let mut base = now.civil();
        if missing_time == MissingTime::Midnight && self.has_date && self.times == 0 {
            (base.hour, base.minute, base.second) = (0, 0, 0);
        }
        if [self.year, self.month, self.day, self.hour, self.minute, self.second].iter().any(Option::is_some) {
            base.microsecond = 0;
        } else if self.zone.is_none() && self.relative.is_none() && self.microsecond.is_none() {
            return now.clone();
        }
        let (civil, zone) = (self.civil_over(base), self.zone.as_ref().unwrap_or(&now.zone).clone());
        Moment::from_civil(self.moved(civil), zone, None)
    }
}

/// Programs use a few phrases, such as `+1 day`, over and over.
#[derive(Default)]
struct Recent(NameTable<Rc<Parsed>>);

const MOST_RECENT: usize = 256;
const LONGEST_RECENT: usize = 128;

/// As `strtotime` reads.
pub fn text(vm: &mut Vm, text: &Str) -> Rc<Parsed> {
    if let Some(parsed) = vm.state::<Recent>().0.get(text) {
        return parsed.clone();
    }
    let parsed = Rc::new(actions::scan(vm, text));
    let recent = &mut vm.state::<Recent>().0;
    if recent.len() == MOST_RECENT {
        recent.clear();
    }
    if text.len() <= LONGEST_RECENT {
        recent.insert(text.clone(), parsed.clone());
    }
    parsed
}
