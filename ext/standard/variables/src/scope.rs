//! Functions that reach their caller's variables by name.

use alloc::vec::Vec;

use phpr_engine::bytecode::Scope;
use phpr_engine::frame::FrameFlags;
use phpr_engine::prelude::*;

pub const EXTR_OVERWRITE: i64 = 0;
pub const EXTR_SKIP: i64 = 1;
pub const EXTR_PREFIX_SAME: i64 = 2;
pub const EXTR_PREFIX_ALL: i64 = 3;
pub const EXTR_PREFIX_INVALID: i64 = 4;
pub const EXTR_PREFIX_IF_EXISTS: i64 = 5;
pub const EXTR_IF_EXISTS: i64 = 6;
pub const EXTR_REFS: i64 = 256;

/// The compiler must be able to see these calls, to keep every variable in its slot.
fn forbid_dynamic_call(vm: &mut Vm, frame: &Frame) -> Result {
    if frame.flags.intersects(FrameFlags::DYNAMIC | FrameFlags::FROM_RUST) {
        return Err(vm.error(format_args!("Cannot call {}() dynamically", frame.func)));
    }
    Ok(())
}

#[php_function]
fn get_defined_vars(vm: &mut Vm, frame: &Frame) -> Result<Array> {
    forbid_dynamic_call(vm, frame)?;
    Ok(vm.all_variables(Scope::Local))
}

#[php_function]
fn compact(vm: &mut Vm, frame: &Frame, #[ty("")] var_name: &Value, #[ty("")] var_names: &[Value]) -> Result<Array> {
    forbid_dynamic_call(vm, frame)?;
    let mut variables = Array::new();
    for (position, names) in (1..).zip([var_name].into_iter().chain(var_names)) {
        gather(vm, &mut variables, names, position, &mut Trail::default())?;
    }
    Ok(variables)
}

fn gather(vm: &mut Vm, variables: &mut Array, names: &Value, position: u32, enclosing: &mut Trail) -> Result {
    match names.copied().view() {
        View::Str(name) => match vm.variable(name, Scope::Local) {
            Some(value) => variables.set(name, value),
            None if *name == "this" => {
                vm.user_frame().and_then(Frame::this_object).inspect(|&this| variables.set(name, this));
            }
            None => vm.function_warning(format_args!("Undefined variable ${name}")),
        },
        View::Array(list) => {
            if !enclosing.enter(list.address()) {
                return Err(vm.error("Recursion detected"));
            }
            vm.require_native_stack()?;
            list.values().try_for_each(|names| gather(vm, variables, names, position, enclosing))?;
            enclosing.leave(list.address());
        }
        _ => vm.function_warning(format_args!(
            "Argument #{position} must be string or array of strings, {} given",
            ops::value_name(names)
        )),
    }
    Ok(())
}

fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80)
}

#[php_function]
fn extract(
    vm: &mut Vm,
    frame: &Frame,
    #[prefers_reference]
    #[ty("array")]
    array: &Value,
    #[default(EXTR_OVERWRITE)]
    #[constant("EXTR_OVERWRITE")]
    flags: i64,
    #[default("")] prefix: &Str,
) -> Result<i64> {
    let (binds, mode) = (flags & EXTR_REFS != 0, flags & !EXTR_REFS);
    if !(EXTR_OVERWRITE..=EXTR_IF_EXISTS).contains(&mode) {
        return Err(vm.argument_error(2, "must be a valid extract type"));
    }
    if (EXTR_PREFIX_SAME..=EXTR_PREFIX_IF_EXISTS).contains(&mode) && frame.args().get(2).is_none_or(Value::is_undef) {
        return Err(vm.argument_error(3, "is required when using this extract type"));
    }
    if !prefix.is_empty() && !is_identifier(prefix) {
        return Err(vm.argument_error(3, "must be a valid identifier"));
    }
    forbid_dynamic_call(vm, frame)?;
    let mut source = array.clone();
    let mut count = 0;
    let keys: Vec<Key> = source.target().as_array().into_iter().flat_map(Array::keys).map(KeyRef::to_key).collect();
    let snapshot = if binds { Value::NULL } else { source.copied() };
    // Binding may overwrite the very variable that holds the array, but never writes through its reference.
    for key in keys {
        let Some(name) = variable_for(vm, &key, mode, prefix)? else { continue };
        let value = match snapshot.as_array() {
            Some(snapshot) => snapshot.get(&key).map(Value::copied),
            None => {
                source.target_mut().as_array_mut().and_then(|array| Some(array.get_mut(&key)?.make_reference().into()))
            }
        };
        vm.set_variable(&name, Scope::Local, value.into())?;
        count += 1;
    }
    Ok(count)
}

/// The variable that an element goes to, if any.
fn variable_for(vm: &mut Vm, key: &Key, mode: i64, prefix: &Str) -> Result<Option<Str>> {
    let prefixed = |name: &[u8]| Str::concat(&[prefix, b"_", name]);
    let name = match key {
        Key::Int(index) if matches!(mode, EXTR_PREFIX_ALL | EXTR_PREFIX_INVALID) => {
            prefixed(&ops::IntText::new(*index))
        }
        Key::Int(_) => return Ok(None),
        Key::Str(name) => {
            let (exists, is_this) = (vm.variable(name, Scope::Local).is_some(), *name == "this");
            match mode {
                EXTR_SKIP if exists || is_this => return Ok(None),
                EXTR_IF_EXISTS | EXTR_PREFIX_IF_EXISTS if !exists => return Ok(None),
                EXTR_OVERWRITE | EXTR_IF_EXISTS if exists && *name == "GLOBALS" => return Ok(None),
                EXTR_PREFIX_SAME | EXTR_PREFIX_ALL if name.is_empty() => return Ok(None),
                EXTR_PREFIX_SAME if exists || is_this => prefixed(name),
                EXTR_PREFIX_INVALID if is_this || !is_identifier(name) => prefixed(name),
                EXTR_PREFIX_ALL | EXTR_PREFIX_IF_EXISTS => prefixed(name),
                _ => name.clone(),
            }
        }
    };
    if name == "this" {
        return Err(vm.error("Cannot re-assign $this"));
    }
    Ok(is_identifier(&name).then_some(name))
}
