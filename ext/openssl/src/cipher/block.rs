//! Block ciphers, and the modes that do not authenticate.
//!
//! Scripts choose the cipher, the mode and every length at run time, where RustCrypto's mode crates want types. So
//! the modes are written once here, over a keyed cipher, and hand it as many blocks at a time as they can.

use aes::cipher::{Array, BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Encrypt,
    Decrypt,
}

/// Works in place, on whole blocks.
pub trait Keyed {
    fn block_size(&self) -> usize;
    fn encrypt(&self, blocks: &mut [u8]);
    fn decrypt(&self, blocks: &mut [u8]);
}

impl<C: BlockCipherEncrypt + BlockCipherDecrypt> Keyed for C {
    fn block_size(&self) -> usize {
        C::block_size()
    }

    fn encrypt(&self, blocks: &mut [u8]) {
        self.encrypt_blocks(Array::slice_as_chunks_mut(blocks).0);
    }

    fn decrypt(&self, blocks: &mut [u8]) {
        self.decrypt_blocks(Array::slice_as_chunks_mut(blocks).0);
    }
}

pub fn keyed<C: Keyed + KeyInit + 'static>(key: &[u8]) -> Option<Box<dyn Keyed>> {
    Some(Box::new(C::new_from_slice(key).ok()?))
}

pub fn xor(target: &mut [u8], mask: &[u8]) {
    target.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}

pub fn cbc(cipher: &dyn Keyed, direction: Direction, iv: &[u8], data: &mut [u8]) {
    if direction == Direction::Decrypt {
        let previous = [iv, data].concat();
        cipher.decrypt(data);
        return xor(data, &previous);
    }
    let mut previous = iv;
    for block in data.chunks_mut(iv.len()) {
        xor(block, previous);
        cipher.encrypt(block);
        previous = block;
    }
}

/// `segment` is the number of bytes that each step feeds back.
pub fn cfb(cipher: &dyn Keyed, direction: Direction, iv: &[u8], segment: usize, data: &mut [u8]) {
    let (mut register, mut mask) = (iv.to_vec(), iv.to_vec());
    for piece in data.chunks_mut(segment) {
        mask.copy_from_slice(&register);
        cipher.encrypt(&mut mask);
        register.drain(..piece.len());
        register.extend(&*piece);
        xor(piece, &mask);
        if direction == Direction::Encrypt {
            register[iv.len() - piece.len()..].copy_from_slice(piece);
        }
    }
}

pub fn ofb(cipher: &dyn Keyed, iv: &[u8], data: &mut [u8]) {
    let mut mask = iv.to_vec();
    for block in data.chunks_mut(iv.len()) {
        cipher.encrypt(&mut mask);
        xor(block, &mask);
    }
}

/// For 128-bit blocks. Only the bits of `counting` change from one block to the next.
pub fn ctr(cipher: &dyn Keyed, mut counter: u128, counting: u128, data: &mut [u8]) {
    let mut masks = [0; 1024];
    for batch in data.chunks_mut(masks.len()) {
        let masks = &mut masks[..batch.len().next_multiple_of(16)];
        for mask in masks.as_chunks_mut().0 {
            *mask = counter.to_be_bytes();
            counter = counter & !counting | counter.wrapping_add(1) & counting;
        }
        cipher.encrypt(masks);
        xor(batch, masks);
    }
}
