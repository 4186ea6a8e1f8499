//! What can stop a benchmark.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{fmt, io};

use crate::options::USAGE;

#[derive(Debug)]
pub enum Error {
    Usage(String),
    Io { path: PathBuf, cause: io::Error },
    RunFailed { engine: String, status: ExitStatus, last_line: String },
    OutputDiffers { engine: String, reference: String, line: usize },
    Refused { refused: usize, scripts: usize },
}

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    pub(crate) fn on(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { path: path.as_ref().to_owned(), cause }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Usage(problem) => write!(f, "{problem}\n{USAGE}"),
            Error::Io { path, cause } => write!(f, "{}: {cause}", path.display()),
            Error::RunFailed { engine, status, last_line } if last_line.is_empty() => {
                write!(f, "`{engine}` failed ({status})")
            }
            Error::RunFailed { engine, status, last_line } => write!(f, "`{engine}` failed ({status}): {last_line}"),
            Error::OutputDiffers { engine, reference, line } if engine == reference => {
                write!(f, "the output of `{engine}` differs from one run to the next, at line {line}")
            }
            Error::OutputDiffers { engine, reference, line } => {
                write!(f, "the output of `{engine}` differs from that of `{reference}`, at line {line}")
            }
            Error::Refused { refused, scripts } => write!(f, "no result for {refused} of {scripts} scripts"),
        }
    }
}

impl std::error::Error for Error {}
