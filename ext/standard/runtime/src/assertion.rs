//! `assert`. The compiler supplies the failed expression's text as the description.

use phpr_engine::Unwind;
use phpr_engine::prelude::*;
use phpr_engine::runtime::{ErrorLevel, Stage, parse_switch};

pub const ASSERT_ACTIVE: i64 = 1;
pub const ASSERT_CALLBACK: i64 = 2;
pub const ASSERT_BAIL: i64 = 3;
pub const ASSERT_WARNING: i64 = 4;
pub const ASSERT_EXCEPTION: i64 = 5;

pub struct AssertionError;

#[php_class(extends = "Error")]
impl AssertionError {}

/// What `assert_options` set, which goes before the setting.
#[derive(Default)]
struct Callback(Option<Value>);

fn callback(vm: &mut Vm) -> Option<Value> {
    let configured = vm.ini("assert.callback").filter(|name| !name.is_empty()).map(Value::from);
    vm.state::<Callback>().0.clone().or(configured).filter(|callback| !callback.is_null())
}

fn deprecate_setting(vm: &mut Vm, name: &str) {
    // That function has a deprecation of its own.
    if !vm.activations().take(1).any(|active| active.frame.func.name == "assert_options") {
        vm.function_deprecated(format_args!("{name} INI setting is deprecated"));
    }
}

pub fn accepts_switch(vm: &mut Vm, name: &str, value: &Str, default: bool) -> bool {
    if parse_switch(value) != default {
        deprecate_setting(vm, name);
    }
    true
}

pub fn accepts_callback(vm: &mut Vm, value: &Str) -> bool {
    vm.state::<Callback>().0 = None;
    if !value.is_empty() {
        deprecate_setting(vm, "assert.callback");
    }
    true
}

#[php_function]
fn assert(
    vm: &mut Vm,
    assertion: &Value,
    #[ty("Throwable|string|null")]
    #[default(null)]
    description: &Value,
) -> Result<bool> {
    if ops::is_truthy(assertion) || !vm.runtime.settings.assertions_run || !vm.ini_bool("assert.active") {
        return Ok(true);
    }
    if let Some(exception) = description.as_object() {
        return Err(vm.throw(exception.clone()));
    }
    if let Some(callback) = callback(vm) {
        let (file, line) = vm.location().map_or((Str::empty(), 0), |(file, line)| (file.clone(), line));
        let args = [file.into(), line.into(), Value::NULL, description.clone()];
        match vm.resolve_callable(&callback)? {
            Ok(callable) => drop(vm.call(&callable, &args[..3 + usize::from(!description.is_null())])),
            Err(reason) => {
                let name = callback.as_str().cloned().unwrap_or_else(|| ops::type_name(&callback));
                vm.error(format_args!("Invalid callback {name}, {reason}"));
            }
        }
    }
    if vm.ini_bool("assert.exception") {
        let message = description.as_str().cloned().unwrap_or(static_str!("assert(false)"));
        vm.throw_with("AssertionError", message, ErrorLevel::ERROR.bits());
    } else if vm.ini_bool("assert.warning") {
        vm.function_warning(format_args!("{} failed", description.as_str().unwrap_or(&static_str!("Assertion"))));
    }
    if vm.ini_bool("assert.bail") {
        if let Some(Unwind::Exception(exception)) = vm.unwinding.take_if(|why| matches!(why, Unwind::Exception(_))) {
            vm.report_exception(&exception, ErrorLevel::WARNING);
        }
        return Err(vm.exit());
    }
    vm.check().map(|()| false)
}

#[php_function(deprecated(since = "8.3"))]
fn assert_options(vm: &mut Vm, option: i64, #[optional] value: Option<&Value>) -> Result<Value> {
    let setting = match option {
        ASSERT_ACTIVE => "assert.active",
        ASSERT_BAIL => "assert.bail",
        ASSERT_WARNING => "assert.warning",
        ASSERT_EXCEPTION => "assert.exception",
        ASSERT_CALLBACK => {
            let old = callback(vm);
            if let Some(value) = value {
                vm.state::<Callback>().0 = Some(value.clone());
            }
            return Ok(old.into());
        }
        _ => return Err(vm.argument_error(1, "must be an ASSERT_* constant")),
    };
    let old = i64::from(vm.ini_bool(setting));
    if let Some(value) = value {
        let text = vm.to_str(value)?;
        vm.set_ini(setting.as_bytes(), Some(text), Stage::Running);
    }
    Ok(old.into())
}
