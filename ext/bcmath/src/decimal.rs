//! Exact decimals.

use alloc::string::ToString;
use core::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use phpr_engine::value::{Str, StrBuf};
use phpr_ext_math::round::Mode;

/// `units / 10^scale`.
#[derive(Clone)]
pub struct Decimal {
    pub units: BigInt,
    pub scale: u32,
}

pub fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

impl Decimal {
    /// Zeros at the end of the fraction are dropped.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
        let mut parts = unsigned.splitn(2, |&byte| byte == b'.');
        let (whole, fraction) = (parts.next()?, parts.next().unwrap_or_default());
        let fraction = &fraction[..fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)];
        let digits: alloc::vec::Vec<_> =
            b"0".iter().chain(whole).chain(fraction).map(|digit| digit.wrapping_sub(b'0')).collect();
        let sign = if text.starts_with(b"-") { Sign::Minus } else { Sign::Plus };
        Some(Self { units: BigInt::from_radix_be(sign, &digits, 10)?, scale: fraction.len().try_into().ok()? })
    }

    pub fn is_zero(&self) -> bool {
        self.units.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.units.sign() == Sign::Minus
    }

    /// The units at another scale, truncated.
    pub fn units_at(&self, scale: u32) -> BigInt {
        let factor = power_of_ten(scale.abs_diff(self.scale));
        if scale < self.scale { &self.units / factor } else { &self.units * factor }
    }

    /// Applies an operation to the units of both, at their common scale.
    pub fn combine(&self, other: &Self, operation: fn(BigInt, BigInt) -> BigInt) -> Self {
        let scale = self.scale.max(other.scale);
        Self { units: operation(self.units_at(scale), other.units_at(scale)), scale }
    }

    pub fn times(&self, other: &Self) -> Self {
        Self { units: &self.units * &other.units, scale: self.scale.saturating_add(other.scale) }
    }

    /// Looks at no more than `scale` decimals.
    pub fn compare(&self, other: &Self, scale: u32) -> Ordering {
        let scale = scale.min(self.scale.max(other.scale));
        self.units_at(scale).cmp(&other.units_at(scale))
    }

    /// The square root of a number that is not negative, truncated.
    pub fn root(&self, scale: u32) -> Self {
        Self { units: self.units_at(scale * 2).sqrt(), scale }
    }

    /// All three are whole; the exponent is not negative and the modulus is not zero.
    pub fn power_modulo(&self, exponent: &Self, modulus: &Self) -> Self {
        let size = BigInt::from(self.units.magnitude().modpow(exponent.units.magnitude(), modulus.units.magnitude()));
        Self { units: if self.is_negative() && exponent.units.bit(0) { -size } else { size }, scale: 0 }
    }

    /// Truncated to `scale`. The divisor must not be zero.
    pub fn divided(&self, divisor: &Self, scale: u32) -> Self {
        Self { units: self.units_at(scale.saturating_add(divisor.scale)) / &divisor.units, scale }
    }

    /// To a multiple of `10^-places`. `places` must be less than the scale.
    pub fn rounded(&self, places: i64, mode: Mode) -> Self {
        let unit = power_of_ten((i64::from(self.scale) - places) as u32);
        let (mut kept, dropped) = (&self.units / &unit, &self.units % &unit);
        let against_half = (dropped.magnitude() << 1u8).cmp(unit.magnitude());
        if dropped.sign() != Sign::NoSign && mode.increases(against_half, kept.magnitude().bit(0), self.is_negative()) {
            kept += if self.is_negative() { -1 } else { 1 };
        }
        Self { units: kept * unit, scale: self.scale }
    }

    /// With exactly `scale` decimals, truncated.
    pub fn text(&self, scale: u32) -> Str {
        let kept = scale.min(self.scale);
        let units = self.units_at(kept);
        let digits = units.magnitude().to_string();
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(kept as usize));
        let mut text = StrBuf::new();
        text.append(if units.sign() == Sign::Minus { "-" } else { "" });
        text.append(if whole.is_empty() { "0" } else { whole });
        text.append(if scale > 0 { "." } else { "" });
        text.repeat(b'0', kept as usize - fraction.len());
        text.append(fraction);
        text.repeat(b'0', (scale - kept) as usize);
        text.finish()
    }
}
