//! The internal pointer.

use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;
use phpr_engine::value::Position;

fn current_position(array: &Array) -> Option<Position> {
    array.next_from(array.cursor())
}

fn current_value(array: &Array) -> Value {
    current_position(array).and_then(|at| array.at(at)).map_or(Value::FALSE, |(_, value)| value.copied())
}

/// An object's public properties, with its pointer, which its table of dynamic properties keeps.
#[cold]
fn properties_with_cursor(vm: &mut Vm, frame: &Frame, object: &Object) -> Result<Array> {
    vm.function_deprecated(format_args!("Calling {}() on an object is deprecated", frame.func.name));
    let mut properties = Array::new();
    for (key, value) in &vm.properties_of(object, Purpose::ArrayCast)? {
        if !matches!(key, KeyRef::Str(name) if name.first() == Some(&0)) {
            properties.set(key, value.copied());
        }
    }
    properties.set_cursor(object.with_dynamic_properties(|table| table.cursor()));
    Ok(properties)
}

#[inline]
fn read(vm: &mut Vm, frame: &Frame, subject: &Value, read: fn(&Array) -> Value) -> Result<Value> {
    match subject.view() {
        View::Object(object) => Ok(read(&properties_with_cursor(vm, frame, object)?)),
        View::Array(array) => Ok(read(array)),
        _ => Ok(Value::NULL),
    }
}

/// Moves the pointer to where `to` says, or past the end, and gives the value there.
#[inline]
fn go(vm: &mut Vm, frame: &Frame, subject: &Ref, to: impl Fn(&Array) -> Option<Position>) -> Result<Value> {
    let step = |array: &mut Array| {
        array.set_cursor(to(array).unwrap_or(array.end()));
        current_value(array)
    };
    let Some(object) = subject.get().as_object().cloned() else { return Ok(crate::element::change(subject, step)) };
    let mut properties = properties_with_cursor(vm, frame, &object)?;
    let value = step(&mut properties);
    object.with_dynamic_properties(|table| table.set_cursor(properties.cursor()));
    Ok(value)
}

#[php_function(pure)]
fn current(vm: &mut Vm, frame: &Frame, #[ty("array|object")] array: &Value) -> Result<Value> {
    read(vm, frame, array, current_value)
}

#[php_function(pure, returns = "string|int|null")]
fn key(vm: &mut Vm, frame: &Frame, #[ty("array|object")] array: &Value) -> Result<Value> {
    read(vm, frame, array, |array| {
        current_position(array).and_then(|at| array.at(at)).map(|(key, _)| key.to_key()).into()
    })
}

#[php_function]
fn reset(vm: &mut Vm, frame: &Frame, #[ty("array|object")] array: &Ref) -> Result<Value> {
    go(vm, frame, array, |_| Some(Position(0)))
}

#[php_function]
fn end(vm: &mut Vm, frame: &Frame, #[ty("array|object")] array: &Ref) -> Result<Value> {
    go(vm, frame, array, |array| array.previous_from(array.end()))
}

#[php_function]
fn next(vm: &mut Vm, frame: &Frame, #[ty("array|object")] array: &Ref) -> Result<Value> {
    go(vm, frame, array, |array| array.next_from(current_position(array)?.next()))
}

#[php_function]
fn prev(vm: &mut Vm, frame: &Frame, #[ty("array|object")] array: &Ref) -> Result<Value> {
    go(vm, frame, array, |array| array.previous_from(current_position(array)?))
}
