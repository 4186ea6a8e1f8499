//! `sscanf`.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use phpr_engine::prelude::*;

use crate::bytes::ByteSet;

/// PHP's limit on `%n$` when the results are returned as an array.
const MAX_POSITION: usize = 255;

enum Conversion {
    Consumed,
    /// A radix of zero is taken from the number's prefix.
    Integer {
        radix: u32,
        is_unsigned: bool,
    },
    Float,
    Word,
    Characters,
    Set(ByteSet),
}

enum Step {
    Blanks,
    Literal(u8),
    Field { conversion: Conversion, width: usize, target: Option<usize> },
}

type Problem = String;

fn take_while<'a>(text: &mut &'a [u8], belongs: impl Fn(u8) -> bool) -> &'a [u8] {
    text.split_off(..text.iter().take_while(|&&byte| belongs(byte)).count()).unwrap_or_default()
}

fn eat(text: &mut &[u8], choices: &[u8]) -> bool {
    text.first().is_some_and(|byte| choices.contains(byte)) && text.split_off_first().is_some()
}

fn parse_set(format: &mut &[u8]) -> Option<ByteSet> {
    let is_negated = eat(format, b"^");
    let mut list = format.split_off(..1 + memchr::memchr(b']', format.get(1..)?)?)?;
    format.split_off_first();
    let mut members = ByteSet::default();
    while let Some(&first) = list.split_off_first() {
        let last = if list.len() > 1 && eat(&mut list, b"-") { *list.split_off_first()? } else { first };
        (first.min(last)..=first.max(last)).for_each(|byte| members.insert(byte));
    }
    Some(ByteSet::of(&(1..=255).filter(|&byte| members.has(byte) != is_negated).collect::<Vec<_>>()))
}

fn parse_conversion(format: &mut &[u8]) -> core::result::Result<Conversion, Problem> {
    let integer = |radix| Conversion::Integer { radix, is_unsigned: false };
    eat(format, b"lLh");
    Ok(match format.split_off_first().copied().unwrap_or(0) {
        b'n' => Conversion::Consumed,
        b'd' | b'D' => integer(10),
        b'i' => integer(0),
        b'o' => integer(8),
        b'x' | b'X' => integer(16),
        b'u' => Conversion::Integer { radix: 10, is_unsigned: true },
        b'f' | b'e' | b'E' | b'g' => Conversion::Float,
        b's' => Conversion::Word,
        b'c' => Conversion::Characters,
        b'[' => Conversion::Set(parse_set(format).ok_or("Unmatched [ in format string")?),
        0 => return Err("Bad scan conversion character \"".into()),
        other => return Err(format!("Bad scan conversion character \"{}\"", Str::byte(other))),
    })
}

/// The steps, and the number of results.
fn parse(mut format: &[u8], variables: usize) -> core::result::Result<(Vec<Step>, usize), Problem> {
    let (mut steps, mut uses, mut next, mut is_numbered) = (Vec::new(), vec![0; variables], 0, None);
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || eat(&mut format, b"%") {
            steps.push(if ops::is_space(byte) { Step::Blanks } else { Step::Literal(byte) });
            continue;
        }
        let number = |format: &mut &[u8]| ops::str_to_int(take_while(format, |byte| byte.is_ascii_digit())) as usize;
        let (is_skipped, has_digits) = (eat(&mut format, b"*"), format.first().is_some_and(u8::is_ascii_digit));
        let mut width = number(&mut format);
        let has_position = !is_skipped && has_digits && eat(&mut format, b"$");
        if !is_skipped && *is_numbered.get_or_insert(has_position) != has_position {
            return Err("cannot mix \"%\" and \"%n$\" conversion specifiers".into());
        }
        if has_position {
            if !(1..=if variables > 0 { variables } else { MAX_POSITION }).contains(&width) {
                return Err("\"%n$\" argument index out of range".into());
            }
            (next, width) = (width - 1, number(&mut format));
        } else if !is_skipped && variables > 0 && next >= variables {
            return Err("Different numbers of variable names and field specifiers".into());
        }
        steps.push(Step::Field {
            conversion: parse_conversion(&mut format)?,
            width,
            target: (!is_skipped).then_some(next),
        });
        if !is_skipped {
            uses.resize(uses.len().max(next + 1), 0);
            uses[next] += 1;
            next += 1;
        }
    }
    match uses.iter().find(|&&count| count > 1 || (count == 0 && variables > 0)) {
        Some(0) => Err("Variable is not assigned by any conversion specifiers".into()),
        Some(_) => Err("Variable is assigned by multiple \"%n$\" conversion specifiers".into()),
        None => Ok((steps, uses.len())),
    }
}

fn read_integer(field: &mut &[u8], radix: u32, is_unsigned: bool) -> Option<Value> {
    let is_negative = field.starts_with(b"-");
    eat(field, b"+-");
    let radix = match (radix, *field) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => field.split_off(..2).map(|_| 16)?,
        (0, [b'0', ..]) => 8,
        (0, _) => 10,
        _ => radix,
    };
    let digits = take_while(field, |byte| char::from(byte).is_digit(radix)).iter();
    let digits = digits.filter_map(|&byte| char::from(byte).to_digit(radix)).map(i128::from);
    let magnitude = digits.reduce(|sum, digit| (sum * i128::from(radix) + digit).min(1 << 64))?;
    let number = if is_negative { -magnitude } else { magnitude };
    Some(match if magnitude > u64::MAX.into() { u64::MAX } else { number as u64 } {
        large if is_unsigned && large > i64::MAX as u64 => Str::new(&ops::IntText::unsigned(large)).into(),
        small if is_unsigned => (small as i64).into(),
        _ => (number.clamp(i64::MIN.into(), i64::MAX.into()) as i64).into(),
    })
}

fn read_float(field: &mut &[u8]) -> Option<Value> {
    let (whole, digits) = (*field, |text: &mut &[u8]| take_while(text, |byte| byte.is_ascii_digit()).len());
    eat(field, b"+-");
    if digits(field) + if eat(field, b".") { digits(field) } else { 0 } == 0 {
        return None;
    }
    let mut exponent = *field;
    if eat(&mut exponent, b"eE") {
        eat(&mut exponent, b"+-");
        *field = if digits(&mut exponent) > 0 { exponent } else { field };
    }
    Some(ops::str_to_float(&whole[..whole.len() - field.len()]).into())
}

impl Conversion {
    fn read(&self, text: &mut &[u8], width: usize) -> Option<Value> {
        let width = match (self, width) {
            (Self::Characters, 0) => 1,
            (Self::Integer { .. } | Self::Float, 0 | 64..) => 63,
            (_, 0) => usize::MAX,
            _ => width,
        };
        let mut field = &text[..width.min(text.len())];
        let available = field.len();
        let value = match *self {
            Self::Integer { radix, is_unsigned } => read_integer(&mut field, radix, is_unsigned)?,
            Self::Float => read_float(&mut field)?,
            Self::Set(set) => Some(take_while(&mut field, |byte| set.has(byte))).filter(|run| !run.is_empty())?.into(),
            _ => take_while(&mut field, |byte| !ops::is_space(byte)).into(),
        };
        *text = &text[available - field.len()..];
        Some(value)
    }
}

/// Scans as `sscanf` does. `variables` are references, or there are none and the results are returned.
pub fn scan(vm: &mut Vm, string: &[u8], format: &[u8], variables: &[Value]) -> Result<Value> {
    let [string, format] = [string, format].map(|mut text| take_while(&mut text, |byte| byte != 0));
    let (steps, count) = parse(format, variables.len()).map_err(|problem| vm.value_error(problem))?;
    let (mut rest, mut results, mut conversions) = (string, vec![Value::NULL; count], 0);
    let mut ran_out = false;
    for step in &steps {
        let skips_blanks = !matches!(
            step,
            Step::Literal(_)
                | Step::Field { conversion: Conversion::Consumed | Conversion::Characters | Conversion::Set(_), .. }
        );
        take_while(&mut rest, |byte| skips_blanks && ops::is_space(byte));
        let (value, target) = match step {
            Step::Blanks => continue,
            Step::Field { conversion: Conversion::Consumed, target, .. } => {
                ((string.len() - rest.len()).into(), target)
            }
            Step::Literal(byte) if eat(&mut rest, &[*byte]) => continue,
            Step::Field { conversion, width, target }
                if !rest.is_empty()
                    && let Some(value) = conversion.read(&mut rest, *width) =>
            {
                (value, target)
            }
            _ => {
                ran_out = matches!(
                    (step, rest),
                    (_, [])
                        | (Step::Field { conversion: Conversion::Integer { .. } | Conversion::Float, .. }, b"-" | b"+")
                );
                break;
            }
        };
        conversions += 1;
        match target.map(|index| (index, variables.get(index).and_then(Value::as_reference))) {
            Some((_, Some(variable))) => vm.assign_reference(variable, value)?,
            Some((index, None)) => results[index] = value,
            None => {}
        }
    }
    Ok(match (variables.is_empty(), ran_out && conversions == 0) {
        (true, true) => Value::NULL,
        (true, false) => results.into_iter().collect::<Array>().into(),
        (false, true) => Value::int(-1),
        (false, false) => Value::int(conversions),
    })
}

#[php_function(returns = "array|int|null")]
fn sscanf(vm: &mut Vm, string: &[u8], format: &[u8], #[by_reference] vars: &[Value]) -> Result<Value> {
    scan(vm, string, format, vars)
}
