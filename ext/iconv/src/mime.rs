//! Mail headers.

use phpr_charsets::{ASCII, Encoding};
use phpr_engine::prelude::*;
use phpr_ext_strings::mime::{FoldAfterWord, Piece, Scheme, is_unreserved, longest_word, pieces};

use crate::{ILLEGAL, configured, conversion, decoded, is_too_long, named};

pub const ICONV_MIME_DECODE_STRICT: i64 = 1;
pub const ICONV_MIME_DECODE_CONTINUE_ON_ERROR: i64 = 2;

fn converted(text: &[u8], to: &Encoding) -> Option<Str> {
    let text = core::str::from_utf8(text).ok().filter(|text| text.chars().all(|character| to.has(character)))?;
    Some(Str::new(&to.encode(text)))
}

#[php_function]
fn iconv_mime_encode(
    vm: &mut Vm,
    field_name: &[u8],
    field_value: &[u8],
    #[default([])] options: &Array,
) -> OrFalse<Str> {
    let option = |name| {
        options.get_named(name).and_then(|value| value.target().as_str()).filter(|text| !text.is_empty()).cloned()
    };
    let [input, output] = ["input-charset", "output-charset"]
        .map(|name| option(name).unwrap_or_else(|| configured(vm, "internal_encoding")));
    let scheme = option("scheme").and_then(|name| Scheme::named(&name)).unwrap_or(Scheme::Base64);
    let line = options.get_named("line-length").map_or(76, |length| vm.to_int(length) as usize);
    let line_break = option("line-break-chars").unwrap_or(static_str!("\r\n"));
    let (from, to) = conversion(vm, &input, &output)?;
    let text = decoded(vm, from, field_value)?;
    if converted(&text, to).is_none() {
        vm.function_notice(ILLEGAL);
        return None;
    }
    let (mut header, mut rest) = (StrBuf::new(), &text[..]);
    header.append(if field_name.is_ascii() { field_name } else { b"" });
    header.append(": ");
    let (mut column, word) = (header.len(), |bytes: &Str| scheme.word(&output, bytes, is_unreserved));
    // PHP leaves room in a base64 word for an escape back to ASCII, whatever the encoding.
    let spare = &[0; 4][..if scheme == Scheme::Base64 && !to.has_shifts() { 4 } else { 0 }];
    loop {
        let fitting = |part: &[u8]| {
            let bytes = converted(part, to)?;
            (column + word(&Str::concat(&[&bytes, spare])).len() <= line).then(|| word(&bytes))
        };
        match longest_word(rest, fitting).or(rest.is_empty().then(|| (word(&Str::empty()), rest))) {
            _ if field_name.len() + 2 >= line => break,
            Some((word, [])) => return Some(Str::concat(&[&header, &word])),
            Some((word, after)) => {
                header.append(word);
                rest = after;
            }
            None if column == 1 => break,
            None => {}
        }
        header.append(&line_break);
        header.push(b' ');
        column = 1;
    }
    vm.function_warning("Buffer length exceeded");
    None
}

fn decode(vm: &mut Vm, header: &[u8], mode: i64, encoding: Option<&Str>) -> Option<Str> {
    let name = encoding.cloned().unwrap_or_else(|| configured(vm, "internal_encoding"));
    if is_too_long(vm, &name) {
        return None;
    }
    let (goes_on, mut result) = (mode & ICONV_MIME_DECODE_CONTINUE_ON_ERROR != 0, StrBuf::new());
    for piece in pieces(header, FoldAfterWord::Nothing) {
        let (from, bytes, source) = match &piece {
            Piece::Plain(plain) => (Some(&ASCII), plain, &plain[..]),
            Piece::Word { charset, text, source } => (named(charset), text, *source),
        };
        match from.zip(named(&name)).map(|(from, to)| converted(&from.decode(bytes), to)) {
            Some(Some(text)) => result.append(text),
            _ if goes_on => source.iter().filter(|byte| byte.is_ascii()).for_each(|&byte| result.push(byte)),
            Some(None) => {
                vm.function_notice(ILLEGAL);
                return None;
            }
            None => {
                vm.function_warning(format_args!(
                    "Wrong encoding, conversion from \"???\" to \"{name}\" is not allowed"
                ));
                return None;
            }
        }
    }
    Some(result.finish())
}

/// The headers before the first empty line, each with its continuation lines.
fn fields(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        let end = text.windows(2).position(|pair| pair[0] == b'\n' && !b" \t".contains(&pair[1]));
        text.split_off(..end.map_or(text.len(), |end| end + 1)).filter(|field| !field.trim_ascii().is_empty())
    })
}

#[php_function]
fn iconv_mime_decode(vm: &mut Vm, string: &[u8], #[default(0)] mode: i64, encoding: Option<&Str>) -> OrFalse<Str> {
    decode(vm, fields(string).next().unwrap_or_default(), mode, encoding)
}

#[php_function]
fn iconv_mime_decode_headers(
    vm: &mut Vm,
    headers: &[u8],
    #[default(0)] mode: i64,
    encoding: Option<&Str>,
) -> OrFalse<Array> {
    let mut result = Array::new();
    for field in fields(headers) {
        let field = decode(vm, field, mode, encoding)?;
        let Some(colon) = field.iter().position(|&byte| byte == b':') else { continue };
        let (slot, value) =
            (result.entry(&Key::normalized(field.slice(0..colon))), field[colon + 1..].trim_ascii_start());
        if slot.tag() == Tag::Str {
            *slot = Array::from_iter([slot.take()]).into();
        }
        match slot.as_array_mut() {
            Some(values) => values.push(value),
            None => slot.set(value.into()),
        }
    }
    Some(result)
}
