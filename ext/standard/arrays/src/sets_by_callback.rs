//! Differences and intersections under a script's own comparison.
//!
//! The arrays are sorted and then merged, asking the callbacks the same questions in the same order as PHP does: the
//! result shows that order whenever a callback is not a consistent ordering.

use alloc::vec::Vec;
use core::cmp::Ordering;

use phpr_engine::builtin::extract;
use phpr_engine::prelude::*;

use crate::sets::SetOperation::{self, Difference, Intersection};
use crate::sort::{Collation, hybrid};

type Element<'a> = (KeyRef<'a>, &'a Value);

/// What two elements must agree in.
enum Criterion {
    Value(Callable),
    Key(Callable),
    /// With no callback for them, values are compared as strings.
    KeyAndValue(Callable, Option<Callable>),
}

fn ask(vm: &mut Vm, callback: &Callable, left: &Value, right: &Value) -> Ordering {
    vm.call_with(callback, &[left, right]).map_or(0, |answer| vm.to_int(&answer)).cmp(&0)
}

impl Criterion {
    fn order(&self, vm: &mut Vm, left: &Element<'_>, right: &Element<'_>) -> Ordering {
        match self {
            Self::Value(callback) => ask(vm, callback, left.1, right.1),
            Self::Key(callback) | Self::KeyAndValue(callback, _) => {
                ask(vm, callback, &left.0.to_value(), &right.0.to_value())
            }
        }
    }

    /// For two elements that are level in the order.
    fn agrees(&self, vm: &mut Vm, left: &Element<'_>, right: &Element<'_>) -> bool {
        match self {
            Self::KeyAndValue(_, Some(callback)) => ask(vm, callback, left.1, right.1).is_eq(),
            Self::KeyAndValue(_, None) => Collation::Text.compare(vm, left.1, right.1).is_eq(),
            _ => true,
        }
    }

    /// How many elements at the start of `rest` share the first one's fate.
    fn run_length(&self, vm: &mut Vm, rest: &[Element<'_>]) -> usize {
        let Self::Value(_) = self else { return 1 };
        1 + rest.windows(2).take_while(|pair| self.order(vm, &pair[0], &pair[1]).is_eq()).count()
    }

    /// Drops the elements at the start of `list` that come before `element`, and tells whether the next one is level.
    fn catch_up(&self, vm: &mut Vm, element: &Element<'_>, list: &mut &[Element<'_>]) -> bool {
        while let Some(first) = list.first() {
            match self.order(vm, element, first) {
                Ordering::Greater => *list = &list[1..],
                order => return order.is_eq(),
            }
        }
        false
    }

    fn is_in(&self, vm: &mut Vm, element: &Element<'_>, list: &mut &[Element<'_>]) -> bool {
        if let Self::Value(_) = self {
            return self.catch_up(vm, element, list) && list.split_off_first().is_some();
        }
        list.iter()
            .find(|other| self.order(vm, element, other).is_eq())
            .is_some_and(|other| self.agrees(vm, element, other))
    }

    /// The length of the next run of `rest`, and whether it stays in the difference.
    fn next_difference(&self, vm: &mut Vm, rest: &[Element<'_>], others: &mut [&[Element<'_>]]) -> (usize, bool) {
        let is_found = others.iter_mut().any(|list| self.is_in(vm, &rest[0], list));
        (self.run_length(vm, rest), !is_found)
    }

    fn next_intersection(&self, vm: &mut Vm, rest: &[Element<'_>], others: &mut [&[Element<'_>]]) -> (usize, bool) {
        for list in others {
            let is_found = self.catch_up(vm, &rest[0], list) && self.agrees(vm, &rest[0], &list[0]);
            match list.first() {
                None => return (rest.len(), false),
                Some(_) if is_found => *list = &list[1..],
                Some(_) if !matches!(self, Self::Value(_)) => return (1, false),
                Some(next) => {
                    return (
                        1 + rest[1..].iter().take_while(|element| self.order(vm, element, next).is_lt()).count(),
                        false,
                    );
                }
            }
        }
        (self.run_length(vm, rest), true)
    }

    fn apply(&self, vm: &mut Vm, operation: SetOperation, arrays: &[&Array]) -> Result<Array> {
        let mut lists: Vec<Vec<Element<'_>>> = arrays.iter().map(|array| array.iter().collect()).collect();
        for list in &mut lists {
            hybrid::sort(list, &mut |left, right| self.order(vm, left, right).is_gt());
        }
        let mut others: Vec<_> = lists[1..].iter().map(Vec::as_slice).collect();
        let (mut result, mut rest) = (arrays[0].clone(), lists[0].as_slice());
        while !rest.is_empty() {
            let (len, stays) = match operation {
                Difference => self.next_difference(vm, rest, &mut others),
                Intersection => self.next_intersection(vm, rest, &mut others),
            };
            rest[..len].iter().filter(|_| !stays).for_each(|&(key, _)| drop(result.remove(key)));
            rest = &rest[len..];
        }
        vm.check().map(|()| result)
    }
}

/// Splits the arguments into arrays and the `N` callbacks that follow them.
fn arguments<'a, const N: usize>(
    vm: &mut Vm,
    first: &'a Array,
    rest: &'a [Value],
) -> Result<(Vec<&'a Array>, [Callable; N])> {
    let too_few = |vm: &mut Vm| {
        let (least, given) = (N + 1, rest.len() + 1);
        vm.throw_new("ArgumentCountError", format_args!("At least {least} arguments are required, {given} given"))
    };
    let (others, callbacks) = rest.split_last_chunk::<N>().ok_or_else(|| too_few(vm))?;
    let resolved =
        callbacks.iter().zip(others.len() + 1..).map(|(callback, index)| extract::callable(vm, index, callback));
    let callbacks = resolved.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| too_few(vm))?;
    let mut arrays = Vec::from([first]);
    for (other, position) in others.iter().zip(2..) {
        let wrong = || {
            vm.argument_type_error(position, format_args!("must be of type array, {} given", ops::value_name(other)))
        };
        arrays.push(other.as_array().ok_or_else(wrong)?);
    }
    Ok((arrays, callbacks))
}

macro_rules! by_sorting {
    ($($difference:ident, $intersection:ident: $callbacks:pat => $criterion:expr;)*) => {$(
        #[php_function]
        fn $difference(vm: &mut Vm, array: &Array, #[ty("")] rest: &[Value]) -> Result<Array> {
            let (arrays, $callbacks) = arguments(vm, array, rest)?;
            $criterion.apply(vm, Difference, &arrays)
        }

        #[php_function]
        fn $intersection(vm: &mut Vm, array: &Array, #[ty("")] rest: &[Value]) -> Result<Array> {
            let (arrays, $callbacks) = arguments(vm, array, rest)?;
            $criterion.apply(vm, Intersection, &arrays)
        }
    )*};
}

by_sorting! {
    array_udiff, array_uintersect: [values] => Criterion::Value(values);
    array_diff_ukey, array_intersect_ukey: [keys] => Criterion::Key(keys);
    array_diff_uassoc, array_intersect_uassoc: [keys] => Criterion::KeyAndValue(keys, None);
    array_udiff_uassoc, array_uintersect_uassoc: [values, keys] => Criterion::KeyAndValue(keys, Some(values));
}

fn by_exact_key(vm: &mut Vm, operation: SetOperation, array: &Array, rest: &[Value]) -> Result<Array> {
    let (arrays, [callback]) = arguments(vm, array, rest)?;
    operation.apply(array, arrays[1..].iter().copied(), |other, key, value| {
        let agrees = other.get(key).is_some_and(|counterpart| ask(vm, &callback, value, counterpart).is_eq());
        vm.check().map(|()| agrees)
    })
}

#[php_function]
fn array_udiff_assoc(vm: &mut Vm, array: &Array, #[ty("")] rest: &[Value]) -> Result<Array> {
    by_exact_key(vm, Difference, array, rest)
}

#[php_function]
fn array_uintersect_assoc(vm: &mut Vm, array: &Array, #[ty("")] rest: &[Value]) -> Result<Array> {
    by_exact_key(vm, Intersection, array, rest)
}
