//! Making, throwing and chaining exceptions, and reporting those that nobody catches.

use alloc::boxed::Box;
use core::fmt::Display;

use phpr_value::{Array, Object, Str, Value, ops, static_str};

use super::diagnostics::text_of;
use super::{Backtrace, ErrorLevel, Report};
use crate::{ObjectExt, Result, Throw, Unwind, Vm};

/// The properties that `Exception` and `Error` both declare, by slot.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Message,
    Text,
    Code,
    File,
    Line,
    Trace,
    Previous,
    /// Only in an `ErrorException`.
    Severity,
}

impl Field {
    pub(super) fn get(self, exception: &Object) -> Value {
        exception.slots().get(self as usize).filter(|value| !value.is_undef()).map_or(Value::NULL, Value::copied)
    }

    #[inline]
    pub(super) fn set(self, exception: &Object, value: impl Into<Value>) {
        exception.replace_slot(self as u32, value.into());
    }
}

/// The exception, and then each previous one. Unserializing or reflection can tie a chain into a ring, so this stops
/// at the first repeat.
pub(super) fn chain_of(exception: &Object) -> impl Iterator<Item = Object> + use<> {
    let mut seen = hashbrown::HashSet::new();
    core::iter::successors(Some(exception.clone()), |link| Field::Previous.get(link).into_object())
        .take_while(move |link| seen.insert(link.id()))
}

/// Gives a new exception its place and its trace.
pub(super) fn record_origin(vm: &mut Vm, exception: &Object) -> Result {
    match vm.location() {
        Some((file, line)) => {
            Field::File.set(exception, file);
            Field::Line.set(exception, line);
        }
        None => Field::File.set(exception, static_str!("[no active file]")),
    }
    let trace = vm.backtrace(vm.exception_trace_options());
    if !trace.is_empty() {
        exception.set_native(Box::new(trace));
    }
    Ok(())
}

/// What remains of a trace once its array is built.
struct TraceInSlot;

impl phpr_value::NativeData for TraceInSlot {}

impl Vm {
    /// An exception's trace. Its private `trace` property is empty until this is first called, so whoever reads that
    /// property from outside calls this before.
    pub fn exception_trace(&mut self, exception: &Object) -> Array {
        let captured = exception.native::<Backtrace>().map(|trace| trace.to_array());
        let stored = Field::Trace.get(exception).into_array().unwrap_or_default();
        let Some(captured) = captured else { return stored };
        let trace = if stored.is_empty() { captured } else { stored };
        Field::Trace.set(exception, &trace);
        exception.set_native(Box::new(TraceInSlot));
        trace
    }

    /// Starts unwinding with a `Throwable`. An exception that is already pending becomes its previous one.
    pub fn throw(&mut self, exception: Object) -> Throw {
        if matches!(self.unwinding, Some(Unwind::Exit | Unwind::Fatal)) {
            return Throw;
        }
        if let Some(Unwind::Exception(pending)) = self.unwinding.take() {
            self.chain_exception(&exception, pending);
        }
        self.unwinding = Some(Unwind::Exception(exception));
        Throw
    }

    /// A new instance of a built-in exception class, whose constructor has not run.
    pub fn new_exception(&mut self, class: &str, message: Str, code: i64) -> Result<Object> {
        let Some(found) = self.loaded_class(class.as_bytes()) else {
            return Err(self.fatal(format_args!("Class \"{class}\" not found")));
        };
        let pending = self.unwinding.take();
        let exception = self.instantiate(found);
        self.unwinding = self.unwinding.take().or(pending);
        exception.inspect(|exception| {
            Field::Message.set(exception, message);
            Field::Code.set(exception, code);
        })
    }

    /// As [`throw_new`](Self::throw_new), with a code and a message that may hold any bytes.
    #[cold]
    pub fn throw_with(&mut self, class: &str, message: Str, code: i64) -> Throw {
        self.new_exception(class, message, code).map_or(Throw, |exception| self.throw(exception))
    }

    /// Throws a new instance of a built-in class.
    pub fn throw_new(&mut self, class: &str, message: impl Display) -> Throw {
        self.throw_with(class, text_of(message), 0)
    }

    /// As [`throw_new`](Self::throw_new), for a fault somewhere else than the running line.
    pub fn throw_at(&mut self, class: &str, file: &Str, line: u32, message: impl Display) -> Throw {
        let Ok(exception) = self.new_exception(class, text_of(message), 0) else { return Throw };
        Field::File.set(&exception, file);
        Field::Line.set(&exception, line);
        self.throw(exception)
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

    /// Makes `previous` the last in `exception`'s chain, unless the two chains already meet.
    pub fn chain_exception(&mut self, exception: &Object, previous: Object) {
        let earlier: hashbrown::HashSet<u32> = chain_of(&previous).map(|link| link.id()).collect();
        let last = chain_of(exception).try_fold(None, |_, link| (!earlier.contains(&link.id())).then_some(Some(link)));
        if let Some(last) = last.flatten() {
            Field::Previous.set(&last, previous);
        }
    }

    /// Ends the unwinding that has reached the host: an exception goes to the script's handler, or is reported.
    /// Tells whether the script's handler took it and returned.
    pub fn finish_unwinding(&mut self) -> bool {
        // What the outermost frame held goes first; whatever that throws joins the unwinding.
        _ = self.run_finalizers();
        while let Some(Unwind::Exception(exception)) = self.unwinding.take() {
            let Some(handler) = self.runtime.exception_handler.take() else {
                self.report_exception(&exception, ErrorLevel::ERROR);
                break;
            };
            self.runtime.earlier_exception_handlers.push(Some(handler.clone()));
            if self.call(&handler.callable, &[exception.into()]).is_ok() {
                if self.runtime.exception_handler.is_none() {
                    self.runtime.exception_handler = self.runtime.earlier_exception_handlers.pop().flatten();
                }
                return true;
            }
        }
        false
    }

    /// Shows an exception as uncaught. Nothing may be pending, and nothing is afterwards.
    pub fn report_exception(&mut self, exception: &Object, level: ErrorLevel) {
        let class = exception.class();
        let message = || ops::to_str(&Field::Message.get(exception), &mut alloc::vec::Vec::new());
        let (level, message) = if *class.name() == "ParseError" {
            (ErrorLevel::PARSE, message())
        } else if *class.name() == "CompileError" {
            (ErrorLevel::COMPILE_ERROR, message())
        } else {
            match (self.to_str(&exception.into()), self.unwinding.take()) {
                (Ok(text), _) => (level, Str::concat(&[b"Uncaught ", &text, b"\n  thrown"])),
                // The built-in text cannot fail to be of use, where the inner exception's own might throw in turn.
                (_, Some(Unwind::Exception(inner))) => {
                    let text = self.describe_exception(&inner).unwrap_or_else(|_| inner.class_name().clone());
                    self.unwinding = None;
                    return self.publish_for(&inner, level, Str::concat(&[b"Uncaught ", &text, b"\n  thrown"]));
                }
                _ => return,
            }
        };
        self.publish_for(exception, level, message);
    }

    fn publish_for(&mut self, exception: &Object, level: ErrorLevel, message: Str) {
        let file = Field::File.get(exception).into_str().filter(|file| !file.is_empty());
        let line = Field::Line.get(exception).as_int().unwrap_or(0) as u32;
        self.publish(Report { level, message, file: file.unwrap_or(static_str!("Unknown")), line }, None);
        self.unwinding = None;
    }
}
