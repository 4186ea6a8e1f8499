//! Moving nodes, by the standard's rules for what may be where.

use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node};

use super::node::StandardNode;
use crate::exception::{Refusal, demand};
use crate::mutation::{Placement, nodes_from};
use crate::objects::node_of;

/// Declares a class, with the methods of `Dom\ParentNode` or `Dom\ChildNode` for each of those words before the `;`.
macro_rules! node_class {
    (parent $($more:ident)*; $(#$attribute:tt)* impl $name:ident { $($body:tt)* }) => {
        $crate::standard::mutation::node_class! { $($more)*; $(#$attribute)* impl $name {
            $($body)*

            fn append(vm: &mut Vm, this: &Object, #[unchecked] #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result {
                super::mutation::put(vm, this, crate::mutation::Placement::Last, nodes)
            }

            fn prepend(vm: &mut Vm, this: &Object, #[unchecked] #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result {
                super::mutation::put(vm, this, crate::mutation::Placement::First, nodes)
            }

            fn replace_children(vm: &mut Vm, this: &Object, #[unchecked] #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result {
                super::mutation::put(vm, this, crate::mutation::Placement::InsteadOfChildren, nodes)
            }

            #[php(returns = "?Dom\\Element")]
            fn query_selector(vm: &mut Vm, this: &Object, selectors: &Str) -> Result<Value> {
                let found = super::selectors::descendants(vm, this, selectors)?.next();
                crate::objects::or_null(vm, found)
            }

            #[php(returns = "Dom\\NodeList")]
            fn query_selector_all(vm: &mut Vm, this: &Object, selectors: &Str) -> Result<Object> {
                let found = super::selectors::descendants(vm, this, selectors)?;
                super::collections::fixed(vm, this, found)
            }
        } }
    };
    (child $($more:ident)*; $(#$attribute:tt)* impl $name:ident { $($body:tt)* }) => {
        $crate::standard::mutation::node_class! { $($more)*; $(#$attribute)* impl $name {
            $($body)*

            fn remove(vm: &mut Vm, this: &Object) -> Result {
                super::mutation::remove(vm, this)
            }

            fn before(vm: &mut Vm, this: &Object, #[unchecked] #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result {
                super::mutation::put(vm, this, crate::mutation::Placement::Before, nodes)
            }

            fn after(vm: &mut Vm, this: &Object, #[unchecked] #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result {
                super::mutation::put(vm, this, crate::mutation::Placement::After, nodes)
            }

            fn replace_with(vm: &mut Vm, this: &Object, #[unchecked] #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result {
                super::mutation::put(vm, this, crate::mutation::Placement::Instead, nodes)
            }
        } }
    };
    (; $($class:tt)*) => { $($class)* };
}
pub(super) use node_class;

pub struct ParentNode;

#[php_class(name = "Dom\\ParentNode", interface, firm_returns)]
impl ParentNode {
    fn append(this: &Object, #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result;
    fn prepend(this: &Object, #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result;
    fn replace_children(this: &Object, #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result;
    #[php(returns = "?Dom\\Element")]
    fn query_selector(this: &Object, selectors: &Str) -> Value;
    #[php(returns = "Dom\\NodeList")]
    fn query_selector_all(this: &Object, selectors: &Str) -> Object;
}

pub struct ChildNode;

#[php_class(name = "Dom\\ChildNode", interface, firm_returns)]
impl ChildNode {
    fn remove(this: &Object) -> Result;
    fn before(this: &Object, #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result;
    fn after(this: &Object, #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result;
    fn replace_with(this: &Object, #[ty("Dom\\Node|string")] nodes: &[Value]) -> Result;
}

/// A fragment stands for its children.
fn spread(nodes: &[Node]) -> Vec<Node> {
    let parts = |node: &Node| if node.kind == Kind::Fragment { node.children().collect() } else { vec![node.clone()] };
    nodes.iter().flat_map(parts).collect()
}

/// What is wrong with putting `new` between those children of a document.
fn fault_in_document(earlier: &[Node], new: &[Node], later: &[Node]) -> Option<&'static str> {
    let count = |nodes: &[Node], kind| nodes.iter().filter(|node| node.kind == kind).count();
    let in_all = |kind| count(earlier, kind) + count(new, kind) + count(later, kind);
    let (has_element, has_doctype) = (count(new, Kind::Element) > 0, count(new, Kind::Doctype) > 0);
    Some(if new.iter().any(Node::gives_text) {
        "Cannot insert text as a child of a document"
    } else if has_element && in_all(Kind::Element) > 1 {
        "Cannot have more than one element child in a document"
    } else if has_doctype && in_all(Kind::Doctype) > 1 {
        "Cannot have more than one document type"
    } else if has_element && count(later, Kind::Doctype) > 0 || has_doctype && count(earlier, Kind::Element) > 0 {
        "Document types must be the first child in a document"
    } else {
        return None;
    })
}

/// Checks that `nodes` may go before `before`, as if `replaced` were gone.
pub fn check(vm: &mut Vm, parent: &Node, nodes: &[Node], before: Option<&Node>, replaced: Option<&Node>) -> Result {
    demand(vm, matches!(parent.kind, Kind::Element | Kind::Document | Kind::Fragment), Refusal::Hierarchy)?;
    for node in nodes {
        demand(vm, node.document() == parent.document(), Refusal::WrongDocument)?;
        let could_be_ancestor = node.first_child().is_some() || node == parent;
        demand(vm, !(could_be_ancestor && parent.lineage().any(|it| it == *node)), Refusal::Hierarchy)?;
    }
    let is_child = |node: &Node| node.parent().as_ref() == Some(parent) && node.kind != Kind::Attribute;
    demand(vm, before.is_none_or(is_child), Refusal::NotFound)?;
    let is_misfit = |node: &Node| matches!(node.kind, Kind::Attribute | Kind::Document | Kind::Entity | Kind::Notation);
    demand(vm, !nodes.iter().any(is_misfit), Refusal::Hierarchy)?;
    let fault = if parent.kind == Kind::Document {
        let children: Vec<_> = parent.children().collect();
        let place = children.iter().position(|child| Some(child) == before).unwrap_or(children.len());
        let kept = |nodes: &[Node]| nodes.iter().filter(|&node| Some(node) != replaced).cloned().collect::<Vec<_>>();
        fault_in_document(&kept(&children[..place]), &spread(nodes), &kept(&children[place..]))
    } else {
        let has_doctype = nodes.iter().any(|node| node.kind == Kind::Doctype);
        has_doctype.then_some("Cannot insert a document type into a non-document")
    };
    fault.map_or(Ok(()), |message| Err(Refusal::Hierarchy.throw_saying(vm, message)))
}

/// Inserts nodes that have been checked. `before` may be one of them.
pub fn insert(parent: &Node, nodes: &[Node], before: Option<Node>) {
    let before = std::iter::successors(before, Node::next_sibling).find(|candidate| !nodes.contains(candidate));
    spread(nodes).iter().for_each(|node| parent.insert(node, before.as_ref()));
}

pub fn check_and_insert(vm: &mut Vm, parent: &Node, node: &Node, before: Option<Node>) -> Result {
    let nodes = std::slice::from_ref(node);
    check(vm, parent, nodes, before.as_ref(), None).map(|()| insert(parent, nodes, before))
}

/// `arguments` are nodes and strings.
pub fn put(vm: &mut Vm, this: &Object, placement: Placement, arguments: &[Value]) -> Result {
    let subject = node_of(vm, this)?;
    let nodes = nodes_from(vm, &subject, StandardNode::CLASS, arguments)?;
    let Some((parent, before)) = placement.around(&subject) else { return Ok(()) };
    check(vm, &parent, &nodes, before.as_ref(), None)?;
    placement.make_room(&subject);
    insert(&parent, &nodes, before);
    Ok(())
}

pub fn remove(vm: &mut Vm, this: &Object) -> Result {
    let node = node_of(vm, this)?;
    demand(vm, node.parent().is_some(), Refusal::NotFound).map(|()| node.detach())
}

pub fn adopt(vm: &mut Vm, home: &Node, node: &Node) -> Result {
    demand(vm, !matches!(node.kind, Kind::Document | Kind::Entity | Kind::Notation), Refusal::NotSupported)?;
    node.detach();
    node.move_to_document_of(home);
    Ok(())
}
