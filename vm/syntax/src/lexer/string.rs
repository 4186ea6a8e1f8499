//! The tokens of quoted strings, heredocs and the variables inside them.

use super::{Lexer, Mode, continues_label, is_blank, is_whitespace, starts_label};
use crate::TokenKind::{self, *};

impl Lexer<'_> {
    pub(super) fn scan_single_quoted(&mut self, mut at: usize) -> TokenKind {
        // Most are short, on one line and without escapes.
        at = self.run_end(at, |byte| byte > b'\'' && byte != b'\\');
        if self.byte(at) == b'\'' {
            return self.accept(at + 1 - self.position, QuotedString);
        }
        while let Some(offset) = self.source.get(at..).and_then(|rest| memchr::memchr2(b'\'', b'\\', rest)) {
            at += offset;
            if self.source[at] == b'\'' {
                return self.accept_lines_to(at + 1, QuotedString);
            }
            at += 2;
        }
        self.accept(self.source.len() - self.position, StringContent)
    }

    fn interpolates_at(&self, at: usize) -> bool {
        match (self.byte(at), self.byte(at + 1)) {
            (b'$', next) => next == b'{' || starts_label(next),
            (b'{', b'$') => true,
            _ => false,
        }
    }

    /// The index of the first `quote` or interpolation from `at` on.
    fn content_end(&self, mut at: usize, quote: u8) -> usize {
        while let Some(&byte) = self.source.get(at) {
            if byte == quote || (matches!(byte, b'$' | b'{') && self.interpolates_at(at)) {
                return at;
            }
            at += if byte == b'\\' { 2 } else { 1 };
        }
        self.source.len()
    }

    pub(super) fn scan_double_quoted(&mut self, content: usize) -> TokenKind {
        let end = self.content_end(content, b'"');
        if self.byte(end) == b'"' {
            return self.accept_lines_to(end + 1, QuotedString);
        }
        self.mode = Mode::DoubleQuotes;
        self.accept(content - self.position, DoubleQuote)
    }

    fn scan_interpolation(&mut self) -> TokenKind {
        let at = self.position;
        if self.source[at] == b'{' {
            self.push_mode(Mode::Code);
            return self.accept(1, InterpolationBrace);
        }
        if self.source[at + 1] == b'{' {
            self.push_mode(Mode::VariableName);
            return self.accept(2, DollarOpenBrace);
        }
        let end = self.run_end(at + 2, continues_label);
        match self.source[end..] {
            [b'[', ..] => self.push_mode(Mode::Offset),
            [b'-', b'>', first, ..] | [b'?', b'-', b'>', first, ..] if starts_label(first) => {
                self.push_mode(Mode::PropertyName);
            }
            _ => {}
        }
        self.accept(end - at, Variable)
    }

    pub(super) fn scan_quoted(&mut self, quote: u8, closing: TokenKind) -> TokenKind {
        if self.source[self.position] == quote {
            self.mode = Mode::Code;
            self.accept(1, closing)
        } else if self.interpolates_at(self.position) {
            self.scan_interpolation()
        } else {
            self.accept_lines_to(self.content_end(self.position, quote), StringContent)
        }
    }

    pub(super) fn scan_variable_name(&mut self) -> TokenKind {
        self.mode = Mode::Code;
        let end = self.run_end(self.position, continues_label);
        if starts_label(self.source[self.position]) && matches!(self.byte(end), b'[' | b'}') {
            return self.accept(end - self.position, VariableName);
        }
        self.scan_code()
    }

    pub(super) fn scan_offset(&mut self) -> TokenKind {
        let at = self.position;
        match self.source[at] {
            b'0'..=b'9' => self.accept(self.integer_end(at).0 - at, OffsetNumber),
            b'$' if starts_label(self.byte(at + 1)) => {
                self.accept(self.run_end(at + 1, continues_label) - at, Variable)
            }
            b']' => {
                self.pop_mode();
                self.accept(1, CloseBracket)
            }
            byte if starts_label(byte) => self.accept(self.run_end(at, continues_label) - at, Identifier),
            byte if is_whitespace(byte) || matches!(byte, b'\\' | b'\'' | b'#') => {
                // PHP yields an empty token here, which the parser then rejects.
                self.pop_mode();
                StringContent
            }
            byte => self.accept(1, TokenKind::of_character(byte).unwrap_or(BadCharacter)),
        }
    }

    /// Takes `<<<LABEL` and its line end if `at` holds them.
    pub(super) fn scan_heredoc_start(&mut self, at: usize) -> Option<TokenKind> {
        if !self.source[at..].starts_with(b"<<<") {
            return None;
        }
        let opening = self.run_end(at + 3, is_blank);
        let quote = Some(self.byte(opening)).filter(|byte| matches!(byte, b'"' | b'\''));
        let quote_length = usize::from(quote.is_some());
        let label_start = opening + quote_length;
        let label_end = self.run_end(label_start, continues_label);
        if !starts_label(self.byte(label_start)) || quote.is_some_and(|quote| self.byte(label_end) != quote) {
            return None;
        }
        let body = self.after_newline(label_end + quote_length)?;
        self.heredoc_labels.push(&self.source[label_start..label_end]);
        self.mode = match quote {
            _ if self.heredoc_ends_at(body) => Mode::HeredocEnd,
            Some(b'\'') => Mode::Nowdoc,
            _ => Mode::Heredoc,
        };
        Some(self.accept_lines_to(body, HeredocStart))
    }

    /// Whether the line at `line_start` closes the heredoc. PHP does not see a label that ends the source.
    fn heredoc_ends_at(&self, line_start: usize) -> bool {
        let rest = &self.source[self.run_end(line_start, is_blank)..];
        let after_label = self.heredoc_labels.last().and_then(|label| rest.strip_prefix(*label));
        after_label.and_then(<[u8]>::first).is_some_and(|&next| !continues_label(next))
    }

    pub(super) fn scan_heredoc(&mut self) -> TokenKind {
        let interpolates = self.mode == Mode::Heredoc;
        let mut at = self.position;
        if interpolates && self.interpolates_at(at) {
            return self.scan_interpolation();
        }
        while let Some(&byte) = self.source.get(at) {
            match byte {
                b'\n' | b'\r' => {
                    at = self.after_newline(at).unwrap_or(at + 1);
                    if self.heredoc_ends_at(at) {
                        self.mode = Mode::HeredocEnd;
                        break;
                    }
                }
                b'$' | b'{' if interpolates && self.interpolates_at(at) => break,
                b'\\' if interpolates && !matches!(self.byte(at + 1), b'\n' | b'\r') => at += 2,
                _ => at += 1,
            }
        }
        self.accept_lines_to(at.min(self.source.len()), StringContent)
    }

    pub(super) fn scan_heredoc_end(&mut self) -> TokenKind {
        let label_length = self.heredoc_labels.pop().map_or(0, <[u8]>::len);
        self.mode = Mode::Code;
        self.accept(self.run_end(self.position, is_blank) + label_length - self.position, HeredocEnd)
    }
}
