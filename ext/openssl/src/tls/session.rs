//! A TLS connection as a layer over a socket.

use std::io::{self, ErrorKind, Read, Write};

use phpr_engine::prelude::*;
use phpr_ext_files::context;
use phpr_ext_network::crypto::Layer;
use phpr_ext_network::{Options, Wire};
use rustls::{AlertDescription, Connection, Error, ProtocolVersion};

use crate::x509::Certificate;

/// The most that a record holds.
const LARGEST_WRITE: usize = 16384;

pub struct Session {
    connection: Connection,
    /// What the connection has taken of the write that the caller is repeating.
    taken: Option<usize>,
}

fn explained(error: Error) -> io::Error {
    let failure = |reason: &str| format!("SSL operation failed with code 1. OpenSSL Error messages:\nerror:{reason}");
    io::Error::other(match error {
        Error::General(message) => message,
        Error::InvalidCertificate(_) => failure("0A000086:SSL routines::certificate verify failed"),
        Error::InvalidMessage(_) => failure("0A00010B:SSL routines::wrong version number"),
        Error::AlertReceived(AlertDescription::ProtocolVersion) => {
            failure("0A00042E:SSL routines::tlsv1 alert protocol version")
        }
        other => failure(&format!("0A000000:SSL routines::{other}")),
    })
}

impl Session {
    pub fn new(connection: Connection) -> Session {
        Session { connection, taken: None }
    }

    fn send(&mut self, mut wire: Wire<'_>) -> io::Result<()> {
        while self.connection.wants_write() {
            self.connection.write_tls(&mut wire)?;
        }
        Ok(())
    }

    /// Returns the number of bytes that came.
    fn receive(&mut self, mut wire: Wire<'_>) -> io::Result<usize> {
        let length = self.connection.read_tls(&mut wire)?;
        let outcome = self.connection.process_new_packets().map(|_| length).map_err(explained);
        // An alert or a reply to a key update. What cannot go now goes with the next transfer.
        _ = self.send(wire);
        outcome
    }
}

impl Layer for Session {
    fn handshake(&mut self, wire: Wire<'_>) -> io::Result<()> {
        loop {
            self.send(wire)?;
            if !self.connection.is_handshaking() {
                return Ok(());
            }
            if self.receive(wire)? == 0 {
                return Err(io::Error::other("SSL: The peer closed the connection during the handshake"));
            }
        }
    }

    fn established(&mut self, vm: &mut Vm, context: Option<&Resource>) -> Array {
        if let (Some(context), Some(chain @ [leaf, ..])) = (context, self.connection.peer_certificates()) {
            let options = Options::of(Some(context), "ssl");
            let mut object_of = |encoded: &[u8]| Certificate(encoded.into()).into_object(vm);
            if options.is_on("capture_peer_cert") {
                context::set_option(context, "ssl", "peer_certificate", object_of(leaf).into());
            }
            if options.is_on("capture_peer_cert_chain") {
                let chain: Array = chain.iter().map(|encoded| object_of(encoded)).collect();
                context::set_option(context, "ssl", "peer_certificate_chain", chain.into());
            }
        }
        let version =
            if self.connection.protocol_version() == Some(ProtocolVersion::TLSv1_3) { "TLSv1.3" } else { "TLSv1.2" };
        let name = self.connection.negotiated_cipher_suite().map(super::name_of).unwrap_or_default();
        let mut description = Array::new();
        description.set_named("protocol", version);
        description.set_named("cipher_name", &*name);
        description.set_named("cipher_bits", if name.contains("128") { 128i64 } else { 256 });
        description.set_named("cipher_version", version);
        if let Some(protocol) = self.connection.alpn_protocol() {
            description.set_named("alpn_protocol", protocol);
        }
        description
    }

    fn read(&mut self, wire: Wire<'_>, into: &mut [u8]) -> io::Result<usize> {
        _ = self.send(wire);
        loop {
            match self.connection.reader().read(into) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.receive(wire)?,
                // Many servers close without saying so, and PHP takes that for the end.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                outcome => return outcome,
            };
        }
    }

    /// Bytes count as written only once they have left, since nothing would send them later.
    fn write(&mut self, wire: Wire<'_>, bytes: &[u8]) -> io::Result<usize> {
        let taken = match self.taken {
            Some(taken) => taken,
            None => self.connection.writer().write(&bytes[..bytes.len().min(LARGEST_WRITE)])?,
        };
        self.taken = Some(taken);
        self.send(wire)?;
        self.taken = None;
        Ok(taken.min(bytes.len()))
    }

    fn has_backlog(&self) -> bool {
        self.connection.wants_write()
    }

    fn has_pending_bytes(&mut self) -> bool {
        self.connection
            .process_new_packets()
            .is_ok_and(|state| state.plaintext_bytes_to_read() > 0 || state.peer_has_closed())
    }

    fn is_at_end(&mut self, wire: Wire<'_>) -> bool {
        loop {
            match self.connection.process_new_packets() {
                Ok(state) if state.plaintext_bytes_to_read() > 0 => return false,
                Ok(state) if !state.peer_has_closed() => {}
                _ => return true,
            }
            match self.receive(wire) {
                Ok(1..) => {}
                outcome => return !outcome.is_err_and(|error| error.kind() == ErrorKind::WouldBlock),
            }
        }
    }

    fn close(&mut self, wire: Wire<'_>) {
        self.connection.send_close_notify();
        // The peer may be gone already.
        _ = self.send(wire);
    }
}
