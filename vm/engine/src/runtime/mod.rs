//! The request: diagnostics, exceptions, output, settings and scripts.

use core::fmt::Display;

use phpr_bytecode::{FunctionDecl, OpArray};
use phpr_value::{Object, Value};

use crate::{Result, Throw, Vm};

/// Output, files, clock and entropy.
pub trait Host {}

/// The compiler and the optimizer.
pub trait Loader {
    /// Asked once for each function instance, at its first call. `None` runs the code as compiled.
    fn optimize(&mut self, function: &FunctionDecl) -> Option<OpArray>;
}

#[derive(Default)]
pub struct State {
    pub error_reporting: i64,
}

impl Vm {
    pub fn echo(&mut self, _bytes: &[u8]) {
        todo!()
    }
    pub fn notice(&mut self, _message: impl Display) {
        todo!()
    }
    pub fn warning(&mut self, _message: impl Display) {
        todo!()
    }
    pub fn deprecated(&mut self, _message: impl Display) {
        todo!()
    }
    /// A warning that starts with the running built-in's name: `strpos(): ...`.
    pub fn function_warning(&mut self, _message: impl Display) {
        todo!()
    }
    /// Reports a fatal error at the running line.
    pub fn fatal(&mut self, _message: impl Display) -> Throw {
        todo!()
    }
    /// Reports a fatal error in a declaration.
    pub fn fatal_at(&mut self, _file: &phpr_value::Str, _line: u32, _message: impl Display) -> Throw {
        todo!()
    }
    pub fn deprecated_at(&mut self, _file: &phpr_value::Str, _line: u32, _message: impl Display) {
        todo!()
    }
    /// Starts unwinding with a `Throwable`. An exception that is already pending becomes its previous one.
    pub fn throw(&mut self, _exception: Object) -> Throw {
        todo!()
    }
    /// Throws a new instance of a built-in class.
    pub fn throw_new(&mut self, _class: &str, _message: impl Display) -> Throw {
        todo!()
    }
    pub fn error(&mut self, message: impl Display) -> Throw {
        self.throw_new("Error", message)
    }
    pub fn type_error(&mut self, message: impl Display) -> Throw {
        self.throw_new("TypeError", message)
    }
    pub fn value_error(&mut self, message: impl Display) -> Throw {
        self.throw_new("ValueError", message)
    }
    /// Makes `previous` the last in `exception`'s chain.
    pub fn chain_exception(&mut self, _exception: &Object, _previous: Object) {
        todo!()
    }
    /// Undoes `@`, given what `BeginSilence` saved.
    pub fn end_silence(&mut self, _saved: &Value) {
        todo!()
    }
    /// Serves the memory limit, time limit and signal interrupts.
    pub fn serve_limits(&mut self) -> Result {
        todo!()
    }
    /// A fatal error unless `bytes` more fit under the memory limit. Ask before allocating what a script sized.
    pub fn reserve_memory(&mut self, _bytes: usize) -> Result {
        todo!()
    }
}
