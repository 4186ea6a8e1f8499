//! Reading, writing and sorting a wrapper's elements.

use phpr_engine::bytecode::Access;
use phpr_engine::class::ElementHandlers;
use phpr_engine::prelude::*;
use phpr_ext_arrays::sort::{Order, Subject, sorted};

use super::{Home, Wrapper};
use crate::state::with;

pub(super) static HANDLERS: ElementHandlers = ElementHandlers {
    locate: None,
    read,
    write,
    is_set: |vm, this, key| Ok(find(vm, this, key)?.is_some_and(|value| !value.is_null())),
    fetch: Some(fetch),
};

#[inline]
fn locate(vm: &mut Vm, this: &Object, key: &Value, verb: &str, place: &str) -> Result<(Home, Key)> {
    if matches!(key.view(), View::Array(_) | View::Object(_)) {
        return Err(vm.type_error(format_args!("Cannot {verb} offset of type {} {place}", ops::type_name(key))));
    }
    let key = vm.array_key(key)?;
    Ok(match (Home::of(this), key) {
        (home @ Home::Properties(_), Key::Int(index)) => (home, Key::Str(ops::int_to_str(index))),
        found => found,
    })
}

pub(super) fn require_unsorted(vm: &mut Vm, this: &Object) -> Result {
    match with(this, |state: &mut Wrapper| state.is_sorting) {
        true => Err(vm.error("Modification of ArrayObject during sorting is prohibited")),
        false => Ok(()),
    }
}

pub(super) fn find(vm: &mut Vm, this: &Object, key: &Value) -> Result<Option<Value>> {
    let (home, key) = locate(vm, this, key, "access", "in isset or empty")?;
    Ok(home.table().get(&key).map(Value::copied))
}

/// A key that needs no conversion which could complain.
#[inline(always)]
fn plain_key(key: &Value) -> Option<KeyRef<'_>> {
    key.as_int().map(KeyRef::Int).or_else(|| key.as_str().map(KeyRef::normalized))
}

pub(super) fn read(vm: &mut Vm, this: &Object, key: &Value) -> Result<Value> {
    if let Some(found) =
        with(this, |state: &mut Wrapper| Some(state.storage.as_array()?.get(plain_key(key)?)?.copied()))
    {
        return Ok(found);
    }
    let (home, key) = locate(vm, this, key, "access", "on ArrayObject")?;
    let found = home.table().get(&key).map(Value::copied);
    Ok(found.unwrap_or_else(|| {
        vm.warn_undefined_key((&key).into());
        Value::NULL
    }))
}

pub(super) fn write(vm: &mut Vm, this: &Object, key: Option<&Value>, mut value: Value) -> Result {
    let set_own = |state: &mut Wrapper| {
        let table = state.storage.as_array_mut().filter(|_| !state.is_sorting)?;
        table.set(plain_key(key?)?, value.take());
        Some(())
    };
    if with(this, set_own).is_some() {
        return Ok(());
    }
    require_unsorted(vm, this)?;
    let Some(key) = key.filter(|key| !key.is_null()) else {
        let home = Home::of(this);
        let next = matches!(home, Home::Properties(_)).then(|| {
            let taken = home.table();
            (0..).map(ops::int_to_str).find(|name| !taken.contains(name))
        });
        return match next.flatten() {
            Some(name) => write(vm, this, Some(&name.into()), value),
            None if home.change(None, |table| table.try_push(value).is_some()) => Ok(()),
            None => Err(vm.next_element_is_occupied()),
        };
    };
    let (home, key) = locate(vm, this, key, "access", "on ArrayObject")?;
    home.change(Some(&key), |table| table.set(&key, value));
    Ok(())
}

pub(super) fn unset(vm: &mut Vm, this: &Object, key: &Value) -> Result {
    require_unsorted(vm, this)?;
    let (home, key) = locate(vm, this, key, "unset", "on ArrayObject")?;
    home.change(Some(&key), |table| table.remove(&key));
    Ok(())
}

pub(super) fn fetch(vm: &mut Vm, this: &Object, key: Option<&Value>, access: Access) -> Result<Value> {
    require_unsorted(vm, this)?;
    let Some(key) = key else { return Ok(Value::NULL) };
    let (home, key) = locate(vm, this, key, "access", "on ArrayObject")?;
    if matches!(access, Access::ReadWrite | Access::Unset) && !home.table().contains(&key) {
        vm.warn_undefined_key((&key).into());
        if access == Access::Unset {
            return Ok(Ref::new(Value::NULL).into());
        }
    }
    Ok(home.change(Some(&key), |table| table.entry(&key).make_reference().into()))
}

/// `function` is the one that sorts arrays in the same way.
pub(super) fn sort(vm: &mut Vm, this: &Object, function: &str, subject: Subject, order: Order<'_>) -> Result<bool> {
    if vm.find_function(function.as_bytes()).is_none_or(|found| found.builtin.is_none()) {
        return Err(vm.error(format_args!("Cannot call method {function} when function {function} is disabled")));
    }
    let home = Home::of(this);
    // Declared properties have fixed places, so only dynamic ones move.
    let table = home.change(None, |table| table.clone());
    let was_sorting = with(this, |state: &mut Wrapper| core::mem::replace(&mut state.is_sorting, true));
    let result = sorted(vm, &table, subject, order);
    with(this, |state: &mut Wrapper| state.is_sorting = was_sorting);
    home.change(None, |table| *table = result);
    vm.check().map(|()| true)
}
