//! Writing XML, with a declaration added wherever a name needs one, as the W3C's "DOM Parsing and Serialization" has it.

use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::{Namespace, XML_URI, XMLNS_URI};
use phpr_ext_libxml::syntax::{is_character, is_local_name};
use phpr_ext_libxml::write::{Format, Place, encode_document, escape, to_xml, write_declaration, write_prologue};
use phpr_ext_libxml::{Kind, Node};

use super::html::write::is_void;
use super::markup::contents;
use super::names::{HTML_URI, declared_by};

/// An element whose end tag is yet to be written, or the top.
struct Open {
    name: Str,
    rest: std::vec::IntoIter<Node>,
    default_uri: Str,
    outer_prefixes: usize,
    indents: bool,
}

struct Writer {
    out: StrBuf,
    format: Format,
    /// Those in scope, innermost last.
    prefixes: Vec<Namespace>,
    generated: usize,
    is_well_formed: bool,
}

fn is_writable(node: &Node) -> bool {
    let content = if node.kind == Kind::Attribute { node.text() } else { node.content.get() };
    let has = |sequence: &[u8]| content.windows(sequence.len()).any(|part| part == sequence);
    str::from_utf8(&content).is_ok_and(|text| text.chars().all(is_character))
        && match node.kind {
            Kind::Element | Kind::Attribute => is_local_name(&node.name.get()),
            Kind::Comment => !has(b"--") && !content.ends_with(b"-"),
            Kind::Instruction => !has(b"?>") && node.name.get().to_lowercase() != "xml",
            _ => true,
        }
}

impl Writer {
    fn new(format: Format) -> Self {
        Self { out: StrBuf::new(), format, prefixes: vec![Namespace::xml()], generated: 0, is_well_formed: true }
    }

    fn binds(&self, wanted: &Namespace) -> bool {
        self.prefixes.iter().rfind(|known| known.prefix == wanted.prefix) == Some(wanted)
    }

    /// The name's own prefix if that is in scope, or else another for its namespace.
    fn known(&self, used: &Namespace) -> Option<Namespace> {
        let others = self.prefixes.iter().rev().filter(|known| known.uri == used.uri);
        [used].into_iter().chain(others).find(|candidate| self.binds(candidate)).cloned()
    }

    /// Brings the namespace into scope, under a new prefix if its own is taken since `outer`, or it has none.
    fn introduce(&mut self, Namespace { mut prefix, uri }: Namespace, outer: usize) -> Namespace {
        while prefix.is_empty() || self.prefixes[outer..].iter().any(|own| own.prefix == prefix) {
            self.generated += 1;
            prefix = format!("ns{}", self.generated).into();
        }
        self.prefixes.push_mut(Namespace { prefix, uri }).clone()
    }

    fn attribute(&mut self, name: &Str, attribute: &Node) {
        self.is_well_formed &= is_writable(attribute);
        self.out.append(Str::concat(&[name, b"=\""]));
        for part in attribute.children() {
            match part.kind {
                Kind::EntityReference => self.leaf(&part),
                _ => escape(&mut self.out, &part.content.borrow(), Place::Attribute, false),
            }
        }
        self.out.push(b'"');
    }

    /// `default_uri` is that around the element, and becomes that inside it. Gives the name that was written.
    fn start_tag(&mut self, element: &Node, default_uri: &mut Str) -> Str {
        let (outer, attributes, mut own_default) = (self.prefixes.len(), element.attributes(), None);
        for declared in attributes.iter().filter_map(declared_by) {
            if declared.prefix.is_empty() {
                own_default = Some(declared.uri);
            } else if !self.binds(&declared) {
                self.prefixes.push(declared);
            }
        }
        let used = element.namespace.get().unwrap_or(Namespace { prefix: Str::empty(), uri: Str::empty() });
        let (mut chosen, mut must_declare) = (Namespace { prefix: Str::empty(), ..used.clone() }, false);
        if used.uri == *default_uri {
            own_default = own_default.filter(|uri| uri.is_empty() && used.uri.is_empty());
        } else if let Some(known) = self.known(&used).filter(|_| !used.uri.is_empty()) {
            chosen = known;
        } else if !used.prefix.is_empty() {
            (chosen, must_declare) = (self.introduce(used, outer), true);
        } else if own_default.as_ref() != Some(&used.uri) {
            (*default_uri, own_default, must_declare) = (used.uri, None, true);
        }
        let name = chosen.qualify(&element.name.get());
        self.out.append(Str::concat(&[b"<", &name]));
        if must_declare {
            write_declaration(&mut self.out, &chosen);
        }
        for attribute in &attributes {
            let written = match (declared_by(attribute), attribute.namespace.get()) {
                (Some(declared), _) if declared.prefix.is_empty() && own_default.is_none() => continue,
                (Some(declared), _) if declared.uri == XML_URI => continue,
                (Some(declared), _) if !declared.prefix.is_empty() && !self.prefixes[outer..].contains(&declared) => {
                    continue;
                }
                (_, Some(used)) if used.uri != XMLNS_URI => {
                    let namespace = self.known(&used).unwrap_or_else(|| {
                        let introduced = self.introduce(used, outer);
                        write_declaration(&mut self.out, &introduced);
                        introduced
                    });
                    namespace.qualify(&attribute.name.get())
                }
                _ => attribute.qualified_name(),
            };
            self.out.push(b' ');
            self.attribute(&written, attribute);
        }
        *default_uri = own_default.unwrap_or(default_uri.clone());
        name
    }

    fn leaf(&mut self, node: &Node) {
        match node.kind {
            Kind::Attribute => self.attribute(&node.qualified_name(), node),
            Kind::Text => node.content.get().split_inclusive(|&byte| byte == b'\r').for_each(|line| {
                let kept = line.strip_suffix(b"\r").unwrap_or(line);
                escape(&mut self.out, kept, Place::Text, false);
                self.out.append(&line[kept.len()..]);
            }),
            _ => self.out.append(to_xml(node, Format::default()).unwrap_or_default()),
        }
        if node.kind == Kind::Doctype {
            self.out.push(b'\n');
        }
    }

    fn break_line(&mut self, depth: usize) {
        self.out.push(b'\n');
        self.out.repeat(b' ', 2 * depth);
    }

    fn nodes(&mut self, nodes: Vec<Node>) {
        let (name, default_uri) = (Str::empty(), Str::empty());
        let mut open = vec![Open { name, rest: nodes.into_iter(), default_uri, outer_prefixes: 1, indents: false }];
        while let Some((depth, parent)) = open.iter_mut().enumerate().next_back() {
            let Some(node) = parent.rest.next() else {
                if parent.indents {
                    self.break_line(depth - 1);
                }
                if depth > 0 {
                    self.out.append(Str::concat(&[b"</", &parent.name, b">"]));
                }
                self.prefixes.truncate(parent.outer_prefixes);
                open.pop();
                continue;
            };
            if parent.indents {
                self.break_line(depth);
            }
            self.is_well_formed &= is_writable(&node);
            if !node.is_element() {
                self.leaf(&node);
                continue;
            }
            let (outer_prefixes, mut default_uri) = (self.prefixes.len(), parent.default_uri.clone());
            let (name, children) = (self.start_tag(&node, &mut default_uri), contents(&node));
            if children.is_empty() && !self.format.spells_out_empty_tags && (!node.is_in(HTML_URI) || is_void(&node)) {
                self.out.append(if node.is_in(HTML_URI) { " />" } else { "/>" });
                self.prefixes.truncate(outer_prefixes);
                continue;
            }
            self.out.push(b'>');
            let may_indent = if depth == 0 { self.format.indents } else { parent.indents };
            let indents = may_indent && !children.is_empty() && !children.iter().any(Node::gives_text);
            open.push(Open { name, rest: children.into_iter(), default_uri, outer_prefixes, indents });
        }
    }
}

/// `None` if no parser could read it back.
pub fn well_formed(nodes: Vec<Node>) -> Option<Str> {
    let mut writer = Writer::new(Format::default());
    writer.nodes(nodes);
    writer.is_well_formed.then(|| writer.out.finish())
}

/// In its document's encoding. `None` if that is unknown.
pub fn saved(node: &Node, format: Format) -> Option<Str> {
    let (mut writer, info) = (Writer::new(format), node.info(|info| info.clone()));
    if node.kind == Kind::Document && !format.omits_declaration {
        write_prologue(&mut writer.out, &info);
    }
    writer.nodes(if matches!(node.kind, Kind::Document | Kind::Fragment) {
        contents(node)
    } else {
        vec![node.clone()]
    });
    encode_document(writer.out.finish(), info.encoding.as_ref()?)
}
