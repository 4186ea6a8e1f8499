//! Variables: local, global, static and named at run time.

use phpr_bytecode::{Access, FunctionFlags, ReferenceUse, Scope, Update};
use phpr_value::{Array, Str, Tag, Value};

use crate::callable::closure_slot;
use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::{Frame, Result, Vm};

pub(super) fn assign(x: &mut Exec<'_>, update: Update) -> Result<Flow> {
    let mut place = x.place(Field::A);
    let operand = x.operand_beside(Field::C, update, &mut place);
    if matches!(update, Update::Binary(_) | Update::Step(_)) && place.contents().is_undef() {
        x.warn_if_variable(Field::A);
    }
    x.vm.check()?;
    x.finish_update(operand, |vm, operand| vm.update_place(&mut place, update, operand))
}

#[cold]
fn warn_undefined(vm: &mut Vm, name: &Str, scope: Scope) {
    let kind = if scope == Scope::Global { "global " } else { "" };
    vm.warning(format_args!("Undefined {kind}variable ${name}"));
}

pub(super) fn fetch_named(x: &mut Exec<'_>, access: Access, scope: Scope) -> Result<Flow> {
    let (access, name) = (x.settle(access), x.value(Field::A));
    let name = x.vm.to_str(&name)?;
    let mut place = match x.vm.find_variable(&name, scope) {
        Some(place) => place,
        None if name == "this" && scope == Scope::Local => return fetch_this_by_name(x, access),
        None => {
            if matches!(access, Access::Read | Access::ReadWrite) {
                warn_undefined(x.vm, &name, scope);
            }
            if matches!(access, Access::Read | Access::Quiet | Access::Unset) {
                return x.store(Value::NULL);
            }
            x.vm.check()?;
            x.vm.make_variable(&name, scope)
        }
    };
    x.store(match access {
        Access::Read | Access::Quiet => place.contents().copied(),
        Access::Reference => place.contents().make_reference().into(),
        _ => Value::indirect(place.slot()),
    })
}

#[cold]
fn fetch_this_by_name(x: &mut Exec<'_>, access: Access) -> Result<Flow> {
    let this = x.frame().this_object().cloned();
    match access {
        Access::Read if this.is_none() => x.vm.warning("Undefined variable $this"),
        Access::Read | Access::Quiet => {}
        Access::Unset => return Err(x.vm.error("Cannot unset $this")),
        _ => return Err(x.vm.error("Cannot re-assign $this")),
    }
    x.store(this)
}

pub(super) fn fetch_this(x: &mut Exec<'_>, access: Access) -> Result<Flow> {
    let mut this = Value::from(x.frame().this_object().cloned());
    match x.settle(access) {
        Access::Quiet => {}
        _ if this.is_null() => return Err(x.vm.error("Using $this when not in object context")),
        Access::Reference => _ = this.make_reference(),
        _ => {}
    }
    x.store(this)
}

pub(super) fn fetch_globals(x: &mut Exec<'_>) -> Result<Flow> {
    let globals = x.vm.all_variables(Scope::Global);
    x.store(globals)
}

pub(super) fn make_reference(x: &mut Exec<'_>, usage: ReferenceUse) -> Result<Flow> {
    let mut place = x.place(Field::A);
    if core::ptr::eq(place.slot(), &x.frame().this) {
        // `$this` cannot be rebound, so the reference is to a copy.
        return x.store(Value::from(x.frame().this.clone().make_reference()));
    }
    if !place.is_value() {
        return x.store(place.contents().make_reference());
    }
    match usage {
        ReferenceUse::Assign => x.vm.notice("Only variables should be assigned by reference"),
        ReferenceUse::Return => x.vm.notice("Only variable references should be returned by reference"),
        ReferenceUse::Yield => x.vm.notice("Only variable references should be yielded by reference"),
        ReferenceUse::Other => {}
    }
    if usage == ReferenceUse::Return {
        // The caller must not complain a second time.
        place.contents().make_reference();
    }
    x.store(place.contents().take())
}

pub(super) fn unset(x: &mut Exec<'_>) -> Result<Flow> {
    if x.ins.kind(Field::A) == Kind::Var {
        x.place(Field::A).contents().set(Value::UNDEF);
    }
    Ok(Flow::Next)
}

pub(super) fn unset_named(x: &mut Exec<'_>, scope: Scope) -> Result<Flow> {
    let name = x.value(Field::A);
    let name = x.vm.to_str(&name)?;
    x.vm.unset_variable(&name, scope);
    Ok(Flow::Next)
}

pub(super) fn bind_global(x: &mut Exec<'_>) -> Result<Flow> {
    let is_named_at_run_time = x.ins.kind(Field::A) != Kind::Var;
    let (mut place, name) = (x.place(Field::A), x.value(Field::B));
    let name = x.vm.to_str(&name)?;
    let reference = Value::from(x.vm.make_variable(&name, Scope::Global).contents().make_reference());
    if is_named_at_run_time {
        // Converting the name and making the global may both have moved the local variable.
        place = x.vm.make_variable(&name, Scope::Local);
    }
    place.contents().set(reference);
    Ok(Flow::Next)
}

/// Lends the frame's static variables, by number.
fn with_static_variables<T>(frame: &Frame, action: impl FnOnce(&mut Array) -> T) -> T {
    let Some(closure) = frame.closure().filter(|_| frame.func.has(FunctionFlags::CLOSURE)) else {
        return action(&mut frame.func.static_variables.borrow_mut());
    };
    let mut variables = closure.replace_slot(closure_slot::STATE, Value::NULL).into_array().unwrap_or_default();
    let result = action(&mut variables);
    closure.replace_slot(closure_slot::STATE, variables.into());
    result
}

pub(super) fn bind_static(x: &mut Exec<'_>) -> Result<Flow> {
    let number = i64::from(x.ins.number(Field::B));
    // SAFETY: it is copied at once.
    let bound = match unsafe { x.frame().static_variable(number as u32) } {
        Some(reference) if reference.tag() == Tag::Ref => Some(reference.clone()),
        Some(_) => {
            with_static_variables(x.frame(), |variables| Some(variables.get_mut(number)?.make_reference().into()))
        }
        None => None,
    };
    let Some(reference) = bound else { return Ok(Flow::Next) };
    x.place(Field::A).contents().set(reference);
    Ok(Flow::Jump)
}

pub(super) fn init_static_variable(x: &mut Exec<'_>) -> Result<Flow> {
    let (number, value) = (i64::from(x.ins.number(Field::B)), x.value(Field::C));
    x.vm.check()?;
    let func = x.frame().func;
    if !func.has(FunctionFlags::CLOSURE) && func.static_variables.borrow().is_empty() {
        x.vm.reuse.with_static_variables.push(func);
    }
    let reference = with_static_variables(x.frame(), |variables| {
        if !variables.contains(number) {
            variables.set(number, value);
        }
        Value::from(variables.entry(number).make_reference())
    });
    x.place(Field::A).contents().set(reference);
    Ok(Flow::Next)
}
