//! Converting a request's query and a response's body.

use phpr_charsets::Encoding;
use phpr_engine::prelude::*;
use phpr_engine::runtime::Phase;
use phpr_ext_runtime::headers::{header, header_value};
use phpr_ext_strings::mime::Scheme;
use phpr_ext_strings::url::query::parse_query;

use crate::convert::convert_array;
use crate::mime::mail_conventions;
use crate::settings::{self, EncodingRef, configured, encoded, encoding_at, internal};

pub static EXTENSION: Extension = Extension {
    name: "mbstring",
    functions: functions![mb_http_output, mb_output_handler, mb_parse_str, mb_get_info],
    ..Extension::EMPTY
};

const PASS: &str = "pass";

#[derive(Default)]
struct Output {
    /// What `mb_http_output` chose; an inner `None` is to pass output as it is.
    chosen: Option<Option<EncodingRef>>,
    is_converting: bool,
    /// The start of a character that the last piece cut short.
    unfinished: Str,
}

fn output_encoding(vm: &mut Vm) -> Option<EncodingRef> {
    let passes = vm.ini("mbstring.http_output").is_some_and(|name| name == PASS);
    let chosen = vm.state::<Output>().chosen;
    chosen.unwrap_or_else(|| (!passes).then(|| configured(vm, ["mbstring.http_output", "output_encoding"])))
}

#[php_function(returns = "string|bool")]
fn mb_http_output(vm: &mut Vm, encoding: Option<&Str>) -> Result<Value> {
    let chosen = match encoding {
        None => return Ok(output_encoding(vm).map_or(PASS, |encoding| encoding.name).into()),
        Some(name) if *name == PASS => None,
        Some(name) => Some(encoding_at(vm, 1, Some(name))?),
    };
    vm.state::<Output>().chosen = Some(chosen);
    Ok(Value::TRUE)
}

/// Whether the response is of a type to convert. If it is, its header gets the character set.
fn start_converting(vm: &mut Vm, encoding: &Encoding) -> Result<bool> {
    let given = header_value(vm, b"Content-Type");
    let pattern = vm.ini("mbstring.http_output_conv_mimetypes").unwrap_or_default();
    let pattern = Str::concat(&[b"\x01", &pattern, b"\x01i"]);
    if let Some(given) = &given
        && phpr_ext_pcre::matching::preg_match(vm, &pattern, given, None, 0, 0)? != Some(1)
    {
        return Ok(false);
    }
    let content_type = given.or_else(|| vm.ini("default_mimetype")).unwrap_or_default();
    if let (Some(media), Some(charset)) = (content_type.split(|&byte| byte == b';').next(), encoding.mime_name)
        && vm.runtime.output.started_at.is_none()
    {
        header(vm, &Str::concat(&[b"Content-Type: ", media, b"; charset=", charset.as_bytes()]), true, 0);
    }
    Ok(true)
}

#[php_function]
fn mb_output_handler(vm: &mut Vm, string: &Str, status: i64) -> Result<Str> {
    let (Some(target), source) = (output_encoding(vm), internal(vm)) else { return Ok(string.clone()) };
    let phase = Phase::from_bits_truncate(status);
    if phase.contains(Phase::START) {
        vm.state::<Output>().is_converting = start_converting(vm, target)?;
    }
    let state = vm.state::<Output>();
    if !state.is_converting {
        return Ok(string.clone());
    }
    let bytes = Str::concat(&[&state.unfinished, string]);
    let ends = (bytes.len().saturating_sub(3)..=bytes.len()).rev().filter(|_| !phase.contains(Phase::FINAL));
    let end = ends.into_iter().find(|&end| source.is_valid(&bytes[..end])).unwrap_or(bytes.len());
    state.unfinished = Str::new(&bytes[end..]);
    Ok(encoded(vm, target, &source.decode(&bytes[..end])))
}

#[php_function]
fn mb_parse_str(vm: &mut Vm, string: &[u8], result: &Ref) -> Result<bool> {
    let mut variables = parse_query(vm, string);
    let list = vm.ini("mbstring.http_input").filter(|list| !list.is_empty());
    if !list.as_ref().is_some_and(|list| *list == PASS) {
        let sources = match list {
            Some(list) => settings::encoding_list(vm, 1, &list.into())?,
            None => alloc::vec![configured(vm, ["mbstring.http_input", "input_encoding"])],
        };
        let target = internal(vm);
        variables = convert_array(vm, &variables, target, &sources, &mut alloc::vec::Vec::new());
    }
    vm.assign_reference(result, variables.into()).map(|()| !string.is_empty())
}

#[php_function(returns = "array|string|int|false|null")]
fn mb_get_info(vm: &mut Vm, #[default("all")] r#type: &Str) -> Result<Value> {
    let (mail_charset, scheme, body_encoding) = mail_conventions(vm);
    let mut info = Array::new();
    info.set_named("internal_encoding", internal(vm).name);
    info.set_named("http_output", output_encoding(vm).map_or(PASS, |encoding| encoding.name));
    info.set_named("http_output_conv_mimetypes", vm.ini("mbstring.http_output_conv_mimetypes"));
    info.set_named("mail_charset", mail_charset);
    info.set_named("mail_header_encoding", if scheme == Scheme::Base64 { "BASE64" } else { "Quoted-Printable" });
    info.set_named("mail_body_encoding", body_encoding);
    info.set_named("illegal_chars", settings::substitutions(vm));
    // A request's input is never translated.
    info.set_named("encoding_translation", "Off");
    info.set_named("language", settings::language(vm).0);
    info.set_named("detect_order", settings::detect_order(vm).iter().map(|encoding| encoding.name).collect::<Array>());
    info.set_named("substitute_character", settings::mb_substitute_character(vm, None)?);
    info.set_named("strict_detection", if vm.ini_bool("mbstring.strict_detection") { "On" } else { "Off" });
    match &r#type.to_lowercase()[..] {
        b"all" => Ok(info.into()),
        b"http_input" => Ok(Value::NULL),
        name => Ok(info.get_named(name).cloned().unwrap_or_else(|| {
            vm.function_warning("argument #1 ($type) must be a valid type");
            Value::FALSE
        })),
    }
}
