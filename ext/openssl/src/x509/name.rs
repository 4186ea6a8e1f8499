//! Distinguished names.

use phpr_engine::prelude::*;

use super::objects::{long_name, short_name};
use crate::der::{self, Element, Reader};
use crate::digest::Digest;

/// The content of the sequence.
#[derive(Clone, Copy, PartialEq)]
pub struct Name<'a>(pub &'a [u8]);

pub fn utf8_of(text: Element<'_>) -> Vec<u8> {
    const TELETEX: u8 = 0x14;
    const UNIVERSAL: u8 = 0x1C;
    const BASIC_PLANE: u8 = 0x1E;
    let width = match text.tag {
        TELETEX => 1,
        BASIC_PLANE => 2,
        UNIVERSAL => 4,
        _ => return text.content.into(),
    };
    let decode = |unit: &[u8]| char::from_u32(unit.iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte)));
    text.content
        .chunks(width)
        .map(|unit| decode(unit).unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect::<String>()
        .into()
}

fn attributes_in(set: Element<'_>) -> impl Iterator<Item = (String, Element<'_>)> {
    Reader(set.content).sequences().filter_map(|mut pair| Some((pair.oid()?, pair.next()?)))
}

impl<'a> Name<'a> {
    fn attributes(self) -> impl Iterator<Item = (String, Element<'a>)> {
        Reader(self.0).flat_map(attributes_in)
    }

    pub fn common_name(self) -> Option<Vec<u8>> {
        self.attributes().find(|(oid, _)| short_name(oid) == "CN").map(|(_, text)| utf8_of(text))
    }

    pub fn to_array(self, short_names: bool) -> Array {
        let mut fields = Array::new();
        for (oid, text) in self.attributes() {
            let (name, text) = (if short_names { short_name(&oid) } else { long_name(&oid) }, Str::from(utf8_of(text)));
            let name = if name != oid {
                name
            } else if short_names {
                "UNDEF"
            } else {
                "undefined"
            };
            let Some(earlier) = fields.get_named(name) else {
                fields.set_named(name, text);
                continue;
            };
            let mut all = earlier.as_array().cloned().unwrap_or_else(|| Array::from_iter([earlier.clone()]));
            all.push(text);
            fields.set_named(name, all);
        }
        fields
    }

    /// As `/C=NZ/CN=name`.
    pub fn to_line(self) -> String {
        let mut line = String::new();
        for set in Reader(self.0) {
            for (index, (oid, text)) in attributes_in(set).enumerate() {
                line.extend([if index == 0 { "/" } else { "+" }, short_name(&oid), "="]);
                line.extend(text.content.iter().map(|&byte| match byte {
                    b'/' | b'+' => format!("\\{}", char::from(byte)),
                    b' '..=b'~' => char::from(byte).into(),
                    _ => format!("\\x{byte:02X}"),
                }));
            }
        }
        line
    }

    /// What names a certificate's file in a `capath`: a digest of the name with its case and spacing evened out.
    pub fn hash(self) -> Option<String> {
        let canonical = |(oid, text): (String, Element<'_>)| {
            let text = utf8_of(text).to_ascii_lowercase();
            let words: Vec<&[u8]> = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
            der::sequence(&[&der::oid(&oid), &der::element(der::UTF8, &[&words.join(&b' ')])])
        };
        let sets = Reader(self.0).flat_map(|set| {
            let mut members: Vec<_> = attributes_in(set).map(canonical).collect();
            members.sort();
            der::element(der::SET, &[&members.concat()])
        });
        let digest = Digest::named("sha1")?.of(&sets.collect::<Vec<_>>());
        Some(format!("{:08x}", u32::from_le_bytes(*digest.first_chunk()?)))
    }
}
