//! The tokens of a settings file.
//!
//! What a byte means depends on the place: a name, a value, a section's title, a string. In each place the longest
//! match wins, and the earlier rule on a tie. That is how `on` is a keyword and `online` is not.

use alloc::vec::Vec;

use super::Mode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    End,
    EndOfLine,
    Section,
    Label(&'a [u8]),
    /// A name and the bracket after it.
    Offset(&'a [u8]),
    /// `on`, `off` or `null`, and their kin.
    Keyword(Option<bool>),
    Constant(&'a [u8]),
    Number(&'a [u8]),
    Text(&'a [u8]),
    Blanks(&'a [u8]),
    Raw(&'a [u8]),
    /// With its escapes still in it.
    Quoted(&'a [u8]),
    Variable,
    VariableName(&'a [u8]),
    Fallback,
    Sign(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Start,
    Value,
    RawValue,
    Section,
    RawSection,
    Offset,
    Quotes,
    VariableName,
    Fallback,
}

#[derive(Clone, Copy)]
enum Rule {
    Keyword(Option<bool>),
    Label,
    Offset,
    Equals,
    Sign,
    Blanks,
    LineEnd,
    SingleQuoted,
    Variable,
    Constant,
    Number,
    Text,
    Quote,
    Closer,
}

pub struct Scanner<'a> {
    rest: &'a [u8],
    mode: Mode,
    place: Place,
    outer_places: Vec<Place>,
    pub line: u32,
}

fn span(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| accepts(byte)).count()
}

fn blanks(text: &[u8]) -> usize {
    span(text, |byte| matches!(byte, b' ' | b'\t'))
}

fn newline(text: &[u8]) -> usize {
    if text.starts_with(b"\r\n") { 2 } else { matches!(text.first(), Some(b'\r' | b'\n')).into() }
}

/// The length of blanks and then `sign`, or zero.
fn blanks_and(text: &[u8], sign: u8) -> usize {
    if text.get(blanks(text)) == Some(&sign) { blanks(text) + 1 } else { 0 }
}

/// Takes in the blanks that follow a match, if there is one.
fn with_blanks(text: &[u8], length: usize) -> usize {
    if length > 0 { length + blanks(&text[length..]) } else { 0 }
}

fn label(text: &[u8]) -> usize {
    span(text, |byte| !b"=\n\r\t;&|^$~(){}!\"[]".contains(&byte))
}

/// Blanks, a comment and the line's end.
fn line_end(text: &[u8]) -> usize {
    let mut length = blanks(text);
    if text.get(length) == Some(&b';') {
        length += span(&text[length..], |byte| !b"\r\n".contains(&byte));
        return length + newline(&text[length..]);
    }
    if newline(&text[length..]) > 0 { length + newline(&text[length..]) } else { 0 }
}

fn keyword(text: &[u8]) -> (usize, Rule) {
    let (yes, no) = (Some(true), Some(false));
    let words = [
        ("true", yes),
        ("on", yes),
        ("yes", yes),
        ("false", no),
        ("off", no),
        ("none", no),
        ("no", no),
        ("null", None),
    ];
    let starts = |word: &str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    let (word, meaning) = words.into_iter().find(|(word, _)| starts(word)).unwrap_or(("", None));
    (with_blanks(text, word.len()), Rule::Keyword(meaning))
}

fn number(text: &[u8]) -> usize {
    let digits = |from: usize| span(&text[from..], |byte| byte.is_ascii_digit());
    match (text.first(), digits(0)) {
        (Some(b'-'), _) if digits(1) > 0 => 1 + digits(1),
        (_, whole) if text.get(whole) == Some(&b'.') && whole + digits(whole + 1) > 0 => whole + 1 + digits(whole + 1),
        (_, whole) => whole,
    }
}

/// A run of bytes up to one of `stops`. A dollar takes the next byte with it, as does a backslash if it `escapes`.
fn plain_text(text: &[u8], stops: &[u8], escapes: bool) -> usize {
    let mut length = 0;
    loop {
        length += match text[length..] {
            [b'$', b'\\', _, ..] => 3,
            [] | [b'$'] | [b'$', b'{', ..] => return length,
            [b'$', ..] => 2,
            [b'\\', _, ..] if escapes => 2,
            [byte, ..] if stops.contains(&byte) => return length,
            _ => 1,
        };
    }
}

fn unquote(text: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = text { inner } else { text }
}

fn longest<const N: usize>(candidates: [(usize, Rule); N]) -> Option<(usize, Rule)> {
    candidates.into_iter().rev().max_by_key(|&(length, _)| length).filter(|&(length, _)| length > 0)
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], mode: Mode) -> Self {
        let rest = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
        Scanner { rest, mode, place: Place::Start, outer_places: Vec::new(), line: 1 }
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        self.rest.split_off(..length).unwrap_or_default()
    }

    fn enter(&mut self, place: Place) {
        self.outer_places.push(core::mem::replace(&mut self.place, place));
    }

    fn leave(&mut self) {
        self.place = self.outer_places.pop().unwrap_or(Place::Start);
    }

    fn end_value(&mut self) -> Token<'a> {
        self.place = Place::Start;
        Token::EndOfLine
    }

    fn match_at_start(&self) -> Option<(usize, Rule)> {
        let (text, name) = (self.rest, label(self.rest));
        let offset = if name > 0 && text.get(name) == Some(&b'[') { with_blanks(text, name + 1) } else { 0 };
        longest([
            (offset, Rule::Offset),
            keyword(text),
            (name, Rule::Label),
            (with_blanks(text, blanks_and(text, b'=')), Rule::Equals),
            (b"\"()&|^$!~{}]".contains(&text[0]).into(), Rule::Sign),
            (blanks(text), Rule::Blanks),
            (line_end(text), Rule::LineEnd),
        ])
    }

    fn match_in_text(&self) -> Option<(usize, Rule)> {
        let text = self.rest;
        let in_value = |(length, rule)| (if self.place == Place::Value { length } else { 0 }, rule);
        let single_quoted = match (text[0], span(&text[1..], |byte| byte != b'\'')) {
            (b'\'', inner @ 1..) if inner + 1 < text.len() && self.place != Place::Fallback => inner + 2,
            _ => 0,
        };
        let name = span(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let (closer, plain) = match self.place {
            Place::Value => (0, plain_text(text, b"= \t\n\r;&|^~()!\"'", false)),
            Place::Fallback => ((text[0] == b'}').into(), plain_text(text, b"\n\r;\"'}\\", true)),
            Place::Offset => (blanks_and(text, b']'), plain_text(text, b"\n\r;\"']\\", true)),
            _ => ((text[0] == b']').into(), plain_text(text, b"\n\r;\"']\\", true)),
        };
        longest([
            (single_quoted, Rule::SingleQuoted),
            (closer, Rule::Closer),
            (2 * usize::from(text.starts_with(b"${")), Rule::Variable),
            in_value(keyword(text)),
            (if text[0].is_ascii_digit() { 0 } else { name }, Rule::Constant),
            (number(text), Rule::Number),
            in_value((with_blanks(text, b"&|^~!()".contains(&text[0]).into()), Rule::Sign)),
            (plain, Rule::Text),
            (blanks_and(text, b'"'), Rule::Quote),
            (blanks(text), Rule::Blanks),
            in_value((line_end(text), Rule::LineEnd)),
        ])
    }

    /// After the bracket that ends a section's title.
    fn end_section(&mut self) -> Token<'a> {
        self.take(blanks(self.rest));
        self.take(newline(self.rest));
        (self.place, self.line) = (Place::Start, self.line + 1);
        Token::Sign(b']')
    }

    fn apply(&mut self, rule: Rule, text: &'a [u8]) -> Token<'a> {
        match rule {
            Rule::Keyword(meaning) => Token::Keyword(meaning),
            Rule::Label => Token::Label(text.trim_ascii()),
            Rule::Offset => {
                self.place = Place::Offset;
                Token::Offset(text[..label(text)].trim_ascii())
            }
            Rule::Equals => {
                self.place = if self.mode == Mode::Raw { Place::RawValue } else { Place::Value };
                Token::Sign(b'=')
            }
            Rule::Sign => Token::Sign(text[0]),
            Rule::Blanks if self.place == Place::Start => self.next(),
            Rule::Blanks => Token::Blanks(text),
            Rule::LineEnd if !matches!(text.last(), Some(b'\r' | b'\n')) => Token::End,
            Rule::LineEnd => {
                self.line += 1;
                self.end_value()
            }
            Rule::SingleQuoted => Token::Raw(&text[1..text.len() - 1]),
            Rule::Variable => {
                self.enter(Place::VariableName);
                Token::Variable
            }
            Rule::Constant => Token::Constant(text),
            Rule::Number => Token::Number(text),
            Rule::Text => Token::Text(text),
            Rule::Quote => {
                self.enter(Place::Quotes);
                Token::Sign(b'"')
            }
            Rule::Closer if self.place == Place::Section => self.end_section(),
            Rule::Closer => {
                if self.place == Place::Offset {
                    self.place = Place::Start
                } else {
                    self.leave()
                }
                Token::Sign(text[text.len() - 1])
            }
        }
    }

    fn in_quotes(&mut self) -> Token<'a> {
        let mut length = 0;
        loop {
            length += match self.rest[length..] {
                [] | [b'"', ..] | [b'$', b'{', ..] => break,
                // A quote that ends the line closes the string, so that a Windows path may end in a backslash.
                [b'\\', b'"'] | [b'\\', b'"', b'\n' | b'\r', ..] => 1,
                [b'\\', _, ..] => 2,
                _ => 1,
            };
        }
        if length > 0 {
            let text = self.take(length);
            self.line += (0..length).filter(|&at| newline(&text[at..]) == 1).count() as u32;
            Token::Quoted(text)
        } else if self.rest[0] == b'$' {
            let text = self.take(2);
            self.apply(Rule::Variable, text)
        } else {
            self.take(with_blanks(self.rest, 1));
            self.leave();
            Token::Sign(b'"')
        }
    }

    fn in_variable_name(&mut self) -> Token<'a> {
        let name = &self.rest[..label(self.rest)];
        match name.windows(2).position(|pair| pair == b":-").unwrap_or(name.len()) {
            // PHP does not see a name of one letter before a fallback.
            1 if self.rest[1..].starts_with(b":-") => {
                self.take(1);
                self.in_variable_name()
            }
            length @ 1.. => Token::VariableName(self.take(length).trim_ascii()),
            _ if self.rest.starts_with(b":-") => {
                self.take(2);
                self.place = Place::Fallback;
                Token::Fallback
            }
            _ if self.take(1) == b"}" => {
                self.leave();
                Token::Sign(b'}')
            }
            _ => Token::End,
        }
    }

    fn in_raw_value(&mut self) -> Token<'a> {
        if let length @ 1.. = line_end(self.rest) {
            let text = self.take(length);
            return self.apply(Rule::LineEnd, text);
        }
        let line = self.take(span(self.rest, |byte| !b"\r\n".contains(&byte)));
        let closing = line.iter().rposition(|&byte| byte == b'"').filter(|_| line[0] == b'"').unwrap_or(0);
        let end = closing + span(&line[closing..], |byte| byte != b';');
        Token::Raw(unquote(line[..end].trim_ascii_end()))
    }

    fn in_raw_section(&mut self) -> Token<'a> {
        match span(self.rest, |byte| !b"]\n\r".contains(&byte)) {
            0 if self.take(1) == b"]" => self.end_section(),
            0 => Token::End,
            length => Token::Raw(self.take(length)),
        }
    }

    pub fn next(&mut self) -> Token<'a> {
        let found = match (self.place, self.rest.first()) {
            (Place::Value | Place::RawValue, None) | (Place::Value, Some(b'=')) => return self.end_value(),
            (_, None) => return Token::End,
            (Place::Value, _) if self.rest == b"$" => {
                self.take(1);
                return self.end_value();
            }
            (Place::Start, Some(b'[')) => {
                self.take(1);
                self.place = if self.mode == Mode::Raw { Place::RawSection } else { Place::Section };
                return Token::Section;
            }
            (Place::Start, _) => self.match_at_start(),
            (Place::Quotes, _) => return self.in_quotes(),
            (Place::VariableName, _) => return self.in_variable_name(),
            (Place::RawValue, _) => return self.in_raw_value(),
            (Place::RawSection, _) => return self.in_raw_section(),
            _ => self.match_in_text(),
        };
        found.map_or(Token::End, |(length, rule)| {
            let text = self.take(length);
            self.apply(rule, text)
        })
    }
}
