//! Character encodings.
//!
//! Text passes between encodings as *pivot* text: UTF-8 in which the byte [`MALFORMED`] stands for each sequence that
//! could not be read.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod multibyte;
pub mod pivot;
pub mod single_byte;
mod table;
mod units;
mod utf7;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use multibyte::Multibyte;
pub use pivot::MALFORMED;
use single_byte::SingleByte;
pub use table::{ASCII, UTF_8};
use units::Units;
use utf7::Utf7;

#[derive(Clone, Copy)]
enum Form {
    Utf8,
    SingleByte(&'static SingleByte),
    Units(Units),
    Utf7(Utf7),
    Multibyte(Multibyte),
}

#[derive(Clone, Copy)]
pub struct Encoding {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub mime_name: Option<&'static str>,
    form: Form,
}

impl Encoding {
    pub fn is_utf8(&self) -> bool {
        matches!(self.form, Form::Utf8)
    }

    /// Whether it has every character, U+FFFD included.
    pub fn is_unicode(&self) -> bool {
        matches!(self.form, Form::Utf8 | Form::Units(_) | Form::Utf7(_))
    }

    /// Whether the meaning of a byte depends on escapes before it.
    pub fn has_shifts(&self) -> bool {
        matches!(self.form, Form::Utf7(_) | Form::Multibyte(Multibyte::Iso2022Jp))
    }

    /// The bytes in each character, if that never varies.
    pub fn fixed_width(&self) -> Option<usize> {
        match self.form {
            Form::SingleByte(_) => Some(1),
            Form::Units(units) if !units.has_pairs => Some(units.size),
            _ => None,
        }
    }

    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let mut text = Vec::new();
        match self.form {
            Form::Utf8 | Form::SingleByte(_) if bytes.is_ascii() => return bytes.into(),
            Form::Utf8 if core::str::from_utf8(bytes).is_ok() => return bytes.into(),
            Form::Utf8 => pivot::characters(bytes).for_each(|character| pivot::push(&mut text, character)),
            Form::SingleByte(table) => bytes.iter().for_each(|&byte| pivot::push(&mut text, table.decode(byte))),
            Form::Units(units) => units.decode(bytes, &mut text),
            Form::Utf7(variant) => variant.decode(bytes, &mut text),
            Form::Multibyte(multibyte) => multibyte.decode(bytes, &mut text),
        }
        text.into()
    }

    pub fn is_valid(&self, bytes: &[u8]) -> bool {
        match self.form {
            Form::Utf8 => core::str::from_utf8(bytes).is_ok(),
            Form::Utf7(variant) if !variant.has_proper_shifts(bytes) => false,
            _ => !self.decode(bytes).contains(&MALFORMED),
        }
    }

    #[inline]
    pub fn has(&self, character: char) -> bool {
        match self.form {
            Form::Utf8 | Form::Utf7(_) => true,
            Form::SingleByte(table) => table.encode(character).is_some(),
            Form::Units(units) => units.size == 4 || units.has_pairs || character <= '\u{FFFF}',
            Form::Multibyte(multibyte) => multibyte.has(character),
        }
    }

    /// Encodes text of which it [`has`](Self::has) every character.
    pub fn encode<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        match self.form {
            Form::Utf8 => text.as_bytes().into(),
            Form::SingleByte(table) => text.chars().filter_map(|character| table.encode(character)).collect(),
            Form::Units(units) => units.encode(text).into(),
            Form::Utf7(variant) => variant.encode(text).into(),
            Form::Multibyte(multibyte) => multibyte.encode(text),
        }
    }
}
