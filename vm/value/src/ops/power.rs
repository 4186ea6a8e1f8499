//! `pow` where the system has none.
//!
//! PHP prints the last digit that its C library gives, which is nearly always the correctly rounded one. `libm`'s can be
//! off by one, so ordinary cases are worked out again in pairs of floats, with about 100 bits.

/// The sum of a float and a much smaller one.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

const LN_2: Wide = Wide(core::f64::consts::LN_2, 2.3190468138462996e-17);
/// Inside this range no product of two parts overflows, or loses bits as a subnormal.
const ORDINARY: core::ops::Range<f64> = 1e-270..1e270;
const HALVINGS: i32 = 6;
const TERMS: u8 = 10;

/// Two floats of 26 bits, whose products are exact.
fn halves(number: f64) -> (f64, f64) {
    let scaled = number * 134_217_729.0;
    let high = scaled - (scaled - number);
    (high, number - high)
}

impl Wide {
    fn of(number: f64) -> Wide {
        Wide(number, 0.0)
    }

    fn normalized(large: f64, small: f64) -> Wide {
        let sum = large + small;
        Wide(sum, small - (sum - large))
    }

    fn plus(self, other: Wide) -> Wide {
        let sum = self.0 + other.0;
        let taken = sum - self.0;
        Wide::normalized(sum, (self.0 - (sum - taken)) + (other.0 - taken) + self.1 + other.1)
    }

    fn times(self, other: Wide) -> Wide {
        let (product, (a, b), (c, d)) = (self.0 * other.0, halves(self.0), halves(other.0));
        let error = ((a * c - product) + a * d + b * c) + b * d;
        Wide::normalized(product, error + self.0 * other.1 + self.1 * other.0)
    }

    fn over(self, divisor: Wide) -> Wide {
        let quotient = self.0 / divisor.0;
        Wide::normalized(quotient, self.plus(divisor.times(Wide::of(-quotient))).0 / divisor.0)
    }

    fn scaled(self, power_of_two: i32) -> Wide {
        Wide(libm::scalbn(self.0, power_of_two), libm::scalbn(self.1, power_of_two))
    }

    fn to_the(self, exponent: u32) -> Wide {
        let step = |power: Wide, bit| {
            if exponent >> bit & 1 == 1 { power.times(power).times(self) } else { power.times(power) }
        };
        (0..exponent.ilog2()).rev().fold(self, step)
    }

    fn exp(self) -> Wide {
        let (one, doublings) = (Wide::of(1.0), libm::round(self.0 / LN_2.0));
        let small = self.plus(LN_2.times(Wide::of(-doublings))).scaled(-HALVINGS);
        let series = (1..=TERMS).rev().fold(one, |rest, term| one.plus(rest.times(small).over(Wide::of(term.into()))));
        series.to_the(1 << HALVINGS).scaled(doublings as i32)
    }
}

/// One step of Newton's method from `libm`'s answer.
fn logarithm(number: f64) -> Wide {
    let guess = libm::log(number);
    Wide::of(guess).plus(Wide::of(number).times(Wide::of(-guess).exp()).plus(Wide::of(-1.0)))
}

pub fn pow(base: f64, exponent: f64) -> f64 {
    let (rough, size, count) = (libm::pow(base, exponent), base.abs(), exponent.abs());
    if !ORDINARY.contains(&rough.abs()) || !ORDINARY.contains(&size) || !(1e-9..1e9).contains(&count) {
        return rough;
    }
    let exact = match f64::from(count as u32) == count {
        true if exponent < 0.0 => Wide::of(1.0).over(Wide::of(size).to_the(count as u32)),
        true => Wide::of(size).to_the(count as u32),
        false => logarithm(size).times(Wide::of(exponent)).exp(),
    };
    exact.0.copysign(rough)
}
