//! Streams that read or write a gzip file through another stream.

use std::io::SeekFrom;

use phpr_engine::prelude::*;
use phpr_ext_files::backend::{Backend, Chunk};
use phpr_ext_files::stream::Stream;

use crate::codec::{Deflater, Flush, Format, Inflater, Status, Tuning};

const NAME: &str = "ZLIB";
const MAGIC: &[u8] = b"\x1f\x8b";
const PIECE_SIZE: usize = 1 << 15;

/// Where a move leads, if it is one that these streams can make.
fn target_of(vm: &mut Vm, to: SeekFrom, position: u64) -> Option<u64> {
    match to {
        SeekFrom::Start(offset) => (offset as i64 >= 0).then_some(offset),
        SeekFrom::Current(offset) => position.checked_add_signed(offset),
        SeekFrom::End(_) => {
            vm.function_warning("SEEK_END is not supported");
            None
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Start,
    Member,
    BetweenMembers,
    /// A file that does not start as gzip is read as it is.
    Plain,
    Ended,
    Broken,
}

pub struct GzipReader {
    inner: Stream,
    /// Where the file starts in `inner`.
    origin: u64,
    inflater: Inflater,
    state: Reading,
    compressed: Vec<u8>,
    /// What is ready starts at `delivered`.
    expanded: Vec<u8>,
    delivered: usize,
    position: u64,
}

impl GzipReader {
    pub fn new(inner: Stream) -> Option<GzipReader> {
        let (inflater, origin) = (Inflater::new(Format::Gzip.window())?, inner.position.max(0) as u64);
        let (compressed, expanded, state) = (Vec::new(), Vec::new(), Reading::Start);
        Some(GzipReader { inner, origin, inflater, state, compressed, expanded, delivered: 0, position: 0 })
    }

    /// Tells whether more came.
    fn fetch(&mut self, vm: &mut Vm) -> bool {
        let piece = self.inner.read(vm, PIECE_SIZE).unwrap_or_default();
        self.compressed.extend_from_slice(&piece);
        !piece.is_empty()
    }

    /// Makes what bytes it can, perhaps none, and returns the next state.
    fn advance(&mut self, vm: &mut Vm) -> Reading {
        match self.state {
            Reading::Start | Reading::BetweenMembers => {
                while self.compressed.len() < MAGIC.len() && self.fetch(vm) {}
                self.inflater.reset();
                match self.state {
                    _ if self.compressed.starts_with(MAGIC) => Reading::Member,
                    Reading::Start => Reading::Plain,
                    _ => Reading::Ended,
                }
            }
            Reading::Plain => {
                let has_more = !self.compressed.is_empty() || self.fetch(vm);
                self.expanded.append(&mut self.compressed);
                if has_more { Reading::Plain } else { Reading::Ended }
            }
            Reading::Member => {
                let mut input = &self.compressed[..];
                let status = self.inflater.step(&mut input, &mut self.expanded, 4 * PIECE_SIZE, Flush::No).status;
                self.compressed.drain(..self.compressed.len() - input.len());
                match status {
                    Status::END => Reading::BetweenMembers,
                    Status::STALLED if !self.fetch(vm) => Reading::Ended,
                    Status::OK | Status::STALLED => Reading::Member,
                    _ => Reading::Broken,
                }
            }
            Reading::Ended | Reading::Broken => self.state,
        }
    }

    /// Hands `sink` up to `length` bytes, and returns how many there were.
    fn deliver(&mut self, vm: &mut Vm, length: usize, mut sink: impl FnMut(usize, &[u8])) -> usize {
        let mut done = 0;
        loop {
            let ready = &self.expanded[self.delivered..];
            let piece = &ready[..ready.len().min(length - done)];
            sink(done, piece);
            (done, self.delivered) = (done + piece.len(), self.delivered + piece.len());
            if done == length || matches!(self.state, Reading::Ended | Reading::Broken) {
                return done;
            }
            self.expanded.clear();
            self.delivered = 0;
            self.state = self.advance(vm);
        }
    }
}

impl Backend for GzipReader {
    fn name(&self) -> &'static str {
        NAME
    }

    fn read(&mut self, vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let length = self.deliver(vm, into.len(), |at, piece| into[at..at + piece.len()].copy_from_slice(piece));
        self.position += length as u64;
        (length > 0 || self.state != Reading::Broken).then_some(Chunk { length, is_last: length < into.len() })
    }

    fn write(&mut self, _vm: &mut Vm, _bytes: &[u8]) -> Option<usize> {
        Some(0)
    }

    fn reads_fully(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        let target = target_of(vm, to, self.position)?;
        if target < self.position {
            self.inner.seek(vm, SeekFrom::Start(self.origin)).then_some(())?;
            self.compressed.clear();
            (self.state, self.delivered, self.position) = (Reading::Start, self.expanded.len(), 0);
        }
        self.deliver(vm, (target - self.position) as usize, |_, _| {});
        self.position = target;
        Some(target)
    }

    fn flush(&mut self, _vm: &mut Vm) -> bool {
        false
    }

    fn lock(&mut self, vm: &mut Vm, operation: i64) -> std::result::Result<(), bool> {
        self.inner.backend.lock(vm, operation)
    }

    fn must_be_closed(&self) -> bool {
        self.inner.must_be_closed()
    }

    fn close(&mut self, vm: &mut Vm) -> i64 {
        self.inner.close(vm)
    }
}

pub struct GzipWriter {
    inner: Stream,
    /// `None` writes the bytes as they are.
    deflater: Option<Deflater>,
    position: u64,
    is_flushed: bool,
}

impl GzipWriter {
    /// The mode's digit and letters tune the compression, unless `level` does.
    pub fn new(inner: Stream, mode: &[u8], level: Option<i64>) -> Option<GzipWriter> {
        let mut tuning = Tuning { memory: Tuning::USUAL_MEMORY, ..Tuning::new(Format::Gzip, -1) };
        for letter in mode {
            match b"fhRF".iter().position(|strategy| strategy == letter) {
                Some(index) => tuning.strategy = index as i32 + 1,
                None if letter.is_ascii_digit() => tuning.level = (letter - b'0').into(),
                None => {}
            }
        }
        if let Some(level @ -1..=9) = level {
            (tuning.level, tuning.strategy) = (level as i32, 0);
        }
        let deflater = if mode.contains(&b'T') { None } else { Some(Deflater::new(tuning)?) };
        Some(GzipWriter { inner, deflater, position: 0, is_flushed: true })
    }

    fn add(&mut self, vm: &mut Vm, bytes: &[u8], flush: Flush) -> Option<()> {
        let mut output = Vec::new();
        let output = self.deflater.as_mut().map_or(bytes, |deflater| {
            deflater.add(bytes, flush, &mut output);
            &output
        });
        self.position += bytes.len() as u64;
        (self.inner.write(vm, output)? == output.len()).then_some(())
    }
}

impl Backend for GzipWriter {
    fn name(&self) -> &'static str {
        NAME
    }

    fn read(&mut self, _vm: &mut Vm, _into: &mut [u8]) -> Option<Chunk> {
        None
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        self.is_flushed = false;
        self.add(vm, bytes, Flush::No).map(|()| bytes.len())
    }

    fn is_seekable(&self) -> bool {
        true
    }

    /// Only forwards, by writing zeros.
    fn seek(&mut self, vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        let target = target_of(vm, to, self.position)?;
        while let missing @ 1.. = target.checked_sub(self.position)? {
            vm.serve_limits().ok()?;
            self.add(vm, &vec![0; PIECE_SIZE.min(missing as usize)], Flush::No)?;
        }
        Some(target)
    }

    fn flush(&mut self, vm: &mut Vm) -> bool {
        self.is_flushed = true;
        self.add(vm, &[], Flush::Sync).is_some() && self.inner.flush(vm)
    }

    fn lock(&mut self, vm: &mut Vm, operation: i64) -> std::result::Result<(), bool> {
        self.inner.backend.lock(vm, operation)
    }

    fn must_be_closed(&self) -> bool {
        true
    }

    fn close(&mut self, vm: &mut Vm) -> i64 {
        // PHP flushes every stream that it closes, which leaves its mark in the file.
        if !self.is_flushed {
            self.flush(vm);
        }
        self.add(vm, &[], Flush::Finish);
        self.inner.close(vm)
    }
}
