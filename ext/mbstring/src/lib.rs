//! PHP's multibyte string functions. They work on pivot text, which valid UTF-8 already is.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod case;
mod convert;
mod detect;
mod entities;
#[cfg(not(target_os = "none"))]
pub mod http;
mod kana;
mod language;
#[cfg(not(target_os = "none"))]
mod mail;
mod mime;
mod search;
pub mod settings;
mod slice;
mod variables;
mod wrappings;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "mbstring",
    functions: functions![
        case::{mb_convert_case, mb_strtoupper, mb_strtolower, mb_ucfirst, mb_lcfirst},
        convert::{mb_convert_encoding, mb_check_encoding, mb_scrub, mb_ord, mb_chr},
        detect::mb_detect_encoding,
        entities::{mb_encode_numericentity, mb_decode_numericentity},
        kana::mb_convert_kana,
        language::mb_language,
        mime::{mb_encode_mimeheader, mb_decode_mimeheader},
        search::{mb_strpos, mb_stripos, mb_strrpos, mb_strripos, mb_substr_count},
        search::{mb_strstr, mb_stristr, mb_strrchr, mb_strrichr},
        settings::{mb_internal_encoding, mb_detect_order, mb_substitute_character},
        settings::{mb_list_encodings, mb_encoding_aliases, mb_preferred_mime_name},
        slice::{mb_strlen, mb_substr, mb_strcut, mb_str_split, mb_strwidth, mb_strimwidth, mb_str_pad},
        slice::{mb_trim, mb_ltrim, mb_rtrim},
        variables::mb_convert_variables,
    ],
    constants: constants![
        case::{MB_CASE_UPPER, MB_CASE_LOWER, MB_CASE_TITLE, MB_CASE_FOLD},
        case::{MB_CASE_UPPER_SIMPLE, MB_CASE_LOWER_SIMPLE, MB_CASE_TITLE_SIMPLE, MB_CASE_FOLD_SIMPLE},
    ],
    ini: &[
        ("mbstring.language", Some("neutral")),
        ("mbstring.detect_order", None),
        ("mbstring.http_input", None),
        ("mbstring.http_output", None),
        ("mbstring.http_output_conv_mimetypes", Some("^(text/|application/xhtml\\+xml)")),
        ("mbstring.internal_encoding", None),
        ("mbstring.substitute_character", None),
        ("mbstring.strict_detection", Some("0")),
    ],
    ini_validators: &[
        ("mbstring.language", |_, name| language::Language::named(name).is_some()),
        ("mbstring.detect_order", settings::accept_list),
        ("mbstring.http_input", settings::accept_http_input),
        ("mbstring.http_output", settings::accept_http_output),
        ("mbstring.internal_encoding", settings::accept_internal_encoding),
        ("mbstring.substitute_character", settings::accept_substitute),
    ],
    ..Extension::EMPTY
};
