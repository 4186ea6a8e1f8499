//! The nameless file behind a server's caches, which the master makes and its workers inherit.
//!
//! Only a worker knows its settings, so the file starts empty. It has a region for each identity that a worker asks for,
//! listed at its start. Each of its bytes can also serve as a lock, which the system releases when its holder dies.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

/// A multiple of every page size. The list of regions takes this much.
const ALIGNMENT: u64 = 1 << 16;
/// Guards the list of regions, and the table in each.
pub const TABLE_LOCK: u32 = 0;

pub struct Backing(File);

pub struct Held<'a> {
    backing: &'a Backing,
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

impl Backing {
    pub fn new() -> io::Result<Backing> {
        nameless_file().map(Backing)
    }

    /// Each entry of the list is an identity and an offset, which is zero after the last.
    fn offset_of(&self, identity: u64, size: u64) -> io::Result<u64> {
        let _held = self.lock(TABLE_LOCK).ok_or_else(io::Error::last_os_error)?;
        let end = self.0.metadata()?.len().max(ALIGNMENT);
        for place in (0..ALIGNMENT).step_by(2 * size_of::<u64>()) {
            let mut entry = [[0; 8]; 2];
            self.0.read_at(entry.as_flattened_mut(), place)?;
            let [known, offset] = entry.map(u64::from_ne_bytes);
            if offset == 0 {
                self.0.set_len(end + size.next_multiple_of(ALIGNMENT))?;
                return self.0.write_all_at([identity, end].map(u64::to_ne_bytes).as_flattened(), place).map(|()| end);
            }
            if known == identity {
                return Ok(offset);
            }
        }
        Err(io::ErrorKind::StorageFull.into())
    }

    /// Memory that starts zeroed, lasts as long as the process, and is shared by all who give this identity. The
    /// identity must decide the size.
    pub fn region(&self, identity: u64, size: usize) -> io::Result<*mut u8> {
        let (offset, protection) = (self.offset_of(identity, size as u64)?, libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: a fresh mapping, of bytes that the file has.
        match unsafe {
            libc::mmap(std::ptr::null_mut(), size, protection, libc::MAP_SHARED, self.0.as_raw_fd(), offset as _)
        } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            memory => Ok(memory.cast()),
        }
    }

    /// Waits for a lock. `None` if the system has none to give.
    pub fn lock(&self, number: u32) -> Option<Held<'_>> {
        self.set(number, libc::F_WRLCK as _).then(|| Held { backing: self, number })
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
        self.backing.set(self.number, libc::F_UNLCK as _);
    }
}
