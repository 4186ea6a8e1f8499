//! Checking a document's elements and attributes against their declarations.

use std::collections::{HashMap, HashSet};

use phpr_engine::prelude::*;

use super::complex::{AttributeUse, Complex, Processing, Term};
use super::{Name, Schema, Space, Type, expand, is_true};
use crate::errors::{Code, Fault, Style};
use crate::model::Progress;
use crate::tree::{Kind, Node};

const INSTANCE_URI: &str = "http://www.w3.org/2001/XMLSchema-instance";

pub(super) struct Validation<'a> {
    pub schema: &'a mut Schema,
    pub vm: &'a mut Vm,
    adds_defaults: bool,
    faults: Vec<Fault>,
    ids: HashSet<String>,
    /// The type of each element and attribute that has a value, by its address.
    pub types: HashMap<usize, Type>,
}

fn expectation(progress: &Progress<Term>) -> String {
    const MOST_LISTED: usize = 10;
    let mut seen = HashSet::new();
    let names = progress
        .expected()
        .iter()
        .flat_map(Term::descriptions)
        .filter(|name| seen.insert(name.clone()))
        .take(MOST_LISTED)
        .collect::<Vec<_>>();
    match &names[..] {
        [] => String::new(),
        [only] => format!(" Expected is ( {only} )."),
        _ => format!(" Expected is one of ( {} ).", names.join(", ")),
    }
}

impl Validation<'_> {
    pub fn complain(&mut self, node: &Node, code: Code, message: impl std::fmt::Display) {
        self.faults.push(match node.parent().filter(|_| node.kind == Kind::Attribute) {
            Some(element) => Fault::about(
                &element,
                code,
                format_args!("Element '{}', attribute '{}': {message}", Name::of(&element), Name::of(node)),
            ),
            None => Fault::about(node, code, format_args!("Element '{}': {message}", Name::of(node))),
        });
    }

    /// Whether it is valid.
    fn check_value(&mut self, node: &Node, simple: &Type, text: &Str) -> bool {
        let mut problems = self.schema.check_value(self.vm, simple, text, 0);
        if problems.is_empty()
            && node.kind == Kind::Attribute
            && self.schema.ancestry(simple).any(|it| it == Type::Builtin("ID".into()))
        {
            node.is_id.set(true);
            if !self.ids.insert(self.schema.canonical(simple, text)) {
                problems.push((Code::BadAtom, self.schema.invalid_value(simple, &text.to_string(), "atomic")));
            }
        }
        if node.is_element() {
            // An element's value can be long, so a complaint about its length leaves it out.
            for (_, message) in
                problems.iter_mut().filter(|(code, _)| matches!(code, Code::Length | Code::MinLength | Code::MaxLength))
            {
                if let Some((start, end)) = message.find(" value '").zip(message.rfind("' has a length")) {
                    message.replace_range(start + " value".len()..=end, "");
                }
            }
        }
        self.types.insert(node.address(), simple.clone());
        problems.iter().for_each(|(code, message)| self.complain(node, *code, message));
        problems.is_empty()
    }

    /// Gives the complaint about its fixed value, which is made after those about types.
    fn check_attribute(&mut self, attribute: &Node, usage: &Node, declaration: &Node) -> Option<(Node, Code, String)> {
        let simple = self.schema.type_at(declaration, "type").unwrap_or_else(|| Type::Builtin("anySimpleType".into()));
        let value = attribute.text();
        if self.check_value(attribute, &simple, &value)
            && let Some(fixed) = usage.attribute_value("fixed").or_else(|| declaration.attribute_value("fixed"))
            && self.schema.canonical(&simple, &fixed) != self.schema.canonical(&simple, &value)
        {
            let message = format!("The value '{value}' does not match the fixed value constraint '{fixed}'.");
            return Some((attribute.clone(), Code::FixedAttribute, message));
        }
        None
    }

    fn check_attributes(&mut self, element: &Node, complex: &Complex) {
        let mut deferred = Vec::new();
        for attribute in element.attributes().into_iter().filter(|attribute| !attribute.is_in(INSTANCE_URI)) {
            let name = Name::of(&attribute);
            if let Some(known) = complex.attributes.iter().find(|known| known.name == name) {
                deferred.extend(self.check_attribute(&attribute, &known.usage, &known.declaration));
                continue;
            }
            let processing = complex
                .wildcards
                .iter()
                .find(|wildcard| wildcard.allows(&name.uri))
                .map(|wildcard| wildcard.processing);
            match (processing, self.schema.components.get(&(Space::Attribute, name.clone())).cloned()) {
                (None, _) => deferred.push((
                    attribute,
                    Code::UnexpectedAttribute,
                    format!("The attribute '{name}' is not allowed."),
                )),
                (Some(Processing::Skip), _) | (Some(Processing::Lax), None) => {}
                (_, Some(declaration)) => deferred.extend(self.check_attribute(&attribute, &declaration, &declaration)),
                _ => deferred.push((
                    attribute,
                    Code::UnexpectedAttribute,
                    "No matching global attribute declaration available, but demanded by the strict wildcard.".into(),
                )),
            }
        }
        deferred.into_iter().for_each(|(attribute, code, message)| self.complain(&attribute, code, message));
        for AttributeUse { name, usage, declaration } in &complex.attributes {
            if element.attribute(&name.uri, &name.local).is_some() {
                continue;
            }
            let default = [usage, declaration]
                .iter()
                .find_map(|it| it.attribute_value("default").or_else(|| it.attribute_value("fixed")));
            if usage.attribute_value("use").is_some_and(|word| word == "required") {
                self.complain(
                    element,
                    Code::MissingAttribute,
                    format_args!("The attribute '{name}' is required but missing."),
                );
            } else if let Some(default) = default.filter(|_| self.adds_defaults) {
                let namespace =
                    (!name.uri.is_empty()).then(|| element.namespace_for_attribute(&"p0".into(), &name.uri));
                element.append(&Node::new_attribute(name.local.clone(), namespace, default));
            }
        }
    }

    /// `None` has been complained of.
    fn type_of(&mut self, element: &Node, declaration: Option<&Node>) -> Option<Type> {
        let any = Type::Builtin("anyType".into());
        let sources = declaration.into_iter().flat_map(|own| [own.clone()].into_iter().chain(self.schema.heads(own)));
        let declared =
            sources.filter_map(|source| self.schema.type_at(&source, "type")).next().unwrap_or_else(|| any.clone());
        let Some(choice) = element.attribute(INSTANCE_URI, "type") else { return Some(declared) };
        let name = expand(element, &choice.text());
        let defined = self.schema.components.get(&(Space::Type, name.clone())).cloned().map(Type::Defined);
        let is_open = declared == any || declared == Type::Builtin("anySimpleType".into());
        let problem = match defined.or_else(|| self.schema.type_named(element, &choice.text())) {
            Some(chosen) if is_open || self.schema.ancestry(&chosen).any(|it| it == declared) => return Some(chosen),
            Some(_) => format!(
                "The type definition '{name}', specified by xsi:type, is blocked or not validly derived from the type definition of the element declaration."
            ),
            None => {
                format!("The QName value '{name}' of the xsi:type attribute does not resolve to a type definition.")
            }
        };
        self.complain(&choice, Code::BadInstanceType, problem);
        None
    }

    fn check_simple_content(&mut self, element: &Node, declaration: Option<&Node>, simple: &Type) {
        if element.elements().next().is_some() {
            let is_complex = matches!(simple, Type::Defined(definition) if definition.is_named("complexType"));
            let reason = if is_complex {
                "the content type is a simple type definition"
            } else {
                "the type definition is simple"
            };
            let code = if is_complex { Code::NotSimple } else { Code::ChildOfSimpleType };
            self.complain(element, code, format_args!("Element content is not allowed, because {reason}."));
        }
        let constraint = |name| declaration?.attribute_value(name);
        let leading = element.children().take_while(|child| !child.is_element()).filter(Node::gives_text);
        let mut text = Str::from(leading.flat_map(|part| part.text().to_vec()).collect::<Vec<_>>());
        if let Some(default) = constraint("default").or_else(|| constraint("fixed")).filter(|_| text.is_empty()) {
            text = default;
            if self.adds_defaults {
                element.append_text(&text);
            }
        }
        if self.check_value(element, simple, &text)
            && let Some(fixed) = constraint("fixed")
                .filter(|fixed| self.schema.canonical(simple, fixed) != self.schema.canonical(simple, &text))
        {
            let message =
                format_args!("The actual value '{text}' does not match the fixed value constraint '{fixed}'.");
            self.complain(element, Code::FixedContent, message);
        }
    }

    fn check_children(&mut self, element: &Node, complex: &Complex) -> Result {
        let mut progress = complex.model.as_ref().map(Progress::new);
        for child in element.children() {
            if child.gives_text() && !complex.is_mixed {
                if progress.is_none() {
                    self.complain(
                        element,
                        Code::NotEmpty,
                        "Character content is not allowed, because the content type is empty.",
                    );
                } else if !child.is_blank() {
                    let message = "Character content other than whitespace is not allowed because the content type is 'element-only'.";
                    self.complain(element, Code::NotElementOnly, message);
                }
            }
            if !child.is_element() {
                continue;
            }
            let name = Name::of(&child);
            let Some(progress) = &mut progress else {
                match complex.is_mixed {
                    true => self.complain(&child, Code::ElementContent, "This element is not expected."),
                    false => self.complain(
                        element,
                        Code::NotEmpty,
                        "Element content is not allowed, because the content type is empty.",
                    ),
                }
                return Ok(());
            };
            match progress.advance(|term| term.fits(&name)) {
                Some(Term::Element(_, declaration)) => self.check_element(&child, Some(&declaration))?,
                Some(Term::Any(wildcard)) => {
                    match (wildcard.processing, self.schema.components.get(&(Space::Element, name)).cloned()) {
                        (Processing::Skip, _) => {}
                        (Processing::Strict, None) => {
                            let message = "No matching global element declaration available, but demanded by the strict wildcard.";
                            self.complain(&child, Code::UndeclaredElement, message);
                        }
                        (_, declaration) => self.check_element(&child, declaration.as_ref())?,
                    }
                }
                None => {
                    self.complain(
                        &child,
                        Code::ElementContent,
                        format_args!("This element is not expected.{}", expectation(progress)),
                    );
                    return Ok(());
                }
            }
        }
        if let Some(progress) = progress.filter(|progress| !progress.can_end()) {
            self.complain(
                element,
                Code::ElementContent,
                format_args!("Missing child element(s).{}", expectation(&progress)),
            );
        }
        Ok(())
    }

    fn check_element(&mut self, element: &Node, declaration: Option<&Node>) -> Result {
        self.vm.require_native_stack()?;
        let is_declared = |flag| declaration.is_some_and(|declaration| is_true(declaration, flag));
        let Some(actual) = self.type_of(element, declaration) else { return Ok(()) };
        if is_declared("abstract") {
            self.complain(element, Code::AbstractElement, "The element declaration is abstract.");
            return Ok(());
        } else if matches!(&actual, Type::Defined(definition) if is_true(definition, "abstract")) {
            self.complain(element, Code::AbstractType, "The type definition is abstract.");
            return Ok(());
        }
        let nil = element.attribute(INSTANCE_URI, "nil").filter(|_| declaration.is_some());
        if nil.is_some() && !is_declared("nillable") {
            self.complain(element, Code::NotNillable, "The element is not 'nillable'.");
        }
        let complex = self.schema.complex(&actual);
        self.check_attributes(element, &complex);
        if is_declared("nillable") && nil.is_some_and(|nil| matches!(nil.text().trim_ascii(), b"true" | b"1")) {
            if element.children().any(|child| child.is_element() || child.gives_text()) {
                let message = "Neither character nor element content is allowed, because the element is 'nilled'.";
                self.complain(element, Code::NilledContent, message);
            }
        } else if complex.is_simple {
            self.check_simple_content(element, declaration, &actual);
        } else {
            self.check_children(element, &complex)?;
        }
        declaration.map_or(Ok(()), |declaration| self.check_identities(element, declaration))
    }
}

impl Schema {
    /// Reports the document's faults, and tells whether it has none.
    pub fn validate(&mut self, vm: &mut Vm, document: &Node, adds_defaults: bool) -> Result<bool> {
        let root = document.root_element();
        let declaration =
            root.as_ref().and_then(|root| self.components.get(&(Space::Element, Name::of(root)))).cloned();
        let mut validation = Validation {
            schema: self,
            vm,
            adds_defaults,
            faults: Vec::new(),
            ids: HashSet::new(),
            types: HashMap::new(),
        };
        match (root, declaration) {
            (None, _) => validation.faults.push(Fault::about(
                document,
                Code::UndeclaredElement,
                "The document has no document element.",
            )),
            (Some(root), None) => {
                validation.complain(
                    &root,
                    Code::UndeclaredElement,
                    "No matching global declaration available for the validation root.",
                );
            }
            (Some(root), declaration) => validation.check_element(&root, declaration.as_ref())?,
        }
        let Validation { faults, .. } = validation;
        let is_valid = faults.is_empty();
        faults.into_iter().for_each(|fault| fault.report(vm, Style::Bare));
        vm.check().map(|()| is_valid)
    }
}
