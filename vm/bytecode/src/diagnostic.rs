//! What a compiler has to say about a script.

use alloc::string::String;
use alloc::vec::Vec;

#[derive(Clone, Debug)]
pub struct CompileDiagnostic {
    /// PHP's `E_*` number.
    pub level: u32,
    pub message: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Thrown as a `ParseError`.
    Parse,
    /// Thrown as a `CompileError`.
    Compile,
    /// An `E_COMPILE_ERROR`, which no script can catch.
    Fatal,
}

#[derive(Clone, Debug)]
pub struct CompileError {
    pub kind: ErrorKind,
    pub message: String,
    pub line: u32,
    /// The warnings that came before the error, to be reported first.
    pub diagnostics: Vec<CompileDiagnostic>,
}
