//! The compiler's own lexer, as scripts see it.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod highlight;
mod php_token;
mod strip;
mod tokens;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "tokenizer",
    functions: functions![tokens::{token_get_all, token_name}],
    classes: &[php_token::PhpToken::CLASS],
    constants: &tokens::CONSTANTS,
    ..Extension::EMPTY
};

/// The functions here that PHP counts as standard.
pub static STANDARD: Extension = Extension {
    name: "standard",
    functions: functions![
        highlight::{highlight_string, highlight_file, highlight_file as show_source},
        strip::php_strip_whitespace,
    ],
    ini: &highlight::SETTINGS,
    ..Extension::EMPTY
};
