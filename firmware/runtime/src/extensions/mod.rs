//! The extensions that only a board has.

mod clock;
mod console;
mod files;
#[cfg(feature = "gpio")]
mod gpio;
#[cfg(feature = "mem")]
mod mem;
#[cfg(feature = "store")]
mod store;

use phpr_embed::extension::*;

/// The board's way to do what the desktop asks of its operating system.
static STANDARD: Extension = Extension {
    name: "standard",
    functions: functions![
        clock::{time, sleep, usleep},
        console::{fwrite, fwrite as fputs, fprintf, fflush},
        files::{file_exists, file_exists as is_readable, is_file, is_dir, filesize, realpath, getcwd},
        files::{file_get_contents, readfile}
    ],
    constants: constants![STDOUT = computed(console::output), STDERR = computed(console::log)],
    ..Extension::EMPTY
};

#[rustfmt::skip]
pub static TABLES: &[&Extension] = &[
    &STANDARD,
    #[cfg(feature = "gpio")] &gpio::EXTENSION,
    #[cfg(feature = "store")] &store::EXTENSION,
    #[cfg(feature = "mem")] &mem::EXTENSION,
];
