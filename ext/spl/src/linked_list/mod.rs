//! `SplDoublyLinkedList`, `SplQueue` and `SplStack`.

mod list;

use alloc::boxed::Box;

use list::{DELETE, Element, FROZEN, LIFO, List, ListCursor};
use phpr_engine::access::ObjectIterator;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::legacy_format::{self, value_after};
use crate::state::{debug_info, ill_typed_data, iterates_natively, reserve_growth, restore_properties, with};

struct Pass {
    list: Object,
    cursor: ListCursor,
    flags: i64,
}

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&(&self.list).into());
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        self.cursor = with(&self.list, |list| ListCursor::first(list, self.flags));
        Ok(())
    }

    fn current(&mut self, _: &mut Vm) -> Result<Option<Value>> {
        Ok(self.cursor.is_valid().then(|| with(&self.list, |list| self.cursor.value(list))))
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(self.cursor.key.into())
    }

    fn next(&mut self, _: &mut Vm) -> Result {
        self.cursor = with(&self.list, |list| self.cursor.advanced(list, self.flags));
        Ok(())
    }
}

const fn handlers<const FLAGS: i64>() -> ObjectHandlers {
    ObjectHandlers {
        create: Some(|_, this| {
            with(this, |list: &mut List| list.flags = FLAGS);
            Ok(())
        }),
        iterate: Some(|vm, this, by_reference| {
            if by_reference {
                return Err(vm.error("An iterator cannot be used with foreach by reference"));
            }
            let flags = with(this, |list: &mut List| list.flags);
            let pass = Pass { list: this.clone(), cursor: ListCursor::default(), flags };
            Ok(iterates_natively(this).then(|| Box::new(pass) as Box<dyn ObjectIterator>))
        }),
        ..ObjectHandlers::DEFAULT
    }
}

static LIST_HANDLERS: ObjectHandlers = handlers::<0>();
static QUEUE_HANDLERS: ObjectHandlers = handlers::<FROZEN>();
static STACK_HANDLERS: ObjectHandlers = handlers::<{ FROZEN | LIFO }>();

#[inline(always)]
fn insert(vm: &mut Vm, this: &Object, value: &Value, put: impl FnOnce(&mut List, Element)) -> Result {
    let full = with(this, |list: &mut List| {
        let element = list.element(value);
        put(list, element);
        (list.elements.len() == list.elements.capacity()).then_some(list.elements.len())
    });
    full.map_or(Ok(()), |len| reserve_growth::<Element>(vm, len))
}

#[inline(always)]
fn from_end(vm: &mut Vm, this: &Object, verb: &str, take: impl FnOnce(&mut List) -> Option<Element>) -> Result<Value> {
    let empty = || vm.throw_new("RuntimeException", format_args!("Can't {verb} an empty datastructure"));
    with(this, take).map(|(value, _)| value).ok_or_else(empty)
}

/// The parameter is declared with no type, but is read as an integer.
fn index_of(vm: &mut Vm, index: &Value, expected: &str) -> Result<i64> {
    if index.is_null() {
        vm.function_deprecated(format_args!("Passing null to parameter #1 ($index) of type {expected} is deprecated"));
        return vm.check().map(|()| 0);
    }
    let converted = index.as_int().or_else(|| vm.diagnosed(|diagnostics| ops::weak_int(index, diagnostics)));
    converted.ok_or_else(|| {
        vm.argument_type_error(1, format_args!("must be of type {expected}, {} given", ops::value_name(index)))
    })
}

fn out_of_range(vm: &mut Vm) -> Throw {
    vm.argument_exception("OutOfRangeException", 1, "is out of range")
}

fn at_index<T>(vm: &mut Vm, this: &Object, index: i64, action: impl FnOnce(&mut List, usize) -> T) -> Result<T> {
    with(this, |list: &mut List| list.place_of(index).map(|place| action(list, place))).ok_or_else(|| out_of_range(vm))
}

pub struct SplDoublyLinkedList;

#[php_class(implements("Iterator", "Countable", "ArrayAccess", "Serializable"), handlers = LIST_HANDLERS)]
impl SplDoublyLinkedList {
    const IT_MODE_LIFO: i64 = LIFO;
    const IT_MODE_FIFO: i64 = 0;
    const IT_MODE_DELETE: i64 = DELETE;
    const IT_MODE_KEEP: i64 = 0;

    fn add(vm: &mut Vm, this: &Object, index: i64, value: &Value) -> Result {
        let len = Self::count(this);
        let place = if index == len as i64 { len } else { at_index(vm, this, index, |_, place| place)? };
        insert(vm, this, value, |list, element| list.elements.insert(place, element))
    }

    fn pop(vm: &mut Vm, this: &Object) -> Result<Value> {
        from_end(vm, this, "pop from", |list| list.elements.pop_back())
    }

    fn shift(vm: &mut Vm, this: &Object) -> Result<Value> {
        from_end(vm, this, "shift from", |list| list.elements.pop_front())
    }

    fn push(vm: &mut Vm, this: &Object, value: &Value) -> Result {
        insert(vm, this, value, |list, element| list.elements.push_back(element))
    }

    fn unshift(vm: &mut Vm, this: &Object, value: &Value) -> Result {
        insert(vm, this, value, |list, element| list.elements.push_front(element))
    }

    fn top(vm: &mut Vm, this: &Object) -> Result<Value> {
        from_end(vm, this, "peek at", |list| list.elements.back().cloned())
    }

    fn bottom(vm: &mut Vm, this: &Object) -> Result<Value> {
        from_end(vm, this, "peek at", |list| list.elements.front().cloned())
    }

    fn __debug_info(this: &Object) -> Array {
        let state = [("flags", Self::get_iterator_mode(this).into()), ("dllist", Self::to_array(this).into())];
        debug_info(this, "SplDoublyLinkedList", state)
    }

    fn count(this: &Object) -> usize {
        with(this, |list: &mut List| list.elements.len())
    }

    fn is_empty(vm: &mut Vm, this: &Object) -> Result<bool> {
        match this.class().magic.count.filter(|count| count.builtin.is_none()) {
            Some(count) => vm.call_method(this, count, &[]).map(|count| vm.to_int(&count) == 0),
            None => Ok(Self::count(this) == 0),
        }
    }

    fn to_array(this: &Object) -> Array {
        with(this, |list: &mut List| list.to_array())
    }

    fn set_iterator_mode(vm: &mut Vm, this: &Object, mode: i64) -> Result<i64> {
        let old = Self::get_iterator_mode(this);
        if old & FROZEN != 0 && (old ^ mode) & LIFO != 0 {
            let message = "Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen";
            return Err(vm.throw_new("RuntimeException", message));
        }
        let flags = mode & (LIFO | DELETE) | old & FROZEN;
        with(this, |list: &mut List| list.flags = flags);
        Ok(flags)
    }

    fn get_iterator_mode(this: &Object) -> i64 {
        with(this, |list: &mut List| list.flags)
    }

    fn offset_exists(vm: &mut Vm, this: &Object, #[ty("")] index: &Value) -> Result<bool> {
        Ok((0..Self::count(this) as i64).contains(&index_of(vm, index, "int")?))
    }

    fn offset_get(vm: &mut Vm, this: &Object, #[ty("")] index: &Value) -> Result<Value> {
        let index = index_of(vm, index, "int")?;
        at_index(vm, this, index, |list, place| list.elements[place].0.clone())
    }

    fn offset_set(vm: &mut Vm, this: &Object, #[ty("")] index: &Value, value: &Value) -> Result {
        if index.is_null() {
            return Self::push(vm, this, value);
        }
        let index = index_of(vm, index, "?int")?;
        at_index(vm, this, index, |list, place| list.elements[place].0.set(value.clone()))
    }

    fn offset_unset(vm: &mut Vm, this: &Object, #[ty("")] index: &Value) -> Result {
        let index = index_of(vm, index, "int")?;
        at_index(vm, this, index, List::unlink)
    }

    fn rewind(this: &Object) {
        with(this, |list: &mut List| list.cursor = ListCursor::first(list, list.flags));
    }

    fn current(this: &Object) -> Value {
        with(this, |list: &mut List| list.cursor.value(list))
    }

    fn key(this: &Object) -> i64 {
        with(this, |list: &mut List| list.cursor.key)
    }

    fn prev(this: &Object) {
        with(this, |list: &mut List| list.cursor = list.cursor.advanced(list, list.flags ^ LIFO));
    }

    fn next(this: &Object) {
        with(this, |list: &mut List| list.cursor = list.cursor.advanced(list, list.flags));
    }

    fn valid(this: &Object) -> bool {
        with(this, |list: &mut List| list.cursor.is_valid())
    }

    fn unserialize(vm: &mut Vm, this: &Object, data: &[u8]) -> Result {
        legacy_format::read(vm, data, |vm, reader| {
            let flags = value_after(vm, reader, "")?.as_int()?;
            with(this, |list: &mut List| (list.elements, list.flags) = (Default::default(), flags));
            while !reader.rest().is_empty() {
                let value = value_after(vm, reader, ":")?;
                Self::push(vm, this, &value).ok()?;
            }
            Some(())
        })
    }

    fn serialize(vm: &mut Vm, this: &Object) -> Result<Str> {
        let (flags, elements) = (Self::get_iterator_mode(this).into(), Self::to_array(this));
        legacy_format::write(vm, [("", flags)].into_iter().chain(elements.values().map(|value| (":", value.clone()))))
    }

    fn __serialize(this: &Object) -> Array {
        let flags = Value::from(Self::get_iterator_mode(this));
        Array::from_iter([flags, Self::to_array(this).into(), Vm::stored_properties(this).into()])
    }

    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        let [Some(View::Int(flags)), Some(View::Array(elements)), Some(View::Array(members))] =
            [0, 1, 2].map(|index| data.get(index).map(Value::view))
        else {
            return Err(ill_typed_data(vm));
        };
        with(this, |list: &mut List| list.flags = flags);
        elements.values().try_for_each(|value| Self::push(vm, this, value))?;
        restore_properties(vm, this, members)
    }
}

pub struct SplQueue;

#[php_class(extends = "SplDoublyLinkedList", handlers = QUEUE_HANDLERS)]
impl SplQueue {
    fn enqueue(vm: &mut Vm, this: &Object, value: &Value) -> Result {
        SplDoublyLinkedList::push(vm, this, value)
    }

    fn dequeue(vm: &mut Vm, this: &Object) -> Result<Value> {
        SplDoublyLinkedList::shift(vm, this)
    }
}

pub struct SplStack;

#[php_class(extends = "SplDoublyLinkedList", handlers = STACK_HANDLERS)]
impl SplStack {}
