//! `sort` and its kin.

use phpr_engine::prelude::*;

use super::Direction::{Ascending, Descending};
use super::{Collation, Order, SORT_REGULAR, Subject, sorted, uniform};
use crate::element::change;

fn sort_variable(vm: &mut Vm, variable: &Ref, subject: Subject, order: Order<'_>) -> Result<bool> {
    if let (Subject::Values, Order::Collated(Collation::Regular, direction)) = (subject, order)
        && change(variable, |array| uniform::sort_integers(array, direction))
    {
        return Ok(true);
    }
    // With a share of its own, it is safe from whatever a comparison does to the variable.
    let array = change(variable, |array| array.clone());
    if array.len() <= usize::from(subject != Subject::Values) {
        return Ok(true);
    }
    let result = sorted(vm, &array, subject, order);
    variable.with(|value| match value.as_array_mut() {
        Some(array) => array.replace_keeping_iterators(result, |before| before),
        None => value.set(result.into()),
    });
    vm.check().map(|()| true)
}

macro_rules! by_flags {
    ($($name:ident: $subject:ident, $direction:ident;)*) => {$(
        #[php_function(returns = "true")]
        fn $name(vm: &mut Vm, #[ty("array")] array: &Ref, #[default(SORT_REGULAR)] #[constant("SORT_REGULAR")] flags: i64) -> Result<bool> {
            sort_variable(vm, array, Subject::$subject, Order::Collated(Collation::from_flags(flags), $direction))
        }
    )*};
}

by_flags! {
    sort: Values, Ascending;
    rsort: Values, Descending;
    asort: Elements, Ascending;
    arsort: Elements, Descending;
    ksort: Keys, Ascending;
    krsort: Keys, Descending;
}

#[php_function(returns = "true")]
fn natsort(vm: &mut Vm, #[ty("array")] array: &Ref) -> Result<bool> {
    sort_variable(vm, array, Subject::Elements, Order::Collated(Collation::Natural, Ascending))
}

#[php_function(returns = "true")]
fn natcasesort(vm: &mut Vm, #[ty("array")] array: &Ref) -> Result<bool> {
    sort_variable(vm, array, Subject::Elements, Order::Collated(Collation::CaselessNatural, Ascending))
}

#[php_function(returns = "true")]
fn usort(vm: &mut Vm, #[ty("array")] array: &Ref, callback: &Callable) -> Result<bool> {
    sort_variable(vm, array, Subject::Values, Order::Callback(callback))
}

#[php_function(returns = "true")]
fn uasort(vm: &mut Vm, #[ty("array")] array: &Ref, callback: &Callable) -> Result<bool> {
    sort_variable(vm, array, Subject::Elements, Order::Callback(callback))
}

#[php_function(returns = "true")]
fn uksort(vm: &mut Vm, #[ty("array")] array: &Ref, callback: &Callable) -> Result<bool> {
    sort_variable(vm, array, Subject::Keys, Order::Callback(callback))
}
