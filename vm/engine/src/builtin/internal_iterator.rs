//! `InternalIterator`: what a built-in `IteratorAggregate` hands to scripts.

use alloc::boxed::Box;

use crate::access::ObjectIterator;
use crate::class::ObjectHandlers;
use crate::prelude::*;

struct Wrapped {
    /// Taken out while it runs.
    iterator: Option<Box<dyn ObjectIterator>>,
    rewound: bool,
}

impl NativeData for Wrapped {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.iterator.iter().for_each(|iterator| iterator.visit(visitor));
    }
}

impl Vm {
    pub fn wrap_iterator(&mut self, iterator: Box<dyn ObjectIterator>) -> Result<Object> {
        let class = self.builtin_class(InternalIterator::CLASS);
        let wrapper = self.instantiate(class)?;
        wrapper.set_native(Box::new(Wrapped { iterator: Some(iterator), rewound: false }));
        Ok(wrapper)
    }
}

fn with<T>(
    vm: &mut Vm,
    this: &Object,
    action: impl FnOnce(&mut dyn ObjectIterator, &mut Vm) -> Result<T>,
) -> Result<T> {
    let taken = this
        .native::<Wrapped>()
        .and_then(|mut wrapped| Some((wrapped.iterator.take()?, core::mem::replace(&mut wrapped.rewound, true))));
    let (mut iterator, rewound) =
        taken.ok_or_else(|| vm.error("The InternalIterator object has not been properly initialized"))?;
    let result = if rewound { Ok(()) } else { iterator.rewind(vm) }.and_then(|()| action(&mut *iterator, vm));
    if let Some(mut wrapped) = this.native::<Wrapped>() {
        wrapped.iterator = Some(iterator);
    }
    result
}

pub struct InternalIterator;

static HANDLERS: ObjectHandlers = ObjectHandlers { cloneable: false, serializable: false, ..ObjectHandlers::DEFAULT };

#[php_class(final, implements("Iterator"), handlers = HANDLERS)]
impl InternalIterator {
    #[php(private)]
    fn __construct(vm: &mut Vm) -> Result {
        Err(vm.error("Cannot manually construct InternalIterator"))
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        with(vm, this, |iterator, vm| Ok(iterator.current(vm)?.unwrap_or_default().into_target()))
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
        with(vm, this, |iterator, vm| iterator.key(vm))
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        with(vm, this, |iterator, vm| iterator.next(vm))
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        with(vm, this, |iterator, vm| Ok(iterator.current(vm)?.is_some()))
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        if let Some(mut wrapped) = this.native::<Wrapped>() {
            wrapped.rewound = true;
        }
        with(vm, this, |iterator, vm| iterator.rewind(vm))
    }
}
