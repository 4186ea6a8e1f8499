//! The kinds of node that have little of their own.

use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::parse_fragment;
use phpr_ext_libxml::errors::Style;
use phpr_ext_libxml::syntax::is_name;
use phpr_ext_libxml::{Kind, Node};

use crate::exception::{Refusal, require, settle};
use crate::mutation::{Placement, is_read_only, put};
use crate::node::refuse_serializing;
use crate::objects::{HANDLERS, bind, node_of};

fn construct(vm: &mut Vm, this: &Object, node: &Node) -> Result {
    if !is_name(&node.name.get()) {
        return Err(Refusal::InvalidCharacter.throw(vm));
    }
    bind(this, node);
    Ok(())
}

pub struct DomAttr;

#[php_class(name = "DOMAttr", extends = "DOMNode")]
#[property(name = "name", ty = "string", virtual)]
#[property(name = "specified", ty = "bool", virtual)]
#[property(name = "value", ty = "string", virtual)]
#[property(name = "ownerElement", ty = "?DOMElement", virtual)]
#[property(name = "schemaTypeInfo", ty = "mixed", virtual)]
impl DomAttr {
    fn __construct(vm: &mut Vm, this: &Object, name: &Str, #[default("")] value: &Str) -> Result {
        construct(vm, this, &Node::new_attribute(name.clone(), None, value.clone()))
    }

    fn is_id(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(node_of(vm, this)?.is_id.get())
    }
}

pub struct DomDocumentFragment;

#[php_class(name = "DOMDocumentFragment", extends = "DOMNode", implements("DOMParentNode"))]
#[property(name = "firstElementChild", ty = "?DOMElement", virtual)]
#[property(name = "lastElementChild", ty = "?DOMElement", virtual)]
#[property(name = "childElementCount", ty = "int", virtual)]
impl DomDocumentFragment {
    fn __construct(this: &Object) {
        bind(this, &Node::named(Kind::Fragment, Str::empty()));
    }

    #[php(name = "appendXML")]
    fn append_xml(vm: &mut Vm, this: &Object, data: &Str) -> Result<bool> {
        let fragment = node_of(vm, this)?;
        if settle(vm, &fragment, require(!is_read_only(&fragment), Refusal::ReadOnly))?.is_none() {
            return Ok(false);
        }
        let Some(parsed) = parse_fragment(vm, data, &fragment, Vec::new(), Style::Excerpt(data))? else {
            return Ok(false);
        };
        parsed.children().for_each(|child| fragment.append(&child));
        Ok(true)
    }

    #[php(firm_return)]
    fn append(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::Last, nodes)
    }

    #[php(firm_return)]
    fn prepend(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::First, nodes)
    }

    #[php(firm_return)]
    fn replace_children(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::InsteadOfChildren, nodes)
    }
}

pub struct DomDocumentType;

#[php_class(name = "DOMDocumentType", extends = "DOMNode")]
#[property(name = "name", ty = "string", virtual)]
#[property(name = "entities", ty = "DOMNamedNodeMap", virtual)]
#[property(name = "notations", ty = "DOMNamedNodeMap", virtual)]
#[property(name = "publicId", ty = "string", virtual)]
#[property(name = "systemId", ty = "string", virtual)]
#[property(name = "internalSubset", ty = "?string", virtual)]
impl DomDocumentType {}

pub struct DomNotation;

#[php_class(name = "DOMNotation", extends = "DOMNode")]
#[property(name = "publicId", ty = "string", virtual)]
#[property(name = "systemId", ty = "string", virtual)]
impl DomNotation {}

pub struct DomEntity;

#[php_class(name = "DOMEntity", extends = "DOMNode")]
#[property(name = "publicId", ty = "?string", virtual)]
#[property(name = "systemId", ty = "?string", virtual)]
#[property(name = "notationName", ty = "?string", virtual)]
#[property(name = "actualEncoding", ty = "?string", virtual)]
#[property(name = "encoding", ty = "?string", virtual)]
#[property(name = "version", ty = "?string", virtual)]
impl DomEntity {}

pub struct DomEntityReference;

#[php_class(name = "DOMEntityReference", extends = "DOMNode")]
impl DomEntityReference {
    fn __construct(vm: &mut Vm, this: &Object, name: &Str) -> Result {
        construct(vm, this, &Node::named(Kind::EntityReference, name.clone()))
    }
}

pub struct DomProcessingInstruction;

#[php_class(name = "DOMProcessingInstruction", extends = "DOMNode")]
#[property(name = "target", ty = "string", virtual)]
#[property(name = "data", ty = "string", virtual)]
impl DomProcessingInstruction {
    fn __construct(vm: &mut Vm, this: &Object, name: &Str, #[default("")] value: &Str) -> Result {
        construct(vm, this, &Node::instruction(name.clone(), value.clone()))
    }
}

pub struct DomNamespaceNode;

#[php_class(name = "DOMNameSpaceNode", handlers = HANDLERS)]
#[property(name = "nodeName", ty = "string", virtual)]
#[property(name = "nodeValue", ty = "?string", virtual)]
#[property(name = "nodeType", ty = "int", virtual)]
#[property(name = "prefix", ty = "string", virtual)]
#[property(name = "localName", ty = "?string", virtual)]
#[property(name = "namespaceURI", ty = "?string", virtual)]
#[property(name = "isConnected", ty = "bool", virtual)]
#[property(name = "ownerDocument", ty = "?DOMDocument", virtual)]
#[property(name = "parentNode", ty = "?DOMNode", virtual)]
#[property(name = "parentElement", ty = "?DOMElement", virtual)]
impl DomNamespaceNode {
    #[php(firm_return)]
    fn __sleep(vm: &mut Vm, this: &Object) -> Result<Array> {
        Err(refuse_serializing(vm, this, "Serialization"))
    }

    #[php(firm_return)]
    fn __wakeup(vm: &mut Vm, this: &Object) -> Result {
        Err(refuse_serializing(vm, this, "Unserialization"))
    }
}
