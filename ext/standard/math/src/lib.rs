//! PHP's mathematical functions.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(not(target_os = "none"))]
extern crate std;

mod base;
mod real;
pub mod round;

use core::f64::consts;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        base::{bindec, octdec, hexdec, decbin, decoct, dechex, base_convert},
        real::{sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, asinh, acosh, atanh, deg2rad, rad2deg, pi},
        real::{exp, expm1, log, log10, log1p, sqrt, hypot, pow, fpow, abs, intdiv, fmod, fdiv},
        real::{is_finite, is_infinite, is_nan},
        round::{round, floor, ceil, number_format},
    ],
    classes: &[round::RoundingMode::CLASS],
    constants: constants![
        consts::{E as M_E, LOG2_E as M_LOG2E, LOG10_E as M_LOG10E, LN_2 as M_LN2, LN_10 as M_LN10, PI as M_PI},
        consts::{FRAC_PI_2 as M_PI_2, FRAC_PI_4 as M_PI_4, FRAC_1_PI as M_1_PI, FRAC_2_PI as M_2_PI},
        consts::{FRAC_2_SQRT_PI as M_2_SQRTPI, SQRT_2 as M_SQRT2, FRAC_1_SQRT_2 as M_SQRT1_2},
        M_SQRTPI = 1.772453850905516,
        M_SQRT3 = 1.7320508075688772,
        M_LNPI = 1.1447298858494002,
        M_EULER = consts::EULER_GAMMA,
        INF = f64::INFINITY,
        NAN = f64::NAN,
        PHP_ROUND_HALF_UP = 1,
        PHP_ROUND_HALF_DOWN = 2,
        PHP_ROUND_HALF_EVEN = 3,
        PHP_ROUND_HALF_ODD = 4,
    ],
    ..Extension::EMPTY
};
