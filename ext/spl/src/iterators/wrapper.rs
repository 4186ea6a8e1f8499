//! `IteratorIterator`, and the state that all its subclasses share.

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use super::{Inner, not_constructed, unwrap_aggregate};
use crate::state::with;

/// An inner iterator, and a copy of the element that it was at.
#[derive(Default)]
pub(super) struct Wrapping {
    pub is_constructed: bool,
    pub inner: Option<Inner>,
    pub element: Option<Element>,
    pub position: i64,
    pub flags: i64,
    pub extra: Extra,
}

#[derive(Clone, Default)]
pub(super) struct Element {
    pub key: Value,
    pub value: Value,
    /// These two are a caching iterator's.
    pub text: Option<Str>,
    pub children: Value,
}

/// What one subclass adds.
#[derive(Clone, Default)]
pub(super) enum Extra {
    #[default]
    None,
    Callback(Callable),
    Window {
        offset: i64,
        limit: Option<i64>,
    },
    Cache {
        all: Value,
        is_valid: bool,
        is_recursive: bool,
    },
    /// An `ArrayIterator` of iterators.
    Sequence(Inner),
    Pattern(super::regex::Pattern),
}

impl NativeData for Wrapping {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.inner.iter().for_each(|inner| visitor(&(&inner.0).into()));
        self.element
            .iter()
            .flat_map(|element| [&element.key, &element.value, &element.children])
            .for_each(&mut *visitor);
        match &self.extra {
            Extra::Callback(callback) => callback.visit(visitor),
            Extra::Cache { all, .. } => visitor(all),
            Extra::Sequence(iterators) => visitor(&(&iterators.0).into()),
            _ => {}
        }
    }
}

/// A wrapper whose constructor has run.
#[derive(Clone, Copy)]
pub(super) struct Wrapper<'a>(pub &'a Object);

impl<'a> Wrapper<'a> {
    pub fn construct(vm: &mut Vm, this: &Object, inner: Option<&Object>, flags: i64, extra: Extra) -> Result {
        if Wrapper(this).with(|state| state.is_constructed) {
            let class = vm.scope().unwrap_or(this.class());
            return Err(vm.throw_new(
                "BadMethodCallException",
                format_args!("{class}::getIterator() must be called exactly once per instance"),
            ));
        }
        let inner = inner.cloned().map(Inner);
        Wrapper(this)
            .with(|state| *state = Wrapping { is_constructed: true, inner, flags, extra, ..Wrapping::default() });
        Ok(())
    }

    pub fn of(vm: &mut Vm, this: &'a Object) -> Result<Self> {
        if Wrapper(this).with(|state| state.is_constructed) { Ok(Wrapper(this)) } else { Err(not_constructed(vm)) }
    }

    pub fn with<T>(self, action: impl FnOnce(&mut Wrapping) -> T) -> T {
        with(self.0, action)
    }

    pub fn inner(self) -> Option<Inner> {
        self.with(|state| state.inner.clone())
    }

    /// Runs a method of the inner iterator, if there is one.
    pub fn ask<T: Default>(self, vm: &mut Vm, method: fn(&Inner, &mut Vm) -> Result<T>) -> Result<T> {
        self.inner().map_or(Ok(T::default()), |inner| method(&inner, vm))
    }

    pub fn extra(self) -> Extra {
        self.with(|state| state.extra.clone())
    }

    pub fn element(self) -> Option<Element> {
        self.with(|state| state.element.clone())
    }

    pub fn forget(self) {
        self.with(|state| state.element = None);
    }

    pub fn rewind(self, vm: &mut Vm) -> Result {
        self.with(|state| (state.element, state.position) = (None, 0));
        self.ask(vm, Inner::rewind)
    }

    pub fn advance(self, vm: &mut Vm) -> Result {
        self.ask(vm, Inner::next)?;
        self.with(|state| state.position += 1);
        Ok(())
    }

    pub fn next(self, vm: &mut Vm) -> Result {
        self.forget();
        self.advance(vm)
    }

    /// Copies the inner iterator's element, and tells whether it has one.
    pub fn fetch(self, vm: &mut Vm) -> Result<bool> {
        self.forget();
        let is_valid = self.ask(vm, Inner::valid)?;
        if is_valid {
            self.copy_element(vm)?;
        }
        Ok(is_valid)
    }

    pub fn copy_element(self, vm: &mut Vm) -> Result {
        let (value, key) = (self.ask(vm, Inner::current)?, self.ask(vm, Inner::key)?);
        self.with(|state| state.element = Some(Element { key, value, ..Element::default() }));
        Ok(())
    }
}

pub struct IteratorIterator;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    forward_calls: Some(|_, this| Wrapper(this).inner().map(|inner| inner.0)),
    cloneable: false,
    ..ObjectHandlers::DEFAULT
};

#[php_class(implements("OuterIterator"), handlers = HANDLERS)]
impl IteratorIterator {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("Traversable")] iterator: &Object, class: Option<&Str>) -> Result {
        if let Some(name) = class.filter(|_| iterator.class().magic.iterator.is_none())
            && !vm.find_class(name)?.is_some_and(|base| iterator.class().is_a(base) && base.is_traversable())
        {
            let message = "Class to downcast to not found or not base class or does not implement Traversable";
            return Err(vm.throw_new("LogicException", message));
        }
        let mut inner = unwrap_aggregate(vm, iterator)?;
        if inner.class().magic.iterator.is_none() {
            inner = vm.iterator_of(&inner).and_then(|pass| vm.wrap_iterator(pass))?;
        }
        Wrapper::construct(vm, this, Some(&inner), 0, Extra::None)
    }

    #[php(returns = "?Iterator")]
    fn get_inner_iterator(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        Ok(Wrapper::of(vm, this)?.inner().map(|inner| inner.0))
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.rewind(vm)?;
        wrapper.fetch(vm).map(drop)
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Wrapper::of(vm, this)?.with(|state| state.element.is_some()))
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
        Ok(Wrapper::of(vm, this)?.element().unwrap_or_default().key)
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        Ok(Wrapper::of(vm, this)?.element().unwrap_or_default().value)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.next(vm)?;
        wrapper.fetch(vm).map(drop)
    }
}
