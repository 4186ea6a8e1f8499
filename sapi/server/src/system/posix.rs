//! The services on any other Unix. `linux.rs` says what each one does.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixDatagram;
use std::thread;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, OFlag, fcntl};
use nix::poll::PollTimeout;
use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill};
use nix::sys::socket::{Backlog, MsgFlags, setsockopt, sockopt};
use nix::unistd::{getpid, getppid, mkstemp};

use super::Interest;

pub struct Watchlist {
    entries: RefCell<Vec<(libc::pollfd, u64)>>,
    /// Where the next search for ready entries starts, so that each has its turn.
    turn: Cell<usize>,
}

fn request(fd: RawFd, interest: Interest) -> libc::pollfd {
    libc::pollfd { fd, events: if interest == Interest::Writing { libc::POLLOUT } else { libc::POLLIN }, revents: 0 }
}

impl Watchlist {
    pub const IS_SHARED: bool = false;

    pub fn new() -> io::Result<Watchlist> {
        Ok(Watchlist { entries: RefCell::default(), turn: Cell::new(0) })
    }

    pub fn add(&self, source: impl AsFd, interest: Interest, token: u64) -> io::Result<()> {
        self.entries.borrow_mut().push((request(source.as_fd().as_raw_fd(), interest), token));
        Ok(())
    }

    pub fn change(&self, source: impl AsFd, interest: Interest, token: u64) -> io::Result<()> {
        self.remove(&source);
        self.add(source, interest, token)
    }

    pub fn remove(&self, source: impl AsFd) {
        self.entries.borrow_mut().retain(|(entry, _)| entry.fd != source.as_fd().as_raw_fd());
    }

    /// Whether each entry is ready, and then `other`.
    fn poll(&self, other: Option<libc::pollfd>, timeout: PollTimeout) -> nix::Result<Vec<bool>> {
        let mut requests: Vec<_> = self.entries.borrow().iter().map(|&(entry, _)| entry).chain(other).collect();
        // SAFETY: the call is given the list's length, and only reports on a descriptor that is not open.
        Errno::result(unsafe { libc::poll(requests.as_mut_ptr(), requests.len() as _, timeout.into()) })?;
        Ok(requests.iter().map(|request| request.revents != 0).collect())
    }

    pub fn wait<const MOST: usize>(&self, timeout: PollTimeout) -> nix::Result<impl Iterator<Item = u64> + use<MOST>> {
        let (is_ready, turn) = (self.poll(None, timeout)?, self.turn.get());
        let in_turn = (0..is_ready.len()).map(|step| (turn + step) % is_ready.len());
        let ready = in_turn.filter(|&index| is_ready[index]).take(MOST).inspect(|index| self.turn.set(index + 1));
        Ok(ready.map(|index| self.entries.borrow()[index].1).collect::<Vec<_>>().into_iter())
    }

    pub fn wait_beside(&self, other: BorrowedFd<'_>, timeout: PollTimeout) -> [bool; 2] {
        let mut is_ready = self.poll(Some(request(other.as_raw_fd(), Interest::Reading)), timeout).unwrap_or_default();
        [is_ready.pop() == Some(true), is_ready.contains(&true)]
    }
}

pub fn channel(largest_message: usize) -> io::Result<(OwnedFd, OwnedFd)> {
    const MESSAGES: usize = 16;
    let (near, far) = UnixDatagram::pair()?;
    for end in [&near, &far] {
        setsockopt(end, sockopt::SndBuf, &(MESSAGES * largest_message))?;
        setsockopt(end, sockopt::RcvBuf, &(MESSAGES * largest_message))?;
    }
    Ok((near.into(), far.into()))
}

pub const RECEIVING: MsgFlags = MsgFlags::empty();

pub fn own_received(descriptor: OwnedFd) -> File {
    _ = fcntl(&descriptor, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC));
    descriptor.into()
}

pub fn accept(listener: &OwnedFd) -> Option<File> {
    let socket = nix::sys::socket::accept(listener.as_raw_fd()).ok()?;
    // SAFETY: the descriptor is new.
    let socket = own_received(unsafe { OwnedFd::from_raw_fd(socket) });
    fcntl(&socket, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).ok().map(|_| socket)
}

/// POSIX has no such option, so a worker may have to wait for the request.
pub fn defer_accepting(_listener: BorrowedFd<'_>) {}

/// POSIX does not tell.
pub fn listen_queue(_listener: &OwnedFd) -> (u64, u64) {
    (0, 0)
}

pub fn send_file(mut socket: &File, file: &File, offset: u64, most: usize) -> io::Result<usize> {
    let mut bytes = vec![0; most.min(64 << 10)];
    match file.read_at(&mut bytes, offset)? {
        0 => Ok(0),
        length => socket.write(&bytes[..length]),
    }
}

pub fn scratch_file() -> io::Result<File> {
    let (descriptor, path) = mkstemp(&std::env::temp_dir().join(".phpr-XXXXXX"))?;
    std::fs::remove_file(path).map(|()| own_received(descriptor))
}

pub fn next_signal(signals: &[Signal], timeout: Duration) -> Option<Signal> {
    let start = Instant::now();
    loop {
        // SAFETY: the call fills in a set, which is valid when it is zero too.
        let pending = unsafe {
            let mut pending = std::mem::zeroed();
            libc::sigpending(&mut pending);
            SigSet::from_sigset_t_unchecked(pending)
        };
        if let Some(&signal) = signals.iter().find(|&&signal| pending.contains(signal)) {
            return SigSet::from(signal).wait().ok();
        }
        thread::sleep(timeout.checked_sub(start.elapsed())?.min(Duration::from_millis(10)));
    }
}

pub fn end_with_parent() {
    let parent = getppid();
    // The thread inherits the mask, and must take none of the process's signals.
    let Ok(mask) = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK) else { return };
    _ = thread::Builder::new().spawn(move || {
        while getppid() == parent {
            thread::sleep(Duration::from_millis(200));
        }
        kill(getpid(), Signal::SIGTERM)
    });
    _ = mask.thread_set_mask();
}

pub const LONGEST_BACKLOG: Backlog = Backlog::MAXCONN;
