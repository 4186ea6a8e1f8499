//! The iterators that change where iteration starts and ends.

use phpr_engine::prelude::*;

use super::Inner;
use super::interfaces::SeekableIterator;
use super::wrapper::{Extra, Wrapper};
use crate::state::{call, is_instance};

impl Wrapper<'_> {
    fn window(self) -> (i64, Option<i64>) {
        if let Extra::Window { offset, limit } = self.extra() { (offset, limit) } else { (0, None) }
    }

    fn position(self) -> i64 {
        self.with(|state| state.position)
    }

    fn is_before_end(self, position: i64) -> bool {
        let (offset, limit) = self.window();
        limit.is_none_or(|limit| position - offset < limit)
    }
}

pub struct LimitIterator;

#[php_class(extends = "IteratorIterator")]
impl LimitIterator {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("Iterator")] iterator: &Object,
        #[default(0)] offset: i64,
        #[default(-1)] limit: i64,
    ) -> Result {
        match (offset, limit) {
            (..0, _) => Err(vm.argument_error(2, "must be greater than or equal to 0")),
            (_, ..-1) => Err(vm.argument_error(3, "must be greater than or equal to -1")),
            _ => Wrapper::construct(
                vm,
                this,
                Some(iterator),
                0,
                Extra::Window { offset, limit: (limit >= 0).then_some(limit) },
            ),
        }
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.rewind(vm)?;
        Self::seek(vm, this, wrapper.window().0).map(drop)
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        let wrapper = Wrapper::of(vm, this)?;
        Ok(wrapper.is_before_end(wrapper.position()) && wrapper.with(|state| state.element.is_some()))
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.next(vm)?;
        if wrapper.is_before_end(wrapper.position()) {
            wrapper.fetch(vm)?;
        }
        Ok(())
    }

    fn seek(vm: &mut Vm, this: &Object, offset: i64) -> Result<i64> {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.forget();
        let (first, limit) = wrapper.window();
        if offset < first {
            let message = format_args!("Cannot seek to {offset} which is below the offset {first}");
            return Err(vm.throw_new("OutOfBoundsException", message));
        }
        if let Some(limit) = limit.filter(|_| !wrapper.is_before_end(offset)) {
            let message = format_args!("Cannot seek to {offset} which is behind offset {first} plus count {limit}");
            return Err(vm.throw_new("OutOfBoundsException", message));
        }
        let seekable = wrapper.inner().filter(|inner| is_instance(vm, &inner.0, SeekableIterator::CLASS));
        if let Some(inner) = seekable.filter(|_| offset != wrapper.position()) {
            call(vm, &inner.0, &static_str!("seek"), &[offset.into()])?;
            wrapper.with(|state| state.position = offset);
            wrapper.fetch(vm)?;
            return Ok(offset);
        }
        if offset < wrapper.position() {
            wrapper.rewind(vm)?;
        }
        while offset > wrapper.position() && wrapper.ask(vm, Inner::valid)? {
            wrapper.next(vm)?;
        }
        if wrapper.ask(vm, Inner::valid)? {
            wrapper.fetch(vm)?;
        }
        Ok(wrapper.position())
    }

    fn get_position(vm: &mut Vm, this: &Object) -> Result<i64> {
        Wrapper::of(vm, this).map(Wrapper::position)
    }
}

pub struct InfiniteIterator;

#[php_class(extends = "IteratorIterator")]
impl InfiniteIterator {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("Iterator")] iterator: &Object) -> Result {
        Wrapper::construct(vm, this, Some(iterator), 0, Extra::None)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.next(vm)?;
        if !wrapper.fetch(vm)? {
            wrapper.rewind(vm)?;
            wrapper.fetch(vm)?;
        }
        Ok(())
    }
}

pub struct NoRewindIterator;

#[php_class(extends = "IteratorIterator")]
impl NoRewindIterator {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("Iterator")] iterator: &Object) -> Result {
        Wrapper::construct(vm, this, Some(iterator), 0, Extra::None)
    }

    fn rewind(_this: &Object) {}

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        Wrapper::of(vm, this)?.ask(vm, Inner::valid)
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
        Wrapper::of(vm, this)?.ask(vm, Inner::key)
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        Wrapper::of(vm, this)?.ask(vm, Inner::current)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        Wrapper::of(vm, this)?.ask(vm, Inner::next)
    }
}

pub struct EmptyIterator;

#[php_class(implements("Iterator"))]
impl EmptyIterator {
    #[php(returns = "never")]
    fn current(vm: &mut Vm, _this: &Object) -> Result {
        Err(vm.throw_new("BadMethodCallException", "Accessing the value of an EmptyIterator"))
    }

    fn next(_this: &Object) {}

    #[php(returns = "never")]
    fn key(vm: &mut Vm, _this: &Object) -> Result {
        Err(vm.throw_new("BadMethodCallException", "Accessing the key of an EmptyIterator"))
    }

    #[php(returns = "false")]
    fn valid(_this: &Object) -> bool {
        false
    }

    fn rewind(_this: &Object) {}
}
