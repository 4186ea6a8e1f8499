//! The objects that stand for nodes. A node has at most one, and does not keep it alive.

use phpr_engine::builtin::BuiltinClass;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_libxml::tree::Wrapped;
use phpr_ext_libxml::{Handle, Kind, Node};

use crate::exception::{Allowed, Refusal, settle};
use crate::{document, element, leaves, properties, standard, text};

pub static HANDLERS: ObjectHandlers = ObjectHandlers { duplicate: Some(duplicate), ..properties::HANDLERS };

fn duplicate(_: &mut Vm, this: &Object) -> Result<Object> {
    let clone = phpr_engine::class::copy_of(this);
    if let Some(node) = bound_node(this) {
        bind(&clone, &node.copy(&node, true));
    }
    Ok(clone)
}

pub fn bound_node(object: &Object) -> Option<Node> {
    object.native::<Wrapped>().map(|wrapped| wrapped.handle.node())
}

pub fn node_of(vm: &mut Vm, object: &Object) -> Result<Node> {
    bound_node(object).ok_or_else(|| vm.error(format_args!("Couldn't fetch {}", object.class())))
}

pub fn bind(object: &Object, node: &Node) {
    object.set_native(Box::new(Wrapped { handle: Handle::new(node), parts: Vec::new() }));
    node.wrapper.set(Some(object.id()));
}

fn class_of(kind: Kind) -> &'static BuiltinClass {
    match kind {
        Kind::Element => element::DomElement::CLASS,
        Kind::Attribute => leaves::DomAttr::CLASS,
        Kind::Text => text::DomText::CLASS,
        Kind::CharacterData => text::DomCdataSection::CLASS,
        Kind::EntityReference => leaves::DomEntityReference::CLASS,
        Kind::Entity => leaves::DomEntity::CLASS,
        Kind::Instruction => leaves::DomProcessingInstruction::CLASS,
        Kind::Comment => text::DomComment::CLASS,
        Kind::Document => document::DomDocument::CLASS,
        Kind::Doctype => leaves::DomDocumentType::CLASS,
        Kind::Fragment => leaves::DomDocumentFragment::CLASS,
        Kind::Notation => leaves::DomNotation::CLASS,
        Kind::Namespace => leaves::DomNamespaceNode::CLASS,
    }
}

pub fn object_of(vm: &mut Vm, node: &Node) -> Result<Object> {
    if let Some(object) = node.wrapper.get().and_then(Object::with_id) {
        return Ok(object);
    }
    let base = if standard::has_node(node) { standard::class_of(node) } else { Some(class_of(node.kind)) };
    let base = base.map(|class| vm.builtin_class(class)).ok_or_else(|| Refusal::NotSupported.throw(vm))?;
    let registered = node.info(|info| info.settings.classes.iter().find(|(replaced, _)| *replaced == base).copied());
    vm.instantiate(registered.map_or(base, |(_, class)| class)).inspect(|object| bind(object, node))
}

pub fn or_null(vm: &mut Vm, node: Option<Node>) -> Result<Value> {
    node.map(|node| object_of(vm, &node)).transpose().map(Value::from)
}

/// The node that an operation on `subject` gives, or `false` after a warning.
pub fn or_false(vm: &mut Vm, subject: &Node, outcome: Allowed<Node>) -> Result<Value> {
    settle(vm, subject, outcome)?.map_or(Ok(Value::FALSE), |node| object_of(vm, &node).map(Value::from))
}

/// The node of an optional argument.
pub fn optional_node(vm: &mut Vm, argument: &Value) -> Result<Option<Node>> {
    argument.as_object().map(|object| node_of(vm, object)).transpose()
}
