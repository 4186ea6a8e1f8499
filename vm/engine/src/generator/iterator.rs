//! A generator as any other `Traversable`, for code that does not step it directly.

use alloc::boxed::Box;

use phpr_value::{NativeData, Object, Value};

use super::{current, is_finished, key};
use crate::access::ObjectIterator;
use crate::{Result, Vm};

struct Pass(Object);

pub(super) fn open(vm: &mut Vm, generator: &Object, by_reference: bool) -> Result<Option<Box<dyn ObjectIterator>>> {
    vm.check_generator_for_foreach(generator, by_reference)?;
    Ok(Some(Box::new(Pass(generator.clone()))))
}

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&(&self.0).into());
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, vm: &mut Vm) -> Result {
        vm.step_generator_for_foreach(&self.0, true).map(drop)
    }

    fn current(&mut self, _: &mut Vm) -> Result<Option<Value>> {
        Ok(Some(current(&self.0)).filter(|value| !value.is_undef() && !is_finished(&self.0)))
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(Some(key(&self.0)).filter(|key| !key.is_undef()).into())
    }

    fn next(&mut self, vm: &mut Vm) -> Result {
        vm.step_generator_for_foreach(&self.0, false).map(drop)
    }
}
