//! How much of the request heap is used.

use phpr_engine::prelude::*;
use phpr_engine::value::heap;

#[php_function]
fn memory_get_usage(#[default(false)] real_usage: bool) -> usize {
    if real_usage { heap::reserved() } else { heap::in_use() }
}

/// The heap tracks only the peak of what it reserves, which bounds both measures.
#[php_function]
fn memory_get_peak_usage(#[default(false)] _real_usage: bool) -> usize {
    heap::peak()
}

#[php_function]
fn memory_reset_peak_usage() {
    heap::reset_peak();
}
