//! A page's encoding, by the names and tables of the WHATWG.

use std::borrow::Cow;

pub use encoding_rs::Encoding;
use encoding_rs::{EncoderResult, UTF_8, UTF_16BE, UTF_16LE};
use phpr_engine::prelude::*;

/// How far into a page its declaration is looked for.
const PRESCAN: usize = 1024;

pub fn labelled(label: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label(label)
}

fn after<'a>(text: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
    text.windows(word.len()).position(|part| part == word).map(|start| &text[start + word.len()..])
}

/// What follows `charset=` in a `meta` tag, as an attribute or inside `content`.
fn named_in(tag: &[u8]) -> Option<&'static Encoding> {
    let value = after(tag, b"charset")?.trim_ascii_start().strip_prefix(b"=")?;
    let is_content = after(tag, b"content=").is_some_and(|content| content.len() > value.len());
    let label =
        value.split(|byte| byte.is_ascii_whitespace() || b"\"';/".contains(byte)).find(|part| !part.is_empty())?;
    labelled(label).filter(|_| !is_content || after(tag, b"content-type").is_some()).map(Encoding::output_encoding)
}

fn declared(source: &[u8]) -> Option<&'static Encoding> {
    let start = source[..source.len().min(PRESCAN)].to_ascii_lowercase();
    let mut rest = &start[..];
    loop {
        rest = after(rest, b"<")?;
        if rest.starts_with(b"!--") {
            rest = after(rest, b"-->")?;
        } else if let Some(found) =
            rest.strip_prefix(b"meta").and_then(|tag| named_in(tag.split(|&byte| byte == b'>').next()?))
        {
            return Some(found);
        }
    }
}

pub fn decode<'a>(source: &'a [u8], given: Option<&'static Encoding>) -> (&'static Encoding, Cow<'a, str>) {
    let marked = || Encoding::for_bom(source).map(|(encoding, _)| encoding);
    let encoding = given.or_else(marked).or_else(|| declared(source)).unwrap_or(UTF_8);
    (encoding, encoding.decode_with_bom_removal(source).0)
}

/// A character that the encoding lacks becomes a question mark.
pub fn encode(text: Str, label: &[u8]) -> Str {
    let (encoding, whole) = (labelled(label).unwrap_or(UTF_8), String::from_utf8_lossy(&text));
    if encoding == UTF_8 {
        return if let Cow::Owned(repaired) = whole { repaired.into() } else { text };
    } else if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes_of = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return whole.encode_utf16().flat_map(bytes_of).collect::<Vec<_>>().into();
    }
    let (mut encoder, mut rest, mut out, mut room) = (encoding.new_encoder(), &*whole, StrBuf::new(), [0; 1024]);
    loop {
        let (outcome, read, written) = encoder.encode_from_utf8_without_replacement(rest, &mut room, true);
        out.append(&room[..written]);
        rest = &rest[read..];
        match outcome {
            EncoderResult::InputEmpty => return out.finish(),
            EncoderResult::Unmappable(_) => out.push(b'?'),
            EncoderResult::OutputFull => {}
        }
    }
}
