//! Percent-encoding and the parts of a URL.

pub mod query;
pub mod rewriter;

use memchr::{memchr, memrchr};
use phpr_engine::prelude::*;

use crate::bytes::{UPPER_HEX, escape, hex_byte, hex_pair, unescape};

pub const PHP_URL_SCHEME: i64 = 0;
pub const PHP_URL_HOST: i64 = 1;
pub const PHP_URL_PORT: i64 = 2;
pub const PHP_URL_USER: i64 = 3;
pub const PHP_URL_PASS: i64 = 4;
pub const PHP_URL_PATH: i64 = 5;
pub const PHP_URL_QUERY: i64 = 6;
pub const PHP_URL_FRAGMENT: i64 = 7;

fn is_reserved(byte: u8) -> bool {
    !(byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_'))
}

pub fn write_percent(encoded: &mut StrBuf, byte: u8) {
    encoded.push(b'%');
    encoded.append(hex_pair(byte, UPPER_HEX));
}

#[php_function(pure)]
pub fn urlencode(string: &Str) -> Str {
    escape(
        string,
        is_reserved,
        |encoded, byte| if byte == b' ' { encoded.push(b'+') } else { write_percent(encoded, byte) },
    )
}

#[php_function(pure)]
pub fn rawurlencode(string: &Str) -> Str {
    escape(string, |byte| is_reserved(byte) && byte != b'~', write_percent)
}

#[php_function(pure)]
pub fn urldecode(string: &Str) -> Str {
    rawurldecode(&escape(string, |byte| byte == b'+', |spaced, _| spaced.push(b' ')))
}

#[php_function(pure)]
pub fn rawurldecode(string: &Str) -> Str {
    unescape(string, b'%', |decoded, rest| {
        let byte = hex_byte(rest);
        decoded.push(byte.unwrap_or(b'%'));
        byte.map_or(0, |_| 2)
    })
}

/// The parts as written. PHP's parser is lenient, and follows no standard.
#[derive(Default)]
pub struct Url<'a> {
    pub scheme: Option<&'a [u8]>,
    pub host: Option<&'a [u8]>,
    pub port: Option<u16>,
    pub user: Option<&'a [u8]>,
    pub password: Option<&'a [u8]>,
    pub path: Option<&'a [u8]>,
    pub query: Option<&'a [u8]>,
    pub fragment: Option<&'a [u8]>,
}

fn until_any<'a>(text: &'a [u8], stops: &[u8]) -> (&'a [u8], &'a [u8]) {
    text.split_at(text.iter().position(|byte| stops.contains(byte)).unwrap_or(text.len()))
}

/// The text before the first `separator`, and that after it if there is one.
fn split_once(text: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    memchr(separator, text).map_or((text, None), |index| (&text[..index], Some(&text[index + 1..])))
}

fn leading_port(text: &[u8]) -> Option<u16> {
    let text = text.trim_ascii_start();
    let sign = usize::from(matches!(text, [b'+' | b'-', ..]));
    let digits = text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    core::str::from_utf8(&text[..sign + digits]).ok()?.parse::<i32>().ok()?.try_into().ok()
}

impl<'a> Url<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let url = Self::default();
        let (scheme, Some(rest)) = split_once(text, b':') else { return url.without_scheme(text) };
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let has_port = digits < 6 && matches!(rest.get(digits), None | Some(b'/'));
        let is_scheme = |byte: &u8| byte.is_ascii_alphanumeric() || b"+.-".contains(byte);
        if !scheme.is_empty() && scheme.iter().all(is_scheme) && !(digits > 0 && has_port) {
            let url = Self { scheme: Some(scheme), ..url };
            return match rest {
                [] => Some(url),
                [b'/', b'/', b'/', _, b':', ..] if scheme.eq_ignore_ascii_case(b"file") => url.with_path(&rest[3..]),
                [b'/', b'/', b'/', ..] if scheme.eq_ignore_ascii_case(b"file") => url.with_path(&rest[2..]),
                _ => url.without_scheme(rest),
            };
        }
        match rest {
            [] if scheme.is_empty() => None,
            _ if digits > 0 && has_port && until_any(scheme, b"?#").1.is_empty() => {
                Self { port: Some(leading_port(rest)?), ..url }.with_authority(text.strip_prefix(b"//").unwrap_or(text))
            }
            _ => url.without_scheme(text),
        }
    }

    fn without_scheme(self, text: &'a [u8]) -> Option<Self> {
        match text.strip_prefix(b"//") {
            Some(rest) => self.with_authority(rest),
            None => self.with_path(text),
        }
    }

    fn with_authority(mut self, text: &'a [u8]) -> Option<Self> {
        let (mut host, rest) = until_any(text, b"/?#");
        if let Some(at) = memrchr(b'@', host) {
            let (user, password) = split_once(&host[..at], b':');
            (self.user, self.password, host) = (Some(user), password, &host[at + 1..]);
        }
        if let Some(colon) = memrchr(b':', host).filter(|_| !matches!(host, [b'[', .., b']'])) {
            let port = &host[colon + 1..];
            if self.port.unwrap_or(0) == 0 && !port.is_empty() {
                self.port = Some(leading_port(port).filter(|_| port.len() <= 5)?);
            }
            host = &host[..colon];
        }
        self.host = Some(Some(host).filter(|host| !host.is_empty())?);
        if rest.is_empty() { Some(self) } else { self.with_path(rest) }
    }

    fn with_path(self, text: &'a [u8]) -> Option<Self> {
        let (before, fragment) = split_once(text, b'#');
        let (path, query) = split_once(before, b'?');
        Some(Self { path: Some(path).filter(|path| !path.is_empty() || text.is_empty()), query, fragment, ..self })
    }
}

#[php_function(pure, returns = "array|string|int|false|null")]
fn parse_url(vm: &mut Vm, url: &[u8], #[default(-1)] component: i64) -> Result<Value> {
    let Some(url) = Url::parse(url) else { return Ok(Value::FALSE) };
    let text = |part: Option<&[u8]>| {
        Value::from(part.map(|part| escape(&part.into(), |byte| byte.is_ascii_control(), |safe, _| safe.push(b'_'))))
    };
    let parts = [
        (static_str!("scheme"), text(url.scheme)),
        (static_str!("host"), text(url.host)),
        (static_str!("port"), url.port.map(i64::from).into()),
        (static_str!("user"), text(url.user)),
        (static_str!("pass"), text(url.password)),
        (static_str!("path"), text(url.path)),
        (static_str!("query"), text(url.query)),
        (static_str!("fragment"), text(url.fragment)),
    ];
    match component {
        PHP_URL_SCHEME..=PHP_URL_FRAGMENT => Ok(parts[component as usize].1.clone()),
        ..0 => {
            let mut present = Array::new();
            parts.into_iter().filter(|(_, part)| !part.is_null()).for_each(|(name, part)| present.set(&name, part));
            Ok(present.into())
        }
        _ => Err(vm.argument_error(2, format_args!("must be a valid URL component identifier, {component} given"))),
    }
}
