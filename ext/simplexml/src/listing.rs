//! An element as an array of properties, for dumps, casts and JSON.

use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node};

use crate::selection::{Extent, Selection, name_of};

enum Entry {
    Text(Str),
    Named(Node),
    Numbered(Node),
}

fn is_real_text(node: &Node) -> bool {
    node.kind == Kind::Text && !node.is_blank()
}

impl Selection {
    fn listed_attributes(&self, purpose: Purpose) -> Array {
        let mut attributes = Array::new();
        if let Some(holder) = self.holder().filter(|_| self.extent != Extent::Children || purpose == Purpose::Debug) {
            let extent = if self.is_attribute_list() { self.extent.clone() } else { Extent::Attributes(None) };
            self.at(&holder, extent)
                .members()
                .for_each(|attribute| attributes.set(&attribute.name.get(), attribute.text()));
        }
        attributes
    }

    fn entries(&self) -> Box<dyn Iterator<Item = Entry> + '_> {
        let Some(first) = self.first().filter(|_| !self.is_attribute_list()) else {
            return Box::new(std::iter::empty());
        };
        let only_child = first.first_child().filter(|child| child.next_sibling().is_none());
        let is_leaf_among_others = only_child.as_ref().is_some_and(|only| only.first_child().is_none())
            && self.node.first_child() != self.node.last_child();
        let start = match self.extent {
            Extent::Named(_) if is_leaf_among_others => return Box::new(self.members().map(Entry::Numbered)),
            Extent::Children => Some(first),
            _ if first.kind == Kind::Attribute || only_child.as_ref().is_some_and(is_real_text) => {
                return Box::new(std::iter::once(Entry::Text(first.direct_text())));
            }
            _ => first.first_child(),
        };
        let is_listed = |node: &Node| !node.is_text() && (!node.is_element() || self.filter.passes(node));
        Box::new(std::iter::successors(start, Node::next_sibling).filter(is_listed).map(Entry::Named))
    }

    /// An element that starts with text is shown as that text.
    fn shown(&self, vm: &mut Vm, class: &'static Class, node: &Node) -> Result<Value> {
        match node.first_child().filter(is_real_text) {
            Some(_) => Ok(node.direct_text().into()),
            None => self.at(node, Extent::Itself).into_object(vm, class).map(Value::from),
        }
    }

    pub fn properties(&self, vm: &mut Vm, class: &'static Class, purpose: Purpose) -> Result<Array> {
        let (mut properties, attributes) = (Array::new(), self.listed_attributes(purpose));
        if !attributes.is_empty() {
            properties.set_named("@attributes", attributes);
        }
        for entry in self.entries() {
            match entry {
                Entry::Text(text) => properties.push(text),
                Entry::Numbered(node) => properties.push(self.shown(vm, class, &node)?),
                Entry::Named(node) => {
                    let (value, name) = (self.shown(vm, class, &node)?, name_of(&node));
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
            || self.entries().next().is_some()
    }
}
