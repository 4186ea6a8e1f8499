//! A request's first line and headers, and the CGI variables that they stand for.

use alloc::format;
use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::net::SocketAddr;

use memchr::memchr;
use phpr_engine::prelude::ops::IntText;
use phpr_engine::runtime::VERSION;
use phpr_ext_strings::bytes::hex_byte;

use crate::{Body, Origin, Pairs, Request, Status};

const MOST_HEADERS: usize = if cfg!(target_os = "none") { 48 } else { 256 };
const METHODS: &str = "GET POST HEAD PUT DELETE PATCH OPTIONS CONNECT TRACE QUERY COPY LOCK MKCOL MOVE MKCALENDAR \
    PROPFIND PROPPATCH SEARCH UNLOCK REPORT MKACTIVITY CHECKOUT MERGE M-SEARCH NOTIFY SUBSCRIBE UNSUBSCRIBE";

#[derive(Clone, Default, Debug)]
pub struct Head {
    pub method: &'static str,
    pub target: Vec<u8>,
    pub is_version_1_1: bool,
    /// The values of a name that came more than once are joined.
    pub headers: Pairs,
}

/// Where a request came in, and the script that it leads to.
pub struct Placement<'a> {
    pub document_root: &'a [u8],
    pub client: Option<SocketAddr>,
    pub server_name: &'a str,
    pub server_port: u16,
    pub script_name: &'a [u8],
    pub script_file: Option<&'a [u8]>,
    pub path_info: &'a [u8],
}

impl Head {
    /// The head and its length, or `None` if it goes on.
    pub(super) fn parse(received: &[u8]) -> Result<Option<(Head, usize)>, Status> {
        let mut room = [const { MaybeUninit::uninit() }; MOST_HEADERS];
        let mut parsed = httparse::Request::new(&mut []);
        let length = match parsed.parse_with_uninit_headers(received, &mut room) {
            Ok(httparse::Status::Complete(length)) => length,
            Ok(httparse::Status::Partial) => return Ok(None),
            Err(httparse::Error::TooManyHeaders) => return Err(Status::HEADERS_TOO_LARGE),
            Err(_) => return Err(Status::BAD_REQUEST),
        };
        let method = METHODS.split(' ').find(|&known| Some(known) == parsed.method).ok_or(Status::NOT_IMPLEMENTED)?;
        let mut headers = Pairs::roomy();
        for (index, header) in parsed.headers.iter().enumerate() {
            let is_namesake = |other: &&httparse::Header<'_>| other.name.eq_ignore_ascii_case(header.name);
            if parsed.headers[..index].iter().any(|earlier| is_namesake(&earlier)) {
                continue;
            }
            let mut values = parsed.headers[index..].iter().filter(is_namesake).map(|header| header.value);
            match values.clone().nth(1) {
                Some(_) => headers.push(header.name, values.collect::<Vec<_>>().join(&b", "[..])),
                None => headers.push(header.name, values.next().unwrap_or_default()),
            }
        }
        let target = parsed.path.unwrap_or_default().into();
        Ok(Some((Head { method, target, is_version_1_1: parsed.version == Some(1), headers }, length)))
    }

    pub fn header(&self, name: &'static str) -> Option<&[u8]> {
        self.headers.all(name.as_bytes()).next()
    }

    pub fn version(&self) -> &'static str {
        if self.is_version_1_1 { "HTTP/1.1" } else { "HTTP/1.0" }
    }

    /// Whether the client would send another request on the connection.
    pub fn keeps_alive(&self) -> bool {
        let options = || self.header("Connection").unwrap_or_default().split(|&byte| byte == b',');
        let asks = |word: &[u8]| options().any(|option| option.trim_ascii().eq_ignore_ascii_case(word));
        if self.is_version_1_1 { !asks(b"close") } else { asks(b"keep-alive") }
    }

    /// The path as it was written, and the query.
    fn split_target(&self) -> (&[u8], &[u8]) {
        let mut target = &self.target[..memchr(b'#', &self.target).unwrap_or(self.target.len())];
        if let Some(scheme) = phpr_engine::runtime::url_scheme(target) {
            let authority = target.get(scheme.len() + 3..).unwrap_or_default();
            target = &authority[memchr::memchr2(b'/', b'?', authority).unwrap_or(authority.len())..];
        }
        memchr(b'?', target).map_or((target, &[]), |mark| (&target[..mark], &target[mark + 1..]))
    }

    pub fn query(&self) -> &[u8] {
        self.split_target().1
    }

    /// The decoded path. It starts with a slash and has no empty, `.` or `..` step, so it cannot leave a directory that
    /// it is appended to. `None` if it holds a NUL.
    pub fn path(&self) -> Option<Vec<u8>> {
        let (mut rest, mut decoded) = (self.split_target().0, Vec::new());
        while let Some(&byte) = rest.split_off_first() {
            let escaped = if byte == b'%' { hex_byte(rest) } else { None };
            decoded.push(escaped.inspect(|_| rest = &rest[2..]).unwrap_or(byte));
        }
        let (mut path, mut names_directory) = (Vec::with_capacity(decoded.len() + 1), true);
        for step in decoded.split(|&byte| byte == b'/') {
            names_directory = matches!(step, b"" | b"." | b"..");
            if step == b".." {
                path.truncate(memchr::memrchr(b'/', &path).unwrap_or(0));
            } else if !names_directory {
                path.push(b'/');
                path.extend_from_slice(step);
            }
        }
        path.extend(names_directory.then_some(b'/'));
        (!path.contains(&0)).then_some(path)
    }

    /// The request as `php -S` describes it.
    pub fn to_request(
        &self,
        placement: &Placement<'_>,
        body: Option<Body>,
        send_headers: fn(&mut phpr_engine::Vm),
    ) -> Request {
        let mut variables = Pairs::roomy();
        variables.push("DOCUMENT_ROOT", placement.document_root);
        if let Some(client) = placement.client {
            variables.push("REMOTE_ADDR", format!("{}", client.ip().to_canonical()));
            variables.push("REMOTE_PORT", &IntText::new(client.port().into())[..]);
        }
        variables.push("SERVER_SOFTWARE", ["PHP/", VERSION, " (Development Server)"].concat());
        variables.push("SERVER_PROTOCOL", self.version());
        variables.push("SERVER_NAME", placement.server_name);
        variables.push("SERVER_PORT", &IntText::new(placement.server_port.into())[..]);
        variables.push("REQUEST_URI", &self.target);
        variables.push("REQUEST_METHOD", self.method);
        variables.push("SCRIPT_NAME", placement.script_name);
        placement.script_file.into_iter().for_each(|file| variables.push("SCRIPT_FILENAME", file));
        if !placement.path_info.is_empty() {
            variables.push("PATH_INFO", placement.path_info);
        }
        variables.push("PHP_SELF", [placement.script_name, placement.path_info].concat());
        if let query @ [_, ..] = self.query() {
            variables.push("QUERY_STRING", query);
        }
        let mut variable = b"HTTP_".to_vec();
        for (name, value) in self.headers.iter() {
            variable.truncate("HTTP_".len());
            variable.extend(name.iter().map(|&byte| if byte == b'-' { b'_' } else { byte.to_ascii_uppercase() }));
            if name.eq_ignore_ascii_case(b"Content-Type") || name.eq_ignore_ascii_case(b"Content-Length") {
                variables.push(&variable["HTTP_".len()..], value);
            }
            variables.push(&variable, value);
        }
        Request { variables, origin: Origin::Http { headers: self.headers.clone() }, body, send_headers }
    }
}
