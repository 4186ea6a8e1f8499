//! An entry as a stream.

use std::io::SeekFrom;

use phpr_engine::prelude::*;
use phpr_ext_files::backend::{Backend, Chunk, read_from, seek_target};
use phpr_ext_files::stat::Stat;

use crate::archive::Bytes;
use crate::registry::Shared;

pub struct EntryStream {
    pub archive: Shared,
    pub name: Str,
    pub original: Bytes,
    /// For a stream that may be written: the new contents.
    pub draft: Option<Vec<u8>>,
    pub is_unsaved: bool,
    pub position: usize,
}

impl EntryStream {
    fn contents(&self) -> &[u8] {
        self.draft.as_deref().unwrap_or(&self.original)
    }
}

impl Backend for EntryStream {
    fn name(&self) -> &'static str {
        "phar-stream"
    }

    fn read(&mut self, _vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let length = read_from(self.draft.as_deref().unwrap_or(&self.original), &mut self.position, into);
        Some(Chunk { length, is_last: self.position == self.contents().len() })
    }

    fn write(&mut self, _vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        let draft = self.draft.as_mut()?;
        draft.splice(self.position..draft.len().min(self.position + bytes.len()), bytes.iter().copied());
        (self.position, self.is_unsaved) = (self.position + bytes.len(), true);
        Some(bytes.len())
    }

    fn reads_fully(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, _vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        self.position =
            seek_target(to, self.position, self.contents().len()).filter(|&target| target <= self.contents().len())?;
        Some(self.position as u64)
    }

    fn flush(&mut self, vm: &mut Vm) -> bool {
        let Some(draft) = self.draft.as_ref().filter(|_| std::mem::take(&mut self.is_unsaved)) else { return true };
        self.archive.borrow_mut().put(vm, self.name.clone(), draft.clone());
        let outcome = self.archive.borrow_mut().commit(vm);
        outcome.map_err(|why| vm.function_warning(why)).is_ok()
    }

    fn stat(&mut self, vm: &mut Vm) -> Option<Stat> {
        crate::wrapper::stat_of(vm, &self.archive.borrow(), &self.name)
    }

    fn must_be_closed(&self) -> bool {
        self.draft.is_some()
    }

    fn close(&mut self, vm: &mut Vm) -> i64 {
        self.flush(vm);
        0
    }
}
