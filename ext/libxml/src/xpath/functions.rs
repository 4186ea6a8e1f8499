//! The core function library.

use phpr_engine::prelude::*;

use super::Outcome::{self, Boolean, Nodes, Number, Text};
use super::{Context, Failure, Found, parse_number, steps};
use crate::errors::Code;
use crate::syntax::{collapsed, is_space};
use crate::tree::{Kind, Node};

fn round(number: f64) -> f64 {
    if (-0.5..0.5).contains(&number) { number * 0.0 } else { (number + 0.5).floor() }
}

fn with_ids(argument: &Outcome, context: &Node) -> Vec<Node> {
    let lists =
        if let Nodes(nodes) = argument { nodes.iter().map(Node::text).collect() } else { vec![argument.text()] };
    let ids = lists.iter().flat_map(|list| list.split(|&byte| is_space(byte))).filter(|id| !id.is_empty());
    steps::in_order(ids.filter_map(|id| context.element_with_id(id)).collect())
}

/// `None` if there is no such function.
pub fn call(name: &Str, mut arguments: Vec<Outcome>, context: &Context<'_>) -> Found<Option<Outcome>> {
    let name = name.as_bytes();
    let arity = match name {
        b"last" | b"position" | b"true" | b"false" => 0..=0,
        b"local-name" | b"namespace-uri" | b"name" | b"string" | b"string-length" | b"normalize-space" | b"number" => {
            0..=1
        }
        b"count" | b"id" | b"boolean" | b"not" | b"lang" | b"sum" | b"floor" | b"ceiling" | b"round" => 1..=1,
        b"starts-with" | b"contains" | b"substring-before" | b"substring-after" => 2..=2,
        b"substring" => 2..=3,
        b"translate" => 3..=3,
        b"concat" => 2..=usize::MAX,
        _ => return Ok(None),
    };
    if !arity.contains(&arguments.len()) {
        return Err(Failure::Fault(Code::BadArity, "Invalid number of arguments".into()));
    }
    if arguments.is_empty() {
        arguments.push(Nodes(vec![context.node.clone()]));
    }
    let (first, text) = (&arguments[0], |index: usize| String::from_utf8_lossy(&arguments[index].text()).into_owned());
    let of_node = |part: fn(&Node) -> Str| {
        let is_named =
            |node: &&Node| matches!(node.kind, Kind::Element | Kind::Attribute | Kind::Instruction | Kind::Namespace);
        first.clone().into_nodes().map(|nodes| Text(nodes.first().filter(is_named).map(part).unwrap_or_default()))
    };
    Ok(Some(match name {
        b"last" => Number(context.size as f64),
        b"position" => Number(context.position as f64),
        b"true" | b"false" => Boolean(name == b"true"),
        b"local-name" => of_node(|node| node.name.get())?,
        b"namespace-uri" => of_node(|node| node.uri().unwrap_or_default())?,
        b"name" => of_node(Node::qualified_name)?,
        b"string" => Text(first.text()),
        b"string-length" => Number(text(0).chars().count() as f64),
        b"normalize-space" => Text(collapsed(&first.text()).into()),
        b"number" => Number(first.number()),
        b"count" => Number(first.clone().into_nodes()?.len() as f64),
        b"id" => Nodes(with_ids(first, context.node)),
        b"boolean" => Boolean(first.truth()),
        b"not" => Boolean(!first.truth()),
        b"lang" => Boolean(context.node.inherited("lang").is_some_and(|language| {
            matches!(
                language.to_lowercase().strip_prefix(first.text().to_lowercase().as_bytes()),
                Some([] | [b'-', ..])
            )
        })),
        b"sum" => Number(first.clone().into_nodes()?.iter().fold(0.0, |sum, node| sum + parse_number(&node.text()))),
        b"floor" => Number(first.number().floor()),
        b"ceiling" => Number(first.number().ceil()),
        b"round" => Number(round(first.number())),
        b"starts-with" => Boolean(first.text().starts_with(&arguments[1].text())),
        b"contains" => Boolean(text(0).contains(&text(1))),
        b"substring-before" => Text(text(0).split_once(&text(1)).unwrap_or_default().0.into()),
        b"substring-after" => Text(text(0).split_once(&text(1)).unwrap_or_default().1.into()),
        b"substring" => {
            let start = round(arguments[1].number());
            let kept = start..arguments.get(2).map_or(f64::INFINITY, |length| start + round(length.number()));
            let is_kept = |(character, position)| kept.contains(&f64::from(position)).then_some(character);
            Text(text(0).chars().zip(1u32..).filter_map(is_kept).collect::<String>().into())
        }
        b"translate" => {
            let (from, to) = (text(1), text(2));
            let translated = |character| {
                from.chars().position(|it| it == character).map_or(Some(character), |at| to.chars().nth(at))
            };
            Text(text(0).chars().filter_map(translated).collect::<String>().into())
        }
        _ => Text((0..arguments.len()).map(text).collect::<String>().into()),
    }))
}
