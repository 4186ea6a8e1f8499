//! Writing a tree as XML.

use phpr_charsets::Encoding;
use phpr_engine::prelude::*;

use crate::content::Step;
use crate::namespace::{Namespace, XML_URI};
use crate::parse::encoding_named;
use crate::tree::{DocumentInfo, Kind, Node};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Text,
    /// Text in which quotes are escaped too.
    QuotedText,
    Attribute,
}

/// With `is_ascii`, other characters become references.
pub fn escape(out: &mut StrBuf, text: &[u8], place: Place, is_ascii: bool) {
    if is_ascii && !text.is_ascii() {
        for character in String::from_utf8_lossy(text).chars() {
            match u8::try_from(character) {
                Ok(byte @ ..0x80) => escape(out, &[byte], place, false),
                _ => write!(out, "&#x{:X};", u32::from(character)),
            }
        }
        return;
    }
    let mut start = 0;
    for (index, byte) in text.iter().enumerate() {
        let escaped = match (byte, place) {
            (b'<', _) => "&lt;",
            (b'>', _) => "&gt;",
            (b'&', _) => "&amp;",
            (b'\r', _) => "&#13;",
            (b'"', Place::Attribute | Place::QuotedText) => "&quot;",
            (b'\n', Place::Attribute) => "&#10;",
            (b'\t', Place::Attribute) => "&#9;",
            // Text ends at a null byte, as it does for PHP.
            (0, _) => return out.append(&text[start..index]),
            _ => continue,
        };
        out.append(&text[start..index]);
        out.append(escaped);
        start = index + 1;
    }
    out.append(&text[start..]);
}

/// Converts UTF-8. `spell` gives what stands for a character that the encoding lacks.
pub fn encode(text: Str, encoding: &Encoding, spell: impl Fn(char) -> String) -> Str {
    if encoding.is_utf8() {
        return text;
    }
    let mut spelled = String::new();
    for character in String::from_utf8_lossy(&text).chars() {
        if encoding.has(character) { spelled.push(character) } else { spelled += &spell(character) }
    }
    Str::new(&encoding.encode(&spelled))
}

pub fn decimal_reference(character: char) -> String {
    format!("&#{};", u32::from(character))
}

/// Converts a whole document. `None` if the encoding is unknown.
pub fn encode_document(text: Str, name: &[u8]) -> Option<Str> {
    if name.eq_ignore_ascii_case(b"UTF-16") {
        return Some(Str::concat(&[b"\xFF\xFE", &encode(text, encoding_named(b"UTF-16LE")?, decimal_reference)]));
    }
    Some(encode(text, encoding_named(name)?, decimal_reference))
}

#[derive(Clone, Copy, Default)]
pub struct Format {
    pub indents: bool,
    pub spells_out_empty_tags: bool,
    pub omits_declaration: bool,
}

struct Writer {
    out: StrBuf,
    format: Format,
    is_ascii: bool,
    /// Follows the compatibility guidelines of XHTML 1.0.
    is_xhtml: bool,
}

pub fn write_declaration(out: &mut StrBuf, namespace: &Namespace) {
    write!(out, " {}=\"", namespace.attribute_name());
    escape(out, &namespace.uri, Place::Attribute, false);
    out.push(b'"');
}

impl Writer {
    fn new(node: &Node, format: Format, is_ascii: bool) -> Self {
        let public = node.doctype().and_then(|doctype| doctype.dtd()?.id.public.clone());
        let is_xhtml = public.is_some_and(|public| public.starts_with(b"-//W3C//DTD XHTML 1.0 "));
        Self { out: StrBuf::new(), format, is_ascii, is_xhtml }
    }

    fn parts(&mut self, parts: &[&[u8]]) {
        parts.iter().for_each(|part| self.out.append(part));
    }

    fn attribute(&mut self, attribute: &Node) {
        self.parts(&[b" ", &attribute.qualified_name(), b"=\""]);
        for part in attribute.children() {
            match part.kind {
                Kind::EntityReference => self.leaf(&part),
                _ => escape(&mut self.out, &part.content.borrow(), Place::Attribute, self.is_ascii),
            }
        }
        self.out.push(b'"');
    }

    fn leaf(&mut self, node: &Node) {
        let (name, content) = (node.name.get(), node.content.get());
        match node.kind {
            Kind::Text => escape(&mut self.out, &content, Place::Text, self.is_ascii),
            Kind::CharacterData => {
                self.out.append("<![CDATA[");
                for (index, &byte) in content.iter().enumerate() {
                    if byte == b'>' && content[..index].ends_with(b"]]") {
                        self.out.append("]]><![CDATA[");
                    }
                    self.out.push(byte);
                }
                self.out.append("]]>");
            }
            Kind::Comment => self.parts(&[b"<!--", &content, b"-->"]),
            Kind::Instruction => {
                self.parts(&[b"<?", &name, if content.is_empty() { b"" } else { b" " }, &content, b"?>"])
            }
            Kind::EntityReference => self.parts(&[b"&", &name, b";"]),
            Kind::Attribute => self.attribute(node),
            Kind::Namespace => write_declaration(&mut self.out, &Namespace { prefix: name, uri: content }),
            Kind::Entity => writeln!(self.out, "<!ENTITY {name} {}>", crate::dtd::quoted(content)),
            _ => {
                let Some(dtd) = node.dtd() else { return };
                write!(self.out, "<!DOCTYPE {name}{}", dtd.id);
                if !dtd.subset.is_empty() || !dtd.written_notations.is_empty() {
                    write!(self.out, " [\n{}{}]", dtd.written_notations, dtd.subset);
                }
                self.out.push(b'>');
            }
        }
    }

    fn break_line(&mut self, depth: usize) {
        const DEEPEST_INDENT: usize = 30;
        self.out.push(b'\n');
        self.out.repeat(b' ', 2 * depth.min(DEEPEST_INDENT));
    }

    fn subtree(&mut self, top: &Node) {
        // For each open element, whether its children go on lines of their own.
        let (mut indenting, mut walk) = (Vec::new(), top.walk());
        while let Some(step) = walk.next() {
            match step {
                Step::Enter(node) if node.kind == Kind::Fragment => {}
                Step::Leave(node) if node.kind == Kind::Fragment => {}
                Step::Enter(node) => {
                    if indenting.last() == Some(&true) {
                        self.break_line(indenting.len());
                    }
                    if !node.is_element() {
                        self.leaf(&node);
                        walk.pass_over(&node);
                        continue;
                    }
                    self.parts(&[b"<", &node.qualified_name()]);
                    node.declarations.borrow().iter().for_each(|namespace| write_declaration(&mut self.out, namespace));
                    node.attributes().iter().for_each(|attribute| self.attribute(attribute));
                    let is_html = self.is_xhtml && node.prefix().is_empty();
                    let collapses = if is_html {
                        crate::html::is_void(&node.name.borrow())
                    } else {
                        !self.format.spells_out_empty_tags
                    };
                    if node.first_child().is_none() && collapses {
                        self.out.append(if is_html { " />" } else { "/>" });
                        walk.pass_over(&node);
                        continue;
                    }
                    self.out.push(b'>');
                    indenting.push(
                        *indenting.last().unwrap_or(&self.format.indents)
                            && node.first_child().is_some()
                            && !node.children().any(|child| child.gives_text())
                            && node.attribute(XML_URI, "space").is_none_or(|space| space.text() != "preserve"),
                    );
                }
                Step::Leave(node) => {
                    if indenting.pop() == Some(true) {
                        self.break_line(indenting.len());
                    }
                    self.parts(&[b"</", &node.qualified_name(), b">"]);
                }
            }
        }
    }
}

pub fn write_prologue(out: &mut StrBuf, info: &DocumentInfo) {
    write!(out, "<?xml version=\"{}\"", info.version.clone().unwrap_or_else(|| "1.0".into()));
    info.encoding.iter().for_each(|encoding| write!(out, " encoding=\"{encoding}\""));
    info.standalone.iter().for_each(|&is_so| write!(out, " standalone=\"{}\"", if is_so { "yes" } else { "no" }));
    out.append("?>\n");
}

/// A document is written in its encoding, and any other node in UTF-8. `None` if the encoding is unknown.
pub fn to_xml(node: &Node, format: Format) -> Option<Str> {
    if node.kind != Kind::Document {
        let mut writer = Writer::new(node, format, false);
        writer.subtree(node);
        return Some(writer.out.finish());
    }
    let info = node.info(|info| info.clone());
    let mut writer = Writer::new(node, format, info.encoding.is_none());
    if !format.omits_declaration {
        write_prologue(&mut writer.out, &info);
    }
    for child in node.children() {
        writer.subtree(&child);
        writer.out.push(b'\n');
    }
    encode_document(writer.out.finish(), info.encoding.as_ref().map_or(b"UTF-8", |name| name))
}
