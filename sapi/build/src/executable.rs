//! A built program's file: the engine, and then the image.
//!
//! The builder writes the image's place into its copy of [`PLACE`], so a plain `phpr` knows without a system call that
//! it has none, and a program that has lost its image knows that it should have one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

/// A multiple of every page size.
const ALIGNMENT: usize = 1 << 16;

#[derive(Clone, Copy)]
#[repr(C)]
struct Place {
    /// Occurs nowhere else in the engine.
    marker: [u8; 24],
    /// Zero in a plain `phpr`.
    offset: [u8; 8],
}

static mut PLACE: Place = Place { marker: *b"\xf3phpr\x01image\x02lies\x03at\xa7\x5c\xe1\x0e\x9b", offset: [0; 8] };

fn place() -> Place {
    // SAFETY: nothing writes it while we run. The read is volatile because the file may differ from the source.
    unsafe { (&raw const PLACE).read_volatile() }
}

/// The link leads to the running file even if that has been replaced.
fn open_own_file() -> io::Result<File> {
    File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?))
}

/// Gives `path` the new contents whole, or leaves it as it was.
pub fn replace(path: &Path, mode: u32, parts: &[&[u8]]) -> io::Result<()> {
    if path.metadata().is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it exists, and is not a regular file"));
    }
    let draft = path.with_file_name(format!(".phpr-{}.draft", std::process::id()));
    let mut file = File::options().write(true).create_new(true).mode(mode).open(&draft)?;
    let outcome = parts.iter().try_for_each(|part| file.write_all(part)).and_then(|()| fs::rename(&draft, path));
    outcome.inspect_err(|_| _ = fs::remove_file(&draft))
}

pub fn write(path: &Path, image: &[u8]) -> io::Result<()> {
    let mut engine = Vec::new();
    io::Read::read_to_end(&mut open_own_file()?, &mut engine)?;
    let marker = place().marker;
    let [start] = memchr::memmem::find_iter(&engine, &marker).collect::<Vec<_>>()[..] else {
        return Err(io::Error::other("this phpr executable has been altered, and cannot be copied"));
    };
    let offset = engine.len().next_multiple_of(ALIGNMENT);
    engine[start + marker.len()..][..8].copy_from_slice(&(offset as u64).to_le_bytes());
    engine.resize(offset, 0);
    replace(path, 0o777, &[&engine, image])
}

pub struct Appended {
    pub bytes: &'static [u8],
    /// The executable's time, in seconds since the epoch.
    pub modified: i64,
}

/// What follows the engine in the running file. `None` in a plain `phpr`.
pub fn appended() -> Option<io::Result<Appended>> {
    let offset = u64::from_le_bytes(place().offset);
    (offset != 0).then(|| {
        let file = open_own_file()?;
        let metadata = file.metadata()?;
        let length = metadata.len().checked_sub(offset).filter(|&length| length > 0);
        let length = length.ok_or_else(|| io::Error::other("the image has been cut off"))? as usize;
        let (protection, flags) = (libc::PROT_READ, libc::MAP_PRIVATE);
        // SAFETY: the mapping is never removed, and the system refuses writes to a running executable.
        unsafe {
            match libc::mmap(std::ptr::null_mut(), length, protection, flags, file.as_raw_fd(), offset as _) {
                libc::MAP_FAILED => Err(io::Error::last_os_error()),
                start => {
                    Ok(Appended { bytes: std::slice::from_raw_parts(start.cast(), length), modified: metadata.mtime() })
                }
            }
        }
    })
}
