//! The functions that make socket streams.

use std::io::ErrorKind;

use nix::poll::PollFlags;
use phpr_engine::NameTable;
use phpr_engine::prelude::*;
use phpr_ext_files::backend::Backend;
use phpr_ext_files::context;
use phpr_ext_files::stream::{self, Stream, with_stream};
use phpr_ext_files::system::reason;

use crate::Options;
use crate::endpoint::{self, Failure};
use crate::socket::{Socket, Timeout, wait};
use crate::transport::{self, Connecting};

pub const STREAM_CLIENT_PERSISTENT: i64 = 1;
pub const STREAM_CLIENT_ASYNC_CONNECT: i64 = 2;
pub const STREAM_CLIENT_CONNECT: i64 = 4;
pub const STREAM_SERVER_BIND: i64 = 4;
pub const STREAM_SERVER_LISTEN: i64 = 8;

type Opened = std::result::Result<Resource, Failure>;

impl Failure {
    pub fn reason(&self) -> &str {
        if self.message.is_empty() { "Unknown error" } else { &self.message }
    }
}

fn answer(vm: &mut Vm, opened: Opened, address: &[u8], code: Option<&Ref>, message: Option<&Ref>) -> Result<Value> {
    let (result, failure) = match opened {
        Ok(stream) => (stream.into(), Failure::default()),
        Err(failure) => {
            vm.function_warning(format_args!("Unable to connect to {} ({})", Str::new(address), failure.reason()));
            (Value::FALSE, failure)
        }
    };
    code.map(|code| vm.assign_reference(code, failure.code.into())).transpose()?;
    message.map(|message| vm.assign_reference(message, failure.message.into())).transpose()?;
    vm.check().map(|()| result)
}

fn timeout_of(vm: &mut Vm, position: usize, seconds: Option<f64>) -> Result<Timeout> {
    match seconds {
        Some(seconds) if !seconds.is_finite() => Err(vm.argument_error(position, "must be a finite value")),
        Some(seconds) => Ok(Timeout::from_seconds(seconds)),
        None => Ok(Timeout::by_default(vm)),
    }
}

/// Connections that are handed out again, by address, for as long as they are alive.
#[derive(Default)]
struct Persistent(NameTable<Resource>);

fn connect(vm: &mut Vm, address: &[u8], timeout: Timeout, flags: i64, context: Option<&Resource>) -> Opened {
    let key = (flags & STREAM_CLIENT_PERSISTENT != 0).then(|| Str::new(address));
    if let Some(known) = key.as_ref().and_then(|key| vm.state::<Persistent>().0.get(key).cloned())
        && stream::inspect(&known, |stream| stream.is_at_end(vm)) == Some(false)
    {
        return Ok(known);
    }
    let connecting = if flags & STREAM_CLIENT_ASYNC_CONNECT != 0 { Connecting::InBackground } else { Connecting::Wait };
    let stream = transport::connect(vm, address, timeout, connecting, context)?.into_resource(vm);
    key.map(|key| vm.state::<Persistent>().0.insert(key, stream.clone()));
    Ok(stream)
}

fn open_host(
    vm: &mut Vm,
    (hostname, port): (&[u8], i64),
    (code, message): (Option<&Ref>, Option<&Ref>),
    timeout: Option<f64>,
    flags: i64,
) -> Result<Value> {
    const LONGEST: f64 = u64::MAX as f64 / 1e6;
    if timeout.is_some_and(|seconds| seconds != -1.0 && !(0.0..=LONGEST).contains(&seconds)) {
        return Err(vm.argument_error(6, format_args!("must be -1 or a value between 0 and {}", LONGEST as u64)));
    }
    let (timeout, with_port) = (timeout_of(vm, 5, timeout)?, [hostname, format!(":{port}").as_bytes()].concat());
    let opened = connect(vm, if port > 0 { &with_port } else { hostname }, timeout, flags, None);
    answer(vm, opened, &with_port, code, message)
}

#[php_function(returns = "")]
fn fsockopen(
    vm: &mut Vm,
    hostname: &[u8],
    #[default(-1)] port: i64,
    error_code: Option<&Ref>,
    error_message: Option<&Ref>,
    timeout: Option<f64>,
) -> Result<Value> {
    open_host(vm, (hostname, port), (error_code, error_message), timeout, 0)
}

#[php_function(returns = "")]
fn pfsockopen(
    vm: &mut Vm,
    hostname: &[u8],
    #[default(-1)] port: i64,
    error_code: Option<&Ref>,
    error_message: Option<&Ref>,
    timeout: Option<f64>,
) -> Result<Value> {
    open_host(vm, (hostname, port), (error_code, error_message), timeout, STREAM_CLIENT_PERSISTENT)
}

#[php_function(returns = "")]
fn stream_socket_client(
    vm: &mut Vm,
    address: &[u8],
    error_code: Option<&Ref>,
    error_message: Option<&Ref>,
    timeout: Option<f64>,
    #[default(STREAM_CLIENT_CONNECT)]
    #[constant("STREAM_CLIENT_CONNECT")]
    flags: i64,
    context: Option<&Resource>,
) -> Result<Value> {
    let (timeout, context) = (timeout_of(vm, 4, timeout)?, context::chosen(vm, context)?);
    let opened = connect(vm, address, timeout, flags, Some(&context));
    answer(vm, opened, address, error_code, error_message)
}

#[php_function(returns = "")]
fn stream_socket_server(
    vm: &mut Vm,
    address: &[u8],
    error_code: Option<&Ref>,
    error_message: Option<&Ref>,
    #[default(STREAM_SERVER_BIND | STREAM_SERVER_LISTEN)]
    #[constant("STREAM_SERVER_BIND | STREAM_SERVER_LISTEN")]
    flags: i64,
    context: Option<&Resource>,
) -> Result<Value> {
    let context = context::chosen(vm, context)?;
    let (binds, listens) = (flags & STREAM_SERVER_BIND != 0, flags & STREAM_SERVER_LISTEN != 0);
    let opened = transport::serve(vm, address, binds, listens, Some(&context)).map(|stream| stream.into_resource(vm));
    answer(vm, opened, address, error_code, error_message)
}

fn accept(vm: &mut Vm, listener: &mut Stream, timeout: Timeout) -> std::result::Result<(Stream, Str), Failure> {
    let (context, deadline) = (listener.context.clone(), timeout.start());
    let listener = Socket::of(listener).ok_or_else(Failure::default)?;
    let (accepted, peer) = loop {
        wait(vm, &listener.file, PollFlags::POLLIN, deadline)?;
        match listener.raw().accept() {
            // Another process took the connection.
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            outcome => break outcome?,
        }
    };
    _ = Options::of(context.as_ref(), "socket").is_on("tcp_nodelay").then(|| accepted.set_tcp_nodelay(true));
    let mut socket = Socket::new(vm, accepted, listener.name());
    socket.timeout = listener.timeout;
    let mut stream = socket.into_stream(context.as_ref());
    if let Some(method) = listener.accepts_with {
        transport::secure(vm, &mut stream, method, listener.timeout)?;
    }
    Ok((stream, endpoint::text_of(&peer)))
}

#[php_function(returns = "")]
fn stream_socket_accept(
    vm: &mut Vm,
    socket: &Resource,
    timeout: Option<f64>,
    peer_name: Option<&Ref>,
) -> Result<Value> {
    let timeout = timeout_of(vm, 2, timeout)?;
    match with_stream(vm, socket, |vm, listener| accept(vm, listener, timeout))? {
        Ok((stream, peer)) => {
            peer_name.map(|name| vm.assign_reference(name, peer.into())).transpose()?;
            Ok(stream.into_resource(vm).into())
        }
        Err(failure) => {
            vm.function_warning(format_args!("Accept failed: {}", failure.reason()));
            Ok(Value::FALSE)
        }
    }
}

#[php_function]
fn stream_socket_pair(vm: &mut Vm, domain: i64, r#type: i64, protocol: i64) -> OrFalse<Array> {
    let pair = socket2::Socket::pair((domain as i32).into(), (r#type as i32).into(), Some((protocol as i32).into()));
    let complain = |error: std::io::Error| {
        let number = error.raw_os_error().unwrap_or(0);
        vm.function_warning(format_args!("Failed to create sockets: [{number}]: {}", reason(&error)));
    };
    let ends: [socket2::Socket; 2] = pair.map_err(complain).ok()?.into();
    Some(
        ends.into_iter()
            .map(|end| Socket::new(vm, end, "generic_socket").into_stream(None).into_resource(vm))
            .collect(),
    )
}
