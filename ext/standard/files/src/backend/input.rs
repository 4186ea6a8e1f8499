//! `php://input`: the request's body, which every such stream shares.

use std::io::SeekFrom;

use phpr_engine::prelude::*;
use phpr_ext_runtime::input::{Body, Input};

use super::{Backend, Chunk, read_from, seek_target};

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
        let length = read_from(self.body.as_deref().map_or(&[], AsRef::as_ref), &mut self.position, into);
        Some(Chunk { length, is_last: length == 0 })
    }

    fn write(&mut self, _vm: &mut Vm, _bytes: &[u8]) -> Option<usize> {
        None
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, _vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        self.position = seek_target(to, self.position, self.bytes().len())?;
        Some(self.position as u64)
    }
}
