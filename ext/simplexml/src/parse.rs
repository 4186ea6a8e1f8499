//! From text to a tree: well-formedness, entities and namespaces.

use alloc::borrow::Cow;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use phpr_engine::prelude::{Str, static_str};
use xmlparser::{ElementEnd, EntityDefinition, Reference, StrSpan, Stream, Token, Tokenizer};

use crate::document::{Document, Kind, Namespace, Node, NodeId};
use crate::errors::{Code, Fault};

const MAX_ENTITY_DEPTH: usize = 20;
/// Entities may add this many bytes to a document, and five times its length.
const FREE_EXPANSION: usize = 1_000_000;

#[derive(Clone, Copy)]
pub struct Options {
    pub drops_blanks: bool,
    pub keeps_character_data: bool,
    pub max_depth: usize,
}

type Parsed<T = ()> = Result<T, Fault>;

fn fault<T>(code: Code, offset: usize, message: impl ToString) -> Parsed<T> {
    Err(Fault { code, message: message.to_string(), offset })
}

struct OpenTag<'a> {
    id: NodeId,
    /// With its `<`.
    span: StrSpan<'a>,
    prefix: &'a str,
}

struct Parser<'a, 'f> {
    source: &'a str,
    options: Options,
    document: Document,
    open: Vec<OpenTag<'a>>,
    /// Of the tag being read, which is not complete enough to resolve their prefixes.
    attributes: Vec<(&'a str, NodeId)>,
    attribute_names: BTreeSet<(&'a str, &'a str)>,
    entities: BTreeMap<&'a str, &'a str>,
    expansion_left: usize,
    doctype_start: usize,
    survived: &'f mut Vec<Fault>,
}

/// Errors that parsing survives are added to `survived`.
pub fn parse(bytes: &[u8], options: Options, survived: &mut Vec<Fault>) -> Parsed<Document> {
    let source = decode(bytes)?;
    let mut parser = Parser {
        source: &source,
        options,
        document: Document::new(),
        open: Vec::new(),
        attributes: Vec::new(),
        attribute_names: BTreeSet::new(),
        entities: BTreeMap::new(),
        expansion_left: FREE_EXPANSION + 5 * bytes.len(),
        doctype_start: 0,
        survived,
    };
    for token in Tokenizer::from(&*source) {
        token.or_else(|error| parser.lexical_fault(error)).and_then(|token| parser.take(token))?;
    }
    match (parser.open.last(), parser.document.root()) {
        (Some(tag), _) => {
            fault(Code::UnfinishedTag, source.len(), format!("Premature end of data in tag {}", parser.describe(tag)))
        }
        (None, None) if source.is_empty() => fault(Code::NoRoot, 0, "Document is empty"),
        (None, None) => fault(Code::NoRoot, source.len(), "Start tag expected, '<' not found"),
        (None, Some(_)) => Ok(parser.document),
    }
}

/// UTF-8 or declared Latin-1, with line ends normalised.
fn decode(bytes: &[u8]) -> Parsed<Cow<'_, str>> {
    let declaration =
        bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split(|&byte| byte == b'>').next()).unwrap_or_default();
    let text = match core::str::from_utf8(bytes) {
        _ if declaration
            .windows(11)
            .any(|name| name[..10].eq_ignore_ascii_case(b"ISO-8859-1") && !name[10].is_ascii_digit()) =>
        {
            Cow::Owned(bytes.iter().map(|&byte| char::from(byte)).collect())
        }
        Ok(text) => Cow::Borrowed(text),
        Err(error) => return fault(Code::BadEncoding, error.valid_up_to(), "Invalid bytes in character encoding"),
    };
    Ok(if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")) } else { text })
}

impl<'a> Parser<'a, '_> {
    fn parent(&self) -> NodeId {
        self.open.last().map_or(Document::TOP, |tag| tag.id)
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.document.append(self.parent(), node)
    }

    fn describe(&self, tag: &OpenTag<'_>) -> String {
        format!("{} line {}", &tag.span[1..], 1 + self.source[..tag.span.start()].matches('\n').count())
    }

    fn lexical_fault(&self, error: xmlparser::Error) -> Parsed<Token<'a>> {
        let position = error.pos();
        let line_start: usize = self.source.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
        let offset = line_start + position.col as usize - 1;
        match (error, self.open.is_empty(), self.document.root()) {
            (xmlparser::Error::UnknownToken(_), true, None) => {
                fault(Code::NoRoot, offset, "Start tag expected, '<' not found")
            }
            (xmlparser::Error::UnknownToken(_), true, Some(_)) => {
                fault(Code::ExtraContent, offset, "Extra content at the end of the document")
            }
            _ => fault(Code::Malformed, offset, error),
        }
    }

    fn take(&mut self, token: Token<'a>) -> Parsed {
        match token {
            Token::Declaration { version, encoding, standalone, .. } => {
                self.document.version = version.as_str().into();
                self.document.encoding = encoding.map(|name| name.as_str().into());
                self.document.standalone = standalone;
            }
            Token::ProcessingInstruction { target, content, .. } => {
                let text = content.map_or("", |content| content.as_str());
                self.add(Node { name: target.as_str().into(), ..Node::holding(Kind::Instruction, text.as_bytes()) });
            }
            Token::Comment { text, .. } => {
                _ = self.add(Node { name: static_str!("comment"), ..Node::holding(Kind::Comment, text.as_bytes()) })
            }
            Token::DtdStart { span, .. } => self.doctype_start = span.start(),
            Token::EmptyDtd { span, .. } => _ = self.add(Node::holding(Kind::Doctype, span.as_bytes())),
            Token::DtdEnd { span } => {
                _ = self.add(Node::holding(Kind::Doctype, &self.source.as_bytes()[self.doctype_start..span.end()]))
            }
            Token::EntityDeclaration { name, definition, .. } => {
                let value = if let EntityDefinition::EntityValue(value) = definition { value.as_str() } else { "" };
                self.entities.entry(name.as_str()).or_insert(value);
            }
            Token::ElementStart { prefix, local, span } => {
                if self.open.len() >= self.options.max_depth {
                    let message =
                        format!("Excessive depth in document: {}, use XML_PARSE_HUGE option", self.open.len());
                    return fault(Code::TooLarge, span.start(), message);
                }
                let id = self.add(Node::named(Kind::Element, local.as_str().into()));
                self.open.push(OpenTag { id, span, prefix: prefix.as_str() });
            }
            Token::Attribute { prefix, local, value, span } => {
                self.attribute(prefix.as_str(), local.as_str(), value, span.end())?
            }
            Token::ElementEnd { end, span } => self.end_of_tag(end, span)?,
            Token::Text { text } if self.options.drops_blanks && text.trim().is_empty() => {}
            Token::Text { text } => {
                let expanded = self.expanded(text.as_str(), text.start())?;
                self.document.append_text(self.parent(), expanded.as_bytes());
            }
            Token::Cdata { text, .. } if self.options.keeps_character_data => {
                _ = self.add(Node::holding(Kind::CharacterData, text.as_bytes()))
            }
            Token::Cdata { text, .. } => self.document.append_text(self.parent(), text.as_bytes()),
        }
        Ok(())
    }

    fn attribute(&mut self, prefix: &'a str, name: &'a str, value: StrSpan<'a>, end: usize) -> Parsed {
        if !self.attribute_names.insert((prefix, name)) {
            return fault(Code::RepeatedAttribute, end, format!("Attribute {name} redefined"));
        }
        let (value, element) = (self.expanded(&value.replace(['\n', '\t'], " "), value.start())?, self.parent());
        match (prefix, name) {
            ("xmlns", declared) | (declared @ "", "xmlns") => {
                self.document[element].declarations.push(Namespace { prefix: declared.into(), uri: value.into() });
            }
            _ => {
                let id = self.add(Node { name: name.into(), ..Node::holding(Kind::Attribute, value.as_bytes()) });
                self.attributes.push((prefix, id));
            }
        }
        Ok(())
    }

    fn end_of_tag(&mut self, end: ElementEnd<'a>, span: StrSpan<'a>) -> Parsed {
        let Some(tag) = self.open.last() else {
            return fault(Code::ExtraContent, span.start(), "Extra content at the end of the document");
        };
        if let ElementEnd::Close(prefix, name) = end {
            if tag.prefix != prefix.as_str() || self.document[tag.id].name != name.as_str() {
                let closed = span.trim_matches(['<', '/', '>', ' ', '\n', '\t']);
                return fault(
                    Code::MismatchedTag,
                    span.end(),
                    format!("Opening and ending tag mismatch: {} and {closed}", self.describe(tag)),
                );
            }
        } else {
            self.resolve_prefix(tag.prefix, tag.id, span.start());
            for (prefix, id) in
                core::mem::take(&mut self.attributes).into_iter().filter(|(prefix, _)| !prefix.is_empty())
            {
                self.resolve_prefix(prefix, id, span.start());
            }
            self.attribute_names.clear();
        }
        if end != ElementEnd::Open {
            self.open.pop();
        }
        Ok(())
    }

    fn resolve_prefix(&mut self, prefix: &str, id: NodeId, offset: usize) {
        let reserved = (prefix == "xml").then(|| Namespace {
            prefix: static_str!("xml"),
            uri: static_str!("http://www.w3.org/XML/1998/namespace"),
        });
        let found =
            reserved.or_else(|| self.document.namespaces_at(id).find(|namespace| namespace.prefix == prefix).cloned());
        let node = &mut self.document[id];
        if found.is_none() && !prefix.is_empty() {
            let message = format!("Namespace prefix {prefix} on {} is not defined", node.name);
            self.survived.push(Fault { code: Code::UndefinedPrefix, message, offset });
            node.name = Str::concat(&[prefix.as_bytes(), b":", &node.name]);
        }
        node.namespace = found.filter(|namespace| !namespace.uri.is_empty());
    }

    fn expanded(&mut self, text: &str, offset: usize) -> Parsed<String> {
        let mut expanded = String::with_capacity(text.len());
        self.expand(text, offset, 0, &mut expanded).map(|()| expanded)
    }

    fn expand(&mut self, text: &str, offset: usize, depth: usize, out: &mut String) -> Parsed {
        let mut rest = text;
        while let Some(ampersand) = rest.find('&') {
            out.push_str(&rest[..ampersand]);
            let mut stream = Stream::from(&rest[ampersand..]);
            let reference = stream.consume_reference();
            rest = &rest[ampersand + stream.pos()..];
            let offset = if depth == 0 { offset + text.len() - rest.len() } else { offset };
            match reference {
                Ok(Reference::Char(character)) => out.push(character),
                Ok(Reference::Entity(name)) => {
                    let Some(&value) = self.entities.get(name) else {
                        return fault(Code::UndefinedEntity, offset, format!("Entity '{name}' not defined"));
                    };
                    let Some(left) =
                        self.expansion_left.checked_sub(value.len() + 1).filter(|_| depth < MAX_ENTITY_DEPTH)
                    else {
                        return fault(Code::TooLarge, offset, "Maximum entity amplification factor exceeded");
                    };
                    self.expansion_left = left;
                    self.expand(value, offset, depth + 1, out)?;
                }
                Err(_) => return fault(Code::BadCharacter, offset, "Malformed entity or character reference"),
            }
        }
        out.push_str(rest);
        Ok(())
    }
}

/// Resolves the character references and predefined entities in text that `addChild` is given.
pub fn unescape(text: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(text);
    let mut pieces = text.split('&');
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces.map(|piece| format!("&{piece}")) {
        let mut stream = Stream::from(&*piece);
        match stream.consume_reference() {
            Ok(Reference::Char(character)) => {
                plain.extend([character].into_iter().chain(piece[stream.pos()..].chars()))
            }
            _ => plain.push_str(&piece),
        }
    }
    plain.into()
}
