//! The phrases that `strtotime` knows. At each place in the text the longest wins, and of equals the first.

use super::actions::Step::{self, *};
use super::cursor::{DAY_NAMES, MONTH_NAMES, ORDINALS, ROMAN_MONTHS, SHORT_MONTHS};
use super::pattern::Pattern::{self, Either, ExactWords, Exactly, Number, Optional, Repeated, Run, Word, Words};
use crate::relative::DayOfMonth;

macro_rules! all {
    ($($part:expr),*) => { Pattern::Sequence(&[$($part),*]) };
}

/// A run of the listed bytes.
macro_rules! of {
    ($bytes:literal) => {
        of!($bytes, 1, 1)
    };
    ($bytes:literal, $least:expr, $most:expr) => {
        Run(|byte| $bytes.contains(&byte), $least, $most)
    };
}

const MANY: u8 = 100;

const fn digits(least: u8, most: u8) -> Pattern {
    Run(|byte| byte.is_ascii_digit(), least, most)
}

const SPACE: Pattern = Repeated(&Either(&[of!(b" \t"), Exactly("\u{a0}"), Exactly("\u{202f}")]));
const GAP: Pattern = Optional(&SPACE);
const DASH: Pattern = Exactly("-");
const SLASH: Pattern = Exactly("/");
const COLON: Pattern = Exactly(":");
const POINT: Pattern = Exactly(".");
const DIVIDER: Pattern = of!(b":.");
const FILLER: Pattern = of!(b" \t.-", 0, MANY);
const T: Pattern = Optional(&Word("t"));

const HOUR: Pattern = Number(1, 2, 0, 24);
const HOUR_2: Pattern = Number(2, 2, 0, 24);
const HOUR_OF_12: Pattern = Number(1, 2, 1, 12);
const MINUTE: Pattern = Number(1, 2, 0, 59);
const MINUTE_2: Pattern = Number(2, 2, 0, 59);
const SECOND: Pattern = Number(1, 2, 0, 60);
const SECOND_2: Pattern = Number(2, 2, 0, 60);
const FRACTION: Pattern = all![POINT, digits(1, MANY)];
const MERIDIAN: Pattern = all![of!(b"AaPp"), Optional(&POINT), Word("m"), Optional(&POINT), of!(b"\0\t ")];

const ZONE_WORD: Pattern = Run(|byte| byte.is_ascii_alphabetic(), 1, MANY);
const ZONE_NAME: Pattern = Either(&[
    all![of!(b"(", 0, 1), Run(|byte| byte.is_ascii_alphabetic(), 1, 6), of!(b")", 0, 1)],
    all![
        Run(|byte| byte.is_ascii_uppercase(), 1, 1),
        Run(|byte| byte.is_ascii_lowercase(), 1, MANY),
        Repeated(&all![of!(b"_/-"), ZONE_WORD])
    ],
]);
const OFFSET: Pattern = all![
    Optional(&Exactly("GMT")),
    of!(b"+-"),
    Either(&[
        all![HOUR, Optional(&all![Optional(&COLON), MINUTE])],
        all![HOUR_2, MINUTE_2, SECOND_2],
        all![HOUR_2, COLON, MINUTE_2, COLON, SECOND_2],
    ])
];
const ZONE: Pattern = Either(&[OFFSET, ZONE_NAME]);

const YEAR: Pattern = digits(1, 4);
const YEAR_2: Pattern = digits(2, 2);
const YEAR_4: Pattern = digits(4, 4);
const MONTH: Pattern = Number(1, 2, 0, 12);
const MONTH_2: Pattern = Number(2, 2, 0, 12);
const SHORT_MONTH: Pattern = Words(&SHORT_MONTHS);
const MONTH_NAME: Pattern = Either(&[Words(MONTH_NAMES), SHORT_MONTH, ExactWords(&ROMAN_MONTHS)]);
const DAY: Pattern = all![Number(1, 2, 0, 31), Optional(&ExactWords(&["st", "nd", "rd", "th"]))];
const DAY_2: Pattern = Number(2, 2, 0, 31);
const AFTER_DAY: Pattern = of!(b",.stndrh\t ", 1, MANY);
const MONTH_AND_DAY: Pattern = all![MONTH_NAME, FILLER, DAY, Either(&[AFTER_DAY, of!(b"\0")])];
const WEEK: Pattern = all![YEAR_4, Optional(&DASH), Exactly("W"), Number(2, 2, 1, 53)];

const SHORT_TIME: Pattern = all![T, HOUR, DIVIDER, MINUTE];
const LONG_TIME: Pattern = all![SHORT_TIME, DIVIDER, SECOND];
const PADDED_TIME: Pattern = all![HOUR_2, COLON, MINUTE_2, COLON, SECOND_2];
const TIME_OF_12: Pattern =
    all![HOUR_OF_12, Either(&[all![DIVIDER, MINUTE_2], all![DIVIDER, MINUTE, DIVIDER, SECOND_2]]), GAP, MERIDIAN];

const DAY_NAME: Pattern = Either(&[Words(DAY_NAMES), Words(&["tues", "wednes", "thur", "thurs"]), Words(&SHORT_DAYS)]);
const SHORT_DAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const ANY_DAY: Pattern = Either(&[DAY_NAME, all![Words(DAY_NAMES), Word("s")], Words(&["weekday", "weekdays"])]);
const UNIT: Pattern = Either(&[
    all![
        Words(&[
            "msec",
            "millisecond",
            "µsec",
            "microsecond",
            "usec",
            "sec",
            "second",
            "min",
            "minute",
            "hour",
            "day",
            "fortnight",
            "forthnight",
            "month",
            "year",
        ]),
        Optional(&Word("s"))
    ],
    Words(&["ms", "µs", "weeks"]),
    ANY_DAY,
]);
const DIRECTION: Pattern = Words(&["next", "last", "previous", "this"]);
const COUNT_WORD: Pattern = Either(&[Words(&ORDINALS), Word("eight"), DIRECTION]);
const QUARTER_HOUR: Pattern = all![HOUR, Optional(&all![GAP, MERIDIAN])];

pub type Phrase = (Pattern, &'static [Step]);

pub static STARTING_WITH_A_DIGIT: &[Phrase] = &[
    (Either(&[all![HOUR_OF_12, GAP, MERIDIAN], TIME_OF_12]), &[Time, Meridian]),
    (all![HOUR_OF_12, COLON, MINUTE_2, COLON, SECOND_2, DIVIDER, digits(1, MANY), MERIDIAN], &[Time, Meridian]),
    (Either(&[SHORT_TIME, all![LONG_TIME, Optional(&FRACTION)]]), &[Time]),
    (all![HOUR_2, MINUTE_2], &[TimeOrYear]),
    (all![HOUR_2, MINUTE_2, SECOND_2], &[Time]),
    (all![MONTH, SLASH, DAY], &[Date, Month, Day]),
    (all![MONTH, SLASH, DAY, SLASH, YEAR], &[Date, Month, Day, Year]),
    (
        Either(&[
            all![YEAR_4, DASH, MONTH_2, DASH, DAY_2],
            all![YEAR_4, SLASH, MONTH_2, SLASH, DAY_2, Optional(&SLASH)],
            all![YEAR_4, SLASH, MONTH, SLASH, DAY],
        ]),
        &[Date, Year, Month, Day],
    ),
    (all![YEAR_2, DASH, MONTH_2, DASH, DAY_2], &[Date, Year, Month, Day]),
    (all![YEAR_4, DASH, MONTH], &[Date, Year, Month, FirstDay]),
    (all![YEAR, DASH, MONTH, DASH, DAY], &[Date, Year, Month, Day]),
    (all![DAY, FILLER, MONTH_NAME, of!(b" .-", 0, MANY), YEAR], &[Date, Day, MonthName, Year]),
    (all![DAY, of!(b".\t-"), MONTH, of!(b".-"), YEAR_4], &[Date, Day, Month, Year]),
    (all![DAY, of!(b".\t"), MONTH, POINT, YEAR_2], &[Date, Day, Month, Year]),
    (all![YEAR_4, FILLER, MONTH_NAME], &[Date, Year, MonthName, FirstDay]),
    (all![DAY, FILLER, MONTH_NAME], &[Date, Day, MonthName]),
    (all![YEAR_4, MONTH_2, DAY_2], &[Date, Year, Month, Day]),
    (
        Either(&[
            all![YEAR_4, MONTH_2, DAY_2, Exactly("T"), HOUR, COLON, MINUTE_2, COLON, SECOND_2],
            all![YEAR_4, MONTH_2, DAY_2, Word("t"), HOUR, MINUTE_2, SECOND_2],
            all![YEAR_4, DASH, MONTH_2, DASH, DAY_2, Exactly("T"), PADDED_TIME, FRACTION, Optional(&OFFSET)],
            all![YEAR_4, DASH, MONTH, DASH, DAY, Exactly("T"), HOUR, COLON, MINUTE, COLON, SECOND],
            all![YEAR_4, COLON, MONTH_2, COLON, DAY_2, Exactly(" "), PADDED_TIME],
        ]),
        &[Date, Year, Month, Day, Time, ZoneIfAny],
    ),
    (all![YEAR_4, of!(b".-", 0, 1), Number(3, 3, 1, 366)], &[Date, Year, DayOfYear]),
    (all![WEEK, Optional(&all![Optional(&DASH), Number(1, 1, 0, 7)])], &[Date, Year, IsoWeek]),
    (all![YEAR, DASH, SHORT_MONTH, DASH, DAY_2], &[Date, Year, MonthName, Day]),
    (
        all![DAY, SLASH, SHORT_MONTH, SLASH, YEAR_4, COLON, PADDED_TIME, SPACE, OFFSET],
        &[Date, Day, MonthName, Year, Time, ZoneIfAny],
    ),
    (YEAR_4, &[Year]),
    (all![digits(1, 13), GAP, Either(&[UNIT, Word("week")])], &[Amount]),
];

pub static STARTING_OTHERWISE: &[Phrase] = &[
    (Word("yesterday"), &[Midnight, DaysAhead(-1)]),
    (Word("now"), &[]),
    (Word("noon"), &[Noon]),
    (Words(&["midnight", "today"]), &[Midnight]),
    (Word("tomorrow"), &[Midnight, DaysAhead(1)]),
    (all![Exactly("@"), Optional(&DASH), digits(1, MANY), Optional(&all![POINT, digits(0, 6)])], &[Timestamp]),
    (Word("first day of"), &[PinDay(DayOfMonth::First)]),
    (Word("last day of"), &[PinDay(DayOfMonth::Last)]),
    (all![Word("back of "), QUARTER_HOUR], &[Midnight, Time, Meridian, Quarter(1)]),
    (all![Word("front of "), QUARTER_HOUR], &[Midnight, Time, Meridian, Quarter(-1)]),
    (all![COUNT_WORD, SPACE, DAY_NAME, Optional(&Word("s")), SPACE, Word("of")], &[WeekdayOfMonth]),
    (all![Word("t"), Either(&[HOUR, SHORT_TIME, all![LONG_TIME, Optional(&FRACTION)]])], &[Time]),
    (all![Word("t"), HOUR_2, MINUTE_2], &[TimeOrYear]),
    (all![Word("t"), HOUR_2, MINUTE_2, SECOND_2], &[Time]),
    (all![of!(b"+-"), digits(4, 19), DASH, MONTH_2, DASH, DAY_2], &[Date, SignedYear, Month, Day]),
    (all![MONTH_NAME, FILLER, YEAR_4], &[Date, MonthName, Year, FirstDay]),
    (all![MONTH_NAME, FILLER, DAY, AFTER_DAY, YEAR], &[Date, MonthName, Day, Year]),
    (MONTH_AND_DAY, &[Date, MonthName, Day]),
    (all![SHORT_MONTH, DASH, DAY_2, DASH, YEAR], &[Date, MonthName, Day, Year]),
    (Word("ago"), &[Ago]),
    (ANY_DAY, &[Weekday]),
    (all![DIRECTION, SPACE, Word("week")], &[CountedInWords, WithinWeek]),
    (all![COUNT_WORD, SPACE, UNIT], &[CountedInWords]),
    (Either(&[Words(MONTH_NAMES), SHORT_MONTH]), &[Date, MonthName]),
    (ZONE, &[ZoneIfAny]),
    (all![MONTH_AND_DAY, TIME_OF_12], &[Date, MonthName, Day, Time, Meridian]),
    (
        all![MONTH_AND_DAY, Either(&[SHORT_TIME, LONG_TIME, all![SHORT_TIME, DIVIDER, SECOND_2, GAP, ZONE]])],
        &[Date, MonthName, Day, Time, ZoneIfAny],
    ),
    (all![of!(b"+-", 0, MANY), of!(b" \t", 0, MANY), digits(1, 13), GAP, Either(&[UNIT, Word("week")])], &[Amount]),
    (Either(&[of!(b" .,\t\n\0"), Exactly("\u{a0}"), Exactly("\u{202f}")]), &[]),
];
