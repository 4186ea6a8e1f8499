//! `array_walk` and `array_walk_recursive`. The callback may change the array, so nothing is borrowed across a call.

use phpr_engine::prelude::*;
use phpr_engine::value::array::iterators::TrackedPosition;

use crate::element::change;

/// Each level has a tracked position, and tracking takes time in proportion to their number.
const DEEPEST: u32 = 10_000;

struct Walk<'a> {
    callback: &'a Callable,
    extra: Option<&'a Value>,
    is_recursive: bool,
    /// The references to the arrays that it is inside.
    path: Trail,
    depth: u32,
}

impl Walk<'_> {
    fn all(&mut self, vm: &mut Vm, subject: &Ref) -> Result {
        let tracked = match subject.get().view() {
            View::Array(array) => TrackedPosition::new(array),
            View::Object(object) => return self.properties(vm, &object.clone()),
            _ => return Ok(()),
        };
        let by_reference = self.callback.func.takes_by_reference(0);
        loop {
            let next = change(subject, |array| {
                let at = array.next_from(tracked.get(array))?;
                let (key, value) = array.at(at).map(|(key, value)| (key.to_key(), value))?;
                let value = match by_reference || self.is_recursive && value.target().tag() == Tag::Array {
                    true => array.at_mut(at)?.make_reference().into(),
                    false => value.clone(),
                };
                tracked.set(array, at.next());
                Some((at, key, value))
            });
            let Some((at, key, value)) = next else { return Ok(()) };
            self.element(vm, key.into(), value)?;
            match subject.get().view() {
                View::Array(array) if array.refcount() == 1 => change(subject, |array| {
                    // A reference that only served the call would slow every later read.
                    if let Some(element) = array.at_mut(at).filter(|element| element.tag() == Tag::Ref) {
                        *element = element.copied_element();
                    }
                }),
                View::Array(_) => {}
                View::Object(object) => return self.properties(vm, &object.clone()),
                _ => return Err(vm.type_error("Iterated value is no longer an array or object")),
            }
        }
    }

    fn properties(&mut self, vm: &mut Vm, object: &Object) -> Result {
        for (key, value) in &vm.property_references(object)? {
            self.element(vm, key.to_value(), value.clone())?;
        }
        Ok(())
    }

    fn element(&mut self, vm: &mut Vm, key: Value, value: Value) -> Result {
        match (value.as_reference().filter(|inner| self.is_recursive && inner.get().tag() == Tag::Array), self.extra) {
            (Some(inner), _) if !self.path.enter(inner.address()) => Err(vm.error("Recursion detected")),
            (Some(_), _) if self.depth == DEEPEST => {
                Err(vm.error(format_args!("Nesting level too deep - cannot walk more than {DEEPEST} levels")))
            }
            (Some(inner), _) => {
                vm.require_native_stack()?;
                self.depth += 1;
                self.all(vm, inner)?;
                self.depth -= 1;
                self.path.leave(inner.address());
                Ok(())
            }
            (None, Some(extra)) => vm.call_with(self.callback, &[&value, &key, extra]).map(drop),
            (None, None) => vm.call_with(self.callback, &[&value, &key]).map(drop),
        }
    }
}

#[php_function(returns = "true")]
fn array_walk(
    vm: &mut Vm,
    #[ty("array|object")] array: &Ref,
    callback: &Callable,
    #[optional] arg: Option<&Value>,
) -> Result<bool> {
    Walk { callback, extra: arg, is_recursive: false, path: Trail::default(), depth: 0 }.all(vm, array).map(|()| true)
}

#[php_function(returns = "true")]
fn array_walk_recursive(
    vm: &mut Vm,
    #[ty("array|object")] array: &Ref,
    callback: &Callable,
    #[optional] arg: Option<&Value>,
) -> Result<bool> {
    Walk { callback, extra: arg, is_recursive: true, path: Trail::default(), depth: 0 }.all(vm, array).map(|()| true)
}
