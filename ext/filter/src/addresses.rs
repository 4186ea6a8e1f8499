//! Validating names and addresses on a network.

use std::net::{IpAddr, Ipv6Addr};

use phpr_ext_strings::bytes::hex_byte;
use phpr_ext_strings::url::Url;

use crate::Filter;
use crate::names::*;

fn parsed<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

/// The flags that refuse an address, after RFC 6890.
fn refusing_flags(address: IpAddr) -> i64 {
    let (private, reserved) =
        (FILTER_FLAG_NO_PRIV_RANGE | FILTER_FLAG_GLOBAL_RANGE, FILTER_FLAG_NO_RES_RANGE | FILTER_FLAG_GLOBAL_RANGE);
    match address {
        IpAddr::V4(address) => match address.octets() {
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] => private,
            [0 | 127 | 240.., ..] | [169, 254, ..] => reserved,
            [100, 64..=127, ..] | [192, 0, 0 | 2, _] | [198, 18 | 19, ..] | [198, 51, 100, _] | [203, 0, 113, _] => {
                FILTER_FLAG_GLOBAL_RANGE
            }
            _ => 0,
        },
        IpAddr::V6(address) => match address.segments() {
            [0xFC00..=0xFDFF, ..] => private,
            [0, 0, 0, 0, 0, 0, 0, 0 | 1] | [0, 0, 0, 0, 0, 0xFFFF, ..] | [0xFE80..=0xFEBF, ..] => reserved,
            [0x100, 0, 0, 0, ..] | [0x2001, 0..=0x1FF | 0xDB8, ..] | [0x2002, ..] => FILTER_FLAG_GLOBAL_RANGE,
            _ => 0,
        },
    }
}

pub fn is_ip(filter: &Filter, text: &[u8]) -> bool {
    parsed(text).is_some_and(|address: IpAddr| {
        let family = if address.is_ipv4() { FILTER_FLAG_IPV4 } else { FILTER_FLAG_IPV6 };
        (filter.has(family) || !filter.has(FILTER_FLAG_IPV4 | FILTER_FLAG_IPV6)) && !filter.has(refusing_flags(address))
    })
}

pub fn is_mac(text: &[u8], wanted_separator: Option<u8>) -> bool {
    let (separator, digits) = match (text.len(), text.get(2)) {
        (14, _) => (b'.', 4),
        (17, Some(&separator @ (b'-' | b':'))) => (separator, 2),
        _ => return false,
    };
    let is_group = |group: &[u8]| group.len() == digits && group.iter().all(u8::is_ascii_hexdigit);
    wanted_separator.is_none_or(|wanted| wanted == separator) && text.split(|&byte| byte == separator).all(is_group)
}

pub fn is_domain(text: &[u8]) -> bool {
    let name = text.strip_suffix(b".").unwrap_or(text);
    text.is_empty()
        || (name.len() <= 253 && name.split(|&byte| byte == b'.').all(|label| (1..=63).contains(&label.len())))
}

pub fn is_hostname(text: &[u8]) -> bool {
    let is_label = |label: &[u8]| {
        !label.starts_with(b"-")
            && !label.ends_with(b"-")
            && label.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    !text.is_empty() && is_domain(text) && text.split(|&byte| byte == b'.').all(is_label)
}

fn bracketed(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"[")?.strip_suffix(b"]")
}

pub fn is_url(filter: &Filter, text: &[u8]) -> bool {
    let Some(url @ Url { scheme: Some(scheme), .. }) = Url::parse(text) else { return false };
    let has_host = match url.host {
        Some(host) if scheme.eq_ignore_ascii_case(b"http") || scheme.eq_ignore_ascii_case(b"https") => {
            is_hostname(host) || bracketed(host).and_then(parsed::<Ipv6Addr>).is_some()
        }
        Some(_) => true,
        None => matches!(scheme, b"mailto" | b"news" | b"file"),
    };
    let is_user_info = |part: &[u8]| {
        part.iter().enumerate().all(|(index, byte)| match byte {
            b'%' => hex_byte(&part[index + 1..]).is_some(),
            _ => byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:".contains(byte),
        })
    };
    has_host
        && text.iter().all(u8::is_ascii_graphic)
        && url.user.into_iter().chain(url.password).all(is_user_info)
        && (url.path.is_some() || !filter.has(FILTER_FLAG_PATH_REQUIRED))
        && (url.query.is_some() || !filter.has(FILTER_FLAG_QUERY_REQUIRED))
}

/// Takes an atom or a quoted string off the front of a local part.
fn skip_word(text: &str, allows_unicode: bool) -> Option<&str> {
    let is_letter = |character: char| character.is_alphanumeric() && (allows_unicode || character.is_ascii());
    let Some(quoted) = text.strip_prefix('"') else {
        let rest =
            text.trim_start_matches(|character| is_letter(character) || "!#$%&'*+-/=?^_`{|}~".contains(character));
        return (rest.len() < text.len()).then_some(rest);
    };
    let mut characters = quoted.chars();
    loop {
        match characters.next()? {
            '"' => return Some(characters.as_str()),
            '\\' => _ = characters.next().filter(char::is_ascii)?,
            '\0' | '\t' | '\n' | '\r' | ' ' => return None,
            other if !other.is_ascii() && !is_letter(other) => return None,
            _ => {}
        }
    }
}

pub fn is_email(filter: &Filter, text: &[u8]) -> bool {
    let Some((local, domain)) = std::str::from_utf8(text).ok().and_then(|text| text.rsplit_once('@')) else {
        return false;
    };
    let skip = |text| skip_word(text, filter.has(FILTER_FLAG_EMAIL_UNICODE));
    let is_local = std::iter::successors(skip(local), |rest| skip(rest.strip_prefix('.')?)).any(str::is_empty);
    let is_domain = match bracketed(domain.as_bytes()) {
        Some([b'I' | b'i', b'P' | b'p', b'V' | b'v', b'6', b':', address @ ..]) => {
            parsed::<Ipv6Addr>(address).is_some()
        }
        Some(address) => parsed::<std::net::Ipv4Addr>(address).is_some(),
        None => {
            let has_top_level = domain
                .rsplit_once('.')
                .is_some_and(|(_, top)| top.starts_with(|first: char| first.is_ascii_alphabetic()));
            has_top_level && is_hostname(domain.as_bytes())
        }
    };
    is_local
        && is_domain
        && text.len() <= 254
        && local.chars().filter(|character| !"\"\\".contains(*character)).count() <= 64
}
