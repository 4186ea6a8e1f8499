//! The process's standard output, buffered unless it is a terminal.
//!
//! The buffer belongs to the thread and not to the host, so that a panic can still show what the script had printed.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

use phpr_engine::value::heap::{self, Interrupt};

const CAPACITY: usize = 64 << 10;
/// PHP's status when its output is cut off.
pub const DISCONNECTED_STATUS: u8 = 255;

struct Stdout {
    pending: Vec<u8>,
    /// Zero writes through. The first write always does, so that output that cannot work fails where it does in PHP.
    capacity: usize,
    is_buffered: bool,
    is_disconnected: bool,
}

thread_local! {
    static STDOUT: ManuallyDrop<RefCell<Stdout>> = const {
        let stdout = Stdout { pending: Vec::new(), capacity: 0, is_buffered: true, is_disconnected: false };
        ManuallyDrop::new(RefCell::new(stdout))
    };
}

/// Waits for the reader even if whoever shares the descriptor has made it non-blocking.
fn write_all(mut bytes: &[u8]) -> io::Result<()> {
    // SAFETY: the descriptor is only borrowed, and writing to a closed one merely fails.
    let mut file = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDOUT_FILENO) });
    while !bytes.is_empty() {
        match file.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(written) => bytes = &bytes[written..],
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                let mut wanted = libc::pollfd { fd: libc::STDOUT_FILENO, events: libc::POLLOUT, revents: 0 };
                // SAFETY: there is one description.
                unsafe { libc::poll(&mut wanted, 1, -1) };
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

impl Stdout {
    #[inline(never)]
    fn send(&mut self, more: &[u8]) {
        let outcome = write_all(&self.pending).and_then(|()| write_all(more));
        self.pending.clear();
        if outcome.is_err() && !std::mem::replace(&mut self.is_disconnected, true) {
            heap::raise(Interrupt::Disconnected);
        }
        if self.is_buffered && !more.is_empty() {
            self.capacity = CAPACITY;
        }
    }
}

#[inline]
fn with<T: Default>(action: impl FnOnce(&mut Stdout) -> T) -> T {
    STDOUT.with(|stdout| stdout.try_borrow_mut().map(|mut stdout| action(&mut stdout)).unwrap_or_default())
}

#[inline]
pub fn write(bytes: &[u8]) {
    with(|stdout| {
        if stdout.pending.len() + bytes.len() <= stdout.capacity {
            stdout.pending.extend_from_slice(bytes);
        } else {
            stdout.send(bytes);
        }
    });
}

pub fn flush() {
    with(|stdout| stdout.send(&[]));
}

/// Writes to standard error, after everything that was written to standard output.
pub fn write_error(bytes: impl AsRef<[u8]>) {
    flush();
    // There is nowhere left to report a failure to.
    _ = std::io::stderr().write_all(bytes.as_ref());
}

pub fn set_unbuffered(unbuffered: bool) {
    flush();
    let unbuffered = unbuffered || std::io::IsTerminal::is_terminal(&std::io::stdout());
    with(|stdout| (stdout.is_buffered, stdout.capacity) = (!unbuffered, 0));
}

pub fn is_disconnected() -> bool {
    with(|stdout| stdout.is_disconnected)
}
