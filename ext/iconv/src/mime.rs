//! Mail headers.

use phpr_charsets::pivot;
use phpr_engine::prelude::*;
use phpr_ext_strings::mime::{Scheme, is_unreserved};

use crate::convert::Conversion;
use crate::unfold::{Failure, Reader};
use crate::{conversion, decoded, given_or_internal};

/// The longest start of `text` that takes no more than `room` bytes before any escape back to ASCII: those bytes, that
/// escape included, and how much of the text they are.
fn longest_within(conversion: Conversion, text: &[u8], room: usize) -> (Str, usize) {
    let fitting = |end: usize| {
        let bytes = conversion.encode(&text[..end]).ok()?;
        let open = bytes.strip_suffix(b"\x1B(B").filter(|_| conversion.to.has_shifts()).unwrap_or(&bytes);
        (open.len() <= room).then(|| (Str::new(&bytes), end))
    };
    pivot::boundaries(text).map_while(fitting).last().unwrap_or_default()
}

/// What goes in an encoded word that has `room` for its text and its end.
fn next_word(conversion: Conversion, scheme: Scheme, text: &[u8], room: usize) -> (Str, usize) {
    let room = room.saturating_sub("?=".len());
    if scheme == Scheme::Base64 {
        // PHP keeps four bytes for an escape back to ASCII, whatever the encoding.
        return longest_within(conversion, text, (room / 4 * 3).saturating_sub(4));
    }
    let mut allowance = room + 2;
    loop {
        let (bytes, len) = longest_within(conversion, text, allowance);
        match bytes.iter().map(|byte| if is_unreserved(byte) { 1 } else { 3 }).sum::<usize>().saturating_sub(room) {
            0 => return (bytes, len),
            excess => allowance = allowance.saturating_sub(excess.div_ceil(3)),
        }
    }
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
    let (input, output) = (
        given_or_internal(vm, option("input-charset").as_ref())?,
        given_or_internal(vm, option("output-charset").as_ref())?,
    );
    let scheme = option("scheme").and_then(|name| Scheme::named(&name)).unwrap_or(Scheme::Base64);
    let line = options.get_named("line-length").map_or(76, |length| vm.to_int(length) as u32 as usize);
    let line_break =
        options.get_named("line-break-chars").map_or(Ok(static_str!("\r\n")), |text| vm.to_str(text)).ok()?;
    if field_name.len() + 2 < line && output.len() + 12 < line {
        let conversion = conversion(vm, &input, &output)?;
        let text = decoded(vm, conversion.from, field_value)?;
        conversion.encode(&text).map_err(|fault| fault.report(vm)).ok()?;
        let (mut header, mut rest, opening) = (StrBuf::new(), &text[..], output.len() + "=??B?".len());
        header.append(if field_name.is_ascii() { field_name } else { b"" });
        header.append(": ");
        let shortest = opening + "?=".len() + if scheme == Scheme::Base64 { 4 } else { 3 };
        let mut room = line - header.len();
        loop {
            if room < shortest + line_break.len() + 1 {
                header.append(&line_break);
                header.push(b' ');
                room = line - 1;
            }
            let (bytes, len) = next_word(conversion, scheme, rest, room.saturating_sub(opening));
            let word = scheme.word(&output, &bytes, is_unreserved);
            header.append(&word);
            match len {
                _ if len == rest.len() => return Some(header.finish()),
                0 if scheme == Scheme::Base64 || room == line - 1 => break,
                _ => (room, rest) = (room.saturating_sub(word.len()), &rest[len..]),
            }
        }
    }
    vm.function_warning("Buffer length exceeded");
    None
}

/// `None` after a diagnostic.
fn next_header(vm: &mut Vm, reader: &mut Reader) -> Option<Str> {
    let target = Str::new(reader.target);
    let report = |failure| match failure {
        Failure::Malformed => vm.function_warning("Malformed string"),
        Failure::UnknownCharset => {
            vm.function_warning(format_args!("Wrong encoding, conversion from \"???\" to \"{target}\" is not allowed"))
        }
        Failure::Conversion(fault) => fault.report(vm),
    };
    reader.header().map_err(report).ok()
}

#[php_function]
fn iconv_mime_decode(vm: &mut Vm, string: &[u8], #[default(0)] mode: i64, encoding: Option<&Str>) -> OrFalse<Str> {
    let target = given_or_internal(vm, encoding)?;
    next_header(vm, &mut Reader { rest: string, target: &target, mode })
}

#[php_function]
fn iconv_mime_decode_headers(
    vm: &mut Vm,
    headers: &[u8],
    #[default(0)] mode: i64,
    encoding: Option<&Str>,
) -> OrFalse<Array> {
    let target = given_or_internal(vm, encoding)?;
    let (mut reader, mut result) = (Reader { rest: headers, target: &target, mode }, Array::new());
    while !reader.rest.is_empty() {
        let field = next_header(vm, &mut reader)?;
        if field.is_empty() {
            break;
        }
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
