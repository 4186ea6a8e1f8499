//! Statements.

use super::{Attributes, Class, Constant, Expr, Function, Name, Text};

pub type Block<'a> = &'a [Stmt<'a>];

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    /// A lone `;`.
    Empty,
    Block(Block<'a>),
    Expression(&'a Expr<'a>),
    /// `echo`, or text outside the PHP tags.
    Echo(&'a [Expr<'a>]),
    If {
        branches: &'a [Branch<'a>],
        otherwise: Option<Block<'a>>,
    },
    While {
        condition: &'a Expr<'a>,
        body: Block<'a>,
    },
    DoWhile {
        body: Block<'a>,
        condition: &'a Expr<'a>,
    },
    For(&'a For<'a>),
    Foreach(&'a Foreach<'a>),
    Switch {
        subject: &'a Expr<'a>,
        cases: &'a [Case<'a>],
    },
    Break(Option<&'a Expr<'a>>),
    Continue(Option<&'a Expr<'a>>),
    Return(Option<&'a Expr<'a>>),
    Goto(Text<'a>),
    Label(Text<'a>),
    Try(&'a Try<'a>),
    Global(&'a [Expr<'a>]),
    Static(&'a [StaticVariable<'a>]),
    Unset(&'a [Expr<'a>]),
    Declare {
        directives: &'a [Constant<'a>],
        body: Option<Block<'a>>,
    },
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Constants {
        attributes: Attributes<'a>,
        constants: &'a [Constant<'a>],
    },
    Namespace {
        name: Option<Text<'a>>,
        body: Option<Block<'a>>,
    },
    Use(&'a [Import<'a>]),
    /// `__halt_compiler();`, with the offset of the data after it.
    Halt(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    pub condition: Expr<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub initializers: &'a [Expr<'a>],
    pub conditions: &'a [Expr<'a>],
    pub steps: &'a [Expr<'a>],
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Foreach<'a> {
    pub subject: Expr<'a>,
    pub key: Option<ForeachTarget<'a>>,
    pub value: ForeachTarget<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct ForeachTarget<'a> {
    pub variable: Expr<'a>,
    pub by_reference: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// Absent for `default`.
    pub value: Option<Expr<'a>>,
    pub body: Block<'a>,
    pub ends_in_semicolon: bool,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub body: Block<'a>,
    pub catches: &'a [Catch<'a>],
    pub finally: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch<'a> {
    pub classes: &'a [Name<'a>],
    pub variable: Option<Text<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct StaticVariable<'a> {
    pub name: Text<'a>,
    pub initial: Option<Expr<'a>>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Class,
    Function,
    Constant,
}

/// One name of a `use` statement, with its group's prefix joined on.
#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    pub kind: SymbolKind,
    pub name: Text<'a>,
    pub alias: Option<Text<'a>>,
}
