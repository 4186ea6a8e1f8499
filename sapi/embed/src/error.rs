//! How a call into PHP fails.

use alloc::string::String;
use core::fmt;

use crate::Object;

/// Why an engine did not start, or PHP code gave no result.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Nobody caught it, and nobody has reported it. The request can go on.
    Exception(Exception),
    /// The script has called `exit`, or died of an error that has been reported. Only `finish` is left to call.
    Ended,
    /// The host asked for something that cannot be done. The text says what.
    Misuse(String),
}

/// A `Throwable` that reached the host.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exception {
    /// The thing thrown.
    pub object: Object,
    /// What `__toString` says: as a rule the class, the message, the place and the trace.
    pub description: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Exception(exception) => write!(f, "Uncaught {}", exception.description),
            Error::Ended => f.write_str("the script has ended"),
            Error::Misuse(reason) => f.write_str(reason),
        }
    }
}

impl core::error::Error for Error {}
