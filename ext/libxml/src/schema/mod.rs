//! XML Schema 1.0. A schema is kept as the trees of its documents, and a type is worked out when it is first needed.

mod atoms;
mod complex;
mod identity;
mod instance;
mod simple;

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use phpr_engine::prelude::*;

use crate::builder::parse_document;
use crate::errors::{Code, Fault, Level, Style};
use crate::files;
use crate::namespace::split_name;
use crate::options::{LIBXML_NO_XXE, LIBXML_NOENT, Options};
use crate::tree::{ExternalId, Node};

const XSD_URI: &str = "http://www.w3.org/2001/XMLSchema";
/// How deeply definitions may refer to one another, which also ends circular ones.
const MAX_DEPTH: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Name {
    uri: Str,
    local: Str,
}

impl Name {
    fn of(node: &Node) -> Self {
        Self { uri: node.uri().unwrap_or_default(), local: node.name.get() }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.uri.is_empty() { self.local.fmt(out) } else { write!(out, "{{{}}}{}", self.uri, self.local) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    Element,
    Attribute,
    Type,
    Group,
    AttributeGroup,
}

#[derive(Clone, PartialEq)]
enum Type {
    Builtin(Str),
    /// A `simpleType` or a `complexType`.
    Defined(Node),
}

#[derive(Default)]
pub struct Schema {
    /// Each with its target namespace, which an included one may have from its includer.
    documents: Vec<(Node, Str)>,
    components: HashMap<(Space, Name), Node>,
    /// What each redefining component replaced, by its address.
    redefined: HashMap<usize, Node>,
    complex_types: HashMap<usize, Rc<complex::Complex>>,
}

fn parts(node: &Node) -> impl Iterator<Item = Node> + use<> {
    node.elements().filter(|child| child.is_in(XSD_URI) && !child.is_named("annotation"))
}

fn part(node: &Node, names: &[&str]) -> Option<Node> {
    parts(node).find(|child| names.iter().any(|name| child.is_named(name)))
}

fn is_true(node: &Node, attribute: &str) -> bool {
    node.attribute_value(attribute).is_some_and(|value| matches!(value.trim_ascii(), b"true" | b"1"))
}

/// What a qualified name means at `node`.
fn expand(node: &Node, written: &[u8]) -> Name {
    let (prefix, local) = split_name(&written.trim_ascii().into());
    Name { uri: node.namespace_with_prefix(&prefix).map(|namespace| namespace.uri).unwrap_or_default(), local }
}

fn space_of(node: &Node) -> Option<Space> {
    Some(match node.name.get().as_bytes() {
        b"element" => Space::Element,
        b"attribute" => Space::Attribute,
        b"simpleType" | b"complexType" => Space::Type,
        b"group" => Space::Group,
        b"attributeGroup" => Space::AttributeGroup,
        _ => return None,
    })
}

impl Schema {
    /// `None` has been reported.
    pub fn load(vm: &mut Vm, source: Option<&[u8]>, file: Option<&Str>) -> Result<Option<Self>> {
        let mut schema = Self::default();
        let name = file.cloned().unwrap_or_else(|| "in_memory_buffer".into());
        let faults = match source {
            Some(source) => {
                schema.add_document(vm, source, &name, None)?.map_or_else(|| schema.unresolved(), |fault| vec![fault])
            }
            None => vec![Fault::new(
                Level::Error,
                Code::SchemaNotLoaded,
                format!("Failed to locate the main schema resource at '{name}'."),
            )],
        };
        let is_sound = faults.is_empty();
        faults.into_iter().for_each(|fault| fault.report(vm, Style::Bare));
        vm.check().map(|()| is_sound.then_some(schema))
    }

    fn add_document(&mut self, vm: &mut Vm, source: &[u8], uri: &Str, includer: Option<&Str>) -> Result<Option<Fault>> {
        vm.require_native_stack()?;
        let refuse = |code, message: String| Ok(Some(Fault::new(Level::Error, code, message)));
        let file = Some(uri).filter(|uri| **uri != "in_memory_buffer");
        let Some(document) =
            parse_document(vm, source, file, Options(LIBXML_NOENT | LIBXML_NO_XXE), Style::Excerpt(source))?
        else {
            return refuse(Code::SchemaNotLoaded, format!("Failed to parse the XML resource '{uri}'."));
        };
        let Some(root) = document.root_element().filter(|root| root.is_named("schema") && root.is_in(XSD_URI)) else {
            return refuse(Code::NotASchema, format!("The XML document '{uri}' is not a schema document."));
        };
        let target = root.attribute_value("targetNamespace").or(includer.cloned()).unwrap_or_default();
        self.documents.push((document, target.clone()));
        for child in parts(&root) {
            if let Some(location) =
                child.attribute_value("schemaLocation").map(|location| files::resolve(file, &location))
            {
                let imported = child.is_named("import").then(|| child.attribute_value("namespace").unwrap_or_default());
                let is_known = self.documents.iter().any(|(known, known_target)| match &imported {
                    Some(namespace) => namespace == known_target,
                    None => *known_target == target && known.info(|info| info.uri.as_ref() == Some(&location)),
                });
                let id = ExternalId { public: None, system: Some(location.clone()) };
                let fault = match if is_known { None } else { files::read_external(vm, &id, Default::default())? } {
                    Some(source) => self.add_document(vm, &source, &location, imported.is_none().then_some(&target))?,
                    None if is_known || imported.is_some() => None,
                    None => {
                        return refuse(
                            Code::SchemaNotLoaded,
                            format!(
                                "Element '{}': Failed to load the document '{location}' for inclusion.",
                                Name::of(&child)
                            ),
                        );
                    }
                };
                if fault.is_some() {
                    return Ok(fault);
                }
            }
            for component in if child.is_named("redefine") { parts(&child).collect() } else { vec![child] } {
                let Some((space, local)) = space_of(&component).zip(component.attribute_value("name")) else {
                    continue;
                };
                let replaced = self.components.insert((space, Name { uri: target.clone(), local }), component.clone());
                self.redefined.extend(replaced.map(|replaced| (component.address(), replaced)));
            }
        }
        Ok(None)
    }

    /// The references that lead nowhere.
    fn unresolved(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        let is_definition = |node: &Node| {
            node.is_element() && node.is_in(XSD_URI) && !node.lineage().any(|it| it.is_named("annotation"))
        };
        for node in self.documents.iter().flat_map(|(document, _)| document.subtree()).filter(is_definition) {
            for attribute in ["type", "base", "itemType", "ref"] {
                let Some(written) = node.attribute_value(attribute) else { continue };
                let (is_found, what) = match space_of(&node).filter(|_| attribute == "ref") {
                    None => (self.type_named(&node, &written).is_some(), "type definition"),
                    Some(space) => (
                        self.find(space, &node, &written).is_some(),
                        match space {
                            Space::Element => "element declaration",
                            Space::Attribute => "attribute declaration",
                            Space::Group => "model group definition",
                            _ => "attribute group definition",
                        },
                    ),
                };
                if !is_found {
                    let subject = match node.attribute_value("name") {
                        Some(_) => format!("{} decl. '{}'", node.name.get(), self.declared_name(&node)),
                        None => format!("Element '{}'", Name::of(&node)),
                    };
                    let name = expand(&node, &written);
                    let message = format!(
                        "{subject}, attribute '{attribute}': The QName value '{name}' does not resolve to a(n) {what}."
                    );
                    faults.push(Fault::about(&node, Code::UnresolvedComponent, message));
                }
            }
        }
        faults
    }

    fn target_of(&self, node: &Node) -> Str {
        let own = node.document();
        self.documents
            .iter()
            .find(|(document, _)| Some(document) == own.as_ref())
            .map(|(_, target)| target.clone())
            .unwrap_or_default()
    }

    /// The name that a declaration or a definition gives.
    fn declared_name(&self, node: &Node) -> Name {
        let is_global = node.parent().is_some_and(|parent| parent.is_named("schema") || parent.is_named("redefine"));
        let usual = || {
            node.root_element()?.attribute_value(if node.is_named("element") {
                "elementFormDefault"
            } else {
                "attributeFormDefault"
            })
        };
        let is_qualified =
            is_global || node.attribute_value("form").or_else(usual).is_some_and(|form| form == "qualified");
        Name {
            uri: if is_qualified { self.target_of(node) } else { Str::empty() },
            local: node.attribute_value("name").unwrap_or_default(),
        }
    }

    /// The component that a name refers to at `node`.
    fn find(&self, space: Space, node: &Node, written: &[u8]) -> Option<Node> {
        let mut name = expand(node, written);
        if name.uri.is_empty() && node.root_element()?.attribute_value("targetNamespace").is_none() {
            name.uri = self.target_of(node);
        }
        let found = self.components.get(&(space, name))?;
        // Inside a redefinition, its own name is that of the original.
        let original = self
            .redefined
            .get(&found.address())
            .filter(|_| !node.is_named("element") && node.lineage().any(|it| it == *found));
        Some(original.unwrap_or(found).clone())
    }

    /// The declaration or definition that `node` is, or refers to.
    fn dereference(&self, node: &Node) -> Option<Node> {
        node.attribute_value("ref").map_or(Some(node.clone()), |name| self.find(space_of(node)?, node, &name))
    }

    fn type_named(&self, node: &Node, written: &[u8]) -> Option<Type> {
        match expand(node, written) {
            Name { uri, local } if uri == XSD_URI && atoms::exists(&local) => Some(Type::Builtin(local)),
            _ => self.find(Space::Type, node, written).map(Type::Defined),
        }
    }

    /// The type that `node` names in an attribute, or has inside it.
    fn type_at(&self, node: &Node, attribute: &str) -> Option<Type> {
        match node.attribute_value(attribute) {
            Some(name) => self.type_named(node, &name),
            None => part(node, &["simpleType", "complexType"]).map(Type::Defined),
        }
    }

    /// The `restriction` or `extension` by which a type is derived.
    fn derivation(definition: &Node) -> Option<Node> {
        let content = part(definition, &["simpleContent", "complexContent"]);
        part(content.as_ref().unwrap_or(definition), &["restriction", "extension"])
    }

    fn base_of(&self, derived: &Type) -> Option<Type> {
        match derived {
            Type::Builtin(name) => atoms::base_of(name).map(|base| Type::Builtin(base.into())),
            Type::Defined(definition) => self.type_at(&Self::derivation(definition)?, "base"),
        }
    }

    /// The type and those that it derives from.
    fn ancestry(&self, start: &Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(start.clone()), |derived| self.base_of(derived)).take(MAX_DEPTH)
    }
}
