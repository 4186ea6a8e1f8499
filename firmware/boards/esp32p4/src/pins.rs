//! The chip's general-purpose pins.

use esp_hal::gpio::{AnyPin, Flex, OutputConfig};
use phpr_firmware::board::{Direction, Level, Pin, Pins};

const COUNT: usize = 55;

/// A pin is left as it was at reset until a script names it.
pub struct ChipPins([Option<Flex<'static>>; COUNT]);

impl ChipPins {
    pub const UNTOUCHED: ChipPins = ChipPins([const { None }; COUNT]);

    fn driver(&mut self, Pin(number): Pin) -> &mut Flex<'static> {
        self.0[usize::from(number)].get_or_insert_with(|| {
            // SAFETY: no other driver is made for any pin.
            let mut driver = Flex::new(unsafe { AnyPin::steal(number) });
            driver.apply_output_config(&OutputConfig::default());
            driver.set_input_enable(true);
            driver
        })
    }
}

impl Pins for ChipPins {
    fn has(&self, Pin(number): Pin) -> bool {
        usize::from(number) < COUNT
    }

    fn set_direction(&mut self, pin: Pin, direction: Direction) {
        self.driver(pin).set_output_enable(direction == Direction::Output);
    }

    fn write(&mut self, pin: Pin, level: Level) {
        self.driver(pin).set_level((level == Level::High).into());
    }

    fn read(&mut self, pin: Pin) -> Level {
        if self.driver(pin).is_high() { Level::High } else { Level::Low }
    }
}
