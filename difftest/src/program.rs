//! A generated program: PHP text, as a tree that remembers which parts can stand in for which.

use std::fmt;

/// A nonterminal of the grammar. An expression's kind is the type it usually has; the programs also break that rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Float,
    /// A string of bounded length, which may be stored.
    Str,
    /// A concatenation. Storing one could double a string on every turn of a loop.
    Text,
    Bool,
    Scalar,
    Key,
    Array,
    Object,
    Any,
    Statement,
    /// A whole program or a declaration's frame, which nothing can replace.
    Fixed,
}

impl Kind {
    /// The shortest text that can stand for a node of this kind.
    pub(crate) fn simplest(self) -> Option<&'static str> {
        match self {
            Kind::Int | Kind::Scalar | Kind::Key | Kind::Any => Some("1"),
            Kind::Float => Some("1.5"),
            Kind::Str | Kind::Text => Some("'a'"),
            Kind::Bool => Some("true"),
            Kind::Array => Some("[1]"),
            Kind::Object => Some("(new Cell)"),
            Kind::Statement => Some(""),
            Kind::Fixed => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) kind: Kind,
    pub(crate) pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    Node(Node),
}

impl Node {
    pub(crate) fn text(kind: Kind, text: impl Into<String>) -> Node {
        Node { kind, pieces: vec![Piece::Text(text.into())] }
    }

    pub(crate) fn push_text(&mut self, text: impl Into<String>) {
        self.pieces.push(Piece::Text(text.into()));
    }

    pub(crate) fn push(&mut self, node: Node) {
        self.pieces.push(Piece::Node(node));
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Node> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Node(node) => Some(node),
            Piece::Text(_) => None,
        })
    }

    pub(crate) fn child_mut(&mut self, index: usize) -> Option<&mut Node> {
        let mut children = self.pieces.iter_mut().filter_map(|piece| match piece {
            Piece::Node(node) => Some(node),
            Piece::Text(_) => None,
        });
        children.nth(index)
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Node(node) => node.fmt(f),
        })
    }
}
