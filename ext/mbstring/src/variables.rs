//! Converting every string inside variables, in place.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use crate::convert::converted;
use crate::detect::{Strictness, detect};
use crate::settings::{encoding_at, encoding_list};

struct Walk<F> {
    /// Gives a string's replacement.
    visit: F,
    /// The arrays and objects that the walk is inside.
    open: Trail,
}

impl<F: FnMut(&mut Vm, &Str) -> Str> Walk<F> {
    /// The value with its strings replaced. Objects are changed in place. `None` if it contains itself.
    fn value(&mut self, vm: &mut Vm, value: Value) -> Option<Value> {
        if let Some(text) = value.as_str() {
            return Some((self.visit)(vm, text).into());
        }
        let address = match value.view() {
            View::Array(array) => array.address(),
            View::Object(object) => object.address(),
            _ => return Some(value),
        };
        if vm.native_stack_is_low() || !self.open.enter(address) {
            return None;
        }
        let result = match value.view() {
            View::Array(array) => self.array(vm, array.clone())?.into(),
            View::Object(object) => {
                for index in 0..object.slot_count() {
                    let member = object.slots()[index as usize].clone();
                    if matches!(member.target().tag(), Tag::Str | Tag::Array | Tag::Object) {
                        object.replace_slot(index, self.member(vm, member)?);
                    }
                }
                if let Some(dynamic) = object.dynamic_properties().cloned() {
                    let converted = self.array(vm, dynamic)?;
                    object.with_dynamic_properties(|table| *table = converted);
                }
                value
            }
            _ => value,
        };
        self.open.leave(address);
        Some(result)
    }

    /// A reference to a string is let go of; one to anything else stays, and sees the change.
    fn member(&mut self, vm: &mut Vm, member: Value) -> Option<Value> {
        let changed = self.value(vm, member.copied())?;
        match member.as_reference().filter(|_| changed.tag() != Tag::Str) {
            Some(reference) => drop(reference.replace(changed)),
            None => return Some(changed),
        }
        Some(member)
    }

    fn array(&mut self, vm: &mut Vm, mut array: Array) -> Option<Array> {
        for element in array.values_mut() {
            *element = self.member(vm, element.clone())?;
        }
        Some(array)
    }
}

#[php_function]
fn mb_convert_variables(
    vm: &mut Vm,
    to_encoding: &[u8],
    #[ty("array|string")] from_encoding: &Value,
    #[by_reference] var: &Value,
    #[by_reference] vars: &[Value],
) -> Result<OrFalse<&'static str>> {
    let (target, candidates) = (encoding_at(vm, 1, Some(to_encoding))?, encoding_list(vm, 2, from_encoding)?);
    let (variables, mut strings) = (core::iter::once(var).chain(vars), Vec::new());
    let collect = |_: &mut Vm, text: &Str| {
        strings.push(text.clone());
        text.clone()
    };
    let mut survey = Walk { visit: collect, open: Trail::default() };
    if !variables.clone().all(|variable| survey.value(vm, variable.copied()).is_some()) {
        vm.function_warning("Cannot handle recursive references");
        return Ok(None);
    }
    let strings: Vec<_> = strings.iter().map(Str::as_bytes).collect();
    let strictness = if candidates.len() > 1 { Strictness::configured(vm) } else { Strictness::Closest };
    let Some(source) = detect(&strings, &candidates, strictness) else {
        vm.function_warning("Unable to detect encoding");
        return Ok(None);
    };
    let mut conversion =
        Walk { visit: |vm: &mut Vm, text: &Str| converted(vm, text, source, target), open: Trail::default() };
    for variable in variables.filter_map(Value::as_reference) {
        conversion
            .value(vm, variable.get().clone())
            .map_or(Ok(()), |converted| vm.assign_reference(variable, converted))?;
    }
    Ok(Some(source.name))
}
