//! How much of the request heap is in use.

use phpr_engine::prelude::*;
use phpr_engine::value::heap;

#[php_function]
fn memory_get_usage(#[default(false)] real_usage: bool) -> usize {
    if real_usage { heap::reserved() } else { heap::in_use() }
}

/// The heap keeps one peak, of what it has reserved, so both kinds of usage give that.
#[php_function]
fn memory_get_peak_usage(#[default(false)] _real_usage: bool) -> usize {
    heap::peak()
}

#[php_function(returns = "void")]
fn memory_reset_peak_usage() {
    heap::reset_peak();
}
