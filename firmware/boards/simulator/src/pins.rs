//! Pins that are wired to nothing, and log their changes.

use core::fmt::{self, Write};
use core::marker::PhantomData;

use phpr_firmware::board::{Direction, Level, Pin, Pins};

use crate::{File, Processor, write_all};

/// As many as the ESP32-P4 has.
const COUNT: usize = 55;

pub struct LoggedPins<P> {
    log: File,
    directions: [Option<Direction>; COUNT],
    levels: [Option<Level>; COUNT],
    processor: PhantomData<P>,
}

impl<P> LoggedPins<P> {
    pub fn new(log: File) -> Self {
        LoggedPins { log, directions: [None; COUNT], levels: [None; COUNT], processor: PhantomData }
    }
}

impl<P: Processor> Write for LoggedPins<P> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        write_all::<P>(self.log, text.as_bytes()).then_some(()).ok_or(fmt::Error)
    }
}

impl<P: Processor> Pins for LoggedPins<P> {
    fn has(&self, Pin(number): Pin) -> bool {
        usize::from(number) < COUNT
    }

    fn set_direction(&mut self, Pin(number): Pin, direction: Direction) {
        if self.directions[usize::from(number)].replace(direction) != Some(direction) {
            _ = writeln!(self, "gpio {number}: {}", if direction == Direction::Input { "input" } else { "output" });
        }
    }

    fn write(&mut self, Pin(number): Pin, level: Level) {
        if self.levels[usize::from(number)].replace(level) != Some(level) {
            _ = writeln!(self, "gpio {number}: {}", if level == Level::Low { "low" } else { "high" });
        }
    }

    fn read(&mut self, Pin(number): Pin) -> Level {
        let is_driven = self.directions[usize::from(number)] == Some(Direction::Output);
        self.levels[usize::from(number)].filter(|_| is_driven).unwrap_or(Level::Low)
    }
}
