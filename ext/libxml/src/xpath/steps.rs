//! Location steps.

use std::collections::HashSet;
use std::iter::{empty, once, successors};

use phpr_engine::prelude::*;

use super::syntax::{Axis, Expression, Step, Test};
use super::{Context, Environment, Found, Outcome};
use crate::namespace::Namespace;
use crate::tree::{Kind, Node};

/// In document order, without repeats.
pub fn in_order(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut seen = HashSet::new();
    nodes.retain(|node| seen.insert(node.address()));
    nodes.sort_by_cached_key(|node| match node.parent().filter(|_| node.kind == Kind::Namespace) {
        Some(element) => (element.order(), true),
        None => (node.order(), false),
    });
    nodes
}

/// The nodes of an axis, nearest first.
fn along(axis: Axis, node: &Node) -> Box<dyn Iterator<Item = Node>> {
    let is_part = matches!(node.kind, Kind::Attribute | Kind::Namespace);
    let after = |node: Node| successors(node.next_sibling(), Node::next_sibling);
    let before = |node: Node| successors(node.previous_sibling(), Node::previous_sibling);
    match axis {
        Axis::Itself => Box::new(once(node.clone())),
        Axis::DescendantOrSelf if is_part => Box::new(once(node.clone())),
        Axis::Child | Axis::Descendant if is_part => Box::new(empty()),
        Axis::Attribute | Axis::Namespace if !node.is_element() => Box::new(empty()),
        Axis::Parent => Box::new(node.parent().into_iter()),
        Axis::Ancestor => Box::new(node.lineage().skip(1)),
        Axis::AncestorOrSelf => Box::new(node.lineage()),
        Axis::Attribute => Box::new(node.attributes().into_iter()),
        Axis::Child => Box::new(node.children()),
        Axis::Descendant => Box::new(node.subtree().skip(1)),
        Axis::DescendantOrSelf => Box::new(node.subtree()),
        Axis::FollowingSibling => Box::new(after(node.clone())),
        Axis::PrecedingSibling => Box::new(before(node.clone())),
        Axis::Following => Box::new(node.lineage().flat_map(after).flat_map(|later| later.subtree())),
        Axis::Preceding => Box::new(
            node.lineage().flat_map(before).flat_map(|earlier| earlier.subtree().collect::<Vec<_>>().into_iter().rev()),
        ),
        Axis::Namespace => {
            let (element, declared) = (node.clone(), node.namespaces_in_scope().into_iter().rev());
            Box::new(once(Namespace::xml()).chain(declared).map(move |namespace| element.namespace_node(&namespace)))
        }
    }
}

fn passes(node: &Node, step: &Step, uri: &Str) -> bool {
    match &step.test {
        Test::Node => !matches!(node.kind, Kind::Doctype | Kind::EntityReference),
        Test::Text => node.is_text(),
        Test::Comment => node.kind == Kind::Comment,
        Test::Instruction(target) => {
            node.kind == Kind::Instruction && target.iter().all(|target| node.is_named(target))
        }
        Test::Name { local, .. } => {
            (node.is_element() || matches!(step.axis, Axis::Attribute | Axis::Namespace))
                && local.iter().all(|local| node.is_named(local))
                && (local.is_none() && uri.is_empty() || node.is_in(uri))
        }
    }
}

impl Environment<'_> {
    pub(super) fn filtered(&self, vm: &mut Vm, mut nodes: Vec<Node>, predicates: &[Expression]) -> Found<Vec<Node>> {
        for predicate in predicates {
            let size = nodes.len();
            for (node, position) in std::mem::take(&mut nodes).into_iter().zip(1..) {
                let is_kept = match self.value(vm, predicate, &Context { node: &node, position, size })? {
                    Outcome::Number(number) => number == position as f64,
                    other => other.truth(),
                };
                nodes.extend(is_kept.then_some(node));
            }
        }
        Ok(nodes)
    }

    pub(super) fn take_step(&self, vm: &mut Vm, starts: &[Node], step: &Step) -> Found<Vec<Node>> {
        let uri = if let Test::Name { prefix, .. } = &step.test { self.uri_of(prefix)? } else { Str::empty() };
        let needed = if let Some(Expression::Number(position)) = step.predicates.first() {
            *position as usize
        } else {
            usize::MAX
        };
        let keeps_order = starts.len() == 1 || matches!(step.axis, Axis::Itself | Axis::Attribute | Axis::Namespace);
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for start in starts {
            let candidates = along(step.axis, start).filter(|node| passes(node, step, &uri)).take(needed).collect();
            let mut nodes = self.filtered(vm, candidates, &step.predicates)?;
            if matches!(step.axis, Axis::Ancestor | Axis::AncestorOrSelf | Axis::Preceding | Axis::PrecedingSibling) {
                nodes.reverse();
            }
            // Repeats go at once, or axes that overlap would take memory by the square.
            found.extend(
                nodes.into_iter().filter(|node| keeps_order || step.axis == Axis::Child || seen.insert(node.address())),
            );
        }
        Ok(if keeps_order || found.len() < 2 { found } else { in_order(found) })
    }
}
