//! The virtual properties of every DOM class.

use phpr_engine::access::{Presence, PropertyOverload};
use phpr_engine::class::{ObjectHandlers, Property, Purpose};
use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::{Namespace, XML_URI, XMLNS_URI};
use phpr_ext_libxml::tree::{Details, Settings};
use phpr_ext_libxml::{Kind, Node};

use crate::exception::{Refusal, require, settle};
use crate::lists::{List, Members};
use crate::objects::{bound_node, or_null};
use crate::xpath::Query;
use crate::{attributes, implementation, standard};

pub const HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(listing),
    overload: Some(&PropertyOverload {
        claims: |object, name| declared(object, name).is_some(),
        get: |vm, object, name, _| read(vm, object, name),
        set: write,
        has,
        unset: |vm, object, name| Err(vm.error(format_args!("Cannot unset {}::${name}", object.class()))),
    }),
    ..ObjectHandlers::DEFAULT
};

fn declared(object: &Object, name: &Str) -> Option<&'static Property> {
    object.class().properties.get(name).copied().filter(|property| property.is_virtual() && !property.has_hooks())
}

fn has(vm: &mut Vm, object: &Object, name: &Str, presence: Presence) -> Result<bool> {
    let value = read(vm, object, name)?;
    Ok(if presence == Presence::Set { !value.is_null() } else { vm.to_bool(&value) })
}

fn listing(vm: &mut Vm, object: &Object, purpose: Purpose) -> Result<Option<Array>> {
    if purpose != Purpose::Debug {
        return Ok(None);
    }
    let mut listed = Vm::stored_properties(object);
    let builtins =
        std::iter::successors(Some(object.class()), |class| class.parent).filter_map(|class| class.descriptor);
    for property in builtins.flat_map(|class| class.properties) {
        let value = value_of(vm, object, property.name.as_bytes())?;
        listed
            .set_named(property.name, if value.tag() == Tag::Object { "(object value omitted)".into() } else { value });
    }
    Ok(Some(listed))
}

pub fn node_name(node: &Node) -> Str {
    match node.kind {
        Kind::Text => static_str!("#text"),
        Kind::CharacterData => static_str!("#cdata-section"),
        Kind::Comment => static_str!("#comment"),
        Kind::Document => static_str!("#document"),
        Kind::Fragment => static_str!("#document-fragment"),
        Kind::Namespace => Namespace { prefix: node.name.get(), uri: Str::empty() }.attribute_name(),
        _ => node.qualified_name(),
    }
}

fn node_type(node: &Node) -> i64 {
    match node.kind {
        Kind::Element => 1,
        Kind::Attribute => 2,
        Kind::Text => 3,
        Kind::CharacterData => 4,
        Kind::EntityReference => 5,
        Kind::Instruction => 7,
        Kind::Comment => 8,
        Kind::Document if node.info(|info| info.is_html) => 13,
        Kind::Document => 9,
        Kind::Doctype => 10,
        Kind::Fragment => 11,
        Kind::Notation => 12,
        Kind::Entity => 17,
        Kind::Namespace => 18,
    }
}

fn setting<'a>(settings: &'a mut Settings, name: &[u8]) -> Option<&'a mut bool> {
    Some(match name {
        b"formatOutput" => &mut settings.formats_output,
        b"validateOnParse" => &mut settings.validates_on_parse,
        b"resolveExternals" => &mut settings.resolves_externals,
        b"recover" => &mut settings.recovers,
        b"substituteEntities" => &mut settings.substitutes_entities,
        b"preserveWhiteSpace" => &mut settings.drops_blanks,
        b"strictErrorChecking" => &mut settings.warns_instead_of_throwing,
        _ => return None,
    })
}

/// Whether the property is true when its setting is false.
fn is_inverted(name: &[u8]) -> bool {
    matches!(name, b"preserveWhiteSpace" | b"strictErrorChecking")
}

/// An attribute's siblings are the other attributes.
pub fn sibling(node: &Node, step: isize) -> Option<Node> {
    match node.kind {
        Kind::Attribute => {
            let all = node.parent()?.attributes();
            all.get(all.iter().position(|other| other == node)?.checked_add_signed(step)?).cloned()
        }
        _ if step > 0 => node.next_sibling(),
        _ => node.previous_sibling(),
    }
}

fn read(vm: &mut Vm, object: &Object, name: &Str) -> Result<Value> {
    let is_obsolete = match name.as_bytes() {
        b"actualEncoding" | b"config" => true,
        b"encoding" | b"version" => bound_node(object).is_some_and(|node| node.kind == Kind::Entity),
        _ => false,
    };
    if let Some(property) = is_obsolete.then(|| declared(object, name)).flatten() {
        vm.deprecated(format_args!("Property {}::${name} is deprecated", property.class));
    }
    value_of(vm, object, name)
}

fn value_of(vm: &mut Vm, object: &Object, name: &[u8]) -> Result<Value> {
    if standard::has_object(object)
        && let Some(value) = standard::properties::read(vm, object, name)?
    {
        return Ok(value);
    }
    if let Some(node) = bound_node(object) {
        return match related_node(&node, name) {
            Some(related) => or_null(vm, related),
            None => node_property(vm, &node, name),
        };
    }
    let query = object.native::<Query>().map(|query| (query.document.node(), query.registers_node_namespaces));
    match (name, query) {
        (b"document", query) => or_null(vm, query.map(|(document, _)| document)),
        (b"registerNodeNamespaces", query) => Ok(query.is_none_or(|(_, registers)| registers).into()),
        (b"length", _) if object.class().implements("Countable") => Ok(List::length_of(object).into()),
        _ => Err(Refusal::InvalidState.throw(vm)),
    }
}

/// `None` if the property is not a node.
fn related_node(node: &Node, name: &[u8]) -> Option<Option<Node>> {
    let element_from =
        |start, step: fn(&Node) -> Option<Node>| std::iter::successors(start, step).find(Node::is_element);
    Some(match name {
        b"parentNode" | b"ownerElement" => node.parent(),
        b"parentElement" => node.parent().filter(Node::is_element),
        b"firstChild" => node.first_child(),
        b"lastChild" => node.last_child(),
        b"previousSibling" => sibling(node, -1),
        b"nextSibling" => sibling(node, 1),
        b"ownerDocument" => node.document().filter(|document| document != node),
        b"firstElementChild" | b"documentElement" => node.elements().next(),
        b"lastElementChild" => element_from(node.last_child(), Node::previous_sibling),
        b"previousElementSibling" => element_from(node.previous_sibling(), Node::previous_sibling),
        b"nextElementSibling" => element_from(node.next_sibling(), Node::next_sibling),
        b"doctype" => node.doctype(),
        _ => return None,
    })
}

fn node_property(vm: &mut Vm, node: &Node, name: &[u8]) -> Result<Value> {
    let (id, notation) = match node.details.as_deref() {
        Some(Details::Doctype(dtd)) => (dtd.id.clone(), None),
        Some(Details::External(id, notation)) => (id.clone(), notation.clone()),
        _ => Default::default(),
    };
    let identifier = |id: Option<Str>| {
        if node.kind == Kind::Entity { id.filter(|_| notation.is_some()) } else { id.or(Some(Str::empty())) }
    };
    Ok(match (name, node.kind) {
        (b"nodeName" | b"tagName" | b"target", _) => node_name(node).into(),
        (b"name", _) | (b"localName", Kind::Element | Kind::Attribute) => node.name.get().into(),
        (b"localName", Kind::Namespace) if node.is_named("") => "xmlns".into(),
        (b"localName" | b"prefix", Kind::Namespace) => node.name.get().into(),
        (b"namespaceURI", Kind::Namespace) => node.content.get().into(),
        (b"namespaceURI", _) => node.uri().into(),
        (b"prefix", _) => node.prefix().into(),
        (b"nodeType", _) => node_type(node).into(),
        (
            b"nodeValue",
            Kind::Document | Kind::Doctype | Kind::Fragment | Kind::Entity | Kind::EntityReference | Kind::Notation,
        ) => Value::NULL,
        (b"nodeValue" | b"textContent" | b"data" | b"value", _) => node.text().into(),
        (b"length", _) => crate::text::length(node).into(),
        (b"wholeText", _) => {
            let first =
                std::iter::successors(Some(node.clone()), Node::previous_sibling).take_while(Node::is_text).last();
            let parts = std::iter::successors(first, Node::next_sibling).take_while(Node::is_text);
            Str::from(parts.flat_map(|part| part.text().to_vec()).collect::<Vec<_>>()).into()
        }
        (b"childNodes", _) => List::object(vm, node, Members::Children)?.into(),
        (b"attributes", Kind::Element) => List::object(vm, node, Members::Named(Kind::Attribute))?.into(),
        (b"entities", _) => List::object(vm, node, Members::Named(Kind::Entity))?.into(),
        (b"notations", _) => List::object(vm, node, Members::Named(Kind::Notation))?.into(),
        (b"childElementCount", _) => node.elements().count().into(),
        (b"isConnected", _) => node.lineage().any(|ancestor| ancestor.kind == Kind::Document).into(),
        (b"baseURI", _) => node.base_uri().into(),
        (b"className", _) => node.attribute_value("class").unwrap_or_default().into(),
        (b"id", _) => node.attribute_value("id").unwrap_or_default().into(),
        (b"specified", _) => true.into(),
        (b"publicId", _) => identifier(id.public).into(),
        (b"systemId", _) => identifier(id.system).into(),
        (b"notationName", _) => notation.into(),
        (b"internalSubset", _) => node.dtd().map(|dtd| dtd.subset.clone()).filter(|subset| !subset.is_empty()).into(),
        (b"implementation", _) => {
            let class = vm.builtin_class(implementation::DomImplementation::CLASS);
            vm.instantiate(class)?.into()
        }
        (_, Kind::Document) => node.info(|info| match name {
            b"encoding" | b"actualEncoding" | b"xmlEncoding" => info.encoding.clone().into(),
            b"standalone" | b"xmlStandalone" => (info.standalone == Some(true)).into(),
            b"version" | b"xmlVersion" => info.version.clone().into(),
            b"documentURI" => info.uri.clone().into(),
            _ => setting(&mut info.settings, name).map(|is_on| *is_on != is_inverted(name)).into(),
        }),
        _ => Value::NULL,
    })
}

fn is_writable(name: &[u8], kind: Option<Kind>) -> bool {
    match name {
        b"nodeValue" | b"prefix" => kind != Some(Kind::Namespace),
        b"encoding" | b"version" => kind != Some(Kind::Entity),
        b"textContent" | b"data" | b"value" | b"className" | b"id" | b"registerNodeNamespaces" => true,
        b"standalone" | b"xmlStandalone" | b"xmlVersion" | b"documentURI" => true,
        _ => setting(&mut Settings::default(), name).is_some(),
    }
}

fn set_prefix(vm: &mut Vm, node: &Node, prefix: Str) -> Result {
    let holder = if node.is_element() { Some(node.clone()) } else { node.parent().or_else(|| node.root_element()) };
    let (Some(holder), Some(uri)) = (holder, node.uri().filter(|_| node.prefix() != prefix)) else { return Ok(()) };
    let is_reserved = prefix == "xml" && uri != XML_URI
        || node.kind == Kind::Attribute && (prefix == "xmlns" && uri != XMLNS_URI || node.is_named("xmlns"));
    let declare = |()| {
        holder
            .own_declaration(&prefix)
            .filter(|own| own.uri == uri)
            .or_else(|| holder.declare(prefix, uri))
            .ok_or(Refusal::Namespace)
    };
    if let Some(namespace) = settle(vm, node, require(!is_reserved, Refusal::Namespace).and_then(declare))? {
        node.namespace.set(Some(namespace));
    }
    Ok(())
}

fn write(vm: &mut Vm, object: &Object, name: &Str, value: Value) -> Result {
    let (kind, is_standard) = (bound_node(object).map(|node| node.kind), standard::has_object(object));
    let may_write =
        standard::properties::is_writable(name, kind).filter(|_| is_standard).unwrap_or(is_writable(name, kind));
    let Some(property) = declared(object, name).filter(|_| may_write) else {
        return Err(vm.error(format_args!("Cannot modify readonly property {}::${name}", object.class())));
    };
    let value = vm.checked_for_property(property, value, vm.runs_strictly())?;
    if is_standard && standard::properties::write(vm, object, name, &value)?.is_some() {
        return Ok(());
    }
    let (text, truth) = (value.as_str().cloned().unwrap_or_default(), ops::is_truthy(&value));
    if let Some(mut query) = object.native::<Query>() {
        query.registers_node_namespaces = truth;
        return Ok(());
    }
    let node = bound_node(object).ok_or_else(|| Refusal::InvalidState.throw(vm))?;
    match (name.as_bytes(), node.kind) {
        (b"nodeValue" | b"value", Kind::Element | Kind::Attribute) => node.set_escaped_text(&text),
        (b"textContent", Kind::Element | Kind::Attribute | Kind::Fragment) => {
            node.remove_children();
            node.append(&Node::holding(Kind::Text, text));
        }
        (
            b"nodeValue" | b"textContent" | b"data",
            Kind::Text | Kind::CharacterData | Kind::Comment | Kind::Instruction,
        ) => node.set_text(&text),
        (b"textContent", Kind::EntityReference) => {
            return Err(vm.error(format_args!("Cannot modify readonly property {}::${name}", object.class())));
        }
        (b"prefix", _) => set_prefix(vm, &node, text)?,
        (b"className", _) => _ = attributes::set(&node, None, &static_str!("class"), &text),
        (b"id", _) => attributes::set(&node, None, name, &text).is_id.set(true),
        (b"encoding", _) if phpr_ext_libxml::parse::encoding_named(&text).is_none() => {
            return Err(vm.value_error("Invalid document encoding"));
        }
        _ => node.info(|info| match name.as_bytes() {
            b"encoding" => info.encoding = Some(text),
            b"standalone" | b"xmlStandalone" => info.standalone = Some(truth),
            b"version" | b"xmlVersion" => info.version = Some(text),
            b"documentURI" => info.uri = Some(text),
            name => setting(&mut info.settings, name).into_iter().for_each(|is_on| *is_on = truth != is_inverted(name)),
        }),
    }
    Ok(())
}
