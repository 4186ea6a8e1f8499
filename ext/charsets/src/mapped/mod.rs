//! Encodings that need a large table, which are mostly East Asian. The table says what each code means, and the
//! encoding's *framing* how codes lie in the bytes.

pub mod catalog;
mod plain;
mod shifted;
mod table;

use alloc::vec::Vec;

use plain::{Longer, Plain};
use shifted::Shifted;
use table::{Key, Source};

use crate::pivot;

enum Framing {
    Plain(Plain),
    Shifted(Shifted),
    /// UTF-8 in which a telephone company's private characters stand for emoji.
    Mobile,
}

pub struct Mapped {
    source: Source,
    framing: Framing,
}

impl Mapped {
    pub fn has_shifts(&self) -> bool {
        matches!(self.framing, Framing::Shifted(_))
    }

    pub fn is_utf8_variant(&self) -> bool {
        matches!(self.framing, Framing::Mobile)
    }

    pub fn is_gb18030(&self) -> bool {
        matches!(self.framing, Framing::Plain(Plain { longer: Longer::Gb18030, .. }))
    }

    pub fn length_by_first_byte(&self, first: u8) -> Option<usize> {
        match &self.framing {
            Framing::Plain(plain) => plain.length_by_first_byte(first),
            Framing::Shifted(_) => None,
            Framing::Mobile => crate::UTF_8.length_by_first_byte(first),
        }
    }

    pub fn decode(&self, bytes: &[u8], text: &mut Vec<u8>) {
        let table = self.source.table();
        match &self.framing {
            Framing::Plain(plain) => plain.decode(table, bytes, text),
            Framing::Shifted(shifted) => shifted.decode(table, bytes, text),
            Framing::Mobile => pivot::characters(bytes).for_each(|character| {
                if !character.is_some_and(|character| table.try_read(Key::of_number(character.into()), text)) {
                    pivot::push(text, character);
                }
            }),
        }
    }

    /// `None` if the encoding has no rules beyond what decoding checks.
    pub fn has_proper_shifts(&self, bytes: &[u8]) -> Option<bool> {
        if let Framing::Shifted(shifted) = &self.framing { shifted.is_proper(bytes) } else { None }
    }

    /// Whether characters that its table says nothing about are written by a rule.
    fn has_by_rule(&self, character: u32) -> bool {
        let first = if self.is_gb18030() { 0x1_0000 } else { 0 };
        (self.is_gb18030() || self.is_utf8_variant())
            && (first..0x11_0000).contains(&character)
            && !self.source.table().refuses(character)
    }

    /// How many of the first characters it can write as one code.
    pub fn fitting(&self, characters: &[u32]) -> usize {
        let table = self.source.table();
        let has_first = || table.key_of(characters[0]).is_some() || self.has_by_rule(characters[0]);
        table.sequence_at(characters).map_or_else(|| has_first().into(), |(_, count)| count)
    }

    pub fn starts_sequence(&self, characters: &[u32]) -> bool {
        self.source.table().starts_sequence(characters)
    }

    pub fn encode(&self, mut characters: &[u32]) -> Vec<u8> {
        let (table, mut bytes) = (self.source.table(), Vec::with_capacity(characters.len() * 2));
        // `Err` has a character for which there is no key.
        let keys = core::iter::from_fn(|| {
            let first = *characters.first()?;
            let (key, count) =
                table.sequence_at(characters).map_or((table.key_of(first), 1), |(key, count)| (Some(key), count));
            characters = &characters[count..];
            Some(key.ok_or(first))
        });
        match &self.framing {
            Framing::Plain(plain) => keys.for_each(|key| plain.write(key, &mut bytes)),
            Framing::Shifted(shifted) => shifted.write_all(keys.flatten(), &mut bytes),
            Framing::Mobile => {
                keys.for_each(|key| pivot::write_utf8(&mut bytes, key.map_or_else(|same| same, Key::number)))
            }
        }
        bytes
    }
}
