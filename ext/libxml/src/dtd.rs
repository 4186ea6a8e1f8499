//! What a document type declares.

use std::collections::HashMap;
use std::rc::Rc;

use phpr_engine::prelude::*;

use crate::tree::{Details, ExternalId, Kind, Node};

#[derive(Clone)]
pub struct Entity {
    pub name: Str,
    /// `None` for an external one.
    pub replacement: Option<Rc<str>>,
    pub id: ExternalId,
    pub notation: Option<Str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    Fixed,
}

#[derive(Clone)]
pub struct AttributeRule {
    pub name: Str,
    /// A keyword, or `(a | b)`.
    pub kind: String,
    pub presence: Presence,
    pub default: Option<Str>,
}

impl AttributeRule {
    pub fn is_id(&self) -> bool {
        self.kind == "ID"
    }
}

#[derive(Clone, Default)]
pub struct Dtd {
    pub name: Str,
    pub id: ExternalId,
    /// The internal subset as it is written out, without its notations.
    pub subset: String,
    pub written_notations: String,
    /// With the place of each among the declarations.
    pub entities: HashMap<String, (usize, Entity)>,
    pub parameters: HashMap<String, Entity>,
    pub notations: Vec<(Str, ExternalId)>,
    /// Content models, by element.
    pub elements: HashMap<Vec<u8>, String>,
    pub attributes: HashMap<Vec<u8>, Vec<AttributeRule>>,
}

impl Dtd {
    pub fn attributes_of(&self, element: &[u8]) -> &[AttributeRule] {
        self.attributes.get(element).map_or(&[], |rules| rules)
    }

    pub fn attribute(&self, element: &[u8], name: &Str) -> Option<&AttributeRule> {
        self.attributes_of(element).iter().find(|rule| rule.name == *name)
    }

    pub fn entities_in_order(&self) -> impl Iterator<Item = &Entity> {
        let mut entities: Vec<_> = self.entities.values().collect();
        entities.sort_by_key(|(place, _)| *place);
        entities.into_iter().map(|(_, entity)| entity)
    }

    pub fn into_node(self: Rc<Self>) -> Node {
        let doctype = Node::with_details(Kind::Doctype, self.name.clone(), Some(Details::Doctype(self.clone())));
        for entity in self.entities_in_order() {
            let details = Details::External(entity.id.clone(), entity.notation.clone());
            let node = Node::with_details(Kind::Entity, entity.name.clone(), Some(details));
            node.content.set(entity.replacement.as_deref().unwrap_or_default().into());
            doctype.append(&node);
        }
        for (name, id) in &self.notations {
            doctype.append(&Node::with_details(
                Kind::Notation,
                name.clone(),
                Some(Details::External(id.clone(), None)),
            ));
        }
        doctype
    }
}

pub fn quoted(text: impl std::fmt::Display) -> String {
    match text.to_string() {
        text if !text.contains('"') => format!("\"{text}\""),
        text if !text.contains('\'') => format!("'{text}'"),
        text => format!("\"{}\"", text.replace('"', "&quot;")),
    }
}

/// With a space before it, if there is anything to write.
impl std::fmt::Display for ExternalId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.public, &self.system) {
            (Some(public), Some(system)) => write!(out, " PUBLIC {} {}", quoted(public), quoted(system)),
            (Some(public), None) => write!(out, " PUBLIC {}", quoted(public)),
            (None, Some(system)) => write!(out, " SYSTEM {}", quoted(system)),
            (None, None) => Ok(()),
        }
    }
}
