//! The `Generator` class.

use super::{Gen, Status, slot};
use crate::class::ObjectHandlers;
use crate::prelude::*;

pub struct Generator;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|vm, _| {
        Err(vm.error("The \"Generator\" class is reserved for internal use and cannot be manually instantiated"))
    }),
    destruct: Some(|vm, this| Gen::new(this).close(vm)),
    iterate: Some(super::iterator::open),
    cloneable: false,
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

impl Gen<'_> {
    /// The present value or key; null once it has finished.
    fn yielded(self, vm: &mut Vm, index: u32) -> Result<Value> {
        self.start(vm)?;
        self.refresh(vm)?;
        let yielded = self.get(index);
        Ok(if self.is(Status::Finished) || yielded.is_undef() { Value::NULL } else { yielded.copied() })
    }
}

#[php_class(final, implements("Iterator"), handlers = HANDLERS)]
impl Generator {
    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        Gen::new(this).rewind(vm)
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        let generator = Gen::new(this);
        generator.start(vm)?;
        generator.refresh(vm)?;
        Ok(!generator.is(Status::Finished))
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        Gen::new(this).yielded(vm, slot::VALUE)
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
        Gen::new(this).yielded(vm, slot::KEY)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        let generator = Gen::new(this);
        generator.start(vm)?;
        generator.resume(vm, Value::NULL)
    }

    fn send(vm: &mut Vm, this: &Object, value: &Value) -> Result<Value> {
        let generator = Gen::new(this);
        generator.start(vm)?;
        if !generator.is(Status::Finished) {
            generator.resume(vm, value.clone())?;
        }
        generator.yielded(vm, slot::VALUE)
    }

    fn throw(vm: &mut Vm, this: &Object, #[ty("Throwable")] exception: &Object) -> Result<Value> {
        let generator = Gen::new(this);
        _ = generator.start(vm);
        vm.throw(exception.clone());
        generator.resume(vm, Value::NULL)?;
        generator.yielded(vm, slot::VALUE)
    }

    fn get_return(vm: &mut Vm, this: &Object) -> Result<Value> {
        let generator = Gen::new(this);
        generator.start(vm)?;
        if generator.get(slot::RETURNED).is_undef() {
            return Err(vm.throw_new("Exception", "Cannot get return value of a generator that hasn't returned"));
        }
        Ok(generator.get(slot::RETURNED).clone())
    }

    fn __debug_info(this: &Object) -> Array {
        let func = Gen::new(this).func();
        let class = func.scope.filter(|_| !func.has(phpr_bytecode::FunctionFlags::CLOSURE));
        let mut shown = Array::new();
        shown.set_named(
            "function",
            class.map_or(func.name.clone(), |class| Str::concat(&[class.name(), b"::", &func.name])),
        );
        shown
    }
}

pub struct ClosedGeneratorException;

#[php_class(extends = "Exception")]
impl ClosedGeneratorException {}
