//! Filtering the request's variables, as they came and not as the script has left them.

use phpr_engine::prelude::*;
use phpr_ext_runtime::input::Input;

use crate::names::*;
use crate::{FilterFailedException, filter_var, filter_var_array, is_known};

fn variables(vm: &mut Vm, source: i64) -> Result<Array> {
    Ok(match source {
        INPUT_GET => vm.state::<Input>().query.clone(),
        INPUT_POST => vm.state::<Input>().form.clone(),
        INPUT_COOKIE => vm.state::<Input>().cookies.clone(),
        INPUT_ENV => vm.environment(),
        INPUT_SERVER => match vm.state::<Input>().server {
            Some(build) => build(vm),
            None => vm.global(&static_str!("_SERVER")).and_then(Value::into_array).unwrap_or_default(),
        }
        // The entries that the engine adds, such as the time, are not input.
        .iter()
        .filter(|(_, value)| value.as_str().is_some())
        .fold(Array::new(), |mut texts, (key, value)| {
            texts.set(key, value.clone());
            texts
        }),
        _ => return Err(vm.argument_error(1, "must be an INPUT_* constant")),
    })
}

fn flags_in(vm: &mut Vm, options: &Array) -> i64 {
    options.get_named("flags").map_or(0, |flags| vm.to_int(flags))
}

/// The two answers swap, so that a missing variable is never taken for a failure.
fn missing(flags: i64) -> Value {
    if flags & FILTER_NULL_ON_FAILURE != 0 { Value::FALSE } else { Value::NULL }
}

#[php_function]
fn filter_has_var(vm: &mut Vm, input_type: i64, var_name: &Str) -> Result<bool> {
    Ok(variables(vm, input_type)?.contains(var_name))
}

#[php_function]
fn filter_input(
    vm: &mut Vm,
    r#type: i64,
    var_name: &Str,
    #[default(FILTER_DEFAULT)]
    #[constant("FILTER_DEFAULT")]
    filter: i64,
    #[ty("array|int")]
    #[default(0)]
    options: &Value,
) -> Result<Value> {
    if !is_known(vm, filter) {
        return Ok(Value::FALSE);
    }
    if let Some(value) = variables(vm, r#type)?.get(var_name) {
        return filter_var(vm, value, filter, options);
    }
    let inner = options.as_array().and_then(|options| options.get_named("options")?.target().as_array());
    if let Some(default) = inner.and_then(|inner| inner.get_named("default")) {
        return Ok(default.copied());
    }
    let flags = options.as_array().map_or(options.as_int().unwrap_or(0), |options| flags_in(vm, options));
    if flags & FILTER_THROW_ON_FAILURE != 0 {
        let message = format_args!("input value '{var_name}' not found");
        return Err(vm.throw_new(FilterFailedException::CLASS.name, message));
    }
    Ok(missing(flags))
}

#[php_function(returns = "array|false|null")]
fn filter_input_array(
    vm: &mut Vm,
    r#type: i64,
    #[ty("array|int")]
    #[default(FILTER_DEFAULT)]
    #[constant("FILTER_DEFAULT")]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Result<Value> {
    if options.as_int().is_some_and(|filter| !is_known(vm, filter)) {
        return Ok(Value::FALSE);
    }
    match variables(vm, r#type)? {
        none if none.is_empty() => Ok(Value::NULL),
        variables => filter_var_array(vm, &variables, options, add_empty),
    }
}
