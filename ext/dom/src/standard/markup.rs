//! An element's contents as source text: HTML in an HTML document, and XML in any other.

use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::parse_fragment;
use phpr_ext_libxml::errors::Style;
use phpr_ext_libxml::{Kind, Node};

use super::document::new_html_element;
use super::names::{self, is_html, is_in_html_document};
use super::{html, mutation, xml_writer};
use crate::exception::Refusal;
use crate::mutation::Placement;

/// A template's are kept apart from the tree.
pub fn contents(node: &Node) -> Vec<Node> {
    node.template.get().as_ref().unwrap_or(node).children().collect()
}

pub fn write(vm: &mut Vm, home: &Node, nodes: Vec<Node>) -> Result<Str> {
    if is_in_html_document(home) {
        return Ok(html::write::nodes(nodes));
    }
    let refuse = || Refusal::Syntax.throw_saying(vm, "The resulting XML serialization is not well-formed");
    xml_writer::well_formed(nodes).ok_or_else(refuse)
}

pub fn refuse_malformed(vm: &mut Vm) -> Throw {
    Refusal::Syntax.throw_saying(vm, "XML fragment is not well-formed")
}

/// A fragment, in which prefixes mean what they do in `context`. `None` has been reported.
pub fn parse_xml(vm: &mut Vm, context: &Node, source: &[u8], style: Style<'_>) -> Result<Option<Node>> {
    let outer = names::bindings(context).collect::<Vec<_>>().into_iter().rev().collect();
    Ok(parse_fragment(vm, source, context, outer, style)?.inspect(names::declare_by_attributes))
}

fn parse(vm: &mut Vm, context: &Node, source: &Str) -> Result<Node> {
    if is_in_html_document(context) {
        return Ok(html::parse::fragment(context, &String::from_utf8_lossy(source)));
    }
    parse_xml(vm, context, source, Style::Silent)?.ok_or_else(|| refuse_malformed(vm))
}

pub fn insert(vm: &mut Vm, element: &Node, placement: Placement, source: &Str) -> Result {
    let (parent, before) = match (placement.around(element), placement) {
        (None, Placement::Instead) => return Ok(()),
        (Some((parent, before)), _) if parent.kind != Kind::Document => (parent, before),
        (_, Placement::Instead) => return Err(Refusal::InvalidModification.throw(vm)),
        _ => return Err(Refusal::ReadOnly.throw(vm)),
    };
    let is_adjacent = !matches!(placement, Placement::Instead | Placement::InsteadOfChildren);
    let mut context = parent.clone();
    if !parent.is_element() || is_adjacent && is_html(&parent, "html") && is_in_html_document(&parent) {
        context = new_html_element(static_str!("body"));
        context.move_to_document_of(&parent);
    }
    let fragment = parse(vm, &context, source)?;
    if placement == Placement::InsteadOfChildren && is_html(element, "template") {
        element.template.set(Some(fragment));
    } else {
        placement.make_room(element);
        mutation::insert(&parent, &[fragment], before);
    }
    Ok(())
}
