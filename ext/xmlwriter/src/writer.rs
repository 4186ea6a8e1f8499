//! The state of a writer. Each operation tells whether it was possible where the output stands.

use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::Namespace;
use phpr_ext_libxml::parse::encoding_named;
use phpr_ext_libxml::write::{Place, decimal_reference, encode, escape, write_declaration};

/// What is open.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    StartTag,
    Attribute,
    Content,
    Comment,
    Instruction,
    InstructionData,
    Section,
    Doctype,
    Subset,
    /// Of an element or an attribute list.
    Declaration,
    DeclarationBody,
    Entity,
    EntityValue,
}

pub struct Writer {
    pub out: StrBuf,
    /// Where the output goes, unless it is kept in memory.
    pub stream: Option<Value>,
    pub indents: bool,
    pub indent: Str,
    encoding: Option<Str>,
    open: Vec<(State, Str)>,
    /// To be written when the start tag ends.
    declarations: Vec<Namespace>,
    /// Text was the last thing written, so an end tag is not indented.
    follows_text: bool,
}

impl NativeData for Writer {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.stream.iter().for_each(visitor);
    }
}

fn qualified(prefix: Option<&Str>, name: &Str) -> Str {
    prefix.map_or(name.clone(), |prefix| Str::concat(&[prefix, b":", name]))
}

impl Writer {
    pub fn new(stream: Option<Value>) -> Self {
        let (out, indent) = (StrBuf::new(), static_str!(" "));
        Self {
            out,
            stream,
            indents: false,
            indent,
            encoding: None,
            open: Vec::new(),
            declarations: Vec::new(),
            follows_text: false,
        }
    }

    /// What has been written, in the document's encoding.
    pub fn output(&mut self, empties: bool) -> Str {
        let text = if empties { std::mem::take(&mut self.out).finish() } else { Str::new(&self.out) };
        match self.encoding.as_ref().and_then(|name| encoding_named(name)) {
            Some(encoding) => encode(text, encoding, decimal_reference),
            None => text,
        }
    }

    fn state(&self) -> Option<State> {
        self.open.last().map(|(state, _)| *state)
    }

    fn enter(&mut self, next: State, text: &str) {
        self.out.append(text);
        self.open.last_mut().into_iter().for_each(|(state, _)| *state = next);
    }

    fn break_line(&mut self) {
        self.out.repeat(b'\n', self.indents.into());
    }

    fn write_indent(&mut self) {
        (1..self.open.len()).filter(|_| self.indents).for_each(|_| self.out.append(&self.indent));
    }

    /// Whether a start tag was open.
    fn end_start_tag(&mut self, closer: &str) -> bool {
        self.end_attribute();
        let was_open = self.state() == Some(State::StartTag);
        if was_open {
            self.declarations.drain(..).rev().for_each(|namespace| write_declaration(&mut self.out, &namespace));
            self.enter(State::Content, closer);
        }
        was_open
    }

    fn begin(&mut self, state: State, opener: &str, name: &Str, is_indented: bool) -> bool {
        self.open.push((state, name.clone()));
        if is_indented {
            self.write_indent();
        }
        self.out.append(opener);
        self.out.append(name);
        true
    }

    fn finish(&mut self, states: &[State], closer: &str) -> bool {
        let is_open = self.open.pop_if(|(state, _)| states.contains(state)).is_some();
        self.out.append(if is_open { closer } else { "" });
        is_open
    }

    fn finish_line(&mut self, states: &[State], closer: &str) -> bool {
        self.finish(states, closer).then(|| self.break_line()).is_some()
    }

    pub fn start_document(&mut self, version: Option<&Str>, encoding: Option<&Str>, standalone: Option<&Str>) -> bool {
        if !self.open.is_empty() || encoding.is_some_and(|name| encoding_named(name).is_none()) {
            return false;
        }
        self.encoding = encoding.cloned();
        let name =
            encoding.map(|name| if name.eq_ignore_ascii_case(b"utf-8") { static_str!("UTF-8") } else { name.clone() });
        write!(self.out, "<?xml version=\"{}\"", version.cloned().unwrap_or_else(|| "1.0".into()));
        name.iter().for_each(|name| write!(self.out, " encoding=\"{name}\""));
        standalone.iter().for_each(|word| write!(self.out, " standalone=\"{word}\""));
        self.out.append("?>\n");
        true
    }

    pub fn end_document(&mut self) -> bool {
        while self.end_element(false)
            || self.end_comment()
            || self.end_section()
            || self.end_instruction()
            || self.end_doctype()
        {}
        self.out.repeat(b'\n', (!self.indents).into());
        true
    }

    pub fn start_element(&mut self, prefix: Option<&Str>, name: &Str, uri: Option<&Str>) -> bool {
        if matches!(self.state(), Some(State::Instruction | State::InstructionData)) {
            return false;
        }
        if self.end_start_tag(">") {
            self.break_line();
        }
        self.declarations
            .extend(uri.map(|uri| Namespace { prefix: prefix.cloned().unwrap_or_default(), uri: uri.clone() }));
        self.begin(State::StartTag, "<", &qualified(prefix, name), true)
    }

    /// With `is_full`, an empty element has an end tag too.
    pub fn end_element(&mut self, is_full: bool) -> bool {
        let is_empty = self.end_start_tag(if is_full { ">" } else { "/>" });
        if self.state() != Some(State::Content) {
            return false;
        }
        if !std::mem::take(&mut self.follows_text) && !is_empty {
            self.write_indent();
        }
        if let Some((_, name)) = self.open.pop().filter(|_| is_full || !is_empty) {
            self.out.append(Str::concat(&[b"</", &name, b">"]));
        }
        self.break_line();
        true
    }

    pub fn start_attribute(&mut self, prefix: Option<&Str>, name: &Str, uri: Option<&Str>) -> bool {
        self.end_attribute();
        if self.state() != Some(State::StartTag) {
            return false;
        }
        if let Some(namespace) =
            uri.map(|uri| Namespace { prefix: prefix.cloned().unwrap_or_default(), uri: uri.clone() })
        {
            match self.declarations.iter().find(|known| known.prefix == namespace.prefix) {
                Some(known) if *known != namespace => return false,
                Some(_) => {}
                None => self.declarations.push(namespace),
            }
        }
        self.out.append(Str::concat(&[b" ", &qualified(prefix, name)]));
        self.enter(State::Attribute, "=\"");
        true
    }

    pub fn end_attribute(&mut self) -> bool {
        (self.state() == Some(State::Attribute)).then(|| self.enter(State::StartTag, "\"")).is_some()
    }

    pub fn raw(&mut self, text: &[u8]) -> bool {
        match self.state() {
            Some(State::StartTag) => _ = self.end_start_tag(">"),
            Some(State::Instruction) => self.enter(State::InstructionData, " "),
            Some(State::Doctype) => self.enter(State::Subset, " ["),
            Some(State::Declaration) => self.enter(State::DeclarationBody, " "),
            Some(State::Entity) => self.enter(State::EntityValue, " \""),
            _ => {}
        }
        self.follows_text = self.indents;
        self.out.append(text);
        true
    }

    pub fn text(&mut self, text: &[u8]) -> bool {
        match self.state() {
            Some(State::Attribute) => escape(&mut self.out, text, Place::Attribute, self.encoding.is_none()),
            Some(State::StartTag | State::Content) => {
                self.raw(b"");
                escape(&mut self.out, text, Place::QuotedText, false);
            }
            _ => _ = self.raw(text),
        }
        true
    }

    pub fn start_comment(&mut self) -> bool {
        if !matches!(self.state(), None | Some(State::StartTag | State::Content)) {
            return false;
        }
        if self.end_start_tag(">") {
            self.break_line();
        }
        self.begin(State::Comment, "<!--", &Str::empty(), true)
    }

    pub fn end_comment(&mut self) -> bool {
        self.finish_line(&[State::Comment], "-->")
    }

    pub fn start_section(&mut self) -> bool {
        self.end_start_tag(">");
        matches!(self.state(), None | Some(State::Content | State::Instruction | State::InstructionData))
            && self.begin(State::Section, "<![CDATA[", &Str::empty(), false)
    }

    pub fn end_section(&mut self) -> bool {
        self.finish(&[State::Section], "]]>")
    }

    pub fn start_instruction(&mut self, target: &Str) -> bool {
        !target.eq_ignore_ascii_case(b"xml")
            && (self.end_start_tag(">") || matches!(self.state(), None | Some(State::Content | State::Doctype)))
            && self.begin(State::Instruction, "<?", target, false)
    }

    pub fn end_instruction(&mut self) -> bool {
        self.finish_line(&[State::Instruction, State::InstructionData], "?>")
    }

    pub fn start_doctype(&mut self, name: &Str, public: Option<&Str>, system: Option<&Str>) -> bool {
        if name.is_empty()
            || !self.open.is_empty()
            || !self.begin(State::Doctype, "<!DOCTYPE ", name, false)
            || public.is_some() && system.is_none()
        {
            return false;
        }
        let (gap, hanging_gap) = if self.indents { ("\n", "\n       ") } else { (" ", " ") };
        match (public, system) {
            (Some(public), Some(system)) => write!(self.out, "{gap}PUBLIC \"{public}\"{hanging_gap}\"{system}\""),
            (_, Some(system)) => write!(self.out, "{gap}SYSTEM \"{system}\""),
            _ => {}
        }
        true
    }

    pub fn end_doctype(&mut self) -> bool {
        self.end_declaration();
        self.finish_line(&[State::Subset], "]>") || self.finish_line(&[State::Doctype], ">")
    }

    pub fn start_declaration(&mut self, state: State, opener: &str, name: &Str) -> bool {
        if self.state() == Some(State::Doctype) {
            self.enter(State::Subset, " [");
            self.break_line();
        }
        matches!(self.state(), None | Some(State::Subset)) && self.begin(state, opener, name, true)
    }

    pub fn start_entity(&mut self, name: &Str, is_parameter: bool) -> bool {
        self.start_declaration(State::Entity, if is_parameter { "<!ENTITY % " } else { "<!ENTITY " }, name)
    }

    /// What an external entity has in place of a value.
    pub fn external_entity(&mut self, public: Option<&Str>, system: Option<&Str>, notation: Option<&Str>) -> bool {
        let Some(system) = system else { return false };
        self.out.append(public.map_or(" SYSTEM".into(), |public| format!(" PUBLIC \"{public}\"")));
        write!(self.out, " \"{system}\"");
        notation.iter().for_each(|notation| write!(self.out, " NDATA {notation}"));
        true
    }

    pub fn end_declaration(&mut self) -> bool {
        self.finish_line(&[State::EntityValue], "\">")
            || self.finish_line(&[State::Declaration, State::DeclarationBody, State::Entity], ">")
    }
}
