//! Files, pipes and the standard streams.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Child;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use phpr_engine::prelude::*;

use super::{Backend, Chunk, Tuning};
use crate::handle::{LOCK_NB, LOCK_SH, LOCK_UN};
use crate::stat::Stat;
use crate::system::reason;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Regular,
    /// It may wait, or share its far end with the script's output, so that output is flushed before each transfer.
    Shared,
    /// Written through the host, in order with `echo`, once a write has shown that it works.
    StandardOutput {
        is_proven: bool,
    },
}

pub struct Descriptor {
    /// `None` once it is closed.
    file: Option<File>,
    kind: Kind,
    is_seekable: bool,
    /// Removed on closing.
    pub temporary_path: Option<PathBuf>,
    /// Waited for on closing.
    pub child: Option<Child>,
    /// The standard descriptor that is closed with it, if the script closes it.
    pub original: Option<usize>,
}

/// Opens a file in one of `fopen`'s modes, which must start with one of `rwaxc`.
pub fn open(path: &Path, mode: &[u8]) -> io::Result<File> {
    let (first, both) = (mode.first().copied().unwrap_or(b'r'), mode.contains(&b'+'));
    let mut options = File::options();
    options.read(first == b'r' || both).write(first != b'r' || both);
    options.create(first != b'r').create_new(first == b'x').truncate(first == b'w').append(first == b'a');
    options.custom_flags(if mode.contains(&b'n') { OFlag::O_NONBLOCK.bits() } else { 0 }).open(path)
}

/// A copy of a descriptor that the process was given. The error is PHP's reason.
pub fn duplicate(number: i64) -> std::result::Result<File, String> {
    let limit = nix::unistd::sysconf(nix::unistd::SysconfVar::OPEN_MAX).ok().flatten().unwrap_or(i32::MAX.into());
    if !(0..limit).contains(&number) {
        return Err(format!("The file descriptors must be non-negative numbers smaller than {limit}"));
    }
    // SAFETY: the number is only given to the system, which refuses one that is not open.
    #[allow(unsafe_code)]
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(number as i32) };
    borrowed.try_clone_to_owned().map(File::from).map_err(|error| {
        let code = error.raw_os_error().unwrap_or(0);
        format!("Error duping file descriptor {number}; possibly it doesn't exist: [{code}]: {}", reason(&error))
    })
}

pub fn is_blocking(file: &File) -> bool {
    fcntl(file, FcntlArg::F_GETFL).is_ok_and(|flags| flags & OFlag::O_NONBLOCK.bits() == 0)
}

fn complain(vm: &mut Vm, verb: &str, length: usize, error: &io::Error) {
    let number = error.raw_os_error().unwrap_or(0);
    vm.function_notice(format_args!("{verb} of {length} bytes failed with errno={number} {}", reason(error)));
}

impl Descriptor {
    pub fn new(file: File) -> Descriptor {
        let file_type = file.metadata().ok().map(|metadata| metadata.file_type());
        let kind = if file_type.is_some_and(|found| found.is_file()) { Kind::Regular } else { Kind::Shared };
        let is_seekable =
            file_type.is_some_and(|found| !found.is_fifo() && !found.is_char_device() && !found.is_socket());
        Descriptor { file: Some(file), kind, is_seekable, temporary_path: None, child: None, original: None }
    }

    /// A duplicate of one of the process's first three descriptors.
    pub fn standard(number: usize) -> io::Result<Descriptor> {
        use std::os::fd::AsFd;
        let duplicate = match number {
            0 => io::stdin().as_fd().try_clone_to_owned(),
            1 => io::stdout().as_fd().try_clone_to_owned(),
            _ => io::stderr().as_fd().try_clone_to_owned(),
        };
        let mut descriptor = Descriptor::new(duplicate?.into());
        descriptor.kind = if number == 1 { Kind::StandardOutput { is_proven: false } } else { Kind::Shared };
        Ok(descriptor)
    }

    fn ready(&self, vm: &mut Vm) -> Option<&File> {
        if self.kind != Kind::Regular {
            vm.host.flush();
        }
        self.file.as_ref()
    }

    fn release(&mut self) -> i64 {
        self.file = None;
        // The script may have moved or removed it already.
        _ = self.temporary_path.take().map(fs::remove_file);
        self.child.take().map_or(0, |mut child| crate::process::status_code(child.wait()))
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        self.release();
    }
}

impl Backend for Descriptor {
    fn name(&self) -> &'static str {
        "STDIO"
    }

    fn read(&mut self, vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        crate::stat::forget(vm);
        match self.ready(vm)?.read(into) {
            Ok(length) => Some(Chunk { length, is_last: length == 0 }),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                Some(Chunk { length: 0, is_last: false })
            }
            Err(error) => {
                complain(vm, "Read", into.len(), &error);
                (error.raw_os_error() != Some(Errno::EBADF as i32)).then_some(Chunk { length: 0, is_last: true })
            }
        }
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        crate::stat::forget(vm);
        if self.kind == (Kind::StandardOutput { is_proven: true }) && !vm.host.is_disconnected() {
            vm.host.write(bytes);
            return Some(bytes.len());
        }
        let outcome = self.ready(vm)?.write(bytes);
        if let Kind::StandardOutput { is_proven } = &mut self.kind {
            *is_proven = outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::WouldBlock);
        }
        match outcome {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Some(0),
            outcome => outcome.map_err(|error| complain(vm, "Write", bytes.len(), &error)).ok(),
        }
    }

    fn reads_fully(&self) -> bool {
        self.is_seekable
    }

    fn is_seekable(&self) -> bool {
        self.is_seekable
    }

    fn seek(&mut self, vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        self.ready(vm)?.seek(to).ok()
    }

    fn flush(&mut self, vm: &mut Vm) -> bool {
        self.ready(vm).is_some()
    }

    fn truncate(&mut self, vm: &mut Vm, size: u64) -> Option<bool> {
        crate::stat::forget(vm);
        Some(self.ready(vm)?.set_len(size).is_ok())
    }

    fn stat(&mut self, vm: &mut Vm) -> Option<Stat> {
        Some(Stat::from(&self.ready(vm)?.metadata().ok()?))
    }

    fn lock(&mut self, vm: &mut Vm, operation: i64) -> std::result::Result<(), bool> {
        let file = self.file.as_ref().ok_or(false)?;
        let is_shared = match operation & LOCK_UN {
            LOCK_UN => return file.unlock().map_err(|_| false),
            wanted => wanted == LOCK_SH,
        };
        match if is_shared { file.try_lock_shared() } else { file.try_lock() } {
            Err(TryLockError::WouldBlock) if operation & LOCK_NB == 0 => {
                vm.host.flush();
                if is_shared { file.lock_shared() } else { file.lock() }.map_err(|_| false)
            }
            outcome => outcome.map_err(|error| matches!(error, TryLockError::WouldBlock)),
        }
    }

    fn tune(&mut self, _vm: &mut Vm, tuning: Tuning) -> bool {
        let (Tuning::Blocking(blocks), Some(file)) = (tuning, &self.file) else { return false };
        let Ok(mut flags) = fcntl(file, FcntlArg::F_GETFL).map(OFlag::from_bits_retain) else { return false };
        flags.set(OFlag::O_NONBLOCK, !blocks);
        fcntl(file, FcntlArg::F_SETFL(flags)).is_ok()
    }

    fn file(&self) -> Option<&File> {
        self.file.as_ref()
    }

    fn close(&mut self, vm: &mut Vm) -> i64 {
        self.ready(vm);
        _ = self.original.take().map(|number| nix::unistd::close(number as i32));
        self.release()
    }
}
