//! Reading a response up to its body.

use phpr_engine::prelude::*;
use phpr_ext_files::stream::Stream;

pub struct Status {
    /// With its line ending.
    pub line: Str,
    pub code: i64,
}

fn next_status(vm: &mut Vm, stream: &mut Stream) -> Option<Status> {
    let line = stream.read_line(vm, usize::MAX)?;
    Some(Status { code: line.get("HTTP/1.1 ".len()..).map_or(0, ops::str_to_int), line })
}

/// Passes over interim responses.
pub fn status(vm: &mut Vm, stream: &mut Stream) -> Option<Status> {
    const SWITCHING_PROTOCOLS: i64 = 101;
    let mut status = next_status(vm, stream)?;
    while (100..200).contains(&status.code) && status.code != SWITCHING_PROTOCOLS {
        let mut lines = std::iter::from_fn(|| next_status(vm, stream));
        status = lines.find(|status| status.line.starts_with(b"HTTP/1"))?;
    }
    Some(status)
}

/// Each header on one line, trimmed.
pub fn headers(vm: &mut Vm, stream: &mut Stream) -> std::result::Result<Vec<Str>, &'static str> {
    let mut headers: Vec<Str> = Vec::new();
    while let Some(line) = stream.read_line(vm, usize::MAX) {
        match (&line[..], headers.last_mut()) {
            (b"\r\n" | b"\n", _) => break,
            ([b'\r', ..], _) => return Err("HTTP invalid header name (cannot start with CR character)!"),
            ([b' ' | b'\t', ..], None) => return Err("HTTP invalid response format (folding header at the start)!"),
            ([b' ' | b'\t', ..], Some(last)) => *last = [&last[..], line.trim_ascii()].join(&b' ').trim_ascii().into(),
            _ => headers.push(line.trim_ascii().into()),
        }
    }
    for header in &headers {
        let colon = header.iter().position(|&byte| byte == b':');
        let name = &header[..colon.ok_or("HTTP invalid response format (no colon in header line)!")?];
        if name.iter().any(|byte| b" \t".contains(byte)) {
            return Err("HTTP invalid response format (space in header name)!");
        }
    }
    Ok(headers)
}
