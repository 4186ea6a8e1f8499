//! `SplObjectStorage`.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_engine::class::{ElementHandlers, ObjectHandlers};
use phpr_engine::prelude::*;

use crate::cursor::Cursor;
use crate::legacy_format::{self, value_after};
use crate::state::{debug_info, ill_typed_data, overridden, record, restore_properties, with};

/// Both tables are keyed by an object's id, or by what `getHash` says. Neither is ever shared.
#[derive(Default)]
pub struct Storage {
    objects: Array,
    /// Only those that are not null.
    infos: Array,
    cursor: Cursor,
    index: i64,
    /// A `MultipleIterator`'s.
    pub flags: i64,
}

impl NativeData for Storage {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.objects.values().chain(self.infos.values()).for_each(visitor);
    }

    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        let mut copy = Storage {
            objects: self.objects.clone(),
            infos: self.infos.clone(),
            flags: self.flags,
            ..Storage::default()
        };
        [&mut copy.objects, &mut copy.infos].into_iter().for_each(Array::unshare);
        Some(Box::new(copy))
    }
}

impl Storage {
    fn info(&self, key: KeyRef<'_>) -> Value {
        self.infos.get(key).cloned().into()
    }

    fn set_info(&mut self, key: &Key, info: Value) {
        if info.is_null() { drop(self.infos.remove(key)) } else { self.infos.set(key, info) }
    }

    fn current_key(&mut self) -> Option<Key> {
        self.cursor.element(&self.objects).map(|(key, _)| key.to_key())
    }
}

/// Each object with its information.
pub fn entries(this: &Object) -> Vec<(Object, Value)> {
    with(this, |storage: &mut Storage| {
        storage
            .objects
            .iter()
            .filter_map(|(key, object)| Some((object.as_object()?.clone(), storage.info(key))))
            .collect()
    })
}

#[inline]
fn key_of(vm: &mut Vm, this: &Object, object: &Object) -> Result<Key> {
    let Some(get_hash) = overridden(this, &static_str!("gethash")) else { return Ok(Key::Int(object.id().into())) };
    let hash = vm.call_method(this, get_hash, &[object.into()])?;
    hash.as_str().cloned().map(Key::Str).ok_or_else(|| {
        let (class, given) = (this.class(), ops::value_name(&hash));
        vm.type_error(format_args!("{class}::getHash(): Return value must be of type string, {given} returned"))
    })
}

#[inline]
fn object_argument<'a>(vm: &mut Vm, method: &str, value: &'a Value) -> Result<&'a Object> {
    value.target().as_object().ok_or_else(|| {
        let given = ops::value_name(value);
        vm.type_error(format_args!(
            "SplObjectStorage::{method}(): Argument #1 ($object) must be of type object, {given} given"
        ))
    })
}

pub fn attach(vm: &mut Vm, this: &Object, object: &Object, info: Value) -> Result {
    let key = key_of(vm, this, object)?;
    with(this, |storage: &mut Storage| {
        if let entry = storage.objects.entry(&key)
            && entry.is_null()
        {
            *entry = object.into();
        }
        storage.set_info(&key, info);
    });
    Ok(())
}

pub fn detach(vm: &mut Vm, this: &Object, object: &Object) -> Result {
    let key = key_of(vm, this, object)?;
    with(this, |storage: &mut Storage| {
        drop((storage.objects.remove(&key), storage.infos.remove(&key)));
        (storage.cursor, storage.index) = Default::default();
    });
    Ok(())
}

pub fn contains(vm: &mut Vm, this: &Object, object: &Object) -> Result<bool> {
    let key = key_of(vm, this, object)?;
    Ok(with(this, |storage: &mut Storage| storage.objects.contains(&key)))
}

pub fn describe(this: &Object) -> Array {
    let pair =
        |(object, info): (Object, Value)| record([(static_str!("obj"), object.into()), (static_str!("inf"), info)]);
    debug_info(this, "SplObjectStorage", [("storage", entries(this).into_iter().map(pair).collect::<Array>().into())])
}

pub struct SplObjectStorage;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    compare: Some(|vm, left, right| {
        let table = |value: &Value| {
            let this = value.as_object().filter(|object| core::ptr::eq(object.class().handlers, &HANDLERS))?;
            let mut table = Array::new();
            with(this, |storage: &mut Storage| {
                storage.objects.keys().for_each(|key| table.set(key, storage.info(key)))
            });
            Some(Value::from(table))
        };
        match (table(left), table(right)) {
            (Some(left), Some(right))
                if let order = vm.compare(&left, &right)?
                    && order.is_ne() =>
            {
                Ok(Some(order))
            }
            _ => vm.compare_ordinarily(left, right).map(Some),
        }
    }),
    elements: Some(&ElementHandlers {
        locate: None,
        read: SplObjectStorage::offset_get,
        write: |vm, this, key, info| SplObjectStorage::offset_set(vm, this, key.unwrap_or(&Value::NULL), &info),
        is_set: SplObjectStorage::offset_exists,
        fetch: None,
    }),
    ..ObjectHandlers::DEFAULT
};

#[php_class(implements("Countable", "SeekableIterator", "Serializable", "ArrayAccess"), handlers = HANDLERS)]
impl SplObjectStorage {
    #[php(deprecated(since = "8.5", message = "use method SplObjectStorage::offsetSet() instead"))]
    fn attach(vm: &mut Vm, this: &Object, object: &Object, #[default(null)] info: &Value) -> Result {
        attach(vm, this, object, info.clone())
    }

    #[php(deprecated(since = "8.5", message = "use method SplObjectStorage::offsetUnset() instead"))]
    fn detach(vm: &mut Vm, this: &Object, object: &Object) -> Result {
        detach(vm, this, object)
    }

    #[php(deprecated(since = "8.5", message = "use method SplObjectStorage::offsetExists() instead"))]
    fn contains(vm: &mut Vm, this: &Object, object: &Object) -> Result<bool> {
        contains(vm, this, object)
    }

    fn add_all(vm: &mut Vm, this: &Object, #[ty("SplObjectStorage")] storage: &Object) -> Result<usize> {
        entries(storage).into_iter().try_for_each(|(object, info)| attach(vm, this, &object, info))?;
        with(this, |storage: &mut Storage| storage.index = 0);
        Ok(len(this))
    }

    fn remove_all(vm: &mut Vm, this: &Object, #[ty("SplObjectStorage")] storage: &Object) -> Result<usize> {
        entries(storage).iter().try_for_each(|(object, _)| detach(vm, this, object))?;
        Ok(len(this))
    }

    fn remove_all_except(vm: &mut Vm, this: &Object, #[ty("SplObjectStorage")] storage: &Object) -> Result<usize> {
        for (object, _) in entries(this) {
            if !contains(vm, storage, &object)? {
                detach(vm, this, &object)?;
            }
        }
        Ok(len(this))
    }

    fn get_info(this: &Object) -> Value {
        with(this, |storage: &mut Storage| storage.current_key().map(|key| storage.info((&key).into()))).into()
    }

    fn set_info(this: &Object, info: &Value) {
        with(this, |storage: &mut Storage| storage.current_key().map(|key| storage.set_info(&key, info.clone())));
    }

    /// Objects are not counted into, so the mode changes nothing.
    fn count(
        this: &Object,
        #[default(0)]
        #[constant("COUNT_NORMAL")]
        _mode: i64,
    ) -> usize {
        len(this)
    }

    fn rewind(this: &Object) {
        with(this, |storage: &mut Storage| (storage.cursor, storage.index) = Default::default());
    }

    fn valid(this: &Object) -> bool {
        with(this, |storage: &mut Storage| storage.cursor.position(&storage.objects).is_some())
    }

    fn key(this: &Object) -> i64 {
        with(this, |storage: &mut Storage| storage.index)
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Object> {
        let current =
            with(this, |storage: &mut Storage| storage.cursor.element(&storage.objects)?.1.as_object().cloned());
        current.ok_or_else(|| vm.throw_new("RuntimeException", "Called current() on invalid iterator"))
    }

    fn next(this: &Object) {
        with(this, |storage: &mut Storage| {
            storage.cursor.advance(&storage.objects);
            storage.index += 1;
        });
    }

    fn seek(vm: &mut Vm, this: &Object, offset: i64) -> Result {
        if !(0..len(this) as i64).contains(&offset) {
            return Err(vm.throw_new("OutOfBoundsException", format_args!("Seek position {offset} is out of range")));
        }
        Self::rewind(this);
        (0..offset).for_each(|_| Self::next(this));
        Ok(())
    }

    fn unserialize(vm: &mut Vm, this: &Object, data: &[u8]) -> Result {
        legacy_format::read(vm, data, |vm, reader| {
            for _ in 0..value_after(vm, reader, "x:")?.as_int().filter(|&count| count >= 0)? {
                reader.rest().first().filter(|kind| b"OCr".contains(kind))?;
                let object = value_after(vm, reader, "")?;
                let info = if reader.skip(b",") { value_after(vm, reader, "")? } else { Value::NULL };
                attach(vm, this, object.as_object()?, info).ok()?;
                reader.skip(b";").then_some(())?;
            }
            let members = value_after(vm, reader, "m:")?.into_array()?;
            restore_properties(vm, this, &members).ok()
        })
    }

    fn serialize(vm: &mut Vm, this: &Object) -> Result<Str> {
        let (mut parts, mut separator) = (Vec::from([("x:", len(this).into())]), "");
        for (object, info) in entries(this) {
            parts.extend([(core::mem::replace(&mut separator, ";"), object.into()), (",", info)]);
        }
        parts.push((if separator.is_empty() { "m:" } else { ";m:" }, Vm::stored_properties(this).into()));
        legacy_format::write(vm, parts)
    }

    fn offset_exists(vm: &mut Vm, this: &Object, #[ty("")] object: &Value) -> Result<bool> {
        let object = object_argument(vm, "offsetExists", object)?;
        contains(vm, this, object)
    }

    fn offset_get(vm: &mut Vm, this: &Object, #[ty("")] object: &Value) -> Result<Value> {
        let key = object_argument(vm, "offsetGet", object).and_then(|object| key_of(vm, this, object))?;
        let info = with(this, |storage: &mut Storage| {
            storage.infos.get(&key).cloned().or_else(|| storage.objects.contains(&key).then_some(Value::NULL))
        });
        info.ok_or_else(|| vm.throw_new("UnexpectedValueException", "Object not found"))
    }

    fn offset_set(vm: &mut Vm, this: &Object, #[ty("")] object: &Value, #[default(null)] info: &Value) -> Result {
        let object = object_argument(vm, "offsetSet", object)?;
        attach(vm, this, object, info.clone())
    }

    fn offset_unset(vm: &mut Vm, this: &Object, #[ty("")] object: &Value) -> Result {
        let object = object_argument(vm, "offsetUnset", object)?;
        detach(vm, this, object)
    }

    fn get_hash(_this: &Object, object: &Object) -> Str {
        alloc::format!("{:016x}{:016x}", object.id(), 0).into()
    }

    fn __serialize(this: &Object) -> Array {
        let flat = entries(this).into_iter().flat_map(|(object, info)| [object.into(), info]).collect();
        Array::from_iter([flat, Vm::stored_properties(this)])
    }

    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        let [Some(View::Array(flat)), Some(View::Array(members))] =
            [0, 1].map(|index| data.get(index).map(Value::view))
        else {
            return Err(ill_typed_data(vm));
        };
        if flat.len() % 2 != 0 {
            return Err(vm.throw_new("UnexpectedValueException", "Odd number of elements"));
        }
        for (object, info) in flat.values().step_by(2).zip(flat.values().skip(1).step_by(2)) {
            let object = object
                .target()
                .as_object()
                .ok_or_else(|| vm.throw_new("UnexpectedValueException", "Non-object key"))?;
            attach(vm, this, object, info.copied())?;
        }
        restore_properties(vm, this, members)
    }

    fn __debug_info(this: &Object) -> Array {
        describe(this)
    }
}

pub fn len(this: &Object) -> usize {
    with(this, |storage: &mut Storage| storage.objects.len())
}
