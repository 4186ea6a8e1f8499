//! PHP's input validation and sanitizing.

#![forbid(unsafe_code)]

mod addresses;
mod input;
mod names;
mod sanitize;
mod scalars;

use names::*;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "filter",
    functions: functions![filter_var, filter_var_array, filter_list, filter_id, input::{filter_has_var, filter_input, filter_input_array}],
    classes: &[FilterException::CLASS, FilterFailedException::CLASS],
    constants: CONSTANTS,
    ini: &[("filter.default", Some("unsafe_raw")), ("filter.default_flags", None)],
    ini_validators: &[("filter.default", accepts_default)],
    ini_access: &[("filter.default", 6), ("filter.default_flags", 6)],
    ..Extension::EMPTY
};

struct FilterException;

#[php_class(name = "Filter\\FilterException", extends = "Exception")]
impl FilterException {}

struct FilterFailedException;

#[php_class(name = "Filter\\FilterFailedException", extends = "Filter\\FilterException")]
impl FilterFailedException {}

struct Filter {
    id: i64,
    flags: i64,
    /// An array, or the callback.
    options: Value,
}

fn option_error(vm: &mut Vm, message: impl std::fmt::Display) -> Throw {
    let name = vm.activations().next().map(|active| active.frame.func.name.clone()).unwrap_or_default();
    vm.value_error(format_args!("{name}(): {message}"))
}

impl Filter {
    /// `settings` is the flags, or an array with any of `filter`, `flags` and `options`.
    fn new(vm: &mut Vm, id: i64, settings: &Value) -> Result<Self> {
        let entry =
            |name| settings.target().as_array().and_then(|settings| settings.get_named(name)).map(Value::copied);
        let id = entry("filter").map_or(id, |id| vm.to_int(&id));
        let mut flags = entry("flags").map_or(settings.as_int().unwrap_or(0), |flags| vm.to_int(&flags));
        if flags & (FILTER_REQUIRE_ARRAY | FILTER_FORCE_ARRAY) == 0 && id != FILTER_CALLBACK {
            flags |= FILTER_REQUIRE_SCALAR;
        }
        if flags & FILTER_NULL_ON_FAILURE != 0 && flags & FILTER_THROW_ON_FAILURE != 0 {
            let params = vm.activations().next().map_or(&[][..], |active| &active.frame.func.decl.params);
            let position = params.iter().position(|param| param.name == "options").map_or(0, |index| index + 1);
            return Err(
                vm.argument_error(position, "cannot use both FILTER_NULL_ON_FAILURE and FILTER_THROW_ON_FAILURE")
            );
        }
        Ok(Self { id, flags, options: entry("options").unwrap_or_default() })
    }

    fn has(&self, flags: i64) -> bool {
        self.flags & flags != 0
    }

    fn option(&self, name: &str) -> Option<&Value> {
        self.options.as_array()?.get_named(name).map(Value::target)
    }

    fn text_option(&self, name: &str) -> Option<&Str> {
        self.option(name)?.as_str()
    }

    fn character_option(&self, vm: &mut Vm, name: &str) -> Result<Option<u8>> {
        match self.text_option(name).map(Str::as_bytes) {
            None => Ok(None),
            Some(&[character]) => Ok(Some(character)),
            Some(_) => Err(option_error(vm, format_args!("\"{name}\" option must be one character long"))),
        }
    }

    fn failure(&self, vm: &mut Vm, why: impl std::fmt::Display) -> Result<Value> {
        if self.has(FILTER_THROW_ON_FAILURE) {
            return Err(
                vm.throw_new(FilterFailedException::CLASS.name, format_args!("filter validation failed: {why}"))
            );
        }
        Ok(if self.has(FILTER_NULL_ON_FAILURE) { Value::NULL } else { Value::FALSE })
    }

    /// `None` if the text is not valid.
    fn on_text(&self, vm: &mut Vm, text: &Str) -> Result<Option<Value>> {
        let is_valid = match self.id {
            FILTER_VALIDATE_INT => return Ok(scalars::integer(vm, self, text).map(Value::from)),
            FILTER_VALIDATE_BOOL => return Ok(scalars::boolean(text).map(Value::from)),
            FILTER_VALIDATE_FLOAT => return Ok(scalars::float(vm, self, text)?.map(Value::from)),
            FILTER_VALIDATE_REGEXP => {
                let pattern =
                    self.text_option("regexp").ok_or_else(|| option_error(vm, "\"regexp\" option is missing"))?;
                phpr_ext_pcre::matching::preg_match(vm, pattern, text, None, 0, 0)? == Some(1)
            }
            FILTER_VALIDATE_DOMAIN if self.has(FILTER_FLAG_HOSTNAME) => addresses::is_hostname(text),
            FILTER_VALIDATE_DOMAIN => addresses::is_domain(text),
            FILTER_VALIDATE_URL => addresses::is_url(self, text),
            FILTER_VALIDATE_EMAIL => addresses::is_email(self, text),
            FILTER_VALIDATE_IP => addresses::is_ip(self, text),
            FILTER_VALIDATE_MAC => addresses::is_mac(text, self.character_option(vm, "separator")?),
            FILTER_CALLBACK => {
                let callback = vm.resolve_callable(&self.options)?;
                let callback = callback.map_err(|_| {
                    let function = vm.running_function();
                    vm.type_error(format_args!("{function}(): Option must be a valid callback"))
                })?;
                return vm.call(&callback, &[text.into()]).map(Some);
            }
            _ => return Ok(Some(sanitize::sanitize(vm, self, text))),
        };
        Ok(is_valid.then(|| text.into()))
    }

    fn on_scalar(&self, vm: &mut Vm, value: &Value) -> Result<Value> {
        let result = match value.as_object().map(ObjectExt::class) {
            Some(class) if class.magic.to_string.is_none() => {
                self.failure(vm, format_args!("object of type {class} has no __toString() method"))?
            }
            _ => {
                let text = vm.to_str(value)?;
                let name = FILTERS.iter().find(|(_, id)| *id == self.id).map_or("", |(name, _)| name);
                self.on_text(vm, &text)?
                    .map_or_else(|| self.failure(vm, format_args!("filter {name} not satisfied by '{text}'")), Ok)?
            }
        };
        let looks_failed = result.tag() == if self.has(FILTER_NULL_ON_FAILURE) { Tag::Null } else { Tag::False };
        Ok(self.option("default").filter(|_| looks_failed).cloned().unwrap_or(result))
    }

    /// `open` holds the arrays that this one is inside, which are left as they are if they recur.
    fn on_array(&self, vm: &mut Vm, array: &Array, open: &mut Trail) -> Result<Value> {
        if !open.enter(array.address()) {
            return Ok(array.into());
        }
        vm.require_native_stack()?;
        let mut results = Array::new();
        for (key, element) in array {
            let value = element.copied();
            let result = match value.as_array() {
                Some(inner) => self.on_array(vm, inner, open)?,
                None => self.on_scalar(vm, &value)?,
            };
            // As in PHP, an element that is a reference stays one, and its variable changes too.
            match element.as_reference().filter(|_| element.refcount() > Some(1)) {
                Some(reference) => {
                    vm.assign_reference(reference, result).map(|()| results.set(key, element.clone()))?
                }
                None => results.set(key, result),
            }
        }
        open.leave(array.address());
        Ok(results.into())
    }

    fn apply(&self, vm: &mut Vm, value: &Value) -> Result<Value> {
        match value.as_array() {
            Some(_) if self.has(FILTER_REQUIRE_SCALAR) => self.failure(vm, "not a scalar value (got an array)"),
            Some(array) => self.on_array(vm, array, &mut Trail::default()),
            None if self.has(FILTER_REQUIRE_ARRAY) => {
                self.failure(vm, format_args!("not an array (got {})", ops::value_name(value)))
            }
            None if self.has(FILTER_FORCE_ARRAY) => Ok(Array::from_iter([self.on_scalar(vm, value)?]).into()),
            None => self.on_scalar(vm, value),
        }
    }
}

/// The validator of `filter.default`.
fn accepts_default(vm: &mut Vm, name: &Str) -> bool {
    if FILTERS.iter().any(|&(known, id)| name.eq_ignore_ascii_case(known.as_bytes()) && id != FILTER_DEFAULT) {
        vm.deprecated("The filter.default ini setting is deprecated");
    }
    true
}

fn is_known(vm: &mut Vm, id: i64) -> bool {
    let is_known = FILTERS.iter().any(|&(_, known)| known == id);
    if !is_known {
        vm.function_warning(format_args!("Unknown filter with ID {id}"));
    }
    is_known
}

#[php_function]
fn filter_var(
    vm: &mut Vm,
    value: &Value,
    #[default(FILTER_DEFAULT)]
    #[constant("FILTER_DEFAULT")]
    filter: i64,
    #[ty("array|int")]
    #[default(0)]
    options: &Value,
) -> Result<Value> {
    if is_known(vm, filter) { Filter::new(vm, filter, options)?.apply(vm, value) } else { Ok(Value::FALSE) }
}

#[php_function(returns = "array|false|null")]
fn filter_var_array(
    vm: &mut Vm,
    array: &Array,
    #[ty("array|int")]
    #[default(FILTER_DEFAULT)]
    #[constant("FILTER_DEFAULT")]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Result<Value> {
    let Some(definitions) = options.as_array() else {
        let id = vm.to_int(options);
        return filter_var(vm, &array.into(), id, &FILTER_REQUIRE_ARRAY.into());
    };
    let mut results = Array::new();
    for (key, definition) in definitions {
        match (key, array.get(key)) {
            (KeyRef::Int(_), _) => return Err(vm.argument_type_error(2, "must contain only string keys")),
            (KeyRef::Str(name), _) if name.is_empty() => return Err(vm.argument_error(2, "cannot contain empty keys")),
            (_, None) if add_empty => results.set(key, Value::NULL),
            (_, None) => {}
            (_, Some(value)) if definition.target().tag() == Tag::Array => {
                results.set(key, Filter::new(vm, FILTER_DEFAULT, definition)?.apply(vm, &value.copied())?);
            }
            (_, Some(value)) => {
                let id = vm.to_int(definition);
                is_known(vm, id);
                results.set(key, Filter::new(vm, id, &Value::NULL)?.apply(vm, &value.copied())?);
            }
        }
    }
    Ok(results.into())
}

#[php_function]
fn filter_list() -> Array {
    FILTERS.iter().map(|&(name, _)| name).collect()
}

#[php_function]
fn filter_id(name: &Str) -> OrFalse<i64> {
    let name = if *name == "bool" { &static_str!("boolean") } else { name };
    FILTERS.iter().find(|(known, _)| name == known).map(|&(_, id)| id)
}
