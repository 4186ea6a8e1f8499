//! Moving nodes, with the checks that keep a tree a tree.

use phpr_engine::builtin::BuiltinClass;
use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node};

use crate::attributes;
use crate::exception::{Allowed, Refusal, require, settle};
use crate::objects::node_of;

pub struct ParentNode;

#[php_class(name = "DOMParentNode", interface, firm_returns)]
impl ParentNode {
    fn append(this: &Object, #[ty("")] nodes: &[Value]) -> Result;
    fn prepend(this: &Object, #[ty("")] nodes: &[Value]) -> Result;
    fn replace_children(this: &Object, #[ty("")] nodes: &[Value]) -> Result;
}

pub struct ChildNode;

#[php_class(name = "DOMChildNode", interface, firm_returns)]
impl ChildNode {
    fn remove(this: &Object) -> Result;
    fn before(this: &Object, #[ty("")] nodes: &[Value]) -> Result;
    fn after(this: &Object, #[ty("")] nodes: &[Value]) -> Result;
    fn replace_with(this: &Object, #[ty("")] nodes: &[Value]) -> Result;
}

pub fn takes_children(node: &Node) -> bool {
    matches!(
        node.kind,
        Kind::Element | Kind::Attribute | Kind::Document | Kind::Fragment | Kind::EntityReference | Kind::Entity
    )
}

/// A node that was made with `new` is so until it is put in a document.
pub fn is_read_only(node: &Node) -> bool {
    matches!(node.kind, Kind::EntityReference | Kind::Entity | Kind::Doctype | Kind::Notation | Kind::Namespace)
        || node.document().is_none()
}

pub fn check_insertion(parent: &Node, child: &Node) -> Allowed {
    require(!is_read_only(parent) && !child.parent().as_ref().is_some_and(is_read_only), Refusal::ReadOnly)?;
    let could_be_ancestor = child.first_child().is_some() || child == parent || parent.kind == Kind::Attribute;
    require(
        child.kind != Kind::Document && !(could_be_ancestor && parent.lineage().any(|it| it == *child)),
        Refusal::Hierarchy,
    )?;
    require(child.document().is_none_or(|document| Some(document) == parent.document()), Refusal::WrongDocument)?;
    let fits = match (parent.kind, child.kind) {
        (_, Kind::Entity | Kind::Notation | Kind::Namespace) => false,
        (Kind::Attribute, kind) => matches!(kind, Kind::Text | Kind::EntityReference),
        (kind, Kind::Attribute) => kind == Kind::Element,
        _ => true,
    };
    require(fits, Refusal::Hierarchy)
}

/// Inserts a node that has been checked, or a fragment's children, and gives the first node that went in.
pub fn insert(parent: &Node, child: &Node, before: Option<&Node>) -> Node {
    let before = if before == Some(child) { child.next_sibling() } else { before.cloned() };
    if child.kind == Kind::Attribute {
        attributes::attach(parent, child);
        return child.clone();
    }
    let nodes: Vec<_> = if child.kind == Kind::Fragment { child.children().collect() } else { vec![child.clone()] };
    for node in &nodes {
        parent.insert(node, before.as_ref());
        node.reconcile_namespaces();
    }
    nodes.first().unwrap_or(child).clone()
}

/// Where the variadic methods put their nodes.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    First,
    Last,
    InsteadOfChildren,
    Before,
    After,
    Instead,
}

impl Placement {
    /// The parent that the nodes get, and the child that they go before. `None` if there is no parent.
    pub fn around(self, subject: &Node) -> Option<(Node, Option<Node>)> {
        Some(match self {
            Self::Last | Self::InsteadOfChildren => (subject.clone(), None),
            Self::First => (subject.clone(), subject.first_child()),
            Self::Before => (subject.parent()?, Some(subject.clone())),
            Self::After | Self::Instead => (subject.parent()?, subject.next_sibling()),
        })
    }

    pub fn make_room(self, subject: &Node) {
        match self {
            Self::InsteadOfChildren => subject.remove_children(),
            Self::Instead => subject.detach(),
            _ => {}
        }
    }
}

fn place(subject: &Node, placement: Placement, nodes: &[Node]) -> Allowed {
    let Some((parent, first_candidate)) = placement.around(subject) else { return Ok(()) };
    require(parent.document().is_some(), Refusal::Hierarchy)?;
    for node in nodes {
        require(node.document() == parent.document(), Refusal::WrongDocument)?;
        require(node.kind != Kind::Attribute, Refusal::Hierarchy)?;
        check_insertion(&parent, node)?;
    }
    let before =
        std::iter::successors(first_candidate, Node::next_sibling).find(|candidate| !nodes.contains(candidate));
    placement.make_room(subject);
    nodes.iter().for_each(|node| _ = insert(&parent, node, before.as_ref()));
    Ok(())
}

/// `arguments` are strings, and nodes of the class `base`.
pub fn nodes_from(vm: &mut Vm, subject: &Node, base: &'static BuiltinClass, arguments: &[Value]) -> Result<Vec<Node>> {
    let (base, mut nodes) = (vm.builtin_class(base), Vec::new());
    for (argument, position) in arguments.iter().zip(1..) {
        nodes.push(match argument.view() {
            View::Str(text) => {
                let node = Node::holding(Kind::Text, text.clone());
                node.move_to_document_of(subject);
                node
            }
            View::Object(object) if object.class().is_a(base) => node_of(vm, object)?,
            _ => {
                let message = format_args!("must be of type {base}|string, {} given", ops::type_name(argument));
                return Err(vm.argument_type_error(position, message));
            }
        });
    }
    Ok(nodes)
}

pub fn put(vm: &mut Vm, this: &Object, placement: Placement, arguments: &[Value]) -> Result {
    let subject = node_of(vm, this)?;
    let nodes = nodes_from(vm, &subject, crate::node::DomNode::CLASS, arguments)?;
    settle(vm, &subject, place(&subject, placement, &nodes)).map(drop)
}

pub fn remove(vm: &mut Vm, this: &Object) -> Result {
    let node = node_of(vm, this)?;
    let outcome =
        require(!is_read_only(&node), Refusal::ReadOnly).and(require(node.parent().is_some(), Refusal::NotFound));
    settle(vm, &node, outcome.map(|()| node.detach())).map(drop)
}

/// Moves a node to the document of `home`.
pub fn adopt(home: &Node, node: &Node) -> Allowed {
    require(
        !matches!(node.kind, Kind::Document | Kind::Doctype | Kind::Entity | Kind::Notation),
        Refusal::NotSupported,
    )?;
    node.detach();
    node.declare_missing_namespaces();
    node.move_to_document_of(home);
    Ok(())
}

/// `false` if `element` has no parent to put it beside.
pub fn insert_adjacent(element: &Node, position: &Str, node: &Node) -> Allowed<bool> {
    let placement = match position.to_lowercase().as_bytes() {
        b"beforebegin" => Placement::Before,
        b"afterbegin" => Placement::First,
        b"beforeend" => Placement::Last,
        b"afterend" => Placement::After,
        _ => return Err(Refusal::Syntax),
    };
    let Some((parent, before)) = placement.around(element) else { return Ok(false) };
    if node.document() != parent.document() {
        adopt(&parent, node)?;
    }
    check_insertion(&parent, node)?;
    insert(&parent, node, before.as_ref());
    Ok(true)
}

/// Joins adjacent text, and drops empty text.
pub fn normalize(top: &Node) {
    let with_attributes = top.subtree().flat_map(|node| node.attributes().into_iter().chain([node]));
    for text in
        with_attributes.flat_map(|parent| parent.children()).filter(|node| node.kind == Kind::Text).collect::<Vec<_>>()
    {
        match text.previous_sibling().filter(|previous| previous.kind == Kind::Text) {
            Some(previous) => previous.content.borrow_mut().append(&text.content.get()),
            None if text.content.borrow().is_empty() => {}
            None => continue,
        }
        text.detach();
    }
}
