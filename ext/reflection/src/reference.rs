//! The identity of references.

use phpr_engine::prelude::*;

use crate::reflector::{SEALED, Subject, fail, refuse_clone};

#[derive(Clone)]
struct Held(Value);

impl NativeData for Held {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.0);
    }
}

impl Subject for Held {}

pub struct ReflectionReference;

#[php_class(final, handlers = SEALED)]
impl ReflectionReference {
    #[php(returns = "?ReflectionReference")]
    fn from_array_element(vm: &mut Vm, array: &Array, #[ty("string|int")] key: &Value) -> Result<Option<Object>> {
        let key = key.as_str().map_or(KeyRef::Int(key.as_int().unwrap_or_default()), KeyRef::Str);
        let element = array.get(key).ok_or_else(|| fail(vm, "Array key not found"))?;
        // A reference that nothing shares is a plain value, unless it is what makes the array contain itself.
        let is_cycle = element.target().as_array().is_some_and(|inner| inner.is_same(array));
        if element.as_reference().is_none() || element.refcount() == Some(1) && !is_cycle {
            return Ok(None);
        }
        Held(element.clone()).reflect_as(vm, Self::CLASS).map(Some)
    }

    fn get_id(vm: &mut Vm, this: &Object) -> Result<Str> {
        let id = Held::of(vm, this)?.0.as_reference().map_or(0, Ref::id);
        Ok(alloc::format!("{id:020}").into())
    }

    #[php(private)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    #[php(private)]
    fn __construct(vm: &mut Vm, this: &Object) -> Result {
        Err(fail(vm, format_args!("Use {}::fromArrayElement() instead", this.class())))
    }
}
