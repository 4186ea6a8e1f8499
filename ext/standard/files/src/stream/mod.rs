//! A stream: a read buffer, a position and filters, over a backend.

mod resource;

use std::io::SeekFrom;
use std::mem::take;

use phpr_engine::prelude::*;
pub use resource::{WeakStream, close, close_all, close_when_released, inspect, refuse_closing, with_stream};

use crate::backend::{Backend, Cast, Chunk};
use crate::filter::{Chain, Flush};

const DEFAULT_CHUNK_SIZE: usize = 8192;
/// The most that one read asks a backend for, so that a huge length costs memory only as data arrives.
const LARGEST_READ: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Reading,
    Writing,
}

pub struct Stream {
    pub backend: Box<dyn Backend>,
    /// The `wrapper_type` of its metadata.
    pub wrapper: Option<&'static str>,
    pub mode: Str,
    pub uri: Option<Str>,
    /// Metadata that only its wrapper knows.
    pub details: Array,
    /// The `wrapper_data` of its metadata, if its wrapper is built in.
    pub wrapper_data: Option<Array>,
    pub context: Option<Resource>,
    pub chunk_size: usize,
    /// Without a read buffer, `fread` takes from the backend only what it was asked for.
    pub is_buffered: bool,
    pub read_filters: Chain,
    pub write_filters: Chain,
    /// What has been read ahead starts at `consumed`.
    buffer: Vec<u8>,
    consumed: usize,
    pub position: i64,
    met_end: bool,
    /// `None` until the first line shows it, under `auto_detect_line_endings`.
    pub line_ending: Option<u8>,
}

/// The byte that ends the first line, if one does.
pub fn line_ending_of(text: &[u8]) -> Option<u8> {
    let first = memchr::memchr2(b'\r', b'\n', text)?;
    Some(if text[first..].starts_with(b"\r\n") { b'\n' } else { text[first] })
}

impl Stream {
    pub fn new(backend: impl Backend + 'static, wrapper: Option<&'static str>, mode: &[u8]) -> Stream {
        Stream {
            is_buffered: backend.file().is_some() || backend.object().is_some(),
            backend: Box::new(backend),
            wrapper,
            mode: mode.into(),
            uri: None,
            details: Array::new(),
            wrapper_data: None,
            context: None,
            chunk_size: DEFAULT_CHUNK_SIZE,
            read_filters: Chain::default(),
            write_filters: Chain::default(),
            buffer: Vec::new(),
            consumed: 0,
            position: 0,
            met_end: false,
            line_ending: Some(b'\n'),
        }
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    pub fn replace_unread(&mut self, bytes: Vec<u8>) {
        (self.buffer, self.consumed) = (bytes, 0);
    }

    pub fn is_writable(&self) -> bool {
        self.mode.iter().any(|letter| b"waxc+".contains(letter))
    }

    /// Runs the filters of one side. A script's filter may use the stream meanwhile, and sees it without them and
    /// without what has been read ahead.
    fn through<T>(&mut self, vm: &mut Vm, side: Side, run: impl FnOnce(&mut Vm, &mut Chain) -> T) -> T {
        let chain = if side == Side::Reading { &mut self.read_filters } else { &mut self.write_filters };
        if !chain.runs_code() {
            return run(vm, chain);
        }
        let mut chains = [take(&mut self.read_filters), take(&mut self.write_filters)];
        let ahead = (take(&mut self.buffer), take(&mut self.consumed));
        let outcome = resource::lend(vm, self, |vm| run(vm, &mut chains[side as usize]));
        (self.buffer, self.consumed) = ahead;
        let [mut reading, mut writing] = chains;
        reading.extend(take(&mut self.read_filters));
        writing.extend(take(&mut self.write_filters));
        (self.read_filters, self.write_filters) = (reading, writing);
        outcome
    }

    /// Reads up to `size` more bytes into the buffer. Tells whether any came, or `None` for a failure.
    fn fill(&mut self, vm: &mut Vm, size: usize) -> Option<bool> {
        self.buffer.drain(..take(&mut self.consumed));
        let start = self.buffer.len();
        loop {
            if self.met_end && !self.read_filters.is_empty() {
                return Some(false);
            }
            vm.check().and_then(|()| vm.reserve_memory(start + size)).and_then(|()| vm.serve_limits()).ok()?;
            self.buffer.resize(start + size, 0);
            let chunk = self.backend.read(vm, &mut self.buffer[start..]);
            self.buffer.truncate(start + chunk.as_ref().map_or(0, |chunk| chunk.length));
            let Chunk { length, is_last } = chunk?;
            self.met_end = is_last;
            if !self.read_filters.is_empty() {
                let flush = if is_last { Flush::Close } else { Flush::No };
                let raw = self.buffer.split_off(start);
                let filtered = self.through(vm, Side::Reading, |vm, chain| chain.apply(vm, raw, flush));
                self.met_end |= filtered.is_none();
                self.buffer.append(&mut filtered?);
            }
            if self.buffer.len() > start || length == 0 {
                return Some(self.buffer.len() > start);
            }
        }
    }

    fn fill_chunk(&mut self, vm: &mut Vm) -> bool {
        self.fill(vm, self.chunk_size.min(LARGEST_READ)) == Some(true)
    }

    /// Takes `length` bytes from the buffer, and drops the `skip` that follow.
    fn take(&mut self, length: usize, skip: usize) -> Str {
        let taken = Str::new(&self.unread()[..length]);
        self.consumed += length + skip;
        self.position += (length + skip) as i64;
        taken
    }

    fn read_size_for(&self, missing: usize) -> usize {
        let size = match (self.is_buffered && self.chunk_size > 1, self.backend.reads_fully()) {
            (true, true) if self.read_filters.is_empty() => self.chunk_size.max(missing.min(self.unread().len() * 2)),
            (true, _) => self.chunk_size,
            (false, _) => missing.min(DEFAULT_CHUNK_SIZE.max(self.unread().len() * 2)),
        };
        size.min(LARGEST_READ)
    }

    /// As `fread`.
    pub fn read(&mut self, vm: &mut Vm, length: usize) -> Option<Str> {
        // What is already here is not held back by a pipe that may have no more to give.
        let would_wait = !self.unread().is_empty() && !self.backend.reads_fully() && self.backend.file().is_some();
        while self.unread().len() < length && !would_wait {
            match self.fill(vm, self.read_size_for(length - self.unread().len())) {
                None if self.unread().is_empty() => return None,
                Some(true) if self.backend.reads_fully() || !self.read_filters.is_empty() => {}
                _ => break,
            }
        }
        Some(self.take(length.min(self.unread().len()), 0))
    }

    /// Reads until the end, or until there are `limit` bytes.
    pub fn read_to_end(&mut self, vm: &mut Vm, limit: usize) -> Str {
        // With a limit, PHP asks a script's wrapper before each read whether it has ended.
        let asks = limit != usize::MAX && self.backend.object().is_some();
        while self.unread().len() < limit
            && !(asks && (self.met_end || self.backend.is_at_end(vm)))
            && self.fill(vm, self.read_size_for(limit - self.unread().len())) == Some(true)
        {}
        let all = self.take(limit.min(self.unread().len()), 0);
        if self.unread().is_empty() {
            self.replace_unread(Vec::new());
        }
        all
    }

    /// Hands `sink` pieces until the end, the limit or its refusal. Returns the number of bytes, unless one side failed.
    pub fn pour(&mut self, vm: &mut Vm, limit: usize, mut sink: impl FnMut(&mut Vm, &[u8]) -> bool) -> Option<usize> {
        let mut total = 0;
        while total < limit {
            let piece = self.read(vm, (limit - total).min(DEFAULT_CHUNK_SIZE))?;
            if piece.is_empty() {
                break;
            }
            total += sink(vm, &piece).then_some(piece.len())?;
        }
        Some(total)
    }

    /// Where `delimiter` starts within the next `limit` bytes, reading as far as it takes.
    fn find(&mut self, vm: &mut Vm, delimiter: &[u8], limit: usize) -> Option<usize> {
        let mut searched = 0;
        loop {
            let window = &self.unread()[..limit.min(self.unread().len())];
            let found = match delimiter {
                [] => None,
                [byte] => memchr::memchr(*byte, &window[searched..]),
                _ => memchr::memmem::find(&window[searched..], delimiter),
            };
            let reach = window.len();
            if found.is_some() || reach == limit || self.met_end || !self.fill_chunk(vm) {
                return found.map(|offset| searched + offset);
            }
            searched = reach.saturating_sub(delimiter.len().saturating_sub(1));
        }
    }

    /// A line with its ending, of at most `limit` bytes.
    pub fn read_line(&mut self, vm: &mut Vm, limit: usize) -> Option<Str> {
        while self.line_ending.is_none() {
            self.line_ending = line_ending_of(self.unread());
            if self.line_ending.is_none() && !self.fill_chunk(vm) {
                break;
            }
        }
        let length = self
            .find(vm, &[self.line_ending.unwrap_or(b'\n')], limit)
            .map_or(limit.min(self.unread().len()), |index| index + 1);
        (length > 0).then(|| self.take(length, 0))
    }

    /// As `stream_get_line`.
    pub fn read_record(&mut self, vm: &mut Vm, limit: usize, ending: &[u8]) -> Option<Str> {
        match (self.find(vm, ending, limit), self.unread().len()) {
            (Some(length), _) => Some(self.take(length, ending.len())),
            (None, held) if held >= limit || (self.met_end && held > 0) => Some(self.take(held.min(limit), 0)),
            (None, _) => None,
        }
    }

    pub fn write_unfiltered(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        if self.backend.is_seekable() {
            if !self.unread().is_empty() {
                self.backend.seek(vm, SeekFrom::Start(self.position as u64));
            }
            self.buffer.clear();
            self.consumed = 0;
        }
        let mut written = 0;
        while written < bytes.len() {
            // A script's wrapper is promised pieces no longer than the chunk size, if it chose one.
            let is_chunked = self.chunk_size != DEFAULT_CHUNK_SIZE && self.backend.object().is_some();
            let end = if is_chunked { bytes.len().min(written + self.chunk_size) } else { bytes.len() };
            match self.backend.write(vm, &bytes[written..end]) {
                None if written == 0 => return None,
                None | Some(0) => break,
                Some(length) => written += length,
            }
        }
        self.position += written as i64;
        Some(written)
    }

    pub fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        if bytes.is_empty() {
            return Some(0);
        }
        if self.backend.name() == "RFC2397" {
            vm.function_notice("Stream is not writable");
            return None;
        }
        if self.write_filters.is_empty() {
            return self.write_unfiltered(vm, bytes);
        }
        let filtered = self.through(vm, Side::Writing, |vm, chain| chain.apply(vm, bytes.to_vec(), Flush::No))?;
        self.write_unfiltered(vm, &filtered).map(|_| bytes.len())
    }

    fn flush_filters(&mut self, vm: &mut Vm, flush: Flush) {
        let rest = self.through(vm, Side::Writing, |vm, chain| chain.apply(vm, Vec::new(), flush));
        if let Some(rest) = rest.filter(|rest| !rest.is_empty()) {
            self.write_unfiltered(vm, &rest);
        }
    }

    pub fn flush(&mut self, vm: &mut Vm) -> bool {
        self.flush_filters(vm, Flush::Partly);
        self.backend.flush(vm)
    }

    /// A negative `Start` is given as it wraps, and fails.
    pub fn seek(&mut self, vm: &mut Vm, to: SeekFrom) -> bool {
        let (to, ahead) = match to {
            SeekFrom::Current(offset) => (SeekFrom::Start(self.position.saturating_add(offset) as u64), offset),
            SeekFrom::Start(offset) => (to, (offset as i64).saturating_sub(self.position)),
            SeekFrom::End(_) => (to, 0),
        };
        if (1..=self.unread().len() as i64).contains(&ahead) {
            self.take(0, ahead as usize);
            self.met_end = false;
            return true;
        }
        if self.backend.is_seekable() {
            self.flush_filters(vm, Flush::Partly);
            if let Some(position) = self.backend.seek(vm, to) {
                self.buffer.clear();
                (self.position, self.consumed, self.met_end) = (position as i64, 0, false);
                return true;
            }
        }
        if self.backend.is_seekable() {
            return false;
        }
        if ahead > 0 && crate::filter::sides_of(self) & crate::filter::STREAM_FILTER_READ != 0 {
            return self.pour(vm, ahead as usize, |_, _| true) == Some(ahead as usize);
        }
        vm.function_warning("Stream does not support seeking");
        false
    }

    /// A descriptor at the stream's position; `None` comes with a warning.
    pub fn cast(&mut self, vm: &mut Vm, purpose: Cast) -> Option<std::fs::File> {
        if purpose == Cast::AsStream {
            if !self.read_filters.is_empty() || !self.write_filters.is_empty() {
                vm.function_warning("Cannot cast a filtered stream on this system");
                return None;
            }
            if self.backend.is_seekable() && !self.unread().is_empty() {
                self.seek(vm, SeekFrom::Current(0));
            }
            if let lost @ 1.. = self.unread().len() {
                vm.function_warning(format_args!("{lost} bytes of buffered data lost during stream conversion!"));
            }
        }
        let file = self.backend.cast(vm, purpose);
        if file.is_none() {
            let wanted = if purpose == Cast::ForSelect { "select()able descriptor" } else { "File Descriptor" };
            vm.function_warning(format_args!(
                "Cannot represent a stream of type {} as a {wanted}",
                self.backend.name()
            ));
        }
        file
    }

    pub fn is_at_end(&mut self, vm: &mut Vm) -> bool {
        if self.unread().is_empty() && !self.met_end {
            self.met_end = self.backend.is_at_end(vm);
        }
        self.unread().is_empty() && self.met_end
    }

    /// Returns a process's exit status, or zero.
    pub fn close(&mut self, vm: &mut Vm) -> i64 {
        self.flush_filters(vm, Flush::Close);
        let status = self.backend.close(vm);
        self.read_filters.close(vm);
        self.write_filters.close(vm);
        status
    }
}
