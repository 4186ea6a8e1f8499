//! A response on its way to the client.
//!
//! Output is collected, so that a usual response is one write and has a known length. What the client is slow to take
//! goes to a file, which the porter sends when the script has ended.

use std::io;
use std::os::fd::AsFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use phpr_engine::value::heap::{self, Interrupt};
use phpr_ext_runtime::http_date::HttpDate;
use phpr_request::http::{self, Head};
use phpr_request::{Response, Status};

use crate::clock;
use crate::transport::entrance::Entrance;
use crate::transport::fastcgi::{Begun, Kind, LONGEST_CONTENT};
use crate::transport::outbox::{Outbox, Tail};
use crate::transport::{Connection, Next, PORTION};

/// How much output is collected before it is sent.
const BATCH: usize = 4 * LONGEST_CONTENT;
/// How long one response may keep the worker waiting for the client, in all.
const PATIENCE: Duration = Duration::from_millis(20);
/// A script that gets this far ahead of its client waits for it.
const LARGEST_BACKLOG: u64 = 256 << 20;
/// nginx reads the head and the log before it into one small buffer.
const LONGEST_LOG_BEFORE_HEAD: usize = 2048;

pub enum Peer {
    Gateway(Begun),
    Client(Rc<Head>),
}

/// How an HTTP client is to know where the body ends.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Framing {
    #[default]
    Undecided,
    NoBody,
    /// The script gave the length, of which this much is left.
    Counted(u64),
    Chunked,
    ByClosing,
}

struct Call {
    connection: Connection,
    peer: Peer,
    framing: Framing,
    keeps_alive: bool,
    /// A HEAD request, or a status that has no body.
    drops_body: bool,
    has_sent: bool,
    patience: Duration,
}

pub struct Exchange {
    entrance: Rc<Entrance>,
    /// `None` once the response is over or the client has gone.
    call: Option<Call>,
    head: Vec<u8>,
    body: Vec<u8>,
    log: Vec<u8>,
    pub status: Status,
    pub is_disconnected: bool,
    pub flushes_every_write: bool,
    /// The script has ended, and the response is about to; or no request has come yet. Output is held back.
    pub is_ending: bool,
}

impl Call {
    fn frame_for_gateway(outbox: &mut Outbox, begun: Begun, kind: Kind, bytes: &[u8]) -> io::Result<()> {
        bytes.chunks(LONGEST_CONTENT).try_for_each(|part| outbox.push(&[&begun.id.header(kind, part.len()), part]))
    }

    fn frame_for_client(&mut self, head: &[u8], mut body: &[u8], is_last: bool) -> io::Result<()> {
        let outbox = &mut self.connection.outbox;
        if !head.is_empty() {
            let length = format!("Content-Length: {}\r\n", body.len());
            let told: &[u8] = match self.framing {
                Framing::Undecided if is_last => length.as_bytes(),
                Framing::Undecided => b"Transfer-Encoding: chunked\r\n",
                _ => b"",
            };
            if self.framing == Framing::Undecided {
                self.framing = if is_last { Framing::Counted(body.len() as u64) } else { Framing::Chunked };
            }
            outbox.push(&[head, told, b"\r\n"])?;
        }
        match &mut self.framing {
            Framing::Chunked => {
                if !body.is_empty() {
                    outbox.push(&[format!("{:x}\r\n", body.len()).as_bytes(), body, b"\r\n"])?;
                }
                body = if is_last { b"0\r\n\r\n" } else { b"" };
            }
            Framing::Counted(left) => {
                // More would be taken for the next response, and with less only closing can end this one.
                body = &body[..(*left).min(body.len() as u64) as usize];
                *left -= body.len() as u64;
                self.keeps_alive &= !is_last || *left == 0;
            }
            _ => {}
        }
        outbox.push(&[body])
    }

    fn wait_until_writable(&self, limit: Duration) -> bool {
        let mut socket = [PollFd::new(self.connection.socket.as_fd(), PollFlags::POLLOUT)];
        poll(&mut socket, PollTimeout::try_from(limit).unwrap_or(PollTimeout::MAX)) != Ok(0)
    }

    /// `timeout` is `None` at the end, when the porter can take over at once.
    fn send(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        self.has_sent = true;
        loop {
            let Connection { outbox, socket, .. } = &mut self.connection;
            outbox.send(socket)?;
            let Some(timeout) = timeout.filter(|_| !outbox.is_empty()) else { return Ok(()) };
            if outbox.len() > LARGEST_BACKLOG {
                self.wait_until_writable(timeout).then_some(()).ok_or(io::ErrorKind::TimedOut)?;
            } else if self.patience.is_zero() {
                return outbox.limit_memory(PORTION);
            } else {
                let start = Instant::now();
                self.wait_until_writable(self.patience.max(Duration::from_millis(1)));
                self.patience = self.patience.saturating_sub(start.elapsed());
            }
        }
    }
}

impl Exchange {
    pub fn new(entrance: Rc<Entrance>) -> Exchange {
        Exchange {
            entrance,
            call: None,
            head: Vec::new(),
            body: Vec::new(),
            log: Vec::new(),
            status: Status::OK,
            is_disconnected: false,
            flushes_every_write: false,
            is_ending: true,
        }
    }

    pub fn begin(&mut self, connection: Connection, peer: Peer, method: &[u8]) {
        let keeps_alive = match &peer {
            Peer::Gateway(begun) => begun.keeps_connection,
            Peer::Client(head) => head.keeps_alive() && !self.entrance.notices().is_draining.is_set(),
        };
        let (framing, drops_body) = (Framing::Undecided, method == b"HEAD");
        self.call =
            Some(Call { connection, peer, framing, keeps_alive, drops_body, has_sent: false, patience: PATIENCE });
        (self.is_disconnected, self.flushes_every_write, self.is_ending) = (false, false, false);
    }

    pub fn is_open(&self) -> bool {
        self.call.is_some()
    }

    pub fn set_head(&mut self, response: &Response) {
        self.status = response.status.map_or(Status::OK, Status);
        let Some(call) = self.call.as_mut().filter(|call| !call.has_sent) else { return };
        self.head.clear();
        self.body.clear();
        let Peer::Client(request) = &call.peer else {
            return phpr_request::write_gateway_head(&mut self.head, response);
        };
        let is_old = !request.is_version_1_1
            || response.status_line.as_ref().is_some_and(|line| !line.starts_with(b"HTTP/1.1 "));
        let length = response.value(b"Content-Length").map(|digits| str::from_utf8(digits).ok()?.parse().ok());
        let manages_connection =
            response.value(b"Connection").is_some_and(|value| !value.eq_ignore_ascii_case(b"keep-alive"));
        call.framing = match length {
            _ if call.drops_body || !self.status.allows_body() => Framing::NoBody,
            _ if !call.keeps_alive || manages_connection || response.value(b"Transfer-Encoding").is_some() => {
                Framing::ByClosing
            }
            Some(Some(length)) => Framing::Counted(length),
            None if !is_old => Framing::Undecided,
            _ => Framing::ByClosing,
        };
        call.keeps_alive &= call.framing != Framing::ByClosing && !manages_connection && self.status.0 >= 200;
        http::write_head(&mut self.head, request, response, HttpDate(clock::unix_seconds()), call.keeps_alive);
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        if self.body.len() + bytes.len() < BATCH && !self.flushes_every_write {
            return self.body.extend_from_slice(bytes);
        }
        for part in bytes.chunks(BATCH) {
            self.body.extend_from_slice(part);
            self.transmit(false);
        }
    }

    pub fn take_body(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.body)
    }

    /// Gives the line to the web server's log, and tells whether there is one to give it to.
    pub fn log(&mut self, line: &[u8]) -> bool {
        let Some(Call { peer: Peer::Gateway(_), has_sent, .. }) = self.call else { return false };
        let fits = has_sent || self.log.len() + line.len() <= LONGEST_LOG_BEFORE_HEAD;
        if fits {
            self.log.extend_from_slice(line);
        }
        if self.log.len() >= BATCH {
            self.transmit(false);
        }
        fits
    }

    pub fn flush(&mut self) {
        let is_behind = self.call.as_ref().is_some_and(|call| !call.connection.outbox.is_empty());
        if !self.is_ending && (is_behind || !self.head.is_empty() || !self.body.is_empty()) {
            self.transmit(false);
        }
    }

    /// Sends a whole response that no script made, in place of any that has not left yet.
    pub fn respond(&mut self, status: Status, headers: &[&str], body: &[u8]) {
        if self.call.as_ref().is_some_and(|call| !call.has_sent) {
            let mut response = Response::default();
            (response.status, response.headers) =
                (Some(status.0), headers.iter().map(|&header| header.into()).collect());
            self.set_head(&response);
            self.body.extend_from_slice(body);
        }
    }

    /// As [`Self::respond`], with a file as the body.
    pub fn respond_with_file(&mut self, headers: &[&str], tail: Tail) {
        self.respond(Status::OK, headers, b"");
        if let Some(call) = self.call.as_mut().filter(|call| !call.has_sent && !call.drops_body) {
            call.framing = Framing::NoBody;
            call.connection.outbox.memory = [&self.head[..], b"\r\n"].concat();
            call.connection.outbox.tail = Some(tail);
            self.head.clear();
        }
    }

    fn frame(&mut self, is_last: bool) -> io::Result<()> {
        let Some(call) = &mut self.call else { return Ok(()) };
        let body = if call.drops_body || call.framing == Framing::NoBody { &[][..] } else { &self.body };
        let Peer::Gateway(begun) = call.peer else { return call.frame_for_client(&self.head, body, is_last) };
        let outbox = &mut call.connection.outbox;
        outbox.memory.reserve(self.log.len() + self.head.len() + body.len() + 128);
        for (kind, bytes) in [(Kind::STDERR, &self.log[..]), (Kind::STDOUT, &self.head), (Kind::STDOUT, body)] {
            Call::frame_for_gateway(outbox, begun, kind, bytes)?;
        }
        if is_last { outbox.push(&[begun.id.ending().as_flattened()]) } else { Ok(()) }
    }

    #[inline(never)]
    fn transmit(&mut self, is_last: bool) {
        let timeout = (!is_last).then(|| self.entrance.client_timeout());
        let outcome = self.frame(is_last).and_then(|()| self.call.as_mut().map_or(Ok(()), |call| call.send(timeout)));
        [&mut self.head, &mut self.body, &mut self.log].into_iter().for_each(Vec::clear);
        if outcome.is_err() {
            self.call = None;
            self.is_disconnected = !is_last;
            if self.is_disconnected {
                heap::raise(Interrupt::Disconnected);
            }
        }
    }

    /// Ends the response. Gives the connection back if it is ready for another request.
    pub fn finish(&mut self) -> Option<Connection> {
        self.transmit(true);
        let Call { connection, keeps_alive, .. } = self.call.take()?;
        dispose_of(&self.entrance, connection, keeps_alive)
    }
}

/// Closes or parks a connection that has been answered, unless it is ready for another request.
pub fn dispose_of(entrance: &Entrance, mut connection: Connection, keeps_alive: bool) -> Option<Connection> {
    connection.next = if keeps_alive { Next::AnotherRequest } else { Next::Close };
    if !connection.outbox.is_empty() || !keeps_alive && connection.has_received() {
        entrance.park(connection);
        return None;
    }
    keeps_alive.then_some(connection)
}
