//! The lexical rules of XML 1.0.

use std::borrow::Cow;

use crate::errors::Code;

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

pub fn is_blank(text: &[u8]) -> bool {
    text.iter().copied().all(is_space)
}

pub fn is_character(character: char) -> bool {
    !matches!(character, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\u{FFFE}' | '\u{FFFF}')
}

pub fn starts_name(character: char) -> bool {
    matches!(character, 'a'..='z' | 'A'..='Z' | '_' | ':' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}'
        | '\u{F8}'..='\u{2FF}' | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}' | '\u{200D}'
        | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}'
        | '\u{FDF0}'..='\u{FFFD}' | '\u{10000}'..='\u{EFFFF}')
}

pub fn continues_name(character: char) -> bool {
    starts_name(character)
        || matches!(character, '0'..='9' | '-' | '.' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}' | '\u{2040}')
}

pub fn is_name(name: &[u8]) -> bool {
    str::from_utf8(name).is_ok_and(|name| name.starts_with(starts_name) && name.chars().all(continues_name))
}

pub fn is_local_name(name: &[u8]) -> bool {
    is_name(name) && !name.contains(&b':')
}

pub fn is_qualified_name(name: &[u8]) -> bool {
    name.splitn(2, |&byte| byte == b':').all(is_local_name)
}

pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Without white space at its ends, and with one space for each run of it.
pub fn collapsed(text: &[u8]) -> Vec<u8> {
    text.split(|&byte| is_space(byte)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(&b' ')
}

pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let is_there = self.rest().starts_with(expected);
        self.at += if is_there { expected.len() } else { 0 };
        is_there
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !test(character)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Whether there was any.
    pub fn spaces(&mut self) -> bool {
        !self.take_while(|character| u8::try_from(character).is_ok_and(is_space)).is_empty()
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.rest().starts_with(starts_name).then(|| self.take_while(continues_name))
    }

    /// What comes before `end`, which is passed too.
    pub fn through(&mut self, end: &str) -> Option<&'a str> {
        let (before, _) = self.rest().split_once(end)?;
        self.at += before.len() + end.len();
        Some(before)
    }

    pub fn quoted(&mut self) -> Option<&'a str> {
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote))?;
        self.through(quote)
    }
}

pub enum Reference<'a> {
    /// A numeric reference, or one of the five predefined entities.
    Character(char),
    Entity(&'a str),
}

/// Reads what follows an ampersand. Both outcomes say how much was read.
pub fn reference_at(text: &str) -> Result<(Reference<'_>, usize), (Code, String, usize)> {
    let mut cursor = Cursor { text, at: 0 };
    if cursor.eat("#") {
        let (radix, code, base) = if cursor.eat("x") {
            (16, Code::BadHexReference, "hexadecimal")
        } else {
            (10, Code::BadReference, "decimal")
        };
        let digits = cursor.take_while(|digit| digit.is_digit(radix));
        if !cursor.eat(";") {
            return Err((code, format!("CharRef: invalid {base} value"), cursor.at));
        }
        let value = u32::from_str_radix(digits, radix).unwrap_or(0);
        return match char::from_u32(value).filter(|&character| is_character(character)) {
            Some(character) => Ok((Reference::Character(character), cursor.at)),
            None => Err((Code::BadCharacter, format!("xmlParseCharRef: invalid xmlChar value {value}"), cursor.at)),
        };
    }
    let name = cursor.name().ok_or_else(|| (Code::NameRequired, "xmlParseEntityRef: no name".into(), 0))?;
    if !cursor.eat(";") {
        return Err((Code::UnfinishedReference, "EntityRef: expecting ';'".into(), cursor.at));
    }
    let reference = match name {
        "lt" => Reference::Character('<'),
        "gt" => Reference::Character('>'),
        "amp" => Reference::Character('&'),
        "quot" => Reference::Character('"'),
        "apos" => Reference::Character('\''),
        _ => Reference::Entity(name),
    };
    Ok((reference, cursor.at))
}
