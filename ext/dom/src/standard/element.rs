//! `Dom\Element`.

use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node};

use super::mutation::{self, node_class};
use super::names::{self, HTML_URI, attribute_named};
use super::{collections, markup, selectors};
use crate::attributes;
use crate::element::DomElement;
use crate::exception::{Refusal, demand, granted};
use crate::mutation::Placement;
use crate::objects::{node_of, object_of, or_null};

pub struct AdjacentPosition;

#[php_class(
    name = "Dom\\AdjacentPosition",
    cases(BeforeBegin = "beforebegin", AfterBegin = "afterbegin", BeforeEnd = "beforeend", AfterEnd = "afterend")
)]
impl AdjacentPosition {}

fn placement_of(case: &Object) -> Placement {
    match case.slots()[0].as_str().map(Str::as_bytes) {
        Some(b"BeforeBegin") => Placement::Before,
        Some(b"AfterBegin") => Placement::First,
        Some(b"BeforeEnd") => Placement::Last,
        _ => Placement::After,
    }
}

/// `false` if the element has no parent to put it beside.
fn insert_adjacent(vm: &mut Vm, this: &Object, position: &Object, node: &Node) -> Result<bool> {
    let Some((parent, before)) = placement_of(position).around(&node_of(vm, this)?) else { return Ok(false) };
    if node.document() != parent.document() {
        mutation::adopt(vm, &parent, node)?;
    }
    mutation::check_and_insert(vm, &parent, node, before).map(|()| true)
}

fn attribute_in(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local: &Str) -> Result<Option<Node>> {
    Ok(node_of(vm, this)?.attribute(namespace.cloned().unwrap_or_default(), local))
}

fn namespace_infos(vm: &mut Vm, elements: impl Iterator<Item = Node>) -> Result<Array> {
    let (class, mut infos) = (vm.builtin_class(NamespaceInfo::CLASS), Vec::new());
    for element in elements {
        for namespace in names::in_scope(&element) {
            let prefix = Some(namespace.prefix).filter(|prefix| !prefix.is_empty());
            infos.push(class.allocate(&[prefix.into(), namespace.uri.into(), object_of(vm, &element)?.into()]));
        }
    }
    Ok(infos.into_iter().collect())
}

/// Of an element or an attribute.
pub fn rename(vm: &mut Vm, this: &Object, uri: Option<&Str>, name: &Str) -> Result {
    let (node, (namespace, local)) = (node_of(vm, this)?, granted(vm, names::extracted(uri, name))?);
    let uri = uri.cloned().unwrap_or_default();
    let fault = match node.kind {
        Kind::Attribute => (node.parent().and_then(|element| element.attribute(&uri, &local)))
            .filter(|other| *other != node)
            .map(|_| "An attribute with the given name in the given namespace already exists".into()),
        _ if node.is_in(HTML_URI) != (uri == HTML_URI) => Some(format!(
            "It is not possible to move an element {} the HTML namespace because the HTML namespace is tied to the HTMLElement class",
            if uri == HTML_URI { "into" } else { "out of" }
        )),
        _ => (names::is_html(&node, "template") && local != "template").then(|| {
            "It is not possible to rename the template element because it hosts a document fragment".to_owned()
        }),
    };
    if let Some(message) = fault {
        return Err(Refusal::InvalidModification.throw_saying(vm, message));
    }
    node.name.set(local);
    node.namespace.set(namespace);
    node.note_change();
    Ok(())
}

pub struct NamespaceInfo;

#[php_class(name = "Dom\\NamespaceInfo", final, readonly)]
#[property(name = "prefix", ty = "?string", readonly)]
#[property(name = "namespaceURI", ty = "?string", readonly)]
#[property(name = "element", ty = "Dom\\Element", readonly)]
impl NamespaceInfo {
    #[php(private)]
    fn __construct(_this: &Object) {}
}

pub struct HtmlElement;

#[php_class(name = "Dom\\HTMLElement", extends = "Dom\\Element")]
impl HtmlElement {}

pub struct Element;

node_class! { child parent;
    #[php_class(name = "Dom\\Element", extends = "Dom\\Node", implements("Dom\\ParentNode", "Dom\\ChildNode"), firm_returns)]
    #[property(name = "namespaceURI", ty = "?string", virtual)]
    #[property(name = "prefix", ty = "?string", virtual)]
    #[property(name = "localName", ty = "string", virtual)]
    #[property(name = "tagName", ty = "string", virtual)]
    #[property(name = "children", ty = "Dom\\HTMLCollection", virtual)]
    #[property(name = "firstElementChild", ty = "?Dom\\Element", virtual)]
    #[property(name = "lastElementChild", ty = "?Dom\\Element", virtual)]
    #[property(name = "childElementCount", ty = "int", virtual)]
    #[property(name = "previousElementSibling", ty = "?Dom\\Element", virtual)]
    #[property(name = "nextElementSibling", ty = "?Dom\\Element", virtual)]
    #[property(name = "id", ty = "string", virtual)]
    #[property(name = "className", ty = "string", virtual)]
    #[property(name = "classList", ty = "Dom\\TokenList", virtual)]
    #[property(name = "attributes", ty = "Dom\\NamedNodeMap", virtual)]
    #[property(name = "innerHTML", ty = "string", virtual)]
    #[property(name = "outerHTML", ty = "string", virtual)]
    #[property(name = "substitutedNodeValue", ty = "string", virtual)]
    impl Element {
        fn has_attributes(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(node_of(vm, this)?.attribute_at(0).is_some())
        }

        fn get_attribute_names(vm: &mut Vm, this: &Object) -> Result<Array> {
            DomElement::get_attribute_names(vm, this)
        }

        fn get_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Option<Str>> {
            Ok(attribute_named(&node_of(vm, this)?, qualified_name).map(|found| found.text()))
        }

        #[php(name = "getAttributeNS")]
        fn get_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Option<Str>> {
            Ok(attribute_in(vm, this, namespace, local_name)?.map(|found| found.text()))
        }

        fn set_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, value: &Str) -> Result {
            if qualified_name.is_empty() {
                return Err(vm.argument_error(1, "must not be empty"));
            }
            granted(vm, names::require_name(qualified_name))?;
            let element = node_of(vm, this)?;
            match attribute_named(&element, qualified_name) {
                Some(found) => found.set_text(value),
                None => _ = attributes::set(&element, None, &names::folded(&element, qualified_name), value),
            }
            Ok(())
        }

        #[php(name = "setAttributeNS")]
        fn set_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, qualified_name: &Str, value: &Str) -> Result {
            let (namespace, local) = granted(vm, names::extracted(namespace, qualified_name))?;
            node_of(vm, this).map(|element| _ = attributes::set(&element, namespace, &local, value))
        }

        fn remove_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result {
            node_of(vm, this).map(|element| attribute_named(&element, qualified_name).iter().for_each(Node::detach))
        }

        #[php(name = "removeAttributeNS")]
        fn remove_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result {
            attribute_in(vm, this, namespace, local_name).map(|found| found.iter().for_each(Node::detach))
        }

        fn toggle_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, force: Option<bool>) -> Result<bool> {
            granted(vm, names::require_name(qualified_name))?;
            let found = attribute_named(&node_of(vm, this)?, qualified_name);
            let is_wanted = force.unwrap_or(found.is_none());
            match found {
                Some(found) if !is_wanted => found.detach(),
                None if is_wanted => Self::set_attribute(vm, this, qualified_name, &Str::empty())?,
                _ => {}
            }
            Ok(is_wanted)
        }

        fn has_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<bool> {
            Ok(attribute_named(&node_of(vm, this)?, qualified_name).is_some())
        }

        #[php(name = "hasAttributeNS")]
        fn has_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<bool> {
            Ok(attribute_in(vm, this, namespace, local_name)?.is_some())
        }

        #[php(returns = "?Dom\\Attr")]
        fn get_attribute_node(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Value> {
            node_of(vm, this).and_then(|element| or_null(vm, attribute_named(&element, qualified_name)))
        }

        #[php(name = "getAttributeNodeNS", returns = "?Dom\\Attr")]
        fn get_attribute_node_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Value> {
            attribute_in(vm, this, namespace, local_name).and_then(|found| or_null(vm, found))
        }

        #[php(returns = "?Dom\\Attr")]
        fn set_attribute_node(vm: &mut Vm, this: &Object, #[ty("Dom\\Attr")] attr: &Object) -> Result<Value> {
            let (element, attribute) = (node_of(vm, this)?, node_of(vm, attr)?);
            demand(vm, attribute.parent().is_none_or(|owner| owner == element), Refusal::InUse)?;
            let old = element.attribute(attribute.uri().unwrap_or_default(), attribute.name.get());
            if old.as_ref() == Some(&attribute) {
                return Ok(Value::NULL);
            }
            element.add_attribute(&attribute, old.as_ref());
            or_null(vm, old.inspect(Node::detach))
        }

        #[php(name = "setAttributeNodeNS", returns = "?Dom\\Attr")]
        fn set_attribute_node_ns(vm: &mut Vm, this: &Object, #[ty("Dom\\Attr")] attr: &Object) -> Result<Value> {
            Self::set_attribute_node(vm, this, attr)
        }

        #[php(returns = "Dom\\Attr")]
        fn remove_attribute_node(vm: &mut Vm, this: &Object, #[ty("Dom\\Attr")] attr: &Object) -> Result<Value> {
            DomElement::remove_attribute_node(vm, this, attr)
        }

        #[php(returns = "Dom\\HTMLCollection")]
        fn get_elements_by_tag_name(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Object> {
            collections::by_name(vm, this, qualified_name)
        }

        #[php(name = "getElementsByTagNameNS", returns = "Dom\\HTMLCollection")]
        fn get_elements_by_tag_name_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Object> {
            DomElement::get_elements_by_tag_name_ns(vm, this, namespace, local_name)
        }

        #[php(returns = "Dom\\HTMLCollection")]
        fn get_elements_by_class_name(vm: &mut Vm, this: &Object, class_names: &Str) -> Result<Object> {
            collections::by_class(vm, this, class_names)
        }

        #[php(returns = "?Dom\\Element")]
        fn insert_adjacent_element(
            vm: &mut Vm,
            this: &Object,
            #[ty("Dom\\AdjacentPosition")] r#where: &Object,
            #[ty("Dom\\Element")] element: &Object,
        ) -> Result<Option<Object>> {
            let node = node_of(vm, element)?;
            Ok(insert_adjacent(vm, this, r#where, &node)?.then(|| element.clone()))
        }

        fn insert_adjacent_text(vm: &mut Vm, this: &Object, #[ty("Dom\\AdjacentPosition")] r#where: &Object, data: &Str) -> Result {
            insert_adjacent(vm, this, r#where, &Node::holding(Kind::Text, data.clone())).map(drop)
        }

        #[php(name = "insertAdjacentHTML")]
        fn insert_adjacent_html(vm: &mut Vm, this: &Object, #[ty("Dom\\AdjacentPosition")] r#where: &Object, string: &Str) -> Result {
            node_of(vm, this).and_then(|element| markup::insert(vm, &element, placement_of(r#where), string))
        }

        fn set_id_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, is_id: bool) -> Result {
            DomElement::set_id_attribute(vm, this, qualified_name, is_id)
        }

        #[php(name = "setIdAttributeNS")]
        fn set_id_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, qualified_name: &Str, is_id: bool) -> Result {
            DomElement::set_id_attribute_ns(vm, this, &namespace.cloned().unwrap_or_default(), qualified_name, is_id)
        }

        fn set_id_attribute_node(vm: &mut Vm, this: &Object, #[ty("Dom\\Attr")] attr: &Object, is_id: bool) -> Result {
            DomElement::set_id_attribute_node(vm, this, attr, is_id)
        }

        #[php(returns = "?Dom\\Element")]
        fn closest(vm: &mut Vm, this: &Object, selectors: &Str) -> Result<Value> {
            let (element, list) = (node_of(vm, this)?, selectors::parse(vm, selectors)?);
            or_null(vm, element.lineage().find(|candidate| selectors::matches(&list, candidate)))
        }

        fn matches(vm: &mut Vm, this: &Object, selectors: &Str) -> Result<bool> {
            Ok(selectors::matches(&selectors::parse(vm, selectors)?, &node_of(vm, this)?))
        }

        fn get_in_scope_namespaces(vm: &mut Vm, this: &Object) -> Result<Array> {
            node_of(vm, this).and_then(|element| namespace_infos(vm, [element].into_iter()))
        }

        fn get_descendant_namespaces(vm: &mut Vm, this: &Object) -> Result<Array> {
            node_of(vm, this).and_then(|element| namespace_infos(vm, element.subtree().filter(Node::is_element)))
        }

        fn rename(vm: &mut Vm, this: &Object, #[name("namespaceURI")] uri: Option<&Str>, qualified_name: &Str) -> Result {
            rename(vm, this, uri, qualified_name)
        }
    }
}
