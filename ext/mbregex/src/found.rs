//! One match, and the arrays and replacements that are made of it.

use std::ops::Range;

use phpr_engine::prelude::*;
use phpr_ext_mbstring::settings::EncodingRef;

use crate::onig::{Anchor, Groups, Regex, Text};
use crate::pattern::limits;

pub struct Found<'a> {
    regex: &'a Regex,
    subject: &'a [u8],
    groups: Groups,
}

/// The error is Oniguruma's complaint.
pub fn find<'a>(
    vm: &mut Vm,
    regex: &'a Regex,
    subject: &'a Text,
    position: usize,
) -> std::result::Result<Option<Found<'a>>, String> {
    let groups = regex.find(subject, position, Anchor::Anywhere, limits(vm))?;
    Ok(groups.map(|groups| Found { regex, subject: subject.bytes(), groups }))
}

impl Found<'_> {
    pub fn whole(&self) -> Range<usize> {
        self.groups[0].clone().unwrap_or_default()
    }

    fn text(&self, number: usize) -> Option<&[u8]> {
        Some(&self.subject[self.groups.get(number)?.clone()?])
    }

    /// Of the groups with this name, the last that took part.
    fn number_of(&self, name: &[u8]) -> Option<usize> {
        let (_, numbers) = self.regex.names.iter().find(|(known, _)| known == name)?;
        numbers.iter().rfind(|&&number| self.text(number).is_some()).or(numbers.last()).copied()
    }

    /// The groups by number, as `show` gives them, and then by name.
    pub fn to_array(&self, show: fn(Option<&[u8]>) -> Value) -> Array {
        let mut groups: Array = (0..self.groups.len()).map(|number| show(self.text(number))).collect();
        for (name, _) in &self.regex.names {
            groups.set(&Str::new(name), unless_empty(self.number_of(name).and_then(|number| self.text(number))));
        }
        groups
    }

    /// The group that `\1`, `\k<name>` or `\k'name'` at the start of `text` means, and the reference's length.
    fn reference(&self, text: &[u8]) -> Option<(usize, usize)> {
        let is_known = |&number: &usize| number < self.groups.len() && (number == 0 || self.regex.numbers_its_groups());
        match text {
            [b'\\', digit @ b'0'..=b'9', ..] => Some((Some(usize::from(digit - b'0')).filter(is_known)?, 2)),
            [b'\\', b'k', opening @ (b'<' | b'\''), rest @ ..] => {
                let name =
                    &rest[..rest.iter().position(|&byte| byte == if *opening == b'<' { b'>' } else { b'\'' })?];
                let number = match name.iter().all(u8::is_ascii_digit) {
                    true => str::from_utf8(name).ok()?.parse().ok().filter(is_known),
                    false => self.number_of(name),
                };
                Some((number?, name.len() + 4))
            }
            _ => None,
        }
    }

    pub fn expand(&self, mut template: &[u8], encoding: EncodingRef) -> Str {
        let mut result = StrBuf::new();
        while let Some(&first) = template.first() {
            let width = encoding.length_by_first_byte(first).unwrap_or(2).min(template.len());
            let reference = self.reference(template).filter(|_| width == 1);
            let (text, len) = reference
                .map_or((&template[..width], width), |(number, len)| (self.text(number).unwrap_or_default(), len));
            result.append(text);
            template = &template[len..];
        }
        result.finish()
    }
}

pub fn unless_empty(text: Option<&[u8]>) -> Value {
    text.filter(|text| !text.is_empty()).map_or(Value::FALSE, Value::from)
}
