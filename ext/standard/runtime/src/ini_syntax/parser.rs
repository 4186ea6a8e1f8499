//! From tokens to statements, with constants, variables and operators worked out.

use alloc::format;
use alloc::string::String;

use phpr_engine::prelude::*;

use super::scanner::{Scanner, Token};
use super::{Mode, Statement};

const MAX_NESTING: u32 = 200;

/// The error says what was unexpected.
type Parsed<T> = core::result::Result<T, String>;

pub struct Parser<'a> {
    pub vm: &'a mut Vm,
    pub scanner: Scanner<'a>,
    /// Read only when it is needed, so that an error names the right line.
    ahead: Option<Token<'a>>,
    mode: Mode,
    depth: u32,
}

fn name_of(token: Token<'_>) -> String {
    String::from(match token {
        Token::Sign(sign) => return format!("'{}'", sign as char),
        Token::End => "end of file",
        Token::EndOfLine => "END_OF_LINE",
        Token::Section => "TC_SECTION",
        Token::Label(_) => "TC_LABEL",
        Token::Offset(_) => "TC_OFFSET",
        Token::Keyword(Some(true)) => "BOOL_TRUE",
        Token::Keyword(Some(false)) => "BOOL_FALSE",
        Token::Keyword(None) => "NULL_NULL",
        Token::Constant(_) => "TC_CONSTANT",
        Token::Number(_) => "TC_NUMBER",
        Token::Text(_) => "TC_STRING",
        Token::Blanks(_) => "TC_WHITESPACE",
        Token::Raw(_) => "TC_RAW",
        Token::Quoted(_) => "TC_QUOTED_STRING",
        Token::Variable => "TC_DOLLAR_CURLY",
        Token::VariableName(_) => "TC_VARNAME",
        Token::Fallback => "TC_FALLBACK",
    })
}

fn unexpected<T>(token: Token<'_>, expected: &str) -> Parsed<T> {
    Err(format!("{}{}{expected}", name_of(token), if expected.is_empty() { "" } else { ", expecting " }))
}

fn append_unescaped(into: &mut StrBuf, mut text: &[u8]) {
    loop {
        text = match text {
            [] => return,
            [b'\\', byte @ (b'"' | b'\\' | b'$'), rest @ ..] | [byte, rest @ ..] => {
                into.push(*byte);
                rest
            }
        };
    }
}

fn typed_number(text: &[u8]) -> Option<Value> {
    match ops::parse_number(text)? {
        Number::Float(_) if !text.iter().any(|byte| b".eE".contains(byte)) => None,
        number => Some(number.into()),
    }
}

/// Operators work on C's `int`, and read only leading digits.
fn integer_of(text: &[u8]) -> i32 {
    let text = text.trim_ascii_start();
    let sign = usize::from(matches!(text.first(), Some(b'-' | b'+')));
    ops::str_to_int(&text[..sign + text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count()]) as i32
}

/// Text, and whether it starts with a number, and so is read as one if all of it can be.
struct Operand(Str, bool);

impl From<i32> for Operand {
    fn from(number: i32) -> Operand {
        Operand(ops::int_to_str(number.into()), true)
    }
}

impl<'a> Parser<'a> {
    pub fn new(vm: &'a mut Vm, text: &'a [u8], mode: Mode) -> Self {
        Parser { vm, scanner: Scanner::new(text, mode), ahead: None, mode, depth: 0 }
    }

    fn peek(&mut self) -> Token<'a> {
        *self.ahead.get_or_insert_with(|| self.scanner.next())
    }

    fn take(&mut self) -> Token<'a> {
        self.ahead.take().unwrap_or_else(|| self.scanner.next())
    }

    fn expect(&mut self, sign: u8, expected: &str) -> Parsed<()> {
        match self.take() {
            token if token == Token::Sign(sign) => Ok(()),
            token => unexpected(token, expected),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        let is_too_deep = self.depth > MAX_NESTING || self.vm.native_stack_is_low();
        let parsed = if is_too_deep { Err("nesting this deep".into()) } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    /// After `${`.
    fn variable(&mut self) -> Parsed<Str> {
        let name = match self.take() {
            Token::VariableName(name) => Str::new(name),
            token => return unexpected(token, "TC_VARNAME"),
        };
        let fallback = match self.take() {
            Token::Sign(b'}') => Str::empty(),
            Token::Fallback => {
                let fallback = self.nested(|parser| parser.text(true))?;
                self.expect(b'}', "'}'").map(|()| fallback)?
            }
            token => return unexpected(token, "TC_FALLBACK or '}'"),
        };
        let configured = self.vm.runtime.settings.configured.get(&name).cloned();
        Ok(configured.or_else(|| crate::environment::variable(self.vm, &name)).unwrap_or(fallback))
    }

    /// After the opening quote.
    fn quoted(&mut self, into: &mut StrBuf) -> Parsed<()> {
        loop {
            match self.take() {
                Token::Quoted(text) => append_unescaped(into, text),
                Token::Variable => into.append(self.variable()?),
                Token::Sign(b'"') => return Ok(()),
                token => return unexpected(token, "TC_DOLLAR_CURLY or TC_QUOTED_STRING or '\"'"),
            }
        }
    }

    /// Words, quoted strings and variables, joined; `None` if there is not one.
    fn pieces(&mut self, reads_constants: bool) -> Parsed<Option<Operand>> {
        let (mut joined, mut is_number) = (StrBuf::new(), None);
        loop {
            let token = self.take();
            match token {
                Token::Variable => joined.append(self.variable()?),
                Token::Sign(b'"') => self.quoted(&mut joined)?,
                Token::Constant(name) => match reads_constants.then(|| self.vm.find_constant(&name.into())).flatten() {
                    Some(constant) => joined.append(self.vm.to_str(&constant).unwrap_or_default()),
                    None => joined.append(name),
                },
                Token::Number(text) | Token::Text(text) | Token::Blanks(text) | Token::Raw(text) => joined.append(text),
                _ => {
                    self.ahead = Some(token);
                    return Ok(is_number.map(|is_number| Operand(joined.finish(), is_number)));
                }
            }
            is_number.get_or_insert(matches!(token, Token::Number(_)));
        }
    }

    fn text(&mut self, reads_constants: bool) -> Parsed<Str> {
        Ok(self.pieces(reads_constants)?.map(|operand| operand.0).unwrap_or_default())
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if let Some(operand) = self.pieces(true)? {
            return Ok(operand);
        }
        self.nested(|parser| match parser.take() {
            Token::Sign(b'~') => Ok((!integer_of(&parser.operand()?.0)).into()),
            Token::Sign(b'!') => Ok(i32::from(integer_of(&parser.operand()?.0) == 0).into()),
            Token::Sign(b'(') => {
                let inner = parser.expression()?;
                parser.expect(b')', "'^' or '|' or '&' or ')'").map(|()| inner)
            }
            token => unexpected(token, ""),
        })
    }

    /// The three binary operators have one precedence.
    fn expression(&mut self) -> Parsed<Operand> {
        let mut value = self.operand()?;
        loop {
            let combine: fn(i32, i32) -> i32 = match self.peek() {
                Token::Sign(b'|') => |left, right| left | right,
                Token::Sign(b'&') => |left, right| left & right,
                Token::Sign(b'^') => |left, right| left ^ right,
                _ => return Ok(value),
            };
            self.take();
            value = combine(integer_of(&value.0), integer_of(&self.operand()?.0)).into();
        }
    }

    fn value(&mut self) -> Parsed<Value> {
        let is_typed = self.mode == Mode::Typed;
        let value = match self.peek() {
            Token::Keyword(meaning) if is_typed => meaning.into(),
            Token::Keyword(Some(true)) => "1".into(),
            Token::Keyword(_) | Token::EndOfLine => Str::empty().into(),
            _ => {
                let Operand(text, is_number) = self.expression()?;
                return Ok((is_typed && is_number).then(|| typed_number(&text)).flatten().unwrap_or(text.into()));
            }
        };
        self.take();
        Ok(value)
    }

    /// `None` at the end.
    pub fn statement(&mut self) -> Parsed<Option<Statement>> {
        loop {
            return Ok(Some(match self.take() {
                Token::End => return Ok(None),
                Token::EndOfLine => continue,
                Token::Section => {
                    let title = self.text(false)?;
                    self.expect(b']', "']'").map(|()| Statement::Section(title))?
                }
                Token::Label(_) if self.peek() != Token::Sign(b'=') => continue,
                Token::Label(name) => {
                    self.take();
                    Statement::Entry { name: name.into(), offset: None, value: self.value()? }
                }
                Token::Offset(name) => {
                    let offset = Some(self.text(true)?);
                    self.expect(b']', "']'").and_then(|()| self.expect(b'=', "'='"))?;
                    Statement::Entry { name: name.into(), offset, value: self.value()? }
                }
                token => return unexpected(token, ""),
            }));
        }
    }
}
