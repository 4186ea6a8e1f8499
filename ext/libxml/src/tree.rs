//! The tree that DOM, SimpleXML and XMLReader share.
//!
//! A node owns its first child, its next sibling and its attributes; every other link is weak. So a detached subtree
//! goes when its top does, and whatever a script still holds of it is left without a parent, as in PHP.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::iter::successors;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use phpr_engine::prelude::*;

use crate::dtd::Dtd;
use crate::namespace::Namespace;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Element,
    /// Its value is in its children.
    Attribute,
    Text,
    CharacterData,
    /// Its content is the text that the entity stands for.
    EntityReference,
    Entity,
    Instruction,
    Comment,
    Document,
    Doctype,
    Fragment,
    Notation,
    /// A declaration, made into a node on demand. Its name is the prefix, and its content the URI.
    Namespace,
}

/// A value that can be changed through a shared node.
#[derive(Default, Clone)]
pub struct Field<T>(RefCell<T>);

impl<T: Clone> Field<T> {
    pub fn get(&self) -> T {
        self.0.borrow().clone()
    }

    pub fn set(&self, value: T) -> T {
        self.0.replace(value)
    }

    pub fn borrow(&self) -> Ref<'_, T> {
        self.0.borrow()
    }

    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        self.0.borrow_mut()
    }
}

/// What a `DOMDocument` keeps when it loads another document.
#[derive(Clone, Default)]
pub struct Settings {
    pub formats_output: bool,
    pub validates_on_parse: bool,
    pub resolves_externals: bool,
    pub drops_blanks: bool,
    pub recovers: bool,
    pub substitutes_entities: bool,
    pub warns_instead_of_throwing: bool,
    /// Its nodes are of the classes in the `Dom\` namespace.
    pub follows_standard: bool,
    /// Built-in node classes, and those that stand in for them.
    pub classes: Vec<(&'static Class, &'static Class)>,
}

#[derive(Clone, Default)]
pub struct DocumentInfo {
    pub version: Option<Str>,
    pub encoding: Option<Str>,
    pub standalone: Option<bool>,
    pub uri: Option<Str>,
    pub is_html: bool,
    /// It is HTML that browsers would show in quirks mode.
    pub has_quirks: bool,
    pub settings: Settings,
}

#[derive(Clone, Default)]
pub struct ExternalId {
    pub public: Option<Str>,
    pub system: Option<Str>,
}

#[derive(Clone)]
pub enum Details {
    Document(Field<DocumentInfo>),
    Doctype(Rc<Dtd>),
    /// Of an entity, with its notation, or of a notation.
    External(ExternalId, Option<Str>),
}

pub struct Data {
    pub kind: Kind,
    /// The local name, if it has a namespace.
    pub name: Field<Str>,
    pub namespace: Field<Option<Namespace>>,
    pub content: Field<Str>,
    pub declarations: Field<Vec<Namespace>>,
    pub line: Cell<u32>,
    pub is_id: Cell<bool>,
    /// It was written as `<name/>`.
    pub is_empty_tag: Cell<bool>,
    /// The id of the DOM object that stands for it.
    pub wrapper: Cell<Option<u32>>,
    pub details: Option<Box<Details>>,
    /// The fragment that holds the contents of an HTML `template`.
    pub template: Field<Option<Node>>,
    /// A doctype has its entities and notations here.
    attributes: Field<Vec<Node>>,
    parent: Field<Weak<Data>>,
    previous: Field<Weak<Data>>,
    last: Field<Weak<Data>>,
    owner: Field<Weak<Data>>,
    first: Field<Option<Node>>,
    next: Field<Option<Node>>,
    handles: Cell<u32>,
    /// The owner, while there are handles.
    held_owner: Field<Option<Node>>,
    /// Of a document: counts the changes to the shape of its trees.
    revision: Cell<u64>,
    /// The place in document order, and the revision at which it was worked out.
    order: Cell<(u32, u64)>,
}

impl Drop for Data {
    /// Takes the subtree apart in a loop, since it may be of any depth and length.
    fn drop(&mut self) {
        let mut chains = Vec::new();
        let mut next = self.first.set(None);
        while let Some(node) = next.take().or_else(|| chains.pop()) {
            node.previous.set(Weak::new());
            next = node.next.set(None);
            if Rc::strong_count(&node.0) == 1 {
                chains.extend(node.first.set(None).into_iter().chain(node.template.set(None)));
            }
        }
    }
}

#[derive(Clone)]
pub struct Node(Rc<Data>);

impl Deref for Node {
    type Target = Data;

    fn deref(&self) -> &Data {
        &self.0
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

fn follow(link: &Field<Weak<Data>>) -> Option<Node> {
    link.borrow().upgrade().map(Node)
}

fn weak(node: Option<&Node>) -> Weak<Data> {
    node.map(|node| Rc::downgrade(&node.0)).unwrap_or_default()
}

impl Node {
    pub fn with_details(kind: Kind, name: Str, details: Option<Details>) -> Self {
        Self(Rc::new(Data {
            kind,
            name: Field(name.into()),
            namespace: Field::default(),
            content: Field::default(),
            declarations: Field::default(),
            line: Cell::new(0),
            is_id: Cell::new(false),
            is_empty_tag: Cell::new(false),
            wrapper: Cell::new(None),
            details: details.map(Box::new),
            template: Field::default(),
            attributes: Field::default(),
            parent: Field::default(),
            previous: Field::default(),
            last: Field::default(),
            owner: Field::default(),
            first: Field::default(),
            next: Field::default(),
            handles: Cell::new(0),
            held_owner: Field::default(),
            revision: Cell::new(1),
            order: Cell::new((0, 0)),
        }))
    }

    pub fn named(kind: Kind, name: Str) -> Self {
        Self::with_details(kind, name, None)
    }

    pub fn holding(kind: Kind, content: Str) -> Self {
        let node = Self::named(kind, Str::empty());
        node.content.set(content);
        node
    }

    pub fn instruction(target: Str, data: Str) -> Self {
        let node = Self::holding(Kind::Instruction, data);
        node.name.set(target);
        node
    }

    pub fn new_attribute(name: Str, namespace: Option<Namespace>, value: Str) -> Self {
        let attribute = Self::named(Kind::Attribute, name);
        attribute.namespace.set(namespace);
        attribute.append(&Self::holding(Kind::Text, value));
        attribute
    }

    pub fn new_document(info: DocumentInfo) -> Self {
        let document = Self::with_details(Kind::Document, Str::empty(), Some(Details::Document(Field(info.into()))));
        document.owner.set(weak(Some(&document)));
        document
    }

    pub fn namespace_node(&self, namespace: &Namespace) -> Self {
        let node = Self::holding(Kind::Namespace, namespace.uri.clone());
        node.name.set(namespace.prefix.clone());
        node.parent.set(weak(Some(self)));
        node.owner.set(self.owner.get());
        node
    }

    /// Tells nodes apart, for as long as they live.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn parent(&self) -> Option<Self> {
        follow(&self.parent)
    }

    pub fn first_child(&self) -> Option<Self> {
        self.first.get()
    }

    pub fn last_child(&self) -> Option<Self> {
        follow(&self.last)
    }

    pub fn next_sibling(&self) -> Option<Self> {
        self.next.get()
    }

    pub fn previous_sibling(&self) -> Option<Self> {
        follow(&self.previous)
    }

    /// A document is its own.
    pub fn document(&self) -> Option<Self> {
        follow(&self.owner)
    }

    pub fn attributes(&self) -> Vec<Self> {
        self.attributes.get()
    }

    pub fn attribute_at(&self, index: usize) -> Option<Self> {
        self.attributes.borrow().get(index).cloned()
    }

    pub fn find_attribute(&self, test: impl Fn(&Self) -> bool) -> Option<Self> {
        self.attributes.borrow().iter().find(|attribute| test(attribute)).cloned()
    }

    pub fn children(&self) -> impl Iterator<Item = Self> + use<> {
        successors(self.first_child(), Self::next_sibling)
    }

    /// Itself first.
    pub fn lineage(&self) -> impl Iterator<Item = Self> + use<> {
        successors(Some(self.clone()), Self::parent)
    }

    /// The next node in document order that is not inside this one, but is inside `top`.
    pub fn next_outside(&self, top: &Self) -> Option<Self> {
        self.lineage().take_while(|node| node != top).find_map(|node| node.next_sibling())
    }

    pub fn next_within(&self, top: &Self) -> Option<Self> {
        self.first_child().or_else(|| self.next_outside(top))
    }

    /// Itself and its descendants, in document order.
    pub fn subtree(&self) -> impl Iterator<Item = Self> + use<> {
        let top = self.clone();
        successors(Some(self.clone()), move |node| node.next_within(&top))
    }

    pub fn revision(&self) -> Option<u64> {
        self.document().map(|document| document.revision.get())
    }

    pub fn note_change(&self) {
        if let Some(document) = self.document() {
            document.revision.update(|revision| revision + 1);
        }
    }

    /// Orders the nodes of one tree. The tree is numbered when it is first asked after a change.
    pub fn order(&self) -> u32 {
        let revision = self.revision();
        if revision != Some(self.order.get().1) {
            let mut place = 0;
            let mut number = |node: &Self| {
                place += 1;
                node.order.set((place, revision.unwrap_or(0)));
            };
            for node in self.lineage().last().iter().flat_map(Self::subtree) {
                number(&node);
                node.attributes.borrow().iter().flat_map(Self::subtree).for_each(|part| number(&part));
            }
        }
        self.order.get().0
    }

    pub fn detach(&self) {
        let Some(parent) = self.parent.set(Weak::new()).upgrade().map(Node) else { return };
        parent.note_change();
        if self.kind == Kind::Attribute {
            self.is_id.set(false);
            return parent.attributes.borrow_mut().retain(|other| other != self);
        }
        let (previous, next) = (self.previous.set(Weak::new()), self.next.set(None));
        next.as_ref().map_or(&parent.last, |next| &next.previous).set(previous.clone());
        previous.upgrade().as_ref().map_or(&parent.first, |previous| &previous.next).set(next);
    }

    /// Moves `child` here, and to this document. `before` is another child, and `child` no ancestor.
    pub fn insert(&self, child: &Self, before: Option<&Self>) {
        child.detach();
        child.move_to_document_of(self);
        child.parent.set(weak(Some(self)));
        self.note_change();
        if matches!(child.kind, Kind::Attribute | Kind::Entity | Kind::Notation) {
            let mut attributes = self.attributes.borrow_mut();
            let index = before.and_then(|before| attributes.iter().position(|other| other == before));
            let index = index.unwrap_or(attributes.len());
            return attributes.insert(index, child.clone());
        }
        let previous = before.map_or(&self.last, |before| &before.previous).set(weak(Some(child)));
        child.next.set(before.cloned());
        previous.upgrade().as_ref().map_or(&self.first, |previous| &previous.next).set(Some(child.clone()));
        child.previous.set(previous);
    }

    pub fn append(&self, child: &Self) {
        self.insert(child, None);
    }

    /// For a node without a parent.
    pub fn move_to_document_of(&self, other: &Self) {
        let owner = other.owner.get();
        if self.owner.borrow().ptr_eq(&owner) {
            return;
        }
        let adopt = |node: &Self| {
            node.owner.set(owner.clone());
            node.order.set((0, 0));
            if node.handles.get() > 0 {
                node.held_owner.set(node.document());
            }
        };
        for node in self.subtree() {
            adopt(&node);
            node.attributes.borrow().iter().flat_map(Self::subtree).for_each(|part| adopt(&part));
        }
    }
}

/// A node that keeps its document alive. Objects hold these.
pub struct Handle(Node);

impl Handle {
    pub fn new(node: &Node) -> Self {
        if node.handles.replace(node.handles.get() + 1) == 0 && node.kind != Kind::Document {
            node.held_owner.set(node.document());
        }
        Self(node.clone())
    }

    pub fn node(&self) -> Node {
        self.0.clone()
    }
}

impl Clone for Handle {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Deref for Handle {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.0.handles.replace(self.0.handles.get() - 1) == 1 {
            self.0.held_owner.set(None);
        }
    }
}

/// The native state of a DOM node object.
pub struct Wrapped {
    pub handle: Handle,
    /// The objects that its properties have given, and must give again.
    pub parts: Vec<(&'static str, Value)>,
}

impl NativeData for Wrapped {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.parts.iter().for_each(|(_, part)| visitor(part));
    }
}

impl Drop for Wrapped {
    fn drop(&mut self) {
        self.handle.wrapper.set(None);
    }
}
