//! The head of a response, and the pages for errors.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use phpr_engine::prelude::ops::IntText;
use phpr_ext_runtime::http_date::HttpDate;

use super::Head;
use crate::headers::write_line;
use crate::{Response, Status};

/// A domain name and a port.
const LONGEST_HOST: usize = 253 + ":65535".len();

/// All but the empty line that ends the head, so that the caller can still say how long the body is.
pub fn write_head(out: &mut Vec<u8>, request: &Head, response: &Response, now: HttpDate, keeps_alive: bool) {
    let status = response.status.map_or(Status::OK, Status);
    match &response.status_line {
        Some(line) => write_line(out, &[line]),
        None => {
            let reason = status.reason().unwrap_or("Unknown Status Code");
            write_line(out, &[request.version().as_bytes(), b" ", &IntText::new(status.0), b" ", reason.as_bytes()]);
        }
    }
    if let Some(host) = request.header("Host").filter(|host| host.len() <= LONGEST_HOST) {
        write_line(out, &[b"Host: ", host]);
    }
    if response.value(b"Date").is_none() {
        write_line(out, &[format!("Date: {now}").as_bytes()]);
    }
    write_line(out, &[if keeps_alive { b"Connection: keep-alive" } else { b"Connection: close" }]);
    response.headers.iter().for_each(|header| write_line(out, &[header]));
}

/// An HTML page, which names the target if that was not found.
pub fn error_page(status: Status, target: &[u8]) -> String {
    let (code, reason) = (status.0, status.reason().unwrap_or_default());
    let mut page = format!("<!doctype html><html><head><title>{code} {reason}</title></head><body><h1>{reason}</h1>");
    if status == Status::NOT_FOUND {
        page.push_str("<p>There is nothing at <code>");
        for character in String::from_utf8_lossy(target).chars() {
            match character {
                '<' | '>' | '&' | '"' | '\'' => page.push_str(&format!("&#{};", character as u32)),
                _ => page.push(character),
            }
        }
        page.push_str("</code>.</p>");
    }
    page + "</body></html>\n"
}
