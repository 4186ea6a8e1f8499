//! Error and exception handlers, backtraces and the log.

use phpr_engine::prelude::*;
use phpr_engine::runtime::{ErrorHandler, ErrorLevel, Stage, TraceOptions, UserCallback};

const PROVIDE_OBJECT: i64 = 1;
const IGNORE_ARGS: i64 = 2;

#[php_function]
fn error_reporting(vm: &mut Vm, error_level: Option<i64>) -> i64 {
    let old = vm.runtime.error_reporting;
    if let Some(level) = error_level.filter(|&level| level != old) {
        vm.set_ini(b"error_reporting", Some(ops::int_to_str(level)), Stage::Running);
    }
    old
}

#[php_function(returns = "true")]
fn trigger_error(
    vm: &mut Vm,
    message: &Str,
    #[default(ErrorLevel::USER_NOTICE.bits())]
    #[constant("E_USER_NOTICE")]
    error_level: i64,
) -> Result<bool> {
    let level = ErrorLevel::from_bits_retain(error_level);
    match level {
        ErrorLevel::USER_ERROR => vm.deprecated(
            "Passing E_USER_ERROR to trigger_error() is deprecated since 8.4, \
             throw an exception or call exit with a string message instead",
        ),
        ErrorLevel::USER_WARNING | ErrorLevel::USER_NOTICE | ErrorLevel::USER_DEPRECATED => {}
        _ => {
            let complaint = "must be one of E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, or E_USER_DEPRECATED";
            return Err(vm.argument_error(2, complaint));
        }
    }
    vm.check()?;
    vm.raise(level, message.clone());
    vm.check().map(|()| true)
}

fn optional_callback(vm: &mut Vm, callback: &Value) -> Result<Option<UserCallback>> {
    (!callback.is_null()).then(|| crate::user_callback(vm, callback, "a valid callback or null")).transpose()
}

fn error_handler_of(vm: &Vm) -> Value {
    vm.runtime.errors.handler.as_ref().map(|handler| handler.callback.value.clone()).into()
}

fn exception_handler_of(vm: &Vm) -> Value {
    vm.runtime.exception_handler.as_ref().map(|handler| handler.value.clone()).into()
}

#[php_function(returns = "")]
fn set_error_handler(
    vm: &mut Vm,
    #[ty("?callable")] callback: &Value,
    #[default(ErrorLevel::ALL.bits())]
    #[constant("E_ALL")]
    error_levels: i64,
) -> Result<Value> {
    let levels = ErrorLevel::from_bits_retain(error_levels);
    let handler = optional_callback(vm, callback)?.map(|callback| ErrorHandler { callback, levels });
    phpr_engine::value::heap::note_observer(phpr_engine::value::heap::Observers::ERROR_HANDLER);
    let (old, errors) = (error_handler_of(vm), &mut vm.runtime.errors);
    errors.earlier_handlers.push(core::mem::replace(&mut errors.handler, handler));
    Ok(old)
}

#[php_function(returns = "true")]
fn restore_error_handler(vm: &mut Vm) -> bool {
    vm.runtime.errors.handler = vm.runtime.errors.earlier_handlers.pop().flatten();
    true
}

#[php_function(returns = "?callable")]
fn get_error_handler(vm: &mut Vm) -> Value {
    error_handler_of(vm)
}

#[php_function(returns = "")]
fn set_exception_handler(vm: &mut Vm, #[ty("?callable")] callback: &Value) -> Result<Value> {
    let handler = optional_callback(vm, callback)?;
    let (old, runtime) = (exception_handler_of(vm), &mut vm.runtime);
    runtime.earlier_exception_handlers.push(core::mem::replace(&mut runtime.exception_handler, handler));
    Ok(old)
}

#[php_function(returns = "true")]
fn restore_exception_handler(vm: &mut Vm) -> bool {
    vm.runtime.exception_handler = vm.runtime.earlier_exception_handlers.pop().flatten();
    true
}

#[php_function(returns = "?callable")]
fn get_exception_handler(vm: &mut Vm) -> Value {
    exception_handler_of(vm)
}

fn callers_trace(vm: &Vm, options: i64, limit: i64) -> Array {
    let limit = if limit == 0 { usize::MAX } else { usize::try_from(limit).unwrap_or(0) };
    let (arguments, objects) = (options & IGNORE_ARGS == 0, options & PROVIDE_OBJECT != 0);
    vm.backtrace(TraceOptions { arguments, objects, skip: 1, limit }).to_array()
}

#[php_function]
fn debug_backtrace(
    vm: &mut Vm,
    #[default(PROVIDE_OBJECT)]
    #[constant("DEBUG_BACKTRACE_PROVIDE_OBJECT")]
    options: i64,
    #[default(0)] limit: i64,
) -> Array {
    callers_trace(vm, options, limit)
}

#[php_function]
fn debug_print_backtrace(vm: &mut Vm, #[default(0)] options: i64, #[default(0)] limit: i64) {
    let (trace, mut text) = (callers_trace(vm, options, limit), StrBuf::new());
    vm.format_trace(&trace, &mut text);
    vm.echo(&text);
}

#[php_function]
fn error_get_last(vm: &mut Vm) -> Option<Array> {
    let last = vm.runtime.errors.last.as_ref()?;
    let mut error = Array::new();
    error.set_named("type", last.level.bits());
    error.set_named("message", &last.message);
    error.set_named("file", &last.file);
    error.set_named("line", last.line);
    if let Some(trace) = &vm.runtime.errors.last_trace {
        error.set_named("trace", trace.to_array());
    }
    Some(error)
}

#[php_function]
fn error_clear_last(vm: &mut Vm) {
    vm.runtime.errors.last = None;
    vm.runtime.errors.last_trace = None;
}

#[php_function]
fn error_log(
    vm: &mut Vm,
    message: &Str,
    #[default(0)] message_type: i64,
    destination: Option<&Str>,
    additional_headers: Option<&Str>,
) -> Result<bool> {
    const MAIL: i64 = 1;
    const SOCKET: i64 = 2;
    const FILE: i64 = 3;
    const HOST: i64 = 4;
    match message_type {
        MAIL => {
            let mail = [destination, Some(&"PHP error_log message".into()), Some(message), additional_headers];
            let mail = mail.map(|part| Value::from(part.cloned().unwrap_or_default()));
            return vm.call_on_behalf("mail", &mail).map(|sent| ops::is_truthy(&sent));
        }
        SOCKET => return Err(vm.value_error("TCP/IP option is not available for error logging")),
        FILE => {
            let path = destination.cloned().unwrap_or_default();
            if path.is_empty() {
                return Err(vm.value_error("Path must not be empty"));
            }
            if vm.find_function(b"file_put_contents").is_some() {
                const FILE_APPEND: i64 = 8;
                let written =
                    vm.call_on_behalf("file_put_contents", &[path.into(), message.into(), FILE_APPEND.into()]);
                return written.map(|length| length.as_int().is_some());
            }
            let appended = vm.host.append_file(&path, message);
            let complain = |reason| {
                vm.raise_in_function(ErrorLevel::WARNING, &path, format_args!("Failed to open stream: {reason}"));
            };
            return Ok(appended.map_err(complain).is_ok());
        }
        HOST => vm.host.write_error(&Str::concat(&[message, b"\n"])),
        _ => vm.log(message),
    }
    Ok(true)
}
