//! `DOMElement`.

use phpr_engine::prelude::*;
use phpr_ext_libxml::syntax::is_name;
use phpr_ext_libxml::{Kind, Node};

use crate::attributes;
use crate::exception::{Refusal, require, settle};
use crate::lists::{List, Members};
use crate::mutation::{self, Placement, insert_adjacent, put};
use crate::objects::{bind, node_of, object_of, or_false, or_null};

fn mark_id(vm: &mut Vm, element: &Node, attribute: Option<Node>, is_id: bool) -> Result {
    settle(vm, element, attribute.map(|attribute| attribute.is_id.set(is_id)).ok_or(Refusal::NotFound)).map(drop)
}

fn require_name(vm: &mut Vm, name: &Str) -> Result {
    if is_name(name) { Ok(()) } else { Err(Refusal::InvalidCharacter.throw(vm)) }
}

pub struct DomElement;

#[php_class(name = "DOMElement", extends = "DOMNode", implements("DOMParentNode", "DOMChildNode"))]
#[property(name = "tagName", ty = "string", virtual)]
#[property(name = "className", ty = "string", virtual)]
#[property(name = "id", ty = "string", virtual)]
#[property(name = "schemaTypeInfo", ty = "mixed", virtual)]
#[property(name = "firstElementChild", ty = "?DOMElement", virtual)]
#[property(name = "lastElementChild", ty = "?DOMElement", virtual)]
#[property(name = "childElementCount", ty = "int", virtual)]
#[property(name = "previousElementSibling", ty = "?DOMElement", virtual)]
#[property(name = "nextElementSibling", ty = "?DOMElement", virtual)]
impl DomElement {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        qualified_name: &Str,
        value: Option<&Str>,
        #[default("")] namespace: &Str,
    ) -> Result {
        require_name(vm, qualified_name)?;
        let element = attributes::new_element(namespace, qualified_name).map_err(|refusal| refusal.throw(vm))?;
        value.iter().for_each(|value| element.set_escaped_text(value));
        bind(this, &element);
        Ok(())
    }

    fn get_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Str> {
        let element = node_of(vm, this)?;
        let value = attributes::find(&element, qualified_name).map(|found| found.text());
        Ok(value.or_else(|| attributes::default_value(&element, qualified_name)).unwrap_or_default())
    }

    #[php(firm_return)]
    pub fn get_attribute_names(vm: &mut Vm, this: &Object) -> Result<Array> {
        let element = node_of(vm, this)?;
        let declared = element.declarations.get().into_iter().map(|namespace| namespace.attribute_name());
        Ok(declared.chain(element.attributes().iter().map(Node::qualified_name)).collect())
    }

    #[php(name = "getAttributeNS")]
    fn get_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Str> {
        Ok(attributes::find_in(&node_of(vm, this)?, namespace, local_name)
            .map(|found| found.text())
            .unwrap_or_default())
    }

    #[php(returns = "")]
    fn get_attribute_node(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<OrFalse<Object>> {
        attributes::find(&node_of(vm, this)?, qualified_name).map(|found| object_of(vm, &found)).transpose()
    }

    #[php(name = "getAttributeNodeNS", returns = "")]
    fn get_attribute_node_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Value> {
        let found = attributes::find_in(&node_of(vm, this)?, namespace, local_name);
        or_null(vm, found)
    }

    #[php(returns = "DOMNodeList")]
    fn get_elements_by_tag_name(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Object> {
        node_of(vm, this).and_then(|base| List::object(vm, &base, Members::tagged(None, qualified_name)))
    }

    #[php(name = "getElementsByTagNameNS", returns = "DOMNodeList")]
    pub fn get_elements_by_tag_name_ns(
        vm: &mut Vm,
        this: &Object,
        namespace: Option<&Str>,
        local_name: &Str,
    ) -> Result<Object> {
        let members = Members::tagged(Some(&namespace.cloned().unwrap_or_default()), local_name);
        node_of(vm, this).and_then(|base| List::object(vm, &base, members))
    }

    fn has_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<bool> {
        let element = node_of(vm, this)?;
        Ok(attributes::find(&element, qualified_name).is_some()
            || attributes::default_value(&element, qualified_name).is_some())
    }

    #[php(name = "hasAttributeNS")]
    fn has_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<bool> {
        Ok(attributes::find_in(&node_of(vm, this)?, namespace, local_name).is_some())
    }

    fn remove_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<bool> {
        let element = node_of(vm, this)?;
        let found = attributes::find(&element, qualified_name).inspect(|found| attributes::remove(&element, found));
        Ok(found.is_some())
    }

    #[php(name = "removeAttributeNS")]
    fn remove_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result {
        let (element, uri) = (node_of(vm, this)?, namespace.cloned().unwrap_or_default());
        let declared =
            element.own_declaration(local_name).filter(|own| own.uri == uri).map(|own| element.namespace_node(&own));
        element
            .attribute(&uri, local_name)
            .iter()
            .chain(&declared)
            .for_each(|found| attributes::remove(&element, found));
        Ok(())
    }

    #[php(returns = "")]
    pub fn remove_attribute_node(vm: &mut Vm, this: &Object, #[ty("DOMAttr")] attr: &Object) -> Result<Value> {
        let (element, attribute) = (node_of(vm, this)?, node_of(vm, attr)?);
        let checked = require(attribute.parent().as_ref() == Some(&element), Refusal::NotFound);
        or_false(vm, &element, checked.map(|()| attribute).inspect(Node::detach))
    }

    #[php(returns = "")]
    fn set_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, value: &Str) -> Result<Value> {
        if qualified_name.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        require_name(vm, qualified_name)?;
        let element = node_of(vm, this)?;
        if *qualified_name == "xmlns" {
            return Ok(element.declare(Str::empty(), value.clone()).is_some().into());
        } else if attributes::find(&element, qualified_name).is_some_and(|found| found.kind == Kind::Namespace) {
            return Ok(Value::FALSE);
        }
        object_of(vm, &attributes::set_qualified(&element, qualified_name, value)).map(Value::from)
    }

    #[php(name = "setAttributeNS")]
    fn set_attribute_ns(
        vm: &mut Vm,
        this: &Object,
        namespace: Option<&Str>,
        qualified_name: &Str,
        value: &Str,
    ) -> Result {
        if qualified_name.is_empty() {
            return Err(vm.argument_error(2, "must not be empty"));
        }
        let element = node_of(vm, this)?;
        settle(
            vm,
            &element,
            attributes::set_in(&element, &namespace.cloned().unwrap_or_default(), qualified_name, value),
        )
        .map(drop)
    }

    #[php(returns = "")]
    fn set_attribute_node(vm: &mut Vm, this: &Object, #[ty("DOMAttr")] attr: &Object) -> Result<Value> {
        let (element, attribute) = (node_of(vm, this)?, node_of(vm, attr)?);
        let checked =
            require(attribute.document().is_none_or(|own| Some(own) == element.document()), Refusal::WrongDocument);
        settle(vm, &element, checked)?
            .map_or(Ok(Value::FALSE), |()| or_null(vm, attributes::attach(&element, &attribute)))
    }

    #[php(name = "setAttributeNodeNS", returns = "")]
    fn set_attribute_node_ns(vm: &mut Vm, this: &Object, #[ty("DOMAttr")] attr: &Object) -> Result<Value> {
        Self::set_attribute_node(vm, this, attr)
    }

    pub fn set_id_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, is_id: bool) -> Result {
        let element = node_of(vm, this)?;
        mark_id(vm, &element, element.attribute("", qualified_name), is_id)
    }

    #[php(name = "setIdAttributeNS")]
    pub fn set_id_attribute_ns(
        vm: &mut Vm,
        this: &Object,
        namespace: &Str,
        qualified_name: &Str,
        is_id: bool,
    ) -> Result {
        let element = node_of(vm, this)?;
        mark_id(vm, &element, element.attribute(namespace, qualified_name), is_id)
    }

    pub fn set_id_attribute_node(vm: &mut Vm, this: &Object, #[ty("DOMAttr")] attr: &Object, is_id: bool) -> Result {
        let (element, attribute) = (node_of(vm, this)?, node_of(vm, attr)?);
        mark_id(vm, &element, element.find_attribute(|own| *own == attribute), is_id)
    }

    #[php(firm_return)]
    fn toggle_attribute(vm: &mut Vm, this: &Object, qualified_name: &Str, force: Option<bool>) -> Result<bool> {
        require_name(vm, qualified_name)?;
        let element = node_of(vm, this)?;
        let found = attributes::find(&element, qualified_name);
        let is_wanted = force.unwrap_or(found.is_none());
        match found {
            Some(found) if !is_wanted => attributes::remove(&element, &found),
            None if is_wanted => _ = Self::set_attribute(vm, this, qualified_name, &Str::empty())?,
            _ => {}
        }
        Ok(is_wanted)
    }

    #[php(firm_return)]
    fn remove(vm: &mut Vm, this: &Object) -> Result {
        mutation::remove(vm, this)
    }

    #[php(firm_return)]
    fn before(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::Before, nodes)
    }

    #[php(firm_return)]
    fn after(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::After, nodes)
    }

    #[php(firm_return)]
    fn replace_with(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::Instead, nodes)
    }

    #[php(firm_return)]
    fn append(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::Last, nodes)
    }

    #[php(firm_return)]
    fn prepend(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::First, nodes)
    }

    #[php(firm_return)]
    fn replace_children(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::InsteadOfChildren, nodes)
    }

    #[php(firm_return, returns = "?DOMElement")]
    fn insert_adjacent_element(
        vm: &mut Vm,
        this: &Object,
        r#where: &Str,
        #[ty("DOMElement")] element: &Object,
    ) -> Result<Option<Object>> {
        let (subject, node) = (node_of(vm, this)?, node_of(vm, element)?);
        Ok((settle(vm, &subject, insert_adjacent(&subject, r#where, &node))? == Some(true)).then(|| element.clone()))
    }

    #[php(firm_return)]
    fn insert_adjacent_text(vm: &mut Vm, this: &Object, r#where: &Str, data: &Str) -> Result {
        let subject = node_of(vm, this)?;
        settle(vm, &subject, insert_adjacent(&subject, r#where, &Node::holding(Kind::Text, data.clone()))).map(drop)
    }
}
