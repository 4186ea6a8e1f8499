//! `DOMNode`.

use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node, files};

use crate::exception::{Refusal, require};
use crate::mutation::{check_insertion, insert, is_read_only, normalize, takes_children};
use crate::objects::{HANDLERS, node_of, object_of, optional_node, or_false};
use crate::{implementation, inspect};

pub fn refuse_serializing(vm: &mut Vm, this: &Object, what: &str) -> Throw {
    let (class, methods) = (this.class(), what.to_lowercase());
    vm.throw_new(
        "Exception",
        format_args!("{what} of '{class}' is not allowed, unless {methods} methods are implemented in a subclass"),
    )
}

/// The node whose declarations a lookup starts from.
fn scope_of(vm: &mut Vm, this: &Object) -> Result<Node> {
    let node = node_of(vm, this)?;
    Ok(node.root_element().filter(|_| node.kind == Kind::Document).unwrap_or(node))
}

fn insert_child(vm: &mut Vm, this: &Object, child: &Object, before: Option<Node>) -> Result<Value> {
    let (parent, child) = (node_of(vm, this)?, node_of(vm, child)?);
    if !takes_children(&parent) {
        return Ok(Value::FALSE);
    }
    let checked = check_insertion(&parent, &child);
    if checked.is_ok() && child.kind == Kind::Fragment && child.first_child().is_none() {
        vm.function_warning("Document Fragment is empty");
        return Ok(Value::FALSE);
    }
    let is_attribute = |node: &Node| node.kind == Kind::Attribute;
    let checked = checked
        .and(require(before.iter().all(|before| before.parent().as_ref() == Some(&parent)), Refusal::NotFound))
        .and(require(is_attribute(&child) || !before.iter().any(is_attribute), Refusal::Hierarchy));
    or_false(vm, &parent, checked.map(|()| insert(&parent, &child, before.as_ref())))
}

pub struct DomNode;

#[php_class(name = "DOMNode", handlers = HANDLERS)]
#[property(name = "nodeName", ty = "string", virtual)]
#[property(name = "nodeValue", ty = "?string", virtual)]
#[property(name = "nodeType", ty = "int", virtual)]
#[property(name = "parentNode", ty = "?DOMNode", virtual)]
#[property(name = "parentElement", ty = "?DOMElement", virtual)]
#[property(name = "childNodes", ty = "DOMNodeList", virtual)]
#[property(name = "firstChild", ty = "?DOMNode", virtual)]
#[property(name = "lastChild", ty = "?DOMNode", virtual)]
#[property(name = "previousSibling", ty = "?DOMNode", virtual)]
#[property(name = "nextSibling", ty = "?DOMNode", virtual)]
#[property(name = "attributes", ty = "?DOMNamedNodeMap", virtual)]
#[property(name = "isConnected", ty = "bool", virtual)]
#[property(name = "ownerDocument", ty = "?DOMDocument", virtual)]
#[property(name = "namespaceURI", ty = "?string", virtual)]
#[property(name = "prefix", ty = "string", virtual)]
#[property(name = "localName", ty = "?string", virtual)]
#[property(name = "baseURI", ty = "?string", virtual)]
#[property(name = "textContent", ty = "string", virtual)]
impl DomNode {
    const DOCUMENT_POSITION_DISCONNECTED: i64 = inspect::DISCONNECTED;
    const DOCUMENT_POSITION_PRECEDING: i64 = inspect::PRECEDING;
    const DOCUMENT_POSITION_FOLLOWING: i64 = inspect::FOLLOWING;
    const DOCUMENT_POSITION_CONTAINS: i64 = inspect::CONTAINS;
    const DOCUMENT_POSITION_CONTAINED_BY: i64 = inspect::CONTAINED_BY;
    const DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC: i64 = inspect::ARBITRARY;

    #[php(returns = "")]
    fn append_child(vm: &mut Vm, this: &Object, #[ty("DOMNode")] node: &Object) -> Result<Value> {
        insert_child(vm, this, node, None)
    }

    #[php(name = "C14N")]
    pub fn c14n(
        vm: &mut Vm,
        this: &Object,
        #[default(false)] exclusive: bool,
        #[default(false)] with_comments: bool,
        xpath: Option<&Array>,
        ns_prefixes: Option<&Array>,
    ) -> Result<OrFalse<Str>> {
        let node = node_of(vm, this)?;
        inspect::canonical(vm, &node, (exclusive, with_comments), (3, xpath), ns_prefixes).map(Some)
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
        let node = node_of(vm, this)?;
        let text = inspect::canonical(vm, &node, (exclusive, with_comments), (4, xpath), ns_prefixes)?;
        files::write(vm, uri, text)
    }

    #[php(returns = "")]
    pub fn clone_node(vm: &mut Vm, this: &Object, #[default(false)] deep: bool) -> Result<Object> {
        let node = node_of(vm, this)?;
        object_of(vm, &node.copy(&node, deep))
    }

    pub fn get_line_no(vm: &mut Vm, this: &Object) -> Result<i64> {
        let node = node_of(vm, this)?;
        Ok(if matches!(node.kind, Kind::Document | Kind::Doctype) { -1 } else { node.line.get().into() })
    }

    pub fn get_node_path(vm: &mut Vm, this: &Object) -> Result<Option<String>> {
        Ok(inspect::path(&node_of(vm, this)?))
    }

    fn has_attributes(vm: &mut Vm, this: &Object) -> Result<bool> {
        node_of(vm, this).map(|node| node.is_element() && node.attribute_at(0).is_some())
    }

    fn has_child_nodes(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(node_of(vm, this)?.first_child().is_some())
    }

    #[php(returns = "")]
    fn insert_before(
        vm: &mut Vm,
        this: &Object,
        #[ty("DOMNode")] node: &Object,
        #[ty("?DOMNode")]
        #[default(null)]
        child: &Value,
    ) -> Result<Value> {
        let before = optional_node(vm, child)?;
        insert_child(vm, this, node, before)
    }

    fn is_default_namespace(vm: &mut Vm, this: &Object, namespace: &Str) -> Result<bool> {
        Ok(!namespace.is_empty()
            && scope_of(vm, this)?.namespace_with_prefix(b"").is_some_and(|default| default.uri == *namespace))
    }

    fn is_same_node(vm: &mut Vm, this: &Object, #[ty("DOMNode")] other_node: &Object) -> Result<bool> {
        Ok(node_of(vm, this)? == node_of(vm, other_node)?)
    }

    #[php(firm_return)]
    pub fn is_equal_node(vm: &mut Vm, this: &Object, #[ty("?DOMNode")] other_node: &Value) -> Result<bool> {
        let node = node_of(vm, this)?;
        Ok(optional_node(vm, other_node)?.is_some_and(|other| inspect::are_equal(&node, &other)))
    }

    fn is_supported(_this: &Object, feature: &Str, version: &Str) -> bool {
        implementation::has_feature(feature, version)
    }

    #[php(name = "lookupNamespaceURI")]
    fn lookup_namespace_uri(vm: &mut Vm, this: &Object, #[required] prefix: Option<&Str>) -> Result<Option<Str>> {
        Ok(scope_of(vm, this)?
            .namespace_with_prefix(prefix.map_or(&[], |prefix| prefix))
            .map(|namespace| namespace.uri))
    }

    fn lookup_prefix(vm: &mut Vm, this: &Object, namespace: &Str) -> Result<Option<Str>> {
        Ok(scope_of(vm, this)?
            .namespace_with_uri(namespace)
            .map(|found| found.prefix)
            .filter(|prefix| !prefix.is_empty()))
    }

    pub fn normalize(vm: &mut Vm, this: &Object) -> Result {
        node_of(vm, this).map(|node| normalize(&node))
    }

    #[php(returns = "")]
    fn remove_child(vm: &mut Vm, this: &Object, #[ty("DOMNode")] child: &Object) -> Result<Value> {
        let (parent, child) = (node_of(vm, this)?, node_of(vm, child)?);
        let is_child = child.parent().as_ref() == Some(&parent);
        let checked = require(is_child, Refusal::NotFound).and(require(!is_read_only(&parent), Refusal::ReadOnly));
        or_false(vm, &parent, checked.map(|()| child).inspect(Node::detach))
    }

    #[php(returns = "")]
    fn replace_child(
        vm: &mut Vm,
        this: &Object,
        #[ty("DOMNode")] node: &Object,
        #[ty("DOMNode")] child: &Object,
    ) -> Result<Value> {
        let (parent, new, old) = (node_of(vm, this)?, node_of(vm, node)?, node_of(vm, child)?);
        if parent.first_child().is_none() {
            return Ok(Value::FALSE);
        }
        let checked = check_insertion(&parent, &new)
            .and(require((new.kind == Kind::Attribute) == (old.kind == Kind::Attribute), Refusal::Hierarchy))
            .and(require(old.parent().as_ref() == Some(&parent), Refusal::NotFound));
        if checked.is_ok() && new != old {
            insert(&parent, &new, Some(&old));
            old.detach();
        }
        or_false(vm, &parent, checked.map(|()| old))
    }

    #[php(firm_return)]
    pub fn contains(vm: &mut Vm, this: &Object, #[ty("DOMNode|DOMNameSpaceNode|null")] other: &Value) -> Result<bool> {
        let node = node_of(vm, this)?;
        Ok(optional_node(vm, other)?.is_some_and(|other| other.lineage().any(|ancestor| ancestor == node)))
    }

    #[php(firm_return, returns = "DOMNode")]
    pub fn get_root_node(vm: &mut Vm, this: &Object, _options: Option<&Array>) -> Result<Object> {
        let node = node_of(vm, this)?;
        object_of(vm, &node.lineage().last().unwrap_or(node))
    }

    #[php(firm_return)]
    pub fn compare_document_position(vm: &mut Vm, this: &Object, #[ty("DOMNode")] other: &Object) -> Result<i64> {
        Ok(inspect::position(&node_of(vm, this)?, &node_of(vm, other)?))
    }

    #[php(firm_return)]
    pub fn __sleep(vm: &mut Vm, this: &Object) -> Result<Array> {
        Err(refuse_serializing(vm, this, "Serialization"))
    }

    #[php(firm_return)]
    pub fn __wakeup(vm: &mut Vm, this: &Object) -> Result {
        Err(refuse_serializing(vm, this, "Unserialization"))
    }
}
