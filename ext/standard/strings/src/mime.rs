//! RFC 2047's encoded words, which carry any text in a mail header.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use crate::bytes::{self, UPPER_HEX, escape, hex_pair};
use crate::transfer::{base64_decode, base64_encode, quoted_printable_decode};

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Base64,
    Quoted,
}

impl Scheme {
    pub fn named(name: &[u8]) -> Option<Self> {
        match name.first()? {
            b'B' | b'b' => Some(Self::Base64),
            b'Q' | b'q' => Some(Self::Quoted),
            _ => None,
        }
    }

    /// The quoted scheme leaves the bytes that `is_plain` picks as they are.
    pub fn word(self, charset: &[u8], text: &Str, is_plain: fn(&u8) -> bool) -> Str {
        let quote = |quoted: &mut StrBuf, byte| {
            quoted.push(b'=');
            quoted.append(hex_pair(byte, UPPER_HEX));
        };
        match self {
            Self::Base64 => Str::concat(&[b"=?", charset, b"?B?", &base64_encode(text), b"?="]),
            Self::Quoted => {
                Str::concat(&[b"=?", charset, b"?Q?", &escape(text, |byte| !is_plain(&byte), quote), b"?="])
            }
        }
    }
}

/// Whether a byte can stand for itself in an encoded word.
pub fn is_unreserved(byte: &u8) -> bool {
    byte.is_ascii_graphic() && !b"=?_".contains(byte)
}

pub enum Piece<'a> {
    /// Unfolded.
    Plain(Str),
    Word {
        charset: &'a [u8],
        text: Str,
        source: &'a [u8],
    },
}

/// The encoded word that `text` starts with, and its length.
fn word_at(text: &[u8]) -> Option<(Piece<'_>, usize)> {
    let mut fields = text.strip_prefix(b"=?")?.splitn(3, |&byte| byte == b'?');
    let (charset, scheme, rest) = (fields.next()?, fields.next().filter(|scheme| scheme.len() == 1)?, fields.next()?);
    let body = &rest[..bytes::find(rest, b"?=")?];
    let decoded = match Scheme::named(scheme)? {
        Scheme::Base64 => base64_decode(body, false)?,
        Scheme::Quoted => {
            quoted_printable_decode(&escape(&body.into(), |byte| byte == b'_', |text, _| text.push(b' ')))
        }
    };
    let len = text.len() - rest.len() + body.len() + 2;
    // A language may follow the character set.
    let charset = charset.split(|&byte| byte == b'*').next()?;
    Some((Piece::Word { charset, text: decoded, source: &text[..len] }, len))
}

/// What becomes of a line break just after an encoded word.
#[derive(Clone, Copy, PartialEq)]
pub enum FoldAfterWord {
    Space,
    Nothing,
}

/// A header's text and encoded words, without the white space between two words.
pub fn pieces(mut header: &[u8], fold: FoldAfterWord) -> Vec<Piece<'_>> {
    let (mut pieces, mut plain) = (Vec::new(), StrBuf::new());
    while let Some(&byte) = header.first() {
        let mut len = 1;
        if let Some((word, word_len)) = word_at(header) {
            if !plain.trim_ascii().is_empty() || pieces.is_empty() {
                pieces.push(Piece::Plain(Str::new(&plain)));
            }
            plain.truncate(0);
            pieces.push(word);
            len = word_len;
        } else if matches!(byte, b'\r' | b'\n') {
            len = header.len() - header.trim_ascii_start().len();
            let vanishes = fold == FoldAfterWord::Nothing && plain.is_empty() && !pieces.is_empty();
            plain.append(if len < header.len() && !vanishes { " " } else { "" });
        } else {
            plain.push(byte);
        }
        header = &header[len..];
    }
    pieces.push(Piece::Plain(plain.finish()));
    pieces
}

/// The longest start of `text`, cut between characters, for which `word` gives a word; and the rest.
pub fn longest_word(text: &[u8], mut word: impl FnMut(&[u8]) -> Option<Str>) -> Option<(Str, &[u8])> {
    let ends = phpr_charsets::pivot::boundaries(text).skip(1);
    ends.map_while(|end| Some((word(&text[..end])?, &text[end..]))).last()
}
