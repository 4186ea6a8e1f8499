//! The server's own log, on standard error.

use std::fmt::Display;
use std::io::Write;

use crate::clock;

/// One write, so that the lines of different processes do not mix.
pub fn line(message: impl Display) {
    let stamp = clock::local_time(clock::unix_seconds(), c"%a %b %e %H:%M:%S %Y");
    // There is nowhere left to report a failure to.
    _ = std::io::stderr().write_all(format!("[{stamp}] {message}\n").as_bytes());
}

/// The system's words alone.
pub fn reason(error: impl Into<std::io::Error>) -> String {
    phpr_ext_files::system::reason(&error.into())
}

/// A client's text, which must not end the line or drive a terminal.
pub fn printable(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace(char::is_control, "\u{FFFD}")
}
