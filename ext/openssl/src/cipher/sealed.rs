//! The modes that authenticate. Each transforms its data in place and returns the whole tag, or `None` if the
//! lengths are not ones that it takes.

use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use ghash::universal_hash::{KeyInit, UniversalHash};

use super::block::{self, Direction, Keyed};

pub type Tag = [u8; 16];

pub struct Job<'a> {
    pub direction: Direction,
    pub nonce: &'a [u8],
    pub associated: &'a [u8],
    pub tag_length: usize,
}

impl Job<'_> {
    /// For a mode whose tag covers the ciphertext.
    fn around(&self, data: &mut [u8], transform: impl Fn(&mut [u8]), tag_of: impl FnOnce(&[u8]) -> Tag) -> Tag {
        if self.direction == Direction::Encrypt {
            transform(data);
        }
        let tag = tag_of(data);
        if self.direction == Direction::Decrypt {
            transform(data);
        }
        tag
    }
}

pub fn gcm(cipher: &dyn Keyed, job: &Job<'_>, data: &mut [u8]) -> Option<Tag> {
    const COUNTING: u128 = u32::MAX as u128;
    let mut hash_key = [0; 16];
    cipher.encrypt(&mut hash_key);
    let hash = |first: &[u8], second: &[u8]| -> Tag {
        let (mut hash, lengths) =
            (ghash::GHash::new(&hash_key.into()), (first.len() as u128) << 67 | (second.len() as u128) << 3);
        [first, second, &lengths.to_be_bytes()].into_iter().for_each(|part| hash.update_padded(part));
        hash.finalize().into()
    };
    let start =
        u128::from_be_bytes([job.nonce, &[0, 0, 0, 1]].concat().try_into().unwrap_or_else(|_| hash(&[], job.nonce)));
    let transform =
        |data: &mut [u8]| block::ctr(cipher, start & !COUNTING | start.wrapping_add(1) & COUNTING, COUNTING, data);
    let mut tag = job.around(data, transform, |ciphertext| hash(job.associated, ciphertext));
    block::ctr(cipher, start, COUNTING, &mut tag);
    Some(tag)
}

/// The nonce has 7 to 13 bytes, and the tag an even number from 4 to 16.
pub fn ccm(cipher: &dyn Keyed, job: &Job<'_>, data: &mut [u8]) -> Option<Tag> {
    let count_size = 15 - job.nonce.len();
    let counting = (1u128 << (8 * count_size)) - 1;
    let mut start = [0; 16];
    start[0] = count_size as u8 - 1;
    start[1..=job.nonce.len()].copy_from_slice(job.nonce);
    let start = u128::from_be_bytes(start);
    let flags = u128::from(!job.associated.is_empty()) << 6 | (job.tag_length as u128 / 2 - 1) << 3;
    let first = start | flags << 120 | Some(data.len() as u128).filter(|&length| length <= counting)?;
    let associated_length = match job.associated.len() {
        0 => Vec::new(),
        short @ ..0xFF00 => (short as u16).to_be_bytes().into(),
        long => [&[0xFF, 0xFE][..], &u32::try_from(long).ok()?.to_be_bytes()].concat(),
    };
    if job.direction == Direction::Decrypt {
        block::ctr(cipher, start + 1, counting, data);
    }
    let (mut tag, header) = ([0; 16], [&first.to_be_bytes()[..], &associated_length, job.associated].concat());
    for piece in header.chunks(16).chain(data.chunks(16)) {
        block::xor(&mut tag, piece);
        cipher.encrypt(&mut tag);
    }
    if job.direction == Direction::Encrypt {
        block::ctr(cipher, start + 1, counting, data);
    }
    block::ctr(cipher, start, counting, &mut tag);
    Some(tag)
}

/// The IV is a 64-bit block counter and then a 64-bit nonce.
pub fn chacha20(key: &[u8], iv: &[u8], data: &mut [u8]) -> Option<()> {
    let (counter, nonce) = iv.split_first_chunk()?;
    let mut stream = chacha20::ChaCha20Legacy::new_from_slices(key, nonce).ok()?;
    stream.try_seek(u128::from(u64::from_le_bytes(*counter)) * 64).ok()?;
    stream.try_apply_keystream(data).ok()
}

pub fn chacha20_poly1305(key: &[u8], job: &Job<'_>, data: &mut [u8]) -> Option<Tag> {
    let (mut stream, mut first_block) = (chacha20::ChaCha20::new_from_slices(key, job.nonce).ok()?, [0; 64]);
    stream.try_apply_keystream(&mut first_block).ok()?;
    let (mut hash, stream) =
        (poly1305::Poly1305::new_from_slice(&first_block[..32]).ok()?, std::cell::RefCell::new(stream));
    let tag_of = |ciphertext: &[u8]| {
        let lengths = job.associated.len() as u128 | (ciphertext.len() as u128) << 64;
        [job.associated, ciphertext, &lengths.to_le_bytes()].into_iter().for_each(|part| hash.update_padded(part));
        hash.finalize().into()
    };
    Some(job.around(data, |data| stream.borrow_mut().apply_keystream(data), tag_of))
}
