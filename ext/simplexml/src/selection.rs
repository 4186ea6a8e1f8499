//! What a `SimpleXMLElement` stands for: one node, or some of a node's children or attributes.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::RefCell;

use phpr_engine::prelude::*;

use crate::document::{Document, Kind, Node, NodeId};

#[derive(Clone, PartialEq, Eq)]
pub enum Extent {
    Itself,
    /// `$node->name`.
    Named(Str),
    Children,
    Attributes,
}

/// Which namespace's nodes are seen.
#[derive(Clone, Default)]
pub enum Filter {
    /// Those with no prefix.
    #[default]
    Plain,
    Prefix(Str),
    Uri(Str),
}

impl Filter {
    pub fn new(name: Option<&Str>, is_prefix: bool) -> Self {
        match name.filter(|name| !name.is_empty()) {
            None => Self::Plain,
            Some(name) if is_prefix => Self::Prefix(name.clone()),
            Some(name) => Self::Uri(name.clone()),
        }
    }

    pub fn passes(&self, node: &Node) -> bool {
        match (self, &node.namespace) {
            (Self::Plain, namespace) => namespace.as_ref().is_none_or(|namespace| namespace.prefix.is_empty()),
            (Self::Prefix(prefix), Some(namespace)) => namespace.prefix == *prefix,
            (Self::Uri(uri), Some(namespace)) => namespace.uri == *uri,
            (_, None) => false,
        }
    }
}

#[derive(Clone)]
pub struct Selection {
    /// Never borrowed while PHP code can run.
    pub document: Rc<RefCell<Document>>,
    pub node: NodeId,
    pub extent: Extent,
    pub filter: Filter,
    /// Where its own iteration is, among the node's children or attributes.
    pub cursor: Option<usize>,
}

impl NativeData for Selection {
    /// A clone has a tree of its own.
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(Self { document: Rc::new(RefCell::clone(&self.document)), ..self.clone() }))
    }
}

impl Selection {
    pub fn of(vm: &mut Vm, object: &Object) -> Result<Self> {
        object
            .native::<Self>()
            .map(|selection| selection.clone())
            .ok_or_else(|| vm.error("SimpleXMLElement is not properly initialized"))
    }

    pub fn at(&self, node: NodeId, extent: Extent) -> Self {
        Self { document: self.document.clone(), node, extent, filter: self.filter.clone(), cursor: None }
    }

    pub fn into_object(self, vm: &mut Vm, class: &'static Class) -> Result<Object> {
        vm.instantiate(class).inspect(|object| object.set_native(Box::new(self)))
    }

    /// What iteration yields from `start` on, with positions. A single element iterates over its children.
    pub fn members_from(&self, mut start: usize) -> impl Iterator<Item = (usize, NodeId)> {
        core::iter::from_fn(move || {
            let document = self.document.borrow();
            let (candidates, kind) = match self.extent {
                Extent::Attributes => (&document[self.node].attributes, Kind::Attribute),
                _ => (&document[self.node].children, Kind::Element),
            };
            let is_member = |node: &Node| {
                node.kind == kind
                    && self.filter.passes(node)
                    && !matches!(&self.extent, Extent::Named(name) if *name != node.name)
            };
            let position = (start..candidates.len()).find(|&position| is_member(&document[candidates[position]]))?;
            start = position + 1;
            Some((position, candidates[position]))
        })
    }

    pub fn members(&self) -> impl Iterator<Item = NodeId> {
        self.members_from(0).map(|(_, id)| id)
    }

    /// `$selection[$index]`.
    pub fn nth(&self, index: i64) -> Option<NodeId> {
        if self.extent == Extent::Itself {
            (index == 0).then_some(self.node)
        } else {
            self.members().nth(index.try_into().ok()?)
        }
    }

    /// The node that it stands for when it is used as one.
    pub fn first(&self) -> Option<NodeId> {
        self.nth(0)
    }

    /// The node whose children or attributes a name refers to.
    pub fn holder(&self) -> Option<NodeId> {
        if matches!(self.extent, Extent::Named(_)) { self.first() } else { Some(self.node) }
    }

    pub fn attribute(&self, name: &Str) -> Option<NodeId> {
        let holder = self.holder().filter(|_| self.extent != Extent::Children)?;
        self.at(holder, Extent::Attributes).members().find(|&id| self.document.borrow()[id].name == *name)
    }

    pub fn text(&self) -> Str {
        self.first().map(|id| self.document.borrow().text_of(id)).unwrap_or_default()
    }
}
