//! The methods of `ArrayObject`, `ArrayIterator` and `RecursiveArrayIterator`.

use phpr_engine::prelude::*;
use phpr_ext_arrays::sort::{Collation, Direction, Order, SORT_REGULAR, Subject};

use super::{HANDLERS, Home, PUBLIC_FLAGS, WRAPS_ITSELF, Wrapper, array_copy, elements, is_wrapper, with_cursor, wrap};
use crate::cursor::Cursor;
use crate::legacy_format::{self, value_after};
use crate::state::{debug_info, ill_typed_data, restore_properties, with};

fn flags_of(this: &Object) -> i64 {
    with(this, |state: &mut Wrapper| state.flags)
}

fn construct(vm: &mut Vm, frame: &Frame, this: &Object, array: &Value, flags: i64) -> Result {
    let inherited = array.as_object().filter(|other| frame.argc == 1 && is_wrapper(other)).map(flags_of);
    with(this, |state: &mut Wrapper| state.flags = inherited.unwrap_or(flags) & PUBLIC_FLAGS);
    wrap(vm, this, array)
}

fn iterator_class_named(vm: &mut Vm, name: &Str) -> Result<Option<&'static Class>> {
    let base = vm.builtin_class(ArrayIterator::CLASS);
    Ok(vm.find_class(name)?.filter(|class| class.is_a(base)))
}

fn set_iterator_class(vm: &mut Vm, this: &Object, position: usize, name: &Str) -> Result {
    let class = iterator_class_named(vm, name)?.ok_or_else(|| {
        vm.argument_type_error(position, format_args!("must be a class name derived from ArrayIterator, {name} given"))
    })?;
    with(this, |state: &mut Wrapper| state.iterator_class = Some(class));
    Ok(())
}

fn restore(vm: &mut Vm, this: &Object, data: &Array) -> Result {
    let [flags, storage, members, class] = [0, 1, 2, 3].map(|index| data.get(index).map(Value::target));
    let (Some(flags), Some(storage), Some(members)) =
        (flags.and_then(Value::as_int), storage, members.and_then(Value::as_array))
    else {
        return Err(ill_typed_data(vm));
    };
    if class.is_some_and(|class| !matches!(class.view(), View::Null | View::Str(_))) {
        return Err(ill_typed_data(vm));
    }
    with(this, |state: &mut Wrapper| state.flags = flags & PUBLIC_FLAGS);
    match storage.view() {
        _ if flags & WRAPS_ITSELF != 0 => with(this, |state: &mut Wrapper| state.storage = Value::NULL),
        View::Array(_) | View::Object(_) => wrap(vm, this, storage)?,
        _ => return Err(vm.throw_new("InvalidArgumentException", "Passed variable is not an array or object")),
    }
    restore_properties(vm, this, members)?;
    let Some(name) = class.and_then(Value::as_str) else { return Ok(()) };
    let Some(class) = iterator_class_named(vm, name)? else {
        let fault = match vm.loaded_class(name) {
            Some(_) => "this class does not implement the Iterator interface",
            None => "no such class exists",
        };
        let message = format_args!("Cannot deserialize ArrayObject with iterator class '{name}'; {fault}");
        return Err(vm.throw_new("InvalidArgumentException", message));
    };
    with(this, |state: &mut Wrapper| state.iterator_class = Some(class));
    Ok(())
}

fn ascending(collation: Collation) -> Order<'static> {
    Order::Collated(collation, Direction::Ascending)
}

/// Declares a class with its own methods, and those that both wrappers have.
macro_rules! wrapper_class {
    (#[$class:meta] impl $name:ident { $($own:tt)* }) => {
        pub struct $name;

        #[$class]
        impl $name {
            const STD_PROP_LIST: i64 = super::STD_PROP_LIST;
            const ARRAY_AS_PROPS: i64 = super::ARRAY_AS_PROPS;

            $($own)*

            fn offset_exists(vm: &mut Vm, this: &Object, key: &Value) -> Result<bool> {
                Ok(elements::find(vm, this, key)?.is_some())
            }

            fn offset_get(vm: &mut Vm, this: &Object, key: &Value) -> Result<Value> {
                elements::read(vm, this, key)
            }

            fn offset_set(vm: &mut Vm, this: &Object, key: &Value, value: &Value) -> Result {
                elements::write(vm, this, Some(key), value.clone())
            }

            fn offset_unset(vm: &mut Vm, this: &Object, key: &Value) -> Result {
                elements::unset(vm, this, key)
            }

            fn append(vm: &mut Vm, this: &Object, value: &Value) -> Result {
                if let Home::Properties(_) = Home::of(this) {
                    return Err(vm.error(format_args!("Cannot append properties to objects, use {}::offsetSet() instead", stringify!($name))));
                }
                match this.class().magic.array_access.filter(|methods| methods.set.builtin.is_none()) {
                    Some(methods) => vm.call_method(this, methods.set, &[Value::NULL, value.clone()]).map(drop),
                    None => elements::write(vm, this, None, value.clone()),
                }
            }

            fn get_array_copy(this: &Object) -> Array {
                array_copy(this)
            }

            fn count(this: &Object) -> usize {
                Home::of(this).table().len()
            }

            fn get_flags(this: &Object) -> i64 {
                flags_of(this)
            }

            fn set_flags(this: &Object, flags: i64) {
                with(this, |state: &mut Wrapper| state.flags = flags & PUBLIC_FLAGS);
            }

            #[php(returns = "true")]
            fn asort(vm: &mut Vm, this: &Object, #[default(SORT_REGULAR)] #[constant("SORT_REGULAR")] flags: i64) -> Result<bool> {
                elements::sort(vm, this, "asort", Subject::Elements, ascending(Collation::from_flags(flags)))
            }

            #[php(returns = "true")]
            fn ksort(vm: &mut Vm, this: &Object, #[default(SORT_REGULAR)] #[constant("SORT_REGULAR")] flags: i64) -> Result<bool> {
                elements::sort(vm, this, "ksort", Subject::Keys, ascending(Collation::from_flags(flags)))
            }

            #[php(returns = "true")]
            fn uasort(vm: &mut Vm, this: &Object, callback: &Callable) -> Result<bool> {
                elements::sort(vm, this, "uasort", Subject::Elements, Order::Callback(callback))
            }

            #[php(returns = "true")]
            fn uksort(vm: &mut Vm, this: &Object, callback: &Callable) -> Result<bool> {
                elements::sort(vm, this, "uksort", Subject::Keys, Order::Callback(callback))
            }

            #[php(returns = "true")]
            fn natsort(vm: &mut Vm, this: &Object) -> Result<bool> {
                elements::sort(vm, this, "natsort", Subject::Elements, ascending(Collation::Natural))
            }

            #[php(returns = "true")]
            fn natcasesort(vm: &mut Vm, this: &Object) -> Result<bool> {
                elements::sort(vm, this, "natcasesort", Subject::Elements, ascending(Collation::CaselessNatural))
            }

            fn unserialize(vm: &mut Vm, this: &Object, data: &[u8]) -> Result {
                elements::require_unsorted(vm, this)?;
                legacy_format::read(vm, data, |vm, reader| {
                    let flags = value_after(vm, reader, "x:")?.as_int()?;
                    let mut storage = Value::NULL;
                    if flags & WRAPS_ITSELF == 0 {
                        reader.rest().first().filter(|kind| b"aOCr".contains(kind))?;
                        storage = value_after(vm, reader, "").filter(|value| matches!(value.tag(), Tag::Array | Tag::Object))?;
                        reader.skip(b";").then_some(())?;
                    }
                    let members = value_after(vm, reader, "m:").filter(|members| members.tag() == Tag::Array)?;
                    restore(vm, this, &Array::from_iter([flags.into(), storage, members])).ok()
                })
            }

            fn serialize(vm: &mut Vm, this: &Object) -> Result<Str> {
                let data = Self::__serialize(this);
                let [flags, storage, members] = [0, 1, 2].map(|index| data.get(index).cloned().unwrap_or_default());
                match storage.is_null() {
                    true => legacy_format::write(vm, [("x:", flags), ("m:", members)]),
                    false => legacy_format::write(vm, [("x:", flags), ("", storage), (";m:", members)]),
                }
            }

            fn __serialize(this: &Object) -> Array {
                let Wrapper { storage, flags, iterator_class, .. } = with(this, |state: &mut Wrapper| state.clone());
                let flags = if storage.is_null() { flags | WRAPS_ITSELF } else { flags };
                let class = iterator_class.map(Class::name).filter(|&name| *name != "ArrayIterator");
                Array::from_iter([flags.into(), storage, Vm::stored_properties(this).into(), class.into()])
            }

            fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
                restore(vm, this, data)
            }

            fn __debug_info(this: &Object) -> Array {
                let storage = with(this, |state: &mut Wrapper| state.storage.clone());
                debug_info(this, stringify!($name), (!storage.is_null()).then_some(("storage", storage)))
            }
        }
    };
}

wrapper_class! {
    #[php_class(implements("IteratorAggregate", "ArrayAccess", "Serializable", "Countable"), handlers = HANDLERS)]
    impl ArrayObject {
        fn __construct(
            vm: &mut Vm,
            frame: &Frame,
            this: &Object,
            #[ty("array|object")] #[default([])] array: &Value,
            #[default(0)] flags: i64,
            #[default("ArrayIterator")] #[constant("ArrayIterator::class")] iterator_class: &Str,
        ) -> Result {
            if frame.argc > 2 {
                set_iterator_class(vm, this, 3, iterator_class)?;
            }
            construct(vm, frame, this, array, flags)
        }

        #[php(returns = "Iterator")]
        fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
            let (flags, iterator_class) = with(this, |state: &mut Wrapper| (state.flags, state.iterator_class));
            let class = iterator_class.unwrap_or_else(|| vm.builtin_class(ArrayIterator::CLASS));
            let iterator = vm.instantiate(class)?;
            with(&iterator, |state| *state = Wrapper { storage: this.into(), flags, ..Wrapper::default() });
            Ok(iterator)
        }

        fn exchange_array(vm: &mut Vm, this: &Object, #[ty("array|object")] array: &Value) -> Result<Array> {
            elements::require_unsorted(vm, this)?;
            let old = array_copy(this);
            let inherited = array.as_object().filter(|other| is_wrapper(other)).map_or(0, flags_of);
            with(this, |state: &mut Wrapper| state.flags |= inherited);
            wrap(vm, this, array).map(|()| old)
        }

        fn set_iterator_class(vm: &mut Vm, this: &Object, iterator_class: &Str) -> Result {
            set_iterator_class(vm, this, 1, iterator_class)
        }

        fn get_iterator_class(this: &Object) -> Str {
            with(this, |state: &mut Wrapper| state.iterator_class).map_or(static_str!("ArrayIterator"), |class| class.name().clone())
        }
    }
}

wrapper_class! {
    #[php_class(implements("SeekableIterator", "ArrayAccess", "Serializable", "Countable"), handlers = HANDLERS)]
    impl ArrayIterator {
        fn __construct(
            vm: &mut Vm,
            frame: &Frame,
            this: &Object,
            #[ty("array|object")] #[default([])] array: &Value,
            #[default(0)] flags: i64,
        ) -> Result {
            construct(vm, frame, this, array, flags)
        }

        fn rewind(this: &Object) {
            with(this, |state: &mut Wrapper| state.cursor = Cursor::default());
        }

        fn current(this: &Object) -> Value {
            with_cursor(this, |cursor, table| cursor.element(table).map(|(_, value)| value.copied())).into()
        }

        #[php(returns = "string|int|null")]
        fn key(this: &Object) -> Value {
            with_cursor(this, |cursor, table| cursor.element(table).map(|(key, _)| key.to_key())).into()
        }

        fn next(this: &Object) {
            with_cursor(this, Cursor::advance);
        }

        fn valid(this: &Object) -> bool {
            with_cursor(this, |cursor, table| cursor.position(table).is_some())
        }

        fn seek(vm: &mut Vm, this: &Object, offset: i64) -> Result {
            let is_found = offset >= 0 && with_cursor(this, |cursor, table| {
                *cursor = Cursor::default();
                (0..offset.min(table.len() as i64)).for_each(|_| cursor.advance(table));
                cursor.position(table).is_some()
            });
            if !is_found {
                return Err(vm.throw_new("OutOfBoundsException", format_args!("Seek position {offset} is out of range")));
            }
            Ok(())
        }
    }
}

pub struct RecursiveArrayIterator;

#[php_class(extends = "ArrayIterator", implements("RecursiveIterator"))]
impl RecursiveArrayIterator {
    const CHILD_ARRAYS_ONLY: i64 = 4;

    fn has_children(this: &Object) -> bool {
        match ArrayIterator::current(this).tag() {
            Tag::Object => flags_of(this) & Self::CHILD_ARRAYS_ONLY == 0,
            tag => tag == Tag::Array,
        }
    }

    #[php(returns = "?RecursiveArrayIterator")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let (element, flags) = (ArrayIterator::current(this), flags_of(this));
        match element.as_object() {
            _ if !ArrayIterator::valid(this) => Ok(None),
            Some(_) if flags & Self::CHILD_ARRAYS_ONLY != 0 => Ok(None),
            Some(object) if object.class().is_a(this.class()) => Ok(Some(object.clone())),
            _ => vm.construct(this.class(), &[element, flags.into()]).map(Some),
        }
    }
}
