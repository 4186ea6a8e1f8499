//! `pack` and `unpack`. Machine sizes and byte order are those of a 64-bit little-endian PHP on every target.

use phpr_engine::prelude::*;

use crate::bytes::{self, LOWER_HEX, hex_digit};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy)]
struct Numeric {
    kind: Kind,
    size: usize,
    is_big_endian: bool,
}

impl Numeric {
    #[inline(always)]
    fn of(code: u8) -> Option<Self> {
        static BY_CODE: [Option<Numeric>; 128] = {
            let (mut table, mut code) = ([None; 128], 0);
            while code < table.len() {
                table[code] = Numeric::described_by(code as u8);
                code += 1;
            }
            table
        };
        *BY_CODE.get(usize::from(code))?
    }

    const fn described_by(code: u8) -> Option<Self> {
        let (kind, size) = match code {
            b'c' => (Kind::Signed, 1),
            b'C' => (Kind::Unsigned, 1),
            b's' => (Kind::Signed, 2),
            b'S' | b'n' | b'v' => (Kind::Unsigned, 2),
            b'i' | b'l' => (Kind::Signed, 4),
            b'I' | b'L' | b'N' | b'V' => (Kind::Unsigned, 4),
            b'q' | b'Q' | b'J' | b'P' => (Kind::Signed, 8),
            b'f' | b'g' | b'G' => (Kind::Float, 4),
            b'd' | b'e' | b'E' => (Kind::Float, 8),
            _ => return None,
        };
        Some(Self { kind, size, is_big_endian: matches!(code, b'n' | b'N' | b'J' | b'G' | b'E') })
    }

    #[inline(always)]
    fn write(self, vm: &mut Vm, value: &Value, output: &mut StrBuf) {
        let bits = match (self.kind, self.size) {
            (Kind::Float, 4) => (vm.to_float(value) as f32).to_bits().into(),
            (Kind::Float, _) => vm.to_float(value).to_bits(),
            _ => value.as_int().unwrap_or_else(|| vm.to_int(value)) as u64,
        };
        let bits = if self.is_big_endian { bits.swap_bytes() >> (64 - 8 * self.size) } else { bits };
        output.append(&bits.to_le_bytes()[..self.size]);
    }

    #[inline(always)]
    fn read(self, field: &[u8]) -> Value {
        let unused = 64 - 8 * self.size;
        let big_endian = match field.try_into() {
            Ok(word) => u32::from_be_bytes(word).into(),
            Err(_) => field.iter().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte)),
        };
        let bits = if self.is_big_endian { big_endian } else { big_endian.swap_bytes() >> unused };
        match (self.kind, self.size) {
            (Kind::Float, 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (Kind::Float, _) => f64::from_bits(bits).into(),
            (Kind::Signed, _) => ((bits << unused) as i64 >> unused).into(),
            (Kind::Unsigned, _) => (bits as i64).into(),
        }
    }
}

const MAX_COUNT: usize = i32::MAX as usize;

/// Takes a code and its count off the format; no count stands for `*`. A count past [`MAX_COUNT`] is one more than it.
#[inline(always)]
fn next_code(format: &mut &[u8]) -> Option<(u8, Option<usize>)> {
    let code = *format.split_off_first()?;
    if let Some(rest) = format.strip_prefix(b"*") {
        *format = rest;
        return Some((code, None));
    }
    let digits = format.split_off(..format.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    let count = digits.iter().map(|digit| u64::from(digit - b'0'));
    Some((code, Some(count.reduce(|sum, digit| (sum * 10 + digit).min(MAX_COUNT as u64 + 1)).unwrap_or(1) as usize)))
}

fn pack_hex(vm: &mut Vm, code: u8, digits: &[u8], count: usize, output: &mut StrBuf) {
    if count > digits.len() {
        vm.function_warning(format_args!("Type {}: not enough characters in string", char::from(code)));
    }
    for pair in digits[..count.min(digits.len())].chunks(2) {
        let mut byte = 0;
        for (&digit, shift) in pair.iter().zip(if code == b'H' { [4, 0] } else { [0, 4] }) {
            let nibble = hex_digit(digit).unwrap_or_else(|| {
                vm.function_warning(format_args!("Type {}: illegal hex digit {}", char::from(code), Str::byte(digit)));
                0
            });
            byte |= nibble << shift;
        }
        output.push(byte);
    }
}

fn format_error(vm: &mut Vm, code: u8, why: &str) -> Throw {
    vm.value_error(format_args!("Type {}: {why}", Str::byte(code)))
}

/// The format's own faults are reported before any value is converted.
fn check_format(vm: &mut Vm, mut format: &[u8], mut values: usize) -> Result {
    while let Some((code, count)) = next_code(&mut format) {
        let (needed, shortage) = match code {
            b'a' | b'A' | b'Z' | b'h' | b'H' => (1, "not enough arguments"),
            b'x' | b'X' | b'@' => {
                if count.is_none() {
                    vm.function_warning(format_args!("Type {}: '*' ignored", char::from(code)));
                }
                continue;
            }
            _ if Numeric::of(code).is_some() => (count.unwrap_or(values), "too few arguments"),
            _ => return Err(format_error(vm, code, "unknown format code")),
        };
        values = values.checked_sub(needed).ok_or_else(|| format_error(vm, code, shortage))?;
    }
    if values > 0 {
        vm.function_warning(format_args!("{values} arguments unused"));
    }
    Ok(())
}

#[php_function(pure)]
fn pack(vm: &mut Vm, mut format: &[u8], mut values: &[Value]) -> Result<Str> {
    check_format(vm, format, values.len())?;
    let mut output = StrBuf::new();
    while let Some((code, count)) = next_code(&mut format) {
        let fill = |vm: &mut Vm, output: &mut StrBuf, byte, count: usize| {
            if output.len().saturating_add(count) > MAX_COUNT {
                return Err(format_error(vm, code, "integer overflow in format string"));
            }
            bytes::reserve(vm, 1, count as i64, 0).map(|count| output.repeat(byte, count))
        };
        match (code, Numeric::of(code)) {
            (_, Some(numeric)) => {
                let taken = values.split_off(..count.unwrap_or(values.len())).unwrap_or_default();
                taken.iter().for_each(|value| numeric.write(vm, value, &mut output));
            }
            (b'a' | b'A' | b'Z' | b'h' | b'H', _) => {
                let value = values.split_off_first().cloned().unwrap_or_default();
                let (text, terminator) = (vm.to_str(&value)?, usize::from(code == b'Z'));
                let count = count.unwrap_or(text.len() + terminator);
                if matches!(code, b'h' | b'H') {
                    pack_hex(vm, code, &text, count, &mut output);
                } else {
                    let kept = text.len().min(count.saturating_sub(terminator));
                    output.append(&text[..kept]);
                    fill(vm, &mut output, if code == b'A' { b' ' } else { 0 }, count - kept)?;
                }
            }
            _ => {
                let (count, len) = (count.unwrap_or(1), output.len());
                if code == b'X' && count > len {
                    vm.function_warning("Type X: outside of string");
                }
                let end = match code {
                    b'x' => len.saturating_add(count),
                    b'X' => len.saturating_sub(count),
                    _ => count,
                };
                output.truncate(end);
                fill(vm, &mut output, 0, end.saturating_sub(len))?;
            }
        }
    }

    Ok(output.finish())
}

fn unpack_text(code: u8, field: &[u8], count: Option<usize>) -> Str {
    let end = match code {
        b'a' => field.len(),
        b'A' => field.iter().rposition(|byte| !b"\0 \t\r\n".contains(byte)).map_or(0, |last| last + 1),
        b'Z' => memchr::memchr(0, field).unwrap_or(field.len()),
        _ => {
            let shifts = if code == b'H' { [4, 0] } else { [0, 4] };
            let digits = field.iter().flat_map(|byte| shifts.map(|shift| LOWER_HEX[usize::from(byte >> shift & 15)]));
            return Str::build(count.unwrap_or(field.len() * 2), |hex| {
                hex.iter_mut().zip(digits).for_each(|(to, digit)| *to = digit)
            });
        }
    };
    Str::new(&field[..end])
}

/// Follows `X` or `@`.
fn seek(vm: &mut Vm, code: u8, count: Option<usize>, position: usize, len: usize) -> usize {
    match (code, count) {
        (b'X', None) => {
            vm.function_warning("Type X: '*' ignored");
            position.saturating_sub(1)
        }
        (b'X', Some(count)) => position.saturating_sub(count),
        (_, Some(0)) => position,
        (_, Some(target)) if target <= len => target,
        _ => {
            vm.function_warning("Type @: outside of string");
            position
        }
    }
}

#[php_function(pure)]
fn unpack(vm: &mut Vm, mut format: &[u8], string: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<Array>> {
    let data = usize::try_from(offset).ok().and_then(|offset| string.get(offset..));
    let data = data.ok_or_else(|| vm.argument_error(3, "must be contained in argument #2 ($data)"))?;
    let (mut fields, mut position) = (Array::new(), 0);
    while let Some((code, count)) = next_code(&mut format) {
        if count > Some(MAX_COUNT) {
            vm.function_warning(format_args!("Type {}: integer overflow", Str::byte(code)));
            return Ok(None);
        }
        let name = &format[..format.iter().position(|&byte| byte == b'/').unwrap_or(format.len())];
        format = format.get(name.len() + 1..).unwrap_or_default();
        let (name, left, numeric) = (&name[..name.len().min(200)], data.len() - position, Numeric::of(code));
        let (size, repeats) = match (code, numeric) {
            (_, Some(numeric)) => (numeric.size, count),
            (b'x', _) => (1, count),
            (b'a' | b'A' | b'Z', _) => (count.unwrap_or(left), Some(1)),
            (b'h' | b'H', _) => (count.map_or(left, |digits| digits.div_ceil(2)), Some(1)),
            (b'X' | b'@', _) => {
                position = seek(vm, code, count, position, data.len());
                continue;
            }
            _ => return Err(vm.value_error(format_args!("Invalid format type {}", Str::byte(code)))),
        };
        let times = repeats.unwrap_or_else(|| left / size);
        if let (Some(numeric), [], 1..) = (numeric, name, times)
            && fields.is_empty()
            && let Some(run) = times.checked_mul(size).and_then(|len| data[position..].get(..len))
        {
            // The keys start at one.
            fields = Array::with_capacity(times + 1);
            fields.set(1, numeric.read(&run[..size]));
            (1..times).for_each(|index| fields.push(numeric.read(&run[index * size..][..size])));
            position += run.len();
            continue;
        }
        for number in 1..=times as i64 {
            let Some(field) = data[position..].get(..size) else {
                let (code, left) = (char::from(code), data.len() - position);
                let verb = if left == 1 { "was" } else { "were" };
                vm.function_warning(format_args!(
                    "Type {code}: not enough input values, need {size} values but only {left} {verb} provided"
                ));
                return Ok(None);
            };
            // PHP reads the rest as hexadecimal without moving past it.
            position += if matches!((code, count), (b'h' | b'H', None)) { 0 } else { size };
            let value = match numeric {
                Some(numeric) => numeric.read(field),
                None if code == b'x' => continue,
                None => unpack_text(code, field, count).into(),
            };
            let key = match (name, repeats) {
                ([], _) => Key::Int(number),
                (_, Some(1)) => Key::normalized(name.into()),
                _ => Key::normalized(Str::concat(&[name, &ops::IntText::new(number)])),
            };
            fields.set(&key, value);
        }
    }
    Ok(Some(fields))
}
