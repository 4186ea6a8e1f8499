//! Handing a message to `sendmail`. No part of it but the headers can add a header.

use phpr_engine::prelude::*;
use phpr_ext_files::shell;
use phpr_ext_files::system::refuse_nul;

/// `sendmail` has queued the message, and will try again.
const TEMPORARY_FAILURE: i64 = 75;
const ONLY_ONCE: [&str; 9] =
    ["orig-date", "from", "sender", "reply-to", "cc", "bcc", "message-id", "references", "in-reply-to"];

/// Control characters become spaces, except where they fold the line.
fn one_line(text: &[u8]) -> Vec<u8> {
    let (mut line, mut at) = (text.trim_ascii_end().to_vec(), 0);
    while at < line.len() {
        match line[at..] {
            [b'\r', b'\n', b' ' | b'\t', ..] => {
                at += 1 + line[at + 2..].iter().take_while(|byte| b" \t".contains(byte)).count();
            }
            [byte, ..] if byte.is_ascii_control() => line[at] = b' ',
            _ => {}
        }
        at += 1;
    }
    line
}

fn fault_of(mut value: &[u8], allows_line_feed: bool) -> Option<&'static str> {
    loop {
        value = match value {
            [] => return None,
            [b'\r', b'\n', b' ' | b'\t', rest @ ..] => rest,
            [b'\n', b' ' | b'\t', rest @ ..] if allows_line_feed => rest,
            [b'\r', b'\n', ..] => return Some("CRLF characters that are used as a line separator and are"),
            [b'\r', ..] => return Some("CR character that is"),
            [b'\n', ..] => return Some("LF character that is"),
            [0, ..] => return Some("NULL character that is"),
            [_, rest @ ..] => rest,
        };
    }
}

fn header_line(vm: &mut Vm, name: &Str, value: &Str) -> Result<Vec<u8>> {
    if !name.iter().all(|&byte| byte.is_ascii_graphic() && byte != b':') {
        return Err(vm.value_error(format_args!("Header name \"{name}\" contains invalid characters")));
    }
    match fault_of(value, vm.ini_bool("mail.mixed_lf_and_crlf")) {
        Some(fault) => {
            Err(vm.value_error(format_args!("Header \"{name}\" contains {fault} not allowed in the header")))
        }
        None => Ok([name, &b": "[..], value].concat()),
    }
}

fn header_block(vm: &mut Vm, headers: &Array) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for (name, value) in headers {
        let name = match name {
            KeyRef::Str(name) => name,
            KeyRef::Int(number) => {
                return Err(vm.type_error(format_args!("Header name cannot be numeric, {number} given")));
            }
        };
        let is_called = |other: &&str| name.eq_ignore_ascii_case(other.as_bytes());
        if let Some(reserved) = ["To", "Subject"].into_iter().find(is_called) {
            return Err(vm.value_error(format_args!("The additional headers cannot contain the \"{reserved}\" header")));
        }
        let list = match (value.target().view(), ONLY_ONCE.into_iter().find(is_called)) {
            (View::Str(value), _) => Array::from_iter([value]),
            (View::Array(list), None) => list.clone(),
            (View::Array(_), Some(name)) => {
                return Err(vm.type_error(format_args!("Header \"{name}\" must be of type string, array given")));
            }
            _ => {
                let given = ops::value_name(value.target());
                return Err(
                    vm.type_error(format_args!("Header \"{name}\" must be of type array|string, {given} given"))
                );
            }
        };
        for (key, value) in &list {
            let complaint = match (key, value.target().as_str()) {
                (KeyRef::Int(_), Some(value)) => {
                    lines.push(header_line(vm, name, value)?);
                    continue;
                }
                (KeyRef::Str(key), _) => format!("numeric keys, \"{key}\""),
                _ => format!("values of type string, {}", ops::value_name(value.target())),
            };
            return Err(vm.type_error(format_args!("Header \"{name}\" must only contain {complaint} found")));
        }
    }
    Ok(lines.join(&b"\r\n"[..]))
}

/// An empty line would start the body early.
fn has_empty_line(headers: &[u8]) -> bool {
    let ends_twice = |pair: &[u8]| matches!(pair, b"\n\n" | b"\n\r" | b"\r\r");
    headers.first().is_some_and(|&first| !first.is_ascii_graphic() || first == b':')
        || headers.windows(2).any(ends_twice)
}

fn record(vm: &mut Vm, to: &[u8], subject: &[u8], headers: &[u8]) {
    let Some(log) = vm.ini("mail.log").filter(|path| !path.is_empty()) else { return };
    let (file, line) = vm.location().map(|(file, line)| (file.clone(), line)).unwrap_or_default();
    let start = format!("mail() on [{file}:{line}]: To: ");
    let mut entry = [start.as_bytes(), to, b" -- Headers: ", headers, b" -- Subject: ", subject].concat();
    entry.iter_mut().filter(|byte| b"\r\n".contains(byte)).for_each(|byte| *byte = b' ');
    let stamp = phpr_engine::runtime::LogStamp(vm.host.now().as_secs());
    crate::log::WRITER.0(vm, &log, &format!("[{stamp}] "), &entry);
}

#[php_function]
fn mail(
    vm: &mut Vm,
    to: &[u8],
    subject: &[u8],
    message: &[u8],
    #[ty("array|string")]
    #[default([])]
    additional_headers: &Value,
    #[default("")] additional_params: &[u8],
) -> Result<bool> {
    let given_headers = additional_headers.as_str().map_or(&[][..], |headers| headers);
    for (index, text) in [to, subject, message, given_headers, additional_params].into_iter().enumerate() {
        refuse_nul(vm, index + 1, text)?;
    }
    let mut headers = match additional_headers.as_array() {
        Some(headers) => header_block(vm, headers)?,
        None => given_headers.trim_ascii_end().to_vec(),
    };
    let (to, subject, mode) = (one_line(to), one_line(subject), vm.ini("mail.cr_lf_mode").unwrap_or_default());
    record(vm, &to, &subject, &headers);
    let line_end: &[u8] = if mode == "crlf" && !vm.ini_bool("mail.mixed_lf_and_crlf") { b"\r\n" } else { b"\n" };
    if vm.ini_bool("mail.add_x_header") {
        let script = vm.location().map(|(file, _)| file.clone()).unwrap_or_default();
        let name = one_line(script.rsplit(|&byte| byte == b'/').next().unwrap_or_default());
        let origin = format!("X-PHP-Originating-Script: {}:", crate::identity::owner(vm));
        headers = [origin.as_bytes(), &name, if headers.is_empty() { b"" } else { line_end }, &headers].concat();
    }
    if has_empty_line(&headers) {
        vm.function_warning("Multiple or malformed newlines found in additional_header");
        return Ok(false);
    }
    let mut command = vm.ini("sendmail_path").unwrap_or_default().to_vec();
    let forced = vm.ini("mail.force_extra_parameters");
    if let parameters @ [_, ..] = forced.as_deref().unwrap_or(additional_params) {
        command.push(b' ');
        command.extend_from_slice(&shell::escapeshellcmd(vm, parameters)?);
    }
    let mut letter = [b"To: ", &to[..], line_end, b"Subject: ", &subject, line_end].concat();
    if !headers.is_empty() {
        letter.extend([&headers, line_end].concat());
    }
    letter.extend(line_end);
    let is_dropped = |&at: &usize| mode == "lf" && message[at..].starts_with(b"\r\n");
    letter.extend((0..message.len()).filter(|at| !is_dropped(at)).map(|at| message[at]));
    letter.extend(line_end);
    let status = shell::feed(vm, &command, &letter);
    match status {
        Some(0 | TEMPORARY_FAILURE) => return Ok(true),
        Some(status) => vm.function_warning(format_args!("Sendmail exited with non-zero exit code {status}")),
        None => vm.function_warning(format_args!("Could not execute mail delivery program '{}'", Str::from(command))),
    }
    Ok(false)
}

pub fn accepts_line_mode(vm: &mut Vm, mode: &Str) -> bool {
    let is_known = matches!(&mode[..], b"" | b"crlf" | b"lf" | b"mixed" | b"os");
    if !is_known {
        vm.warning(format_args!(
            "Invalid value \"{mode}\" for mail.cr_lf_mode. Must be one of: \"crlf\", \"lf\", \"mixed\", or \"os\""
        ));
    }
    is_known
}
