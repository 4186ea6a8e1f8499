//! Functions of real numbers. Where there is a system library it computes them, since PHP's last digit comes from it.

use core::f64::consts::{E, PI};

use phpr_engine::prelude::*;

macro_rules! kernels {
    ($($name:ident($first:ident $(, $second:ident)?) = $method:ident;)*) => {
        #[cfg(target_os = "none")]
        pub(crate) mod kernel {
            pub use libm::{$($name),*};
        }

        #[cfg(not(target_os = "none"))]
        pub(crate) mod kernel {
            $(#[inline]
            pub fn $name($first: f64 $(, $second: f64)?) -> f64 {
                $first.$method($($second)?)
            })*
        }
    };
}

kernels! {
    sin(x) = sin; cos(x) = cos; tan(x) = tan; asin(x) = asin; acos(x) = acos; atan(x) = atan; atan2(y, x) = atan2;
    sinh(x) = sinh; cosh(x) = cosh; tanh(x) = tanh; exp(x) = exp; expm1(x) = exp_m1; log(x) = ln; log2(x) = log2;
    log10(x) = log10; log1p(x) = ln_1p; sqrt(x) = sqrt; hypot(x, y) = hypot; floor(x) = floor; ceil(x) = ceil;
}

macro_rules! of_one_number {
    ($($module:ident::{$($name:ident),*}),*) => {$($(
        #[php_function(pure)]
        fn $name(num: f64) -> f64 {
            $module::$name(num)
        }
    )*)*};
}

// Rust's own inverse hyperbolic functions are less exact than the system's.
of_one_number!(kernel::{sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, expm1, log10, log1p, sqrt}, libm::{asinh, acosh, atanh});

#[php_function(pure)]
fn atan2(y: f64, x: f64) -> f64 {
    kernel::atan2(y, x)
}

#[php_function(pure)]
fn hypot(x: f64, y: f64) -> f64 {
    kernel::hypot(x, y)
}

#[php_function(pure)]
fn log(
    vm: &mut Vm,
    num: f64,
    #[default(E)]
    #[constant("M_E")]
    base: f64,
) -> Result<f64> {
    Ok(match base {
        E => kernel::log(num),
        2.0 => kernel::log2(num),
        10.0 => kernel::log10(num),
        1.0 => f64::NAN,
        ..=0.0 => return Err(vm.argument_error(2, "must be greater than 0")),
        _ => kernel::log(num) / kernel::log(base),
    })
}

#[php_function(pure)]
fn pi() -> f64 {
    PI
}

#[php_function(pure)]
fn deg2rad(num: f64) -> f64 {
    num / 180.0 * PI
}

#[php_function(pure)]
fn rad2deg(num: f64) -> f64 {
    num / PI * 180.0
}

#[php_function(pure)]
fn is_finite(num: f64) -> bool {
    num.is_finite()
}

#[php_function(pure)]
fn is_infinite(num: f64) -> bool {
    num.is_infinite()
}

#[php_function(pure)]
fn is_nan(num: f64) -> bool {
    num.is_nan()
}

#[php_function(pure)]
fn abs(num: Number) -> Number {
    match num {
        Number::Int(whole) if whole != i64::MIN => Number::Int(whole.abs()),
        _ => Number::Float(num.to_float().abs()),
    }
}

#[php_function(pure)]
fn intdiv(vm: &mut Vm, num1: i64, num2: i64) -> Result<i64> {
    num1.checked_div(num2).ok_or_else(|| match num2 {
        0 => vm.throw_new("DivisionByZeroError", "Division by zero"),
        _ => vm.throw_new("ArithmeticError", "Division of PHP_INT_MIN by -1 is not an integer"),
    })
}

#[php_function(pure)]
fn fmod(num1: f64, num2: f64) -> f64 {
    num1 % num2
}

#[php_function(pure)]
fn fdiv(num1: f64, num2: f64) -> f64 {
    num1 / num2
}

#[php_function(pure)]
fn fpow(num: f64, exponent: f64) -> f64 {
    ops::power_floats(num, exponent)
}

#[php_function(pure, returns = "object|int|float")]
fn pow(vm: &mut Vm, num: &Value, exponent: &Value) -> Result<Value> {
    vm.binary(phpr_engine::value::BinaryOp::Pow, num, exponent)
}
