//! Rounding, and numbers for people to read.

use core::cmp::Ordering;

use phpr_engine::prelude::*;

use crate::real::kernel;

pub struct RoundingMode;

#[php_class(cases(
    HalfAwayFromZero,
    HalfTowardsZero,
    HalfEven,
    HalfOdd,
    TowardsZero,
    AwayFromZero,
    NegativeInfinity,
    PositiveInfinity
))]
impl RoundingMode {}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    HalfAwayFromZero,
    HalfTowardsZero,
    HalfEven,
    HalfOdd,
    PositiveInfinity,
    NegativeInfinity,
    TowardsZero,
    AwayFromZero,
}

impl Mode {
    /// In the order of PHP's numbers for them, which start at one.
    const ALL: [(Self, &str); 8] = [
        (Self::HalfAwayFromZero, "HalfAwayFromZero"),
        (Self::HalfTowardsZero, "HalfTowardsZero"),
        (Self::HalfEven, "HalfEven"),
        (Self::HalfOdd, "HalfOdd"),
        (Self::PositiveInfinity, "PositiveInfinity"),
        (Self::NegativeInfinity, "NegativeInfinity"),
        (Self::TowardsZero, "TowardsZero"),
        (Self::AwayFromZero, "AwayFromZero"),
    ];

    /// From a `RoundingMode` case or a `PHP_ROUND_` number.
    pub fn of(value: &Value) -> Option<Self> {
        let entry = match value.view() {
            View::Object(case) => {
                Self::ALL.iter().find(|(_, name)| case.slots()[0].as_str().is_some_and(|it| it == name))
            }
            _ => Self::ALL.get(usize::try_from(value.as_int()?).ok()?.checked_sub(1)?),
        };
        entry.map(|&(mode, _)| mode)
    }

    /// Whether an inexact number's magnitude goes up, given how the part that is dropped compares with a half.
    pub fn increases(self, against_half: Ordering, kept_is_odd: bool, is_negative: bool) -> bool {
        match self {
            Self::HalfAwayFromZero => against_half.is_ge(),
            Self::HalfTowardsZero => against_half.is_gt(),
            Self::HalfEven => against_half.is_gt() || (against_half.is_eq() && kept_is_odd),
            Self::HalfOdd => against_half.is_gt() || (against_half.is_eq() && !kept_is_odd),
            Self::PositiveInfinity => !is_negative,
            Self::NegativeInfinity => is_negative,
            Self::TowardsZero => false,
            Self::AwayFromZero => true,
        }
    }
}

/// Powers of ten up to this one are exact floats.
const EXACT_POWER: u32 = 22;

static POWERS_OF_TEN: [f64; EXACT_POWER as usize + 1] = {
    let (mut powers, mut power) = ([1.0; EXACT_POWER as usize + 1], 1);
    while power < powers.len() {
        powers[power] = powers[power - 1] * 10.0;
        power += 1;
    }
    powers
};

/// Rounds the decimal that the float stands for: 1.005 is a tie, though its float is a little less.
fn round_float(value: f64, places: i32, mode: Mode) -> f64 {
    if !value.is_finite() || value == 0.0 {
        return value;
    }
    let scale = match places.unsigned_abs() {
        power @ ..=EXACT_POWER => POWERS_OF_TEN[power as usize],
        power => ops::power_floats(10.0, power.into()),
    };
    let unscale = |scaled: f64| if places > 0 { scaled / scale } else { scaled * scale };
    let magnitude = value.abs();
    let mut kept = kernel::floor(if places > 0 { magnitude * scale } else { magnitude / scale });
    if unscale(kept + 1.0) == magnitude {
        kept += 1.0;
    }
    if kept >= 1e16 {
        return value;
    }
    let against_half = magnitude.total_cmp(&unscale(kept + 0.5));
    let is_inexact = magnitude > unscale(kept) || against_half.is_ge();
    if is_inexact && mode.increases(against_half, kept as u64 % 2 == 1, value < 0.0) {
        kept += 1.0;
    }
    let rounded = match places.unsigned_abs() {
        ..=EXACT_POWER => unscale(kept),
        _ => ops::str_to_float(alloc::format!("{kept}e{}", -i64::from(places)).as_bytes()),
    };
    match rounded {
        0.0 if places < -(EXACT_POWER as i32) => 0.0,
        _ if rounded.is_finite() => rounded.copysign(value),
        _ => value,
    }
}

fn clamp_places(places: i64) -> i32 {
    places.clamp(-i64::from(i32::MAX), i32::MAX.into()) as i32
}

#[php_function(pure)]
fn round(
    vm: &mut Vm,
    num: Number,
    #[default(0)] precision: i64,
    #[ty("RoundingMode|int")]
    #[default(1)]
    #[constant("RoundingMode::HalfAwayFromZero")]
    mode: &Value,
) -> Result<f64> {
    let mode = Mode::of(mode).ok_or_else(|| vm.argument_error(3, "must be a valid rounding mode (RoundingMode::*)"))?;
    Ok(match num {
        Number::Int(whole) if precision >= 0 => whole as f64,
        // Below this, adding a half is exact enough to tell a tie.
        Number::Float(value) if precision == 0 && mode == Mode::HalfAwayFromZero && value.abs() < 1e15 => {
            let kept = value.abs() as i64 as f64;
            (kept + f64::from(u8::from(value.abs() >= kept + 0.5))).copysign(value)
        }
        _ => round_float(num.to_float(), clamp_places(precision), mode),
    })
}

#[php_function(pure)]
fn floor(num: Number) -> f64 {
    kernel::floor(num.to_float())
}

#[php_function(pure)]
fn ceil(num: Number) -> f64 {
    kernel::ceil(num.to_float())
}

/// PHP writes zeros past this many decimals.
const MAX_DECIMALS: usize = 318;

/// Writes a magnitude that is already rounded to `decimals` places.
fn append_rounded(text: &mut StrBuf, magnitude: f64, decimals: usize) {
    // Up to fifteen digits survive as a float, so scaling gives back the integer that rounding chose.
    let Some(scaled) = POWERS_OF_TEN.get(decimals).map(|scale| magnitude * scale).filter(|&scaled| scaled < 1e15)
    else {
        return write!(text, "{:.*}", decimals.min(MAX_DECIMALS), magnitude);
    };
    let digits = ops::IntText::new((scaled + 0.5) as i64);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    text.append(if whole.is_empty() { b"0" } else { whole });
    text.push(b'.');
    text.repeat(b'0', decimals - fraction.len());
    text.append(fraction);
}

#[php_function(pure)]
fn number_format(
    vm: &mut Vm,
    num: f64,
    #[default(0)] decimals: i64,
    #[default(".")] decimal_separator: Option<&[u8]>,
    #[default(",")] thousands_separator: Option<&[u8]>,
    frame: &Frame,
) -> Result<Str> {
    let places = clamp_places(decimals);
    let shown = places.max(0) as usize;
    let mut digits = StrBuf::new();
    // The parameter is declared as a float, but an integer keeps all its digits.
    let is_large = num.abs() >= 4503599627370496.0 && ops::float_fits_int(num);
    match frame.args()[0].as_int().or(is_large.then_some(num as i64)) {
        Some(whole) if places >= 0 => digits.append(&ops::IntText::unsigned(whole.unsigned_abs())[..]),
        Some(whole) => {
            let unit = 10u128.pow(places.min(0).unsigned_abs().min(20));
            write!(digits, "{}", (u128::from(whole.unsigned_abs()) + unit / 2) / unit * unit);
        }
        None if num.is_nan() => return Ok(static_str!("nan")),
        None if num.is_infinite() => return Ok(static_str!("inf")),
        None => append_rounded(&mut digits, round_float(num.abs(), places, Mode::HalfAwayFromZero), shown),
    }
    let mut parts = digits.split(|&byte| byte == b'.');
    let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    vm.reserve_memory(shown)?;
    let mut text = StrBuf::new();
    if num < 0.0 && digits.iter().any(|digit| (b'1'..=b'9').contains(digit)) {
        text.push(b'-');
    }
    for (index, group) in whole.rchunks(3).rev().enumerate() {
        text.append(if index > 0 { thousands_separator.unwrap_or(b",") } else { b"" });
        text.append(group);
    }
    if shown > 0 {
        text.append(decimal_separator.unwrap_or(b"."));
        text.append(fraction);
        text.repeat(b'0', shown - fraction.len());
    }
    Ok(text.finish())
}
