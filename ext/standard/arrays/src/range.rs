//! `range`.

use phpr_engine::prelude::*;

use crate::element::reserve_elements;

const LONGEST: u64 = Array::MAX_LEN as u64;

#[derive(Clone, Copy)]
enum Bound {
    Number(Number),
    /// One digit, which is a character if the other bound is.
    Digit(u8),
    Character(u8),
}

impl Bound {
    fn read(vm: &mut Vm, position: usize, name: &str, value: &Value) -> Result<Bound> {
        let mut warn = |text| vm.function_warning(format_args!("Argument #{position} (${name}) must {text}"));
        let number = match value.view() {
            View::Int(number) => Number::Int(number),
            View::Float(number) => Number::Float(number),
            View::Str(text) => match (ops::parse_number(text), text.as_bytes()) {
                (_, &[digit @ b'0'..=b'9']) => return Ok(Bound::Digit(digit)),
                (Some(number), _) => number,
                (None, []) => {
                    warn("not be empty, casted to 0");
                    Number::Int(0)
                }
                (None, &[first, ref rest @ ..]) => {
                    if !rest.is_empty() {
                        warn("be a single byte, subsequent bytes are ignored");
                    }
                    return Ok(Bound::Character(first));
                }
            },
            _ => Number::Int(0),
        };
        require_finite(vm, position, number).map(|()| Bound::Number(number))
    }

    fn number(self) -> Number {
        match self {
            Bound::Number(number) => number,
            Bound::Digit(digit) => Number::Int((digit - b'0').into()),
            Bound::Character(_) => Number::Int(0),
        }
    }
}

fn require_finite(vm: &mut Vm, position: usize, number: Number) -> Result {
    let what = match number.to_float() {
        number if number.is_nan() => "NAN",
        number if number.is_infinite() => "INF",
        _ => return Ok(()),
    };
    Err(vm.argument_error(position, format_args!("must be a finite number, {what} provided")))
}

#[php_function(pure)]
fn range(
    vm: &mut Vm,
    #[ty("string|int|float")] start: &Value,
    #[ty("string|int|float")] end: &Value,
    #[default(1)] step: Number,
) -> Result<Array> {
    require_finite(vm, 3, step)?;
    let step = match step {
        Number::Int(i64::MIN) => return Err(vm.argument_error(3, format_args!("must be greater than {}", i64::MIN))),
        Number::Float(step) if ops::float_fits_int(step.abs()) && step as i64 as f64 == step => {
            Number::Int(step as i64)
        }
        other => other,
    };
    if step.to_float() == 0.0 {
        return Err(vm.argument_error(3, "cannot be 0"));
    }
    let (start, end) = (Bound::read(vm, 1, "start", start)?, Bound::read(vm, 2, "end", end)?);
    let lone_character = |number: &str, character: &str| {
        alloc::format!(
            "Argument {number} must be a single byte string if argument {character} is a single byte string, \
             argument {character} converted to 0"
        )
    };
    use Bound::{Character, Digit};
    match (start, end, step) {
        (Character(start) | Digit(start), Character(end) | Digit(end), Number::Int(step)) => {
            return whole_range(vm, start.into(), end.into(), step, |code| Str::byte(code as u8).into());
        }
        (Bound::Number(_), Character(_), _) => vm.function_warning(lone_character("#1 ($start)", "#2 ($end)")),
        (Character(_), Bound::Number(_), _) => vm.function_warning(lone_character("#2 ($end)", "#1 ($start)")),
        (Character(_), ..) | (_, Character(_), _) => vm.function_warning(
            "Argument #3 ($step) must be of type int when generating an array of characters, inputs converted to 0",
        ),
        _ => {}
    }
    match (start.number(), end.number(), step) {
        (Number::Int(start), Number::Int(end), Number::Int(step)) => whole_range(vm, start, end, step, Value::int),
        (start, end, step) => float_range(vm, start.to_float(), end.to_float(), step.to_float()),
    }
}

fn check_step(vm: &mut Vm, goes_the_wrong_way: bool, is_too_long: bool) -> Result {
    let message = match (goes_the_wrong_way, is_too_long) {
        (true, _) => "must be greater than 0 for increasing ranges",
        (_, true) => "must be less than the range spanned by argument #1 ($start) and argument #2 ($end)",
        _ => return Ok(()),
    };
    Err(vm.argument_error(3, message))
}

#[inline]
fn whole_range(vm: &mut Vm, start: i64, end: i64, step: i64, element: impl Fn(i64) -> Value) -> Result<Array> {
    let (distance, stride) = (start.abs_diff(end), step.abs());
    check_step(vm, start < end && step < 0, (1..stride as u64).contains(&distance))?;
    let steps = distance / stride as u64;
    if steps >= LONGEST - 1 {
        let (excess, low, high) = (steps - (LONGEST - 1), start.min(end), start.max(end));
        return Err(vm.value_error(format_args!(
            "The supplied range exceeds the maximum array size by {excess} elements: start={low}, end={high}, \
             step={stride}. Calculated size: {steps}. Maximum size: {LONGEST}."
        )));
    }
    reserve_elements(vm, steps as usize + 1)?;
    let step = if start > end { -stride } else { stride };
    Ok((0..steps as i64 + 1).map(|index| element(start.wrapping_add(index.wrapping_mul(step)))).collect())
}

fn float_range(vm: &mut Vm, start: f64, end: f64, step: f64) -> Result<Array> {
    let (distance, stride) = ((end - start).abs(), step.abs());
    check_step(vm, start < end && step < 0.0, distance != 0.0 && distance < stride)?;
    let (len, low, high) = (distance / stride + 1.0, start.min(end), start.max(end));
    if len >= LONGEST as f64 {
        let excess = len - LONGEST as f64;
        return Err(vm.value_error(format_args!(
            "The supplied range exceeds the maximum array size by {excess:.1} elements: start={low:.1}, end={high:.1}, \
             step={stride:.1}. Max size: {LONGEST}"
        )));
    }
    let (len, step) = ((len + 0.5) as usize, if start > end { -stride } else { stride });
    reserve_elements(vm, len)?;
    let elements = (0..len).map(|index| if index == 0 { start } else { start + index as f64 * step });
    Ok(elements.take_while(|element| (low..=high).contains(element)).collect())
}
