//! From a tree to text.

use alloc::string::String;
use alloc::vec;

use phpr_engine::prelude::*;

use crate::document::{Document, Kind, Node, NodeId};

struct Writer<'a> {
    document: &'a Document,
    out: StrBuf,
    /// Characters above this are written as references.
    highest: char,
    is_latin1: bool,
}

/// The whole document, given its root element; otherwise just the node.
pub fn to_xml(document: &Document, id: NodeId) -> Str {
    let is_whole = document[id].parent == Some(Document::TOP);
    let is_latin1 = is_whole && document.encoding.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(b"ISO-8859-1"));
    let highest = match document.encoding {
        None if is_whole => '\x7f',
        _ if is_latin1 => '\u{ff}',
        _ => char::MAX,
    };
    let mut writer = Writer { document, out: StrBuf::new(), highest, is_latin1 };
    if !is_whole {
        writer.tree(id);
        return writer.out.finish();
    }
    write!(writer.out, "<?xml version=\"{}\"", document.version);
    document.encoding.iter().for_each(|name| write!(writer.out, " encoding=\"{name}\""));
    document
        .standalone
        .iter()
        .for_each(|&alone| write!(writer.out, " standalone=\"{}\"", if alone { "yes" } else { "no" }));
    writer.out.append("?>\n");
    for &child in &document[Document::TOP].children {
        writer.tree(child);
        writer.out.push(b'\n');
    }
    writer.out.finish()
}

impl Writer<'_> {
    fn tree(&mut self, id: NodeId) {
        enum Step {
            Enter(NodeId),
            Close(NodeId),
        }
        let (document, mut steps) = (self.document, vec![Step::Enter(id)]);
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(id) => {
                    self.node(&document[id]);
                    steps.extend((!document[id].children.is_empty()).then_some(Step::Close(id)));
                    steps.extend(document[id].children.iter().rev().map(|&child| Step::Enter(child)));
                }
                Step::Close(id) => {
                    self.name("</", &document[id]);
                    self.out.push(b'>');
                }
            }
        }
    }

    fn node(&mut self, node: &Node) {
        match node.kind {
            Kind::Element => {
                self.name("<", node);
                for declared in &node.declarations {
                    write!(self.out, " xmlns{}{}", if declared.prefix.is_empty() { "" } else { ":" }, declared.prefix);
                    self.value(&declared.uri);
                }
                node.attributes.iter().for_each(|&attribute| self.node(&self.document[attribute]));
                self.out.append(if node.children.is_empty() { "/>" } else { ">" });
            }
            Kind::Attribute => {
                self.name(" ", node);
                self.value(&node.text);
            }
            Kind::Text => self.escaped(&node.text, "&<>\r"),
            Kind::CharacterData => self.verbatim(&[b"<![CDATA[", &node.text, b"]]>"]),
            Kind::Comment => self.verbatim(&[b"<!--", &node.text, b"-->"]),
            Kind::Instruction => {
                self.verbatim(&[b"<?", &node.name, if node.text.is_empty() { b"" } else { b" " }, &node.text, b"?>"])
            }
            Kind::Doctype | Kind::Document => self.verbatim(&[&node.text]),
        }
    }

    fn name(&mut self, before: &str, node: &Node) {
        self.out.append(before);
        if let Some(namespace) = node.namespace.as_ref().filter(|namespace| !namespace.prefix.is_empty()) {
            self.verbatim(&[&namespace.prefix, b":"]);
        }
        self.verbatim(&[&node.name]);
    }

    fn value(&mut self, text: &[u8]) {
        self.out.append("=\"");
        self.escaped(text, "&<>\"\r\n\t");
        self.out.push(b'"');
    }

    fn verbatim(&mut self, parts: &[&[u8]]) {
        parts
            .iter()
            .for_each(|part| String::from_utf8_lossy(part).chars().for_each(|character| self.character(character)));
    }

    fn character(&mut self, character: char) {
        match u8::try_from(character) {
            Ok(byte) if self.is_latin1 || byte.is_ascii() => self.out.push(byte),
            _ => write!(self.out, "{character}"),
        }
    }

    fn escaped(&mut self, text: &[u8], special: &str) {
        for character in String::from_utf8_lossy(text).chars() {
            match character {
                _ if character > self.highest && self.is_latin1 => write!(self.out, "&#{};", u32::from(character)),
                _ if character > self.highest => write!(self.out, "&#x{:X};", u32::from(character)),
                _ if !special.contains(character) => self.character(character),
                '&' => self.out.append("&amp;"),
                '<' => self.out.append("&lt;"),
                '>' => self.out.append("&gt;"),
                '"' => self.out.append("&quot;"),
                _ => write!(self.out, "&#{};", u32::from(character)),
            }
        }
    }
}
