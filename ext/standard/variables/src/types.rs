//! Asking about a value's type, and changing it.

use phpr_engine::callable::callable_name;
use phpr_engine::prelude::*;
use phpr_engine::value::{Cast, TagSet};

#[php_function(pure)]
fn gettype(value: &Value) -> Str {
    ops::legacy_type_name(value)
}

#[php_function(pure)]
fn get_debug_type(value: &Value) -> Str {
    match value.view() {
        View::Resource(resource) if resource.is_closed() => static_str!("resource (closed)"),
        View::Resource(resource) => Str::concat(&[b"resource (", resource.type_name().as_bytes(), b")"]),
        _ => ops::type_name(value),
    }
}

#[php_function]
fn settype(vm: &mut Vm, #[ty("mixed")] var: &Ref, r#type: &Str) -> Result<bool> {
    let value = var.get().clone();
    let converted = match &*r#type.to_lowercase() {
        b"int" | b"integer" => vm.cast(Cast::Int, &value)?,
        b"float" | b"double" => vm.cast(Cast::Float, &value)?,
        b"string" => vm.cast(Cast::String, &value)?,
        b"array" => vm.cast(Cast::Array, &value)?,
        b"object" => vm.cast(Cast::Object, &value)?,
        b"bool" | b"boolean" => vm.to_bool(&value).into(),
        b"null" => {
            if value.as_float().is_some_and(f64::is_nan) {
                vm.diagnosed(|diagnostics| ops::nan_coerced("null", diagnostics));
            }
            Value::NULL
        }
        b"resource" => return Err(vm.value_error("Cannot convert to resource type")),
        _ => return Err(vm.argument_error(2, "must be a valid type")),
    };
    vm.assign_reference(var, converted).map(|()| true)
}

#[php_function(pure)]
fn intval(vm: &mut Vm, value: &Value, #[default(10)] base: i64) -> i64 {
    match value.as_str() {
        Some(text) if base != 10 => parse_in_base(text, base),
        _ => value.as_int().unwrap_or_else(|| vm.to_int(value)),
    }
}

/// Base zero lets a prefix choose. The result saturates.
fn parse_in_base(text: &[u8], base: i64) -> i64 {
    let text = &text[text.iter().take_while(|&&byte| ops::is_space(byte)).count()..];
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let (base, digits) = match (base, unsigned) {
        (0 | 16, [b'0', b'x' | b'X', digits @ ..]) => (16, digits),
        (0 | 8, [b'0', b'o' | b'O', digits @ ..]) => (8, digits),
        (0 | 2, [b'0', b'b' | b'B', digits @ ..]) => (2, digits),
        (0, [b'0', ..]) => (8, unsigned),
        (0, _) => (10, unsigned),
        (2..=36, _) => (base as u32, unsigned),
        _ => return 0,
    };
    let sign = if text.starts_with(b"-") { -1 } else { 1 };
    let digits = digits.iter().map_while(|&digit| char::from(digit).to_digit(base));
    digits.fold(0, |sum: i64, digit| sum.saturating_mul(base.into()).saturating_add(sign * i64::from(digit)))
}

#[php_function(pure)]
fn floatval(vm: &mut Vm, value: &Value) -> f64 {
    vm.to_float(value)
}

#[php_function(pure)]
fn boolval(vm: &mut Vm, value: &Value) -> bool {
    vm.to_bool(value)
}

#[php_function]
fn strval(vm: &mut Vm, value: &Value) -> Result<Str> {
    vm.to_str(value)
}

macro_rules! tag_tests {
    ($($name:ident: $tags:ident,)*) => {$(
        #[php_function(pure)]
        fn $name(value: &Value) -> bool {
            TagSet::$tags.has(value.tag())
        }
    )*};
}

tag_tests! {
    is_null: NULL,
    is_bool: BOOL,
    is_int: INT,
    is_float: FLOAT,
    is_string: STR,
    is_array: ARRAY,
    is_object: OBJECT,
    is_scalar: SCALAR,
}

#[php_function]
fn is_resource(value: &Value) -> bool {
    value.as_resource().is_some_and(|resource| !resource.is_closed())
}

#[php_function(pure)]
fn is_numeric(value: &Value) -> bool {
    value
        .as_str()
        .map_or(TagSet::NUMBER.has(value.tag()), |text| is_plain_decimal(text) || ops::parse_number(text).is_some())
}

/// A short run of digits with at most one point after the first, whose value need not be worked out.
#[inline]
fn is_plain_decimal(text: &[u8]) -> bool {
    let mut others = text.iter().filter(|byte| !byte.is_ascii_digit());
    matches!(text, [b'0'..=b'9', ..])
        && text.len() <= 24
        && matches!(others.next(), None | Some(b'.'))
        && others.next().is_none()
}

#[php_function]
fn is_callable(
    vm: &mut Vm,
    value: &Value,
    #[default(false)] syntax_only: bool,
    #[name("callable_name")] name: Option<&Ref>,
) -> Result<bool> {
    match value.target().as_str() {
        Some(function) if name.is_none() && vm.function_named(function).is_some() => Ok(true),
        _ => is_any_callable(vm, value, syntax_only, name),
    }
}

#[inline(never)]
fn is_any_callable(vm: &mut Vm, value: &Value, syntax_only: bool, name: Option<&Ref>) -> Result<bool> {
    let answer = match value.view() {
        View::Str(_) if syntax_only => true,
        View::Array(pair) if syntax_only => {
            let has = |index: i64, tags: TagSet| pair.get(index).is_some_and(|part| tags.has(part.target().tag()));
            pair.len() == 2 && has(0, TagSet::STR.or(TagSet::OBJECT)) && has(1, TagSet::STR)
        }
        // A refusal's reason is costly to word, and these need none.
        View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => false,
        View::Str(function) if vm.function_named(function).is_some() => true,
        View::Str(function) if !function.contains(&b':') => false,
        View::Object(_) => vm.has_callable_type(value)?,
        View::Array(pair) if pair.len() != 2 => false,
        _ => vm.resolve_callable(value)?.is_ok(),
    };
    if let Some(name) = name {
        let text = callable_name(vm, value)?;
        vm.assign_reference(name, text.into())?;
    }
    Ok(answer)
}

#[php_function(pure)]
fn is_iterable(value: &Value) -> bool {
    value.as_object().map_or(value.tag() == Tag::Array, |object| object.class().is_traversable())
}

#[php_function(pure)]
fn is_countable(value: &Value) -> bool {
    value.as_object().map_or(value.tag() == Tag::Array, |object| object.class().magic.count.is_some())
}
