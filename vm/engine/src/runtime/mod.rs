//! The request: diagnostics, exceptions, output, settings and scripts.

mod backtrace;
pub mod calendar;
pub(crate) mod constants;
mod diagnostics;
mod exception;
mod exception_text;
mod host;
mod limits;
mod log_stamp;
mod output;
mod quantity;
mod request;
pub(crate) mod reuse;
mod scripts;
pub(crate) mod settings;
mod source_cache;
pub mod throwable;
mod wide_text;

pub use backtrace::{Backtrace, TraceOptions};
pub use constants::VERSION;
pub use diagnostics::{ErrorHandler, ErrorLevel, Errors, LogWriter, Report};
pub use host::{Host, Loader, NameKind, RealPath, RealPathLimits, Source, SourceEncodings, SourceKind};
pub use log_stamp::LogStamp;
pub use output::{Layer, LayerFlags, Output, Phase, ResponseHooks};
pub use quantity::parse_quantity;
pub use request::{Deferred, UserCallback};
pub(crate) use reuse::Reuse;
pub use reuse::{Origin, RequestValue};
pub use scripts::{OpenedScript, ScriptCache, Scripts, Urls, url_scheme};
pub use settings::{Setting, Settings, Stage, Validator, parse_switch};
pub use wide_text::wide_encoding;

use alloc::collections::VecDeque;
use alloc::vec::Vec;

pub struct State {
    pub error_reporting: i64,
    pub errors: Errors,
    /// Lets a cache see that filling it gave no diagnostic, which a hit would have to repeat.
    pub diagnostics_raised: u64,
    pub output: Output,
    pub settings: Settings,
    pub scripts: Scripts,
    pub exception_handler: Option<UserCallback>,
    /// Those that `set_exception_handler` replaced.
    pub earlier_exception_handlers: Vec<Option<UserCallback>>,
    pub shutdown_functions: VecDeque<Deferred>,
    pub tick_functions: Vec<Deferred>,
    pub(crate) statements_since_tick: u32,
    /// A tick function is running, so fibers may not be switched.
    pub is_ticking: bool,
    /// `SensitiveParameterValue`, once a function with a sensitive parameter has run.
    sensitive_wrapper: Option<&'static crate::Class>,
    pub(crate) throwable: Option<&'static crate::Class>,

    pub timed_out: bool,
    pub exit_status: i64,
}

impl Default for State {
    fn default() -> Self {
        State {
            error_reporting: ErrorLevel::ALL.bits(),
            errors: Errors::default(),
            diagnostics_raised: 0,
            output: Output::default(),
            settings: Settings::default(),
            scripts: Scripts::default(),
            exception_handler: None,
            earlier_exception_handlers: Vec::new(),
            shutdown_functions: VecDeque::new(),
            tick_functions: Vec::new(),
            statements_since_tick: 0,
            is_ticking: false,
            sensitive_wrapper: None,
            throwable: None,

            timed_out: false,
            exit_status: 0,
        }
    }
}

impl State {
    fn end_request(&mut self) {
        let ended = core::mem::take(self);
        (self.settings, self.scripts, self.sensitive_wrapper) =
            (ended.settings, ended.scripts, ended.sensitive_wrapper);
        self.settings.end_request();
        self.scripts.end_request();
    }
}
