//! What the QEMU boards share. Their console, flash and entropy are files of the machine that runs QEMU, which both
//! architectures can ask it to open.

#![no_std]

mod flash;
mod pins;

use core::ffi::CStr;
use core::time::Duration;

use phpr_firmware::board::{Alarm, Card, Flash, HasCard, HasNetwork, Network, Pins};
use phpr_firmware::{Board, Layout};

/// A file that QEMU has open.
#[derive(Clone, Copy)]
pub struct File(pub usize);

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Update,
}

/// What differs between the architectures.
pub trait Processor: 'static {
    fn standard_output() -> File;
    fn standard_error() -> File;
    fn open(path: &CStr, access: Access) -> Option<File>;
    /// Gives the number of bytes read.
    fn read(file: File, bytes: &mut [u8]) -> usize;
    /// Gives the number of bytes written.
    fn write(file: File, bytes: &[u8]) -> usize;
    fn seek(file: File, offset: usize) -> bool;
    fn exit(status: u8) -> !;
    fn uptime() -> Duration;
    /// May end early.
    fn doze(time: Duration);

    fn set_alarm(_alarm: Option<(Duration, Alarm)>) -> bool {
        false
    }
}

/// For a machine that has devices.
pub trait Peripherals {
    fn open_card() -> Option<&'static mut dyn Card>;
    fn open_network() -> Option<&'static mut dyn Network>;
}

#[diagnostic::do_not_recommend]
impl<P: Peripherals> HasCard for Simulator<P> {
    fn open_card(&mut self) -> Option<&'static mut dyn Card> {
        P::open_card()
    }
}

#[diagnostic::do_not_recommend]
impl<P: Peripherals> HasNetwork for Simulator<P> {
    fn open_network(&mut self) -> Option<&'static mut dyn Network> {
        P::open_network()
    }
}

/// As the board's linker script has it.
pub fn layout() -> Layout {
    unsafe extern "C" {
        static mut _heap_start: u8;
        static mut _heap_end: u8;
        static mut _stack_start: u8;
        static mut _stack_end: u8;
        static _project_start: u8;
        static _project_end: u8;
    }
    let span = |start: *const u8, end: *const u8| start.expose_provenance()..end.addr();
    let project = span(&raw const _project_start, &raw const _project_end);
    Layout {
        heap: span(&raw const _heap_start, &raw const _heap_end),
        stack: span(&raw const _stack_start, &raw const _stack_end),
        // SAFETY: it is RAM that nothing writes to.
        project: unsafe {
            core::slice::from_raw_parts(core::ptr::with_exposed_provenance(project.start), project.len())
        },
    }
}

/// Tells whether all of it could be written.
fn write_all<P: Processor>(file: File, mut bytes: &[u8]) -> bool {
    while let count @ 1.. = if bytes.is_empty() { 0 } else { P::write(file, bytes) } {
        bytes = &bytes[count..];
    }
    bytes.is_empty()
}

pub struct Simulator<P> {
    output: File,
    log: File,
    entropy: Option<File>,
    pins: pins::LoggedPins<P>,
    flash: Option<flash::FileFlash<P>>,
}

impl<P: Processor> Simulator<P> {
    /// # Safety
    /// Call it once.
    pub unsafe fn open() -> Self {
        let log = P::standard_error();
        Simulator {
            output: P::standard_output(),
            log,
            entropy: P::open(c"/dev/urandom", Access::Read),
            pins: pins::LoggedPins::new(log),
            // `firmware/run` puts it in QEMU's working directory.
            flash: P::open(c"flash", Access::Update).and_then(|file| flash::FileFlash::load(file)),
        }
    }
}

/// What a shell reports of a program whose reader has gone.
const BROKEN_PIPE: u8 = 141;

impl<P: Processor> Board for Simulator<P> {
    fn write_output(&mut self, bytes: &[u8]) {
        if !write_all::<P>(self.output, bytes) {
            P::exit(BROKEN_PIPE)
        }
    }

    fn write_log(&mut self, bytes: &[u8]) {
        write_all::<P>(self.log, bytes);
    }

    fn uptime(&mut self) -> Duration {
        P::uptime()
    }

    fn wait(&mut self, time: Duration) {
        let end = P::uptime().saturating_add(time);
        while let Some(left) = end.checked_sub(P::uptime()) {
            P::doze(left.min(Duration::from_secs(1)));
        }
    }

    fn fill_random(&mut self, bytes: &mut [u8]) -> bool {
        self.entropy.is_some_and(|source| bytes.chunks_mut(256).all(|part| P::read(source, part) == part.len()))
    }

    fn halt(&mut self, status: u8) -> ! {
        P::exit(status)
    }

    fn set_alarm(&mut self, alarm: Option<(Duration, Alarm)>) -> bool {
        P::set_alarm(alarm)
    }

    fn pins(&mut self) -> Option<&mut dyn Pins> {
        Some(&mut self.pins)
    }

    fn flash(&mut self) -> Option<&mut dyn Flash> {
        self.flash.as_mut().map(|flash| flash as _)
    }
}
