//! What a script can ask about classes, functions, constants and extensions, and autoloading.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod autoload;
mod classes;
mod constants;
mod extensions;
mod functions;
mod members;
mod objects;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "Core",
    functions: functions![
        objects::{clone, get_class, get_mangled_object_vars, get_object_vars},
        functions::{func_get_arg, func_get_args, func_num_args, function_exists, get_defined_functions},
        constants::{define, defined, get_defined_constants},
        classes::{class_alias, class_exists, enum_exists, interface_exists, trait_exists},
        classes::{get_called_class, get_parent_class, is_a, is_subclass_of},
        classes::{get_declared_classes, get_declared_interfaces, get_declared_traits},
        members::{get_class_methods, get_class_vars, method_exists, property_exists},
        extensions::{extension_loaded, get_extension_funcs, get_loaded_extensions},
    ],
    ..Extension::EMPTY
};

pub static STANDARD: Extension =
    Extension { name: "standard", functions: functions![constants::constant], ..Extension::EMPTY };

/// The functions on these subjects that PHP files under SPL.
pub static SPL_EXTENSION: Extension = Extension {
    name: "SPL",
    functions: functions![
        classes::{class_implements, class_parents, class_uses},
        autoload::{spl_autoload, spl_autoload_call, spl_autoload_extensions, spl_autoload_functions},
        autoload::{spl_autoload_register, spl_autoload_unregister},
        objects::{spl_object_hash, spl_object_id},
    ],
    ..Extension::EMPTY
};
