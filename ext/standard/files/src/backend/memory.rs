//! Streams with no descriptor: `php://memory`, `php://temp`, `data:` and `php://output`.

use std::fs::File;
use std::io::{SeekFrom, Write};

use phpr_engine::prelude::*;

use super::file::Descriptor;
use super::{Backend, Cast, Chunk, Tuning, read_from, seek_target};
use crate::stat::Stat;

pub struct Memory {
    name: &'static str,
    bytes: StrBuf,
    position: usize,
    is_writable: bool,
    appends: bool,
}

impl Memory {
    pub fn new(name: &'static str, mode: &[u8], contents: &[u8]) -> Memory {
        let mut bytes = StrBuf::new();
        bytes.append(contents);
        let is_writable = mode.iter().any(|letter| b"wa+".contains(letter));
        Memory { name, bytes, position: 0, is_writable, appends: mode.contains(&b'a') }
    }

    /// The mode that the stream reports, whatever it was opened with.
    pub fn mode(&self) -> &'static [u8] {
        match (self.appends, self.is_writable) {
            (true, _) => b"a+b",
            (false, true) => b"w+b",
            (false, false) => b"rb",
        }
    }

    fn grow_to(&mut self, vm: &mut Vm, length: usize) -> Option<()> {
        let more = length.saturating_sub(self.bytes.len());
        vm.reserve_memory(more).ok().map(|()| self.bytes.repeat(0, more))
    }
}

impl Backend for Memory {
    fn name(&self) -> &'static str {
        self.name
    }

    fn read(&mut self, _vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let length = read_from(&self.bytes, &mut self.position, into);
        Some(Chunk { length, is_last: length == 0 })
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        if !self.is_writable {
            return None;
        }
        let start = if self.appends { self.bytes.len() } else { self.position };
        self.grow_to(vm, start)?;
        let (replacing, added) = bytes.split_at(bytes.len().min(self.bytes.len() - start));
        self.bytes[start..start + replacing.len()].copy_from_slice(replacing);
        self.bytes.append(added);
        self.position = start + bytes.len();
        Some(bytes.len())
    }

    fn reads_fully(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, _vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        self.position = seek_target(to, self.position, self.bytes.len())?;
        Some(self.position as u64)
    }

    fn truncate(&mut self, vm: &mut Vm, size: u64) -> Option<bool> {
        if self.is_writable {
            self.grow_to(vm, size as usize)?;
            self.bytes.truncate(size as usize);
            self.position = self.position.min(size as usize);
        }
        Some(self.is_writable)
    }

    fn stat(&mut self, _vm: &mut Vm) -> Option<Stat> {
        Some(Stat::of_memory(self.bytes.len(), self.is_writable))
    }

    fn tune(&mut self, _vm: &mut Vm, tuning: Tuning) -> bool {
        matches!(tuning, Tuning::Blocking(_))
    }
}

/// In memory until it outgrows a limit, and then in a file.
pub struct Temporary {
    memory: Memory,
    limit: usize,
    spilled: Option<Descriptor>,
}

impl Temporary {
    pub const DEFAULT_LIMIT: usize = 2 << 20;

    pub fn new(memory: Memory, limit: usize) -> Temporary {
        Temporary { memory, limit, spilled: None }
    }

    fn inner(&mut self) -> &mut dyn Backend {
        match &mut self.spilled {
            Some(file) => file,
            None => &mut self.memory,
        }
    }

    fn spill(&mut self, vm: &mut Vm) -> Option<()> {
        let directory = crate::path::temporary_directory(vm);
        let (path, mut file) = crate::path::create_unique(vm, &directory, b"php")?;
        std::fs::remove_file(path).and_then(|()| file.write_all(&self.memory.bytes)).ok()?;
        self.memory.bytes = StrBuf::new();
        self.spilled.insert(Descriptor::new(file)).seek(vm, SeekFrom::Start(self.memory.position as u64)).map(drop)
    }
}

impl Backend for Temporary {
    fn name(&self) -> &'static str {
        self.memory.name
    }

    fn read(&mut self, vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let Chunk { length, .. } = self.inner().read(vm, into)?;
        Some(Chunk { length, is_last: length < into.len() })
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        let outgrows = self.memory.is_writable && self.memory.position.saturating_add(bytes.len()) >= self.limit;
        if self.spilled.is_none() && outgrows && self.spill(vm).is_none() {
            vm.function_warning("Unable to create temporary file, Check permissions in temporary files directory.");
            return Some(0);
        }
        if self.memory.appends {
            self.seek(vm, SeekFrom::End(0));
        }
        self.inner().write(vm, bytes)
    }

    fn reads_fully(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        self.inner().seek(vm, to)
    }

    fn truncate(&mut self, vm: &mut Vm, size: u64) -> Option<bool> {
        self.inner().truncate(vm, size)
    }

    fn stat(&mut self, vm: &mut Vm) -> Option<Stat> {
        self.inner().stat(vm)
    }

    fn tune(&mut self, vm: &mut Vm, tuning: Tuning) -> bool {
        self.inner().tune(vm, tuning)
    }

    fn file(&self) -> Option<&File> {
        self.spilled.as_ref()?.file()
    }

    fn cast(&mut self, vm: &mut Vm, purpose: Cast) -> Option<File> {
        if self.spilled.is_none() {
            self.spill(vm)?;
        }
        self.inner().cast(vm, purpose)
    }
}

/// Writes as `echo` does.
pub struct Output;

impl Backend for Output {
    fn name(&self) -> &'static str {
        "Output"
    }

    fn read(&mut self, _vm: &mut Vm, _into: &mut [u8]) -> Option<Chunk> {
        Some(Chunk { length: 0, is_last: true })
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        vm.echo(bytes);
        Some(bytes.len())
    }
}
