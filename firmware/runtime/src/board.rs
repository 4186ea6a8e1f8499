//! What a board provides: wiring, storage and network.

use core::time::Duration;

pub use phpr_embed::Alarm;
pub use phpr_store::{Flash, FlashFault, SECTOR};

/// No method may allocate: the heap belongs to PHP, and can be reset.
pub trait Board {
    /// What scripts print.
    fn write_output(&mut self, bytes: &[u8]);
    /// Everything else.
    fn write_log(&mut self, bytes: &[u8]);
    fn uptime(&mut self) -> Duration;
    fn wait(&mut self, time: Duration);
    /// Fills `bytes` from a source fit for cryptography, and tells whether it could.
    fn fill_random(&mut self, bytes: &mut [u8]) -> bool;
    fn halt(&mut self, status: u8) -> !;

    /// As [`phpr_embed::System::set_alarm`].
    fn set_alarm(&mut self, _alarm: Option<(Duration, Alarm)>) -> bool {
        false
    }

    fn pins(&mut self) -> Option<&mut dyn Pins> {
        None
    }

    /// Where `store` keeps its values.
    fn flash(&mut self) -> Option<&mut dyn Flash> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Pin(pub u8);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    Input,
    Output,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    Low,
    High,
}

/// Only pins that it `has` are passed to the other methods.
pub trait Pins {
    fn has(&self, pin: Pin) -> bool;
    fn set_direction(&mut self, pin: Pin, direction: Direction);
    fn write(&mut self, pin: Pin, level: Level);
    /// An output reads as the level that it drives.
    fn read(&mut self, pin: Pin) -> Level;
}

pub trait Card {
    fn blocks(&self) -> u32;
    /// Tells whether the block could be read.
    fn read(&mut self, index: u32, block: &mut [u8; 512]) -> bool;
}

/// An Ethernet interface.
pub trait Network {
    fn hardware_address(&self) -> [u8; 6];
    /// The board's IPv4 address, the length of its network's prefix, and its gateway.
    fn address(&self) -> ([u8; 4], u8, [u8; 4]);
    /// Copies a frame that has arrived, and gives its length.
    fn receive(&mut self, frame: &mut [u8]) -> Option<usize>;
    fn send(&mut self, frame: &[u8]);
}

#[diagnostic::on_unimplemented(
    message = "the board `{Self}` has no slot for a card",
    label = "built with the `card` feature",
    note = "embed the files in the project, or choose a board that has a card"
)]
pub trait HasCard {
    /// Called once, and may allocate. `None` if the slot is empty.
    fn open_card(&mut self) -> Option<&'static mut dyn Card>;
}

#[diagnostic::on_unimplemented(
    message = "the board `{Self}` has no network",
    label = "built with the `network` feature",
    note = "a web server needs a board that has one"
)]
pub trait HasNetwork {
    /// Called once, and may allocate. `None` if the interface does not answer.
    fn open_network(&mut self) -> Option<&'static mut dyn Network>;
}

/// Asks a board for its hardware only if the feature that uses it is on.
macro_rules! when_enabled {
    ($feature:literal, $needed:ident, $alias:ident) => {
        #[cfg(not(feature = $feature))]
        #[doc(hidden)]
        pub use core::any::Any as $alias;
        #[cfg(feature = $feature)]
        #[doc(hidden)]
        pub use $needed as $alias;
    };
}

when_enabled!("card", HasCard, CardIfEnabled);
when_enabled!("network", HasNetwork, NetworkIfEnabled);
