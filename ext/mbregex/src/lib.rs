//! mbstring's regular expressions. PHP runs them on Oniguruma; here they run on PCRE2, whose syntax is nearly the same.

#![forbid(unsafe_code)]

mod cursor;
mod matching;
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
    ..Extension::EMPTY
};
