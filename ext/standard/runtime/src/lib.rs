//! Built-ins that control the request: errors, output buffers, settings, headers and the clock.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod assertion;
mod browsers;
mod buffering;
mod clock;
pub mod configuration;
pub mod environment;
mod errors;
mod getopt;
pub mod headers;
pub mod http_date;
pub mod info;
pub mod ini_syntax;
pub mod input;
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
    constants: constants![
        configuration::{PHP_CONFIG_FILE_PATH, PHP_CONFIG_FILE_SCAN_DIR},
        PHP_BUILD_DATE = computed(|_| environment::build_date().into()),
        ZEND_VM_KIND = "ZEND_VM_KIND_CALL"
    ],
    ini: &[
        ("auto_globals_jit", Some("1")),
        ("browscap", None),
        ("doc_root", None),
        ("docref_ext", Some("")),
        ("docref_root", Some("")),
        ("enable_dl", Some("1")),
        ("extension_dir", Some("")),
        ("hard_timeout", Some("2")),
        ("implicit_flush", Some("1")),
        ("max_input_time", Some("-1")),
        ("report_memleaks", Some("1")),
        ("report_zend_debug", Some("0")),
        ("user_dir", None),
        ("zend.detect_unicode", Some("1")),
        ("zend.max_allowed_stack_size", Some("0")),
        ("zend.reserved_stack_size", Some("0")),
        ("zend.signal_check", Some("0")),
    ],
    ini_access: &[
        ("auto_globals_jit", 6),
        ("browscap", 4),
        ("doc_root", 4),
        ("enable_dl", 4),
        ("extension_dir", 4),
        ("hard_timeout", 4),
        ("max_input_time", 6),
        ("user_dir", 4),
        ("zend.max_allowed_stack_size", 4),
        ("zend.reserved_stack_size", 4),
        ("zend.signal_check", 4),
    ],
    ini_validators: &[("report_memleaks", |vm, value| {
        settings::accepts_retired(vm, value, false, "Directive 'report_memleaks' is deprecated")
    })],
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
            ini_get, ini_set, ini_set as ini_alter, ini_restore, ini_get_all, ini_parse_quantity,
            get_include_path, set_include_path, parse_ini_string
        },
        browsers::get_browser,
        configuration::{dl, get_cfg_var, php_ini_loaded_file, php_ini_scanned_files},
        info::{phpinfo, phpcredits}
    ],
    classes: &[assertion::AssertionError::CLASS],
    provides: &[&headers::HOOKS],
    constants: constants![
        ASSERT_ACTIVE = deprecated(assertion::ASSERT_ACTIVE, "8.3", "as assert_options() is deprecated"),
        ASSERT_CALLBACK = deprecated(assertion::ASSERT_CALLBACK, "8.3", "as assert_options() is deprecated"),
        ASSERT_BAIL = deprecated(assertion::ASSERT_BAIL, "8.3", "as assert_options() is deprecated"),
        ASSERT_WARNING = deprecated(assertion::ASSERT_WARNING, "8.3", "as assert_options() is deprecated"),
        ASSERT_EXCEPTION = deprecated(assertion::ASSERT_EXCEPTION, "8.3", "as assert_options() is deprecated"),
        ini_syntax::{INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED},
        info::{INFO_GENERAL, INFO_CREDITS, INFO_CONFIGURATION, INFO_MODULES, INFO_ENVIRONMENT, INFO_VARIABLES},
        info::{INFO_LICENSE, INFO_ALL, CREDITS_GROUP, CREDITS_GENERAL, CREDITS_SAPI, CREDITS_MODULES, CREDITS_DOCS},
        info::{CREDITS_FULLPAGE, CREDITS_QA, CREDITS_ALL},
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
        ("assert.warning", Some("1")),
        ("assert.callback", None),
        ("assert.exception", Some("1")),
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
