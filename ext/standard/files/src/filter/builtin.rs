//! The filters that need no class.

use phpr_engine::prelude::*;

use super::{Filter, Flush};

pub const NAMES: [&str; 6] = ["string.rot13", "string.toupper", "string.tolower", "convert.*", "consumed", "dechunk"];

pub fn create(name: &[u8]) -> Option<Box<dyn Filter>> {
    Some(match name {
        b"string.rot13" => Box::new(EachByte(|byte| match byte.to_ascii_lowercase() {
            b'a'..=b'm' => byte + 13,
            b'n'..=b'z' => byte - 13,
            _ => *byte,
        })),
        b"string.toupper" => Box::new(EachByte(u8::to_ascii_uppercase)),
        b"string.tolower" => Box::new(EachByte(u8::to_ascii_lowercase)),
        b"consumed" => Box::new(EachByte(|byte| *byte)),
        b"dechunk" => Box::new(Dechunker::default()),
        _ => return None,
    })
}

struct EachByte(fn(&u8) -> u8);

impl Filter for EachByte {
    fn apply(&mut self, _vm: &mut Vm, input: Vec<u8>, _flush: Flush) -> Option<Vec<u8>> {
        Some(input.iter().map(self.0).collect())
    }
}

/// Undoes HTTP's chunked transfer coding. From the first fault on, bytes pass as they are.
#[derive(Clone, Copy, Default)]
enum Dechunker {
    #[default]
    BeforeSize,
    Size(u64),
    Extension(u64),
    Body(u64),
    AfterBody,
    Trailer,
    Broken,
}

impl Dechunker {
    /// The next state, and whether the byte is content.
    fn after(self, byte: u8) -> (Dechunker, bool) {
        use Dechunker::*;
        let state = match (self, char::from(byte).to_digit(16).map(u64::from)) {
            (BeforeSize, Some(digit)) => Size(digit),
            (Size(size), Some(digit)) => Size(size.saturating_mul(16).saturating_add(digit)),
            (Size(0) | Extension(0), _) if byte == b'\n' => Trailer,
            (Size(size) | Extension(size), _) if byte == b'\n' => Body(size),
            (Size(size) | Extension(size), _) => Extension(size),
            (Body(left), _) => return (if left > 1 { Body(left - 1) } else { AfterBody }, true),
            (AfterBody, _) if byte == b'\r' => AfterBody,
            (AfterBody, _) if byte == b'\n' => BeforeSize,
            (Trailer, _) => Trailer,
            (BeforeSize | AfterBody | Broken, _) => return (Broken, true),
        };
        (state, false)
    }
}

impl Filter for Dechunker {
    fn apply(&mut self, _vm: &mut Vm, mut input: Vec<u8>, _flush: Flush) -> Option<Vec<u8>> {
        input.retain(|&byte| {
            let is_content;
            (*self, is_content) = self.after(byte);
            is_content
        });
        Some(input)
    }
}
