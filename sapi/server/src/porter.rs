//! The process that waits on clients, so that no worker has to.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::socket::{Shutdown, shutdown};
use phpr_request::{Progress, Status};

use crate::log;
use crate::system::{Interest, Watchlist};
use crate::transport::entrance::{Entrance, SCRATCH_SIZE};
use crate::transport::{Arrival, Connection, Next, PORTION, Protocol};

const MOST_CONNECTIONS: usize = 10_000;
/// A socket, and a file for each direction.
const DESCRIPTORS_EACH: usize = 3;
const SPARE_DESCRIPTORS: usize = 32;
const SWEEP_MILLISECONDS: u8 = 100;
/// A body or a response that moves less than this within the timeout has stalled.
const LEAST_PROGRESS: u64 = 512;
/// A socket that is closed while bytes are coming is reset, and the client may then never see the answer.
const LINGER: Duration = Duration::from_secs(2);
/// While draining, an idle connection has this long to bring the request that may be on its way.
const LAST_CALL: Duration = Duration::from_millis(500);

/// In order of arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket(u64);

const CHANNEL: Ticket = Ticket(0);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    ToWrite,
    ToRead,
    /// We have closed our side, and drop what still comes.
    ForEnd,
}

struct Parked {
    connection: Connection,
    /// `None` until the socket is being watched.
    wait: Option<Wait>,
    since: Instant,
    moved: u64,
}

enum Step {
    Wait(Wait),
    Serve,
    Close,
}

impl Parked {
    fn note_progress(&mut self, bytes: u64) {
        self.moved += bytes;
        if self.moved >= LEAST_PROGRESS {
            (self.since, self.moved) = (Instant::now(), 0);
        }
    }

    /// Does what can be done without waiting, but reads only once, so that every client has its turn.
    fn step(&mut self, entrance: &Entrance, scratch: &mut [u8]) -> Step {
        let mut has_read = false;
        loop {
            let (unsent, Connection { outbox, socket, .. }) = (self.connection.outbox.len(), &mut self.connection);
            if outbox.send(socket).is_err() {
                return Step::Close;
            }
            self.note_progress(unsent - self.connection.outbox.len());
            let connection = &mut self.connection;
            if !connection.outbox.is_empty() {
                return Step::Wait(Wait::ToWrite);
            }
            if connection.next == Next::Close {
                if self.wait != Some(Wait::ForEnd) {
                    _ = shutdown(connection.socket.as_raw_fd(), Shutdown::Write);
                }
                let has_ended = matches!(connection.receive(scratch, 0), Arrival::End);
                return if has_ended { Step::Close } else { Step::Wait(Wait::ForEnd) };
            }
            match connection.scan(&entrance.limits()) {
                Progress::Complete(_) => return Step::Serve,
                Progress::Reply(bytes) => _ = connection.outbox.push(&[&bytes]),
                Progress::Refused(status) => refuse(connection, status),
                Progress::Incomplete if std::mem::replace(&mut has_read, true) => return Step::Wait(Wait::ToRead),
                Progress::Incomplete => {
                    let was_idle = !connection.has_received();
                    match connection.receive(&mut scratch[..PORTION], PORTION) {
                        // A head has one timeout from its first byte, however it trickles in.
                        Arrival::Bytes(_) if was_idle => self.since = Instant::now(),
                        Arrival::Bytes(length) if connection.has_head() => self.note_progress(length as u64),
                        Arrival::Bytes(_) | Arrival::Nothing => {}
                        Arrival::Overflow => refuse(connection, Status::UNAVAILABLE),
                        Arrival::End => return Step::Close,
                    }
                }
            }
        }
    }

    fn patience(&self, entrance: &Entrance) -> Duration {
        let is_idle = self.wait == Some(Wait::ToRead) && !self.connection.has_received();
        match (entrance.protocol, self.connection.next) {
            _ if self.wait == Some(Wait::ForEnd) => LINGER,
            _ if is_idle && entrance.notices().is_draining.is_set() => LAST_CALL,
            // A web server closes its own idle connections, and we would race with its reusing one.
            (Protocol::FastCgi, Next::AnotherRequest) if is_idle => Duration::MAX,
            _ => entrance.client_timeout(),
        }
    }
}

fn refuse(connection: &mut Connection, status: Status) {
    let client = connection.client().map_or("a client".into(), |client| client.to_string());
    log::line(format_args!("{client} [{}]: {}", status.0, status.reason().unwrap_or_default()));
    connection.refuse(status);
}

struct Porter<'a> {
    entrance: &'a Entrance,
    events: Watchlist,
    parked: BTreeMap<Ticket, Parked>,
    last_ticket: Ticket,
    /// Whole requests for which the channel has no room yet.
    ready: VecDeque<Connection>,
    capacity: usize,
    scratch: Vec<u8>,
}

impl Porter<'_> {
    fn admit(&mut self) {
        while let Ok(connection) = self.entrance.take_parked(&mut self.scratch) {
            self.last_ticket.0 += 1;
            self.attend(self.last_ticket, Parked { connection, wait: None, since: Instant::now(), moved: 0 });
            if self.parked.len() + self.ready.len() > self.capacity {
                self.shed();
            }
        }
    }

    /// Makes room by dropping whoever has been here longest.
    fn shed(&mut self) {
        if let Some((_, oldest)) = self.parked.pop_first() {
            self.release(oldest);
        } else if let Some(mut newest) = self.ready.pop_back() {
            refuse(&mut newest, Status::UNAVAILABLE);
            _ = newest.outbox.send(&newest.socket);
        }
    }

    /// Closing our descriptor would not end the watch while another process has the socket.
    fn release(&self, parked: Parked) -> Connection {
        if parked.wait.is_some() {
            self.events.remove(&parked.connection.socket);
        }
        parked.connection
    }

    fn attend(&mut self, ticket: Ticket, mut parked: Parked) {
        let wait = match parked.step(self.entrance, &mut self.scratch) {
            Step::Wait(wait) => wait,
            Step::Close => return drop(self.release(parked)),
            Step::Serve => {
                let connection = self.release(parked);
                return self.ready.push_back(connection);
            }
        };
        let interest = if wait == Wait::ToWrite { Interest::Writing } else { Interest::Reading };
        let socket = &parked.connection.socket;
        let watched = match parked.wait.replace(wait) {
            None => self.events.add(socket, interest, ticket.0),
            Some(before) if before == wait => Ok(()),
            Some(_) => {
                parked.since = Instant::now();
                self.events.change(socket, interest, ticket.0)
            }
        };
        if watched.is_ok() {
            self.parked.insert(ticket, parked);
        }
    }

    fn hand_over(&mut self) {
        while let Some(connection) = self.ready.front_mut() {
            match self.entrance.offer(connection) {
                // The second is the system's limit on descriptors in flight.
                Err(error)
                    if error.kind() == ErrorKind::WouldBlock || error.raw_os_error() == Some(libc::ETOOMANYREFS) =>
                {
                    return;
                }
                Err(_) => {
                    refuse(connection, Status::UNAVAILABLE);
                    _ = connection.outbox.send(&connection.socket);
                }
                Ok(()) => {}
            }
            self.ready.pop_front();
        }
    }

    fn sweep(&mut self, now: Instant) {
        let is_overdue = |_: &Ticket, parked: &mut Parked| now - parked.since > parked.patience(self.entrance);
        for (ticket, mut parked) in self.parked.extract_if(.., is_overdue).collect::<Vec<_>>() {
            if parked.wait == Some(Wait::ToRead) && parked.connection.has_received() {
                refuse(&mut parked.connection, Status::REQUEST_TIMEOUT);
                self.attend(ticket, parked);
            } else {
                self.release(parked);
            }
        }
    }
}

pub fn run(entrance: &Entrance) -> io::Result<()> {
    let (given, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    // Some systems report no hard limit, and then refuse that.
    let descriptors = setrlimit(Resource::RLIMIT_NOFILE, most, most).map_or(given, |()| most);
    let capacity = ((descriptors as usize).saturating_sub(SPARE_DESCRIPTORS) / DESCRIPTORS_EACH).min(MOST_CONNECTIONS);
    let events = Watchlist::new()?;
    events.add(entrance.porters_end(), Interest::Reading, CHANNEL.0)?;
    let (parked, ready, scratch) = (BTreeMap::new(), VecDeque::new(), vec![0; SCRATCH_SIZE]);
    let mut porter = Porter { entrance, events, parked, last_ticket: CHANNEL, ready, capacity, scratch };
    let mut last_sweep = Instant::now();
    loop {
        entrance.notices().parked.set((porter.parked.len() + porter.ready.len()) as u64);
        // The channel holds hundreds of requests, so the workers do not run dry before the next try.
        let timeout = match (porter.ready.is_empty(), porter.parked.is_empty()) {
            (false, _) => Some(1),
            (true, false) => Some(SWEEP_MILLISECONDS),
            (true, true) => None,
        };
        let tokens = match porter.events.wait::<128>(timeout.into()) {
            Err(nix::Error::EINTR) => None,
            outcome => Some(outcome?),
        };
        // A connection that has left the channel must already be counted.
        entrance.notices().parked.increment();
        for ticket in tokens.into_iter().flatten().map(Ticket) {
            match porter.parked.remove(&ticket) {
                Some(parked) => porter.attend(ticket, parked),
                None if ticket == CHANNEL => porter.admit(),
                None => {}
            }
        }
        porter.hand_over();
        let now = Instant::now();
        if now - last_sweep >= Duration::from_millis(SWEEP_MILLISECONDS.into()) {
            porter.sweep(now);
            last_sweep = now;
        }
    }
}
