//! Switching a socket to an encrypting layer, which another extension provides.

use std::io::{self, ErrorKind};

use nix::poll::PollFlags;
use phpr_engine::prelude::*;
use phpr_ext_files::stream::{Stream, with_stream};
use phpr_ext_files::system::reason;

use crate::socket::{Socket, Timeout};
use crate::{Options, Wire};

/// One of the `STREAM_CRYPTO_METHOD_` masks.
#[derive(Clone, Copy)]
pub struct Method(pub i64);

impl Method {
    const CLIENT: i64 = 1;
    pub const ANY_TLS: Method = Method(120);
    pub const TLS_1_2: Method = Method(32);
    pub const TLS_1_3: Method = Method(64);

    pub fn is_client(self) -> bool {
        self.0 & Self::CLIENT != 0
    }

    pub fn as_client(self) -> Method {
        Method(self.0 | Self::CLIENT)
    }

    pub fn as_server(self) -> Method {
        Method(self.0 & !Self::CLIENT)
    }

    pub fn allows(self, version: Method) -> bool {
        self.0 & version.0 != 0
    }
}

pub struct Setup<'a> {
    pub method: Method,
    pub host: Option<&'a Str>,
    pub context: Option<&'a Resource>,
}

/// An extension lists it under `provides`.
pub struct Provider {
    /// `None` comes with a warning.
    pub start: fn(&mut Vm, Setup<'_>) -> Option<Box<dyn Layer>>,
}

/// No method waits: the error is `WouldBlock`, and the caller tries again with the same arguments. Any other error
/// that is not the system's is the whole text of a warning.
pub trait Layer {
    fn handshake(&mut self, wire: Wire<'_>) -> io::Result<()>;
    /// Called once the handshake is done. Returns the `crypto` entry of the stream's metadata.
    fn established(&mut self, vm: &mut Vm, context: Option<&Resource>) -> Array;
    fn read(&mut self, wire: Wire<'_>, into: &mut [u8]) -> io::Result<usize>;
    fn write(&mut self, wire: Wire<'_>, bytes: &[u8]) -> io::Result<usize>;
    /// Whether it holds bytes that the socket has not taken yet.
    fn has_backlog(&self) -> bool;
    fn has_pending_bytes(&mut self) -> bool;
    fn is_at_end(&mut self, wire: Wire<'_>) -> bool;
    fn close(&mut self, wire: Wire<'_>);
}

pub(crate) enum Encryption {
    Off,
    Negotiating(Box<dyn Layer>),
    On(Box<dyn Layer>),
}

impl Encryption {
    pub fn has_backlog(&self) -> bool {
        matches!(self, Encryption::Negotiating(layer) | Encryption::On(layer) if layer.has_backlog())
    }
}

pub(crate) fn provider(vm: &Vm) -> Option<&'static Provider> {
    vm.provided().next()
}

pub(crate) fn report(vm: &mut Vm, error: &io::Error) {
    match error.raw_os_error() {
        Some(_) => vm.function_warning(format_args!("SSL: {}", reason(error))),
        None => vm.function_warning(error),
    }
}

#[derive(PartialEq)]
pub(crate) enum Outcome {
    Done,
    /// The stream does not block, and the peer has yet to answer.
    Unfinished,
    Failed,
}

/// Starts the handshake, or goes on with it.
pub(crate) fn enable(vm: &mut Vm, stream: &mut Stream, method: Method, timeout: Option<Timeout>) -> Outcome {
    let context = stream.context.clone();
    let (Some(socket), Some(provider)) = (Socket::of(stream), provider(vm)) else {
        vm.function_warning("This stream does not support SSL/crypto");
        return Outcome::Failed;
    };
    match socket.encryption {
        Encryption::On(_) if socket.blocks => {
            vm.function_warning("SSL/TLS already set-up for this stream");
            return Outcome::Failed;
        }
        Encryption::On(_) => return Outcome::Done,
        Encryption::Negotiating(_) => {}
        Encryption::Off => {
            let setup = Setup { method, host: socket.host.as_ref(), context: context.as_ref() };
            let Some(layer) = (provider.start)(vm, setup) else { return Outcome::Failed };
            socket.encryption = Encryption::Negotiating(layer);
        }
    }
    let step = |socket: &mut Socket| match &mut socket.encryption {
        Encryption::Negotiating(layer) => layer.handshake(Wire(&socket.file)),
        _ => Ok(()),
    };
    let outcome = socket.persist(vm, PollFlags::POLLIN, timeout.unwrap_or(socket.timeout), step);
    if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
        return Outcome::Unfinished;
    }
    match (outcome, std::mem::replace(&mut socket.encryption, Encryption::Off)) {
        (Ok(()), Encryption::Negotiating(mut layer)) => {
            let description = layer.established(vm, context.as_ref());
            socket.encryption = Encryption::On(layer);
            stream.details.set_named("crypto", description);
            // What was read ahead came unauthenticated, and must not pass for the peer's words.
            stream.replace_unread(Vec::new());
            return Outcome::Done;
        }
        (Err(error), _) if error.kind() == ErrorKind::TimedOut => vm.function_warning("SSL: Handshake timed out"),
        (Err(error), _) => report(vm, &error),
        (Ok(()), _) => {}
    }
    Outcome::Failed
}

#[php_function(returns = "int|bool")]
pub(crate) fn stream_socket_enable_crypto(
    vm: &mut Vm,
    stream: &Resource,
    enable: bool,
    crypto_method: Option<i64>,
    // Resuming a session only saves a round trip.
    _session_stream: Option<&Resource>,
) -> Result<Value> {
    with_stream(vm, stream, |vm, stream| {
        if !enable {
            stream.details.remove(&static_str!("crypto"));
            return Ok(Socket::of(stream).map(Socket::stop_encrypting).is_some().into());
        }
        let from_context = Options::of(stream.context.as_ref(), "ssl").get("crypto_method").map(|mask| vm.to_int(mask));
        let Some(method) = crypto_method.or(from_context) else {
            return Err(vm.argument_error(3, "must be specified when enabling encryption"));
        };
        Ok(match self::enable(vm, stream, Method(method), None) {
            Outcome::Unfinished => Value::int(0),
            outcome => (outcome == Outcome::Done).into(),
        })
    })?
}
