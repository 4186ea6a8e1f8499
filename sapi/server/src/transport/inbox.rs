//! What a client has sent, as one slice however large it is.

use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use phpr_request::Body;

use crate::shared::Mapping;

pub enum Inbox {
    Memory(Vec<u8>),
    /// The file has `length` bytes, and only the process that has the connection touches it.
    Spooled {
        file: File,
        mapping: Mapping,
        length: usize,
    },
}

impl Default for Inbox {
    fn default() -> Self {
        Inbox::Memory(Vec::new())
    }
}

struct Part(Inbox, Range<usize>);

impl AsRef<[u8]> for Part {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl Inbox {
    pub fn of_file(file: File) -> io::Result<Inbox> {
        let length = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
        Ok(Inbox::Spooled { mapping: Mapping::of_file(&file, length.saturating_mul(2))?, file, length })
    }

    /// Moves to a file if it holds more than this.
    pub fn limit_memory(&mut self, most: usize) -> io::Result<()> {
        if let Inbox::Memory(bytes) = self
            && bytes.len() > most
        {
            let file = crate::system::scratch_file()?;
            file.write_all_at(bytes, 0)?;
            *self = Inbox::of_file(file)?;
        }
        Ok(())
    }

    pub fn append(&mut self, more: &[u8], in_memory: usize) -> io::Result<()> {
        match self {
            Inbox::Memory(bytes) => bytes.extend_from_slice(more),
            Inbox::Spooled { file, mapping, length } => {
                // Written through the mapping, a full disk would be a signal and not an error.
                file.write_all_at(more, *length as u64)?;
                if *length + more.len() > mapping.size {
                    *mapping = Mapping::of_file(file, (*length + more.len()).saturating_mul(2))?;
                }
                *length += more.len();
            }
        }
        self.limit_memory(in_memory)
    }

    /// Removes the first `length` bytes, and gives those of them that are a body.
    pub fn take(&mut self, length: usize, body: Range<usize>) -> Option<Body> {
        if let (Inbox::Memory(bytes), true) = (&mut *self, body.is_empty()) {
            bytes.drain(..length);
            return None;
        }
        let rest = Inbox::Memory(self[length..].to_vec());
        Some(Rc::new(Part(std::mem::replace(self, rest), body)))
    }
}

impl Deref for Inbox {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Inbox::Memory(bytes) => bytes,
            // SAFETY: both the file and the mapping are that long, and nobody else writes to them.
            Inbox::Spooled { mapping, length, .. } => unsafe {
                std::slice::from_raw_parts(mapping.start.as_ptr(), *length)
            },
        }
    }
}

impl DerefMut for Inbox {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Inbox::Memory(bytes) => bytes,
            // SAFETY: as above.
            Inbox::Spooled { mapping, length, .. } => unsafe {
                std::slice::from_raw_parts_mut(mapping.start.as_ptr(), *length)
            },
        }
    }
}
