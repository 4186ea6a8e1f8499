//! The part of the `standard` extension that handles variables: dumping, types, scopes and serialization.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod dump;
mod memory;
mod resources;
mod scope;
pub mod serialization;
mod types;

use phpr_engine::prelude::*;

pub use dump::{append_exported, append_printed};

/// What PHP counts as part of its core.
pub static CORE: Extension = Extension {
    name: "Core",
    functions: functions![resources::{get_resource_type, get_resource_id, get_resources}, scope::get_defined_vars],
    ini: &[("unserialize_callback_func", None)],
    ..Extension::EMPTY
};

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        dump::describe::{var_dump, debug_zval_dump},
        dump::print::print_r,
        dump::export::var_export,
        memory::{memory_get_usage, memory_get_peak_usage, memory_reset_peak_usage},
        scope::{compact, extract},
        serialization::write::serialize,
        serialization::read::unserialize,
        types::{
            gettype, get_debug_type, settype, intval, floatval, floatval as doubleval, boolval, strval, is_null,
            is_resource, is_bool, is_int, is_int as is_integer, is_int as is_long, is_float, is_float as is_double,
            is_numeric, is_string, is_array, is_object, is_scalar, is_callable, is_iterable, is_countable,
        },
    ],
    classes: &[serialization::incomplete::IncompleteClass::CLASS],
    constants: constants![scope::{
        EXTR_OVERWRITE,
        EXTR_SKIP,
        EXTR_PREFIX_SAME,
        EXTR_PREFIX_ALL,
        EXTR_PREFIX_INVALID,
        EXTR_PREFIX_IF_EXISTS,
        EXTR_IF_EXISTS,
        EXTR_REFS,
    }],
    ini: &[("unserialize_max_depth", Some("4096"))],
    ..Extension::EMPTY
};
