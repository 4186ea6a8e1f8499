//! The ESP32-P4, from chip revision 3.0. Code and the project run from flash, the heap is in PSRAM, and the stack is in
//! internal RAM.

#![no_std]
#![no_main]

mod flash;
mod pins;

use core::time::Duration;

use esp_hal::psram::{Psram, PsramConfig};
use esp_hal::time::Instant;
use esp_println::Printer;
use esp_storage::FlashStorage;
use phpr_firmware::board::{Flash, Pins};
use phpr_firmware::{Board, Layout};

esp_bootloader_esp_idf::esp_app_desc!();

static PROJECT: &[u8] = include_bytes!(env!("PHPR_PROJECT"));
/// esp-hal watches a word near the stack's end.
const STACK_GUARD: usize = 1 << 10;

struct Esp32P4 {
    pins: pins::ChipPins,
    store: flash::Partition,
}

impl Board for Esp32P4 {
    fn write_output(&mut self, bytes: &[u8]) {
        Printer::write_bytes(bytes);
    }

    fn write_log(&mut self, bytes: &[u8]) {
        Printer::write_bytes(bytes);
    }

    fn uptime(&mut self) -> Duration {
        Duration::from_micros(Instant::now().duration_since_epoch().as_micros())
    }

    fn wait(&mut self, time: Duration) {
        let end = self.uptime().saturating_add(time);
        while self.uptime() < end {}
    }

    /// esp-hal cannot turn on this chip's source of noise, and without it the generator is not fit for keys.
    fn fill_random(&mut self, _bytes: &mut [u8]) -> bool {
        false
    }

    fn halt(&mut self, status: u8) -> ! {
        esp_println::println!("phpr: halted with status {status}");
        loop {
            core::hint::spin_loop();
        }
    }

    fn pins(&mut self) -> Option<&mut dyn Pins> {
        Some(&mut self.pins)
    }

    fn flash(&mut self) -> Option<&mut dyn Flash> {
        Some(&mut self.store)
    }
}

#[esp_hal::main]
fn main() -> ! {
    // esp-hal names them for the order in which the stack is used: its start is the higher address.
    unsafe extern "C" {
        static mut _stack_start: u8;
        static mut _stack_end: u8;
    }
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(esp_hal::clock::CpuClock::max()));
    let psram = Psram::new(chip.PSRAM, PsramConfig::default());
    let (heap, heap_size) = psram.raw_parts();
    let mut board = Esp32P4 { pins: pins::ChipPins::UNTOUCHED, store: flash::Partition(FlashStorage::new(chip.FLASH)) };
    if heap_size == 0 {
        board.write_log(b"phpr: no PSRAM was found\n");
        board.halt(1);
    }
    let layout = Layout {
        heap: heap.expose_provenance()..heap.addr() + heap_size,
        stack: (&raw const _stack_end).expose_provenance() + STACK_GUARD..(&raw const _stack_start).addr(),
        project: PROJECT,
    };
    // SAFETY: the layout is the linker's and the PSRAM driver's, and nothing else uses PSRAM.
    unsafe { phpr_firmware::boot(board, layout, phpr_firmware::project_extensions!()) }
}
