//! The syntax of `php.ini`, which `-d` and `parse_ini_string` share.

use alloc::format;
use alloc::string::String;

use phpr_engine::prelude::*;

pub const INI_SCANNER_NORMAL: i64 = 0;
pub const INI_SCANNER_RAW: i64 = 1;
pub const INI_SCANNER_TYPED: i64 = 2;

const MAX_NESTING: u32 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Normal,
    /// Values are taken as written.
    Raw,
    /// Keywords and numbers keep their types.
    Typed,
}

impl Mode {
    fn computed(self, number: i64) -> Value {
        if self == Mode::Typed { number.into() } else { ops::int_to_str(number).into() }
    }

    /// `None`, with a warning, for a number that is no mode.
    pub fn from_argument(vm: &mut Vm, mode: i64) -> Option<Mode> {
        match mode {
            INI_SCANNER_NORMAL => Some(Mode::Normal),
            INI_SCANNER_RAW => Some(Mode::Raw),
            INI_SCANNER_TYPED => Some(Mode::Typed),
            _ => {
                vm.warning("Invalid scanner mode");
                None
            }
        }
    }
}

/// The error says what was unexpected.
type Parsed<T> = core::result::Result<T, String>;

/// What a run of text is part of, which decides where it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Value,
    Section,
    Offset,
    Fallback,
}

struct Parser<'a> {
    vm: &'a mut Vm,
    text: &'a [u8],
    at: usize,
    mode: Mode,
}

fn keyword(word: &[u8]) -> Option<Value> {
    let is_among = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    match () {
        () if is_among(&["true", "on", "yes"]) => Some(Value::TRUE),
        () if is_among(&["false", "off", "no", "none"]) => Some(Value::FALSE),
        () => is_among(&["null"]).then_some(Value::NULL),
    }
}

fn keyword_token(value: &Value) -> &'static str {
    value.as_bool().map_or("NULL_NULL", |truth| if truth { "BOOL_TRUE" } else { "BOOL_FALSE" })
}

fn typed_number(word: &[u8]) -> Option<Value> {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    let is_plain = digits.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
    match ops::parse_number(word).filter(|_| is_plain)? {
        Number::Float(_) if !word.contains(&b'.') => None,
        number => Some(number.into()),
    }
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, expected: &[u8]) -> bool {
        let found = self.text[self.at..].starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn take_until(&mut self, stops: &[u8]) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|byte| stops.contains(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_blanks(&mut self) -> &'a [u8] {
        let start = self.at;
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn at_end_of_line(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n' | b'\r' | b';'))
    }

    fn unexpected(&self) -> String {
        match self.peek() {
            None => "end of file".into(),
            Some(b'\n' | b'\r' | b';') => "END_OF_LINE".into(),
            Some(byte) => format!("'{}'", byte as char),
        }
    }

    fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(&[byte]) { Ok(()) } else { Err(format!("{}, expecting '{}'", self.unexpected(), byte as char)) }
    }

    /// After `${`.
    fn variable(&mut self, depth: u32) -> Parsed<Str> {
        let name = Str::new(self.take_until(b"}:\n").trim_ascii());
        let fallback = if self.eat(b":-") { self.pieces(Place::Fallback, depth + 1)?.0 } else { Str::empty() };
        self.expect(b'}')?;
        let configured = self.vm.runtime.settings.configured.get(&name).cloned();
        Ok(configured.or_else(|| crate::environment::variable(self.vm, &name)).unwrap_or(fallback))
    }

    /// After the opening quote.
    fn quoted(&mut self, into: &mut StrBuf, depth: u32) -> Parsed<()> {
        loop {
            into.append(self.take_until(b"\"\\$"));
            match self.text[self.at..] {
                [] => return Err("end of file, expecting TC_DOLLAR_CURLY or TC_QUOTED_STRING or '\"'".into()),
                [b'"', ..] => break,
                [b'$', b'{', ..] => {
                    self.at += 2;
                    into.append(self.variable(depth)?);
                }
                // A quote that ends the line closes the string, so that a Windows path may end in a backslash.
                [b'\\', b'"'] | [b'\\', b'"', b'\n' | b'\r', ..] => {
                    into.push(b'\\');
                    self.at += 1;
                }
                [b'\\', escaped @ (b'"' | b'\\' | b'$'), ..] => {
                    into.push(escaped);
                    self.at += 2;
                }
                [other, ..] => {
                    into.push(other);
                    self.at += 1;
                }
            }
        }
        self.at += 1;
        Ok(())
    }

    /// Words, constants, quoted strings and variables, joined; and the word, if that was all there was.
    fn pieces(&mut self, place: Place, depth: u32) -> Parsed<(Str, Option<&'a [u8]>)> {
        if depth > MAX_NESTING {
            return Err("nesting this deep".into());
        }
        let ends: &[u8] = match place {
            Place::Value => b"\n\r;=&|^~!() \t\"'$",
            Place::Section | Place::Offset => b"\n\r;] \t\"'$",
            Place::Fallback => b"\n\r;} \t\"'$",
        };
        let (mut joined, mut count, mut last_word) = (StrBuf::new(), 0, None);
        loop {
            let blanks = self.skip_blanks();
            if self.eat(b"\"") {
                self.quoted(&mut joined, depth)?;
                self.skip_blanks();
                (count, last_word) = (count + 1, None);
                continue;
            }
            let is_over = self.peek().is_none_or(|byte| ends.contains(&byte) && !b"'$".contains(&byte));
            joined.append(if is_over && place != Place::Section { &[] } else { blanks });
            if is_over {
                return Ok((joined.finish(), last_word.filter(|_| count == 1)));
            }
            (count, last_word) = (count + 1, None);
            if self.eat(b"${") {
                joined.append(self.variable(depth)?);
            } else if self.eat(b"$") {
                joined.push(b'$');
            } else if self.eat(b"'") {
                joined.append(self.take_until(b"'"));
                self.expect(b'\'')?;
            } else {
                let word = self.take_until(ends);
                if let Some(keyword) = keyword(word).filter(|_| place == Place::Value && count > 1) {
                    return Err(keyword_token(&keyword).into());
                }
                let may_be_constant = place != Place::Section && keyword(word).is_none() && !word.contains(&b':');
                match may_be_constant.then(|| self.vm.find_constant(&Str::new(word))).flatten() {
                    Some(constant) => joined.append(self.vm.to_str(&constant).unwrap_or_default()),
                    None => joined.append(word),
                }
                last_word = Some(word);
            }
        }
    }

    fn operand(&mut self, depth: u32) -> Parsed<Value> {
        self.skip_blanks();
        if depth > MAX_NESTING || self.at_end_of_line() {
            return Err(self.unexpected());
        }
        let mode = self.mode;
        let result = |number| mode.computed(number);
        if self.eat(b"~") {
            return self.operand(depth + 1).map(|operand| result(!self.vm.to_int(&operand)));
        }
        if self.eat(b"!") {
            return self.operand(depth + 1).map(|operand| result((self.vm.to_int(&operand) == 0).into()));
        }
        if self.eat(b"(") {
            let inner = self.expression(depth + 1)?;
            return self.expect(b')').map(|()| inner);
        }
        let (text, word) = self.pieces(Place::Value, depth)?;
        Ok(match (word.and_then(keyword), self.mode) {
            (Some(keyword), Mode::Typed) => keyword,
            (Some(keyword), _) => self.vm.to_str(&keyword).unwrap_or_default().into(),
            (None, Mode::Typed) => word.and_then(typed_number).unwrap_or(text.into()),
            (None, _) => text.into(),
        })
    }

    /// The three binary operators have one precedence.
    fn expression(&mut self, depth: u32) -> Parsed<Value> {
        let mut value = self.operand(depth)?;
        loop {
            self.skip_blanks();
            let combine = match self.peek() {
                Some(b'|') => |left, right| left | right,
                Some(b'&') => |left, right| left & right,
                Some(b'^') => |left: i64, right: i64| left ^ right,
                _ => return Ok(value),
            };
            self.at += 1;
            let right = self.operand(depth)?;
            value = self.mode.computed(combine(self.vm.to_int(&value), self.vm.to_int(&right)));
        }
    }

    fn raw_value(&mut self) -> Value {
        let line = self.take_until(b"\n\r");
        let closing = line.iter().rposition(|&byte| byte == b'"').filter(|_| line[0] == b'"').unwrap_or(0);
        let end = line[closing..].iter().position(|&byte| byte == b';').map_or(line.len(), |offset| closing + offset);
        match line[..end].trim_ascii_end() {
            [b'"', inner @ .., b'"'] | inner => inner.into(),
        }
    }

    fn value(&mut self) -> Parsed<Value> {
        self.skip_blanks();
        if self.at_end_of_line() {
            return Ok(Str::empty().into());
        }
        let value = if self.mode == Mode::Raw { self.raw_value() } else { self.expression(0)? };
        if self.at_end_of_line() { Ok(value) } else { Err(self.unexpected()) }
    }

    fn section_name(&mut self) -> Parsed<Str> {
        let name = match self.mode {
            Mode::Raw => match self.take_until(b"]\n\r") {
                [b'"', inner @ .., b'"'] | inner => inner.into(),
            },
            _ => self.pieces(Place::Section, 0)?.0,
        };
        self.expect(b']').map(|()| name)
    }

    fn entry(&mut self, table: &mut Array) -> Parsed<()> {
        let name = Str::new(self.take_until(b"=\n\r\t;&|^$~(){}!\"[").trim_ascii());
        if name.is_empty() {
            return Err(self.unexpected());
        }
        if self.eat(b"[") {
            self.skip_blanks();
            let offset = self.pieces(Place::Offset, 0)?.0;
            self.expect(b']')?;
            self.skip_blanks();
            self.expect(b'=')?;
            let (value, slot) = (self.value()?, table.entry(KeyRef::normalized(&name)));
            let mut list = slot.take().into_array().unwrap_or_default();
            if offset.is_empty() {
                list.try_push(value);
            } else {
                list.set(KeyRef::normalized(&offset), value);
            }
            slot.set(list.into());
            return Ok(());
        }
        if let Some(keyword) = keyword(&name) {
            return Err(keyword_token(&keyword).into());
        }
        self.skip_blanks();
        if self.eat(b"=") {
            table.set(KeyRef::normalized(&name), self.value()?);
        }
        Ok(())
    }

    fn file(&mut self, with_sections: bool) -> Parsed<Array> {
        let (mut all, mut section) = (Array::new(), None::<Str>);
        self.eat(b"\xEF\xBB\xBF");
        while let Some(byte) = self.peek() {
            match byte {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                b';' => _ = self.take_until(b"\n\r"),
                b'[' => {
                    self.at += 1;
                    section = Some(self.section_name()?).filter(|_| with_sections);
                    if let Some(name) = &section {
                        all.set(KeyRef::normalized(name), Array::new());
                    }
                }
                _ => match section.as_ref().and_then(|name| all.get_mut(KeyRef::normalized(name))?.as_array_mut()) {
                    Some(table) => self.entry(table)?,
                    None => self.entry(&mut all)?,
                },
            }
        }
        Ok(all)
    }
}

/// The entries; or `None`, after a warning that names `file`.
pub fn parse(vm: &mut Vm, text: &[u8], file: &Str, mode: Mode, with_sections: bool) -> Option<Array> {
    let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut parser = Parser { vm, text, at: 0, mode };
    let entries = parser.file(with_sections);
    let line = 1 + text[..parser.at].iter().filter(|&&byte| byte == b'\n').count();
    entries
        .map_err(|found| vm.warning(format_args!("syntax error, unexpected {found} in {file} on line {line}\n")))
        .ok()
}
