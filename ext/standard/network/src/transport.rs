//! Connecting to, and listening at, an address such as `tcp://host:port`.

use std::io;

use nix::poll::PollFlags;
use phpr_engine::prelude::*;
use phpr_ext_files::stream::Stream;
use phpr_ext_files::system::reason;
use socket2::{Domain, SockAddr, Type};

use crate::Options;
use crate::crypto::{self, Method, Outcome};
use crate::endpoint::{self, Failure};
use crate::socket::{Deadline, Socket, Timeout, wait};

type Opened<T> = std::result::Result<T, Failure>;

#[derive(Clone, Copy)]
struct Transport {
    scheme: &'static str,
    kind: Type,
    is_local: bool,
    encryption: Option<Method>,
}

const fn plain(scheme: &'static str, kind: Type, is_local: bool) -> Transport {
    Transport { scheme, kind, is_local, encryption: None }
}

const fn encrypted(scheme: &'static str, method: Method) -> Transport {
    Transport { encryption: Some(method), ..plain(scheme, Type::STREAM, false) }
}

const TRANSPORTS: [Transport; 8] = [
    plain("tcp", Type::STREAM, false),
    plain("udp", Type::DGRAM, false),
    plain("unix", Type::STREAM, true),
    plain("udg", Type::DGRAM, true),
    encrypted("ssl", Method::ANY_TLS),
    encrypted("tls", Method::ANY_TLS),
    encrypted("tlsv1.2", Method::TLS_1_2),
    encrypted("tlsv1.3", Method::TLS_1_3),
];

fn available(vm: &Vm) -> impl Iterator<Item = Transport> + use<> {
    let can_encrypt = crypto::provider(vm).is_some();
    TRANSPORTS.into_iter().filter(move |transport| can_encrypt || transport.encryption.is_none())
}

#[php_function]
fn stream_get_transports(vm: &mut Vm) -> Array {
    available(vm).map(|transport| transport.scheme).collect()
}

/// An address taken apart and resolved.
struct Target<'a> {
    transport: Transport,
    text: &'a [u8],
    host: Option<Str>,
    candidates: Vec<SockAddr>,
    context: Option<&'a Resource>,
    options: Options,
}

impl<'a> Target<'a> {
    fn new(vm: &mut Vm, text: &'a [u8], context: Option<&'a Resource>) -> Opened<Self> {
        let named = phpr_engine::runtime::url_scheme(text)
            .and_then(|scheme| text[scheme.len()..].strip_prefix(b"://").map(|rest| (scheme, rest)));
        let (scheme, rest) = named.unwrap_or((b"tcp", text));
        let transport = available(vm).find(|transport| transport.scheme.as_bytes() == scheme).ok_or_else(|| {
            format!(
                "Unable to find the socket transport \"{}\" - did you forget to enable it when you configured PHP?",
                Str::new(scheme)
            )
        })?;
        let (host, candidates) = if transport.is_local {
            (None, vec![endpoint::local(vm, rest)?])
        } else {
            let (host, port) = endpoint::host_and_port(rest)?;
            (Some(host.strip_suffix(b".").unwrap_or(host).into()), endpoint::resolve(vm, host, port)?)
        };
        Ok(Target { transport, text, host, candidates, context, options: Options::of(context, "socket") })
    }

    /// A socket for the first candidate that `prepare` succeeds with.
    fn open(&self, mut prepare: impl FnMut(&socket2::Socket, &SockAddr) -> io::Result<()>) -> Opened<socket2::Socket> {
        let mut failure = Failure::default();
        for address in &self.candidates {
            let attempt = socket2::Socket::new(address.domain(), self.transport.kind, None).and_then(|socket| {
                // As in PHP, an option that the socket does not have is passed over.
                _ = self.options.is_on("so_broadcast").then(|| socket.set_broadcast(true));
                _ = self.options.is_on("so_keepalive").then(|| socket.set_keepalive(true));
                _ = self.options.is_on("tcp_nodelay").then(|| socket.set_tcp_nodelay(true));
                prepare(&socket, address).map(|()| socket)
            });
            match attempt {
                Ok(socket) => return Ok(socket),
                Err(error) => failure = error.into(),
            }
        }
        Err(failure)
    }

    fn method(&self, vm: &mut Vm) -> Option<Method> {
        let default = self.transport.encryption?;
        let chosen = Options::of(self.context, "ssl").get("crypto_method").map(|mask| Method(vm.to_int(mask)));
        Some(chosen.filter(|_| default.0 == Method::ANY_TLS.0).unwrap_or(default))
    }

    fn wrap(&self, vm: &mut Vm, socket: socket2::Socket, accepts_with: Option<Method>) -> Stream {
        let name = match (self.transport.is_local, self.transport.kind == Type::STREAM) {
            (false, true) if crypto::provider(vm).is_some() => "tcp_socket/ssl",
            (false, true) => "tcp_socket",
            (false, false) => "udp_socket",
            (true, true) => "unix_socket",
            (true, false) => "udg_socket",
        };
        let mut socket = Socket::new(vm, socket, name);
        (socket.host, socket.accepts_with) = (self.host.clone(), accepts_with);
        let mut stream = socket.into_stream(self.context);
        stream.uri = Some(self.text.into());
        stream
    }
}

fn bind_source(vm: &mut Vm, socket: &socket2::Socket, domain: Domain, (host, port): (&[u8], u16)) {
    let name = Str::new(host);
    let text =
        if host == b"0" { if domain == Domain::IPV6 { "::" } else { "0.0.0.0" }.into() } else { name.to_string() };
    match text.parse().map(|ip| SockAddr::from(std::net::SocketAddr::new(ip, port))) {
        Ok(address) if address.domain() != domain => {}
        Ok(address) => {
            if let Err(error) = socket.bind(&address) {
                vm.function_warning(format_args!("Failed to bind to '{name}:{port}', system said: {}", reason(&error)));
            }
        }
        Err(_) => vm.function_warning(format_args!("Invalid IP Address: {name}")),
    }
}

/// With no deadline it only starts to connect.
fn reach(vm: &mut Vm, socket: &socket2::Socket, address: &SockAddr, deadline: Option<Deadline>) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    match (socket.connect(address), deadline) {
        (Err(error), None) if error.raw_os_error() == Some(libc::EINPROGRESS) => {}
        (Err(error), Some(deadline)) if error.raw_os_error() == Some(libc::EINPROGRESS) => {
            wait(vm, socket, PollFlags::POLLOUT, deadline)?;
            socket.take_error()?.map_or(Ok(()), Err)?;
        }
        (outcome, _) => outcome?,
    }
    socket.set_nonblocking(false)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Connecting {
    Wait,
    InBackground,
}

pub fn connect(
    vm: &mut Vm,
    address: &[u8],
    timeout: Timeout,
    connecting: Connecting,
    context: Option<&Resource>,
) -> Opened<Stream> {
    let target = Target::new(vm, address, context)?;
    let source = match target.options.get("bindto").filter(|_| !target.transport.is_local).map(Value::as_str) {
        Some(None) => return Err("local_addr context option is not a string.".to_owned().into()),
        source => source.flatten().map(|text| endpoint::host_and_port(text)).transpose()?,
    };
    let method = target.method(vm);
    let deadline = (connecting == Connecting::Wait || method.is_some()).then(|| timeout.start());
    let socket = target.open(|socket, address| {
        if let Some(source) = source {
            bind_source(vm, socket, address.domain(), source);
        }
        reach(vm, socket, address, deadline)
    })?;
    let mut stream = target.wrap(vm, socket, None);
    match method {
        Some(method) => secure(vm, &mut stream, method.as_client(), timeout).map(|()| stream),
        None => Ok(stream),
    }
}

pub fn secure(vm: &mut Vm, stream: &mut Stream, method: Method, timeout: Timeout) -> Opened<()> {
    if crypto::enable(vm, stream, method, Some(timeout)) == Outcome::Done {
        return Ok(());
    }
    vm.function_warning("Failed to enable crypto");
    Err(Failure::default())
}

pub fn serve(vm: &mut Vm, address: &[u8], binds: bool, listens: bool, context: Option<&Resource>) -> Opened<Stream> {
    const DEFAULT_BACKLOG: i64 = 32;
    let target = Target::new(vm, address, context)?;
    let options = &target.options;
    let bound = target.open(|socket, address| {
        _ = socket.set_reuse_address(true);
        _ = options.is_on("so_reuseport").then(|| socket.set_reuse_port(true));
        _ = options
            .get("ipv6_v6only")
            .filter(|only| !only.is_null())
            .map(|only| socket.set_only_v6(ops::is_truthy(only)));
        if binds { socket.bind(address) } else { Ok(()) }
    });
    // PHP reports no number for a failure to bind, and not even a reason for one to listen.
    let socket = bound.map_err(|failure| Failure::from(failure.message))?;
    if binds && listens {
        let backlog = options.get("backlog").map_or(DEFAULT_BACKLOG, |backlog| vm.to_int(backlog));
        socket.listen(backlog as i32).map_err(|_| Failure::default())?;
    }
    let method = target.method(vm).map(Method::as_server);
    Ok(target.wrap(vm, socket, method))
}
