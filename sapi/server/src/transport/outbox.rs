//! What a client has yet to be sent.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

pub struct Tail {
    pub file: File,
    pub unsent: Range<u64>,
}

/// The bytes in memory go first.
#[derive(Default)]
pub struct Outbox {
    pub memory: Vec<u8>,
    pub tail: Option<Tail>,
}

impl Outbox {
    pub fn len(&self) -> u64 {
        self.memory.len() as u64 + self.tail.as_ref().map_or(0, |tail| tail.unsent.end - tail.unsent.start)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn push(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let Some(Tail { file, unsent }) = &mut self.tail else {
            self.memory.reserve(parts.iter().map(|part| part.len()).sum::<usize>() + 64);
            parts.iter().for_each(|part| self.memory.extend_from_slice(part));
            return Ok(());
        };
        let bytes = parts.concat();
        file.write_all_at(&bytes, unsent.end).map(|()| unsent.end += bytes.len() as u64)
    }

    /// Moves to a file if it holds more than this.
    pub fn limit_memory(&mut self, most: usize) -> io::Result<()> {
        if self.memory.len() > most && self.tail.is_none() {
            self.tail = Some(Tail { file: crate::system::scratch_file()?, unsent: 0..0 });
            let bytes = std::mem::take(&mut self.memory);
            self.push(&[&bytes])?;
        }
        Ok(())
    }

    /// Sends as much as the socket takes without waiting.
    pub fn send(&mut self, socket: &File) -> io::Result<()> {
        self.send_until_blocked(socket).or_else(|error| if super::is_momentary(&error) { Ok(()) } else { Err(error) })
    }

    fn send_until_blocked(&mut self, mut socket: &File) -> io::Result<()> {
        while !self.memory.is_empty() {
            let sent = socket.write(&self.memory)?;
            self.memory.drain(..sent);
        }
        while let Some(Tail { file, unsent }) = self.tail.as_mut().filter(|tail| !tail.unsent.is_empty()) {
            let most = (unsent.end - unsent.start).min(1 << 30) as usize;
            match crate::system::send_file(socket, file, unsent.start, most)? {
                // The file has shrunk.
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                sent => unsent.start += sent as u64,
            }
        }
        self.tail = None;
        Ok(())
    }
}
