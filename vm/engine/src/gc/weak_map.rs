//! `WeakMap`.

use alloc::boxed::Box;

use phpr_value::array::iterators::TrackedPosition;

use crate::access::ObjectIterator;
use crate::class::{ElementHandlers, ObjectHandlers, Purpose};
use crate::prelude::*;

/// The values, by the id of their key. The table is never shared.
#[derive(Default)]
pub(super) struct Entries(Array);

impl Entries {
    pub(super) fn get(&self, key: &Object) -> Option<&Value> {
        self.0.get(i64::from(key.id()))
    }

    pub(super) fn remove(&mut self, key: &Object) -> Option<Value> {
        self.0.remove(i64::from(key.id()))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &Value)> {
        self.0.iter().map(|(key, value)| (key.to_value().bits() as u32, value))
    }
}

impl NativeData for Entries {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.0.values().for_each(visitor);
    }
}

fn with_entries<T: Default>(map: &Object, action: impl FnOnce(&mut Entries) -> T) -> T {
    map.native().map(|mut entries| action(&mut entries)).unwrap_or_default()
}

fn key_of<'a>(vm: &mut Vm, key: &'a Value) -> Result<&'a Object> {
    key.target().as_object().ok_or_else(|| vm.type_error("WeakMap key must be an object"))
}

fn cannot_append(vm: &mut Vm) -> Throw {
    vm.error("Cannot append to WeakMap")
}

fn missing(vm: &mut Vm, key: &Object) -> Throw {
    vm.error(format_args!("Object {}#{} not contained in WeakMap", key.class(), key.id()))
}

fn pairs(map: &Object) -> alloc::vec::Vec<(Object, Value)> {
    let pair = |(id, value): (u32, &Value)| Some((Object::with_id(id)?, value.copied_element()));
    with_entries(map, |entries| entries.iter().filter_map(pair).collect())
}

struct Cursor {
    map: Object,
    position: TrackedPosition,
    by_reference: bool,
}

impl Cursor {
    fn over(map: &Object, by_reference: bool) -> Box<dyn ObjectIterator> {
        let position = with_entries(map, |entries| Some(TrackedPosition::new(&entries.0)));
        let position = position.unwrap_or_else(|| TrackedPosition::new(&Array::new()));
        Box::new(Cursor { map: map.clone(), position, by_reference })
    }

    fn at<T>(&self, read: impl FnOnce(&mut Array, phpr_value::Position) -> Option<T>) -> Option<T> {
        with_entries(&self.map, |Entries(table)| {
            table.next_from(self.position.get(table)).and_then(|at| read(table, at))
        })
    }
}

impl NativeData for Cursor {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&(&self.map).into());
    }
}

impl ObjectIterator for Cursor {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        with_entries(&self.map, |entries| self.position.set(&entries.0, Default::default()));
        Ok(())
    }

    fn current(&mut self, _: &mut Vm) -> Result<Option<Value>> {
        let share = |value: &mut Value| if self.by_reference { value.make_reference().into() } else { value.copied() };
        Ok(self.at(|table, at| table.at_mut(at).map(share)))
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(self.at(|table, at| Object::with_id(table.at(at)?.0.to_value().bits() as u32)).into())
    }

    fn next(&mut self, _: &mut Vm) -> Result {
        self.at(|table, at| {
            self.position.set(table, at.next());
            Some(())
        });
        Ok(())
    }
}

pub struct WeakMap;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|_, this| {
        this.set_native(Box::new(Entries(Array::with_hash_capacity(0))));
        Ok(())
    }),
    properties: Some(|_, this, purpose| {
        let show = |(key, value)| {
            let mut shown = Array::new();
            shown.set_named("key", key);
            shown.set_named("value", value);
            shown
        };
        Ok(Some(if purpose == Purpose::Debug { pairs(this).into_iter().map(show).collect() } else { Array::new() }))
    }),
    duplicate: Some(|vm, this| {
        let copy = vm.instantiate(this.class())?;
        pairs(this).into_iter().try_for_each(|(key, value)| WeakMap::offset_set(vm, &copy, &key.into(), &value))?;
        Ok(copy)
    }),
    iterate: Some(|_, this, by_reference| Ok(Some(Cursor::over(this, by_reference)))),
    elements: Some(&ElementHandlers {
        locate: None,
        read: WeakMap::offset_get,
        write: |vm, this, key, value| {
            key.ok_or_else(|| cannot_append(vm)).and_then(|key| WeakMap::offset_set(vm, this, key, &value))
        },
        is_set: WeakMap::offset_exists,
        fetch: Some(|vm, this, key, _| {
            let key = key.ok_or_else(|| cannot_append(vm)).and_then(|key| key_of(vm, key))?;
            let element =
                with_entries(this, |entries| Some(entries.0.get_mut(i64::from(key.id()))?.make_reference().into()));
            element.ok_or_else(|| missing(vm, key))
        }),
    }),
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

#[php_class(final, implements("ArrayAccess", "Countable", "IteratorAggregate"), handlers = HANDLERS)]
impl WeakMap {
    fn offset_get(vm: &mut Vm, this: &Object, #[ty("")] object: &Value) -> Result<Value> {
        let key = key_of(vm, object)?;
        with_entries(this, |entries| entries.get(key).map(Value::copied)).ok_or_else(|| missing(vm, key))
    }

    fn offset_set(vm: &mut Vm, this: &Object, #[ty("")] object: &Value, value: &Value) -> Result {
        let key = key_of(vm, object)?;
        let (is_new, _replaced) = with_entries(this, |entries| {
            (entries.get(key).is_none(), core::mem::replace(entries.0.entry(i64::from(key.id())), value.clone()))
        });
        if is_new {
            vm.watch_key(key, this);
        }
        Ok(())
    }

    fn offset_exists(vm: &mut Vm, this: &Object, #[ty("")] object: &Value) -> Result<bool> {
        let key = key_of(vm, object)?;
        Ok(with_entries(this, |entries| entries.get(key).is_some_and(|value| !value.target().is_null())))
    }

    fn offset_unset(vm: &mut Vm, this: &Object, #[ty("")] object: &Value) -> Result {
        let key = key_of(vm, object)?;
        with_entries(this, |entries| entries.remove(key));
        Ok(())
    }

    fn count(this: &Object) -> usize {
        with_entries(this, |entries| entries.0.len())
    }

    #[php(returns = "Iterator")]
    fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        vm.wrap_iterator(Cursor::over(this, false))
    }
}
