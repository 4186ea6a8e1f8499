//! The board's pins.

use core::time::Duration;

use phpr_embed::extension::*;

use crate::board::{Direction, Level, Pin, Pins};
use crate::machine::with_board;

const GPIO_INPUT: i64 = 0;
const GPIO_OUTPUT: i64 = 1;

pub static EXTENSION: Extension = Extension {
    name: "gpio",
    functions: functions![gpio_available, gpio_mode, gpio_write, gpio_read, delay],
    constants: constants![GPIO_INPUT, GPIO_OUTPUT],
    ..Extension::EMPTY
};

fn with_pin<T>(vm: &mut Vm, number: i64, action: impl FnOnce(&mut dyn Pins, Pin) -> T) -> Result<T> {
    let outcome = with_board(|board| {
        let (pins, pin) = (board.pins()?, Pin(number.try_into().ok()?));
        pins.has(pin).then(|| action(pins, pin))
    });
    outcome.ok_or_else(|| vm.argument_error(1, "must be a pin of this board"))
}

#[php_function]
fn gpio_available() -> bool {
    with_board(|board| board.pins().is_some())
}

#[php_function]
fn gpio_mode(vm: &mut Vm, pin: i64, mode: i64) -> Result {
    let direction = match mode {
        GPIO_INPUT => Direction::Input,
        GPIO_OUTPUT => Direction::Output,
        _ => return Err(vm.argument_error(2, "must be either GPIO_INPUT or GPIO_OUTPUT")),
    };
    with_pin(vm, pin, |pins, pin| pins.set_direction(pin, direction))
}

#[php_function]
fn gpio_write(vm: &mut Vm, pin: i64, level: i64) -> Result {
    with_pin(vm, pin, |pins, pin| pins.write(pin, if level == 0 { Level::Low } else { Level::High }))
}

#[php_function]
fn gpio_read(vm: &mut Vm, pin: i64) -> Result<i64> {
    with_pin(vm, pin, |pins, pin| (pins.read(pin) == Level::High).into())
}

#[php_function]
fn delay(vm: &mut Vm, ms: i64) -> Result {
    super::clock::wait(vm, ms.max(0), Duration::from_millis)
}
