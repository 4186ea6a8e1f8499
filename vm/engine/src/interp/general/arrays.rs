//! Array literals.

use phpr_value::ops::value_name;
use phpr_value::{Array, KeyRef, Object, Str, Value, View};

use crate::code::Field;
use crate::interp::exec::{Exec, Flow};
use crate::{ObjectExt, Result, Vm};

/// Takes the temporaries from `a` on, one at each step.
fn consume_run(x: &Exec<'_>) -> impl Iterator<Item = Value> + use<> {
    let first = x.ins.slot(x.fp, Field::A);
    // SAFETY: the callers take exactly as many as the instruction owns.
    (0..).map(move |index| unsafe { first.add(index).read() })
}

pub(super) fn make_list(x: &mut Exec<'_>) -> Result<Flow> {
    let count = x.ins.number(Field::B) as usize;
    let mut list = Array::with_capacity(count);
    consume_run(x).take(count).for_each(|value| list.push(value));
    x.store(list)
}

pub(super) fn make_record(x: &mut Exec<'_>) -> Result<Flow> {
    let mut record = x.take(Field::B).into_array().unwrap_or_default();
    record.values_mut().zip(consume_run(x)).for_each(|(slot, value)| slot.set(value));
    x.store(record)
}

pub(super) fn new_array(x: &mut Exec<'_>) -> Result<Flow> {
    match x.ins.number(Field::A) {
        0 => x.store(Array::new()),
        room => x.store(Array::with_capacity(room as usize)),
    }
}

/// The array being built, which no PHP code can reach.
fn literal_in_progress<'a>(x: &mut Exec<'_>) -> Result<&'a mut Array> {
    // SAFETY: `a` is a temporary of the running frame, which stays where it is while this instruction runs.
    unsafe { (*x.ins.slot(x.fp, Field::A)).as_array_mut() }.ok_or_else(|| x.vm.error("No array is being built"))
}

fn append(vm: &mut Vm, array: &mut Array, value: Value) -> Result {
    array.try_push(value).map(drop).ok_or_else(|| vm.next_element_is_occupied())
}

pub(super) fn add_element(x: &mut Exec<'_>) -> Result<Flow> {
    let (value, mut key) = (x.value_or_reference(Field::C), x.is_used(Field::B).then(|| x.take(Field::B)));
    if key.as_ref().is_some_and(Value::is_undef) {
        x.warn_if_variable(Field::B);
        key = Some(Str::empty().into());
    }
    let array = literal_in_progress(x)?;
    match key {
        Some(key) => array.set(&x.vm.array_key(&key)?, value),
        None => append(x.vm, array, value)?,
    }
    Ok(Flow::Next)
}

pub(super) fn spread_elements(x: &mut Exec<'_>) -> Result<Flow> {
    let source = x.value(Field::C);
    let array = literal_in_progress(x)?;
    match source.view() {
        View::Array(source) if source.as_list().is_some() && array.storage().is_packed() => array.append_list(source),
        View::Array(source) => {
            if array.is_empty() && matches!(source.keys().next(), Some(KeyRef::Str(_))) {
                *array = Array::with_hash_capacity(source.len() + 1);
            }
            for (key, value) in source {
                spread_one(x.vm, array, key, value.copied_element())?;
            }
        }
        _ if x.vm.in_constant_expression() => {
            return Err(x.vm.error("Only arrays can be unpacked in constant expression"));
        }
        View::Object(object) if object.class().is_traversable() => spread_traversable(x.vm, array, object)?,
        other => {
            let class = if matches!(other, View::Object(_)) { "TypeError" } else { "Error" };
            let message = format_args!("Only arrays and Traversables can be unpacked, {} given", value_name(&source));
            return Err(x.vm.throw_new(class, message));
        }
    }
    Ok(Flow::Next)
}

fn spread_one(vm: &mut Vm, array: &mut Array, key: KeyRef<'_>, value: Value) -> Result {
    match key {
        KeyRef::Int(_) => return append(vm, array, value),
        name => array.set(name, value),
    }
    Ok(())
}

fn spread_traversable(vm: &mut Vm, array: &mut Array, object: &Object) -> Result {
    let mut iterator = vm.iterator_of(object)?;
    iterator.rewind(vm)?;
    while let Some(value) = iterator.current(vm)? {
        match iterator.key(vm)?.view() {
            View::Int(_) => append(vm, array, value.into_target())?,
            View::Str(name) => spread_one(vm, array, KeyRef::normalized(name), value.into_target())?,
            _ => return Err(vm.error("Keys must be of type int|string during array unpacking")),
        }
        iterator.next(vm)?;
    }
    Ok(())
}
