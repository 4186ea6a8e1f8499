//! `php://input`: the request's body, which every such stream shares.

use std::io::SeekFrom;

use phpr_engine::prelude::*;
use phpr_ext_runtime::input::{Body, Input};

use super::{Backend, Chunk};

pub struct RequestBody {
    body: Option<Body>,
    position: usize,
}

impl RequestBody {
    pub fn new(vm: &mut Vm) -> RequestBody {
        RequestBody { body: vm.state::<Input>().body.clone(), position: 0 }
    }

    fn bytes(&self) -> &[u8] {
        self.body.as_deref().map_or(&[], AsRef::as_ref)
    }
}

impl Backend for RequestBody {
    fn name(&self) -> &'static str {
        "Input"
    }

    fn read(&mut self, _vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let rest = self.bytes().get(self.position..).unwrap_or_default();
        let length = rest.len().min(into.len());
        into[..length].copy_from_slice(&rest[..length]);
        self.position += length;
        Some(Chunk { length, is_last: length == 0 })
    }

    fn write(&mut self, _vm: &mut Vm, _bytes: &[u8]) -> Option<usize> {
        None
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, _vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        let target = match to {
            SeekFrom::Start(offset) => offset as i64,
            SeekFrom::Current(offset) => offset.checked_add(self.position as i64)?,
            SeekFrom::End(offset) => offset.checked_add(self.bytes().len() as i64)?,
        };
        self.position = usize::try_from(target).ok()?;
        Some(self.position as u64)
    }
}
