//! A socket as a stream's backend.
//!
//! No transfer ever blocks in the system. A blocking stream waits in `poll` between attempts, which is what makes
//! timeouts and encrypting layers work alike on every kind of socket.

use std::any::Any;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use phpr_engine::prelude::*;
use phpr_ext_files::backend::{Backend, Chunk, Tuning};
use phpr_ext_files::stat::Stat;
use phpr_ext_files::stream::Stream;
use phpr_ext_files::system::reason;
use socket2::{SockAddr, SockRef};

use crate::crypto::{Encryption, Method};
use crate::http::Progress;

/// `None` is for ever.
#[derive(Clone, Copy)]
pub struct Timeout(pub Option<Duration>);

impl Timeout {
    pub fn from_seconds(seconds: f64) -> Timeout {
        Timeout(Duration::try_from_secs_f64(seconds).ok())
    }

    pub fn by_default(vm: &mut Vm) -> Timeout {
        Timeout::from_seconds(vm.ini_int("default_socket_timeout") as f64)
    }

    pub fn start(self) -> Deadline {
        Deadline(self.0.and_then(|span| Instant::now().checked_add(span)))
    }
}

#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

/// Waits for a socket to become ready. The error is `ETIMEDOUT` if the deadline comes first.
pub fn wait(vm: &mut Vm, socket: impl AsFd, events: PollFlags, deadline: Deadline) -> io::Result<()> {
    vm.host.flush();
    loop {
        let left = deadline.0.map(|end| end.saturating_duration_since(Instant::now()).as_micros().div_ceil(1000));
        let timeout = left.map_or(PollTimeout::NONE, |left| PollTimeout::try_from(left).unwrap_or(PollTimeout::MAX));
        match poll(&mut [PollFd::new(socket.as_fd(), events)], timeout) {
            Ok(0) if timeout != PollTimeout::MAX => return Err(Errno::ETIMEDOUT.into()),
            Ok(0) | Err(Errno::EINTR) if vm.serve_limits().is_ok() => {}
            outcome => return outcome.map(drop).map_err(io::Error::from),
        }
    }
}

/// A socket's own bytes, read and written without waiting.
#[derive(Clone, Copy)]
pub struct Wire<'a>(pub(crate) &'a File);

impl Wire<'_> {
    pub(crate) fn receive(self, into: &mut [u8], flags: i32) -> io::Result<(usize, SockAddr)> {
        // SAFETY: the system writes only initialised bytes, so the slice stays valid as `[u8]`.
        let into = unsafe { &mut *(into as *mut [u8] as *mut [MaybeUninit<u8>]) };
        SockRef::from(self.0).recv_from_with_flags(into, flags | libc::MSG_DONTWAIT)
    }

    pub(crate) fn send(self, bytes: &[u8], flags: i32, to: Option<&SockAddr>) -> io::Result<usize> {
        let (socket, flags) = (SockRef::from(self.0), flags | libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL);
        to.map_or_else(|| socket.send_with_flags(bytes, flags), |to| socket.send_to_with_flags(bytes, to, flags))
    }
}

impl Read for Wire<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.receive(into, 0).map(|(length, _)| length)
    }
}

impl Write for Wire<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes, 0, None)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Socket {
    pub file: File,
    name: &'static str,
    pub blocks: bool,
    pub timeout: Timeout,
    timed_out: bool,
    /// As it was asked for: what a peer's certificate must name.
    pub host: Option<Str>,
    /// For a listener whose connections are encrypted from the start.
    pub accepts_with: Option<Method>,
    pub encryption: Encryption,
    pub progress: Option<Progress>,
}

impl Socket {
    pub fn new(vm: &mut Vm, socket: socket2::Socket, name: &'static str) -> Socket {
        Socket {
            file: OwnedFd::from(socket).into(),
            name,
            blocks: true,
            timeout: Timeout::by_default(vm),
            timed_out: false,
            host: None,
            accepts_with: None,
            encryption: Encryption::Off,
            progress: None,
        }
    }

    pub fn of(stream: &mut Stream) -> Option<&mut Socket> {
        (&mut *stream.backend as &mut dyn Any).downcast_mut()
    }

    pub fn into_stream(self, context: Option<&Resource>) -> Stream {
        let mut stream = Stream::new(self, None, b"r+");
        stream.context = context.cloned();
        stream
    }

    pub fn raw(&self) -> SockRef<'_> {
        SockRef::from(&self.file)
    }

    /// Repeats `attempt` for as long as it would block, if this stream is one that waits.
    pub fn persist<T>(
        &mut self,
        vm: &mut Vm,
        events: PollFlags,
        timeout: Timeout,
        mut attempt: impl FnMut(&mut Socket) -> io::Result<T>,
    ) -> io::Result<T> {
        let deadline = timeout.start();
        loop {
            match attempt(self) {
                Err(error) if error.kind() == ErrorKind::WouldBlock && self.blocks => {}
                outcome => return outcome,
            }
            let backlog = if self.encryption.has_backlog() { PollFlags::POLLOUT } else { PollFlags::empty() };
            wait(vm, &self.file, events | backlog, deadline)?;
        }
    }

    fn try_read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match &mut self.encryption {
            Encryption::On(layer) => layer.read(Wire(&self.file), into),
            _ => Wire(&self.file).read(into),
        }
    }

    fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.encryption {
            Encryption::On(layer) => layer.write(Wire(&self.file), bytes),
            _ => Wire(&self.file).write(bytes),
        }
    }

    pub fn stop_encrypting(&mut self) {
        if let Encryption::On(mut layer) = std::mem::replace(&mut self.encryption, Encryption::Off) {
            layer.close(Wire(&self.file));
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.stop_encrypting();
    }
}

impl Backend for Socket {
    fn name(&self) -> &'static str {
        self.name
    }

    fn read(&mut self, vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let outcome = self.persist(vm, PollFlags::POLLIN, self.timeout, |socket| socket.try_read(into));
        self.timed_out = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::TimedOut);
        let length = match outcome {
            Ok(length) => length,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Some(Chunk { length: 0, is_last: false }),
            Err(_) if self.timed_out => return None,
            Err(error) => {
                if matches!(self.encryption, Encryption::On(_)) {
                    crate::crypto::report(vm, &error);
                }
                0
            }
        };
        if let Some(progress) = &mut self.progress {
            progress.advance(vm, length);
        }
        Some(Chunk { length, is_last: length == 0 })
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        vm.host.flush();
        let error = match self.persist(vm, PollFlags::POLLOUT, self.timeout, |socket| socket.try_write(bytes)) {
            Ok(length) => return Some(length),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Some(0),
            Err(error) => error,
        };
        self.timed_out = error.kind() == ErrorKind::TimedOut;
        let error = if self.timed_out { Errno::EAGAIN.into() } else { error };
        if matches!(self.encryption, Encryption::On(_)) {
            crate::crypto::report(vm, &error);
        } else {
            let (length, number) = (bytes.len(), error.raw_os_error().unwrap_or(0));
            vm.function_notice(format_args!("Send of {length} bytes failed with errno={number} {}", reason(&error)));
        }
        None
    }

    fn is_at_end(&mut self, _vm: &mut Vm) -> bool {
        if let Encryption::On(layer) = &mut self.encryption {
            return layer.is_at_end(Wire(&self.file));
        }
        let mut polled = [PollFd::new(self.file.as_fd(), PollFlags::POLLIN | PollFlags::POLLPRI)];
        poll(&mut polled, PollTimeout::ZERO) == Ok(1)
            && match Wire(&self.file).receive(&mut [0], libc::MSG_PEEK) {
                Ok((length, _)) => length == 0,
                Err(error) => error.kind() != ErrorKind::WouldBlock,
            }
    }

    fn stat(&mut self, _vm: &mut Vm) -> Option<Stat> {
        Some(Stat::from(&self.file.metadata().ok()?))
    }

    fn tune(&mut self, _vm: &mut Vm, tuning: Tuning) -> bool {
        match tuning {
            Tuning::Blocking(blocks) => self.raw().set_nonblocking(!blocks).map(|()| self.blocks = blocks).is_ok(),
            Tuning::Timeout { seconds, microseconds } => {
                self.timeout = Timeout::from_seconds(seconds as f64 + microseconds as f64 / 1e6);
                self.timed_out = false;
                true
            }
            _ => false,
        }
    }

    fn file(&self) -> Option<&File> {
        Some(&self.file)
    }

    fn has_pending_bytes(&mut self) -> bool {
        if let Encryption::On(layer) = &mut self.encryption { layer.has_pending_bytes() } else { false }
    }

    fn has_timed_out(&self) -> bool {
        self.timed_out
    }

    fn close(&mut self, vm: &mut Vm) -> i64 {
        vm.host.flush();
        self.stop_encrypting();
        0
    }
}
