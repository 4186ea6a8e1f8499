//! Building a tree of HTML tokens, with the tags that are implied.

use std::rc::Rc;

use phpr_engine::prelude::*;

use super::tokens::{Tag, Token, Tokens, holds_only_text};
use super::{has_raw_text, is_among, is_closed_by, is_void, rank, takes_text};
use crate::dtd::Dtd;
use crate::errors::{Code, Fault, Level, Position, Style};
use crate::options::{LIBXML_HTML_NODEFDTD, LIBXML_HTML_NOIMPLIED, LIBXML_NOBLANKS, Options};
use crate::parse::{advanced, encoding_named};
use crate::syntax::{is_blank, with_line_feeds};
use crate::tree::{DocumentInfo, ExternalId, Kind, Node};

struct Reader {
    document: Node,
    options: Options,
    open: Vec<Node>,
    has_had_head: bool,
    has_had_body: bool,
    /// Misplaced `html`, `head` and `body` tags, whose end tags are dropped too.
    dropped: usize,
    position: Position,
    faults: Vec<Fault>,
}

impl Reader {
    fn complain(&mut self, code: Code, message: String) {
        const MOST_REPORTED: usize = 100;
        if self.faults.len() < MOST_REPORTED {
            self.faults.push(Fault { position: self.position, ..Fault::about(&self.document, code, message) });
        }
    }

    fn add(&self, node: &Node) {
        node.line.set(self.position.line);
        self.open.last().unwrap_or(&self.document).append(node);
    }

    fn is_open(&self, name: &str) -> bool {
        self.open.iter().any(|element| element.is_named(name))
    }

    fn push(&mut self, name: &str) -> Node {
        self.has_had_head |= name == "head" || name == "body";
        self.has_had_body |= name == "body";
        let element = Node::named(Kind::Element, name.into());
        self.add(&element);
        self.open.push_mut(element).clone()
    }

    /// Closes and opens what the start of `name` implies.
    fn prepare_for(&mut self, name: &str) {
        while self.open.pop_if(|open| is_closed_by(&open.name.borrow(), name.as_bytes())).is_some() {}
        if self.options.has(LIBXML_HTML_NOIMPLIED) || name == "html" {
            return;
        }
        if self.open.is_empty() {
            self.push("html");
        }
        if self.open.len() == 1 && is_among(name.as_bytes(), "script style meta link title base") {
            if !self.has_had_head {
                self.push("head");
            }
        } else if !self.has_had_body
            && !is_among(name.as_bytes(), "head body noframes frame frameset")
            && !self.is_open("head")
        {
            self.push("body");
        }
    }

    /// Whether the element stays open.
    fn start(&mut self, tag: &Tag) -> bool {
        self.prepare_for(&tag.name);
        let is_misplaced = match &*tag.name {
            "html" => !self.open.is_empty(),
            "head" => self.open.len() != 1,
            "body" => self.is_open("body"),
            _ => false,
        };
        if is_misplaced {
            self.complain(Code::HtmlStructure, format!("htmlParseStartTag: misplaced <{}> tag", tag.name));
            self.dropped += 1;
            return false;
        }
        let element = self.push(&tag.name);
        for (name, value) in &tag.attributes {
            let attribute = Node::named(Kind::Attribute, name.as_str().into());
            let value = value.as_ref().or(super::write::is_boolean(name.as_bytes()).then_some(name));
            value.iter().for_each(|value| attribute.set_text(&value.as_str().into()));
            element.add_attribute(&attribute, None);
            attribute.is_id.update(|is_id| is_id || tag.name == "a" && name == "name");
        }
        self.open.pop_if(|_| tag.closes_itself || is_void(tag.name.as_bytes())).is_none()
    }

    fn end(&mut self, name: &str) {
        if self.dropped > 0 && is_among(name.as_bytes(), "html head body") {
            self.dropped -= 1;
            return;
        }
        let Some(index) = self.open.iter().rposition(|element| element.is_named(name)) else {
            return self.complain(Code::MismatchedTag, format!("Unexpected end tag : {name}"));
        };
        let inner: Vec<_> = self.open[index + 1..].iter().rev().map(|element| element.name.get()).collect();
        let is_blocked = inner.iter().any(|inner| rank(inner) > rank(name.as_bytes()));
        let needs_end_tag =
            |name: &&Str| is_blocked || is_among(name, "b big center em font i s small strike strong tt u");
        for other in inner.iter().filter(needs_end_tag).take(if is_blocked { 1 } else { usize::MAX }) {
            self.complain(Code::MismatchedTag, format!("Opening and ending tag mismatch: {name} and {other}"));
        }
        if !is_blocked {
            self.open.truncate(index);
        }
    }

    fn add_text(&self, text: &str) {
        let Some(parent) = self.open.last().filter(|_| !text.is_empty()) else { return };
        let is_layout = || {
            let neighbour = parent.last_child().unwrap_or_else(|| parent.clone());
            parent.is_named("html")
                || parent.is_named("head")
                || !neighbour.is_text() && !takes_text(&neighbour.name.borrow())
        };
        if self.options.has(LIBXML_NOBLANKS) && is_blank(text.as_bytes()) && is_layout() {
            return;
        }
        let name = parent.name.get();
        match parent.last_child().filter(|last| last.kind == Kind::Text) {
            Some(last) => last.content.borrow_mut().append(text.as_bytes()),
            None if has_raw_text(&name) && is_among(&name, "script style") => {
                self.add(&Node::holding(Kind::CharacterData, text.into()));
            }
            None => self.add(&Node::holding(Kind::Text, text.into())),
        }
    }

    fn text(&mut self, mut text: &str) {
        if self.open.last().is_none_or(|open| open.is_named("html") || open.is_named("head")) {
            let spaces;
            (spaces, text) = text.split_at(text.len() - text.trim_ascii_start().len());
            self.add_text(spaces);
            if !text.is_empty() {
                self.prepare_for("p");
            }
        }
        self.add_text(text);
    }
}

/// The encoding that a `meta` element names.
fn declared_encoding(tag: &Tag) -> Option<String> {
    let value = |wanted: &str| tag.attributes.iter().find(|(name, _)| name == wanted)?.1.as_deref();
    let in_content_type = || {
        let content = value("content")
            .filter(|_| value("http-equiv").is_some_and(|it| it.eq_ignore_ascii_case("content-type")))?;
        let rest = content[content.to_ascii_lowercase().find("charset")? + "charset".len()..]
            .trim_start()
            .strip_prefix('=')?;
        rest.trim_start_matches([' ', '"', '\'']).split([' ', ';', '"', '\'']).next()
    };
    value("charset").or_else(in_content_type).filter(|_| tag.name == "meta").map(|name| name.trim().into())
}

/// The source in UTF-8, and the name of its encoding. A declaration counts only while all before it is ASCII.
fn decoded(vm: &mut Vm, source: &[u8]) -> (String, Option<String>) {
    let ascii = source.iter().take_while(|byte| byte.is_ascii()).count();
    let (mark, name) = match source {
        [0xEF, 0xBB, 0xBF, ..] => (3, Some("UTF-8".into())),
        [0xFF, 0xFE, ..] => (2, Some("UTF-16LE".into())),
        [0xFE, 0xFF, ..] => (2, Some("UTF-16BE".into())),
        [b'<', b'?', b'x', b'm', ..] => (0, Some("UTF-8".into())),
        _ => {
            let head = String::from_utf8_lossy(&source[..ascii]);
            let declared = Tokens::new(vm, &head).find_map(|token| match token {
                Token::Start(tag) => declared_encoding(&tag).filter(|name| encoding_named(name.as_bytes()).is_some()),
                _ => None,
            });
            (0, declared.or_else(|| (ascii < source.len()).then(|| "windows-1252".into())))
        }
    };
    let is_latin = |name: &&str| is_among(name.as_bytes(), "iso-8859-1 latin1 us-ascii ascii");
    let read_as = name.as_deref().filter(|name| !is_latin(name)).unwrap_or("windows-1252");
    let text = encoding_named(read_as.as_bytes()).map_or(source.into(), |encoding| encoding.decode(&source[mark..]));
    (with_line_feeds(&String::from_utf8_lossy(&text)).replace('\0', "\u{FFFD}"), name)
}

pub fn parse_html(vm: &mut Vm, source: &[u8], file: Option<&Str>, options: Options) -> Result<Node> {
    let (text, encoding) = decoded(vm, source);
    let (encoding, uri) = (encoding.map(Str::from), file.cloned());
    let document =
        Node::new_document(DocumentInfo { encoding, uri, standalone: Some(true), is_html: true, ..Default::default() });
    let mut reader = Reader {
        document: document.clone(),
        options,
        open: Vec::new(),
        has_had_head: false,
        has_had_body: false,
        dropped: 0,
        position: Position { line: 1, column: 1, offset: 0 },
        faults: Vec::new(),
    };
    let mut tokens = Tokens::new(vm, &text);
    while let Some(token) = tokens.next() {
        reader.position = advanced(reader.position, &text.as_bytes()[reader.position.offset..tokens.cursor.at]);
        match token {
            Token::Start(_) if reader.open.len() >= options.max_depth() => {
                let message =
                    format!("Excessive depth in document: {}, use XML_PARSE_HUGE option", options.max_depth());
                reader
                    .faults
                    .push(Fault { position: reader.position, ..Fault::new(Level::Fatal, Code::TooLarge, message) });
                break;
            }
            Token::Start(tag) => {
                tokens.text_holder = (reader.start(&tag) && holds_only_text(&tag.name)).then_some(tag.name)
            }
            Token::End(name) => reader.end(&name),
            Token::Text(text) => reader.text(&text),
            Token::Comment(text) => reader.add(&Node::holding(Kind::Comment, text.into())),
            Token::Doctype(dtd) if document.doctype().is_none() => {
                document.insert(
                    &Rc::<Dtd>::from(dtd).into_node(),
                    document.first_child().filter(|_| document.root_element().is_some()).as_ref(),
                );
            }
            Token::Doctype(_) => {}
        }
    }
    if document.doctype().is_none() && !options.has(LIBXML_HTML_NODEFDTD) {
        let id = ExternalId {
            public: Some("-//W3C//DTD HTML 4.0 Transitional//EN".into()),
            system: Some("http://www.w3.org/TR/REC-html40/loose.dtd".into()),
        };
        let doctype = Rc::new(Dtd { name: "html".into(), id, ..Dtd::default() }).into_node();
        document.insert(&doctype, document.first_child().as_ref());
    }
    let style = if options.silences(Level::Error) { Style::Silent } else { Style::Located };
    reader.faults.into_iter().for_each(|fault| fault.report(vm, style));
    vm.check().map(|()| document)
}
