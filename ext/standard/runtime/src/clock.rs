//! The time, finer than a second.

use alloc::format;

use phpr_engine::prelude::*;

fn seconds(vm: &mut Vm) -> Value {
    Value::float(vm.host.now().as_micros() as f64 / 1e6)
}

#[php_function(returns = "string|float")]
fn microtime(vm: &mut Vm, #[default(false)] as_float: bool) -> Value {
    if as_float {
        return seconds(vm);
    }
    let now = vm.host.now();
    format!("0.{:06}00 {}", now.subsec_micros(), now.as_secs()).into()
}

#[php_function(returns = "array|int|float|false")]
fn hrtime(vm: &mut Vm, #[default(false)] as_number: bool) -> Value {
    let time = vm.host.monotonic_time();
    if as_number {
        return Value::int(time.as_nanos() as i64);
    }
    Array::from_iter([time.as_secs() as i64, time.subsec_nanos().into()]).into()
}

#[php_function(returns = "array|float")]
fn gettimeofday(vm: &mut Vm, #[default(false)] as_float: bool) -> Result<Value> {
    if as_float {
        return Ok(seconds(vm));
    }
    let now = vm.host.now();
    // Zones belong to the date extension, which a small build leaves out.
    let mut ask_date = |format: &str| match vm.find_function(b"idate") {
        Some(idate) => vm.call(&Callable::new(idate, Value::NULL), &[format.into()]).map(|part| vm.to_int(&part)),
        None => Ok(0),
    };
    let mut time = Array::new();
    time.set_named("sec", now.as_secs() as i64);
    time.set_named("usec", now.subsec_micros());
    time.set_named("minuteswest", -ask_date("Z")? / 60);
    time.set_named("dsttime", ask_date("I")?);
    Ok(time.into())
}
