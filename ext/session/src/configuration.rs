//! The functions that read and change settings.

use phpr_engine::prelude::*;
use phpr_engine::runtime::Stage;
use phpr_ext_files::system::refuse_nul;

use crate::setting;
use crate::settings::{may_change, precedes_session, requires};

pub fn change(vm: &mut Vm, name: &str, value: impl Into<Str>) -> bool {
    vm.set_ini(name.as_bytes(), Some(value.into()), Stage::Running)
}

/// The old value, or `None` if it is too late for a new one.
fn exchange(vm: &mut Vm, name: &str, subject: &str, value: Option<&Str>) -> Option<Str> {
    let old = setting(vm, name);
    if let Some(value) = value {
        may_change(vm, subject).then(|| change(vm, name, value))?;
    }
    Some(old)
}

#[php_function]
fn session_name(vm: &mut Vm, name: Option<&Str>) -> Result<OrFalse<Str>> {
    name.map_or(Ok(()), |name| refuse_nul(vm, 1, name))?;
    Ok(exchange(vm, "session.name", "name", name))
}

#[php_function]
fn session_save_path(vm: &mut Vm, path: Option<&Str>) -> Result<OrFalse<Str>> {
    path.map_or(Ok(()), |path| refuse_nul(vm, 1, path))?;
    Ok(exchange(vm, "session.save_path", "save path", path))
}

#[php_function]
fn session_cache_limiter(vm: &mut Vm, value: Option<&Str>) -> OrFalse<Str> {
    exchange(vm, "session.cache_limiter", "cache limiter", value)
}

#[php_function]
fn session_cache_expire(vm: &mut Vm, value: Option<i64>) -> OrFalse<i64> {
    let old = vm.ini_int("session.cache_expire");
    if value.is_none() || !precedes_session(vm, "cache expiration") {
        return Some(old);
    }
    exchange(vm, "session.cache_expire", "cache expiration", value.map(ops::int_to_str).as_ref()).map(|_| old)
}

#[php_function]
fn session_module_name(vm: &mut Vm, module: Option<&Str>) -> Result<OrFalse<Str>> {
    let old = crate::store::Store::configured(vm).map_or("", |store| store.name()).into();
    let Some(module) = module else { return Ok(Some(old)) };
    if !may_change(vm, "save handler module") {
        return Ok(None);
    }
    if module.eq_ignore_ascii_case(b"user") {
        return Err(vm.argument_error(1, "cannot be \"user\""));
    }
    let is_known = module.eq_ignore_ascii_case(b"files");
    let is_known = requires(vm, is_known, format_args!("Session handler module \"{module}\" cannot be found"));
    Ok(is_known.then(|| change(vm, "session.save_handler", module)).map(|_| old))
}

#[derive(Clone, Copy)]
enum Kind {
    Number,
    Text,
    Switch,
}

/// Each is the setting `session.cookie_` with this ending.
const COOKIE_PARAMETERS: [(&str, Kind); 7] = [
    ("lifetime", Kind::Number),
    ("path", Kind::Text),
    ("domain", Kind::Text),
    ("secure", Kind::Switch),
    ("partitioned", Kind::Switch),
    ("httponly", Kind::Switch),
    ("samesite", Kind::Text),
];

#[php_function]
fn session_get_cookie_params(vm: &mut Vm) -> Array {
    let mut parameters = Array::new();
    for (key, kind) in COOKIE_PARAMETERS {
        let name = format!("session.cookie_{key}");
        match kind {
            Kind::Number => parameters.set_named(key, vm.ini_int(&name)),
            Kind::Text => parameters.set_named(key, setting(vm, &name)),
            Kind::Switch => parameters.set_named(key, vm.ini_bool(&name)),
        }
    }
    parameters
}

/// The options that are known, under their keys in lower case.
fn known_options(vm: &mut Vm, options: &Array) -> Result<Array> {
    const SUBJECT: &str = "Argument #1 ($lifetime_or_options)";
    let mut known = Array::new();
    for (key, value) in options {
        match key {
            KeyRef::Int(_) => vm.function_warning(format_args!("{SUBJECT} cannot contain numeric keys")),
            KeyRef::Str(key) if COOKIE_PARAMETERS.iter().any(|(name, _)| key.eq_ignore_ascii_case(name.as_bytes())) => {
                known.set(&key.to_lowercase(), value.copied());
            }
            KeyRef::Str(key) => vm.function_warning(format_args!("{SUBJECT} contains an unrecognized key \"{key}\"")),
        }
    }
    if known.is_empty() { Err(vm.argument_error(1, "must contain at least 1 valid key")) } else { Ok(known) }
}

#[php_function]
fn session_set_cookie_params(
    vm: &mut Vm,
    #[ty("array|int")] lifetime_or_options: &Value,
    path: Option<&Str>,
    domain: Option<&Str>,
    secure: Option<bool>,
    httponly: Option<bool>,
) -> Result<bool> {
    if !vm.ini_bool("session.use_cookies") {
        vm.function_warning("Session cookies cannot be used when session.use_cookies is disabled");
        return Ok(false);
    }
    if !may_change(vm, "cookie parameters") {
        return Ok(false);
    }
    let others: [(&str, Value); 4] =
        [("path", path.into()), ("domain", domain.into()), ("secure", secure.into()), ("httponly", httponly.into())];
    let mut given = others.into_iter().zip(2..).filter(|((_, value), _)| !value.is_null());
    let mut options = Array::new();
    match lifetime_or_options.as_array() {
        Some(_) if let Some((_, position)) = given.next() => {
            return Err(vm.argument_error(position, "must be null when argument #1 ($lifetime_or_options) is an array"));
        }
        Some(all) => options = known_options(vm, all)?,
        None => {
            options.set_named("lifetime", lifetime_or_options.clone());
            given.for_each(|((key, value), _)| options.set_named(key, value));
        }
    }
    let mut texts = Vec::new();
    for (key, kind) in COOKIE_PARAMETERS {
        match (options.get_named(key), kind) {
            (Some(value), Kind::Switch) => texts.push((key, ops::int_to_str(vm.to_bool(value).into()))),
            (Some(value), _) => texts.push((key, vm.to_str(value)?)),
            (None, _) => {}
        }
    }
    Ok(texts.into_iter().all(|(key, text)| change(vm, &format!("session.cookie_{key}"), text)))
}
