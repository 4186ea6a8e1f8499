//! The board `qemu-system-xtensa -M sim`, which has the ESP32-S3's instruction set and no devices.

#![no_std]
#![no_main]
#![feature(rustc_attrs)]
#![allow(internal_features)]

mod division;
mod shim;

use core::ffi::CStr;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::time::Duration;

use phpr_simulator::{Access, File, Processor, Simulator};

/// The clock of QEMU's `de233_fpu` core runs at 40 MHz.
const NANOSECONDS_PER_CYCLE: u64 = 25;

#[repr(usize)]
enum Call {
    Exit = 1,
    Read = 3,
    Write = 4,
    Open = 5,
    Seek = 19,
    Select = 29,
}

// In start.s.
unsafe extern "C" {
    fn simcall(call: Call, first: usize, second: usize, third: usize) -> isize;
    safe fn cycle_count() -> u32;
}

struct Xtensa;

impl Processor for Xtensa {
    fn standard_output() -> File {
        File(1)
    }

    fn standard_error() -> File {
        File(2)
    }

    fn open(path: &CStr, access: Access) -> Option<File> {
        let flags = match access {
            Access::Read => 0,
            Access::Update => 2,
        };
        // SAFETY: QEMU only reads the path.
        unsafe { simcall(Call::Open, path.as_ptr().expose_provenance(), flags, 0) }.try_into().ok().map(File)
    }

    fn read(file: File, bytes: &mut [u8]) -> usize {
        // SAFETY: QEMU writes within the slice.
        unsafe { simcall(Call::Read, file.0, bytes.as_mut_ptr().expose_provenance(), bytes.len()) }.max(0) as usize
    }

    fn write(file: File, bytes: &[u8]) -> usize {
        // SAFETY: QEMU only reads the slice.
        unsafe { simcall(Call::Write, file.0, bytes.as_ptr().expose_provenance(), bytes.len()) }.max(0) as usize
    }

    fn seek(file: File, offset: usize) -> bool {
        // SAFETY: no memory is involved.
        unsafe { simcall(Call::Seek, file.0, offset, 0) >= 0 }
    }

    fn exit(status: u8) -> ! {
        loop {
            // SAFETY: no memory is involved.
            unsafe { simcall(Call::Exit, status.into(), 0, 0) };
        }
    }

    /// The counter goes round in 107 seconds, so a longer time between two readings is counted short.
    fn uptime() -> Duration {
        static LAST: AtomicU32 = AtomicU32::new(0);
        static ROUNDS: AtomicU32 = AtomicU32::new(0);
        let now = cycle_count();
        let rounds = ROUNDS.load(Relaxed) + u32::from(now < LAST.load(Relaxed));
        LAST.store(now, Relaxed);
        ROUNDS.store(rounds, Relaxed);
        Duration::from_nanos((u64::from(rounds) << 32 | u64::from(now)) * NANOSECONDS_PER_CYCLE)
    }

    fn doze(time: Duration) {
        let timeout = [time.as_secs() as u32, time.subsec_micros()];
        // SAFETY: QEMU only reads the timeout. Asking for no kind of event leaves it nothing else to wait for.
        unsafe { simcall(Call::Select, Self::standard_error().0, 0, timeout.as_ptr().expose_provenance()) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn main() -> ! {
    phpr_firmware::boot(Simulator::<Xtensa>::open(), phpr_simulator::layout(), phpr_firmware::project_extensions!())
}

#[unsafe(no_mangle)]
extern "C" fn fault_report(cause: usize, instruction: usize) -> ! {
    phpr_firmware::crash(format_args!("exception {cause} at {instruction:#x}"))
}

/// What LLVM makes of a trap.
#[unsafe(no_mangle)]
extern "C" fn abort() -> ! {
    phpr_firmware::crash(format_args!("abort"))
}
