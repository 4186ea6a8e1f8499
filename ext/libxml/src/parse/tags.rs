//! Start and end tags, with their attributes and namespaces.

use std::collections::HashSet;

use phpr_engine::prelude::*;

use super::{Attribute, Event, Name, Open, Parsed, Run, StartTag};
use crate::errors::{Code, Level};
use crate::files::has_scheme;
use crate::namespace::{Namespace, XML_URI, split_name};
use crate::options::{LIBXML_DTDATTR, LIBXML_NSCLEAN};
use crate::syntax::{Cursor, collapsed, is_qualified_name};

/// The index of the first item whose key an earlier one has.
fn first_repeated<'a, T, K: std::hash::Hash + Eq>(items: &'a [T], key: impl Fn(&'a T) -> K) -> Option<usize> {
    const FEW: usize = 8;
    if items.len() <= FEW {
        return (1..items.len()).find(|&index| items[..index].iter().any(|earlier| key(earlier) == key(&items[index])));
    }
    let mut seen = HashSet::new();
    items.iter().position(|item| !seen.insert(key(item)))
}

impl Run<'_, '_> {
    /// `None` if it is malformed, which has been reported.
    fn attribute(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Option<(Str, Str)>> {
        let Some(name) = cursor.name() else {
            return self.fatal(Code::NameRequired, "error parsing attribute name", cursor.at).map(|()| None);
        };
        cursor.spaces();
        if !cursor.eat("=") {
            let message = format_args!("Specification mandates value for attribute {name}");
            return Err(self.halt(Code::AttributeWithoutValue, message, cursor.at));
        }
        cursor.spaces();
        let Some(quote) = cursor.rest().chars().next().filter(|quote| "\"'".contains(*quote)) else {
            return self.fatal(Code::UnstartedAttribute, "AttValue: \" or ' expected", cursor.at).map(|()| None);
        };
        cursor.at += 1;
        let start = cursor.at;
        let value = self.attribute_value(cursor.take_while(|character| character != quote), start)?;
        if cursor.rest().is_empty() {
            return self.fatal(Code::UnfinishedAttribute, "AttValue: ' expected", cursor.at).map(|()| None);
        }
        cursor.at += 1;
        Ok(Some((name.into(), value)))
    }

    pub(super) fn start_tag(&mut self, mut cursor: Cursor<'_>) -> Parsed {
        let name = cursor.name().ok_or_else(|| self.halt(Code::NameRequired, "StartTag: invalid element name", 1))?;
        let (line, mut attributes) = (self.position_at(0).line, Vec::new());
        let mut is_spaced = cursor.spaces();
        while !matches!(cursor.rest(), ">" | "/>") {
            let is_cut = cursor.rest().is_empty();
            match if is_cut || !is_spaced && !attributes.is_empty() { None } else { self.attribute(&mut cursor)? } {
                Some(attribute) => attributes.push(attribute),
                None => {
                    if !is_cut {
                        self.fatal(Code::SpaceRequired, "attributes construct error", cursor.at)?;
                    }
                    let message = format_args!("Couldn't find end of Start Tag {name} line {line}");
                    return Err(self.halt(Code::TagEndRequired, message, cursor.at));
                }
            }
            is_spaced = cursor.spaces();
        }
        let (at, is_empty, written_name) = (cursor.at, cursor.rest() == "/>", Str::from(name));
        if let Some(index) = first_repeated(&attributes, |(name, _)| name.as_bytes()) {
            let (name, _) = attributes.remove(index);
            self.fatal(Code::RepeatedAttribute, format_args!("Attribute {name} redefined"), at)?;
        }
        let limit = self.parser.options.max_depth();
        if self.parser.open.len() >= limit {
            let message = format_args!("Excessive depth in document: {limit}, use XML_PARSE_HUGE option");
            return Err(self.halt(Code::TooLarge, message, at));
        }
        self.apply_dtd(&written_name, &mut attributes)?;
        let outer_namespaces = self.parser.namespaces.len();
        let tag = self.resolved(&written_name, attributes, is_empty, at)?;
        self.parser.has_root = true;
        self.parser.open.push(Open { written_name, name: tag.name.clone(), line, outer_namespaces });
        self.emit_at(Event::Start(tag), at)?;
        if is_empty { self.close() } else { Ok(()) }
    }

    fn apply_dtd(&mut self, element: &Str, attributes: &mut Vec<(Str, Str)>) -> Parsed {
        let Some(dtd) = self.parser.dtd.clone() else { return Ok(()) };
        for rule in dtd.attributes_of(element) {
            match (attributes.iter_mut().find(|(name, _)| *name == rule.name), &rule.default) {
                (Some((_, value)), _) if rule.kind != "CDATA" => *value = collapsed(value).into(),
                (None, Some(default)) if self.parser.options.has(LIBXML_DTDATTR) || rule.name.starts_with(b"xmlns") => {
                    self.charge(default.len())?;
                    attributes.push((rule.name.clone(), default.clone()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn bound(&self, prefix: &Str) -> Option<Namespace> {
        let found = self.parser.namespaces.iter().rev().find(|namespace| namespace.prefix == *prefix);
        found.filter(|namespace| !namespace.uri.is_empty()).cloned().or_else(|| (*prefix == "xml").then(Namespace::xml))
    }

    fn bind(&mut self, namespace: Namespace, at: usize) -> Parsed {
        let Namespace { prefix, uri } = &namespace;
        let problem = match (prefix.as_bytes(), *uri == XML_URI) {
            (b"xml", true) => return Ok(()),
            (b"xml", false) => "xml namespace prefix mapped to wrong URI".into(),
            (b"xmlns", _) => "redefinition of the xmlns prefix is forbidden".into(),
            (_, true) => "xml namespace URI mapped to wrong prefix".into(),
            ([_, ..], _) if uri.is_empty() => format!("xmlns:{prefix}: Empty XML namespace is not allowed"),
            _ => {
                if prefix.is_empty() && !uri.is_empty() && !has_scheme(uri) {
                    self.fault(
                        Level::Warning,
                        Code::RelativeNamespace,
                        format_args!("xmlns: URI {uri} is not absolute"),
                        at,
                    )?;
                }
                if !self.parser.options.has(LIBXML_NSCLEAN) || self.bound(prefix).as_ref() != Some(&namespace) {
                    self.parser.namespaces.push(namespace);
                }
                return Ok(());
            }
        };
        self.fault(Level::Error, Code::BadNamespace, problem, at)
    }

    /// `element` is given for an attribute, which takes no default namespace.
    fn resolved_name(&mut self, written: &Str, element: Option<&Str>, at: usize) -> Parsed<Name> {
        let plain = |namespace| Ok(Name { local: written.clone(), namespace });
        if self.parser.ignores_namespaces || !written.contains(&b':') {
            return plain(if element.is_none() { self.bound(&Str::empty()) } else { None });
        }
        if !is_qualified_name(written) {
            self.fault(Level::Error, Code::BadQualifiedName, format_args!("Failed to parse QName '{written}'"), at)?;
            return plain(None);
        }
        let (prefix, local) = split_name(written);
        if let Some(namespace) = self.bound(&prefix) {
            return Ok(Name { local, namespace: Some(namespace) });
        }
        let user = element
            .map_or_else(|| format!("on {local}"), |element| format!("for {local} on {}", split_name(element).1));
        self.fault(
            Level::Error,
            Code::UndefinedPrefix,
            format_args!("Namespace prefix {prefix} {user} is not defined"),
            at,
        )?;
        plain(None)
    }

    fn resolved(&mut self, element: &Str, written: Vec<(Str, Str)>, is_empty: bool, at: usize) -> Parsed<StartTag> {
        let (outer, reads_namespaces) = (self.parser.namespaces.len(), !self.parser.ignores_namespaces);
        let declares = |name: &Str| reads_namespaces && (*name == "xmlns" || name.starts_with(b"xmlns:"));
        for (name, uri) in written.iter().filter(|(name, _)| declares(name)) {
            self.bind(
                Namespace { prefix: Str::new(name.get("xmlns:".len()..).unwrap_or_default()), uri: uri.clone() },
                at,
            )?;
        }
        let mut attributes = Vec::with_capacity(written.len());
        for (name, value) in written.into_iter().filter(|(name, _)| !declares(name)) {
            attributes.push(Attribute { name: self.resolved_name(&name, Some(element), at)?, value });
        }
        let repeated = first_repeated(&attributes, |Attribute { name, .. }| {
            (name.local.as_bytes(), name.namespace.as_ref().map(|namespace| namespace.uri.as_bytes()))
        });
        if let Some(Name { local, namespace: Some(Namespace { uri, .. }) }) =
            repeated.map(|index| &attributes[index].name)
        {
            let message = format_args!("Namespaced Attribute {local} in '{uri}' redefined");
            self.fault(Level::Error, Code::RepeatedNamespacedAttribute, message, at)?;
        }
        let name = self.resolved_name(element, None, at)?;
        Ok(StartTag { name, declarations: self.parser.namespaces[outer..].into(), attributes, is_empty })
    }

    fn close(&mut self) -> Parsed {
        let Some(open) = self.parser.open.pop() else { return Ok(()) };
        self.parser.namespaces.truncate(open.outer_namespaces);
        self.emit(Event::End(open.name))
    }

    pub(super) fn end_tag(&mut self, mut cursor: Cursor<'_>) -> Parsed {
        let name = cursor.name().unwrap_or("unparsable");
        cursor.spaces();
        if !cursor.eat(">") {
            return Err(self.halt(Code::TagEndRequired, "expected '>'", cursor.at));
        }
        let outer = self.parser.expanding.last().map_or(0, |&(_, outer)| outer);
        let Some(Open { written_name, line, .. }) = self.parser.open[outer..].last() else {
            return Err(self.halt(Code::Unbalanced, "chunk is not well balanced", 0));
        };
        if *written_name != name {
            let message =
                format!("Opening and ending tag mismatch: {} line {line} and {name}", split_name(written_name).1);
            self.fatal(Code::MismatchedTag, message, cursor.at)?;
        }
        self.close()
    }
}
