//! Headers as arrays for the script, and as the head of a response to a web server.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_ext_runtime::headers::{split_header, value_if_named};

use crate::{Origin, Response, Status, current};

/// `HTTP_USER_AGENT` gives `User-Agent`.
fn header_name(variable: &[u8]) -> Option<Str> {
    let is_of_body = matches!(variable, b"CONTENT_TYPE" | b"CONTENT_LENGTH");
    let words =
        if is_of_body { variable } else { variable.strip_prefix(b"HTTP_").filter(|words| !words.is_empty())? };
    Some(Str::build(words.len(), |name| {
        for (index, &byte) in words.iter().enumerate() {
            name[index] = match byte {
                b'_' => b'-',
                _ if index == 0 || words[index - 1] == b'_' => byte,
                _ => byte.to_ascii_lowercase(),
            };
        }
    }))
}

#[php_function]
fn getallheaders(vm: &mut Vm) -> Array {
    let (mut all, Some(request)) = (Array::new(), current(vm)) else { return Array::new() };
    let mut add = |name: Str, value: &[u8]| all.set(KeyRef::normalized(&name), Str::new(value));
    match &request.origin {
        Origin::Http { headers } => headers.iter().for_each(|(name, value)| add(name.into(), value)),
        Origin::Gateway { .. } => {
            let headers = request.variables.iter().filter_map(|(name, value)| Some((header_name(name)?, value)));
            headers.for_each(|(name, value)| add(name, value));
        }
    }
    all
}

#[php_function]
fn apache_response_headers(vm: &mut Vm) -> Array {
    let mut all = Array::new();
    for (name, value) in vm.state::<Response>().headers.iter().filter_map(|header| split_header(header)) {
        if !name.trim_ascii_end().is_empty() {
            all.set(KeyRef::normalized(&name.trim_ascii_end().into()), Str::new(value));
        }
    }
    all
}

pub(crate) fn write_line(out: &mut Vec<u8>, parts: &[&[u8]]) {
    parts.iter().for_each(|part| out.extend_from_slice(part));
    out.extend_from_slice(b"\r\n");
}

/// The head of a CGI response, with the empty line that ends it.
pub fn write_gateway_head(out: &mut Vec<u8>, response: &Response) {
    let status = response.status.map_or(Status::OK, Status);
    let mut has_status = false;
    if status != Status::OK {
        let written = response.status_line.as_ref().and_then(|line| Some(&line[memchr::memchr(b' ', line)?..]));
        if written.is_some() || response.value(b"Status").is_none() {
            let code = ops::IntText::new(status.0);
            match (written, status.reason()) {
                (Some(written), _) => write_line(out, &[b"Status:", written]),
                (None, Some(reason)) => write_line(out, &[b"Status: ", &code, b" ", reason.as_bytes()]),
                (None, None) => write_line(out, &[b"Status: ", &code]),
            }
            has_status = true;
        }
    }
    for header in &response.headers {
        let repeats_status = value_if_named(header, b"Status").is_some() && core::mem::replace(&mut has_status, true);
        let describes_no_body = status.0 == 304 && value_if_named(header, b"Content-Type").is_some();
        if !repeats_status && !describes_no_body {
            write_line(out, &[header]);
        }
    }
    write_line(out, &[]);
}
