//! Connections, and how they pass between a pool's processes.

pub mod entrance;
pub mod fastcgi;
mod inbox;
mod listener;
pub mod outbox;
mod parcel;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::net::SocketAddr;
use std::os::fd::AsRawFd;

use inbox::Inbox;
use nix::sys::socket::{SockaddrStorage, getpeername};
use outbox::Outbox;
use phpr_request::{Body, Limits, Progress, Status, http};

/// The most that is read at once, and that a process keeps in memory for a connection that is waiting.
pub const PORTION: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Protocol {
    Http,
    FastCgi,
}

/// What comes once the outbox is empty.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Next {
    FirstRequest,
    AnotherRequest,
    Close,
}

enum Scanner {
    Http(http::Scanner),
    FastCgi(fastcgi::Scanner),
}

pub enum Message {
    Http(http::Head),
    FastCgi(fastcgi::Message),
}

pub struct Connection {
    /// It never blocks.
    pub socket: File,
    pub next: Next,
    pub outbox: Outbox,
    inbox: Inbox,
    scanner: Scanner,
}

fn is_momentary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

pub enum Arrival {
    Bytes(usize),
    Nothing,
    End,
    /// There is no room for what came.
    Overflow,
}

impl Connection {
    fn new(socket: File, protocol: Protocol) -> Connection {
        let scanner = match protocol {
            Protocol::Http => Scanner::Http(Default::default()),
            Protocol::FastCgi => Scanner::FastCgi(Default::default()),
        };
        Connection { socket, next: Next::FirstRequest, outbox: Outbox::default(), inbox: Inbox::default(), scanner }
    }

    pub fn client(&self) -> Option<SocketAddr> {
        listener::ip_address(&getpeername::<SockaddrStorage>(self.socket.as_raw_fd()).ok()?)
    }

    pub fn has_received(&self) -> bool {
        !self.inbox.is_empty()
    }

    pub fn has_head(&self) -> bool {
        match &self.scanner {
            Scanner::Http(scanner) => scanner.has_head(),
            Scanner::FastCgi(scanner) => scanner.has_head(),
        }
    }

    /// Reads once, through `scratch`. Past `in_memory` bytes a request is kept in a file.
    pub fn receive(&mut self, scratch: &mut [u8], in_memory: usize) -> Arrival {
        match self.socket.read(scratch) {
            Ok(length @ 1..) if self.next == Next::Close => Arrival::Bytes(length),
            Ok(length @ 1..) => {
                self.inbox.append(&scratch[..length], in_memory).map_or(Arrival::Overflow, |()| Arrival::Bytes(length))
            }
            Err(error) if is_momentary(&error) => Arrival::Nothing,
            _ => Arrival::End,
        }
    }

    pub fn scan(&mut self, limits: &Limits) -> Progress {
        match &mut self.scanner {
            _ if self.inbox.is_empty() => Progress::Incomplete,
            Scanner::Http(scanner) => scanner.advance(&self.inbox, limits),
            Scanner::FastCgi(scanner) => scanner.advance(&self.inbox, limits),
        }
    }

    /// Takes out the request whose length [`Self::scan`] gave.
    pub fn take_message(&mut self, length: usize) -> (Message, Option<Body>) {
        let (message, body) = match &mut self.scanner {
            Scanner::Http(scanner) => {
                let (head, body) = std::mem::take(scanner).finish(&mut self.inbox);
                (Message::Http(head), body)
            }
            Scanner::FastCgi(scanner) => {
                let (message, body) = std::mem::take(scanner).finish(&mut self.inbox);
                (Message::FastCgi(message), body)
            }
        };
        (message, self.inbox.take(length, body))
    }

    /// Queues an answer to a request that will not be read to its end.
    pub fn refuse(&mut self, status: Status) {
        let (page, code, reason) = (http::error_page(status, b""), status.0, status.reason().unwrap_or_default());
        let rest = format!("Content-Type: text/html; charset=UTF-8\r\nContent-Length: {}\r\n\r\n{page}", page.len());
        let answer = match &self.scanner {
            Scanner::Http(_) => format!("HTTP/1.1 {code} {reason}\r\nConnection: close\r\n{rest}").into_bytes(),
            Scanner::FastCgi(scanner) => scanner.whole_answer(format!("Status: {code} {reason}\r\n{rest}").as_bytes()),
        };
        _ = self.outbox.push(&[&answer]);
        (self.next, self.inbox) = (Next::Close, Inbox::default());
    }
}
