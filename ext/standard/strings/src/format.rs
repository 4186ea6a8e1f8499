//! The `printf` family.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_engine::value::ops::{Decimal, FloatText, IntText, Precision};

use crate::bytes::{self, LOWER_HEX, UPPER_HEX};

/// How the values were passed, which decides the error for a missing one.
#[derive(Clone, Copy)]
pub enum Source {
    /// As arguments, after this many others.
    Arguments(usize),
    Array,
}

const MAX_PRECISION: usize = 53;
const DEFAULT_PRECISION: usize = 6;
const INT_MAX: i64 = i32::MAX as i64;

#[derive(Clone, Copy)]
struct Spec {
    padding: u8,
    left_aligned: bool,
    always_signed: bool,
    width: usize,
    /// -1 asks `%g` for the shortest digits.
    precision: Option<i64>,
}

struct Formatter<'a> {
    rest: &'a [u8],
    values: &'a [Value],
    next_value: usize,
    /// The highest index that was asked for and is not there.
    missing: Option<usize>,
    output: StrBuf,
}

/// Formats as `sprintf` does.
pub fn format(vm: &mut Vm, format: &[u8], values: &[Value], source: Source) -> Result<Str> {
    let output = StrBuf::with_capacity(format.len() + 32);
    let mut formatter = Formatter { rest: format, values, next_value: 0, missing: None, output };
    while let Some(start) = memchr::memchr(b'%', formatter.rest) {
        formatter.output.append(&formatter.rest[..start]);
        formatter.rest = &formatter.rest[start + 1..];
        if formatter.eat(b'%') { formatter.output.push(b'%') } else { formatter.directive(vm)? }
    }
    formatter.output.append(formatter.rest);
    match (formatter.missing.map(|index| index + 1), source) {
        (None, _) => vm.check().map(|()| formatter.output.finish()),
        (Some(needed), Source::Array) => {
            Err(vm.value_error(format_args!("The arguments array must contain {needed} items, {} given", values.len())))
        }
        (Some(needed), Source::Arguments(others)) => {
            let message = format_args!("{} arguments are required, {} given", needed + others, values.len() + others);
            Err(vm.throw_new("ArgumentCountError", message))
        }
    }
}

/// Formats as `vsprintf` does.
pub fn format_array(vm: &mut Vm, template: &[u8], values: &Array) -> Result<Str> {
    format(vm, template, &values.values().map(Value::copied).collect::<Vec<_>>(), Source::Array)
}

impl<'a> Formatter<'a> {
    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    /// Saturates at `INT_MAX`, which is too large for every use.
    fn number(&mut self) -> Option<i64> {
        let (digits, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        self.rest = rest;
        digits.iter().map(|digit| i64::from(digit - b'0')).reduce(|sum, digit| (sum * 10 + digit).min(INT_MAX))
    }

    /// An explicit `n$`.
    fn position(&mut self, vm: &mut Vm) -> Result<Option<usize>> {
        let before = self.rest;
        match self.number().or(Some(0)).filter(|_| self.eat(b'$')) {
            Some(position @ 1..INT_MAX) => Ok(Some(position as usize - 1)),
            Some(_) => Err(vm.value_error(format_args!(
                "Argument number specifier must be greater than zero and less than {INT_MAX}"
            ))),
            None => {
                self.rest = before;
                Ok(None)
            }
        }
    }

    fn value(&mut self, position: Option<usize>) -> Option<&'a Value> {
        let index = position.unwrap_or(self.next_value);
        self.next_value += usize::from(position.is_none());
        if index >= self.values.len() {
            self.missing = self.missing.max(Some(index));
        }
        self.values.get(index)
    }

    /// A width or a precision given by `*`. `None` if its value is missing.
    fn starred(&mut self, vm: &mut Vm, what: &str) -> Result<Option<i64>> {
        let position = self.position(vm)?;
        let as_int =
            |value: &Value| value.as_int().ok_or_else(|| vm.value_error(format_args!("{what} must be an integer")));
        self.value(position).map(as_int).transpose()
    }

    /// Reads flags, width and precision. `None` if a value is missing.
    fn modifiers(&mut self, vm: &mut Vm, mut spec: Spec) -> Result<Option<Spec>> {
        loop {
            match *self.rest {
                [padding @ (b' ' | b'0'), ..] => spec.padding = padding,
                [b'-', ..] => spec.left_aligned = true,
                [b'+', ..] => spec.always_signed = true,
                [b'\'', padding, ..] => (spec.padding, self.rest) = (padding, &self.rest[1..]),
                [b'\''] => return Err(vm.value_error("Missing padding character")),
                _ => break,
            }
            self.rest = &self.rest[1..];
        }
        let width = if self.eat(b'*') { self.starred(vm, "Width")? } else { self.number().or(Some(0)) };
        spec.width = match width {
            None => return Ok(None),
            Some(width @ 0..INT_MAX) => bytes::reserve(vm, 1, width, 0)?,
            Some(_) => return Err(vm.value_error(format_args!("Width must be between 0 and {INT_MAX}"))),
        };
        if self.eat(b'.') {
            let (least, precision) =
                if self.eat(b'*') { (-1, self.starred(vm, "Precision")?) } else { (0, self.number().or(Some(0))) };
            spec.precision = match precision {
                None => return Ok(None),
                Some(-1..INT_MAX) => precision,
                Some(INT_MAX) if least < 0 => precision,
                Some(_) => return Err(vm.value_error(format_args!("Precision must be between {least} and {INT_MAX}"))),
            };
        }
        Ok(Some(spec))
    }

    fn directive(&mut self, vm: &mut Vm) -> Result {
        let mut spec = Spec { padding: b' ', left_aligned: false, always_signed: false, width: 0, precision: None };
        let mut position = None;
        if !self.rest.first().is_some_and(u8::is_ascii_alphabetic) {
            position = self.position(vm)?;
            let Some(modified) = self.modifiers(vm, spec)? else { return Ok(()) };
            spec = modified;
        }
        self.eat(b'l');
        let Some(value) = self.value(position) else { return Ok(()) };
        if spec.precision == Some(-1) && !matches!(self.rest, [b'g' | b'G' | b'h' | b'H', ..]) {
            return Err(vm.value_error("Precision -1 is only supported for \"g\", \"G\", \"h\" and \"H\" specifiers"));
        }
        let Some((&conversion, rest)) = self.rest.split_first() else {
            return Err(vm.value_error("Missing format specifier at end of string"));
        };
        self.rest = rest;
        let mut int = || value.as_int().unwrap_or_else(|| vm.to_int(value));
        // Zeros after an integer would change it.
        let integer_spec =
            Spec { padding: if spec.left_aligned && spec.padding == b'0' { b' ' } else { spec.padding }, ..spec };
        match conversion {
            b's' => {
                let text = value.as_str().map_or_else(|| vm.to_str(value), |text| Ok(text.clone()))?;
                self.pad(spec, b"", &text[..spec.precision.map_or(text.len(), |most| text.len().min(most as usize))]);
            }
            b'd' => {
                let number = int();
                self.pad(integer_spec, spec.sign(number < 0), &IntText::unsigned(number.unsigned_abs()));
            }
            b'u' => self.pad(integer_spec, b"", &IntText::unsigned(int() as u64)),
            b'c' => self.output.push(int() as u8),
            b'b' => self.power_of_two(spec, int(), 1, LOWER_HEX),
            b'o' => self.power_of_two(spec, int(), 3, LOWER_HEX),
            b'x' => self.power_of_two(spec, int(), 4, LOWER_HEX),
            b'X' => self.power_of_two(spec, int(), 4, UPPER_HEX),
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'h' | b'H' => {
                let number = vm.to_float(value);
                self.float(vm, spec, conversion, number);
            }
            b'%' => self.output.push(b'%'),
            other => {
                return Err(vm.value_error(format_args!("Unknown format specifier \"{}\"", Str::byte(other))));
            }
        }
        Ok(())
    }

    #[inline]
    fn pad(&mut self, spec: Spec, sign: &[u8], body: &[u8]) {
        let fill = spec.width.saturating_sub(sign.len() + body.len());
        let sign_leads = spec.left_aligned || spec.padding == b'0';
        if sign_leads {
            self.output.append(sign);
        }
        if !spec.left_aligned && fill > 0 {
            self.output.repeat(spec.padding, fill);
        }
        if !sign_leads {
            self.output.append(sign);
        }
        self.output.append(body);
        if spec.left_aligned {
            self.output.repeat(spec.padding, fill);
        }
    }

    fn power_of_two(&mut self, spec: Spec, number: i64, bits: u32, alphabet: &[u8; 16]) {
        let len = (64 - (number | 1).leading_zeros()).div_ceil(bits) as usize;
        let mut digits = [0; 64];
        for (place, digit) in digits[..len].iter_mut().rev().enumerate() {
            *digit = alphabet[(number as u64 >> (place as u32 * bits)) as usize & ((1 << bits) - 1)];
        }
        // PHP cuts these to nothing when they are given a precision.
        self.pad(spec, b"", &digits[..if spec.precision.is_some() { 0 } else { len }]);
    }

    fn float(&mut self, vm: &mut Vm, spec: Spec, conversion: u8, number: f64) {
        let mut precision = spec.precision.map_or(DEFAULT_PRECISION, |precision| precision.max(0) as usize);
        if precision > MAX_PRECISION {
            vm.function_notice(format_args!(
                "Requested precision of {precision} digits was truncated to PHP maximum of {MAX_PRECISION} digits"
            ));
            precision = MAX_PRECISION;
        }
        if !number.is_finite() {
            self.output.append(if number < 0.0 { "-" } else { "" });
            return self.output.append(if number.is_nan() { "NaN" } else { "INF" });
        }
        let (mut body, mut is_negative) = (StrBuf::new(), number < 0.0);
        match conversion {
            b'f' | b'F' => write!(body, "{:.precision$}", number.abs()),
            b'e' | b'E' => {
                let decimal = Decimal::new(number, Precision::Digits(precision as u16 + 1));
                body.push(decimal.digits()[0]);
                body.append(if precision > 0 { "." } else { "" });
                body.append(&decimal.digits()[1..]);
                body.repeat(b'0', precision + 1 - decimal.digits().len());
                write!(body, "E{:+}", decimal.point - 1);
            }
            _ => {
                let digits = if spec.precision == Some(-1) { -1 } else { precision as i64 };
                body.append(&*FloatText::new(number.abs(), Precision::from_setting(digits)));
                is_negative = number.is_sign_negative();
            }
        }
        if conversion.is_ascii_lowercase() {
            body.make_ascii_lowercase();
        }
        self.pad(spec, spec.sign(is_negative), &body);
    }
}

impl Spec {
    fn sign(self, is_negative: bool) -> &'static [u8] {
        match (is_negative, self.always_signed) {
            (true, _) => b"-",
            (_, true) => b"+",
            _ => b"",
        }
    }
}

#[php_function(pure)]
fn sprintf(vm: &mut Vm, format: &[u8], values: &[Value]) -> Result<Str> {
    self::format(vm, format, values, Source::Arguments(1))
}

#[php_function(pure)]
fn vsprintf(vm: &mut Vm, format: &[u8], values: &Array) -> Result<Str> {
    format_array(vm, format, values)
}

#[php_function]
fn printf(vm: &mut Vm, format: &[u8], values: &[Value]) -> Result<usize> {
    let text = sprintf(vm, format, values)?;
    vm.echo(&text);
    Ok(text.len())
}

#[php_function]
fn vprintf(vm: &mut Vm, format: &[u8], values: &Array) -> Result<usize> {
    let text = format_array(vm, format, values)?;
    vm.echo(&text);
    Ok(text.len())
}
