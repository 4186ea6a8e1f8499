//! Warnings, notices and fatal errors: who handles them, and how they are shown.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::Display;

use bitflags::bitflags;
use phpr_value::{Str, StrBuf, Value, static_str};

use super::backtrace::MOST_FRAMES_OF_A_RUNAWAY;
use super::{Backtrace, TraceOptions, UserCallback, parse_switch};
use crate::{Throw, Unwind, Vm};

bitflags! {
    /// PHP's `E_` constants.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct ErrorLevel: i64 {
        const ERROR = 1;
        const WARNING = 2;
        const PARSE = 4;
        const NOTICE = 8;
        const CORE_ERROR = 16;
        const CORE_WARNING = 32;
        const COMPILE_ERROR = 64;
        const COMPILE_WARNING = 128;
        const USER_ERROR = 256;
        const USER_WARNING = 512;
        const USER_NOTICE = 1024;
        const RECOVERABLE_ERROR = 4096;
        const DEPRECATED = 8192;
        const USER_DEPRECATED = 16384;
    }
}

impl ErrorLevel {
    pub const ALL: Self = Self::all();
    const ENGINE_FATAL: Self = Self::ERROR.union(Self::PARSE).union(Self::CORE_ERROR).union(Self::COMPILE_ERROR);
    /// These end the script, and `@` does not hide them.
    pub const FATAL: Self = Self::ENGINE_FATAL.union(Self::USER_ERROR).union(Self::RECOVERABLE_ERROR);
    const BYPASSES_HANDLER: Self = Self::ENGINE_FATAL.union(Self::CORE_WARNING).union(Self::COMPILE_WARNING);

    fn label(self) -> &'static str {
        match self {
            Self::PARSE => "Parse error",
            Self::RECOVERABLE_ERROR => "Recoverable fatal error",
            Self::NOTICE | Self::USER_NOTICE => "Notice",
            Self::DEPRECATED | Self::USER_DEPRECATED => "Deprecated",
            _ if Self::FATAL.contains(self) => "Fatal error",
            _ => "Warning",
        }
    }
}

#[derive(Clone)]
pub struct Report {
    pub level: ErrorLevel,
    pub message: Str,
    pub file: Str,
    pub line: u32,
}

#[derive(Clone)]
pub struct ErrorHandler {
    pub callback: UserCallback,
    pub levels: ErrorLevel,
}

#[derive(Default)]
pub struct Errors {
    pub handler: Option<ErrorHandler>,
    /// Those that `set_error_handler` replaced.
    pub earlier_handlers: Vec<Option<ErrorHandler>>,
    pub last: Option<Report>,
    /// The stack at the last error, if that was fatal.
    pub last_trace: Option<Backtrace>,
    /// While set, warnings are thrown as instances of this built-in class.
    pub warnings_throw: Option<&'static str>,
    /// The address of a built-in's frame, in whose name the built-in that it calls reports.
    principal: usize,
    /// While a script is being compiled and declared: what no handler may hear of until it is whole.
    held: Option<Vec<Report>>,
}

/// Provided by an extension that knows more about logs than the host's `append_file`. Given the `error_log` setting,
/// the time stamp and the line, it tells whether it wrote them.
pub struct LogWriter(pub fn(&mut Vm, &Str, &str, &[u8]) -> bool);

pub(super) fn text_of(message: impl Display) -> Str {
    let mut text = StrBuf::new();
    write!(text, "{message}");
    text.finish()
}

fn append_as_html(page: &mut StrBuf, text: &[u8]) {
    for &byte in text {
        match byte {
            b'<' => page.append("&lt;"),
            b'>' => page.append("&gt;"),
            b'&' => page.append("&amp;"),
            b'"' => page.append("&quot;"),
            _ => page.push(byte),
        }
    }
}

impl Vm {
    /// The file and line of the innermost PHP code.
    #[inline]
    pub fn location(&self) -> Option<(&'static Str, u32)> {
        self.activations().find_map(|active| Some((&active.frame.func.decl.file, active.line()?)))
    }

    /// The innermost function, as messages name it.
    pub fn running_function(&self) -> Str {
        self.activations().next().map(|active| text_of(active.frame.func)).unwrap_or_default()
    }

    fn report_here(&self, level: ErrorLevel, message: Str) -> Report {
        let (file, line) = self.location().map_or((static_str!("Unknown"), 0), |(file, line)| (file.clone(), line));
        Report { level, message, file, line }
    }

    /// Raises a diagnostic at the running line. The message may hold any bytes.
    #[cold]
    pub fn raise(&mut self, level: ErrorLevel, message: Str) {
        self.raise_report(self.report_here(level, message));
    }

    pub fn notice(&mut self, message: impl Display) {
        self.raise(ErrorLevel::NOTICE, text_of(message));
    }

    pub fn warning(&mut self, message: impl Display) {
        self.raise(ErrorLevel::WARNING, text_of(message));
    }

    pub fn deprecated(&mut self, message: impl Display) {
        self.raise(ErrorLevel::DEPRECATED, text_of(message));
    }

    /// Raises `function(subject): message`, for the running built-in or `include`.
    pub fn raise_in_function(&mut self, level: ErrorLevel, subject: &[u8], message: impl Display) {
        let mut text = StrBuf::new();
        let running = self.activations().find(|active| !self.acts_on_behalf(active.frame));
        match running {
            Some(active) => match super::scripts::inclusion_at(active) {
                Some(keyword) => text.append(keyword),
                None if active.frame.func.name.is_empty() => text.append("main"),
                None => write!(text, "{}", active.frame.func),
            },
            None if self.runtime.settings.is_starting => {
                return self.raise(level, text_of(format_args!("PHP Startup: {message}")));
            }
            None => return self.raise(level, text_of(format_args!("PHP Request Shutdown: {message}"))),
        }
        text.push(b'(');
        text.append(subject);
        write!(text, "): {message}");
        // PHP escapes these before any handler sees them.
        if self.ini_bool("html_errors") {
            let plain = core::mem::take(&mut text);
            append_as_html(&mut text, &plain);
        }
        self.raise(level, text.finish());
    }

    /// Runs `action` with warnings thrown as instances of a built-in class.
    pub fn with_warnings_thrown<T>(&mut self, class: &'static str, action: impl FnOnce(&mut Vm) -> T) -> T {
        let outer = self.runtime.errors.warnings_throw.replace(class);
        let result = action(self);
        self.runtime.errors.warnings_throw = outer;
        result
    }

    /// Whether the frame is of a built-in that [`Self::call_on_behalf`] is running.
    #[inline]
    pub(super) fn acts_on_behalf(&self, frame: &crate::Frame) -> bool {
        !frame.caller.is_null() && frame.caller.addr() == self.runtime.errors.principal
    }

    /// Calls a built-in function as a part of the running one, whose name its warnings then bear.
    pub fn call_on_behalf(&mut self, function: &str, args: &[Value]) -> crate::Result<Value> {
        let func = self.find_builtin(function);
        let func = func.ok_or_else(|| self.undefined_function(function.as_bytes()))?;
        let outer = core::mem::replace(&mut self.runtime.errors.principal, self.fp.addr());
        let result = self.call(&crate::Callable::new(func, Value::NULL), args);
        self.runtime.errors.principal = outer;
        result
    }

    /// A warning that starts with the running built-in's name: `strpos(): ...`.
    pub fn function_warning(&mut self, message: impl Display) {
        self.raise_in_function(ErrorLevel::WARNING, b"", message);
    }

    pub fn function_notice(&mut self, message: impl Display) {
        self.raise_in_function(ErrorLevel::NOTICE, b"", message);
    }

    pub fn function_deprecated(&mut self, message: impl Display) {
        self.raise_in_function(ErrorLevel::DEPRECATED, b"", message);
    }

    #[cold]
    pub fn undefined_function(&mut self, name: &[u8]) -> Throw {
        self.host.note_undefined(super::NameKind::Function, name);
        self.error(format_args!("Call to undefined function {}()", Str::new(name)))
    }

    /// `noun` is `Class`, `Interface` or `Trait`.
    #[cold]
    pub(crate) fn undefined_class(&mut self, noun: &str, name: &Str) -> Throw {
        self.host.note_undefined(super::NameKind::Class, name);
        self.error(format_args!("{noun} \"{name}\" not found"))
    }

    /// Reports a fatal error at the running line.
    pub fn fatal(&mut self, message: impl Display) -> Throw {
        self.raise(ErrorLevel::ERROR, text_of(message));
        Throw
    }

    /// Reports a fatal error in a declaration.
    pub fn fatal_at(&mut self, file: &Str, line: u32, message: impl Display) -> Throw {
        self.raise_at(ErrorLevel::COMPILE_ERROR, file, line, message);
        Throw
    }

    pub fn raise_at(&mut self, level: ErrorLevel, file: &Str, line: u32, message: impl Display) {
        self.raise_report(Report { level, message: text_of(message), file: file.clone(), line });
    }

    pub(super) fn hold_diagnostics(&mut self) {
        self.runtime.errors.held.get_or_insert_default();
    }

    /// Reports what has been held back since a script was [announced](Self::announce).
    pub fn release_diagnostics(&mut self) -> crate::Result {
        self.runtime.errors.held.take().into_iter().flatten().for_each(|held| self.raise_report(held));
        self.check()
    }

    #[cold]
    fn raise_report(&mut self, report: Report) {
        self.runtime.diagnostics_raised += 1;
        if matches!(self.unwinding, Some(Unwind::Fatal)) {
            return;
        }
        if ErrorLevel::FATAL.contains(report.level) {
            self.runtime.errors.held.take().into_iter().flatten().for_each(|held| self.publish(held, None));
        } else if let Some(held) = &mut self.runtime.errors.held {
            return held.push(report);
        }
        if let Some(class) = self.runtime.errors.warnings_throw.filter(|_| report.level == ErrorLevel::WARNING) {
            if self.unwinding.is_none() {
                self.throw_with(class, report.message, 0);
            }
            return;
        }
        if self.offer_to_handler(&report) {
            return;
        }
        if !ErrorLevel::FATAL.contains(report.level) {
            return self.publish(report, None);
        }
        if self.is_in_output_handler() {
            self.discard_output_layers();
        }
        if let Some(Unwind::Exception(pending)) = self.unwinding.take() {
            self.report_exception(&pending, ErrorLevel::WARNING);
        }
        let options = TraceOptions { limit: MOST_FRAMES_OF_A_RUNAWAY, ..self.exception_trace_options() };
        let trace = self.ini_bool("fatal_error_backtraces").then(|| self.backtrace(options));
        self.publish(report, trace.filter(|trace| !trace.is_empty()));
        self.unwinding = Some(Unwind::Fatal);
    }

    /// Whether the script's handler dealt with it.
    fn offer_to_handler(&mut self, report: &Report) -> bool {
        let wanted =
            |handler: &mut ErrorHandler| (handler.levels - ErrorLevel::BYPASSES_HANDLER).contains(report.level);
        // It is out of place while it runs, so that its own diagnostics do not come back to it.
        let Some(handler) = self.runtime.errors.handler.take_if(wanted) else { return false };
        let handled = self.unwinding.is_some() || {
            let Report { level, message, file, line } = report;
            let args = [level.bits().into(), message.into(), file.into(), (*line).into()];
            !self.call(&handler.callback.callable, &args).is_ok_and(|answer| answer.as_bool() == Some(false))
        };
        self.runtime.errors.handler.get_or_insert(handler);
        handled
    }

    /// PHP's own handling: remembers the report, and logs and displays it as the settings ask.
    pub(super) fn publish(&mut self, report: Report, trace: Option<Backtrace>) {
        if ErrorLevel::FATAL.contains(report.level) {
            self.runtime.exit_status = 255;
            self.cancel_destructors();
        }
        if self.runtime.error_reporting & report.level.bits() != 0 && !self.is_ignored_repeat(&report) {
            let mut stack = StrBuf::new();
            if let Some(trace) = &trace {
                stack.append("\nStack trace:\n");
                let frames = trace.to_array();
                let lines = self.format_trace(&frames, &mut stack);
                write!(stack, "#{lines} {{main}}");
            }
            self.show(&report, &stack);
        }
        if ErrorLevel::FATAL.contains(report.level) && self.runtime.output.started_at.is_none() {
            self.provided::<super::ResponseHooks>().for_each(|hooks| (hooks.fail)(self));
        }
        self.runtime.errors.last = Some(report);
        self.runtime.errors.last_trace = trace;
    }

    fn is_ignored_repeat(&mut self, report: &Report) -> bool {
        let last = self.runtime.errors.last.as_ref().filter(|last| last.message == report.message);
        let Some(same_place) = last.map(|last| last.file == report.file && last.line == report.line) else {
            return false;
        };
        self.ini_bool("ignore_repeated_errors") && (same_place || self.ini_bool("ignore_repeated_source"))
    }

    /// Whether diagnostics become part of the output.
    pub fn displays_errors(&mut self) -> bool {
        let display = self.ini("display_errors").unwrap_or_default();
        parse_switch(&display) || [b"stdout", b"stderr"].iter().any(|name| display.eq_ignore_ascii_case(*name))
    }

    fn show(&mut self, report: &Report, stack: &[u8]) {
        let Report { level, message, file, line } = report;
        let label = level.label();
        let plain = Str::concat(&[message, b" in ", file, format!(" on line {line}").as_bytes(), stack]);
        let display = self.ini("display_errors").unwrap_or_default();
        let to_error_channel = (display.eq_ignore_ascii_case(b"stderr") || display == "2") && self.host.name() == "cli";
        if self.ini_bool("log_errors") && !(to_error_channel && self.log_file().is_none()) {
            self.log(&Str::concat(&[b"PHP ", label.as_bytes(), b":  ", &plain]));
        }
        if to_error_channel {
            return self.host.write_error(&Str::concat(&[label.as_bytes(), b": ", &plain, b"\n"]));
        }
        if !self.displays_errors() {
            return;
        }
        let mut text = StrBuf::new();
        text.append(self.ini("error_prepend_string").unwrap_or_default());
        if self.ini_bool("html_errors") {
            write!(text, "<br />\n<b>{label}</b>:  ");
            if matches!(*level, ErrorLevel::ERROR | ErrorLevel::PARSE) {
                append_as_html(&mut text, message);
            } else {
                // PHP writes the others as they are, but a name that a client chose must not become a tag.
                message.iter().for_each(|&byte| if byte == b'<' { text.append("&lt;") } else { text.push(byte) });
            }
            text.append(" in <b>");
            append_as_html(&mut text, file);
            write!(text, "</b> on line <b>{line}</b><br />");
            append_as_html(&mut text, stack);
        } else {
            write!(text, "\n{label}: ");
            text.append(plain);
        }
        text.push(b'\n');
        text.append(self.ini("error_append_string").unwrap_or_default());
        self.echo(&text);
    }

    fn log_file(&mut self) -> Option<Str> {
        self.ini("error_log").filter(|path| !path.is_empty())
    }

    /// Writes a line to the file that `error_log` names, or else to the error channel.
    pub fn log(&mut self, line: &[u8]) {
        let stamp = super::log_stamp::LogStamp(self.host.now().as_secs());
        let stamp = format!("[{stamp}] ");
        let is_written = self.log_file().is_some_and(|path| match self.provided::<LogWriter>().next() {
            Some(LogWriter(write)) => write(self, &path, &stamp, line),
            None => self.host.append_file(&path, &Str::concat(&[stamp.as_bytes(), line, b"\n"])).is_ok(),
        });
        if !is_written {
            self.host.write_error(&Str::concat(&[line, b"\n"]));
        }
    }

    /// Starts `@`, and returns what [`end_silence`](Self::end_silence) needs.
    #[inline]
    pub fn begin_silence(&mut self) -> Value {
        let saved = self.runtime.error_reporting;
        self.runtime.error_reporting &= ErrorLevel::FATAL.bits();
        Value::int(saved)
    }

    /// Undoes `@`, given what `BeginSilence` saved. A level that the silenced code chose for itself stays.
    #[inline]
    pub fn end_silence(&mut self, saved: &Value) {
        let is_silent = |levels: i64| levels & !ErrorLevel::FATAL.bits() == 0;
        if let Some(saved) =
            saved.as_int().filter(|&saved| is_silent(self.runtime.error_reporting) && !is_silent(saved))
        {
            self.runtime.error_reporting = saved;
        }
    }
}
