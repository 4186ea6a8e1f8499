//! The one definition of every operation that runs no PHP code.
//!
//! Warnings are pushed on a list and errors are returned, so that folding can decline where running would report.
//! All functions look through references and treat an absent value as null. Turning a float into a string depends on
//! the `precision` setting, so it must not be folded; see [`depends_on_precision`].

mod arithmetic;
mod coerce;
mod compare;
mod convert;
mod diagnostic;
mod float_text;
mod int_text;
mod join;
mod numeric;
mod path;
#[cfg(target_os = "none")]
mod power;
mod step;

pub use arithmetic::{
    add_ints, binary, bit_not, concat, divide_ints, modulo_ints, multiply_ints, power, power_floats, power_ints,
    quiet_arithmetic, shift_left, shift_right, subtract_ints, union,
};
pub use coerce::{Typing, coerce_scalar, weak_bool, weak_float, weak_int, weak_number, weak_str};
pub use compare::{
    NoObjects, ObjectComparer, UNCOMPARABLE, compare, compare_bytes, compare_floats, compare_numbers, compare_strings,
    identical, loose_equal, strings_loosely_equal, try_identical,
};
pub use convert::{
    append_value, cast, depends_on_precision, float_fits_int, float_to_int, float_to_int_explicitly,
    float_to_int_implicitly, is_truthy, legacy_type_name, nan_coerced, to_bool, to_float, to_int, to_key, to_number,
    to_str, type_name, value_name,
};
pub use diagnostic::{Diagnostic, Diagnostics, ErrorClass, Failure, Level};
pub use float_text::{Decimal, FloatText, Precision, float_to_str, precision, set_precision};
pub use int_text::{IntText, int_to_str};
pub use join::{append_all, join, join_with};
pub use numeric::{Number, Numeric, is_space, parse_number, parse_numeric, str_to_float, str_to_int};
pub use path::directory_of;
pub use step::{decrement, increment, increment_alphanumeric};
