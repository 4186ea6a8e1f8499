//! One stored value as a stream of fixed length.

use std::ffi::c_int;
use std::io::SeekFrom;
use std::ptr;
use std::rc::Rc;

use libsqlite3_sys::*;
use phpr_engine::prelude::{Resource, Vm};
use phpr_ext_files::backend::{Backend, Chunk, seek_target};
use phpr_ext_files::stat::Stat;
use phpr_ext_files::stream::Stream;

use crate::{Connection, Failure, c_string};

pub struct BlobAddress<'a> {
    pub database: &'a [u8],
    pub table: &'a [u8],
    pub column: &'a [u8],
    pub row: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlobAccess {
    Read,
    Write,
}

impl BlobAccess {
    pub fn from_open_flags(flags: i64) -> BlobAccess {
        if flags & i64::from(SQLITE_OPEN_READWRITE) == 0 { BlobAccess::Read } else { BlobAccess::Write }
    }
}

struct Blob {
    raw: *mut sqlite3_blob,
    stream_type: &'static str,
    access: BlobAccess,
    size: usize,
    position: usize,
    _connection: Rc<Connection>,
}

impl Connection {
    pub fn open_blob(
        self: &Rc<Self>,
        vm: &mut Vm,
        address: BlobAddress<'_>,
        access: BlobAccess,
        stream_type: &'static str,
    ) -> Result<Resource, Failure> {
        let [database, table, column] = [address.database, address.table, address.column].map(c_string);
        let (mut raw, writes) = (ptr::null_mut(), access == BlobAccess::Write);
        // SAFETY: the connection is open, and the names outlive the call.
        let open = || unsafe {
            sqlite3_blob_open(
                self.raw,
                database.as_ptr(),
                table.as_ptr(),
                column.as_ptr(),
                address.row,
                writes.into(),
                &mut raw,
            )
        };
        self.checked(self.lending(vm, open))?;
        // SAFETY: it has just been opened.
        let size = unsafe { sqlite3_blob_bytes(raw) } as usize;
        let blob = Blob { raw, stream_type, access, size, position: 0, _connection: self.clone() };
        Ok(Stream::new(blob, None, if writes { b"r+b" } else { b"rb" }).into_resource(vm))
    }
}

impl Backend for Blob {
    fn name(&self) -> &'static str {
        self.stream_type
    }

    fn read(&mut self, _vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let length = into.len().min(self.size - self.position);
        // SAFETY: the blob is open, and `length` bytes fit.
        let code =
            unsafe { sqlite3_blob_read(self.raw, into.as_mut_ptr().cast(), length as c_int, self.position as c_int) };
        self.position += (code == SQLITE_OK).then_some(length)?;
        Some(Chunk { length, is_last: self.position == self.size })
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        if self.access == BlobAccess::Read {
            vm.function_warning("Can't write to blob stream: is open as read only");
            return None;
        }
        if bytes.len() > self.size - self.position {
            vm.function_warning("It is not possible to increase the size of a BLOB");
            return None;
        }
        // SAFETY: the blob is open, and reads the slice alone.
        let code = unsafe {
            sqlite3_blob_write(self.raw, bytes.as_ptr().cast(), bytes.len() as c_int, self.position as c_int)
        };
        self.position += (code == SQLITE_OK).then_some(bytes.len())?;
        Some(bytes.len())
    }

    fn reads_fully(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, _vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        self.position = seek_target(to, self.position, self.size).filter(|&target| target <= self.size)?;
        Some(self.position as u64)
    }

    fn stat(&mut self, _vm: &mut Vm) -> Option<Stat> {
        Some(Stat([0, 0, 0, 0, 0, 0, 0, self.size as i64, 0, 0, 0, 0, 0]))
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        // SAFETY: it is open, and so is its connection.
        unsafe { sqlite3_blob_close(self.raw) };
    }
}
