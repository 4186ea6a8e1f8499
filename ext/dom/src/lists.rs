//! `DOMNodeList` and `DOMNamedNodeMap`. All but the results of XPath follow the tree as it changes.

use phpr_engine::access::ObjectIterator;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_libxml::{Handle, Kind, Node};

use crate::objects::{object_of, or_null};
use crate::properties::{self, sibling};
use crate::standard;

pub enum Members {
    Children,
    /// The children that are elements.
    Elements,
    /// The elements that pass this test.
    Descendants(Box<dyn Fn(&Node) -> bool>),
    /// Attributes, entities or notations.
    Named(Kind),
    Fixed(Vec<Handle>),
}

impl Members {
    pub fn tagged(uri: Option<&Str>, local: &Str) -> Self {
        let specific = |name: &Str| Some(name.clone()).filter(|name| *name != "*");
        let (uri, local) = (uri.and_then(specific), specific(local));
        Self::Descendants(Box::new(move |node| {
            local.iter().all(|it| node.is_named(it)) && uri.iter().all(|it| node.is_in(it))
        }))
    }
}

pub struct List {
    base: Handle,
    members: Members,
    /// What the last member to be found and the length are known for, so that a loop by index takes linear time.
    revision: Option<u64>,
    last_found: Option<(usize, Node)>,
    length: Option<usize>,
}

impl NativeData for List {}

impl List {
    pub fn object(vm: &mut Vm, base: &Node, members: Members) -> Result<Object> {
        let class = vm.builtin_class(match members {
            _ if standard::has_node(base) => standard::class_of_list(&members),
            Members::Named(_) => NamedNodeMap::CLASS,
            _ => NodeList::CLASS,
        });
        let list = Self { base: Handle::new(base), members, revision: None, last_found: None, length: None };
        vm.instantiate(class).inspect(|object| object.set_native(Box::new(list)))
    }

    fn forget_if_stale(&mut self) {
        if self.revision.is_none() || self.revision != self.base.revision() {
            (self.revision, self.last_found, self.length) = (self.base.revision(), None, None);
        }
    }

    /// The members from `start`, which is one, or from the first.
    fn members_from(&self, start: Option<Node>) -> Box<dyn Iterator<Item = Node> + '_> {
        let start = start.or_else(|| self.base.first_child());
        match &self.members {
            Members::Children => Box::new(std::iter::successors(start, Node::next_sibling)),
            Members::Elements => Box::new(std::iter::successors(start, Node::next_sibling).filter(Node::is_element)),
            Members::Descendants(test) => {
                let all = std::iter::successors(start, |node| node.next_within(&self.base));
                Box::new(all.filter(move |node| node.is_element() && test(node)))
            }
            Members::Named(kind) => Box::new(self.base.attributes().into_iter().filter(move |node| node.kind == *kind)),
            Members::Fixed(nodes) => Box::new(nodes.iter().map(Handle::node)),
        }
    }

    pub fn length_of(object: &Object) -> usize {
        let Some(mut list) = object.native::<Self>() else { return 0 };
        list.forget_if_stale();
        let length = list.length.unwrap_or_else(|| list.members_from(None).count());
        *list.length.insert(length)
    }

    pub fn item_of(object: &Object, index: i64) -> Option<Node> {
        let (mut list, index) = (object.native::<Self>()?, usize::try_from(index).ok()?);
        list.forget_if_stale();
        let found = match (&list.members, list.last_found.clone()) {
            (Members::Fixed(nodes), _) => return nodes.get(index).map(Handle::node),
            (Members::Children, Some((known, node))) if known == index + 1 => node.previous_sibling(),
            (Members::Children | Members::Elements | Members::Descendants(_), Some((known, node)))
                if known <= index =>
            {
                list.members_from(Some(node)).nth(index - known)
            }
            _ => list.members_from(None).nth(index),
        };
        list.last_found = found.clone().map(|node| (index, node));
        found
    }

    pub fn find(object: &Object, test: impl Fn(&Node) -> bool) -> Option<Node> {
        object.native::<Self>()?.members_from(None).find(test)
    }
}

pub struct Pass {
    list: Value,
    index: i64,
    at: Option<Handle>,
}

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.list);
    }
}

impl Pass {
    pub fn start(list: &Object) -> Box<dyn ObjectIterator> {
        Box::new(Self { list: list.into(), index: 0, at: None })
    }

    fn look_up(&self) -> Option<Node> {
        List::item_of(self.list.as_object()?, self.index)
    }

    fn has_members(&self, test: fn(&Members) -> bool) -> bool {
        self.list.as_object().and_then(Object::native::<List>).is_some_and(|list| test(&list.members))
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        self.index = 0;
        self.at = self.look_up().as_ref().map(Handle::new);
        Ok(())
    }

    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        self.at.as_ref().map(|node| object_of(vm, node).map(Value::from)).transpose()
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        let is_named = self.has_members(|members| matches!(members, Members::Named(_)));
        let name = |node: &Handle| if standard::has_node(node) { node.qualified_name() } else { node.name.get() };
        Ok(if is_named { self.at.as_ref().map(name).into() } else { self.index.into() })
    }

    /// Among children and attributes it goes on from the present node, wherever that has been moved.
    fn next(&mut self, _: &mut Vm) -> Result {
        self.index += 1;
        let follows_siblings =
            self.has_members(|members| matches!(members, Members::Children | Members::Named(Kind::Attribute)));
        let next = self.at.as_ref().and_then(|node| if follows_siblings { sibling(node, 1) } else { self.look_up() });
        self.at = next.as_ref().map(Handle::new);
        Ok(())
    }
}

pub const HANDLERS: ObjectHandlers = ObjectHandlers {
    iterate: Some(|vm, this, by_reference| match by_reference {
        true => Err(vm.error("An iterator cannot be used with foreach by reference")),
        false => Ok(this.class().descriptor.map(|_| Pass::start(this))),
    }),
    offset_methods: Some(|| Offsets::CLASS),
    cloneable: false,
    ..properties::HANDLERS
};

fn named(map: &Object, name: &Str) -> Option<Node> {
    List::find(map, |node| node.qualified_name() == *name).or_else(|| List::find(map, |node| node.is_named(name)))
}

fn at_offset(vm: &mut Vm, this: &Object, offset: &Value) -> Option<Node> {
    match offset
        .as_str()
        .filter(|name| !name.trim_ascii().first().is_some_and(|first| first.is_ascii_digit() || *first == b'-'))
    {
        Some(name) if this.class().is_a(vm.builtin_class(NamedNodeMap::CLASS)) => named(this, name),
        Some(_) => None,
        None => List::item_of(this, vm.to_int(offset)),
    }
}

pub fn refuse_change(vm: &mut Vm, this: &Object) -> Result {
    Err(vm.error(format_args!("Cannot use object of type {} as array", this.class())))
}

/// Not a class: the lists take offsets without implementing `ArrayAccess`.
struct Offsets;

#[php_class]
impl Offsets {
    fn offset_exists(vm: &mut Vm, this: &Object, offset: &Value) -> bool {
        at_offset(vm, this, offset).is_some()
    }

    fn offset_get(vm: &mut Vm, this: &Object, offset: &Value) -> Result<Value> {
        let found = at_offset(vm, this, offset);
        or_null(vm, found)
    }

    fn offset_set(vm: &mut Vm, this: &Object, _offset: &Value, _value: &Value) -> Result {
        refuse_change(vm, this)
    }

    fn offset_unset(vm: &mut Vm, this: &Object, _offset: &Value) -> Result {
        refuse_change(vm, this)
    }
}

pub struct NodeList;

#[php_class(name = "DOMNodeList", implements("IteratorAggregate", "Countable"), handlers = HANDLERS)]
#[property(name = "length", ty = "int", virtual)]
impl NodeList {
    fn count(this: &Object) -> usize {
        List::length_of(this)
    }

    #[php(firm_return, returns = "Iterator")]
    fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        vm.wrap_iterator(Pass::start(this))
    }

    #[php(returns = "")]
    fn item(vm: &mut Vm, this: &Object, index: i64) -> Result<Value> {
        or_null(vm, List::item_of(this, index))
    }
}

pub struct NamedNodeMap;

#[php_class(name = "DOMNamedNodeMap", implements("IteratorAggregate", "Countable"), handlers = HANDLERS)]
#[property(name = "length", ty = "int", virtual)]
impl NamedNodeMap {
    #[php(returns = "?DOMNode")]
    fn get_named_item(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Value> {
        or_null(vm, named(this, qualified_name))
    }

    #[php(name = "getNamedItemNS", returns = "?DOMNode")]
    pub fn get_named_item_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Value> {
        or_null(
            vm,
            List::find(this, |node| node.is_named(local_name) && node.is_in(namespace.cloned().unwrap_or_default())),
        )
    }

    #[php(returns = "?DOMNode")]
    fn item(vm: &mut Vm, this: &Object, index: i64) -> Result<Value> {
        if !(0..=i32::MAX.into()).contains(&index) {
            return Err(vm.argument_error(1, format_args!("must be between 0 and {}", i32::MAX)));
        }
        or_null(vm, List::item_of(this, index))
    }

    fn count(this: &Object) -> usize {
        List::length_of(this)
    }

    #[php(firm_return, returns = "Iterator")]
    fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        vm.wrap_iterator(Pass::start(this))
    }
}
