//! Namespaces, and keeping a tree's declarations in step with the names in it.

use phpr_engine::prelude::*;

use crate::content::Step;
use crate::tree::Node;

pub const XML_URI: &str = "http://www.w3.org/XML/1998/namespace";
pub const XMLNS_URI: &str = "http://www.w3.org/2000/xmlns/";

#[derive(Clone, PartialEq, Eq)]
pub struct Namespace {
    /// Empty for a default namespace.
    pub prefix: Str,
    pub uri: Str,
}

impl Namespace {
    pub fn xml() -> Self {
        Self { prefix: static_str!("xml"), uri: XML_URI.into() }
    }

    pub fn qualify(&self, local: &Str) -> Str {
        if self.prefix.is_empty() { local.clone() } else { Str::concat(&[&self.prefix, b":", local]) }
    }

    /// `xmlns` or `xmlns:prefix`.
    pub fn attribute_name(&self) -> Str {
        if self.prefix.is_empty() { static_str!("xmlns") } else { Str::concat(&[b"xmlns:", &self.prefix]) }
    }
}

/// The prefix, which may be empty, and the local name.
pub fn split_name(name: &Str) -> (Str, Str) {
    match name.iter().position(|&byte| byte == b':').filter(|&colon| colon > 0 && colon + 1 < name.len()) {
        Some(colon) => (name.slice(0..colon), name.slice(colon + 1..name.len())),
        None => (Str::empty(), name.clone()),
    }
}

impl Node {
    pub fn uri(&self) -> Option<Str> {
        self.namespace.borrow().as_ref().map(|namespace| namespace.uri.clone())
    }

    pub fn prefix(&self) -> Str {
        self.namespace.borrow().as_ref().map(|namespace| namespace.prefix.clone()).unwrap_or_default()
    }

    /// An empty `uri` is no namespace.
    pub fn is_in(&self, uri: impl AsRef<[u8]>) -> bool {
        self.namespace.borrow().as_ref().map_or(&[][..], |namespace| &namespace.uri) == uri.as_ref()
    }

    pub fn qualified_name(&self) -> Str {
        let name = self.name.get();
        self.namespace.borrow().as_ref().map(|namespace| namespace.qualify(&name)).unwrap_or(name)
    }

    /// Innermost first, without those that are hidden, and without `xml`.
    pub fn namespaces_in_scope(&self) -> Vec<Namespace> {
        let mut found = Vec::<Namespace>::new();
        for node in self.lineage() {
            for namespace in node.declarations.borrow().iter() {
                if !found.iter().any(|inner| inner.prefix == namespace.prefix) {
                    found.push(namespace.clone());
                }
            }
        }
        found
    }

    pub fn own_declaration(&self, prefix: &[u8]) -> Option<Namespace> {
        self.declarations.borrow().iter().find(|namespace| namespace.prefix.as_bytes() == prefix).cloned()
    }

    pub fn namespace_with_prefix(&self, prefix: &[u8]) -> Option<Namespace> {
        if prefix == b"xml" {
            return Some(Namespace::xml());
        }
        self.lineage().find_map(|node| node.own_declaration(prefix))
    }

    pub fn namespace_with_uri(&self, uri: &Str) -> Option<Namespace> {
        if *uri == XML_URI {
            return Some(Namespace::xml());
        }
        self.namespaces_in_scope().into_iter().find(|namespace| namespace.uri == *uri)
    }

    /// `None` if it already declares the prefix.
    pub fn declare(&self, prefix: Str, uri: Str) -> Option<Namespace> {
        if prefix == "xml" && uri == XML_URI {
            return Some(Namespace::xml());
        }
        let is_free = self.own_declaration(&prefix).is_none();
        is_free.then(|| self.declarations.borrow_mut().push_mut(Namespace { prefix, uri }).clone())
    }

    /// Declares `uri` with `wanted` or `default` as its prefix, numbered if that is in use.
    pub fn declare_afresh(&self, wanted: &Str, uri: &Str) -> Namespace {
        let stem = if wanted.is_empty() { static_str!("default") } else { wanted.clone() };
        let (mut prefix, mut number) = (stem.clone(), 0);
        while self.namespace_with_prefix(&prefix).is_some() {
            number += 1;
            prefix = format!("{stem}{number}").into();
        }
        self.declarations.borrow_mut().push_mut(Namespace { prefix, uri: uri.clone() }).clone()
    }

    /// The namespace that an attribute of this element takes for `uri`: it needs a prefix.
    pub fn namespace_for_attribute(&self, prefix: &Str, uri: &Str) -> Namespace {
        let known = self.namespaces_in_scope().into_iter().chain([Namespace::xml()]);
        let mut known = known.filter(|known| known.uri == *uri && !known.prefix.is_empty());
        known.next().unwrap_or_else(|| self.declare_afresh(prefix, uri))
    }

    /// For a subtree that has lost its ancestors: its top declares what they did.
    pub fn declare_missing_namespaces(&self) {
        let (mut tops, mut inner) = (Vec::<Node>::new(), Vec::new());
        for step in self.walk() {
            match step {
                Step::Enter(node) if node.is_element() => {
                    if tops.is_empty() {
                        tops.push(node.clone());
                    }
                    inner.extend(node.declarations.get());
                    for user in [node.clone()].into_iter().chain(node.attributes()) {
                        if let Some(used) = user.namespace.get().filter(|used| !inner.contains(used))
                            && tops[0].own_declaration(&used.prefix).as_ref() != Some(&used)
                            && tops[0].declare(used.prefix.clone(), used.uri.clone()).is_none()
                        {
                            user.namespace.set(Some(tops[0].namespace_for_attribute(&used.prefix, &used.uri)));
                        }
                    }
                }
                Step::Leave(node) if tops.first() == Some(&node) => (tops, inner) = Default::default(),
                Step::Leave(node) => inner.truncate(inner.len().saturating_sub(node.declarations.borrow().len())),
                Step::Enter(_) => {}
            }
        }
    }

    /// For an element that was just inserted: it drops the declarations that its new place has, and is rebound.
    pub fn reconcile_namespaces(&self) {
        let Some(parent) = self.parent().filter(|_| self.is_element()) else { return };
        let is_redundant = |own: &Namespace| {
            parent.namespace_with_uri(&own.uri).is_some_and(|outer| own.prefix.is_empty() || outer.prefix == own.prefix)
        };
        let kept = self.declarations.get().into_iter().filter(|own| !is_redundant(own)).collect();
        self.declarations.set(kept);
        self.rebind_namespaces();
    }

    /// Every name inside the element takes the prefix that its namespace has at the element, which declares one if
    /// there is none.
    pub fn rebind_namespaces(&self) {
        let mut settled = Vec::<(Namespace, Namespace)>::new();
        for user in self.subtree().flat_map(|node| [node.clone()].into_iter().chain(node.attributes())) {
            let Some(old) = user.namespace.get() else { continue };
            let known = settled.iter().find(|(known, _)| *known == old).map(|(_, new)| new.clone());
            let new = known.unwrap_or_else(|| {
                let new =
                    self.namespace_with_uri(&old.uri).unwrap_or_else(|| self.declare_afresh(&old.prefix, &old.uri));
                settled.push_mut((old, new)).1.clone()
            });
            user.namespace.set(Some(new));
        }
    }
}
