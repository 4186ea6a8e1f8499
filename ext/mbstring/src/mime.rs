//! Mail headers.

use alloc::vec::Vec;

use phpr_charsets::{ASCII, Encoding, pivot};
use phpr_engine::prelude::*;
use phpr_ext_strings::mime::{FoldAfterWord, Piece, Scheme, is_unreserved, longest_word, pieces};

use crate::settings::{encoded, encoding_at, internal, language};

const LINE: usize = 75;

/// The language's character set for mail, and the encodings of its headers and bodies.
pub fn mail_conventions(vm: &mut Vm) -> (&'static str, Scheme, &'static str) {
    match language(vm).0 {
        "Japanese" => ("ISO-2022-JP", Scheme::Base64, "7bit"),
        "English" => ("ISO-8859-1", Scheme::Quoted, "8bit"),
        "German" => ("ISO-8859-15", Scheme::Quoted, "8bit"),
        "Russian" => ("KOI8-R", Scheme::Quoted, "8bit"),
        "Turkish" => ("ISO-8859-9", Scheme::Quoted, "8bit"),
        "Ukrainian" => ("KOI8-U", Scheme::Quoted, "8bit"),
        "Traditional Chinese" => ("BIG-5", Scheme::Base64, "7bit"),
        _ => ("UTF-8", Scheme::Base64, "BASE64"),
    }
}

#[php_function]
fn mb_encode_mimeheader(
    vm: &mut Vm,
    string: &[u8],
    charset: Option<&[u8]>,
    transfer_encoding: Option<&[u8]>,
    #[default("\r\n")] newline: &[u8],
    #[default(0)] indent: i64,
) -> Result<Str> {
    let (usual_charset, usual_scheme, _) = mail_conventions(vm);
    let encoding = encoding_at(vm, 2, charset.or(Some(usual_charset.as_bytes())))?;
    let Some(label) = encoding.mime_name else {
        return Err(vm.argument_error(2, format_args!("\"{}\" cannot be used for MIME header encoding", encoding.name)));
    };
    let scheme = transfer_encoding.and_then(Scheme::named).unwrap_or(if charset.is_some() {
        Scheme::Base64
    } else {
        usual_scheme
    });
    let text = internal(vm).decode(string);
    let is_plain = |word: &[u8]| word.iter().all(is_unreserved);
    if is_plain(text.trim_ascii_start()) && text.iter().all(|byte| !byte.is_ascii_control()) {
        return Ok(Str::new(&text));
    }
    let (mut header, mut rest) = (StrBuf::new(), &text[..]);
    let mut column = if (0..LINE as i64 - 1).contains(&indent) { indent as usize } else { 0 };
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
    Ok(header.finish())
}

#[php_function]
fn mb_decode_mimeheader(vm: &mut Vm, string: &[u8]) -> Str {
    let mut text = Vec::new();
    for piece in pieces(string, FoldAfterWord::Space) {
        match piece {
            Piece::Word { charset, text: bytes, .. } if let Some(encoding) = Encoding::named(charset) => {
                text.extend_from_slice(&encoding.decode(&bytes));
            }
            Piece::Word { source, .. } => text.extend_from_slice(&ASCII.decode(source)),
            Piece::Plain(plain) => text.extend_from_slice(&ASCII.decode(&plain)),
        }
    }
    let encoding = internal(vm);
    encoded(vm, encoding, &text)
}
