//! Expanding references, within bounds.

use std::rc::Rc;

use phpr_engine::prelude::*;

use super::{Decoder, Event, Halt, Parsed, Run, pieces};
use crate::dtd::Entity;
use crate::errors::{Code, Level};
use crate::files;
use crate::options::{LIBXML_DTDVALID, LIBXML_NO_XXE, LIBXML_NOENT};
use crate::syntax::{Cursor, Reference, reference_at, with_line_feeds};
use crate::tree::ExternalId;

/// Entities may add this much to any document, and more to one that is a fifth of their size.
const FREE_EXPANSION: usize = 1_000_000;
const MAX_AMPLIFICATION: usize = 5;
/// So that empty entities count too.
const COST_OF_A_REFERENCE: usize = 20;
const MAX_NESTING: usize = 40;

impl Run<'_, '_> {
    pub(super) fn charge(&mut self, bytes: usize) -> Parsed {
        self.parser.expanded_bytes += bytes + COST_OF_A_REFERENCE;
        let read = self.parser.position.offset + self.piece.len();
        if self.parser.expanded_bytes <= FREE_EXPANSION.max(read * MAX_AMPLIFICATION) {
            return Ok(());
        }
        Err(self.halt(
            Code::TooLarge,
            "Maximum entity amplification factor exceeded, see xmlCtxtSetMaxAmplification.",
            0,
        ))
    }

    /// Runs `parse` on the text of an entity.
    pub(super) fn inside<T>(
        &mut self,
        name: &str,
        text: &str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.parser.expanding.iter().any(|(outer, _)| outer == name) {
            return Err(self.halt(Code::EntityLoop, "Detected an entity reference loop", 0));
        }
        if self.parser.expanding.len() >= MAX_NESTING {
            return Err(self.halt(Code::TooLarge, "Maximum entity nesting depth exceeded", 0));
        }
        self.charge(text.len())?;
        self.parser.expanding.push((name.into(), self.parser.open.len()));
        let outcome = parse(self);
        self.parser.expanding.pop();
        outcome
    }

    /// The text of an external entity, if the options have one of the bits in `permits`.
    pub(super) fn fetch(&mut self, id: &ExternalId, permits: i64, at: usize) -> Parsed<Option<Rc<str>>> {
        let options = self.parser.options;
        let Some(system) = id.system.as_ref().filter(|_| options.has(permits) && !options.has(LIBXML_NO_XXE)) else {
            return Ok(None);
        };
        let id = ExternalId { system: Some(files::resolve(self.parser.uri.as_ref(), system)), ..id.clone() };
        let bytes = match files::load_external(self.vm, &id, options).map_err(|_| Halt)? {
            Ok(bytes) => bytes,
            Err(fault) => return self.fault(fault.level, fault.code, fault.message, at).map(|()| None),
        };
        let mut text = String::new();
        Decoder::default().decode(&bytes, true, &mut text).map_err(|(code, message)| self.halt(code, message, 0))?;
        let mut cursor = Cursor { text: &text, at: 0 };
        let body = if cursor.eat("<?xml ") && cursor.through("?>").is_some() { cursor.rest() } else { &text };
        Ok(Some(body.into()))
    }

    fn entity(&mut self, name: &str, at: usize) -> Parsed<Option<Entity>> {
        let dtd = self.parser.dtd.clone();
        if let Some((_, entity)) = dtd.as_ref().and_then(|dtd| dtd.entities.get(name)) {
            if entity.notation.is_some() {
                return Err(self.halt(
                    Code::UnparsedEntity,
                    format_args!("Entity reference to unparsed entity {name}"),
                    at,
                ));
            }
            return Ok(Some(entity.clone()));
        }
        let has_unread_parts = dtd.is_some_and(|dtd| dtd.id.system.is_some() || !dtd.parameters.is_empty());
        let (level, code) = match has_unread_parts && !self.parser.is_standalone {
            true if self.parser.options.has(LIBXML_NOENT | LIBXML_DTDVALID) => {
                (Level::Error, Code::PerhapsUndefinedEntity)
            }
            true => (Level::Warning, Code::PerhapsUndefinedEntity),
            false => (Level::Fatal, Code::UndefinedEntity),
        };
        self.fault(level, code, format_args!("Entity '{name}' not defined"), at).map(|()| None)
    }

    /// Reads what follows an ampersand. The cursor's text is at `start` in the piece.
    fn read_reference<'t>(&mut self, cursor: &mut Cursor<'t>, start: usize) -> Parsed<Option<Reference<'t>>> {
        match reference_at(cursor.rest()) {
            Ok((reference, length)) => {
                cursor.at += length;
                Ok(Some(reference))
            }
            Err((code, message, length)) => {
                cursor.at += length;
                self.fatal(code, message, start + cursor.at).map(|()| None)
            }
        }
    }

    pub(super) fn reference(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let name = match self.read_reference(cursor, 0)? {
            Some(Reference::Entity(name)) => name,
            Some(Reference::Character(character)) => return self.emit(Event::Character(character)),
            None => return Ok(()),
        };
        let text = match self.entity(name, cursor.at)? {
            Some(Entity { replacement: None, id, .. }) => self.fetch(&id, LIBXML_NOENT | LIBXML_DTDVALID, cursor.at)?,
            entity => entity.and_then(|entity| entity.replacement),
        };
        let (text, depth) = (text.unwrap_or_default(), self.parser.open.len());
        self.emit(Event::EntityStart(name))?;
        self.inside(name, &text, |run| pieces(&text).try_for_each(|(piece, _)| run.parse_piece(piece, "")))?;
        if self.parser.open.len() != depth {
            return Err(self.halt(Code::Unbalanced, "chunk is not well balanced", 0));
        }
        self.emit(Event::EntityEnd)
    }

    /// `text` is at `start` in the piece.
    pub(super) fn attribute_value(&mut self, text: &str, start: usize) -> Parsed<Str> {
        self.check_characters(text, start, "invalid character in attribute value")?;
        if !text.bytes().any(|byte| byte < b' ' || byte == b'&' || byte == b'<') {
            return Ok(text.into());
        }
        let mut value = String::new();
        self.expand_value(&with_line_feeds(text), start, &mut value).map(|()| value.into())
    }

    fn expand_value(&mut self, text: &str, start: usize, value: &mut String) -> Parsed {
        let mut cursor = Cursor { text, at: 0 };
        loop {
            let plain = cursor.take_while(|character| character != '&' && character != '<');
            value.extend(plain.chars().map(|character| character.max(' ')));
            if cursor.eat("<") {
                let message = "Unescaped '<' not allowed in attributes values";
                return Err(self.halt(Code::LessThanInAttribute, message, start + cursor.at - 1));
            }
            if !cursor.eat("&") {
                return Ok(());
            }
            match self.read_reference(&mut cursor, start)? {
                Some(Reference::Character(character)) => value.push(character),
                Some(Reference::Entity(name)) => match self.entity(name, start + cursor.at)?.map(|it| it.replacement) {
                    Some(Some(text)) => self.inside(name, &text, |run| run.expand_value(&text, start, value))?,
                    Some(None) => {
                        let message = format_args!("Attribute references external entity '{name}'");
                        self.fatal(Code::ExternalEntityInAttribute, message, start + cursor.at)?;
                    }
                    None => {}
                },
                None => {}
            }
        }
    }
}
