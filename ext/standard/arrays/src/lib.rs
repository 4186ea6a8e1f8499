//! The array functions, and those that call a callback.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod aggregate;
mod build;
mod call;
mod cursor;
mod element;
mod map;
mod merge;
mod range;
mod reshape;
mod search;
mod sets;
mod sets_by_callback;
pub mod sort;
mod stack;
mod walk;

pub use aggregate::count_recursively;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        aggregate::{array_count_values, array_product, array_sum, count, count as sizeof, max, min},
        build::{array_combine, array_fill, array_fill_keys, array_pad},
        call::{call_user_func, call_user_func_array, forward_static_call, forward_static_call_array},
        cursor::{current, current as pos, end, key, next, prev, reset},
        map::{array_all, array_any, array_filter, array_find, array_find_key, array_map, array_reduce},
        merge::{array_merge, array_merge_recursive, array_replace, array_replace_recursive},
        range::range,
        reshape::{array_change_key_case, array_chunk, array_column, array_flip, array_reverse, array_slice, array_values},
        search::{array_first, array_is_list, array_key_exists, array_key_exists as key_exists, array_key_first},
        search::{array_key_last, array_keys, array_last, array_search, in_array},
        sets::{array_diff, array_diff_assoc, array_diff_key, array_intersect, array_intersect_assoc},
        sets::{array_intersect_key, array_unique},
        sets_by_callback::{array_diff_uassoc, array_diff_ukey, array_udiff, array_udiff_assoc, array_udiff_uassoc},
        sets_by_callback::{array_intersect_uassoc, array_intersect_ukey, array_uintersect, array_uintersect_assoc},
        sets_by_callback::array_uintersect_uassoc,
        sort::functions::{arsort, asort, krsort, ksort, natcasesort, natsort, rsort, sort, uasort, uksort, usort},
        sort::multiple::array_multisort,
        stack::{array_pop, array_push, array_shift, array_splice, array_unshift},
        walk::{array_walk, array_walk_recursive},
    ],
    constants: constants![
        aggregate::{COUNT_NORMAL, COUNT_RECURSIVE},
        map::{ARRAY_FILTER_USE_BOTH, ARRAY_FILTER_USE_KEY},
        reshape::{CASE_LOWER, CASE_UPPER},
        sort::{SORT_ASC, SORT_DESC, SORT_FLAG_CASE, SORT_LOCALE_STRING, SORT_NATURAL, SORT_NUMERIC},
        sort::{SORT_REGULAR, SORT_STRING},
    ],
    ..Extension::EMPTY
};
