//! `Random\Randomizer`.

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_strings::bytes::reserve;

use crate::engines::{Engine, EngineObject, Generator, Secure, invalid_data};
use crate::generators::Twist;
use crate::source::{ATTEMPTS, Source, broken};

pub struct IntervalBoundary;

#[php_class(name = "Random\\IntervalBoundary", cases(ClosedOpen, ClosedClosed, OpenClosed, OpenOpen))]
impl IntervalBoundary {}

pub struct Randomizer;

static HANDLERS: ObjectHandlers =
    ObjectHandlers { cloneable: false, dynamic_properties: false, ..ObjectHandlers::DEFAULT };

fn engine_of(vm: &mut Vm, this: &Object) -> Result<EngineObject> {
    let engine = vm.read_property(this, &static_str!("engine"))?.into_object();
    engine.map(EngineObject).ok_or_else(|| vm.error("The random engine is not initialized"))
}

fn checked_length(vm: &mut Vm, position: usize, length: i64) -> Result<usize> {
    if length < 1 { Err(vm.argument_error(position, "must be greater than 0")) } else { reserve(vm, 1, length, 0) }
}

/// Goualard's γ-section: one of the evenly spaced floats between the bounds, each as likely. `None` if there is none.
fn float_between(vm: &mut Vm, mut engine: EngineObject, min: f64, max: f64, boundary: &[u8]) -> Result<Option<f64>> {
    let counts_down = min.abs() <= max.abs();
    let gap = if counts_down { max - max.next_down() } else { min.next_up() - min };
    let span = max / gap - min / gap;
    let error = if counts_down { -min / gap - (span - max / gap) } else { max / gap - (span + min / gap) };
    let whole = span as u64;
    let steps = whole + u64::from(whole as f64 != span || error > 0.0);
    let (has_min, has_max) = (boundary.starts_with(b"Closed"), boundary.ends_with(b"Closed"));
    let (has_near, has_far) = if counts_down { (has_max, has_min) } else { (has_min, has_max) };
    let first = u64::from(!has_near || (has_min && !has_max));
    let Some(most) = steps.checked_sub(u64::from(!has_min) + u64::from(!has_max)) else { return Ok(None) };
    let drawn = first + engine.up_to_with(vm, most, 8)?;
    let step = drawn - u64::from(has_near && first == 1);
    // The step is split so that neither part loses bits or overflows.
    let (high, low) = ((step >> 2) as f64, (step & 3) as f64);
    Ok(Some(match counts_down {
        true if has_far && step == steps => min,
        false if has_far && step == steps => max,
        true => 4.0 * (max / 4.0 - high * gap) - low * gap,
        false => 4.0 * (min / 4.0 + high * gap) + low * gap,
    }))
}

#[php_class(name = "Random\\Randomizer", final, handlers = HANDLERS)]
#[property(name = "engine", ty = "Random\\Engine", readonly)]
impl Randomizer {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("Random\\Engine")] engine: Option<&Object>) -> Result {
        let secure = vm.builtin_class(Secure::CLASS);
        let engine = engine.cloned().map_or_else(|| vm.instantiate(secure), Ok)?;
        vm.write_property(this, &static_str!("engine"), engine.into())
    }

    fn next_int(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok((engine_of(vm, this)?.draw(vm)?.0 >> 1) as i64)
    }

    fn next_float(vm: &mut Vm, this: &Object) -> Result<f64> {
        Ok((engine_of(vm, this)?.bytes(vm, 8)? >> 11) as f64 / (1u64 << 53) as f64)
    }

    fn get_float(
        vm: &mut Vm,
        this: &Object,
        min: f64,
        max: f64,
        #[optional]
        #[constant("Random\\IntervalBoundary::ClosedOpen")]
        #[ty("Random\\IntervalBoundary")]
        boundary: Option<&Object>,
    ) -> Result<f64> {
        let boundary = boundary.and_then(|case| case.slots()[0].as_str().cloned()).unwrap_or(static_str!("ClosedOpen"));
        if let Some(index) = [min, max].iter().position(|bound| !bound.is_finite()) {
            return Err(vm.argument_error(index + 1, "must be finite"));
        }
        let or_equal = if boundary == "ClosedClosed" { " or equal to" } else { "" };
        if max < min || (max == min && or_equal.is_empty()) {
            return Err(vm.argument_error(2, format_args!("must be greater than{or_equal} argument #1 ($min)")));
        }
        let engine = engine_of(vm, this)?;
        float_between(vm, engine, min, max, &boundary)?.ok_or_else(|| {
            vm.value_error(
                "The given interval is empty, there are no floats between argument #1 ($min) and argument #2 ($max).",
            )
        })
    }

    fn get_int(vm: &mut Vm, this: &Object, min: i64, max: i64) -> Result<i64> {
        if max < min {
            return Err(vm.argument_error(2, "must be greater than or equal to argument #1 ($min)"));
        }
        let mut engine = engine_of(vm, this)?;
        if let Some(Generator::Twister(twister)) = engine.0.native().as_deref_mut()
            && twister.twist == Twist::Legacy
        {
            return Ok(twister.scaled(min, max));
        }
        engine.between(vm, min, max)
    }

    fn get_bytes(vm: &mut Vm, this: &Object, length: i64) -> Result<Str> {
        let (length, mut engine, mut bytes) = (checked_length(vm, 1, length)?, engine_of(vm, this)?, StrBuf::new());
        while bytes.len() < length {
            let (bits, size) = engine.draw(vm)?;
            bytes.append(&bits.to_le_bytes()[..size.min(length - bytes.len())]);
        }
        Ok(bytes.finish())
    }

    fn get_bytes_from_string(vm: &mut Vm, this: &Object, string: &[u8], length: i64) -> Result<Str> {
        if string.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        let (length, mut engine, mut bytes) = (checked_length(vm, 2, length)?, engine_of(vm, this)?, StrBuf::new());
        let (mask, mut failures) = (string.len().next_power_of_two() - 1, 0);
        while bytes.len() < length {
            if string.len() > 256 {
                bytes.push(string[engine.index_below(vm, string.len())?]);
                continue;
            }
            let (bits, size) = engine.draw(vm)?;
            for &byte in &bits.to_le_bytes()[..size] {
                match string.get(usize::from(byte) & mask) {
                    _ if bytes.len() == length => break,
                    Some(&chosen) => {
                        bytes.push(chosen);
                        failures = 0;
                    }
                    None if failures == ATTEMPTS => return Err(broken(vm)),
                    None => failures += 1,
                }
            }
        }
        Ok(bytes.finish())
    }

    fn shuffle_array(vm: &mut Vm, this: &Object, array: &Array) -> Result<Array> {
        engine_of(vm, this)?.shuffled_array(vm, array)
    }

    fn shuffle_bytes(vm: &mut Vm, this: &Object, bytes: &Str) -> Result<Str> {
        engine_of(vm, this)?.shuffled_bytes(vm, bytes)
    }

    fn pick_array_keys(vm: &mut Vm, this: &Object, array: &Array, num: i64) -> Result<Array> {
        engine_of(vm, this)?.pick_keys(vm, array, num)
    }

    fn __serialize(this: &Object) -> Array {
        Array::from_iter([Vm::stored_properties(this)])
    }

    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        let interface = vm.builtin_class(Engine::CLASS);
        let members = data.get(0).and_then(Value::as_array).filter(|members| data.len() == 1 && members.len() == 1);
        match members.and_then(|members| members.get_named("engine")?.target().as_object()) {
            Some(engine) if engine.class().is_a(interface) => Self::__construct(vm, this, Some(engine)),
            _ => Err(invalid_data(vm, this)),
        }
    }
}
