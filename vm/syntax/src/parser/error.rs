//! The wording of syntax errors.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use bstr::BStr;

use super::Parser;
use crate::TokenKind::{self, *};
use crate::lexer::count_lines;
use crate::{ErrorClass, SyntaxError};

/// PHP quotes this many bytes of a long token.
const QUOTED_LENGTH: usize = 30;

fn has_one_spelling(kind: TokenKind) -> bool {
    !matches!(kind, End | HeredocStart | HeredocEnd) && !(Integer..=OffsetNumber).contains(&kind)
}

fn describe_expected(kind: TokenKind) -> String {
    match kind {
        Ampersand => "token \"&\"".into(),
        DoubleQuote => "'\"'".into(),
        _ if has_one_spelling(kind) => format!("\"{}\"", kind.description()),
        _ => kind.description().into(),
    }
}

fn describe_found(kind: TokenKind, text: &[u8]) -> String {
    let description = match (kind, text.first()) {
        (End, _) => return kind.description().into(),
        (DoubleQuote, _) => return "double-quote mark".into(),
        (BadCharacter, Some(byte)) => return format!("character 0x{byte:02X}"),
        _ if has_one_spelling(kind) => return format!("token \"{}\"", kind.description()),
        (QuotedString, Some(b'"')) => "double-quoted string",
        (QuotedString, Some(b'\'')) => "single-quoted string",
        _ => kind.description(),
    };
    let mut excerpt = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
    if let [b'"' | b'\'', rest @ ..] = excerpt {
        excerpt = rest;
    }
    if let [rest @ .., b'"' | b'\''] = excerpt {
        excerpt = rest;
    }
    if excerpt.len() > QUOTED_LENGTH + "...".len() {
        return format!("{description} \"{}...\"", BStr::new(&excerpt[..QUOTED_LENGTH]));
    }
    format!("{description} \"{}\"", BStr::new(excerpt))
}

impl Parser<'_> {
    #[cold]
    pub(super) fn parse_error(&self, message: impl Into<String>) -> Box<SyntaxError> {
        Box::new(SyntaxError { class: ErrorClass::ParseError, message: message.into(), line: self.token.line })
    }

    #[cold]
    pub(super) fn compile_error(&self, message: impl Into<String>) -> Box<SyntaxError> {
        Box::new(SyntaxError { class: ErrorClass::CompileError, message: message.into(), line: self.token.line })
    }

    #[cold]
    pub(super) fn too_deep(&self) -> Box<SyntaxError> {
        if self.deepest <= self.max_nesting {
            return self.compile_error(alloc::string::String::from(crate::StackLimit::COMPLAINT));
        }
        self.compile_error(format!("Maximum nesting depth of {} reached. Try splitting expression", self.max_nesting))
    }

    pub(super) fn at_removed_cast(&self) -> bool {
        self.at(FloatCast) && self.token.text(self.source)[1..].trim_ascii_start()[0].eq_ignore_ascii_case(&b'r')
    }

    /// The error for the current token.
    #[cold]
    #[inline(never)]
    pub(super) fn unexpected(&self, expected: &[TokenKind]) -> Box<SyntaxError> {
        if let (End, Some(line)) = (self.token.kind, self.unterminated_comment_line) {
            let message = format!("Unterminated comment starting line {line}");
            return Box::new(SyntaxError { class: ErrorClass::ParseError, message, line });
        }
        if self.at_removed_cast() {
            return self.parse_error("The (real) cast has been removed, use (float) instead");
        }
        if let Some(message) = self.bracket_mismatch() {
            return self.parse_error(message);
        }
        let text = self.token.text(self.source);
        let mut message = format!("syntax error, unexpected {}", describe_found(self.token.kind, text));
        for (index, &kind) in expected.iter().enumerate() {
            message += if index == 0 { ", expecting " } else { " or " };
            message += &describe_expected(kind);
        }
        let mut error = self.parse_error(message);
        // PHP blames the line on which the token ends, except for tokens whose lines its lexer has not counted yet.
        if !matches!((self.token.kind, text), (Semicolon, _) | (StringContent, [b'\'', ..])) {
            error.line += count_lines(text);
        }
        error
    }

    /// PHP's lexer pairs brackets, so a wrong closer or an early end is reported ahead of the syntax error.
    fn bracket_mismatch(&self) -> Option<String> {
        if !matches!(self.token.kind, End | CloseParen | CloseBracket | CloseBrace) {
            return None;
        }
        let mut open = Vec::new();
        for token in &self.tokens[..self.position] {
            match token.kind {
                OpenParen => open.push(('(', CloseParen, token.line)),
                OpenBracket | Attribute => open.push(('[', CloseBracket, token.line)),
                OpenBrace | DollarOpenBrace | InterpolationBrace => open.push(('{', CloseBrace, token.line)),
                CloseParen | CloseBracket | CloseBrace => drop(open.pop()),
                _ => {}
            }
        }
        let found = self.token.kind;
        let Some((opener, closer, line)) = open.pop() else {
            return (found != End).then(|| format!("Unmatched '{}'", found.description()));
        };
        if found == closer {
            return None;
        }
        let mut message = format!("Unclosed '{opener}'");
        if line != self.token.line {
            message += &format!(" on line {line}");
        }
        if found != End {
            message += &format!(" does not match '{}'", found.description());
        }
        Some(message)
    }
}
