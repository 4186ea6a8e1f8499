//! Reading one mail header: joining its lines, and decoding its encoded words.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_ext_strings::mime::Scheme;

use crate::convert::{Conversion, Fault};

pub const ICONV_MIME_DECODE_STRICT: i64 = 1;
pub const ICONV_MIME_DECODE_CONTINUE_ON_ERROR: i64 = 2;

pub enum Failure {
    Malformed,
    UnknownCharset,
    Conversion(Fault),
}

pub struct Reader<'a> {
    pub rest: &'a [u8],
    /// The name of the encoding that is wanted.
    pub target: &'a [u8],
    pub mode: i64,
}

enum Word<'a> {
    /// It is ordinary text, up to here.
    Plain(usize),
    /// It goes wrong at the last of so many bytes.
    Malformed(usize),
    CutShort,
    Whole {
        charset: &'a [u8],
        scheme: Scheme,
        body: &'a [u8],
        len: usize,
    },
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// `text` starts with an equals sign.
fn word_at(text: &[u8]) -> Word<'_> {
    let is_line_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
    match text.get(1) {
        None => return Word::CutShort,
        Some(b'?') => {}
        Some(next) => return Word::Plain(if is_line_end(next) { 1 } else { 2 }),
    }
    let Some(end) = (2..text.len()).find(|&at| matches!(text[at], b'?' | 0) || is_line_end(&text[at])) else {
        return Word::CutShort;
    };
    // A language may follow the character set.
    let charset = text[2..end].split(|&byte| byte == b'*').next().unwrap_or_default();
    match (&text[end..], Scheme::named(&text[end + 1..])) {
        ([first, ..], _) if *first != b'?' => Word::Plain(end),
        ([_], _) | ([_, _], Some(_)) => Word::CutShort,
        (_, None) => Word::Malformed(end + 2),
        ([_, _, b'?', rest @ ..], Some(scheme)) => {
            match rest.iter().position(|&byte| byte == b'?').map(|len| rest.split_at(len)) {
                Some((body, [_, b'=', ..])) => Word::Whole { charset, scheme, body, len: end + body.len() + 5 },
                Some((body, [_, _, ..])) => Word::Malformed(end + body.len() + 5),
                _ => Word::CutShort,
            }
        }
        _ => Word::Malformed(end + 3),
    }
}

impl Reader<'_> {
    fn goes_on(&self) -> bool {
        self.mode & ICONV_MIME_DECODE_CONTINUE_ON_ERROR != 0
    }

    fn is_strict(&self) -> bool {
        self.mode & ICONV_MIME_DECODE_STRICT != 0
    }

    /// The word's length, and its text unless it is to stay as it is.
    fn word(&self) -> core::result::Result<(usize, Option<Vec<u8>>), Failure> {
        let (len, failure) = match word_at(self.rest) {
            Word::Plain(len) => return Ok((len, None)),
            Word::Malformed(len) => (len, Failure::Malformed),
            Word::CutShort if self.goes_on() && self.rest.len() > 1 => return Ok((self.rest.len(), Some(Vec::new()))),
            Word::CutShort => (1, Failure::Malformed),
            Word::Whole { charset, scheme, body, len } => match Conversion::new(charset, self.target) {
                None => (len, Failure::UnknownCharset),
                Some(_) if self.is_strict() && self.rest.get(len).is_some_and(|next| !b" \t\r\n".contains(next)) => {
                    return Ok((len + 1, None));
                }
                Some(conversion) => match conversion.run(&scheme.decode(body).unwrap_or_default()) {
                    Ok(text) => return Ok((len, Some(text))),
                    // One that is not even ASCII is dropped, with what ends it.
                    Err(_) if self.goes_on() && !body.is_ascii() => {
                        return Ok((self.rest.len().min(len + 1), Some(Vec::new())));
                    }
                    Err(fault) => (len, Failure::Conversion(fault)),
                },
            },
        };
        if self.goes_on() { Ok((len, None)) } else { Err(failure) }
    }

    /// Reads up to the end of a line that no other continues.
    pub fn header(&mut self) -> core::result::Result<Str, Failure> {
        let plain = Conversion::new(b"ASCII", self.target).ok_or(Failure::UnknownCharset)?;
        let (mut header, mut blanks, mut follows_word, mut is_inside_text) = (StrBuf::new(), &b""[..], false, false);
        let goes_on = self.goes_on();
        let append = |header: &mut StrBuf, text: &[u8]| {
            let text: Vec<u8> = text.iter().copied().filter(|byte| byte.is_ascii() || !goes_on).collect();
            plain.run(&text).map(|text| header.append(text)).map_err(Failure::Conversion)
        };
        loop {
            let len = match self.rest {
                [] => return Ok(header.finish()),
                [b'\n', next @ ..] | [b'\r', b'\n', next @ ..] => {
                    let indent = next.iter().take_while(|byte| is_blank(byte)).count();
                    self.rest = &next[indent..];
                    if indent == 0 {
                        return Ok(header.finish());
                    }
                    append(&mut header, if follows_word { b"" } else { b" " })?;
                    (blanks, is_inside_text) = (b"", false);
                    continue;
                }
                [b' ' | b'\t', ..] => {
                    blanks = &self.rest[..self.rest.iter().take_while(|byte| is_blank(byte)).count()];
                    (self.rest, is_inside_text) = (&self.rest[blanks.len()..], false);
                    continue;
                }
                [b'=', ..] if !(is_inside_text && self.is_strict()) => {
                    append(&mut header, if follows_word { b"" } else { blanks })?;
                    blanks = b"";
                    match self.word()? {
                        (len, None) => len,
                        (len, Some(text)) => {
                            header.append(text);
                            (self.rest, follows_word) = (&self.rest[len..], true);
                            continue;
                        }
                    }
                }
                _ => 1,
            };
            append(&mut header, &[core::mem::take(&mut blanks), &self.rest[..len]].concat())?;
            (self.rest, follows_word, is_inside_text) = (&self.rest[len..], false, true);
        }
    }
}
