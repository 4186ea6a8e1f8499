//! TCP connections, each for one request. They are in the lasting heap, so an engine that dies takes none with it.

use alloc::vec;
use alloc::vec::Vec;
use core::net::SocketAddr;
use core::time::Duration;

use smoltcp::iface::{Config, Interface, PollIngressSingleResult, SocketHandle, SocketSet};
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};
use smoltcp::time::Instant;
use smoltcp::wire::{EthernetAddress, IpAddress, IpCidr, Ipv4Address};

use super::link::Link;
use crate::board::Network;
use crate::machine::with_board;
use crate::memory;

pub const PORT: u16 = 80;
pub const CONNECTIONS: usize = 16;
const RECEIVE_BUFFER: usize = 2 << 10;
const SEND_BUFFER: usize = 8 << 10;
/// What a client gets to send its request, to make room for more of the response, and to close.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_micros(200);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ConnectionId(pub usize);

#[derive(Clone, Copy)]
enum Phase {
    Listening,
    Reading {
        until: Duration,
    },
    /// Whatever else the client sends is dropped, since to close on it could lose the response.
    Closing {
        until: Duration,
    },
}

struct Connection {
    socket: SocketHandle,
    phase: Phase,
    received: Vec<u8>,
}

/// How the reading of a request stands.
pub enum Reading {
    /// There is no request on this connection.
    Idle,
    Open,
    /// No more will come.
    Ended,
    TimedOut,
    NoRoom,
}

pub struct Listener {
    link: Link,
    interface: Interface,
    sockets: SocketSet<'static>,
    connections: Vec<Connection>,
}

fn uptime() -> Duration {
    with_board(|board| board.uptime())
}

fn now() -> Instant {
    Instant::from_micros(uptime().as_micros() as i64)
}

pub fn pause() {
    with_board(|board| board.wait(PAUSE));
}

impl Listener {
    pub fn new(network: &'static mut dyn Network) -> Listener {
        let (mut config, mut seed) = (Config::new(EthernetAddress(network.hardware_address()).into()), [0; 8]);
        with_board(|board| board.fill_random(&mut seed));
        config.random_seed = u64::from_le_bytes(seed);
        let ((own, prefix, gateway), mut link) = (network.address(), Link::new(network));
        let mut interface = Interface::new(config, &mut link, now());
        interface.update_ip_addrs(|addresses| _ = addresses.push(IpCidr::new(Ipv4Address::from(own).into(), prefix)));
        _ = interface.routes_mut().add_default_ipv4_route(gateway.into());
        let mut sockets = SocketSet::new(Vec::with_capacity(CONNECTIONS));
        let connect = |_| {
            let socket =
                Socket::new(SocketBuffer::new(vec![0; RECEIVE_BUFFER]), SocketBuffer::new(vec![0; SEND_BUFFER]));
            Connection { socket: sockets.add(socket), phase: Phase::Listening, received: Vec::new() }
        };
        let connections = (0..CONNECTIONS).map(connect).collect();
        Listener { link, interface, sockets, connections }
    }

    fn socket(&mut self, id: ConnectionId) -> &mut Socket<'static> {
        self.sockets.get_mut(self.connections[id.0].socket)
    }

    /// Sends and receives what can be without waiting, and tells whether anything came.
    pub fn poll(&mut self) -> bool {
        let mut frames = 0;
        // Bounded, so that a flood cannot keep requests from being answered.
        while frames < 4 * CONNECTIONS {
            let is_listening = |connection: &Connection| self.sockets.get::<Socket>(connection.socket).is_listening();
            self.link.has_listener = self.connections.iter().any(is_listening);
            let outcome = self.interface.poll_ingress_single(now(), &mut self.link, &mut self.sockets);
            if outcome == PollIngressSingleResult::None {
                break;
            }
            frames += 1;
        }
        while self.interface.poll_egress(now(), &mut self.link, &mut self.sockets) != smoltcp::iface::PollResult::None {
        }
        frames > 0
    }

    /// Takes in what has arrived, and keeps the connection's life going.
    pub fn tend(&mut self, id: ConnectionId, now: Duration) -> Reading {
        let Connection { socket, phase, received } = &mut self.connections[id.0];
        let socket = self.sockets.get_mut::<Socket>(*socket);
        if !socket.is_open() {
            (*phase, *received) = (Phase::Listening, Vec::new());
            _ = socket.listen(PORT);
            socket.set_nagle_enabled(false);
            socket.set_ack_delay(None);
        }
        match *phase {
            _ if socket.is_listening() => *phase = Phase::Listening,
            Phase::Listening => *phase = Phase::Reading { until: now + PATIENCE },
            Phase::Closing { until } if now > until => socket.abort(),
            Phase::Closing { .. } => _ = socket.recv(|bytes| (bytes.len(), ())),
            Phase::Reading { until } => {
                if socket.can_recv() {
                    if memory::lasting(|| received.try_reserve(socket.recv_queue())).is_err() {
                        return Reading::NoRoom;
                    }
                    _ = socket.recv(|bytes| (bytes.len(), received.extend_from_slice(bytes)));
                    return Reading::Open;
                }
                return match socket.state() {
                    State::CloseWait => Reading::Ended,
                    _ if now > until => Reading::TimedOut,
                    _ => Reading::Open,
                };
            }
        }
        Reading::Idle
    }

    pub fn received(&mut self, id: ConnectionId) -> &mut [u8] {
        &mut self.connections[id.0].received
    }

    /// Gives the lasting heap its room back, once the request has been taken over.
    pub fn discard_received(&mut self, id: ConnectionId) {
        self.connections[id.0].received = Vec::new();
    }

    pub fn client(&mut self, id: ConnectionId) -> Option<SocketAddr> {
        let end = self.socket(id).remote_endpoint()?;
        let IpAddress::Ipv4(address) = end.addr;
        Some((address, end.port).into())
    }

    pub fn own_address(&self) -> Ipv4Address {
        self.link.network.address().0.into()
    }

    /// Waits until all is queued. A client that stops reading loses its connection.
    pub fn send(&mut self, id: ConnectionId, mut bytes: &[u8]) {
        let mut until = uptime() + PATIENCE;
        while let Ok(count) = self.socket(id).send_slice(bytes) {
            bytes = &bytes[count..];
            if bytes.is_empty() {
                return;
            } else if count > 0 {
                until = uptime() + PATIENCE;
            } else if uptime() > until {
                self.socket(id).abort();
            }
            if !self.poll() {
                pause();
            }
        }
    }

    /// What has been queued is still sent.
    pub fn close(&mut self, id: ConnectionId) {
        self.socket(id).close();
        self.discard_received(id);
        self.connections[id.0].phase = Phase::Closing { until: uptime() + PATIENCE };
        self.poll();
    }

    /// Time spent on one client does not count against the others.
    pub fn extend_deadlines(&mut self, time: Duration) {
        for connection in &mut self.connections {
            if let Phase::Reading { until } | Phase::Closing { until } = &mut connection.phase {
                *until += time;
            }
        }
    }

    /// Waits until every response has been delivered, or its client has run out of time.
    pub fn drain(&mut self) {
        while (0..CONNECTIONS).map(ConnectionId).any(|id| {
            self.tend(id, uptime());
            matches!(self.connections[id.0].phase, Phase::Closing { .. }) && self.socket(id).state() != State::FinWait2
        }) {
            self.poll();
            pause();
        }
    }
}
