//! Socket addresses as text.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::os::unix::ffi::OsStrExt;

use phpr_engine::prelude::*;
use phpr_ext_files::system::{as_path, reason};
use socket2::SockAddr;

/// Why a socket could not be opened.
#[derive(Default)]
pub struct Failure {
    pub code: i64,
    /// Empty if a warning has told the reason.
    pub message: String,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure { code: error.raw_os_error().unwrap_or(0).into(), message: reason(&error) }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure { code: 0, message }
    }
}

pub fn host_and_port(text: &[u8]) -> std::result::Result<(&[u8], u16), Failure> {
    if text.contains(&0) {
        return Err("The hostname must not contain null bytes".to_owned().into());
    }
    let (parts, kind) = match text {
        [b'[', rest @ ..] if !rest.is_empty() => {
            let end = rest.iter().position(|&byte| byte == b']');
            (end.and_then(|end| Some((&rest[..end], rest[end + 1..].strip_prefix(b":")?))), "IPv6 address")
        }
        _ => {
            let colon = text.iter().position(|&byte| byte == b':').filter(|colon| colon + 1 < text.len());
            (colon.map(|colon| (&text[..colon], &text[colon + 1..])), "address")
        }
    };
    let (host, port) = parts.ok_or_else(|| format!("Failed to parse {kind} \"{}\"", Str::new(text)))?;
    Ok((host, ops::str_to_int(port) as u16))
}

/// The error is the resolver's wording.
pub fn look_up(host: &[u8], port: u16) -> std::result::Result<Vec<SocketAddr>, String> {
    let found = (&*String::from_utf8_lossy(host), port).to_socket_addrs();
    found.map(Vec::from_iter).map_err(|error| reason(&error).rsplit(": ").next().unwrap_or_default().to_owned())
}

/// As [`look_up`], with PHP's warning.
pub fn resolve(vm: &mut Vm, host: &[u8], port: u16) -> std::result::Result<Vec<SockAddr>, Failure> {
    vm.host.flush();
    let found = look_up(host, port).map_err(|why| {
        let message = format!("php_network_getaddresses: getaddrinfo for {} failed: {why}", Str::new(host));
        vm.function_warning(&message);
        message
    })?;
    Ok(found.into_iter().map(SockAddr::from).collect())
}

pub fn local(vm: &mut Vm, path: &[u8]) -> io::Result<SockAddr> {
    let room = size_of::<libc::sockaddr_un>() - std::mem::offset_of!(libc::sockaddr_un, sun_path);
    // A name in the abstract namespace needs no terminator.
    let longest = room - usize::from(path.first() != Some(&0));
    if path.len() > longest {
        vm.function_notice(format_args!(
            "socket path exceeded the maximum allowed length of {longest} bytes and was truncated"
        ));
    }
    SockAddr::unix(as_path(&path[..path.len().min(longest)]))
}

/// Empty for a socket that has no name.
pub fn text_of(address: &SockAddr) -> Str {
    match (address.as_socket(), address.as_pathname(), address.as_abstract_namespace()) {
        (Some(address), ..) => SocketAddr::new(address.ip(), address.port()).to_string().into(),
        (_, Some(path), _) => path.as_os_str().as_bytes().into(),
        (_, _, Some(name)) => Str::concat(&[b"\0", name]),
        _ => Str::empty(),
    }
}
