//! What the properties of an `XMLReader` say of the node that it is at.

use phpr_engine::access::{Presence, PropertyOverload};
use phpr_engine::class::{ObjectHandlers, Purpose};
use phpr_engine::prelude::*;
use phpr_ext_dom::node_name;
use phpr_ext_libxml::namespace::XMLNS_URI;
use phpr_ext_libxml::{Kind, Node};

use crate::XmlReader;
use crate::reader::Reader;

pub static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(|_, this, purpose| {
        let mut listed = Vm::stored_properties(this);
        XmlReader::CLASS.properties.iter().for_each(|it| listed.set_named(it.name, read(this, it.name.as_bytes())));
        Ok((purpose == Purpose::Debug).then_some(listed))
    }),
    overload: Some(&PropertyOverload {
        claims: |_, name| XmlReader::CLASS.properties.iter().any(|property| *name == property.name),
        get: |vm, this, name, _| match *name == "isEmptyElement"
            && this.native::<Reader>().is_some_and(|reader| reader.node.is_none())
        {
            true => Err(vm.error("Failed to read property because no XML data has been read yet")),
            false => Ok(read(this, name)),
        },
        set: |vm, this, name, _| {
            Err(vm.error(format_args!("Cannot modify readonly property {}::${name}", this.class())))
        },
        has: |_, this, name, presence| Ok(presence == Presence::Set || ops::is_truthy(&read(this, name))),
        unset: |vm, this, name| Err(vm.error(format_args!("Cannot unset {}::${name}", this.class()))),
    }),
    statics_see_instance: true,
    cloneable: false,
    ..ObjectHandlers::DEFAULT
};

pub fn local_name(node: &Node) -> Str {
    if node.is_named("") { node_name(node) } else { node.name.get() }
}

pub fn uri(node: &Node) -> Str {
    if node.kind == Kind::Namespace { XMLNS_URI.into() } else { node.uri().unwrap_or_default() }
}

fn node_type(node: &Node, is_at_end: bool) -> i64 {
    match node.kind {
        Kind::Element if is_at_end => XmlReader::END_ELEMENT,
        Kind::Element => XmlReader::ELEMENT,
        Kind::Attribute | Kind::Namespace => XmlReader::ATTRIBUTE,
        Kind::Text if node.is_blank() => XmlReader::SIGNIFICANT_WHITESPACE,
        Kind::Text => XmlReader::TEXT,
        Kind::CharacterData => XmlReader::CDATA,
        Kind::EntityReference => XmlReader::ENTITY_REF,
        Kind::Instruction => XmlReader::PI,
        Kind::Comment => XmlReader::COMMENT,
        _ => XmlReader::DOC_TYPE,
    }
}

fn read(this: &Object, name: &[u8]) -> Value {
    let reader = this.native::<Reader>();
    let (reader, base) = (reader.as_deref(), reader.as_ref().and_then(|reader| reader.node.clone()));
    let attribute = reader.and_then(|reader| reader.attribute.clone()).map(|(_, attribute)| attribute);
    let (node, is_at_end) = (attribute.as_ref().or(base.as_ref()), reader.is_some_and(|reader| reader.is_at_end));
    let text = |part: fn(&Node) -> Str| node.map(part).unwrap_or_default().into();
    let with_value = node.filter(|node| !matches!(node.kind, Kind::Element | Kind::Doctype | Kind::EntityReference));
    let attribute_count =
        || node.filter(|node| node.is_element()).map_or(0, |it| it.attributes().len() + it.declarations.borrow().len());
    match name {
        b"attributeCount" => if is_at_end { 0 } else { attribute_count() }.into(),
        b"baseURI" => text(|node| node.base_uri().unwrap_or_default()),
        b"depth" => node.map_or(0, |node| node.lineage().count().saturating_sub(2)).into(),
        b"hasAttributes" => (attribute_count() > 0).into(),
        b"hasValue" => with_value.is_some().into(),
        b"isDefault" => false.into(),
        b"isEmptyElement" => node.is_some_and(|node| node.is_empty_tag.get()).into(),
        b"localName" => text(local_name),
        b"name" => text(node_name),
        b"namespaceURI" => text(uri),
        b"nodeType" => node.map_or(XmlReader::NONE, |node| node_type(node, is_at_end)).into(),
        b"prefix" => {
            text(|node| if node.kind == Kind::Namespace && !node.is_named("") { "xmlns".into() } else { node.prefix() })
        }
        b"value" => with_value.map(Node::text).unwrap_or_default().into(),
        _ => text(|node| node.inherited("lang").unwrap_or_default()),
    }
}
