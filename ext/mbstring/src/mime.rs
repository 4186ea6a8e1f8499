//! Mail headers.

use alloc::vec::Vec;

use phpr_charsets::{MALFORMED, pivot};
use phpr_engine::prelude::*;
use phpr_ext_strings::bytes;
use phpr_ext_strings::mime::{Scheme, is_unreserved, longest_word};

use crate::language::Language;
use crate::settings::{EncodingRef, encoded, encoding_at, internal, named};
use crate::wrappings::BASE64;

const LINE: usize = 75;

#[php_function]
fn mb_encode_mimeheader(
    vm: &mut Vm,
    string: &[u8],
    charset: Option<&[u8]>,
    transfer_encoding: Option<&[u8]>,
    #[default("\r\n")] newline: &[u8],
    #[default(0)] indent: i64,
) -> Result<Str> {
    let language = Language::current(vm);
    let encoding = encoding_at(vm, 2, charset.or(Some(language.mail_charset.as_bytes())))?;
    if encoding.mime_name.is_none() || encoding.name == "Quoted-Printable" {
        let name = charset.map(Str::new).unwrap_or_default();
        return Err(vm.argument_error(2, format_args!("\"{name}\" cannot be used for MIME header encoding")));
    }
    let usual_scheme = if charset.is_some() { Scheme::Base64 } else { language.header_scheme };
    let scheme = transfer_encoding.and_then(Scheme::named).unwrap_or(usual_scheme);
    Ok(header_text(vm, string, encoding, scheme, newline, indent.try_into().unwrap_or(0)))
}

/// `indent` is how much of the first line is taken.
pub fn header_text(
    vm: &mut Vm,
    string: &[u8],
    encoding: EncodingRef,
    scheme: Scheme,
    newline: &[u8],
    indent: usize,
) -> Str {
    let label = encoding.mime_name.unwrap_or(encoding.name);
    let text = internal(vm).decode(string);
    let is_plain = |word: &[u8]| word.iter().all(is_unreserved);
    if is_plain(text.trim_ascii_start()) && text.iter().all(|byte| !byte.is_ascii_control()) {
        return Str::new(&text);
    }
    let (mut header, mut rest) = (StrBuf::new(), &text[..]);
    let mut column = if indent < LINE - 1 { indent } else { 0 };
    let fold = Str::concat(&[&newline[..newline.len().min(8)], b" "]);
    // Words pass as they are, up to the first that cannot. All that follows is encoded.
    while !rest.is_empty() {
        let spaces = rest.iter().take_while(|&&byte| byte == b' ').count();
        let len = spaces + rest[spaces..].iter().take_while(|&&byte| byte != b' ').count();
        let passes = is_plain(&rest[spaces..len]) && len < LINE;
        if column + if passes { len } else { label.len() + 20 } > LINE {
            header.append(&fold);
            column = 0;
        } else if !header.is_empty() {
            header.push(b' ');
            column += 1;
        }
        if !passes {
            break;
        }
        header.append(&rest[..len]);
        (column, rest) = (column + len, rest.get(len + 1..).unwrap_or_default());
    }
    while !rest.is_empty() {
        let first = pivot::offset_of(rest, 1);
        let fitting = |part: &[u8]| {
            let word = scheme.word(label.as_bytes(), &encoded(vm, encoding, part), |byte| {
                byte.is_ascii_alphabetic() || b"!*+-/".contains(byte)
            });
            (column + word.len() <= LINE || Some(part.len()) == first).then_some(word)
        };
        let (word, after) = longest_word(rest, fitting).unwrap_or_default();
        header.append(word);
        header.append(if after.is_empty() { b"" } else { &fold[..] });
        (column, rest) = (0, after);
    }
    header.finish()
}

/// The pivot text of the encoded word that `header` starts with, and what follows it. A word's end may be missing.
fn word_at(header: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut fields = header.strip_prefix(b"=?")?.splitn(3, |&byte| byte == b'?');
    let (encoding, scheme, rest) = (named(fields.next()?)?, fields.next().filter(|it| it.len() == 1)?, fields.next()?);
    let (body, after) = match bytes::find(rest, b"?=") {
        Some(end) => (&rest[..end], &rest[end + 2..]),
        None => (rest.strip_suffix(b"?").unwrap_or(rest), &[][..]),
    };
    let bytes = match Scheme::named(scheme)? {
        Scheme::Base64 => pivot::characters(&BASE64.decode(body)).map(|byte| byte.unwrap_or('?') as u8).collect(),
        Scheme::Quoted => Scheme::Quoted.decode(body)?.to_vec(),
    };
    Some((encoding.decode(&bytes).into(), after))
}

#[php_function]
fn mb_decode_mimeheader(vm: &mut Vm, string: &[u8]) -> Str {
    fn past_spaces(text: &[u8]) -> &[u8] {
        &text[text.iter().take_while(|byte| b" \t\r\n".contains(byte)).count()..]
    }
    let (mut text, mut rest, mut owes_space) = (Vec::new(), string, false);
    while let Some(&byte) = rest.first() {
        if let Some((word, after)) = word_at(rest) {
            text.extend(word);
            rest = past_spaces(after);
            owes_space = rest.len() < after.len();
            continue;
        }
        text.extend(core::mem::take(&mut owes_space).then_some(b' '));
        if matches!(byte, b'\r' | b'\n') {
            rest = past_spaces(rest);
            text.extend((!rest.is_empty()).then_some(b' '));
        } else {
            text.push(if byte.is_ascii() { byte } else { MALFORMED });
            rest = &rest[1..];
        }
    }
    let encoding = internal(vm);
    encoded(vm, encoding, &text)
}
