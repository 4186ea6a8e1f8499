//! What the parser reports.

use alloc::string::String;

/// The class of the `Throwable` that PHP raises for an error found while parsing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorClass {
    ParseError,
    CompileError,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub class: ErrorClass,
    pub message: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    CompileWarning,
    Deprecated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub severity: Severity,
    pub message: String,
    pub line: u32,
}
