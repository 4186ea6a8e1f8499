//! The tree. Nodes live as long as their document, so an id is always valid, even after its node is removed.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Kind {
    #[default]
    Document,
    Element,
    Attribute,
    Text,
    CharacterData,
    Comment,
    Instruction,
    /// The document type declaration, as it was written.
    Doctype,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Namespace {
    /// Empty for a default namespace.
    pub prefix: Str,
    pub uri: Str,
}

#[derive(Clone, Default)]
pub struct Node {
    pub kind: Kind,
    pub name: Str,
    pub namespace: Option<Namespace>,
    /// An attribute's value, or the content of a node that has no children.
    pub text: Vec<u8>,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    pub attributes: Vec<NodeId>,
    pub declarations: Vec<Namespace>,
}

impl Node {
    pub fn named(kind: Kind, name: Str) -> Self {
        Self { kind, name, ..Self::default() }
    }

    pub fn holding(kind: Kind, text: &[u8]) -> Self {
        Self { kind, text: text.into(), ..Self::default() }
    }

    pub fn is_blank(&self) -> bool {
        self.text.iter().all(|byte| b" \t\r\n".contains(byte))
    }
}

#[derive(Clone)]
pub struct Document {
    nodes: Vec<Node>,
    pub version: Str,
    pub encoding: Option<Str>,
    pub standalone: Option<bool>,
}

impl core::ops::Index<NodeId> for Document {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl core::ops::IndexMut<NodeId> for Document {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0]
    }
}

impl Document {
    pub const TOP: NodeId = NodeId(0);

    pub fn new() -> Self {
        Self { nodes: alloc::vec![Node::default()], version: static_str!("1.0"), encoding: None, standalone: None }
    }

    pub fn root(&self) -> Option<NodeId> {
        self[Self::TOP].children.iter().copied().find(|&id| self[id].kind == Kind::Element)
    }

    pub fn append(&mut self, parent: NodeId, node: Node) -> NodeId {
        let (id, is_attribute) = (NodeId(self.nodes.len()), node.kind == Kind::Attribute);
        self.nodes.push(Node { parent: Some(parent), ..node });
        if is_attribute { &mut self[parent].attributes } else { &mut self[parent].children }.push(id);
        id
    }

    /// Adjacent text is one node.
    pub fn append_text(&mut self, parent: NodeId, text: &[u8]) {
        match self[parent].children.last().copied().filter(|&last| self[last].kind == Kind::Text) {
            Some(last) => self[last].text.extend_from_slice(text),
            None if text.is_empty() => {}
            None => _ = self.append(parent, Node::holding(Kind::Text, text)),
        }
    }

    pub fn remove(&mut self, id: NodeId) {
        if let Some(parent) = self[id].parent.take() {
            self[parent].children.retain(|&other| other != id);
            self[parent].attributes.retain(|&other| other != id);
        }
    }

    /// Replaces an attribute's value, or everything inside an element.
    pub fn set_text(&mut self, id: NodeId, text: &[u8]) {
        if self[id].kind == Kind::Attribute {
            return self[id].text = text.into();
        }
        core::mem::take(&mut self[id].children).into_iter().for_each(|child| self[child].parent = None);
        self.append_text(id, text);
    }

    /// An attribute's value, or the text directly inside an element.
    pub fn text_of(&self, id: NodeId) -> Str {
        if self[id].kind == Kind::Attribute {
            return Str::new(&self[id].text);
        }
        let children = self[id].children.iter().map(|&child| &self[child]);
        let parts: Vec<_> = children
            .filter(|child| matches!(child.kind, Kind::Text | Kind::CharacterData))
            .map(|child| &child.text[..])
            .collect();
        Str::concat(&parts)
    }

    /// The declarations that apply at a node, innermost first.
    pub fn namespaces_at(&self, id: NodeId) -> impl Iterator<Item = &Namespace> {
        core::iter::successors(Some(id), |&id| self[id].parent).flat_map(|id| &self[id].declarations)
    }

    /// An element and those inside it, in document order.
    pub fn subtree(&self, id: NodeId) -> impl Iterator<Item = &Node> {
        let mut pending = alloc::vec![id];
        core::iter::from_fn(move || {
            let node = &self[pending.pop()?];
            pending.extend(node.children.iter().rev().filter(|&&child| self[child].kind == Kind::Element));
            Some(node)
        })
    }
}
