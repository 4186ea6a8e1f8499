//! Where a pool's work comes from: its listening socket, and the channel between its workers and its porter.
//!
//! It outlasts any one process but the master, so a worker that dies or a reload loses nothing that waits in it.

use std::io;
use std::net::IpAddr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{MsgFlags, Shutdown, shutdown};
use phpr_request::Limits;

pub use super::parcel::LARGEST as SCRATCH_SIZE;
use super::{Connection, Protocol, listener, parcel};
use crate::config::{Address, Pool, Service};
use crate::log;
use crate::master::identity::SocketAccess;
use crate::scoreboard::{Counter, Flag, Time};
use crate::shared::{Atomics, Shared};
use crate::system::{self, Interest, Watchlist};

#[derive(Clone, Copy)]
pub enum Source {
    Listener,
    Porter,
}

pub struct Notices {
    pub is_draining: Flag,
    /// The connections that the porter has.
    pub parked: Counter,
    /// Only a worker knows it, from `php.ini`. Zero until then.
    pub post_limit: Counter,
    head_limit: Counter,
    body_limit: Counter,
    client_timeout: Time,
}

// SAFETY: see its fields.
unsafe impl Atomics for Notices {}

pub struct Entrance {
    pub protocol: Protocol,
    pub address: Address,
    listener: OwnedFd,
    workers_end: OwnedFd,
    porters_end: OwnedFd,
    /// All the workers wait on this one set, so Linux wakes one of them for each piece of work.
    work: Watchlist,
    notices: Shared<Notices>,
}

impl Entrance {
    pub fn open(address: &Address, service: &Service) -> io::Result<Entrance> {
        let (listener, address) = listener::open(address)?;
        let ((workers_end, porters_end), work) = (system::channel(SCRATCH_SIZE)?, Watchlist::new()?);
        work.add(&listener, Interest::Reading, Source::Listener as u64)?;
        work.add(&workers_end, Interest::Reading, Source::Porter as u64)?;
        let protocol = if *service == Service::FastCgi { Protocol::FastCgi } else { Protocol::Http };
        Ok(Entrance { protocol, address, listener, workers_end, porters_end, work, notices: Shared::new(1)? })
    }

    pub fn configure(&self, pool: &Pool, access: &SocketAccess) -> io::Result<()> {
        let notices = self.notices();
        notices.head_limit.set(pool.head_limit);
        notices.body_limit.set(pool.body_limit);
        notices.client_timeout.set(Some(pool.client_timeout));
        listener::tune(&self.listener, &self.address, pool.backlog, access)
    }

    pub fn notices(&self) -> &Notices {
        &self.notices[0]
    }

    pub fn limits(&self) -> Limits {
        let notices = self.notices();
        let post = Some(notices.post_limit.get()).filter(|&limit| limit != 0).unwrap_or(u64::MAX);
        Limits { head: notices.head_limit.get(), body: notices.body_limit.get(), post }
    }

    pub fn client_timeout(&self) -> Duration {
        self.notices().client_timeout.get().unwrap_or_default()
    }

    pub fn listen_queue(&self) -> (u64, u64) {
        system::listen_queue(&self.listener)
    }

    fn work(&self) -> &Watchlist {
        if !Watchlist::IS_SHARED && self.notices().is_draining.is_set() {
            self.work.remove(&self.listener);
        }
        &self.work
    }

    /// Waits until `socket` has bytes or [`Self::wait`] may find something, and tells whether each is so.
    pub fn wait_beside(&self, socket: BorrowedFd<'_>, timeout: PollTimeout) -> [bool; 2] {
        self.work().wait_beside(socket, timeout)
    }

    /// `None` after a signal, too.
    pub fn wait(&self, timeout: PollTimeout) -> Option<Source> {
        let token = self.work().wait::<1>(timeout).ok()?.next()?;
        Some(if token == Source::Listener as u64 { Source::Listener } else { Source::Porter })
    }

    /// `None` if another worker was quicker.
    pub fn take(&self, source: Source, allowed: &[IpAddr], scratch: &mut [u8]) -> Option<Connection> {
        match source {
            Source::Listener => self.accept().filter(|connection| is_allowed(connection, allowed)),
            Source::Porter => parcel::receive(&self.workers_end, self.protocol, scratch).ok(),
        }
    }

    fn accept(&self) -> Option<Connection> {
        system::accept(&self.listener).map(|socket| Connection::new(socket, self.protocol))
    }

    /// Hands a connection to the porter.
    pub fn park(&self, mut connection: Connection) {
        if let Err(error) = parcel::send(&self.workers_end, &mut connection, MsgFlags::empty()) {
            log::line(format_args!("a waiting connection was lost: {}", log::reason(error)));
        }
    }

    pub fn porters_end(&self) -> &OwnedFd {
        &self.porters_end
    }

    pub fn take_parked(&self, scratch: &mut [u8]) -> io::Result<Connection> {
        parcel::receive(&self.porters_end, self.protocol, scratch)
    }

    /// Hands a connection to whichever worker is free first. Never waits.
    pub fn offer(&self, connection: &mut Connection) -> io::Result<()> {
        parcel::send(&self.porters_end, connection, MsgFlags::MSG_DONTWAIT)
    }

    /// Refuses new connections, and passes on those that have come but not been accepted.
    pub fn close_doors(&self, allowed: &[IpAddr]) {
        self.notices().is_draining.set(true);
        self.remove_socket_file();
        self.work.remove(&self.listener);
        let waiting: Vec<_> = std::iter::from_fn(|| self.accept()).collect();
        _ = shutdown(self.listener.as_raw_fd(), Shutdown::Read);
        waiting
            .into_iter()
            .filter(|connection| is_allowed(connection, allowed))
            .for_each(|connection| self.park(connection));
    }

    pub fn remove_socket_file(&self) {
        if let Address::Unix(path) = &self.address {
            _ = std::fs::remove_file(path);
        }
    }

    /// Whether the porter and the channel hold no connection.
    pub fn is_empty(&self) -> bool {
        let mut ends = [&self.workers_end, &self.porters_end].map(|end| PollFd::new(end.as_fd(), PollFlags::POLLIN));
        self.notices().parked.get() == 0 && poll(&mut ends, PollTimeout::ZERO) == Ok(0)
    }
}

fn is_allowed(connection: &Connection, allowed: &[IpAddr]) -> bool {
    allowed.is_empty() || connection.client().is_none_or(|client| allowed.contains(&client.ip().to_canonical()))
}
