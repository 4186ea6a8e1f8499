//! XInclude.

use phpr_engine::prelude::*;

use crate::builder::parse_document;
use crate::errors::{Code, Fault, Style};
use crate::namespace::{Namespace, XML_URI};
use crate::options::Options;
use crate::tree::{ExternalId, Kind, Node};
use crate::{files, xpath};

const NAMESPACES: [&str; 2] = ["http://www.w3.org/2001/XInclude", "http://www.w3.org/2003/XInclude"];
const MAX_NESTING: usize = 40;
/// Bounds what documents that include each other many times can grow to.
const MAX_NESTED_INCLUSIONS: usize = 10_000;

fn is_directive(node: &Node, name: &str) -> bool {
    node.is_element() && node.is_named(name) && NAMESPACES.iter().any(|uri| node.is_in(uri))
}

struct Includer {
    options: Options,
    open: Vec<Str>,
    nested_inclusions: usize,
    has_failed: bool,
}

/// What a bare name, `element(/1/2)`, or `xpointer(...)` after any `xmlns(...)` points at.
fn pointed_at(vm: &mut Vm, document: &Node, pointer: &str) -> Result<Vec<Node>> {
    let (mut rest, mut environment) = (pointer.trim(), xpath::Environment::default());
    while let Some((binding, after)) = rest.strip_prefix("xmlns(").and_then(|rest| rest.split_once(')')) {
        let (prefix, uri) = binding.split_once('=').unwrap_or_default();
        environment.namespaces.push(Namespace { prefix: prefix.trim().into(), uri: uri.trim().into() });
        rest = after.trim_start();
    }
    let argument = |scheme| rest.strip_prefix(scheme).and_then(|rest: &str| rest.strip_suffix(')'));
    if let Some(expression) = argument("xpointer(") {
        return Ok(match environment.evaluate(vm, expression.as_bytes(), document)? {
            Some(xpath::Outcome::Nodes(nodes)) => nodes,
            _ => Vec::new(),
        });
    }
    let mut steps = argument("element(").unwrap_or(rest).split('/');
    let start = steps
        .next()
        .filter(|id| !id.is_empty())
        .map_or(Some(document.clone()), |id| document.element_with_id(id.as_bytes()));
    let child = |node: Node, step: &str| node.elements().nth(step.parse::<usize>().ok()?.checked_sub(1)?);
    Ok(start.and_then(|start| steps.try_fold(start, child)).into_iter().collect())
}

impl Includer {
    /// Copies of what a directive names.
    fn load(&mut self, vm: &mut Vm, directive: &Node, href: &Str, uri: &Str) -> Result<Option<Vec<Node>>> {
        self.nested_inclusions += usize::from(!self.open.is_empty());
        if self.open.contains(uri) || self.open.len() >= MAX_NESTING || self.nested_inclusions > MAX_NESTED_INCLUSIONS {
            Fault::about(directive, Code::IncludeLoop, "inclusion loop detected").report(vm, Style::Bare);
            return Ok(None);
        }
        let document = if href.is_empty() {
            directive.document()
        } else {
            let id = ExternalId { public: None, system: Some(uri.clone()) };
            let Some(source) = files::read_external(vm, &id, self.options)? else { return Ok(None) };
            if directive.attribute_value("parse").is_some_and(|how| how == "text") {
                let encoding =
                    directive.attribute_value("encoding").and_then(|name| crate::parse::encoding_named(&name));
                let text = encoding.map_or(source.clone(), |encoding| Str::new(&encoding.decode(&source)));
                return Ok(Some(vec![Node::holding(Kind::Text, text)]));
            }
            let document = parse_document(vm, &source, Some(uri), self.options, Style::Excerpt(&source))?;
            self.open.push(uri.clone());
            document.iter().try_for_each(|document| self.expand(vm, document).map(drop))?;
            self.open.pop();
            document
        };
        let Some(document) = document else { return Ok(None) };
        let nodes = match directive.attribute_value("xpointer") {
            Some(pointer) => pointed_at(vm, &document, &pointer.to_string())?,
            None if href.is_empty() => Vec::new(),
            None => document.children().collect(),
        };
        let copy = |node: &Node| {
            let copy = node.copy(directive, true);
            if copy.is_element() && href.contains(&b'/') && copy.attribute(XML_URI, "base").is_none() {
                copy.append(&Node::new_attribute("base".into(), Some(Namespace::xml()), href.clone()));
            }
            copy
        };
        let is_content =
            |node: &&Node| node.gives_text() || matches!(node.kind, Kind::Element | Kind::Comment | Kind::Instruction);
        Ok(Some(nodes.iter().filter(is_content).map(copy).collect()).filter(|_| !nodes.is_empty()))
    }

    /// The number of directives under `top`.
    fn expand(&mut self, vm: &mut Vm, top: &Node) -> Result<usize> {
        let (mut directives, mut next) = (Vec::new(), top.first_child());
        while let Some(node) = next {
            let is_include = is_directive(&node, "include");
            next = if is_include { node.next_outside(top) } else { node.next_within(top) };
            directives.extend(is_include.then_some(node));
        }
        vm.require_native_stack()?;
        for directive in &directives {
            let href = directive.attribute_value("href").unwrap_or_default();
            let uri = files::resolve(directive.base_uri().as_ref(), &href);
            let fallback = directive.children().find(|child| is_directive(child, "fallback"));
            let nodes = match (self.load(vm, directive, &href, &uri)?, fallback) {
                (Some(nodes), _) => nodes,
                (None, Some(fallback)) => {
                    self.expand(vm, &fallback)?;
                    fallback.children().map(|child| child.copy(directive, true)).collect()
                }
                (None, None) => {
                    let message = format!("could not load {uri}, and no fallback was found");
                    Fault::about(directive, Code::IncludeFailed, message).report(vm, Style::Bare);
                    self.has_failed = true;
                    continue;
                }
            };
            directive
                .parent()
                .iter()
                .for_each(|parent| nodes.iter().for_each(|node| parent.insert(node, Some(directive))));
            directive.detach();
        }
        Ok(directives.len())
    }
}

/// The number of inclusions; `None` if one failed.
pub fn expand(vm: &mut Vm, document: &Node, options: Options) -> Result<Option<usize>> {
    let mut includer = Includer { options, open: Vec::new(), nested_inclusions: 0, has_failed: false };
    let count = includer.expand(vm, document)?;
    Ok((!includer.has_failed).then_some(count))
}
