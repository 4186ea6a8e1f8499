//! mbstring's regular expressions, on Oniguruma.

#![deny(unsafe_code)]

mod cursor;
mod found;
mod matching;
#[allow(unsafe_code)]
mod onig;
mod pattern;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "mbstring",
    functions: functions![
        cursor::{mb_ereg_search_init, mb_ereg_search, mb_ereg_search_pos, mb_ereg_search_regs},
        cursor::{mb_ereg_search_getregs, mb_ereg_search_getpos, mb_ereg_search_setpos},
        matching::{mb_ereg, mb_eregi, mb_ereg_match, mb_split, mb_ereg_replace, mb_eregi_replace, mb_ereg_replace_callback},
        pattern::{mb_regex_encoding, mb_regex_set_options},
    ],
    constants: constants![MB_ONIGURUMA_VERSION = computed(|_| onig::version().into())],
    ini: &[("mbstring.regex_stack_limit", Some("100000")), ("mbstring.regex_retry_limit", Some("1000000"))],
    ..Extension::EMPTY
};
