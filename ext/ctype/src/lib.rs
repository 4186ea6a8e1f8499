//! PHP's character class tests, in the C locale.

#![no_std]
#![forbid(unsafe_code)]

use phpr_engine::prelude::*;

#[inline(always)]
fn consists_of(vm: &mut Vm, text: &Value, belongs: fn(&u8) -> bool) -> bool {
    match text.as_str() {
        Some(text) => !text.is_empty() && text.iter().all(belongs),
        None => other_consists_of(vm, text, belongs),
    }
}

/// A small integer is a byte, and any other stands for its decimal form.
#[cold]
fn other_consists_of(vm: &mut Vm, value: &Value, belongs: fn(&u8) -> bool) -> bool {
    let name = ops::type_name(value);
    vm.function_deprecated(format_args!("Argument of type {name} will be interpreted as string in the future"));
    match value.as_int() {
        Some(byte @ -128..=255) => belongs(&(byte as u8)),
        Some(number) => ops::IntText::new(number).iter().all(belongs),
        None => false,
    }
}

macro_rules! classes {
    ($($name:ident => $belongs:expr,)*) => {
        $(#[php_function(pure)]
        fn $name(vm: &mut Vm, text: &Value) -> bool {
            consists_of(vm, text, $belongs)
        })*

        pub static EXTENSION: Extension = Extension { name: "ctype", functions: functions![$($name),*], ..Extension::EMPTY };
    };
}

classes! {
    ctype_alnum => u8::is_ascii_alphanumeric,
    ctype_alpha => u8::is_ascii_alphabetic,
    ctype_cntrl => u8::is_ascii_control,
    ctype_digit => u8::is_ascii_digit,
    ctype_lower => u8::is_ascii_lowercase,
    ctype_graph => u8::is_ascii_graphic,
    ctype_print => |byte| matches!(byte, b' '..=b'~'),
    ctype_punct => u8::is_ascii_punctuation,
    ctype_space => |&byte| ops::is_space(byte),
    ctype_upper => u8::is_ascii_uppercase,
    ctype_xdigit => u8::is_ascii_hexdigit,
}
