//! Finding and setting attributes, and the declarations that pass for them.

use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::{Namespace, XML_URI, XMLNS_URI, split_name};
use phpr_ext_libxml::syntax::is_qualified_name;
use phpr_ext_libxml::{Kind, Node};

use crate::exception::{Allowed, Refusal, require};

/// The prefix and the local name of a name in the namespace `uri`, which may be empty.
pub fn checked_name(uri: &Str, name: &Str) -> Allowed<(Str, Str)> {
    let (prefix, local) = split_name(name);
    let is_reserved = prefix == "xml" && *uri != XML_URI || (prefix == "xmlns") != (*uri == XMLNS_URI);
    require(is_qualified_name(name) && (prefix.is_empty() || !uri.is_empty() && !is_reserved), Refusal::Namespace)?;
    Ok((prefix, local))
}

/// An element that declares its own namespace.
pub fn new_element(uri: &Str, name: &Str) -> Allowed<Node> {
    let (prefix, local) = checked_name(uri, name)?;
    let element = Node::named(Kind::Element, local);
    element.namespace.set((!uri.is_empty()).then(|| element.declare(prefix, uri.clone())).flatten());
    Ok(element)
}

/// A name whose prefix is not declared is a plain name with a colon in it.
fn resolve(element: &Node, name: &Str) -> (Option<Namespace>, Str) {
    let (prefix, local) = split_name(name);
    let namespace = (!prefix.is_empty()).then(|| element.namespace_with_prefix(&prefix)).flatten();
    namespace.map_or((None, name.clone()), |namespace| (Some(namespace), local))
}

fn declaration(element: &Node, prefix: &[u8]) -> Option<Node> {
    element.own_declaration(prefix).map(|namespace| element.namespace_node(&namespace))
}

/// An attribute or a namespace node.
pub fn find(element: &Node, name: &Str) -> Option<Node> {
    if *name == "xmlns" || name.starts_with(b"xmlns:") {
        return declaration(element, name.get("xmlns:".len()..).unwrap_or_default())
            .or_else(|| element.attribute("", name));
    }
    let (namespace, local) = resolve(element, name);
    element.attribute(namespace.map(|namespace| namespace.uri).unwrap_or_default(), local)
}

pub fn find_in(element: &Node, uri: Option<&Str>, local: &Str) -> Option<Node> {
    let uri = uri.cloned().unwrap_or_default();
    element.attribute(&uri, local).or_else(|| declaration(element, local).filter(|_| uri == XMLNS_URI))
}

/// The default that the DTD gives.
pub fn default_value(element: &Node, name: &Str) -> Option<Str> {
    element.doctype()?.dtd()?.attribute(&element.qualified_name(), name)?.default.clone()
}

pub fn set(element: &Node, namespace: Option<Namespace>, local: &Str, value: &Str) -> Node {
    let Some(attribute) = element.attribute(namespace.as_ref().map_or(&[][..], |namespace| &namespace.uri), local)
    else {
        let attribute = Node::new_attribute(local.clone(), namespace, value.clone());
        element.add_attribute(&attribute, None);
        return attribute;
    };
    attribute.namespace.set(namespace);
    attribute.set_text(value);
    attribute
}

pub fn set_qualified(element: &Node, name: &Str, value: &Str) -> Node {
    let (namespace, local) = resolve(element, name);
    set(element, namespace, &local, value)
}

pub fn set_in(element: &Node, uri: &Str, name: &Str, value: &Str) -> Allowed {
    let (prefix, local) = split_name(name);
    require(is_qualified_name(name) && (prefix.is_empty() || !uri.is_empty()), Refusal::Namespace)?;
    if *uri == XMLNS_URI && (prefix == "xmlns" || *name == "xmlns") {
        let prefix = if prefix.is_empty() { prefix } else { local };
        let declared = Namespace { prefix: prefix.clone(), uri: value.clone() };
        if let Some(old) = element.own_declaration(&prefix) {
            let users = element.subtree().flat_map(|node| node.attributes().into_iter().chain([node]));
            users
                .filter(|user| user.namespace.borrow().as_ref() == Some(&old))
                .for_each(|user| _ = user.namespace.set(Some(declared.clone())));
            element
                .declarations
                .borrow_mut()
                .iter_mut()
                .filter(|own| **own == old)
                .for_each(|own| own.uri = value.clone());
        } else {
            element.declare(prefix, value.clone());
            element.rebind_namespaces();
        }
        return Ok(());
    }
    let namespace = (!uri.is_empty()).then(|| {
        let known = element.namespace_with_uri(uri).filter(|known| !known.prefix.is_empty());
        let is_usable = if prefix.is_empty() { element.namespace_with_uri(uri).is_none() } else { prefix != "xml" };
        let declared = known.clone().or_else(|| is_usable.then(|| element.declare(prefix, uri.clone())).flatten());
        let namespace = declared.unwrap_or_else(|| element.namespace_for_attribute(&Str::empty(), uri));
        if known.is_none() {
            element.rebind_namespaces();
        }
        namespace
    });
    set(element, namespace, &local, value);
    Ok(())
}

/// Gives the attribute that it replaces.
pub fn attach(element: &Node, attribute: &Node) -> Option<Node> {
    let replaced =
        element.attribute(attribute.uri().unwrap_or_default(), attribute.name.get()).filter(|old| old != attribute);
    replaced.iter().for_each(Node::detach);
    element.add_attribute(attribute, None);
    if let Some(Namespace { prefix, uri }) =
        attribute.namespace.get().filter(|own| element.namespace_with_prefix(&own.prefix).as_ref() != Some(own))
    {
        attribute.namespace.set(Some(element.namespace_for_attribute(&prefix, &uri)));
    }
    replaced
}

/// What used a declaration that is removed takes another for its namespace, or is left with none.
pub fn remove(element: &Node, found: &Node) {
    if found.kind == Kind::Attribute {
        return found.detach();
    }
    let removed = Namespace { prefix: found.name.get(), uri: found.content.get() };
    element.declarations.borrow_mut().retain(|own| *own != removed);
    for user in element.subtree().flat_map(|node| node.attributes().into_iter().chain([node])) {
        if user.namespace.get().as_ref() == Some(&removed)
            && user.namespace_with_prefix(&removed.prefix).as_ref() != Some(&removed)
        {
            user.namespace.set(None);
        }
    }
}
