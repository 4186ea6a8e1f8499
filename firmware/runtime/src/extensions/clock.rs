//! The time, and waiting.

use core::time::Duration;

use phpr_embed::System;
use phpr_embed::extension::*;

use crate::machine::{Machine, with_board};

/// Waits for a function's first argument, in some unit.
pub fn wait(vm: &mut Vm, amount: i64, unit: fn(u64) -> Duration) -> Result {
    let amount = u64::try_from(amount).map_err(|_| vm.argument_error(1, "must be greater than or equal to 0"))?;
    with_board(|board| board.wait(unit(amount)));
    Ok(())
}

#[php_function]
fn time() -> i64 {
    Machine.now().as_secs() as i64
}

#[php_function]
fn sleep(vm: &mut Vm, seconds: i64) -> Result<i64> {
    wait(vm, seconds, Duration::from_secs).map(|()| 0)
}

#[php_function]
fn usleep(vm: &mut Vm, microseconds: i64) -> Result {
    wait(vm, microseconds, Duration::from_micros)
}
