//! `array_multisort`.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use super::*;
use crate::element::add_renumbered;

struct Column<'a> {
    argument: &'a Value,
    array: Array,
    collation: Option<Collation>,
    direction: Option<Direction>,
}

fn columns<'a>(vm: &mut Vm, arguments: impl Iterator<Item = &'a Value>) -> Result<Vec<Column<'a>>> {
    let mut columns: Vec<Column<'a>> = Vec::new();
    for (argument, position) in arguments.zip(1..) {
        let is_repeated = match (argument.view(), columns.last_mut()) {
            (View::Array(array), _) => {
                columns.push(Column { argument, array: array.clone(), collation: None, direction: None });
                false
            }
            (View::Int(flag), column) => match flag & !SORT_FLAG_CASE {
                SORT_ASC | SORT_DESC => {
                    let direction = if flag == SORT_DESC { Direction::Descending } else { Direction::Ascending };
                    column.is_none_or(|column| column.direction.replace(direction).is_some())
                }
                SORT_REGULAR | SORT_NUMERIC | SORT_STRING | SORT_NATURAL | SORT_LOCALE_STRING => {
                    column.is_none_or(|column| column.collation.replace(Collation::from_flags(flag)).is_some())
                }
                _ => return Err(vm.argument_error(position, "must be a valid sort flag")),
            },
            _ => return Err(vm.argument_type_error(position, "must be an array or a sort flag")),
        };
        if is_repeated {
            return Err(
                vm.argument_type_error(position, "must be an array or a sort flag that has not already been specified")
            );
        }
    }
    Ok(columns)
}

#[php_function(returns = "true")]
fn array_multisort(
    vm: &mut Vm,
    #[ty("")]
    #[prefers_reference]
    array: &Value,
    #[ty("")]
    #[prefers_reference]
    rest: &[Value],
) -> Result<bool> {
    let columns = columns(vm, core::iter::once(array).chain(rest))?;
    let len = columns.first().map_or(0, |column| column.array.len());
    if columns.iter().any(|column| column.array.len() != len) {
        return Err(vm.value_error("Array sizes are inconsistent"));
    }
    let elements: Vec<Vec<_>> = columns.iter().map(|column| column.array.iter().collect()).collect();
    let mut rows: Vec<usize> = (0..len).collect();
    hybrid::sort(&mut rows, &mut |&left, &right| {
        let mut orders = columns.iter().zip(&elements).map(|(column, elements)| {
            let order = column.collation.unwrap_or(Collation::Regular).compare(vm, elements[left].1, elements[right].1);
            column.direction.unwrap_or(Direction::Ascending).apply(order)
        });
        orders.find(|order| order.is_ne()).map_or(left > right, Ordering::is_gt)
    });
    vm.check()?;
    for (column, elements) in columns.iter().zip(&elements) {
        let Some(variable) = column.argument.as_reference() else { continue };
        let mut sorted = Array::with_capacity(len);
        rows.iter().for_each(|&row| add_renumbered(&mut sorted, elements[row].0, elements[row].1.clone()));
        vm.assign_reference(variable, sorted.into())?;
    }
    Ok(true)
}
