//! The `Dom\` namespace, which follows the WHATWG's standard, on the same tree as the classic classes.
//!
//! A document is of one kind or the other (`Settings::follows_standard`). In this kind no element has `declarations`:
//! each `xmlns` is an ordinary attribute, a name carries its own namespace, and writing XML declares what is missing.

mod collections;
mod document;
mod element;
mod html;
mod html_document;
mod leaves;
mod markup;
mod mutation;
pub mod names;
mod node;
pub mod properties;
mod selectors;
mod token_list;
mod xml_document;
mod xml_writer;
mod xpath;

use phpr_engine::builtin::{BuiltinClass, ConstantValue::Int};
use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node};

pub use self::collections::class_of as class_of_list;
use crate::exception::Refusal;
use crate::objects::{bound_node, object_of};

pub fn has_node(node: &Node) -> bool {
    node.info(|info| info.settings.follows_standard)
}

pub fn has_object(object: &Object) -> bool {
    let root = std::iter::successors(Some(object.class()), |class| class.parent).last();
    root.is_some_and(|root| root.name().starts_with(b"Dom\\"))
}

/// `None` for a namespace node, which the standard does not have.
pub fn class_of(node: &Node) -> Option<&'static BuiltinClass> {
    Some(match node.kind {
        Kind::Element if node.is_in(names::HTML_URI) => element::HtmlElement::CLASS,
        Kind::Element => element::Element::CLASS,
        Kind::Attribute => leaves::Attr::CLASS,
        Kind::Text => leaves::Text::CLASS,
        Kind::CharacterData => leaves::CdataSection::CLASS,
        Kind::EntityReference => leaves::EntityReference::CLASS,
        Kind::Entity => leaves::Entity::CLASS,
        Kind::Instruction => leaves::ProcessingInstruction::CLASS,
        Kind::Comment => leaves::Comment::CLASS,
        Kind::Document if names::is_in_html_document(node) => html_document::HtmlDocument::CLASS,
        Kind::Document => xml_document::XmlDocument::CLASS,
        Kind::Doctype => leaves::DocumentType::CLASS,
        Kind::Fragment => leaves::DocumentFragment::CLASS,
        Kind::Notation => leaves::Notation::CLASS,
        Kind::Namespace => return None,
    })
}

#[php_function(name = "Dom\\import_simplexml", returns = "Dom\\Attr|Dom\\Element")]
fn import_simplexml(vm: &mut Vm, node: &Object) -> Result<Object> {
    let node = phpr_ext_simplexml::node_of(node).or_else(|| bound_node(node));
    let node = node.filter(|node| matches!(node.kind, Kind::Element | Kind::Attribute));
    let (node, document) = node
        .and_then(|node| Some((node.clone(), node.document()?)))
        .ok_or_else(|| vm.argument_type_error(1, "is not a valid node type"))?;
    if !has_node(&document) {
        let mut all = document.subtree().flat_map(|node| node.attributes().into_iter().chain([node]));
        if all.any(|node| node.wrapper.get().is_some()) {
            return Err(vm.argument_type_error(1, "must not be already imported as a DOMNode"));
        }
        document::convert(&document);
    }
    object_of(vm, &node)
}

pub static EXTENSION: Extension = Extension {
    name: "dom",
    functions: functions![import_simplexml],
    classes: &[
        element::AdjacentPosition::CLASS,
        mutation::ParentNode::CLASS,
        mutation::ChildNode::CLASS,
        document::Implementation::CLASS,
        node::StandardNode::CLASS,
        element::NamespaceInfo::CLASS,
        leaves::DocumentFragment::CLASS,
        document::Document::CLASS,
        html_document::HtmlDocument::CLASS,
        xml_document::XmlDocument::CLASS,
        collections::NodeList::CLASS,
        collections::NamedNodeMap::CLASS,
        collections::DtdNamedNodeMap::CLASS,
        collections::HtmlCollection::CLASS,
        leaves::CharacterData::CLASS,
        leaves::Attr::CLASS,
        element::Element::CLASS,
        element::HtmlElement::CLASS,
        leaves::Text::CLASS,
        leaves::Comment::CLASS,
        leaves::CdataSection::CLASS,
        leaves::DocumentType::CLASS,
        leaves::Notation::CLASS,
        leaves::Entity::CLASS,
        leaves::EntityReference::CLASS,
        leaves::ProcessingInstruction::CLASS,
        xpath::XPath::CLASS,
        token_list::TokenList::CLASS,
    ],
    constants: &[
        ("Dom\\INDEX_SIZE_ERR", Int(Refusal::IndexSize as i64)),
        ("Dom\\STRING_SIZE_ERR", Int(2)),
        ("Dom\\HIERARCHY_REQUEST_ERR", Int(Refusal::Hierarchy as i64)),
        ("Dom\\WRONG_DOCUMENT_ERR", Int(Refusal::WrongDocument as i64)),
        ("Dom\\INVALID_CHARACTER_ERR", Int(Refusal::InvalidCharacter as i64)),
        ("Dom\\NO_DATA_ALLOWED_ERR", Int(6)),
        ("Dom\\NO_MODIFICATION_ALLOWED_ERR", Int(Refusal::ReadOnly as i64)),
        ("Dom\\NOT_FOUND_ERR", Int(Refusal::NotFound as i64)),
        ("Dom\\NOT_SUPPORTED_ERR", Int(Refusal::NotSupported as i64)),
        ("Dom\\INUSE_ATTRIBUTE_ERR", Int(Refusal::InUse as i64)),
        ("Dom\\INVALID_STATE_ERR", Int(Refusal::InvalidState as i64)),
        ("Dom\\SYNTAX_ERR", Int(Refusal::Syntax as i64)),
        ("Dom\\INVALID_MODIFICATION_ERR", Int(Refusal::InvalidModification as i64)),
        ("Dom\\NAMESPACE_ERR", Int(Refusal::Namespace as i64)),
        ("Dom\\VALIDATION_ERR", Int(16)),
        ("Dom\\HTML_NO_DEFAULT_NS", Int(html_document::NO_DEFAULT_NAMESPACE)),
    ],
    ..Extension::EMPTY
};
