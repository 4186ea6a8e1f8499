//! The tokens of code: operators, words, numbers and comments.

use alloc::vec::Vec;

use super::keyword::{cast, keyword};
use super::{Lexer, Mode, TOKENS_AFTER_HALT, continues_label, is_blank, is_whitespace, starts_label};
use crate::TokenKind::{self, *};
use crate::{Token, literal};

/// What a byte of code can start, among the commonest tokens.
#[derive(Clone, Copy)]
enum Lead {
    /// A token of its own, whatever follows.
    Alone(TokenKind),
    Space,
    Variable,
    Word,
    Other,
}

static LEADS: [Lead; 256] = {
    let (mut leads, mut byte) = ([Lead::Other; 256], 0);
    while byte < leads.len() {
        leads[byte] = match byte as u8 {
            b' ' => Lead::Space,
            b'$' => Lead::Variable,
            b';' => Lead::Alone(Semicolon),
            b',' => Lead::Alone(Comma),
            b')' => Lead::Alone(CloseParen),
            b'[' => Lead::Alone(OpenBracket),
            b']' => Lead::Alone(CloseBracket),
            // The first can also start a string, and the second `__halt_compiler`.
            b'b' | b'B' | b'_' => Lead::Other,
            b'a'..=b'z' | b'A'..=b'Z' => Lead::Word,
            _ => Lead::Other,
        };
        byte += 1;
    }
    leads
};

impl Lexer<'_> {
    /// Goes on in code up to a comment, a closing brace or a tag, or until the mode changes.
    #[inline(never)]
    pub(super) fn take_plain_tokens(&mut self, tokens: &mut Vec<Token>) {
        let (source, mut at) = (self.source, self.position);
        while let Some(&byte) = source.get(at) {
            let (start, line) = (at, self.line);
            let kind = match LEADS[usize::from(byte)] {
                Lead::Space => {
                    at += 1;
                    continue;
                }
                Lead::Alone(kind) => {
                    at += 1;
                    kind
                }
                Lead::Variable if starts_label(self.byte(at + 1)) => {
                    at = self.run_end(at + 2, continues_label);
                    Variable
                }
                Lead::Word => {
                    self.position = at;
                    let kind = self.scan_word();
                    at = self.position;
                    kind
                }
                _ if matches!(byte, b'}' | b'/' | b'#' | b'_') || (byte == b'?' && self.byte(at + 1) == b'>') => break,
                _ => {
                    self.position = at;
                    let kind = self.scan_code();
                    at = self.position;
                    if kind == Whitespace {
                        continue;
                    }
                    if self.mode != Mode::Code {
                        return tokens.push(Token { kind, start: start as u32, end: at as u32, line });
                    }
                    kind
                }
            };
            tokens.push(Token { kind, start: start as u32, end: at as u32, line });
        }
        self.position = at;
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn scan_code(&mut self) -> TokenKind {
        let at = self.position;
        match (self.source[at], self.byte(at + 1)) {
            (b'$', next) if starts_label(next) => self.accept(self.run_end(at + 2, continues_label) - at, Variable),
            (b' ' | b'\t' | b'\n' | b'\r', _) => self.scan_whitespace(),
            (b'b' | b'B', b'\'') => self.scan_single_quoted(at + 2),
            (b'b' | b'B', b'"') => self.scan_double_quoted(at + 2),
            (b'b' | b'B', b'<') => self.scan_heredoc_start(at + 1).unwrap_or_else(|| self.scan_word()),
            (b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., _) => self.scan_word(),
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.scan_number(),
            (b'\'', _) => self.scan_single_quoted(at + 1),
            (b'"', _) => self.scan_double_quoted(at + 1),
            (b'`', _) => {
                self.mode = Mode::Backticks;
                self.accept(1, Backtick)
            }
            (b'#', b'[') => self.accept(2, Attribute),
            (b'#', _) | (b'/', b'/' | b'*') => self.scan_comment(),
            (b'\\', next) if starts_label(next) => self.accept(self.name_end(at) - at, FullyQualifiedName),
            (b'\\', _) => self.accept(1, Backslash),
            (b'(', _) => self.scan_cast().unwrap_or_else(|| self.accept(1, OpenParen)),
            (b'{', _) => {
                self.push_mode(Mode::Code);
                self.accept(1, OpenBrace)
            }
            (b'}', _) => {
                self.pop_mode();
                self.accept(1, CloseBrace)
            }
            (b'-', b'>') => {
                self.push_mode(Mode::PropertyName);
                self.accept(2, Arrow)
            }
            (b'?', b'-') if self.byte(at + 2) == b'>' => {
                self.push_mode(Mode::PropertyName);
                self.accept(3, NullsafeArrow)
            }
            (b'?', b'>') => {
                self.mode = Mode::Text;
                self.accept_lines_to(self.after_newline(at + 2).unwrap_or(at + 2), CloseTag)
            }
            (b'<', b'<') => self.scan_heredoc_start(at).unwrap_or_else(|| self.scan_operator()),
            _ => self.scan_operator(),
        }
    }

    #[inline]
    fn scan_operator(&mut self) -> TokenKind {
        let at = self.position;
        let (length, kind) = match (self.source[at], self.byte(at + 1), self.byte(at + 2)) {
            (b'=', b'=', b'=') => (3, Identical),
            (b'=', b'=', _) => (2, Equal),
            (b'=', b'>', _) => (2, DoubleArrow),
            (b'!', b'=', b'=') => (3, NotIdentical),
            (b'!', b'=', _) | (b'<', b'>', _) => (2, NotEqual),
            (b'<', b'=', b'>') => (3, Spaceship),
            (b'<', b'=', _) => (2, LessOrEqual),
            (b'<', b'<', b'=') => (3, ShiftLeftAssign),
            (b'<', b'<', _) => (2, ShiftLeft),
            (b'>', b'=', _) => (2, GreaterOrEqual),
            (b'>', b'>', b'=') => (3, ShiftRightAssign),
            (b'>', b'>', _) => (2, ShiftRight),
            (b'+', b'+', _) => (2, Increment),
            (b'+', b'=', _) => (2, PlusAssign),
            (b'-', b'-', _) => (2, Decrement),
            (b'-', b'=', _) => (2, MinusAssign),
            (b'*', b'*', b'=') => (3, PowerAssign),
            (b'*', b'*', _) => (2, Power),
            (b'*', b'=', _) => (2, StarAssign),
            (b'/', b'=', _) => (2, SlashAssign),
            (b'%', b'=', _) => (2, PercentAssign),
            (b'.', b'.', b'.') => (3, Ellipsis),
            (b'.', b'=', _) => (2, DotAssign),
            (b'&', b'&', _) => (2, BooleanAnd),
            (b'&', b'=', _) => (2, AmpersandAssign),
            (b'&', _, _) => match &self.source[self.skip_trivia(at + 1)..] {
                [b'$', ..] | [b'.', b'.', b'.', ..] => (1, AmpersandBeforeVariable),
                _ => (1, Ampersand),
            },
            (b'|', b'|', _) => (2, BooleanOr),
            (b'|', b'=', _) => (2, BarAssign),
            (b'|', b'>', _) => (2, Pipe),
            (b'^', b'=', _) => (2, CaretAssign),
            (b'?', b'?', b'=') => (3, CoalesceAssign),
            (b'?', b'?', _) => (2, Coalesce),
            (b':', b':', _) => (2, DoubleColon),
            (byte, _, _) => (1, TokenKind::of_character(byte).unwrap_or(BadCharacter)),
        };
        self.accept(length, kind)
    }

    pub(super) fn scan_property_name(&mut self) -> TokenKind {
        let at = self.position;
        match (self.source[at], self.byte(at + 1)) {
            (byte, _) if starts_label(byte) => {
                self.pop_mode();
                self.accept(self.run_end(at, continues_label) - at, Identifier)
            }
            (byte, _) if is_whitespace(byte) => self.scan_whitespace(),
            (b'-', b'>') => self.accept(2, Arrow),
            (b'?', b'-') if self.byte(at + 2) == b'>' => self.accept(3, NullsafeArrow),
            (b'#', _) | (b'/', b'/' | b'*') => self.scan_comment(),
            _ => {
                self.pop_mode();
                self.scan()
            }
        }
    }

    #[inline(always)]
    pub(super) fn scan_whitespace(&mut self) -> TokenKind {
        let mut at = self.position;
        while let byte @ 1..=b' ' = self.byte(at) {
            match byte {
                b' ' | b'\t' => {}
                b'\n' => {
                    self.line += 1;
                    // Indentation is taken a word at a time.
                    while let Some(&word) = self.source.get(at + 1..).and_then(<[u8]>::first_chunk) {
                        let spaces =
                            (u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
                        at += spaces;
                        if spaces < 8 {
                            break;
                        }
                    }
                }
                b'\r' => self.line += u32::from(self.byte(at + 1) != b'\n'),
                _ => break,
            }
            at += 1;
        }
        self.position = at;
        Whitespace
    }

    /// The index after the block comment at `start`, if it is closed.
    fn block_comment_end(&self, start: usize) -> Option<usize> {
        let body = self.source.get(start + 3..)?;
        memchr::memchr_iter(b'/', body)
            .map(|offset| start + 3 + offset)
            .find(|&at| self.source[at - 1] == b'*')
            .map(|at| at + 1)
    }

    #[inline(never)]
    fn scan_comment(&mut self) -> TokenKind {
        let at = self.position;
        let rest = &self.source[at..];
        if rest.starts_with(b"/*") {
            let kind = if rest.starts_with(b"/**") && is_whitespace(self.byte(at + 3)) { DocComment } else { Comment };
            return self.accept_lines_to(self.block_comment_end(at).unwrap_or(self.source.len()), kind);
        }
        let length = memchr::memchr3_iter(b'\n', b'\r', b'?', rest)
            .find(|&offset| rest[offset] != b'?' || rest.get(offset + 1) == Some(&b'>'));
        self.accept(length.unwrap_or(rest.len()), Comment)
    }

    /// Looks past whitespace and comments, for the tokens whose kind depends on what follows.
    fn skip_trivia(&self, mut at: usize) -> usize {
        loop {
            at = self.run_end(at, is_whitespace);
            at = match (self.byte(at), self.byte(at + 1)) {
                (b'#', b'[') => return at,
                (b'#', _) | (b'/', b'/') => self.run_end(at, |byte| !matches!(byte, b'\n' | b'\r')),
                (b'/', b'*') => match self.block_comment_end(at) {
                    Some(end) => end,
                    None => return at,
                },
                _ => return at,
            };
        }
    }

    /// The end of any `\label` segments that start at `at`.
    fn name_end(&self, mut at: usize) -> usize {
        while self.byte(at) == b'\\' && starts_label(self.byte(at + 1)) {
            at = self.run_end(at + 2, continues_label);
        }
        at
    }

    #[inline(never)]
    fn scan_word(&mut self) -> TokenKind {
        let start = self.position;
        let end = self.run_end(start + 1, continues_label);
        let kind = keyword(&self.source[start..end]).unwrap_or(Identifier);
        let name_end = self.name_end(end);
        if name_end != end {
            return self.accept(name_end - start, if kind == Namespace { RelativeName } else { QualifiedName });
        }
        let length = end - start;
        match kind {
            Yield => {
                let next = self.skip_trivia(end);
                if self.has_word_at(next, b"from") && !continues_label(self.byte(next + 4)) {
                    return self.accept_lines_to(next + 4, YieldFrom);
                }
            }
            Enum => {
                let next = self.skip_trivia(end);
                let names_a_class = self.has_word_at(next, b"extends") || self.has_word_at(next, b"implements");
                if names_a_class || !starts_label(self.byte(next)) {
                    return self.accept(length, Identifier);
                }
            }
            Public if self.has_word_at(end, b"(set)") => return self.accept(length + 5, PublicSet),
            Protected if self.has_word_at(end, b"(set)") => return self.accept(length + 5, ProtectedSet),
            Private if self.has_word_at(end, b"(set)") => return self.accept(length + 5, PrivateSet),
            HaltCompiler => self.tokens_until_halt = Some(TOKENS_AFTER_HALT),
            _ => {}
        }
        self.accept(length, kind)
    }

    fn scan_cast(&mut self) -> Option<TokenKind> {
        let start = self.run_end(self.position + 1, is_blank);
        self.byte(start).is_ascii_alphabetic().then_some(())?;
        let end = self.run_end(start, |byte| byte.is_ascii_alphabetic());
        let close = self.run_end(end, is_blank);
        if self.byte(close) != b')' {
            return None;
        }
        let kind = cast(&self.source[start..end])?;
        Some(self.accept(close + 1 - self.position, kind))
    }

    /// The end of the digits at `at`, which single underscores may separate.
    fn digits_end(&self, mut at: usize, radix: u32) -> usize {
        let is_digit = |byte: u8| char::from(byte).is_digit(radix);
        while is_digit(self.byte(at)) {
            at = self.run_end(at, is_digit);
            if self.byte(at) == b'_' && is_digit(self.byte(at + 1)) {
                at += 1;
            }
        }
        at
    }

    /// The end of the integer literal at `at`, and whether it has a prefix such as `0x`.
    pub(super) fn integer_end(&self, at: usize) -> (usize, bool) {
        if let Some(radix) = literal::prefix_radix(&self.source[at..]) {
            let end = self.digits_end(at + 2, radix);
            if end > at + 2 {
                return (end, true);
            }
        }
        (self.digits_end(at, 10), false)
    }

    #[inline(never)]
    fn scan_number(&mut self) -> TokenKind {
        let start = self.position;
        let (integer_end, prefixed) = self.integer_end(start);
        let mut end = integer_end;
        if !prefixed {
            if self.byte(end) == b'.' {
                end = self.digits_end(end + 1, 10);
            }
            if matches!(self.byte(end), b'e' | b'E') {
                let digits = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
                if self.byte(digits).is_ascii_digit() {
                    end = self.digits_end(digits, 10);
                }
            }
        }
        // The shortest literal that overflows is `0x` and sixteen digits.
        let fits = end == integer_end && (end - start < 18 || literal::integer(&self.source[start..end]).is_some());
        self.accept(end - start, if fits { Integer } else { Float })
    }
}
