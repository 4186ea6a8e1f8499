//! PHP's iconv functions, on phpr's own encodings.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod mime;

use alloc::borrow::Cow;
use alloc::string::String;

use phpr_charsets::{Encoding, MALFORMED, UTF_8, pivot};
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
mime::{iconv_mime_encode, iconv_mime_decode, iconv_mime_decode_headers}],
    constants: constants![ICONV_IMPL = "phpr", ICONV_VERSION = env!("CARGO_PKG_VERSION"), mime::{ICONV_MIME_DECODE_STRICT, ICONV_MIME_DECODE_CONTINUE_ON_ERROR}],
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
const ILLEGAL: &str = "Detected an illegal character in input string";

fn accepts(vm: &mut Vm, kind: &str, name: &[u8]) -> bool {
    vm.function_deprecated(format_args!("Use of iconv.{kind} is deprecated"));
    name.len() < MAX_NAME
}

fn configured(vm: &mut Vm, kind: &str) -> Str {
    let names = [&alloc::format!("iconv.{kind}"), kind, "default_charset"];
    names.into_iter().find_map(|name| vm.ini(name).filter(|value| !value.is_empty())).unwrap_or(UTF_8.name.into())
}

/// A name may go on with `//TRANSLIT` or `//IGNORE`.
fn named(name: &[u8]) -> Option<&'static Encoding> {
    let name = name.split(|&byte| byte == b'/').next().unwrap_or_default();
    if name.is_empty() { Some(&UTF_8) } else { Encoding::named(name) }
}

fn is_too_long(vm: &mut Vm, name: &[u8]) -> bool {
    if name.len() >= MAX_NAME {
        vm.function_warning(format_args!(
            "Encoding parameter exceeds the maximum allowed length of {MAX_NAME} characters"
        ));
    }
    name.len() >= MAX_NAME
}

fn conversion(vm: &mut Vm, from: &Str, to: &Str) -> Option<(&'static Encoding, &'static Encoding)> {
    if is_too_long(vm, from) || is_too_long(vm, to) {
        return None;
    }
    let pair = named(from).zip(named(to));
    if pair.is_none() {
        vm.function_warning(format_args!("Wrong encoding, conversion from \"{from}\" to \"{to}\" is not allowed"));
    }
    pair
}

fn source(vm: &mut Vm, name: Option<&Str>) -> Option<&'static Encoding> {
    let name = name.cloned().unwrap_or_else(|| configured(vm, "internal_encoding"));
    conversion(vm, &name, &static_str!("UCS-4LE")).map(|(from, _)| from)
}

/// Valid UTF-8; or `None`, after a notice.
fn decoded<'a>(vm: &mut Vm, encoding: &Encoding, string: &'a [u8]) -> Option<Cow<'a, [u8]>> {
    let text = encoding.decode(string);
    let Some(first) = text.iter().position(|&byte| byte == MALFORMED) else { return Some(text) };
    let is_cut_short = match core::str::from_utf8(string) {
        Err(error) if encoding.is_utf8() => error.error_len().is_none(),
        _ => first + 1 == text.len() && encoding.fixed_width() != Some(1),
    };
    vm.function_notice(if is_cut_short {
        "Detected an incomplete multibyte character in input string"
    } else {
        ILLEGAL
    });
    None
}

#[php_function]
fn iconv(vm: &mut Vm, from_encoding: &Str, to_encoding: &Str, string: &[u8]) -> OrFalse<Str> {
    let (from, to) = conversion(vm, from_encoding, to_encoding)?;
    let [ignores, transliterates] =
        ["//IGNORE", "//TRANSLIT"].map(|flag| bytes::find_ignoring_case(to_encoding, flag.as_bytes()).is_some());
    let text = if ignores { from.decode(string) } else { decoded(vm, from, string)? };
    let mut fitting = String::with_capacity(text.len());
    for character in pivot::characters(&text).flatten() {
        if to.has(character) {
            fitting.push(character);
        } else if transliterates {
            // As the C library does, only Latin letters and symbols are spelled out.
            let is_covered =
                matches!(character, '\0'..='\u{2FF}' | '\u{1E00}'..='\u{1EFF}' | '\u{2000}'..='\u{22FF}' | 'ﬀ'..='ﬆ');
            fitting.push_str(deunicode::deunicode_char(character).filter(|_| is_covered).unwrap_or("?"));
        } else if !ignores {
            vm.function_notice(ILLEGAL);
            return None;
        }
    }
    Some(Str::new(&to.encode(&fitting)))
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
