//! The response's status and headers. A command line collects them, and sends them nowhere.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_engine::runtime::ResponseHooks;

pub(crate) static HOOKS: ResponseHooks = ResponseHooks { complete: add_default_type, send, fail };

#[derive(Default)]
pub struct Response {
    /// Whole lines, none of which holds a line break.
    pub headers: Vec<Str>,
    pub status: Option<i64>,
    /// As the script wrote it, from `HTTP/` on.
    pub status_line: Option<Str>,
    /// Set by a server. It is called once, before the first byte of the body.
    pub sender: Option<fn(&mut Vm)>,
    is_type_decided: bool,
}

/// A header's name and value, if it has a colon.
pub fn split_header(header: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = header.iter().position(|&byte| byte == b':')?;
    Some((&header[..colon], header[colon + 1..].trim_ascii_start()))
}

/// The header's value, if it has this name.
pub fn value_if_named<'a>(header: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let is_named = header.get(name.len()) == Some(&b':') && header[..name.len()].eq_ignore_ascii_case(name);
    is_named.then(|| header[name.len() + 1..].trim_ascii_start())
}

impl Response {
    /// The value that a header was last given.
    pub fn value(&self, name: &[u8]) -> Option<&[u8]> {
        self.headers.iter().rev().find_map(|header| value_if_named(header, name))
    }

    fn remove(&mut self, name: &[u8]) {
        self.headers.retain(|header| value_if_named(header, name).is_none());
    }

    fn change_status(&mut self, status: i64) {
        if self.status.replace(status) != Some(status) {
            self.status_line = None;
        }
    }
}

/// The value that the script has given a header.
pub fn header_value(vm: &mut Vm, name: &[u8]) -> Option<Str> {
    vm.state::<Response>().value(name).map(Str::new)
}

fn default_charset(vm: &mut Vm) -> Option<Str> {
    vm.ini("default_charset").filter(|charset| !charset.is_empty())
}

fn add_default_type(vm: &mut Vm) {
    let response = vm.state::<Response>();
    let is_decided = core::mem::replace(&mut response.is_type_decided, true);
    if is_decided || response.sender.is_none() || response.status == Some(304) {
        return;
    }
    let Some(media) = vm.ini("default_mimetype").filter(|media| !media.is_empty()) else { return };
    let is_text = media.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"text/"));
    let header = match default_charset(vm).filter(|_| is_text) {
        Some(charset) => Str::concat(&[b"Content-type: ", &media, b"; charset=", &charset]),
        None => Str::concat(&[b"Content-type: ", &media]),
    };
    vm.state::<Response>().headers.push(header);
}

fn send(vm: &mut Vm) {
    if let Some(sender) = vm.state::<Response>().sender {
        sender(vm);
    }
}

/// A fatal error that the page does not show is told by the status.
fn fail(vm: &mut Vm) {
    if vm.state::<Response>().status == Some(200) && !vm.displays_errors() {
        add_header(vm, b"HTTP/1.0 500 Internal Server Error", true);
    }
}

/// Sends the headers now, if there is a client to send them to.
pub fn flush_headers(vm: &mut Vm) {
    if vm.runtime.output.started_at.is_none() && vm.state::<Response>().sender.is_some() {
        vm.start_output();
        // No output is to blame.
        vm.runtime.output.started_at = Some(Default::default());
    }
}

/// Warns if output has begun.
fn may_modify(vm: &mut Vm) -> bool {
    match vm.runtime.output.started_at.clone() {
        None => return true,
        Some((file, _)) if file.is_empty() => vm.warning("Cannot modify header information - headers already sent"),
        Some((file, line)) => vm.warning(format_args!(
            "Cannot modify header information - headers already sent by (output started at {file}:{line})"
        )),
    }
    false
}

/// The header with the default character set, if it names a type of text without one.
fn with_charset(vm: &mut Vm, media: &[u8]) -> Option<Str> {
    let needs_one = media.starts_with(b"text/") && !media.windows(8).any(|window| window == b"charset=");
    let charset = needs_one.then(|| default_charset(vm))??;
    Some(Str::concat(&[b"Content-type: ", media, b";charset=", &charset]))
}

/// Does what `header` does, and tells whether the header was taken.
pub fn add_header(vm: &mut Vm, header: &[u8], replace: bool) -> bool {
    set_header(vm, header, replace, None)
}

fn set_header(vm: &mut Vm, header: &[u8], replace: bool, status: Option<i64>) -> bool {
    let header = header.trim_ascii_end();
    if !may_modify(vm) || header.is_empty() {
        return false;
    }
    if let Some(&forbidden) = header.iter().find(|byte| b"\n\r\0".contains(byte)) {
        let what = if forbidden == 0 { "NUL bytes" } else { "more than a single header, new line detected" };
        vm.warning(format_args!("Header may not contain {what}"));
        return false;
    }
    if header.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"HTTP/")) {
        let written = header.iter().position(|&byte| byte == b' ').map_or(200, |at| ops::str_to_int(&header[at..]));
        let response = vm.state::<Response>();
        (response.status, response.status_line) = (status.or(Some(written)), Some(header.into()));
        return true;
    }
    let media = value_if_named(header, b"Content-Type");
    let line = media.and_then(|media| with_charset(vm, media)).unwrap_or_else(|| header.into());
    let response = vm.state::<Response>();
    response.is_type_decided |= media.is_some();
    if let Some((name, _)) = split_header(header) {
        if name.eq_ignore_ascii_case(b"Location") && !matches!(response.status, Some(201 | 300..=399)) {
            response.change_status(302);
        } else if name.eq_ignore_ascii_case(b"WWW-Authenticate") {
            response.change_status(401);
        }
        if replace {
            response.remove(name);
        }
    }
    status.into_iter().for_each(|status| response.change_status(status));
    response.headers.push(line);
    true
}

#[php_function]
pub fn header(vm: &mut Vm, header: &[u8], #[default(true)] replace: bool, #[default(0)] response_code: i64) {
    set_header(vm, header, replace, Some(response_code).filter(|&code| code != 0));
}

#[php_function]
fn header_remove(vm: &mut Vm, name: Option<&[u8]>) {
    if !may_modify(vm) {
        return;
    }
    match name.map(<[u8]>::trim_ascii_end) {
        Some(name) if name.contains(&b':') => vm.warning("Header to delete may not contain colon."),
        Some(name) => vm.state::<Response>().remove(name),
        None => vm.state::<Response>().headers.clear(),
    }
}

#[php_function]
fn headers_list(vm: &mut Vm) -> Array {
    // PHP's command line drops each header as it is set.
    if vm.host.name() == "cli" { Array::new() } else { vm.state::<Response>().headers.iter().collect() }
}

#[php_function]
fn headers_sent(vm: &mut Vm, filename: Option<&Ref>, line: Option<&Ref>) -> Result<bool> {
    let start = vm.runtime.output.started_at.clone();
    let (start_file, start_line) = start.clone().unwrap_or_default();
    line.map_or(Ok(()), |line| vm.assign_reference(line, start_line.into()))?;
    filename.map_or(Ok(()), |filename| vm.assign_reference(filename, start_file.into()))?;
    Ok(start.is_some())
}

#[php_function]
fn header_register_callback(vm: &mut Vm, callback: Callable) -> bool {
    if vm.runtime.output.started_at.is_none() {
        vm.runtime.output.before_first_byte = Some(callback);
    }
    true
}

#[php_function(returns = "int|bool")]
fn http_response_code(vm: &mut Vm, #[default(0)] response_code: i64) -> Value {
    if response_code == 0 {
        return vm.state::<Response>().status.map_or(Value::FALSE, Value::int);
    }
    if let Some((file, line)) = vm.runtime.output.started_at.clone() {
        let place = if file.is_empty() { "".into() } else { alloc::format!(" (output started at {file}:{line})") };
        vm.function_warning(format_args!("Cannot set response code - headers already sent{place}"));
        return Value::FALSE;
    }
    if vm.state::<Response>().status_line.is_some() {
        vm.function_warning("Calling http_response_code() after header('HTTP/...') has no effect");
    }
    vm.state::<Response>().status.replace(response_code).map_or(Value::TRUE, Value::int)
}
