//! The iterators that wrap other iterators.

pub mod append;
pub mod caching;
pub mod filter;
pub mod functions;
pub mod interfaces;
pub mod limit;
pub mod multiple;
pub mod recursive;
pub mod regex;
pub mod tree;
pub mod wrapper;

use phpr_engine::class::IteratorMethods;
use phpr_engine::prelude::*;
use phpr_engine::{Func, Unwind};

use crate::state::call;

/// An `Iterator`, driven through its methods. It keeps no state of its own, so wrappers can be re-entered.
#[derive(Clone)]
struct Inner(Object);

impl Inner {
    #[inline]
    fn run(&self, vm: &mut Vm, choose: impl FnOnce(IteratorMethods) -> &'static Func) -> Result<Value> {
        let class = self.0.class();
        let methods = class.magic.iterator.ok_or_else(|| vm.error(format_args!("{class} is not an Iterator")))?;
        vm.call_method(&self.0, choose(methods), &[])
    }

    fn rewind(&self, vm: &mut Vm) -> Result {
        self.run(vm, |methods| methods.rewind).map(drop)
    }

    fn valid(&self, vm: &mut Vm) -> Result<bool> {
        self.run(vm, |methods| methods.valid).map(|answer| ops::is_truthy(&answer))
    }

    fn current(&self, vm: &mut Vm) -> Result<Value> {
        self.run(vm, |methods| methods.current)
    }

    fn key(&self, vm: &mut Vm) -> Result<Value> {
        self.run(vm, |methods| methods.key)
    }

    fn next(&self, vm: &mut Vm) -> Result {
        self.run(vm, |methods| methods.next).map(drop)
    }

    fn has_children(&self, vm: &mut Vm) -> Result<bool> {
        call(vm, &self.0, &static_str!("haschildren"), &[]).map(|answer| ops::is_truthy(&answer))
    }

    fn children(&self, vm: &mut Vm) -> Result<Value> {
        call(vm, &self.0, &static_str!("getchildren"), &[])
    }
}

/// The iterator that an `IteratorAggregate` gives; any other `Traversable` itself.
fn unwrap_aggregate(vm: &mut Vm, object: &Object) -> Result<Object> {
    let Some(method) = object.class().magic.get_iterator else { return Ok(object.clone()) };
    let inner = vm.call_method(object, method, &[])?.into_object().filter(|inner| inner.class().is_traversable());
    inner.ok_or_else(|| {
        let message =
            format_args!("{}::getIterator() must return an object that implements Traversable", object.class());
        vm.throw_new("LogicException", message)
    })
}

const CATCH_GET_CHILD: i64 = 16;

/// Under `CATCH_GET_CHILD`, turns an exception into `None`.
fn caught<T>(vm: &mut Vm, flags: i64, result: Result<T>) -> Result<Option<T>> {
    let catches = |reason: &mut Unwind| flags & CATCH_GET_CHILD != 0 && matches!(reason, Unwind::Exception(_));
    result.map(Some).or_else(|thrown| vm.unwinding.take_if(catches).map(|_| None).ok_or(thrown))
}

fn not_constructed(vm: &mut Vm) -> Throw {
    vm.error("The object is in an invalid state as the parent constructor was not called")
}
