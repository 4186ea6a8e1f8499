//! PHP's decimal arithmetic of any precision.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod decimal;
mod number;

use decimal::Decimal;
use num_bigint::BigInt;
use phpr_engine::prelude::*;
use phpr_engine::runtime::Stage;
use phpr_ext_math::round::Mode;

pub static EXTENSION: Extension = Extension {
    name: "bcmath",
    functions: functions![
        bcadd, bcsub, bcmul, bcdiv, bcmod, bcdivmod, bcpowmod, bcpow, bcsqrt, bccomp, bcscale, bcfloor, bcceil, bcround
    ],
    classes: &[number::BigNumber::CLASS],
    ini: &[("bcmath.scale", Some("0"))],
    ..Extension::EMPTY
};

fn checked_scale(vm: &mut Vm, position: usize, scale: Option<i64>) -> Result<u32> {
    let scale = scale.unwrap_or_else(|| vm.ini_int("bcmath.scale").clamp(0, i32::MAX.into()));
    if !(0..=i32::MAX.into()).contains(&scale) {
        return Err(vm.argument_error(position, format_args!("must be between 0 and {}", i32::MAX)));
    }
    Ok(scale as u32)
}

/// The leading arguments as numbers, and the scale that follows them.
fn operands<const COUNT: usize>(
    vm: &mut Vm,
    texts: [&[u8]; COUNT],
    scale: Option<i64>,
) -> Result<([Decimal; COUNT], u32)> {
    let scale = checked_scale(vm, COUNT + 1, scale)?;
    vm.reserve_memory(scale as usize)?;
    let mut numbers = [const { Decimal { units: BigInt::ZERO, scale: 0 } }; COUNT];
    for (index, text) in texts.into_iter().enumerate() {
        numbers[index] = Decimal::parse(text).ok_or_else(|| vm.argument_error(index + 1, "is not well-formed"))?;
    }
    Ok((numbers, scale))
}

fn check_divisor(vm: &mut Vm, divisor: &Decimal, message: &str) -> Result {
    if divisor.is_zero() { Err(vm.throw_new("DivisionByZeroError", message)) } else { Ok(()) }
}

fn check_whole(vm: &mut Vm, position: usize, number: &Decimal) -> Result {
    if number.scale > 0 { Err(vm.argument_error(position, "cannot have a fractional part")) } else { Ok(()) }
}

#[php_function]
fn bcadd(vm: &mut Vm, num1: &[u8], num2: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([left, right], scale) = operands(vm, [num1, num2], scale)?;
    Ok(left.combine(&right, |left, right| left + right).text(scale))
}

#[php_function]
fn bcsub(vm: &mut Vm, num1: &[u8], num2: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([left, right], scale) = operands(vm, [num1, num2], scale)?;
    Ok(left.combine(&right, |left, right| left - right).text(scale))
}

#[php_function]
fn bcmul(vm: &mut Vm, num1: &[u8], num2: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([left, right], scale) = operands(vm, [num1, num2], scale)?;
    Ok(left.times(&right).text(scale))
}

#[php_function]
fn bcdiv(vm: &mut Vm, num1: &[u8], num2: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([left, right], scale) = operands(vm, [num1, num2], scale)?;
    check_divisor(vm, &right, "Division by zero").map(|()| left.divided(&right, scale).text(scale))
}

#[php_function]
fn bcmod(vm: &mut Vm, num1: &[u8], num2: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([left, right], scale) = operands(vm, [num1, num2], scale)?;
    check_divisor(vm, &right, "Modulo by zero").map(|()| left.combine(&right, |left, right| left % right).text(scale))
}

#[php_function]
fn bcdivmod(vm: &mut Vm, num1: &[u8], num2: &[u8], scale: Option<i64>) -> Result<Array> {
    checked_scale(vm, 3, scale)?;
    Ok(Array::from_iter([bcdiv(vm, num1, num2, Some(0))?, bcmod(vm, num1, num2, scale)?]))
}

#[php_function]
fn bcpowmod(vm: &mut Vm, num: &[u8], exponent: &[u8], modulus: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([base, exponent, modulus], scale) = operands(vm, [num, exponent, modulus], scale)?;
    check_whole(vm, 1, &base)?;
    check_whole(vm, 2, &exponent)?;
    if exponent.is_negative() {
        return Err(vm.argument_error(2, "must be greater than or equal to 0"));
    }
    check_whole(vm, 3, &modulus)?;
    check_divisor(vm, &modulus, "Modulo by zero")?;
    Ok(base.power_modulo(&exponent, &modulus).text(scale))
}

#[php_function]
fn bcpow(vm: &mut Vm, num: &[u8], exponent: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([base, exponent], scale) = operands(vm, [num, exponent], scale)?;
    check_whole(vm, 2, &exponent)?;
    let exponent = i64::try_from(exponent.units).map_err(|_| vm.argument_error(2, "is too large"))?;
    let power = raised(vm, &base, exponent, scale)?;
    Ok(power.ok_or_else(|| vm.argument_error(2, "exponent is too large, the number of digits overflowed"))?.text(scale))
}

/// `scale` is for a negative exponent. `None` if there would be too many digits.
fn raised(vm: &mut Vm, base: &Decimal, exponent: i64, scale: u32) -> Result<Option<Decimal>> {
    if exponent < 0 {
        check_divisor(vm, base, "Negative power of zero")?;
    }
    // The powers of 0, 1 and -1 repeat.
    let repeats = base.units.bits() <= 1 && base.scale == 0 && exponent != 0;
    let times = u32::try_from(if repeats { 2 - exponent.unsigned_abs() % 2 } else { exponent.unsigned_abs() }).ok();
    let Some((times, power_scale)) = times.and_then(|times| Some((times, base.scale.checked_mul(times)?))) else {
        return Ok(None);
    };
    let digits = (base.units.bits() as usize / 3 + 1).max(base.scale as usize);
    vm.reserve_memory(digits.saturating_mul(times as usize))?;
    let power = Decimal { units: base.units.pow(times), scale: power_scale };
    Ok(Some(if exponent < 0 { Decimal { units: 1.into(), scale: 0 }.divided(&power, scale) } else { power }))
}

#[php_function]
fn bcsqrt(vm: &mut Vm, num: &[u8], scale: Option<i64>) -> Result<Str> {
    let ([number], scale) = operands(vm, [num], scale)?;
    if number.is_negative() {
        return Err(vm.argument_error(1, "must be greater than or equal to 0"));
    }
    Ok(number.root(scale).text(scale))
}

#[php_function]
fn bccomp(vm: &mut Vm, num1: &[u8], num2: &[u8], scale: Option<i64>) -> Result<i64> {
    let scale = checked_scale(vm, 3, scale)?;
    let ([left, right], _) = operands(vm, [num1, num2], Some(0))?;
    Ok(left.compare(&right, scale) as i64)
}

#[php_function]
fn bcscale(vm: &mut Vm, scale: Option<i64>) -> Result<u32> {
    let (old, new) = (checked_scale(vm, 1, None)?, checked_scale(vm, 1, scale)?);
    vm.set_ini(b"bcmath.scale", Some(ops::int_to_str(new.into())), Stage::Running);
    Ok(old)
}

/// `position` is that of the precision among the arguments.
fn round(vm: &mut Vm, num: &[u8], (precision, position): (i64, usize), mode: Mode) -> Result<Str> {
    let ([number], _) = operands(vm, [num], Some(0))?;
    if precision > i32::MAX.into() {
        return Err(vm.argument_error(position, format_args!("must be between {} and {}", i64::MIN, i32::MAX)));
    }
    // Far to the left of the digits, a number that rounds to zero does so at any place.
    let nearest = precision.max(-(num.len() as i64) - 1);
    let mut result = if precision < number.scale.into() { number.rounded(nearest, mode) } else { number };
    if !result.is_zero() || precision > 0 {
        vm.reserve_memory(usize::try_from(precision.unsigned_abs()).unwrap_or(usize::MAX))?;
        result.units *= decimal::power_of_ten((nearest - precision) as u32);
    }
    Ok(result.text(precision.max(0) as u32))
}

#[php_function]
fn bcround(
    vm: &mut Vm,
    num: &[u8],
    #[default(0)] precision: i64,
    #[optional]
    #[constant("RoundingMode::HalfAwayFromZero")]
    #[ty("RoundingMode")]
    mode: Option<&Value>,
) -> Result<Str> {
    round(vm, num, (precision, 2), mode.and_then(Mode::of).unwrap_or(Mode::HalfAwayFromZero))
}

#[php_function]
fn bcfloor(vm: &mut Vm, num: &[u8]) -> Result<Str> {
    round(vm, num, (0, 2), Mode::NegativeInfinity)
}

#[php_function]
fn bcceil(vm: &mut Vm, num: &[u8]) -> Result<Str> {
    round(vm, num, (0, 2), Mode::PositiveInfinity)
}
