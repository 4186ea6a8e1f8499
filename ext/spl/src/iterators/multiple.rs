//! `MultipleIterator`, which keeps its iterators as `SplObjectStorage` keeps objects.

use phpr_engine::prelude::*;

use super::Inner;
use crate::object_storage::{self, Storage, entries};
use crate::state::with;

fn each(vm: &mut Vm, this: &Object, method: fn(&Inner, &mut Vm) -> Result) -> Result {
    entries(this).into_iter().try_for_each(|(iterator, _)| method(&Inner(iterator), vm))
}

fn gather(vm: &mut Vm, this: &Object, name: &str, method: fn(&Inner, &mut Vm) -> Result<Value>) -> Result<Array> {
    let (flags, mut gathered) = (MultipleIterator::get_flags(this), Array::new());
    if object_storage::len(this) == 0 {
        return Err(vm.throw_new("RuntimeException", format_args!("Called {name}() on an invalid iterator")));
    }
    for (iterator, info) in entries(this) {
        let iterator = Inner(iterator);
        let value = match iterator.valid(vm)? {
            true => method(&iterator, vm)?,
            false if flags & MultipleIterator::MIT_NEED_ALL == 0 => Value::NULL,
            false => {
                return Err(
                    vm.throw_new("RuntimeException", format_args!("Called {name}() with non valid sub iterator"))
                );
            }
        };
        match info {
            _ if flags & MultipleIterator::MIT_KEYS_ASSOC == 0 => gathered.push(value),
            _ if info.is_null() => {
                return Err(vm.throw_new("InvalidArgumentException", "Sub-Iterator is associated with NULL"));
            }
            key => gathered.set(&vm.array_key(&key)?, value),
        }
    }
    Ok(gathered)
}

pub struct MultipleIterator;

#[php_class(implements("Iterator"))]
impl MultipleIterator {
    const MIT_NEED_ANY: i64 = 0;
    const MIT_NEED_ALL: i64 = 1;
    const MIT_KEYS_NUMERIC: i64 = 0;
    const MIT_KEYS_ASSOC: i64 = 2;

    fn __construct(
        this: &Object,
        #[default(1)]
        #[constant("MultipleIterator::MIT_NEED_ALL | MultipleIterator::MIT_KEYS_NUMERIC")]
        flags: i64,
    ) {
        Self::set_flags(this, flags);
    }

    fn get_flags(this: &Object) -> i64 {
        with(this, |storage: &mut Storage| storage.flags)
    }

    fn set_flags(this: &Object, flags: i64) {
        with(this, |storage: &mut Storage| storage.flags = flags);
    }

    fn attach_iterator(
        vm: &mut Vm,
        this: &Object,
        #[ty("Iterator")] iterator: &Object,
        #[ty("string|int|null")]
        #[default(null)]
        info: &Value,
    ) -> Result {
        if !info.is_null() && entries(this).iter().any(|(_, other)| ops::identical(info, other)) {
            return Err(vm.throw_new("InvalidArgumentException", "Key duplication error"));
        }
        object_storage::attach(vm, this, iterator, info.clone())
    }

    fn detach_iterator(vm: &mut Vm, this: &Object, #[ty("Iterator")] iterator: &Object) -> Result {
        object_storage::detach(vm, this, iterator)
    }

    fn contains_iterator(vm: &mut Vm, this: &Object, #[ty("Iterator")] iterator: &Object) -> Result<bool> {
        object_storage::contains(vm, this, iterator)
    }

    fn count_iterators(this: &Object) -> usize {
        object_storage::len(this)
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        each(vm, this, Inner::rewind)
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        let needs_all = Self::get_flags(this) & Self::MIT_NEED_ALL != 0;
        for (iterator, _) in entries(this) {
            if Inner(iterator).valid(vm)? != needs_all {
                return Ok(!needs_all);
            }
        }
        Ok(needs_all && object_storage::len(this) > 0)
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Array> {
        gather(vm, this, "key", Inner::key)
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Array> {
        gather(vm, this, "current", Inner::current)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        each(vm, this, Inner::next)
    }

    fn __debug_info(this: &Object) -> Array {
        object_storage::describe(this)
    }
}
