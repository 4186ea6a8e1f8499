//! PHP on a board. `docs/firmware.md` is the manual.
//!
//! A board's program implements [`Board`] and calls [`boot`]. There is one thread, and interrupt handlers do not
//! allocate.

#![no_std]

extern crate alloc;

pub mod board;
mod extensions;
mod files;
mod machine;
mod memory;
mod project;
mod script;
mod single;
mod start;
#[cfg(feature = "network")]
mod web;

pub use board::Board;
pub use phpr_embed::extension;
pub use start::{Layout, boot, crash};

/// The table of the project's own extensions, for [`boot`]. It is a macro so that only the board's own crate is
/// compiled again when they change.
#[macro_export]
macro_rules! project_extensions {
    () => {{
        static TABLE: &[&$crate::extension::Extension] = include!(env!("PHPR_EXTENSIONS"));
        TABLE
    }};
}
