//! Environment variables, and what the engine says about itself.

use phpr_engine::prelude::*;
use phpr_engine::runtime::VERSION;

/// The request's own copy, so that `putenv` cannot reach another request or race with a thread.
#[derive(Default)]
struct Environment(Option<Array>);

/// The environment, with the script's changes.
pub fn variables(vm: &mut Vm) -> &mut Array {
    if vm.state::<Environment>().0.is_none() {
        vm.state::<Environment>().0 = Some(vm.environment());
    }
    vm.state::<Environment>().0.get_or_insert_default()
}

pub fn variable(vm: &mut Vm, name: &Str) -> Option<Str> {
    variables(vm).get(KeyRef::normalized(name))?.as_str().cloned()
}

#[php_function(returns = "array|string|false")]
fn getenv(vm: &mut Vm, name: Option<&Str>, #[default(false)] local_only: bool) -> Value {
    let passed = vm.state::<crate::input::Input>().environment.filter(|_| !local_only || name.is_none());
    let passed = passed.map(|build| build(vm)).unwrap_or_default();
    match name {
        Some(name) if let Some(value) = passed.get(KeyRef::normalized(name)) => value.clone(),
        Some(name) => variable(vm, name).map_or(Value::FALSE, Value::from),
        None => {
            let mut all = variables(vm).clone();
            passed.iter().for_each(|(name, value)| all.set(name, value.clone()));
            all.into()
        }
    }
}

#[php_function]
fn putenv(vm: &mut Vm, assignment: &[u8]) -> Result<bool> {
    let mut parts = assignment.splitn(2, |&byte| byte == b'=');
    let Some(name) = parts.next().filter(|name| !name.is_empty()).map(Str::from) else {
        return Err(vm.argument_error(1, "must have a valid syntax"));
    };
    match parts.next() {
        Some(value) => variables(vm).set(KeyRef::normalized(&name), value),
        None => drop(variables(vm).remove(KeyRef::normalized(&name))),
    }
    Ok(true)
}

/// One extension may be built from several tables.
pub(crate) fn tables_of<'a>(vm: &Vm, name: &'a [u8]) -> impl Iterator<Item = &'static Extension> + use<'a> {
    vm.extensions.iter().copied().filter(move |extension| name.eq_ignore_ascii_case(extension.name.as_bytes()))
}

#[php_function]
fn phpversion(vm: &mut Vm, extension: Option<&[u8]>) -> OrFalse<Str> {
    extension.is_none_or(|name| tables_of(vm, name).next().is_some()).then(|| VERSION.into())
}

/// As a C compiler's `__DATE__` and `__TIME__` give it.
pub(crate) fn build_date() -> Str {
    let seconds = ops::str_to_int(env!("BUILD_TIME").as_bytes());
    let (year, month, day) = phpr_engine::runtime::calendar::date_from_days(seconds / 86_400);
    let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * (month as usize - 1)..][..3];
    let mut date = StrBuf::new();
    write!(date, "{month} {day:2} {year} {:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    date.finish()
}

#[php_function]
fn zend_version() -> Str {
    // The language core's major version runs four behind the language's.
    Str::concat(&[b"4", &VERSION.as_bytes()[1..]])
}

#[php_function]
fn php_sapi_name(vm: &mut Vm) -> OrFalse<Str> {
    Some(vm.host.name().into())
}
