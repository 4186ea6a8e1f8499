//! The interfaces that the language itself relies on, and `stdClass`.

use crate::prelude::*;

pub struct Traversable;

#[php_class(interface)]
impl Traversable {}

pub struct IteratorAggregate;

#[php_class(interface, implements("Traversable"))]
impl IteratorAggregate {
    #[php(returns = "Traversable")]
    fn get_iterator(this: &Object) -> Object;
}

pub struct Iterator;

#[php_class(interface, implements("Traversable"))]
impl Iterator {
    fn current(this: &Object) -> Value;
    #[php(returns = "void")]
    fn next(this: &Object);
    fn key(this: &Object) -> Value;
    fn valid(this: &Object) -> bool;
    #[php(returns = "void")]
    fn rewind(this: &Object);
}

pub struct Serializable;

#[php_class(interface)]
impl Serializable {
    #[php(returns = "")]
    fn serialize(this: &Object);
    #[php(returns = "")]
    fn unserialize(this: &Object, data: &Str);
}

pub struct ArrayAccess;

#[php_class(interface)]
impl ArrayAccess {
    fn offset_exists(this: &Object, offset: &Value) -> bool;
    fn offset_get(this: &Object, offset: &Value) -> Value;
    fn offset_set(this: &Object, offset: &Value, value: &Value);
    fn offset_unset(this: &Object, offset: &Value);
}

pub struct Countable;

#[php_class(interface)]
impl Countable {
    fn count(this: &Object) -> i64;
}

pub struct Stringable;

#[php_class(interface)]
impl Stringable {
    fn __to_string(this: &Object) -> Str;
}

pub struct UnitEnum;

#[php_class(interface, firm_returns)]
impl UnitEnum {
    fn cases() -> Array;
}

pub struct BackedEnum;

#[php_class(interface, implements("UnitEnum"), firm_returns)]
impl BackedEnum {
    #[php(returns = "static")]
    fn from(#[ty("string|int")] value: &Value) -> Object;
    #[php(returns = "?static")]
    fn try_from(#[ty("string|int")] value: &Value) -> Option<Object>;
}

pub struct StdClass;

#[php_class(name = "stdClass")]
impl StdClass {}

impl Vm {
    /// A new, empty `stdClass`.
    pub fn new_std_object(&mut self) -> Object {
        self.builtin_class(StdClass::CLASS).allocate(&[])
    }
}
