//! The syntax tree. Every node is `Copy` and borrows from the source and the arena.
//!
//! A node's `line` is the one that PHP reports for it: that of its first operand, not of its first token.

mod declaration;
mod expression;
mod statement;

pub use declaration::*;
pub use expression::*;
pub use statement::*;

/// Bytes from the source: an identifier, or a string with its escapes decoded.
pub type Text<'a> = &'a bstr::BStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// `A` or `A\B`, subject to imports.
    Plain,
    /// `\A\B`
    FullyQualified,
    /// `namespace\A`
    Relative,
}

/// The name of a class, function or constant. `text` lacks the prefix that `kind` records.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: Text<'a>,
    pub kind: NameKind,
    pub line: u32,
}
