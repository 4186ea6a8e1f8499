//! Names and namespaces. An empty prefix or URI is none.

use phpr_engine::prelude::*;
use phpr_ext_libxml::Node;
use phpr_ext_libxml::namespace::{Namespace, XML_URI, XMLNS_URI, split_name};
use phpr_ext_libxml::syntax::{is_name, is_qualified_name};

use crate::exception::{Allowed, Refusal, require};

pub const HTML_URI: &str = "http://www.w3.org/1999/xhtml";
pub const SVG_URI: &str = "http://www.w3.org/2000/svg";

pub fn is_in_html_document(node: &Node) -> bool {
    node.info(|info| info.is_html)
}

pub fn is_html(node: &Node, name: &str) -> bool {
    node.is_element() && node.is_named(name) && node.is_in(HTML_URI)
}

/// Whether names that are given for this element are taken in lower case.
pub fn folds_case(element: &Node) -> bool {
    element.is_in(HTML_URI) && is_in_html_document(element)
}

pub fn folded(element: &Node, name: &Str) -> Str {
    if folds_case(element) { name.to_lowercase() } else { name.clone() }
}

pub fn attribute_named(element: &Node, name: &Str) -> Option<Node> {
    let name = folded(element, name);
    element.find_attribute(|attribute| attribute.qualified_name() == name)
}

pub fn default_namespace(uri: &str) -> Namespace {
    Namespace { prefix: Str::empty(), uri: uri.into() }
}

pub fn require_name(name: &Str) -> Allowed {
    require(is_name(name), Refusal::InvalidCharacter)
}

/// The namespace and the local name.
pub fn extracted(uri: Option<&Str>, name: &Str) -> Allowed<(Option<Namespace>, Str)> {
    require(is_qualified_name(name), Refusal::InvalidCharacter)?;
    let (uri, (prefix, local)) = (uri.cloned().unwrap_or_default(), split_name(name));
    let is_declaration = prefix == "xmlns" || *name == "xmlns";
    let fits = (prefix.is_empty() || !uri.is_empty()) && (prefix != "xml" || uri == XML_URI);
    require(fits && is_declaration == (uri == XMLNS_URI), Refusal::Namespace)?;
    Ok(((!uri.is_empty()).then_some(Namespace { prefix, uri }), local))
}

/// The words between ASCII's white space.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// What an `xmlns` attribute declares.
pub fn declared_by(attribute: &Node) -> Option<Namespace> {
    let prefix = || if attribute.prefix().is_empty() { Str::empty() } else { attribute.name.get() };
    attribute.is_in(XMLNS_URI).then(|| Namespace { prefix: prefix(), uri: attribute.text() })
}

fn declared_on(element: &Node) -> impl DoubleEndedIterator<Item = Namespace> + use<> {
    element.attributes().into_iter().filter_map(|attribute| declared_by(&attribute))
}

/// What attributes declare here and above, outermost first.
pub fn in_scope(node: &Node) -> Vec<Namespace> {
    let mut found = Vec::<Namespace>::new();
    for namespace in node.lineage().flat_map(|element| declared_on(&element).rev()) {
        if !found.iter().any(|inner| inner.prefix == namespace.prefix) {
            found.push(namespace);
        }
    }
    found.into_iter().rev().filter(|namespace| !namespace.uri.is_empty()).collect()
}

/// What the names and the declarations from here upwards bind, nearest first.
pub fn bindings(node: &Node) -> impl Iterator<Item = Namespace> + use<> {
    let own = |element: Node| element.namespace.get().into_iter().chain(declared_on(&element));
    node.lineage().filter(Node::is_element).flat_map(own)
}

/// Turns the declarations of a tree that the parser or the classic classes made into attributes.
pub fn declare_by_attributes(top: &Node) {
    for element in top.subtree() {
        let first = element.attribute_at(0);
        for Namespace { prefix, uri } in element.declarations.set(Vec::new()) {
            let xmlns = static_str!("xmlns");
            let (prefix, local) = if prefix.is_empty() { (prefix, xmlns) } else { (xmlns, prefix) };
            let namespace = Namespace { prefix, uri: XMLNS_URI.into() };
            element.insert(&Node::new_attribute(local, Some(namespace), uri), first.as_ref());
        }
    }
}

/// Lends the tree of `node`, with its `xmlns` attributes as declarations, to code that expects those.
pub fn with_declarations<T>(node: &Node, action: impl FnOnce() -> T) -> T {
    let elements: Vec<_> = node.lineage().last().iter().flat_map(Node::subtree).filter(Node::is_element).collect();
    let mut taken = Vec::new();
    for element in &elements {
        for attribute in element.attributes() {
            let Some(declared) = declared_by(&attribute) else { continue };
            element.declare(declared.prefix, declared.uri);
            taken.push((element, crate::properties::sibling(&attribute, 1), attribute.clone()));
            attribute.detach();
        }
        for used in [element.clone()].into_iter().chain(element.attributes()).filter_map(|user| user.namespace.get()) {
            if element.namespace_with_prefix(&used.prefix).as_ref() != Some(&used) {
                element.declare(used.prefix, used.uri);
            }
        }
    }
    let outcome = action();
    elements.iter().for_each(|element| element.declarations.borrow_mut().clear());
    for (element, next, attribute) in taken.into_iter().rev() {
        element.insert(&attribute, next.as_ref());
    }
    outcome
}
