//! The services on Linux.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::socket::{AddressFamily, Backlog, MsgFlags, SockFlag, SockType, accept4, socketpair};
use nix::sys::time::TimeSpec;

use super::Interest;

/// Descriptors to wait for, each with a token. One that stays ready is reported again, after the others.
pub struct Watchlist(Epoll);

fn event(interest: Interest, token: u64) -> EpollEvent {
    EpollEvent::new(if interest == Interest::Writing { EpollFlags::EPOLLOUT } else { EpollFlags::EPOLLIN }, token)
}

impl Watchlist {
    /// Whether a change is seen by the processes that were forked before it.
    pub const IS_SHARED: bool = true;

    pub fn new() -> io::Result<Watchlist> {
        Ok(Watchlist(Epoll::new(EpollCreateFlags::EPOLL_CLOEXEC)?))
    }

    pub fn add(&self, source: impl AsFd, interest: Interest, token: u64) -> io::Result<()> {
        Ok(self.0.add(source, event(interest, token))?)
    }

    pub fn change(&self, source: impl AsFd, interest: Interest, token: u64) -> io::Result<()> {
        Ok(self.0.modify(source, &mut event(interest, token))?)
    }

    pub fn remove(&self, source: impl AsFd) {
        _ = self.0.delete(source);
    }

    /// The tokens of up to `MOST` that are ready.
    pub fn wait<const MOST: usize>(&self, timeout: PollTimeout) -> nix::Result<impl Iterator<Item = u64> + use<MOST>> {
        let mut events = [EpollEvent::empty(); MOST];
        let count = self.0.wait(&mut events, timeout)?;
        Ok(events.into_iter().take(count).map(|event| event.data()))
    }

    /// Waits until `other` is readable or something listed is ready, and tells whether each is.
    pub fn wait_beside(&self, other: BorrowedFd<'_>, timeout: PollTimeout) -> [bool; 2] {
        let mut watched = [other, self.0.0.as_fd()].map(|source| PollFd::new(source, PollFlags::POLLIN));
        _ = poll(&mut watched, timeout);
        watched.map(|source| source.any() == Some(true))
    }
}

/// Two ends that carry whole messages, and descriptors with them.
pub fn channel(_largest_message: usize) -> io::Result<(OwnedFd, OwnedFd)> {
    Ok(socketpair(AddressFamily::Unix, SockType::SeqPacket, None, SockFlag::SOCK_CLOEXEC)?)
}

/// For `recvmsg`, so that with [`own_received`] no child process inherits what arrives.
pub const RECEIVING: MsgFlags = MsgFlags::MSG_CMSG_CLOEXEC;

pub fn own_received(descriptor: OwnedFd) -> File {
    descriptor.into()
}

/// The socket never blocks, and is not inherited.
pub fn accept(listener: &OwnedFd) -> Option<File> {
    let socket = accept4(listener.as_raw_fd(), SockFlag::SOCK_CLOEXEC | SockFlag::SOCK_NONBLOCK).ok()?;
    // SAFETY: the descriptor is new.
    Some(unsafe { File::from_raw_fd(socket) })
}

/// Has a connection accepted only when its request is there to read.
pub fn defer_accepting(listener: BorrowedFd<'_>) {
    let seconds: libc::c_int = 1;
    // SAFETY: the option is an integer, and it outlives the call.
    unsafe {
        let (value, size) = ((&raw const seconds).cast(), size_of_val(&seconds) as _);
        libc::setsockopt(listener.as_raw_fd(), libc::IPPROTO_TCP, libc::TCP_DEFER_ACCEPT, value, size);
    }
}

/// How many connections wait to be accepted, and how many may. Only TCP tells.
pub fn listen_queue(listener: &OwnedFd) -> (u64, u64) {
    // SAFETY: zero is valid for it, and the call writes no more than its size.
    let info = unsafe {
        let (mut info, mut size) = (std::mem::zeroed::<libc::tcp_info>(), size_of::<libc::tcp_info>() as _);
        libc::getsockopt(listener.as_raw_fd(), libc::IPPROTO_TCP, libc::TCP_INFO, (&raw mut info).cast(), &mut size);
        info
    };
    // A listening socket reports them in these fields.
    (info.tcpi_unacked.into(), info.tcpi_sacked.into())
}

/// Sends up to `most` bytes from `offset` on, and tells how many.
pub fn send_file(socket: &File, file: &File, offset: u64, most: usize) -> io::Result<usize> {
    Ok(nix::sys::sendfile::sendfile(socket, file, Some(&mut (offset as _)), most)?)
}

/// A file with no name, for what is too large to hold in memory.
pub fn scratch_file() -> io::Result<File> {
    let on_disk =
        File::options().read(true).write(true).mode(0o600).custom_flags(libc::O_TMPFILE).open(std::env::temp_dir());
    on_disk.or_else(|_| Ok(memfd_create(c"phpr", MFdFlags::MFD_CLOEXEC)?.into()))
}

/// Takes one of these signals, which are blocked.
pub fn next_signal(signals: &[Signal], timeout: Duration) -> Option<Signal> {
    let (set, timeout) = (SigSet::from_iter(signals.iter().copied()), TimeSpec::from(timeout));
    // SAFETY: the call only reads the two.
    Signal::try_from(unsafe { libc::sigtimedwait(set.as_ref(), std::ptr::null_mut(), timeout.as_ref()) }).ok()
}

/// Has this process get SIGTERM when its parent ends. Changing the user undoes it.
pub fn end_with_parent() {
    _ = nix::sys::prctl::set_pdeathsig(Signal::SIGTERM);
}

pub const LONGEST_BACKLOG: Backlog = Backlog::MAXALLOWABLE;
