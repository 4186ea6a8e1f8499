//! RFC 2047's encoded words, which carry any text in a mail header.

use phpr_engine::prelude::*;

use crate::bytes::{UPPER_HEX, escape, hex_pair};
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

    pub fn decode(self, body: &[u8]) -> Option<Str> {
        match self {
            Self::Base64 => base64_decode(body, false),
            Self::Quoted => {
                Some(quoted_printable_decode(&escape(&body.into(), |byte| byte == b'_', |text, _| text.push(b' '))))
            }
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

/// The longest start of `text`, cut between characters, for which `word` gives a word; and the rest.
pub fn longest_word(text: &[u8], mut word: impl FnMut(&[u8]) -> Option<Str>) -> Option<(Str, &[u8])> {
    let ends = phpr_charsets::pivot::boundaries(text).skip(1);
    ends.map_while(|end| Some((word(&text[..end])?, &text[end..]))).last()
}
