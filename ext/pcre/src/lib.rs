//! PHP's regular expressions, on PCRE2 and its JIT.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
pub mod engine;
pub mod matching;
pub mod names;
pub mod pattern;
mod replace;

use engine::Error;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "pcre",
    functions: functions![
        matching::{preg_match, preg_match_all, preg_split, preg_grep},
        pattern::{preg_quote, preg_last_error, preg_last_error_msg},
        replace::{preg_replace, preg_filter, preg_replace_callback, preg_replace_callback_array},
    ],
    constants: constants![
        matching::{PREG_PATTERN_ORDER, PREG_SET_ORDER, PREG_OFFSET_CAPTURE, PREG_UNMATCHED_AS_NULL},
        matching::{PREG_SPLIT_NO_EMPTY, PREG_SPLIT_DELIM_CAPTURE, PREG_SPLIT_OFFSET_CAPTURE, PREG_GREP_INVERT},
        PREG_NO_ERROR = 0,
        PREG_INTERNAL_ERROR = Error::Internal as i64,
        PREG_BACKTRACK_LIMIT_ERROR = Error::BacktrackLimit as i64,
        PREG_RECURSION_LIMIT_ERROR = Error::RecursionLimit as i64,
        PREG_BAD_UTF8_ERROR = Error::BadUtf8 as i64,
        PREG_BAD_UTF8_OFFSET_ERROR = Error::BadUtf8Offset as i64,
        PREG_JIT_STACKLIMIT_ERROR = Error::JitStackLimit as i64,
        PCRE_VERSION = computed(|_| engine::version().into()),
        PCRE_VERSION_MAJOR = computed(|_| engine::version_number(0).into()),
        PCRE_VERSION_MINOR = computed(|_| engine::version_number(1).into()),
        PCRE_JIT_SUPPORT = computed(|_| engine::has_jit().into()),
    ],
    ini: &[
        ("pcre.backtrack_limit", Some("1000000")),
        ("pcre.recursion_limit", Some("100000")),
        ("pcre.jit", Some("1")),
    ],
    ..Extension::EMPTY
};
