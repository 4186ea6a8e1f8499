//! The DOM, on the tree of `phpr-ext-libxml`: `DOMDocument` and its kin here, and the `Dom\` namespace in `standard`.

#![forbid(unsafe_code)]

mod attributes;
mod document;
mod element;
mod exception;
mod implementation;
mod inspect;
mod leaves;
mod lists;
mod load;
mod mutation;
mod node;
mod objects;
mod properties;
mod standard;
mod text;
mod xpath;

pub use objects::{node_of, object_of};
use phpr_engine::prelude::*;
use phpr_ext_libxml::Kind;
pub use properties::node_name;
pub use standard::EXTENSION as STANDARD_DOM;

#[php_function(returns = "DOMAttr|DOMElement")]
fn dom_import_simplexml(vm: &mut Vm, node: &Object) -> Result<Object> {
    match phpr_ext_simplexml::node_of(node).or_else(|| objects::bound_node(node)) {
        Some(node) if standard::has_node(&node) => {
            Err(vm.argument_type_error(1, "must not be already imported as a Dom\\Node"))
        }
        Some(node) if matches!(node.kind, Kind::Element | Kind::Attribute) => object_of(vm, &node),
        _ => Err(vm.argument_type_error(1, "is not a valid node type")),
    }
}

pub static EXTENSION: Extension = Extension {
    name: "dom",
    functions: functions![dom_import_simplexml],
    classes: &[
        exception::DomException::CLASS,
        mutation::ParentNode::CLASS,
        mutation::ChildNode::CLASS,
        implementation::DomImplementation::CLASS,
        node::DomNode::CLASS,
        leaves::DomNamespaceNode::CLASS,
        leaves::DomDocumentFragment::CLASS,
        document::DomDocument::CLASS,
        lists::NodeList::CLASS,
        lists::NamedNodeMap::CLASS,
        text::DomCharacterData::CLASS,
        leaves::DomAttr::CLASS,
        element::DomElement::CLASS,
        text::DomText::CLASS,
        text::DomComment::CLASS,
        text::DomCdataSection::CLASS,
        leaves::DomDocumentType::CLASS,
        leaves::DomNotation::CLASS,
        leaves::DomEntity::CLASS,
        leaves::DomEntityReference::CLASS,
        leaves::DomProcessingInstruction::CLASS,
        xpath::DomXPath::CLASS,
    ],
    constants: constants![
        XML_ELEMENT_NODE = 1,
        XML_ATTRIBUTE_NODE = 2,
        XML_TEXT_NODE = 3,
        XML_CDATA_SECTION_NODE = 4,
        XML_ENTITY_REF_NODE = 5,
        XML_ENTITY_NODE = 6,
        XML_PI_NODE = 7,
        XML_COMMENT_NODE = 8,
        XML_DOCUMENT_NODE = 9,
        XML_DOCUMENT_TYPE_NODE = 10,
        XML_DOCUMENT_FRAG_NODE = 11,
        XML_NOTATION_NODE = 12,
        XML_HTML_DOCUMENT_NODE = 13,
        XML_DTD_NODE = 14,
        XML_ELEMENT_DECL_NODE = 15,
        XML_ATTRIBUTE_DECL_NODE = 16,
        XML_ENTITY_DECL_NODE = 17,
        XML_NAMESPACE_DECL_NODE = 18,
        XML_LOCAL_NAMESPACE = 18,
        XML_ATTRIBUTE_CDATA = 1,
        XML_ATTRIBUTE_ID = 2,
        XML_ATTRIBUTE_IDREF = 3,
        XML_ATTRIBUTE_IDREFS = 4,
        XML_ATTRIBUTE_ENTITY = 6,
        XML_ATTRIBUTE_NMTOKEN = 7,
        XML_ATTRIBUTE_NMTOKENS = 8,
        XML_ATTRIBUTE_ENUMERATION = 9,
        XML_ATTRIBUTE_NOTATION = 10,
        DOM_INDEX_SIZE_ERR = 1,
        DOMSTRING_SIZE_ERR = 2,
        DOM_HIERARCHY_REQUEST_ERR = 3,
        DOM_WRONG_DOCUMENT_ERR = 4,
        DOM_INVALID_CHARACTER_ERR = 5,
        DOM_NO_DATA_ALLOWED_ERR = 6,
        DOM_NO_MODIFICATION_ALLOWED_ERR = 7,
        DOM_NOT_FOUND_ERR = 8,
        DOM_NOT_SUPPORTED_ERR = 9,
        DOM_INUSE_ATTRIBUTE_ERR = 10,
        DOM_INVALID_STATE_ERR = 11,
        DOM_SYNTAX_ERR = 12,
        DOM_INVALID_MODIFICATION_ERR = 13,
        DOM_NAMESPACE_ERR = 14,
        DOM_INVALID_ACCESS_ERR = 15,
        DOM_VALIDATION_ERR = 16,
    ],
    ..Extension::EMPTY
};
