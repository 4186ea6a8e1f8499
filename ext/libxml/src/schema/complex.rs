//! Working out what a complex type allows.

use std::rc::Rc;

use phpr_engine::prelude::*;

use super::{MAX_DEPTH, Name, Schema, Space, Type, is_true, part, parts};
use crate::model::Model;
use crate::syntax::collapsed;
use crate::tree::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Processing {
    Strict,
    Lax,
    Skip,
}

#[derive(Clone)]
pub struct Wildcard {
    /// An empty one is no namespace.
    uris: Vec<Str>,
    /// Whether it allows all but those.
    excludes: bool,
    pub processing: Processing,
}

impl Wildcard {
    const ANY: Self = Self { uris: Vec::new(), excludes: true, processing: Processing::Lax };

    pub fn allows(&self, uri: &Str) -> bool {
        self.uris.contains(uri) != self.excludes
    }
}

#[derive(Clone)]
pub enum Term {
    Element(Name, Node),
    Any(Wildcard),
}

impl Term {
    pub fn fits(&self, name: &Name) -> bool {
        match self {
            Self::Element(declared, _) => declared == name,
            Self::Any(wildcard) => wildcard.allows(&name.uri),
        }
    }

    /// As an error lists it.
    pub fn descriptions(&self) -> Vec<String> {
        let any_in = |uri: &Str| Name { uri: uri.clone(), local: "*".into() }.to_string();
        match self {
            Self::Element(name, _) => vec![name.to_string()],
            Self::Any(Wildcard { uris, excludes: false, .. }) => uris.iter().map(any_in).collect(),
            Self::Any(Wildcard { uris, .. }) if uris.is_empty() => vec!["{*}*".into(), "*".into()],
            Self::Any(Wildcard { uris, .. }) => vec![format!("##other{}", any_in(&uris[0]))],
        }
    }
}

#[derive(Clone)]
pub struct AttributeUse {
    pub name: Name,
    /// Where it is used, which may be its declaration.
    pub usage: Node,
    pub declaration: Node,
}

#[derive(Clone, Default)]
pub struct Complex {
    /// Its content is a value of the type itself.
    pub is_simple: bool,
    pub is_mixed: bool,
    pub model: Option<Rc<Model<Term>>>,
    pub attributes: Vec<AttributeUse>,
    pub wildcards: Vec<Wildcard>,
}

impl Schema {
    fn wildcard(&self, node: &Node) -> Wildcard {
        let processing = match node.attribute_value("processContents").unwrap_or_default().as_bytes() {
            b"lax" => Processing::Lax,
            b"skip" => Processing::Skip,
            _ => Processing::Strict,
        };
        let uri = |word: &[u8]| match word {
            b"##targetNamespace" => self.target_of(node),
            b"##local" => Str::empty(),
            _ => word.into(),
        };
        match &collapsed(&node.attribute_value("namespace").unwrap_or_else(|| "##any".into()))[..] {
            b"##any" => Wildcard { processing, ..Wildcard::ANY },
            b"##other" => Wildcard { uris: vec![self.target_of(node), Str::empty()], excludes: true, processing },
            list => Wildcard { uris: list.split(|&byte| byte == b' ').map(uri).collect(), excludes: false, processing },
        }
    }

    /// The element that a declaration may stand in for, and so on.
    pub(super) fn heads(&self, declaration: &Node) -> impl Iterator<Item = Node> {
        let head = |member: &Node| self.find(Space::Element, member, &member.attribute_value("substitutionGroup")?);
        std::iter::successors(head(declaration), head).take(MAX_DEPTH)
    }

    /// `open` has the groups that it is inside, none of which can be entered again.
    fn particle(&self, node: &Node, open: &mut Vec<Node>) -> Option<Rc<Model<Term>>> {
        let target = self.dereference(node).filter(|target| !open.contains(target) && open.len() < MAX_DEPTH)?;
        open.push(target.clone());
        let inner: Vec<_> =
            parts(&target).filter(|_| !target.is_named("element")).filter_map(|it| self.particle(&it, open)).collect();
        open.pop();
        let one = |declaration: &Node| Model::One(Term::Element(self.declared_name(declaration), declaration.clone()));
        let model = match node.name.get().as_bytes() {
            b"element" if target != *node => {
                let mut members: Vec<_> =
                    self.components.values().filter(|it| self.heads(it).any(|head| head == target)).collect();
                members.sort_by_key(|member| member.order());
                Model::Choice([&target].into_iter().chain(members).map(|member| one(member).into()).collect())
            }
            b"element" => one(node),
            b"any" => Model::One(Term::Any(self.wildcard(node))),
            b"sequence" | b"group" if inner.is_empty() => return None,
            b"sequence" | b"group" => Model::Sequence(inner),
            b"choice" => Model::Choice(inner),
            b"all" => Model::All(inner),
            _ => return None,
        };
        let count =
            |attribute| node.attribute_value(attribute).map_or(Some(1), |count| count.to_string().trim().parse().ok());
        Some(match (count("minOccurs").unwrap_or(1), count("maxOccurs")) {
            (1, Some(1)) => model.into(),
            (least, most) => Model::Repeat(model.into(), least, most).into(),
        })
    }

    fn gather_attributes(&self, holder: &Node, complex: &mut Complex, seen: &mut Vec<Node>) {
        for usage in parts(holder) {
            let Some(declaration) = self.dereference(&usage) else { continue };
            match usage.name.get().as_bytes() {
                b"attribute" => {
                    complex.attributes.push(AttributeUse { name: self.declared_name(&declaration), usage, declaration })
                }
                b"anyAttribute" => complex.wildcards.push(self.wildcard(&usage)),
                b"attributeGroup" if !seen.contains(&declaration) => {
                    seen.push(declaration.clone());
                    self.gather_attributes(&declaration, complex, seen);
                }
                _ => {}
            }
        }
    }

    /// The type that `definition` derives from `base`.
    fn derive(&self, definition: &Node, base: Complex) -> Complex {
        let (holder, content) = (Self::derivation(definition), part(definition, &["simpleContent", "complexContent"]));
        let holder = holder.as_ref().unwrap_or(definition);
        let mut complex = Complex {
            is_simple: content.as_ref().is_some_and(|content| content.is_named("simpleContent")),
            is_mixed: is_true(definition, "mixed") || content.is_some_and(|content| is_true(&content, "mixed")),
            model: part(holder, &["sequence", "choice", "all", "group"])
                .and_then(|group| self.particle(&group, &mut Vec::new())),
            ..Complex::default()
        };
        self.gather_attributes(holder, &mut complex, &mut Vec::new());
        let inherited: Vec<_> = base
            .attributes
            .into_iter()
            .filter(|old| !complex.attributes.iter().any(|new| new.name == old.name))
            .collect();
        complex.attributes.extend(inherited);
        complex
            .attributes
            .retain(|attribute| attribute.usage.attribute_value("use").is_none_or(|word| word != "prohibited"));
        if holder.is_named("extension") {
            complex.wildcards.extend(base.wildcards);
            complex.is_simple |= base.is_simple && complex.model.is_none();
            complex.is_mixed |= base.is_mixed && complex.model.is_none();
            complex.model = match (base.model, complex.model) {
                (Some(first), Some(second)) => Some(Model::Sequence(vec![first, second]).into()),
                (first, second) => first.or(second),
            };
        }
        complex
    }

    /// A simple type counts as one with simple content and no attributes.
    pub(super) fn complex(&mut self, of: &Type) -> Rc<Complex> {
        let address = if let Type::Defined(definition) = of { Some(definition.address()) } else { None };
        if let Some(known) = address.and_then(|address| self.complex_types.get(&address)) {
            return known.clone();
        }
        let ancestry: Vec<_> = self.ancestry(of).collect();
        let complex = Rc::new(ancestry.iter().rev().fold(Complex::default(), |base, derived| match derived {
            Type::Defined(definition) if definition.is_named("complexType") => self.derive(definition, base),
            Type::Builtin(name) if *name == "anyType" => Complex {
                is_mixed: true,
                model: Some(Model::Repeat(Model::One(Term::Any(Wildcard::ANY)).into(), 0, None).into()),
                wildcards: vec![Wildcard::ANY],
                ..Complex::default()
            },
            _ => Complex { is_simple: true, ..Complex::default() },
        }));
        self.complex_types.extend(address.map(|address| (address, complex.clone())));
        complex
    }
}
