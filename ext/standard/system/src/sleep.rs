//! Waiting.

use std::time::{Duration, Instant};

use phpr_engine::prelude::*;
use phpr_engine::value::heap::{self, Interrupt};

/// The time that was left, if a signal that the script handles ended the wait.
fn wait(vm: &mut Vm, time: Duration) -> Option<Duration> {
    const LONGEST_NAP: Duration = Duration::from_secs(86_400);
    vm.host.flush();
    // Against a deadline: a sleep that restarts grows by the timer's slack at each signal, and a profiler sends many.
    let start = Instant::now();
    while let Some(left) = time.checked_sub(start.elapsed()) {
        if !crate::c_library::nap(left.min(LONGEST_NAP)) && heap::take_interrupt(Interrupt::Signal) {
            heap::raise(Interrupt::Signal);
            return Some(time.saturating_sub(start.elapsed()));
        }
    }
    None
}

fn amount(vm: &mut Vm, position: usize, amount: i64) -> Result<u64> {
    u64::try_from(amount).map_err(|_| vm.argument_error(position, "must be greater than or equal to 0"))
}

#[php_function]
fn sleep(vm: &mut Vm, seconds: i64) -> Result<i64> {
    let time = Duration::from_secs(amount(vm, 1, seconds)?);
    Ok(wait(vm, time).map_or(0, |left| left.as_secs() as i64))
}

#[php_function]
fn usleep(vm: &mut Vm, microseconds: i64) -> Result {
    amount(vm, 1, microseconds).map(|microseconds| _ = wait(vm, Duration::from_micros(microseconds)))
}

#[php_function(returns = "array|bool")]
fn time_nanosleep(vm: &mut Vm, seconds: i64, nanoseconds: i64) -> Result<Value> {
    let (seconds, nanoseconds) = (amount(vm, 1, seconds)?, amount(vm, 2, nanoseconds)?);
    if nanoseconds > 999_999_999 {
        return Err(vm.value_error("Nanoseconds was not in the range 0 to 999 999 999 or seconds was negative"));
    }
    let Some(left) = wait(vm, Duration::new(seconds, nanoseconds as u32)) else { return Ok(Value::TRUE) };
    let mut remainder = Array::new();
    remainder.set_named("seconds", left.as_secs() as i64);
    remainder.set_named("nanoseconds", left.subsec_nanos());
    Ok(remainder.into())
}

#[php_function]
fn time_sleep_until(vm: &mut Vm, timestamp: f64) -> Result<bool> {
    const LATEST: u64 = u64::MAX / 1_000_000_000;
    if !(0.0..=LATEST as f64).contains(&timestamp) {
        return Err(vm.argument_error(1, format_args!("must be between 0 and {LATEST}")));
    }
    let left = Duration::from_secs_f64(timestamp).checked_sub(vm.host.now());
    match left {
        Some(left) => _ = std::iter::successors(Some(left), |&left| wait(vm, left)).last(),
        None => vm.function_warning("Argument #1 ($timestamp) must be greater than or equal to the current time"),
    }
    Ok(left.is_some())
}
