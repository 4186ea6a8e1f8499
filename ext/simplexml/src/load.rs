//! Loading documents.

use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::parse_document;
use phpr_ext_libxml::errors::Style;
use phpr_ext_libxml::options::Options;
use phpr_ext_libxml::tree::Wrapped;
use phpr_ext_libxml::{Kind, files};

use crate::element::SimpleXmlElement;
use crate::selection::{Extent, Filter, Selection};

pub enum Source<'a> {
    Text(&'a [u8]),
    File(&'a Str),
}

/// The root element; or `None`, with the errors reported.
pub fn load(vm: &mut Vm, source: Source<'_>, flags: i64, filter: Filter) -> Result<Option<Selection>> {
    let read;
    let (text, file) = match source {
        Source::Text(text) => (Some(text), None),
        Source::File(path) => {
            read = files::read(vm, path, Options(flags))?;
            (read.as_deref(), Some(path))
        }
    };
    let Some(text) = text else { return Ok(None) };
    let document = parse_document(vm, text, file, Options(flags), Style::Excerpt(text))?;
    Ok(document.as_ref().and_then(|document| Some(Selection::new(&document.root_element()?, Extent::Itself, filter))))
}

fn class_named(vm: &mut Vm, class_name: Option<&Str>) -> Result<&'static Class> {
    let base = vm.builtin_class(SimpleXmlElement::CLASS);
    Ok(match class_name {
        Some(name) => vm.find_class(name)?.filter(|class| class.is_a(base)).ok_or_else(|| {
            vm.argument_type_error(2, format_args!("must be a class name derived from SimpleXMLElement, {name} given"))
        })?,
        None => base,
    })
}

fn load_as(
    vm: &mut Vm,
    source: Source<'_>,
    class_name: Option<&Str>,
    flags: i64,
    filter: Filter,
) -> Result<OrFalse<Object>> {
    let class = class_named(vm, class_name)?;
    load(vm, source, flags, filter)?.map(|root| root.into_object(vm, class)).transpose()
}

#[php_function(returns = "?SimpleXMLElement")]
fn simplexml_import_dom(
    vm: &mut Vm,
    node: &Object,
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
) -> Result<Option<Object>> {
    let class = class_named(vm, class_name)?;
    let node = node.native::<Wrapped>().map(|wrapped| wrapped.handle.node()).or_else(|| crate::node_of(node));
    let node = node.ok_or_else(|| vm.argument_type_error(1, "must be a valid XML node"))?;
    let element = if node.kind == Kind::Document { node.root_element() } else { Some(node.clone()) };
    match element.filter(|element| element.is_element()) {
        _ if node.document().is_none() => vm.function_warning("Imported Node must have associated Document"),
        Some(element) => {
            return Selection::new(&element, Extent::Itself, Filter::Plain).into_object(vm, class).map(Some);
        }
        None => vm.function_warning("Invalid Nodetype to import"),
    }
    Ok(None)
}

#[php_function(returns = "SimpleXMLElement|false")]
fn simplexml_load_string(
    vm: &mut Vm,
    data: &[u8],
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
    #[default(0)] options: i64,
    #[default("")] namespace_or_prefix: &Str,
    #[default(false)] is_prefix: bool,
) -> Result<OrFalse<Object>> {
    load_as(vm, Source::Text(data), class_name, options, Filter::new(Some(namespace_or_prefix), is_prefix))
}

#[php_function(returns = "SimpleXMLElement|false")]
fn simplexml_load_file(
    vm: &mut Vm,
    filename: &Str,
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
    #[default(0)] options: i64,
    #[default("")] namespace_or_prefix: &Str,
    #[default(false)] is_prefix: bool,
) -> Result<OrFalse<Object>> {
    if filename.contains(&0) {
        return Err(vm.argument_error(1, "must not contain any null bytes"));
    }
    load_as(vm, Source::File(filename), class_name, options, Filter::new(Some(namespace_or_prefix), is_prefix))
}
