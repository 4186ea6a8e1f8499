//! Comparing, locating and canonicalizing nodes.

use phpr_engine::prelude::*;
use phpr_ext_libxml::canonical::Canonical;
use phpr_ext_libxml::namespace::Namespace;
use phpr_ext_libxml::xpath::{Environment, Outcome};
use phpr_ext_libxml::{Kind, Node};

pub const DISCONNECTED: i64 = 1;
pub const PRECEDING: i64 = 2;
pub const FOLLOWING: i64 = 4;
pub const CONTAINS: i64 = 8;
pub const CONTAINED_BY: i64 = 16;
pub const ARBITRARY: i64 = 32;

/// Where `other` is, seen from `node`.
pub fn position(node: &Node, other: &Node) -> i64 {
    let side = |is_before| if is_before { PRECEDING } else { FOLLOWING };
    let (root, other_root) = (node.lineage().last(), other.lineage().last());
    if node == other {
        0
    } else if root != other_root {
        DISCONNECTED | ARBITRARY | side(other_root.map(|it| it.address()) < root.map(|it| it.address()))
    } else if node.lineage().any(|ancestor| ancestor == *other) {
        CONTAINS | PRECEDING
    } else if other.lineage().any(|ancestor| ancestor == *node) {
        CONTAINED_BY | FOLLOWING
    } else {
        let share_an_element =
            [node, other].iter().all(|it| it.kind == Kind::Attribute) && node.parent() == other.parent();
        side(other.order() < node.order()) | if share_an_element { ARBITRARY } else { 0 }
    }
}

fn are_alike(left: &Node, right: &Node) -> bool {
    fn same_set<T>(left: Vec<T>, right: Vec<T>, is_same: impl Fn(&T, &T) -> bool) -> bool {
        left.len() == right.len() && left.iter().all(|one| right.iter().any(|other| is_same(one, other)))
    }
    let id = |node: &Node| node.dtd().map(|dtd| dtd.id.to_string());
    (left.kind, left.name.get(), left.uri()) == (right.kind, right.name.get(), right.uri())
        && match left.kind {
            Kind::Attribute => left.text() == right.text(),
            Kind::Element => {
                left.prefix() == right.prefix()
                    && same_set(left.attributes(), right.attributes(), are_alike)
                    && same_set(left.declarations.get(), right.declarations.get(), Namespace::eq)
            }
            Kind::Doctype => id(left) == id(right),
            Kind::EntityReference => true,
            _ => left.content.get() == right.content.get(),
        }
}

pub fn are_equal(left: &Node, right: &Node) -> bool {
    let is_equal =
        |(left, right): (Node, Node)| are_alike(&left, &right) && left.children().count() == right.children().count();
    if left.kind == Kind::Attribute {
        are_alike(left, right)
    } else {
        left.subtree().zip(right.subtree()).all(is_equal)
    }
}

fn step(node: &Node) -> Option<String> {
    // XPath cannot name an element in a default namespace.
    let is_unnamable = node.uri().is_some() && node.prefix().is_empty();
    let test = match node.kind {
        Kind::Attribute => return Some(format!("/@{}", node.qualified_name())),
        Kind::Document => return Some(String::new()),
        Kind::Element if is_unnamable => "*".into(),
        Kind::Element => node.qualified_name().to_string(),
        Kind::Text | Kind::CharacterData => "text()".into(),
        Kind::Comment => "comment()".into(),
        Kind::Instruction => format!("processing-instruction('{}')", node.name.get()),
        _ => return None,
    };
    let is_peer = |other: &Node| {
        node.is_text() && other.is_text()
            || other.kind == node.kind
                && (is_unnamable
                    || other.qualified_name() == node.qualified_name() && other.uri().is_some() == node.uri().is_some())
    };
    let earlier = std::iter::successors(node.previous_sibling(), Node::previous_sibling).filter(is_peer).count();
    let is_alone =
        earlier == 0 && !std::iter::successors(node.next_sibling(), Node::next_sibling).any(|it| is_peer(&it));
    Some(if is_alone { format!("/{test}") } else { format!("/{test}[{}]", earlier + 1) })
}

pub fn path(node: &Node) -> Option<String> {
    let steps = node.lineage().map(|node| step(&node)).collect::<Option<Vec<_>>>()?;
    Some(if node.kind == Kind::Document { "/".into() } else { steps.into_iter().rev().collect() })
}

fn selected(vm: &mut Vm, node: &Node, position: usize, xpath: &Array) -> Result<Vec<Node>> {
    let query =
        xpath.get_named("query").ok_or_else(|| vm.argument_error(position, "must have a \"query\" key"))?.target();
    let Some(query) = query.as_str() else {
        let message = format_args!("\"query\" option must be a string, {} given", ops::type_name(query));
        return Err(vm.argument_type_error(position, message));
    };
    let bindings = xpath.get_named("namespaces").and_then(|namespaces| namespaces.target().as_array());
    let namespace = |(prefix, uri): (KeyRef<'_>, &Value)| match prefix {
        KeyRef::Str(prefix) => Some(Namespace { prefix: prefix.clone(), uri: uri.target().as_str()?.clone() }),
        _ => None,
    };
    let environment =
        Environment { namespaces: bindings.into_iter().flatten().filter_map(namespace).collect(), extensions: None };
    match environment.evaluate(vm, query, node)? {
        Some(Outcome::Nodes(nodes)) => Ok(nodes),
        _ => Err(vm.error("XPath query did not return a nodeset")),
    }
}

/// `xpath` comes with its place among the arguments.
pub fn canonical(
    vm: &mut Vm,
    node: &Node,
    (is_exclusive, keeps_comments): (bool, bool),
    (position, xpath): (usize, Option<&Array>),
    prefixes: Option<&Array>,
) -> Result<Str> {
    if node.document().is_none() {
        return Err(vm.error("Node must be associated with a document"));
    }
    let subset = xpath.map(|xpath| selected(vm, node, position, xpath)).transpose()?;
    if prefixes.is_some() && !is_exclusive {
        vm.function_notice("Inclusive namespace prefixes only allowed in exclusive mode.");
    }
    let inclusive_prefixes =
        prefixes.into_iter().flat_map(Array::values).filter_map(|it| it.target().as_str().cloned()).collect();
    Ok(Canonical { is_exclusive, keeps_comments, inclusive_prefixes, subset }.write(node))
}
