//! The filters that change text and never fail.

use phpr_engine::prelude::*;
use phpr_ext_strings::bytes::escape;
use phpr_ext_strings::{html, slashes, url};

use crate::Filter;
use crate::names::*;

fn keep(text: &Str, is_kept: impl Fn(u8) -> bool) -> Str {
    escape(text, |byte| !is_kept(byte), |_, _| {})
}

fn stripped(filter: &Filter, text: &Str) -> Str {
    keep(text, |byte| match byte {
        ..32 => !filter.has(FILTER_FLAG_STRIP_LOW),
        b'`' => !filter.has(FILTER_FLAG_STRIP_BACKTICK),
        127.. => !filter.has(FILTER_FLAG_STRIP_HIGH),
        _ => true,
    })
}

/// Strips and encodes what the flags ask, and encodes what `also` picks.
fn encoded(filter: &Filter, text: &Str, also: impl Fn(u8) -> bool) -> Str {
    let is_flagged = |byte| match byte {
        ..32 => filter.has(FILTER_FLAG_ENCODE_LOW),
        b'&' => filter.has(FILTER_FLAG_ENCODE_AMP),
        127.. => filter.has(FILTER_FLAG_ENCODE_HIGH),
        _ => false,
    };
    escape(&stripped(filter, text), |byte| is_flagged(byte) || also(byte), |encoded, byte| write!(encoded, "&#{byte};"))
}

pub fn sanitize(vm: &mut Vm, filter: &Filter, text: &Str) -> Value {
    let encodes_quotes = !filter.has(FILTER_FLAG_NO_ENCODE_QUOTES);
    let result = match filter.id {
        FILTER_SANITIZE_STRING => {
            let text = encoded(filter, text, |byte| encodes_quotes && matches!(byte, b'\'' | b'"'));
            // Here a bracket opens a tag even before a space.
            html::tags::strip(&escape(&text, |byte| byte == b'<', |tagged, _| tagged.append("<\0")), b"")
        }
        FILTER_SANITIZE_ENCODED => escape(
            &stripped(filter, text),
            |byte| !byte.is_ascii_alphanumeric() && !b"-._".contains(&byte),
            url::write_percent,
        ),
        FILTER_SANITIZE_SPECIAL_CHARS => encoded(filter, text, |byte| byte < 32 || b"'\"<>&".contains(&byte)),
        FILTER_SANITIZE_FULL_SPECIAL_CHARS => html::htmlentities(
            vm,
            text,
            if encodes_quotes { html::ENT_QUOTES } else { html::ENT_NOQUOTES },
            None,
            false,
        ),
        FILTER_SANITIZE_EMAIL => {
            keep(text, |byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-=?^_`{|}~@.[]".contains(&byte))
        }
        FILTER_SANITIZE_URL => keep(text, |byte| byte.is_ascii_graphic()),
        FILTER_SANITIZE_NUMBER_INT => keep(text, |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-')),
        FILTER_SANITIZE_NUMBER_FLOAT => keep(text, |byte| match byte {
            b'.' => filter.has(FILTER_FLAG_ALLOW_FRACTION),
            b',' => filter.has(FILTER_FLAG_ALLOW_THOUSAND),
            b'e' | b'E' => filter.has(FILTER_FLAG_ALLOW_SCIENTIFIC),
            _ => matches!(byte, b'0'..=b'9' | b'+' | b'-'),
        }),
        FILTER_SANITIZE_ADD_SLASHES => slashes::addslashes(text),
        _ => encoded(filter, text, |_| false),
    };
    let may_be_null =
        filter.has(FILTER_FLAG_EMPTY_STRING_NULL) && matches!(filter.id, FILTER_SANITIZE_STRING | FILTER_UNSAFE_RAW);
    if may_be_null && result.is_empty() { Value::NULL } else { result.into() }
}
