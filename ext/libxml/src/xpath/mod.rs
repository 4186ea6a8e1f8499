//! XPath 1.0.

mod functions;
mod steps;
mod syntax;

use phpr_engine::prelude::*;

use crate::errors::{Code, Fault, Level, Style};
use crate::namespace::{Namespace, XML_URI};
use crate::tree::Node;
use syntax::{Expression, Operator};

#[derive(Clone)]
pub enum Outcome {
    /// In document order.
    Nodes(Vec<Node>),
    Boolean(bool),
    Number(f64),
    Text(Str),
}

enum Failure {
    Fault(Code, String),
    Thrown,
}

impl From<Throw> for Failure {
    fn from(_: Throw) -> Self {
        Self::Thrown
    }
}

type Found<T> = std::result::Result<T, Failure>;

/// Calls the function with this namespace and name; `None` if there is no such function.
pub type Extensions<'a> = dyn Fn(&mut Vm, &Str, &Str, Vec<Outcome>) -> Result<Option<Outcome>> + 'a;

#[derive(Default)]
pub struct Environment<'a> {
    /// The first with a prefix is the one that counts.
    pub namespaces: Vec<Namespace>,
    pub extensions: Option<&'a Extensions<'a>>,
}

struct Context<'a> {
    node: &'a Node,
    position: usize,
    size: usize,
}

fn parse_number(text: &[u8]) -> f64 {
    let text = str::from_utf8(text.trim_ascii()).unwrap_or_default();
    let is_numeral = text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit() || first == '.');
    text.parse().ok().filter(|_| is_numeral).unwrap_or(f64::NAN)
}

/// Fifteen digits, and an exponent for what is very large or small, as libxml2 writes numbers.
fn format_number(number: f64) -> String {
    let trimmed = |digits: &str| String::from(digits.trim_end_matches('0').trim_end_matches('.'));
    match number.abs() {
        size if size.is_nan() => "NaN".into(),
        f64::INFINITY => if number > 0.0 { "Infinity" } else { "-Infinity" }.into(),
        size if size < f64::from(i32::MAX) && size.fract() == 0.0 => (number as i32).to_string(),
        size @ 1e-5..=1e9 => {
            let magnitude = size.log10() as i32;
            trimmed(&format!("{number:.*}", (15 - magnitude - i32::from(magnitude > 0)) as usize))
        }
        _ => {
            let written = format!("{number:.14e}");
            let (digits, exponent) = written.split_once('e').unwrap_or_default();
            format!("{}e{:+03}", trimmed(digits), exponent.parse::<i32>().unwrap_or(0))
        }
    }
}

impl Outcome {
    pub fn text(&self) -> Str {
        match self {
            Self::Nodes(nodes) => nodes.first().map(Node::text).unwrap_or_default(),
            Self::Boolean(truth) => truth.to_string().into(),
            Self::Number(number) => format_number(*number).into(),
            Self::Text(text) => text.clone(),
        }
    }

    fn number(&self) -> f64 {
        match self {
            Self::Boolean(truth) => f64::from(*truth),
            Self::Number(number) => *number,
            other => parse_number(&other.text()),
        }
    }

    fn truth(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Boolean(truth) => *truth,
            Self::Number(number) => number.abs() > 0.0,
            Self::Text(text) => !text.is_empty(),
        }
    }

    fn into_nodes(self) -> Found<Vec<Node>> {
        match self {
            Self::Nodes(nodes) => Ok(nodes),
            _ => Err(Failure::Fault(Code::BadOperand, "Invalid type".into())),
        }
    }
}

fn compare(operator: Operator, left: &Outcome, right: &Outcome) -> bool {
    use Outcome::{Boolean, Nodes, Text};
    let is_equal = match (left, right) {
        (Nodes(_), Boolean(_)) | (Boolean(_), Nodes(_)) => {
            return compare(operator, &Boolean(left.truth()), &Boolean(right.truth()));
        }
        (Nodes(nodes), _) => return nodes.iter().any(|node| compare(operator, &Text(node.text()), right)),
        (_, Nodes(nodes)) => return nodes.iter().any(|node| compare(operator, left, &Text(node.text()))),
        (Boolean(_), _) | (_, Boolean(_)) => left.truth() == right.truth(),
        (Text(left), Text(right)) => left == right,
        _ => left.number() == right.number(),
    };
    match operator {
        Operator::Equal => is_equal,
        Operator::Unequal => !is_equal,
        Operator::Less => left.number() < right.number(),
        Operator::AtMost => left.number() <= right.number(),
        Operator::Greater => left.number() > right.number(),
        _ => left.number() >= right.number(),
    }
}

fn apply(operator: Operator, left: Outcome, right: Outcome) -> Found<Outcome> {
    Ok(Outcome::Number(match operator {
        Operator::Add => left.number() + right.number(),
        Operator::Subtract => left.number() - right.number(),
        Operator::Multiply => left.number() * right.number(),
        Operator::Divide => left.number() / right.number(),
        Operator::Remainder => left.number() % right.number(),
        Operator::Or | Operator::And => return Ok(Outcome::Boolean(right.truth())),
        Operator::Union => {
            return Ok(Outcome::Nodes(steps::in_order([left.into_nodes()?, right.into_nodes()?].concat())));
        }
        _ => return Ok(Outcome::Boolean(compare(operator, &left, &right))),
    }))
}

impl Environment<'_> {
    /// `None` has been reported.
    pub fn evaluate(&self, vm: &mut Vm, source: &[u8], node: &Node) -> Result<Option<Outcome>> {
        match syntax::parse(source)
            .and_then(|expression| self.value(vm, &expression, &Context { node, position: 1, size: 1 }))
        {
            Ok(outcome) => return Ok(Some(outcome)),
            Err(Failure::Fault(code, message)) => Fault::new(Level::Error, code, message).report(vm, Style::Bare),
            Err(Failure::Thrown) => {}
        }
        vm.check().map(|()| None)
    }

    fn uri_of(&self, prefix: &Str) -> Found<Str> {
        match self.namespaces.iter().find(|namespace| namespace.prefix == *prefix) {
            _ if prefix.is_empty() => Ok(Str::empty()),
            _ if *prefix == "xml" => Ok(XML_URI.into()),
            Some(namespace) => Ok(namespace.uri.clone()),
            None => Err(Failure::Fault(Code::UndefinedXPathPrefix, format!("Undefined namespace prefix: {prefix}"))),
        }
    }

    fn value(&self, vm: &mut Vm, expression: &Expression, context: &Context<'_>) -> Found<Outcome> {
        vm.require_native_stack()?;
        Ok(match expression {
            Expression::Number(number) => Outcome::Number(*number),
            Expression::Text(text) => Outcome::Text(text.clone()),
            Expression::Variable(name) => {
                return Err(Failure::Fault(Code::UndefinedVariable, format!("Undefined variable: {name}")));
            }
            Expression::Root => Outcome::Nodes(context.node.document().into_iter().collect()),
            Expression::Context => Outcome::Nodes(vec![context.node.clone()]),
            Expression::Chain(first, rest) => {
                let mut value = self.value(vm, first, context)?;
                for (operator, operand) in rest {
                    if matches!(operator, Operator::Or | Operator::And) && value.truth() == (*operator == Operator::Or)
                    {
                        return Ok(Outcome::Boolean(value.truth()));
                    }
                    value = apply(*operator, value, self.value(vm, operand, context)?)?;
                }
                value
            }
            Expression::Call { prefix, name, arguments } => {
                let arguments =
                    arguments.iter().map(|argument| self.value(vm, argument, context)).collect::<Found<Vec<_>>>()?;
                let called = match self.extensions {
                    _ if prefix.is_empty() => functions::call(name, arguments, context)?,
                    Some(extensions) => extensions(vm, &self.uri_of(prefix)?, name, arguments)?,
                    None => self.uri_of(prefix).map(|_| None)?,
                };
                called.ok_or_else(|| Failure::Fault(Code::UnknownFunction, format!("Unregistered function: {name}")))?
            }
            Expression::Filter(start, predicates) if predicates.is_empty() => self.value(vm, start, context)?,
            Expression::Filter(start, predicates) => {
                let nodes = self.value(vm, start, context)?.into_nodes()?;
                Outcome::Nodes(self.filtered(vm, nodes, predicates)?)
            }
            Expression::Path(start, steps) => {
                let nodes = self.value(vm, start, context)?.into_nodes()?;
                Outcome::Nodes(steps.iter().try_fold(nodes, |nodes, step| self.take_step(vm, &nodes, step))?)
            }
        })
    }
}
