//! Converting a request's query and a response's body.

use alloc::vec::Vec;

use phpr_charsets::Encoding;
use phpr_engine::prelude::*;
use phpr_engine::runtime::Phase;
use phpr_ext_runtime::headers::{header, header_value};
use phpr_ext_strings::mime::Scheme;
use phpr_ext_strings::url::query::parse_query;

use crate::convert::converted;
use crate::detect::{Strictness, detect};
use crate::language::Language;
use crate::settings::{self, EncodingRef, PASS, configured, encoded_and_counted, internal};

pub static EXTENSION: Extension = Extension {
    name: "mbstring",
    functions: functions![
        mb_http_input,
        mb_http_output,
        mb_output_handler,
        mb_parse_str,
        mb_get_info,
        crate::mail::mb_send_mail
    ],
    ini: &[("mbstring.encoding_translation", Some("0"))],
    ini_access: &[("mbstring.encoding_translation", 6)],
    ..Extension::EMPTY
};

#[derive(Default)]
struct Output {
    is_converting: bool,
    /// The start of a character that the last piece cut short.
    unfinished: Str,
}

/// The name of the encoding that the last query was found to be in.
#[derive(Default)]
struct Identified(Option<&'static str>);

/// The encodings that input may be in. None is to pass it as it is.
fn input_encodings(vm: &mut Vm) -> Option<Vec<EncodingRef>> {
    let list = configured(vm, ["mbstring.http_input", "input_encoding"]);
    (list != PASS).then(|| settings::resolved(settings::names_in(&list), Language::current(vm)).unwrap_or_default())
}

#[php_function(returns = "array|string|false")]
fn mb_http_input(vm: &mut Vm, r#type: Option<&Str>) -> Result<OrFalse<Value>> {
    let names: Vec<_> = input_encodings(vm).map_or([PASS].into(), |list| list.iter().map(|it| it.name).collect());
    match r#type.map(Str::to_lowercase).as_deref() {
        None => Ok(vm.state::<Identified>().0.map(Value::from)),
        Some(b"g" | b"p" | b"c" | b"s") => Ok(None),
        Some(b"i") => Ok(Some(names.into_iter().collect::<Array>().into())),
        Some(b"l") => Ok((!names.is_empty()).then(|| names.join(",").into())),
        _ => Err(vm.argument_error(1, "must be one of \"G\", \"P\", \"C\", \"S\", \"I\", or \"L\"")),
    }
}

#[php_function(returns = "string|bool")]
fn mb_http_output(vm: &mut Vm, encoding: Option<&Str>) -> Result<Value> {
    let chosen = match encoding {
        None => return Ok(settings::output(vm).map_or(PASS, |encoding| encoding.name).into()),
        Some(name) if name.contains(&0) => return Err(vm.argument_error(1, "must not contain any null bytes")),
        Some(name) if *name == PASS => None,
        Some(name) => Some(settings::required(vm, 1, name)?),
    };
    settings::choose_output(vm, chosen);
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
    let (Some(target), source) = (settings::output(vm), internal(vm)) else { return Ok(string.clone()) };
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
    Ok(encoded_and_counted(vm, target, &source.decode(&bytes[..end])))
}

/// A query in the internal encoding, and the name of the one that it was in. Each name is converted before brackets are
/// looked for in it, since a byte of a longer character may look like one.
fn translated(vm: &mut Vm, query: &Str) -> Result<(Str, &'static str)> {
    let separators = vm.ini("arg_separator.input").unwrap_or_default();
    let is_delimiter = |byte: &u8| *byte == b'=' || separators.contains(byte);
    let through =
        |vm: &mut Vm, function, text: &[u8]| vm.call_on_behalf(function, &[text.into()]).and_then(|it| vm.to_str(&it));
    let parts: Vec<Str> =
        query.split(is_delimiter).map(|part| through(vm, "urldecode", part)).collect::<Result<_>>()?;
    let source = match input_encodings(vm).as_deref() {
        None | Some([]) => None,
        Some([only]) => Some(*only),
        Some(candidates) => {
            let texts: Vec<_> = parts.iter().map(Str::as_bytes).collect();
            detect(&texts, candidates, Strictness::configured(vm)).or_else(|| {
                vm.function_warning("Unable to detect encoding");
                None
            })
        }
    };
    let Some(source) = source else { return Ok((query.clone(), PASS)) };
    let (target, mut result, mut delimiters) =
        (internal(vm), StrBuf::new(), query.iter().copied().filter(is_delimiter));
    for part in &parts {
        let part = converted(vm, part, source, target);
        result.append(through(vm, "rawurlencode", &part)?);
        result.append(delimiters.next().as_slice());
    }
    Ok((result.finish(), source.name))
}

#[php_function]
fn mb_parse_str(vm: &mut Vm, string: &Str, result: &Ref) -> Result<bool> {
    let (query, source) = translated(vm, string)?;
    vm.state::<Identified>().0 = (!string.is_empty()).then_some(source);
    let variables = parse_query(vm, &query);
    vm.assign_reference(result, variables.into()).map(|()| !string.is_empty())
}

#[php_function(returns = "array|string|int|false|null")]
fn mb_get_info(vm: &mut Vm, #[default("all")] r#type: &Str) -> Result<Value> {
    let Language { names, mail_charset, header_scheme: scheme, body_encoding, .. } = Language::current(vm);
    let switch = |vm: &mut Vm, name| if vm.ini_bool(name) { "On" } else { "Off" };
    let mut info = Array::new();
    info.set_named("internal_encoding", internal(vm).name);
    vm.state::<Identified>().0.into_iter().for_each(|name| info.set_named("http_input", name));
    info.set_named("http_output", settings::output(vm).map_or(PASS, |encoding| encoding.name));
    info.set_named("http_output_conv_mimetypes", vm.ini("mbstring.http_output_conv_mimetypes"));
    info.set_named("mail_charset", mail_charset);
    info.set_named("mail_header_encoding", if scheme == Scheme::Base64 { "BASE64" } else { "Quoted-Printable" });
    info.set_named("mail_body_encoding", body_encoding);
    info.set_named("illegal_chars", settings::substitutions(vm));
    info.set_named("encoding_translation", switch(vm, "mbstring.encoding_translation"));
    info.set_named("language", names[0]);
    info.set_named("detect_order", settings::detect_order(vm).iter().map(|encoding| encoding.name).collect::<Array>());
    info.set_named("substitute_character", settings::mb_substitute_character(vm, None)?);
    info.set_named("strict_detection", switch(vm, "mbstring.strict_detection"));
    match &r#type.to_lowercase()[..] {
        b"all" => Ok(info.into()),
        b"http_input" => Ok(vm.state::<Identified>().0.into()),
        name => Ok(info.get_named(name).cloned().unwrap_or_else(|| {
            vm.function_warning("argument #1 ($type) must be a valid type");
            Value::FALSE
        })),
    }
}
