//! Built-ins that control the request: errors, output buffers, settings, headers and the clock.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod assertion;
mod buffering;
mod clock;
pub mod environment;
mod errors;
mod getopt;
pub mod headers;
pub mod ini_syntax;
mod life_cycle;
mod settings;

use phpr_engine::prelude::*;

pub static CORE: Extension = Extension {
    name: "Core",
    functions: functions![
        errors::{
            error_reporting, trigger_error, trigger_error as user_error, set_error_handler, restore_error_handler,
            get_error_handler, set_exception_handler, restore_exception_handler, get_exception_handler,
            debug_backtrace, debug_print_backtrace
        },
        life_cycle::{exit, exit as die, get_included_files, get_included_files as get_required_files},
        environment::zend_version
    ],
    ..Extension::EMPTY
};

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        assertion::{assert, assert_options},
        buffering::{
            ob_start, ob_flush, ob_clean, ob_end_flush, ob_end_clean, ob_get_flush, ob_get_clean, ob_get_contents,
            ob_get_level, ob_get_length, ob_list_handlers, ob_get_status, ob_implicit_flush, flush
        },
        clock::{microtime, hrtime, gettimeofday},
        environment::{getenv, putenv, phpversion, php_sapi_name},
        errors::{error_get_last, error_clear_last, error_log},
        getopt::getopt,
        headers::{header, header_remove, headers_list, headers_sent, header_register_callback, http_response_code},
        life_cycle::{
            register_shutdown_function, register_tick_function, unregister_tick_function, connection_aborted,
            connection_status, ignore_user_abort, set_time_limit, stream_resolve_include_path
        },
        settings::{
            ini_get, ini_set, ini_set as ini_alter, ini_restore, ini_get_all, ini_parse_quantity, get_cfg_var,
            get_include_path, set_include_path, php_ini_loaded_file, php_ini_scanned_files, parse_ini_string
        }
    ],
    classes: &[assertion::AssertionError::CLASS],
    constants: constants![
        ASSERT_ACTIVE = deprecated(assertion::ASSERT_ACTIVE, "8.3", "as assert_options() is deprecated"),
        ASSERT_CALLBACK = deprecated(assertion::ASSERT_CALLBACK, "8.3", "as assert_options() is deprecated"),
        ASSERT_BAIL = deprecated(assertion::ASSERT_BAIL, "8.3", "as assert_options() is deprecated"),
        ASSERT_WARNING = deprecated(assertion::ASSERT_WARNING, "8.3", "as assert_options() is deprecated"),
        ASSERT_EXCEPTION = deprecated(assertion::ASSERT_EXCEPTION, "8.3", "as assert_options() is deprecated"),
        ini_syntax::{INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED},
        INI_USER = 1,
        INI_PERDIR = 2,
        INI_SYSTEM = 4,
        INI_ALL = 7,
        CONNECTION_NORMAL = 0,
        CONNECTION_ABORTED = 1,
        CONNECTION_TIMEOUT = 2
    ],
    ini: &[
        ("assert.active", Some("1")),
        ("assert.bail", Some("0")),
        ("assert.callback", None),
        ("assert.exception", Some("1")),
        ("assert.warning", Some("1")),
    ],
    ini_validators: &[
        ("assert.active", |vm, value| assertion::accepts_switch(vm, "assert.active", value, true)),
        ("assert.bail", |vm, value| assertion::accepts_switch(vm, "assert.bail", value, false)),
        ("assert.exception", |vm, value| assertion::accepts_switch(vm, "assert.exception", value, true)),
        ("assert.warning", |vm, value| assertion::accepts_switch(vm, "assert.warning", value, true)),
        ("assert.callback", assertion::accepts_callback),
    ],
    ..Extension::EMPTY
};

/// Resolves the first argument, which the script may ask to have back as it wrote it.
fn user_callback(vm: &mut Vm, value: &Value, expected: &str) -> Result<phpr_engine::runtime::UserCallback> {
    match vm.resolve_callable(value)? {
        Ok(callable) => Ok(phpr_engine::runtime::UserCallback { value: value.clone(), callable }),
        Err(reason) => Err(vm.argument_type_error(1, format_args!("must be {expected}, {reason}"))),
    }
}
