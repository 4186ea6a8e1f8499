//! Validation against a document's own DTD.

use std::collections::HashSet;
use std::rc::Rc;

use phpr_engine::prelude::*;

use crate::dtd::{Dtd, Presence};
use crate::errors::{Code, Fault};
use crate::model::{Model, Progress};
use crate::syntax::{Cursor, continues_name, is_name};
use crate::tree::{Kind, Node};

fn read_model<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Option<Rc<Model<&'a str>>> {
    const MAX_DEPTH: usize = 128;
    let mut model = if depth < MAX_DEPTH && cursor.eat("(") {
        let (mut parts, is_choice) = (vec![read_model(cursor, depth + 1)?], cursor.rest().starts_with(" | "));
        while cursor.eat(if is_choice { " | " } else { " , " }) {
            parts.push(read_model(cursor, depth + 1)?);
        }
        cursor.eat(")").then_some(if is_choice { Model::Choice(parts) } else { Model::Sequence(parts) })?
    } else {
        Model::One(cursor.name()?)
    };
    if let Some((_, least, most)) =
        [("?", 0, Some(1)), ("*", 0, None), ("+", 1, None)].into_iter().find(|(mark, ..)| cursor.eat(mark))
    {
        model = Model::Repeat(model.into(), least, most);
    }
    Some(model.into())
}

fn lists(list: &str, word: &[u8]) -> bool {
    list.split(|character| !continues_name(character)).any(|listed| !word.is_empty() && listed.as_bytes() == word)
}

fn content_fault(element: &Node, model: &str) -> Option<(Code, String)> {
    let name = element.qualified_name();
    if model == "EMPTY" || model == "ANY" {
        let message = format!("Element {name} was declared EMPTY this one has content");
        return (model == "EMPTY" && element.first_child().is_some()).then_some((Code::DtdNotEmpty, message));
    }
    if let Some(allowed) = model.strip_prefix("(#PCDATA") {
        let stray = element.elements().map(|child| child.qualified_name()).find(|child| !lists(allowed, child))?;
        return Some(match allowed.contains('|') {
            true => {
                (Code::DtdContentModel, format!("Element {stray} is not declared in {name} list of possible children"))
            }
            false => (Code::DtdNotText, format!("Element {name} was declared #PCDATA but contains non text nodes")),
        });
    }
    let is_content = |child: &Node| child.is_element() || child.gives_text() && !child.is_blank();
    let mut progress = Progress::new(
        &read_model(&mut Cursor { text: model, at: 0 }, 0).unwrap_or_else(|| Model::Choice(Vec::new()).into()),
    );
    let fits = |child: Node| child.is_element() && progress.advance(|term| child.qualified_name() == *term).is_some();
    if element.children().filter(is_content).all(fits) && progress.can_end() {
        return None;
    }
    let shown = |child: Node| {
        let word = if child.is_element() { child.qualified_name() } else { "CDATA".into() };
        format!("{word}{}", if child.next_sibling().is_some() { " " } else { "" })
    };
    let found: String = element.children().filter(is_content).map(shown).collect();
    let found = if element.first_child().is_some() { format!("({found})") } else { found };
    Some((
        Code::DtdContentModel,
        format!("Element {name} content does not follow the DTD, expecting {model}, got {found}"),
    ))
}

#[derive(Default)]
struct Checker {
    faults: Vec<Fault>,
    ids: HashSet<Vec<u8>>,
    /// Each with the fault that it is if no element has the ID.
    references: Vec<(Vec<u8>, Fault)>,
}

impl Checker {
    fn check(&mut self, element: &Node, dtd: &Dtd) {
        let owner = element.qualified_name();
        let mut complain = |code, message: String| self.faults.push(Fault::about(element, code, message));
        match dtd.elements.get(owner.as_bytes()) {
            Some(model) => {
                content_fault(element, model).into_iter().for_each(|(code, message)| complain(code, message))
            }
            None => complain(Code::DtdUnknownElement, format!("No declaration for element {owner}")),
        }
        let declarations = element.declarations.get().into_iter().map(|it| (it.attribute_name(), it.uri));
        let present: Vec<(Str, Str)> =
            element.attributes().iter().map(|it| (it.qualified_name(), it.text())).chain(declarations).collect();
        for rule in dtd.attributes_of(&owner).iter().filter(|rule| rule.presence == Presence::Required) {
            if !present.iter().any(|(name, _)| *name == rule.name) {
                complain(Code::DtdMissingAttribute, format!("Element {owner} does not carry attribute {}", rule.name));
            }
        }
        for (name, value) in present {
            let Some(rule) = dtd.attribute(&owner, &name) else {
                complain(Code::DtdUnknownAttribute, format!("No declaration for attribute {name} of element {owner}"));
                continue;
            };
            let words: Vec<_> =
                if rule.kind.ends_with('S') { value.split(|&byte| byte == b' ').collect() } else { vec![&value] };
            let is_well_formed = |word: &&[u8]| match &*rule.kind {
                "NMTOKEN" | "NMTOKENS" => !word.is_empty() && is_name(&[b"_", *word].concat()),
                "ID" | "IDREF" | "IDREFS" | "ENTITY" | "ENTITIES" => is_name(word),
                _ => true,
            };
            if !words.iter().all(is_well_formed) {
                complain(
                    Code::DtdAttributeValue,
                    format!("Syntax of value for attribute {name} of {owner} is not valid"),
                );
            }
            if let Some(fixed) =
                rule.default.as_ref().filter(|&fixed| rule.presence == Presence::Fixed && *fixed != value)
            {
                complain(
                    Code::DtdAttributeValue,
                    format!("Value for attribute {name} of {owner} is different from default \"{fixed}\""),
                );
            }
            if rule.kind.split_once('(').is_some_and(|(_, choices)| !lists(choices, &value)) {
                complain(
                    Code::DtdAttributeValue,
                    format!("Value \"{value}\" for attribute {name} of {owner} is not among the enumerated set"),
                );
            }
            if rule.is_id() && !self.ids.insert(value.to_vec()) {
                complain(Code::DtdRepeatedId, format!("ID {value} already defined"));
            }
            for word in words.into_iter().filter(|_| rule.kind.starts_with("IDREF")) {
                let message = format!("{} attribute {name} references an unknown ID \"{}\"", rule.kind, Str::new(word));
                self.references.push((word.into(), Fault::about(element, Code::DtdUnknownId, message)));
            }
        }
    }
}

pub fn faults_of(document: &Node) -> Vec<Fault> {
    let Some(dtd) = document.doctype().and_then(|doctype| doctype.dtd()) else {
        return vec![Fault::about(document, Code::NoDtd, "no DTD found!")];
    };
    let root = document.root_element().map(|root| root.qualified_name()).unwrap_or_default();
    if root != dtd.name {
        let message = format!("root and DTD name do not match '{root}' and '{}'", dtd.name);
        return vec![Fault::about(document, Code::DtdRootName, message)];
    }
    let mut checker = Checker::default();
    document.subtree().filter(|node| node.kind == Kind::Element).for_each(|element| checker.check(&element, &dtd));
    let dangling = checker.references.into_iter().filter(|(id, _)| !checker.ids.contains(id)).map(|(_, fault)| fault);
    checker.faults.into_iter().chain(dangling).collect()
}
