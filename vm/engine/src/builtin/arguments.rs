//! The slow path for a built-in's arguments: counting, coercion and PHP's messages.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use phpr_bytecode::{FunctionFlags, PseudoTypes};
use phpr_value::ops::{self, Level, Typing};
use phpr_value::{Ref, Tag, TagSet, Value};

use super::BuiltinParam;
use crate::class::TypeContext;
use crate::frame::FrameFlags;
use crate::{Callable, Frame, Func, ObjectExt, Result, Throw, Vm};

/// Calls the running built-in again, in a frame with coerced copies of its arguments, since its own must not change.
#[inline(never)]
pub fn coerce_and_run(vm: &mut Vm, frame: &Frame) -> Result<Value> {
    let Some(descriptor) = frame.func.descriptor.filter(|_| !frame.flags.contains(FrameFlags::COERCED)) else {
        return Err(refusal(vm, frame));
    };
    let (params, args) = (descriptor.params, frame.args());
    check_count(vm, frame.func, args.len())?;
    let (mut few, mut many) = ([const { Value::UNDEF }; 4], Vec::new());
    let copies = few.get_mut(..args.len()).unwrap_or_else(|| {
        many.resize(args.len(), Value::UNDEF);
        &mut many
    });
    for (index, (copy, value)) in copies.iter_mut().zip(args).enumerate() {
        *copy = coerced(vm, frame, &params[index.min(params.len() - 1)], index, value)?;
    }
    let double = vm.stack_top();
    vm.ensure_stack(double.cast::<u8>().wrapping_add(frame.size()))?;
    // SAFETY: there is room. The double only borrows what it holds, and nothing releases it.
    unsafe {
        double.copy_from_nonoverlapping(frame, 1);
        (*double).flags |= FrameFlags::COERCED;
        (*double).slot(0).copy_from_nonoverlapping(copies.as_ptr(), copies.len());
        Some((descriptor.handler)(vm, &*double)).filter(|result| !result.is_undef()).ok_or(Throw)
    }
}

/// Why a handler refuses arguments of the right number and types.
#[cold]
fn refusal(vm: &mut Vm, frame: &Frame) -> Throw {
    let func = frame.func;
    if !super::extract::has_no_unknown_names(frame) {
        vm.throw_new("ArgumentCountError", format_args!("{func}() does not accept unknown named parameters"))
    } else if func.scope.is_some() && !func.is_static() && frame.this_object().is_none() {
        vm.error(format_args!("Non-static method {func}() cannot be called statically"))
    } else {
        vm.error(format_args!("{func}() is declared with types that its handler does not take"))
    }
}

fn check_count(vm: &mut Vm, func: &Func, given: usize) -> Result {
    let least = func.decl.required_params as usize;
    let most = if func.is_variadic() { usize::MAX } else { func.fixed_params as usize };
    let (bound, count) = match given {
        _ if (least..=most).contains(&given) => return Ok(()),
        _ if least == most => ("exactly", least),
        _ if given < least => ("at least", least),
        _ => ("at most", most),
    };
    let plural = if count == 1 { "" } else { "s" };
    let message = format_args!("{func}() expects {bound} {count} argument{plural}, {given} given");
    Err(vm.throw_new("ArgumentCountError", message))
}

fn typing(frame: &Frame) -> Typing {
    // SAFETY: a linked frame's caller is valid.
    let caller = unsafe { frame.caller.as_ref() }.filter(|_| !frame.flags.contains(FrameFlags::FROM_RUST));
    if caller.is_some_and(|caller| caller.func.has(FunctionFlags::STRICT_TYPES)) {
        Typing::Strict
    } else {
        Typing::Weak
    }
}

fn coerced(vm: &mut Vm, frame: &Frame, param: &BuiltinParam, index: usize, value: &Value) -> Result<Value> {
    let target = value.target();
    if value.is_undef() {
        return match param.optional {
            true => Ok(Value::UNDEF),
            false => Err(vm.argument_exception("ArgumentCountError", index + 1, "not passed")),
        };
    }
    let passed = if param.tags.has(target.tag()) || has_declared_type(vm, frame, index, target)? {
        value.clone()
    } else {
        converted(vm, frame, param, index, target)?.ok_or_else(|| wrong_type(vm, frame, index, target))?
    };
    let needs_box = param.by_reference && !param.prefers_reference && passed.tag() != Tag::Ref;
    Ok(if needs_box { Ref::new(passed).into() } else { passed })
}

fn converted(vm: &mut Vm, frame: &Frame, param: &BuiltinParam, index: usize, value: &Value) -> Result<Option<Value>> {
    let typing = typing(frame);
    let value = match value.as_object() {
        _ if typing == Typing::Strict => value,
        Some(object) if param.tags.has(Tag::Str) && object.class().magic.to_string.is_some() => {
            return vm.to_str(value).map(|text| Some(text.into()));
        }
        None if value.is_null() && param.tags.overlaps(TagSet::SCALAR) => {
            let (func, position) = (frame.func, index + 1);
            let (name, declared) = (name_in_message(func, position), declared_type(func, index));
            vm.deprecated(format_args!(
                "{func}(): Passing null to parameter #{position}{name} of type {declared} is deprecated"
            ));
            vm.check()?;
            if param.tags.has(Tag::False) && !param.tags.overlaps(TagSet::NUMBER.or(TagSet::STR)) {
                return Ok(Some(Value::FALSE));
            }
            &Value::FALSE
        }
        _ => value,
    };
    let mut diagnostics = Vec::new();
    let result = ops::coerce_scalar(value, param.tags, typing, &mut diagnostics);
    for diagnostic in diagnostics {
        match diagnostic.level {
            Level::Deprecated => vm.deprecated(diagnostic.message),
            _ => vm.warning(diagnostic.message),
        }
    }
    vm.check().map(|()| result)
}

fn type_decl(func: &'static Func, index: usize) -> Option<&'static phpr_bytecode::TypeDecl> {
    func.decl.params.get(index).or(func.decl.params.last())?.type_decl.as_ref()
}

fn declared_type(func: &'static Func, index: usize) -> String {
    match type_decl(func, index) {
        // Where an object may stand in for an array, PHP names only the array.
        Some(declared) if declared.tags == TagSet::ARRAY.or(TagSet::OBJECT) => "array".into(),
        Some(declared) => declared.to_string(),
        None => func.descriptor.and_then(|it| it.params.get(index)).map_or("", |it| it.type_name).replace('|', " or "),
    }
}

/// Whether a value has one of the classes that a parameter names, or is the callable that it asks for.
fn has_declared_type(vm: &mut Vm, frame: &Frame, index: usize, value: &Value) -> Result<bool> {
    match type_decl(frame.func, index) {
        Some(declared) if declared.pseudo.contains(PseudoTypes::CALLABLE) => callable(vm, index, value).map(|_| true),
        Some(declared) if value.tag() == Tag::Object && !declared.classes.is_empty() => {
            let context = TypeContext { scope: frame.func.scope, called_class: None, strict: true };
            vm.coerce(&mut value.clone(), declared, context)
        }
        _ => Ok(false),
    }
}

#[cold]
fn wrong_type(vm: &mut Vm, frame: &Frame, index: usize, value: &Value) -> Throw {
    let (declared, given) = (declared_type(frame.func, index), ops::value_name(value));
    vm.argument_type_error(index + 1, format_args!("must be of type {declared}, {given} given"))
}

/// Checks the arguments of a parameter whose type names a class or `callable`.
pub fn check_declared(vm: &mut Vm, frame: &Frame, args: &[Value], index: usize) -> Result {
    let Some(param) = frame.func.descriptor.and_then(|descriptor| descriptor.params.get(index)) else { return Ok(()) };
    for (index, value) in args.iter().enumerate().skip(index).take(if param.variadic { usize::MAX } else { 1 }) {
        let value = value.target();
        if !value.is_undef() && !param.tags.has(value.tag()) && !has_declared_type(vm, frame, index, value)? {
            return Err(wrong_type(vm, frame, index, value));
        }
    }
    Ok(())
}

/// Resolves the running built-in's argument `index`, counted from zero.
#[inline(always)]
pub fn callable(vm: &mut Vm, index: usize, value: &Value) -> Result<Callable> {
    match value.as_object().filter(|object| vm.is_closure(object)) {
        Some(closure) => Ok(crate::callable::closure::callable_of(closure)),
        None => other_callable(vm, index, value),
    }
}

fn other_callable(vm: &mut Vm, index: usize, value: &Value) -> Result<Callable> {
    vm.resolve_callable(value)?.map_err(|reason| {
        let declared = vm.running_builtin().and_then(|func| type_decl(func, index));
        let or_null = if declared.is_some_and(|declared| declared.tags.has(Tag::Null)) { " or null" } else { "" };
        vm.argument_type_error(index + 1, format_args!("must be a valid callback{or_null}, {reason}"))
    })
}

fn name_in_message(func: &Func, position: usize) -> String {
    let param = func.decl.params.get(position.wrapping_sub(1)).filter(|param| !param.variadic);
    param.map_or_else(String::new, |param| format!(" (${})", param.name))
}

impl Vm {
    fn running_builtin(&self) -> Option<&'static Func> {
        self.activations().next().map(|active| active.frame.func)
    }

    /// Throws `function(): Argument #2 ($name) MESSAGE` for the running built-in. Positions start at one.
    #[cold]
    pub fn argument_exception(&mut self, class: &str, position: usize, message: impl Display) -> Throw {
        self.describe_argument(class, position, &message)
    }

    fn describe_argument(&mut self, class: &str, position: usize, message: &dyn Display) -> Throw {
        match self.running_builtin() {
            _ if self.unwinding.is_some() => Throw,
            Some(func) => {
                let name = name_in_message(func, position);
                self.throw_new(class, format_args!("{func}(): Argument #{position}{name} {message}"))
            }
            None => self.throw_new(class, format_args!("Argument #{position} {message}")),
        }
    }

    /// [`Self::argument_exception`] with a `ValueError`.
    pub fn argument_error(&mut self, position: usize, message: impl Display) -> Throw {
        self.argument_exception("ValueError", position, message)
    }

    /// [`Self::argument_exception`] with a `TypeError`.
    pub fn argument_type_error(&mut self, position: usize, message: impl Display) -> Throw {
        self.argument_exception("TypeError", position, message)
    }
}
