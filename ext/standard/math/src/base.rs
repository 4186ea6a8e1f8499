//! Numbers in other bases.

use phpr_engine::prelude::*;

use crate::real::kernel;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

fn parse(vm: &mut Vm, text: &[u8], base: u32) -> Number {
    let start = text.iter().position(|&byte| !ops::is_space(byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|&byte| !ops::is_space(byte)).map_or(start, |last| last + 1);
    let text = match (base, &text[start..end]) {
        (16, [b'0', b'x' | b'X', rest @ ..])
        | (8, [b'0', b'o' | b'O', rest @ ..])
        | (2, [b'0', b'b' | b'B', rest @ ..]) => rest,
        (_, text) => text,
    };
    let (mut number, mut used) = (Number::Int(0), 0);
    for digit in text.iter().filter_map(|&byte| char::from(byte).to_digit(base)) {
        used += 1;
        number = match number {
            Number::Int(sum)
                if let Some(next) = sum.checked_mul(base.into()).and_then(|it| it.checked_add(digit.into())) =>
            {
                Number::Int(next)
            }
            _ => Number::Float(number.to_float() * f64::from(base) + f64::from(digit)),
        };
    }
    if used < text.len() {
        vm.deprecated("Invalid characters passed for attempted conversion, these have been ignored");
    }
    number
}

/// Takes digits, last first, from `next` until it says that none is left.
#[inline(always)]
fn spell<const ROOM: usize>(mut next: impl FnMut() -> (usize, bool)) -> Str {
    let (mut digits, mut start, mut has_more) = ([0; ROOM], ROOM, true);
    while has_more && start > 0 {
        let digit;
        (digit, has_more) = next();
        start -= 1;
        digits[start] = DIGITS[digit];
    }
    Str::new(&digits[start..])
}

/// Inlined, so that a constant base needs no division.
#[inline(always)]
fn spell_unsigned(mut number: u64, base: u64) -> Str {
    spell::<64>(|| {
        let digit = number % base;
        number /= base;
        (digit as usize, number > 0)
    })
}

#[php_function(pure)]
fn bindec(vm: &mut Vm, binary_string: &[u8]) -> Number {
    parse(vm, binary_string, 2)
}

#[php_function(pure)]
fn octdec(vm: &mut Vm, octal_string: &[u8]) -> Number {
    parse(vm, octal_string, 8)
}

#[php_function(pure)]
fn hexdec(vm: &mut Vm, hex_string: &[u8]) -> Number {
    parse(vm, hex_string, 16)
}

#[php_function(pure)]
fn decbin(num: i64) -> Str {
    spell_unsigned(num as u64, 2)
}

#[php_function(pure)]
fn decoct(num: i64) -> Str {
    spell_unsigned(num as u64, 8)
}

#[php_function(pure)]
fn dechex(num: i64) -> Str {
    spell_unsigned(num as u64, 16)
}

#[php_function(pure)]
fn base_convert(vm: &mut Vm, num: &[u8], from_base: i64, to_base: i64) -> Result<Str> {
    if let Some(index) = [from_base, to_base].iter().position(|base| !(2..=36).contains(base)) {
        return Err(vm.argument_error(2 + index, "must be between 2 and 36 (inclusive)"));
    }
    match parse(vm, num, from_base as u32) {
        Number::Int(whole) => Ok(spell_unsigned(whole as u64, to_base as u64)),
        Number::Float(f64::INFINITY) => {
            Err(vm.value_error(format_args!("An infinite value cannot be converted to base {to_base}")))
        }
        Number::Float(mut large) => Ok(spell::<1024>(|| {
            let digit = large % to_base as f64;
            large = kernel::floor(large / to_base as f64);
            (digit as usize, large >= 1.0)
        })),
    }
}
