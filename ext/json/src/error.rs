//! How a failure reaches the script: as an exception, or as the last error.

use phpr_engine::prelude::*;

/// The discriminants are PHP's `JSON_ERROR_` constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonError {
    Depth = 1,
    StateMismatch,
    ControlCharacter,
    Syntax,
    Utf8,
    Recursion,
    NotFinite,
    UnsupportedType,
    InvalidPropertyName,
    Utf16,
    NonBackedEnum,
}

impl JsonError {
    fn message(self) -> &'static str {
        match self {
            Self::Depth => "Maximum stack depth exceeded",
            Self::StateMismatch => "State mismatch (invalid or malformed JSON)",
            Self::ControlCharacter => "Control character error, possibly incorrectly encoded",
            Self::Syntax => "Syntax error",
            Self::Utf8 => "Malformed UTF-8 characters, possibly incorrectly encoded",
            Self::Recursion => "Recursion detected",
            Self::NotFinite => "Inf and NaN cannot be JSON encoded",
            Self::UnsupportedType => "Type is not supported",
            Self::InvalidPropertyName => "The decoded property name is invalid",
            Self::Utf16 => "Single unpaired UTF-16 surrogate in unicode escape",
            Self::NonBackedEnum => "Non-backed enums have no default serialization",
        }
    }
}

#[derive(Default)]
struct LastError(Option<JsonError>);

/// Ends a call. One that `throws` leaves the last error alone.
pub fn conclude(vm: &mut Vm, error: Option<JsonError>, throws: bool) -> Result {
    match error {
        Some(error) if throws => return Err(vm.throw_with("JsonException", error.message().into(), error as i64)),
        None if throws => {}
        _ => vm.state::<LastError>().0 = error,
    }
    Ok(())
}

pub struct JsonException;

#[php_class(extends = "Exception")]
impl JsonException {}

#[php_function]
fn json_last_error(vm: &mut Vm) -> i64 {
    vm.state::<LastError>().0.map_or(0, |error| error as i64)
}

#[php_function]
fn json_last_error_msg(vm: &mut Vm) -> Str {
    vm.state::<LastError>().0.map_or("No error", JsonError::message).into()
}
