//! The web server's side of FastCGI.

use std::io::{self, Read, Write};

use crate::harness::{Response, Server, running, web_folder};

pub fn record(kind: u8, content: &[u8]) -> Vec<u8> {
    let ([high, low], padding) = ((content.len() as u16).to_be_bytes(), content.len() % 5);
    [&[1, kind, 0, 7, high, low, padding as u8, 0], content, &[0; 4][..padding]].concat()
}

fn stream(kind: u8, bytes: &[u8]) -> Vec<u8> {
    bytes.chunks(30_000).chain([&[][..]]).flat_map(|part| record(kind, part)).collect()
}

/// What nginx would send for a target in the test site. Later variables replace earlier ones.
pub fn request(target: &str, more: &[(&str, &str)], body: &str) -> Vec<u8> {
    let (root, (path, query)) =
        (web_folder().join("site").display().to_string(), target.split_once('?').unwrap_or((target, "")));
    let (file, length) = (format!("{root}{path}"), body.len().to_string());
    let usual = [
        ("SCRIPT_FILENAME", &file[..]),
        ("SCRIPT_NAME", path),
        ("QUERY_STRING", query),
        ("REQUEST_URI", target),
        ("DOCUMENT_ROOT", &root),
        ("REQUEST_METHOD", if body.is_empty() { "GET" } else { "POST" }),
        ("CONTENT_TYPE", crate::harness::FORM),
        ("CONTENT_LENGTH", &length),
    ];
    let size = |text: &str| {
        if text.len() < 128 { vec![text.len() as u8] } else { (text.len() as u32 | 1 << 31).to_be_bytes().into() }
    };
    let pairs: Vec<u8> = usual
        .iter()
        .chain(more)
        .flat_map(|&(name, value)| [size(name), size(value), name.into(), value.into()].concat())
        .collect();
    [record(1, &[0, 1, 1, 0, 0, 0, 0, 0]), stream(4, &pairs), stream(5, body.as_bytes())].concat()
}

pub fn read_record(socket: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
    let mut header = [0; 8];
    socket.read_exact(&mut header)?;
    let length = usize::from(u16::from_be_bytes([header[4], header[5]]));
    let mut content = vec![0; length + usize::from(header[6])];
    socket.read_exact(&mut content)?;
    content.truncate(length);
    Ok((header[1], content))
}

/// The response, and what was logged.
pub fn receive(socket: &mut impl Read) -> io::Result<(Response, String)> {
    let (mut output, mut log) = (Vec::new(), Vec::new());
    loop {
        match read_record(socket)? {
            (6, content) => output.extend(content),
            (7, content) => log.extend(content),
            (3, _) => break,
            (kind, _) => panic!("a record of type {kind}"),
        }
    }
    let [output, log] = [output, log].map(|bytes| String::from_utf8(bytes).unwrap());
    let (head, body) = output.split_once("\r\n\r\n").unwrap();
    let mut response = Response { status: 0, head: head.lines().map(String::from).collect(), body: body.into() };
    response.status = response.header("Status").map_or(200, |status| status[..3].parse().unwrap());
    Ok((response, log))
}

pub fn exchange(socket: &mut (impl Read + Write), request: &[u8]) -> Response {
    socket.write_all(request).and_then(|()| receive(socket)).unwrap().0
}

impl Server {
    pub fn fetch(&self, target: &str) -> Response {
        exchange(&mut self.socket(), &request(target, &[], ""))
    }

    pub fn output_of(&self, code: &str) -> String {
        self.fetch(&running(code)).body
    }
}
