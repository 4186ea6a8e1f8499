//! The process's standard output, buffered unless it is a terminal.
//!
//! The buffer belongs to the thread and not to the host, so that a panic can still show what the script had printed.

use std::cell::RefCell;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

const CAPACITY: usize = 64 << 10;
/// PHP's status when its output is cut off.
const DISCONNECTED_STATUS: i32 = 255;

struct Stdout {
    pending: Vec<u8>,
    /// Zero writes through.
    capacity: usize,
    outlives_reader: bool,
    is_disconnected: bool,
}

thread_local! {
    static STDOUT: ManuallyDrop<RefCell<Stdout>> = const {
        let stdout = Stdout { pending: Vec::new(), capacity: CAPACITY, outlives_reader: false, is_disconnected: false };
        ManuallyDrop::new(RefCell::new(stdout))
    };
}

impl Stdout {
    #[inline(never)]
    fn send(&mut self, more: &[u8]) {
        // SAFETY: the descriptor is only borrowed, and writing to a closed one merely fails.
        let mut file = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDOUT_FILENO) });
        self.is_disconnected |= file.write_all(&self.pending).and_then(|()| file.write_all(more)).is_err();
        self.pending.clear();
        if self.is_disconnected && !self.outlives_reader {
            crate::exit_now(DISCONNECTED_STATUS);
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
    with(|stdout| stdout.capacity = if unbuffered { 0 } else { CAPACITY });
}

/// Whether the script goes on when nobody reads its output any more.
pub fn set_outlives_reader(outlives: bool) {
    with(|stdout| stdout.outlives_reader = outlives);
}

pub fn is_disconnected() -> bool {
    with(|stdout| stdout.is_disconnected)
}
