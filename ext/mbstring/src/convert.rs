//! Converting, checking and detecting encodings.

use phpr_charsets::pivot;
use phpr_engine::prelude::*;

use crate::detect::{Strictness, detect};
use crate::settings::{EncodingRef, encoded_and_counted, encoding_at, encoding_list, internal, named, substitutions};

pub fn converted(vm: &mut Vm, string: &[u8], from: EncodingRef, to: EncodingRef) -> Str {
    // What wraps bytes takes and gives them as they are.
    let bytes = |other| named(b"8bit").unwrap_or(other);
    let (from, to) = match (from.name, to.name) {
        (_, "BASE64" | "Quoted-Printable") => (bytes(from), to),
        ("BASE64" | "Quoted-Printable" | "UUENCODE", _) => (from, bytes(to)),
        _ => (from, to),
    };
    encoded_and_counted(vm, to, &from.decode_leniently(string))
}

fn convert_string(vm: &mut Vm, string: &[u8], to: EncodingRef, from: &[EncodingRef]) -> Option<Str> {
    let from = if let [only] = from { Some(*only) } else { detect(&[string], from, Strictness::configured(vm)) };
    if from.is_none() {
        vm.function_warning("Unable to detect character encoding");
    }
    Some(converted(vm, string, from?, to))
}

/// `open` holds the arrays that this one is inside.
fn convert_array(vm: &mut Vm, array: &Array, to: EncodingRef, from: &[EncodingRef], open: &mut Trail) -> Array {
    let mut result = Array::new();
    if vm.native_stack_is_low() || !open.enter(array.address()) {
        vm.function_warning("Cannot convert recursively referenced values");
        return result;
    }
    for (key, value) in array {
        let key = match key {
            KeyRef::Str(text) => convert_string(vm, text, to, from).map(Key::Str),
            KeyRef::Int(index) => Some(Key::Int(index)),
        };
        let value = match value.view() {
            View::Str(text) => convert_string(vm, text, to, from).map(Value::from),
            View::Array(inner) => Some(convert_array(vm, &inner.clone(), to, from, open).into()),
            View::Object(_) | View::Resource(_) => {
                vm.function_warning("Object is not supported");
                None
            }
            _ => Some(value.copied()),
        };
        key.zip(value).into_iter().for_each(|(key, value)| result.set(&key, value));
    }
    open.leave(array.address());
    result
}

#[php_function(returns = "array|string|false")]
fn mb_convert_encoding(
    vm: &mut Vm,
    #[ty("array|string")] string: &Value,
    to_encoding: &[u8],
    #[ty("array|string")] from_encoding: Option<&Value>,
) -> Result<OrFalse<Value>> {
    let to = encoding_at(vm, 2, Some(to_encoding))?;
    let mut from = match from_encoding {
        Some(list) => encoding_list(vm, 3, list)?,
        None => [internal(vm)].into(),
    };
    if from.len() > 1 {
        from.retain(|encoding| crate::detect::is_for_text(encoding));
    }
    Ok(match string.view() {
        _ if from.is_empty() => return Err(vm.argument_error(3, "must specify at least one encoding")),
        View::Array(array) => Some(convert_array(vm, array, to, &from, &mut Trail::default()).into()),
        _ => string.as_str().and_then(|text| convert_string(vm, text, to, &from)).map(Value::from),
    })
}

fn is_valid(vm: &mut Vm, value: &Value, encoding: EncodingRef, open: &mut Trail) -> bool {
    match value.view() {
        View::Str(text) => encoding.is_valid(text),
        View::Array(array) if vm.native_stack_is_low() || !open.enter(array.address()) => {
            vm.function_warning("Cannot not check circular references");
            false
        }
        View::Array(array) => {
            let all = array
                .clone()
                .iter()
                .all(|(key, value)| [&key.to_value(), value].iter().all(|it| is_valid(vm, it, encoding, open)));
            open.leave(array.address());
            all
        }
        View::Object(_) | View::Resource(_) => false,
        _ => true,
    }
}

#[php_function]
fn mb_check_encoding(
    vm: &mut Vm,
    #[ty("array|string")] value: Option<&Value>,
    encoding: Option<&[u8]>,
) -> Result<bool> {
    let encoding = encoding_at(vm, 2, encoding)?;
    if value.is_none() {
        vm.function_deprecated("Calling mb_check_encoding() without argument is deprecated");
        return Ok(substitutions(vm) == 0);
    }
    Ok(value.is_none_or(|value| is_valid(vm, value, encoding, &mut Trail::default())))
}

#[php_function]
fn mb_scrub(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = encoding_at(vm, 2, encoding)?;
    Ok(converted(vm, string, encoding, encoding))
}

fn without_shifts(vm: &mut Vm, function: &str, encoding: Option<&[u8]>) -> Result<EncodingRef> {
    match encoding_at(vm, 2, encoding)? {
        shifting
            if shifting.is_foreign() || (shifting.has_shifts() && !matches!(shifting.name, "HZ" | "ISO-2022-KR")) =>
        {
            Err(vm.value_error(format_args!("{function}() does not support the \"{}\" encoding", shifting.name)))
        }
        encoding => Ok(encoding),
    }
}

#[php_function]
fn mb_ord(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<OrFalse<u32>> {
    if string.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let text = without_shifts(vm, "mb_ord", encoding)?.decode_leniently(&string[..string.len().min(16)]);
    Ok(pivot::codes(&text).next().flatten())
}

#[php_function]
fn mb_chr(vm: &mut Vm, codepoint: i64, encoding: Option<&[u8]>) -> Result<OrFalse<Str>> {
    let encoding = without_shifts(vm, "mb_chr", encoding)?;
    let code = u32::try_from(codepoint).ok().filter(|&code| code < 0x11_0000 && encoding.has(code));
    let code = code.filter(|&code| !encoding.name.starts_with("UTF-8") || char::from_u32(code).is_some());
    Ok(code.map(|code| Str::new(&encoding.encode_codes(&[code]))))
}
