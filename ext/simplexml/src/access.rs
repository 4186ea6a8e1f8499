//! `->name` reaches child elements, `['name']` attributes, and `[0]` the members of a selection.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Ordering;

use phpr_engine::access::{ObjectIterator, Presence, PropertyOverload};
use phpr_engine::bytecode::Access;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_engine::value::Cast;

use crate::document::{Kind, Node, NodeId};
use crate::selection::{Extent, Filter, Selection};

pub static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(|vm, this, purpose| Selection::of(vm, this)?.properties(vm, this.class(), purpose).map(Some)),
    compare: Some(compare),
    cast: Some(cast),
    truth: Some(|this| this.native::<Selection>().is_some_and(|selection| selection.is_truthy())),
    iterate: Some(iterate),
    overload: Some(&PropertyOverload { claims: |_, _| true, get, set, has, unset }),
    offset_methods: Some(|| Offsets::CLASS),
    serializable: false,
    ..ObjectHandlers::DEFAULT
};

fn compare(_: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let (left, right) = (left.target(), right.target());
    let selection = |value: &Value| Some(value.as_object()?.native::<Selection>()?.clone());
    let as_text = |value: &Value| selection(value).map_or_else(|| value.clone(), |selection| selection.text().into());
    Ok(match (selection(left), selection(right)) {
        (Some(left), Some(right)) => (alloc::rc::Rc::ptr_eq(&left.document, &right.document)
            && left.node == right.node)
            .then_some(Ordering::Equal),
        _ if left.as_object().is_some() && right.as_object().is_some() => None,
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
    at: Option<(usize, NodeId)>,
}

impl NativeData for Pass {}

impl ObjectIterator for Pass {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        self.at = self.selection.members_from(0).next();
        Ok(())
    }

    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        self.at
            .map(|(_, id)| self.selection.at(id, Extent::Itself).into_object(vm, self.class).map(Value::from))
            .transpose()
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(self.at.map(|(_, id)| self.selection.document.borrow()[id].name.clone()).into())
    }

    fn next(&mut self, _: &mut Vm) -> Result {
        self.at = self.at.and_then(|(position, _)| self.selection.members_from(position + 1).next());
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

impl Selection {
    /// A new child of `parent`, in its namespace.
    pub fn add_element(&self, parent: NodeId, name: &Str) -> NodeId {
        let mut document = self.document.borrow_mut();
        let namespace = document[parent].namespace.clone();
        document.append(parent, Node { namespace, ..Node::named(Kind::Element, name.clone()) })
    }

    /// As `holder`, but a missing `$node->name` is made.
    fn made_holder(&self) -> NodeId {
        match (self.holder(), &self.extent) {
            (None, Extent::Named(name)) => self.add_element(self.node, name),
            (holder, _) => holder.unwrap_or(self.node),
        }
    }

    fn named(&self, name: &Str) -> Vec<NodeId> {
        match self.holder() {
            _ if self.extent == Extent::Attributes => self.attribute(name).into_iter().collect(),
            Some(holder) => self.at(holder, Extent::Named(name.clone())).members().collect(),
            None => Vec::new(),
        }
    }

    fn keyed(&self, vm: &mut Vm, key: &Value) -> Result<Option<NodeId>> {
        key.as_int().map_or_else(|| Ok(self.attribute(&vm.to_str(key)?)), |index| Ok(self.nth(index)))
    }

    fn set_attribute(&self, vm: &mut Vm, name: &Str, value: &Value) -> Result {
        if name.is_empty() {
            return Err(vm.value_error("Cannot create attribute with an empty name"));
        }
        let (text, holder) = (stored_text(vm, value, "attributes")?, self.made_holder());
        let existing = self.attribute(name);
        let mut document = self.document.borrow_mut();
        let id = existing.unwrap_or_else(|| document.append(holder, Node::named(Kind::Attribute, name.clone())));
        document.set_text(id, &text);
        Ok(())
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
    let named = |holder| selection.at(holder, Extent::Named(name.clone()));
    let found = match access {
        _ if selection.extent == Extent::Attributes => {
            selection.attribute(name).map(|id| selection.at(id, Extent::Itself))
        }
        Access::Write | Access::Reference => Some(named(selection.made_holder())),
        Access::Quiet => selection.holder().map(named).filter(|named| named.first().is_some()),
        _ => selection.holder().map(named),
    };
    wrap(vm, this, found)
}

fn set(vm: &mut Vm, this: &Object, name: &Str, value: Value) -> Result {
    let selection = Selection::of(vm, this)?;
    if selection.extent == Extent::Attributes {
        return selection.set_attribute(vm, name, &value);
    }
    if name.is_empty() {
        return Err(vm.value_error("Cannot create element with an empty name"));
    }
    let (text, holder) = (stored_text(vm, &value, "properties")?, selection.made_holder());
    let target = match selection.named(name)[..] {
        [] => selection.add_element(holder, name),
        [only] => only,
        _ => {
            vm.warning("Cannot assign to an array of nodes (duplicate subnodes or attr detected)");
            return Ok(());
        }
    };
    selection.document.borrow_mut().set_text(target, &text);
    Ok(())
}

fn has(vm: &mut Vm, this: &Object, name: &Str, presence: Presence) -> Result<bool> {
    let selection = Selection::of(vm, this)?;
    let Some(&found) = selection.named(name).first() else { return Ok(false) };
    let document = selection.document.borrow();
    let has_markup = document[found].children.iter().any(|&child| document[child].kind != Kind::Text);
    Ok(presence == Presence::Set || has_markup || ops::is_truthy(&document.text_of(found).into()))
}

fn unset(vm: &mut Vm, this: &Object, name: &Str) -> Result {
    let selection = Selection::of(vm, this)?;
    selection.named(name).into_iter().for_each(|id| selection.document.borrow_mut().remove(id));
    Ok(())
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
        let found = selection.keyed(vm, offset)?.map(|id| selection.at(id, Extent::Itself));
        let filter = |found: Selection| {
            if offset.as_int().is_some() { found } else { Selection { filter: Filter::Plain, ..found } }
        };
        wrap(vm, this, found.map(filter))
    }

    fn offset_set(vm: &mut Vm, this: &Object, offset: &Value, value: &Value) -> Result {
        let selection = Selection::of(vm, this)?;
        if !offset.is_null() && offset.as_int().is_none() {
            let name = vm.to_str(offset)?;
            return selection.set_attribute(vm, &name, value);
        }
        let text = stored_text(vm, value, "properties")?;
        let target = match (offset.as_int().and_then(|index| selection.nth(index)), &selection.extent) {
            (Some(existing), _) => existing,
            (None, Extent::Named(name)) => selection.add_element(selection.node, name),
            (None, _) => return Err(vm.value_error("Cannot append to an attribute list")),
        };
        selection.document.borrow_mut().set_text(target, &text);
        Ok(())
    }

    fn offset_unset(vm: &mut Vm, this: &Object, offset: &Value) -> Result {
        let selection = Selection::of(vm, this)?;
        selection.keyed(vm, offset)?.into_iter().for_each(|id| selection.document.borrow_mut().remove(id));
        Ok(())
    }
}
