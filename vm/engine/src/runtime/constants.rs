//! The constants that every script has.

use super::{ErrorLevel, LayerFlags, Phase};
use crate::builtin::ConstantValue::{self, Bool, Computed, Float, Int, Null, Str};
use crate::builtin::Deprecation;

/// The release of PHP whose behaviour this is.
pub const VERSION: &str = "8.5.9";

const SYSTEM: &str = if cfg!(target_os = "linux") {
    "Linux"
} else if cfg!(target_os = "macos") {
    "Darwin"
} else {
    "Unknown"
};

pub(crate) const CORE_CONSTANTS: &[(&str, ConstantValue)] = &[
    ("E_ERROR", Int(ErrorLevel::ERROR.bits())),
    ("E_WARNING", Int(ErrorLevel::WARNING.bits())),
    ("E_PARSE", Int(ErrorLevel::PARSE.bits())),
    ("E_NOTICE", Int(ErrorLevel::NOTICE.bits())),
    ("E_CORE_ERROR", Int(ErrorLevel::CORE_ERROR.bits())),
    ("E_CORE_WARNING", Int(ErrorLevel::CORE_WARNING.bits())),
    ("E_COMPILE_ERROR", Int(ErrorLevel::COMPILE_ERROR.bits())),
    ("E_COMPILE_WARNING", Int(ErrorLevel::COMPILE_WARNING.bits())),
    ("E_USER_ERROR", Int(ErrorLevel::USER_ERROR.bits())),
    ("E_USER_WARNING", Int(ErrorLevel::USER_WARNING.bits())),
    ("E_USER_NOTICE", Int(ErrorLevel::USER_NOTICE.bits())),
    (
        "E_STRICT",
        ConstantValue::Deprecated(
            2048,
            &Deprecation { since: Some("8.4"), message: Some("the error level was removed") },
        ),
    ),
    ("E_RECOVERABLE_ERROR", Int(ErrorLevel::RECOVERABLE_ERROR.bits())),
    ("E_DEPRECATED", Int(ErrorLevel::DEPRECATED.bits())),
    ("E_USER_DEPRECATED", Int(ErrorLevel::USER_DEPRECATED.bits())),
    ("E_ALL", Int(ErrorLevel::ALL.bits())),
    ("DEBUG_BACKTRACE_PROVIDE_OBJECT", Int(1)),
    ("DEBUG_BACKTRACE_IGNORE_ARGS", Int(2)),
    ("ZEND_THREAD_SAFE", Bool(false)),
    ("ZEND_DEBUG_BUILD", Bool(false)),
    ("TRUE", Bool(true)),
    ("FALSE", Bool(false)),
    ("NULL", Null),
    ("PHP_VERSION", Str(VERSION)),
    ("PHP_MAJOR_VERSION", Int(8)),
    ("PHP_MINOR_VERSION", Int(5)),
    ("PHP_RELEASE_VERSION", Int(9)),
    ("PHP_EXTRA_VERSION", Str("")),
    ("PHP_VERSION_ID", Int(80509)),
    ("PHP_ZTS", Bool(false)),
    ("PHP_DEBUG", Bool(false)),
    ("PHP_OS", Str(SYSTEM)),
    ("PHP_OS_FAMILY", Str(SYSTEM)),
    ("PHP_SAPI", Computed(|vm| vm.host.name().into())),
    ("DEFAULT_INCLUDE_PATH", Str(".:")),
    ("PHP_SHLIB_SUFFIX", Str("so")),
    ("PHP_EOL", Str("\n")),
    ("PHP_MAXPATHLEN", Int(4096)),
    ("PHP_INT_MAX", Int(i64::MAX)),
    ("PHP_INT_MIN", Int(i64::MIN)),
    ("PHP_INT_SIZE", Int(8)),
    ("PHP_FD_SETSIZE", Int(1024)),
    ("PHP_FLOAT_DIG", Int(15)),
    ("PHP_FLOAT_EPSILON", Float(f64::EPSILON)),
    ("PHP_FLOAT_MAX", Float(f64::MAX)),
    ("PHP_FLOAT_MIN", Float(f64::MIN_POSITIVE)),
    ("PHP_OUTPUT_HANDLER_START", Int(Phase::START.bits())),
    ("PHP_OUTPUT_HANDLER_WRITE", Int(0)),
    ("PHP_OUTPUT_HANDLER_FLUSH", Int(Phase::FLUSH.bits())),
    ("PHP_OUTPUT_HANDLER_CLEAN", Int(Phase::CLEAN.bits())),
    ("PHP_OUTPUT_HANDLER_FINAL", Int(Phase::FINAL.bits())),
    ("PHP_OUTPUT_HANDLER_CONT", Int(0)),
    ("PHP_OUTPUT_HANDLER_END", Int(Phase::FINAL.bits())),
    ("PHP_OUTPUT_HANDLER_CLEANABLE", Int(LayerFlags::CLEANABLE.bits())),
    ("PHP_OUTPUT_HANDLER_FLUSHABLE", Int(LayerFlags::FLUSHABLE.bits())),
    ("PHP_OUTPUT_HANDLER_REMOVABLE", Int(LayerFlags::REMOVABLE.bits())),
    ("PHP_OUTPUT_HANDLER_STDFLAGS", Int(LayerFlags::STANDARD.bits())),
    ("PHP_OUTPUT_HANDLER_STARTED", Int(LayerFlags::STARTED.bits())),
    ("PHP_OUTPUT_HANDLER_DISABLED", Int(LayerFlags::DISABLED.bits())),
    ("PHP_OUTPUT_HANDLER_PROCESSED", Int(LayerFlags::PROCESSED.bits())),
    ("UPLOAD_ERR_OK", Int(0)),
    ("UPLOAD_ERR_INI_SIZE", Int(1)),
    ("UPLOAD_ERR_FORM_SIZE", Int(2)),
    ("UPLOAD_ERR_PARTIAL", Int(3)),
    ("UPLOAD_ERR_NO_FILE", Int(4)),
    ("UPLOAD_ERR_NO_TMP_DIR", Int(6)),
    ("UPLOAD_ERR_CANT_WRITE", Int(7)),
    ("UPLOAD_ERR_EXTENSION", Int(8)),
];
