//! Where a stream's bytes come from and go to.

pub mod file;
pub mod input;
pub mod memory;
pub mod user;

use std::fs::File;
use std::io::SeekFrom;

use phpr_engine::prelude::*;

use crate::stat::Stat;

pub struct Chunk {
    pub length: usize,
    pub is_last: bool,
}

/// What is tuned by the `stream_set_` functions.
#[derive(Clone, Copy)]
pub enum Tuning {
    Blocking(bool),
    Timeout { seconds: i64, microseconds: i64 },
    ReadBuffer(i64),
    WriteBuffer(i64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cast {
    AsStream = 0,
    ForSelect = 3,
}

/// An operation that fails has given whatever notice PHP gives.
pub trait Backend: std::any::Any {
    /// The `stream_type` of the stream's metadata.
    fn name(&self) -> &'static str;
    fn read(&mut self, vm: &mut Vm, into: &mut [u8]) -> Option<Chunk>;
    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize>;

    /// Whether one `fread` goes on until it has all that was asked for.
    fn reads_fully(&self) -> bool {
        false
    }

    fn is_seekable(&self) -> bool {
        false
    }

    /// The new position.
    fn seek(&mut self, _vm: &mut Vm, _to: SeekFrom) -> Option<u64> {
        None
    }

    /// Asked by `feof` when no read has met the end.
    fn is_at_end(&mut self, _vm: &mut Vm) -> bool {
        false
    }

    fn flush(&mut self, _vm: &mut Vm) -> bool {
        true
    }

    /// `None` if this kind cannot be truncated at all.
    fn truncate(&mut self, _vm: &mut Vm, _size: u64) -> Option<bool> {
        None
    }

    fn stat(&mut self, _vm: &mut Vm) -> Option<Stat> {
        None
    }

    /// Given an operation of `flock`. The error says whether it would have had to wait.
    fn lock(&mut self, _vm: &mut Vm, _operation: i64) -> std::result::Result<(), bool> {
        Err(false)
    }

    fn tune(&mut self, _vm: &mut Vm, _tuning: Tuning) -> bool {
        false
    }

    fn file(&self) -> Option<&File> {
        None
    }

    /// A descriptor that stands for the stream, made if need be.
    fn cast(&mut self, _vm: &mut Vm, _purpose: Cast) -> Option<File> {
        self.file()?.try_clone().ok()
    }

    /// Whether it holds bytes that a read would give although its descriptor has none, as a decrypting layer may.
    fn has_pending_bytes(&mut self) -> bool {
        false
    }

    /// Whether the last read gave up waiting.
    fn has_timed_out(&self) -> bool {
        false
    }

    /// The instance of a script's wrapper class.
    fn object(&self) -> Option<&Object> {
        None
    }

    /// Whether dropping it without [`close`](Self::close) would lose something.
    fn must_be_closed(&self) -> bool {
        self.object().is_some()
    }

    /// Returns a process's exit status, or zero.
    fn close(&mut self, _vm: &mut Vm) -> i64 {
        0
    }
}

/// Where a seek leads in bytes that are all at hand. It may be past their end.
pub fn seek_target(to: SeekFrom, position: usize, length: usize) -> Option<usize> {
    let (origin, offset) = match to {
        SeekFrom::Start(offset) => (0, offset as i64),
        SeekFrom::Current(offset) => (position, offset),
        SeekFrom::End(offset) => (length, offset),
    };
    offset.checked_add(origin as i64)?.try_into().ok()
}

/// Copies as much as fits of what is at `position`, moves that on, and tells how much.
pub fn read_from(bytes: &[u8], position: &mut usize, into: &mut [u8]) -> usize {
    let rest = bytes.get(*position..).unwrap_or_default();
    let length = rest.len().min(into.len());
    into[..length].copy_from_slice(&rest[..length]);
    *position += length;
    length
}
