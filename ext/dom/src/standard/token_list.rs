//! `Dom\TokenList`: the words of an element's `class`, which is read afresh for each use.

use phpr_engine::access::ObjectIterator;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_libxml::{Handle, Node};

use super::names::words;
use crate::exception::Refusal;
use crate::{attributes, lists, properties};

pub struct TokenList(Handle);

impl NativeData for TokenList {}

pub fn of(vm: &mut Vm, element: &Node) -> Result<Object> {
    let class = vm.builtin_class(TokenList::CLASS);
    vm.instantiate(class).inspect(|list| list.set_native(Box::new(TokenList(Handle::new(element)))))
}

pub fn element_of(list: &Object) -> Option<Node> {
    list.native::<TokenList>().map(|list| list.0.node())
}

fn distinct(tokens: impl Iterator<Item = Str>) -> Vec<Str> {
    let mut seen = std::collections::HashSet::new();
    tokens.filter(|token| seen.insert(token.to_vec())).collect()
}

pub fn tokens(list: &Object) -> Vec<Str> {
    let text = element_of(list).and_then(|element| element.attribute_value("class")).unwrap_or_default();
    distinct(words(&text).map(Str::new))
}

fn store(list: &Object, tokens: impl Iterator<Item = Str>) {
    let text = distinct(tokens).iter().map(Str::as_bytes).collect::<Vec<_>>().join(&b' ');
    if let Some(element) = element_of(list).filter(|it| !text.is_empty() || it.attribute("", "class").is_some()) {
        attributes::set(&element, None, &static_str!("class"), &text.into());
    }
}

fn checked(vm: &mut Vm, token: &Str) -> Result<Str> {
    if token.is_empty() {
        Err(Refusal::Syntax.throw_saying(vm, "The empty string is not a valid token"))
    } else if token.iter().any(u8::is_ascii_whitespace) {
        Err(Refusal::InvalidCharacter.throw_saying(vm, "The token must not contain any ASCII whitespace"))
    } else {
        Ok(token.clone())
    }
}

fn all_checked(vm: &mut Vm, given: &[Value]) -> Result<Vec<Str>> {
    given.iter().filter_map(Value::as_str).map(|token| checked(vm, token)).collect()
}

struct Pass {
    list: Value,
    index: i64,
}

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.list);
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        self.index = 0;
        Ok(())
    }

    fn current(&mut self, _: &mut Vm) -> Result<Option<Value>> {
        Ok(self.list.as_object().and_then(|list| TokenList::item(list, self.index)).map(Value::from))
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(self.index.into())
    }

    fn next(&mut self, _: &mut Vm) -> Result {
        self.index += 1;
        Ok(())
    }
}

/// Not a class: the list takes offsets without implementing `ArrayAccess`.
struct Offsets;

#[php_class]
impl Offsets {
    fn offset_exists(vm: &mut Vm, this: &Object, offset: &Value) -> Result<bool> {
        Ok(Self::offset_get(vm, this, offset)?.is_some())
    }

    fn offset_get(vm: &mut Vm, this: &Object, offset: &Value) -> Result<Option<Str>> {
        match offset.view() {
            View::Str(text) if !matches!(KeyRef::normalized(text), KeyRef::Int(_)) => {}
            View::Null | View::Array(_) | View::Object(_) => {}
            _ => return Ok(TokenList::item(this, vm.to_int(offset))),
        }
        Err(super::collections::refuse_offset(vm, this, offset))
    }

    fn offset_set(vm: &mut Vm, this: &Object, _offset: &Value, _value: &Value) -> Result {
        lists::refuse_change(vm, this)
    }

    fn offset_unset(vm: &mut Vm, this: &Object, _offset: &Value) -> Result {
        lists::refuse_change(vm, this)
    }
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    offset_methods: Some(|| Offsets::CLASS),
    cloneable: false,
    serializable: false,
    ..properties::HANDLERS
};

#[php_class(name = "Dom\\TokenList", final, implements("IteratorAggregate", "Countable"), handlers = HANDLERS)]
#[property(name = "length", ty = "int", virtual)]
#[property(name = "value", ty = "string", virtual)]
impl TokenList {
    #[php(private)]
    fn __construct(_this: &Object) {}

    fn item(this: &Object, index: i64) -> Option<Str> {
        tokens(this).into_iter().nth(index.try_into().ok()?)
    }

    fn contains(this: &Object, token: &Str) -> bool {
        tokens(this).contains(token)
    }

    fn add(
        vm: &mut Vm,
        this: &Object,
        #[ty("string")]
        #[name("tokens")]
        added: &[Value],
    ) -> Result {
        all_checked(vm, added).map(|added| store(this, tokens(this).into_iter().chain(added)))
    }

    fn remove(
        vm: &mut Vm,
        this: &Object,
        #[ty("string")]
        #[name("tokens")]
        removed: &[Value],
    ) -> Result {
        all_checked(vm, removed).map(|removed| store(this, tokens(this).into_iter().filter(|it| !removed.contains(it))))
    }

    fn toggle(vm: &mut Vm, this: &Object, token: &Str, force: Option<bool>) -> Result<bool> {
        let is_present = Self::contains(this, &checked(vm, token)?);
        match (is_present, force.unwrap_or(!is_present)) {
            (false, true) => Self::add(vm, this, &[token.into()]).map(|()| true),
            (true, false) => Self::remove(vm, this, &[token.into()]).map(|()| false),
            _ => Ok(is_present),
        }
    }

    fn replace(vm: &mut Vm, this: &Object, token: &Str, new_token: &Str) -> Result<bool> {
        let (old, new) = (checked(vm, token)?, checked(vm, new_token)?);
        let replace = || store(this, tokens(this).into_iter().map(|it| if it == old { new.clone() } else { it }));
        Ok(Self::contains(this, token).then(replace).is_some())
    }

    fn supports(vm: &mut Vm, _this: &Object, _token: &Str) -> Result<bool> {
        Err(vm.type_error("Attribute \"class\" does not define any supported tokens"))
    }

    fn count(this: &Object) -> usize {
        tokens(this).len()
    }

    #[php(returns = "Iterator")]
    fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        vm.wrap_iterator(Box::new(Pass { list: this.into(), index: 0 }))
    }
}
