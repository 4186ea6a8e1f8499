//! Canonical XML 1.0, inclusive and exclusive.

use std::collections::HashSet;

use phpr_engine::prelude::*;

use crate::content::Step;
use crate::namespace::{Namespace, XML_URI};
use crate::tree::{Kind, Node};

#[derive(Default)]
pub struct Canonical {
    pub is_exclusive: bool,
    pub keeps_comments: bool,
    /// Those that the exclusive form treats as the inclusive one does.
    pub inclusive_prefixes: Vec<Str>,
    /// The nodes to write, where that is not a whole subtree.
    pub subset: Option<Vec<Node>>,
}

fn escape(out: &mut StrBuf, text: &[u8], is_attribute: bool) {
    for &byte in text {
        match (byte, is_attribute) {
            (b'&', _) => out.append("&amp;"),
            (b'<', _) => out.append("&lt;"),
            (b'>', false) => out.append("&gt;"),
            (b'"', true) => out.append("&quot;"),
            (b'\r', _) | (b'\t' | b'\n', true) => write!(out, "&#x{byte:X};"),
            _ => out.push(byte),
        }
    }
}

fn write_pair(out: &mut StrBuf, name: &Str, value: &[u8]) {
    write!(out, " {name}=\"");
    escape(out, value, true);
    out.push(b'"');
}

/// A namespace node is known by its element and its prefix.
fn identity(node: &Node) -> (usize, Option<Vec<u8>>) {
    match node.parent().filter(|_| node.kind == Kind::Namespace) {
        Some(element) => (element.address(), Some(node.name.get().to_vec())),
        None => (node.address(), None),
    }
}

impl Canonical {
    /// The declarations that an element needs, given those that its written ancestors made.
    fn declarations(&self, element: &Node, written: &[Namespace], shows: impl Fn(&Node) -> bool) -> Vec<Namespace> {
        let mut candidates = element.namespaces_in_scope();
        candidates.retain(|namespace| self.subset.is_none() || shows(&element.namespace_node(namespace)));
        if !candidates.iter().any(|namespace| namespace.prefix.is_empty()) {
            candidates.push(Namespace { prefix: Str::empty(), uri: Str::empty() });
        }
        candidates.retain(|Namespace { prefix, uri }| {
            let is_listed = |listed: &Str| listed == prefix || *listed == "#default" && prefix.is_empty();
            let is_wanted = !self.is_exclusive
                || element.prefix() == *prefix
                || self.inclusive_prefixes.iter().any(is_listed)
                || !prefix.is_empty() && element.find_attribute(|it| it.prefix() == *prefix && shows(it)).is_some();
            let outer = written.iter().rev().find(|outer| outer.prefix == *prefix);
            is_wanted && outer.map_or(!uri.is_empty(), |outer| outer.uri != *uri)
        });
        candidates.sort_by(|left, right| left.prefix.as_bytes().cmp(&right.prefix));
        candidates
    }

    /// A node outside a document gives nothing.
    pub fn write(&self, node: &Node) -> Str {
        let Some(document) = node.lineage().last().filter(|top| top.kind == Kind::Document) else {
            return Str::empty();
        };
        let subset: Option<HashSet<_>> = self.subset.as_ref().map(|nodes| nodes.iter().map(identity).collect());
        let shows = |node: &Node| subset.as_ref().is_none_or(|subset| subset.contains(&identity(node)));
        let top = if subset.is_some() { &document } else { node };
        let (mut out, mut written, mut marks) = (StrBuf::new(), Vec::new(), Vec::new());
        for step in top.walk() {
            match step {
                Step::Enter(node) | Step::Leave(node) if !shows(&node) => {}
                Step::Enter(node) if node.is_element() => {
                    write!(out, "<{}", node.qualified_name());
                    marks.push(written.len());
                    for namespace in self.declarations(&node, &written, shows) {
                        write_pair(&mut out, &namespace.attribute_name(), &namespace.uri);
                        written.push(namespace);
                    }
                    let mut attributes: Vec<_> = node.attributes().into_iter().filter(shows).collect();
                    if !self.is_exclusive && (node == *top || node.parent().is_some_and(|parent| !shows(&parent))) {
                        for outer in node.lineage().skip(1).flat_map(|ancestor| ancestor.attributes()) {
                            let is_same = |own: &Node| own.is_in(XML_URI) && own.is_named(outer.name.get());
                            if outer.is_in(XML_URI) && !attributes.iter().any(is_same) {
                                attributes.push(outer);
                            }
                        }
                    }
                    attributes.sort_by_cached_key(|it| (it.uri().unwrap_or_default().to_vec(), it.name.get().to_vec()));
                    attributes.iter().for_each(|it| write_pair(&mut out, &it.qualified_name(), &it.text()));
                    out.push(b'>');
                }
                Step::Leave(node) if node.is_element() => {
                    written.truncate(marks.pop().unwrap_or(0));
                    write!(out, "</{}>", node.qualified_name());
                }
                Step::Enter(node) if node.gives_text() => escape(&mut out, &node.content.borrow(), false),
                Step::Enter(node)
                    if node.kind == Kind::Instruction || node.kind == Kind::Comment && self.keeps_comments =>
                {
                    let is_outermost = node.parent().as_ref() == Some(&document);
                    let is_late =
                        std::iter::successors(Some(node.clone()).filter(|_| is_outermost), Node::previous_sibling)
                            .any(|sibling| sibling.is_element());
                    out.repeat(b'\n', is_late.into());
                    out.append(crate::write::to_xml(&node, Default::default()).unwrap_or_default());
                    out.repeat(b'\n', (is_outermost && !is_late).into());
                }
                _ => {}
            }
        }
        out.finish()
    }
}
