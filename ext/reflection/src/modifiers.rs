//! Modifiers, as the bits that scripts see.

use phpr_engine::Func;
use phpr_engine::bytecode::{Modifiers, Visibility};
use phpr_engine::class::{ClassConstant, Property};
use phpr_engine::prelude::*;

pub const PUBLIC: i64 = 1;
pub const PROTECTED: i64 = 2;
pub const PRIVATE: i64 = 4;
pub const STATIC: i64 = 16;
pub const FINAL: i64 = 32;
pub const ABSTRACT: i64 = 64;
pub const READONLY: i64 = 128;
pub const VIRTUAL: i64 = 512;
pub const PROTECTED_SET: i64 = 2048;
pub const PRIVATE_SET: i64 = 4096;
pub const READONLY_CLASS: i64 = 65536;

fn bit(set: bool, bit: i64) -> i64 {
    if set { bit } else { 0 }
}

fn of_member(visibility: Visibility, modifiers: Modifiers) -> i64 {
    let bits = [
        (Modifiers::STATIC, STATIC),
        (Modifiers::FINAL, FINAL),
        (Modifiers::ABSTRACT, ABSTRACT),
        (Modifiers::READONLY, READONLY),
    ];
    let visibility = match visibility {
        Visibility::Public => PUBLIC,
        Visibility::Protected => PROTECTED,
        Visibility::Private => PRIVATE,
    };
    bits.into_iter().fold(visibility, |all, (modifier, value)| all | bit(modifiers.contains(modifier), value))
}

pub fn of_method(method: &Func) -> i64 {
    of_member(method.visibility, method.modifiers)
}

pub fn of_constant(constant: &ClassConstant) -> i64 {
    of_member(constant.decl.visibility, constant.decl.modifiers)
}

pub fn of_property(property: &Property) -> i64 {
    let set_is = |visibility| property.set_visibility == visibility && property.visibility != visibility;
    of_member(property.visibility, property.decl.modifiers)
        | bit(property.is_final(), FINAL)
        | bit(property.is_virtual(), VIRTUAL)
        | bit(set_is(Visibility::Protected), PROTECTED_SET)
        | bit(set_is(Visibility::Private), PRIVATE_SET)
}

pub fn of_class(class: &Class) -> i64 {
    let has = |modifier| class.decl.modifiers.contains(modifier);
    bit(class.is_final() && !(class.is_enum() && class.descriptor.is_some()), FINAL)
        | bit(has(Modifiers::ABSTRACT), ABSTRACT)
        | bit(has(Modifiers::READONLY), READONLY_CLASS)
}

/// Whether a member with these bits passes a listing's filter.
pub fn passes(bits: i64, filter: Option<i64>) -> bool {
    filter.is_none_or(|filter| bits & filter != 0)
}

/// The keywords, in the order in which they are written.
pub fn keywords(bits: i64) -> impl Iterator<Item = &'static str> {
    let visibility = bits & (PUBLIC | PROTECTED | PRIVATE);
    let set_visibility = bits & (PROTECTED_SET | PRIVATE_SET);
    [
        (bits & ABSTRACT != 0, "abstract"),
        (bits & FINAL != 0, "final"),
        (visibility == PUBLIC, "public"),
        (visibility == PROTECTED, "protected"),
        (visibility == PRIVATE, "private"),
        (set_visibility == PROTECTED_SET, "protected(set)"),
        (set_visibility == PRIVATE_SET, "private(set)"),
        (bits & STATIC != 0, "static"),
        (bits & VIRTUAL != 0, "virtual"),
        (bits & (READONLY | READONLY_CLASS) != 0, "readonly"),
    ]
    .into_iter()
    .filter_map(|(present, keyword)| present.then_some(keyword))
}

/// Declares the reflector of a class member, with the methods that all such reflectors have. `$bits` gives
/// the member's modifiers, and each of `$test` asks about one of them.
macro_rules! member_reflector {
    (
        $(#[$class:meta])* impl $name:ident { $($own:tt)* }
        modifiers = $bits:expr; $($(#[$option:meta])* $test:ident = $bit:ident;)*
    ) => {
        $crate::modifiers::member_reflector! {
            @all $(#[$class])* $name { $($own)* } $bits;
            is_public = PUBLIC; is_private = PRIVATE; is_protected = PROTECTED; $($(#[$option])* $test = $bit;)*
        }
    };
    (@all $(#[$class:meta])* $name:ident { $($own:tt)* } $bits:expr; $($(#[$option:meta])* $test:ident = $bit:ident;)*) => {
        pub struct $name;

        $(#[$class])*
        impl $name {
            $($own)*

            $($(#[$option])*
            fn $test(vm: &mut Vm, this: &Object) -> Result<bool> {
                Ok(Self::get_modifiers(vm, this)? & $crate::modifiers::$bit != 0)
            })*

            fn get_modifiers(vm: &mut Vm, this: &Object) -> Result<i64> {
                $bits(vm, this)
            }
        }
    };
}
pub(crate) use member_reflector;

pub struct Reflection;

#[php_class]
impl Reflection {
    fn get_modifier_names(modifiers: i64) -> Array {
        keywords(modifiers).collect()
    }
}
