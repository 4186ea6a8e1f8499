//! The `json` extension.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod decode;
mod encode;
mod error;
mod flags;

use phpr_engine::prelude::*;

use error::JsonError;

pub static EXTENSION: Extension = Extension {
    name: "json",
    functions: functions![
        encode::json_encode,
        decode::{json_decode, json_validate},
        error::{json_last_error, json_last_error_msg},
    ],
    classes: &[encode::JsonSerializable::CLASS, error::JsonException::CLASS],
    constants: constants![
        flags::{
            JSON_HEX_TAG, JSON_HEX_AMP, JSON_HEX_APOS, JSON_HEX_QUOT, JSON_FORCE_OBJECT, JSON_NUMERIC_CHECK,
            JSON_UNESCAPED_SLASHES, JSON_PRETTY_PRINT, JSON_UNESCAPED_UNICODE, JSON_PARTIAL_OUTPUT_ON_ERROR,
            JSON_PRESERVE_ZERO_FRACTION, JSON_UNESCAPED_LINE_TERMINATORS, JSON_OBJECT_AS_ARRAY, JSON_BIGINT_AS_STRING,
            JSON_INVALID_UTF8_IGNORE, JSON_INVALID_UTF8_SUBSTITUTE, JSON_THROW_ON_ERROR,
        },
        JSON_ERROR_NONE = 0,
        JSON_ERROR_DEPTH = JsonError::Depth as i64,
        JSON_ERROR_STATE_MISMATCH = JsonError::StateMismatch as i64,
        JSON_ERROR_CTRL_CHAR = JsonError::ControlCharacter as i64,
        JSON_ERROR_SYNTAX = JsonError::Syntax as i64,
        JSON_ERROR_UTF8 = JsonError::Utf8 as i64,
        JSON_ERROR_RECURSION = JsonError::Recursion as i64,
        JSON_ERROR_INF_OR_NAN = JsonError::NotFinite as i64,
        JSON_ERROR_UNSUPPORTED_TYPE = JsonError::UnsupportedType as i64,
        JSON_ERROR_INVALID_PROPERTY_NAME = JsonError::InvalidPropertyName as i64,
        JSON_ERROR_UTF16 = JsonError::Utf16 as i64,
        JSON_ERROR_NON_BACKED_ENUM = JsonError::NonBackedEnum as i64,
    ],
    ..Extension::EMPTY
};
