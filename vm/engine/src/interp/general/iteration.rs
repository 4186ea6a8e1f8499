//! `foreach`.
//!
//! The two temporaries hold an array and the next position; or a generator or an `Iterator`, and once it has been
//! started an object that takes the id which PHP's own iterator would; or a [`Foreach`] in a resource. The first is
//! absent if there is nothing to iterate over.

use phpr_bytecode::Passing;
use phpr_value::{Object, Position, Tag, Value};

use crate::access::{Foreach, next_in_list_by_reference};
use crate::code::Field;
use crate::interp::exec::{Exec, Flow};
use crate::{ObjectExt, Result, Vm, generator};

pub(super) fn iter_init(x: &mut Exec<'_>, passing: Passing) -> Result<Flow> {
    let subject = match passing {
        Passing::ByValue => x.value(Field::A),
        Passing::ByReference => {
            let mut place = x.subject(true);
            match place.target().tag() {
                Tag::Array => place.contents().make_reference().into(),
                _ => place.contents().copied(),
            }
        }
    };
    let state = match (subject.tag(), subject.as_object()) {
        (Tag::Array, _) => subject,
        (Tag::Ref, _) => subject.into_reference().map_or(Value::UNDEF, Foreach::over_variable),
        (_, Some(object)) => state_for_object(x.vm, object, passing)?,
        _ => {
            x.vm.warn_not_iterable(&subject);
            Value::UNDEF
        }
    };
    x.vm.check()?;
    let first = x.ins.slot(x.fp, Field::Dst);
    // SAFETY: the instruction writes two temporaries, which hold nothing.
    unsafe {
        first.write(state);
        first.add(1).write(Value::raw(0));
    }
    Ok(Flow::Next)
}

fn state_for_object(vm: &mut Vm, object: &Object, passing: Passing) -> Result<Value> {
    let object = vm.innermost_traversable(object)?;
    let class = object.class();
    if vm.is_generator(&object) {
        vm.check_generator_for_foreach(&object, passing == Passing::ByReference)?;
    }
    let has_only_methods = class.magic.iterator.is_some() && class.handlers.iterate.is_none();
    if vm.is_generator(&object) || (passing == Passing::ByValue && has_only_methods) {
        Ok(object.into())
    } else {
        Foreach::over_object(vm, &object, passing)
    }
}

pub(super) fn iter_next(x: &mut Exec<'_>, passing: Passing) -> Result<Flow> {
    let (first, wants_key) = (x.ins.slot(x.fp, Field::A), x.is_used(Field::B));
    // SAFETY: the two temporaries are this loop's, and the frame stays where it is while the instruction runs.
    let (state, progress) = unsafe { (&*first, &mut *first.add(1)) };
    let next = if let Some(array) = state.as_array() {
        array.next_from(Position(progress.bits() as u32)).and_then(|position| {
            *progress = Value::raw(position.next().0.into());
            array
                .at(position)
                .map(|(key, value)| (value.copied(), if wants_key { key.to_value() } else { Value::NULL }))
        })
    } else if let Some(object) = state.as_object() {
        let is_first = progress.tag() != Tag::Object;
        if is_first {
            *progress = x.vm.new_std_object().into();
        }
        step_object(x.vm, object, is_first, wants_key)?.map(|(mut value, key)| match passing {
            Passing::ByValue => (value.into_target(), key),
            Passing::ByReference => (value.make_reference().into(), key),
        })
    } else if let next @ Some(_) = next_in_list_by_reference(state) {
        next
    } else if let Some(mut state) = state.as_resource().and_then(|resource| resource.data::<Foreach>()) {
        state.step(x.vm, passing, wants_key)?
    } else {
        None
    };
    let Some((value, key)) = next else { return x.vm.check().map(|()| Flow::Jump) };
    x.store_element(value, key)
}

/// As [`iter_next`], with the shortest way to a generator.
#[inline(always)]
pub fn next_by_value(x: &mut Exec<'_>) -> Result<Flow> {
    let first = x.ins.slot(x.fp, Field::A);
    // SAFETY: as in `iter_next`.
    let (state, has_started) = unsafe { (&*first, (*first.add(1)).tag() == Tag::Object) };
    let Some(object) = state.as_object().filter(|object| has_started && x.vm.is_generator(object)) else {
        return iter_next(x, Passing::ByValue);
    };
    if x.vm.step_generator_for_foreach(object, false)? { x.store_yielded(object) } else { Ok(Flow::Jump) }
}

fn step_object(vm: &mut Vm, object: &Object, is_first: bool, wants_key: bool) -> Result<Option<(Value, Value)>> {
    let class = object.class();
    let Some(methods) = class.magic.iterator.filter(|_| !vm.is_generator(object)) else {
        let has_value = vm.step_generator_for_foreach(object, is_first)?;
        return Ok(has_value.then(|| (generator::current(object), generator::key(object))));
    };
    vm.call_method_with(object, if is_first { methods.rewind } else { methods.next }, [])?;
    let Some(value) = vm.current_by_methods(object, methods)? else { return Ok(None) };
    Ok(Some((value, if wants_key { vm.call_method_with(object, methods.key, [])? } else { Value::NULL })))
}

pub(super) fn iter_free(x: &mut Exec<'_>) -> Result<Flow> {
    // SAFETY: the instruction consumes both temporaries.
    drop(unsafe { x.ins.slot(x.fp, Field::A).cast::<[Value; 2]>().read() });
    Ok(Flow::Next)
}
