//! Closure objects: making them and reading them.

use core::ptr::{self, NonNull};

use phpr_bytecode::FunctionFlags;
use phpr_value::{Array, Object, ObjectFlags, Value};

use super::{Closure, closure_slot};
use crate::{Callable, Class, Func, ObjectExt, Vm};

/// The function of an instance of `Closure`.
///
/// # Panics
/// If it is any other object.
#[inline(always)]
pub fn func_of(closure: &Object) -> &'static Func {
    let func = &closure.slots()[closure_slot::FUNC as usize];
    assert!(func.tag() == phpr_value::Tag::Raw);
    // SAFETY: `new_closure` wrote the address of a function instance, and those are never freed.
    unsafe { &*func.pointer() }
}

/// As [`Frame::this`](crate::Frame::this).
#[inline(always)]
pub fn this_of(closure: &Object) -> &Value {
    &closure.slots()[closure_slot::THIS as usize]
}

pub fn state_of(closure: &Object) -> &Value {
    &closure.slots()[closure_slot::STATE as usize]
}

pub fn captures_of(closure: &Object) -> &[Value] {
    &closure.slots()[closure_slot::CAPTURES as usize..]
}

/// What calling an instance of `Closure` does.
#[inline(always)]
pub fn callable_of(closure: &Object) -> Callable {
    let (func, this) = (func_of(closure), this_of(closure).clone());
    if func.has(FunctionFlags::CLOSURE) {
        Callable { func, this, closure: Some(closure.clone()), magic_name: None }
    } else {
        Callable { func, this, closure: None, magic_name: state_of(closure).as_str().cloned() }
    }
}

/// The captured and static variables that have a value, by name.
pub fn variables_of(closure: &Object) -> Array {
    let func = func_of(closure);
    let own = func.static_variables.borrow();
    let statics = if func.has(FunctionFlags::CLOSURE) { state_of(closure).as_array() } else { Some(&*own) };
    let mut variables = Array::new();
    let names = func.decl.tables.variables.iter().skip(func.decl.params.len());
    for (name, value) in names.zip(captures_of(closure)).filter(|(_, value)| !value.is_undef()) {
        variables.set(name, value.copied_element());
    }
    for (name, number) in func.decl.tables.static_variables.iter().zip(0..) {
        let value = statics.and_then(|statics| statics.get(i64::from(number)));
        let value = value.or_else(|| func.decl.code.static_variable_start(number));
        variables.set(name, value.map_or(Value::NULL, Value::copied_element));
    }
    variables
}

impl Vm {
    #[inline]
    pub fn closure_class(&mut self) -> &'static Class {
        match self.functions.closure_class {
            Some(class) => class,
            None => self.load_closure_class(),
        }
    }

    #[cold]
    fn load_closure_class(&mut self) -> &'static Class {
        let class = self.builtin_class(Closure::CLASS);
        self.functions.closure_class = Some(class);
        class
    }

    #[inline(always)]
    pub fn is_closure(&self, object: &Object) -> bool {
        self.functions.closure_class == Some(object.class())
    }

    /// A closure whose captures are all absent.
    #[inline]
    pub fn new_closure(&mut self, func: &'static Func, this: Value) -> Object {
        let class = NonNull::from(self.closure_class()).cast();
        let slot_count = closure_slot::CAPTURES + func.decl.captures.len() as u32;
        let has_statics = !func.decl.tables.static_variables.is_empty() && func.has(FunctionFlags::CLOSURE);
        // SAFETY: the class is never freed, and every slot is written.
        unsafe {
            let closure = Object::uninitialized(class, ObjectFlags::NONE, slot_count);
            closure.slot_pointer(closure_slot::FUNC).write(Value::raw(ptr::from_ref(func).expose_provenance() as u64));
            closure.slot_pointer(closure_slot::THIS).write(this);
            closure.slot_pointer(closure_slot::STATE).write(has_statics.then(Array::new).into());
            (closure_slot::CAPTURES..slot_count).for_each(|index| closure.slot_pointer(index).write(Value::UNDEF));
            closure
        }
    }

    /// `callable(...)`.
    pub fn closure_from(&mut self, callable: Callable) -> Object {
        if let Some(closure) = callable.closure {
            return closure;
        }
        if let Some(closure) = callable.this.as_object().filter(|this| self.is_closure(this))
            && callable.func.name == "__invoke"
        {
            return closure.clone();
        }
        let closure = self.new_closure(callable.func, callable.this);
        closure.replace_slot(closure_slot::STATE, callable.magic_name.into());
        closure
    }

    /// A copy of a closure, with static variables of its own, for another instance of its function or another `this`.
    pub fn copy_closure(&mut self, closure: &Object, func: &'static Func, this: Value) -> Object {
        let copy = self.new_closure(func, this);
        let mut state = state_of(closure).clone();
        if let Some(statics) = state.as_array_mut() {
            statics.values_mut().for_each(|variable| _ = variable.make_reference());
        }
        copy.replace_slot(closure_slot::STATE, state);
        for (value, index) in captures_of(closure).iter().zip(closure_slot::CAPTURES..) {
            copy.replace_slot(index, value.clone());
        }
        copy
    }
}
