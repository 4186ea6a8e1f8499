//! PHP source text to tokens, and tokens to a syntax tree.
//!
//! The tree lives in an [`Arena`] and borrows from the source, so it is cheap to build and free. Its height never
//! exceeds [`Options::max_nesting`]: runs of a left-associative operator are stored flat, and anything else that nests
//! too deeply is an error. Code that walks the tree may therefore recurse.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod ast;
mod diagnostic;
mod dump;
mod lexer;
mod literal;
mod parser;
mod token;

pub use bumpalo::Bump as Arena;
pub use diagnostic::{ErrorClass, Severity, SyntaxError, Warning};
pub use dump::{dump_ast, dump_tokens};
pub use lexer::Lexer;
pub use parser::{LiteralFilter, Parsed, parse, parse_filtered};
pub use token::{Token, TokenKind};

/// How a piece of source begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// In text, up to the first opening tag.
    #[default]
    Text,
    /// As `Text`, but a first line that begins with `#!` is skipped.
    Shebang,
    /// In code, as for `eval`.
    Code,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub start: Start,
    /// The `short_open_tag` setting.
    pub short_open_tag: bool,
    /// The greatest height of the tree, which bounds the native stack that parsing and compiling need.
    pub max_nesting: u32,
    /// For a stack too small for the costliest tree of that height.
    pub stack_limit: StackLimit,
}

/// A native stack address below which parsing and compiling give up. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackLimit(pub usize);

impl StackLimit {
    pub const COMPLAINT: &str = "Maximum call stack size reached during compilation. Try splitting expression";

    #[inline(always)]
    pub fn is_reached(self) -> bool {
        let marker = 0u8;
        (&raw const marker).addr() < self.0
    }
}

impl Options {
    /// The defaults, with as much nesting as the stack between here and `stack_limit` allows.
    pub fn within(stack_limit: StackLimit) -> Self {
        const DEEPEST: usize = 5000;
        /// Statements, expressions, calls and places look at the stack themselves. This is what the other walks over
        /// the tree need for one level of it.
        const STACK_PER_LEVEL: usize = match (cfg!(target_os = "none"), cfg!(debug_assertions)) {
            (true, _) => 640,
            (false, false) => 1 << 10,
            (false, true) => 4 << 10,
        };
        let levels = (&raw const stack_limit).addr().saturating_sub(stack_limit.0) / STACK_PER_LEVEL;
        Options { max_nesting: levels.min(DEEPEST) as u32, stack_limit, ..Options::default() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Options { start: Start::Text, short_open_tag: true, max_nesting: 1200, stack_limit: StackLimit::default() }
    }
}
