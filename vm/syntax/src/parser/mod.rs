//! A recursive-descent parser over the tokens of a whole file.
//!
//! PHP's syntax errors name the tokens it expected only when its parser tables allow few. Each call of `unexpected`
//! passes the list that PHP prints at that point, which is often not everything that would be valid.

mod class;
mod error;
mod expression;
mod function;
mod import;
mod modifier;
mod postfix;
mod primary;
mod statement;
mod string;

use alloc::boxed::Box;
use alloc::vec::Vec;

use bstr::BStr;
use bumpalo::collections::Vec as ArenaVec;

use crate::ast::{Block, Expr, ExprKind, Name, NameKind, Text};
use crate::{Arena, Lexer, Options, SyntaxError, Token, TokenKind, Warning};

type Result<T> = core::result::Result<T, Box<SyntaxError>>;

pub struct Parsed<'a> {
    pub statements: core::result::Result<Block<'a>, SyntaxError>,
    /// In source order. They are reported even when an error follows them.
    pub warnings: Vec<Warning>,
    /// The offsets, ascending, of the keywords that served as identifiers.
    pub keywords_as_identifiers: Vec<u32>,
    pub last_line: u32,
}

/// Changes the encoding of a string literal or of text outside the tags.
pub type LiteralFilter<'f> = &'f dyn Fn(&[u8]) -> Vec<u8>;

pub fn parse<'a>(source: &'a [u8], options: &Options, arena: &'a Arena) -> Parsed<'a> {
    parse_filtered(source, options, arena, None)
}

pub fn parse_filtered<'a>(
    source: &'a [u8],
    options: &Options,
    arena: &'a Arena,
    literal_filter: Option<LiteralFilter<'a>>,
) -> Parsed<'a> {
    let mut parser = Parser { literal_filter, ..Parser::new(source, options, arena) };
    let statements = parser.file().map_err(|error| *error);
    Parsed {
        statements,
        last_line: parser.token.line,
        warnings: parser.warnings,
        keywords_as_identifiers: parser.keywords_as_identifiers,
    }
}

/// A doc comment waits for the next declaration, until a `}` or another doc comment discards it.
struct DocComment<'a> {
    text: Text<'a>,
    next_token: usize,
    discarded_at: usize,
}

struct Parser<'a> {
    source: &'a [u8],
    arena: &'a Arena,
    /// Without trivia. The last is always `End`.
    tokens: Vec<Token>,
    position: usize,
    /// A copy of `tokens[position]`.
    token: Token,
    doc_comments: Vec<DocComment<'a>>,
    next_doc_comment: usize,
    unterminated_comment_line: Option<u32>,
    depth: u32,
    /// The depth of the deepest node in the expression being parsed. It grows when that expression becomes an operand.
    deepest: u32,
    max_nesting: u32,
    stack_limit: crate::StackLimit,
    saw_yield: bool,
    literal_filter: Option<LiteralFilter<'a>>,
    warnings: Vec<Warning>,
    keywords_as_identifiers: Vec<u32>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a [u8], options: &Options, arena: &'a Arena) -> Self {
        let mut tokens = Vec::with_capacity((source.len() / 6).min(1 << 16) + 1);
        let mut doc_comments: Vec<DocComment> = Vec::new();
        let mut unterminated_comment_line = None;
        let mut lexer = Lexer::new(source, options);
        while let Some(mut token) = lexer.next_of_note(&mut tokens) {
            match token.kind {
                TokenKind::Whitespace | TokenKind::OpenTag => continue,
                TokenKind::Comment | TokenKind::DocComment => {
                    let text = token.text(source);
                    if text.strip_prefix(b"/*").is_some_and(|body| !body.ends_with(b"*/")) {
                        unterminated_comment_line = Some(token.line);
                    } else if token.kind == TokenKind::DocComment {
                        let text = BStr::new(text);
                        doc_comments.push(DocComment { text, next_token: tokens.len(), discarded_at: usize::MAX });
                    }
                    continue;
                }
                TokenKind::CloseBrace => {
                    if let Some(comment) = doc_comments.last_mut() {
                        comment.discarded_at = comment.discarded_at.min(tokens.len());
                    }
                }
                TokenKind::OpenTagWithEcho => token.kind = TokenKind::Echo,
                TokenKind::CloseTag => token.kind = TokenKind::Semicolon,
                _ => {}
            }
            tokens.push(token);
        }
        tokens.push(Token { kind: TokenKind::End, start: 0, end: 0, line: lexer.line() });
        Parser {
            source,
            arena,
            token: tokens[0],
            tokens,
            position: 0,
            doc_comments,
            next_doc_comment: 0,
            unterminated_comment_line,
            depth: 0,
            deepest: 0,
            max_nesting: options.max_nesting,
            stack_limit: options.stack_limit,
            saw_yield: false,
            literal_filter: None,
            warnings: Vec::new(),
            keywords_as_identifiers: Vec::new(),
        }
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    fn peek(&self, distance: usize) -> TokenKind {
        self.tokens.get(self.position + distance).map_or(TokenKind::End, |token| token.kind)
    }

    fn previous_line(&self) -> u32 {
        self.tokens[self.position.saturating_sub(1)].line
    }

    fn jump_to(&mut self, position: usize) {
        self.position = position.min(self.tokens.len() - 1);
        self.token = self.tokens[self.position];
    }

    /// Consumes the current token and returns it.
    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token;
        if let Some(&next) = self.tokens.get(self.position + 1) {
            (self.token, self.position) = (next, self.position + 1);
        }
        token
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn eat_ampersand(&mut self) -> bool {
        self.eat(TokenKind::AmpersandBeforeVariable) || self.eat(TokenKind::Ampersand)
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Result<Token> {
        self.expect_listing(kind, &[kind])
    }

    /// As `expect`, where PHP's error lists `expected` instead.
    #[inline]
    fn expect_listing(&mut self, kind: TokenKind, expected: &[TokenKind]) -> Result<Token> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.unexpected(expected)) }
    }

    /// Expects the token after an expression, where any operator could also stand and PHP lists nothing.
    fn expect_closing(&mut self, kind: TokenKind) -> Result<Token> {
        self.expect_listing(kind, &[])
    }

    fn expect_end_of_list(&mut self) -> Result<Token> {
        self.expect_listing(TokenKind::Semicolon, &[TokenKind::Comma, TokenKind::Semicolon])
    }

    #[inline]
    fn text(&self, token: Token) -> Text<'a> {
        BStr::new(token.text(self.source))
    }

    #[inline]
    fn boxed<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    /// Builds an expression in its place, since copying a node that has just been written stalls the processor.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn node(&self, kind: ExprKind<'a>, line: u32) -> &'a Expr<'a> {
        self.arena.alloc_with(|| Expr::new(kind, line))
    }

    fn list<T>(&self) -> ArenaVec<'a, T> {
        ArenaVec::new_in(self.arena)
    }

    /// Growing a list copies it, since the nodes of its items come after it in the arena.
    #[inline]
    fn list_with_room<T>(&self, items: usize) -> ArenaVec<'a, T> {
        ArenaVec::with_capacity_in(items, self.arena)
    }

    /// One or more items with `separator` between them.
    fn separated<T>(&mut self, separator: TokenKind, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<&'a [T]> {
        let first = item(self)?;
        if !self.at(separator) {
            return Ok(core::slice::from_ref(self.boxed(first)));
        }
        let mut items = self.list_with_room(4);
        items.push(first);
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items.into_bump_slice())
    }

    /// One or more items with commas between them, and perhaps one after. `starts` recognises a further item.
    fn comma_list<T>(
        &mut self,
        starts: impl Fn(TokenKind) -> bool,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<&'a [T]> {
        let first = item(self)?;
        if !self.at(TokenKind::Comma) {
            return Ok(core::slice::from_ref(self.boxed(first)));
        }
        let mut items = self.list_with_room(4);
        items.push(first);
        while self.eat(TokenKind::Comma) && starts(self.token.kind) {
            items.push(item(self)?);
        }
        Ok(items.into_bump_slice())
    }

    /// Parses one level further down the tree.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let deepest_sibling = self.deepest;
        self.deepest = self.depth;
        self.depth += 1;
        self.deepen()?;
        let node = parse(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(deepest_sibling);
        node
    }

    /// Notes that what has been parsed at this level moves one level down.
    #[inline]
    fn deepen(&mut self) -> Result<()> {
        self.deepest += 1;
        if self.deepest > self.max_nesting || self.stack_limit.is_reached() { Err(self.too_deep()) } else { Ok(()) }
    }

    /// Takes the pending doc comment, if one stands before the current token.
    fn take_doc_comment(&mut self) -> Option<Text<'a>> {
        let pending = &self.doc_comments[self.next_doc_comment..];
        let passed = pending.iter().take_while(|comment| comment.next_token <= self.position).count();
        self.next_doc_comment += passed;
        pending[..passed].last().filter(|comment| self.position < comment.discarded_at).map(|comment| comment.text)
    }

    fn at_identifier(&self) -> bool {
        self.at(TokenKind::Identifier) || self.token.kind.is_semi_reserved()
    }

    /// An identifier in a place where keywords are allowed too.
    fn identifier(&mut self) -> Result<Text<'a>> {
        if !self.at_identifier() {
            return Err(self.unexpected(&[]));
        }
        let text = self.text(self.token);
        if text == "<?=" {
            return Err(self.parse_error("Cannot use \"<?=\" as an identifier"));
        }
        if !self.at(TokenKind::Identifier) {
            self.keywords_as_identifiers.push(self.token.start);
        }
        self.advance();
        Ok(text)
    }

    /// An identifier that is not a keyword.
    fn plain_identifier(&mut self) -> Result<Text<'a>> {
        let token = self.expect(TokenKind::Identifier)?;
        Ok(self.text(token))
    }

    /// A variable token, without its `$`.
    fn variable_name(&mut self) -> Result<Text<'a>> {
        let token = self.expect(TokenKind::Variable)?;
        Ok(&self.text(token)[1..])
    }

    /// Consumes the current token, whatever its kind, as a name.
    #[inline]
    fn take_name(&mut self) -> Name<'a> {
        let token = self.advance();
        let text = self.text(token);
        let (text, kind) = match token.kind {
            TokenKind::FullyQualifiedName => (&text[1..], NameKind::FullyQualified),
            TokenKind::RelativeName => (&text["namespace\\".len()..], NameKind::Relative),
            TokenKind::Static | TokenKind::Array | TokenKind::Callable => {
                (BStr::new(token.kind.description()), NameKind::Plain)
            }
            _ => (text, NameKind::Plain),
        };
        Name { text, kind, line: token.line }
    }

    fn class_name(&mut self) -> Result<Name<'a>> {
        if starts_class_name(self.token.kind) { Ok(self.take_name()) } else { Err(self.unexpected(&[])) }
    }
}

fn starts_class_name(kind: TokenKind) -> bool {
    kind.is_name() || kind == TokenKind::Static
}
