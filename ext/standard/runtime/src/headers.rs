//! The response's headers. A command line collects them, and sends them nowhere.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

#[derive(Default)]
struct Response {
    headers: Vec<Str>,
    status: Option<i64>,
}

fn name_of(header: &[u8]) -> &[u8] {
    header.split(|&byte| byte == b':').next().unwrap_or_default()
}

impl Response {
    fn remove(&mut self, name: &[u8]) {
        self.headers.retain(|header| !name_of(header).eq_ignore_ascii_case(name));
    }
}

/// The value that the script has given a header.
pub fn header_value(vm: &mut Vm, name: &[u8]) -> Option<Str> {
    let header = vm.state::<Response>().headers.iter().rfind(|header| name_of(header).eq_ignore_ascii_case(name))?;
    Some(Str::new(header.get(name.len() + 1..)?.trim_ascii()))
}

/// Warns if output has begun.
fn may_modify(vm: &mut Vm) -> bool {
    let Some((file, line)) = vm.runtime.output.started_at.clone() else { return true };
    vm.warning(format_args!(
        "Cannot modify header information - headers already sent by (output started at {file}:{line})"
    ));
    false
}

#[php_function]
pub fn header(vm: &mut Vm, header: &[u8], #[default(true)] replace: bool, #[default(0)] response_code: i64) {
    let header = header.trim_ascii_end();
    if !may_modify(vm) || header.is_empty() {
        return;
    }
    match header.iter().find(|byte| b"\n\r\0".contains(byte)) {
        Some(0) => return vm.warning("Header may not contain NUL bytes"),
        Some(_) => return vm.warning("Header may not contain more than a single header, new line detected"),
        None => {}
    }
    let (response, name) = (vm.state::<Response>(), name_of(header));
    if header.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"HTTP/")) {
        response.status =
            Some(header.iter().position(|&byte| byte == b' ').map_or(200, |at| ops::str_to_int(&header[at..])));
    } else {
        if name.eq_ignore_ascii_case(b"Location") && !matches!(response.status, Some(201 | 300..=399)) {
            response.status = Some(302);
        } else if name.eq_ignore_ascii_case(b"WWW-Authenticate") {
            response.status = Some(401);
        }
        if replace {
            response.remove(name);
        }
        response.headers.push(header.into());
    }
    if response_code != 0 {
        response.status = Some(response_code);
    }
}

#[php_function]
fn header_remove(vm: &mut Vm, name: Option<&[u8]>) {
    if !may_modify(vm) {
        return;
    }
    match name {
        Some(name) if name.contains(&b':') => vm.warning("Header to delete may not contain colon."),
        Some(name) => vm.state::<Response>().remove(name.trim_ascii_end()),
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
        vm.function_warning(format_args!(
            "Cannot set response code - headers already sent (output started at {file}:{line})"
        ));
        return Value::FALSE;
    }
    vm.state::<Response>().status.replace(response_code).map_or(Value::TRUE, Value::int)
}
