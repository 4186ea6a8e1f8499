//! The iterators that skip elements.

use phpr_engine::prelude::*;

use super::Inner;
use super::wrapper::{Extra, Wrapper};
use crate::state::call;

fn fetch_accepted(vm: &mut Vm, wrapper: Wrapper<'_>) -> Result {
    while wrapper.fetch(vm)? && !ops::is_truthy(&call(vm, wrapper.0, &static_str!("accept"), &[])?) {
        wrapper.ask(vm, Inner::next)?;
    }
    Ok(())
}

/// Another instance of the wrapper's class, around the inner iterator's children.
pub(super) fn wrap_children(vm: &mut Vm, wrapper: Wrapper<'_>, settings: &[Value]) -> Result<Object> {
    let arguments = [&[wrapper.ask(vm, Inner::children)?], settings].concat();
    vm.construct(wrapper.0.class(), &arguments)
}

pub struct FilterIterator;

#[php_class(abstract, extends = "IteratorIterator")]
impl FilterIterator {
    fn accept(this: &Object) -> bool;

    fn __construct(vm: &mut Vm, this: &Object, #[ty("Iterator")] iterator: &Object) -> Result {
        Wrapper::construct(vm, this, Some(iterator), 0, Extra::None)
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.rewind(vm)?;
        fetch_accepted(vm, wrapper)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.next(vm)?;
        fetch_accepted(vm, wrapper)
    }
}

pub struct RecursiveFilterIterator;

#[php_class(abstract, extends = "FilterIterator", implements("RecursiveIterator"))]
impl RecursiveFilterIterator {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("RecursiveIterator")] iterator: &Object) -> Result {
        FilterIterator::__construct(vm, this, iterator)
    }

    fn has_children(vm: &mut Vm, this: &Object) -> Result<bool> {
        Wrapper::of(vm, this)?.ask(vm, Inner::has_children)
    }

    #[php(returns = "?RecursiveFilterIterator")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Object> {
        Wrapper::of(vm, this).and_then(|wrapper| wrap_children(vm, wrapper, &[]))
    }
}

pub struct ParentIterator;

#[php_class(extends = "RecursiveFilterIterator")]
impl ParentIterator {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("RecursiveIterator")] iterator: &Object) -> Result {
        FilterIterator::__construct(vm, this, iterator)
    }

    fn accept(vm: &mut Vm, this: &Object) -> Result<bool> {
        RecursiveFilterIterator::has_children(vm, this)
    }
}

pub struct CallbackFilterIterator;

#[php_class(extends = "FilterIterator")]
impl CallbackFilterIterator {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("Iterator")] iterator: &Object, callback: Callable) -> Result {
        Wrapper::construct(vm, this, Some(iterator), 0, Extra::Callback(callback))
    }

    fn accept(vm: &mut Vm, this: &Object) -> Result<bool> {
        let wrapper = Wrapper::of(vm, this)?;
        let (Extra::Callback(callback), Some(element), Some(inner)) =
            (wrapper.extra(), wrapper.element(), wrapper.inner())
        else {
            return Ok(false);
        };
        Ok(ops::is_truthy(&vm.call(&callback, &[element.value, element.key, inner.0.into()])?))
    }
}

pub struct RecursiveCallbackFilterIterator;

#[php_class(extends = "CallbackFilterIterator", implements("RecursiveIterator"))]
impl RecursiveCallbackFilterIterator {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("RecursiveIterator")] iterator: &Object,
        callback: Callable,
    ) -> Result {
        CallbackFilterIterator::__construct(vm, this, iterator, callback)
    }

    fn has_children(vm: &mut Vm, this: &Object) -> Result<bool> {
        RecursiveFilterIterator::has_children(vm, this)
    }

    #[php(returns = "RecursiveCallbackFilterIterator")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Object> {
        let wrapper = Wrapper::of(vm, this)?;
        let Extra::Callback(callback) = wrapper.extra() else { return Err(super::not_constructed(vm)) };
        let callback = vm.closure_from(callback).into();
        wrap_children(vm, wrapper, &[callback])
    }
}
