//! The filters that need no class.

use phpr_engine::prelude::*;
use phpr_ext_strings::transfer::{base64_decode, base64_encode};

use super::{Filter, Flush};

pub const NAMES: [&str; 5] = ["string.rot13", "string.toupper", "string.tolower", "convert.*", "dechunk"];

pub fn create(name: &[u8]) -> Option<Box<dyn Filter>> {
    Some(match name {
        b"string.rot13" => Box::new(EachByte(|byte| match byte.to_ascii_lowercase() {
            b'a'..=b'm' => byte + 13,
            b'n'..=b'z' => byte - 13,
            _ => *byte,
        })),
        b"string.toupper" => Box::new(EachByte(u8::to_ascii_uppercase)),
        b"string.tolower" => Box::new(EachByte(u8::to_ascii_lowercase)),
        b"convert.base64-encode" => Box::new(Base64Encoder::default()),
        b"convert.base64-decode" => Box::new(Base64Decoder::default()),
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

/// Takes from `held` its whole groups of `size` bytes; all of it when flushing.
fn whole_groups(held: &mut Vec<u8>, size: usize, flush: Flush) -> Vec<u8> {
    held.drain(..if flush == Flush::No { held.len() / size * size } else { held.len() }).collect()
}

#[derive(Default)]
struct Base64Encoder(Vec<u8>);

impl Filter for Base64Encoder {
    fn apply(&mut self, _vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        self.0.extend(input);
        Some(base64_encode(&whole_groups(&mut self.0, 3, flush)).to_vec())
    }
}

#[derive(Default)]
struct Base64Decoder(Vec<u8>);

impl Filter for Base64Decoder {
    fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        self.0.extend(input.into_iter().filter(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte)));
        let decoded = base64_decode(&whole_groups(&mut self.0, 4, flush), true);
        if decoded.is_none() {
            vm.function_warning("Stream filter (convert.base64-decode): invalid byte sequence");
        }
        decoded.map(|bytes| bytes.to_vec())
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
