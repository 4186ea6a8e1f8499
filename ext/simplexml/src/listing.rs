//! An element as an array of properties, for dumps, casts and JSON.

use alloc::vec::Vec;

use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;

use crate::document::{Document, Kind, NodeId};
use crate::selection::{Extent, Selection};

enum Entry {
    Text(Str),
    Named(NodeId),
    Numbered(NodeId),
}

impl Selection {
    fn listed_attributes(&self, purpose: Purpose) -> Array {
        let mut attributes = Array::new();
        if let Some(holder) = self.holder().filter(|_| self.extent != Extent::Children || purpose == Purpose::Debug) {
            let document = self.document.borrow();
            self.at(holder, Extent::Attributes)
                .members()
                .for_each(|id| attributes.set(&document[id].name, document.text_of(id)));
        }
        attributes
    }

    fn entries(&self) -> Vec<Entry> {
        let document = self.document.borrow();
        let Some(first) = self.first().filter(|_| self.extent != Extent::Attributes) else { return Vec::new() };
        let node = &document[first];
        let is_leaf_among_others = matches!(node.children[..], [only] if document[only].children.is_empty())
            && document[self.node].children.len() > 1;
        let children = match (&self.extent, &node.children[..]) {
            _ if node.kind == Kind::Attribute => return alloc::vec![Entry::Text(document.text_of(first))],
            (Extent::Named(_), _) if is_leaf_among_others => return self.members().map(Entry::Numbered).collect(),
            (Extent::Children, _) => {
                document[self.node].children.split_at(self.members_from(0).next().map_or(0, |(position, _)| position)).1
            }
            (_, &[only]) if document[only].kind == Kind::Text && !document[only].is_blank() => {
                return alloc::vec![Entry::Text(document.text_of(first))];
            }
            (_, children) => children,
        };
        let is_listed = |&id: &NodeId| {
            !document[id].name.is_empty() && (document[id].kind != Kind::Element || self.filter.passes(&document[id]))
        };
        children.iter().copied().filter(is_listed).map(Entry::Named).collect()
    }

    /// An element that starts with text is shown as that text.
    fn shown(&self, vm: &mut Vm, class: &'static Class, id: NodeId) -> Result<Value> {
        let text_of = |document: &Document| {
            let first = &document[*document[id].children.first()?];
            (first.kind == Kind::Text && !first.is_blank()).then(|| document.text_of(id))
        };
        let text = text_of(&self.document.borrow());
        text.map_or_else(|| self.at(id, Extent::Itself).into_object(vm, class).map(Value::from), |text| Ok(text.into()))
    }

    pub fn properties(&self, vm: &mut Vm, class: &'static Class, purpose: Purpose) -> Result<Array> {
        let (mut properties, attributes) = (Array::new(), self.listed_attributes(purpose));
        if !attributes.is_empty() {
            properties.set_named("@attributes", attributes);
        }
        for entry in self.entries() {
            match entry {
                Entry::Text(text) => properties.push(text),
                Entry::Numbered(id) => properties.push(self.shown(vm, class, id)?),
                Entry::Named(id) => {
                    let (value, name) = (self.shown(vm, class, id)?, self.document.borrow()[id].name.clone());
                    match properties.get_mut(&name) {
                        Some(known) => match known.as_array_mut() {
                            Some(repeated) => repeated.push(value),
                            None => *known = Array::from_iter([known.take(), value]).into(),
                        },
                        None => properties.set(&name, value),
                    }
                }
            }
        }
        Ok(properties)
    }

    pub fn is_truthy(&self) -> bool {
        self.extent != Extent::Itself && self.first().is_some()
            || !self.listed_attributes(Purpose::Debug).is_empty()
            || !self.entries().is_empty()
    }
}
