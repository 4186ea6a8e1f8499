//! The methods of `SimpleXMLElement`.

use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::{Namespace, split_name};
use phpr_ext_libxml::write::{Format, to_xml};
use phpr_ext_libxml::xpath::{Environment, Outcome};
use phpr_ext_libxml::{Kind, Node, files};

use crate::access::{HANDLERS, add_element};
use crate::load::{Source, load};
use crate::selection::{Extent, Filter, Selection, name_of};

/// The namespace with this URI at `element`, which declares it if nothing does yet.
fn namespace_for(element: &Node, prefix: Str, uri: &Str) -> Option<Namespace> {
    element.namespace_with_uri(uri).or_else(|| element.declare(prefix, uri.clone()))
}

fn by_prefix(namespaces: impl Iterator<Item = Namespace>) -> Array {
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
    let element = Selection::of(vm, this)?.first().filter(|node| node.kind != Kind::Attribute);
    element.map(|element| Selection::new(&element, extent, filter).into_object(vm, this.class())).transpose()
}

fn change(vm: &mut Vm, this: &Object, action: impl FnOnce(&mut Selection)) -> Result {
    Selection::of(vm, this)?;
    this.native::<Selection>().as_deref_mut().map(action);
    Ok(())
}

fn member_at_cursor(vm: &mut Vm, this: &Object) -> Result<Option<Selection>> {
    let selection = Selection::of(vm, this)?;
    Ok(selection.cursor.as_ref().map(|member| selection.at(member, Extent::Itself)))
}

fn required_member(vm: &mut Vm, this: &Object) -> Result<Selection> {
    member_at_cursor(vm, this)?.ok_or_else(|| vm.error("Iterator not initialized or already consumed"))
}

/// What stands for a node that XPath found.
fn found(node: &Node) -> Option<Selection> {
    Some(match node.kind {
        Kind::Text => Selection::new(&node.parent()?, Extent::Itself, Filter::Plain),
        Kind::Attribute => Selection::new(
            &node.parent()?,
            Extent::Attributes(Some(node.name.get())),
            Filter::new(node.uri().as_ref(), false),
        ),
        Kind::Element | Kind::Instruction | Kind::Comment => Selection::new(node, Extent::Itself, Filter::Plain),
        _ => return None,
    })
}

pub struct SimpleXmlIterator;

#[php_class(name = "SimpleXMLIterator", extends = "SimpleXMLElement")]
impl SimpleXmlIterator {}

pub struct SimpleXmlElement;

#[php_class(name = "SimpleXMLElement", implements("Stringable", "Countable", "RecursiveIterator"), handlers = HANDLERS)]
impl SimpleXmlElement {
    #[php(returns = "array|null|false")]
    fn xpath(vm: &mut Vm, this: &Object, expression: &Str) -> Result<Value> {
        let selection = Selection::of(vm, this)?;
        let Some(context) = selection.first().filter(|_| !selection.is_attribute_list()) else {
            return Ok(Value::NULL);
        };
        let namespaces = context.namespaces_in_scope().into_iter().chain(selection.xpath_namespaces).collect();
        let kind = match (Environment { namespaces, extensions: None }).evaluate(vm, expression, &context)? {
            Some(Outcome::Nodes(nodes)) => {
                let objects = nodes.iter().filter_map(found).map(|selection| selection.into_object(vm, this.class()));
                return objects.collect::<Result<Array>>().map(Value::from);
            }
            Some(Outcome::Boolean(_)) => "bool",
            Some(Outcome::Number(_)) => "number",
            Some(Outcome::Text(_)) => "string",
            None => return Ok(Value::FALSE),
        };
        vm.function_warning(format_args!("XPath expression must return a node set, {kind} returned"));
        Ok(Value::FALSE)
    }

    #[php(name = "registerXPathNamespace")]
    fn register_xpath_namespace(vm: &mut Vm, this: &Object, prefix: &Str, namespace: &Str) -> Result<bool> {
        change(vm, this, |selection| {
            selection.xpath_namespaces.retain(|known| known.prefix != *prefix);
            selection.xpath_namespaces.push(Namespace { prefix: prefix.clone(), uri: namespace.clone() });
        })?;
        Ok(!prefix.is_empty())
    }

    #[php(name = "asXML", returns = "string|bool")]
    fn as_xml(vm: &mut Vm, this: &Object, filename: Option<&Str>) -> Result<Value> {
        let write = |node: Node| match node.parent().filter(|parent| parent.kind == Kind::Document) {
            Some(document) => to_xml(&document, Format::default()),
            None => to_xml(&node, Format::default()),
        };
        match (Selection::of(vm, this)?.first().and_then(write), filename) {
            (None, _) => Ok(Value::FALSE),
            (Some(xml), None) => Ok(xml.into()),
            (Some(xml), Some(filename)) => Ok(files::write(vm, filename, xml)?.is_some().into()),
        }
    }

    #[php(name = "saveXML", returns = "string|bool")]
    fn save_xml(vm: &mut Vm, this: &Object, filename: Option<&Str>) -> Result<Value> {
        Self::as_xml(vm, this, filename)
    }

    fn get_namespaces(vm: &mut Vm, this: &Object, #[default(false)] recursive: bool) -> Result<Array> {
        let elements = Selection::of(vm, this)?
            .first()
            .into_iter()
            .flat_map(|node| node.subtree())
            .take(if recursive { usize::MAX } else { 1 });
        let nodes = elements.flat_map(|element| [element.clone()].into_iter().chain(element.attributes()));
        Ok(by_prefix(nodes.filter_map(|node| node.namespace.get())))
    }

    fn get_doc_namespaces(
        vm: &mut Vm,
        this: &Object,
        #[default(false)] recursive: bool,
        #[default(true)] from_root: bool,
    ) -> Result<OrFalse<Array>> {
        let selection = Selection::of(vm, this)?;
        let start = if from_root { selection.node.root_element() } else { Some(selection.node.node()) };
        let depth = if recursive { usize::MAX } else { 1 };
        Ok(start.map(|start| by_prefix(start.subtree().take(depth).flat_map(|element| element.declarations.get()))))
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
        part(vm, this, Extent::Attributes(None), Filter::new(namespace_or_prefix, is_prefix))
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
        let root = load(vm, source, options, Filter::new(Some(namespace_or_prefix), is_prefix))?;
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
        let Some(parent) = selection.first().filter(Node::is_element) else {
            let is_attribute = selection.is_attribute_list() || selection.first().is_some();
            vm.function_warning(if is_attribute {
                "Cannot add element to attributes"
            } else {
                "Cannot add child. Parent is not a permanent member of the XML tree"
            });
            return Ok(None);
        };
        let (prefix, name) = split_name(qualified_name);
        let (child, filter) = (add_element(&parent, &name), Filter::new(Some(&prefix), true));
        value.iter().for_each(|value| child.set_escaped_text(value));
        if let Some(uri) = namespace {
            let declared =
                if uri.is_empty() { child.declare(prefix, Str::empty()) } else { namespace_for(&child, prefix, uri) };
            child.namespace.set(declared.filter(|_| !uri.is_empty()));
        }
        Selection::new(&child, Extent::Itself, filter).into_object(vm, this.class()).map(Some)
    }

    fn add_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, value: &Str, namespace: Option<&Str>) -> Result {
        if qualified_name.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        let (selection, (prefix, name), uri) =
            (Selection::of(vm, this)?, split_name(qualified_name), namespace.filter(|uri| !uri.is_empty()));
        let problem =
            match selection.first().and_then(|node| if node.is_element() { Some(node) } else { node.parent() }) {
                None => "Unable to locate parent Element",
                Some(_) if uri.is_some() && prefix.is_empty() => "Attribute requires prefix for namespace",
                Some(element) if element.attribute(uri.cloned().unwrap_or_default(), &name).is_some() => {
                    "Attribute already exists"
                }
                Some(element) => {
                    let namespace = uri.and_then(|uri| namespace_for(&element, prefix, uri));
                    element.add_attribute(&Node::new_attribute(name, namespace, value.clone()), None);
                    return Ok(());
                }
            };
        vm.function_warning(problem);
        Ok(())
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(Selection::of(vm, this)?.first().as_ref().map(name_of).unwrap_or_default())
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
        change(vm, this, |selection| selection.move_to(selection.member_after(None)))
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(member_at_cursor(vm, this)?.is_some())
    }

    #[php(returns = "SimpleXMLElement")]
    fn current(vm: &mut Vm, this: &Object) -> Result<Object> {
        required_member(vm, this)?.into_object(vm, this.class())
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(name_of(&required_member(vm, this)?.node))
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        change(vm, this, |selection| {
            selection.move_to(selection.cursor.as_ref().and_then(|member| selection.member_after(Some(member))))
        })
    }

    fn has_children(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(member_at_cursor(vm, this)?.is_some_and(|member| member.node.elements().next().is_some()))
    }

    #[php(returns = "?SimpleXMLElement")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let member = member_at_cursor(vm, this)?.filter(|member| member.node.is_element());
        member.map(|member| member.into_object(vm, this.class())).transpose()
    }
}
