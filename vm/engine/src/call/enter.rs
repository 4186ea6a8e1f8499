//! Entering and leaving a PHP function: defaults, captures, and the types of arguments and results.

use alloc::format;
use alloc::string::String;

use phpr_bytecode::{FunctionFlags, Initializer, PseudoTypes, TypeDecl};
use phpr_value::{Array, Value, ops};

use super::arguments::Described;
use crate::callable::closure_slot;
use crate::class::TypeContext;
use crate::code::ParamCheck;
use crate::frame::FrameFlags;
use crate::{Frame, Func, Result, Throw, Vm};

/// Copies a closure's captures into the variables that follow the parameters.
///
/// # Safety
/// Those variables must hold nothing.
#[inline(always)]
pub unsafe fn bind_captures(frame: &Frame) {
    let first = frame.func.decl.params.len() as u32;
    let captures = frame.closure().and_then(|closure| closure.slots().get(closure_slot::CAPTURES as usize..));
    let captures = captures.unwrap_or_default().iter().take(frame.func.decl.captures.len());
    captures.zip(first..).for_each(|(value, index)| frame.slot(index).write(value.clone()));
}

/// Sets every variable past the arguments of the fixed parameters, and moves the other arguments to where they are kept.
///
/// # Safety
/// The frame must have only its arguments in place.
#[inline(never)]
pub unsafe fn stow_surplus(frame: *const Frame) {
    let (func, argc) = ((*frame).func, (*frame).argc);
    let (fixed, spare) = (func.fixed_params, func.spare_variables());
    let clear =
        || (argc.min(fixed)..func.variable_count).for_each(|index| (*frame).slot(index).write_volatile(Value::UNDEF));
    if !func.is_variadic() && func.has_room_for(argc) {
        let take =
            |nth| if fixed + (nth as u32) < argc { (*frame).slot(fixed + nth as u32).read() } else { Value::UNDEF };
        let surplus: [Value; Func::SPARE_IN_CLOSURE as usize] = core::array::from_fn(take);
        clear();
        return spare.zip(surplus).for_each(|(index, value)| (*frame).slot(index).write(value));
    }
    let mut rest = if argc > fixed { Array::with_capacity((argc - fixed) as usize) } else { Array::new() };
    (fixed..argc).for_each(|index| rest.push((*frame).slot(index).read()));
    clear();
    if !func.is_variadic() {
        return (*frame.cast_mut()).extras_mut().arguments = rest;
    }
    if (*frame).extras().is_some() {
        let named = core::mem::take(&mut (*frame.cast_mut()).extras_mut().arguments);
        named.iter().for_each(|(name, value)| rest.set(name, value.clone()));
    }
    (*frame).slot(spare.start).write(rest.clone().into());
    (*frame).slot(fixed).write(rest.into());
}

impl Vm {
    /// The general `Enter`. Every variable is valid before anything can fail.
    ///
    /// # Safety
    /// `fp` must be the running frame, with only its arguments in place.
    pub unsafe fn enter(&mut self, fp: *mut Frame) -> Result {
        let (func, argc) = ((*fp).func, (*fp).argc);
        let (body, fixed) = (self.body_of(func), func.fixed_params);
        stow_surplus(fp);
        bind_captures(&*fp);
        if func.has(FunctionFlags::TOP_LEVEL) {
            self.attach_variables(fp);
        }
        self.ensure_stack(fp.cast::<u8>().wrapping_add((*fp).size()))?;
        for (index, check) in (0..fixed).zip(&body.params) {
            let slot = (*fp).slot(index);
            let mut reusable = None;
            if (*slot).is_undef() {
                if let Some(known) = check.default.get() {
                    slot.write(known.clone());
                    continue;
                }
                let default = func.decl.params[index as usize].default.as_ref();
                let default = default.filter(|_| index >= func.decl.required_params);
                let default = default.ok_or_else(|| self.missing_argument(&*fp, index))?;
                slot.write(self.evaluate(default, func.scope)?);
                let makes_objects = matches!(default, Initializer::Code(code) if code.makes_objects);
                reusable = (!makes_objects).then(|| crate::runtime::Origin::of(default));
            }
            let given = (*slot).tag();
            if let Some(declared) = check.type_decl.filter(|_| !check.tags.has(given)) {
                self.check_argument(&*fp, index, &mut *slot, declared)?;
            }
            // Whether a coercion is allowed depends on the caller.
            if let Some(origin) = reusable
                && (given == (*slot).tag() || (*slot).as_float().is_some() && given == phpr_value::Tag::Int)
            {
                self.settle(&check.default, (*slot).clone(), origin);
            }
        }
        if let Some(check @ ParamCheck { type_decl: Some(declared), .. }) = body.params.get(fixed as usize)
            && let Some(rest) = (*(*fp).slot(fixed)).as_array()
            && rest.values().any(|value| !check.tags.has(value.tag()))
        {
            let mut rest = rest.clone();
            for (value, index) in rest.values_mut().zip(fixed..) {
                self.check_argument(&*fp, index.min(argc.max(fixed)), value, declared)?;
            }
            (*(*fp).slot(func.spare_variables().start)).set(rest.clone().into());
            (*(*fp).slot(fixed)).set(rest.into());
        }
        Ok(())
    }

    /// The file and line of the PHP code that made the running call.
    fn call_site(&self) -> Option<(&'static phpr_value::Str, u32)> {
        let caller = self.visible_activations().nth(1)?;
        Some((&caller.frame.func.decl.file, caller.line()?))
    }

    #[cold]
    fn missing_argument(&mut self, frame: &Frame, index: u32) -> Throw {
        let (func, argc) = (frame.func, frame.argc);
        let message = if index < argc {
            format!("{} not passed", Described(func, index))
        } else {
            let place = self.call_site().map_or(String::new(), |(file, line)| format!(" in {file} on line {line}"));
            let required = func.decl.required_params;
            let bound = if required == func.fixed_params { "exactly" } else { "at least" };
            format!("Too few arguments to function {func}(), {argc} passed{place} and {bound} {required} expected")
        };
        self.parameter_error("ArgumentCountError", frame, index, message)
    }

    /// An error about an argument is on its parameter's line.
    fn parameter_error(&mut self, class: &str, frame: &Frame, index: u32, message: String) -> Throw {
        let decl = frame.func.decl;
        match decl.params.get(index as usize).or(decl.params.last()).filter(|_| frame.func.builtin.is_none()) {
            Some(parameter) => self.throw_at(class, &decl.file, parameter.line, message),
            None => self.throw_new(class, message),
        }
    }

    /// Checks a value, or what it refers to, coercing it in place.
    fn coerce_slot(&mut self, frame: &Frame, slot: &mut Value, declared: &TypeDecl, mut strict: bool) -> Result<bool> {
        let scope = frame.func.scope;
        if declared.tags.has(slot.target().tag())
            || slot.target().as_object().is_some_and(|object| self.object_has_type(object, declared, scope))
        {
            return Ok(true);
        }
        // A reference that a typed property holds cannot change its type.
        let is_pinned = slot.as_reference().is_some_and(|reference| self.is_typed_reference(reference));
        strict |= is_pinned;
        let mut value = slot.copied();
        let fits =
            self.coerce(&mut value, declared, TypeContext { scope, called_class: frame.called_class(), strict })?;
        self.check()?;
        if !fits || (is_pinned && value.tag() != slot.target().tag()) {
            return Ok(false);
        }
        slot.target_mut().set(value);
        Ok(true)
    }

    fn check_argument(&mut self, frame: &Frame, index: u32, slot: &mut Value, declared: &TypeDecl) -> Result {
        // SAFETY: the running frame is linked to its caller.
        let mut caller = unsafe { frame.caller.as_ref() };
        if frame.flags.contains(FrameFlags::FROM_RUST) && !frame.func.name.starts_with(b"$") {
            caller = caller
                .filter(|caller| caller.func.builtin.is_some())
                .and_then(|_| Some(self.visible_activations().nth(1)?.frame));
        }
        let strict = caller.is_some_and(|caller| caller.func.has(FunctionFlags::STRICT_TYPES));
        if self.coerce_slot(frame, slot, declared, strict)? {
            return Ok(());
        }
        let place = self.call_site().map_or(String::new(), |(file, line)| format!(", called in {file} on line {line}"));
        let (argument, given) = (Described(frame.func, index), ops::value_name(slot.target()));
        let expected = resolved(declared, frame);
        let message = format!("{argument} must be of type {expected}, {given} given{place}");
        Err(self.parameter_error("TypeError", frame, index, message))
    }

    /// Coerces a function's result to its return type. An absent value is a missing `return`.
    pub fn check_return(&mut self, frame: &Frame, mut value: Value) -> Result<Value> {
        let func = frame.func;
        let Some(declared) = &func.decl.return_type else {
            return Ok(if value.is_undef() { Value::NULL } else { value });
        };
        let given = if declared.pseudo.contains(PseudoTypes::NEVER) {
            let kind = if func.scope.is_some() { "method" } else { "function" };
            return Err(self.type_error(format_args!("{func}(): never-returning {kind} must not implicitly return")));
        } else if value.is_undef() && declared.pseudo.contains(PseudoTypes::VOID) {
            return Ok(Value::NULL);
        } else if value.is_undef() {
            "none".into()
        } else if self.coerce_slot(frame, &mut value, declared, func.has(FunctionFlags::STRICT_TYPES))? {
            return Ok(value);
        } else {
            ops::value_name(value.target())
        };
        let expected = resolved(declared, frame);
        Err(self.type_error(format_args!("{func}(): Return value must be of type {expected}, {given} returned")))
    }
}

/// The type with `self`, `parent` and `static` replaced by the classes that they mean in `frame`.
fn resolved(declared: &TypeDecl, frame: &Frame) -> TypeDecl {
    let mut shown = declared.clone();
    let name_of = |class: &crate::Class| phpr_value::Str::from(format!("{class}"));
    for name in shown.classes.iter_mut().flatten() {
        let class = match frame.func.scope {
            scope if name.eq_ignore_ascii_case(b"self") => scope,
            Some(scope) if name.eq_ignore_ascii_case(b"parent") => scope.parent,
            _ => None,
        };
        *name = class.map_or(name.clone(), name_of);
    }
    if let Some(class) = frame.called_class().filter(|_| shown.pseudo.contains(PseudoTypes::STATIC)) {
        shown.pseudo.remove(PseudoTypes::STATIC);
        shown.classes.push(alloc::vec![name_of(class)]);
    }
    shown
}
