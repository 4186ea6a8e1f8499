//! Where a request goes, and its text.

use phpr_engine::prelude::*;
use phpr_ext_strings::transfer::base64_encode;
use phpr_ext_strings::url::{Url, urldecode};

use crate::Options;

pub struct Location {
    pub whole: Str,
    pub is_secure: bool,
    pub host: Str,
    pub port: u16,
    credentials: Option<Str>,
    path: Str,
    query: Option<Str>,
}

/// A control character would let a URL add lines to the request.
fn defused(part: &[u8]) -> Str {
    Str::new(&part.iter().map(|&byte| if byte.is_ascii_control() { b'_' } else { byte }).collect::<Vec<_>>())
}

fn usual_port(is_secure: bool) -> u16 {
    if is_secure { 443 } else { 80 }
}

impl Location {
    pub fn parse(text: &[u8]) -> Option<Location> {
        let url = Url::parse(text)?;
        let is_secure = match &url.scheme?.to_ascii_lowercase()[..] {
            b"http" => false,
            b"https" => true,
            _ => return None,
        };
        let decoded = |part: Option<&[u8]>| urldecode(&defused(part.unwrap_or_default()));
        Some(Location {
            whole: defused(text),
            is_secure,
            host: defused(url.host?),
            port: url.port.filter(|&port| port != 0).unwrap_or(usual_port(is_secure)),
            credentials: url.user.map(|_| Str::concat(&[&decoded(url.user), b":", &decoded(url.password)])),
            path: defused(url.path.filter(|path| !path.is_empty()).unwrap_or(b"/")),
            query: url.query.map(defused),
        })
    }

    pub fn has_credentials(&self) -> bool {
        self.credentials.is_some()
    }

    pub fn authority(&self) -> String {
        let host = &self.host;
        if self.port == usual_port(self.is_secure) { host.to_string() } else { format!("{host}:{}", self.port) }
    }

    /// The URL that a `Location` header means.
    pub fn join(&self, target: &[u8]) -> Vec<u8> {
        let has_scheme = |scheme: &str| {
            target.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme.as_bytes()))
        };
        if ["http://", "https://", "ftp://", "ftps://"].into_iter().any(has_scheme) {
            return target.to_vec();
        }
        let directory = &self.path[..self.path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)];
        let base: [&[u8]; 2] = match target {
            [b'/', ..] => [b"", b""],
            [_, _, ..] if directory != b"/" => [directory, b"/"],
            _ => [b"/", b""],
        };
        let origin = format!("{}://{}", if self.is_secure { "https" } else { "http" }, self.authority());
        [origin.as_bytes(), base[0], base[1], target].concat()
    }
}

/// The lines of the `header` option.
pub struct OwnHeaders(Vec<Vec<u8>>);

impl OwnHeaders {
    pub fn of(options: &Options) -> OwnHeaders {
        let text = match options.get("header").map(Value::view) {
            Some(View::Str(text)) => text.to_vec(),
            Some(View::Array(lines)) => {
                let lines = lines.values().filter_map(|line| line.target().as_str());
                lines.map(|line| &line[..]).collect::<Vec<_>>().join(&b"\r\n"[..])
            }
            _ => Vec::new(),
        };
        OwnHeaders(text.trim_ascii().split_inclusive(|&byte| byte == b'\n').map(Vec::from).collect())
    }

    pub fn find(&self, name: &str) -> Option<&[u8]> {
        self.0.iter().find(|line| super::value_of(line, name).is_some()).map(|line| line.trim_ascii())
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|line| super::value_of(line, name).is_none());
    }
}

/// `repeats` is false once a redirection has turned the request into a plain `GET`.
pub fn compose(vm: &mut Vm, location: &Location, options: &Options, mut own: OwnHeaders, repeats: bool) -> StrBuf {
    let is_safe = |method: &[u8]| matches!(method, b"GET" | b"HEAD");
    let method = options.text("method").map(|method| &method[..]).filter(|method| repeats || is_safe(method));
    let content = options.text("content").filter(|_| repeats);
    if !repeats {
        own.remove("content-length");
        own.remove("content-type");
    }
    let mut request = StrBuf::new();
    request.append(method.unwrap_or(b"GET"));
    request.append(b" ");
    match (options.is_on("request_fulluri"), &location.query) {
        (true, _) => request.append(&location.whole),
        (false, Some(query)) => request.append([&location.path, &b"?"[..], query].concat()),
        (false, None) => request.append(&location.path),
    }
    let version = options.get("protocol_version").map_or(1.1, |version| vm.to_float(version));
    write!(request, " HTTP/{version:.1}\r\n");

    let agent = options.get("user_agent").and_then(Value::as_str).cloned().or_else(|| vm.ini("user_agent"));
    let defaults = [
        ("Authorization", location.credentials.as_ref().map(|pair| Str::concat(&[b"Basic ", &base64_encode(pair)]))),
        ("From", vm.ini("from")),
        ("Host", Some(location.authority().into())),
        ("Connection", Some("close".into())),
        ("User-Agent", agent.filter(|agent| !agent.is_empty())),
        ("Content-Length", content.map(|content| content.len().to_string().into())),
    ];
    for (name, value) in defaults {
        if let Some(value) = value.filter(|_| own.find(name).is_none()) {
            request.append([name.as_bytes(), b": ", &value, b"\r\n"].concat());
        }
    }
    if !own.0.is_empty() {
        request.append(own.0.concat().trim_ascii());
        request.append(b"\r\n");
    }
    if content.is_some() && own.find("content-type").is_none() {
        request.append(b"Content-Type: application/x-www-form-urlencoded\r\n");
        vm.function_notice("Content-type not specified assuming application/x-www-form-urlencoded");
    }
    request.append(b"\r\n");
    request.append(content.map(Str::as_bytes).unwrap_or_default());
    request
}
