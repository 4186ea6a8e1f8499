//! The filters that need no class.

use phpr_engine::prelude::*;
use phpr_ext_strings::transfer::{base64_decode, base64_encode};

use super::{Filter, Flush};

pub const NAMES: [&str; 4] = ["string.rot13", "string.toupper", "string.tolower", "convert.*"];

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
