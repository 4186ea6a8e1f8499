//! The running board, and the engine's view of it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ptr::NonNull;
use core::time::Duration;

use phpr_embed::{Alarm, System};

use crate::single::Global;
use crate::{Board, files};

static BOARD: Global<Option<NonNull<dyn Board>>> = Global::new(None);
/// The time of day when the board started. Zero if it is not known.
static BOOT_TIME: Global<Duration> = Global::new(Duration::ZERO);

/// # Safety
/// The board must stay where it is for ever, and be used only through [`with_board`].
pub unsafe fn install(board: NonNull<dyn Board>) {
    BOARD.set(Some(board));
}

pub fn is_installed() -> bool {
    BOARD.get().is_some()
}

/// `action` must not come back here, unless it will never return.
pub fn with_board<T>(action: impl FnOnce(&mut dyn Board) -> T) -> T {
    // SAFETY: by the contracts of `install` and of this function.
    action(unsafe { BOARD.get().expect("a board has booted").as_mut() })
}

pub fn halt(status: u8) -> ! {
    with_board(|board| board.halt(status))
}

/// Writes a line to the log, with no use of the heap.
pub fn log(line: fmt::Arguments<'_>) {
    struct Log;
    impl fmt::Write for Log {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            with_board(|board| board.write_log(text.as_bytes()));
            Ok(())
        }
    }
    _ = fmt::Write::write_fmt(&mut Log, format_args!("{line}\n"));
}

pub fn set_boot_time(time: Duration) {
    BOOT_TIME.set(time);
}

pub struct Machine;

impl System for Machine {
    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        files::find(path).map(|(real, _)| real)
    }

    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String> {
        files::read(path).map(Vec::from).map_err(String::from)
    }

    fn now(&mut self) -> Duration {
        BOOT_TIME.get() + self.uptime()
    }

    fn uptime(&mut self) -> Duration {
        with_board(|board| board.uptime())
    }

    fn fill_random(&mut self, bytes: &mut [u8]) -> bool {
        with_board(|board| board.fill_random(bytes))
    }

    fn set_alarm(&mut self, alarm: Option<(Duration, Alarm)>) -> bool {
        with_board(|board| board.set_alarm(alarm))
    }
}
