//! Sorting. It is stable: level elements keep their order.

pub(crate) mod functions;
pub(crate) mod hybrid;
pub(crate) mod multiple;
mod uniform;

use alloc::vec::Vec;
use core::cmp::Ordering;

use phpr_engine::prelude::*;
use phpr_engine::value::Position;
use phpr_ext_strings::compare::natural_order;

pub const SORT_REGULAR: i64 = 0;
pub const SORT_NUMERIC: i64 = 1;
pub const SORT_STRING: i64 = 2;
pub const SORT_DESC: i64 = 3;
pub const SORT_ASC: i64 = 4;
pub const SORT_LOCALE_STRING: i64 = 5;
pub const SORT_NATURAL: i64 = 6;
pub const SORT_FLAG_CASE: i64 = 8;

/// What the `SORT_*` flags mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collation {
    Regular,
    Numeric,
    Text,
    CaselessText,
    Natural,
    CaselessNatural,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Ascending,
    Descending,
}

#[derive(Clone, Copy)]
pub enum Order<'a> {
    Collated(Collation, Direction),
    Callback(&'a Callable),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// By value, into a list.
    Values,
    /// By value, keeping the keys.
    Elements,
    Keys,
}

impl Direction {
    fn apply(self, order: Ordering) -> Ordering {
        if self == Direction::Descending { order.reverse() } else { order }
    }
}

impl Collation {
    pub fn from_flags(flags: i64) -> Self {
        match (flags & !SORT_FLAG_CASE, flags & SORT_FLAG_CASE != 0) {
            (SORT_NUMERIC, _) => Self::Numeric,
            (SORT_STRING, false) | (SORT_LOCALE_STRING, _) => Self::Text,
            (SORT_STRING, true) => Self::CaselessText,
            (SORT_NATURAL, false) => Self::Natural,
            (SORT_NATURAL, true) => Self::CaselessNatural,
            _ => Self::Regular,
        }
    }

    /// A failure is left pending, and the values count as level.
    #[inline]
    pub(crate) fn compare(self, vm: &mut Vm, left: &Value, right: &Value) -> Ordering {
        match (self, left.view(), right.view()) {
            (Self::Regular, View::Int(left), View::Int(right)) => left.cmp(&right),
            (Self::Regular, View::Str(left), View::Str(right)) => ops::compare_strings(left, right),
            (Self::Text, View::Str(left), View::Str(right)) => ops::compare_bytes(left, right),
            _ => self.compare_any(vm, left, right),
        }
    }

    fn compare_any(self, vm: &mut Vm, left: &Value, right: &Value) -> Ordering {
        let by_text: fn(&[u8], &[u8]) -> Ordering = match self {
            Self::Regular => return compare_regularly(vm, left, right),
            Self::Numeric => return ops::compare_floats(vm.to_float(left), vm.to_float(right)),
            Self::Text => <[u8]>::cmp,
            Self::CaselessText => {
                |left, right| left.iter().map(u8::to_ascii_lowercase).cmp(right.iter().map(u8::to_ascii_lowercase))
            }
            Self::Natural => |left, right| natural_order(left, right, |&byte| byte),
            Self::CaselessNatural => |left, right| natural_order(left, right, u8::to_ascii_uppercase),
        };
        vm.to_str(left).and_then(|left| Ok(by_text(&left, &vm.to_str(right)?))).unwrap_or(Ordering::Equal)
    }
}

/// Enum cases have no order, but sorting has to bring equal ones together: they go last, by identity.
fn compare_regularly(vm: &mut Vm, left: &Value, right: &Value) -> Ordering {
    let order = vm.compare(left, right).unwrap_or(Ordering::Equal);
    let is_case = |object: &&Object| object.class().decl.kind == phpr_engine::bytecode::ClassKind::Enum;
    match right.target().as_object().filter(is_case) {
        Some(case) if order == ops::UNCOMPARABLE => {
            left.target().as_object().map_or(Ordering::Less, |other| other.id().cmp(&case.id()))
        }
        _ => order,
    }
}

/// A callback that answers `false` for "not greater" is asked again the other way round.
fn ask(vm: &mut Vm, callback: &Callable, left: &Value, right: &Value, has_warned: &mut bool) -> Result<Ordering> {
    let answer = vm.call_with(callback, &[left, right])?;
    if let Some(number) = answer.as_int() {
        return Ok(number.cmp(&0));
    }
    if answer.as_bool().is_some() && !core::mem::replace(has_warned, true) {
        vm.function_deprecated(
            "Returning bool from comparison function is deprecated, return an integer less than, equal to, or greater \
             than zero instead",
        );
    }
    if answer.tag() == Tag::False {
        let answer = vm.call_with(callback, &[right, left])?;
        return Ok(0.cmp(&vm.to_int(&answer)));
    }
    Ok(vm.to_int(&answer).cmp(&0))
}

/// What an element is sorted by, and its position in the array.
type Item = (Value, Position);

/// Below this length, working out keys costs more than it saves.
const SHORTEST_UNIFORM: usize = 12;

fn sort_items(vm: &mut Vm, items: &mut Vec<Item>, order: Order<'_>) {
    if let Order::Collated(collation, direction) = order
        && items.len() >= SHORTEST_UNIFORM
        && let Some(ranking) = uniform::ranking(items, collation, direction)
    {
        *items = ranking.into_iter().map(|index| core::mem::take(&mut items[index as usize])).collect();
        return;
    }
    let mut has_warned = false;
    hybrid::sort(items, &mut |left, right| {
        let order = match order {
            Order::Collated(collation, direction) => direction.apply(collation.compare(vm, &left.0, &right.0)),
            Order::Callback(callback) => {
                ask(vm, callback, &left.0, &right.0, &mut has_warned).unwrap_or(Ordering::Equal)
            }
        };
        order.then(left.1.cmp(&right.1)).is_gt()
    });
}

/// A sorted copy. What a comparison throws is left pending, and the order is then arbitrary.
pub fn sorted(vm: &mut Vm, array: &Array, subject: Subject, order: Order<'_>) -> Array {
    let mut items = Vec::with_capacity(array.len());
    for position in (0..array.end().0).map(Position) {
        let Some((key, value)) = array.at(position) else { continue };
        items.push((if subject == Subject::Keys { key.to_value() } else { value.copied_element() }, position));
    }
    sort_items(vm, &mut items, order);
    if subject == Subject::Values {
        return items.into_iter().map(|(value, _)| value).collect();
    }
    if items.is_sorted_by_key(|&(_, position)| position) {
        let mut unchanged = array.clone();
        unchanged.set_cursor(Position(0));
        return unchanged;
    }
    let mut sorted = Array::with_hash_capacity(array.len());
    for (item, position) in items {
        let Some((key, value)) = array.at(position) else { continue };
        sorted.add_new(key, if subject == Subject::Keys { value.copied_element() } else { item });
    }
    sorted.keep_next_key_of(array);
    sorted
}
