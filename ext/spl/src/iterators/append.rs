//! `AppendIterator`.

use phpr_engine::prelude::*;

use super::wrapper::{Extra, Wrapper};
use super::{Inner, not_constructed};
use crate::array::classes::ArrayIterator;
use crate::state::call;

struct Sequence<'a> {
    wrapper: Wrapper<'a>,
    iterators: Inner,
}

impl<'a> Sequence<'a> {
    fn of(vm: &mut Vm, this: &'a Object) -> Result<Self> {
        let wrapper = Wrapper::of(vm, this)?;
        let Extra::Sequence(iterators) = wrapper.extra() else { return Err(not_constructed(vm)) };
        Ok(Self { wrapper, iterators })
    }

    /// Starts the iterator that the list is at, and tells whether there is one.
    fn enter(&self, vm: &mut Vm) -> Result<bool> {
        let inner = self.iterators.current(vm)?.into_object().map(Inner);
        let is_some = inner.is_some();
        self.wrapper.with(|state| state.inner = inner);
        self.wrapper.rewind(vm).map(|()| is_some)
    }

    fn fetch(&self, vm: &mut Vm) -> Result {
        while !self.wrapper.fetch(vm)? {
            self.iterators.next(vm)?;
            if !self.enter(vm)? {
                break;
            }
        }
        Ok(())
    }
}

pub struct AppendIterator;

#[php_class(extends = "IteratorIterator")]
impl AppendIterator {
    fn __construct(vm: &mut Vm, this: &Object) -> Result {
        let class = vm.builtin_class(ArrayIterator::CLASS);
        let iterators = Inner(vm.instantiate(class)?);
        Wrapper::construct(vm, this, None, 0, Extra::Sequence(iterators))
    }

    fn append(vm: &mut Vm, this: &Object, #[ty("Iterator")] iterator: &Object) -> Result {
        let sequence = Sequence::of(vm, this)?;
        let is_spent = sequence.iterators.valid(vm)? && !sequence.wrapper.ask(vm, Inner::valid)?;
        call(vm, &sequence.iterators.0, &static_str!("append"), &[iterator.into()])?;
        if is_spent {
            sequence.iterators.next(vm)?;
        }
        if sequence.wrapper.ask(vm, Inner::valid)? {
            return Ok(());
        }
        if !sequence.iterators.valid(vm)? {
            sequence.iterators.rewind(vm)?;
        }
        sequence.enter(vm)?;
        sequence.fetch(vm)
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        let sequence = Sequence::of(vm, this)?;
        sequence.iterators.rewind(vm)?;
        if sequence.enter(vm)? { sequence.fetch(vm) } else { Ok(()) }
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Wrapper::of(vm, this)?.element().is_some())
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.fetch(vm)?;
        Ok(wrapper.element().unwrap_or_default().value)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        let sequence = Sequence::of(vm, this)?;
        if sequence.wrapper.ask(vm, Inner::valid)? {
            sequence.wrapper.next(vm)?;
        }
        sequence.fetch(vm)
    }

    #[php(returns = "?int")]
    fn get_iterator_index(vm: &mut Vm, this: &Object) -> Result<Value> {
        Sequence::of(vm, this)?.iterators.key(vm)
    }

    #[php(returns = "ArrayIterator")]
    fn get_array_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        Ok(Sequence::of(vm, this)?.iterators.0)
    }
}
