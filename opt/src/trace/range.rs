//! Range analysis: bounds on integers, which remove overflow checks and comparisons.

use super::{Binary, Condition};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const FULL: Self = Self::new(i64::MIN, i64::MAX);
    pub const NON_NEGATIVE: Self = Self::new(0, i64::MAX);
    pub const HALF: Self = Self::new(0, u32::MAX as i64);
    /// No string or array is longer.
    pub const LENGTH: Self = Self::new(0, 1 << 47);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// What both allow. Code where they exclude each other never runs, so any answer serves there.
    pub fn intersect(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { self }
    }

    /// The narrowest of a few fixed ranges that holds this one, so that a loop's analysis ends quickly.
    pub fn widened(self) -> Self {
        [Self::HALF, Self::NON_NEGATIVE].into_iter().find(|&wide| self.within(wide)).unwrap_or(Self::FULL)
    }

    /// The result of `Add`, `Sub` or `Mul` where it does not overflow, and whether it can.
    pub fn checked(op: Binary, left: Self, right: Self) -> (Self, bool) {
        let apply = |a: i64, b: i64| match op {
            Binary::Add => i128::from(a) + i128::from(b),
            Binary::Sub => i128::from(a) - i128::from(b),
            _ => i128::from(a) * i128::from(b),
        };
        let corners = [(left.low, right.low), (left.low, right.high), (left.high, right.low), (left.high, right.high)];
        let corners = corners.map(|(a, b)| apply(a, b));
        let (low, high) = corners.iter().fold((i128::MAX, i128::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let clamp = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        (Self::new(clamp(low), clamp(high)), low < i64::MIN.into() || high > i64::MAX.into())
    }

    pub fn of_binary(op: Binary, left: Self, right: Self) -> Self {
        let wrapping = |op, right| match Self::checked(op, left, right) {
            (range, false) => range,
            _ => Self::FULL,
        };
        let count = (right.low == right.high).then_some(right.low as u32 & 63);
        match (op, count) {
            (Binary::Add | Binary::Sub | Binary::Mul, _) => wrapping(op, right),
            (Binary::And, _) => match (left.low >= 0, right.low >= 0) {
                (true, true) => Self::new(0, left.high.min(right.high)),
                (true, false) => Self::new(0, left.high),
                (false, true) => Self::new(0, right.high),
                (false, false) => Self::FULL,
            },
            (Binary::Or | Binary::Xor, _) if left.low >= 0 && right.low >= 0 => {
                Self::new(0, i64::MAX >> ((left.high | right.high).leading_zeros() - 1))
            }
            (Binary::Rem, _) => {
                let most = (right.low.unsigned_abs().max(right.high.unsigned_abs()).saturating_sub(1)) as i64;
                Self::new(left.low.clamp(-most, 0), left.high.clamp(0, most))
            }
            (Binary::Div, _) if right.low > 0 => {
                Self::new((left.low / right.low).min(0), (left.high / right.low).max(0))
            }
            (Binary::ShiftLeft, Some(count @ ..63)) => wrapping(Binary::Mul, Self::new(1 << count, 1 << count)),
            (Binary::ShiftRight, Some(count)) => Self::new(left.low >> count, left.high >> count),
            (Binary::ShiftRight, None) => Self::new(left.low.min(0), left.high.max(0)),
            (Binary::ShiftRightUnsigned, Some(count @ 1..)) => Self::new(0, (u64::MAX >> count) as i64),
            _ => Self::FULL,
        }
    }

    /// The answer to a comparison, if the bounds settle it.
    pub fn decide(condition: Condition, left: Self, right: Self) -> Option<bool> {
        let (always, never) = match condition {
            Condition::Equal => {
                (left.low == left.high && left == right, left.high < right.low || right.high < left.low)
            }
            Condition::Below if left.low < 0 || right.low < 0 => (false, false),
            Condition::Less | Condition::Below => (left.high < right.low, left.low >= right.high),
            Condition::LessOrEqual => (left.high <= right.low, left.low > right.high),
        };
        (always || never).then_some(always)
    }

    /// The bounds on both sides, given a comparison's answer.
    pub fn assume(condition: Condition, holds: bool, left: Self, right: Self) -> (Self, Self) {
        let ordered = |small: Self, large: Self, gap: i64| {
            let small_limit = Self::new(i64::MIN, large.high.saturating_sub(gap));
            (small.intersect(small_limit), large.intersect(Self::new(small.low.saturating_add(gap), i64::MAX)))
        };
        let swapped = |(a, b)| (b, a);
        match (condition, holds) {
            (Condition::Equal, true) => (left.intersect(right), right.intersect(left)),
            (Condition::Equal, false) if right.low == right.high && left.low == right.low && left.high > left.low => {
                (Self::new(left.low + 1, left.high), right)
            }
            (Condition::Less, true) => ordered(left, right, 1),
            (Condition::Less, false) => swapped(ordered(right, left, 0)),
            (Condition::LessOrEqual, true) => ordered(left, right, 0),
            (Condition::LessOrEqual, false) => swapped(ordered(right, left, 1)),
            (Condition::Below, true) if right.low >= 0 => ordered(left.intersect(Self::NON_NEGATIVE), right, 1),
            _ => (left, right),
        }
    }
}
