//! The properties that the classic classes lack, or give another meaning. `None` leaves one to them.

use phpr_engine::prelude::*;
use phpr_ext_libxml::Kind;
use phpr_ext_libxml::tree::Wrapped;

use super::{document, html, html_document, markup, names, token_list};
use crate::attributes;
use crate::lists::{List, Members};
use crate::mutation::Placement;
use crate::objects::{bound_node, optional_node, or_null};

/// An object that is the same each time it is read.
fn kept(owner: &Object, name: &'static str, make: impl FnOnce() -> Result<Object>) -> Result<Value> {
    let known = owner.native::<Wrapped>().and_then(|it| Some(it.parts.iter().find(|part| part.0 == name)?.1.clone()));
    if let Some(known) = known {
        return Ok(known);
    }
    let made = Value::from(make()?);
    owner.native::<Wrapped>().into_iter().for_each(|mut wrapped| wrapped.parts.push((name, made.clone())));
    Ok(made)
}

pub fn read(vm: &mut Vm, object: &Object, name: &[u8]) -> Result<Option<Value>> {
    let Some(node) = bound_node(object) else {
        return Ok(token_list::element_of(object).map(|element| match name {
            b"length" => token_list::tokens(object).len().into(),
            _ => element.attribute_value("class").unwrap_or_default().into(),
        }));
    };
    let or_blank = |uri: Option<Str>| uri.unwrap_or(static_str!("about:blank")).into();
    Ok(Some(match (name, node.kind) {
        (b"nodeName" | b"tagName", Kind::Element) if names::folds_case(&node) => {
            node.qualified_name().to_ascii_uppercase().as_slice().into()
        }
        (b"name", Kind::Attribute) => node.qualified_name().into(),
        (b"prefix", _) => Some(node.prefix()).filter(|prefix| !prefix.is_empty()).into(),
        (b"nodeValue", Kind::Element) => Value::NULL,
        (b"textContent", Kind::Document | Kind::Doctype | Kind::Entity | Kind::EntityReference | Kind::Notation) => {
            Value::NULL
        }
        (b"substitutedNodeValue", _) => node.text().into(),
        (b"baseURI", _) => {
            let base = node.document().and_then(|document| html_document::head(&document));
            let href =
                base.and_then(|head| head.children().find(|it| names::is_html(it, "base"))?.attribute_value("href"));
            or_blank(href.or_else(|| node.base_uri()))
        }
        (b"URL" | b"documentURI", _) => or_blank(node.info(|info| info.uri.clone())),
        (b"characterSet" | b"charset" | b"inputEncoding", _) => node.info(|info| info.encoding.clone()).into(),
        (b"head", _) => or_null(vm, html_document::head(&node))?,
        (b"body", _) => or_null(vm, html_document::body(&node))?,
        (b"title", _) => html_document::title(&node).into(),
        (b"innerHTML", _) if html::write::is_void(&node) && names::is_in_html_document(&node) => Str::empty().into(),
        (b"innerHTML", _) => markup::write(vm, &node, markup::contents(&node))?.into(),
        (b"outerHTML", _) => markup::write(vm, &node, vec![node.clone()])?.into(),
        (b"children", _) => kept(object, "children", || List::object(vm, &node, Members::Elements))?,
        (b"classList", _) => kept(object, "classList", || token_list::of(vm, &node))?,
        (b"implementation", _) => {
            let class = vm.builtin_class(document::Implementation::CLASS);
            kept(object, "implementation", || vm.instantiate(class))?
        }
        _ => return Ok(None),
    }))
}

pub fn is_writable(name: &[u8], kind: Option<Kind>) -> Option<bool> {
    use Kind::*;
    Some(match name {
        b"nodeValue" => matches!(kind?, Attribute | Text | CharacterData | Comment | Instruction),
        b"textContent" => {
            matches!(kind?, Attribute | Text | CharacterData | Comment | Instruction | Element | Fragment)
        }
        b"prefix" => false,
        b"URL" | b"characterSet" | b"charset" | b"inputEncoding" | b"body" | b"title" => true,
        b"innerHTML" | b"outerHTML" | b"substitutedNodeValue" => true,
        _ => return None,
    })
}

/// The value has the property's type.
pub fn write(vm: &mut Vm, object: &Object, name: &[u8], value: &Value) -> Result<Option<()>> {
    let text = value.as_str().cloned().unwrap_or_default();
    let Some(node) = bound_node(object) else {
        return Ok(
            token_list::element_of(object).map(|it| _ = attributes::set(&it, None, &static_str!("class"), &text))
        );
    };
    match name {
        b"nodeValue" | b"value" => node.set_text(&text),
        b"substitutedNodeValue" => node.set_escaped_text(&text),
        b"URL" => node.info(|info| info.uri = Some(text)),
        b"characterSet" | b"charset" | b"inputEncoding" => {
            let known = match names::is_in_html_document(&node) {
                true => html::encoding::labelled(&text).map(|encoding| encoding.name().into()),
                false => phpr_ext_libxml::parse::encoding_named(&text).map(|_| text),
            };
            let encoding = known.ok_or_else(|| vm.value_error("Invalid document encoding"))?;
            node.info(|info| info.encoding = Some(encoding));
        }
        b"xmlVersion" if text != "1.0" && text != "1.1" => return Err(vm.value_error("Invalid XML version")),
        b"body" => optional_node(vm, value).and_then(|body| html_document::set_body(vm, &node, body))?,
        b"title" => html_document::set_title(&node, &text),
        b"innerHTML" => markup::insert(vm, &node, Placement::InsteadOfChildren, &text)?,
        b"outerHTML" => markup::insert(vm, &node, Placement::Instead, &text)?,
        _ => return Ok(None),
    }
    Ok(Some(()))
}
