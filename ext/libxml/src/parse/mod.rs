//! A push parser. quick-xml cuts the input into pieces of markup and text; the rules of well-formedness, entities and
//! namespaces are applied to those pieces here, with the faults that scripts know from libxml2.

mod decode;
mod doctype;
mod entities;
mod tags;

use std::fmt::Display;
use std::rc::Rc;

use phpr_engine::prelude::*;

use crate::dtd::Dtd;
use crate::errors::{Code, Fault, Level, Position};
use crate::namespace::Namespace;
use crate::options::Options;
use crate::syntax::{Cursor, is_blank, is_character, with_line_feeds};
pub use decode::{Decoder, encoding_named};

#[derive(Clone)]
pub struct Name {
    pub local: Str,
    pub namespace: Option<Namespace>,
}

pub struct Attribute {
    pub name: Name,
    pub value: Str,
}

pub struct StartTag {
    pub name: Name,
    pub declarations: Vec<Namespace>,
    pub attributes: Vec<Attribute>,
    pub is_empty: bool,
}

/// What comes after a run of text.
#[derive(Clone, Copy, PartialEq)]
pub enum Sequel {
    Text,
    EndTag,
    OtherMarkup,
}

pub enum Event<'a> {
    Declaration {
        version: Str,
        encoding: Option<Str>,
        standalone: Option<bool>,
    },
    Doctype(Rc<Dtd>),
    Start(StartTag),
    /// Follows an empty tag too.
    End(Name),
    Text(&'a str, Sequel),
    /// A character reference, or a predefined entity.
    Character(char),
    Section(&'a str),
    Comment(&'a str),
    Instruction(&'a str, &'a str),
    /// The events up to the matching `EntityEnd` are what the entity stands for.
    EntityStart(&'a str),
    EntityEnd,
    Fault(Fault),
}

pub type Sink<'a> = dyn FnMut(&mut Vm, Event<'_>, Position) + 'a;

/// Parsing cannot go on, and the reason has been reported or thrown.
struct Halt;

type Parsed<T = ()> = std::result::Result<T, Halt>;

struct Open {
    written_name: Str,
    name: Name,
    line: u32,
    outer_namespaces: usize,
}

#[derive(Default)]
pub struct Parser {
    pub options: Options,
    /// Leaves prefixes and `xmlns` attributes as they are.
    pub ignores_namespaces: bool,
    is_fragment: bool,
    pub uri: Option<Str>,
    pub decoder: Decoder,
    pub is_malformed: bool,
    pub is_halted: bool,
    /// Decoded input that has not been parsed.
    pending: String,
    /// Of the start of the piece being parsed, counted from zero.
    position: Position,
    open: Vec<Open>,
    namespaces: Vec<Namespace>,
    has_root: bool,
    is_standalone: bool,
    dtd: Option<Rc<Dtd>>,
    /// The entities being expanded, each with the number of elements that were open at its start.
    expanding: Vec<(String, usize)>,
    expanded_bytes: usize,
    fault_count: usize,
}

/// A parser at work on one piece of its input.
struct Run<'a, 's> {
    parser: &'a mut Parser,
    vm: &'a mut Vm,
    sink: &'a mut Sink<'s>,
    /// The piece of the document; inside an entity, the one that refers to it.
    piece: &'a str,
}

pub(crate) fn advanced(mut position: Position, text: &[u8]) -> Position {
    position.offset += text.len();
    for &byte in text {
        if byte == b'\n' {
            (position.line, position.column) = (position.line.saturating_add(1), 0);
        } else if byte & 0xC0 != 0x80 {
            position.column = position.column.saturating_add(1);
        }
    }
    position
}

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// The pieces of `text`, each with whether it is known to be whole. The last may be cut short.
fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    // The reader would drop a mark at its start, which here is a character like any other.
    let marks = text.len() - text.trim_start_matches(BYTE_ORDER_MARK).len();
    let mut reader = quick_xml::Reader::from_str(&text[marks..]);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let (end, is_whole) = match (start < marks).then_some(marks).ok_or_else(|| reader.read_event()) {
            Ok(marks) => (marks, true),
            Err(Ok(quick_xml::events::Event::Eof) | Err(_)) => (text.len(), false),
            Err(Ok(event)) => {
                let end = marks + reader.buffer_position() as usize;
                (end, end < text.len() || !matches!(event, quick_xml::events::Event::Text(_)))
            }
        };
        let piece = &rest[..end - start];
        start = end;
        Some((piece, is_whole))
    })
}

impl Parser {
    pub fn new(options: Options, uri: Option<Str>) -> Self {
        Self { options, uri, ..Self::default() }
    }

    /// Makes it parse the content of an element, and not a document.
    pub fn expect_fragment(&mut self, dtd: Option<Rc<Dtd>>, outer: Vec<Namespace>) {
        (self.is_fragment, self.dtd, self.namespaces) = (true, dtd, outer);
    }

    pub fn unparsed(&self) -> &str {
        &self.pending
    }

    pub fn position(&self) -> Position {
        Position { line: self.position.line + 1, column: self.position.column + 1, ..self.position }
    }

    pub fn feed(&mut self, vm: &mut Vm, bytes: &[u8], is_last: bool, sink: &mut Sink<'_>) -> Result {
        if self.is_halted {
            return Ok(());
        }
        let mut text = std::mem::take(&mut self.pending);
        let decoded = self.decoder.decode(bytes, is_last, &mut text);
        let mut run = Run { parser: self, vm, sink, piece: "" };
        let outcome = run.document(&text, is_last && decoded.is_ok()).and_then(|parsed| {
            run.piece = &text[parsed..];
            match decoded {
                Err((code, message)) => Err(run.halt(code, message, run.piece.len())),
                Ok(()) if is_last => run.finish().map(|()| parsed),
                Ok(()) => Ok(parsed),
            }
        });
        self.is_halted = is_last || outcome.is_err();
        text.drain(..outcome.unwrap_or(text.len()));
        self.pending = text;
        vm.check()
    }
}

impl<'a> Run<'a, '_> {
    /// Of an offset in the piece.
    fn position_at(&self, at: usize) -> Position {
        let at = if self.parser.expanding.is_empty() { at.min(self.piece.len()) } else { self.piece.len() };
        advanced(self.parser.position(), &self.piece.as_bytes()[..at])
    }

    fn emit_at(&mut self, event: Event<'_>, at: usize) -> Parsed {
        let position = self.position_at(at);
        (self.sink)(self.vm, event, position);
        self.vm.check().map_err(|_| Halt)
    }

    fn emit(&mut self, event: Event<'_>) -> Parsed {
        self.emit_at(event, self.piece.len())
    }

    fn fault(&mut self, level: Level, code: Code, message: impl Display, at: usize) -> Parsed {
        const MOST_REPORTED: usize = 100;
        let was_malformed = self.parser.is_malformed;
        self.parser.is_malformed |= level == Level::Fatal;
        self.parser.fault_count += 1;
        if self.parser.fault_count > MOST_REPORTED && was_malformed == self.parser.is_malformed {
            return Ok(());
        }
        let (position, file) = (self.position_at(at), self.parser.uri.clone());
        self.emit_at(Event::Fault(Fault { position, file, ..Fault::new(level, code, message) }), at)
    }

    /// The document is not well-formed, but more faults can be looked for.
    fn fatal(&mut self, code: Code, message: impl Display, at: usize) -> Parsed {
        self.fault(Level::Fatal, code, message, at)
    }

    fn halt(&mut self, code: Code, message: impl Display, at: usize) -> Halt {
        self.fatal(code, message, at).err().unwrap_or(Halt)
    }

    /// How much was parsed.
    fn document(&mut self, text: &'a str, is_last: bool) -> Parsed<usize> {
        let mut parsed = 0;
        for (piece, is_whole) in pieces(text) {
            let is_stray = !piece.starts_with('<') && !self.is_in_content() && !is_blank(piece.as_bytes());
            // Text is classed by the two bytes after it.
            let lacks_sequel = !piece.starts_with(['<', '&']) && parsed + piece.len() + 2 > text.len();
            if !is_last && !is_stray && (!is_whole || lacks_sequel) {
                break;
            }
            parsed += piece.len();
            self.piece = piece;
            self.parse_piece(piece, &text[parsed..])?;
            self.parser.position = advanced(self.parser.position, piece.as_bytes());
        }
        Ok(parsed)
    }

    fn finish(&mut self) -> Parsed {
        match self.parser.open.last() {
            _ if self.parser.is_malformed => Ok(()),
            Some(Open { written_name, line, .. }) => {
                self.fatal(Code::UnfinishedTag, format!("Premature end of data in tag {written_name} line {line}"), 0)
            }
            None if self.parser.has_root || self.parser.is_fragment => Ok(()),
            None if self.parser.position.offset == 0 => self.fatal(Code::NoRoot, "Document is empty", 0),
            None => Err(self.outside_root(0)),
        }
    }

    fn is_in_content(&self) -> bool {
        !self.parser.open.is_empty() || self.parser.is_fragment
    }

    fn outside_root(&mut self, at: usize) -> Halt {
        match self.parser.has_root {
            true if self.parser.is_malformed => Halt,
            true => self.halt(Code::ExtraContent, "Extra content at the end of the document", at),
            false => self.halt(Code::NoRoot, "Start tag expected, '<' not found", at),
        }
    }

    fn parse_piece(&mut self, piece: &str, following: &str) -> Parsed {
        let mut cursor = Cursor { text: piece, at: 0 };
        let is_in_content = self.is_in_content();
        if cursor.eat("<!--") {
            self.comment(cursor)
        } else if cursor.eat("<?") {
            self.instruction(cursor)
        } else if !is_in_content && (self.parser.has_root || !piece.starts_with('<')) {
            cursor.spaces();
            if cursor.rest().is_empty() { Ok(()) } else { Err(self.outside_root(cursor.at)) }
        } else if !is_in_content && self.parser.dtd.is_none() && cursor.eat("<!DOCTYPE") {
            self.doctype(cursor)
        } else if is_in_content && cursor.eat("<![CDATA[") {
            let Some(text) = cursor.through("]]>") else {
                return Err(self.halt(Code::UnfinishedSection, "CData section not finished", piece.len()));
            };
            self.check_characters(text, "<![CDATA[".len(), "PCDATA invalid Char value")?;
            self.emit(Event::Section(&with_line_feeds(text)))
        } else if is_in_content && cursor.eat("</") {
            self.end_tag(cursor)
        } else if cursor.eat("<") {
            self.start_tag(cursor)
        } else {
            if cursor.eat("&") {
                self.reference(&mut cursor)?;
            }
            self.text(cursor, following)
        }
    }

    fn check_characters(&mut self, text: &str, start: usize, words: &str) -> Parsed {
        if !text.bytes().any(|byte| byte == 0xEF || byte < b' ' && !crate::syntax::is_space(byte)) {
            return Ok(());
        }
        match text.char_indices().find(|&(_, character)| !is_character(character)) {
            Some((at, bad)) => self.fatal(Code::BadCharacter, format_args!("{words} {}", u32::from(bad)), start + at),
            None => Ok(()),
        }
    }

    fn text(&mut self, cursor: Cursor<'_>, following: &str) -> Parsed {
        let text = cursor.rest();
        if text.is_empty() {
            return Ok(());
        }
        self.check_characters(text, cursor.at, "PCDATA invalid Char value")?;
        if let Some(at) = text.contains(']').then(|| text.find("]]>")).flatten() {
            self.fatal(Code::MisplacedSectionEnd, "Sequence ']]>' not allowed in content", cursor.at + at)?;
        }
        let sequel = match following.as_bytes() {
            [b'<', b'/', ..] => Sequel::EndTag,
            [b'<', ..] => Sequel::OtherMarkup,
            _ => Sequel::Text,
        };
        self.emit(Event::Text(&with_line_feeds(text), sequel))
    }

    fn comment(&mut self, mut cursor: Cursor<'_>) -> Parsed {
        let start = cursor.at;
        let Some(text) = cursor.through("-->") else {
            return Err(self.halt(Code::UnfinishedComment, "Comment not terminated", cursor.text.len()));
        };
        if let Some(at) = cursor.text[start..].find("--").filter(|&at| at < text.len()) {
            let shown: String = text[..at].chars().take(50).collect();
            self.fatal(Code::HyphensInComment, format_args!("Double hyphen within comment: <!--{shown}"), start + at)?;
        }
        self.check_characters(text, start, "xmlParseComment: invalid xmlChar value")?;
        self.emit(Event::Comment(&with_line_feeds(text)))
    }

    fn instruction(&mut self, mut cursor: Cursor<'_>) -> Parsed {
        let target =
            cursor.name().ok_or_else(|| self.halt(Code::UnstartedInstruction, "xmlParsePI : no target name", 2))?;
        if target == "xml" && self.parser.position.offset == 0 && !self.parser.is_fragment {
            return self.declaration(cursor);
        }
        if target.eq_ignore_ascii_case("xml") {
            self.fatal(Code::ReservedName, "XML declaration allowed only at the start of the document", cursor.at)?;
        }
        if !cursor.spaces() && !cursor.rest().starts_with("?>") {
            self.fatal(Code::SpaceRequired, format_args!("ParsePI: PI {target} space expected"), cursor.at)?;
        }
        let Some(data) = cursor.through("?>") else {
            let message = format_args!("PI {target} never end ...");
            return Err(self.halt(Code::UnfinishedInstruction, message, cursor.text.len()));
        };
        self.emit(Event::Instruction(target, &with_line_feeds(data)))
    }

    fn declaration(&mut self, mut cursor: Cursor<'_>) -> Parsed {
        let Some(version) = decode::pseudo_attribute(&mut cursor, "version") else {
            return Err(self.halt(Code::VersionMissing, "Malformed declaration expecting version", cursor.at));
        };
        if version != "1.0" {
            let level = if version.starts_with("1.") { Level::Warning } else { Level::Fatal };
            self.fault(level, Code::UnknownVersion, format_args!("Unsupported version '{version}'"), cursor.at)?;
        }
        let encoding = decode::pseudo_attribute(&mut cursor, "encoding").map(Str::from);
        let standalone = decode::pseudo_attribute(&mut cursor, "standalone");
        if standalone.is_some_and(|word| word != "yes" && word != "no") {
            self.fatal(Code::BadStandalone, "standalone accepts only 'yes' or 'no'", cursor.at)?;
        }
        cursor.spaces();
        if !cursor.eat("?>") {
            return Err(self.halt(Code::UnfinishedDeclaration, "parsing XML declaration: '?>' expected", cursor.at));
        }
        self.parser.is_standalone = standalone == Some("yes");
        self.emit(Event::Declaration {
            version: version.into(),
            encoding,
            standalone: standalone.map(|word| word == "yes"),
        })
    }
}
