//! The lexer. It never fails, and its tokens cover the source exactly, as `token_get_all` needs; judging literals and
//! brackets is left to the parser.

mod code;
mod keyword;
mod string;

use alloc::vec::Vec;

use crate::{Options, Start, Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Text,
    Code,
    /// After `->`, where a keyword is an identifier.
    PropertyName,
    DoubleQuotes,
    Backticks,
    Heredoc,
    Nowdoc,
    HeredocEnd,
    /// After `${` in a string.
    VariableName,
    /// In the brackets of `"$array[key]"`.
    Offset,
}

/// `__halt_compiler` is followed by three more tokens; the rest of the file is data.
const TOKENS_AFTER_HALT: u8 = 3;

pub struct Lexer<'s> {
    source: &'s [u8],
    position: usize,
    line: u32,
    mode: Mode,
    outer_modes: Vec<Mode>,
    heredoc_labels: Vec<&'s [u8]>,
    short_open_tag: bool,
    tokens_until_halt: Option<u8>,
}

#[inline]
pub(crate) fn starts_label(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || byte >= 0x80
}

#[inline]
fn continues_label(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[inline]
fn is_whitespace(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Counts line ends: `\n`, `\r\n` and a lone `\r`.
pub(crate) fn count_lines(text: &[u8]) -> u32 {
    // Most texts are short string literals, for which a vector search costs more than it saves.
    if text.len() < 24 && text.iter().all(|&byte| byte > b'\r') {
        return 0;
    }
    let ends_line = |&at: &usize| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', text).filter(ends_line).count() as u32
}

impl<'s> Lexer<'s> {
    /// Offsets are 32 bits wide, so anything past the first 4 GiB is not read; [`crate::parse`] refuses such a source.
    pub fn new(source: &'s [u8], options: &Options) -> Self {
        let mut lexer = Lexer {
            source: source.get(..u32::MAX as usize).unwrap_or(source),
            position: 0,
            line: 1,
            mode: if options.start == Start::Code { Mode::Code } else { Mode::Text },
            outer_modes: Vec::new(),
            heredoc_labels: Vec::new(),
            short_open_tag: options.short_open_tag,
            tokens_until_halt: None,
        };
        if options.start == Start::Shebang && source.starts_with(b"#!") {
            // As in PHP, only a line feed ends it.
            lexer.position = memchr::memchr(b'\n', lexer.source).map_or(lexer.source.len(), |newline| newline + 1);
            lexer.line = 2;
        }
        lexer
    }

    /// The line that the next token starts on.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The byte at `index`, or zero past the end. Zero belongs to no token class, so scans stop there.
    #[inline]
    fn byte(&self, index: usize) -> u8 {
        self.source.get(index).copied().unwrap_or(0)
    }

    #[inline]
    fn run_end(&self, mut index: usize, belongs: impl Fn(u8) -> bool) -> usize {
        while index < self.source.len() && belongs(self.source[index]) {
            index += 1;
        }
        index
    }

    fn has_word_at(&self, index: usize, word: &[u8]) -> bool {
        self.source.get(index..index + word.len()).is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    /// The index after the line end at `index`, if there is one.
    fn after_newline(&self, index: usize) -> Option<usize> {
        match self.byte(index) {
            b'\r' if self.byte(index + 1) == b'\n' => Some(index + 2),
            b'\r' | b'\n' => Some(index + 1),
            _ => None,
        }
    }

    /// Takes a token of `length` bytes that holds no line end.
    #[inline]
    fn accept(&mut self, length: usize, kind: TokenKind) -> TokenKind {
        self.position += length;
        kind
    }

    /// Takes a token that may span lines.
    fn accept_lines_to(&mut self, end: usize, kind: TokenKind) -> TokenKind {
        self.line += count_lines(&self.source[self.position..end]);
        self.position = end;
        kind
    }

    fn push_mode(&mut self, mode: Mode) {
        self.outer_modes.push(self.mode);
        self.mode = mode;
    }

    fn pop_mode(&mut self) {
        if let Some(outer) = self.outer_modes.pop() {
            self.mode = outer;
        }
    }

    /// The kind and end of the opening tag at `index`, which holds `<?`.
    fn open_tag_at(&self, index: usize) -> Option<(TokenKind, usize)> {
        if self.byte(index + 2) == b'=' {
            return Some((TokenKind::OpenTagWithEcho, index + 3));
        }
        if self.has_word_at(index + 2, b"php") {
            let after = index + 5;
            if after == self.source.len() {
                return Some((TokenKind::OpenTag, after));
            }
            if is_whitespace(self.byte(after)) {
                return Some((TokenKind::OpenTag, self.after_newline(after).unwrap_or(after + 1)));
            }
        }
        self.short_open_tag.then_some((TokenKind::OpenTag, index + 2))
    }

    fn scan_text(&mut self) -> TokenKind {
        let start = self.position;
        let tag = memchr::memchr_iter(b'<', &self.source[start..])
            .map(|offset| start + offset)
            .filter(|&index| self.byte(index + 1) == b'?')
            .find_map(|index| Some((index, self.open_tag_at(index)?)));
        match tag {
            Some((index, (kind, end))) if index == start => {
                self.mode = Mode::Code;
                self.accept_lines_to(end, kind)
            }
            Some((index, _)) => self.accept_lines_to(index, TokenKind::InlineHtml),
            None => self.accept_lines_to(self.source.len(), TokenKind::InlineHtml),
        }
    }

    #[inline(never)]
    fn scan(&mut self) -> TokenKind {
        match self.mode {
            Mode::Code => self.scan_code(),
            Mode::Text => self.scan_text(),
            Mode::PropertyName => self.scan_property_name(),
            Mode::DoubleQuotes => self.scan_quoted(b'"', TokenKind::DoubleQuote),
            Mode::Backticks => self.scan_quoted(b'`', TokenKind::Backtick),
            Mode::Heredoc | Mode::Nowdoc => self.scan_heredoc(),
            Mode::HeredocEnd => self.scan_heredoc_end(),
            Mode::VariableName => self.scan_variable_name(),
            Mode::Offset => self.scan_offset(),
        }
    }

    /// Adds to `tokens` those that the parser takes as they are, passes over whitespace in code, and gives the next
    /// token of any other kind.
    #[inline(always)]
    pub(crate) fn next_of_note(&mut self, tokens: &mut Vec<Token>) -> Option<Token> {
        if self.mode == Mode::Code && self.tokens_until_halt.is_none() && !cfg!(target_os = "none") {
            self.take_plain_tokens(tokens);
        }
        self.next()
    }

    #[cold]
    fn scan_after_halt(&mut self, remaining: u8) -> TokenKind {
        if remaining == 0 {
            return self.accept(self.source.len() - self.position, TokenKind::InlineHtml);
        }
        let kind = self.scan();
        self.tokens_until_halt = Some(remaining - u8::from(!kind.is_trivia()));
        kind
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        let (start, line) = (self.position, self.line);
        if start >= self.source.len() {
            return None;
        }
        let kind = match self.tokens_until_halt {
            None => self.scan(),
            Some(remaining) => self.scan_after_halt(remaining),
        };
        Some(Token { kind, start: start as u32, end: self.position as u32, line })
    }
}
