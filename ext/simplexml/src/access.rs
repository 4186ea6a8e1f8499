//! `->name` reaches child elements, `['name']` attributes, and `[0]` the members of a selection.

use std::cmp::Ordering;

use phpr_engine::access::{ObjectIterator, Presence, PropertyOverload};
use phpr_engine::bytecode::Access;
use phpr_engine::class::{ElementHandlers, ObjectHandlers};
use phpr_engine::prelude::*;
use phpr_engine::value::Cast;
use phpr_ext_libxml::{Handle, Kind, Node};

use crate::selection::{Extent, Selection};

pub static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(|vm, this, purpose| Selection::of(vm, this)?.properties(vm, this.class(), purpose).map(Some)),
    compare: Some(compare),
    cast: Some(cast),
    truth: Some(|this| this.native::<Selection>().is_some_and(|selection| selection.is_truthy())),
    iterate: Some(iterate),
    overload: Some(&PropertyOverload { claims: |_, _| true, get, set, has, unset }),
    elements: Some(&ElementHandlers {
        locate: None,
        read: Offsets::offset_get,
        write: |vm, this, key, value| Offsets::offset_set(vm, this, key.unwrap_or(&Value::NULL), &value),
        is_set: Offsets::offset_exists,
        fetch: Some(fetch),
    }),
    element_truth: Some(|vm, this, key| {
        Ok(Selection::of(vm, this)?.keyed(vm, key)?.is_some_and(|node| is_filled(&node)))
    }),
    offset_methods: Some(|| Offsets::CLASS),
    serializable: false,
    ..ObjectHandlers::DEFAULT
};

fn compare(_: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let (left, right) = (left.target(), right.target());
    let selection = |value: &Value| Some(value.as_object()?.native::<Selection>()?.clone());
    let as_text = |value: &Value| selection(value).map_or_else(|| value.clone(), |selection| selection.text().into());
    Ok(match (selection(left), selection(right)) {
        (Some(left), Some(right)) => (*left.node == *right.node).then_some(Ordering::Equal),
        _ if left.as_object().is_some() && right.as_object().is_some() => None,
        _ if [left, right].iter().any(|side| side.is_null() || side.as_bool().is_some()) => {
            Some(ops::is_truthy(left).cmp(&ops::is_truthy(right)))
        }
        _ => ops::compare(&as_text(left), &as_text(right), &mut ops::NoObjects).ok(),
    })
}

fn cast(_: &mut Vm, this: &Object, cast: Cast) -> Option<Value> {
    let selection = this.native::<Selection>()?;
    match cast {
        Cast::String => Some(selection.text().into()),
        Cast::Int => Some(ops::str_to_int(&selection.text()).into()),
        Cast::Float => Some(ops::str_to_float(&selection.text()).into()),
        _ => None,
    }
}

/// A pass of `foreach`. It leaves the object's own position alone, so loops can nest.
struct Pass {
    selection: Selection,
    class: &'static Class,
    at: Option<Node>,
}

impl NativeData for Pass {}

impl ObjectIterator for Pass {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        self.at = self.selection.member_after(None);
        Ok(())
    }

    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        self.at
            .as_ref()
            .map(|node| self.selection.at(node, Extent::Itself).into_object(vm, self.class).map(Value::from))
            .transpose()
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(self.at.as_ref().map(|node| node.name.get()).into())
    }

    fn next(&mut self, _: &mut Vm) -> Result {
        self.at = self.at.take().and_then(|node| self.selection.member_after(Some(&node)));
        Ok(())
    }
}

fn iterate(vm: &mut Vm, this: &Object, by_reference: bool) -> Result<Option<Box<dyn ObjectIterator>>> {
    let class = this.class();
    let is_overridden = class.magic.iterator.is_some_and(|it| {
        [it.rewind, it.valid, it.current, it.key, it.next].iter().any(|method| method.builtin.is_none())
    });
    if by_reference || is_overridden {
        return Ok(None);
    }
    Ok(Some(Box::new(Pass { selection: Selection::of(vm, this)?, class, at: None })))
}

/// A new child of `parent`, in its namespace.
pub fn add_element(parent: &Node, name: &Str) -> Node {
    let element = Node::named(Kind::Element, name.clone());
    element.namespace.set(parent.namespace.get());
    parent.append(&element);
    element
}

/// The opposite of `empty`.
fn is_filled(node: &Node) -> bool {
    node.children().any(|child| child.kind != Kind::Text) || ops::is_truthy(&node.direct_text().into())
}

impl Selection {
    pub fn move_to(&mut self, member: Option<Node>) {
        self.cursor = member.as_ref().map(Handle::new);
    }

    /// As `holder`, but a missing `$node->name` is made.
    fn made_holder(&self) -> Node {
        match (self.holder(), &self.extent) {
            (None, Extent::Named(name)) => add_element(&self.node, name),
            (holder, _) => holder.unwrap_or_else(|| self.node.node()),
        }
    }

    /// What `->name` selects.
    fn named(&self, name: &Str) -> Option<Self> {
        match self.is_attribute_list() {
            true => self.attribute(name).map(|attribute| self.at(&attribute, Extent::Itself)),
            false => self.holder().map(|holder| self.at(&holder, Extent::Named(name.clone()))),
        }
    }

    fn keyed(&self, vm: &mut Vm, key: &Value) -> Result<Option<Node>> {
        key.as_int().map_or_else(|| Ok(self.attribute(&vm.to_str(key)?)), |index| Ok(self.nth(index)))
    }

    fn set_attribute(&self, vm: &mut Vm, name: &Str, value: &Value) -> Result {
        if name.is_empty() {
            return Err(vm.value_error("Cannot create attribute with an empty name"));
        }
        let (text, holder) = (stored_text(vm, value, "attributes")?, self.made_holder());
        match self.attribute(name) {
            Some(attribute) => attribute.set_text(&text),
            None if holder.is_element() => holder.add_attribute(&Node::new_attribute(name.clone(), None, text), None),
            None => {}
        }
        Ok(())
    }

    /// The member at an index, which is added if it is past the end or not given.
    fn made_member(&self, vm: &mut Vm, index: Option<i64>) -> Result<Option<Node>> {
        let name = match (index.and_then(|index| self.nth(index)), &self.extent, index) {
            (Some(existing), ..) => return Ok(Some(existing)),
            (_, Extent::Named(name), _) => name.clone(),
            (_, Extent::Attributes(_), None) => return Err(vm.value_error("Cannot append to an attribute list")),
            (_, Extent::Attributes(_), Some(index)) => {
                let count = self.members().count();
                vm.function_warning(format_args!(
                    "Cannot change attribute number {index} when only {count} attributes exist"
                ));
                return Ok(None);
            }
            (_, Extent::Itself, Some(index)) => {
                let name = self.node.name.get();
                vm.function_warning(format_args!(
                    "Cannot add element {name} number {index} when only 0 such elements exist"
                ));
                return Ok(Some(self.node.node()));
            }
            _ => return Err(vm.value_error("Cannot create unnamed attribute")),
        };
        if let Some((index, count)) =
            index.map(|index| (index, self.members().count() as i64)).filter(|(index, count)| index > count)
        {
            vm.function_warning(format_args!(
                "Cannot add element {name} number {index} when only {count} such elements exist"
            ));
        }
        Ok(Some(add_element(&self.node, &name)))
    }
}

fn stored_text(vm: &mut Vm, value: &Value, place: &str) -> Result<Str> {
    match value.view() {
        View::Object(object) if object.native::<Selection>().is_some() => vm.to_str(value),
        View::Object(_) | View::Array(_) | View::Resource(_) => Err(vm.type_error(format_args!(
            "It's not possible to assign a complex type to {place}, {} given",
            ops::type_name(value)
        ))),
        _ => vm.to_str(value),
    }
}

fn wrap(vm: &mut Vm, this: &Object, selection: Option<Selection>) -> Result<Value> {
    selection.map(|selection| selection.into_object(vm, this.class())).transpose().map(Value::from)
}

fn get(vm: &mut Vm, this: &Object, name: &Str, access: Access) -> Result<Value> {
    let selection = Selection::of(vm, this)?;
    if matches!(access, Access::Write | Access::Reference) {
        selection.made_holder();
    }
    wrap(vm, this, selection.named(name).filter(|named| access != Access::Quiet || named.first().is_some()))
}

fn set(vm: &mut Vm, this: &Object, name: &Str, value: Value) -> Result {
    let selection = Selection::of(vm, this)?;
    if selection.is_attribute_list() {
        return selection.set_attribute(vm, name, &value);
    }
    if name.is_empty() {
        return Err(vm.value_error("Cannot create element with an empty name"));
    }
    let (text, holder) = (stored_text(vm, &value, "properties")?, selection.made_holder());
    let named = selection.at(&holder, Extent::Named(name.clone()));
    if named.nth(1).is_some() {
        vm.function_warning("Cannot assign to an array of nodes (duplicate subnodes or attr detected)");
    } else {
        named.first().unwrap_or_else(|| add_element(&holder, name)).set_text(&text);
    }
    Ok(())
}

fn has(vm: &mut Vm, this: &Object, name: &Str, presence: Presence) -> Result<bool> {
    let found = Selection::of(vm, this)?.named(name).and_then(|named| named.first());
    Ok(found.is_some_and(|node| presence == Presence::Set || is_filled(&node)))
}

fn unset(vm: &mut Vm, this: &Object, name: &Str) -> Result {
    let Some(named) = Selection::of(vm, this)?.named(name) else { return Ok(()) };
    let doomed: Vec<_> =
        if named.extent == Extent::Itself { vec![named.node.node()] } else { named.members().collect() };
    doomed.iter().for_each(Node::detach);
    Ok(())
}

fn fetch(vm: &mut Vm, this: &Object, key: Option<&Value>, access: Access) -> Result<Value> {
    match key.filter(|key| key.as_int().is_none() || access == Access::Unset) {
        Some(key) => Offsets::offset_get(vm, this, key),
        None => {
            let selection = Selection::of(vm, this)?;
            let member = selection.made_member(vm, key.and_then(Value::as_int))?;
            wrap(vm, this, member.map(|member| selection.at(&member, Extent::Itself)))
        }
    }
}

/// Not a class: `SimpleXMLElement` takes offsets without implementing `ArrayAccess`.
struct Offsets;

#[php_class]
impl Offsets {
    fn offset_exists(vm: &mut Vm, this: &Object, offset: &Value) -> Result<bool> {
        Ok(Selection::of(vm, this)?.keyed(vm, offset)?.is_some())
    }

    fn offset_get(vm: &mut Vm, this: &Object, offset: &Value) -> Result<Value> {
        let selection = Selection::of(vm, this)?;
        let found = selection.keyed(vm, offset)?.map(|node| selection.at(&node, Extent::Itself));
        wrap(vm, this, found)
    }

    fn offset_set(vm: &mut Vm, this: &Object, offset: &Value, value: &Value) -> Result {
        let selection = Selection::of(vm, this)?;
        if !offset.is_null() && offset.as_int().is_none() {
            let name = vm.to_str(offset)?;
            return selection.set_attribute(vm, &name, value);
        }
        let text = stored_text(vm, value, "properties")?;
        selection.made_member(vm, offset.as_int())?.iter().for_each(|member| member.set_text(&text));
        Ok(())
    }

    fn offset_unset(vm: &mut Vm, this: &Object, offset: &Value) -> Result {
        Selection::of(vm, this)?.keyed(vm, offset)?.iter().for_each(Node::detach);
        Ok(())
    }
}
