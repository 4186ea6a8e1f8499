//! Reading an expression into a tree.

use phpr_engine::prelude::*;

use super::{Failure, Found};
use crate::errors::Code;
use crate::syntax::{Cursor, continues_name, starts_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Namespace,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

const AXES: [(&str, Axis); 13] = [
    ("ancestor", Axis::Ancestor),
    ("ancestor-or-self", Axis::AncestorOrSelf),
    ("attribute", Axis::Attribute),
    ("child", Axis::Child),
    ("descendant", Axis::Descendant),
    ("descendant-or-self", Axis::DescendantOrSelf),
    ("following", Axis::Following),
    ("following-sibling", Axis::FollowingSibling),
    ("namespace", Axis::Namespace),
    ("parent", Axis::Parent),
    ("preceding", Axis::Preceding),
    ("preceding-sibling", Axis::PrecedingSibling),
    ("self", Axis::Itself),
];

pub enum Test {
    Node,
    Text,
    Comment,
    Instruction(Option<Str>),
    /// No local name is `*`. The prefix may be empty.
    Name {
        prefix: Str,
        local: Option<Str>,
    },
}

pub struct Step {
    pub axis: Axis,
    pub test: Test,
    pub predicates: Vec<Expression>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    AtMost,
    Less,
    AtLeast,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Union,
}

/// From the loosest to the tightest. Negation binds just less tightly than the last.
const LEVELS: [&[(&str, Operator)]; 7] = [
    &[("or", Operator::Or)],
    &[("and", Operator::And)],
    &[("=", Operator::Equal), ("!=", Operator::Unequal)],
    &[("<=", Operator::AtMost), ("<", Operator::Less), (">=", Operator::AtLeast), (">", Operator::Greater)],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("div", Operator::Divide), ("mod", Operator::Remainder)],
    &[("|", Operator::Union)],
];

pub enum Expression {
    Number(f64),
    Text(Str),
    Variable(Str),
    Root,
    Context,
    /// Operators of one level, applied from the left.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
    Call {
        prefix: Str,
        name: Str,
        arguments: Vec<Expression>,
    },
    Filter(Box<Expression>, Vec<Expression>),
    Path(Box<Expression>, Vec<Step>),
}

impl Expression {
    fn reads_position(&self) -> bool {
        match self {
            Self::Chain(first, rest) => first.reads_position() || rest.iter().any(|(_, it)| it.reads_position()),
            Self::Call { name, arguments, .. } => {
                *name == "position" || *name == "last" || arguments.iter().any(Self::reads_position)
            }
            Self::Filter(start, _) | Self::Path(start, _) => start.reads_position(),
            _ => false,
        }
    }

    /// Whether, as a predicate, it surely takes no notice of a node's position.
    fn ignores_position(&self) -> bool {
        let is_no_number = match self {
            Self::Chain(_, rest) => rest.iter().all(|&(operator, _)| operator as u8 <= Operator::Greater as u8),
            Self::Call { name, .. } => ["not", "contains", "starts-with", "boolean"].iter().any(|known| name == known),
            other => matches!(other, Self::Path(..)),
        };
        is_no_number && !self.reads_position()
    }
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    depth: usize,
}

fn invalid() -> Failure {
    Failure::Fault(Code::BadExpression, "Invalid expression".into())
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.cursor.spaces();
        self.cursor.eat(token)
    }

    fn expect(&mut self, token: &str) -> Found<()> {
        if self.eat(token) { Ok(()) } else { Err(invalid()) }
    }

    fn peek(&mut self) -> Option<char> {
        self.cursor.spaces();
        self.cursor.rest().chars().next()
    }

    fn local_name(&mut self) -> Option<&'a str> {
        let is_there = self.cursor.rest().starts_with(|first| starts_name(first) && first != ':');
        is_there.then(|| self.cursor.take_while(|character| continues_name(character) && character != ':'))
    }

    /// The prefix, and the local name unless that is `*`.
    fn name(&mut self) -> Option<(&'a str, Option<&'a str>)> {
        if self.eat("*") {
            return Some(("", None));
        }
        let first = self.local_name()?;
        if self.cursor.rest().starts_with("::") || !self.cursor.eat(":") {
            return Some(("", Some(first)));
        }
        if self.cursor.eat("*") { Some((first, None)) } else { Some((first, Some(self.local_name()?))) }
    }

    fn literal(&mut self) -> Found<Str> {
        self.cursor
            .quoted()
            .map(Str::from)
            .ok_or_else(|| Failure::Fault(Code::UnfinishedLiteral, "Unfinished literal".into()))
    }

    fn expression(&mut self) -> Found<Expression> {
        const MAX_DEPTH: usize = 100;
        if self.depth == MAX_DEPTH {
            return Err(Failure::Fault(Code::XPathTooDeep, "Recursion limit exceeded".into()));
        }
        self.depth += 1;
        let expression = self.level(0);
        self.depth -= 1;
        expression
    }

    fn level(&mut self, level: usize) -> Found<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.path() };
        let mut sign = None;
        while level + 1 == LEVELS.len() && self.eat("-") {
            sign = Some(-sign.unwrap_or(1.0));
        }
        let (mut expression, mut rest) = (self.level(level + 1)?, Vec::new());
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.eat(token)) {
            rest.push((operator, self.level(level + 1)?));
        }
        rest.extend(sign.map(|sign| (Operator::Multiply, Expression::Number(sign))));
        if !rest.is_empty() {
            expression = Expression::Chain(expression.into(), rest);
        }
        Ok(expression)
    }

    fn predicates(&mut self) -> Found<Vec<Expression>> {
        let mut predicates = Vec::new();
        while self.eat("[") {
            predicates.push(self.expression()?);
            self.expect("]")?;
        }
        Ok(predicates)
    }

    fn number(&mut self) -> Found<f64> {
        let start = self.cursor.at;
        self.cursor.take_while(|character| character.is_ascii_digit() || character == '.');
        if self.cursor.eat("e") || self.cursor.eat("E") {
            _ = self.cursor.eat("-") || self.cursor.eat("+");
            self.cursor.take_while(|character| character.is_ascii_digit());
        }
        self.cursor.text[start..self.cursor.at].parse().map_err(|_| invalid())
    }

    /// `None`, with nothing read, where a location path starts.
    fn primary(&mut self) -> Found<Option<Expression>> {
        let (first, start) = (self.peek(), self.cursor.at);
        if self
            .cursor
            .rest()
            .strip_prefix('.')
            .unwrap_or(self.cursor.rest())
            .starts_with(|digit: char| digit.is_ascii_digit())
        {
            return Ok(Some(Expression::Number(self.number()?)));
        } else if matches!(first, Some('"' | '\'')) {
            return Ok(Some(Expression::Text(self.literal()?)));
        } else if self.eat("$") {
            return Ok(Some(Expression::Variable(self.cursor.name().ok_or_else(invalid)?.into())));
        } else if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| Some(Expression::Filter(inner.into(), Vec::new())));
        }
        match self.name() {
            Some(("", Some("node" | "text" | "comment" | "processing-instruction"))) => {}
            Some((prefix, Some(name))) if self.eat("(") => {
                let mut arguments = Vec::new();
                while !self.eat(")") {
                    if !arguments.is_empty() {
                        self.expect(",")?;
                    }
                    arguments.push(self.expression()?);
                }
                return Ok(Some(Expression::Call { prefix: prefix.into(), name: name.into(), arguments }));
            }
            _ => {}
        }
        self.cursor.at = start;
        Ok(None)
    }

    fn step(&mut self) -> Found<Step> {
        if let Some((_, axis)) =
            [("..", Axis::Parent), (".", Axis::Itself)].into_iter().find(|(token, _)| self.eat(token))
        {
            return Ok(Step { axis, test: Test::Node, predicates: Vec::new() });
        }
        let mut axis = if self.eat("@") { Axis::Attribute } else { Axis::Child };
        let (mut prefix, mut local) = self.name().ok_or_else(invalid)?;
        if self.eat("::") {
            axis = AXES.iter().find(|(name, _)| Some(*name) == local).ok_or_else(invalid)?.1;
            (prefix, local) = self.name().ok_or_else(invalid)?;
        }
        let test = match (self.eat("("), local) {
            (false, _) => Test::Name { prefix: prefix.into(), local: local.map(Str::from) },
            (_, Some("node")) => Test::Node,
            (_, Some("text")) => Test::Text,
            (_, Some("comment")) => Test::Comment,
            (_, Some("processing-instruction")) => {
                Test::Instruction((self.peek() != Some(')')).then(|| self.literal()).transpose()?)
            }
            _ => return Err(invalid()),
        };
        if !matches!(test, Test::Name { .. }) {
            self.expect(")")?;
        }
        Ok(Step { axis, test, predicates: self.predicates()? })
    }

    fn path(&mut self) -> Found<Expression> {
        let mut steps = Vec::new();
        let start = match self.primary()? {
            Some(primary) if self.peek() == Some('[') => Expression::Filter(primary.into(), self.predicates()?),
            Some(primary) => primary,
            None if self.peek() == Some('/') => {
                if !self.cursor.rest()[1..].trim_start().starts_with(|next| starts_name(next) || "/.@*".contains(next))
                {
                    return self.expect("/").map(|()| Expression::Root);
                }
                Expression::Root
            }
            None => {
                steps.push(self.step()?);
                Expression::Context
            }
        };
        while self.eat("/") {
            let (descends, mut step) = (self.cursor.eat("/"), self.step()?);
            // One walk then gives the nodes in document order.
            if descends && step.axis == Axis::Child && step.predicates.iter().all(Expression::ignores_position) {
                step.axis = Axis::Descendant;
            } else if descends {
                steps.push(Step { axis: Axis::DescendantOrSelf, test: Test::Node, predicates: Vec::new() });
            }
            steps.push(step);
        }
        Ok(if steps.is_empty() { start } else { Expression::Path(start.into(), steps) })
    }
}

pub fn parse(source: &[u8]) -> Found<Expression> {
    let mut reader =
        Reader { cursor: Cursor { text: str::from_utf8(source).map_err(|_| invalid())?, at: 0 }, depth: 0 };
    let expression = reader.expression()?;
    if reader.peek().is_none() { Ok(expression) } else { Err(invalid()) }
}
