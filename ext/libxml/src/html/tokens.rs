//! Cutting HTML into tags, text and comments.

use std::rc::Rc;

use phpr_engine::prelude::*;
use phpr_ext_strings::html::Doctype;
use phpr_ext_strings::html::entities::Entities;

use super::{has_raw_text, is_among};
use crate::dtd::Dtd;
use crate::syntax::Cursor;

pub struct Tag {
    pub name: String,
    pub attributes: Vec<(String, Option<String>)>,
    pub closes_itself: bool,
}

pub enum Token {
    Start(Tag),
    End(String),
    Text(String),
    Comment(String),
    Doctype(Box<Dtd>),
}

pub struct Tokens<'a> {
    pub cursor: Cursor<'a>,
    entities: Rc<Entities>,
    /// The element whose content is text up to its end tag.
    pub text_holder: Option<String>,
}

pub fn holds_only_text(name: &str) -> bool {
    has_raw_text(name.as_bytes()) || name == "title" || name == "textarea"
}

fn ends_name(character: char) -> bool {
    character.is_ascii_whitespace() || character == '/' || character == '>'
}

fn starts_markup(text: &str) -> bool {
    matches!(text.as_bytes(), [b'<', b'a'..=b'z' | b'A'..=b'Z' | b'!' | b'?', ..] | [b'<', b'/', _, ..])
}

/// Whether `text` starts with `opening` and then the whole of `name`.
fn starts_tag(text: &str, opening: &str, name: &str) -> bool {
    let parts = text.strip_prefix(opening).and_then(|rest| rest.split_at_checked(name.len()));
    parts.is_some_and(|(found, after)| found.eq_ignore_ascii_case(name) && after.starts_with(ends_name))
}

/// In a script, `<!-- <script> </script> -->` hides the end tag.
fn text_length(text: &str, holder: &str) -> usize {
    let (mut is_in_comment, mut is_hidden) = (false, false);
    for (at, _) in text.match_indices(['<', '>']).filter(|_| holder != "plaintext") {
        let rest = &text[at..];
        if starts_tag(rest, "</", holder) && !std::mem::take(&mut is_hidden) {
            return at;
        }
        is_in_comment =
            (is_in_comment || holder == "script" && rest.starts_with("<!--")) && !text[..=at].ends_with("-->");
        is_hidden = is_in_comment && (is_hidden || starts_tag(rest, "<", holder));
    }
    text.len()
}

impl<'a> Tokens<'a> {
    pub fn new(vm: &mut Vm, text: &'a str) -> Self {
        Self { cursor: Cursor { text, at: 0 }, entities: Entities::of(vm, Doctype::Html5), text_holder: None }
    }

    /// Reads what follows an ampersand, if it is a reference.
    fn reference(&self, cursor: &mut Cursor<'_>, is_in_attribute: bool) -> Option<(char, Option<char>)> {
        const LONGEST_BARE_NAME: usize = 6;
        if cursor.eat("#") {
            let radix = if cursor.eat("x") || cursor.eat("X") { 16 } else { 10 };
            let digits = Some(cursor.take_while(|digit| digit.is_digit(radix))).filter(|digits| !digits.is_empty())?;
            cursor.eat(";");
            let character = match u32::from_str_radix(digits, radix).unwrap_or(0) {
                0 => None,
                code @ 0x80..0xA0 => {
                    let byte = [code as u8];
                    str::from_utf8(&crate::parse::encoding_named(b"Windows-1252")?.decode(&byte)).ok()?.chars().next()
                }
                code => char::from_u32(code),
            };
            return Some((character.unwrap_or(char::REPLACEMENT_CHARACTER), None));
        }
        let (start, name) = (cursor.at, cursor.take_while(|character| character.is_ascii_alphanumeric()));
        if let Some(characters) = self.entities.characters(name.as_bytes()).filter(|_| cursor.eat(";")) {
            return Some(characters);
        }
        // The old names of Latin-1 need no semicolon.
        (2..=name.len().min(LONGEST_BARE_NAME)).rev().find_map(|length| {
            let (name, (character, _)) = (&name[..length], self.entities.characters(&name.as_bytes()[..length])?);
            let is_old = matches!(name, "amp" | "lt" | "gt" | "quot" | "AMP" | "LT" | "GT" | "QUOT" | "COPY" | "REG")
                || ('\u{A0}'..='\u{FF}').contains(&character)
                    && !is_among(name.as_bytes(), "die dot div half pm angst strns");
            cursor.at = start + length;
            let runs_on = cursor.rest().starts_with(|next: char| next == '=' || next.is_ascii_alphanumeric());
            (is_old && !(is_in_attribute && runs_on)).then_some((character, None))
        })
    }

    fn unescaped(&self, text: &str, is_in_attribute: bool) -> String {
        let mut parts = text.split('&');
        let mut plain = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let mut cursor = Cursor { text: part, at: 0 };
            match self.reference(&mut cursor, is_in_attribute) {
                Some((first, second)) => plain.extend([first].into_iter().chain(second).chain(cursor.rest().chars())),
                None => plain.extend(["&", part]),
            }
        }
        plain
    }

    fn skip_spaces(&mut self) {
        self.cursor.take_while(|character| character.is_ascii_whitespace());
    }

    /// `None` if the input ends inside it.
    fn tag(&mut self) -> Option<Tag> {
        let name = self.cursor.take_while(|character| !ends_name(character)).to_ascii_lowercase();
        let (mut attributes, mut seen) = (Vec::new(), std::collections::HashSet::new());
        loop {
            let gap = self.cursor.take_while(|character| ends_name(character) && character != '>');
            if self.cursor.eat(">") {
                return Some(Tag { name, attributes, closes_itself: gap.ends_with('/') });
            }
            let start = self.cursor.at;
            self.cursor.at += self.cursor.rest().chars().next()?.len_utf8();
            self.cursor.take_while(|character| !ends_name(character) && character != '=');
            let name = self.cursor.text[start..self.cursor.at].to_ascii_lowercase();
            self.skip_spaces();
            let mut value = None;
            if self.cursor.eat("=") {
                self.skip_spaces();
                let written = match self.cursor.rest().starts_with(['"', '\'']) {
                    true => self.cursor.quoted()?,
                    false => self.cursor.take_while(|character| !character.is_ascii_whitespace() && character != '>'),
                };
                value = Some(self.unescaped(written, true));
            }
            if seen.insert(name.clone()) {
                attributes.push((name, value));
            }
        }
    }

    /// Up to the first of `ends`, or to the end of the input.
    fn until(&mut self, ends: &[&str]) -> &'a str {
        let rest = self.cursor.rest();
        let length =
            |at: usize| ends.iter().find(|end| rest[..=at].ends_with(**end)).map(|end| (at + 1 - end.len(), at + 1));
        let (inside, passed) =
            rest.match_indices('>').find_map(|(at, _)| length(at)).unwrap_or((rest.len(), rest.len()));
        self.cursor.at += passed;
        &rest[..inside]
    }

    fn doctype(text: &str) -> Dtd {
        let (mut cursor, mut dtd) = (Cursor { text, at: "DOCTYPE".len() }, Dtd::default());
        cursor.spaces();
        dtd.name = cursor.take_while(|character| !character.is_ascii_whitespace()).into();
        cursor.spaces();
        let keyword = cursor.take_while(|character| character.is_ascii_alphabetic()).to_ascii_uppercase();
        let mut literal = |is_due: bool| is_due.then(|| cursor.spaces()).and_then(|_| cursor.quoted()).map(Str::from);
        dtd.id.public = literal(keyword == "PUBLIC");
        dtd.id.system = literal(keyword == "PUBLIC" || keyword == "SYSTEM");
        dtd
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let rest = Some(self.cursor.rest()).filter(|rest| !rest.is_empty())?;
        if let Some(holder) = self.text_holder.take() {
            let text = &rest[..text_length(rest, &holder)];
            self.cursor.at += text.len();
            return Some(Token::Text(if has_raw_text(holder.as_bytes()) {
                text.into()
            } else {
                self.unescaped(text, false)
            }));
        }
        if !starts_markup(rest) {
            let length =
                rest.match_indices('<').map(|(at, _)| at).find(|&at| starts_markup(&rest[at..])).unwrap_or(rest.len());
            self.cursor.at += length;
            return Some(Token::Text(self.unescaped(&rest[..length], false)));
        }
        if self.cursor.eat("<!--") {
            let is_empty = self.cursor.eat(">") || self.cursor.eat("->");
            return Some(Token::Comment(if is_empty { "" } else { self.until(&["-->", "--!>"]) }.into()));
        }
        let opening = ["<!", "</", "<"].into_iter().find(|opening| self.cursor.eat(opening))?;
        if opening != "<!" && self.cursor.rest().starts_with(|character: char| character.is_ascii_alphabetic()) {
            return self.tag().map(|tag| if opening == "<" { Token::Start(tag) } else { Token::End(tag.name) });
        }
        let text = self.until(&[">"]);
        Some(match opening {
            "<!" if text.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("DOCTYPE")) => {
                Token::Doctype(Self::doctype(text).into())
            }
            "</" if text.is_empty() => Token::Text(String::new()),
            _ => Token::Comment(text.into()),
        })
    }
}
