//! Differences, intersections and duplicates, by keys and by values as strings.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use crate::element::with_text_key;
use crate::sort::{Collation, SORT_STRING, hybrid};

/// A long array may have few distinct values.
const LONGEST_PRESIZED: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SetOperation {
    Difference,
    Intersection,
}

impl SetOperation {
    /// The elements of `array` that none, or all, of the `others` contain.
    #[inline]
    pub fn apply<'a, T: 'a>(
        self,
        array: &Array,
        others: impl Iterator<Item = &'a T> + Clone,
        mut contains: impl FnMut(&T, KeyRef<'_>, &Value) -> Result<bool>,
    ) -> Result<Array> {
        let mut kept = Array::new();
        'elements: for (key, value) in array {
            for other in others.clone() {
                if contains(other, key, value)? != (self == SetOperation::Intersection) {
                    continue 'elements;
                }
            }
            kept.set(key, value.copied_element());
        }
        Ok(kept)
    }

    fn by_key(self, array: &Array, others: &[Value]) -> Result<Array> {
        self.apply(array, others.iter().filter_map(Value::as_array), |other, key, _| Ok(other.contains(key)))
    }

    fn by_value(self, vm: &mut Vm, array: &Array, others: &[Value]) -> Result<Array> {
        if array.is_empty() {
            return Ok(Array::new());
        }
        let others = others.iter().filter_map(Value::as_array);
        let sets = others.map(|other| set_of_values(vm, other)).collect::<Result<Vec<_>>>()?;
        if self == SetOperation::Difference && sets.iter().all(Array::is_empty) {
            return Ok(array.clone());
        }
        if self == SetOperation::Difference {
            return self.apply(array, sets.iter(), |set, _, value| with_text_key(vm, value, |text| set.contains(text)));
        }
        // An intersection is a copy with elements removed, so appending to it goes on from the same key.
        let mut common = array.clone();
        for (key, value) in array.iter().filter(|_| !sets.is_empty()) {
            if !with_text_key(vm, value, |text| sets.iter().all(|set| set.contains(text)))? {
                common.remove(key);
            }
        }
        Ok(common)
    }

    fn by_key_and_value(self, vm: &mut Vm, array: &Array, others: &[Value]) -> Result<Array> {
        self.apply(array, others.iter().filter_map(Value::as_array), |other, key, value| match other.get(key) {
            Some(counterpart) => {
                let text = with_text_key(vm, value, |text| text.to_key())?;
                with_text_key(vm, counterpart, |other| other == (&text).into())
            }
            None => Ok(false),
        })
    }
}

fn set_of_values(vm: &mut Vm, array: &Array) -> Result<Array> {
    let mut set = Array::with_hash_capacity(array.len());
    for value in array.values() {
        with_text_key(vm, value, |text| _ = set.entry(text))?;
    }
    Ok(set)
}

#[php_function(pure)]
fn array_diff(vm: &mut Vm, array: &Array, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    SetOperation::Difference.by_value(vm, array, arrays)
}

#[php_function(pure)]
fn array_diff_key(array: &Array, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    SetOperation::Difference.by_key(array, arrays)
}

#[php_function(pure)]
fn array_diff_assoc(vm: &mut Vm, array: &Array, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    SetOperation::Difference.by_key_and_value(vm, array, arrays)
}

#[php_function(pure)]
fn array_intersect(vm: &mut Vm, array: &Array, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    SetOperation::Intersection.by_value(vm, array, arrays)
}

#[php_function(pure)]
fn array_intersect_key(array: &Array, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    SetOperation::Intersection.by_key(array, arrays)
}

#[php_function(pure)]
fn array_intersect_assoc(vm: &mut Vm, array: &Array, #[ty("array")] arrays: &[Value]) -> Result<Array> {
    SetOperation::Intersection.by_key_and_value(vm, array, arrays)
}

#[php_function(pure)]
fn array_unique(
    vm: &mut Vm,
    array: &Array,
    #[default(SORT_STRING)]
    #[constant("SORT_STRING")]
    flags: i64,
) -> Result<Array> {
    if array.len() < 2 {
        return Ok(array.clone());
    }
    if flags != SORT_STRING {
        return unique_by_sorting(vm, array, Collation::from_flags(flags));
    }
    let (mut seen, mut unique) = (
        Array::with_hash_capacity(array.len().min(LONGEST_PRESIZED)),
        crate::element::shaped_like(array, array.len().min(8)),
    );
    for (key, value) in array {
        with_text_key(vm, value, |text| _ = seen.entry(text))?;
        if seen.len() > unique.len() {
            unique.add_new(key, value.copied_element());
        }
    }
    Ok(unique)
}

fn unique_by_sorting(vm: &mut Vm, array: &Array, collation: Collation) -> Result<Array> {
    let mut elements: Vec<_> = array.iter().enumerate().collect();
    hybrid::sort(&mut elements, &mut |left, right| {
        collation.compare(vm, left.1.1, right.1.1).then(left.0.cmp(&right.0)).is_gt()
    });
    let (mut unique, mut kept) = (array.clone(), elements[0]);
    for &element in &elements[1..] {
        if collation.compare(vm, kept.1.1, element.1.1).is_ne() {
            kept = element;
        } else {
            let (_, (later, _)) = if kept.0 > element.0 { core::mem::replace(&mut kept, element) } else { element };
            unique.remove(later);
        }
    }
    vm.check().map(|()| unique)
}
