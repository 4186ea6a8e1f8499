//! PHP's iconv functions, on phpr's own encodings.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod convert;
mod mime;
#[cfg(not(target_os = "none"))]
pub mod streaming;
mod unfold;

use alloc::borrow::Cow;

use convert::Conversion;
use phpr_charsets::{Encoding, UTF_8, pivot};
use phpr_engine::prelude::*;
use phpr_engine::runtime::Stage;
use phpr_ext_strings::bytes;
use phpr_ext_strings::slice::window;

pub static EXTENSION: Extension = Extension {
    name: "iconv",
    functions: functions![
        iconv,
        iconv_strlen,
        iconv_substr,
        iconv_strpos,
        iconv_strrpos,
        iconv_get_encoding,
        iconv_set_encoding,
        mime::{iconv_mime_encode, iconv_mime_decode, iconv_mime_decode_headers},
    ],
    constants: constants![
        ICONV_IMPL = "phpr", ICONV_VERSION = env!("CARGO_PKG_VERSION"),
        unfold::{ICONV_MIME_DECODE_STRICT, ICONV_MIME_DECODE_CONTINUE_ON_ERROR},
    ],
    ini: &[
        ("iconv.input_encoding", Some("")),
        ("iconv.output_encoding", Some("")),
        ("iconv.internal_encoding", Some("")),
    ],
    ini_validators: &[
        ("iconv.input_encoding", |vm, name| accepts(vm, KINDS[0], name)),
        ("iconv.output_encoding", |vm, name| accepts(vm, KINDS[1], name)),
        ("iconv.internal_encoding", |vm, name| accepts(vm, KINDS[2], name)),
    ],
    ..Extension::EMPTY
};

const KINDS: [&str; 3] = ["input_encoding", "output_encoding", "internal_encoding"];
const MAX_NAME: usize = 64;

fn accepts(vm: &mut Vm, kind: &str, name: &[u8]) -> bool {
    vm.function_deprecated(format_args!("Use of iconv.{kind} is deprecated"));
    name.len() < MAX_NAME
}

fn configured(vm: &mut Vm, kind: &str) -> Str {
    let names = [&alloc::format!("iconv.{kind}"), kind, "default_charset"];
    names.into_iter().find_map(|name| vm.ini(name).filter(|value| !value.is_empty())).unwrap_or(UTF_8.name.into())
}

fn is_too_long(vm: &mut Vm, name: &[u8]) -> bool {
    if name.len() >= MAX_NAME {
        vm.function_warning(format_args!(
            "Encoding parameter exceeds the maximum allowed length of {MAX_NAME} characters"
        ));
    }
    name.len() >= MAX_NAME
}

fn conversion(vm: &mut Vm, from: &Str, to: &Str) -> Option<Conversion> {
    let conversion = Conversion::new(from, to);
    if conversion.is_none() {
        vm.function_warning(format_args!("Wrong encoding, conversion from \"{from}\" to \"{to}\" is not allowed"));
    }
    conversion
}

/// The name that was given, or that of the internal encoding. `None`, after a warning, if it is too long.
fn given_or_internal(vm: &mut Vm, name: Option<&Str>) -> Option<Str> {
    match name {
        Some(name) => (!is_too_long(vm, name)).then(|| name.clone()),
        None => Some(configured(vm, "internal_encoding")),
    }
}

fn source(vm: &mut Vm, name: Option<&Str>) -> Option<&'static Encoding> {
    let name = given_or_internal(vm, name)?;
    conversion(vm, &name, &static_str!("UCS-4LE")).map(|conversion| conversion.from)
}

/// Valid UTF-8; or `None`, after a notice.
fn decoded<'a>(vm: &mut Vm, encoding: &Encoding, string: &'a [u8]) -> Option<Cow<'a, [u8]>> {
    convert::decoded(encoding, string).map_err(|fault| fault.report(vm)).ok()
}

#[php_function]
fn iconv(vm: &mut Vm, from_encoding: &Str, to_encoding: &Str, string: &[u8]) -> OrFalse<Str> {
    if is_too_long(vm, from_encoding) || is_too_long(vm, to_encoding) {
        return None;
    }
    conversion(vm, from_encoding, to_encoding)?.run(string).map(Str::from).map_err(|fault| fault.report(vm)).ok()
}

#[php_function]
fn iconv_strlen(vm: &mut Vm, string: &[u8], encoding: Option<&Str>) -> OrFalse<usize> {
    let encoding = source(vm, encoding)?;
    Some(pivot::count(&decoded(vm, encoding, string)?))
}

#[php_function]
fn iconv_substr(vm: &mut Vm, string: &[u8], offset: i64, length: Option<i64>, encoding: Option<&Str>) -> OrFalse<Str> {
    let encoding = source(vm, encoding)?;
    let text = decoded(vm, encoding, string)?;
    let part = window(pivot::count(&text), offset, length);
    let part = &text[pivot::offset_of(&text, part.start as i64)?..pivot::offset_of(&text, part.end as i64)?];
    Some(Str::new(&encoding.encode(core::str::from_utf8(part).ok()?)))
}

fn decoded_pair<'a>(
    vm: &mut Vm,
    haystack: &'a [u8],
    needle: &'a [u8],
    encoding: Option<&Str>,
) -> Option<[Cow<'a, [u8]>; 2]> {
    let encoding = source(vm, encoding)?;
    Some([decoded(vm, encoding, haystack)?, decoded(vm, encoding, needle)?])
}

#[php_function]
fn iconv_strpos(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    encoding: Option<&Str>,
) -> Result<OrFalse<usize>> {
    let Some([haystack, needle]) = decoded_pair(vm, haystack, needle, encoding).filter(|_| !needle.is_empty()) else {
        return Ok(None);
    };
    let start = pivot::offset_of(&haystack, offset);
    let start = start.ok_or_else(|| vm.argument_error(3, "must be contained in argument #1 ($haystack)"))?;
    Ok(bytes::find(&haystack[start..], &needle).map(|index| pivot::count(&haystack[..start + index])))
}

#[php_function]
fn iconv_strrpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], encoding: Option<&Str>) -> OrFalse<usize> {
    let [haystack, needle] = decoded_pair(vm, haystack, Some(needle).filter(|needle| !needle.is_empty())?, encoding)?;
    bytes::find_last(&haystack, &needle).map(|index| pivot::count(&haystack[..index]))
}

fn kind_named(name: &[u8]) -> Option<&'static str> {
    KINDS.into_iter().find(|kind| kind.as_bytes().eq_ignore_ascii_case(name))
}

#[php_function(returns = "array|string|false")]
fn iconv_get_encoding(vm: &mut Vm, #[default("all")] r#type: &[u8]) -> OrFalse<Value> {
    if !r#type.eq_ignore_ascii_case(b"all") {
        return Some(configured(vm, kind_named(r#type)?).into());
    }
    let mut all = Array::new();
    KINDS.into_iter().for_each(|kind| all.set_named(kind, configured(vm, kind)));
    Some(all.into())
}

#[php_function]
fn iconv_set_encoding(vm: &mut Vm, r#type: &[u8], encoding: &Str) -> bool {
    let Some(kind) = kind_named(r#type).filter(|_| !is_too_long(vm, encoding)) else { return false };

    vm.set_ini(alloc::format!("iconv.{kind}").as_bytes(), Some(encoding.clone()), Stage::Running)
}
