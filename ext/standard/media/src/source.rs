//! A file's bytes by position, read only as far as they are asked for.

use phpr_engine::prelude::*;
use phpr_ext_files::stream::Stream;
use phpr_ext_files::system::refuse_nul;
use phpr_ext_files::wrapper::{self, Request};

pub struct Source<'a> {
    pub vm: &'a mut Vm,
    stream: Option<Stream>,
    known: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Big,
    Little,
}

impl<'a> Source<'a> {
    pub fn of_bytes(vm: &'a mut Vm, bytes: &[u8]) -> Self {
        Source { vm, stream: None, known: bytes.to_vec() }
    }

    /// `None` comes with a warning. `position` is that of the argument that named the file.
    pub fn open(vm: &'a mut Vm, position: usize, path: &[u8], searches_include_path: bool) -> Result<Option<Self>> {
        refuse_nul(vm, position, path)?;
        let stream = wrapper::open(vm, Request { searches_include_path, ..Request::new(path, b"rb", None) })?;
        Ok(stream.map(|stream| Source { vm, stream: Some(stream), known: Vec::new() }))
    }

    /// Up to `length` bytes; fewer at the end.
    pub fn at_most(&mut self, start: usize, length: usize) -> &[u8] {
        let end = start.saturating_add(length);
        if let Some(stream) = self.stream.as_mut().filter(|_| end > self.known.len()) {
            let more = stream.read_to_end(self.vm, end - self.known.len());
            self.known.extend_from_slice(&more);
        }
        self.known.get(start..end.min(self.known.len())).unwrap_or_default()
    }

    pub fn has(&mut self, start: usize, expected: &[u8]) -> bool {
        self.at_most(start, expected.len()) == expected
    }

    /// An unsigned integer of `length` bytes.
    pub fn number(&mut self, order: Order, start: usize, length: usize) -> Option<usize> {
        let bytes = Some(self.at_most(start, length)).filter(|bytes| bytes.len() == length)?.iter();
        let append = |number: usize, &byte: &u8| number << 8 | usize::from(byte);
        Some(if order == Order::Big { bytes.fold(0, append) } else { bytes.rev().fold(0, append) })
    }

    pub fn big(&mut self, start: usize, length: usize) -> Option<usize> {
        self.number(Order::Big, start, length)
    }

    pub fn little(&mut self, start: usize, length: usize) -> Option<usize> {
        self.number(Order::Little, start, length)
    }
}

impl Drop for Source<'_> {
    fn drop(&mut self) {
        if let Some(stream) = &mut self.stream {
            stream.close(self.vm);
        }
    }
}
