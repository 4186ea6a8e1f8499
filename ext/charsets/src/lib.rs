//! Character encodings.
//!
//! Text passes between encodings as *pivot* text: UTF-8 in which the byte [`MALFORMED`] stands for each sequence that
//! could not be read. *Lenient* pivot text can also hold numbers that are no characters, as UCS-2 and UCS-4 can.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod code_pages;
mod cut;
#[cfg(feature = "large-tables")]
mod mapped;
pub mod pivot;
pub mod single_byte;
mod table;
mod units;
mod utf7;

use alloc::borrow::Cow;
use alloc::vec::Vec;
#[cfg(not(feature = "simd"))]
use core::str::from_utf8;
#[cfg(feature = "simd")]
use simdutf8::basic::from_utf8;

pub use code_pages::CODE_PAGES;
pub use pivot::MALFORMED;
use single_byte::SingleByte;
pub use table::{ASCII, UTF_8};
use units::Units;
use utf7::Utf7;

/// An encoding that another crate defines. It can write any number.
pub struct Codec {
    /// Adds to lenient text.
    pub decode: fn(&[u8], &mut Vec<u8>),
    pub encode: fn(&[u32]) -> Vec<u8>,
}

#[derive(Clone, Copy)]
enum Form {
    Utf8,
    SingleByte(&'static SingleByte),
    Units(Units),
    Utf7(Utf7),
    #[cfg(feature = "large-tables")]
    Mapped(&'static mapped::Mapped),
    Foreign(&'static Codec),
}

#[derive(Clone, Copy)]
pub struct Encoding {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub mime_name: Option<&'static str>,
    form: Form,
}

impl Encoding {
    pub const fn foreign(
        name: &'static str,
        mime_name: &'static str,
        aliases: &'static [&'static str],
        codec: &'static Codec,
    ) -> Self {
        Self { name, aliases, mime_name: Some(mime_name), form: Form::Foreign(codec) }
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self.form, Form::Foreign(_))
    }

    pub fn is_utf8(&self) -> bool {
        matches!(self.form, Form::Utf8)
    }

    /// Whether the meaning of a byte depends on escapes before it.
    pub fn has_shifts(&self) -> bool {
        match self.form {
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) => mapped.has_shifts(),
            form => matches!(form, Form::Utf7(_)),
        }
    }

    /// The bytes in each character, if that never varies.
    pub fn fixed_width(&self) -> Option<usize> {
        match self.form {
            Form::SingleByte(_) => Some(1),
            Form::Units(units) if !units.has_pairs => Some(units.size),
            _ => None,
        }
    }

    /// How long the character is that starts with this byte, if that can be told.
    #[inline]
    pub fn length_by_first_byte(&self, first: u8) -> Option<usize> {
        match self.form {
            Form::Utf8 => Some(if (0xC2..0xF8).contains(&first) { first.leading_ones() as usize } else { 1 }),
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) => mapped.length_by_first_byte(first),
            _ => self.fixed_width(),
        }
    }

    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        match self.decode_leniently(bytes) {
            Cow::Owned(text) => pivot::strict(text).into(),
            same => same,
        }
    }

    #[inline]
    pub fn decode_leniently<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let mut text = Vec::new();
        match self.form {
            Form::Utf8 | Form::SingleByte(_) if bytes.is_ascii() => return bytes.into(),
            Form::Utf8 if from_utf8(bytes).is_ok() => return bytes.into(),
            Form::Utf8 => pivot::characters(bytes).for_each(|character| pivot::push(&mut text, character)),
            Form::SingleByte(table) => bytes.iter().for_each(|&byte| pivot::push(&mut text, table.decode(byte))),
            Form::Units(units) => units.decode(bytes, &mut text),
            Form::Utf7(variant) => variant.decode(bytes, &mut text),
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) => mapped.decode(bytes, &mut text),
            Form::Foreign(codec) => (codec.decode)(bytes, &mut text),
        }
        text.into()
    }

    /// `None` if the encoding has no rules beyond what decoding checks.
    pub fn has_proper_shifts(&self, bytes: &[u8]) -> Option<bool> {
        match self.form {
            Form::Utf7(variant) => Some(variant.has_proper_shifts(bytes)),
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) => mapped.has_proper_shifts(bytes),
            _ => None,
        }
    }

    pub fn is_valid(&self, bytes: &[u8]) -> bool {
        match self.form {
            Form::Utf8 => core::str::from_utf8(bytes).is_ok(),
            _ => self.has_proper_shifts(bytes) != Some(false) && !self.decode_leniently(bytes).contains(&MALFORMED),
        }
    }

    /// How many of the first numbers it writes as one code: usually one, and none if it lacks the first.
    #[inline]
    fn fitting(&self, codes: &[u32]) -> usize {
        usize::from(match self.form {
            Form::Utf8 | Form::Utf7(_) => codes[0] < 0x11_0000,
            Form::SingleByte(table) => char::from_u32(codes[0]).and_then(|it| table.encode(it)).is_some(),
            Form::Units(units) => units.has(codes[0]),
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) => return mapped.fitting(codes),
            Form::Foreign(_) => codes[0] != u32::MAX,
        })
    }

    #[inline]
    pub fn has(&self, character: impl Into<u32>) -> bool {
        self.fitting(&[character.into()]) > 0
    }

    /// Encodes numbers of which it [`has`](Self::has) every one.
    pub fn encode_codes(&self, codes: &[u32]) -> Vec<u8> {
        match self.form {
            Form::Utf8 => {
                let mut bytes = Vec::with_capacity(codes.len());
                codes.iter().for_each(|&code| pivot::write_utf8(&mut bytes, code));
                bytes
            }
            Form::SingleByte(table) => codes.iter().filter_map(|&code| table.encode(char::from_u32(code)?)).collect(),
            Form::Units(units) => units.encode(codes),
            Form::Utf7(variant) => variant.encode(codes),
            #[cfg(feature = "large-tables")]
            Form::Mapped(mapped) => mapped.encode(codes),
            Form::Foreign(codec) => (codec.encode)(codes),
        }
    }

    /// Encodes text of which it [`has`](Self::has) every character.
    pub fn encode<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        if self.is_utf8() {
            return text.as_bytes().into();
        }
        self.encode_codes(&text.chars().map(u32::from).collect::<Vec<_>>()).into()
    }

    /// Encodes lenient text. For each number that it lacks, and with `None` for what was malformed, `replace` may add
    /// others that it has.
    pub fn encode_replacing(&self, text: &[u8], mut replace: impl FnMut(Option<u32>, &mut Vec<u32>)) -> Vec<u8> {
        let codes: Vec<u32> = pivot::codes(text).map(|code| code.unwrap_or(u32::MAX)).collect();
        let (mut fitting, mut rest) = (Vec::with_capacity(codes.len()), &codes[..]);
        while let Some(&first) = rest.first() {
            let count = self.fitting(rest);
            match count {
                // What was to be written together, but is cut short, is lost together.
                #[cfg(feature = "large-tables")]
                0 if matches!(self.form, Form::Mapped(mapped) if mapped.starts_sequence(rest)) => {
                    rest.iter().for_each(|&code| replace(Some(code), &mut fitting));
                    break;
                }
                0 => replace((first != u32::MAX).then_some(first), &mut fitting),
                _ => fitting.extend_from_slice(&rest[..count]),
            }
            rest = &rest[count.max(1)..];
        }
        self.encode_codes(&fitting)
    }
}
