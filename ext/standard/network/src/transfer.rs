//! What only a socket stream can do.

use std::net::Shutdown;

use nix::poll::PollFlags;
use phpr_engine::prelude::*;
use phpr_ext_files::stream::with_stream;
use phpr_ext_files::system::reason;

use crate::socket::{Socket, Timeout};
use crate::{Wire, endpoint};

pub const STREAM_SHUT_RD: i64 = 0;
pub const STREAM_SHUT_WR: i64 = 1;
pub const STREAM_SHUT_RDWR: i64 = 2;
pub const STREAM_OOB: i64 = 1;
pub const STREAM_PEEK: i64 = 2;

fn system_flags(flags: i64) -> i32 {
    let flag = |ours, theirs| if flags & ours != 0 { theirs } else { 0 };
    flag(STREAM_OOB, libc::MSG_OOB) | flag(STREAM_PEEK, libc::MSG_PEEK)
}

#[php_function]
fn stream_socket_get_name(vm: &mut Vm, socket: &Resource, remote: bool) -> Result<OrFalse<Str>> {
    with_stream(vm, socket, |_, stream| {
        let socket = Socket::of(stream)?.raw();
        let address = if remote { socket.peer_addr() } else { socket.local_addr() };
        Some(endpoint::text_of(&address.ok()?)).filter(|name| !name.is_empty())
    })
}

#[php_function]
fn stream_socket_recvfrom(
    vm: &mut Vm,
    socket: &Resource,
    length: i64,
    #[default(0)] flags: i64,
    address: Option<&Ref>,
) -> Result<OrFalse<Str>> {
    address.map(|address| vm.assign_reference(address, Value::NULL)).transpose()?;
    if length <= 0 {
        return Err(vm.argument_error(2, "must be greater than 0"));
    }
    vm.reserve_memory(length as usize)?;
    let mut bytes = vec![0; length as usize];
    let events = if flags & STREAM_OOB != 0 { PollFlags::POLLPRI } else { PollFlags::POLLIN };
    let received = with_stream(vm, socket, |vm, stream| {
        let receive = |socket: &mut Socket| Wire(&socket.file).receive(&mut bytes, system_flags(flags));
        Socket::of(stream)?.persist(vm, events, Timeout(None), receive).ok()
    })?;
    let Some((length, sender)) = received else { return Ok(None) };
    address.map(|address| vm.assign_reference(address, endpoint::text_of(&sender).into())).transpose()?;
    Ok(Some(Str::new(&bytes[..length])))
}

#[php_function]
fn stream_socket_sendto(
    vm: &mut Vm,
    socket: &Resource,
    data: &[u8],
    #[default(0)] flags: i64,
    #[default("")] address: &Str,
) -> Result<OrFalse<i64>> {
    with_stream(vm, socket, |vm, stream| {
        let resolved = endpoint::host_and_port(address).and_then(|(host, port)| endpoint::resolve(vm, host, port));
        let target = resolved.ok().and_then(|candidates| candidates.into_iter().next());
        if target.is_none() && !address.is_empty() {
            vm.function_warning(format_args!("Failed to parse `{address}' into a valid network address"));
            return None;
        }
        if (flags & STREAM_OOB != 0 || target.is_some()) && !stream.write_filters.is_empty() {
            vm.function_warning("Cannot write OOB data, or data to a targeted address on a filtered stream");
            return Some(-1);
        }
        let Some(socket) = Socket::of(stream) else { return Some(-1) };
        vm.host.flush();
        let mut sent = 0;
        let outcome = socket.persist(vm, PollFlags::POLLOUT, Timeout(None), |socket| {
            loop {
                sent += Wire(&socket.file).send(&data[sent..], system_flags(flags & STREAM_OOB), target.as_ref())?;
                if sent == data.len() || !socket.blocks {
                    return Ok(sent as i64);
                }
            }
        });
        Some(outcome.map_err(|error| vm.function_warning(format_args!("{}\n", reason(&error)))).unwrap_or(-1))
    })
}

#[php_function]
fn stream_socket_shutdown(vm: &mut Vm, stream: &Resource, mode: i64) -> Result<bool> {
    let sides = match mode {
        STREAM_SHUT_RD => Shutdown::Read,
        STREAM_SHUT_WR => Shutdown::Write,
        STREAM_SHUT_RDWR => Shutdown::Both,
        _ => return Err(vm.argument_error(2, "must be one of STREAM_SHUT_RD, STREAM_SHUT_WR, or STREAM_SHUT_RDWR")),
    };
    vm.host.flush();
    with_stream(vm, stream, |_, stream| Socket::of(stream).is_some_and(|socket| socket.raw().shutdown(sides).is_ok()))
}
