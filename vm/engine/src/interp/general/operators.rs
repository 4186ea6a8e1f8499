//! Operators, casts and tests.

use phpr_bytecode::{FunctionFlags, Intrinsic, Outcome, Test};
use phpr_value::ops::{self, value_name};
use phpr_value::{BinaryOp, Cast, Str, TagSet, Value, View};

use crate::access::{Presence, update_in_place};
use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::{Callable, ObjectExt, Result};

pub(super) fn binary(x: &mut Exec<'_>, op: BinaryOp) -> Result<Flow> {
    let is_compound = x.ins.kind(Field::Dst) == Kind::Var
        && x.ins.kind(Field::A) == Kind::Var
        && x.ins.number(Field::Dst) == x.ins.number(Field::A);
    if is_compound && !x.place(Field::A).contents().is_undef() {
        let right = x.value(Field::B);
        if update_in_place(x.place(Field::A).target(), op, &right) {
            return x.vm.check().map(|()| Flow::Next);
        }
        let left = x.quiet_value(Field::A);
        let result = x.vm.binary(op, &left, &right)?;
        return x.store(result);
    }
    let (mut left, right) = (x.value(Field::A), x.value(Field::B));
    if left.refcount() == Some(1) && update_in_place(&mut left, op, &right) {
        return x.store(left);
    }
    let result = ops::quiet_arithmetic(op, &left, &right).map_or_else(|| x.vm.binary(op, &left, &right), Ok)?;
    x.store(result)
}

pub(super) fn spaceship(x: &mut Exec<'_>) -> Result<Flow> {
    let (left, right) = (x.value(Field::A), x.value(Field::B));
    let order = x.vm.compare(&left, &right)?;
    x.store(order as i64)
}

pub(super) fn bit_not(x: &mut Exec<'_>) -> Result<Flow> {
    let value = x.value(Field::A);
    let result = x.vm.attempt(|diagnostics| ops::bit_not(&value, diagnostics))?;
    x.store(result)
}

pub(super) fn cast(x: &mut Exec<'_>, cast: Cast) -> Result<Flow> {
    let value = x.value(Field::A);
    let result = x.vm.cast(cast, &value)?;
    x.store(result)
}

pub(super) fn intrinsic(x: &mut Exec<'_>, which: Intrinsic) -> Result<Flow> {
    let value = x.value(Field::A);
    let result = match (which, value.view()) {
        (Intrinsic::Strlen, View::Str(text)) => text.len().into(),
        (Intrinsic::Ord, View::Str(text)) if text.len() == 1 => Value::int(text[0].into()),
        (Intrinsic::Chr, View::Int(code @ 0..=255)) => Str::byte(code as u8).into(),
        (Intrinsic::Count, View::Array(array)) => array.len().into(),
        (Intrinsic::GetClass, View::Object(object)) => object.class_name().into(),
        (Intrinsic::GetClass, _) => {
            let message =
                format_args!("get_class(): Argument #1 ($object) must be of type object, {} given", value_name(&value));
            return Err(x.vm.type_error(message));
        }
        (Intrinsic::ClassExists, _) => {
            call_builtin(x, "class_exists", "($class) must be of type string", TagSet::STR, value)?
        }
        (Intrinsic::Count, _) => count_object(x, &value)?.into(),
        (Intrinsic::Strlen, _) => call_builtin(x, "strlen", "($string) must be of type string", TagSet::STR, value)?,
        (Intrinsic::Ord, _) => call_builtin(x, "ord", "($character) must be of type string", TagSet::STR, value)?,
        (Intrinsic::Chr, _) => call_builtin(x, "chr", "($codepoint) must be of type int", TagSet::INT, value)?,
    };
    x.store(result)
}

fn count_object(x: &mut Exec<'_>, value: &Value) -> Result<i64> {
    let Some((object, method)) = value.as_object().and_then(|object| Some((object, object.class().magic.count?)))
    else {
        let given = value_name(value);
        return Err(x
            .vm
            .type_error(format_args!("count(): Argument #1 ($value) must be of type Countable|array, {given} given")));
    };
    let count = x.vm.call_method(object, method, &[])?;
    Ok(x.vm.to_int(&count))
}

/// Leaves coercion and deprecations to the function itself. A call from Rust is never strict, so that is checked here.
#[cold]
fn call_builtin(x: &mut Exec<'_>, name: &str, requirement: &str, accepted: TagSet, value: Value) -> Result<Value> {
    let coercible = match value.as_object() {
        Some(object) => accepted == TagSet::STR && object.class().magic.to_string.is_some(),
        None => TagSet::SCALAR.or(TagSet::NULL).has(value.tag()),
    };
    if !accepted.has(value.tag()) && (!coercible || x.frame().func.has(FunctionFlags::STRICT_TYPES)) {
        return Err(x.vm.type_error(format_args!("{name}(): Argument #1 {requirement}, {} given", value_name(&value))));
    }
    match x.vm.find_function(name.as_bytes()) {
        Some(function) => x.vm.call(&Callable::new(function, Value::NULL), &[value]),
        None => Err(x.vm.undefined_function(name.as_ref())),
    }
}

pub(super) fn test(x: &mut Exec<'_>, test: Test, outcome: Outcome) -> Result<Flow> {
    let answer = answer(x, test)?;
    x.conclude(answer, outcome)
}

fn answer(x: &mut Exec<'_>, test: Test) -> Result<bool> {
    let is_quiet =
        matches!(test, Test::Isset | Test::Empty | Test::IssetDim | Test::EmptyDim | Test::IssetProp | Test::EmptyProp);
    let left = if is_quiet { x.quiet_value(Field::A) } else { x.value(Field::A) };
    if test == Test::InstanceOf {
        return instance_of(x, &left);
    }
    let right = x.value(Field::B);
    Ok(match test {
        Test::Truthy => x.vm.to_bool(&left),
        Test::Empty => !x.vm.to_bool(&left),
        Test::Isset => !left.is_null(),
        Test::Type => TagSet(x.ins.number(Field::B) as u16).has(left.tag()),
        Test::Identical => ops::try_identical(&left, &right).map_err(|failure| x.vm.throw_failure(failure))?,
        Test::Equal => x.vm.equal(&left, &right)?,
        Test::Less => x.vm.compare(&left, &right)?.is_lt(),
        Test::LessOrEqual => x.vm.compare(&left, &right)?.is_le(),
        Test::IssetDim => x.vm.has_element(&left, &right, Presence::Set)?,
        Test::EmptyDim => !x.vm.has_element(&left, &right, Presence::Truthy)?,
        Test::IssetProp => has_property(x, &left, &right, Presence::Set)?,
        Test::EmptyProp => !has_property(x, &left, &right, Presence::Truthy)?,
        Test::KeyExists | Test::InstanceOf => match right.as_array() {
            Some(array) => x.vm.key_exists(&left, array)?,
            None => {
                let given = value_name(&right);
                let message =
                    format_args!("array_key_exists(): Argument #2 ($array) must be of type array, {given} given");
                return Err(x.vm.type_error(message));
            }
        },
    })
}

fn has_property(x: &mut Exec<'_>, subject: &Value, name: &Value, presence: Presence) -> Result<bool> {
    let Some(object) = subject.as_object() else { return Ok(false) };
    let (name, scope) = (x.vm.to_str(name)?, x.frame().func.scope);
    x.vm.has_property(object, &name, scope, presence)
}

fn instance_of(x: &mut Exec<'_>, subject: &Value) -> Result<bool> {
    let class = match x.ins.relative_class(Field::B) {
        Some(relative) => Some(x.relative_class(relative)?),
        None => match x.value(Field::B).view() {
            View::Object(object) => Some(object.class()),
            View::Str(_) if subject.as_object().is_none() => None,
            View::Str(name) => x.vm.loaded_class_named(name),
            _ => return Err(x.vm.error("Class name must be a valid object or a string")),
        },
    };
    Ok(subject.as_object().zip(class).is_some_and(|(object, class)| object.class().is_a(class)))
}
