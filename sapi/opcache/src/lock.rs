//! Locks between processes. Each is a byte of one empty file, so the system releases it when its holder dies.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

pub struct Locks(File);

pub struct Held<'a> {
    locks: &'a Locks,
    number: u32,
}

#[cfg(target_os = "linux")]
fn nameless_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    match unsafe { libc::memfd_create(c"phpr-opcache".as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => Err(io::Error::last_os_error()),
        descriptor => Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) }),
    }
}

#[cfg(not(target_os = "linux"))]
fn nameless_file() -> io::Result<File> {
    let path = std::env::temp_dir().join(format!(".phpr-opcache-{}", std::process::id()));
    let file = File::create_new(&path)?;
    std::fs::remove_file(path).map(|()| file)
}

impl Locks {
    pub fn new() -> io::Result<Locks> {
        nameless_file().map(Locks)
    }

    /// Waits for a lock. `None` if the system has none to give.
    pub fn take(&self, number: u32) -> Option<Held<'_>> {
        self.set(number, libc::F_WRLCK as _).then(|| Held { locks: self, number })
    }

    fn set(&self, number: u32, kind: libc::c_short) -> bool {
        // SAFETY: the structure is plain numbers.
        let mut range: libc::flock = unsafe { std::mem::zeroed() };
        (range.l_type, range.l_whence, range.l_start, range.l_len) = (kind, libc::SEEK_SET as _, number.into(), 1);
        // SAFETY: the call only reads `range`.
        while unsafe { libc::fcntl(self.0.as_raw_fd(), libc::F_SETLKW, &range) } != 0 {
            if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return false;
            }
        }
        true
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.locks.set(self.number, libc::F_UNLCK as _);
    }
}
