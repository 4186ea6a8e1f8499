//! The lists of nodes.

use phpr_engine::builtin::BuiltinClass;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_libxml::{Handle, Kind, Node};

use super::names::{self, HTML_URI};
use crate::lists::{self, List, Members, Pass};
use crate::objects::{node_of, or_null};

pub fn class_of(members: &Members) -> &'static BuiltinClass {
    match members {
        Members::Children | Members::Fixed(_) => NodeList::CLASS,
        Members::Named(Kind::Attribute) => NamedNodeMap::CLASS,
        Members::Named(_) => DtdNamedNodeMap::CLASS,
        Members::Elements | Members::Descendants(_) => HtmlCollection::CLASS,
    }
}

pub fn fixed(vm: &mut Vm, this: &Object, nodes: impl Iterator<Item = Node>) -> Result<Object> {
    let members = Members::Fixed(nodes.map(|node| Handle::new(&node)).collect());
    node_of(vm, this).and_then(|base| List::object(vm, &base, members))
}

pub fn by_name(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
    let (base, name, lower) = (node_of(vm, this)?, name.clone(), name.to_lowercase());
    let test =
        move |it: &Node| name == "*" || it.qualified_name() == *if names::folds_case(it) { &lower } else { &name };
    List::object(vm, &base, Members::Descendants(Box::new(test)))
}

pub fn by_class(vm: &mut Vm, this: &Object, classes: &Str) -> Result<Object> {
    let base = node_of(vm, this)?;
    let has_quirks = base.info(|info| info.has_quirks);
    let folded = move |text: Str| if has_quirks { text.to_lowercase() } else { text };
    let wanted = folded(classes.clone());
    let test = move |element: &Node| {
        let own = folded(element.attribute_value("class").unwrap_or_default());
        !wanted.trim_ascii().is_empty() && names::words(&wanted).all(|class| names::words(&own).any(|it| it == class))
    };
    List::object(vm, &base, Members::Descendants(Box::new(test)))
}

fn named(list: &Object, name: &Str) -> Option<Node> {
    List::find(list, |node| match node.kind {
        Kind::Attribute => node.parent().is_some_and(|element| node.qualified_name() == names::folded(&element, name)),
        Kind::Element => {
            let has = |attribute| node.attribute_value(attribute).as_ref() == Some(name);
            !name.is_empty() && (has("id") || node.is_in(HTML_URI) && has("name"))
        }
        _ => node.is_named(name),
    })
}

fn at_offset(vm: &mut Vm, this: &Object, offset: &Value) -> Result<Option<Node>> {
    let has_names = !this.class().is_a(vm.builtin_class(NodeList::CLASS));
    match offset.view() {
        View::Int(_) | View::Float(_) => Ok(List::item_of(this, vm.to_int(offset))),
        View::Str(name) => match KeyRef::normalized(name) {
            KeyRef::Int(index) => Ok(List::item_of(this, index)),
            _ if has_names => Ok(named(this, name)),
            _ => Err(refuse_offset(vm, this, offset)),
        },
        _ => Err(refuse_offset(vm, this, offset)),
    }
}

pub fn refuse_offset(vm: &mut Vm, this: &Object, offset: &Value) -> Throw {
    vm.type_error(format_args!("Cannot access offset of type {} on {}", ops::type_name(offset), this.class()))
}

/// Not a class: the lists take offsets without implementing `ArrayAccess`.
struct Offsets;

#[php_class]
impl Offsets {
    fn offset_exists(vm: &mut Vm, this: &Object, offset: &Value) -> Result<bool> {
        Ok(at_offset(vm, this, offset)?.is_some())
    }

    fn offset_get(vm: &mut Vm, this: &Object, offset: &Value) -> Result<Value> {
        at_offset(vm, this, offset).and_then(|found| or_null(vm, found))
    }

    fn offset_set(vm: &mut Vm, this: &Object, _offset: &Value, _value: &Value) -> Result {
        lists::refuse_change(vm, this)
    }

    fn offset_unset(vm: &mut Vm, this: &Object, _offset: &Value) -> Result {
        lists::refuse_change(vm, this)
    }
}

static HANDLERS: ObjectHandlers = ObjectHandlers { offset_methods: Some(|| Offsets::CLASS), ..lists::HANDLERS };

/// `$item` is the type of a member.
macro_rules! list_class {
    ($class:ident, $name:tt, $item:tt, { $($methods:tt)* }) => {
        pub struct $class;

        #[php_class(name = $name, implements("IteratorAggregate", "Countable"), handlers = HANDLERS, firm_returns)]
        #[property(name = "length", ty = "int", virtual)]
        impl $class {
            #[php(returns = $item)]
            fn item(vm: &mut Vm, this: &Object, index: i64) -> Result<Value> {
                or_null(vm, List::item_of(this, index))
            }

            $($methods)*

            fn count(this: &Object) -> usize {
                List::length_of(this)
            }

            #[php(returns = "Iterator")]
            fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
                vm.wrap_iterator(Pass::start(this))
            }
        }
    };
    ($class:ident, $name:tt, $item:tt, by_name) => {
        list_class!($class, $name, $item, {
            #[php(returns = $item)]
            fn get_named_item(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Value> {
                or_null(vm, named(this, qualified_name))
            }

            #[php(name = "getNamedItemNS", returns = $item)]
            fn get_named_item_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Value> {
                lists::NamedNodeMap::get_named_item_ns(vm, this, namespace, local_name)
            }
        });
    };
}

list_class!(NodeList, "Dom\\NodeList", "?Dom\\Node", {});
list_class!(NamedNodeMap, "Dom\\NamedNodeMap", "?Dom\\Attr", by_name);
list_class!(DtdNamedNodeMap, "Dom\\DtdNamedNodeMap", "Dom\\Entity|Dom\\Notation|null", by_name);
list_class!(HtmlCollection, "Dom\\HTMLCollection", "?Dom\\Element", {
    #[php(returns = "?Dom\\Element")]
    fn named_item(vm: &mut Vm, this: &Object, key: &Str) -> Result<Value> {
        or_null(vm, named(this, key))
    }
});
