//! The board `qemu-system-riscv32 -M virt`, with a virtio disk as its card and a virtio network.

#![no_std]
#![no_main]

extern crate alloc;

mod semihosting;
mod timer;
mod virtio;

use core::ffi::CStr;
use core::time::Duration;

use phpr_firmware::board::{Alarm, Card, Network};
use phpr_simulator::{Access, File, Peripherals, Processor, Simulator};

use semihosting::{Mode, Operation, call};

core::arch::global_asm!(include_str!("start.s"));

struct Riscv;

impl Processor for Riscv {
    fn standard_output() -> File {
        File(semihosting::open(c":tt", Mode::Write))
    }

    fn standard_error() -> File {
        File(semihosting::open(c":tt", Mode::Append))
    }

    fn open(path: &CStr, access: Access) -> Option<File> {
        let mode = match access {
            Access::Read => Mode::Read,
            Access::Update => Mode::Update,
        };
        Some(File(semihosting::open(path, mode))).filter(|file| file.0 != usize::MAX)
    }

    fn read(file: File, bytes: &mut [u8]) -> usize {
        // SAFETY: QEMU writes within the slice.
        let left = unsafe { call(Operation::Read, &[file.0, bytes.as_mut_ptr().expose_provenance(), bytes.len()]) };
        bytes.len().saturating_sub(left)
    }

    fn write(file: File, bytes: &[u8]) -> usize {
        // SAFETY: QEMU only reads the slice.
        let left = unsafe { call(Operation::Write, &[file.0, bytes.as_ptr().expose_provenance(), bytes.len()]) };
        bytes.len().saturating_sub(left)
    }

    fn seek(file: File, offset: usize) -> bool {
        // SAFETY: no memory is involved.
        unsafe { call(Operation::Seek, &[file.0, offset]) == 0 }
    }

    fn exit(status: u8) -> ! {
        loop {
            // SAFETY: no memory is involved.
            unsafe { call(Operation::Exit, &[semihosting::APPLICATION_EXIT, status.into()]) };
        }
    }

    fn uptime() -> Duration {
        timer::uptime()
    }

    fn doze(time: Duration) {
        timer::doze(time);
    }

    fn set_alarm(alarm: Option<(Duration, Alarm)>) -> bool {
        timer::set_alarm(alarm);
        true
    }
}

impl Peripherals for Riscv {
    fn open_card() -> Option<&'static mut dyn Card> {
        virtio::open_disk()
    }

    fn open_network() -> Option<&'static mut dyn Network> {
        virtio::open_network()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn main() -> ! {
    phpr_firmware::boot(Simulator::<Riscv>::open(), phpr_simulator::layout(), phpr_firmware::project_extensions!())
}

#[unsafe(no_mangle)]
extern "C" fn fault(cause: usize, instruction: usize, address: usize) -> ! {
    phpr_firmware::crash(format_args!("exception {cause} at {instruction:#x}, about {address:#x}"))
}
