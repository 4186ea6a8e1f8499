//! `ArrayObject` and `ArrayIterator`: an array, or an object's public properties, behind an object.

pub mod classes;
mod elements;
mod properties;

use alloc::boxed::Box;

use phpr_engine::access::{ObjectIterator, mangled_name};
use phpr_engine::class::{ObjectHandlers, Purpose};
use phpr_engine::prelude::*;

use crate::cursor::Cursor;
use crate::state::{iterates_natively, with};

const STD_PROP_LIST: i64 = 1;
const ARRAY_AS_PROPS: i64 = 2;
/// The flags that scripts may set.
const PUBLIC_FLAGS: i64 = 0xFFFF;
/// In serialized flags: the object wraps its own properties.
const WRAPS_ITSELF: i64 = 0x100_0000;

#[derive(Clone)]
struct Wrapper {
    /// An array; another wrapper, whose storage this shares; any other object; or null for its own properties.
    storage: Value,
    flags: i64,
    iterator_class: Option<&'static Class>,
    cursor: Cursor,
    is_sorting: bool,
}

impl Default for Wrapper {
    fn default() -> Self {
        Self {
            storage: Array::new().into(),
            flags: 0,
            iterator_class: None,
            cursor: Cursor::default(),
            is_sorting: false,
        }
    }
}

impl NativeData for Wrapper {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.storage);
    }

    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(Wrapper { cursor: Cursor::default(), is_sorting: false, ..self.clone() }))
    }
}

fn is_wrapper(object: &Object) -> bool {
    core::ptr::eq(object.class().handlers, &HANDLERS)
}

/// Where a wrapper's elements really are.
enum Home {
    /// In this wrapper's own array.
    Array(Object),
    Properties(Object),
}

impl Home {
    #[inline]
    fn of(this: &Object) -> Home {
        let mut wrapper = this.clone();
        loop {
            match with(&wrapper, |state: &mut Wrapper| (state.storage.tag(), state.storage.as_object().cloned())) {
                (Tag::Array, _) => return Home::Array(wrapper),
                (_, Some(inner)) if is_wrapper(&inner) => wrapper = inner,
                (_, inner) => return Home::Properties(inner.unwrap_or(wrapper)),
            }
        }
    }

    /// A share of the elements. Drop it before changing them, or they are copied.
    #[inline]
    fn table(&self) -> Array {
        match self {
            Home::Array(owner) => {
                with(owner, |state: &mut Wrapper| state.storage.as_array().cloned().unwrap_or_default())
            }
            Home::Properties(object) if object.class().slots.is_empty() => Vm::stored_properties(object),
            Home::Properties(object) => {
                let mut public = Array::new();
                for (key, value) in &Vm::stored_properties(object) {
                    if !matches!(key, KeyRef::Str(name) if name.first() == Some(&0)) {
                        public.set(key, value.clone());
                    }
                }
                public
            }
        }
    }

    /// Changes the table that has, or would get, `key`. `change` must not run PHP code.
    #[inline]
    fn change<T: Default>(&self, key: Option<&Key>, change: impl FnOnce(&mut Array) -> T) -> T {
        let object = match self {
            Home::Array(owner) => {
                return with(owner, |state: &mut Wrapper| state.storage.as_array_mut().map(change).unwrap_or_default());
            }
            Home::Properties(object) => object,
        };
        let slot_of = |name: &Str| object.class().slots.iter().position(|&property| mangled_name(property) == *name);
        let Some((name, slot)) =
            key.and_then(|key| if let Key::Str(name) = key { Some((name, slot_of(name)? as u32)) } else { None })
        else {
            return object.with_dynamic_properties(change);
        };
        // A declared property is lent out as a table of one.
        let (mut lent, value) = (Array::new(), object.replace_slot(slot, Value::UNDEF));
        if !value.is_undef() {
            lent.set(name, value);
        }
        let result = change(&mut lent);
        object.replace_slot(slot, lent.remove(name).unwrap_or(Value::absent(phpr_engine::value::Absence::Unset)));
        result
    }
}

/// Works on the iterator's cursor and the elements that it is in.
#[inline]
fn with_cursor<T>(this: &Object, action: impl Fn(&mut Cursor, &Array) -> T) -> T {
    let own = with(this, |Wrapper { storage, cursor, .. }| storage.as_array().map(|table| action(cursor, table)));
    own.unwrap_or_else(|| {
        let table = Home::of(this).table();
        with(this, |state: &mut Wrapper| action(&mut state.cursor, &table))
    })
}

fn array_copy(this: &Object) -> Array {
    match Home::of(this) {
        Home::Properties(object) => Vm::stored_properties(&object),
        home => home.table(),
    }
}

/// Makes `this` wrap `source`. A wrapper is shared.
fn wrap(vm: &mut Vm, this: &Object, source: &Value) -> Result {
    let storage = match source.as_object() {
        None => source.clone(),
        Some(object) => {
            let class = vm.activations().next().and_then(|active| active.frame.func.scope).unwrap_or(this.class());
            vm.function_deprecated(format_args!(
                "Using an object as a backing array for {class} is deprecated, as it allows violating class \
                 constraints and invariants"
            ));
            vm.check()?;
            wrapped_object(vm, this, object)?
        }
    };
    with(this, |state: &mut Wrapper| (state.storage, state.cursor) = (storage, Cursor::default()));
    Ok(())
}

fn wrapped_object(vm: &mut Vm, this: &Object, object: &Object) -> Result<Value> {
    let (class, own) = (object.class(), this.class());
    let inner = |outer: &Object| outer.native::<Wrapper>().and_then(|state| state.storage.as_object().cloned());
    let message = if object.is_same(this) {
        return Ok(Value::NULL);
    } else if is_wrapper(object) {
        let leads_back = core::iter::successors(inner(object), inner).any(|link| link.is_same(this));
        return Ok(if leads_back { array_copy(object).into() } else { object.into() });
    } else if class.decl.kind == phpr_engine::bytecode::ClassKind::Enum {
        alloc::format!("Enums are not compatible with {own}")
    } else if class.handlers.properties.is_some() {
        alloc::format!("Overloaded object of type {class} is not compatible with {own}")
    } else {
        return vm.initialized(object).map(Value::from);
    };
    Err(vm.throw_new("InvalidArgumentException", message))
}

/// `foreach` over an `ArrayIterator` whose methods are its own.
struct Pass {
    iterator: Object,
    by_reference: bool,
}

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&(&self.iterator).into());
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        with(&self.iterator, |state: &mut Wrapper| state.cursor = Cursor::default());
        Ok(())
    }

    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        if !self.by_reference {
            return Ok(with_cursor(&self.iterator, |cursor, table| {
                cursor.element(table).map(|(_, value)| value.copied())
            }));
        }
        let key = with_cursor(&self.iterator, |cursor, table| cursor.element(table).map(|(key, _)| key.to_key()));
        let Some(key) = key else { return Ok(None) };
        Ok(match Home::of(&self.iterator) {
            Home::Properties(object) => vm.property_references(&object)?.get(&key).cloned(),
            home => home.change(None, |table| Some(table.get_mut(&key)?.make_reference().into())),
        })
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(with_cursor(&self.iterator, |cursor, table| cursor.element(table).map(|(key, _)| key.to_key())).into())
    }

    fn next(&mut self, _: &mut Vm) -> Result {
        with_cursor(&self.iterator, Cursor::advance);
        Ok(())
    }
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(|_, this, purpose| {
        let shows_elements = matches!(purpose, Purpose::ArrayCast | Purpose::Export | Purpose::Json)
            && with(this, |state: &mut Wrapper| state.flags & STD_PROP_LIST == 0);
        Ok(shows_elements.then(|| array_copy(this)))
    }),
    compare: Some(|vm, left, right| {
        let elements = |value: &Value| value.as_object().filter(|object| is_wrapper(object)).map(array_copy);
        let order = match (elements(left), elements(right)) {
            (Some(left), Some(right)) => vm.compare(&left.into(), &right.into())?,
            _ => core::cmp::Ordering::Equal,
        };
        Ok(Some(if order.is_eq() { vm.compare_ordinarily(left, right)? } else { order }))
    }),
    duplicate: Some(|_, this| {
        let copy = phpr_engine::class::copy_of(this);
        if with(this, |state: &mut Wrapper| !state.storage.is_null()) {
            // A copy of an iterator goes over the same elements; a copy of an `ArrayObject` has its own.
            let storage = if this.class().magic.iterator.is_some() { this.into() } else { array_copy(this).into() };
            with(&copy, |state: &mut Wrapper| state.storage = storage);
        }
        Ok(copy)
    }),
    iterate: Some(|vm, this, by_reference| {
        let current = this.class().magic.iterator.map(|methods| methods.current);
        if by_reference && current.is_some_and(|current| current.builtin.is_none()) {
            return Err(vm.error("An iterator cannot be used with foreach by reference"));
        }
        let pass = || Box::new(Pass { iterator: this.clone(), by_reference }) as Box<dyn ObjectIterator>;
        Ok((iterates_natively(this) || by_reference && current.is_some()).then(pass))
    }),
    overload: Some(&properties::OVERLOAD),
    elements: Some(&elements::HANDLERS),
    ..ObjectHandlers::DEFAULT
};
