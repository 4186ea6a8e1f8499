//! Errors, warnings and deprecations.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use phpr_bytecode::{CompileDiagnostic, CompileError, ErrorKind};
use phpr_syntax::{ErrorClass, Severity, StackLimit, SyntaxError, Warning};

use crate::Compiler;

const E_WARNING: u32 = 2;
const E_COMPILE_WARNING: u32 = 128;
const E_DEPRECATED: u32 = 8192;

pub(crate) type Result<T> = core::result::Result<T, Box<CompileError>>;

pub(crate) fn of_syntax(error: SyntaxError, diagnostics: Vec<CompileDiagnostic>) -> CompileError {
    let kind = match error.class {
        ErrorClass::ParseError => ErrorKind::Parse,
        ErrorClass::CompileError => ErrorKind::Compile,
    };
    CompileError { kind, message: error.message, line: error.line, diagnostics }
}

pub(crate) fn diagnostic_of(warning: Warning) -> CompileDiagnostic {
    let level = match warning.severity {
        Severity::CompileWarning => E_COMPILE_WARNING,
        Severity::Deprecated => E_DEPRECATED,
    };
    CompileDiagnostic { level, message: warning.message, line: warning.line }
}

impl Compiler<'_> {
    #[cold]
    pub(crate) fn error(&self, mut message: String) -> Box<CompileError> {
        cut_anonymous_class_suffix(&mut message, &self.class);
        Box::new(CompileError { kind: ErrorKind::Fatal, message, line: self.line, diagnostics: Vec::new() })
    }

    #[inline(always)]
    pub(crate) fn check_stack(&self) -> Result<()> {
        if self.options.syntax.stack_limit.is_reached() { Err(self.out_of_stack()) } else { Ok(()) }
    }

    #[cold]
    fn out_of_stack(&self) -> Box<CompileError> {
        Box::new(CompileError { kind: ErrorKind::Compile, ..*self.error(StackLimit::COMPLAINT.into()) })
    }

    #[cold]
    fn report(&mut self, level: u32, mut message: String) {
        cut_anonymous_class_suffix(&mut message, &self.class);
        self.diagnostics.push(CompileDiagnostic { level, message, line: self.line });
    }

    pub(crate) fn warn(&mut self, message: impl Into<String>) {
        self.report(E_WARNING, message.into());
    }

    pub(crate) fn compile_warning(&mut self, message: impl Into<String>) {
        self.report(E_COMPILE_WARNING, message.into());
    }

    pub(crate) fn deprecate(&mut self, message: impl Into<String>) {
        self.report(E_DEPRECATED, message.into());
    }
}

/// Messages show an anonymous class's name only up to its NUL byte.
fn cut_anonymous_class_suffix(message: &mut String, class: &Option<crate::ClassContext>) {
    let Some(class) = class else { return };
    let name = String::from_utf8_lossy(&class.decl.name);
    if let Some(nul) = name.find('\0') {
        *message = message.replace(&name[nul..], "");
    }
}
