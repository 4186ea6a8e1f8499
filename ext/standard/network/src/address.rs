//! IP addresses as text, bytes and numbers.

use std::net::{IpAddr, Ipv4Addr};

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;

pub fn parse(text: &[u8]) -> Option<IpAddr> {
    str::from_utf8(text).ok()?.parse().ok()
}

#[php_function(pure)]
pub fn inet_ntop(ip: &[u8]) -> OrFalse<String> {
    match *ip {
        // The C library spells the old IPv4-compatible addresses with dots.
        [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, a, b, c, d] if a | b != 0 => {
            Some(format!("::{}", Ipv4Addr::new(a, b, c, d)))
        }
        [a, b, c, d] => Some(Ipv4Addr::new(a, b, c, d).to_string()),
        _ => Some(IpAddr::from(<[u8; 16]>::try_from(ip).ok()?).to_string()),
    }
}

#[php_function(pure)]
fn inet_pton(vm: &mut Vm, ip: &[u8]) -> Result<OrFalse<Str>> {
    refuse_nul(vm, 1, ip)?;
    Ok(parse(ip).map(|address| match address {
        IpAddr::V4(address) => Str::new(&address.octets()),
        IpAddr::V6(address) => Str::new(&address.octets()),
    }))
}

#[php_function(pure)]
fn ip2long(vm: &mut Vm, ip: &[u8]) -> Result<OrFalse<i64>> {
    refuse_nul(vm, 1, ip)?;
    Ok(if let Some(IpAddr::V4(address)) = parse(ip) { Some(address.to_bits().into()) } else { None })
}

#[php_function(pure)]
fn long2ip(ip: i64) -> String {
    Ipv4Addr::from_bits(ip as u32).to_string()
}
