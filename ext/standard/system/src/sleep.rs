//! Waiting.

use std::time::{Duration, Instant};

use phpr_engine::prelude::*;

fn wait(vm: &mut Vm, time: Duration) {
    vm.host.flush();
    // Against a deadline: `thread::sleep` grows by the timer's slack at each signal, and a profiler sends many.
    let start = Instant::now();
    while let Some(left) = time.checked_sub(start.elapsed()) {
        std::thread::park_timeout(left);
    }
}

fn amount(vm: &mut Vm, position: usize, amount: i64) -> Result<u64> {
    u64::try_from(amount).map_err(|_| vm.argument_error(position, "must be greater than or equal to 0"))
}

#[php_function]
fn sleep(vm: &mut Vm, seconds: i64) -> Result<i64> {
    amount(vm, 1, seconds).map(|seconds| wait(vm, Duration::from_secs(seconds))).map(|()| 0)
}

#[php_function]
fn usleep(vm: &mut Vm, microseconds: i64) -> Result {
    amount(vm, 1, microseconds).map(|microseconds| wait(vm, Duration::from_micros(microseconds)))
}

#[php_function(returns = "array|bool")]
fn time_nanosleep(vm: &mut Vm, seconds: i64, nanoseconds: i64) -> Result<bool> {
    let (seconds, nanoseconds) = (amount(vm, 1, seconds)?, amount(vm, 2, nanoseconds)?);
    if nanoseconds > 999_999_999 {
        return Err(vm.value_error("Nanoseconds was not in the range 0 to 999 999 999 or seconds was negative"));
    }
    wait(vm, Duration::new(seconds, nanoseconds as u32));
    Ok(true)
}

#[php_function]
fn time_sleep_until(vm: &mut Vm, timestamp: f64) -> Result<bool> {
    const LATEST: u64 = u64::MAX / 1_000_000_000;
    if !(0.0..=LATEST as f64).contains(&timestamp) {
        return Err(vm.argument_error(1, format_args!("must be between 0 and {LATEST}")));
    }
    let left = Duration::from_secs_f64(timestamp).checked_sub(vm.host.now());
    match left {
        Some(left) => wait(vm, left),
        None => vm.function_warning("Argument #1 ($timestamp) must be greater than or equal to the current time"),
    }
    Ok(left.is_some())
}
