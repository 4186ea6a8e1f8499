//! The system's databases of hosts, services and protocols.

use std::ffi::{CStr, CString, c_char};
use std::net::SocketAddr;
use std::sync::Mutex;

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;
use socket2::SockAddr;

const LONGEST_HOST_NAME: usize = 255;

fn ipv4_addresses(vm: &mut Vm, hostname: &[u8]) -> Result<Vec<String>> {
    refuse_nul(vm, 1, hostname)?;
    let mut addresses = Vec::new();
    if hostname.len() > LONGEST_HOST_NAME {
        vm.function_warning(format_args!("Host name cannot be longer than {LONGEST_HOST_NAME} characters"));
        return Ok(addresses);
    }
    vm.host.flush();
    for found in crate::endpoint::look_up(hostname, 0).unwrap_or_default() {
        if found.is_ipv4() && !addresses.contains(&found.ip().to_string()) {
            addresses.push(found.ip().to_string());
        }
    }
    Ok(addresses)
}

#[php_function]
fn gethostbyname(vm: &mut Vm, hostname: &Str) -> Result<Str> {
    Ok(ipv4_addresses(vm, hostname)?.into_iter().next().map_or(hostname.clone(), Str::from))
}

#[php_function]
fn gethostbynamel(vm: &mut Vm, hostname: &[u8]) -> Result<OrFalse<Array>> {
    Ok(Some(Array::from_iter(ipv4_addresses(vm, hostname)?)).filter(|addresses| !addresses.is_empty()))
}

#[php_function]
fn gethostbyaddr(vm: &mut Vm, ip: &Str) -> Result<OrFalse<Str>> {
    refuse_nul(vm, 1, ip)?;
    let Some(address) = crate::address::parse(ip).map(|ip| SockAddr::from(SocketAddr::new(ip, 0))) else {
        vm.function_warning("Address is not a valid IPv4 or IPv6 address");
        return Ok(None);
    };
    vm.host.flush();
    let mut name = [0u8; libc::NI_MAXHOST as usize];
    let (buffer, no_service) = (name.as_mut_ptr().cast(), std::ptr::null_mut());
    // SAFETY: the address and the buffer are given with their lengths.
    let status = unsafe {
        libc::getnameinfo(
            address.as_ptr().cast(),
            address.len(),
            buffer,
            libc::NI_MAXHOST,
            no_service,
            0,
            libc::NI_NAMEREQD,
        )
    };
    let name = CStr::from_bytes_until_nul(&name).ok().filter(|_| status == 0);
    Ok(Some(name.map_or(ip.clone(), |name| name.to_bytes().into())))
}

/// The C library answers in one static buffer, so only one thread at a time may ask and read.
fn exclusively<T>(ask: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    ask()
}

fn c_string(vm: &mut Vm, position: usize, text: &[u8]) -> Result<CString> {
    refuse_nul(vm, position, text).map(|()| CString::new(text).unwrap_or_default())
}

/// # Safety
/// `text` is a C string.
pub unsafe fn copy_of(text: *const c_char) -> Str {
    CStr::from_ptr(text).to_bytes().into()
}

#[php_function]
fn getservbyname(vm: &mut Vm, service: &[u8], protocol: &[u8]) -> Result<OrFalse<i64>> {
    let (service, protocol) = (c_string(vm, 1, service)?, c_string(vm, 2, protocol)?);
    // SAFETY: both are C strings, and the answer is null or valid until the next call.
    let port =
        exclusively(|| unsafe { Some(libc::getservbyname(service.as_ptr(), protocol.as_ptr()).as_ref()?.s_port) });
    Ok(port.map(|port| u16::from_be(port as u16).into()))
}

#[php_function]
fn getservbyport(vm: &mut Vm, port: i64, protocol: &[u8]) -> Result<OrFalse<Str>> {
    let (port, protocol) = ((port as u16).to_be().into(), c_string(vm, 2, protocol)?);
    // SAFETY: as in `getservbyname`.
    Ok(exclusively(|| unsafe { Some(copy_of(libc::getservbyport(port, protocol.as_ptr()).as_ref()?.s_name)) }))
}

#[php_function]
fn getprotobyname(vm: &mut Vm, protocol: &[u8]) -> Result<OrFalse<i64>> {
    let protocol = c_string(vm, 1, protocol)?;
    // SAFETY: as in `getservbyname`.
    Ok(exclusively(|| unsafe { Some(libc::getprotobyname(protocol.as_ptr()).as_ref()?.p_proto.into()) }))
}

#[php_function]
fn getprotobynumber(protocol: i64) -> OrFalse<Str> {
    // SAFETY: as in `getservbyname`.
    exclusively(|| unsafe { Some(copy_of(libc::getprotobynumber(protocol as i32).as_ref()?.p_name)) })
}
