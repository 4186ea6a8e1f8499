//! Iterating over a `Traversable`.

use alloc::boxed::Box;
use core::mem::ManuallyDrop;

use phpr_value::{NativeData, Object, Value, ops};

use crate::class::IteratorMethods;
use crate::{Class, ObjectExt, Result, Vm};

/// One pass over a `Traversable`.
pub trait ObjectIterator: NativeData {
    fn rewind(&mut self, vm: &mut Vm) -> Result;
    /// The present value, which may be a reference; `None` at the end.
    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>>;
    fn key(&mut self, vm: &mut Vm) -> Result<Value>;
    fn next(&mut self, vm: &mut Vm) -> Result;
}

/// An `Iterator`, driven through its methods.
struct MethodIterator {
    object: Object,
    methods: IteratorMethods,
}

impl NativeData for MethodIterator {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visit_object(&self.object, visitor);
    }
}

/// Shows the collector an object without changing its count.
pub(super) fn visit_object(object: &Object, visitor: &mut dyn FnMut(&Value)) {
    // SAFETY: the value borrows the object's share, and is never dropped.
    visitor(&ManuallyDrop::new(unsafe { Value::from_parts(phpr_value::Tag::Object, object.address() as u64) }));
}

impl ObjectIterator for MethodIterator {
    fn rewind(&mut self, vm: &mut Vm) -> Result {
        vm.call_method(&self.object, self.methods.rewind, &[]).map(drop)
    }

    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        vm.current_by_methods(&self.object, self.methods)
    }

    fn key(&mut self, vm: &mut Vm) -> Result<Value> {
        vm.call_method(&self.object, self.methods.key, &[])
    }

    fn next(&mut self, vm: &mut Vm) -> Result {
        vm.call_method(&self.object, self.methods.next, &[]).and_then(|_| vm.poll_limits())
    }
}

impl Class {
    pub fn is_traversable(&self) -> bool {
        self.magic.iterator.is_some()
            || self.magic.get_iterator.is_some()
            || self.interfaces.iter().any(|interface| *interface.name() == "Traversable")
    }
}

impl Vm {
    pub(crate) fn current_by_methods(&mut self, object: &Object, methods: IteratorMethods) -> Result<Option<Value>> {
        let is_valid = ops::is_truthy(&self.call_method_with(object, methods.valid, [])?);
        is_valid.then(|| self.call_method_with(object, methods.current, [])).transpose()
    }

    /// Follows `getIterator` methods written in PHP, and built-in ones of classes that cannot iterate by themselves.
    pub(crate) fn innermost_traversable(&mut self, object: &Object) -> Result<Object> {
        const LONGEST_CHAIN: u32 = 1_000_000;
        let (mut object, mut links) = (object.clone(), 0);
        while let class = object.class()
            && let Some(method) = class.magic.get_iterator
            && (method.builtin.is_none() || class.handlers.iterate.is_none())
        {
            links += 1;
            if links > LONGEST_CHAIN {
                return Err(self.native_stack_overflow());
            }
            object = self.aggregated_iterator(&object, method)?;
        }
        Ok(object)
    }

    fn aggregated_iterator(&mut self, object: &Object, method: &'static crate::Func) -> Result<Object> {
        let inner = self.call_method(object, method, &[])?.into_object();
        inner.filter(|inner| inner.class().is_traversable() && !inner.is_same(object)).ok_or_else(|| {
            let class = object.class();
            self.throw_new(
                "Exception",
                format_args!(
                    "Objects returned by {class}::getIterator() must be traversable or implement interface Iterator"
                ),
            )
        })
    }

    /// For a `Traversable`.
    pub fn iterator_of(&mut self, object: &Object) -> Result<Box<dyn ObjectIterator>> {
        self.open_iterator(object, false)
    }

    pub(super) fn open_iterator(&mut self, object: &Object, by_reference: bool) -> Result<Box<dyn ObjectIterator>> {
        let object = self.innermost_traversable(object)?;
        let class = object.class();
        if let Some(iterate) = class.handlers.iterate
            && let Some(iterator) = iterate(self, &object, by_reference)?
        {
            return Ok(iterator);
        }
        match (class.magic.iterator, class.magic.get_iterator) {
            (Some(_), _) if by_reference => Err(self.error("An iterator cannot be used with foreach by reference")),
            (Some(methods), _) => Ok(Box::new(MethodIterator { object, methods })),
            (None, Some(method)) => {
                let inner = self.aggregated_iterator(&object, method)?;
                self.open_iterator(&inner, by_reference)
            }
            (None, None) => Err(self.error(format_args!("Object of type {class} did not create an Iterator"))),
        }
    }
}
