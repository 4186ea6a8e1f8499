//! Making a tree of the parser's events.

use phpr_engine::prelude::*;

use crate::errors::{Position, Style};
use crate::namespace::{Namespace, XML_URI};
use crate::options::{LIBXML_DTDVALID, LIBXML_NOBLANKS, LIBXML_NOCDATA, LIBXML_NOENT, LIBXML_RECOVER, Options};
use crate::parse::{Event, Parser, Sequel, StartTag};
use crate::syntax::is_blank;
use crate::tree::{DocumentInfo, Kind, Node};

pub struct Builder {
    options: Options,
    /// The innermost node that is still open.
    pub current: Node,
    /// How many entities deep it is inside a reference that is kept as one.
    reference_depth: usize,
}

impl Builder {
    pub fn new(top: &Node, options: Options) -> Self {
        Self { options, current: top.clone(), reference_depth: 0 }
    }

    fn add(&self, node: Node, position: Position) -> Node {
        node.line.set(position.line);
        self.current.append(&node);
        node
    }

    /// Whether white space is only there to lay out elements, going by what is around it.
    fn is_layout(&self, sequel: Sequel) -> bool {
        let is_text = |child: Option<Node>| child.is_some_and(|child| child.kind == Kind::Text);
        let is_whole_content = sequel == Sequel::EndTag && self.current.first_child().is_none();
        sequel != Sequel::Text
            && !is_whole_content
            && !is_text(self.current.first_child())
            && !is_text(self.current.last_child())
            && self.current.inherited("space").is_none_or(|space| space != "preserve")
    }

    fn text(&self, text: &str, position: Position) {
        match self.current.last_child() {
            Some(last) if self.reference_depth > 0 || last.kind == Kind::Text => {
                last.content.borrow_mut().append(text.as_bytes());
            }
            _ => _ = self.add(Node::holding(Kind::Text, text.into()), position),
        }
    }

    fn start(&mut self, tag: StartTag, position: Position) {
        let element = self.add(Node::named(Kind::Element, tag.name.local), position);
        element.namespace.set(tag.name.namespace);
        element.is_empty_tag.set(tag.is_empty);
        element.declarations.set(tag.declarations);
        for written in tag.attributes {
            let attribute = Node::new_attribute(written.name.local, written.name.namespace, written.value);
            attribute.line.set(position.line);
            element.add_attribute(&attribute, None);
            if attribute.is_id.get() && attribute.is_in(XML_URI) {
                attribute.set_text(&crate::syntax::collapsed(&attribute.text()).into());
            }
        }
        self.current = element;
    }

    /// Faults are reported in the given style.
    pub fn take(&mut self, vm: &mut Vm, event: Event<'_>, position: Position, style: Style<'_>) {
        let keeps_references = !self.options.has(LIBXML_NOENT);
        match event {
            Event::Fault(fault) => {
                let style = if self.options.silences(fault.level) { Style::Silent } else { style };
                fault.report(vm, style);
            }
            Event::EntityStart(name) if keeps_references => {
                if self.reference_depth == 0 {
                    self.add(Node::named(Kind::EntityReference, name.into()), position);
                }
                self.reference_depth += 1;
            }
            Event::EntityEnd if keeps_references => self.reference_depth -= 1,
            Event::EntityStart(_) | Event::EntityEnd => {}
            Event::Character(character) => self.text(character.encode_utf8(&mut [0; 4]), position),
            Event::Text(text, sequel) => {
                if !(self.options.has(LIBXML_NOBLANKS) && is_blank(text.as_bytes()) && self.is_layout(sequel)) {
                    self.text(text, position);
                }
            }
            Event::Section(text) if self.reference_depth > 0 || self.options.has(LIBXML_NOCDATA) => {
                self.text(text, position)
            }
            _ if self.reference_depth > 0 => {}
            Event::Section(text) => match self.current.last_child().filter(|last| last.kind == Kind::CharacterData) {
                Some(last) => last.content.borrow_mut().append(text.as_bytes()),
                None => _ = self.add(Node::holding(Kind::CharacterData, text.into()), position),
            },
            Event::Comment(text) => _ = self.add(Node::holding(Kind::Comment, text.into()), position),
            Event::Instruction(target, data) => _ = self.add(Node::instruction(target.into(), data.into()), position),
            Event::Doctype(dtd) => self.current.append(&dtd.into_node()),
            Event::Declaration { version, encoding, standalone } => self.current.info(|info| {
                (info.version, info.encoding, info.standalone) = (Some(version), encoding, standalone);
            }),
            Event::Start(tag) => self.start(tag, position),
            Event::End(_) => self.current = self.current.parent().unwrap_or_else(|| self.current.clone()),
        }
    }
}

pub fn empty_document(uri: Option<Str>) -> Node {
    Node::new_document(DocumentInfo { version: Some(static_str!("1.0")), uri, ..DocumentInfo::default() })
}

/// `None` has been reported. `file` is where the source came from.
pub fn parse_document(
    vm: &mut Vm,
    source: &[u8],
    file: Option<&Str>,
    options: Options,
    style: Style<'_>,
) -> Result<Option<Node>> {
    let document = empty_document(file.cloned());
    let (mut parser, mut builder) = (Parser::new(options, file.cloned()), Builder::new(&document, options));
    parser.feed(vm, source, true, &mut |vm, event, position| builder.take(vm, event, position, style))?;
    if options.has(LIBXML_DTDVALID) && !parser.is_malformed {
        crate::validity::faults_of(&document).into_iter().for_each(|fault| fault.report(vm, style));
    }
    Ok((!parser.is_malformed || options.has(LIBXML_RECOVER)).then_some(document))
}

/// Parses the content of an element into a fragment, with `outer` in scope, innermost last. `None` has been reported.
pub fn parse_fragment(
    vm: &mut Vm,
    source: &[u8],
    home: &Node,
    outer: Vec<Namespace>,
    style: Style<'_>,
) -> Result<Option<Node>> {
    let fragment = Node::named(Kind::Fragment, Str::empty());
    fragment.move_to_document_of(home);
    let (mut parser, mut builder) =
        (Parser::new(Options::default(), None), Builder::new(&fragment, Options::default()));
    parser.expect_fragment(home.doctype().and_then(|doctype| doctype.dtd()), outer);
    parser.feed(vm, source, true, &mut |vm, event, position| builder.take(vm, event, position, style))?;
    Ok((!parser.is_malformed).then_some(fragment))
}
