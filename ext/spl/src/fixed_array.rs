//! `SplFixedArray`.

use alloc::boxed::Box;
use core::iter::repeat_n;
use core::mem::ManuallyDrop;
use core::ptr::NonNull;

use phpr_engine::access::ObjectIterator;
use phpr_engine::class::{ElementHandlers, ObjectHandlers, Purpose};
use phpr_engine::prelude::*;

use crate::state::{restore_properties, with};

/// Always an array that is a list.
#[derive(Clone)]
struct Elements(Value);

impl Default for Elements {
    fn default() -> Self {
        Self(Array::new().into())
    }
}

impl NativeData for Elements {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.0);
    }

    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(self.clone()))
    }
}

#[inline(always)]
fn with_list<T>(this: &Object, action: impl FnOnce(&mut Array) -> T) -> T {
    with(this, |Elements(list)| action(list.as_array_mut().unwrap_or(&mut Array::new())))
}

#[inline(always)]
fn index_of(vm: &mut Vm, key: &Value) -> Result<i64> {
    key.as_int().map_or_else(|| converted_index(vm, key), Ok)
}

#[cold]
fn converted_index(vm: &mut Vm, key: &Value) -> Result<i64> {
    if !matches!(key.view(), View::Null | View::Array(_) | View::Object(_))
        && let Key::Int(index) = vm.array_key(key)?
    {
        return Ok(index);
    }
    Err(vm.type_error(format_args!("Cannot access offset of type {} on SplFixedArray", ops::type_name(key))))
}

#[cold]
fn out_of_range(vm: &mut Vm) -> Throw {
    vm.throw_new("OutOfBoundsException", "Index invalid or out of range")
}

fn write(vm: &mut Vm, this: &Object, key: Option<&Value>, value: Value) -> Result {
    let key = key.ok_or_else(|| vm.error("[] operator not supported for SplFixedArray"))?;
    let index = index_of(vm, key)?;
    with_list(this, |list| list.get_mut(index).map(|element| element.set(value))).ok_or_else(|| out_of_range(vm))
}

extern "C" fn locate(this: ManuallyDrop<Object>, index: i64, to_write: bool) -> Option<NonNull<Value>> {
    with_list(
        &this,
        |list| if to_write { list.get_mut(index).map(NonNull::from) } else { list.get(index).map(NonNull::from) },
    )
}

fn resize(vm: &mut Vm, this: &Object, size: i64) -> Result {
    let size = usize::try_from(size).map_err(|_| vm.argument_error(1, "must be greater than or equal to 0"))?;
    if size.checked_mul(size_of::<Value>()).is_none() {
        return Err(vm.fatal(format_args!("Possible integer overflow in memory allocation ({size} * 16 + 0)")));
    }
    vm.reserve_memory(if size < Array::MAX_LEN { size.saturating_mul(size_of::<Value>()) } else { usize::MAX })?;
    with_list(this, |list| match size.checked_sub(list.len()) {
        Some(more) => list.extend(repeat_n((), more)),
        None => *list = list.values().take(size).cloned().collect(),
    });
    Ok(())
}

struct Pass {
    array: Object,
    index: i64,
}

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&(&self.array).into());
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        self.index = 0;
        Ok(())
    }

    fn current(&mut self, _: &mut Vm) -> Result<Option<Value>> {
        Ok(with_list(&self.array, |list| list.get(self.index).cloned()))
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(self.index.into())
    }

    fn next(&mut self, _: &mut Vm) -> Result {
        self.index += 1;
        Ok(())
    }
}

pub struct SplFixedArray;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(|_, this, purpose| Ok((purpose != Purpose::ObjectVars).then(|| SplFixedArray::__serialize(this)))),
    iterate: Some(|vm, this, by_reference| match by_reference {
        true => Err(vm.error("An iterator cannot be used with foreach by reference")),
        false => Ok(Some(Box::new(Pass { array: this.clone(), index: 0 }))),
    }),
    elements: Some(&ElementHandlers {
        locate: Some(locate),
        read: SplFixedArray::offset_get,
        write,
        is_set: SplFixedArray::offset_exists,
        fetch: None,
    }),
    ..ObjectHandlers::DEFAULT
};

#[php_class(implements("IteratorAggregate", "ArrayAccess", "Countable", "JsonSerializable"), handlers = HANDLERS)]
impl SplFixedArray {
    fn __construct(vm: &mut Vm, this: &Object, #[default(0)] size: i64) -> Result {
        if size < 0 || Self::count(this) == 0 { resize(vm, this, size) } else { Ok(()) }
    }

    #[php(deprecated(
        since = "8.4",
        message = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"
    ))]
    fn __wakeup(this: &Object) {
        if Self::count(this) == 0 {
            let properties = this.with_dynamic_properties(core::mem::take);
            with_list(this, |list| list.extend(properties.values().map(Value::copied)));
        }
    }

    fn __serialize(this: &Object) -> Array {
        let mut all = Self::to_array(this);
        Vm::stored_properties(this).iter().for_each(|(name, value)| all.set(name, value.clone()));
        all
    }

    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        if Self::count(this) > 0 {
            return Ok(());
        }
        let mut properties = Array::new();
        for (key, value) in data {
            match key {
                KeyRef::Int(_) => with_list(this, |list| list.push(value.copied())),
                name => properties.set(name, value.clone()),
            }
        }
        restore_properties(vm, this, &properties)
    }

    fn count(this: &Object) -> usize {
        with_list(this, |list| list.len())
    }

    fn to_array(this: &Object) -> Array {
        with_list(this, |list| list.clone())
    }

    #[php(returns = "SplFixedArray")]
    fn from_array(vm: &mut Vm, array: &Array, #[default(true)] preserve_keys: bool) -> Result<Object> {
        let class = vm.builtin_class(Self::CLASS);
        let fixed = vm.instantiate(class)?;
        if !preserve_keys || array.as_list().is_some() {
            with_list(&fixed, |list| list.extend(array.values().map(Value::copied)));
            return Ok(fixed);
        }
        let size = array.keys().try_fold(0, |size: i64, key| match key {
            KeyRef::Int(i64::MAX) => Err("integer overflow detected"),
            KeyRef::Int(index @ 0..) => Ok(size.max(index + 1)),
            _ => Err("array must contain only positive integer keys"),
        });
        let size = size.map_err(|message| vm.throw_new("InvalidArgumentException", message))?;
        resize(vm, &fixed, size)?;
        with_list(&fixed, |list| array.iter().for_each(|(key, value)| list.set(key, value.copied())));
        Ok(fixed)
    }

    fn get_size(this: &Object) -> usize {
        Self::count(this)
    }

    #[php(returns = "true")]
    fn set_size(vm: &mut Vm, this: &Object, size: i64) -> Result<bool> {
        resize(vm, this, size).map(|()| true)
    }

    fn offset_exists(vm: &mut Vm, this: &Object, #[ty("")] index: &Value) -> Result<bool> {
        let index = index_of(vm, index)?;
        Ok(with_list(this, |list| list.get(index).is_some_and(|element| !element.is_null())))
    }

    fn offset_get(vm: &mut Vm, this: &Object, #[ty("")] index: &Value) -> Result<Value> {
        let index = index_of(vm, index)?;
        with_list(this, |list| list.get(index).cloned()).ok_or_else(|| out_of_range(vm))
    }

    fn offset_set(vm: &mut Vm, this: &Object, #[ty("")] index: &Value, value: &Value) -> Result {
        write(vm, this, Some(index), value.clone())
    }

    fn offset_unset(vm: &mut Vm, this: &Object, #[ty("")] index: &Value) -> Result {
        write(vm, this, Some(index), Value::NULL)
    }

    #[php(returns = "Iterator", firm_return)]
    fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        vm.wrap_iterator(Box::new(Pass { array: this.clone(), index: 0 }))
    }

    #[php(firm_return)]
    fn json_serialize(this: &Object) -> Array {
        Self::to_array(this)
    }
}
