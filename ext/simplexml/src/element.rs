//! The methods of `SimpleXMLElement`.

use alloc::boxed::Box;

use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;

use crate::access::HANDLERS;
use crate::document::{Document, Kind, Namespace, Node, NodeId};
use crate::load::{Source, load};
use crate::selection::{Extent, Filter, Selection};
use crate::write::to_xml;

/// The prefix, if any, and the local name.
fn split_name(name: &Str) -> (Str, Str) {
    match name.iter().position(|&byte| byte == b':').filter(|&colon| colon > 0) {
        Some(colon) => (name.slice(0..colon), name.slice(colon + 1..name.len())),
        None => (Str::empty(), name.clone()),
    }
}

/// The namespace with this URI at `element`, which declares it if nothing does yet.
fn namespace_for(document: &mut Document, element: NodeId, prefix: Str, uri: &Str) -> Namespace {
    let known = document.namespaces_at(element).find(|known| known.uri == *uri).cloned();
    known.unwrap_or_else(|| document[element].declarations.push_mut(Namespace { prefix, uri: uri.clone() }).clone())
}

fn by_prefix<'a>(namespaces: impl Iterator<Item = &'a Namespace>) -> Array {
    let mut table = Array::new();
    for namespace in namespaces {
        if !table.contains(&namespace.prefix) {
            table.set(&namespace.prefix, &namespace.uri);
        }
    }
    table
}

/// The children or the attributes of an element.
fn part(vm: &mut Vm, this: &Object, extent: Extent, filter: Filter) -> Result<Option<Object>> {
    let selection = Selection::of(vm, this)?;
    let element = selection.first().filter(|&id| selection.document.borrow()[id].kind != Kind::Attribute);
    element.map(|id| Selection { filter, ..selection.at(id, extent) }.into_object(vm, this.class())).transpose()
}

fn move_to(vm: &mut Vm, this: &Object, start: impl FnOnce(Option<usize>) -> Option<usize>) -> Result {
    let selection = Selection::of(vm, this)?;
    let cursor = start(selection.cursor).and_then(|start| Some(selection.members_from(start).next()?.0));
    this.set_native(Box::new(Selection { cursor, ..selection }));
    Ok(())
}

fn member_at_cursor(vm: &mut Vm, this: &Object) -> Result<Option<Selection>> {
    let selection = Selection::of(vm, this)?;
    Ok(selection
        .cursor
        .and_then(|cursor| selection.members_from(cursor).next())
        .map(|(_, id)| selection.at(id, Extent::Itself)))
}

fn required_member(vm: &mut Vm, this: &Object) -> Result<Selection> {
    member_at_cursor(vm, this)?.ok_or_else(|| vm.error("Iterator not initialized or already consumed"))
}

fn name_of(selection: &Selection) -> Str {
    selection.first().map(|id| selection.document.borrow()[id].name.clone()).unwrap_or_default()
}

pub struct SimpleXmlIterator;

#[php_class(name = "SimpleXMLIterator", extends = "SimpleXMLElement")]
impl SimpleXmlIterator {}

pub struct SimpleXmlElement;

#[php_class(name = "SimpleXMLElement", implements("Stringable", "Countable", "RecursiveIterator"), handlers = HANDLERS)]
impl SimpleXmlElement {
    #[php(name = "asXML", returns = "string|bool")]
    fn as_xml(vm: &mut Vm, this: &Object, filename: Option<&Str>) -> Result<Value> {
        let selection = Selection::of(vm, this)?;
        let Some(xml) = selection.first().map(|id| to_xml(&selection.document.borrow(), id)) else {
            return Ok(Value::FALSE);
        };
        let Some(filename) = filename else { return Ok(xml.into()) };
        let write = vm.resolve_dynamic_call(&static_str!("file_put_contents").into())?;
        Ok(vm.call(&write, &[filename.into(), xml.into()])?.as_int().is_some().into())
    }

    #[php(name = "saveXML", returns = "string|bool")]
    fn save_xml(vm: &mut Vm, this: &Object, filename: Option<&Str>) -> Result<Value> {
        Self::as_xml(vm, this, filename)
    }

    fn get_namespaces(vm: &mut Vm, this: &Object, #[default(false)] recursive: bool) -> Result<Array> {
        let selection = Selection::of(vm, this)?;
        let document = selection.document.borrow();
        let elements = selection.first().into_iter().flat_map(|id| document.subtree(id)).take(if recursive {
            usize::MAX
        } else {
            1
        });
        let nodes = elements
            .flat_map(|element| [element].into_iter().chain(element.attributes.iter().map(|&id| &document[id])));
        Ok(by_prefix(nodes.filter_map(|node| node.namespace.as_ref())))
    }

    fn get_doc_namespaces(
        vm: &mut Vm,
        this: &Object,
        #[default(false)] recursive: bool,
        #[default(true)] from_root: bool,
    ) -> Result<OrFalse<Array>> {
        let selection = Selection::of(vm, this)?;
        let document = selection.document.borrow();
        let start = if from_root { document.root() } else { Some(selection.node) };
        let depth = if recursive { usize::MAX } else { 1 };
        Ok(start.map(|id| by_prefix(document.subtree(id).take(depth).flat_map(|element| &element.declarations))))
    }

    #[php(returns = "?SimpleXMLElement")]
    fn children(
        vm: &mut Vm,
        this: &Object,
        namespace_or_prefix: Option<&Str>,
        #[default(false)] is_prefix: bool,
    ) -> Result<Option<Object>> {
        part(vm, this, Extent::Children, Filter::new(namespace_or_prefix, is_prefix))
    }

    #[php(returns = "?SimpleXMLElement")]
    fn attributes(
        vm: &mut Vm,
        this: &Object,
        namespace_or_prefix: Option<&Str>,
        #[default(false)] is_prefix: bool,
    ) -> Result<Option<Object>> {
        part(vm, this, Extent::Attributes, Filter::new(namespace_or_prefix, is_prefix))
    }

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        data: &Str,
        #[default(0)] options: i64,
        #[name("dataIsURL")]
        #[default(false)]
        data_is_url: bool,
        #[default("")] namespace_or_prefix: &Str,
        #[default(false)] is_prefix: bool,
    ) -> Result {
        let source = if data_is_url { Source::File(data) } else { Source::Text(data) };
        let root = load(vm, source, options, Filter::new(Some(namespace_or_prefix), is_prefix));
        this.set_native(Box::new(root.ok_or_else(|| vm.throw_new("Exception", "String could not be parsed as XML"))?));
        Ok(())
    }

    #[php(returns = "?SimpleXMLElement")]
    fn add_child(
        vm: &mut Vm,
        this: &Object,
        qualified_name: &Str,
        value: Option<&Str>,
        namespace: Option<&Str>,
    ) -> Result<Option<Object>> {
        if qualified_name.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        let selection = Selection::of(vm, this)?;
        let Some(parent) = selection.first().filter(|&id| selection.document.borrow()[id].kind == Kind::Element) else {
            let is_attribute = selection.extent == Extent::Attributes || selection.first().is_some();
            vm.function_warning(if is_attribute {
                "Cannot add element to attributes"
            } else {
                "Cannot add child. Parent is not a permanent member of the XML tree"
            });
            return Ok(None);
        };
        let (prefix, name) = split_name(qualified_name);
        let (child, filter) = (selection.add_element(parent, &name), Filter::new(Some(&prefix), true));
        {
            let document = &mut *selection.document.borrow_mut();
            document.append_text(child, &value.map(|text| crate::parse::unescape(text)).unwrap_or_default());
            if let Some(uri) = namespace {
                document[child].namespace =
                    Some(namespace_for(document, child, prefix, uri)).filter(|_| !uri.is_empty());
            }
        }
        Selection { filter, ..selection.at(child, Extent::Itself) }.into_object(vm, this.class()).map(Some)
    }

    fn add_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, value: &Str, namespace: Option<&Str>) -> Result {
        if qualified_name.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        let (selection, (prefix, name), uri) =
            (Selection::of(vm, this)?, split_name(qualified_name), namespace.filter(|uri| !uri.is_empty()));
        let add = |document: &mut Document, first: Option<NodeId>| {
            let element =
                first.and_then(|id| if document[id].kind == Kind::Element { Some(id) } else { document[id].parent });
            let element = element.ok_or("Unable to locate parent Element")?;
            if uri.is_some() && prefix.is_empty() {
                return Err("Attribute requires prefix for namespace");
            }
            let is_same =
                |other: &Node| other.name == name && other.namespace.as_ref().map(|namespace| &namespace.uri) == uri;
            if document[element].attributes.iter().any(|&id| is_same(&document[id])) {
                return Err("Attribute already exists");
            }
            let namespace = uri.map(|uri| namespace_for(document, element, prefix, uri));
            Ok(document.append(element, Node { name, namespace, ..Node::holding(Kind::Attribute, value) }))
        };
        let first = selection.first();
        let added = add(&mut selection.document.borrow_mut(), first);
        added.err().into_iter().for_each(|problem| vm.function_warning(problem));
        Ok(())
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(name_of(&Selection::of(vm, this)?))
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(Selection::of(vm, this)?.text())
    }

    #[php(firm_return, returns = "?array")]
    fn __debug_info(vm: &mut Vm, this: &Object) -> Result<Array> {
        Selection::of(vm, this)?.properties(vm, this.class(), Purpose::Debug)
    }

    fn count(vm: &mut Vm, this: &Object) -> Result<usize> {
        Ok(Selection::of(vm, this)?.members().count())
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        move_to(vm, this, |_| Some(0))
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(member_at_cursor(vm, this)?.is_some())
    }

    #[php(returns = "SimpleXMLElement")]
    fn current(vm: &mut Vm, this: &Object) -> Result<Object> {
        required_member(vm, this)?.into_object(vm, this.class())
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(name_of(&required_member(vm, this)?))
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        move_to(vm, this, |cursor| Some(cursor? + 1))
    }

    fn has_children(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(member_at_cursor(vm, this)?
            .is_some_and(|member| member.document.borrow().subtree(member.node).nth(1).is_some()))
    }

    #[php(returns = "?SimpleXMLElement")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let member =
            member_at_cursor(vm, this)?.filter(|member| member.document.borrow()[member.node].kind == Kind::Element);
        member.map(|member| member.into_object(vm, this.class())).transpose()
    }
}
