//! What the server asks of the system beyond sockets and `fork`. Linux has a quicker way than POSIX for each.

#[cfg_attr(any(not(target_os = "linux"), feature = "posix-only"), path = "posix.rs")]
mod linux;

pub use linux::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    Reading,
    Writing,
}
