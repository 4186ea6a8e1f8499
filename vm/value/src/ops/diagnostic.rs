//! Warnings and errors, as data.

use alloc::string::String;
use alloc::vec::Vec;

/// The discriminants are PHP's `E_` constants.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    Warning = 2,
    Notice = 8,
    Deprecated = 8192,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    pub level: Level,
    pub message: String,
}

pub type Diagnostics = Vec<Diagnostic>;

#[cold]
pub(super) fn warn(diagnostics: &mut Diagnostics, message: impl Into<String>) {
    diagnostics.push(Diagnostic { level: Level::Warning, message: message.into() });
}

#[cold]
pub(super) fn deprecate(diagnostics: &mut Diagnostics, message: impl Into<String>) {
    diagnostics.push(Diagnostic { level: Level::Deprecated, message: message.into() });
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorClass {
    Error,
    TypeError,
    ArithmeticError,
    DivisionByZeroError,
}

impl ErrorClass {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "Error",
            Self::TypeError => "TypeError",
            Self::ArithmeticError => "ArithmeticError",
            Self::DivisionByZeroError => "DivisionByZeroError",
        }
    }
}

/// An error for the engine to throw, after it has raised the diagnostics that came before it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Failure {
    pub class: ErrorClass,
    pub message: String,
}

impl Failure {
    #[cold]
    pub fn new(class: ErrorClass, message: impl Into<String>) -> Self {
        Self { class, message: message.into() }
    }
}
