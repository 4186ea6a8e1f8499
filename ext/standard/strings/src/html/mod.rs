//! Escaping text for HTML, and reading it back.

pub mod charset;
pub mod entities;
pub mod tags;

use alloc::rc::Rc;

use charset::{Charset, Unit};
use entities::Entities;
use phpr_engine::prelude::*;

use crate::bytes::unescape;

pub const HTML_SPECIALCHARS: i64 = 0;
pub const HTML_ENTITIES: i64 = 1;
pub const ENT_NOQUOTES: i64 = 0;
const SINGLE_QUOTES: i64 = 1;
pub const ENT_COMPAT: i64 = 2;
pub const ENT_QUOTES: i64 = 3;
pub const ENT_IGNORE: i64 = 4;
pub const ENT_SUBSTITUTE: i64 = 8;
pub const ENT_DISALLOWED: i64 = 128;
pub const ENT_HTML401: i64 = 0;
pub const ENT_XML1: i64 = 16;
pub const ENT_XHTML: i64 = 32;
pub const ENT_HTML5: i64 = 48;
const DEFAULT_FLAGS: i64 = ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401;

#[derive(Clone, Copy, PartialEq)]
pub enum Doctype {
    Html4,
    Xml,
    Xhtml,
    Html5,
}

impl Doctype {
    fn allows(self, code: u32) -> bool {
        match (self, code) {
            (_, 0x09 | 0x0A | 0x0D | 0x20..=0x7E | 0xA0..=0xD7FF) | (Self::Html5, 0x0C) => true,
            (Self::Html4, _) => (0xE000..=0x10FFFF).contains(&code),
            (Self::Html5, _) => matches!(code, 0xE000..0xFDD0 | 0xFDF0..=0x10FFFF) && code & 0xFFFF < 0xFFFE,
            _ => matches!(code, 0x7F..0xA0 | 0xE000..=0xFFFD | 0x10000..=0x10FFFF),
        }
    }

    fn allows_reference_to(self, code: u32) -> bool {
        match self {
            Self::Html4 => true,
            Self::Html5 => code != 0x0D && (self.allows(code) || (0xD800..0xE000).contains(&code)),
            _ => self.allows(code),
        }
    }
}

/// What follows an ampersand, up to its semicolon.
enum Reference<'a> {
    Numeric(u32),
    Named(&'a [u8]),
}

impl<'a> Reference<'a> {
    /// The reference and its length, with the semicolon.
    fn parse(text: &'a [u8]) -> Option<(Self, usize)> {
        let (start, radix) = match text {
            [b'#', b'x' | b'X', ..] => (2, Some(16)),
            [b'#', ..] => (1, Some(10)),
            _ => (0, None),
        };
        let end = start + text[start..].iter().position(|byte| !byte.is_ascii_alphanumeric())?;
        let word = Some(&text[start..end]).filter(|word| !word.is_empty() && text[end] == b';')?;
        let Some(radix) = radix else { return Some((Self::Named(word), end + 1)) };
        let code = u32::from_str_radix(core::str::from_utf8(word).ok()?, radix).ok()?;
        (code <= char::MAX as u32).then_some((Self::Numeric(code), end + 1))
    }
}

#[inline(always)]
fn append_entity(text: &mut StrBuf, name: &str) {
    text.push(b'&');
    text.append(name);
    text.push(b';');
}

struct Rules {
    flags: i64,
    doctype: Doctype,
    charset: Charset,
    /// `None` for only the five characters that are special everywhere.
    entities: Option<Rc<Entities>>,
}

impl Rules {
    fn basic(flags: i64, charset: Charset) -> Self {
        let doctype = [Doctype::Html4, Doctype::Xml, Doctype::Xhtml, Doctype::Html5][(flags >> 4 & 3) as usize];
        Self { flags, doctype, charset, entities: None }
    }

    fn full(vm: &mut Vm, flags: i64, charset: Charset) -> Self {
        let basic = Self::basic(flags, charset);
        let has_names = basic.doctype != Doctype::Xml && charset.knows_code_points();
        Self { entities: has_names.then(|| Entities::of(vm, basic.doctype)), ..basic }
    }

    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    fn leaves_alone(&self, character: char) -> bool {
        (character == '\'' && !self.has(SINGLE_QUOTES)) || (character == '"' && !self.has(ENT_COMPAT))
    }

    #[inline(always)]
    fn name(&self, character: char) -> Option<&'static str> {
        match character {
            _ if self.leaves_alone(character) => None,
            '&' => Some("amp"),
            '<' => Some("lt"),
            '>' => Some("gt"),
            '"' => Some("quot"),
            '\'' if self.doctype == Doctype::Html4 || self.doctype == Doctype::Xhtml && self.entities.is_some() => {
                Some("#039")
            }
            '\'' => Some("apos"),
            _ => self.entities.as_ref()?.name((character, None)),
        }
    }

    fn characters(&self, name: &[u8]) -> Option<(char, Option<char>)> {
        let basic = match name {
            b"amp" => '&',
            b"lt" => '<',
            b"gt" => '>',
            b"quot" => '"',
            b"apos" if self.doctype != Doctype::Html4 => '\'',
            _ => return self.entities.as_ref()?.characters(name),
        };
        Some((basic, None))
    }

    /// The length of the valid reference that follows an ampersand.
    fn existing_reference(&self, vm: &mut Vm, text: &[u8]) -> Option<usize> {
        let (reference, len) = Reference::parse(text)?;
        let is_valid = match reference {
            Reference::Numeric(code) => !self.has(ENT_DISALLOWED) || self.doctype.allows_reference_to(code),
            Reference::Named(name) => Self::full(vm, self.flags, Charset::Utf8).characters(name).is_some(),
        };
        is_valid.then_some(len)
    }

    /// The name for a character, or for it and the next one, and how much more of the text that uses.
    fn longest_name(&self, first: char, rest: &[u8]) -> Option<(&'static str, usize)> {
        if let (Doctype::Html5, Some(entities), [_, ..]) = (self.doctype, &self.entities, rest)
            && let (Unit::Known(second), len) = self.charset.next(rest)
            && let Some(name) = entities.name((first, Some(second)))
        {
            return Some((name, len));
        }
        self.name(first).map(|name| (name, 0))
    }

    fn escape(&self, vm: &mut Vm, string: &Str, double_encode: bool) -> Str {
        static SPECIAL: [bool; 256] = {
            let (mut special, mut byte) = ([true; 256], 0);
            while byte < 128 {
                special[byte] = matches!(byte as u8, b'&' | b'<' | b'>' | b'"' | b'\'');
                byte += 1;
            }
            special
        };
        let sees_all = self.has(ENT_DISALLOWED) || (self.doctype == Doctype::Html5 && self.entities.is_some());
        let next_special = |text: &[u8]| text.iter().position(|&byte| sees_all || SPECIAL[usize::from(byte)]);
        if next_special(string).is_none() {
            return string.clone();
        }
        let replacement = if matches!(self.charset, Charset::Utf8) { "\u{FFFD}" } else { "&#xFFFD;" };
        let (mut escaped, mut rest) = (StrBuf::with_capacity(string.len() + string.len() / 4 + 16), string.as_bytes());
        while let Some(start) = next_special(rest) {
            escaped.append(&rest[..start]);
            if !sees_all
                && rest[start].is_ascii()
                && (double_encode || rest[start] != b'&')
                && let Some(name) = self.name(rest[start].into())
            {
                append_entity(&mut escaped, name);
                rest = &rest[start + 1..];
                continue;
            }
            let (unit, mut len) = self.charset.next(&rest[start..]);
            rest = &rest[start..];
            match unit {
                Unit::Malformed if self.has(ENT_IGNORE) => {}
                Unit::Malformed if self.has(ENT_SUBSTITUTE) => escaped.append(replacement),
                Unit::Malformed => return Str::empty(),
                Unit::Known('&') if !double_encode && let Some(more) = self.existing_reference(vm, &rest[1..]) => {
                    len += more;
                    escaped.append(&rest[..len]);
                }
                Unit::Known(character) if let Some((name, more)) = self.longest_name(character, &rest[len..]) => {
                    len += more;
                    append_entity(&mut escaped, name);
                }
                Unit::Known(character) if self.has(ENT_DISALLOWED) && !self.doctype.allows(character.into()) => {
                    escaped.append(replacement);
                }
                _ => escaped.append(&rest[..len]),
            }
            rest = &rest[len..];
        }
        escaped.append(rest);
        escaped.finish()
    }

    fn unescape(&self, string: &Str, accepts_code: impl Fn(char) -> bool) -> Str {
        let decode = |plain: &mut StrBuf, text: &[u8]| {
            let (reference, len) = Reference::parse(text)?;
            let characters = match reference {
                Reference::Named(name) => self.characters(name)?,
                Reference::Numeric(0x0D) if self.doctype == Doctype::Html5 => return None,
                Reference::Numeric(code) => {
                    (char::from_u32(code).filter(|&it| self.doctype.allows(code) && accepts_code(it))?, None)
                }
            };
            self.charset.write(Some(characters).filter(|(first, _)| !self.leaves_alone(*first))?, plain).map(|()| len)
        };
        unescape(string, b'&', |plain, text| {
            decode(plain, text).unwrap_or_else(|| {
                plain.push(b'&');
                0
            })
        })
    }
}

/// As `htmlspecialchars` with its defaults.
pub fn escaped(vm: &mut Vm, text: &Str) -> Str {
    htmlspecialchars(vm, text, DEFAULT_FLAGS, None, true)
}

#[php_function(pure)]
fn htmlspecialchars(
    vm: &mut Vm,
    string: &Str,
    #[default(DEFAULT_FLAGS)]
    #[constant("ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401")]
    flags: i64,
    encoding: Option<&[u8]>,
    #[default(true)] double_encode: bool,
) -> Str {
    Rules::basic(flags, Charset::named(vm, encoding)).escape(vm, string, double_encode)
}

#[php_function(pure)]
pub fn htmlentities(
    vm: &mut Vm,
    string: &Str,
    #[default(DEFAULT_FLAGS)]
    #[constant("ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401")]
    flags: i64,
    encoding: Option<&[u8]>,
    #[default(true)] double_encode: bool,
) -> Str {
    let charset = Charset::named(vm, encoding);
    if !charset.knows_code_points() {
        vm.function_notice(
            "Only basic entities substitution is supported for multi-byte encodings other than UTF-8; \
             functionality is equivalent to htmlspecialchars",
        );
    }
    Rules::full(vm, flags, charset).escape(vm, string, double_encode)
}

#[php_function(pure)]
fn htmlspecialchars_decode(
    string: &Str,
    #[default(DEFAULT_FLAGS)]
    #[constant("ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401")]
    flags: i64,
) -> Str {
    Rules::basic(flags, Charset::Utf8).unescape(string, |character| "&<>\"'".contains(character))
}

#[php_function(pure)]
pub fn html_entity_decode(
    vm: &mut Vm,
    string: &Str,
    #[default(DEFAULT_FLAGS)]
    #[constant("ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401")]
    flags: i64,
    encoding: Option<&[u8]>,
) -> Str {
    if !string.contains(&b'&') {
        return string.clone();
    }
    let charset = Charset::named(vm, encoding);
    Rules::full(vm, flags, charset).unescape(string, |_| true)
}

#[php_function]
fn get_html_translation_table(
    vm: &mut Vm,
    #[default(HTML_SPECIALCHARS)]
    #[constant("HTML_SPECIALCHARS")]
    table: i64,
    #[default(DEFAULT_FLAGS)]
    #[constant("ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401")]
    flags: i64,
    #[default("UTF-8")] encoding: &[u8],
) -> Array {
    let charset = Charset::named(vm, Some(encoding));
    let rules = if table == HTML_ENTITIES { Rules::full(vm, flags, charset) } else { Rules::basic(flags, charset) };
    let basic = "\"&'<>".chars().filter(|_| rules.doctype != Doctype::Html5 || rules.entities.is_none());
    let named = rules.entities.iter().flat_map(|entities| &entities.written);
    let mut translations = Array::new();
    for (characters, name) in basic.map(|it| ((it, None), "")).chain(named.map(|it| (it.characters, it.name))) {
        let mut text = StrBuf::new();
        let name = if characters.1.is_some() { Some(name) } else { rules.name(characters.0) };
        if let Some(name) = charset.write(characters, &mut text).and(name) {
            translations.set(&text.finish(), Str::concat(&[b"&", name.as_bytes(), b";"]));
        }
    }
    translations
}
