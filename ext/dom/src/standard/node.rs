//! `Dom\Node`.

use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::{XML_URI, XMLNS_URI};
use phpr_ext_libxml::{Kind, Node, files};

use super::{mutation, names};
use crate::exception::{Refusal, demand};
use crate::inspect;
use crate::node::DomNode;
use crate::objects::{HANDLERS, node_of, optional_node};

/// The element from which namespaces are looked up.
fn scope_of(vm: &mut Vm, this: &Object) -> Result<Option<Node>> {
    let node = node_of(vm, this)?;
    Ok(if node.kind == Kind::Document { node.root_element() } else { node.lineage().find(Node::is_element) })
}

pub struct StandardNode;

#[php_class(name = "Dom\\Node", handlers = HANDLERS, firm_returns)]
#[property(name = "nodeType", ty = "int", virtual)]
#[property(name = "nodeName", ty = "string", virtual)]
#[property(name = "baseURI", ty = "string", virtual)]
#[property(name = "isConnected", ty = "bool", virtual)]
#[property(name = "ownerDocument", ty = "?Dom\\Document", virtual)]
#[property(name = "parentNode", ty = "?Dom\\Node", virtual)]
#[property(name = "parentElement", ty = "?Dom\\Element", virtual)]
#[property(name = "childNodes", ty = "Dom\\NodeList", virtual)]
#[property(name = "firstChild", ty = "?Dom\\Node", virtual)]
#[property(name = "lastChild", ty = "?Dom\\Node", virtual)]
#[property(name = "previousSibling", ty = "?Dom\\Node", virtual)]
#[property(name = "nextSibling", ty = "?Dom\\Node", virtual)]
#[property(name = "nodeValue", ty = "?string", virtual)]
#[property(name = "textContent", ty = "?string", virtual)]
impl StandardNode {
    const DOCUMENT_POSITION_DISCONNECTED: i64 = inspect::DISCONNECTED;
    const DOCUMENT_POSITION_PRECEDING: i64 = inspect::PRECEDING;
    const DOCUMENT_POSITION_FOLLOWING: i64 = inspect::FOLLOWING;
    const DOCUMENT_POSITION_CONTAINS: i64 = inspect::CONTAINS;
    const DOCUMENT_POSITION_CONTAINED_BY: i64 = inspect::CONTAINED_BY;
    const DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC: i64 = inspect::ARBITRARY;

    #[php(private, final)]
    fn __construct(_this: &Object) {}

    #[php(returns = "Dom\\Node")]
    fn get_root_node(vm: &mut Vm, this: &Object, #[default([])] _options: &Array) -> Result<Object> {
        DomNode::get_root_node(vm, this, None)
    }

    fn has_child_nodes(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(node_of(vm, this)?.first_child().is_some())
    }

    fn normalize(vm: &mut Vm, this: &Object) -> Result {
        DomNode::normalize(vm, this)
    }

    #[php(returns = "Dom\\Node")]
    fn clone_node(vm: &mut Vm, this: &Object, #[default(false)] deep: bool) -> Result<Object> {
        DomNode::clone_node(vm, this, deep)
    }

    fn is_equal_node(vm: &mut Vm, this: &Object, #[ty("?Dom\\Node")] other_node: &Value) -> Result<bool> {
        DomNode::is_equal_node(vm, this, other_node)
    }

    fn is_same_node(vm: &mut Vm, this: &Object, #[ty("?Dom\\Node")] other_node: &Value) -> Result<bool> {
        Ok(Some(node_of(vm, this)?) == optional_node(vm, other_node)?)
    }

    fn compare_document_position(vm: &mut Vm, this: &Object, #[ty("Dom\\Node")] other: &Object) -> Result<i64> {
        DomNode::compare_document_position(vm, this, other)
    }

    fn contains(vm: &mut Vm, this: &Object, #[ty("?Dom\\Node")] other: &Value) -> Result<bool> {
        DomNode::contains(vm, this, other)
    }

    fn lookup_prefix(vm: &mut Vm, this: &Object, #[required] namespace: Option<&Str>) -> Result<Option<Str>> {
        let mut bindings = scope_of(vm, this)?.into_iter().flat_map(|scope| names::bindings(&scope));
        let found = bindings.find(|bound| Some(&bound.uri) == namespace && !bound.prefix.is_empty());
        Ok(found.map(|bound| bound.prefix))
    }

    #[php(name = "lookupNamespaceURI")]
    fn lookup_namespace_uri(vm: &mut Vm, this: &Object, #[required] prefix: Option<&Str>) -> Result<Option<Str>> {
        let (Some(scope), prefix) = (scope_of(vm, this)?, prefix.cloned().unwrap_or_default()) else { return Ok(None) };
        Ok(match prefix.as_bytes() {
            b"xml" => Some(XML_URI.into()),
            b"xmlns" => Some(XMLNS_URI.into()),
            _ => names::bindings(&scope).find(|it| it.prefix == prefix).map(|it| it.uri).filter(|uri| !uri.is_empty()),
        })
    }

    fn is_default_namespace(vm: &mut Vm, this: &Object, #[required] namespace: Option<&Str>) -> Result<bool> {
        Ok(Self::lookup_namespace_uri(vm, this, None)?.as_ref() == namespace.filter(|uri| !uri.is_empty()))
    }

    #[php(returns = "Dom\\Node")]
    fn insert_before(
        vm: &mut Vm,
        this: &Object,
        #[ty("Dom\\Node")] node: &Object,
        #[ty("?Dom\\Node")] child: &Value,
    ) -> Result<Object> {
        let (parent, new, before) = (node_of(vm, this)?, node_of(vm, node)?, optional_node(vm, child)?);
        mutation::check_and_insert(vm, &parent, &new, before).map(|()| node.clone())
    }

    #[php(returns = "Dom\\Node")]
    fn append_child(vm: &mut Vm, this: &Object, #[ty("Dom\\Node")] node: &Object) -> Result<Object> {
        Self::insert_before(vm, this, node, &Value::NULL)
    }

    #[php(returns = "Dom\\Node")]
    fn replace_child(
        vm: &mut Vm,
        this: &Object,
        #[ty("Dom\\Node")] node: &Object,
        #[ty("Dom\\Node")] child: &Object,
    ) -> Result<Object> {
        let (parent, new, old) = (node_of(vm, this)?, [node_of(vm, node)?], node_of(vm, child)?);
        mutation::check(vm, &parent, &new, Some(&old), Some(&old))?;
        let next = old.next_sibling();
        old.detach();
        mutation::insert(&parent, &new, next);
        Ok(child.clone())
    }

    #[php(returns = "Dom\\Node")]
    fn remove_child(vm: &mut Vm, this: &Object, #[ty("Dom\\Node")] child: &Object) -> Result<Object> {
        let (parent, node) = (node_of(vm, this)?, node_of(vm, child)?);
        let is_child =
            node.parent() == Some(parent) && !matches!(node.kind, Kind::Attribute | Kind::Entity | Kind::Notation);
        demand(vm, is_child, Refusal::NotFound)?;
        node.detach();
        Ok(child.clone())
    }

    fn get_line_no(vm: &mut Vm, this: &Object) -> Result<i64> {
        DomNode::get_line_no(vm, this)
    }

    fn get_node_path(vm: &mut Vm, this: &Object) -> Result<String> {
        DomNode::get_node_path(vm, this)?.ok_or_else(|| Refusal::InvalidState.throw(vm))
    }

    #[php(name = "C14N")]
    fn c14n(
        vm: &mut Vm,
        this: &Object,
        #[default(false)] exclusive: bool,
        #[default(false)] with_comments: bool,
        xpath: Option<&Array>,
        ns_prefixes: Option<&Array>,
    ) -> Result<OrFalse<Str>> {
        let node = node_of(vm, this)?;
        names::with_declarations(&node, || DomNode::c14n(vm, this, exclusive, with_comments, xpath, ns_prefixes))
    }

    #[php(name = "C14NFile")]
    fn c14n_file(
        vm: &mut Vm,
        this: &Object,
        uri: &Str,
        #[default(false)] exclusive: bool,
        #[default(false)] with_comments: bool,
        xpath: Option<&Array>,
        ns_prefixes: Option<&Array>,
    ) -> Result<OrFalse<i64>> {
        let text = Self::c14n(vm, this, exclusive, with_comments, xpath, ns_prefixes)?;
        text.map_or(Ok(None), |text| files::write(vm, uri, text))
    }

    fn __sleep(vm: &mut Vm, this: &Object) -> Result<Array> {
        DomNode::__sleep(vm, this)
    }

    fn __wakeup(vm: &mut Vm, this: &Object) -> Result {
        DomNode::__wakeup(vm, this)
    }
}
