//! What a `SimpleXMLElement` stands for: one node, or some of a node's children or attributes.

use std::iter::successors;

use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::Namespace;
use phpr_ext_libxml::{Handle, Kind, Node};

#[derive(Clone, PartialEq, Eq)]
pub enum Extent {
    Itself,
    /// `$node->name`.
    Named(Str),
    Children,
    /// All of them, or the one that XPath found.
    Attributes(Option<Str>),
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
        match self {
            Self::Plain => node.prefix().is_empty(),
            Self::Prefix(prefix) => node.prefix() == *prefix,
            Self::Uri(uri) => node.is_in(uri),
        }
    }
}

#[derive(Clone)]
pub struct Selection {
    pub node: Handle,
    pub extent: Extent,
    pub filter: Filter,
    /// The member that its own iteration is at.
    pub cursor: Option<Handle>,
    pub xpath_namespaces: Vec<Namespace>,
}

impl NativeData for Selection {
    /// A clone of the root has a document of its own; that of another node is loose in the same one.
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        let document = self
            .node
            .parent()
            .filter(|parent| parent.kind == Kind::Document)
            .map(|document| document.copy(&document, true));
        let copy = document.as_ref().and_then(Node::root_element).unwrap_or_else(|| self.node.copy(&self.node, true));
        Some(Box::new(self.at(&copy, self.extent.clone())))
    }
}

/// The name under which a node is listed.
pub fn name_of(node: &Node) -> Str {
    if node.kind == Kind::Comment { static_str!("comment") } else { node.name.get() }
}

impl Selection {
    pub fn new(node: &Node, extent: Extent, filter: Filter) -> Self {
        Self { node: Handle::new(node), extent, filter, cursor: None, xpath_namespaces: Vec::new() }
    }

    pub fn of(vm: &mut Vm, object: &Object) -> Result<Self> {
        object
            .native::<Self>()
            .map(|selection| selection.clone())
            .ok_or_else(|| vm.error("SimpleXMLElement is not properly initialized"))
    }

    pub fn at(&self, node: &Node, extent: Extent) -> Self {
        Self::new(node, extent, self.filter.clone())
    }

    pub fn into_object(self, vm: &mut Vm, class: &'static Class) -> Result<Object> {
        vm.instantiate(class).inspect(|object| object.set_native(Box::new(self)))
    }

    pub fn is_attribute_list(&self) -> bool {
        matches!(self.extent, Extent::Attributes(_))
    }

    fn includes(&self, node: &Node) -> bool {
        let has_name = match &self.extent {
            Extent::Named(name) | Extent::Attributes(Some(name)) => node.is_named(name),
            _ => true,
        };
        matches!(node.kind, Kind::Element | Kind::Attribute) && has_name && self.filter.passes(node)
    }

    /// The member after `previous`, or the first. A single element has its children for members.
    pub fn member_after(&self, previous: Option<&Node>) -> Option<Node> {
        if self.is_attribute_list() {
            let attributes = self.node.attributes();
            let start =
                previous.map_or(Some(0), |previous| Some(attributes.iter().position(|it| it == previous)? + 1))?;
            return attributes.into_iter().skip(start).find(|node| self.includes(node));
        }
        successors(previous.map_or_else(|| self.node.first_child(), Node::next_sibling), Node::next_sibling)
            .find(|node| self.includes(node))
    }

    pub fn members(&self) -> impl Iterator<Item = Node> {
        successors(self.member_after(None), |member| self.member_after(Some(member)))
    }

    /// `$selection[$index]`.
    pub fn nth(&self, index: i64) -> Option<Node> {
        match self.extent {
            Extent::Itself => (index == 0).then(|| self.node.node()),
            _ => (0..usize::try_from(index).ok()?)
                .try_fold(self.member_after(None)?, |member, _| self.member_after(Some(&member))),
        }
    }

    /// The node that it stands for when it is used as one.
    pub fn first(&self) -> Option<Node> {
        self.nth(0)
    }

    /// The node whose children or attributes a name refers to.
    pub fn holder(&self) -> Option<Node> {
        if matches!(self.extent, Extent::Named(_)) { self.first() } else { Some(self.node.node()) }
    }

    pub fn attribute(&self, name: &Str) -> Option<Node> {
        let holder = self.holder().filter(|_| self.extent != Extent::Children)?;
        holder.find_attribute(|it| {
            it.is_named(name) && self.filter.passes(it) && (!self.is_attribute_list() || self.includes(it))
        })
    }

    pub fn text(&self) -> Str {
        let text = |node: Node| if node.first_child().is_some() { node.direct_text() } else { node.content.get() };
        self.first().map(text).unwrap_or_default()
    }
}
