//! Memory that more than one process sees.

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::ptr::NonNull;

use nix::sys::mman::{MapFlags, ProtFlags, mmap, mmap_anonymous, munmap};

const READ_WRITE: ProtFlags = ProtFlags::PROT_READ.union(ProtFlags::PROT_WRITE);

pub struct Mapping {
    pub start: NonNull<u8>,
    pub size: usize,
}

impl Mapping {
    /// The mapping may reach past the file's end, where it must not be touched.
    pub fn of_file(file: &File, size: usize) -> io::Result<Mapping> {
        let length = NonZeroUsize::new(size).unwrap_or(NonZeroUsize::MIN);
        // SAFETY: the system chooses the address, so nothing is overlaid.
        let start = unsafe { mmap(None, length, READ_WRITE, MapFlags::MAP_SHARED, file, 0) }?;
        Ok(Mapping { start: start.cast(), size: length.get() })
    }

    fn zeroed(size: usize) -> io::Result<Mapping> {
        let length = NonZeroUsize::new(size).unwrap_or(NonZeroUsize::MIN);
        // SAFETY: as above.
        let start = unsafe { mmap_anonymous(None, length, READ_WRITE, MapFlags::MAP_SHARED) }?;
        Ok(Mapping { start: start.cast(), size: length.get() })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it is ours, and whatever points into it borrows from its owner.
        _ = unsafe { munmap(self.start.cast(), self.size) };
    }
}

/// # Safety
/// The type must be made of atomic integers alone, so that zero is valid and any process may write at any time.
pub unsafe trait Atomics {}

/// Values that start at zero, and that processes forked later share.
pub struct Shared<T> {
    mapping: Mapping,
    count: usize,
    holds: PhantomData<T>,
}

impl<T: Atomics> Shared<T> {
    pub fn new(count: usize) -> io::Result<Shared<T>> {
        Ok(Shared { mapping: Mapping::zeroed(count * size_of::<T>())?, count, holds: PhantomData })
    }
}

impl<T: Atomics> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the mapping has this size and a page's alignment, and `Atomics` vouches for its contents.
        unsafe { std::slice::from_raw_parts(self.mapping.start.cast().as_ptr(), self.count) }
    }
}
