//! Building a string on the request heap, so that finishing it copies nothing.

use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;
use core::{fmt, mem, slice};

use super::{HEADER, Str, StrHeader, copy};
use crate::heap;

pub struct StrBuf {
    block: NonNull<u8>,
    /// The block's size and its used part, both with the header.
    size: usize,
    end: usize,
}

impl StrBuf {
    pub fn new() -> Self {
        Self::with_capacity(48)
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        let size = heap::block_size(HEADER.saturating_add(capacity));
        Self { block: heap::allocate(size), size, end: HEADER }
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) {
        if more > self.size - self.end {
            self.grow(more);
        }
    }

    #[inline(never)]
    fn grow(&mut self, more: usize) {
        let size = heap::block_size(self.end.saturating_add(more).max(self.size * 2));
        // SAFETY: the block is ours, and `end` fits both sizes.
        self.block = unsafe { heap::resize(self.block, self.size, size, self.end) };
        self.size = size;
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.reserve(1);
        // SAFETY: room was reserved.
        unsafe { self.block.add(self.end).write(byte) };
        self.end += 1;
    }

    #[inline(always)]
    pub fn append(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        self.reserve(bytes.len());
        // SAFETY: room was reserved.
        unsafe { copy(bytes, self.block.as_ptr().add(self.end)) };
        self.end += bytes.len();
    }

    pub fn repeat(&mut self, byte: u8, times: usize) {
        self.reserve(times);
        // SAFETY: room was reserved.
        unsafe { self.block.add(self.end).write_bytes(byte, times) };
        self.end += times;
    }

    pub fn truncate(&mut self, len: usize) {
        self.end = self.end.min(HEADER.saturating_add(len));
    }

    /// Lets `write!` be used with no result to unwrap.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        // Appending cannot fail.
        let _ = fmt::write(self, arguments);
    }

    #[inline]
    pub fn finish(self) -> Str {
        if self.len() <= 1 {
            return Str::new(&self);
        }
        let this = mem::ManuallyDrop::new(self);
        // SAFETY: a string's block has the class of its length, and the header is written here.
        unsafe {
            let header = heap::resize(this.block, this.size, this.end, this.end).cast::<StrHeader>();
            header.write(StrHeader { count: 1, hash: 0, len: this.end - HEADER });
            Str(header)
        }
    }
}

impl Default for StrBuf {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for StrBuf {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes up to `end` are written.
        unsafe { slice::from_raw_parts(self.block.as_ptr().add(HEADER), self.end - HEADER) }
    }
}

impl DerefMut for StrBuf {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`.
        unsafe { slice::from_raw_parts_mut(self.block.as_ptr().add(HEADER), self.end - HEADER) }
    }
}

impl fmt::Write for StrBuf {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.append(text);
        Ok(())
    }
}

impl From<StrBuf> for Str {
    fn from(buffer: StrBuf) -> Str {
        buffer.finish()
    }
}

impl Drop for StrBuf {
    fn drop(&mut self) {
        // SAFETY: the block is ours.
        unsafe { heap::free(self.block, self.size) };
    }
}
