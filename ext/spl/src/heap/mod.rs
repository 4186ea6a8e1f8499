//! `SplHeap`, its two subclasses, and `SplPriorityQueue`.

mod binary;

use binary::{Entry, Heap, Ranking};
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::state::{debug_info, overridden, record, restore_properties, with};

const DATA: i64 = 1;
const PRIORITY: i64 = 2;
const BOTH: i64 = 3;

fn create(this: &Object, natural: Ranking, flags: i64) -> Result {
    let ranking = overridden(this, &static_str!("compare")).map_or(natural, Ranking::Method);
    with(this, |heap: &mut Heap| (heap.ranking, heap.flags) = (ranking, flags));
    Ok(())
}

static HEAP: ObjectHandlers =
    ObjectHandlers { create: Some(|_, this| create(this, Ranking::GreatestFirst, 0)), ..ObjectHandlers::DEFAULT };
static MIN_HEAP: ObjectHandlers =
    ObjectHandlers { create: Some(|_, this| create(this, Ranking::LeastFirst, 0)), ..ObjectHandlers::DEFAULT };
static QUEUE: ObjectHandlers =
    ObjectHandlers { create: Some(|_, this| create(this, Ranking::GreatestFirst, DATA)), ..ObjectHandlers::DEFAULT };

#[inline]
fn shown(entry: Entry, flags: i64) -> Value {
    match flags {
        DATA => entry.data,
        BOTH => record([(static_str!("data"), entry.data), (static_str!("priority"), entry.rank)]).into(),
        _ => entry.rank,
    }
}

fn flags_of(this: &Object) -> i64 {
    with(this, |heap: &mut Heap| heap.flags)
}

fn peek(this: &Object) -> Option<Value> {
    with(this, |heap: &mut Heap| Some(shown(heap.entries.first()?.clone(), heap.flags)))
}

fn all_entries(this: &Object) -> Value {
    let flags = if flags_of(this) == 0 { 0 } else { BOTH };
    with(this, |heap: &mut Heap| heap.entries.iter().map(|entry| shown(entry.clone(), flags)).collect::<Array>().into())
}

fn require_sound(vm: &mut Vm, this: &Object, for_change: bool) -> Result {
    with(this, |heap: &mut Heap| heap.fault(for_change))
        .map_or(Ok(()), |fault| Err(vm.throw_new("RuntimeException", fault)))
}

/// `None` if the data is not what `__serialize` gives.
fn restore(vm: &mut Vm, this: &Object, data: &Array) -> Option<Result> {
    let [Some(View::Array(members)), Some(View::Array(state))] = [0, 1].map(|index| data.get(index).map(Value::view))
    else {
        return None;
    };
    let (flags, elements) = (state.get_named("flags")?.as_int()?, state.get_named("heap_elements")?.as_array()?);
    let is_queue = flags_of(this) != 0;
    if data.len() != 2 || (if is_queue { flags & BOTH == 0 } else { flags != 0 }) {
        return None;
    }
    let entry = |element: &Value| match element.as_array().filter(|pair| pair.len() == 2) {
        _ if !is_queue => Some(Entry { rank: element.copied(), data: Value::NULL }),
        pair => Some(Entry { rank: pair?.get_named("priority")?.copied(), data: pair?.get_named("data")?.copied() }),
    };
    let entries = elements.values().map(entry).collect::<Option<alloc::vec::Vec<_>>>()?;
    with(this, |heap: &mut Heap| heap.flags = flags & BOTH);
    restore_properties(vm, this, members).ok()?;
    Some(entries.into_iter().try_for_each(|entry| binary::insert(vm, this, entry)))
}

/// Declares a class with its own methods, and those that heaps and queues both have.
macro_rules! heap_class {
    (#[$class:meta] impl $name:ident { $($own:tt)* }) => {
        pub struct $name;

        #[$class]
        impl $name {
            $($own)*

            fn extract(vm: &mut Vm, this: &Object) -> Result<Value> {
                let top = binary::extract(vm, this)?.map(|entry| shown(entry, flags_of(this)));
                top.ok_or_else(|| vm.throw_new("RuntimeException", "Can't extract from an empty heap"))
            }

            fn top(vm: &mut Vm, this: &Object) -> Result<Value> {
                require_sound(vm, this, false)?;
                peek(this).ok_or_else(|| vm.throw_new("RuntimeException", "Can't peek at an empty heap"))
            }

            fn count(this: &Object) -> usize {
                with(this, |heap: &mut Heap| heap.len)
            }

            fn is_empty(this: &Object) -> bool {
                Self::count(this) == 0
            }

            /// Iterating takes the elements out, so there is nothing to go back to.
            fn rewind(_this: &Object) {
            }

            fn current(this: &Object) -> Value {
                peek(this).into()
            }

            fn key(this: &Object) -> i64 {
                Self::count(this) as i64 - 1
            }

            fn next(vm: &mut Vm, this: &Object) -> Result {
                binary::extract(vm, this).map(drop)
            }

            fn valid(this: &Object) -> bool {
                Self::count(this) > 0
            }

            #[php(returns = "true")]
            fn recover_from_corruption(this: &Object) -> bool {
                with(this, |heap: &mut Heap| heap.is_corrupted = false);
                true
            }

            fn is_corrupted(this: &Object) -> bool {
                with(this, |heap: &mut Heap| heap.is_corrupted)
            }

            fn __debug_info(this: &Object) -> Array {
                let (flags, is_corrupted) = (flags_of(this).into(), Self::is_corrupted(this).into());
                let state = [("flags", flags), ("isCorrupted", is_corrupted), ("heap", all_entries(this))];
                debug_info(this, stringify!($name), state)
            }

            fn __serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
                require_sound(vm, this, false)?;
                if with(this, |heap: &mut Heap| heap.is_changing) {
                    return Err(vm.throw_new("RuntimeException", "Cannot serialize heap while it is being modified."));
                }
                let state = [(static_str!("flags"), flags_of(this).into()), (static_str!("heap_elements"), all_entries(this))];
                Ok(Array::from_iter([Vm::stored_properties(this), record(state)]))
            }

            fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
                require_sound(vm, this, true)?;
                restore(vm, this, data).unwrap_or_else(|| {
                    Err(vm.throw_new("Exception", format_args!("Invalid serialization data for {} object", this.class())))
                })
            }
        }
    };
}

heap_class! {
    #[php_class(abstract, implements("Countable", "Iterator"), handlers = HEAP)]
    impl SplHeap {
        #[php(returns = "true")]
        fn insert(vm: &mut Vm, this: &Object, value: &Value) -> Result<bool> {
            binary::insert(vm, this, Entry { rank: value.clone(), data: Value::NULL }).map(|()| true)
        }

        #[php(protected)]
        fn compare(this: &Object, value1: &Value, value2: &Value) -> i64;
    }
}

heap_class! {
    #[php_class(implements("Countable", "Iterator"), handlers = QUEUE)]
    impl SplPriorityQueue {
        const EXTR_BOTH: i64 = BOTH;
        const EXTR_PRIORITY: i64 = PRIORITY;
        const EXTR_DATA: i64 = DATA;

        fn compare(vm: &mut Vm, this: &Object, priority1: &Value, priority2: &Value) -> Result<i64> {
            SplMaxHeap::compare(vm, this, priority1, priority2)
        }

        #[php(returns = "true")]
        fn insert(vm: &mut Vm, this: &Object, value: &Value, priority: &Value) -> Result<bool> {
            binary::insert(vm, this, Entry { rank: priority.clone(), data: value.clone() }).map(|()| true)
        }

        fn set_extract_flags(vm: &mut Vm, this: &Object, flags: i64) -> Result<i64> {
            if flags & BOTH == 0 {
                return Err(vm.throw_new("RuntimeException", "Must specify at least one extract flag"));
            }
            with(this, |heap: &mut Heap| heap.flags = flags & BOTH);
            Ok(flags & BOTH)
        }

        fn get_extract_flags(this: &Object) -> i64 {
            flags_of(this)
        }
    }
}

pub struct SplMinHeap;

#[php_class(extends = "SplHeap", handlers = MIN_HEAP)]
impl SplMinHeap {
    #[php(protected)]
    fn compare(vm: &mut Vm, this: &Object, value1: &Value, value2: &Value) -> Result<i64> {
        SplMaxHeap::compare(vm, this, value2, value1)
    }
}

pub struct SplMaxHeap;

#[php_class(extends = "SplHeap")]
impl SplMaxHeap {
    #[php(protected)]
    fn compare(vm: &mut Vm, _this: &Object, value1: &Value, value2: &Value) -> Result<i64> {
        Ok(vm.compare(value1, value2)? as i64)
    }
}
