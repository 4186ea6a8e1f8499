//! The document type declaration.

use std::rc::Rc;

use phpr_engine::prelude::*;

use super::{Event, Halt, Parsed, Run};
use crate::dtd::{AttributeRule, Dtd, Entity, Presence, quoted};
use crate::errors::{Code, Level};
use crate::options::{LIBXML_DTDATTR, LIBXML_DTDLOAD, LIBXML_DTDVALID, LIBXML_NOENT};
use crate::syntax::{Cursor, Reference, reference_at, with_line_feeds};
use crate::tree::ExternalId;

const LOADS_DTD: i64 = LIBXML_DTDLOAD | LIBXML_DTDATTR | LIBXML_DTDVALID;

fn external_id(cursor: &mut Cursor<'_>) -> ExternalId {
    cursor.spaces();
    let (is_public, is_system) = (cursor.eat("PUBLIC"), cursor.eat("SYSTEM"));
    let mut literal = |is_due: bool| is_due.then(|| cursor.spaces()).and_then(|_| cursor.quoted()).map(Str::from);
    ExternalId { public: literal(is_public), system: literal(is_public || is_system) }
}

fn spaced_name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.spaces();
    let name = cursor.name();
    cursor.spaces();
    name
}

/// A content model or an enumeration, in its usual spacing.
fn respaced(model: &str) -> String {
    model.split_whitespace().collect::<String>().replace('|', " | ").replace(',', " , ")
}

/// What comes before the next `>` outside quotes.
fn declaration_body<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let start = cursor.at;
    loop {
        cursor.take_while(|character| !"\"'>".contains(character));
        if cursor.eat(">") {
            return Some(&cursor.text[start..cursor.at - 1]);
        }
        cursor.quoted()?;
    }
}

impl Run<'_, '_> {
    fn dtd(&mut self) -> &mut Dtd {
        Rc::make_mut(self.parser.dtd.get_or_insert_default())
    }

    fn bad_doctype(&mut self) -> Halt {
        self.halt(Code::UnfinishedDoctype, "DOCTYPE improperly terminated", self.piece.len())
    }

    pub(super) fn doctype(&mut self, mut cursor: Cursor<'_>) -> Parsed {
        let Some(name) = spaced_name(&mut cursor) else {
            return Err(self.halt(Code::NameRequired, "xmlParseDocTypeDecl : no DOCTYPE name !", cursor.at));
        };
        let id = external_id(&mut cursor);
        *self.dtd() = Dtd { name: name.into(), id: id.clone(), ..Dtd::default() };
        cursor.spaces();
        if cursor.eat("[") {
            self.declarations(&mut cursor)?;
            cursor.eat("]");
            cursor.spaces();
        }
        if cursor.rest() != ">" {
            return Err(self.bad_doctype());
        }
        if let Some(text) = self.fetch(&id, LOADS_DTD, cursor.at + 1)? {
            let internal = (self.dtd().subset.clone(), self.dtd().written_notations.clone());
            self.nested_declarations("", &text)?;
            (self.dtd().subset, self.dtd().written_notations) = internal;
        }
        let dtd = self.parser.dtd.clone().unwrap_or_default();
        self.emit(Event::Doctype(dtd))
    }

    fn nested_declarations(&mut self, name: &str, text: &str) -> Parsed {
        let mut cursor = Cursor { text, at: 0 };
        self.inside(name, text, |run| run.declarations(&mut cursor))?;
        if cursor.rest().is_empty() { Ok(()) } else { Err(self.bad_doctype()) }
    }

    /// After the percent sign.
    fn parameter<'t>(&mut self, cursor: &mut Cursor<'t>) -> Parsed<(&'t str, Rc<str>)> {
        let name = cursor.name().filter(|_| cursor.eat(";")).ok_or_else(|| self.bad_doctype())?;
        let text = match self.dtd().parameters.get(name).cloned() {
            Some(Entity { replacement: None, id, .. }) => self.fetch(&id, LOADS_DTD | LIBXML_NOENT, cursor.at)?,
            Some(entity) => entity.replacement,
            None => {
                self.fault(
                    Level::Warning,
                    Code::PerhapsUndefinedEntity,
                    format_args!("Entity '{name}' not defined"),
                    0,
                )?;
                None
            }
        };
        Ok((name, text.unwrap_or_default()))
    }

    /// Replaces the parameter entities in a declaration, outside its literals.
    fn with_parameters(&mut self, text: &str) -> Parsed<String> {
        let (mut cursor, mut expanded) = (Cursor { text, at: 0 }, String::new());
        while !cursor.rest().is_empty() {
            let start = cursor.at;
            if cursor.eat("%") && cursor.rest().starts_with(crate::syntax::starts_name) {
                let (name, text) = self.parameter(&mut cursor)?;
                expanded += &format!(" {} ", self.inside(name, &text, |run| run.with_parameters(&text))?);
                continue;
            }
            cursor.quoted();
            cursor.take_while(|character| !"\"'%".contains(character));
            expanded += &text[start..cursor.at];
        }
        Ok(expanded)
    }

    fn declarations(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let mut included_sections = 0;
        loop {
            cursor.spaces();
            let start = cursor.at;
            if let Some((_, end)) = [("<!--", "-->"), ("<?", "?>")].into_iter().find(|(opening, _)| cursor.eat(opening))
            {
                cursor.through(end).ok_or_else(|| self.bad_doctype())?;
                self.dtd().subset += &cursor.text[start..cursor.at];
            } else if cursor.eat("<![") {
                let keyword = cursor.through("[").ok_or_else(|| self.bad_doctype())?;
                if self.with_parameters(keyword)?.trim() == "INCLUDE" {
                    included_sections += 1;
                    continue;
                }
                let mut depth = 1;
                while depth > 0 {
                    depth = depth + cursor.through("]]>").ok_or_else(|| self.bad_doctype())?.matches("<![").count() - 1;
                }
            } else if included_sections > 0 && cursor.eat("]]>") {
                included_sections -= 1;
            } else if cursor.eat("<!") {
                let body = declaration_body(cursor).ok_or_else(|| self.bad_doctype())?;
                let body = self.with_parameters(&with_line_feeds(body))?;
                self.markup_declaration(Cursor { text: &body, at: 0 })?.ok_or_else(|| self.bad_doctype())?;
            } else if cursor.eat("%") {
                let (name, text) = self.parameter(cursor)?;
                self.nested_declarations(name, &text)?;
            } else {
                return Ok(());
            }
        }
    }

    /// `None` if it is malformed.
    fn markup_declaration(&mut self, mut cursor: Cursor<'_>) -> Parsed<Option<()>> {
        let keyword = spaced_name(&mut cursor);
        let is_parameter = cursor.eat("%");
        let Some(name) = spaced_name(&mut cursor) else { return Ok(None) };
        match keyword {
            Some("ENTITY") => return self.entity_declaration(name, is_parameter, cursor),
            Some("ATTLIST") => return self.attribute_list(name, cursor),
            Some("ELEMENT") => {
                let model = respaced(cursor.rest());
                self.dtd().subset += &format!("<!ELEMENT {name} {model}>\n");
                self.dtd().elements.entry(name.into()).or_insert(model);
            }
            Some("NOTATION") => {
                let id = external_id(&mut cursor);
                self.dtd().written_notations += &format!("<!NOTATION {name}{id} >\n");
                self.dtd().notations.push((name.into(), id));
            }
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    /// Character references and parameter entities are replaced at once, and general entities when it is used.
    fn replacement(&mut self, literal: &str) -> Parsed<String> {
        let (mut cursor, mut text) = (Cursor { text: literal, at: 0 }, String::new());
        while !cursor.rest().is_empty() {
            if cursor.eat("%") {
                let (name, inner) = self.parameter(&mut cursor)?;
                text += &self.inside(name, &inner, |run| run.replacement(&inner))?;
            } else if cursor.eat("&") {
                match reference_at(cursor.rest()).map_err(|(code, message, _)| self.halt(code, message, 0))? {
                    (Reference::Character(character), length) if cursor.rest().starts_with('#') => {
                        text.push(character);
                        cursor.at += length;
                    }
                    _ => text.push('&'),
                }
            }
            text += cursor.take_while(|character| character != '%' && character != '&');
        }
        Ok(text)
    }

    fn entity_declaration(&mut self, name: &str, is_parameter: bool, mut cursor: Cursor<'_>) -> Parsed<Option<()>> {
        let (literal, id) = (cursor.quoted(), external_id(&mut cursor));
        let notation = spaced_name(&mut cursor).filter(|&word| word == "NDATA").and_then(|_| spaced_name(&mut cursor));
        if literal.is_some() == id.system.is_some() || !cursor.rest().is_empty() {
            return Ok(None);
        }
        let replacement = literal.map(|literal| self.replacement(literal)).transpose()?.map(Rc::from);
        let value = literal.map_or_else(|| id.to_string(), |literal| format!(" {}", quoted(literal)));
        let (mark, tail) = (if is_parameter { "% " } else { "" }, notation.map(|name| format!(" NDATA {name}")));
        let (entity, dtd) =
            (Entity { name: name.into(), replacement, id, notation: notation.map(Str::from) }, self.dtd());
        dtd.subset += &format!("<!ENTITY {mark}{name}{value}{}>\n", tail.unwrap_or_default());
        if is_parameter {
            dtd.parameters.entry(name.into()).or_insert(entity);
        } else {
            let place = dtd.entities.len();
            dtd.entities.entry(name.into()).or_insert((place, entity));
        }
        Ok(Some(()))
    }

    fn attribute_list(&mut self, element: &str, mut cursor: Cursor<'_>) -> Parsed<Option<()>> {
        while let Some(name) = spaced_name(&mut cursor) {
            let keyword = spaced_name(&mut cursor);
            let choices =
                cursor.eat("(").then(|| cursor.through(")")).flatten().map(|list| format!("({})", respaced(list)));
            let kind = keyword.into_iter().chain(choices.as_deref()).collect::<Vec<_>>().join(" ");
            cursor.spaces();
            let word = cursor.eat("#").then(|| spaced_name(&mut cursor)).flatten();
            let (presence, literal) = match word {
                Some("REQUIRED") => (Presence::Required, None),
                Some("IMPLIED") => (Presence::Optional, None),
                Some("FIXED") => (Presence::Fixed, cursor.quoted()),
                _ => (Presence::Optional, cursor.quoted()),
            };
            if kind.is_empty() || word.or(literal).is_none() {
                return Ok(None);
            }
            let default = literal.map(|literal| self.attribute_value(literal, 0)).transpose()?;
            let tail: Vec<_> = word.map(|word| format!("#{word}")).into_iter().chain(literal.map(quoted)).collect();
            self.dtd().subset += &format!("<!ATTLIST {element} {name} {kind} {}>\n", tail.join(" "));
            let rule = AttributeRule { name: name.into(), kind, presence, default };
            self.dtd().attributes.entry(element.into()).or_default().push(rule);
        }
        Ok(cursor.rest().is_empty().then_some(()))
    }
}
