//! Sending mail in the language's character set.

use phpr_charsets::ASCII;
use phpr_engine::prelude::*;

use crate::convert::converted;
use crate::language::Language;
use crate::mime::header_text;
use crate::settings::{internal, named};

/// A subject is folded as if a mailing list had put its tag before it.
const SUBJECT_PREFIX: &str = "Subject: [PHP-jp nnnnnnnn]";

fn header_value(headers: &Value, name: &str) -> Option<Str> {
    let is_it = |other: &[u8]| other.eq_ignore_ascii_case(name.as_bytes());
    match headers.as_array() {
        Some(headers) => {
            headers.iter().find(|(key, _)| matches!(key, KeyRef::Str(key) if is_it(key)))?.1.target().as_str().cloned()
        }
        None => headers.as_str()?.split(|&byte| byte == b'\n').find_map(|line| {
            let (label, value) = line.split_at(line.iter().position(|&byte| byte == b':')?);
            is_it(label).then(|| value[1..].trim_ascii().into())
        }),
    }
}

fn charset_in(content_type: &[u8]) -> Option<&[u8]> {
    let parameter = content_type.split(|&byte| byte == b';').nth(1)?.trim_ascii_start();
    let (label, value) = parameter.split_at(parameter.iter().position(|&byte| byte == b'=')?);
    let words = value[1..].split(|byte| b"\" ".contains(byte));
    words.filter(|_| label.trim_ascii().eq_ignore_ascii_case(b"charset")).find(|word| !word.is_empty())
}

fn add_header(headers: &mut Value, name: &str, value: &str, line_end: &[u8]) {
    if header_value(headers, name).is_some() {
        return;
    }
    match (headers.as_str().map(|text| Str::new(text.trim_ascii_end())), headers.as_array_mut()) {
        (Some(text), _) => {
            let separator = if text.is_empty() { b"" } else { line_end };
            *headers = Str::concat(&[&text, separator, name.as_bytes(), b": ", value.as_bytes()]).into();
        }
        (_, list) => list.into_iter().for_each(|list| list.set_named(name, value)),
    }
}

#[php_function]
fn mb_send_mail(
    vm: &mut Vm,
    to: &Str,
    subject: &[u8],
    message: &[u8],
    #[ty("array|string")]
    #[default([])]
    additional_headers: &Value,
    additional_params: Option<&Str>,
) -> Result<bool> {
    let (mut headers, params) = (additional_headers.clone(), additional_params.cloned().unwrap_or_default());
    let texts: [&[u8]; 5] = [to, subject, message, headers.as_str().map_or(&[][..], |text| text), &params];
    if let Some(index) = texts.iter().position(|text| text.contains(&0)) {
        return Err(vm.argument_error(index + 1, "must not contain any null bytes"));
    }
    let language = Language::current(vm);
    let wanted = header_value(&headers, "Content-Type").and_then(|value| charset_in(&value).map(Str::new));
    let wanted = wanted.unwrap_or(language.mail_charset.into());
    let charset = named(&wanted).unwrap_or_else(|| {
        vm.function_warning(format_args!("Unsupported charset \"{wanted}\" - will be regarded as ascii"));
        &ASCII
    });
    let wanted = header_value(&headers, "Content-Transfer-Encoding").unwrap_or(language.body_encoding.into());
    let transfer = named(&wanted).filter(|it| matches!(it.name, "BASE64" | "7bit" | "8bit"));
    if transfer.is_none() {
        vm.function_warning(format_args!("Unsupported transfer encoding \"{wanted}\" - will be regarded as 8bit"));
    }

    let line_end: &[u8] = if vm.ini_bool("mail.mixed_lf_and_crlf") { b"\n" } else { b"\r\n" };
    let subject =
        header_text(vm, subject, charset, language.header_scheme, line_end, SUBJECT_PREFIX.len() + line_end.len());
    let text = internal(vm).decode_leniently(message);
    let mut body = Str::new(&charset.encode_replacing(&text, |_, others| others.push('?'.into())));
    if let Some((transfer, bytes)) = transfer.zip(named(b"8bit")) {
        body = converted(vm, &body, bytes, transfer);
    }
    add_header(&mut headers, "MIME-Version", "1.0", line_end);
    let label = charset.mime_name.map(|name| alloc::format!("; charset={name}")).unwrap_or_default();
    add_header(&mut headers, "Content-Type", &alloc::format!("text/plain{label}"), line_end);
    add_header(&mut headers, "Content-Transfer-Encoding", transfer.map_or("8bit", |it| it.name), line_end);
    let sent = vm.call_on_behalf("mail", &[to.into(), subject.into(), body.into(), headers, params.into()])?;
    Ok(ops::is_truthy(&sent))
}
