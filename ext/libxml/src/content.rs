//! Reading, writing and copying what nodes hold.

use std::rc::Rc;

use phpr_engine::prelude::*;

use crate::dtd::Dtd;
use crate::namespace::XML_URI;
use crate::syntax::{Reference, is_blank, reference_at};
use crate::tree::{Details, DocumentInfo, Kind, Node};

/// A step of a walk through a subtree.
pub enum Step {
    Enter(Node),
    /// Every node is left, even one with no children.
    Leave(Node),
}

pub struct Walk {
    top: Node,
    next: Option<Step>,
}

impl Walk {
    /// Goes on after `node`, which was just entered and is never left.
    pub fn pass_over(&mut self, node: &Node) {
        self.next = match node.next_sibling() {
            _ if *node == self.top => None,
            Some(sibling) => Some(Step::Enter(sibling)),
            None => node.parent().map(Step::Leave),
        };
    }
}

impl Iterator for Walk {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let step = self.next.take()?;
        match &step {
            Step::Enter(node) => self.next = Some(node.first_child().map_or(Step::Leave(node.clone()), Step::Enter)),
            Step::Leave(node) => self.pass_over(node),
        }
        Some(step)
    }
}

impl Node {
    pub fn walk(&self) -> Walk {
        Walk { top: self.clone(), next: Some(Step::Enter(self.clone())) }
    }

    pub fn is_element(&self) -> bool {
        self.kind == Kind::Element
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::CharacterData)
    }

    /// Text, or a reference to some.
    pub fn gives_text(&self) -> bool {
        self.is_text() || self.kind == Kind::EntityReference
    }

    pub fn is_blank(&self) -> bool {
        self.is_text() && is_blank(&self.content.borrow())
    }

    pub fn is_named(&self, name: impl AsRef<[u8]>) -> bool {
        self.name.borrow().as_bytes() == name.as_ref()
    }

    pub fn elements(&self) -> impl Iterator<Item = Self> + use<> {
        self.children().filter(Self::is_element)
    }

    pub fn root_element(&self) -> Option<Self> {
        self.document()?.elements().next()
    }

    /// Reads or changes the record of its document.
    pub fn info<T>(&self, action: impl FnOnce(&mut DocumentInfo) -> T) -> T {
        match self.document().as_ref().and_then(|document| document.details.as_deref()) {
            Some(Details::Document(info)) => action(&mut info.borrow_mut()),
            _ => action(&mut DocumentInfo::default()),
        }
    }

    pub fn doctype(&self) -> Option<Self> {
        self.document()?.children().find(|child| child.kind == Kind::Doctype)
    }

    /// Of a doctype.
    pub fn dtd(&self) -> Option<Rc<Dtd>> {
        match self.details.as_deref()? {
            Details::Doctype(dtd) => Some(dtd.clone()),
            _ => None,
        }
    }

    /// An empty `uri` is no namespace.
    pub fn attribute(&self, uri: impl AsRef<[u8]>, name: impl AsRef<[u8]>) -> Option<Self> {
        self.find_attribute(|attribute| attribute.is_named(&name) && attribute.is_in(&uri))
    }

    pub fn attribute_value(&self, name: &str) -> Option<Str> {
        self.attribute("", name).map(|attribute| attribute.text())
    }

    /// The nearest `xml:lang`, `xml:space` or the like.
    pub fn inherited(&self, name: &str) -> Option<Str> {
        self.lineage().find_map(|node| node.attribute(XML_URI, name)).map(|attribute| attribute.text())
    }

    /// Adds an attribute, which is an ID if the document says so.
    pub fn add_attribute(&self, attribute: &Self, before: Option<&Self>) {
        self.insert(attribute, before);
        let is_declared = || {
            let declared =
                self.doctype()?.dtd()?.attribute(&self.qualified_name(), &attribute.qualified_name())?.is_id();
            Some(declared)
        };
        let is_id = attribute.is_named("id") && (attribute.is_in(XML_URI) || self.info(|info| info.is_html));
        attribute.is_id.set(is_id || is_declared() == Some(true));
    }

    pub fn element_with_id(&self, id: &[u8]) -> Option<Self> {
        let has_id = |attribute: &Self| attribute.is_id.get() && attribute.text().as_bytes() == id;
        self.document()?.subtree().find(|node| node.find_attribute(has_id).is_some())
    }

    fn joined(nodes: impl Iterator<Item = Self>) -> Str {
        let mut parts = nodes.filter(Self::gives_text);
        let mut text = parts.next().map(|part| part.content.get()).unwrap_or_default();
        parts.for_each(|part| text.append(&part.content.borrow()));
        text
    }

    /// All the text inside it, or its own content.
    pub fn text(&self) -> Str {
        match self.kind {
            Kind::Element | Kind::Attribute | Kind::Document | Kind::Fragment => Self::joined(self.subtree()),
            _ => self.content.get(),
        }
    }

    /// The text of its own children.
    pub fn direct_text(&self) -> Str {
        Self::joined(self.children())
    }

    pub fn remove_children(&self) {
        while let Some(child) = self.first_child() {
            child.detach();
        }
    }

    pub fn set_text(&self, text: &Str) {
        if !matches!(self.kind, Kind::Element | Kind::Attribute | Kind::Fragment) {
            self.content.set(text.clone());
            return;
        }
        self.remove_children();
        if !text.is_empty() || self.kind == Kind::Attribute {
            self.append(&Self::holding(Kind::Text, text.clone()));
        }
    }

    /// Adds to the last child, if that is text.
    pub fn append_text(&self, text: &[u8]) {
        match self.last_child().filter(|last| last.kind == Kind::Text) {
            Some(last) => last.content.borrow_mut().append(text),
            None if text.is_empty() => {}
            None => self.append(&Self::holding(Kind::Text, Str::new(text))),
        }
    }

    pub fn new_reference(&self, name: Str) -> Self {
        let reference = Self::named(Kind::EntityReference, name.clone());
        let entity = self.doctype().and_then(|doctype| doctype.find_attribute(|entity| entity.is_named(&name)));
        reference.content.set(entity.map(|entity| entity.text()).unwrap_or_default());
        reference
    }

    /// Replaces its children by text in which references count.
    pub fn set_escaped_text(&self, mut text: &[u8]) {
        self.remove_children();
        while let Some(ampersand) = text.iter().position(|&byte| byte == b'&') {
            self.append_text(&text[..ampersand]);
            text = &text[ampersand + 1..];
            let Some(end) = text.iter().position(|&byte| byte == b';') else { break };
            match reference_at(&String::from_utf8_lossy(&text[..=end])) {
                Ok((Reference::Character(character), _)) => {
                    self.append_text(character.encode_utf8(&mut [0; 4]).as_bytes());
                }
                _ if end == 0 || text[0] == b'#' => {}
                _ => self.append(&self.new_reference(Str::new(&text[..end]))),
            }
            text = &text[end + 1..];
        }
        self.append_text(text);
    }

    fn bare_copy(&self) -> Self {
        let copy = match self.kind {
            Kind::Document => Self::new_document(self.info(|info| info.clone())),
            kind => Self::with_details(kind, self.name.get(), self.details.as_deref().cloned()),
        };
        copy.namespace.set(self.namespace.get());
        copy.content.set(self.content.get());
        copy.declarations.set(self.declarations.get());
        copy.line.set(self.line.get());
        copy.is_id.set(self.is_id.get());
        copy
    }

    /// A copy without a parent, in the document of `home`. It declares the namespaces that it needs.
    pub fn copy(&self, home: &Self, is_deep: bool) -> Self {
        let top = self.bare_copy();
        if top.kind != Kind::Document {
            top.move_to_document_of(home);
        }
        self.attributes().iter().for_each(|attribute| top.append(&attribute.copy(&top, true)));
        let mut parent = top.clone();
        for step in self.walk().skip(1).take_while(|_| is_deep || self.kind == Kind::Attribute) {
            match step {
                Step::Enter(node) => {
                    let copy = node.bare_copy();
                    parent.append(&copy);
                    node.attributes().iter().for_each(|attribute| copy.append(&attribute.copy(&copy, true)));
                    parent = copy;
                }
                Step::Leave(_) => parent = parent.parent().unwrap_or(parent),
            }
        }
        if !top.info(|info| info.settings.follows_standard) {
            top.declare_missing_namespaces();
        }
        top
    }

    pub fn base_uri(&self) -> Option<Str> {
        let bases: Vec<_> = self.lineage().filter_map(|node| node.attribute(XML_URI, "base")).collect();
        let resolve = |base: Option<Str>, own: &Self| Some(crate::files::resolve(base.as_ref(), &own.text()));
        bases.iter().rev().fold(self.info(|info| info.uri.clone()), resolve)
    }
}
